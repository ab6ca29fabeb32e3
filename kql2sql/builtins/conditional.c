/*
 * conditional.c - choosing between values, and testing for null.
 */
#include "builtins/families.h"

/* Makes `choice`, which is always one of `values`, say what they all have in common. */
static Scalar *
one_of(Scalar *choice, Vec values)
{
	choice->nullable = false;
	choice->is_timestamptz = choice->whole_microseconds = true;
	VEC_EACH (Scalar, value, values)
	{
		choice->nullable |= value->nullable;
		choice->is_timestamptz &= value->is_timestamptz;
		choice->whole_microseconds &= value->whole_microseconds;
	}
	return choice;
}

/* Beside a value of another type, a dynamic one takes that type. */
static void
convert_dynamic_values(const Call *call, Vec values)
{
	KqlType type = TYPE_NONE;

	VEC_EACH (Scalar, value, values)
		if (value->type != TYPE_DYNAMIC && value->type > type)
			type = value->type;
	for (int i = 0; i < values.count && type != TYPE_NONE; i++)
		if (((Scalar *) values.items[i])->type == TYPE_DYNAMIC)
			values.items[i] = bind_conversion(call->scope, values.items[i], type, call->position);
}

/* case(condition, value, ..., otherwise), and iff, which has one condition. */
static Scalar *
bind_case(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	int count = call->nodes.count;
	bool is_iff = same_text(call->builtin->name, "iff");
	Vec conditions = {0};
	Vec values = {0};
	Vec branches = {0};

	if (count < 3 || count % 2 == 0 || (is_iff && count != 3))
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position,
					  "'%s' takes %s, then the value otherwise", call->builtin->name,
					  is_iff ? "a condition and a value" : "pairs of a condition and a value");
	for (int i = 0; i < count; i++)
		if (i % 2 == 0 && i < count - 1)
			vec_push(compiler, &conditions, bind_predicate(call->scope, call->nodes.items[i]));
		else
			vec_push(compiler, &values, bind_scalar(call->scope, call->nodes.items[i]));
	convert_dynamic_values(call, values);
	bind_common_type(call->scope, values, call->position);

	for (int i = 0; i < conditions.count; i++)
		vec_push(compiler, &branches,
				 SCALAR_SQL(compiler, TYPE_NONE, "WHEN {0} THEN {1}",
							scalar_condition(conditions.items[i]), values.items[i]));

	Scalar *otherwise = values.items[conditions.count];

	return one_of(SCALAR_SQL(compiler, otherwise->type, "CASE {0} ELSE {1} END",
							 scalar_list(compiler, " ", branches), otherwise),
				  values);
}

static Scalar *
bind_coalesce(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Vec values = {0};

	bind_common_type(call->scope, call->arguments, call->position);
	VEC_EACH (Scalar, value, call->arguments)
		vec_push(compiler, &values, scalar_null_if_empty(compiler, value));
	return one_of(SCALAR_SQL(compiler, call_argument(call, 0)->type, "coalesce({0})",
							 scalar_list(compiler, ", ", values)),
				  values);
}

static Scalar *
bind_isnotempty(const Call *call)
{
	Compiler *compiler = call->scope.compiler;

	return bind_comparison(call->scope, "!=", call_argument(call, 0), scalar_string(compiler, ""),
						   call->position);
}

static Scalar *
bind_not(const Call *call)
{
	return scalar_not(call->scope.compiler, call_argument(call, 0));
}

static Select *
bind_first_row(Scope scope, const Node *node)
{
	Compiler *compiler = scope.compiler;
	Select *select;

	if (bind_is_tabular(scope, node))
		select = bind_tabular(scope, node);
	else
	{
		select = select_new(compiler, NULL);
		vec_push(compiler, &select->columns,
				 column_new(compiler, "value", bind_scalar(scope, node)));
	}
	select_limit(select, 1);
	return select;
}

/* Inside mv-apply, a name can stand for rows that the WITH clause cannot see. */
static bool
may_read_applied_row(Scope scope)
{
	for (const Let *let = scope.lets; let != NULL && scope.compiler->lateral_depth > 0;
		 let = let->earlier)
	{
		compiler_spend(scope.compiler, 1);
		if (let->rows != NULL)
			return true;
	}
	return false;
}

/* The first column of the first row. */
static Scalar *
bind_toscalar(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Scope scope = scope_with_row(call->scope, NULL);

	if (call->nodes.count != 1)
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position, "'toscalar' takes one table");

	const Node *node = call->nodes.items[0];

	if (!bind_is_tabular(scope, node))
	{
		Scalar *plain = bind_scalar(scope, node);

		if (!plain->is_volatile || plain->reads_row || plain->has_aggregate)
			return plain;
	}

	Select *select = may_read_applied_row(scope) ? bind_first_row(scope, node)
												 : bind_once(scope, node, bind_first_row);

	return select_as_value(compiler, select, select_value(select, 0));
}

/* max_of() and min_of(). Like SQL's, they skip nulls. */
static Scalar *
bind_extreme_of(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Vec values = {0};

	bind_common_type(call->scope, call->arguments, call->position);
	VEC_EACH (Scalar, value, call->arguments)
		vec_push(compiler, &values, scalar_sortable(compiler, value));
	return one_of(SCALAR_SQL(compiler, call_argument(call, 0)->type, call->builtin->sql,
							 scalar_list(compiler, ", ", values)),
				  values);
}

/* around(value, center, delta) */
static Scalar *
bind_around(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Vec tests = {0};

	VEC_EACH (Scalar, argument, call->arguments)
		bind_require_repeatable(call->scope, argument, call->position);
	for (int is_upper = 0; is_upper < 2; is_upper++)
	{
		Vec operands = VEC_OF(compiler, call_argument(call, 1), call_argument(call, 2));
		Scalar *end = builtin_call(call->scope, is_upper ? "+" : "-", operands, call->position);

		vec_push(compiler, &tests,
				 bind_comparison(call->scope, is_upper ? "<=" : ">=", call_argument(call, 0), end,
								 call->position));
	}
	return scalar_and(compiler, tests);
}

/* column_ifexists(name, otherwise) */
static Vec
expand_column_ifexists(const Call *call)
{
	Compiler *compiler = call->scope.compiler;

	if (call->nodes.count != 2)
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position,
					  "'column_ifexists' takes a name and the value otherwise");

	const char *name = bind_known_string(call->scope, call->nodes.items[0]);
	bool exists =
		call->scope.row != NULL && columns_find(compiler, call->scope.row->columns, name) >= 0;
	const Node column = {.kind = NODE_NAME, .position = call->position, .name = name};

	return VEC_OF(compiler,
				  column_new(compiler, exists ? name : NULL,
							 bind_scalar(call->scope, exists ? &column : call->nodes.items[1])));
}

/* clang-format off */
const Builtin conditional_builtins[] = {
	{"case",     TYPE_ANY,  .flags = RAW_ARGUMENTS, bind_case},
	{"iff",      TYPE_ANY,  .flags = RAW_ARGUMENTS, bind_case},
	{"toscalar", TYPE_ANY,  .flags = RAW_ARGUMENTS, bind_toscalar},
	{"coalesce", TYPE_SAME, {TYPE_ANY, TYPE_ANY}, NULL, VARIADIC, bind_coalesce},

	{"not", TYPE_BOOL, {TYPE_BOOL},    .bind = bind_not},
	{"not", TYPE_BOOL, {TYPE_DYNAMIC}, "NOT kql.tobool({0})"},

	{"isnull", TYPE_BOOL, {TYPE_STRING},  "false::boolean", NEVER_NULL},
	{"isnull", TYPE_BOOL, {TYPE_DYNAMIC}, "nullif({0}, 'null') IS NULL", NEVER_NULL},
	{"isnull", TYPE_BOOL, {TYPE_ANY},     "{0} IS NULL", NEVER_NULL},

	{"isnotnull", TYPE_BOOL, {TYPE_STRING},  "true::boolean", NEVER_NULL},
	{"isnotnull", TYPE_BOOL, {TYPE_DYNAMIC}, "nullif({0}, 'null') IS NOT NULL", NEVER_NULL},
	{"isnotnull", TYPE_BOOL, {TYPE_ANY},     "{0} IS NOT NULL", NEVER_NULL},

	{"isempty", TYPE_BOOL, {TYPE_STRING},  "{0} = ''", NEVER_NULL},
	{"isempty", TYPE_BOOL, {TYPE_DYNAMIC}, "coalesce({0}, 'null') IN ('null', '\"\"')", NEVER_NULL},
	{"isempty", TYPE_BOOL, {TYPE_ANY},     "{0} IS NULL", NEVER_NULL},

	{"isnotempty", TYPE_BOOL, {TYPE_STRING},  .bind = bind_isnotempty},
	{"isnotempty", TYPE_BOOL, {TYPE_DYNAMIC}, "coalesce({0}, 'null') NOT IN ('null', '\"\"')", NEVER_NULL},
	{"isnotempty", TYPE_BOOL, {TYPE_ANY},     "{0} IS NOT NULL", NEVER_NULL},

	{"max_of", TYPE_SAME, {TYPE_KEY, TYPE_KEY}, "greatest({0})", VARIADIC, bind_extreme_of},
	{"min_of", TYPE_SAME, {TYPE_KEY, TYPE_KEY}, "least({0})", VARIADIC, bind_extreme_of},
	{"around", TYPE_BOOL, {TYPE_KEY, TYPE_KEY, TYPE_KEY}, .bind = bind_around},
	{"assert", TYPE_BOOL, {TYPE_CONDITION, TYPE_STRING}, .flags = NEVER_NULL},

	{"column_ifexists", TYPE_ANY, .flags = RAW_ARGUMENTS, .expand = expand_column_ifexists},
	{.family = "Conditions"},
};
/* clang-format on */
