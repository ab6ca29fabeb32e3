/*
 * shape_format.h - what the writer and the readers of shapes agree on.
 *
 * A shape is literal text with gaps. A gap holds the value of one of the shape's slots, or of
 * another column in the same row. The literal before a gap ends with a separator or starts the
 * text, and the one after it begins with a separator or ends the text. So no term, and no UTF-8
 * character, crosses the edge of a gap. Separators here are the ASCII bytes that are neither
 * letters nor digits, which makes shapes independent of the Unicode tables.
 *
 * Descriptor: the number of shapes; the code that stands for null plus one, or 0; a code stream
 * with each row's shape; the referred columns, counted, each with its number and alphabet; a bloom
 * of the terms in the indexed slots; a text list of outlines; and a text list of details.
 *
 * An outline has what most searches need: the number of gaps, the sizes of the first and the last
 * literal, a bit for each referred column in use, the alphabets of the indexed and of the other
 * slots, and then all literals joined.
 *
 * A detail has the number of slots; for each gap the size of the literal before it and its source
 * (a slot's number, or the number of slots plus that of a reference); and, if there are slots, the
 * shape's number of rows in each block and for each slot its slot_form, its alphabet, a
 * NumberFormat with the least number and the distance to the greatest if it has numbers, and a
 * sequence or a lexicon.
 */
#pragma once

#include "core/base/bytes.h"

#define MAX_SHAPES 256
#define MAX_SHAPE_GAPS 256
#define MAX_SHAPE_SLOTS 96
#define MAX_SHAPE_REFERENCES 16

typedef enum SlotKind
{
	SLOT_NUMBERS,
	SLOT_TEXTS,
	SLOT_LONG_TEXTS, /* indexed also by place_of_rank */
	SLOT_LEXICON,
} SlotKind;

static inline uint32_t
slot_form(SlotKind kind, bool is_indexed)
{
	return 2 * kind + is_indexed;
}

#define RANKS_PER_PLACE 8

static inline uint32_t
place_of_rank(uint32_t rank)
{
	return 1 + rank / RANKS_PER_PLACE;
}

/* A digit's value; 10 to 35 for a letter; 36 beyond ASCII; or SEPARATOR_CLASS. */
#define SEPARATOR_CLASS 37
extern const uint8_t shape_byte_classes[256];

static inline bool
is_shape_separator(uint8_t byte)
{
	return shape_byte_classes[byte] == SEPARATOR_CLASS;
}

/* Where the run of term bytes from `at` on ends. */
static inline size_t
shape_term_end(ByteSpan text, size_t at)
{
	while (at < text.size && !is_shape_separator(text.data[at]))
		at++;
	return at;
}

static inline size_t
shape_term_start(ByteSpan text, size_t at)
{
	while (at < text.size && is_shape_separator(text.data[at]))
		at++;
	return at;
}

/* The characters that occur in some text: a bit for each digit and, case aside, each letter. */
typedef uint64_t Alphabet;

#define ALPHABET_DIGITS ((Alphabet) 0x3ff)
#define ALPHABET_HEX_DIGITS ((Alphabet) 0xffff)
#define ALPHABET_BEYOND_ASCII ((Alphabet) 1 << 36)

Alphabet alphabet_of(ByteSpan text);

/* Characters beyond ASCII may fold into it, so they prove nothing on either side. */
static inline bool
alphabet_may_hold(Alphabet text, Alphabet needle)
{
	return text != 0 &&
		   ((text & ALPHABET_BEYOND_ASCII) != 0 || (needle & ~ALPHABET_BEYOND_ASCII & ~text) == 0);
}
