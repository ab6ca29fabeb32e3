/*
 * evaluate pivot(column [, aggregate] [, key, ...])
 *
 * The rows are grouped by the keys and the column, then each key's groups are put side by side.
 */
#include "compiler/operators/operators.h"

#define NAME_OF_EMPTY "_empty"

static bool
is_named_in(const Column *column, const Node *node)
{
	if (node->kind == NODE_NAME)
		return column_is_named(column, node->name);
	VEC_EACH (const Node, operand, node->operands)
		if (is_named_in(column, operand))
			return true;
	return false;
}

/* Those that the call lists from `first` on; else all columns that it does not use. */
static Vec
list_keys(Compiler *compiler, const Node *call, int first, const Select *input)
{
	Vec keys = {0};

	for (int i = first; i < call->operands.count; i++)
		vec_push(compiler, &keys, operator_assignment(compiler, NULL, node_operand(call, i)));
	if (keys.count > 0)
		return keys;
	VEC_EACH (Column, column, input->columns)
		if (!is_named_in(column, call))
			vec_push(
				compiler, &keys,
				operator_assignment(compiler, NULL, operator_name_node(compiler, column->name)));
	return keys;
}

static Scalar *
pivot_text(Scope scope, Scalar *value)
{
	return scalar_exact(scope.compiler,
						bind_conversion(scope, value, TYPE_STRING, scope.compiler->position));
}

Select *
plugin_pivot(Scope scope, const Node *call, Vec schema, Select *input)
{
	Compiler *compiler = scope.compiler;
	bool has_aggregate = call->operands.count > 1 && node_operand(call, 1)->kind == NODE_CALL;
	const Assignment *aggregate = operator_assignment(
		compiler, "$cell",
		has_aggregate ? node_operand(call, 1) : operator_call_node(compiler, "count", (Vec){0}));
	Scalar *pivoted = bind_scalar(scope_with_row(scope, input), node_operand(call, 0));
	Scalar *empty = summarize_of_nothing(scope, input, aggregate);
	Vec keys = list_keys(compiler, call, has_aggregate ? 2 : 1, input);
	int key_count = keys.count;

	vec_push(compiler, &keys, operator_assignment(compiler, "$pivot", node_operand(call, 0)));

	Select *select = select_nest(compiler, summarize_rows(scope, select_fork(compiler, input), keys,
														  VEC_OF(compiler, aggregate)));
	Scalar *text = pivot_text(scope, select_value(select, key_count));
	Scalar *cell = select_value(select, key_count + 1);
	Vec values = {0};

	select->columns.count = key_count;
	VEC_EACH (Column, key, select->columns)
		key->value = select_group_by(compiler, select, key->value);
	select_group(compiler, select);
	if (schema.count == 0)
		values = plugin_distinct_texts(compiler, input, pivot_text(scope, pivoted));
	VEC_EACH (const Declaration, declared, schema)
		if (declared != NULL && columns_find(compiler, select->columns, declared->name) < 0)
			vec_push(compiler, &values,
					 same_text(declared->name, NAME_OF_EMPTY) ? "" : declared->name);

	VEC_EACH (const char, value, values)
	{
		Scalar *picked = SCALAR_SQL(compiler, cell->type,
									"coalesce(kql.take_any({0}) FILTER (WHERE {1} = {2}), {3})",
									cell, text, scalar_string(compiler, value), empty);

		picked->has_aggregate = true;
		columns_add(compiler, &select->columns,
					column_new(compiler, value[0] != '\0' ? value : NAME_OF_EMPTY,
							   scalar_stored_like(picked, cell)),
					call->position);
	}
	if (schema.count == 0)
		return select;

	Vec columns = {0};

	VEC_EACH (const Declaration, declared, schema)
	{
		const Column *column =
			declared != NULL ? columns_get(compiler, select->columns, declared->name) : NULL;

		if (column == NULL || column->value->type != declared->type)
			compiler_fail(compiler, KQL_ERROR_TYPE, call->position,
						  "the listed columns are not those that pivot makes");
		columns_add(compiler, &columns, column, declared->position);
	}
	select->columns = columns;
	return select;
}
