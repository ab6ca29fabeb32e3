/*
 * call.c - functions and operators, called directly on the vectors of their arguments.
 */
#include "pg/compat.h"

#include "exec/expr/compute.h"
#include "exec/expr/parse_columns.h"
#include "exec/expr/repeats.h"
#include "exec/expr/shortcuts.h"

typedef struct Call
{
	FunctionCallInfo frame;
	int kernel;
	Shortcut shortcut;
	ParseColumn *parse; /* or NULL */
	Repeats *repeats;   /* or NULL */
	int varying;        /* the argument that those are of */
} Call;

/* A result that is passed by value needs no copy, so one memory context serves all the rows. */
static void
call_for_words(VectorExpr *expr, const Vector *arguments, const Batch *batch, Results results)
{
	FunctionCallInfo call = ((Call *) expr->state)->frame;
	MemoryContext garbage = expr->scope->context->ecxt_per_tuple_memory;
	const PGFunction function = call->flinfo->fn_addr;
	const bool is_strict = call->flinfo->fn_strict;
	const int argument_count = expr->argument_count;

	MemoryContextSwitchTo(garbage);
	for (uint32 row = 0, count = batch->count; row < count; row++)
	{
		bool has_null = false;

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < argument_count; i++)
		{
			uint32 index = vector_index(&arguments[i], row);

			call->args[i].value = arguments[i].values[index];
			has_null |= call->args[i].isnull = vector_entry_is_null(&arguments[i], index);
		}
		call->isnull = has_null && is_strict;

		Datum value = call->isnull ? 0 : function(call);

		results.values[row] = call->isnull ? 0 : value;
		results.nulls[row] = call->isnull;
		if (unlikely(!garbage->isReset))
			MemoryContextReset(garbage);
	}
	MemoryContextSwitchTo(batch->scratch->context);
	for (uint32 row = 0; expr->type.length < (int) sizeof(Datum) && row < batch->count; row++)
		results.values[row] = value_canonical(expr->type, results.values[row]);
}

static Vector
call_on_rows(VectorExpr *expr, const Vector *arguments, const Batch *batch)
{
	FunctionCallInfo call = ((Call *) expr->state)->frame;
	int kernel = ((Call *) expr->state)->kernel;
	Shortcut shortcut = ((Call *) expr->state)->shortcut;
	ParseColumn *parse = ((Call *) expr->state)->parse;
	Results results = results_for(batch);
	bool is_strict = call->flinfo->fn_strict;

	if (kernel >= 0 && run_binary_kernel(kernel, arguments, expr->type, batch, results))
		return results_vector(results, batch);
	if (parse != NULL && parse_column_run(parse, &arguments[0], batch, results))
		return results_vector(results, batch);
	if (expr->type.by_value && shortcut.run == NULL)
	{
		call_for_words(expr, arguments, batch, results);
		return results_vector(results, batch);
	}
	for (uint32 row = 0; row < batch->count; row++)
	{
		bool has_null = false;
		Datum value = 0;

		begin_row(expr);
		for (int i = 0; i < expr->argument_count; i++)
		{
			call->args[i] = vector_get(&arguments[i], row);
			has_null |= call->args[i].isnull;
		}
		call->isnull = has_null && is_strict;
		if (!call->isnull && (shortcut.run == NULL || !shortcut.run(shortcut.state, call, &value)))
			value = FunctionCallInvoke(call);
		end_row(expr, batch, results, row, (NullableDatum){value, call->isnull});
	}
	return results_vector(results, batch);
}

static Vector
compute_call(VectorExpr *expr, Batch *batch)
{
	const Call *call = expr->state;
	Arena *arena = &batch->scratch->arena;
	Vector *arguments = ARENA_ARRAY(arena, Vector, expr->argument_count);

	for (int i = 0; i < expr->argument_count; i++)
		arguments[i] = expr_evaluate(expr->arguments[i], batch);

	Vector *varying = &arguments[call->varying];
	Entries *known = call->repeats != NULL && !batch->is_dictionary
						 ? repeats_find(call->repeats, varying, batch)
						 : NULL;

	if (known == NULL)
		return call_on_rows(expr, arguments, batch);

	const uint32 *codes = varying->codes;
	RowList missing = entries_missing(known, (RowList){codes, 0, batch->count}, arena);

	if (missing.count > 0)
	{
		varying->codes = missing.rows;

		Vector results = call_on_rows(expr, arguments,
									  &(Batch){.count = missing.count, .scratch = batch->scratch});

		entries_fill_from(known, missing, &results, expr->type);
	}
	return entries_vector(known, codes);
}

static void
prepare_repeats(const VectorExpr *expr, Call *call)
{
	int varying_count = 0;

	for (int i = 0; i < expr->argument_count; i++)
		if (expr->arguments[i]->columns != NULL)
		{
			call->varying = i;
			varying_count++;
		}
	if (varying_count == 1 && call->kernel < 0 && !call->shortcut.is_trivial)
		call->repeats = repeats_create(expr->arguments[call->varying]);
}

bool
prepare_call(VectorExpr *expr)
{
	FunctionUse use;

	if (!function_use_of(expr->source, &use))
		return false;
	check_may_execute(use.function, GetUserId());
	compile_arguments(expr, use.arguments);

	Call *call = expr->state = palloc0(sizeof(Call));

	call->frame =
		function_call_create(use.function, expr->source, expr->argument_count, use.collation, NULL);
	call->kernel =
		call->frame->flinfo->fn_strict ? find_binary_kernel(call->frame->flinfo->fn_addr) : -1;
	call->shortcut = find_shortcut(&use);
	call->parse = parse_column_create(&use, call->frame->flinfo->fn_addr, expr->scope);
	prepare_repeats(expr, call);
	expr->has_kernel = call->kernel >= 0;
	expr->compute = compute_call;
	return true;
}
