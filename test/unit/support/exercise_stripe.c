#include "test/unit/support/exercise_stripe.h"

#include <stdlib.h>

#include "core/base/hash.h"
#include "core/column/paths/path_reader.h"

#define MOST_COLUMNS 32
#define BATCH_ROWS 600

typedef struct Exercise
{
	StripeReader *reader;
	Arena arena;
	RowSet rows;
	Cell values[BATCH_ROWS];
	bool nulls[BATCH_ROWS];
	uint32_t scattered[BATCH_ROWS];
	uint32_t codes[STRIPE_MAX_ROWS + CODES_SLACK];
	bool wanted[STRIPE_MAX_ROWS];
	volatile uint64_t checksum;
} Exercise;

static RowSet *
all_rows(Exercise *exercise)
{
	rowset_init_full(&exercise->rows, stripe_row_count(exercise->reader));
	return &exercise->rows;
}

static void
touch_values(Exercise *exercise, const ColumnInfo *info, uint32_t count)
{
	for (uint32_t i = 0; i < count && !value_kind_is_word(info->kind); i++)
		if (!exercise->nulls[i])
			exercise->checksum = hash_span(cell_bytes(exercise->values[i]));
}

static bool
read_rows(Exercise *exercise, uint32_t column, RowList rows)
{
	StripeReader *reader = exercise->reader;
	const ColumnInfo *info = stripe_column(reader, column);

	if (!stripe_read_values(reader, column, rows, &exercise->arena, exercise->values,
							exercise->nulls))
		return false;
	touch_values(exercise, info, rows.count);
	if (info->encoding == ENCODING_SHAPES)
		return stripe_read_sizes(reader, column, rows, exercise->values);
	if (info->encoding != ENCODING_DICTIONARY)
		return true;
	if (!stripe_read_codes(reader, column, rows, exercise->codes))
		return false;
	for (uint32_t i = 0; i < rows.count; i++)
		if (exercise->codes[i] >= info->entry_count)
			abort();
	return true;
}

static bool
use_dictionary(Exercise *exercise, uint32_t column)
{
	StripeReader *reader = exercise->reader;
	const ColumnInfo *info = stripe_column(reader, column);
	RowList codes = {NULL, 0, info->entry_count < BATCH_ROWS ? info->entry_count : BATCH_ROWS};
	bool ok = stripe_read_entries(reader, column, codes, &exercise->arena, exercise->values,
								  exercise->nulls);

	if (ok)
		touch_values(exercise, info, codes.count);
	for (uint32_t code = 0; code < info->entry_count; code++)
		exercise->wanted[code] = code % 2;
	ok &= stripe_keep_codes(reader, column, exercise->wanted, all_rows(exercise));
	ok &= stripe_read_counts(reader, column, exercise->codes);
	return ok;
}

static bool
search_text(Exercise *exercise, uint32_t column)
{
	static const struct
	{
		MatchKind kind;
		const char *needle;
	} searches[] = {{MATCH_HAS, "7"},
					{MATCH_CONTAINS, "e"},
					{MATCH_CONTAINS, "r 1"},
					{MATCH_STARTS_WITH, "err"}};
	bool ok = true;

	for (size_t i = 0; i < sizeof(searches) / sizeof(searches[0]); i++)
		ok &= stripe_keep_matches(exercise->reader, column,
								  text_matcher_create(searches[i].kind, true,
													  span_of_string(searches[i].needle),
													  &exercise->arena),
								  all_rows(exercise));
	return ok;
}

static bool use_column(Exercise *exercise, uint32_t column);

static bool
use_path(Exercise *exercise, const JsonPath *path)
{
	bool ok = stripe_read_absence(exercise->reader, path, (RowList){NULL, 0, 1}, exercise->nulls);

	ok &= path->typed_column == NO_COLUMN || use_column(exercise, path->typed_column);
	ok &= path->rest_column == NO_COLUMN || use_column(exercise, path->rest_column);
	for (uint32_t i = 0; i < path->child_count && i < MOST_COLUMNS; i++)
		ok &= use_path(exercise, &path->children[i]);
	return ok;
}

static bool
use_paths(Exercise *exercise, uint32_t column)
{
	const TextMatcher *matcher =
		text_matcher_create(MATCH_HAS, true, span_of_string("an error"), &exercise->arena);
	uint32_t depth;
	bool ok = stripe_keep_candidates(exercise->reader, column, matcher, all_rows(exercise));

	return use_path(exercise, stripe_find_path(exercise->reader, column, NULL, 0, &depth)) && ok;
}

static bool
use_column(Exercise *exercise, uint32_t column)
{
	StripeReader *reader = exercise->reader;
	const ColumnInfo *info = stripe_column(reader, column);
	uint32_t row_count = stripe_row_count(reader);
	uint32_t count = row_count < BATCH_ROWS ? row_count : BATCH_ROWS;
	TermHash term = term_hash(span_of_string("error"));
	const BlockSummary *blocks;
	bool maybe;
	bool ok = encoding_name(info) != NULL;

	for (uint32_t i = 0; i < count; i++)
		exercise->scattered[i] = i * row_count / count;
	ok &= read_rows(exercise, column, (RowList){NULL, row_count / 2, 1});
	ok &= read_rows(exercise, column, (RowList){exercise->scattered, 0, count});
	ok &= read_rows(exercise, column, (RowList){NULL, row_count - count, count});
	ok &= stripe_may_have_terms(reader, column, &term, 1, &maybe);
	ok &= stripe_keep_nulls(reader, column, all_rows(exercise));
	if (info->encoding == ENCODING_DICTIONARY)
		ok &= use_dictionary(exercise, column);
	if (info->encoding == ENCODING_PATHS)
		ok &= use_paths(exercise, column);
	if (info->kind == VALUE_TEXT)
		ok &= search_text(exercise, column);
	if (value_kind_is_word(info->kind))
	{
		KeyRange range = {info->range.min / 2 + info->range.max / 2, INT64_MAX};

		ok &= stripe_block_summaries(reader, column, &blocks);
		ok &= stripe_keep_range(reader, column, range, all_rows(exercise));
		ok &= stripe_has_offsets(reader, column, 29, &maybe);
		ok &= stripe_read_offsets(reader, column, (RowList){NULL, row_count - count, count},
								  exercise->scattered);
	}
	return ok;
}

bool
exercise_stripe(StripeReader *reader)
{
	static Exercise exercise;
	bool ok = true;

	exercise.reader = reader;
	arena_init(&exercise.arena, &malloc_allocator);
	for (uint32_t column = 0; column < stripe_column_count(reader) && column < MOST_COLUMNS;
		 column++)
	{
		ok &= use_column(&exercise, column);
		arena_reset(&exercise.arena);
	}
	arena_free(&exercise.arena);
	return ok;
}
