/*
 * conversion.c - conversions between types. They give null on failure.
 */
#include "builtins/families.h"

static Scalar *
bind_gettype(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Scalar *name = scalar_string(compiler, type_name(call_argument(call, 0)->type));

	/* Of an aggregate it must stay one, or the rows would not be summarized. */
	if (!call_argument(call, 0)->has_aggregate)
		return name;
	return scalar_never_null(SCALAR_SQL(compiler, TYPE_STRING,
										"CASE WHEN {0} IS NULL THEN {1} ELSE {1} END",
										call_argument(call, 0), name));
}

static Scalar *
data_size(const Call *call, Scalar *value)
{
	static const int sizes[TYPE_DYNAMIC + 1] = {
		[TYPE_BOOL] = 1,     [TYPE_INT] = 4,      [TYPE_LONG] = 8,     [TYPE_REAL] = 8,
		[TYPE_DATETIME] = 8, [TYPE_TIMESPAN] = 8, [TYPE_DECIMAL] = 16, [TYPE_GUID] = 16};
	Compiler *compiler = call->scope.compiler;

	if (sizes[value->type] > 0)
		return scalar_integer(compiler, TYPE_LONG, sizes[value->type]);
	return builtin_call(call->scope, "string_size", VEC_OF(compiler, value), call->position);
}

static Scalar *
bind_estimate_data_size(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Vec sizes = VEC_OF(compiler, scalar_integer(compiler, TYPE_LONG, 0));

	VEC_EACH (const Node, node, call->nodes)
		if (node->kind != NODE_STAR)
			vec_push(compiler, &sizes, data_size(call, bind_scalar(call->scope, node)));
		else
		{
			Vec columns = call_row_columns(call);

			VEC_EACH (Column, column, columns)
				vec_push(compiler, &sizes, data_size(call, column->value));
		}
	return scalar_never_null(
		SCALAR_SQL(compiler, TYPE_LONG, "({0})", scalar_list(compiler, " + ", sizes)));
}

#define FROM(name, result, source)                                                                 \
	{                                                                                              \
		name, result, {source}, "kql." name "({0})", KEEPS_NAME | READS_NULL                       \
	}
#define SAME(name, type)                                                                           \
	{                                                                                              \
		name, type, {type}, "{0}", KEEPS_NAME                                                      \
	}

/* clang-format off */
const Builtin conversion_builtins[] = {
	SAME("tostring", TYPE_STRING),
	{"tostring", TYPE_STRING, {TYPE_LONG},     "kql.tostring({0})", KEEPS_NAME | NEVER_NULL},
	{"tostring", TYPE_STRING, {TYPE_DATETIME}, "kql.tostring({0})", KEEPS_NAME | NEVER_NULL},
	{"tostring", TYPE_STRING, {TYPE_ANY},      "kql.tostring({0})", KEEPS_NAME | NEVER_NULL},

	SAME("tolong", TYPE_LONG),
	FROM("tolong", TYPE_LONG, TYPE_STRING),
	FROM("tolong", TYPE_LONG, TYPE_DYNAMIC),
	FROM("tolong", TYPE_LONG, TYPE_REAL),
	FROM("tolong", TYPE_LONG, TYPE_DECIMAL),
	FROM("tolong", TYPE_LONG, TYPE_BOOL),
	FROM("tolong", TYPE_LONG, TYPE_DATETIME),
	FROM("tolong", TYPE_LONG, TYPE_TIMESPAN),

	SAME("toint", TYPE_INT),
	FROM("toint", TYPE_INT, TYPE_STRING),
	FROM("toint", TYPE_INT, TYPE_DYNAMIC),
	FROM("toint", TYPE_INT, TYPE_LONG),
	FROM("toint", TYPE_INT, TYPE_REAL),
	FROM("toint", TYPE_INT, TYPE_DECIMAL),
	FROM("toint", TYPE_INT, TYPE_BOOL),

	SAME("todouble", TYPE_REAL),
	FROM("todouble", TYPE_REAL, TYPE_STRING),
	FROM("todouble", TYPE_REAL, TYPE_DYNAMIC),
	FROM("todouble", TYPE_REAL, TYPE_DECIMAL),
	FROM("todouble", TYPE_REAL, TYPE_BOOL),
	FROM("todouble", TYPE_REAL, TYPE_DATETIME),
	FROM("todouble", TYPE_REAL, TYPE_TIMESPAN),

	SAME("tobool", TYPE_BOOL),
	FROM("tobool", TYPE_BOOL, TYPE_STRING),
	FROM("tobool", TYPE_BOOL, TYPE_DYNAMIC),
	FROM("tobool", TYPE_BOOL, TYPE_LONG),
	FROM("tobool", TYPE_BOOL, TYPE_REAL),
	FROM("tobool", TYPE_BOOL, TYPE_DECIMAL),

	SAME("todatetime", TYPE_DATETIME),
	FROM("todatetime", TYPE_DATETIME, TYPE_STRING),
	FROM("todatetime", TYPE_DATETIME, TYPE_DYNAMIC),
	FROM("todatetime", TYPE_DATETIME, TYPE_LONG),
	FROM("todatetime", TYPE_DATETIME, TYPE_REAL),

	SAME("totimespan", TYPE_TIMESPAN),
	FROM("totimespan", TYPE_TIMESPAN, TYPE_STRING),
	FROM("totimespan", TYPE_TIMESPAN, TYPE_DYNAMIC),
	FROM("totimespan", TYPE_TIMESPAN, TYPE_LONG),
	FROM("totimespan", TYPE_TIMESPAN, TYPE_REAL),

	SAME("toguid", TYPE_GUID),
	FROM("toguid", TYPE_GUID, TYPE_STRING),

	SAME("todecimal", TYPE_DECIMAL),
	FROM("todecimal", TYPE_DECIMAL, TYPE_STRING),
	{"todecimal", TYPE_DECIMAL, {TYPE_REAL}, "kql.todecimal(kql.tostring({0}))", KEEPS_NAME},
	{"todecimal", TYPE_DECIMAL, {TYPE_LONG}, "{0}::numeric", KEEPS_NAME},
	{"todecimal", TYPE_DECIMAL, {TYPE_BOOL}, "{0}::integer::numeric", KEEPS_NAME},

	{"gettype", TYPE_STRING, {TYPE_DYNAMIC}, .flags = NEVER_NULL, .prefix = "type"},
	{"gettype", TYPE_STRING, {TYPE_ANY}, .bind = bind_gettype, .prefix = "type"},

	{"estimate_data_size", TYPE_LONG, .flags = RAW_ARGUMENTS, bind_estimate_data_size},
	{.family = "Types"},
};
/* clang-format on */
