/*
 * The literals sort the shapes into yes, no and maybe. Rows of the maybes must have each fragment
 * of the needle, and those that do are rebuilt and tested.
 */
#include "core/column/shapes/shape_search.h"

#include "core/column/shapes/fragment_search.h"
#include "core/text/symbol.h"

#define MOST_FRAGMENTS 8

/* Rebuilding this many rows is as quick as looking for another fragment. */
#define FEW_CANDIDATES 32

#define SPARSE_SHARE 16

typedef enum ShapeVerdict
{
	SHAPE_NO,
	SHAPE_YES,
	SHAPE_MAYBE,
} ShapeVerdict;

typedef struct Fragment
{
	ByteSpan text;
	MatchKind kind;
} Fragment;

static bool
is_anchored(MatchKind kind)
{
	return kind == MATCH_EQUALS || kind == MATCH_STARTS_WITH || kind == MATCH_ENDS_WITH;
}

/* Whether the needle and a literal certainly differ where both start, or where both end. */
static bool
edges_differ(const TextMatcher *matcher, ByteSpan literal, bool at_end)
{
	ByteSpan needle = matcher->needle;

	for (size_t i = 0; i < needle.size && i < literal.size; i++)
	{
		uint8_t wanted = needle.data[at_end ? needle.size - 1 - i : i];
		uint8_t byte = literal.data[at_end ? literal.size - 1 - i : i];

		if ((wanted | byte) >= 0x80)
			return false;
		if (wanted != (matcher->ignore_case ? ascii_fold(byte) : byte))
			return true;
	}
	return false;
}

static ShapeVerdict
judge_anchored(const TextMatcher *matcher, const Shape *shape)
{
	MatchKind kind = matcher->kind;

	if ((kind != MATCH_ENDS_WITH && edges_differ(matcher, shape->head, false)) ||
		(kind != MATCH_STARTS_WITH && edges_differ(matcher, shape->tail, true)))
		return SHAPE_NO;
	if (kind != MATCH_EQUALS &&
		text_matches(matcher, kind == MATCH_STARTS_WITH ? shape->head : shape->tail))
		return SHAPE_YES;
	return SHAPE_MAYBE;
}

static bool
judge_shape(ShapeReader *reader, const TextMatcher *matcher, uint32_t code, ShapeVerdict *verdict)
{
	const Shape *shape = &reader->shapes[code];

	*verdict = SHAPE_MAYBE;
	if (code == reader->null_code)
		*verdict = SHAPE_NO;
	else if (shape->gap_count == 0)
		*verdict = text_matches(matcher, shape->literals) ? SHAPE_YES : SHAPE_NO;
	else if (is_anchored(matcher->kind))
		*verdict = judge_anchored(matcher, shape);
	else if (text_matches(matcher, shape->literals))
	{
		/* That match may span a gap. */
		if (!shape_load_detail(reader, code))
			return false;

		bool matches = text_matches(matcher, shape->tail);

		for (uint32_t i = 0; i < shape->gap_count && !matches; i++)
			matches = text_matches(matcher, shape->detail->gaps[i].literal);
		*verdict = matches ? SHAPE_YES : SHAPE_MAYBE;
	}
	return true;
}

/* The longest fragments of the needle, longest first, each with what it asks of a text. */
static uint32_t
list_fragments(const TextMatcher *matcher, Fragment *fragments)
{
	MatchKind kind = matcher->kind;
	bool both_are_whole = kind == MATCH_EQUALS || kind == MATCH_HAS;
	bool first_is_whole = both_are_whole || kind == MATCH_HAS_PREFIX || kind == MATCH_STARTS_WITH;
	bool last_is_whole = both_are_whole || kind == MATCH_HAS_SUFFIX || kind == MATCH_ENDS_WITH;
	ByteSpan needle = matcher->needle;
	uint32_t count = 0;

	for (size_t start, end = 0; (start = shape_term_start(needle, end)) < needle.size;)
	{
		end = shape_term_end(needle, start);

		bool starts_term = start > 0 || first_is_whole;
		bool ends_term = end < needle.size || last_is_whole;
		Fragment fragment = {span_of(needle.data + start, end - start),
							 starts_term ? (ends_term ? MATCH_HAS : MATCH_HAS_PREFIX)
										 : (ends_term ? MATCH_HAS_SUFFIX : MATCH_CONTAINS)};
		uint32_t at = count;

		for (; at > 0 && fragments[at - 1].text.size < fragment.text.size; at--)
			fragments[at] = fragments[at - 1];
		fragments[at] = fragment;
		count += count < MOST_FRAGMENTS;
	}
	return count;
}

/* For few rows finds the shapes that they have, and for more assumes that they have all. */
static bool
find_present_shapes(ShapeReader *reader, const RowSet *rows, bool *is_present)
{
	uint32_t codes[SLICE_ROWS];
	bool are_few =
		rows->words[0] != UINT64_MAX && rowset_count(rows) <= rows->row_count / SPARSE_SHARE;
	RowWalk walk;

	memset(is_present, !are_few, MAX_SHAPES);
	for (bool more = are_few && row_walk_first(&walk, rows); more;
		 more = row_walk_next(&walk, rows))
	{
		if (!code_stream_read(&reader->codes, reader->context->in, walk.slice, codes))
			return false;
		for (uint32_t i = 0; i < walk.slice.count; i++)
			is_present[codes[i]] = true;
	}
	return true;
}

static bool
keep_rows_with_fragments(ShapeReader *reader, const TextMatcher *matcher, const bool *scope,
						 RowSet *rows)
{
	Fragment fragments[MOST_FRAGMENTS + 1];
	uint32_t count = list_fragments(matcher, fragments);

	for (uint32_t i = 0; i < count && rowset_count(rows) > FEW_CANDIDATES; i++)
	{
		const TextMatcher *part = text_matcher_create(
			fragments[i].kind, matcher->ignore_case, fragments[i].text, reader->context->temporary);

		if (!shapes_keep_fragment(reader, part, scope, rows))
			return false;
	}
	return true;
}

typedef struct Verification
{
	const TextMatcher *matcher;
	RowSet *found;
} Verification;

static bool
verify_group(ShapeReader *reader, const ShapeGroup *group, void *argument)
{
	const Verification *verification = argument;
	Arena *arena = &reader->context->group;
	Cell *texts = ARENA_ARRAY(arena, Cell, group->count);

	if (!shape_rebuild(reader, group, arena, texts))
		return false;
	for (uint32_t i = 0; i < group->count; i++)
		if (text_matches(verification->matcher, cell_bytes(texts[i])))
			rowset_add(verification->found, group->rows[i]);
	return true;
}

static bool
verify_rows(ShapeReader *reader, const RowSet *rows, Verification verification)
{
	RowWalk walk;

	for (bool more = row_walk_first(&walk, rows); more; more = row_walk_next(&walk, rows))
		if (!shapes_visit(reader, walk.slice, verify_group, &verification))
			return false;
	return true;
}

bool
shapes_keep_matches(ShapeReader *reader, const TextMatcher *matcher, bool must_be_sure,
					RowSet *rows)
{
	ShapeContext *context = reader->context;
	bool yes[MAX_SHAPES];
	bool maybe[MAX_SHAPES];
	bool has_maybes = false;
	bool is_present[MAX_SHAPES];

	arena_reset(context->temporary);
	if (!shapes_load_outlines(reader) || !find_present_shapes(reader, rows, is_present))
		return false;
	if (!is_anchored(matcher->kind) && shape_term_end(matcher->needle, 0) == matcher->needle.size)
	{
		for (uint32_t code = 0; code < reader->codes.code_count; code++)
			maybe[code] = is_present[code] && code != reader->null_code;
		return shapes_keep_fragment(reader, matcher, maybe, rows);
	}
	for (uint32_t code = 0; code < reader->codes.code_count; code++)
	{
		ShapeVerdict verdict = SHAPE_NO;

		if (is_present[code] && !judge_shape(reader, matcher, code, &verdict))
			return false;
		yes[code] = verdict == SHAPE_YES;
		has_maybes |= maybe[code] = verdict == SHAPE_MAYBE;
	}
	if (!has_maybes)
		return code_stream_keep(&reader->codes, context->in, yes, rows);

	RowSet *candidates = ARENA_ARRAY(context->temporary, RowSet, 1);

	rowset_copy(candidates, rows);
	if (!code_stream_keep(&reader->codes, context->in, yes, rows) ||
		!code_stream_keep(&reader->codes, context->in, maybe, candidates) ||
		!keep_rows_with_fragments(reader, matcher, maybe, candidates))
		return false;
	if (must_be_sure)
		return verify_rows(reader, candidates, (Verification){matcher, rows});
	rowset_unite(rows, candidates);
	return true;
}
