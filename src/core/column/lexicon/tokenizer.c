#include "core/column/lexicon/tokenizer.h"

#include "core/base/hash.h"
#include "core/column/encoding/text_table.h"
#include "core/column/kernels/select.h"

#define MOST_OCCURRENCES (1U << 24)
#define FIRST_SLOT_COUNT 1024
#define STEP 64

typedef struct TokenSlot
{
	uint64_t head; /* the first eight bytes, which for most tokens is all */
	uint32_t count;
	uint32_t size : TOKEN_SIZE_BITS; /* 0 in a free slot */
	uint32_t number : TOKEN_NUMBER_BITS;
} TokenSlot;

typedef struct Tokenizer
{
	TokenizedTexts *result;
	Arena *arena;
	TokenSlot *slots;
	uint32_t slot_mask;
	uint32_t occurrences;
	uint8_t *padded; /* a copy of the current text, with zeros behind it */
} Tokenizer;

static inline uint32_t
hash_token(uint64_t head, const uint8_t *token, size_t size)
{
	return size <= 8 ? hash_word(head) : hash_span(span_of(token, size));
}

static void
grow_slots(Tokenizer *tokenizer)
{
	uint32_t mask = 4 * tokenizer->slot_mask + 3;
	TokenSlot *slots = ARENA_ZEROS(tokenizer->arena, TokenSlot, mask + 1);

	for (uint32_t i = 0; i <= tokenizer->slot_mask; i++)
	{
		TokenSlot slot = tokenizer->slots[i];

		if (slot.size == 0)
			continue;

		uint32_t at = hash_token(slot.head, tokenizer->result->tokens[slot.number].data, slot.size);

		while (slots[at & mask].size != 0)
			at++;
		slots[at & mask] = slot;
	}
	tokenizer->slots = slots;
	tokenizer->slot_mask = mask;
}

static __attribute__((noinline)) uint32_t
add_distinct(Tokenizer *tokenizer, TokenSlot *slot, uint64_t head, ByteSpan token)
{
	TokenizedTexts *result = tokenizer->result;
	uint32_t number = result->token_count++;

	*slot = (TokenSlot){head, 1, token.size, number};
	result->tokens[number] = token;
	result->token_bytes += token.size;
	if (number > tokenizer->slot_mask / 2)
		grow_slots(tokenizer);
	return number;
}

static inline __attribute__((always_inline)) uint32_t
number_token(Tokenizer *tokenizer, ByteSpan token, const uint8_t *padded)
{
	uint64_t head = load_u64(padded) & UINT64_MAX >> (64 - 8 * (token.size < 8 ? token.size : 8));

	for (uint32_t at = hash_token(head, padded, token.size);; at++)
	{
		TokenSlot *slot = &tokenizer->slots[at & tokenizer->slot_mask];

		if (slot->head == head && slot->size == token.size &&
			(token.size <= 8 ||
			 short_bytes_equal(tokenizer->result->tokens[slot->number].data, padded, token.size)))
		{
			slot->count++;
			return slot->number;
		}
		if (slot->size == 0)
			return add_distinct(tokenizer, slot, head, token);
	}
}

static inline __attribute__((always_inline)) bool
add_token(Tokenizer *tokenizer, ByteSpan text, size_t start, size_t end)
{
	if (end - start > MAX_TOKEN_SIZE || tokenizer->result->token_count == MAX_DISTINCT_TOKENS)
		return false;

	uint32_t number =
		number_token(tokenizer, span_part(text, start, end), tokenizer->padded + start);

	memcpy(tokenizer->result->numbers + (size_t) MAX_CODE_SIZE * tokenizer->occurrences++, &number,
		   sizeof(number));
	return true;
}

static bool
add_text(Tokenizer *tokenizer, ByteSpan text)
{
	uint8_t *padded = tokenizer->padded;
	uint64_t last_is_word = 0;
	size_t start = 0;

	if (text.size == 0)
		return true;
	if (text.size > MOST_OCCURRENCES - tokenizer->occurrences)
		return false;
	memcpy(padded, text.data, text.size);
	memset(padded + text.size, 0, STEP);
	for (size_t step = 0; step < text.size; step += STEP)
	{
		uint64_t words = select_term_bytes(padded + step);
		uint64_t edges = (words ^ (words << 1 | last_is_word)) & UINT64_MAX << (step == 0);

		last_is_word = words >> 63;
		for (; edges != 0; edges &= edges - 1)
		{
			size_t end = step + __builtin_ctzll(edges);

			if (end == text.size)
				break;
			if (!(end - start == 1 && padded[start] == ' ' && start > 0) &&
				!add_token(tokenizer, text, start, end))
				return false;
			start = end;
		}
	}
	return add_token(tokenizer, text, start, text.size);
}

bool
tokenize_texts(const ByteSpan *texts, uint32_t count, size_t size_limit, Arena *arena,
			   TokenizedTexts *result)
{
	size_t total = 0;
	size_t longest = 0;

	for (uint32_t i = 0; i < count; i++)
	{
		total += texts[i].size;
		longest = texts[i].size > longest ? texts[i].size : longest;
	}
	if (longest > MAX_LEXICON_TEXT_SIZE)
		return false;

	/* Most of this room stays untouched, and so costs nothing. */
	size_t most_tokens = total < MOST_OCCURRENCES ? total : MOST_OCCURRENCES;
	size_t most_distinct = total < MAX_DISTINCT_TOKENS ? total : MAX_DISTINCT_TOKENS;
	Tokenizer tokenizer = {.result = result,
						   .arena = arena,
						   .slots = ARENA_ZEROS(arena, TokenSlot, FIRST_SLOT_COUNT),
						   .slot_mask = FIRST_SLOT_COUNT - 1,
						   .padded = arena_alloc(arena, longest + STEP)};
	size_t done = 0;

	*result = (TokenizedTexts){
		.tokens = ARENA_ARRAY(arena, ByteSpan, most_distinct),
		.numbers = arena_alloc(arena, MAX_CODE_SIZE * most_tokens + sizeof(uint32_t)),
		.ends = ARENA_ARRAY(arena, uint32_t, count)};
	for (uint32_t i = 0; i < count; i++)
	{
		prefetch_ahead(texts, i, count);
		done += texts[i].size;

		/* Ids keep coming at one rate, whereas new words get rarer. */
		if (!add_text(&tokenizer, texts[i]) ||
			result->token_bytes > size_limit / 16 + size_limit / 2 * done / (total + 1))
			return false;
		result->ends[i] = tokenizer.occurrences;
		arena->allocator.check_interrupts();
	}
	result->counts = ARENA_ARRAY(arena, uint32_t, result->token_count);
	for (uint32_t i = 0; i <= tokenizer.slot_mask; i++)
		if (tokenizer.slots[i].size != 0)
			result->counts[tokenizer.slots[i].number] = tokenizer.slots[i].count;
	return true;
}
