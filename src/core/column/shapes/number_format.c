#include "core/column/shapes/number_format.h"

#include "core/column/encoding/text_table.h"

/* More digits might not fit a word. */
#define MOST_DECIMAL_DIGITS 19
#define MOST_HEX_DIGITS 16

static inline bool
parse_digits(Radix radix, const uint8_t *digits, size_t count, uint64_t *number)
{
	uint64_t value = 0;
	bool is_wrong = false;

	if (count > (radix == RADIX_DECIMAL ? MOST_DECIMAL_DIGITS : MOST_HEX_DIGITS))
		return false;
	if (radix == RADIX_DECIMAL)
		for (size_t i = 0; i < count; i++)
		{
			uint8_t digit = digits[i] - '0';

			is_wrong |= digit > 9;
			value = value * 10 + digit;
		}
	else
		for (size_t i = 0, other_case = radix == RADIX_LOWER_HEX ? 'A' : 'a'; i < count; i++)
		{
			uint8_t digit = shape_byte_classes[digits[i]];

			is_wrong |= (digit > 15) | ((uint8_t) (digits[i] - other_case) < 6);
			value = value << 4 | digit;
		}
	*number = value;
	return !is_wrong;
}

static inline bool
parse_text(const NumberFormat *format, ByteSpan text, uint64_t *number)
{
	ByteSpan prefix = format->prefix;
	ByteSpan suffix = format->suffix;

	if (text.size < prefix.size + format->least_digits + suffix.size ||
		!short_bytes_equal(text.data, prefix.data, prefix.size) ||
		!short_bytes_equal(text.data + text.size - suffix.size, suffix.data, suffix.size))
		return false;

	const uint8_t *digits = text.data + prefix.size;
	size_t count = text.size - prefix.size - suffix.size;

	return parse_digits(format->radix, digits, count, number) &&
		   (count == format->least_digits || digits[0] != '0');
}

bool
number_format_parse(const NumberFormat *format, ByteSpan text, uint64_t *number)
{
	return parse_text(format, text, number);
}

static bool
try_format(NumberFormat *format, const ByteSpan *texts, uint32_t count, size_t shortest,
		   uint64_t *numbers)
{
	size_t affixes = format->prefix.size + format->suffix.size;

	if (shortest <= affixes || format->prefix.size > MAX_AFFIX_SIZE ||
		format->suffix.size > MAX_AFFIX_SIZE)
		return false;
	format->least_digits = shortest - affixes;
	for (uint32_t i = 0; i < count; i++)
	{
		prefetch_ahead(texts, i, count);
		if (!parse_text(format, texts[i], &numbers[i]))
			return false;
	}
	return true;
}

static bool
is_letter(uint8_t byte)
{
	return shape_byte_classes[byte] >= 10 && shape_byte_classes[byte] < 36;
}

bool
number_format_find(NumberFormat *format, const ByteSpan *texts, uint32_t count, uint64_t *numbers)
{
	ByteSpan first = texts[0];
	size_t shortest = first.size;
	size_t start = 0;
	size_t end = first.size;

	for (uint32_t i = 1; i < count; i++)
		shortest = texts[i].size < shortest ? texts[i].size : shortest;
	while (start < end && is_letter(first.data[start]))
		start++;
	while (end > start && is_letter(first.data[end - 1]))
		end--;
	*format = (NumberFormat){RADIX_DECIMAL, 0, span_of(first.data, start),
							 span_of(first.data + end, first.size - end)};
	if (try_format(format, texts, count, shortest, numbers))
		return true;
	format->prefix.size = first.size > 2 && memcmp(first.data, "0x", 2) == 0 ? 2 : 0;
	format->suffix.size = 0;
	format->radix = RADIX_LOWER_HEX;
	if (try_format(format, texts, count, shortest, numbers))
		return true;
	format->radix = RADIX_UPPER_HEX;
	return try_format(format, texts, count, shortest, numbers);
}

/* Eight decimal digits of a number below 10^8, the first in the lowest byte, as values. */
static inline uint64_t
spread_decimal(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t) (number % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fU;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fU;

	return tens | (twos - 10 * tens) << 8;
}

/* These write backwards from `end` and return how many digits count. */
static inline size_t
print_decimal(uint64_t number, uint8_t *end)
{
	for (size_t count = 8;; count += 8, number /= 100000000)
	{
		uint64_t digits = spread_decimal(number < 100000000 ? number : number % 100000000);
		uint64_t text = digits | 0x3030303030303030U;

		memcpy(end - count, &text, 8);
		if (number < 100000000)
			return count - __builtin_ctzll(digits | (uint64_t) 1 << 56) / 8;
	}
}

static inline size_t
print_hex(uint64_t number, const char *digits, uint8_t *end)
{
	size_t count = (64 - __builtin_clzll(number | 1) + 3) / 4;

	for (size_t i = 0; i < count; i++, number >>= 4)
		*--end = digits[number & 15];
	return count;
}

void
number_format_print(const NumberFormat *format, const uint64_t *numbers, uint32_t count,
					uint8_t *room, ByteSpan *texts)
{
	const char *hex_digits =
		format->radix == RADIX_LOWER_HEX ? "0123456789abcdef" : "0123456789ABCDEF";
	NumberFormat local = *format;

	for (uint32_t i = 0; i < count; i++, room += NUMBER_TEXT_ROOM)
	{
		uint8_t *end = room + MAX_AFFIX_SIZE + MAX_NUMBER_DIGITS;

		memset(end - MAX_NUMBER_DIGITS, '0', MAX_NUMBER_DIGITS);

		size_t digits = local.radix == RADIX_DECIMAL ? print_decimal(numbers[i], end)
													 : print_hex(numbers[i], hex_digits, end);
		uint8_t *start = end - (digits > local.least_digits ? digits : local.least_digits);

		if (local.prefix.size > 0)
			start = memcpy(start - local.prefix.size, local.prefix.data, local.prefix.size);
		if (local.suffix.size > 0)
			memcpy(end, local.suffix.data, local.suffix.size);
		texts[i] = span_of(start, end - start + local.suffix.size);
	}
}

void
number_format_measure(const NumberFormat *format, uint64_t *numbers, uint32_t count)
{
	uint64_t powers_of_ten[MOST_DECIMAL_DIGITS + 1] = {1};
	size_t affixes = format->prefix.size + format->suffix.size;
	size_t least = format->least_digits;
	bool is_decimal = format->radix == RADIX_DECIMAL;

	for (int i = 1; i <= MOST_DECIMAL_DIGITS; i++)
		powers_of_ten[i] = 10 * powers_of_ten[i - 1];
	for (uint32_t i = 0; i < count; i++)
	{
		size_t bits = 64 - __builtin_clzll(numbers[i] | 1);
		size_t guess = bits * 1233 >> 12; /* times log10(2): right, or one too few */
		size_t digits = is_decimal ? guess + (numbers[i] >= powers_of_ten[guess]) : (bits + 3) / 4;

		numbers[i] = affixes + (digits > least ? digits : least);
	}
}

Alphabet
number_format_alphabet(const NumberFormat *format)
{
	return (format->radix == RADIX_DECIMAL ? ALPHABET_DIGITS : ALPHABET_HEX_DIGITS) |
		   alphabet_of(format->prefix) | alphabet_of(format->suffix);
}

void
number_format_write(StripeOutput *out, const NumberFormat *format)
{
	output_number(out, format->radix);
	output_number(out, format->least_digits);
	output_number(out, format->prefix.size);
	bytes_append(out->descriptor, format->prefix.data, format->prefix.size);
	output_number(out, format->suffix.size);
	bytes_append(out->descriptor, format->suffix.data, format->suffix.size);
}

void
number_format_open(NumberFormat *format, Descriptor *descriptor)
{
	format->radix = descriptor_number(descriptor, RADIX_UPPER_HEX);
	format->least_digits = descriptor_number(descriptor, MAX_NUMBER_DIGITS);
	format->prefix = descriptor_bytes(descriptor, descriptor_number(descriptor, MAX_AFFIX_SIZE));
	format->suffix = descriptor_bytes(descriptor, descriptor_number(descriptor, MAX_AFFIX_SIZE));
	descriptor_require(descriptor, format->least_digits > 0);
}
