/*
 * shape_search.h - answers a text predicate on shapes, rebuilding as few rows as it can.
 */
#pragma once

#include "core/column/shapes/shape_reader.h"

/* Nulls fail. Unless `must_be_sure`, rows also stay that only rebuilding them could rule out. */
bool shapes_keep_matches(ShapeReader *reader, const TextMatcher *matcher, bool must_be_sure,
						 RowSet *rows);
