/*
 * filter.h - the quals that run on a whole part's row set, before any batch is made.
 *
 * They are those that cannot fail, so their order is ours to choose and they may look at
 * dictionary entries that no visible row uses.
 */
#pragma once

#include "exec/expr/expr.h"
#include "exec/scan/columns.h"

typedef struct Filter Filter;

/* A filter that passes every row, until something is added. */
Filter *filter_create(ExprScope *scope);

/*
 * Takes what it can of a qual. Returns true if that is all of it; after false, the caller must
 * still test the rows that pass.
 */
bool filter_add_qual(Filter *filter, Expr *qual);

/*
 * Adds a boolean expression over one column that cannot fail, which the filter applies where that
 * is cheap. Whoever gives the hint tests the rows anyway.
 */
void filter_add_hint(Filter *filter, VectorExpr *hint);

/* Evaluates constants and parameters. Call it before the first part, and after each rescan. */
void filter_start(Filter *filter);

/* The segments that may have rows that pass. */
SegmentList filter_segments(const Filter *filter, ScanColumns *columns);

/* Those of logs_am.in_rows, after filter_start; or NULL. */
const RowBounds *filter_row_bounds(const Filter *filter);

/* False if the part's header, blooms and small dictionaries show that no row passes. */
bool filter_may_pass(Filter *filter, ScanColumns *columns);

/* The same, but also false if the stripe fails. */
bool filter_seems_to_pass(Filter *filter, ScanColumns *columns);

/* A restriction from the caller, which holds for one part. */
typedef struct ColumnBound
{
	int column;
	KeyRange range;
	bool nulls_pass;
} ColumnBound;

bool bound_admits(const ColumnBound *bound, KeyRange values, bool has_nulls);

/*
 * Finds the part's visible rows that pass, and returns how many blocks it had to read. When that
 * is 0, `rows` is not set. Blocks outside `bound`, which may be NULL, are left out.
 */
uint32 filter_rows(Filter *filter, ScanColumns *columns, const ColumnBound *bound, RowSet *rows);

/* The quals that ranges and blooms can serve. */
List *filter_range_quals(const Filter *filter);
List *filter_bloom_quals(const Filter *filter);

/* A rough cost of filtering the part that was last asked about, in nanoseconds a row. */
double filter_row_cost(const Filter *filter);
