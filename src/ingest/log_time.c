#include "ingest/log_time.h"

#include "core/text/scanner.h"
#include "core/time/datetime.h"

/* A file's clock may be ahead of ours by its zone. */
#define FUTURE_ALLOWANCE (2 * TICKS_PER_DAY)
#define MAX_TIME_SIZE 64
#define FULL_ISO_SIZE 19
#define ORDER_SAMPLE_SIZE ((size_t) 64 << 10)

static const char *const formats[TIME_FORMAT_COUNT] = {
	[TIME_FORMAT_ISO] = "%Y-%m-%d %T",
	"%Y/%m/%d %T",
	"%Y.%m.%d %T",
	"%d/%b/%Y:%T",
	"%d/%b/%Y %T",
	"%d-%b-%Y %T",
	"%a %b %d %T %Y",
	"%a %d %b %Y %T",
	"%d %b %Y %T",
	"%b %d %Y %T",
	"%d.%m.%Y %T",
	"%Y%m%d-%T",
	"%Y-%m-%d-%H.%M.%S",
	[TIME_FORMAT_SYSLOG] = "%b %d %T",
	[TIME_FORMAT_SHORT_YEAR_FIRST] = "%y/%m/%d %T",
	"%D %T",
	"%y%m%d %H%M%S",
	"%m-%d %T",
	"%m.%d %T",
	[TIME_FORMAT_GLOG] = "%m%d %T",
	[TIME_FORMAT_UNIX] = "%s",
};

static const char *const value_formats[] = {"%D %T", "%D", "%d.%m.%Y", "%Y/%m/%d"};

/* CST, IST and the like mean several zones, and so count as none. */
static const struct
{
	char name[5];
	int minutes;
} zones[] = {{"UTC", 0},    {"GMT", 0},    {"WET", 0},    {"WEST", 60},  {"BST", 60},
			 {"CET", 60},   {"CEST", 120}, {"EET", 120},  {"EEST", 180}, {"MSK", 180},
			 {"HKT", 480},  {"SGT", 480},  {"JST", 540},  {"KST", 540},  {"AEST", 600},
			 {"AEDT", 660}, {"NZST", 720}, {"NZDT", 780}, {"EDT", -240}, {"EST", -300},
			 {"CDT", -300}, {"MDT", -360}, {"MST", -420}, {"PDT", -420}, {"PST", -480}};

typedef struct Reading
{
	Scanner text;
	const TimeRules *rules;
	CivilDate date; /* year 0 if there is none */
	int hour;
	int minute;
	int second;
	uint64_t fraction;
	int zone_minutes;
	bool is_unix;
	LogTime time;
} Reading;

static inline bool
take_number(Scanner *text, int least_digits, int most_digits, int *number)
{
	int digits = 0;

	for (*number = 0; digits < most_digits && ascii_is_digit(scan_peek(text)); digits++)
		*number = *number * 10 + (*text->at++ - '0');
	return digits >= least_digits;
}

/* `names` has three letters for each. Returns the position from 1, or 0. */
static int
take_name(Scanner *text, const char *names)
{
	ByteSpan word = scan_while(text, ascii_is_letter);

	for (int i = 0; word.size >= 3 && word.size <= 9 && *names != '\0'; i++, names += 3)
		if ((word.data[0] | ' ') == names[0] && (word.data[1] | ' ') == names[1] &&
			(word.data[2] | ' ') == names[2])
			return i + 1;
	return 0;
}

static bool
take_gap(Scanner *text)
{
	if (scan_byte(text, 'T') || scan_byte(text, '_'))
		return true;
	scan_byte(text, ',');
	if (!scan_byte(text, ' '))
		return false;
	while (scan_byte(text, ' '))
		;
	return true;
}

static void
take_fraction(Reading *reading)
{
	Scanner after = reading->text;
	uint8_t mark = scan_peek(&after);
	uint64_t fraction;

	if (mark != '.' && mark != ',' && mark != ':')
		return;
	after.at++;

	const uint8_t *digits = after.at;

	if (!scan_fraction(&after, TICK_DIGITS, &fraction))
		return;

	/* After a colon stands a count of milliseconds, which some programs do not pad. */
	for (ptrdiff_t count = after.at - digits; mark == ':' && count < 3; count++)
		fraction /= 10;
	reading->fraction = fraction;
	reading->text = after;
}

static void
take_half_of_day(Reading *reading)
{
	Scanner after = reading->text;

	scan_byte(&after, ' ');
	if (after.end - after.at < 2 || (after.at[1] | ' ') != 'm' || reading->hour > 12)
		return;

	ByteSpan word = scan_while(&after, ascii_is_letter);

	if (span_spells(word, "am") || span_spells(word, "pm"))
	{
		reading->hour = reading->hour % 12 + (span_spells(word, "pm") ? 12 : 0);
		reading->text = after;
	}
}

static bool
take_offset(Scanner *text, bool stands_apart, int *zone_minutes)
{
	bool is_west = *text->at++ == '-';
	int hours;
	int minutes = 0;

	if (!take_number(text, 2, 2, &hours) || hours > 14)
		return false;
	if (scan_byte(text, ':') || ascii_is_digit(scan_peek(text)))
	{
		if (!take_number(text, 2, 2, &minutes) || minutes > 45 || minutes % 15 != 0)
			return false;
	}

	/* PostgreSQL writes "-03 [", but a message may start with a number too. */
	else if (stands_apart && !scan_done(text) &&
			 !span_has_prefix(scan_rest(text), span_of_string(" [")))
		return false;
	*zone_minutes = (hours * 60 + minutes) * (is_west ? -1 : 1);
	return !ascii_is_digit(scan_peek(text));
}

static bool
take_zone_name(Scanner *text, int *zone_minutes)
{
	ByteSpan word = scan_while(text, ascii_is_letter);

	if (word.size < 3 || word.size > 4)
		return false;
	for (size_t i = 0; i < sizeof(zones) / sizeof(zones[0]); i++)
		if (memcmp(zones[i].name, word.data, 3) == 0 &&
			span_equals(word, span_of_string(zones[i].name)))
		{
			*zone_minutes = zones[i].minutes;
			return zones[i].minutes != 0 || (scan_peek(text) != '+' && scan_peek(text) != '-') ||
				   take_offset(text, false, zone_minutes);
		}
	return false;
}

static void
take_zone(Reading *reading)
{
	Scanner after = reading->text;
	bool stands_apart = scan_byte(&after, ' ');
	uint8_t first = scan_peek(&after);
	int minutes = 0;

	if (reading->time.has_zone)
		return;
	if (first == '+' || first == '-'
			? take_offset(&after, stands_apart, &minutes)
			: (!stands_apart && scan_byte(&after, 'Z')) || take_zone_name(&after, &minutes))
	{
		reading->zone_minutes = minutes;
		reading->time.has_zone = true;
		reading->text = after;
	}
}

static bool
take_clock(Reading *reading)
{
	Scanner *text = &reading->text;

	if (!take_number(text, 1, 2, &reading->hour) || !scan_byte(text, ':') ||
		!take_number(text, 1, 2, &reading->minute))
		return false;
	if (scan_byte(text, ':'))
	{
		if (!take_number(text, 1, 2, &reading->second))
			return false;
		take_fraction(reading);
	}
	take_half_of_day(reading);
	take_zone(reading);
	return true;
}

static int
full_year(int year)
{
	return year + (year < 70 ? 2000 : 1900);
}

/* The three numbers of 3/5/24 or 03-05-2024. */
static bool
take_numbered_date(Scanner *text, int *first, int *second, int *year)
{
	if (!take_number(text, 1, 2, first))
		return false;

	uint8_t separator = scan_peek(text);

	if ((separator != '/' && separator != '-') || !scan_byte(text, separator) ||
		!take_number(text, 1, 2, second) || !scan_byte(text, separator))
		return false;

	const uint8_t *start = text->at;

	if (!take_number(text, 2, 4, year) || ascii_is_digit(scan_peek(text)))
		return false;
	if (text->at - start == 4)
		return true;
	*year = full_year(*year);
	return text->at - start == 2 && separator == '/';
}

static bool
take_date_in_either_order(Reading *reading)
{
	DayMonthOrder order = reading->rules->order;
	int first;
	int second;

	if (!take_numbered_date(&reading->text, &first, &second, &reading->date.year))
		return false;

	bool is_day_first = order == DATE_ORDER_UNKNOWN ? first > 12 : order == DATE_DAY_FIRST;

	reading->time.is_ambiguous =
		order == DATE_ORDER_UNKNOWN && first <= 12 && second <= 12 && first != second;
	reading->date.day = is_day_first ? first : second;
	reading->date.month = is_day_first ? second : first;
	return true;
}

static bool
take_unix_time(Reading *reading)
{
	Scanner *text = &reading->text;
	const uint8_t *start = text->at;

	scan_while(text, ascii_is_digit);
	if (text->end - text->at > 1 && text->at[0] == '.' && ascii_is_digit(text->at[1]))
	{
		text->at++;
		scan_while(text, ascii_is_digit);
	}
	reading->is_unix = true;
	return log_time_read_unix(span_of(start, text->at - start), &reading->time) &&
		   log_time_is_plausible(&reading->time) && !ascii_is_letter(scan_peek(text));
}

/* `rest` is the format after the field. */
static inline bool
take_field(Reading *reading, char field, const char *rest)
{
	Scanner *text = &reading->text;
	int least = *rest == '%' ? 2 : 1;

	switch (field)
	{
		case 'Y':
			return take_number(text, 4, 4, &reading->date.year) && reading->date.year > 0;
		case 'y':
			if (!take_number(text, 2, 2, &reading->date.year))
				return false;
			reading->date.year = full_year(reading->date.year);
			return true;
		case 'm':
			return take_number(text, least, 2, &reading->date.month);
		case 'b':
		case 'B':
			reading->date.month = take_name(text, "janfebmaraprmayjunjulaugsepoctnovdec");
			return reading->date.month > 0;
		case 'd':
		case 'e':
			return take_number(text, least, 2, &reading->date.day);
		case 'a':
		case 'A':
			return take_name(text, "montuewedthufrisatsun") > 0;
		case 'D':
			return take_date_in_either_order(reading);
		case 'H':
		case 'I':
			return take_number(text, least, 2, &reading->hour);
		case 'M':
			return take_number(text, least, 2, &reading->minute);
		case 'S':
			if (!take_number(text, 2, 2, &reading->second))
				return false;
			if (*rest == '\0' || *rest == ' ' || *rest == '%')
				take_fraction(reading);
			return true;
		case 'f':
			return scan_fraction(text, TICK_DIGITS, &reading->fraction);
		case 'p':
			take_half_of_day(reading);
			return true;
		case 'T':
			return take_clock(reading);
		case 'z':
		case 'Z':
			take_zone(reading);
			return true;
		case 's':
			return take_unix_time(reading);
		default:
			return scan_byte(text, '%');
	}
}

static bool
place_in_year(Reading *reading, int year)
{
	CivilDate date = {year, reading->date.month, reading->date.day};
	int seconds =
		reading->hour * 3600 + (reading->minute - reading->zone_minutes) * 60 + reading->second;

	if (!calendar_date_exists(date))
		return false;
	reading->time.ticks = calendar_day_number(date) * TICKS_PER_DAY + seconds * TICKS_PER_SECOND +
						  (int64_t) reading->fraction;
	return datetime_is_valid(reading->time.ticks);
}

static bool
finish_reading(Reading *reading)
{
	if (reading->is_unix)
		return true;
	if (reading->hour > 23 || reading->minute > 59 || reading->second > 60 ||
		ascii_is_digit(scan_peek(&reading->text)))
		return false;
	if (reading->date.year != 0)
		return place_in_year(reading, reading->date.year);

	/* The last such day before the file was written; a 29 February may be eight years back. */
	int64_t latest = reading->rules->written + FUTURE_ALLOWANCE;
	int last_year = calendar_date((int32_t) (latest / TICKS_PER_DAY)).year;

	for (int year = last_year; year >= last_year - 8; year--)
		if (place_in_year(reading, year) && reading->time.ticks <= latest)
			return true;
	return false;
}

/* 2024-03-25 10:15:30 with all its digits, which most logs have in every line. */
static inline bool
take_full_iso_time(Reading *reading)
{
	static const uint8_t places[] = {0, 2, 5, 8, 11, 14, 17};
	const uint8_t *at = reading->text.at;
	int pairs[sizeof(places)];
	bool has_digits = true;

	if (reading->text.end - at < FULL_ISO_SIZE || at[4] != '-' || at[7] != '-' ||
		(at[10] != 'T' && at[10] != ' ') || at[13] != ':' || at[16] != ':')
		return false;
#pragma GCC unroll 7
	for (size_t i = 0; i < sizeof(places); i++)
	{
		has_digits &= ascii_is_digit(at[places[i]]) && ascii_is_digit(at[places[i] + 1]);
		pairs[i] = (at[places[i]] - '0') * 10 + (at[places[i] + 1] - '0');
	}
	if (!has_digits || pairs[0] == 0)
		return false;
	reading->date = (CivilDate){pairs[0] * 100 + pairs[1], pairs[2], pairs[3]};
	reading->hour = pairs[4];
	reading->minute = pairs[5];
	reading->second = pairs[6];
	reading->text.at += FULL_ISO_SIZE;
	take_fraction(reading);
	take_half_of_day(reading);
	take_zone(reading);
	return true;
}

static size_t
scan_format(ByteSpan text, const char *format, const TimeRules *rules, LogTime *time)
{
	Reading reading = {.text = scanner_of(text), .rules = rules};

	if (*format == '\0')
		return 0;
	if (format == formats[TIME_FORMAT_ISO] && take_full_iso_time(&reading))
		format += strlen(formats[TIME_FORMAT_ISO]);
	for (; *format != '\0'; format++)
		if (*format == '%')
		{
			format++;
			if (!take_field(&reading, *format, format + 1))
				return 0;
		}
		else if (*format == ' ' ? !take_gap(&reading.text) : !scan_byte(&reading.text, *format))
			return 0;
	if (format[-1] != 'T')
		take_zone(&reading);
	if (!finish_reading(&reading))
		return 0;
	*time = reading.time;
	return reading.text.at - text.data;
}

size_t
log_time_scan(ByteSpan text, int format, const TimeRules *rules, LogTime *time)
{
	/* Up to 12, the first number is as likely a month or a day. */
	if (format == TIME_FORMAT_SHORT_YEAR_FIRST &&
		(text.size < 2 || memcmp(text.data, "12", 2) <= 0))
		return 0;
	return scan_format(text, format == TIME_FORMAT_OF_USER ? rules->format : formats[format], rules,
					   time);
}

bool
log_time_read(ByteSpan text, const TimeRules *rules, LogTime *time)
{
	if (text.size < 6 || text.size > MAX_TIME_SIZE)
		return false;
	if (log_time_scan(text, TIME_FORMAT_OF_USER, rules, time) == text.size)
		return true;

	*time = (LogTime){0};
	if (text.data[4] == '-' && datetime_read(text, &time->ticks, &time->has_zone) == DATETIME_OK)
		return true;
	for (int format = TIME_FORMAT_ISO; format < TIME_FORMAT_SYSLOG; format++)
		if (log_time_scan(text, format, rules, time) == text.size)
			return true;
	for (size_t i = 0; i < sizeof(value_formats) / sizeof(value_formats[0]); i++)
		if (scan_format(text, value_formats[i], rules, time) == text.size)
			return true;

	/* KQL's spellings, unless they are a plain number or put the month first by mere convention. */
	Scanner start = scanner_of_trimmed(text);
	int ignored;

	if (take_numbered_date(&start, &ignored, &ignored, &ignored))
		return false;
	start = scanner_of_trimmed(text);
	scan_while(&start, ascii_is_digit);
	*time = (LogTime){0};
	return !scan_done(&start) && scan_peek(&start) != ':' &&
		   datetime_read(text, &time->ticks, &time->has_zone) == DATETIME_OK;
}

bool
log_time_read_unix(ByteSpan text, LogTime *time)
{
	Scanner scanner = scanner_of(text);
	ByteSpan whole = scan_while(&scanner, ascii_is_digit);
	ByteSpan fraction =
		scan_byte(&scanner, '.') ? scan_while(&scanner, ascii_is_digit) : span_of(NULL, 0);
	int exponent = 0;

	if (scan_byte(&scanner, 'e') || scan_byte(&scanner, 'E'))
	{
		scan_byte(&scanner, '+');
		if (!take_number(&scanner, 1, 2, &exponent))
			return false;
	}

	size_t digits = whole.size + exponent;

	if (!scan_done(&scanner) || whole.size == 0 || digits > 19)
		return false;

	/* Seconds have up to 11 digits; each smaller unit adds three. */
	size_t second_digits = digits <= 11 ? digits : 9 + digits % 3;
	int64_t ticks = 0;

	for (size_t i = 0; i < second_digits + TICK_DIGITS; i++)
	{
		uint8_t digit = '0';

		if (i < whole.size + fraction.size)
			digit = i < whole.size ? whole.data[i] : fraction.data[i - whole.size];
		ticks = ticks * 10 + (digit - '0');
	}
	*time = (LogTime){.ticks = DATETIME_UNIX_EPOCH + ticks, .has_zone = true};
	return true;
}

bool
log_time_is_plausible(const LogTime *time)
{
	int64_t seconds = (time->ticks - DATETIME_UNIX_EPOCH) / TICKS_PER_SECOND;

	return seconds >= INT64_C(1000000000) && seconds < INT64_C(2500000000);
}

DayMonthOrder
log_time_find_order(ByteSpan text)
{
	bool seen[3] = {false};

	text.size = text.size < ORDER_SAMPLE_SIZE ? text.size : ORDER_SAMPLE_SIZE;
	for (size_t at = 0; at < text.size; at++)
	{
		if (!ascii_is_digit(text.data[at]) ||
			(at > 0 && (text.data[at - 1] == '/' || ascii_is_letter(text.data[at - 1]))))
			continue;

		Scanner scanner = {text.data + at, text.data + text.size};
		int first;
		int second;
		int year;

		if (take_numbered_date(&scanner, &first, &second, &year) && first <= 31 && second <= 31)
		{
			seen[DATE_DAY_FIRST] |= first > 12 && second <= 12;
			seen[DATE_MONTH_FIRST] |= second > 12 && first <= 12;
		}

		/* The middle of a path or an id is no date. */
		while (at < text.size && (ascii_is_digit(text.data[at]) || text.data[at] == '/' ||
								  text.data[at] == '-' || ascii_is_letter(text.data[at])))
			at++;
	}
	if (seen[DATE_DAY_FIRST] == seen[DATE_MONTH_FIRST])
		return DATE_ORDER_UNKNOWN;
	return seen[DATE_DAY_FIRST] ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
}

bool
log_time_format_is_valid(const char *format)
{
	for (const char *at = strchr(format, '%'); at != NULL; at = strchr(at + 2, '%'))
		if (at[1] == '\0' || strchr("YymbBdeaADHIMSfpTzZs%", at[1]) == NULL)
			return false;
	return strchr(format, '%') != NULL && strlen(format) < TIME_FORMAT_SIZE;
}
