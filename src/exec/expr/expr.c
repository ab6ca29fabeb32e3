#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "exec/expr/compute.h"
#include "exec/expr/steps.h"

ExprScope *
expr_scope_create(TupleDesc descriptor, EState *estate)
{
	ExprScope *scope = palloc0(sizeof(ExprScope));

	scope->descriptor = descriptor;
	scope->context = estate != NULL ? CreateExprContext(estate) : CreateStandaloneExprContext();
	scope->epoch = 1;
	return scope;
}

static Vector
compute_column(VectorExpr *expr, Batch *batch)
{
	return *batch_column(batch, expr->only_column);
}

static Vector
compute_literal(VectorExpr *expr, Batch *batch)
{
	const Const *literal = (Const *) expr->source;
	Results results = results_for(batch);

	results_set(results, 0, expr->type, literal->constvalue, literal->constisnull);
	return results_vector(results, batch);
}

static void
set_columns(VectorExpr *expr, Bitmapset *columns)
{
	expr->columns = columns;
	if (!bms_get_singleton_member(columns, &expr->only_column))
		expr->only_column = -1;
}

static bool
prepare_column(VectorExpr *expr)
{
	if (!IsA(expr->source, Var))
	{
		int derived =
			expr->scope->derive != NULL ? expr->scope->derive(expr->scope, expr->source) : -1;

		if (derived < 0)
			return false;
		set_columns(expr, bms_make_singleton(derived));
	}
	expr->compute = compute_column;
	return expr->has_kernel = true;
}

VectorExpr *
expr_compile(Expr *source, ExprScope *scope)
{
	VectorExpr *expr = palloc0(sizeof(VectorExpr));

	check_stack_depth();
	expr->type = value_type_of(exprType((Node *) source));
	expr->source = expr_without_relabeling(source);
	expr->scope = scope;
	set_columns(expr, expr_columns((Node *) source));
	entries_init(&expr->memo);

	if (IsA(expr->source, Const))
		expr->compute = compute_literal;
	else if (expr->columns != NULL && prepare_column(expr))
		return expr;
	else if (expr->columns != NULL && prepare_call(expr))
		return with_steps(expr);
	else if (expr->columns == NULL || !(prepare_conditional(expr) || prepare_membership(expr)))
		prepare_with_server(expr);
	return expr;
}

VectorExpr **
expr_compile_list(List *sources, ExprScope *scope)
{
	VectorExpr **exprs = palloc(sizeof(VectorExpr *) * list_length(sources));

	for (int i = 0; i < list_length(sources); i++)
	{
		Expr *source = list_nth(sources, i);

		if (IsA(source, TargetEntry))
			source = ((TargetEntry *) source)->expr;
		exprs[i] = expr_compile(source, scope);
	}
	return exprs;
}

VectorExpr *
expr_derive(VectorExpr *argument, Oid type, Vector (*compute)(VectorExpr *, Batch *), void *state)
{
	VectorExpr *expr = palloc(sizeof(VectorExpr));

	*expr = *argument;
	expr->type = value_type_of(type);
	expr->compute = compute;
	expr->state = state;
	expr->has_kernel = true;
	expr->only_replaces_nulls = false;
	expr->argument_count = 1;
	expr->arguments = palloc(sizeof(VectorExpr *));
	expr->arguments[0] = argument;
	entries_init(&expr->memo);
	return expr;
}

void
compile_arguments(VectorExpr *expr, List *arguments)
{
	Bitmapset *columns = NULL;

	expr->argument_count = list_length(arguments);
	expr->arguments = expr_compile_list(arguments, expr->scope);
	for (int i = 0; i < expr->argument_count; i++)
		columns = bms_add_members(columns, expr->arguments[i]->columns);
	set_columns(expr, columns);
}

static Vector
compute_in_scratch(VectorExpr *expr, Batch *batch)
{
	MemoryContext caller = MemoryContextSwitchTo(batch->scratch->context);

	check_stack_depth();

	Vector result = expr->compute(expr, batch);

	MemoryContextSwitchTo(caller);
	return result;
}

static void
refresh_memo(VectorExpr *expr, uint64 input_generation, uint32 entry_count)
{
	if (expr->memo_input == input_generation && expr->memo_epoch == expr->scope->epoch)
		return;
	entries_restart(&expr->memo, entry_count);
	expr->memo_input = input_generation;
	expr->memo_epoch = expr->scope->epoch;
}

/* Computes the expression on a batch whose row list names the entries that the results are for. */
static void
fill_memo(VectorExpr *expr, Batch *entries)
{
	Vector results = compute_in_scratch(expr, entries);

	entries_fill_from(&expr->memo, entries->rows, &results, expr->type);
}

NullableDatum
expr_constant(VectorExpr *expr, Scratch *scratch)
{
	refresh_memo(expr, 0, 1);
	if (expr->memo.missing > 0)
		fill_memo(expr, batch_create(scratch, 0, first_rows(1), NULL, NULL));
	return (NullableDatum){expr->memo.values[0], expr->memo.nulls[0]};
}

NullableDatum
expr_on_value(VectorExpr *expr, NullableDatum value, Scratch *scratch)
{
	NullableDatum *kept = arena_copy(&scratch->arena, &value, sizeof(value));
	Batch *batch = batch_create(scratch, expr->only_column + 1, first_rows(1), NULL, NULL);

	batch->is_dictionary = true;
	batch->columns[expr->only_column] = (Vector){.values = &kept->value, .nulls = &kept->isnull};

	Vector result = expr_evaluate(expr, batch);

	return vector_get(&result, 0);
}

static Vector
evaluate_per_entry(VectorExpr *expr, Batch *batch, const Vector *input)
{
	Arena *arena = &batch->scratch->arena;

	refresh_memo(expr, input->generation, input->entry_count);

	RowList missing = entries_missing(&expr->memo, (RowList){input->codes, 0, batch->count}, arena);

	if (missing.count > 0)
	{
		Batch *entries = batch_create(batch->scratch, batch->column_count, missing, NULL, NULL);
		Vector all_entries = {.values = input->values, .nulls = input->nulls};

		entries->columns[expr->only_column] = vector_take(&all_entries, missing, arena);
		entries->is_dictionary = true;
		fill_memo(expr, entries);
	}
	return entries_vector(&expr->memo, input->codes);
}

Vector
expr_evaluate(VectorExpr *expr, Batch *batch)
{
	if (expr->columns == NULL)
	{
		expr_constant(expr, batch->scratch);
		return entries_vector(&expr->memo, zero_codes);
	}
	if (expr->only_column >= 0)
	{
		const Vector *input = batch_column(batch, expr->only_column);

		if (expr->compute == compute_column || (expr->only_replaces_nulls && input->nulls == NULL))
			return *input;
		if (input->codes != NULL)
			return evaluate_per_entry(expr, batch, input);
	}
	if (!expr->has_kernel && !batch->is_dictionary)
	{
		MemoryContext caller = MemoryContextSwitchTo(expr->scope->context->ecxt_per_query_memory);

		expr->scope->row_by_row = list_append_unique_ptr(expr->scope->row_by_row, expr->source);
		MemoryContextSwitchTo(caller);
	}
	return compute_in_scratch(expr, batch);
}

static Vector
load_projected(Batch *batch, int column)
{
	VectorExpr **exprs = batch->producer;

	return expr_evaluate(exprs[column], batch->input);
}

Batch *
expr_project(VectorExpr **exprs, int count, Batch *input)
{
	Batch *batch =
		batch_create(input->scratch, count, first_rows(input->count), load_projected, exprs);

	batch->weights = input->weights;
	batch->input = input;
	return batch;
}
