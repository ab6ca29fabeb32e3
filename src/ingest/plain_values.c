#include "ingest/plain_values.h"

#include "core/text/scanner.h"
#include "core/time/datetime.h"

#define MAX_SAFE_DIGITS 18
#define MAX_FRACTION_DIGITS 9

bool
plain_integer(ByteSpan text, int64_t max, int64_t *value)
{
	bool is_negative = text.size > 0 && text.data[0] == '-';
	size_t digits = text.size - is_negative;
	int64_t magnitude = 0;

	if (digits == 0 || digits > MAX_SAFE_DIGITS)
		return false;
	for (size_t at = is_negative; at < text.size; at++)
	{
		if (!ascii_is_digit(text.data[at]))
			return false;
		magnitude = magnitude * 10 + (text.data[at] - '0');
	}
	*value = is_negative ? -magnitude : magnitude;
	return magnitude - is_negative <= max;
}

/* The server takes offsets under 16 hours: +hh, +hhmm or +hh:mm. */
static bool
is_plain_offset(const uint8_t *text, size_t size)
{
	return (size == 3 || size == 5 || (size == 6 && text[3] == ':')) &&
		   (text[0] == '+' || text[0] == '-') && ascii_is_digit(text[1]) &&
		   ascii_is_digit(text[2]) && memcmp(text + 1, "16", 2) < 0 &&
		   ascii_is_digit(text[size - 2]) && ascii_is_digit(text[size - 1]);
}

bool
plain_timestamp(ByteSpan text, int64_t *timestamp, PlainZone *zone)
{
	static const uint8_t shape[] = "0000-00-00T00:00:00";
	size_t at = 0;

	if (text.size < sizeof(shape) - 1)
		return false;
	for (; at < sizeof(shape) - 1; at++)
		if (shape[at] == '0'
				? !ascii_is_digit(text.data[at])
				: text.data[at] != shape[at] && !(shape[at] == 'T' && text.data[at] == ' '))
			return false;
	if (at + 1 < text.size && text.data[at] == '.' && ascii_is_digit(text.data[at + 1]))
		for (at++; at < text.size && at < sizeof(shape) + MAX_FRACTION_DIGITS &&
				   ascii_is_digit(text.data[at]);)
			at++;

	if (at == text.size)
		*zone = PLAIN_ZONE_NONE;
	else if (at + 1 == text.size && text.data[at] == 'Z')
		*zone = PLAIN_ZONE_UTC;
	else if (is_plain_offset(text.data + at, text.size - at))
		*zone = PLAIN_ZONE_OFFSET;
	else
		return false;

	const int64_t half = TICKS_PER_MICROSECOND / 2;
	int64_t ticks;

	/* The server rounds in floating point, so only it knows which way a half goes. */
	if (!datetime_parse(text, &ticks) || ticks % TICKS_PER_MICROSECOND == half)
		return false;
	*timestamp = datetime_to_timestamp(ticks + half);
	return true;
}
