/*
 * guid.h - reads a guid: 32 hex digits, with or without the four hyphens and braces.
 */
#pragma once

#include "core/text/scanner.h"

#define GUID_SIZE 16

static inline bool
guid_has_hyphen_before(int byte)
{
	return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

static inline bool
guid_parse(ByteSpan text, uint8_t guid[GUID_SIZE])
{
	Scanner scanner = scanner_of_trimmed(text);
	bool has_braces = scan_byte(&scanner, '{');
	int hyphens = 0;

	for (int i = 0; i < GUID_SIZE; i++)
	{
		if (guid_has_hyphen_before(i))
			hyphens += scan_byte(&scanner, '-');

		ByteSpan rest = scan_rest(&scanner);

		if (rest.size < 2 || !ascii_is_hex_digit(rest.data[0]) || !ascii_is_hex_digit(rest.data[1]))
			return false;
		guid[i] = hex_digit_value(rest.data[0]) << 4 | hex_digit_value(rest.data[1]);
		scanner.at += 2;
	}
	return hyphens % 4 == 0 && (!has_braces || scan_byte(&scanner, '}')) && scan_done(&scanner);
}
