#include "core/column/shapes/fragment_search.h"

#include "core/base/hash.h"
#include "core/column/shapes/shape_ranks.h"

/* Testing this many numbers is as quick as finding out which of a block are wanted. */
#define FEW_RANKS 256

/* A slot that may hold a match. */
typedef struct SlotTest
{
	Slot *slot;
	struct SlotTest *next;
} SlotTest;

typedef struct FragmentSearch
{
	ShapeReader *reader;
	StripeInput *in;
	Arena *arena;
	const TextMatcher *matcher;
	SlotSearch slots;
	Alphabet alphabet;
	bool has_probed_slots;
	bool slots_have_terms;
	SlotTest **tests; /* for each shape, once there is any */
	RowSet *found;
	bool may_have_strays; /* found rows that were not asked about */
} FragmentSearch;

static DictionaryId
hash_of_question(const TextMatcher *matcher, DictionaryId dictionary)
{
	XXH128_hash_t needle = XXH3_128bits_withSeed(matcher->needle.data, matcher->needle.size,
												 2 * matcher->kind + matcher->ignore_case);

	return (DictionaryId){dictionary.low ^ needle.low64, dictionary.high ^ needle.high64};
}

/* Sets *wanted to the matching codes of a referred column, or to NULL if there are none. */
static bool
match_reference(FragmentSearch *search, uint32_t reference, ReferredColumn *column, bool **wanted)
{
	ShapeContext *context = search->reader->context;
	const TextMatcher *matcher = search->matcher;
	uint32_t number = search->reader->referred_columns[reference];
	bool maybe;

	*wanted = NULL;
	if (!alphabet_may_hold(search->reader->referred_alphabets[reference], search->alphabet))
		return true;
	if (!context->open_reference(context->host, number, false, column))
		return false;

	DictionaryId question = hash_of_question(matcher, column->dictionary_id);
	Answer *answer = &context->answers[question.low % REMEMBERED_ANSWERS];
	bool is_known = answer->question.low == question.low && answer->question.high == question.high;

	if (is_known)
		maybe = answer->count > 0;
	else if (!term_bloom_probe(column->bloom, search->in, matcher->terms, matcher->term_count,
							   &maybe))
		return false;
	if (!maybe)
	{
		*answer = (Answer){question};
		return true;
	}
	if (!context->open_reference(context->host, number, true, column))
		return false;

	uint32_t entry_count = column->values->entry_count;
	bool *matches = ARENA_ZEROS(search->arena, bool, entry_count);
	uint32_t count = answer->count;

	for (uint32_t i = 0; is_known && i < count && answer->codes[i] < entry_count; i++)
		matches[answer->codes[i]] = true;
	if (!is_known && !sequence_match_entries(column->values, search->in, matcher, matches, &count))
		return false;
	if (!is_known && count <= MOST_REMEMBERED_CODES)
	{
		*answer = (Answer){question};
		for (uint32_t code = 0; answer->count < count; code++)
			if (matches[code])
				answer->codes[answer->count++] = code;
	}
	*wanted = count > 0 ? matches : NULL;
	return true;
}

/* Sets *maybe to whether indexed slots with this alphabet may hold a match. */
static bool
probe_indexed_slots(FragmentSearch *search, Alphabet alphabet, bool *maybe)
{
	const TextMatcher *matcher = search->matcher;

	*maybe = alphabet_may_hold(alphabet, search->alphabet);
	if (*maybe && !search->has_probed_slots)
	{
		if (!term_bloom_probe(&search->reader->slot_bloom, search->in, matcher->terms,
							  matcher->term_count, &search->slots_have_terms))
			return false;
		search->has_probed_slots = true;
	}
	*maybe = *maybe && search->slots_have_terms;
	return true;
}

static bool
plan_slot_test(FragmentSearch *search, uint32_t code, Slot *slot)
{
	SlotTest test = {.slot = slot};
	bool maybe = alphabet_may_hold(slot->alphabet, search->alphabet);

	if (slot->is_indexed && !probe_indexed_slots(search, slot->alphabet, &maybe))
		return false;
	if (maybe && !slot_may_match(slot, &search->slots, &maybe))
		return false;
	if (!maybe)
		return true;
	if (search->tests == NULL)
		search->tests = ARENA_ZEROS(search->arena, SlotTest *, search->reader->codes.code_count);
	test.next = search->tests[code];
	search->tests[code] = arena_copy(search->arena, &test, sizeof(test));
	return true;
}

static bool
plan_shape_tests(FragmentSearch *search, uint32_t code)
{
	const Shape *shape = &search->reader->shapes[code];
	bool maybe = alphabet_may_hold(shape->other_alphabet, search->alphabet);

	if (!maybe && !probe_indexed_slots(search, shape->indexed_alphabet, &maybe))
		return false;
	if (!maybe)
		return true;
	if (!shape_load_detail(search->reader, code))
		return false;
	for (uint32_t i = 0; i < shape->detail->slot_count; i++)
		if (!plan_slot_test(search, code, &shape->detail->slots[i]))
			return false;
	return true;
}

/* `sets` is room for three. */
static bool
search_slots(FragmentSearch *search, uint32_t code, WantedRows rows, RowSet *sets)
{
	RowSet *ranks = &sets[0];
	RowSet *unmatched = &sets[1];
	RowSet *matched = &sets[2];
	uint32_t few = FEW_RANKS;

	for (const SlotTest *test = search->tests[code]; test != NULL; test = test->next)
		if (test->slot->kind != SLOT_NUMBERS && test->slot->kind != SLOT_LEXICON)
			few = 0;
	if (!shape_ranks_of_rows(search->reader, code, rows, few, ranks))
		return false;
	rowset_copy(unmatched, ranks);
	for (const SlotTest *test = search->tests[code]; test != NULL; test = test->next)
	{
		rowset_copy(matched, unmatched);
		if (!slot_keep_matches(test->slot, &search->slots, matched))
			return false;
		rowset_subtract(unmatched, matched);
	}
	rowset_subtract(ranks, unmatched);
	if (rowset_is_empty(ranks))
		return true;
	search->may_have_strays = true;
	return shape_add_rows_of_ranks(search->reader, code, ranks, search->found);
}

typedef struct ReferenceTest
{
	uint32_t reference;
	ReferredColumn column;
	bool *wanted;
} ReferenceTest;

/* `rows` holds the candidates; search->found has those whose literals match, and gains the rest. */
static bool
search_gaps(FragmentSearch *search, const bool *is_open, const ReferenceTest *references,
			uint32_t reference_count, const RowSet *rows)
{
	ShapeReader *reader = search->reader;
	RowSet *chosen = ARENA_ARRAY(search->arena, RowSet, 3);
	bool shapes[MAX_SHAPES];

	for (const ReferenceTest *test = references; test < references + reference_count; test++)
	{
		for (uint32_t code = 0; code < reader->codes.code_count; code++)
			shapes[code] =
				is_open[code] && (reader->shapes[code].references >> test->reference) & 1;
		rowset_copy(chosen, rows);

		/* The column first, as few rows have a given value and most shapes refer to it. */
		if (!code_stream_keep(&test->column.values->codes, search->in, test->wanted, chosen) ||
			!code_stream_keep(&reader->codes, search->in, shapes, chosen))
			return false;
		rowset_unite(search->found, chosen);
	}
	if (search->tests == NULL)
		return true;

	WantedRows wanted = wanted_rows_of(rows);

	for (uint32_t code = 0; code < reader->codes.code_count; code++)
		if (search->tests[code] != NULL && !search_slots(search, code, wanted, chosen))
			return false;
	if (search->may_have_strays)
		rowset_intersect(search->found, rows);
	return true;
}

bool
shapes_keep_fragment(ShapeReader *reader, const TextMatcher *matcher, const bool *scope,
					 RowSet *rows)
{
	FragmentSearch search = {
		.reader = reader,
		.in = reader->context->in,
		.arena = reader->context->temporary,
		.matcher = matcher,
		.slots = {reader->context->in, matcher, &reader->slot_bloom, &reader->context->group},
		.alphabet = alphabet_of(matcher->needle),
		.found = rows};
	bool matches[MAX_SHAPES];
	bool is_open[MAX_SHAPES];
	uint32_t referred = 0;

	for (uint32_t code = 0; code < reader->codes.code_count; code++)
	{
		matches[code] = scope[code] && text_matches(matcher, reader->shapes[code].literals);
		is_open[code] = scope[code] && !matches[code];
		if (is_open[code] && !plan_shape_tests(&search, code))
			return false;
		referred |= is_open[code] ? reader->shapes[code].references : 0;
	}

	ReferenceTest references[MAX_SHAPE_REFERENCES];
	uint32_t reference_count = 0;

	for (; referred != 0; referred &= referred - 1)
	{
		ReferenceTest *test = &references[reference_count];

		test->reference = __builtin_ctz(referred);
		if (!match_reference(&search, test->reference, &test->column, &test->wanted))
			return false;
		reference_count += test->wanted != NULL;
	}
	if (reference_count == 0 && search.tests == NULL)
		return code_stream_keep(&reader->codes, search.in, matches, rows);

	RowSet *candidates = ARENA_ARRAY(search.arena, RowSet, 1);

	rowset_copy(candidates, rows);
	return code_stream_keep(&reader->codes, search.in, matches, rows) &&
		   search_gaps(&search, is_open, references, reference_count, candidates);
}
