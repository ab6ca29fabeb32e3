/*
 * conditional.c - AND, OR, NOT, CASE, COALESCE, GREATEST and null tests. Each branch runs on just
 * the rows that the earlier ones left undecided.
 */
#include "postgres.h"

#include "exec/expr/compute.h"

/* The rows that are still undecided, as a view of the batch. */
typedef struct Undecided
{
	Batch *whole;
	uint32 *rows;
	uint32 count;
} Undecided;

static Undecided
all_undecided(Batch *batch)
{
	uint32 *rows = ARENA_ARRAY(&batch->scratch->arena, uint32, batch->count);

	for (uint32 row = 0; row < batch->count; row++)
		rows[row] = row;
	return (Undecided){batch, rows, batch->count};
}

static Vector
evaluate_on(VectorExpr *expr, const Undecided *undecided)
{
	Batch *batch = undecided->whole;

	if (undecided->count < batch->count)
		batch = batch_view(batch, (RowList){undecided->rows, 0, undecided->count});
	return expr_evaluate(expr, batch);
}

static Vector
compute_and_or(VectorExpr *expr, Batch *batch)
{
	Datum decisive = BoolGetDatum(((BoolExpr *) expr->source)->boolop == OR_EXPR);
	Results results = results_for(batch);
	Undecided undecided = all_undecided(batch);

	for (int branch = 0; branch < expr->argument_count && undecided.count > 0; branch++)
	{
		Vector operand = evaluate_on(expr->arguments[branch], &undecided);
		uint32 left = 0;

		for (uint32 i = 0; i < undecided.count; i++)
		{
			NullableDatum value = vector_get(&operand, i);
			bool decides = !value.isnull & (value.value == decisive);
			uint32 row = undecided.rows[i];

			results.values[row] = decides ? decisive : !decisive;
			results.nulls[row] = !decides && (results.nulls[row] || value.isnull);
			undecided.rows[left] = row;
			left += !decides;
		}
		undecided.count = left;
	}
	return results_vector(results, batch);
}

static Vector
compute_not(VectorExpr *expr, Batch *batch)
{
	Vector operand = expr_evaluate(expr->arguments[0], batch);
	Results results = results_for(batch);

	for (uint32 row = 0; row < batch->count; row++)
	{
		NullableDatum value = vector_get(&operand, row);

		results.values[row] = value.value == 0;
		results.nulls[row] = value.isnull;
	}
	return results_vector(results, batch);
}

static Vector
compute_null_test(VectorExpr *expr, Batch *batch)
{
	bool wants_null = ((NullTest *) expr->source)->nulltesttype == IS_NULL;
	Vector operand = expr_evaluate(expr->arguments[0], batch);
	Results results = results_for(batch);

	for (uint32 row = 0; row < batch->count; row++)
		results.values[row] = vector_get(&operand, row).isnull == wants_null;
	return results_vector(results, batch);
}

static Vector
compute_coalesce(VectorExpr *expr, Batch *batch)
{
	Vector operand = expr_evaluate(expr->arguments[0], batch);

	if (operand.nulls == NULL)
		return operand;

	Results results = results_for(batch);
	Undecided undecided = all_undecided(batch);

	for (int branch = 0; branch < expr->argument_count && undecided.count > 0; branch++)
	{
		uint32 left = 0;

		if (branch > 0)
			operand = evaluate_on(expr->arguments[branch], &undecided);
		for (uint32 i = 0; i < undecided.count; i++)
		{
			NullableDatum value = vector_get(&operand, i);
			uint32 row = undecided.rows[i];

			results.values[row] = value.value;
			results.nulls[row] = value.isnull;
			undecided.rows[left] = row;
			left += value.isnull;
		}
		undecided.count = left;
	}
	return results_vector(results, batch);
}

/* GREATEST and LEAST of words. They skip nulls. */
static Vector
compute_extreme(VectorExpr *expr, Batch *batch)
{
	bool wants_greatest = ((MinMaxExpr *) expr->source)->op == IS_GREATEST;
	Results results = results_for(batch);

	memset(results.values, 0, batch->count * sizeof(Datum));
	memset(results.nulls, true, batch->count);
	for (int i = 0; i < expr->argument_count; i++)
	{
		Vector operand = expr_evaluate(expr->arguments[i], batch);

		for (uint32 row = 0; row < batch->count; row++)
		{
			NullableDatum value = vector_get(&operand, row);
			bool is_greater = (int64) value.value > (int64) results.values[row];
			bool wins = !value.isnull && (results.nulls[row] || is_greater == wants_greatest);

			results.values[row] = wins ? value.value : results.values[row];
			results.nulls[row] &= value.isnull;
		}
	}
	return results_vector(results, batch);
}

static void
decide_with(VectorExpr *expr, const Undecided *rows, Results results)
{
	if (rows->count == 0)
		return;

	Vector values = evaluate_on(expr, rows);

	for (uint32 i = 0; i < rows->count; i++)
	{
		NullableDatum value = vector_get(&values, i);

		results.values[rows->rows[i]] = value.value;
		results.nulls[rows->rows[i]] = value.isnull;
	}
}

/* The arguments are pairs of condition and result, and then the default. */
static Vector
compute_case(VectorExpr *expr, Batch *batch)
{
	Results results = results_for(batch);
	Undecided undecided = all_undecided(batch);
	Undecided chosen = all_undecided(batch);

	for (int branch = 0; branch + 1 < expr->argument_count && undecided.count > 0; branch += 2)
	{
		Vector condition = evaluate_on(expr->arguments[branch], &undecided);
		uint32 left = 0;

		chosen.count = 0;
		for (uint32 i = 0; i < undecided.count; i++)
		{
			bool holds = vector_entry_is_true(&condition, vector_index(&condition, i));

			chosen.rows[chosen.count] = undecided.rows[left] = undecided.rows[i];
			chosen.count += holds;
			left += !holds;
		}
		undecided.count = left;
		decide_with(expr->arguments[branch + 1], &chosen, results);
	}
	decide_with(expr->arguments[expr->argument_count - 1], &undecided, results);
	return results_vector(results, batch);
}

static List *
case_branches(const CaseExpr *choice)
{
	List *branches = NIL;
	ListCell *cell;

	foreach (cell, choice->args)
	{
		CaseWhen *when = lfirst(cell);

		branches = lappend(lappend(branches, when->expr), when->result);
	}
	return lappend(branches, choice->defresult);
}

bool
prepare_conditional(VectorExpr *expr)
{
	Expr *source = expr->source;

	if (IsA(source, BoolExpr))
	{
		compile_arguments(expr, ((BoolExpr *) source)->args);
		expr->compute = ((BoolExpr *) source)->boolop == NOT_EXPR ? compute_not : compute_and_or;
	}
	else if (IsA(source, NullTest) && !((NullTest *) source)->argisrow)
	{
		compile_arguments(expr, list_make1(((NullTest *) source)->arg));
		expr->compute = compute_null_test;
	}
	else if (IsA(source, CoalesceExpr))
	{
		compile_arguments(expr, ((CoalesceExpr *) source)->args);
		expr->compute = compute_coalesce;
		expr->only_replaces_nulls = IsA(expr->arguments[0]->source, Var);
	}
	else if (IsA(source, MinMaxExpr) && type_orders_as_word(expr->type.oid))
	{
		compile_arguments(expr, ((MinMaxExpr *) source)->args);
		expr->compute = compute_extreme;
	}
	else if (IsA(source, CaseExpr) && ((CaseExpr *) source)->arg == NULL)
	{
		compile_arguments(expr, case_branches((CaseExpr *) source));
		expr->compute = compute_case;
	}
	expr->has_kernel = expr->compute != NULL;
	return expr->has_kernel;
}
