/*
 * measures.h - columns of which a query wants no more than count, sum, least and greatest.
 *
 * Such a column is tallied for each cell of a collapsed part, on its stored offsets. A few weighted
 * rows with the same tally then stand in for the cell's rows, so the nodes above need no other
 * kernels. Like the calls on a stripe, these return false when it has failed.
 */
#pragma once

#include "core/count/tally.h"
#include "exec/scan/columns.h"

typedef struct Measure
{
	int column;
	bool is_tallied; /* in the current part */
	Tally *tallies;  /* per cell */

	/* Per stand-in. */
	uint32 *offsets;
	Datum *values;
	bool *nulls; /* NULL when the part has none */
} Measure;

/* Sets is_tallied. */
bool measure_start_part(Measure *measure, ScanColumns *columns);

/* A code per row: 1 for a null, and else 0. */
bool measure_null_codes(const Measure *measure, ScanColumns *columns, RowList rows,
						const uint32 **codes);

/* `cells` and `lane_size` are those of tally_cells. */
bool measure_add_rows(Measure *measure, ScanColumns *columns, RowList rows, const uint32 *cells,
					  uint32 lane_size);

/* Makes the values of the offsets. `null_codes` has one per stand-in, or is NULL. */
bool measure_finish(Measure *measure, ScanColumns *columns, const uint32 *null_codes, uint32 count,
					Arena *arena);
