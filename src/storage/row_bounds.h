/*
 * row_bounds.h - a set of row numbers, as the ascending starts and ends of its ranges.
 */
#pragma once

#include "postgres.h"

#include "nodes/pg_list.h"

typedef struct RowBounds
{
	const int64 *bounds; /* first, end, first, end, ... */
	int count;
} RowBounds;

/* Points into a bigint[], which it checks. */
RowBounds row_bounds_of_array(Datum array);

/* A bigint[] of ascending RowRanges. */
Datum row_bounds_array(List *ranges);

/* How many bounds are not above the row. That is odd for a row of the set. */
int row_bounds_passed(RowBounds set, uint64 row);

/* The set's first row from this one on, or PG_UINT64_MAX. */
uint64 row_bounds_next(RowBounds set, uint64 row);

uint64 row_bounds_count_below(RowBounds set, uint64 end);
