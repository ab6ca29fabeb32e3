/*
 * period.h - datetimes by calendar unit. Weeks start on Sunday, except in a week's ISO number.
 *
 * A function that returns bool gives false where KQL's result is null.
 */
#pragma once

#include "core/time/datetime.h"

typedef enum TimeUnit
{
	UNIT_YEAR,
	UNIT_QUARTER,
	UNIT_MONTH,
	UNIT_WEEK,
	UNIT_DAY,
	UNIT_HOUR,
	UNIT_MINUTE,
	UNIT_SECOND,
	UNIT_MILLISECOND,
	UNIT_MICROSECOND,
	UNIT_NANOSECOND,

	/* These are only parts of a datetime. */
	UNIT_WEEK_OF_YEAR,
	UNIT_DAY_OF_YEAR,
	UNIT_UNKNOWN,
} TimeUnit;

/* In any case. */
TimeUnit time_unit_named(ByteSpan name);

/* A unit's length is either months or ticks, and the other is 0. For a nanosecond both are. */
int time_unit_months(TimeUnit unit);
int64_t time_unit_ticks(TimeUnit unit);

/* The first and last tick of the period that comes `offset` periods after that of `ticks`. */
bool period_start(int64_t ticks, TimeUnit unit, int64_t offset, int64_t *result);
bool period_end(int64_t ticks, TimeUnit unit, int64_t offset, int64_t *result);

/* The boundaries that lie between the two. Nanoseconds wrap. */
int64_t period_difference(TimeUnit unit, int64_t later, int64_t earlier);

int datetime_part(int64_t ticks, TimeUnit unit);

/* Sunday is 0. */
static inline int
datetime_weekday(int64_t ticks)
{
	return (int) ((ticks / TICKS_PER_DAY + 1) % 7);
}

bool datetime_make(int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute,
				   double second, int64_t *result);
bool timespan_make(int64_t days, int64_t hour, int64_t minute, double second, int64_t *result);

/* From a count of seconds, or of one of their fractions, since 1970. */
bool datetime_from_unix_long(int64_t count, TimeUnit unit, int64_t *result);
bool datetime_from_unix_real(double count, TimeUnit unit, int64_t *result);
