#include "pg/compat.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/datetime.h"

#include "core/number/arithmetic.h"
#include "core/time/datetime.h"
#include "exec/expr/monotonic.h"
#include "pg/functions.h"
#include "runtime/functions/arithmetic.h"
#include "runtime/functions/calendar.h"
#include "runtime/functions/convert.h"
#include "runtime/recognize.h"
#include "runtime/types/datetime.h"

/* Either side of 1970. In nanoseconds, that just fits a bigint. */
#define DOMAIN_DAYS INT64CONST(100000)
#define LARGEST_SCALE 1e9
#define LARGEST_SHIFT_YEARS 100

#define DAYS_AROUND 400

/* Twice what a change of zone or the end of a month can move, since a bin may come before it. */
#define ZONE_DAYS 2
#define MONTH_DAYS 8

typedef enum Trait
{
	ROUNDS = 1 << 0,
	SESSION_ZONE = 1 << 1,
	ADDS_INTERVAL = 1 << 2, /* the other argument */
	ADDS = 1 << 3,
	MULTIPLIES = 1 << 4, /* by the other argument */
	DIVIDES = 1 << 5,
	READS_EPOCH = 1 << 6,
	NEEDS_EPOCH = 1 << 7, /* the first argument */
	NAMES_ZONE = 1 << 8,  /* the first argument, or the last if that is not the rising one */
	ADDS_MONTHS = 1 << 9,
	LEAVES_UTC = 1 << 10,
} Trait;

typedef struct RisingFunction
{
	PGFunction entry_point;
	int argument; /* in which it rises; -1 for either of two */
	int traits;
} RisingFunction;

static const RisingFunction rising_functions[] = {
	{kql_bin_datetime, 0, ROUNDS},
	{kql_bin_timestamp, 0, ROUNDS},
	{kql_bin_at_datetime, 0, ROUNDS},
	{kql_bin_at_timestamp, 0, ROUNDS},
	{kql_datetime_to_timestamp, 0, 0},
	{kql_datetime_from_timestamp, 0, 0},
	{kql_todatetime_timestamp, 0, 0},
	{kql_todatetime_date, 0, 0},
	{kql_datetime_to_date, 0, ROUNDS},
	{kql_datetime_from_date, 0, 0},
	{kql_datetime_add, -1, ADDS},
	{kql_datetime_subtract, 0, ADDS},
	{kql_datetime_add_interval, 0, ADDS | ADDS_INTERVAL},
	{kql_datetime_subtract_interval, 0, ADDS | ADDS_INTERVAL},
	{kql_startofweek, 0, ROUNDS | ADDS},
	{kql_startofmonth, 0, ROUNDS | ADDS},
	{kql_startofyear, 0, ROUNDS | ADDS},
	{kql_endofday, 0, ROUNDS | ADDS},
	{kql_endofweek, 0, ROUNDS | ADDS},
	{kql_endofmonth, 0, ROUNDS | ADDS},
	{kql_endofyear, 0, ROUNDS | ADDS},
	{kql_add_months, 0, ADDS | ADDS_MONTHS},
	{kql_datetime_utc_to_local, 0, NAMES_ZONE | LEAVES_UTC},
	{kql_datetime_local_to_utc, 0, NAMES_ZONE},
	{timestamp_trunc, 1, ROUNDS},
	{timestamptz_trunc, 1, ROUNDS | SESSION_ZONE},
	{timestamptz_trunc_zone, 1, ROUNDS | NAMES_ZONE},
	{timestamp_bin, 1, ROUNDS},
	{timestamptz_bin, 1, ROUNDS},
	{timestamp_pl_interval, 0, ADDS | ADDS_INTERVAL},
	{timestamp_mi_interval, 0, ADDS | ADDS_INTERVAL},
	{timestamptz_pl_interval, 0, ADDS | ADDS_INTERVAL | SESSION_ZONE},
	{timestamptz_mi_interval, 0, ADDS | ADDS_INTERVAL | SESSION_ZONE},
	{timestamp_timestamptz, 0, SESSION_ZONE},
	{timestamptz_timestamp, 0, SESSION_ZONE},
	{timestamp_date, 0, ROUNDS},
	{timestamptz_date, 0, ROUNDS | SESSION_ZONE},
	{date_timestamp, 0, 0},
	{date_timestamptz, 0, SESSION_ZONE},
	{timestamp_zone, 1, NAMES_ZONE},
	{timestamptz_zone, 1, NAMES_ZONE | LEAVES_UTC},
	{extract_timestamp, 1, NEEDS_EPOCH},
	{extract_timestamptz, 1, NEEDS_EPOCH},
	{timestamp_part, 1, NEEDS_EPOCH},
	{timestamptz_part, 1, NEEDS_EPOCH},
	{numeric_floor, 0, ROUNDS},
	{numeric_div, 0, DIVIDES},
	{numeric_mul, -1, MULTIPLIES},
	{numeric_float8, 0, 0},
	{numeric_int8, 0, ROUNDS},
	{dfloor, 0, ROUNDS},
	{float8div, 0, DIVIDES},
	{float8mul, -1, MULTIPLIES},
	{float8_timestamptz, 0, READS_EPOCH},
};

static bool
is_text_literal(const Node *node, const char *wanted)
{
	const char *text = expr_text_literal(node);

	return text != NULL && pg_strcasecmp(text, wanted) == 0;
}

/* 0 unless it is a numeric or float8 constant. */
static double
number_literal(const Node *node)
{
	const Const *literal = (const Const *) node;

	if (!IsA(node, Const) || literal->constisnull)
		return 0;
	return DatumGetFloat8(
		literal->consttype == FLOAT8OID
			? literal->constvalue
			: DirectFunctionCall1(numeric_float8_no_overflow, literal->constvalue));
}

/* False if the function could overflow for a key of the domain, which the table need not have. */
static bool
note_scale(int traits, const Node *other, RisingExpr *rising)
{
	double largest = rising->has_steps || rising->has_shift ? LARGEST_SCALE / 100 : LARGEST_SCALE;

	if (traits & MULTIPLIES)
		rising->scale *= number_literal(other);
	if (traits & DIVIDES)
		rising->scale /= number_literal(other);
	if (traits & READS_EPOCH)
		return fabs(rising->scale - 1) < 1 / LARGEST_SCALE;
	return rising->scale >= 1 / LARGEST_SCALE && rising->scale <= largest;
}

static double
years_spanned(const Interval *interval)
{
	return fabs((double) interval->month) / MONTHS_PER_YEAR +
		   (fabs((double) interval->day) + fabs((double) interval->time) / USECS_PER_DAY) /
			   DAYS_PER_YEAR;
}

/* NULL unless it is a literal such as Europe/Rome, which no abbreviation can hide. */
static pg_tz *
zone_named_by(const Node *node)
{
	const char *name = expr_text_literal(node);

	return name != NULL && strchr(name, '/') != NULL ? pg_tzset(name) : NULL;
}

static void
note_zone(int traits, const Node *name, RisingExpr *rising)
{
	if (is_text_literal(name, "UTC"))
		return;

	/* The zone's changes are looked up near the key, so the time must still be there. */
	bool is_near_key = !rising->has_shift && rising->zone == NULL && rising->keys_per_day > 1;
	pg_tz *zone = is_near_key && !(traits & ROUNDS) ? zone_named_by(name) : NULL;

	if (zone == NULL)
	{
		rising->unsteady_days += ZONE_DAYS;
		return;
	}
	rising->zone = zone;
	rising->zone_reads_key =
		(traits & LEAVES_UTC) && !rising->has_steps && !rising->uses_session_zone;
}

static bool
note_traits(int traits, List *arguments, int rising_argument, RisingExpr *rising)
{
	const Node *other = list_nth(arguments, rising_argument == 0 ? list_length(arguments) - 1 : 0);

	if (traits & ADDS_INTERVAL)
	{
		const Const *literal = (const Const *) other;
		const Interval *interval = IsA(other, Const) && !literal->constisnull
									   ? DatumGetIntervalP(literal->constvalue)
									   : NULL;

		if (interval != NULL && years_spanned(interval) > LARGEST_SHIFT_YEARS)
			return false;
		if (interval == NULL || interval->month != 0)
			rising->unsteady_days += MONTH_DAYS;
		else if (interval->day == 0)
			traits &= ~SESSION_ZONE;
	}
	if (traits & ADDS_MONTHS)
		rising->unsteady_days += MONTH_DAYS;
	if (traits & NAMES_ZONE)
		note_zone(traits, list_length(arguments) == 3 ? llast(arguments) : other, rising);
	if (!note_scale(traits, other, rising))
		return false;
	rising->has_steps |= (traits & ROUNDS) != 0;
	rising->has_shift |= (traits & ADDS) != 0;
	rising->uses_session_zone |= (traits & SESSION_ZONE) != 0;
	return !(traits & NEEDS_EPOCH) || is_text_literal(other, "epoch");
}

/* -1 unless exactly one argument has a column. */
static int
varying_argument(List *arguments)
{
	int varying = -1;

	for (int i = 0; i < list_length(arguments); i++)
	{
		if (!contain_var_clause(list_nth(arguments, i)))
			continue;
		if (varying >= 0)
			return -1;
		varying = i;
	}
	return varying;
}

static bool
describe_column(Oid type, RisingExpr *rising)
{
	int64 days_before_2000 = POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE;

	*rising = (RisingExpr){.scale = 1};
	if (type == TIMESTAMPOID || type == TIMESTAMPTZOID || type == DATEOID)
	{
		rising->keys_per_day = type == DATEOID ? 1 : USECS_PER_DAY;
		rising->key_of_1970 = -days_before_2000 * rising->keys_per_day;
	}
	else if (type_is_kql_datetime(type))
	{
		rising->keys_per_day = TICKS_PER_DAY;
		rising->key_of_1970 = DATETIME_UNIX_EPOCH;
	}
	rising->domain = (KeyRange){rising->key_of_1970 - DOMAIN_DAYS * rising->keys_per_day,
								rising->key_of_1970 + DOMAIN_DAYS * rising->keys_per_day};
	return rising->keys_per_day > 0;
}

bool
is_rising(Expr *source, RisingExpr *rising)
{
	FunctionUse use;

	source = expr_without_relabeling(source);
	if (IsA(source, Var))
		return describe_column(((Var *) source)->vartype, rising);
	if (!function_use_of(source, &use))
		return false;

	int argument = varying_argument(use.arguments);

	if (argument < 0 || !is_rising(list_nth(use.arguments, argument), rising))
		return false;

	PGFunction entry_point = function_entry_point(use.function);

	for (size_t i = 0; i < lengthof(rising_functions); i++)
	{
		const RisingFunction *function = &rising_functions[i];

		if (function->entry_point == entry_point &&
			(function->argument == argument || function->argument < 0))
			return note_traits(function->traits, use.arguments, argument, rising);
	}
	return false;
}

NullableDatum
rising_value_at(const RisingExpr *rising, int64 key, Scratch *scratch)
{
	return expr_on_value(rising->expr, (NullableDatum){(Datum) key, false}, scratch);
}

bool
rising_is_defined(const RisingExpr *rising, Scratch *scratch)
{
	return !rising_value_at(rising, rising->domain.min, scratch).isnull &&
		   !rising_value_at(rising, rising->domain.max, scratch).isnull;
}

static bool
session_zone_matters(const RisingExpr *rising)
{
	long offset;

	return rising->uses_session_zone && !pg_get_timezone_offset(session_timezone, &offset);
}

static int64
day_of_key(const RisingExpr *rising, int64 key)
{
	return floor_divide(key - rising->key_of_1970, rising->keys_per_day);
}

/* Moves `time` to the zone's next change, and gives by how many seconds; false if there is none. */
static bool
next_clock_change(const pg_tz *zone, pg_time_t *time, long *seconds)
{
	long offsets[2] = {0};
	int is_summer[2];
	bool changes = pg_next_dst_boundary(&(pg_time_t){*time}, &offsets[0], &is_summer[0], time,
										&offsets[1], &is_summer[1], zone) > 0;

	*seconds = labs(offsets[1] - offsets[0]);
	return changes;
}

static int64
key_of_second(const RisingExpr *rising, pg_time_t second)
{
	int64 day = floor_divide(second, SECS_PER_DAY);

	return rising->key_of_1970 + day * rising->keys_per_day +
		   (second - day * SECS_PER_DAY) * (rising->keys_per_day / SECS_PER_DAY);
}

/* The keys between the zone's changes. If a key may be local time, less the days next to those. */
static KeyRange
span_between_changes(const RisingExpr *rising, const pg_tz *zone, int64 key)
{
	pg_time_t first = (day_of_key(rising, key) - DAYS_AROUND) * SECS_PER_DAY;
	pg_time_t end = (day_of_key(rising, key) + DAYS_AROUND) * SECS_PER_DAY;
	int64 margin = rising->zone_reads_key ? 0 : ZONE_DAYS * rising->keys_per_day;
	long seconds;

	for (pg_time_t change = first; next_clock_change(zone, &change, &seconds); first = change)
		if (change >= end || key_of_second(rising, change) > key)
		{
			end = Min(end, change);
			break;
		}
	return (KeyRange){key_of_second(rising, first) + margin,
					  key_of_second(rising, end) - margin - 1};
}

KeyRange
rising_steady_span(const RisingExpr *rising, int64 key)
{
	bool has_session_zone = session_zone_matters(rising);

	if (rising->unsteady_days > 0 ||
		(has_session_zone && (rising->has_shift || rising->zone != NULL)))
		return (KeyRange){1, 0};
	if (!has_session_zone && rising->zone == NULL)
		return rising->domain;
	return span_between_changes(rising, has_session_zone ? session_timezone : rising->zone, key);
}

/* Twice what the clocks of the named zone move by near the key, since a bin may come first. */
static int64
slack_of_changes(const RisingExpr *rising, int64 key)
{
	int64 day = day_of_key(rising, key);
	pg_time_t change = (day - 2 * (int64) ZONE_DAYS) * SECS_PER_DAY;
	int64 total = 0;
	long seconds;

	while (next_clock_change(rising->zone, &change, &seconds) &&
		   change < (day + 1 + 2 * (int64) ZONE_DAYS) * SECS_PER_DAY)
		total += seconds;
	return 2 * total * (rising->keys_per_day / SECS_PER_DAY);
}

int64
rising_slack_at(const RisingExpr *rising, int64 key)
{
	int days = rising->unsteady_days + ZONE_DAYS * session_zone_matters(rising);

	if (rising->zone != NULL && days == 0)
		return slack_of_changes(rising, key);

	int64 slack = (days + ZONE_DAYS * (rising->zone != NULL)) * rising->keys_per_day;
	KeyRange steady = rising_steady_span(rising, key);

	return steady.min <= key - slack && key + slack <= steady.max ? 0 : slack;
}

int64
first_key_where(KeyRange range, bool (*test)(int64 key, void *context), void *context)
{
	int64 end = range.max + 1;

	while (range.min < end)
	{
		int64 middle = range.min + (end - range.min) / 2;

		if (test(middle, context))
			end = middle;
		else
			range.min = middle + 1;
	}
	return end;
}
