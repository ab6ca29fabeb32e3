/*
 * stripe_filter.c - the calls of stripe_reader.h that remove rows from a set.
 */
#include "core/column/chunk.h"
#include "core/column/encoding/slices.h"
#include "core/column/kernels/select.h"
#include "core/column/shapes/shape_search.h"

#define WORDS_PER_FRAME (FRAME_ROWS / 64)

/* A shorter one rules out too few rows to be worth decompressing them for. */
#define SHORTEST_TELLING_NEEDLE 3

bool
stripe_keep_codes(StripeReader *reader, uint32_t column, const bool *wanted, RowSet *rows)
{
	Chunk *chunk = chunk_open(reader, column);

	return chunk != NULL && code_stream_keep(&chunk->values.codes, &reader->in, wanted, rows);
}

/* Begins a call. */
static bool *
make_wanted(StripeReader *reader, uint32_t code_count)
{
	arena_reset(&reader->temporary);
	return ARENA_ARRAY(&reader->temporary, bool, code_count);
}

static bool
keep_by_nullness(StripeReader *reader, Chunk *chunk, bool is_null, RowSet *rows)
{
	CodeStream *stream = chunk->null_stream;

	if (stream == NULL)
	{
		if (is_null)
			rowset_init_empty(rows, rows->row_count);
		return true;
	}

	bool *wanted = memset(make_wanted(reader, stream->code_count), !is_null, stream->code_count);

	wanted[chunk->null_code] = is_null;
	return code_stream_keep(stream, &reader->in, wanted, rows);
}

bool
stripe_keep_nulls(StripeReader *reader, uint32_t column, RowSet *rows)
{
	Chunk *chunk = chunk_open(reader, column);

	return chunk != NULL && keep_by_nullness(reader, chunk, true, rows);
}

static bool
keep_entries_in_range(StripeReader *reader, Chunk *chunk, ValueKind kind, KeyRange range,
					  RowSet *rows)
{
	Sequence *values = &chunk->values;
	bool *wanted = make_wanted(reader, values->entry_count);

	if (!sequence_load_word_entries(values, &reader->in))
		return false;
	for (uint32_t code = 0; code < values->entry_count; code++)
	{
		int64_t key = order_key_of(kind, (int64_t) values->word_entries[code]);

		wanted[code] = code != values->null_code && range.min <= key && key <= range.max;
	}
	return code_stream_keep(&values->codes, &reader->in, wanted, rows);
}

static bool
keep_words_in_range(StripeReader *reader, Chunk *chunk, ValueKind kind, KeyRange range,
					uint32_t block, RowSet *rows)
{
	uint32_t end = block * BLOCK_ROWS + rows_in_block(reader->row_count, block);
	int64_t keys[FRAME_ROWS] = {0};
	uint64_t matches[WORDS_PER_FRAME];

	for (uint32_t first = block * BLOCK_ROWS; first < end; first += FRAME_ROWS)
	{
		RowList frame = {NULL, first, end - first < FRAME_ROWS ? end - first : FRAME_ROWS};
		uint64_t *words = rows->words + first / 64;
		uint64_t any = 0;

		for (uint32_t i = 0; i < WORDS_PER_FRAME; i++)
			any |= words[i];
		if (any == 0)
			continue;
		if (!word_stream_read(&chunk->values.words, &reader->in, frame, (uint64_t *) keys))
			return false;
		for (uint32_t i = 0; i < frame.count && kind == VALUE_REAL; i++)
			keys[i] = real_order_key(keys[i]);
		select_range(keys, range, WORDS_PER_FRAME, matches);
		for (uint32_t i = 0; i < WORDS_PER_FRAME; i++)
			words[i] &= matches[i];
	}
	return true;
}

/* Compares the packed numbers as they are. `offsets` is not empty. */
static bool
keep_offsets_in_range(StripeReader *reader, WordStream *stream, KeyRange offsets, uint32_t block,
					  RowSet *rows)
{
	uint32_t row_count = rows_in_block(reader->row_count, block);
	size_t from = packed_size(block * BLOCK_ROWS, stream->width);
	uint64_t matches[WORDS_PER_BLOCK];

	if (rowset_block_is_empty(rows, block))
		return true;
	if (!part_need(&stream->packed, &reader->in, from,
				   from + packed_size(row_count, stream->width)))
		return false;
	select_packed_range(stream->packed.data + from, stream->width, offsets, (row_count + 63) / 64,
						matches);
	for (size_t i = 0; i < (row_count + 63) / 64; i++)
		rows->words[block * WORDS_PER_BLOCK + i] &= matches[i];
	return true;
}

/* An empty range unless that kernel serves, and some offset is in the range of keys. */
static KeyRange
packed_offsets_in(const ColumnInfo *info, const WordStream *stream, KeyRange keys)
{
	if (info->encoding != ENCODING_WORDS || stream->layout != WORDS_FLAT || stream->width == 0 ||
		stream->width > PACKED_MAX_CODE_WIDTH || !word_stream_is_linear(stream, info->kind))
		return (KeyRange){0, -1};
	return word_stream_offsets_in(stream, keys, (1U << stream->width) - 1);
}

bool
stripe_keep_range(StripeReader *reader, uint32_t column, KeyRange range, RowSet *rows)
{
	const ColumnInfo *info = stripe_column(reader, column);
	const BlockSummary *blocks;

	if (!ranges_overlap(range, info->range))
	{
		rowset_init_empty(rows, rows->row_count);
		return true;
	}
	if (range_covers(range, info->range) && info->null_count == 0)
		return true;

	Chunk *chunk = chunk_open(reader, column);
	bool needs_entries = false;

	if (chunk == NULL || !stripe_block_summaries(reader, column, &blocks))
		return false;

	WordStream *words = &chunk->values.words;
	KeyRange offsets = packed_offsets_in(info, words, range);

	for (uint32_t block = 0; block < block_count_of(reader->row_count); block++)
	{
		if (!ranges_overlap(range, blocks[block].range))
			rowset_remove_range(rows, block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS);
		else if (range_covers(range, blocks[block].range))
			continue;
		else if (info->encoding == ENCODING_DICTIONARY)
			needs_entries = true;
		else if (!(offsets.min <= offsets.max
					   ? keep_offsets_in_range(reader, words, offsets, block, rows)
					   : keep_words_in_range(reader, chunk, info->kind, range, block, rows)))
			return false;
	}
	return needs_entries ? keep_entries_in_range(reader, chunk, info->kind, range, rows)
						 : keep_by_nullness(reader, chunk, false, rows);
}

static bool
keep_matching_rows(StripeInput *in, Sequence *values, const TextMatcher *matcher, RowSet *rows)
{
	uint32_t codes[SLICE_ROWS];
	RowWalk walk;

	for (bool more = row_walk_first(&walk, rows); more; more = row_walk_next(&walk, rows))
	{
		RowList indexes = walk.slice;

		if (values->entry_count > 0)
		{
			if (!code_stream_read(&values->codes, in, walk.slice, codes))
				return false;
			indexes.rows = codes;
		}
		for (uint32_t i = 0; i < indexes.count; i++)
		{
			ByteSpan text;

			if (!text_list_get(&values->texts, in, rowlist_at(indexes, i), &text))
				return false;
			rowset_keep_if(rows, rowlist_at(walk.slice, i), text_matches(matcher, text));
		}
	}
	return true;
}

static bool
keep_matches(StripeReader *reader, uint32_t column, const TextMatcher *matcher, bool must_be_sure,
			 RowSet *rows)
{
	StripeInput *in = &reader->in;
	Chunk *chunk = chunk_open(reader, column);
	bool maybe;

	if (chunk == NULL)
		return false;
	if (rowset_is_empty(rows))
		return true;
	if (!term_bloom_probe(&chunk->bloom, in, matcher->terms, matcher->term_count, &maybe))
		return false;
	if (!maybe)
	{
		rowset_init_empty(rows, rows->row_count);
		return true;
	}
	if (stripe_column(reader, column)->encoding == ENCODING_SHAPES)
		return shapes_keep_matches(chunk->shapes, matcher, must_be_sure, rows);

	Sequence *values = &chunk->values;

	/* A few rows are quicker to test than a whole dictionary. */
	if (values->entry_count == 0 ||
		(values->entry_count > 16 && rowset_count(rows) < values->entry_count / 4))
		return keep_by_nullness(reader, chunk, false, rows) &&
			   keep_matching_rows(in, values, matcher, rows);

	bool *wanted = make_wanted(reader, values->entry_count);
	uint32_t wanted_count;

	return sequence_match_entries(values, in, matcher, wanted, &wanted_count) &&
		   code_stream_keep(&values->codes, in, wanted, rows);
}

bool
stripe_keep_matches(StripeReader *reader, uint32_t column, const TextMatcher *matcher, RowSet *rows)
{
	return keep_matches(reader, column, matcher, true, rows);
}

bool
stripe_keep_candidates(StripeReader *reader, uint32_t column, const TextMatcher *matcher,
					   RowSet *rows)
{
	const ColumnInfo *info = stripe_column(reader, column);

	if (info->encoding == ENCODING_PATHS)
		return paths_keep_candidates(reader, column, matcher, rows);
	if (info->kind != VALUE_TEXT ||
		(info->encoding != ENCODING_SHAPES && matcher->needle.size < SHORTEST_TELLING_NEEDLE))
		return true;
	return keep_matches(reader, column, matcher, false, rows);
}
