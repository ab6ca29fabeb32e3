/*
 * top-nested [count] of key [with others = value] by aggregate ordering [, top-nested ...]
 *
 * The input is grouped once, by all the keys. The total of an outer level is then a window over
 * those groups, or for an aggregate that cannot be had from its parts, a pass of its own that is
 * joined in. Each level with a count ranks its keys within its parent. The rows for "others" are
 * grouped from what the best keys of a level leave over, and added by a union.
 */
#include "compiler/operators/operators.h"

#include "compiler/bind/builtin.h"

typedef struct Level
{
	const Node *count; /* NULL for all */
	const Assignment *key;
	const Node *others; /* or NULL */
	const Assignment *total;
	const Ordering *ordering;
} Level;

static const Level *
read_level(Parser *parser)
{
	Level *level = COMPILER_NEW(parser->compiler, Level);

	if (!parser_at(parser, "of"))
		level->count = parser_expression(parser);
	parser_expect(parser, "of");
	level->key = parser_assignment(parser);
	if (parser_accept(parser, "with"))
	{
		parser_expect(parser, "others");
		parser_expect(parser, "=");
		level->others = parser_expression(parser);
	}
	parser_expect(parser, "by");
	level->total = parser_assignment(parser);
	level->ordering = parser_ordering(parser, level->total->value);
	return level;
}

static const void *
parse_stage(Parser *parser)
{
	Vec levels = VEC_OF(parser->compiler, read_level(parser));

	while (parser_accept(parser, ","))
	{
		parser_expect(parser, "top");
		parser_expect(parser, "-");
		parser_expect(parser, "nested");
		vec_push(parser->compiler, &levels, read_level(parser));
	}
	return operator_list(parser, levels);
}

/* Throughout, a Select has the key of level i in column 2i, and its total in column 2i + 1. */
static Column *
key_of(const Select *select, int level)
{
	return select->columns.items[2 * level];
}

static Column *
total_of(const Select *select, int level)
{
	return select->columns.items[2 * level + 1];
}

static void
set_total(Compiler *compiler, Select *select, int level, Scalar *value)
{
	select->columns.items[2 * level + 1] =
		column_new(compiler, total_of(select, level)->name, value);
}

/* Groups by the keys of the first `depth` levels, and computes each of their aggregates. */
static Select *
group_levels(Scope scope, const Select *input, Vec levels, int depth)
{
	Compiler *compiler = scope.compiler;
	Vec keys = {0};
	Vec totals = {0};

	for (int i = 0; i < depth; i++)
	{
		vec_push(compiler, &keys, ((const Level *) levels.items[i])->key);
		vec_push(compiler, &totals, ((const Level *) levels.items[i])->total);
	}

	Select *select = summarize_rows(scope, select_fork(compiler, input), keys, totals);
	Vec grouped = select->columns;

	if (grouped.count != 2 * depth || depth < 1)
		compiler_fail(compiler, KQL_ERROR_TYPE, compiler->position,
					  "each level of top-nested takes one aggregate");

	Vec columns = {0};

	for (int i = 0; i < depth; i++)
	{
		const Assignment *assignment = totals.items[i];
		Column *key = grouped.items[i];
		Column *total = grouped.items[depth + i];

		bind_require_key(scope, total->value, assignment->position, "a sort key");
		if (assignment->names.count == 0)
			total->name = compiler_format(compiler, "aggregated_%s", key->name);
		columns_add(compiler, &columns, key, assignment->position);
		columns_add(compiler, &columns, total, assignment->position);
	}
	select->columns = columns;
	return select;
}

static Scalar *
partition_by(Compiler *compiler, const Select *select, int depth)
{
	Vec keys = {0};

	for (int i = 0; i < depth; i++)
		vec_push(compiler, &keys, key_of(select, i)->value);
	return SCALAR_SQL(compiler, TYPE_NONE, depth > 0 ? "PARTITION BY {0} " : "",
					  scalar_list(compiler, ", ", keys));
}

static const char *
find_rollup(Scope scope, const Select *input, const Level *level)
{
	const Node *node = level->total->value;
	Aggregation aggregation = {0};

	scope = scope_with_row(scope, input);
	scope.aggregation = &aggregation;
	return node->kind == NODE_CALL && !scope_find_function(scope, node->name)
			   ? builtin_resolve(scope, node).builtin->rollup
			   : NULL;
}

static Scalar *
match_keys(Scope scope, const Select *left, const Select *right, int depth)
{
	Vec matches = {0};

	for (int i = 0; i < depth; i++)
		vec_push(scope.compiler, &matches,
				 bind_key_match(scope, key_of(left, i)->value, key_of(right, i)->value,
								scope.compiler->position));
	return scalar_and(scope.compiler, matches);
}

static Select *
join_totals(Scope scope, Select *select, Select *totals, int level)
{
	Compiler *compiler = scope.compiler;
	Select *left = select_nest(compiler, select);
	Select *right = select_nest(compiler, totals);

	select = join_selects(compiler, "JOIN", left, right, match_keys(scope, left, right, level + 1));
	select->columns = left->columns;
	select->ordinals = left->ordinals;
	set_total(compiler, select, level, total_of(right, level)->value);
	return select;
}

static Select *
total_outer_level(Scope scope, const Select *input, Vec levels, Select *select, int level)
{
	Compiler *compiler = scope.compiler;
	const char *rollup = find_rollup(scope, input, levels.items[level]);

	if (rollup == NULL)
		return join_totals(scope, select, group_levels(scope, input, levels, level + 1), level);

	Scalar *part = total_of(select, level)->value;
	Scalar *total =
		SCALAR_SQL(compiler, part->type, rollup, part, partition_by(compiler, select, level + 1));

	set_total(compiler, select, level, scalar_stored_like(total, part));
	return select;
}

static void
sort_level(Compiler *compiler, Select *select, const Level *level, int index, bool by_total)
{
	if (by_total)
		select_sort(compiler, select, total_of(select, index)->value, level->ordering->descending,
					level->ordering->nulls_first);
	select_sort(compiler, select, key_of(select, index)->value, false, true);
}

/* The place of each row's key among those of its parent, from 1. Ties go by the key. */
static Scalar *
rank_level(Compiler *compiler, const Select *select, const Level *level, int index)
{
	Select *sorted = select_fork(compiler, select);
	Vec keys = {0};
	Vec terms = {0};

	sort_level(compiler, sorted, level, index, true);
	VEC_EACH (SortKey, key, sorted->order)
		sort_key_expand(compiler, key, &keys);
	VEC_EACH (SortKey, key, keys)
		vec_push(compiler, &terms,
				 SCALAR_SQL(compiler, TYPE_NONE,
							compiler_format(compiler, "{0}%s", sort_key_direction(key)),
							key->value));

	Scalar *window = scalar_list(compiler, "",
								 VEC_OF(compiler, partition_by(compiler, select, index),
										SCALAR_SQL(compiler, TYPE_NONE, "ORDER BY {0}",
												   scalar_list(compiler, ", ", terms))));

	return SCALAR_SQL(compiler, TYPE_LONG, "pg_catalog.dense_rank() OVER ({0})", window);
}

static Select *
keep_best_ranks(Scope scope, Select *select, Vec levels)
{
	Compiler *compiler = scope.compiler;
	Vec counts = {0};

	select = select_nest(compiler, select);
	for (int i = 0; i < levels.count; i++)
	{
		const Level *level = levels.items[i];

		if (level->count == NULL)
			continue;
		vec_push(compiler, &select->columns,
				 column_new(compiler, "$rank", rank_level(compiler, select, level, i)));
		vec_push(compiler, &counts,
				 scalar_integer(compiler, TYPE_LONG, bind_row_count(scope, level->count)));
	}

	select = select_nest(compiler, select);
	for (int i = 0; i < counts.count; i++)
	{
		const Column *rank = select->columns.items[2 * levels.count + i];

		select_filter(compiler, select,
					  SCALAR_SQL(compiler, TYPE_BOOL, "{0} <= {1}", rank->value, counts.items[i]));
	}
	select->columns.count = 2 * levels.count;
	return select;
}

/* The result of the first `depth` levels, without others. */
static Select *
best_keys(Scope scope, const Select *input, Vec levels, int depth)
{
	Compiler *compiler = scope.compiler;
	const Level *first = levels.items[0];

	levels.count = depth;

	Select *select = group_levels(scope, input, levels, levels.count);

	if (levels.count > 1)
	{
		select = select_nest(compiler, select);
		for (int i = 0; i < levels.count - 1; i++)
			select = total_outer_level(scope, input, levels, select, i);
		select = keep_best_ranks(scope, select, levels);
	}
	else if (first->count != NULL)
		select_limit(select, bind_row_count(scope, first->count));

	/* An outer level without a count is not sorted by its total, which may then go unused. */
	for (int i = 0; i < levels.count; i++)
	{
		const Level *level = levels.items[i];

		sort_level(compiler, select, level, i, level->count != NULL || i == levels.count - 1);
	}
	return select;
}

/* The rows of the input whose keys are not among the best, down to that level. */
static Select *
rows_left_over(Scope scope, const Select *input, Vec levels, int level)
{
	Compiler *compiler = scope.compiler;
	Select *rows = select_nest(compiler, select_fork(compiler, input));
	Select *best = select_nest(compiler, best_keys(scope, input, levels, level + 1));
	Select *keys = select_new(compiler, NULL);

	for (int i = 0; i < 2 * (level + 1); i++)
		vec_push_all(compiler, &keys->columns,
					 bind_assignment(scope_with_row(scope, rows),
									 ((const Level *) levels.items[i / 2])->key));
	rows->from->qualifies_columns = best->from->qualifies_columns = true;
	select_filter(compiler, best, match_keys(scope, keys, best, level + 1));
	select_filter(compiler, rows,
				  SCALAR_SQL(compiler, TYPE_BOOL, "NOT EXISTS ({0})",
							 select_as_scalar(compiler, best, NULL)));
	return rows;
}

/* Gives a level the columns of a row for others; or nulls, if it asks for none. */
static void
label_others(Scope scope, const Select *input, const Level *level, Column *key, Column *total)
{
	Compiler *compiler = scope.compiler;
	KqlType type = key->value->type;

	if (level->others == NULL)
	{
		key->value = scalar_constant(compiler, constant_null(compiler, type));
		total->value = scalar_constant(compiler, constant_null(compiler, total->value->type));
		return;
	}

	Scalar *label = bind_scalar(scope, level->others);

	if (label->type != type && !(type_is_number(type) && type_is_number(label->type)))
		compiler_fail(compiler, KQL_ERROR_TYPE, level->others->position,
					  "'others' must be a %s, as the key is", type_name(type));
	key->value = bind_conversion(scope, label, type, level->others->position);
	total->value = scalar_stored_like(SCALAR_SQL(compiler, total->value->type, "coalesce({0}, {1})",
												 total->value,
												 summarize_of_nothing(scope, input, level->total)),
									  total->value);
}

/* A row for each of the best parents of the level, with the totals of the keys that lost. */
static Select *
others_of_level(Scope scope, const Select *input, Vec levels, int level)
{
	Compiler *compiler = scope.compiler;
	Select *select =
		group_levels(scope, rows_left_over(scope, input, levels, level), levels, levels.count);

	/* The keys from this level on are replaced, so they must not split the groups. */
	select->group_keys.count = level;
	select->ordinals = (Vec){0};
	if (level > 0)
	{
		Select *parents = select_nest(compiler, best_keys(scope, input, levels, level));
		Select *rest = select_nest(compiler, select);

		select = join_selects(compiler, "LEFT JOIN", parents, rest,
							  match_keys(scope, parents, rest, level));
		select->columns = rest->columns;
		for (int i = 0; i < parents->columns.count; i++)
			select->columns.items[i] = parents->columns.items[i];
	}
	for (int i = level; i < levels.count; i++)
		label_others(scope, input, levels.items[i], key_of(select, i), total_of(select, i));
	return select;
}

/* Keeps the best rows first and in their order. */
static void
add_places(Compiler *compiler, Vec parts)
{
	for (int i = 0; i < parts.count; i++)
	{
		Select *part = i == 0 ? select_number_rows(compiler, parts.items[i]) : parts.items[i];

		vec_push(compiler, &part->columns,
				 column_new(compiler, "$place",
							i == 0 ? part->row_number
								   : scalar_integer(compiler, TYPE_LONG, INT64_MAX - i)));
		part->ordinals = (Vec){0};
		parts.items[i] = part;
	}
}

static Select *
bind_stage(Scope scope, const void *syntax, Select *input)
{
	Compiler *compiler = scope.compiler;
	Vec levels = *(const Vec *) syntax;
	int last_with_others = -1;

	input = select_open_ungrouped(compiler, input);
	for (int i = 0; i < levels.count; i++)
		if (((const Level *) levels.items[i])->others != NULL)
			last_with_others = i;

	Vec parts = VEC_OF(compiler, best_keys(scope, input, levels, levels.count));

	if (last_with_others < 0)
		return parts.items[0];
	for (int i = 0; i <= last_with_others; i++)
		if (((const Level *) levels.items[i])->count != NULL ||
			((const Level *) levels.items[i])->others != NULL)
			vec_push(compiler, &parts, others_of_level(scope, input, levels, i));
	add_places(compiler, parts);

	Select *select = union_rows(compiler, parts, false);

	select_sort(compiler, select, select_value(select, --select->columns.count), false, false);
	return select;
}

const TabularOperator top_nested_operator = {"top-nested", parse_stage, bind_stage};
