/*
 * mv-expand [kind=bag|array] [with_itemindex=name] item, ... [limit count]
 * mv-apply [with_itemindex=name] item, ... [limit count] on (operator | ...)
 *
 * An item is an assignment, then maybe `to typeof(type)`. Calls that return sets advance together
 * in a select list, and the shorter are padded with NULL, just as the items must.
 */
#include "compiler/operators/operators.h"

#define OLD_SPELLING_LIMIT 128

typedef struct Item
{
	const Assignment *assignment;
	KqlType type;
} Item;

typedef struct Expansion
{
	bool makes_pairs; /* of a bag's keys and values */
	const char *index_name;
	Vec items;
	const Node *limit;
	int64_t default_limit;
	Vec stages;
} Expansion;

static const Item *
read_item(Parser *parser)
{
	Item *item = COMPILER_NEW(parser->compiler, Item);

	item->assignment = parser_assignment(parser);
	item->type = TYPE_DYNAMIC;
	if (parser_accept(parser, "to"))
	{
		parser_expect(parser, "typeof");
		parser_expect(parser, "(");
		item->type = parser_type(parser);
		parser_expect(parser, ")");
	}
	return item;
}

static Expansion *
read_expansion(Parser *parser, int64_t default_limit)
{
	Expansion *expansion = COMPILER_NEW(parser->compiler, Expansion);

	expansion->default_limit = default_limit;
	for (const char *value;;)
		if ((value = parser_choice(parser, "kind", "bag array")) != NULL ||
			(value = parser_choice(parser, "bagexpansion", "bag array")) != NULL)
			expansion->makes_pairs = same_text(value, "array");
		else if ((value = parser_option(parser, "with_itemindex")) != NULL)
			expansion->index_name = value;
		else
			break;
	do
		vec_push(parser->compiler, &expansion->items, read_item(parser));
	while (parser_accept(parser, ","));
	if (parser_accept(parser, "limit"))
		expansion->limit = parser_expression(parser);
	return expansion;
}

static const void *
parse_expand(Parser *parser)
{
	return read_expansion(parser, INT32_MAX);
}

static const void *
parse_old_spelling(Parser *parser)
{
	return read_expansion(parser, OLD_SPELLING_LIMIT);
}

static const void *
parse_apply(Parser *parser)
{
	Expansion *expansion = read_expansion(parser, INT32_MAX);

	parser_expect(parser, "on");
	expansion->stages = parser_stages(parser);
	return expansion;
}

/* A string is not read as a number or a bool; but jsonb has only strings for the rest. */
static Scalar *
convert_element(Scope scope, Scalar *element, const Item *item)
{
	if (type_is_number(item->type) || item->type == TYPE_BOOL)
		element = SCALAR_SQL(scope.compiler, TYPE_DYNAMIC,
							 "CASE WHEN pg_catalog.jsonb_typeof({0}) <> 'string' OR "
							 "{0} IN ('\"NaN\"', '\"Infinity\"', '\"-Infinity\"') THEN {0} END",
							 element);
	return bind_conversion(scope, element, item->type, item->assignment->position);
}

static Column *
bind_item(Scope scope, const Item *item)
{
	Vec made = bind_assignment(scope, item->assignment);
	Column *column = made.items[0];

	if (made.count > 1 || column->value->type != TYPE_DYNAMIC)
	{
		if (column->value->type == TYPE_STRING)
			compiler_hint(scope.compiler, "If it holds JSON, read it with parse_json() first.");
		compiler_fail(scope.compiler, KQL_ERROR_TYPE, item->assignment->position,
					  "only a dynamic value can be expanded, and this is a %s",
					  type_name(column->value->type));
	}
	return column;
}

/* Gives the rows of an open Select for each element, and sets `index` to its position. */
static Select *
expand_rows(Scope scope, const Expansion *expansion, Select *select, Scalar **index)
{
	Compiler *compiler = scope.compiler;
	int width = select->columns.count;
	Scalar *pairs = scalar_integer(compiler, TYPE_BOOL, expansion->makes_pairs);
	Scalar *limit =
		scalar_integer(compiler, TYPE_LONG,
					   expansion->limit != NULL ? bind_row_count(scope, expansion->limit)
												: expansion->default_limit);
	Vec made = {0};
	Vec sets = {0};
	Vec lengths = {0};

	VEC_EACH (const Item, item, expansion->items)
	{
		Column *column = bind_item(scope_with_row(scope, select), item);

		vec_push(compiler, &made, column);
		vec_push(compiler, &sets,
				 SCALAR_SQL(compiler, TYPE_DYNAMIC, "kql.mv_expand({0}, {1}, {2})", column->value,
							pairs, limit));
		vec_push(compiler, &lengths,
				 SCALAR_SQL(compiler, TYPE_LONG, "kql.mv_length({0})", column->value));
	}
	VEC_EACH (Scalar, set, sets)
		vec_push(compiler, &select->columns, column_new(compiler, "$element", set));
	vec_push(compiler, &select->columns,
			 column_new(compiler, "$index",
						scalar_never_null(SCALAR_SQL(
							compiler, TYPE_LONG,
							"pg_catalog.generate_series(0::bigint, least(greatest({0}), {1}) - 1)",
							scalar_list(compiler, ", ", lengths), limit))));
	select = select_nest_sets(compiler, select, sets);

	Column **elements = (Column **) select->columns.items + width;

	for (int i = 0; i < made.count; i++)
		((Column *) made.items[i])->value =
			convert_element(scope, elements[i]->value, expansion->items.items[i]);
	*index = elements[made.count]->value;
	select->columns.count = width;
	VEC_EACH (Column, column, made)
		columns_put(compiler, &select->columns, column, compiler->position);
	if (expansion->index_name != NULL)
		columns_put(compiler, &select->columns, column_new(compiler, expansion->index_name, *index),
					compiler->position);
	return select;
}

static Select *
bind_expand(Scope scope, const void *expansion, Select *input)
{
	Scalar *index;
	Select *select =
		expand_rows(scope, expansion, select_settle_order(scope.compiler, input), &index);

	select_refine_order(scope.compiler, select, index);
	return select;
}

static bool
is_expanded_in_place(const Expansion *expansion, const Column *column)
{
	VEC_EACH (const Item, item, expansion->items)
		if (item->assignment->names.count == 0 && item->assignment->value->kind == NODE_NAME &&
			column_is_named(column, item->assignment->value->name))
			return true;
	return false;
}

static Select *
bind_apply(Scope scope, const void *syntax, Select *input)
{
	Compiler *compiler = scope.compiler;
	const Expansion *expansion = syntax;
	Select *outer = select_nest(compiler, select_settle_order(compiler, input));
	Select *inner = select_new(compiler, NULL);
	Scalar *index;

	vec_push_all(compiler, &inner->columns, outer->columns);
	inner = expand_rows(scope, expansion, inner, &index);
	inner->ordinals = VEC_OF(compiler, index);
	compiler->lateral_depth++;
	inner = select_number_rows(compiler, bind_stages(scope, expansion->stages, inner));
	compiler->lateral_depth--;

	vec_push(compiler, &inner->columns, column_new(compiler, "$place", inner->row_number));
	inner = select_nest(compiler, inner);

	const Column *place = inner->columns.items[--inner->columns.count];
	Select *select = join_selects(compiler, "JOIN LATERAL", outer, inner,
								  scalar_integer(compiler, TYPE_BOOL, true));

	VEC_EACH (Column, column, outer->columns)
		if (!is_expanded_in_place(expansion, column))
			vec_push(compiler, &select->columns, column);
	VEC_EACH (Column, column, inner->columns)
		columns_put(compiler, &select->columns, column, compiler->position);
	select->order = outer->order;
	select->ordinals = outer->ordinals;
	select->partition = outer->partition;
	select->is_serialized = outer->is_serialized;
	select_refine_order(compiler, select, place->value);
	return select;
}

const TabularOperator mv_expand_operator = {"mv-expand", parse_expand, bind_expand};
const TabularOperator old_mv_expand_operator = {"mvexpand", parse_old_spelling, bind_expand};
const TabularOperator mv_apply_operator = {"mv-apply mvapply", parse_apply, bind_apply};
