/*
 * shape_ranks.h - turns sets of rows into sets of ranks in one shape's slots, and back.
 *
 * The shape has slots, and its detail is loaded.
 */
#pragma once

#include "core/column/shapes/shape_reader.h"

bool shape_ranks_of_rows(ShapeReader *reader, uint32_t code, const RowSet *rows, RowSet *ranks);
bool shape_add_rows_of_ranks(ShapeReader *reader, uint32_t code, const RowSet *ranks, RowSet *rows);
