/*
 * shape_sizes.h - the sizes of texts, from those of their literals and gaps.
 */
#pragma once

#include "core/column/shapes/shape_reader.h"

/* A null has the size 0. */
bool shapes_read_sizes(ShapeReader *reader, RowList rows, uint64_t *sizes);
