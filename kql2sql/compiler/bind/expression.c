/*
 * expression.c - binds scalar expressions.
 */
#include "builtins/families.h"

static Scalar *
bind_name(Scope scope, const Node *node)
{
	Compiler *compiler = scope.compiler;
	Vec columns = scope.row != NULL ? scope.row->columns : (Vec){0};
	const Column *column = columns_get(compiler, columns, node->name);

	/* A column hides a let, unless it matches only when folded. */
	if (column == NULL || !same_text(column->name, node->name))
	{
		const Let *let = scope_find_let(scope, node->name);

		if (let == NULL && column == NULL)
			let = scope_find_stored(scope, node->name);
		if (let != NULL)
			return let_bind_scalar(scope, let, node);
	}

	if (column == NULL)
	{
		Vec names = {0};

		for (const Let *let = scope.lets; let != NULL; let = let->earlier)
			vec_push(compiler, &names, let->name);
		compiler_suggest(compiler, node->name, names);
		if (same_text(node->name, "null"))
			compiler_hint(compiler,
						  "Test with isnull(), or write a typed null such as long(null).");
		columns_fail_unknown(compiler, columns, node->name, node->position);
	}
	if (scope.aggregation != NULL)
		compiler_fail(compiler, KQL_ERROR_TYPE, node->position,
					  "the column '%s' must be inside an aggregate such as max(), or after 'by'",
					  node->name);
	return column->value;
}

static Scalar *
bind_index(Scope scope, const Node *node)
{
	Compiler *compiler = scope.compiler;
	const char *member = scope.row != NULL ? name_of_step_member(compiler, node) : NULL;
	const Column *remembered =
		member != NULL ? columns_get(compiler, scope.row->columns, member) : NULL;

	if (remembered != NULL)
		return remembered->value;

	Scalar *base = bind_scalar(scope, node_operand(node, 0));
	Scalar *key = bind_scalar(scope, node_operand(node, 1));
	const Constant *known = scalar_known(key);

	if (base->type != TYPE_DYNAMIC)
	{
		if (base->type == TYPE_STRING)
			compiler_hint(compiler, "If it holds JSON, read it with parse_json() first.");
		compiler_fail(compiler, KQL_ERROR_TYPE, node->position,
					  "only a dynamic value has members, and this is a %s", type_name(base->type));
	}
	if (key->type == TYPE_STRING)
		return SCALAR_SQL(compiler, TYPE_DYNAMIC, "{0} -> {1}", base, scalar_exact(compiler, key));
	if (key->type == TYPE_DYNAMIC)
		return SCALAR_SQL(
			compiler, TYPE_DYNAMIC,
			"CASE WHEN pg_catalog.jsonb_typeof({0}) = 'array' THEN {0} -> kql.toint({1}) "
			"WHEN pg_catalog.jsonb_typeof({1}) = 'string' THEN {0} -> kql.tostring({1}) END",
			base, key);
	if (!type_is_integer(key->type))
		compiler_fail(compiler, KQL_ERROR_TYPE, node->position,
					  "an index must be a string or an integer, not a %s", type_name(key->type));

	if (known != NULL && known->integer == (int32_t) known->integer)
		key = scalar_integer(compiler, TYPE_INT, known->integer);
	else
		key = SCALAR_SQL(compiler, TYPE_INT,
						 "(CASE WHEN {0} BETWEEN -2147483647 AND 2147483647 THEN {0} END)::integer",
						 key);

	Scalar *part = element_of_split(compiler, base, key);

	if (part != NULL)
		return part;

	/* To PostgreSQL a JSON scalar is its own first and last element. */
	if (known != NULL && known->integer != 0 && known->integer != -1)
		return SCALAR_SQL(compiler, TYPE_DYNAMIC, "{0} -> {1}", base, key);
	return SCALAR_SQL(compiler, TYPE_DYNAMIC,
					  "CASE WHEN pg_catalog.jsonb_typeof({0}) = 'array' THEN {0} -> {1} END", base,
					  key);
}

static Scalar *
bind_operator(Scope scope, const Node *node)
{
	Compiler *compiler = scope.compiler;
	const char *name = node->name;

	if (same_text(name, "and") || same_text(name, "or"))
	{
		Vec operands = {0};

		VEC_EACH (const Node, operand, node->operands)
			vec_push(compiler, &operands, bind_predicate(scope, operand));
		return name[0] == 'a' ? scalar_and(compiler, operands) : scalar_or(compiler, operands);
	}
	if (node_operand(node, 0)->kind == NODE_STAR)
		return bind_any_column(scope, node);
	if (same_text(name, "between"))
		return bind_between(scope, node);
	if (word_is_listed(name, "in in~ has_any has_all"))
		return bind_membership(scope, node);

	Scalar *left = bind_scalar(scope, node_operand(node, 0));

	if (node->operands.count == 1)
		return builtin_call(scope, name, VEC_OF(compiler, left), node->position);

	Scalar *right = bind_scalar(scope, node_operand(node, 1));

	if (word_is_listed(name, "== < <= > >="))
		return bind_comparison(scope, node->is_negated ? "!=" : name, left, right, node->position);

	Scalar *result = builtin_call(scope, name, VEC_OF(compiler, left, right), node->position);

	return node->is_negated ? scalar_not(compiler, result) : result;
}

static Scalar *
bind_node(Scope scope, const Node *node)
{
	switch (node->kind)
	{
		case NODE_LITERAL:
			return scalar_constant(scope.compiler, node->literal);
		case NODE_NAME:
			return bind_name(scope, node);
		case NODE_INDEX:
			return bind_index(scope, node);
		case NODE_OPERATOR:
			return bind_operator(scope, node);
		case NODE_CALL:
		{
			const Let *function = scope_find_function(scope, node->name);

			if (function != NULL)
				return let_bind_scalar(scope, function, node);

			Call call = builtin_resolve(scope, node);

			return builtin_result(&call);
		}
		case NODE_NAMED_ARGUMENT:
			compiler_hint(scope.compiler, "To compare, write ==.");
			compiler_fail(scope.compiler, KQL_ERROR_SYNTAX, node->position,
						  "only a function that a let defines takes arguments by name");
		default:
			compiler_fail(scope.compiler, KQL_ERROR_TYPE, node->position,
						  "expected a scalar expression, but found %s",
						  node->kind == NODE_STAR     ? "'*'"
						  : node->kind == NODE_TYPEOF ? "a type"
													  : "a table");
	}
}

Scalar *
bind_scalar(Scope scope, const Node *node)
{
	compiler_descend(scope.compiler, node->position);

	Scalar *scalar = bind_node(scope, node);

	compiler_ascend(scope.compiler);
	return scalar;
}

Scalar *
bind_predicate(Scope scope, const Node *node)
{
	Scalar *value = bind_scalar(scope, node);

	if (value->type != TYPE_BOOL && value->type != TYPE_DYNAMIC)
		compiler_fail(scope.compiler, KQL_ERROR_TYPE, node->position,
					  "expected a condition, but this is a %s", type_name(value->type));
	return bind_conversion(scope, value, TYPE_BOOL, node->position);
}

int64_t
bind_row_count(Scope scope, const Node *node)
{
	Scalar *count = bind_scalar(scope_with_row(scope, NULL), node);

	if (type_is_integer(count->type) && count->kind != SCALAR_CONSTANT)
		compiler_refuse(scope.compiler, node->position, "a computed number of rows");
	if (!type_is_integer(count->type) || !scalar_known(count) || count->constant->integer < 0)
		compiler_fail(scope.compiler, KQL_ERROR_TYPE, node->position,
					  "the number of rows must be an integer from 0 up");
	return count->constant->integer;
}

const char *
bind_known_string(Scope scope, const Node *node)
{
	Scalar *value = bind_scalar(scope_with_row(scope, NULL), node);

	if (value->type != TYPE_STRING)
		compiler_fail(scope.compiler, KQL_ERROR_TYPE, node->position,
					  "expected a string, but this is a %s", type_name(value->type));
	if (!scalar_known(value))
		compiler_refuse(scope.compiler, node->position, "a computed string in this place");
	return value->constant->text;
}

Scalar *
bind_require_key(Scope scope, Scalar *value, Position position, const char *use)
{
	if (value->type != TYPE_DYNAMIC)
		return value;
	compiler_hint(scope.compiler, "Convert it with tostring(), tolong() or their kin.");
	compiler_fail(scope.compiler, KQL_ERROR_TYPE, position, "a dynamic value cannot be %s", use);
}

Scalar *
bind_require_repeatable(Scope scope, Scalar *value, Position position)
{
	if (!value->is_volatile)
		return value;
	compiler_hint(scope.compiler, "Put it in a column with extend first.");
	compiler_refuse(scope.compiler, position, "a random value in this place");
}

Scalar *
bind_conversion(Scope scope, Scalar *value, KqlType type, Position position)
{
	const char *function = type_info(type)->conversion;

	if (value->type == type)
		return value;
	if (builtin_find(function) == NULL)
		compiler_refuse(scope.compiler, position, "conversion to %s", type_name(type));
	return builtin_call(scope, function, VEC_OF(scope.compiler, value), position);
}

void
bind_common_type(Scope scope, Vec values, Position position)
{
	Compiler *compiler = scope.compiler;
	KqlType type = ((Scalar *) values.items[0])->type;
	bool all_timestamptz = true;

	VEC_EACH (Scalar, value, values)
	{
		if (value->type != type && !(type_is_number(type) && type_is_number(value->type)))
			compiler_fail(compiler, KQL_ERROR_TYPE, position,
						  "the values must have one type, but there are a %s and a %s",
						  type_name(type), type_name(value->type));
		type = value->type > type ? value->type : type;
		all_timestamptz &= value->is_timestamptz;
	}
	for (int i = 0; i < values.count && !all_timestamptz; i++)
		values.items[i] = scalar_as_ticks(compiler, scalar_widen(compiler, values.items[i], type));
}
