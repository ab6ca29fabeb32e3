/*
 * derived.h - expressions that the scan gives as further columns, numbered after the table's.
 *
 * For a part, a derived column makes a small dictionary of its own out of summaries or kernels, so
 * that the column under it need not be decoded and the part can collapse. Where it cannot, its
 * expression runs on the batch as any other would.
 */
#pragma once

#include "exec/expr/expr.h"
#include "exec/scan/columns.h"

/* These return false when the stripe has failed. */
typedef struct DerivedMethods
{
	/* Optional: called before the first part, and after each rescan. */
	void (*start)(DerivedColumn *column);

	/*
	 * Sets entry_count, and unless that is 0 fills all the entries. `rows` have passed the filter.
	 */
	bool (*start_part)(DerivedColumn *column, ScanColumns *columns, const RowSet *rows);

	bool (*read_codes)(DerivedColumn *column, ScanColumns *columns, RowList rows, uint32 *codes);
	bool (*keep_code)(DerivedColumn *column, ScanColumns *columns, uint32 code, RowSet *rows);

	/* Optional: stands in for the expression where entry_count is 0. */
	bool (*compute)(DerivedColumn *column, ScanColumns *columns, Batch *batch, Vector *vector);
} DerivedMethods;

struct DerivedColumn
{
	const DerivedMethods *methods;
	VectorExpr *expr; /* over the table's columns */
	uint32 entry_count;
	Entries entries;
	uint64 opening; /* unless 0, the entries hold only until the reader opens another stripe */
};

/* The current stripe's column from which it is derived. */
static inline uint32
stored_column_under(const DerivedColumn *column, const ScanColumns *columns)
{
	return scan_stored_column(columns, column->expr->only_column);
}

/* Makes the scope's expressions use derived columns from now on, and adds those to `derived`. */
void derive_columns(ExprScope *scope, List **derived);

/* The kinds. Each gives NULL for an expression that is not of its kind. */
DerivedColumn *derive_time_steps(Expr *source, ExprScope *scope);
DerivedColumn *derive_text_test(Expr *source, ExprScope *scope);
DerivedColumn *derive_text_length(Expr *source, ExprScope *scope);
DerivedColumn *derive_shapes(Expr *source, ExprScope *scope);

/* For the planner: whether derive_shapes serves the expression. */
bool reads_only_shapes(Expr *source);
