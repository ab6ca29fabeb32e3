/*
 * shape_ranks.h - turns sets of rows into sets of ranks in one shape's slots, and back.
 *
 * The shape has slots, and its detail is loaded.
 */
#pragma once

#include "core/column/shapes/shape_reader.h"

/* A set of rows, with a bit for each block that has any of them, and for each that has most. */
typedef struct WantedRows
{
	const RowSet *set;
	uint32_t used_blocks;
	uint32_t dense_blocks;
} WantedRows;

WantedRows wanted_rows_of(const RowSet *set);

/*
 * Also gives other ranks where testing those is quicker than sorting them out: in dense blocks, and
 * in those where the shape has at most `few` rows.
 */
bool shape_ranks_of_rows(ShapeReader *reader, uint32_t code, WantedRows rows, uint32_t few,
						 RowSet *ranks);

bool shape_add_rows_of_ranks(ShapeReader *reader, uint32_t code, const RowSet *ranks, RowSet *rows);
