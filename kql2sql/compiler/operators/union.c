/*
 * union [kind=outer|inner] [withsource=name] [isfuzzy=true|false] table, ...
 */
#include "compiler/operators/operators.h"

typedef struct Union
{
	bool is_inner;
	bool is_fuzzy;
	const char *source_column;
	Vec tables; /* Node */
} Union;

/* A column of the result: one name with one type. */
typedef struct Slot
{
	Column column;   /* as in the first table that has it */
	Scalar **values; /* for each table, or NULL */
	int count;       /* of the tables that have it */
	bool has_namesake;
	bool all_timestamptz;
} Slot;

static const Node *
read_table(Parser *parser)
{
	const Token *next = parser_peek(parser, 1);

	if (!parser_at(parser, "*") && !(same_text(next->text, "*") && parser_at_name(parser)))
		return parser_expression(parser);

	Node *pattern = parser_new_node(parser, NODE_TABLE_PATTERN, parser->token->start);

	pattern->name = parser_name_pattern(parser);
	return pattern;
}

Vec
operator_parse_tables(Parser *parser)
{
	Vec tables = {0};

	do
		vec_push(parser->compiler, &tables, read_table(parser));
	while (parser_accept(parser, ","));
	return tables;
}

static const void *
parse_stage(Parser *parser)
{
	Union *syntax = COMPILER_NEW(parser->compiler, Union);

	while (parser_at_name_before(parser, "="))
	{
		const char *value;

		if ((value = parser_choice(parser, "kind", "inner outer")) != NULL)
			syntax->is_inner = same_text(value, "inner");
		else if ((value = parser_choice(parser, "isfuzzy", "true false")) != NULL)
			syntax->is_fuzzy = same_text(value, "true");
		else if ((syntax->source_column = parser_option(parser, "withsource")) == NULL &&
				 (syntax->source_column = parser_option(parser, "with_source")) == NULL)
			parser_fail_expected(parser, "kind, withsource or isfuzzy");
		parser_skip_hints(parser);
	}
	syntax->tables = operator_parse_tables(parser);
	return syntax;
}

Vec
union_bind_tables(Scope scope, Select *input, Vec tables, bool is_fuzzy)
{
	Position position = scope.compiler->position;
	Vec selects = input != NULL ? VEC_OF(scope.compiler, input) : (Vec){0};

	VEC_EACH (const Node, table, tables)
		bind_tables(scope, table, is_fuzzy, &selects);
	scope.compiler->position = position;
	if (selects.count == 0)
		compiler_fail(scope.compiler, KQL_ERROR_UNKNOWN_TABLE, position, "no table matches");
	return selects;
}

void
union_label(Compiler *compiler, Vec selects, const char *column, const char *unnamed)
{
	for (int i = 0; i < selects.count; i++)
	{
		Select *select = selects.items[i];
		const char *name =
			select->name != NULL ? select->name : compiler_format(compiler, "%s%d", unnamed, i);
		Vec columns = VEC_OF(compiler, column_new(compiler, column, scalar_string(compiler, name)));

		VEC_EACH (Column, other, select->columns)
			if (column[0] != '$' || !same_text(other->name, column))
				columns_add(compiler, &columns, other, compiler->position);
		select->columns = columns;
	}
}

static Slot *
find_slot(Compiler *compiler, Vec *slots, const Column *column, int table, int table_count)
{
	bool has_namesake = false;

	compiler_spend(compiler, slots->count / 32);
	VEC_EACH (Slot, slot, *slots)
	{
		if (slot->values[table] != NULL || !(column_is_named(&slot->column, column->name) ||
											 column_is_named(column, slot->column.name)))
			continue;
		if (slot->column.value->type == column->value->type)
			return slot;
		has_namesake = slot->has_namesake = true;
	}

	Slot slot = {*column, ARENA_ZEROS(compiler->arena, Scalar *, table_count), 0, has_namesake,
				 true};

	compiler_spend(compiler, table_count);
	vec_push(compiler, slots, arena_copy(compiler->arena, &slot, sizeof slot));
	return slots->items[slots->count - 1];
}

static void
name_slot(Compiler *compiler, Slot *slot, bool with_type, Vec *named)
{
	Column *column = &slot->column;

	if (with_type)
		column->name =
			compiler_format(compiler, "%s_%s", column->name, type_name(column->value->type));
	columns_add_numbered(compiler, named, column);
	column->name = ((Column *) named->items[named->count - 1])->name;
}

static Scalar *
slot_value(Compiler *compiler, const Slot *slot, int table)
{
	KqlType type = slot->column.value->type;
	Scalar *value = slot->values[table];

	if (value == NULL)
		value = scalar_constant(compiler, constant_null(compiler, type));
	if (type != TYPE_DATETIME)
		return value;
	return slot->all_timestamptz ? scalar_as_timestamptz(compiler, value)
								 : scalar_as_ticks(compiler, value);
}

/* Literal tables and single rows come one after the other, each in its own order. */
static bool
add_positions(Compiler *compiler, Vec selects)
{
	VEC_EACH (Select, select, selects)
		if (select->from != NULL && select->ordinals.count == 0)
			return false;

	for (int i = 0; i < selects.count; i++)
	{
		Select *select = selects.items[i];
		Scalar *row = scalar_integer(compiler, TYPE_LONG, 0);

		if (select->from != NULL)
		{
			selects.items[i] = select = select_number_rows(compiler, select);
			row = select->row_number;
		}
		vec_push(compiler, &select->columns,
				 column_new(compiler, "$branch", scalar_integer(compiler, TYPE_LONG, i)));
		vec_push(compiler, &select->columns, column_new(compiler, "$row", row));
	}
	return true;
}

static bool
has_subquery(Compiler *compiler, const Scalar *scalar)
{
	bool found = scalar->kind == SCALAR_SELECT;

	compiler_spend(compiler, 1);
	compiler_descend(compiler, compiler->position);
	for (int i = 0; i < scalar->arguments.count && !found; i++)
		found = has_subquery(compiler, scalar->arguments.items[i]);
	compiler_ascend(compiler);
	return found;
}

static bool
is_filtered_table(Compiler *compiler, const Select *select)
{
	if (select->filters.count == 0 || select->from == NULL || select->from->kind != SOURCE_TABLE ||
		select->is_grouped || select->limit != NO_LIMIT || select->distinct_keys.count > 0 ||
		select->is_fenced)
		return false;
	VEC_EACH (Scalar, filter, select->filters)
		if (filter->is_volatile || has_subquery(compiler, filter))
			return false;
	return true;
}

/*
 * PostgreSQL reads a union's tables as those of one scan, which an aggregate can take in batches,
 * only if no side has a WHERE. It moves a filter on this column back to each table.
 */
static bool
turn_filters_into_column(Compiler *compiler, Vec selects)
{
	bool is_needed = false;

	VEC_EACH (Select, select, selects)
		is_needed |= is_filtered_table(compiler, select);
	if (!is_needed)
		return false;
	VEC_EACH (Select, select, selects)
	{
		Vec filters = {0};

		if (is_filtered_table(compiler, select))
		{
			filters = select->filters;
			select->filters = (Vec){0};
		}
		vec_push(compiler, &select->columns,
				 column_new(compiler, "$kept", scalar_and(compiler, filters)));
	}
	return true;
}

Select *
union_rows(Compiler *compiler, Vec selects, bool is_inner)
{
	Vec slots = {0};
	Vec names = {0};

	if (selects.count == 1)
		return selects.items[0];

	/* PostgreSQL recurses once for each side. */
	if (selects.count > KQL_MAX_UNION_TABLES)
		compiler_fail(compiler, KQL_ERROR_LIMIT, compiler->position,
					  "a union has more than %d tables", KQL_MAX_UNION_TABLES);
	for (int i = 0; i < selects.count; i++)
	{
		Select *select = selects.items[i];

		VEC_EACH (Column, column, select->columns)
		{
			Slot *slot = find_slot(compiler, &slots, column, i, selects.count);

			slot->values[i] = column->value;
			slot->count++;
			slot->all_timestamptz &= column->value->is_timestamptz;
		}
		select->columns = (Vec){0};
	}

	/* A name that a table has wins over one that is made of a name and a type. */
	for (int pass = 0; pass < 2; pass++)
		VEC_EACH (Slot, slot, slots)
			if ((!is_inner || slot->count == selects.count) &&
				pass == (slot->has_namesake && !is_inner))
				name_slot(compiler, slot, pass == 1, &names);

	VEC_EACH (Slot, slot, slots)
	{
		if (is_inner && slot->count < selects.count)
			continue;
		for (int i = 0; i < selects.count; i++)
		{
			Column *column = arena_copy(compiler->arena, &slot->column, sizeof *column);

			column->value = slot_value(compiler, slot, i);
			vec_push(compiler, &((Select *) selects.items[i])->columns, column);
		}
	}

	bool has_positions = add_positions(compiler, selects);
	bool has_conditions = turn_filters_into_column(compiler, selects);
	Select *result = select_union(compiler, selects);

	if (has_conditions)
		select_filter(compiler, result, select_value(result, --result->columns.count));
	for (int i = names.count; has_positions && i < result->columns.count; i++)
		vec_push(compiler, &result->ordinals, select_value(result, i));
	result->columns.count = names.count;
	return result;
}

static Select *
bind_stage(Scope scope, const void *argument, Select *input)
{
	const Union *syntax = argument;
	Vec selects = union_bind_tables(scope, input, syntax->tables, syntax->is_fuzzy);

	if (syntax->source_column != NULL)
		union_label(scope.compiler, selects, syntax->source_column, "union_arg");
	return union_rows(scope.compiler, selects, syntax->is_inner);
}

const TabularOperator union_operator = {"union", parse_stage, bind_stage, .makes_rows = true,
										.may_follow_pipe = true};
