/*
 * fragment_search.h - searches shapes for a fragment, which is a needle without separators.
 *
 * No match of a fragment crosses the edge of a gap. So a row matches just if its shape's literals
 * do, or the value in one of its gaps, and no row is rebuilt.
 */
#pragma once

#include "core/column/shapes/shape_reader.h"

/*
 * For has, hasprefix, hassuffix and contains, with the outlines loaded. Keeps the matching rows
 * among those whose shape is in `scope`, and allocates in the context's temporary arena.
 */
bool shapes_keep_fragment(ShapeReader *reader, const TextMatcher *matcher, const bool *scope,
						  RowSet *rows);
