/*
 * evaluate ipv4_lookup(table, address, network [, key, ...] [, return_unmatched])
 *
 * A network is listed under each /16 that it touches, which gives the join a key to hash.
 */
#include "compiler/operators/operators.h"

#include "compiler/bind/builtin.h"

enum
{
	TABLE,
	ADDRESS,
	NETWORK,
	FIRST_KEY,
};

#define BUCKET "({0} >> 16)"

/* Takes the flag off the end of the arguments, if it is there. */
static bool
returns_unmatched(Scope scope, const Node *call, const Select *input, int *argument_count)
{
	const Node *last = node_operand(call, *argument_count - 1);

	if (*argument_count == FIRST_KEY ||
		(last->kind == NODE_NAME && columns_find(scope.compiler, input->columns, last->name) >= 0))
		return false;
	if (last->kind == NODE_NAMED_ARGUMENT && same_text(last->name, "return_unmatched"))
		last = node_operand(last, 0);

	const Constant *flag = scalar_known(bind_scalar(scope, last));

	plugin_require(scope.compiler, call, flag != NULL && flag->type == TYPE_BOOL,
				   "true or false for return_unmatched");
	--*argument_count;
	return flag != NULL && flag->integer != 0;
}

/* Adds three columns: the first and the last address of the network, and one of its buckets. */
static Select *
list_under_buckets(Scope scope, const Node *call, Select *networks)
{
	Compiler *compiler = scope.compiler;
	Scalar *text = plugin_column(compiler, call, NETWORK, networks)->value;
	Scalar *first = builtin_call(scope, "parse_ipv4", VEC_OF(compiler, text), call->position);
	Scalar *last = SCALAR_SQL(
		compiler, TYPE_LONG, "({0} | (4294967295 >> {1}::integer))", first,
		builtin_call(scope, "ipv4_netmask_suffix", VEC_OF(compiler, text), call->position));
	Scalar *buckets = SCALAR_SQL(compiler, TYPE_LONG, "pg_catalog.generate_series({0}, {1})",
								 SCALAR_SQL(compiler, TYPE_LONG, BUCKET, first),
								 SCALAR_SQL(compiler, TYPE_LONG, BUCKET, last));

	vec_push(compiler, &networks->columns, column_new(compiler, "$first", first));
	vec_push(compiler, &networks->columns, column_new(compiler, "$last", last));
	vec_push(compiler, &networks->columns, column_new(compiler, "$bucket", buckets));
	return select_nest_sets(compiler, networks, VEC_OF(compiler, buckets));
}

Select *
plugin_ipv4_lookup(Scope scope, const Node *call, Vec schema, Select *input)
{
	Compiler *compiler = scope.compiler;
	int argument_count = call->operands.count;

	plugin_require(compiler, call, schema.count == 0 && argument_count >= FIRST_KEY,
				   "a table, a column of addresses, and that table's column of networks");

	bool keeps_unmatched = returns_unmatched(scope, call, input, &argument_count);
	Select *left = select_nest(compiler, input);
	Select *right = list_under_buckets(
		scope, call, select_nest(compiler, bind_tabular(scope, node_operand(call, TABLE))));
	Column **added = (Column **) right->columns.items + (right->columns.count -= 3);
	Scalar *address = builtin_call(
		scope, "parse_ipv4", VEC_OF(compiler, plugin_column(compiler, call, ADDRESS, left)->value),
		call->position);
	Vec matches =
		VEC_OF(compiler, SCALAR_SQL(compiler, TYPE_BOOL, "{0} >= {1}", address, added[0]->value),
			   SCALAR_SQL(compiler, TYPE_BOOL, "{0} <= {1}", address, added[1]->value),
			   SCALAR_SQL(compiler, TYPE_BOOL, BUCKET " = {1}", address, added[2]->value));
	Vec keys = {0};

	for (int i = FIRST_KEY; i < argument_count; i++)
	{
		const Column *key = plugin_column(compiler, call, i, right);

		vec_push(compiler, &keys, key);
		vec_push(compiler, &matches,
				 bind_key_match(scope, plugin_column(compiler, call, i, left)->value, key->value,
								call->position));
	}

	Select *select = join_selects(compiler, keeps_unmatched ? "LEFT JOIN" : "JOIN", left, right,
								  scalar_and(compiler, matches));

	vec_push_all(compiler, &select->columns, left->columns);
	VEC_EACH (Column, column, right->columns)
	{
		column->value->nullable |= keeps_unmatched;
		if (columns_find(compiler, keys, column->name) < 0)
			columns_add_numbered(compiler, &select->columns, column);
	}
	select->ordinals = left->ordinals;
	return select;
}
