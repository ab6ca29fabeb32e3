/*
 * membership.c - operators that test against many things: a list, a subquery, or all columns.
 */
#include "compiler/bind/builtin.h"
#include "compiler/tooling.h"

/* Up to this many rows a subquery becomes an array, which a scan can use as a filter. */
#define MAX_ARRAY_ROWS 1000

static const char *
text_list_template(const Node *node)
{
	if (same_text(node->name, "in~"))
		return "kql.in_ci({0}, {1})";
	return same_text(node->name, "has_any") ? "kql.has_any({0}, {1})" : "kql.has_all({0}, {1})";
}

static Scalar *
as_text(Scope scope, Scalar *value, Position position)
{
	return bind_conversion(scope, value, TYPE_STRING, position);
}

static Scalar *
match_text_array(Scope scope, const Node *node, Scalar *value, Scalar *array)
{
	Scalar *result =
		scalar_never_null(SCALAR_SQL(scope.compiler, TYPE_BOOL, text_list_template(node),
									 as_text(scope, value, node->position), array));

	return node->is_negated ? scalar_not(scope.compiler, result) : result;
}

/* The Scalars of the list, with constant arrays spread out. */
static Vec
bind_items(Scope scope, const Node *node, const Scalar *value)
{
	Compiler *compiler = scope.compiler;
	Vec items = {0};

	for (int i = 1; i < node->operands.count; i++)
	{
		const Node *operand = node_operand(node, i);
		Scalar *item = bind_scalar(scope, operand);

		if (item->type != TYPE_DYNAMIC)
		{
			vec_push(compiler, &items, item);
			continue;
		}
		if (item->kind != SCALAR_CONSTANT || item->constant->has_bag)
			compiler_refuse(compiler, operand->position,
							"a bag, or a computed array beside other values, in a list");

		VEC_EACH (const Constant, element, item->constant->elements)
		{
			KqlType type = value->type == TYPE_DYNAMIC ? TYPE_STRING : value->type;
			Scalar *scalar = scalar_constant(
				compiler, element->is_null ? constant_null(compiler, type) : element);

			/* Inside dynamic, a value converts to what it is compared with. */
			if (value->type != TYPE_DYNAMIC &&
				!(type_is_number(type) && type_is_number(scalar->type)))
				scalar = bind_conversion(scope, scalar, type, operand->position);
			vec_push(compiler, &items, scalar);
		}
	}
	return items;
}

static Scalar *
match_text_list(Scope scope, const Node *node, Scalar *value)
{
	Compiler *compiler = scope.compiler;
	Scalar *text = as_text(scope, value, node->position);
	Vec items = bind_items(scope, node, text);

	for (int i = 0; i < items.count; i++)
		items.items[i] = scalar_exact(compiler, as_text(scope, items.items[i], node->position));
	return match_text_array(
		scope, node, text,
		SCALAR_SQL(compiler, TYPE_NONE, "ARRAY[{0}]::text[]", scalar_list(compiler, ", ", items)));
}

static bool
is_plain_literal(const Scalar *item)
{
	const Constant *known = scalar_known(item);

	return known != NULL && !(known->type == TYPE_STRING && known->text[0] == '\0') &&
		   !(known->type == TYPE_REAL && known->real != known->real);
}

static Scalar *
in_literals(Scope scope, Scalar *value, Vec literals, Position position)
{
	Compiler *compiler = scope.compiler;
	Scalar *compared = value;

	/* The first pass finds the type that suits them all. */
	for (int pass = 0; pass < 2; pass++)
		for (int i = 0; i < literals.count; i++)
		{
			Scalar *literal = literals.items[i];

			bind_comparable(scope, &compared, &literal, position);
			if (pass == 1)
				literals.items[i] = literal;
		}

	Scalar *plain = scalar_null_if_arguments_are(SCALAR_SQL(
		compiler, TYPE_BOOL, "{0} IN ({1})", compared, scalar_list(compiler, ", ", literals)));

	if (!plain->nullable)
		return plain;

	Scalar *result =
		scalar_never_null(SCALAR_SQL(compiler, TYPE_BOOL, "coalesce({0}, false)", plain));

	result->condition = plain;
	return result;
}

/* An OR of ==, in which the literals of one type share an IN. */
static Scalar *
in_list(Scope scope, const Node *node, Scalar *value)
{
	Compiler *compiler = scope.compiler;
	Vec items = bind_items(scope, node, value);
	Vec literals = {0};
	Vec tests = {0};

	VEC_EACH (Scalar, item, items)
	{
		KqlType literal_type = literals.count ? ((Scalar *) literals.items[0])->type : item->type;
		bool fits = item->type == literal_type &&
					(value->type != TYPE_DYNAMIC || item->type == TYPE_STRING) &&
					(!value->is_timestamptz || item->whole_microseconds);

		if (items.count > 1 && fits && is_plain_literal(item))
			vec_push(compiler, &literals, item);
		else
			vec_push(compiler, &tests,
					 bind_comparison(scope,
									 "==", bind_require_repeatable(scope, value, node->position),
									 item, node->position));
	}
	if (literals.count > 0)
		vec_push(compiler, &tests, in_literals(scope, value, literals, node->position));

	Scalar *result = scalar_or(compiler, tests);

	return node->is_negated ? scalar_not(compiler, result) : result;
}

/* As NOT IN is, this is an anti join, but it stays fast when the subquery exceeds work_mem. */
static Scalar *
not_exists(Compiler *compiler, Scalar *value, Scalar *subquery)
{
	return SCALAR_SQL(
		compiler, TYPE_BOOL,
		"NOT EXISTS (SELECT FROM ({1}) AS \"$list\"(\"$item\") WHERE {0} = \"$item\")", value,
		subquery);
}

static Scalar *
in_subquery(Scope scope, const Node *node, Scalar *value, Select *select, Scalar *item)
{
	Compiler *compiler = scope.compiler;
	bool is_small = select->limit != NO_LIMIT && select->limit <= MAX_ARRAY_ROWS;

	bind_comparable(scope, &value, &item, node->position);
	value = scalar_exact(compiler, value);
	item = scalar_exact(compiler, item);

	/* Both null gives null, so `!in` needs to know whether the subquery has a null. */
	bool nulls_can_meet = value->nullable && item->nullable;
	Scalar *subquery = select_as_scalar(compiler, select, item);
	Scalar *compared = value->type == TYPE_REAL
						   ? SCALAR_SQL(compiler, TYPE_REAL, "nullif({0}, 'NaN')", value)
						   : value;
	Scalar *plain =
		SCALAR_SQL(compiler, TYPE_BOOL, is_small ? "{0} = ANY (ARRAY({1}))" : "{0} IN ({1})",
				   compared, subquery);
	Scalar *no_null_meets = SCALAR_SQL(
		compiler, TYPE_BOOL,
		"({0} IS NOT NULL OR NOT EXISTS (SELECT FROM ({1}) AS list(item) WHERE item IS NULL))",
		value, subquery);
	Scalar *result =
		nulls_can_meet
			? SCALAR_SQL(compiler, TYPE_BOOL, "coalesce({0}, CASE WHEN {1} THEN false END)", plain,
						 no_null_meets)
			: scalar_never_null(SCALAR_SQL(compiler, TYPE_BOOL, "coalesce({0}, false)", plain));

	result->condition = plain;
	if (!node->is_negated)
		return result;

	result = scalar_not(compiler, result);

	/* Within a subquery, an aggregate or a group key would mean something else. */
	if (!is_small && scope.aggregation == NULL && scope.row != NULL && !scope.row->is_grouped)
	{
		Scalar *absent = not_exists(compiler, compared, subquery);

		result->condition =
			nulls_can_meet ? scalar_and(compiler, VEC_OF(compiler, absent, no_null_meets)) : absent;
	}
	return result;
}

/* A row for each value in the first column's arrays, at any depth. */
static Select *
spread_arrays(Compiler *compiler, Select *select)
{
	select = select_open_ungrouped(compiler, select);

	Scalar *items = SCALAR_SQL(compiler, TYPE_DYNAMIC, "pg_catalog.unnest(kql.list_items({0}))",
							   select_value(select, 0));

	select->columns = VEC_OF(compiler, column_new(compiler, "item", items));
	return select_nest_sets(compiler, select, VEC_OF(compiler, items));
}

static Scalar *
in_array_of_row(Scope scope, const Node *node, Scalar *value, Scalar *list)
{
	Compiler *compiler = scope.compiler;
	Scalar *texts = SCALAR_SQL(compiler, TYPE_NONE, "kql.list_texts({0})", list);

	if (!same_text(node->name, "in"))
		return match_text_array(scope, node, value, texts);

	bool is_text = value->type == TYPE_STRING || value->type == TYPE_DYNAMIC;
	Scalar *result = scalar_never_null(
		is_text
			? SCALAR_SQL(compiler, TYPE_BOOL, "{0} = ANY ({1})",
						 scalar_exact(compiler, as_text(scope, value, node->position)), texts)
			: SCALAR_SQL(compiler, TYPE_BOOL, "coalesce({0} = ANY (kql.list_items({1})), false)",
						 scalar_packed(compiler, value), list));

	return node->is_negated ? scalar_not(compiler, result) : result;
}

Scalar *
bind_membership(Scope scope, const Node *node)
{
	Compiler *compiler = scope.compiler;
	Scalar *value = bind_scalar(scope, node_operand(node, 0));
	bool is_exact = same_text(node->name, "in");

	if (node->operands.count == 1)
		compiler_fail(compiler, KQL_ERROR_SYNTAX, node->position, "'%s' needs at least one value",
					  node->name);

	const Node *first = node_operand(node, 1);
	Select *select;

	if (node->operands.count == 2 && bind_is_tabular(scope, first))
		select = bind_tabular(scope, first);
	else
	{
		Scalar *list = node->operands.count == 2 ? bind_scalar(scope, first) : NULL;

		if (list == NULL || list->type != TYPE_DYNAMIC || list->kind == SCALAR_CONSTANT)
			return is_exact ? in_list(scope, node, value) : match_text_list(scope, node, value);
		if (list->reads_row || list->has_aggregate)
			return in_array_of_row(scope, node, value, list);
		select = select_new(compiler, NULL);
		select->columns = VEC_OF(compiler, column_new(compiler, "list", list));
	}
	if (select_value(select, 0)->type == TYPE_DYNAMIC)
	{
		select = spread_arrays(compiler, select);
		value = value->type == TYPE_DYNAMIC ? as_text(scope, value, node->position) : value;
	}

	Scalar *item = select_value(select, 0);

	if (is_exact)
		return in_subquery(scope, node, value, select, item);

	item = scalar_exact(compiler, as_text(scope, item, node->position));
	return match_text_array(
		scope, node, value,
		SCALAR_SQL(compiler, TYPE_NONE, "ARRAY({0})", select_as_scalar(compiler, select, item)));
}

/* False only if no printed value of the type can contain the needle. */
static bool
can_hold(KqlType type, const char *needle)
{
	const char *alphabet = type_info(type)->alphabet;

	for (; alphabet != NULL && *needle != '\0'; needle++)
		if ((uint8_t) *needle < 0x80 && strchr(alphabet, *needle) == NULL)
			return false;
	return true;
}

Scalar *
bind_any_column(Scope scope, const Node *node)
{
	Compiler *compiler = scope.compiler;
	const Builtin *builtin = builtin_find(node->name);
	Vec tests = {0};

	if (builtin == NULL || builtin->result != TYPE_BOOL)
		compiler_refuse(compiler, node->position, "'*' before '%s'", node->name);
	if (scope.row == NULL || scope.aggregation != NULL)
		compiler_fail(compiler, KQL_ERROR_TYPE, node->position,
					  "'*' has no columns to search here");

	Scalar *needle = as_text(scope, bind_scalar(scope, node_operand(node, 1)), node->position);
	const char *needed = scalar_known(needle) && !same_text(node->name, "matches regex")
							 ? name_folded(compiler, needle->constant->text)
							 : "";

	VEC_EACH (Column, column, scope.row->columns)
		if (can_hold(column->value->type, needed) &&
			!span_has_prefix(span_of_string(column->name), span_of_string(KQL_HIDDEN_PREFIX)))
			vec_push(compiler, &tests,
					 builtin_call(scope, node->name, VEC_OF(compiler, column->value, needle),
								  node->position));

	Scalar *result = scalar_or(compiler, tests);

	return node->is_negated ? scalar_not(compiler, result) : result;
}
