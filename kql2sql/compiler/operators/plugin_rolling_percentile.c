/*
 * evaluate rolling_percentile(value, percentile, index, bin size, bins in a window [, key, ...])
 *
 * Each bin's values are counted, and those counts go to every window that has the bin.
 */
#include "compiler/operators/operators.h"

enum
{
	VALUE,
	PERCENTILE,
	INDEX,
	BIN_SIZE,
	BIN_COUNT,
	FIRST_KEY,
};

static const Node *
operation(Compiler *compiler, const char *name, const Node *left, const Node *right)
{
	Node made = {NODE_OPERATOR, compiler->position, name,
				 .operands = VEC_OF(compiler, left, right)};

	return arena_copy(compiler->arena, &made, sizeof made);
}

/* The index under its own name, then the call's keys. */
static Vec
list_keys(Compiler *compiler, const Node *call, const Node *index)
{
	Vec keys =
		VEC_OF(compiler, operator_assignment(compiler, node_operand(call, INDEX)->name, index));

	for (int i = FIRST_KEY; i < call->operands.count; i++)
		vec_push(compiler, &keys, operator_assignment(compiler, NULL, node_operand(call, i)));
	return keys;
}

/* The rows are the distinct values of each bin, once for each `$age` in a window. */
static Select *
spread_counts(Scope scope, const Node *call, int64_t bin_count, Select *input)
{
	Compiler *compiler = scope.compiler;
	Vec binned = VEC_OF(compiler, node_operand(call, INDEX), node_operand(call, BIN_SIZE));
	Vec keys = list_keys(compiler, call, operator_call_node(compiler, "bin", binned));
	const Node *count = operator_call_node(compiler, "count", (Vec){0});

	vec_push(compiler, &keys, operator_assignment(compiler, "$value", node_operand(call, VALUE)));

	Select *select = select_nest(
		compiler, summarize_rows(scope, input, keys,
								 VEC_OF(compiler, operator_assignment(compiler, "$count", count))));
	Scalar *age = scalar_never_null(SCALAR_SQL(compiler, TYPE_LONG,
											   "pg_catalog.generate_series(0::bigint, {0})",
											   scalar_integer(compiler, TYPE_LONG, bin_count - 1)));

	select->ordinals = (Vec){0};
	vec_push(compiler, &select->columns, column_new(compiler, "$age", age));
	return select_nest_sets(compiler, select, VEC_OF(compiler, age));
}

/* The last bin of the row's window. Binning its middle keeps a real from rounding into another. */
static const Node *
window_end(Compiler *compiler, const Node *call)
{
	Node two = {NODE_LITERAL, call->position,
				.literal = constant_of_integer(compiler, TYPE_LONG, 2)};
	const Node *size = node_operand(call, BIN_SIZE);
	const Node *half =
		operation(compiler, "/", size, arena_copy(compiler->arena, &two, sizeof two));
	const Node *shift = operation(compiler, "*", size, operator_name_node(compiler, "$age"));
	const Node *middle =
		operation(compiler, "+", node_operand(call, INDEX), operation(compiler, "+", shift, half));

	return operator_call_node(compiler, "bin", VEC_OF(compiler, middle, size));
}

Select *
plugin_rolling_percentile(Scope scope, const Node *call, Vec schema, Select *input)
{
	Compiler *compiler = scope.compiler;

	plugin_require(compiler, call, schema.count == 0 && call->operands.count >= FIRST_KEY,
				   "a column, a percentile, a column to bin, the size of a bin, their number in a "
				   "window, and any columns to group by");
	for (int i = 0; i < call->operands.count; i++)
		if (i == INDEX || i >= FIRST_KEY)
			plugin_column(compiler, call, i, input);

	int64_t bin_count = bind_row_count(scope, node_operand(call, BIN_COUNT));

	plugin_require(compiler, call, bin_count > 0, "at least one bin in a window");

	Vec weighted = VEC_OF(compiler, operator_name_node(compiler, "$value"),
						  operator_name_node(compiler, "$count"), node_operand(call, PERCENTILE));
	Vec ages = VEC_OF(compiler, operator_name_node(compiler, "$age"));
	Select *select = summarize_rows(
		scope, spread_counts(scope, call, bin_count, input),
		list_keys(compiler, call, window_end(compiler, call)),
		VEC_OF(
			compiler,
			operator_assignment(compiler, NULL,
								operator_call_node(compiler, "percentilew", weighted)),
			operator_assignment(compiler, "$newest", operator_call_node(compiler, "min", ages))));
	const Column *newest = select->columns.items[--select->columns.count];
	const Column *result = select->columns.items[--select->columns.count];
	const char *name = compiler_format(compiler, "rolling_%lld_percentile_%s%s",
									   (long long) bin_count, node_operand(call, VALUE)->name,
									   result->name + strlen("percentile_$value"));

	/* Only a bin that has rows ends a window. */
	select_filter(compiler, select, SCALAR_SQL(compiler, TYPE_BOOL, "{0} = 0", newest->value));
	for (int i = 1; i <= select->columns.count; i++)
		select_sort(compiler, select, select_value(select, i % select->columns.count), false, true);
	columns_add_numbered(compiler, &select->columns, column_new(compiler, name, result->value));
	return select;
}
