#include "core/time/timespan.h"

#include "core/text/scanner.h"

#define NANOSECONDS(ticks) ((ticks) *NANOSECONDS_PER_TICK)
#define NUMBER_PLACES 18
#define NUMBER_SCALE 1000000000000000000U

/* Wide enough for any 19 digits times any unit. */
typedef __uint128_t Magnitude;

static const struct
{
	int64_t nanoseconds;
	const char *names[7];
} units[] = {
	{NANOSECONDS(TICKS_PER_SECOND), {"s", "sec", "secs", "second", "seconds"}},
	{NANOSECONDS(TICKS_PER_MILLISECOND),
	 {"ms", "milli", "millis", "millisec", "millisecond", "milliseconds"}},
	{NANOSECONDS(TICKS_PER_MINUTE), {"m", "min", "mins", "minute", "minutes"}},
	{NANOSECONDS(TICKS_PER_HOUR), {"h", "hr", "hrs", "hour", "hours"}},
	{NANOSECONDS(TICKS_PER_DAY), {"d", "day", "days"}},
	{NANOSECONDS(TICKS_PER_MICROSECOND),
	 {"micro", "micros", "microsec", "microsecond", "microseconds"}},
	{NANOSECONDS_PER_TICK, {"tick", "ticks"}},
	{1, {"nano", "nanos", "nanosec", "nanosecond", "nanoseconds"}},
};

/* 0 when there is no such unit. Case counts: 1M could as well be a month. */
static int64_t
unit_nanoseconds(ByteSpan word)
{
	for (size_t i = 0; i < sizeof(units) / sizeof(units[0]); i++)
		for (const char *const *name = units[i].names; *name != NULL; name++)
			if (span_equals(word, span_of_string(*name)))
				return units[i].nanoseconds;
	return 0;
}

static bool
read_number_and_unit(Scanner scanner, Magnitude *ticks)
{
	uint64_t whole;
	uint64_t fraction = 0;
	bool has_digits = scan_digits(&scanner, 19, &whole) > 0;
	bool has_point = scan_byte(&scanner, '.');

	if (has_point)
		has_digits |= scan_fraction(&scanner, NUMBER_PLACES, &fraction);
	scan_spaces(&scanner);

	Magnitude unit = scan_done(&scanner) && !has_point ? NANOSECONDS(TICKS_PER_DAY)
													   : unit_nanoseconds(scan_rest(&scanner));

	*ticks = (whole * unit + fraction * unit / NUMBER_SCALE) / NANOSECONDS_PER_TICK;
	return has_digits && unit > 0;
}

static bool
read_clock_form(Scanner scanner, Magnitude *ticks)
{
	uint64_t days = 0;
	uint64_t hours;
	uint64_t minutes;
	uint64_t seconds = 0;
	uint64_t fraction = 0;

	if (scan_digits(&scanner, 9, &hours) == 0)
		return false;
	if (scan_byte(&scanner, '.'))
	{
		days = hours;
		if (scan_digits(&scanner, 2, &hours) == 0 || hours > 23)
			return false;
	}
	if (!scan_byte(&scanner, ':') || scan_digits(&scanner, 2, &minutes) == 0)
		return false;
	if (scan_byte(&scanner, ':') &&
		(scan_digits(&scanner, 2, &seconds) == 0 ||
		 (scan_byte(&scanner, '.') && !scan_fraction(&scanner, TICK_DIGITS, &fraction))))
		return false;
	*ticks = (Magnitude) (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * TICKS_PER_SECOND +
			 fraction;
	return scan_done(&scanner) && minutes < 60 && seconds < 60;
}

bool
timespan_parse(ByteSpan text, int64_t *ticks)
{
	Scanner scanner = scanner_of_trimmed(text);
	bool is_negative = scan_sign(&scanner);
	Magnitude magnitude;

	if (!read_clock_form(scanner, &magnitude) && !read_number_and_unit(scanner, &magnitude))
		return false;
	if (magnitude > (Magnitude) INT64_MAX + is_negative)
		return false;
	*ticks = (int64_t) (is_negative ? -magnitude : magnitude);
	return true;
}

size_t
timespan_format(int64_t ticks, char out[TIMESPAN_TEXT_SIZE])
{
	uint64_t magnitude = ticks < 0 ? -(uint64_t) ticks : (uint64_t) ticks;
	uint32_t days = (uint32_t) (magnitude / TICKS_PER_DAY);
	uint32_t fraction = magnitude % TICKS_PER_SECOND;
	char *at = out;

	if (ticks < 0)
		*at++ = '-';
	if (days > 0)
	{
		int digits = 0;

		for (uint32_t rest = days; rest > 0; rest /= 10)
			digits++;
		at = write_time_digits(at, days, digits);
		*at++ = '.';
	}
	at = write_clock_time(at, (int64_t) (magnitude % TICKS_PER_DAY));
	if (fraction > 0)
	{
		*at++ = '.';
		at = write_time_digits(at, fraction, TICK_DIGITS);
	}
	*at = '\0';
	return at - out;
}

/* A long double holds every int64, where a double would lose ticks past 28 years. */
static bool
round_to_ticks(long double ticks, int64_t *result)
{
	ticks = roundl(ticks);
	if (!(ticks >= -0x1p63L && ticks < 0x1p63L))
		return false;
	*result = (int64_t) ticks;
	return true;
}

bool
timespan_multiply_real(int64_t ticks, double factor, int64_t *result)
{
	return round_to_ticks((long double) ticks * factor, result);
}

bool
timespan_divide_real(int64_t ticks, double divisor, int64_t *result)
{
	return round_to_ticks((long double) ticks / divisor, result);
}
