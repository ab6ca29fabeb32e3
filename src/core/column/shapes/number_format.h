/*
 * number_format.h - terms that are a number between a fixed prefix and suffix, such as 007, 0x1f,
 * 250ms or node12.
 *
 * Descriptor: the radix, the least number of digits, and the sizes and bytes of the two affixes.
 */
#pragma once

#include "core/column/encoding/input.h"
#include "core/column/encoding/output.h"
#include "core/column/shapes/shape_format.h"

#define MAX_AFFIX_SIZE 16
#define MAX_NUMBER_DIGITS 24
#define NUMBER_TEXT_ROOM (2 * MAX_AFFIX_SIZE + MAX_NUMBER_DIGITS)

typedef enum Radix
{
	RADIX_DECIMAL,
	RADIX_LOWER_HEX,
	RADIX_UPPER_HEX,
} Radix;

typedef struct NumberFormat
{
	Radix radix;
	uint32_t least_digits; /* zeros fill up to it */
	ByteSpan prefix;
	ByteSpan suffix;
} NumberFormat;

/* Finds a format that gives back each of the texts exactly, and their numbers. */
bool number_format_find(NumberFormat *format, const ByteSpan *texts, uint32_t count,
						uint64_t *numbers);

/* False unless the text is just how the format prints some number. */
bool number_format_parse(const NumberFormat *format, ByteSpan text, uint64_t *number);

/* `room` has NUMBER_TEXT_ROOM bytes for each number. */
void number_format_print(const NumberFormat *format, const uint64_t *numbers, uint32_t count,
						 uint8_t *room, ByteSpan *texts);

/* Turns numbers into the sizes of their texts. */
void number_format_measure(const NumberFormat *format, uint64_t *numbers, uint32_t count);

Alphabet number_format_alphabet(const NumberFormat *format);

void number_format_write(StripeOutput *out, const NumberFormat *format);
void number_format_open(NumberFormat *format, Descriptor *descriptor);
