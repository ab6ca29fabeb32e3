/*
 * path_search.c - terms in documents that are stored as paths.
 *
 * Each path of strings has a bloom, and the column's own has all other terms.
 */
#include "core/column/chunk.h"

/* Whether a term of the needle with this hash may be a fraction that the bloom leaves out. */
static bool
may_be_unlisted(const PathTree *tree, ByteSpan needle, TermHash hash)
{
	ByteSpan term;

	for (size_t offset = 0; tree->unlisted_fractions != 0 && term_next(needle, &offset, &term);)
	{
		bool ends_with_z = (term.data[term.size - 1] | 0x20) == 'z';
		size_t digits = 0;

		while (digits < term.size && (uint8_t) (term.data[digits] - '0') <= 9)
			digits++;
		if (digits + ends_with_z == term.size && term_hash(term) == hash &&
			(tree->unlisted_fractions & fraction_form(digits, ends_with_z)) != 0)
			return true;
	}
	return false;
}

/* `needle` is NULL if the term is known only by its hash. */
static bool
may_be_outside_strings(StripeReader *reader, Chunk *chunk, const ByteSpan *needle, TermHash term,
					   bool *maybe)
{
	*maybe = needle != NULL ? may_be_unlisted(&chunk->tree, *needle, term)
							: chunk->tree.unlisted_fractions != 0;
	return *maybe || term_bloom_probe(&chunk->bloom, &reader->in, &term, 1, maybe);
}

bool
paths_may_have_terms(StripeReader *reader, Chunk *chunk, const ByteSpan *needle,
					 const TermHash *terms, uint32_t term_count, bool *maybe)
{
	const PathTree *tree = &chunk->tree;

	*maybe = true;
	for (uint32_t i = 0; i < term_count && *maybe; i++)
	{
		if (!may_be_outside_strings(reader, chunk, needle, terms[i], maybe))
			return false;
		for (uint32_t j = 0; j < tree->path_count && !*maybe; j++)
			if (tree->paths[j].type == PATH_STRING &&
				!stripe_may_have_terms(reader, tree->paths[j].typed_column, &terms[i], 1, maybe))
				return false;
	}
	return true;
}

static bool
keep_strings_with_term(StripeReader *reader, const PathTree *tree, ByteSpan term, RowSet *rows)
{
	Arena *arena = &reader->pieces;

	arena_reset(arena);

	const TextMatcher *matcher = text_matcher_create(MATCH_HAS, true, term, arena);
	RowSet *lacking = ARENA_ARRAY(arena, RowSet, 1);
	RowSet *having = ARENA_ARRAY(arena, RowSet, 1);

	rowset_copy(lacking, rows);
	for (uint32_t i = 0; i < tree->path_count; i++)
	{
		if (tree->paths[i].type != PATH_STRING)
			continue;
		rowset_copy(having, lacking);
		if (!stripe_keep_matches(reader, tree->paths[i].typed_column, matcher, having))
			return false;
		rowset_subtract(lacking, having);
	}
	rowset_subtract(rows, lacking);
	return true;
}

static bool
is_required(const TextMatcher *matcher, TermHash term)
{
	for (uint32_t i = 0; i < matcher->term_count; i++)
		if (matcher->terms[i] == term)
			return true;
	return false;
}

bool
paths_keep_candidates(StripeReader *reader, uint32_t column, const TextMatcher *matcher,
					  RowSet *rows)
{
	Chunk *chunk = reader->columns[column].chunk;
	ByteSpan term;

	for (size_t offset = 0; term_next(matcher->needle, &offset, &term);)
	{
		bool is_elsewhere;

		if (!is_required(matcher, term_hash(term)))
			continue;
		if (!may_be_outside_strings(reader, chunk, &term, term_hash(term), &is_elsewhere) ||
			(!is_elsewhere && !keep_strings_with_term(reader, &chunk->tree, term, rows)))
			return false;
	}
	return true;
}
