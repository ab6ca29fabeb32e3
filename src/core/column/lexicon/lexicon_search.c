/*
 * lexicon_search.c - finds the words that match a needle, and unites their postings.
 */
#include "core/column/encoding/slices.h"
#include "core/column/lexicon/lexicon_reader.h"

/* Costs count bytes of postings. These many bytes of other things cost as much as one. */
#define SCANNED_BYTES_PER_COST 16
#define COST_PER_CODE_BYTE 3
#define NEGLIGIBLE_COST 2048

#define SCAN_SIZE ((size_t) 16 << 10)

typedef struct WordSearch
{
	Lexicon *lexicon;
	StripeInput *in;
	const TextMatcher *matcher;
	RowSet *found;  /* places */
	bool *is_match; /* for each code, if codes must settle coarse places */
	int64_t budget; /* the search gives up once it is spent */
} WordSearch;

static bool
add_bitmap(ByteSpan bitmap, RowSet *found)
{
	uint8_t *bytes = (uint8_t *) found->words;

	if (bitmap.size > (found->row_count + 7) / 8 ||
		(bitmap.size > found->row_count / 8 &&
		 bitmap.data[bitmap.size - 1] >> found->row_count % 8 != 0))
		return false;
	for (size_t i = 0; i < bitmap.size; i++)
		bytes[i] |= bitmap.data[i];
	return true;
}

static bool
add_gaps(ByteSpan postings, uint32_t shift, RowSet *found)
{
	uint64_t low_mask = (1U << shift) - 1;
	uint64_t place = 0;

	for (size_t at = POSTINGS_SHIFT_BITS, end = 8 * postings.size; at < end;)
	{
		uint64_t bits = load_u64(postings.data + at / 8) >> at % 8;
		uint64_t zeros = __builtin_ctzll(bits | (uint64_t) 1 << 32);

		at += zeros;
		place += zeros << shift;
		if (zeros == 32 || at >= end)
			continue;
		place += bits >> (zeros + 1) & low_mask;
		if (place >= found->row_count)
			return false;
		rowset_add(found, place++);
		at += 1 + shift;
	}
	return true;
}

static bool
add_postings(WordSearch *search, uint32_t code)
{
	ByteSpan postings;

	if (search->is_match != NULL)
		search->is_match[code] = true;
	if (!text_list_get(&search->lexicon->postings, search->in, code, &postings))
		return false;

	uint32_t shift =
		postings.size > 0 ? postings.data[0] % (1U << POSTINGS_SHIFT_BITS) : UINT32_MAX;

	search->budget -= (int64_t) postings.size / (shift == 0 ? SCANNED_BYTES_PER_COST : 1) + 4;
	if (search->budget < 0)
		return true;
	return (shift == 0 ? add_bitmap(span_part(postings, 1, postings.size), search->found)
					   : shift <= MAX_POSTINGS_SHIFT && add_gaps(postings, shift, search->found)) ||
		   input_fail(search->in, "the postings of a word are invalid");
}

static bool
peek_word(WordSearch *search, const TokenGroup *group, uint32_t index, ByteSpan *word)
{
	Part *tokens = &search->lexicon->tokens;
	size_t offset = group->offset + index * group->size;

	if (!part_peek(tokens, search->in, offset, offset + group->size))
		return false;
	*word = span_of(tokens->data + offset, group->size);
	return true;
}

/* For a group of ASCII words that are as long as the needle. */
static bool
look_up(WordSearch *search, const TokenGroup *group)
{
	uint32_t order = token_order(search->matcher->needle);
	uint32_t low = 0;
	ByteSpan word;

	for (uint32_t high = group->count; low < high;)
	{
		uint32_t middle = (low + high) / 2;

		if (!peek_word(search, group, middle, &word))
			return false;
		if (token_order(word) < order)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < group->count; low++)
	{
		if (!peek_word(search, group, low, &word))
			return false;
		if (token_order(word) != order)
			break;
		if (text_matches(search->matcher, word) && !add_postings(search, group->first_code + low))
			return false;
	}
	return true;
}

/* `words` are those of the group from `first_code` on. ASCII words are searched as one text. */
static bool
scan_words(WordSearch *search, const TokenGroup *group, uint32_t first_code, ByteSpan words)
{
	const TextMatcher *matcher = search->matcher;

	for (size_t at = 0; at < words.size && search->budget >= 0; at += group->size)
	{
		if (group->kind == TOKEN_WORD)
		{
			at += text_skip_mismatches(matcher, span_part(words, at, words.size));
			if (at == words.size)
				break;
			at -= at % group->size;
		}
		if (text_matches(matcher, span_of(words.data + at, group->size)) &&
			!add_postings(search, first_code + at / group->size))
			return false;
	}
	return true;
}

static bool
scan_group(WordSearch *search, const TokenGroup *group)
{
	uint32_t step = SCAN_SIZE / group->size;
	uint8_t room[SCAN_SIZE];

	search->budget -= group->count * group->size / SCANNED_BYTES_PER_COST;
	for (uint32_t first = 0; first < group->count && search->budget >= 0; first += step)
	{
		ByteSpan words = {.size = (group->count - first < step ? group->count - first : step) *
								  group->size};

		if (!part_view(&search->lexicon->tokens, search->in, group->offset + first * group->size,
					   words.size, room, &words.data) ||
			!scan_words(search, group, group->first_code + first, words))
			return false;
		input_check_interrupts(search->in);
	}
	return true;
}

static bool
search_group(WordSearch *search, const TokenGroup *group)
{
	const TextMatcher *matcher = search->matcher;

	if (group->kind == TOKEN_WIDE_WORD)
		return scan_group(search, group);
	if (group->kind == TOKEN_SEPARATORS || !matcher->is_ascii || group->size < matcher->needle.size)
		return true;
	if (group->size == matcher->needle.size)
		return look_up(search, group);
	return matcher->kind == MATCH_HAS || scan_group(search, group);
}

static bool
keep_by_codes(const WordSearch *search, RowSet *texts)
{
	Lexicon *lexicon = search->lexicon;
	uint32_t token_count = lexicon->token_count;
	CodeSpace space = lexicon->space;
	const bool *is_match = search->is_match;
	RowWalk walk;

	for (bool more = row_walk_first(&walk, texts); more; more = row_walk_next(&walk, texts))
		for (uint32_t i = 0; i < walk.slice.count; i++)
		{
			uint32_t text = rowlist_at(walk.slice, i);
			bool matches = false;
			ByteSpan codes;

			if (!text_list_get(&lexicon->texts, search->in, text, &codes))
				return false;
			for (const uint8_t *at = codes.data; at < codes.data + codes.size;)
			{
				uint32_t code = next_code(space, &at);

				if (code >= token_count)
					return input_fail(search->in, "the code of a token is out of range");
				matches |= is_match[code];
			}
			rowset_keep_if(texts, text, matches);
		}
	return true;
}

bool
lexicon_keep_matches(Lexicon *lexicon, StripeInput *in, const TextMatcher *matcher, Arena *arena,
					 RowSet *texts, bool *is_done)
{
	Part *tokens = &lexicon->tokens;
	uint64_t text_cost =
		COST_PER_CODE_BYTE * (lexicon->texts.segments.data.size / texts->row_count + 8);
	WordSearch search = {.lexicon = lexicon,
						 .in = in,
						 .matcher = matcher,
						 .found = ARENA_ARRAY(arena, RowSet, 1),
						 .is_match = lexicon->grain > 0 && !lexicon->is_verbatim
										 ? ARENA_ZEROS(arena, bool, lexicon->token_count)
										 : NULL,
						 .budget = NEGLIGIBLE_COST + (int64_t) (text_cost * rowset_count(texts))};

	rowset_init_empty(search.found, place_count_of(texts->row_count, lexicon->grain));
	if (!lexicon_load_groups(lexicon, in) ||
		(tokens->size <= SCAN_SIZE && !part_need(tokens, in, 0, tokens->size)))
		return false;
	for (uint32_t i = 0; i < lexicon->group_count && search.budget >= 0; i++)
		if (!search_group(&search, &lexicon->groups[i]))
			return false;
	*is_done = search.budget >= 0 && (lexicon->grain == 0 || search.is_match != NULL);
	if (search.budget < 0)
		return true;
	if (lexicon->grain == 0)
		rowset_intersect(texts, search.found);
	else
		for (uint32_t place = 0; place < search.found->row_count; place++)
			texts->words[place] &= -(uint64_t) rowset_has(search.found, place);
	return search.is_match == NULL || keep_by_codes(&search, texts);
}
