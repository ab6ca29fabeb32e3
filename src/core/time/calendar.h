/*
 * calendar.h - ticks, and the Gregorian calendar extended backwards. Day 0 is Monday, 0001-01-01.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NANOSECONDS_PER_TICK 100
#define TICKS_PER_MICROSECOND INT64_C(10)
#define TICKS_PER_MILLISECOND INT64_C(10000)
#define TICKS_PER_SECOND INT64_C(10000000)
#define TICKS_PER_MINUTE (60 * TICKS_PER_SECOND)
#define TICKS_PER_HOUR (60 * TICKS_PER_MINUTE)
#define TICKS_PER_DAY (24 * TICKS_PER_HOUR)
#define TICK_DIGITS 7 /* in a second's fraction */

typedef struct CivilDate
{
	int year;  /* from 1 */
	int month; /* from 1 */
	int day;   /* from 1 */
} CivilDate;

static inline int
calendar_month_length(int year, int month)
{
	if (month == 2)
		return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
	return 30 + ((month + month / 8) & 1);
}

static inline bool
calendar_date_exists(CivilDate date)
{
	return date.year >= 1 && date.year <= 9999 && date.month >= 1 && date.month <= 12 &&
		   date.day >= 1 &&
		   (date.day <= 28 || date.day <= calendar_month_length(date.year, date.month));
}

/* Both directions count years from March, which puts the leap day last. */
#define DAYS_FROM_MARCH_TO_JANUARY 306

static inline int32_t
calendar_day_number(CivilDate date)
{
	uint32_t year = date.year - (date.month <= 2);
	uint32_t month = date.month <= 2 ? date.month + 9 : date.month - 3;

	return (int32_t) (year * 365 + year / 4 - year / 100 + year / 400 + (month * 153 + 2) / 5) +
		   date.day - 1 - DAYS_FROM_MARCH_TO_JANUARY;
}

static inline CivilDate
calendar_date(int32_t day_number)
{
	uint32_t quarter_days = 4 * (uint32_t) (day_number + DAYS_FROM_MARCH_TO_JANUARY) + 3;
	uint32_t century = quarter_days / 146097;
	uint32_t in_century = quarter_days % 146097 | 3;
	uint32_t day_of_year = in_century % 1461 / 4;
	uint32_t month = (day_of_year * 5 + 2) / 153;

	return (CivilDate){.year = (int) (century * 100 + in_century / 1461 + (month >= 10)),
					   .month = (int) (month >= 10 ? month - 9 : month + 3),
					   .day = (int) (day_of_year - (month * 153 + 2) / 5 + 1)};
}

/* Writes exactly `count` digits and returns their end. */
static inline char *
write_time_digits(char *out, uint32_t value, int count)
{
	for (int i = count; i-- > 0; value /= 10)
		out[i] = (char) ('0' + value % 10);
	return out + count;
}

/* Writes hh:mm:ss for the ticks within a day. */
static inline char *
write_clock_time(char *out, int64_t ticks)
{
	uint32_t seconds = (uint32_t) (ticks / TICKS_PER_SECOND);

	out = write_time_digits(out, seconds / 3600, 2);
	*out++ = ':';
	out = write_time_digits(out, seconds / 60 % 60, 2);
	*out++ = ':';
	return write_time_digits(out, seconds % 60, 2);
}
