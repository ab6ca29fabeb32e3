/*
 * split.c - aggregates are known here by their SQL, so one that is not in the table is not split.
 */
#include "compiler/plan/split.h"

#define FILTER " FILTER (WHERE {"
#define FILTER_SIZE (sizeof FILTER + 2)

typedef struct StateRule
{
	const char *partial; /* over the aggregate's arguments; NULL for the aggregate itself */
	const char *merge;   /* over the state {0}, and the one before it, {1} */
	KqlType type;        /* TYPE_SAME for that of the aggregate; TYPE_NONE for a bytea */
} StateRule;

typedef struct SplitRule
{
	const char *aggregate; /* without its FILTER */
	StateRule states[2];
	const char *finish; /* over the states; NULL for the last one */
	bool (*applies)(const Scalar *aggregate);
	bool groups_by_argument;
} SplitRule;

typedef struct State
{
	Scalar *partial;
	const char *merge;
	int previous; /* the index of the state {1} */
} State;

typedef struct Rewrite
{
	Compiler *compiler;
	Split *split;
	Vec columns;         /* of the merged rows; empty while the states are being found */
	const char *refused; /* the first aggregate without a rule */
	int aggregate_count;
} Rewrite;

static const Scalar *
argument(const Scalar *scalar, int index)
{
	return scalar->arguments.items[index];
}

static bool
is_of_number(const Scalar *aggregate)
{
	return aggregate->type == TYPE_REAL;
}

static bool
is_of_timespan(const Scalar *aggregate)
{
	return aggregate->type == TYPE_TIMESPAN;
}

static bool
is_repeatable(const Scalar *aggregate)
{
	return !aggregate->is_volatile;
}

/* Then min and max give the key of the chosen row, and the result often has that anyway. */
static bool
has_word_key(const Scalar *aggregate)
{
	KqlType type = argument(aggregate, 0)->type;

	return type_is_integer(type) || type == TYPE_DATETIME || type == TYPE_TIMESPAN;
}

/* A collection takes a list of its arguments, and one of sort keys. */
static bool
has_no_order_or_limit(const Scalar *aggregate)
{
	const Scalar *input = argument(aggregate, 0);

	return input->kind == SCALAR_LIST && input->arguments.count == 2 &&
		   argument(input, 0)->arguments.count == 1 && argument(input, 1)->arguments.count == 0;
}

/* clang-format off */
#define OWN_MERGE(sql) {sql, {{NULL, sql, TYPE_SAME}}}
#define COUNT {"pg_catalog.count({0})", "kql.sum({0})", TYPE_LONG}
#define EXACT_SUM(of) {"pg_catalog.sum(" of ")", "pg_catalog.sum({0})", TYPE_DECIMAL}
#define MEAN_TICKS(convert) "kql." convert "(pg_catalog.div({0}, nullif({1}, 0))::bigint)"
#define CHOSEN_ROW(end) \
	{"kql.arg_" end "({0}, {1})", {{"pg_catalog." end "({0})", "pg_catalog." end "({0})", TYPE_KEY}, \
								   {NULL, "kql.arg_" end "({1}, {0})", TYPE_SAME}}, .applies = has_word_key}, \
	{"kql.arg_" end "({0}, {1})", {{"kql.arg_" end "({0}, {0})", "kql.arg_" end "({0}, {0})", TYPE_KEY}, \
								   {NULL, "kql.arg_" end "({1}, {0})", TYPE_SAME}}}
#define MOMENTS(name, arguments, y, result) \
	{"kql." name "(" arguments ")", {{"kql.moments_state({0}, " y ")", "kql.moments_merge({0})"}}, "kql." result "_of({0})"}
#define PERCENTILES(name, any_percent) \
	{"kql." name "({0}, ARRAY[{1}])", {{"kql.percentile_state({0}, " any_percent ")", "kql.percentile_merge({0})"}}, \
	 "kql.percentiles_of({0}, ARRAY[{1}], {2})"}
#define COLLECTION(name) {"kql." name "({0})", {{NULL, "kql." name "({0})", TYPE_SAME}}, .applies = has_no_order_or_limit}

/* Of those that fit, the first is taken. TYPE_KEY is the type of the first argument. */
static const SplitRule rules[] = {
	{"pg_catalog.count(*)", {{NULL, "kql.sum({0})", TYPE_SAME}}},
	{"pg_catalog.count(DISTINCT {0})", {{"kql.take_any({0})", "pg_catalog.count(DISTINCT {0})", TYPE_KEY}},
	 .applies = is_repeatable, .groups_by_argument = true},
	OWN_MERGE("kql.sum({0})"),
	OWN_MERGE("coalesce(pg_catalog.sum({0}), 0)"),
	OWN_MERGE("pg_catalog.min({0})"),
	OWN_MERGE("pg_catalog.max({0})"),
	OWN_MERGE("kql.min({0})"),
	OWN_MERGE("kql.max({0})"),
	OWN_MERGE("pg_catalog.bool_and({0})"),
	OWN_MERGE("pg_catalog.bool_or({0})"),
	OWN_MERGE("pg_catalog.bit_and({0})"),
	OWN_MERGE("pg_catalog.bit_or({0})"),
	OWN_MERGE("pg_catalog.bit_xor({0})"),
	OWN_MERGE("kql.take_any({0})"),

	{"kql.avg({0})", {{"kql.sum({0})", "kql.sum({0})", TYPE_KEY}, COUNT}, "kql.divide({0}::float8, {1}::float8)", is_of_number},
	{"kql.avg({0})", {EXACT_SUM("kql.tolong({0})"), COUNT}, MEAN_TICKS("totimespan"), is_of_timespan},
	{"kql.avg({0})", {EXACT_SUM("kql.tolong({0})"), COUNT}, MEAN_TICKS("todatetime")},
	{"pg_catalog.avg({0})", {EXACT_SUM("{0}"), COUNT}, "{0} / nullif({1}, 0)"},

	CHOSEN_ROW("min"),
	CHOSEN_ROW("max"),

	{"kql.dcount({0})", {{"kql.dcount_state({0})", "kql.dcount_merge({0})"}}, "kql.dcount_of({0})"},
	PERCENTILES("percentiles", "50"),
	PERCENTILES("percentilesw", "ARRAY[50::float8]"),

	MOMENTS("variance",    "{0}",      "{0}", "variance"),
	MOMENTS("variancep",   "{0}",      "{0}", "variancep"),
	MOMENTS("stdev",       "{0}",      "{0}", "stdev"),
	MOMENTS("stdevp",      "{0}",      "{0}", "stdevp"),
	MOMENTS("covariance",  "{0}, {1}", "{1}", "variance"),
	MOMENTS("covariancep", "{0}, {1}", "{1}", "variancep"),

	COLLECTION("make_set"),
	COLLECTION("make_list"),
	COLLECTION("make_list_with_nulls"),
	COLLECTION("make_bag"),
};
/* clang-format on */

static const SplitRule *
find_rule(Compiler *compiler, const Scalar *scalar, const char **filter)
{
	if (scalar->kind != SCALAR_TEMPLATE)
		return NULL;

	const char *sql = scalar->sql;
	const char *at = strstr(sql, FILTER);

	*filter = at != NULL ? compiler_string(compiler, span_of(at, FILTER_SIZE)) : "";
	if (at != NULL)
		sql = compiler_format(compiler, "%.*s%s", (int) (at - sql), sql, at + FILTER_SIZE);
	for (const SplitRule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++)
		if (same_text(rule->aggregate, sql) && (rule->applies == NULL || rule->applies(scalar)))
			return rule;
	return NULL;
}

static Scalar *
partial_state(Compiler *compiler, const StateRule *rule, const Scalar *aggregate,
			  const char *filter)
{
	const Scalar *model = rule->type == TYPE_SAME  ? aggregate
						  : rule->type == TYPE_KEY ? argument(aggregate, 0)
												   : NULL;
	const char *sql = rule->partial != NULL
						  ? compiler_format(compiler, "%s%s", rule->partial, filter)
						  : aggregate->sql;
	Scalar *state =
		scalar_apply(compiler, model != NULL ? model->type : rule->type, sql, aggregate->arguments);

	state->has_aggregate = true;
	return model != NULL ? scalar_stored_like(state, model) : state;
}

/* Whether the two have the same SQL: a template need not use all of its arguments. */
static bool
same_call(Compiler *compiler, const Scalar *a, const Scalar *b)
{
	if (!same_text(a->sql, b->sql))
		return false;
	for (const char *at = a->sql; (at = strchr(at, '{')) != NULL; at++)
		if (template_placeholder(at) >= 0 &&
			!scalar_same(compiler, argument(a, template_placeholder(at)),
						 argument(b, template_placeholder(at))))
			return false;
	return true;
}

static int
state_index(Rewrite *rewrite, State wanted)
{
	Compiler *compiler = rewrite->compiler;
	Vec *states = &rewrite->split->states;

	compiler_spend(compiler, states->count / 8);
	for (int i = 0; i < states->count; i++)
		if (same_text(((State *) states->items[i])->merge, wanted.merge) &&
			same_call(compiler, ((State *) states->items[i])->partial, wanted.partial))
			return i;
	vec_push(compiler, states, arena_copy(compiler->arena, &wanted, sizeof wanted));
	return states->count - 1;
}

static Scalar *
merged_column(const Rewrite *rewrite, int index, Scalar *meanwhile)
{
	return rewrite->columns.count > 0 ? ((Column *) rewrite->columns.items[index])->value
									  : meanwhile;
}

/* The percents, and a null that tells the type of the values. */
static void
add_percentile_arguments(Compiler *compiler, const Scalar *aggregate, Vec *arguments)
{
	const Scalar *value = argument(argument(aggregate, 0), 0);
	const char *type = value->is_timestamptz ? "timestamptz" : type_info(value->type)->sql;

	vec_push(compiler, arguments, argument(aggregate, 1));
	vec_push(
		compiler, arguments,
		scalar_apply(compiler, value->type, compiler_format(compiler, "NULL::%s", type), (Vec){0}));
}

static Scalar *
rewrite_aggregate(Rewrite *rewrite, const SplitRule *rule, const Scalar *aggregate,
				  const char *filter)
{
	Compiler *compiler = rewrite->compiler;
	Vec values = {0};
	Scalar *last = NULL;
	int index = 0;

	for (const StateRule *state = rule->states; state < rule->states + 2 && state->merge; state++)
	{
		Scalar *partial = partial_state(compiler, state, aggregate, filter);

		index = state_index(rewrite, (State){partial, state->merge, index});
		last = merged_column(rewrite, rewrite->split->key_count + index, partial);
		vec_push(compiler, &values, last);
	}
	if (rule->groups_by_argument && rewrite->columns.count == 0 &&
		argument(aggregate, 0)->reads_row)
		vec_push(compiler, &rewrite->split->partial->group_keys, argument(aggregate, 0));
	if (strstr(rule->aggregate, "ARRAY[") != NULL)
		add_percentile_arguments(compiler, aggregate, &values);

	Scalar *result = rule->finish != NULL
						 ? scalar_apply(compiler, aggregate->type, rule->finish, values)
						 : SCALAR_SQL(compiler, aggregate->type, "{0}", last);

	result->nullable = aggregate->nullable;
	rewrite->aggregate_count++;
	return scalar_stored_like(result, aggregate);
}

/* Restates an expression over groups as one over merged rows. */
static Scalar *
rewrite_scalar(Rewrite *rewrite, Scalar *scalar)
{
	Compiler *compiler = rewrite->compiler;
	Vec keys = rewrite->split->whole->group_keys;
	const char *filter;

	compiler_spend(compiler, 1 + keys.count / 8);
	for (int i = 0; i < keys.count; i++)
		if (keys.items[i] == scalar)
			return merged_column(rewrite, i, scalar);

	const SplitRule *rule = find_rule(compiler, scalar, &filter);

	if (rule != NULL && (!rule->groups_by_argument || rewrite->split->merges_once))
		return rewrite_aggregate(rewrite, rule, scalar, filter);

	Scalar *copy = arena_copy(compiler->arena, scalar, sizeof *scalar);
	int aggregates_before = rewrite->aggregate_count;

	copy->arguments = (Vec){0};
	copy->condition = copy->timestamp = NULL;
	copy->has_aggregate = copy->is_marked = false;
	compiler_descend(compiler, compiler->position);
	VEC_EACH (Scalar, operand, scalar->arguments)
	{
		Scalar *restated = rewrite_scalar(rewrite, operand);

		vec_push(compiler, &copy->arguments, restated);
		copy->has_aggregate |= restated->has_aggregate;
		copy->reads_row |= restated->reads_row;
	}
	compiler_ascend(compiler);
	if (scalar->has_aggregate && rewrite->refused == NULL &&
		(rewrite->aggregate_count == aggregates_before || strstr(scalar->sql, FILTER) != NULL))
		rewrite->refused = scalar->sql;
	return copy;
}

static Vec
rewrite_scalars(Rewrite *rewrite, Vec scalars)
{
	Vec restated = {0};

	VEC_EACH (Scalar, scalar, scalars)
		vec_push(rewrite->compiler, &restated, rewrite_scalar(rewrite, scalar));
	return restated;
}

/* Gives `result` all that `whole` does after grouping. */
static Select *
rewrite_select(Rewrite *rewrite, Select *result)
{
	Compiler *compiler = rewrite->compiler;
	const Select *whole = rewrite->split->whole;
	Vec filters = rewrite_scalars(rewrite, whole->group_filters);

	result->columns = result->order = (Vec){0};
	VEC_EACH (Column, column, whole->columns)
	{
		Column *restated = arena_copy(compiler->arena, column, sizeof *column);

		restated->value = rewrite_scalar(rewrite, column->value);
		vec_push(compiler, &result->columns, restated);
	}
	VEC_EACH (Scalar, filter, filters)
		select_filter(compiler, result, filter);
	VEC_EACH (SortKey, key, whole->order)
		select_sort(compiler, result, rewrite_scalar(rewrite, key->value), key->descending,
					key->nulls_first);
	result->distinct_keys = rewrite_scalars(rewrite, whole->distinct_keys);
	result->ordinals = rewrite_scalars(rewrite, whole->ordinals);
	result->partition = whole->partition != NULL ? rewrite_scalar(rewrite, whole->partition) : NULL;
	result->limit = whole->limit;
	result->is_fenced = whole->is_fenced;
	result->keeps_order = whole->keeps_order;
	result->is_serialized = whole->is_serialized;
	return result;
}

static void
add_column(Compiler *compiler, const Split *split, Select *select, Scalar *value)
{
	int index = select->columns.count;
	const char *name = index < split->key_count
						   ? compiler_format(compiler, "k%d", index + 1)
						   : compiler_format(compiler, "s%d", index - split->key_count + 1);

	vec_push(compiler, &select->columns, column_new(compiler, name, value));
}

static const char *
split_select(Compiler *compiler, const Select *whole, Split *split, bool merges_once)
{
	Rewrite rewrite = {compiler, split};
	Select *partial = select_new(compiler, whole->from);

	*split = (Split){partial, whole->group_keys.count, whole, .merges_once = merges_once};
	rewrite_select(&rewrite, select_new(compiler, NULL));

	partial->is_grouped = true;
	vec_push_all(compiler, &partial->filters, whole->filters);
	vec_push_all(compiler, &partial->group_keys, whole->group_keys);
	VEC_EACH (Scalar, key, whole->group_keys)
		add_column(compiler, split, partial, key);
	VEC_EACH (State, state, split->states)
		add_column(compiler, split, partial, state->partial);

	/* The states of no rows would stand for a row of nulls in arg_max. */
	if (split->key_count == 0)
		select_filter(compiler, partial,
					  scalar_apply(compiler, TYPE_BOOL, "pg_catalog.count(*) > 0", (Vec){0}));
	return rewrite.refused;
}

const char *
select_split(Compiler *compiler, const Select *whole, Split *split)
{
	return split_select(compiler, whole, split, false);
}

const char *
select_split_once(Compiler *compiler, const Select *whole, Split *split)
{
	return split_select(compiler, whole, split, true);
}

Select *
split_merge(Compiler *compiler, const Split *split, Select *parts)
{
	Select *merged = select_fork(compiler, select_open_ungrouped(compiler, parts));
	Column **inputs = (Column **) merged->columns.items;
	Column **states = inputs + split->key_count;

	merged->columns = (Vec){0};
	for (int i = 0; i < split->key_count; i++)
	{
		Scalar *key = arena_copy(compiler->arena, inputs[i]->value, sizeof(Scalar));

		key->nullable = ((const Scalar *) split->whole->group_keys.items[i])->nullable;
		add_column(compiler, split, merged, select_group_by(compiler, merged, key));
	}
	for (int i = 0; i < split->states.count; i++)
	{
		const State *state = split->states.items[i];
		Scalar *value = states[i]->value;

		if (value->type == TYPE_STRING && strstr(state->merge, "pg_catalog.m") != NULL)
			value = SCALAR_SQL(compiler, TYPE_STRING, "{0} COLLATE pg_catalog.\"C\"", value);
		value = SCALAR_SQL(compiler, state->partial->type, state->merge, value,
						   states[state->previous]->value);
		value->has_aggregate = true;
		add_column(compiler, split, merged, scalar_stored_like(value, state->partial));
	}
	select_group(compiler, merged);
	return merged;
}

Select *
split_finish(Compiler *compiler, const Split *split, Select *merged)
{
	Split found = *split;
	Select *result = select_fork(compiler, select_open(compiler, merged));
	Rewrite rewrite = {compiler, &found, result->columns};

	return rewrite_select(&rewrite, result);
}
