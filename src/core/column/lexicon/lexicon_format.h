/*
 * lexicon_format.h - free text as its distinct tokens, each text as a string of their codes, and
 * for each word the texts that have it.
 *
 * A token is a word, which is a longest run of letters, digits and bytes beyond ASCII, or a longest
 * run of other bytes. One space between two words is left out.
 *
 * Texts that repeat whole passages, as stack traces do, come out of zstd much faster than token by
 * token. They are stored verbatim, and the rest serves as their index.
 *
 * Descriptor: the CodeSpace; the number of tokens; a part with the kind, the size and the number of
 * tokens of each group; a part with the tokens, joined in order of code; a text list with each
 * text or its codes; twice the grain, plus one if verbatim; and a text list with each token's
 * postings.
 *
 * Frequent tokens get the short codes. Among codes of one length, tokens are grouped by kind and
 * size, so that they need no offsets. A group of ASCII words is sorted by token_order.
 */
#pragma once

#include "core/column/kernels/bitpack.h"
#include "core/text/term.h"

#define TOKEN_SIZE_BITS 12
#define TOKEN_NUMBER_BITS 19
#define MAX_TOKEN_SIZE ((1U << TOKEN_SIZE_BITS) - 1)
#define MAX_DISTINCT_TOKENS (1U << TOKEN_NUMBER_BITS)
#define MAX_LEXICON_TEXT_SIZE ((size_t) 4 << 20)
#define MAX_CODE_SIZE 3

typedef enum TokenKind
{
	TOKEN_WORD,
	TOKEN_WIDE_WORD, /* beyond ASCII, so that it may hold several terms */
	TOKEN_SEPARATORS,
} TokenKind;

/* A code's first byte tells its length: these are the least first bytes of the longer codes. */
typedef struct CodeSpace
{
	uint32_t two_bytes;
	uint32_t three_bytes;
} CodeSpace;

static inline uint32_t
first_three_byte_code(CodeSpace space)
{
	return space.two_bytes + (space.three_bytes - space.two_bytes) * 256;
}

/* Without a branch, since the lengths of codes follow no pattern. */
static inline uint32_t
next_code(CodeSpace space, const uint8_t **at)
{
	uint32_t bytes = load_u32(*at);
	uint32_t first = bytes & 0xff;
	uint32_t two = space.two_bytes + ((first - space.two_bytes) << 8) + (bytes >> 8 & 0xff);
	uint32_t three =
		first_three_byte_code(space) + ((first - space.three_bytes) << 16) + (bytes >> 8 & 0xffff);
	uint32_t has_two = first >= space.two_bytes;
	uint32_t has_three = first >= space.three_bytes;

	*at += 1 + has_two + has_three;
	return first + (-has_two & (two - first)) + (-has_three & (three - two));
}

#define TOKEN_ORDER_BITS 16

/* Equal for words that differ only in case. */
static inline uint32_t
token_order(ByteSpan word)
{
	return term_hash(word) >> (64 - TOKEN_ORDER_BITS);
}

/* A place is 2^grain texts: one, or as many as a word of a RowSet has. */
#define COARSE_GRAIN 6

static inline uint32_t
place_count_of(uint32_t text_count, uint32_t grain)
{
	return (text_count + (1U << grain) - 1) >> grain;
}

/*
 * Postings are the gaps between the places that have a word, in Rice's code. They start with a
 * shift. Each gap is then as many zero bits as it has above the shift, a one, and its lower bits.
 * With a shift of 0 that is a bitmap, and it starts at the second byte.
 */
#define POSTINGS_SHIFT_BITS 5
#define MAX_POSTINGS_SHIFT 17

static inline uint32_t
postings_first_bit(uint32_t shift)
{
	return shift > 0 ? POSTINGS_SHIFT_BITS : 8;
}
