/*
 * Matching is defined on symbols, and search_symbols() implements that in linear time. Most needles
 * can be looked for as bytes instead: test the first and last byte at many places at once, then
 * verify the candidates. That search gives up when verifying costs more than the text is long.
 */
#include "core/text/match.h"

#include "core/base/cpu.h"
#include "core/text/symbol.h"

#ifdef HAVE_AVX2_KERNELS
#include <immintrin.h>
#endif

typedef struct MatchPlan
{
	bool starts_term; /* no letter or digit may come before the needle */
	bool ends_term;   /* nor after it */

	bool bytes_can_match;     /* equal bytes under case_bits are equal symbols */
	bool has_wide_spellings;  /* text beyond ASCII may match although its bytes differ */
	const uint8_t *case_bits; /* for each byte of the needle, what to OR into the text's */

	size_t symbol_count;
	const Symbol *symbols;
	const uint32_t *borders; /* Knuth-Morris-Pratt: the longest border of symbols[0..i] */
} MatchPlan;

typedef enum SearchResult
{
	SEARCH_ABSENT,
	SEARCH_FOUND,
	SEARCH_GAVE_UP,
} SearchResult;

typedef struct ByteSearch
{
	const TextMatcher *matcher;
	ByteSpan text;
	size_t places; /* where the needle could start */
	size_t bytes_verified;
	size_t found_at;
} ByteSearch;

static inline Symbol
comparable(const TextMatcher *matcher, Symbol symbol)
{
	return matcher->ignore_case ? symbol_fold(symbol) : symbol;
}

static void
plan_symbols(TextMatcher *matcher, MatchPlan *plan, ByteSpan needle, Arena *arena)
{
	Symbol *symbols = ARENA_ARRAY(arena, Symbol, needle.size);
	uint8_t *bytes = arena_alloc(arena, needle.size * 2); /* folding adds at most a half */
	size_t count = 0;
	size_t size = 0;

	for (size_t at = 0; at < needle.size; count++)
	{
		Symbol symbol = symbol_next(needle, &at);

		symbols[count] = comparable(matcher, symbol);
		size += symbol_write(symbols[count], bytes + size);
	}

	uint32_t *borders = ARENA_ZEROS(arena, uint32_t, count);
	uint32_t border = 0;

	for (size_t i = 1; i < count; i++)
	{
		while (border > 0 && symbols[i] != symbols[border])
			border = borders[border - 1];
		border += symbols[i] == symbols[border];
		borders[i] = border;
	}

	matcher->needle = span_of(bytes, size);
	matcher->is_ascii = span_is_ascii(matcher->needle);
	plan->symbols = symbols;
	plan->symbol_count = count;
	plan->borders = borders;
}

static void
plan_bytes(const TextMatcher *matcher, MatchPlan *plan, Arena *arena)
{
	ByteSpan needle = matcher->needle;
	uint8_t *case_bits = arena_zero(arena, needle.size);

	plan->case_bits = case_bits;
	plan->bytes_can_match = span_is_utf8(needle);
	plan->has_wide_spellings = !plan->bytes_can_match;
	for (size_t i = 0; matcher->ignore_case && i < needle.size; i++)
	{
		uint8_t byte = needle.data[i];

		if (byte >= 'a' && byte <= 'z')
			case_bits[i] = 0x20;
		if (byte >= 0x80 || byte == 'i' || byte == 'k' || byte == 's')
			plan->has_wide_spellings = true;
	}
}

static void
list_whole_terms(TextMatcher *matcher, Arena *arena)
{
	MatchKind kind = matcher->kind;
	bool both_are_whole = kind == MATCH_EQUALS || kind == MATCH_HAS;
	bool first_is_whole = both_are_whole || kind == MATCH_HAS_PREFIX || kind == MATCH_STARTS_WITH;
	bool last_is_whole = both_are_whole || kind == MATCH_HAS_SUFFIX || kind == MATCH_ENDS_WITH;
	ByteSpan needle = matcher->needle;
	TermHash *terms = ARENA_ARRAY(arena, TermHash, needle.size / 2 + 1);
	ByteSpan term;

	for (size_t end = 0; term_next(needle, &end, &term);)
		if ((first_is_whole || term.data > needle.data) && (last_is_whole || end < needle.size))
			terms[matcher->term_count++] = term_hash(term);
	matcher->terms = terms;
}

const TextMatcher *
text_matcher_create(MatchKind kind, bool ignore_case, ByteSpan needle, Arena *arena)
{
	TextMatcher *matcher = ARENA_ZEROS(arena, TextMatcher, 1);
	MatchPlan *plan = ARENA_ZEROS(arena, MatchPlan, 1);

	matcher->kind = kind;
	matcher->ignore_case = ignore_case;
	matcher->plan = plan;
	plan_symbols(matcher, plan, needle, arena);
	plan_bytes(matcher, plan, arena);
	list_whole_terms(matcher, arena);
	if (plan->symbol_count > 0)
	{
		plan->starts_term =
			(kind == MATCH_HAS || kind == MATCH_HAS_PREFIX) && symbol_is_term(plan->symbols[0]);
		plan->ends_term = (kind == MATCH_HAS || kind == MATCH_HAS_SUFFIX) &&
						  symbol_is_term(plan->symbols[plan->symbol_count - 1]);
	}
	return matcher;
}

static inline bool
edges_fit(const MatchPlan *plan, ByteSpan text, size_t start, size_t end)
{
	if (plan->starts_term && start > 0 && symbol_is_term(symbol_previous(text, &start)))
		return false;
	return !(plan->ends_term && end < text.size && symbol_is_term(symbol_next(text, &end)));
}

static bool
search_symbols(const TextMatcher *matcher, ByteSpan text)
{
	const MatchPlan *plan = matcher->plan;
	size_t matched = 0;
	size_t symbols_read = 0;
	size_t start = 0; /* trails behind, to where the latest occurrence starts */
	size_t symbols_before_start = 0;

	for (size_t end = 0; end < text.size;)
	{
		Symbol symbol = comparable(matcher, symbol_next(text, &end));

		symbols_read++;
		while (matched > 0 && symbol != plan->symbols[matched])
			matched = plan->borders[matched - 1];
		matched += symbol == plan->symbols[matched];
		if (matched < plan->symbol_count)
			continue;

		for (; symbols_before_start < symbols_read - matched; symbols_before_start++)
			symbol_next(text, &start);
		if (edges_fit(plan, text, start, end))
			return true;
		matched = plan->borders[matched - 1];
	}
	return false;
}

static bool
symbols_match_at_edge(const TextMatcher *matcher, ByteSpan text)
{
	const MatchPlan *plan = matcher->plan;

	if (matcher->kind == MATCH_ENDS_WITH)
	{
		size_t at = text.size;

		for (size_t i = plan->symbol_count; i-- > 0;)
			if (at == 0 || comparable(matcher, symbol_previous(text, &at)) != plan->symbols[i])
				return false;
		return true;
	}

	size_t at = 0;

	for (size_t i = 0; i < plan->symbol_count; i++)
		if (at == text.size || comparable(matcher, symbol_next(text, &at)) != plan->symbols[i])
			return false;
	return matcher->kind == MATCH_STARTS_WITH || at == text.size;
}

static inline bool
bytes_match(const TextMatcher *matcher, const uint8_t *text)
{
	const uint8_t *needle = matcher->needle.data;
	const uint8_t *case_bits = matcher->plan->case_bits;
	size_t size = matcher->needle.size;
	size_t at = 0;

	for (; at + 8 <= size; at += 8)
		if ((load_text_word(text + at) | load_text_word(case_bits + at)) !=
			load_text_word(needle + at))
			return false;
	for (; at < size; at++)
		if ((text[at] | case_bits[at]) != needle[at])
			return false;
	return true;
}

static SearchResult
verify_candidate(ByteSearch *search, size_t start)
{
	const TextMatcher *matcher = search->matcher;
	size_t size = matcher->needle.size;

	search->found_at = start;
	if (bytes_match(matcher, search->text.data + start) &&
		edges_fit(matcher->plan, search->text, start, start + size))
		return SEARCH_FOUND;
	search->bytes_verified += size;
	return search->bytes_verified / 16 > search->text.size ? SEARCH_GAVE_UP : SEARCH_ABSENT;
}

/* Bit i * bits_per_place of `candidates` stands for the place base + i. */
static inline SearchResult
verify_candidates(ByteSearch *search, size_t base, uint64_t candidates, int bits_per_place)
{
	for (; candidates != 0; candidates &= candidates - 1)
	{
		SearchResult result =
			verify_candidate(search, base + __builtin_ctzll(candidates) / bits_per_place);

		if (result != SEARCH_ABSENT)
			return result;
	}
	return SEARCH_ABSENT;
}

static SearchResult
search_bytes_portable(ByteSearch *search)
{
	const uint64_t ones = 0x0101010101010101U;
	const uint8_t *text = search->text.data;
	const uint8_t *needle = search->matcher->needle.data;
	const uint8_t *case_bits = search->matcher->plan->case_bits;
	size_t last = search->matcher->needle.size - 1;
	SearchResult result = SEARCH_ABSENT;
	size_t at = 0;

	for (; at + 8 <= search->places && result == SEARCH_ABSENT; at += 8)
	{
		uint64_t differences =
			((load_text_word(text + at) | ones * case_bits[0]) ^ ones * needle[0]) |
			((load_text_word(text + at + last) | ones * case_bits[last]) ^ ones * needle[last]);

		/* Finds every zero byte, and at worst a few more. */
		result =
			verify_candidates(search, at, (differences - ones) & ~differences & WORD_HIGH_BITS, 8);
	}
	for (; at < search->places && result == SEARCH_ABSENT; at++)
		if ((text[at] | case_bits[0]) == needle[0])
			result = verify_candidate(search, at);
	return result;
}

#ifdef HAVE_AVX2_KERNELS
#define AVX2_PLACES 32

AVX2_KERNEL static inline __m256i
equal_bytes(const uint8_t *text, __m256i case_bits, __m256i wanted)
{
	return _mm256_cmpeq_epi8(_mm256_or_si256(_mm256_loadu_si256((const __m256i *) text), case_bits),
							 wanted);
}

/* Needs at least AVX2_PLACES places. */
AVX2_KERNEL static SearchResult
search_bytes_avx2(ByteSearch *search)
{
	const TextMatcher *matcher = search->matcher;
	const uint8_t *text = search->text.data;
	size_t last = matcher->needle.size - 1;
	size_t final_step = search->places - AVX2_PLACES;
	__m256i first_byte = _mm256_set1_epi8(matcher->needle.data[0]);
	__m256i first_case = _mm256_set1_epi8(matcher->plan->case_bits[0]);
	__m256i last_byte = _mm256_set1_epi8(matcher->needle.data[last]);
	__m256i last_case = _mm256_set1_epi8(matcher->plan->case_bits[last]);

	for (size_t step = 0; step < search->places; step += AVX2_PLACES)
	{
		size_t at = step < final_step ? step : final_step; /* the final step overlaps */
		uint32_t candidates = _mm256_movemask_epi8(
			_mm256_and_si256(equal_bytes(text + at, first_case, first_byte),
							 equal_bytes(text + at + last, last_case, last_byte)));
		SearchResult result = verify_candidates(search, at, candidates, 1);

		if (result != SEARCH_ABSENT)
			return result;
	}
	return SEARCH_ABSENT;
}
#endif

static SearchResult
search_bytes(const TextMatcher *matcher, ByteSpan text, size_t *found_at)
{
	if (text.size < matcher->needle.size)
		return SEARCH_ABSENT;

	ByteSearch search = {matcher, text, text.size - matcher->needle.size + 1};
	SearchResult result;

#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2 && search.places >= AVX2_PLACES)
		result = search_bytes_avx2(&search);
	else
#endif
		result = search_bytes_portable(&search);
	*found_at = search.found_at;
	return result;
}

const uint8_t *
text_find_bytes(const TextMatcher *matcher, ByteSpan text)
{
	size_t at = 0;
	SearchResult result =
		matcher->needle.size > 0 ? search_bytes(matcher, text, &at) : SEARCH_FOUND;

	if (result == SEARCH_GAVE_UP)
		return memmem(text.data, text.size, matcher->needle.data, matcher->needle.size);
	return result == SEARCH_FOUND ? text.data + at : NULL;
}

size_t
text_skip_mismatches(const TextMatcher *matcher, ByteSpan text)
{
	MatchPlan anywhere = *matcher->plan;
	TextMatcher bytes = *matcher;
	size_t at = 0;

	anywhere.starts_term = anywhere.ends_term = false;
	bytes.plan = &anywhere;
	return search_bytes(&bytes, text, &at) == SEARCH_ABSENT ? text.size : at;
}

static bool
matches_anywhere(const TextMatcher *matcher, ByteSpan text)
{
	const MatchPlan *plan = matcher->plan;
	SearchResult result =
		plan->bytes_can_match ? search_bytes(matcher, text, &(size_t){0}) : SEARCH_ABSENT;

	if (result == SEARCH_FOUND)
		return true;
	if (result == SEARCH_ABSENT && (!plan->has_wide_spellings || span_is_ascii(text)))
		return false;
	return search_symbols(matcher, text);
}

static bool
matches_at_edge(const TextMatcher *matcher, ByteSpan text)
{
	const MatchPlan *plan = matcher->plan;
	size_t size = matcher->needle.size;

	if (plan->bytes_can_match &&
		(matcher->kind == MATCH_EQUALS ? text.size == size : text.size >= size) &&
		bytes_match(matcher, text.data + (matcher->kind == MATCH_ENDS_WITH ? text.size - size : 0)))
		return true;
	return plan->has_wide_spellings && symbols_match_at_edge(matcher, text);
}

bool
text_matches(const TextMatcher *matcher, ByteSpan text)
{
	if (matcher->needle.size == 0)
		return matcher->kind != MATCH_EQUALS || text.size == 0;

	switch (matcher->kind)
	{
		case MATCH_EQUALS:
		case MATCH_STARTS_WITH:
		case MATCH_ENDS_WITH:
			return matches_at_edge(matcher, text);
		default:
			return matches_anywhere(matcher, text);
	}
}
