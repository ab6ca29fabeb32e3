/*
 * slot_search.c - finds a fragment in the values of one slot.
 */
#include "core/column/encoding/slices.h"
#include "core/column/shapes/slot.h"

/* A slot this small is tried as a whole before any row is looked at. */
#define SMALL_SLOT_VALUES 256
#define SMALL_SLOT_SIZE 4096

typedef enum EntryVerdict
{
	ENTRY_UNTESTED,
	ENTRY_FAILS,
	ENTRY_MATCHES,
} EntryVerdict;

static ByteSpan
lower_case_copy(ByteSpan text, uint8_t *room)
{
	for (size_t i = 0; i < text.size; i++)
		room[i] = text.data[i] | 0x20; /* digits have that bit already */
	return span_of(room, text.size);
}

/* A number slot's value is one term, so `has` means that it equals the needle. */
static bool
find_only_number(const TextMatcher *matcher, const Slot *slot, uint64_t *number)
{
	NumberFormat format = slot->format;
	uint8_t prefix[MAX_AFFIX_SIZE];
	uint8_t suffix[MAX_AFFIX_SIZE];

	if (matcher->ignore_case)
	{
		format.prefix = lower_case_copy(format.prefix, prefix);
		format.suffix = lower_case_copy(format.suffix, suffix);
		if (format.radix == RADIX_UPPER_HEX)
			format.radix = RADIX_LOWER_HEX;
	}
	return number_format_parse(&format, matcher->needle, number) && *number >= slot->least &&
		   *number <= slot->greatest;
}

static bool
numbers_are_long_enough(const TextMatcher *matcher, const Slot *slot)
{
	uint8_t room[NUMBER_TEXT_ROOM];
	ByteSpan longest;

	number_format_print(&slot->format, &slot->greatest, 1, room, &longest);
	return longest.size >= matcher->needle.size;
}

static bool
try_small_slot(Slot *slot, const SlotSearch *search, bool *maybe)
{
	TextList *list = &slot->values.texts;

	*maybe = list->segments.item_count > SMALL_SLOT_VALUES ||
			 list->segments.data.size > SMALL_SLOT_SIZE || list->segments.count > 1;
	for (uint32_t i = 0; i < list->segments.item_count && !*maybe; i++)
	{
		ByteSpan text;

		if (!text_list_get(list, search->in, i, &text))
			return false;
		*maybe = text_matches(search->matcher, text);
	}
	return true;
}

bool
slot_may_match(Slot *slot, const SlotSearch *search, bool *maybe)
{
	const TextMatcher *matcher = search->matcher;

	*maybe = true;
	if (slot->kind == SLOT_NUMBERS)
		*maybe = matcher->kind == MATCH_HAS ? find_only_number(matcher, slot, &(uint64_t){0})
											: numbers_are_long_enough(matcher, slot);
	else if (slot->kind != SLOT_LEXICON)
		return try_small_slot(slot, search, maybe);
	return true;
}

static bool
keep_one_number(Slot *slot, const SlotSearch *search, RowSet *ranks)
{
	uint64_t numbers[SLICE_ROWS];
	uint64_t wanted = 0;
	bool is_possible = find_only_number(search->matcher, slot, &wanted);
	RowSet *found = ARENA_ARRAY(search->arena, RowSet, 1);
	RowWalk walk;

	rowset_init_empty(found, ranks->row_count);
	for (bool more = is_possible && row_walk_first(&walk, ranks); more;
		 more = row_walk_next(&walk, ranks))
	{
		if (!sequence_read_words(&slot->values, search->in, walk.slice, numbers))
			return false;
		for (uint32_t i = 0; i < walk.slice.count; i++)
			if (numbers[i] == wanted)
				rowset_add(found, rowlist_at(walk.slice, i));
	}
	rowset_copy(ranks, found);
	return true;
}

static EntryVerdict
judge_number(const Slot *slot, const TextMatcher *matcher, uint64_t number)
{
	uint8_t room[NUMBER_TEXT_ROOM];
	ByteSpan text;

	number_format_print(&slot->format, &number, 1, room, &text);
	return text_matches(matcher, text) ? ENTRY_MATCHES : ENTRY_FAILS;
}

/* Numbers recur, so the latest verdicts are remembered by the numbers' low bits. */
static bool
keep_numbers(Slot *slot, const SlotSearch *search, RowSet *ranks)
{
	uint32_t count = rowset_count(ranks);
	uint64_t span = slot->greatest - slot->least;
	uint32_t mask = power_of_two_above(span < count ? span : count) - 1;
	uint64_t *known = ARENA_ARRAY(search->arena, uint64_t, mask + 1);
	uint8_t *verdicts = ARENA_ZEROS(search->arena, uint8_t, mask + 1);
	uint64_t numbers[SLICE_ROWS];
	RowSet *found = ARENA_ARRAY(search->arena, RowSet, 1);
	RowWalk walk;

	rowset_init_empty(found, ranks->row_count);
	for (bool more = row_walk_first(&walk, ranks); more; more = row_walk_next(&walk, ranks))
	{
		if (!sequence_read_words(&slot->values, search->in, walk.slice, numbers))
			return false;
		for (uint32_t i = 0; i < walk.slice.count; i++)
		{
			uint32_t at = numbers[i] & mask;

			if (verdicts[at] == ENTRY_UNTESTED || known[at] != numbers[i])
				verdicts[at] = judge_number(slot, search->matcher, known[at] = numbers[i]);
			if (verdicts[at] == ENTRY_MATCHES)
				rowset_add(found, rowlist_at(walk.slice, i));
		}
	}
	rowset_copy(ranks, found);
	return true;
}

static bool
keep_by_entries(Slot *slot, const SlotSearch *search, RowSet *ranks)
{
	Sequence *values = &slot->values;
	bool *wanted = ARENA_ARRAY(search->arena, bool, values->entry_count);

	if (slot->kind != SLOT_NUMBERS
			? !sequence_match_entries(values, search->in, search->matcher, wanted, &(uint32_t){0})
			: !sequence_load_word_entries(values, search->in))
		return false;
	for (uint32_t code = 0; slot->kind == SLOT_NUMBERS && code < values->entry_count; code++)
		wanted[code] =
			judge_number(slot, search->matcher, values->word_entries[code]) == ENTRY_MATCHES;
	return code_stream_keep(&values->codes, search->in, wanted, ranks);
}

static bool
keep_texts(Slot *slot, const SlotSearch *search, RowSet *ranks)
{
	ByteSpan texts[SLICE_ROWS];
	RowWalk walk;

	for (bool more = row_walk_first(&walk, ranks); more; more = row_walk_next(&walk, ranks))
	{
		arena_reset(search->arena);
		if (!slot_read(slot, search->in, walk.slice, search->arena, texts))
			return false;
		for (uint32_t i = 0; i < walk.slice.count; i++)
			rowset_keep_if(ranks, rowlist_at(walk.slice, i),
						   text_matches(search->matcher, texts[i]));
	}
	return true;
}

/* Removes the ranks at places where the slots' bloom lacks one of the terms. */
static bool
keep_likely_places(const SlotSearch *search, RowSet *ranks)
{
	const TextMatcher *matcher = search->matcher;

	for (uint32_t first = 0; first < ranks->row_count; first += RANKS_PER_PLACE)
	{
		bool maybe = (ranks->words[first / 64] >> first % 64) % (1U << RANKS_PER_PLACE) != 0;

		for (uint32_t i = 0; i < matcher->term_count && maybe; i++)
			if (!term_bloom_probe(
					search->bloom, search->in,
					&(TermHash){term_at_place(matcher->terms[i], place_of_rank(first))}, 1, &maybe))
				return false;
		if (!maybe)
			rowset_remove_range(ranks, first, first + RANKS_PER_PLACE);
	}
	return true;
}

static bool
keep_by_lexicon(Slot *slot, const SlotSearch *search, RowSet *ranks)
{
	bool is_done;

	return lexicon_keep_matches(slot->lexicon, search->in, search->matcher, search->arena, ranks,
								&is_done) &&
		   (is_done || keep_texts(slot, search, ranks));
}

bool
slot_keep_matches(Slot *slot, const SlotSearch *search, RowSet *ranks)
{
	if (rowset_is_empty(ranks))
		return true;
	arena_reset(search->arena);
	if (slot->kind == SLOT_LEXICON)
		return keep_by_lexicon(slot, search, ranks);
	if (slot->kind == SLOT_LONG_TEXTS)
		return keep_likely_places(search, ranks) && keep_texts(slot, search, ranks);

	bool is_one_number = slot->kind == SLOT_NUMBERS && search->matcher->kind == MATCH_HAS;
	uint32_t entry_count = slot->values.entry_count;

	/* Judging an entry costs as much as comparing some dozen numbers. */
	if (entry_count > 0 && entry_count * (is_one_number ? 32 : 1) <= rowset_count(ranks))
		return keep_by_entries(slot, search, ranks);
	return is_one_number                ? keep_one_number(slot, search, ranks)
		   : slot->kind == SLOT_NUMBERS ? keep_numbers(slot, search, ranks)
										: keep_texts(slot, search, ranks);
}
