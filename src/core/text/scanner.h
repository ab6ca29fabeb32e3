/*
 * scanner.h - a cursor for small parsers, as of numbers, times and URLs. Nothing reads past the
 * end.
 */
#pragma once

#include "core/text/symbol.h"

typedef struct Scanner
{
	const uint8_t *at;
	const uint8_t *end;
} Scanner;

static inline bool
ascii_is_digit(uint8_t byte)
{
	return (uint8_t) (byte - '0') < 10;
}

static inline bool
ascii_is_hex_digit(uint8_t byte)
{
	return ascii_is_digit(byte) || (uint8_t) ((byte | 0x20) - 'a') < 6;
}

static inline uint8_t
hex_digit_value(uint8_t digit)
{
	return (digit & 0xf) + (ascii_is_digit(digit) ? 0 : 9);
}

static inline bool
ascii_is_letter(uint8_t byte)
{
	return (uint8_t) ((byte | 0x20) - 'a') < 26;
}

static inline bool
ascii_is_space(uint8_t byte)
{
	return byte == ' ' || (uint8_t) (byte - '\t') < 5;
}

/* Whether `text` is `word`, which is in small letters, in any case. */
static inline bool
span_spells(ByteSpan text, const char *word)
{
	for (size_t i = 0; i < text.size; i++)
		if (word[i] == '\0' || ascii_fold(text.data[i]) != (uint8_t) word[i])
			return false;
	return word[text.size] == '\0';
}

static inline Scanner
scanner_of(ByteSpan text)
{
	return (Scanner){text.data, text.size > 0 ? text.data + text.size : text.data};
}

static inline bool
scan_done(const Scanner *scanner)
{
	return scanner->at == scanner->end;
}

static inline ByteSpan
scan_rest(const Scanner *scanner)
{
	return span_of(scanner->at, scanner->end - scanner->at);
}

/* 0 at the end. */
static inline uint8_t
scan_peek(const Scanner *scanner)
{
	return scan_done(scanner) ? 0 : *scanner->at;
}

static inline bool
scan_byte(Scanner *scanner, uint8_t byte)
{
	if (scan_done(scanner) || *scanner->at != byte)
		return false;
	scanner->at++;
	return true;
}

static inline bool
scan_string(Scanner *scanner, const char *string)
{
	size_t size = strlen(string);

	if (scan_rest(scanner).size < size || memcmp(scanner->at, string, size) != 0)
		return false;
	scanner->at += size;
	return true;
}

static inline ByteSpan
scan_while(Scanner *scanner, bool (*belongs)(uint8_t))
{
	const uint8_t *start = scanner->at;

	while (!scan_done(scanner) && belongs(*scanner->at))
		scanner->at++;
	return span_of(start, scanner->at - start);
}

static inline bool
scan_spaces(Scanner *scanner)
{
	return scan_while(scanner, ascii_is_space).size > 0;
}

/* Leaves out the white space at both ends. */
static inline Scanner
scanner_of_trimmed(ByteSpan text)
{
	Scanner scanner = scanner_of(text);

	scan_spaces(&scanner);
	while (!scan_done(&scanner) && ascii_is_space(scanner.end[-1]))
		scanner.end--;
	return scanner;
}

static inline ByteSpan
span_trimmed(ByteSpan text)
{
	Scanner scanner = scanner_of_trimmed(text);

	return scan_rest(&scanner);
}

/* Takes an optional sign; true for a minus. */
static inline bool
scan_sign(Scanner *scanner)
{
	return !scan_byte(scanner, '+') && scan_byte(scanner, '-');
}

/* Takes up to max_digits digits (at most 19), and returns how many. */
static inline int
scan_digits(Scanner *scanner, int max_digits, uint64_t *value)
{
	uint64_t sum = 0;
	int count = 0;

	for (; count < max_digits && ascii_is_digit(scan_peek(scanner)); count++)
		sum = sum * 10 + (*scanner->at++ - '0');
	*value = sum;
	return count;
}

/* Takes all digits of a fraction, and keeps `places` places of it. False without a digit. */
static inline bool
scan_fraction(Scanner *scanner, int places, uint64_t *value)
{
	int count = scan_digits(scanner, places, value);

	for (int i = count; i < places; i++)
		*value *= 10;
	scan_while(scanner, ascii_is_digit);
	return count > 0;
}
