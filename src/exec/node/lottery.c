#include "postgres.h"

#include <math.h>

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "utils/fmgrprotos.h"

#include "exec/node/lottery.h"
#include "exec/plan.h"

TargetEntry *
lottery_target(List *top, List *targets)
{
	if (top == NIL || intVal(list_nth(top, TOP_GROUP_KEYS)) > 0 ||
		list_length(list_nth(top, TOP_CLAUSES)) != 1 ||
		linitial_node(SortGroupClause, list_nth(top, TOP_CLAUSES))->sortop != Float8LessOperator)
		return NULL;

	TargetEntry *target = list_nth(targets, linitial_int(list_nth(top, TOP_COLUMNS)));
	FmgrInfo function;

	if (!IsA(target->expr, FuncExpr))
		return NULL;
	fmgr_info(((FuncExpr *) target->expr)->funcid, &function);
	return function.fn_addr == drandom ? target : NULL;
}

List *
lottery_other_targets(List *targets, const TargetEntry *drawn)
{
	TargetEntry *blank = flatCopyTargetEntry(unconstify(TargetEntry *, drawn));

	blank->expr = (Expr *) makeNullConst(FLOAT8OID, -1, InvalidOid);
	targets = list_copy(targets);
	lfirst(list_nth_cell(targets, drawn->resno - 1)) = blank;
	return targets;
}

/* From the server's own generator, so that setseed() repeats a sample. */
static double
uniform(void)
{
	return DatumGetFloat8(DirectFunctionCall1(drandom, 0));
}

void
lottery_draw(Batch *batch, int column, double bound)
{
	uint32 *rows = ARENA_ARRAY(&batch->scratch->arena, uint32, batch->count);
	Datum *keys = ARENA_ARRAY(&batch->scratch->arena, Datum, batch->count);
	double log_of_miss = log1p(-bound);
	uint32 count = 0;

	for (uint32 row = 0; row < batch->count; row++)
	{
		double gap = log1p(-uniform()) / log_of_miss;

		/* A bound of 0 makes it infinite, or no number. */
		if (!(gap < batch->count - row))
			break;
		row += (uint32) gap;
		rows[count] = row;
		keys[count++] = Float8GetDatum(bound * uniform());
	}
	batch_narrow(batch, (RowList){rows, 0, count});
	batch->columns[column] = (Vector){.values = keys};
}
