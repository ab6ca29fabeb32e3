/*
 * aggregate.c - aggregates.
 */
#include "builtins/families.h"

/* The name of an argument that has one, as in `name = value`, or of the column in it; else NULL. */
static const char *
argument_name(const Call *call, int index)
{
	const Node *node = call->nodes.items[index];

	return node->kind == NODE_NAMED_ARGUMENT ? node->name : bind_default_name(call->scope, node);
}

/*
 * The Columns of the arguments, of which an expression has no name yet. `*` stands for all that are
 * neither keys nor named before.
 */
static Vec
bind_picked_columns(const Call *call, int least_count)
{
	Compiler *compiler = call->scope.compiler;
	Vec columns = {0};

	if (call->nodes.count < least_count)
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position, "'%s' needs more arguments",
					  call->builtin->name);
	for (int i = 0; i < call->nodes.count; i++)
	{
		const Node *node = call->nodes.items[i];

		if (node->kind != NODE_STAR || (i == 0 && least_count > 1))
		{
			Scalar *value = bind_scalar(
				call->scope, node->kind == NODE_NAMED_ARGUMENT ? node_operand(node, 0) : node);

			vec_push(compiler, &columns, column_new(compiler, argument_name(call, i), value));
			continue;
		}

		Vec taken = {0};

		vec_push_all(compiler, &taken, call->aggregation->taken_columns);
		vec_push_all(compiler, &taken, columns);
		VEC_EACH (Column, column, call->scope.row->columns)
		{
			bool is_taken = false;

			compiler_spend(compiler, taken.count / 64);
			VEC_EACH (Column, other, taken)
				is_taken |= other->name != NULL && column_is_named(column, other->name);
			if (!is_taken)
				vec_push(compiler, &columns, arena_copy(compiler->arena, column, sizeof *column));
		}
	}
	if (columns.count == 0)
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position, "'*' leaves no column here");
	return columns;
}

/* Calls a Column without a name prefix_argN, and if `prefixes_all` the others prefix_name. */
static void
prefix_names(Compiler *compiler, Vec columns, int first, const char *prefix, bool prefixes_all)
{
	for (int i = first; i < columns.count; i++)
	{
		Column *column = columns.items[i];

		if (column->name == NULL)
			column->name = compiler_format(compiler, "%s_arg%d", prefix, i);
		else if (prefixes_all)
			column->name = compiler_format(compiler, "%s_%s", prefix, column->name);
	}
}

/* Replaces each value by that of the row which the template picks by `key`. */
static Vec
pick_row(Compiler *compiler, const char *sql, Scalar *key, Vec columns)
{
	VEC_EACH (Column, column, columns)
		column->value = scalar_stored_like(SCALAR_SQL(compiler, column->value->type, sql, key,
													  scalar_typed(compiler, column->value)),
										   column->value);
	return columns;
}

static Vec
expand_extreme_row(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Vec columns = bind_picked_columns(call, 2);
	Column *first = columns.items[0];
	Scalar *key = bind_require_key(call->scope, first->value, call->position, "a sort key");
	const char *extreme = strstr(call->builtin->name, "min") != NULL ? "min" : "max";
	const char *title = compiler_format(compiler, "%s_%s", extreme, first->name ? first->name : "");

	/* argmin() and argmax() name their columns max_key and max_key_other. */
	bool is_old = strchr(call->builtin->name, '_') == NULL;

	if (is_old || first->name == NULL)
		first->name = title;
	prefix_names(compiler, columns, 1, title, is_old);
	pick_row(compiler, call->builtin->sql, scalar_typed(compiler, scalar_sortable(compiler, key)),
			 columns);

	/* One NaN makes min and max NaN, whichever row is picked; a guid has no min. */
	if (key->type != TYPE_REAL && key->type != TYPE_GUID)
		first->value = builtin_call(call->scope, extreme, VEC_OF(compiler, key), call->position);
	return columns;
}

static Vec
expand_any_row(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Vec columns = bind_picked_columns(call, 1);
	Column *only = columns.items[0];
	bool is_old = same_text(call->builtin->name, "any");

	if (is_old && columns.count == 1 && only->name == NULL)
		only->name = "";
	prefix_names(compiler, columns, 0, "any", is_old);

	/* Among equal keys the first row wins, which makes it the same row for all columns. */
	if (columns.count > 1)
		return pick_row(compiler, "kql.arg_min({0}, {1})", scalar_integer(compiler, TYPE_LONG, 0),
						columns);
	only->value = scalar_stored_like(
		SCALAR_SQL(compiler, only->value->type, "kql.take_any({0})",
				   scalar_typed(compiler, scalar_null_if_empty(compiler, only->value))),
		only->value);
	return columns;
}

/* (value [, condition] [, limit]). In the row's template, {0} is all that the aggregate takes. */
static Scalar *
collect(const Call *call, Scalar *default_limit)
{
	Compiler *compiler = call->scope.compiler;
	bool has_condition = call->builtin->parameters[1] == TYPE_CONDITION;
	Scalar *limit = call->arguments.count > 1 + has_condition
						? call_argument(call, 1 + has_condition)
						: default_limit;
	Vec arguments =
		VEC_OF(compiler, scalar_typed(compiler, scalar_exact(compiler, call_argument(call, 0))));

	if (limit != NULL)
		vec_push(compiler, &arguments, limit);

	Scalar *list = scalar_list(compiler, ", ", arguments);
	Scalar *ordered = scalar_list(
		compiler, "", VEC_OF(compiler, list, select_order_clause(compiler, call->scope.row)));
	Scalar *result = SCALAR_SQL(compiler, TYPE_DYNAMIC, call->builtin->sql, ordered);

	if (has_condition)
		result = SCALAR_SQL(compiler, TYPE_DYNAMIC, "{0} FILTER (WHERE {1})", result,
							call_argument(call, 1));
	result->has_aggregate = true;
	return scalar_never_null(result);
}

static Scalar *
bind_collection(const Call *call)
{
	return collect(call, NULL);
}

#define OLD_COLLECTION_LIMIT 128

static Scalar *
bind_old_collection(const Call *call)
{
	return collect(call, scalar_integer(call->scope.compiler, TYPE_LONG, OLD_COLLECTION_LIMIT));
}

#define TOTAL (AGGREGATE | NEVER_NULL)
#define EXTREME (AGGREGATE | KEEPS_STORAGE | ORDERS_TEXT)
#define IF " FILTER (WHERE {1})"

/* clang-format off */

/* An aggregate of one value that its results on parts give again, and its form with a condition. */
#define ROLLED(name, result, type, function, flags) \
	{name, result, {type}, function "({0})", flags, .rollup = function "({0}) OVER ({1})"}
#define ROLLED_IF(name, result, type, function, flags) \
	{name "if", result, {type, TYPE_CONDITION}, function "({0})" IF, flags, .rollup = function "({0}) OVER ({1})"}

#define SUMS(ROW) \
	ROW("sum", TYPE_LONG,     TYPE_LONG,     "kql.sum", TOTAL), \
	ROW("sum", TYPE_REAL,     TYPE_REAL,     "kql.sum", TOTAL), \
	ROW("sum", TYPE_TIMESPAN, TYPE_TIMESPAN, "kql.sum", TOTAL)

#define EXTREMES(ROW, name, of_bools) \
	ROW(name, TYPE_SAME, TYPE_INT,      "pg_catalog." name, EXTREME), \
	ROW(name, TYPE_SAME, TYPE_LONG,     "pg_catalog." name, EXTREME), \
	ROW(name, TYPE_SAME, TYPE_DECIMAL,  "pg_catalog." name, EXTREME), \
	ROW(name, TYPE_SAME, TYPE_STRING,   "pg_catalog." name, EXTREME), \
	ROW(name, TYPE_SAME, TYPE_DATETIME, "pg_catalog." name, EXTREME), \
	ROW(name, TYPE_SAME, TYPE_TIMESPAN, "pg_catalog." name, EXTREME), \
	ROW(name, TYPE_SAME, TYPE_REAL,     "kql." name,        EXTREME), \
	ROW(name, TYPE_SAME, TYPE_BOOL,     of_bools,           EXTREME)

#define COLLECTION(name, type, title) \
	{name,       TYPE_DYNAMIC, {type, TYPE_LONG},                 "kql." name "({0})", AGGREGATE, bind_collection, .optional = 1, .prefix = (title)}, \
	{name "_if", TYPE_DYNAMIC, {type, TYPE_CONDITION, TYPE_LONG}, "kql." name "({0})", AGGREGATE, bind_collection, .optional = 1, .prefix = (title)}
#define OLD_COLLECTION(name, function, type, title) \
	{name, TYPE_DYNAMIC, {type, TYPE_LONG}, "kql." function "({0})", AGGREGATE, bind_old_collection, .optional = 1, .prefix = (title)}

#define SPREAD(name) \
	{name,      TYPE_REAL, {TYPE_REAL},                 "kql." name "({0})", TOTAL}, \
	{name "if", TYPE_REAL, {TYPE_REAL, TYPE_CONDITION}, "kql." name "({0})" IF, TOTAL}
#define COVARIANCE(name) \
	{name,      TYPE_REAL, {TYPE_REAL, TYPE_REAL},                 "kql." name "({0}, {1})", TOTAL}, \
	{name "if", TYPE_REAL, {TYPE_REAL, TYPE_REAL, TYPE_CONDITION}, "kql." name "({0}, {1}) FILTER (WHERE {2})", TOTAL}

#define BITS(operation) \
	{"binary_all_" operation, TYPE_INT,  {TYPE_INT},  "pg_catalog.bit_" operation "({0})", AGGREGATE | KEEPS_NAME}, \
	{"binary_all_" operation, TYPE_LONG, {TYPE_LONG}, "pg_catalog.bit_" operation "({0})", AGGREGATE | KEEPS_NAME}

#define ANY_IF(name, flags) \
	{name, TYPE_SAME, {TYPE_ANY, TYPE_CONDITION}, "kql.take_any({0})" IF, AGGREGATE | KEEPS_STORAGE | (flags)}

#define SUM_OF_COUNTS .rollup = "kql.sum({0}) OVER ({1})"

const Builtin aggregate_builtins[] = {
	{"count",   TYPE_LONG, {0},              "pg_catalog.count(*)", TOTAL, SUM_OF_COUNTS},
	{"count",   TYPE_LONG, {TYPE_ANY},       "pg_catalog.count(*)", TOTAL, SUM_OF_COUNTS},
	{"countif", TYPE_LONG, {TYPE_CONDITION}, "pg_catalog.count(*) FILTER (WHERE {0})", TOTAL, SUM_OF_COUNTS},

	/* The last argument, an accuracy, is ignored. */
	{"dcount",   TYPE_LONG, {TYPE_KEY},                            "kql.dcount({0})", TOTAL},
	{"dcount",   TYPE_LONG, {TYPE_KEY, TYPE_LONG},                 "kql.dcount({0})", TOTAL},
	{"dcountif", TYPE_LONG, {TYPE_KEY, TYPE_CONDITION},            "kql.dcount({0})" IF, TOTAL},
	{"dcountif", TYPE_LONG, {TYPE_KEY, TYPE_CONDITION, TYPE_LONG}, "kql.dcount({0})" IF, TOTAL},

	{"count_distinct",   TYPE_LONG, {TYPE_KEY},                 "pg_catalog.count(DISTINCT {0})", TOTAL},
	{"count_distinctif", TYPE_LONG, {TYPE_KEY, TYPE_CONDITION}, "pg_catalog.count(DISTINCT {0})" IF, TOTAL},

	SUMS(ROLLED),
	{"sum", TYPE_DECIMAL, {TYPE_DECIMAL}, "coalesce(pg_catalog.sum({0}), 0)", TOTAL},
	SUMS(ROLLED_IF),
	{"sumif", TYPE_DECIMAL, {TYPE_DECIMAL, TYPE_CONDITION}, "coalesce(pg_catalog.sum({0})" IF ", 0)", TOTAL},

	{"avg",   TYPE_REAL,     {TYPE_LONG},                     "kql.avg({0})", TOTAL},
	{"avg",   TYPE_REAL,     {TYPE_REAL},                     "kql.avg({0})", TOTAL},
	{"avg",   TYPE_DECIMAL,  {TYPE_DECIMAL},                  "pg_catalog.avg({0})", AGGREGATE},
	{"avg",   TYPE_TIMESPAN, {TYPE_TIMESPAN},                 "kql.avg({0})", AGGREGATE},
	{"avg",   TYPE_DATETIME, {TYPE_DATETIME},                 "kql.avg({0})", AGGREGATE},
	{"avgif", TYPE_REAL,     {TYPE_LONG, TYPE_CONDITION},     "kql.avg({0})" IF, TOTAL},
	{"avgif", TYPE_REAL,     {TYPE_REAL, TYPE_CONDITION},     "kql.avg({0})" IF, TOTAL},
	{"avgif", TYPE_DECIMAL,  {TYPE_DECIMAL, TYPE_CONDITION},  "pg_catalog.avg({0})" IF, AGGREGATE},
	{"avgif", TYPE_TIMESPAN, {TYPE_TIMESPAN, TYPE_CONDITION}, "kql.avg({0})" IF, AGGREGATE},
	{"avgif", TYPE_DATETIME, {TYPE_DATETIME, TYPE_CONDITION}, "kql.avg({0})" IF, AGGREGATE},

	EXTREMES(ROLLED, "min", "pg_catalog.bool_and"),
	EXTREMES(ROLLED, "max", "pg_catalog.bool_or"),
	EXTREMES(ROLLED_IF, "min", "pg_catalog.bool_and"),
	EXTREMES(ROLLED_IF, "max", "pg_catalog.bool_or"),

	{"arg_min",  TYPE_ANY, .sql = "kql.arg_min({0}, {1})", AGGREGATE | RAW_ARGUMENTS, .expand = expand_extreme_row},
	{"arg_max",  TYPE_ANY, .sql = "kql.arg_max({0}, {1})", AGGREGATE | RAW_ARGUMENTS, .expand = expand_extreme_row},
	{"take_any", TYPE_ANY, .flags = AGGREGATE | RAW_ARGUMENTS, .expand = expand_any_row},
	ANY_IF("take_anyif", KEEPS_NAME),

	{"argmin", TYPE_ANY, .sql = "kql.arg_min({0}, {1})", AGGREGATE | RAW_ARGUMENTS, .expand = expand_extreme_row},
	{"argmax", TYPE_ANY, .sql = "kql.arg_max({0}, {1})", AGGREGATE | RAW_ARGUMENTS, .expand = expand_extreme_row},
	{"any",    TYPE_ANY, .flags = AGGREGATE | RAW_ARGUMENTS, .expand = expand_any_row},
	ANY_IF("anyif", 0),

	COLLECTION("make_list", TYPE_ANY, "list"),
	COLLECTION("make_set", TYPE_ANY, "set"),
	COLLECTION("make_bag", TYPE_DYNAMIC, "bag"),
	{"make_list_with_nulls", TYPE_DYNAMIC, {TYPE_ANY}, "kql.make_list_with_nulls({0})", AGGREGATE, bind_collection, .prefix = "list"},
	OLD_COLLECTION("makelist", "make_list", TYPE_ANY, "list"),
	OLD_COLLECTION("makeset", "make_set", TYPE_ANY, "set"),
	OLD_COLLECTION("make_dictionary", "make_bag", TYPE_DYNAMIC, "dictionary"),

	SPREAD("stdev"),
	SPREAD("stdevp"),
	SPREAD("variance"),
	SPREAD("variancep"),
	COVARIANCE("covariance"),
	COVARIANCE("covariancep"),

	BITS("and"),
	BITS("or"),
	BITS("xor"),
	{.family = "Aggregates"},
};
/* clang-format on */
