/*
 * time.c - the current time, bins, and the calendar.
 */
#include "builtins/families.h"

#include "core/time/period.h"

/* Not now(), which stands still for a whole transaction. An expression, so a view stays current. */
static Scalar *
current_time(Compiler *compiler)
{
	Scalar *now =
		scalar_apply(compiler, TYPE_DATETIME, "pg_catalog.statement_timestamp()", (Vec){0});

	now->is_timestamptz = now->whole_microseconds = true;
	return scalar_never_null(now);
}

static Scalar *
bind_now(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Scalar *now = current_time(compiler);

	if (call->arguments.count == 0)
		return now;
	return builtin_call(call->scope, same_text(call->builtin->name, "ago") ? "-" : "+",
						VEC_OF(compiler, now, call_argument(call, 0)), call->position);
}

/* The bins' bounds, not the value, decide whether the result has a seventh digit. */
static Scalar *
bind_datetime_bin(const Call *call)
{
	Scalar *value = call_argument(call, 0);
	Scalar *size = call_argument(call, 1);
	bool has_origin = call->arguments.count == 3;

	if (value->is_timestamptz && size->whole_microseconds && !has_origin)
		return scalar_stored_like(
			SCALAR_SQL(call->scope.compiler, TYPE_DATETIME, call->builtin->sql, value, size),
			value);

	Scalar *result = builtin_apply(call);

	result->whole_microseconds =
		size->whole_microseconds && (!has_origin || call_argument(call, 2)->whole_microseconds);
	return result;
}

static Scalar *
bind_startofday(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Scalar *day = scalar_integer(compiler, TYPE_TIMESPAN, TICKS_PER_DAY);
	Scalar *start = builtin_call(call->scope, "bin", VEC_OF(compiler, call_argument(call, 0), day),
								 call->position);

	if (call->arguments.count == 1)
		return start;

	Scalar *shift = builtin_call(call->scope, "*", VEC_OF(compiler, day, call_argument(call, 1)),
								 call->position);

	return builtin_call(call->scope, "+", VEC_OF(compiler, start, shift), call->position);
}

/* Kusto lacks it, but people write it. */
static Scalar *
bind_startofhour(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	Scalar *hour = scalar_integer(compiler, TYPE_TIMESPAN, TICKS_PER_HOUR);

	return builtin_call(call->scope, "bin", VEC_OF(compiler, call_argument(call, 0), hour),
						call->position);
}

/* datetime_add(unit, count, datetime). A unit of fixed length makes it a plain sum. */
static Scalar *
bind_datetime_add(const Call *call)
{
	Compiler *compiler = call->scope.compiler;
	const Constant *name = scalar_known(call_argument(call, 0));
	TimeUnit unit = name != NULL ? time_unit_named(span_of_string(name->text)) : UNIT_UNKNOWN;
	Scalar *count = call_argument(call, 1);
	Scalar *start = call_argument(call, 2);

	if (unit > UNIT_NANOSECOND)
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position,
					  "the unit of datetime_add() must be a literal such as 'day' or 'month'");
	if (time_unit_months(unit) > 0)
	{
		/* As timespans multiply, so that an overflow gives null. */
		Scalar *months =
			unit == UNIT_MONTH
				? count
				: SCALAR_SQL(compiler, TYPE_LONG, "kql.tolong({0} * {1})",
							 scalar_integer(compiler, TYPE_TIMESPAN, time_unit_months(unit)),
							 count);
		Scalar *sum = SCALAR_SQL(compiler, TYPE_DATETIME, "kql.add_months({0}, {1})",
								 scalar_as_ticks(compiler, start), months);

		sum->whole_microseconds = start->whole_microseconds;
		return sum;
	}
	if (unit == UNIT_NANOSECOND)
		count = builtin_call(
			call->scope, "/",
			VEC_OF(compiler, count, scalar_integer(compiler, TYPE_LONG, NANOSECONDS_PER_TICK)),
			call->position);

	Scalar *length = scalar_integer(compiler, TYPE_TIMESPAN,
									unit == UNIT_NANOSECOND ? 1 : time_unit_ticks(unit));
	Scalar *shift = builtin_call(call->scope, "*", VEC_OF(compiler, length, count), call->position);

	return builtin_call(call->scope, "+", VEC_OF(compiler, start, shift), call->position);
}

static Scalar *
bind_datetime_diff(const Call *call)
{
	const Constant *name = scalar_known(call_argument(call, 0));
	bool is_real = name != NULL && time_unit_named(span_of_string(name->text)) == UNIT_WEEK;

	return scalar_widen(call->scope.compiler, builtin_apply(call), is_real ? TYPE_REAL : TYPE_LONG);
}

/* The zone has no bearing on the seventh digit. */
static Scalar *
bind_zone_shift(const Call *call)
{
	Scalar *shifted = builtin_apply(call);

	shifted->whole_microseconds = call_argument(call, 0)->whole_microseconds;
	return shifted;
}

/* For a function that is the same throughout each such bin, and so can run once for it. */
static Scalar *
apply_to_bin(const Call *call, int argument, int64_t ticks)
{
	Compiler *compiler = call->scope.compiler;
	Scalar *time = call_argument(call, argument);

	if (ticks > 0 && time->reads_row)
		call->arguments.items[argument] = builtin_call(
			call->scope, "bin",
			VEC_OF(compiler, time, scalar_integer(compiler, TYPE_TIMESPAN, ticks)), call->position);
	return builtin_apply(call);
}

static Scalar *
bind_part_of_date(const Call *call)
{
	return apply_to_bin(call, 0, TICKS_PER_DAY);
}

static Scalar *
bind_hourofday(const Call *call)
{
	return apply_to_bin(call, 0, TICKS_PER_HOUR);
}

static Scalar *
bind_datetime_part(const Call *call)
{
	const Constant *name = scalar_known(call_argument(call, 0));
	TimeUnit unit = name != NULL ? time_unit_named(span_of_string(name->text)) : UNIT_UNKNOWN;

	if (unit <= UNIT_DAY || unit == UNIT_WEEK_OF_YEAR || unit == UNIT_DAY_OF_YEAR)
		return apply_to_bin(call, 1, TICKS_PER_DAY);
	return apply_to_bin(call, 1, unit <= UNIT_MINUTE ? time_unit_ticks(unit) : 0);
}

static Scalar *
bind_format_datetime(const Call *call)
{
	const Constant *format = scalar_known(call_argument(call, 1));

	if (format == NULL || strpbrk(format->text, "sfF") != NULL)
		return builtin_apply(call);
	if (strchr(format->text, 'm') != NULL)
		return apply_to_bin(call, 0, TICKS_PER_MINUTE);
	return apply_to_bin(call, 0,
						strpbrk(format->text, "hHt") != NULL ? TICKS_PER_HOUR : TICKS_PER_DAY);
}

#define BOUNDARY(name, traits)                                                                     \
	{                                                                                              \
		name, TYPE_DATETIME, {TYPE_DATETIME, TYPE_LONG}, .flags = (traits), .optional = 1          \
	}
#define PART(name, unit, binder)                                                                   \
	{                                                                                              \
		name, TYPE_INT, {TYPE_DATETIME}, "kql.datetime_part('" unit "', {0})", .bind = (binder)    \
	}
#define FROM_UNIX(unit, traits)                                                                    \
	{"unixtime_" unit "_todatetime", TYPE_DATETIME, {TYPE_LONG}, .flags = (traits)},               \
	{                                                                                              \
		"unixtime_" unit "_todatetime", TYPE_DATETIME,                                             \
		{                                                                                          \
			TYPE_REAL                                                                              \
		}                                                                                          \
	}
#define BIN "kql.bin({0}, {1})", KEEPS_NAME
#define BIN_AT "kql.bin_at({0}, {1}, {2})", KEEPS_NAME

/* clang-format off */
const Builtin time_builtins[] = {
	{"now", TYPE_DATETIME, {0},             .bind = bind_now},
	{"now", TYPE_DATETIME, {TYPE_TIMESPAN}, .bind = bind_now},
	{"ago", TYPE_DATETIME, {TYPE_TIMESPAN}, .bind = bind_now},

	{"bin", TYPE_LONG,     {TYPE_LONG, TYPE_LONG},         BIN},
	{"bin", TYPE_REAL,     {TYPE_REAL, TYPE_REAL},         BIN},
	{"bin", TYPE_TIMESPAN, {TYPE_TIMESPAN, TYPE_TIMESPAN}, BIN},
	{"bin", TYPE_DATETIME, {TYPE_DATETIME, TYPE_TIMESPAN}, BIN, bind_datetime_bin},

	{"bin_at", TYPE_LONG,     {TYPE_LONG, TYPE_LONG, TYPE_LONG},             BIN_AT},
	{"bin_at", TYPE_REAL,     {TYPE_REAL, TYPE_REAL, TYPE_REAL},             BIN_AT},
	{"bin_at", TYPE_TIMESPAN, {TYPE_TIMESPAN, TYPE_TIMESPAN, TYPE_TIMESPAN}, BIN_AT},
	{"bin_at", TYPE_DATETIME, {TYPE_DATETIME, TYPE_TIMESPAN, TYPE_DATETIME}, BIN_AT, bind_datetime_bin},

	{"startofday", TYPE_DATETIME, {TYPE_DATETIME},            .flags = KEEPS_NAME, bind_startofday},
	{"startofday", TYPE_DATETIME, {TYPE_DATETIME, TYPE_LONG}, .flags = KEEPS_NAME, bind_startofday},
	{"startofhour", TYPE_DATETIME, {TYPE_DATETIME},           .flags = KEEPS_NAME, bind_startofhour},
	BOUNDARY("startofweek", WHOLE_MICROSECONDS),
	BOUNDARY("startofmonth", WHOLE_MICROSECONDS),
	BOUNDARY("startofyear", WHOLE_MICROSECONDS),
	BOUNDARY("endofday", 0),
	BOUNDARY("endofweek", 0),
	BOUNDARY("endofmonth", 0),
	BOUNDARY("endofyear", 0),

	{"datetime_add",  TYPE_DATETIME, {TYPE_STRING, TYPE_LONG, TYPE_DATETIME},     .bind = bind_datetime_add},
	{"datetime_diff", TYPE_LONG,     {TYPE_STRING, TYPE_DATETIME, TYPE_DATETIME}, .bind = bind_datetime_diff},
	{"datetime_part", TYPE_INT,      {TYPE_STRING, TYPE_DATETIME}, .bind = bind_datetime_part},
	{"dayofweek",     TYPE_TIMESPAN, {TYPE_DATETIME}, .flags = WHOLE_MICROSECONDS, bind_part_of_date},
	PART("getyear", "year", bind_part_of_date),
	PART("monthofyear", "month", bind_part_of_date),
	PART("week_of_year", "week_of_year", bind_part_of_date),
	PART("dayofyear", "dayofyear", bind_part_of_date),
	PART("dayofmonth", "day", bind_part_of_date),
	PART("hourofday", "hour", bind_hourofday),

	{"datetime_utc_to_local", TYPE_DATETIME, {TYPE_DATETIME, TYPE_STRING}, NULL, READS_NULL, bind_zone_shift},
	{"datetime_local_to_utc", TYPE_DATETIME, {TYPE_DATETIME, TYPE_STRING}, NULL, READS_NULL, bind_zone_shift},

	{"format_datetime", TYPE_STRING, {TYPE_DATETIME, TYPE_STRING}, .flags = KEEPS_NAME | READS_NULL, bind_format_datetime},
	{"format_timespan", TYPE_STRING, {TYPE_TIMESPAN, TYPE_STRING}, .flags = KEEPS_NAME | READS_NULL},

	{"make_datetime", TYPE_DATETIME, {TYPE_LONG, TYPE_LONG, TYPE_LONG, TYPE_LONG, TYPE_LONG}, .flags = WHOLE_MICROSECONDS, .optional = 2},
	{"make_datetime", TYPE_DATETIME, {TYPE_LONG, TYPE_LONG, TYPE_LONG, TYPE_LONG, TYPE_LONG, TYPE_REAL}},
	{"make_timespan", TYPE_TIMESPAN, {TYPE_LONG, TYPE_LONG},            "kql.make_timespan(0, {0}, {1}, 0)", WHOLE_MICROSECONDS},
	{"make_timespan", TYPE_TIMESPAN, {TYPE_LONG, TYPE_LONG, TYPE_REAL}, "kql.make_timespan(0, {0}, {1}, {2})"},
	{"make_timespan", TYPE_TIMESPAN, {TYPE_LONG, TYPE_LONG, TYPE_LONG, TYPE_REAL}},

	FROM_UNIX("seconds", WHOLE_MICROSECONDS),
	FROM_UNIX("milliseconds", WHOLE_MICROSECONDS),
	FROM_UNIX("microseconds", WHOLE_MICROSECONDS),
	FROM_UNIX("nanoseconds", 0),
	{.family = "Time"},
};
/* clang-format on */
