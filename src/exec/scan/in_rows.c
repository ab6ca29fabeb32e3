#include "postgres.h"

#include "access/sysattr.h"
#include "optimizer/optimizer.h"

#include "exec/expr/expr.h"
#include "exec/scan/in_rows.h"
#include "runtime/call.h"
#include "runtime/recognize.h"
#include "storage/row_bounds.h"
#include "storage/table_reader.h"

SQL_FUNCTION(logs_am_in_rows)
{
	RowBounds set = row_bounds_of_array(PG_GETARG_DATUM(1));
	uint64 row;

	/* A view's source may have become a heap, whose TIDs must all be in the range of all rows. */
	tid_to_row_number((ItemPointer) PG_GETARG_POINTER(0), &row);
	PG_RETURN_BOOL(row_bounds_passed(set, row) % 2 == 1);
}

Expr *
in_rows_ranges(Expr *qual)
{
	if (!IsA(qual, FuncExpr) || list_length(((FuncExpr *) qual)->args) != 2)
		return NULL;

	const FuncExpr *call = (FuncExpr *) qual;
	const Var *place = linitial(call->args);
	Node *ranges = lsecond(call->args);

	if (!IsA(place, Var) || place->varattno != SelfItemPointerAttributeNumber ||
		function_entry_point(call->funcid) != logs_am_in_rows || contain_var_clause(ranges) ||
		!expr_is_vectorizable(ranges))
		return NULL;
	return (Expr *) ranges;
}
