/*
 * tokenizer.h - cuts texts into tokens, and numbers those in the order in which they first occur.
 */
#pragma once

#include "core/base/arena.h"
#include "core/column/kernels/bitpack.h"
#include "core/column/lexicon/lexicon_format.h"

typedef struct TokenizedTexts
{
	ByteSpan *tokens; /* the distinct ones, inside the texts */
	uint32_t *counts;
	uint32_t token_count;
	size_t token_bytes;

	uint8_t *numbers; /* of all the texts' tokens, in MAX_CODE_SIZE bytes each */
	uint32_t *ends;   /* for each text, the index behind its last number */
} TokenizedTexts;

static inline uint32_t
token_number_at(const uint8_t *numbers, size_t index)
{
	return load_u32(numbers + MAX_CODE_SIZE * index) & 0xffffff;
}

/*
 * False if the texts are past a limit, or their distinct tokens head for over `size_limit` bytes.
 */
bool tokenize_texts(const ByteSpan *texts, uint32_t count, size_t size_limit, Arena *arena,
					TokenizedTexts *result);
