/*
 * word_stream.h - a 64-bit word for each row, with access by position.
 *
 * Reals that are exact decimals are first scaled to integers. Then a word is
 * base + factor * offset, where base is the least word and factor divides all differences.
 *
 * Descriptor: the scale (0 for none, else 1 + the decimal places), base (zigzag), factor, the
 * layout, and what that has:
 *   flat    a width, and a part with the packed offsets
 *   frames  a part with a WordFrame for each FRAME_ROWS rows, and a part with their packed rests
 *   planes  whether offsets are stored as zigzag differences, the number of bytes in the largest,
 *           and segments: for each block, one with all first bytes, one with all second bytes, ...
 */
#pragma once

#include "core/column/encoding/segments.h"

#define FRAME_ROWS 256
#define MAX_DECIMAL_PLACES 12

typedef enum WordLayout
{
	WORDS_FLAT,
	WORDS_FRAMES,
	WORDS_PLANES,
} WordLayout;

/* Offset i of the frame is start + slope * i + rest i, wrapping. */
typedef struct __attribute__((packed)) WordFrame
{
	uint64_t start;
	int64_t slope;
	uint32_t position : 24; /* of the rests, in bytes */
	uint32_t width : 8;
} WordFrame;

extern const double word_scales[MAX_DECIMAL_PLACES + 1];

static inline uint64_t
zigzag_encode(uint64_t word)
{
	return word << 1 ^ -(word >> 63);
}

static inline uint64_t
zigzag_decode(uint64_t word)
{
	return word >> 1 ^ -(word & 1);
}

static inline int64_t
real_from_scaled(int64_t scaled, uint32_t places)
{
	double real = (double) scaled / word_scales[places];
	int64_t bits;

	memcpy(&bits, &real, sizeof(bits));
	return bits;
}

/* There is at least one word. */
void word_stream_write(StripeOutput *out, const int64_t *words, uint32_t count, bool are_reals);

typedef struct WordStream
{
	uint32_t count;
	WordLayout layout;
	uint32_t scale;
	uint32_t width; /* in bits when flat, in bytes for planes */
	uint64_t base;
	uint64_t factor;
	union
	{
		struct
		{
			Part frames;
			Part packed;
		};
		struct
		{
			Segments planes;
			bool has_differences;
			uint32_t decoded_block;
			uint64_t *decoded;
		};
	};
} WordStream;

void word_stream_open(WordStream *stream, StripeInput *in, Descriptor *descriptor, uint32_t count);
bool word_stream_read(WordStream *stream, StripeInput *in, RowList rows, uint64_t *words);

/* Whether the values rise with their offsets, and in equal steps. */
static inline bool
word_stream_is_linear(const WordStream *stream, ValueKind kind)
{
	return kind != VALUE_REAL || stream->scale > 0;
}

/* For a linear stream: those of the offsets up to `largest` whose order keys are in a range. */
KeyRange word_stream_offsets_in(const WordStream *stream, KeyRange keys, uint32_t largest);

/* For offsets that fit. */
bool word_stream_read_offsets(WordStream *stream, StripeInput *in, RowList rows, uint32_t *offsets);

void word_stream_offset_words(const WordStream *stream, const uint32_t *offsets, uint32_t count,
							  uint64_t *words);
