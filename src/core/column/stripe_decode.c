/*
 * stripe_decode.c - the calls of stripe_reader.h that hand out values and codes.
 */
#include "core/column/chunk.h"
#include "core/column/encoding/slices.h"
#include "core/column/paths/path_reader.h"
#include "core/column/shapes/shape_sizes.h"

static bool
copy_text(StripeInput *in, TextList *list, uint32_t index, Arena *arena, Cell *value)
{
	ByteSpan text;

	if (!text_list_get(list, in, index, &text))
		return false;

	*value = (uintptr_t) blob_copy(arena, text);
	return true;
}

/* Rows with the same code share a Blob within a call. */
static bool
read_dictionary_texts(StripeInput *in, Chunk *chunk, RowList rows, Arena *arena, Cell *values,
					  bool *nulls)
{
	Sequence *sequence = &chunk->values;
	uint32_t codes[SLICE_ROWS];

	if (chunk->blobs == NULL || chunk->call == UINT32_MAX)
	{
		chunk->blob_calls = ARENA_ZEROS(&in->arena, uint32_t, sequence->entry_count);
		chunk->blobs = ARENA_ARRAY(&in->arena, Cell, sequence->entry_count);
		chunk->call = 0;
	}

	uint32_t call = ++chunk->call;
	uint32_t null_code = sequence->null_code;
	uint32_t *calls = chunk->blob_calls;
	Cell *blobs = chunk->blobs;

	if (null_code != NO_ENTRY)
	{
		calls[null_code] = call;
		blobs[null_code] = 0;
	}
	for (uint32_t done = 0; done < rows.count; done += SLICE_ROWS)
	{
		RowList slice = rowlist_slice(rows, done);

		if (!code_stream_read(&sequence->codes, in, slice, codes))
			return false;
		for (uint32_t i = 0; i < slice.count; i++)
		{
			uint32_t code = codes[i];

			if (calls[code] != call && !copy_text(in, &sequence->texts, code, arena, &blobs[code]))
				return false;
			calls[code] = call;
			values[done + i] = blobs[code];
			nulls[done + i] = code == null_code;
		}
	}
	return true;
}

static bool
read_nulls(StripeInput *in, Chunk *chunk, RowList rows, bool *nulls)
{
	uint32_t codes[SLICE_ROWS];

	if (chunk->null_stream == NULL)
		memset(nulls, false, rows.count);
	else if (code_stream_read(chunk->null_stream, in, rows, codes))
		for (uint32_t i = 0, null_code = chunk->null_code; i < rows.count; i++)
			nulls[i] = codes[i] == null_code;
	else
		return false;
	return true;
}

static bool
read_words(StripeInput *in, Chunk *chunk, RowList rows, Cell *values, const bool *nulls)
{
	if (!sequence_read_words(&chunk->values, in, rows, values))
		return false;
	if (chunk->null_stream != NULL)
		for (uint32_t i = 0; i < rows.count; i++)
			values[i] &= (Cell) nulls[i] - 1;
	return true;
}

static bool
read_texts(StripeInput *in, Chunk *chunk, RowList rows, Arena *arena, Cell *values,
		   const bool *nulls)
{
	for (uint32_t i = 0; i < rows.count; i++)
	{
		values[i] = 0;
		if (!nulls[i] &&
			!copy_text(in, &chunk->values.texts, rowlist_at(rows, i), arena, &values[i]))
			return false;
	}
	return true;
}

bool
stripe_read_values(StripeReader *reader, uint32_t column, RowList rows, Arena *arena, Cell *values,
				   bool *nulls)
{
	const ColumnInfo *info = stripe_column(reader, column);
	bool has_words = value_kind_is_word(info->kind);
	StripeInput *in = &reader->in;
	Chunk *chunk = chunk_open(reader, column);

	if (chunk == NULL)
		return false;
	if (info->encoding == ENCODING_SHAPES)
		return shapes_read(chunk->shapes, rows, arena, values, nulls);
	if (info->encoding == ENCODING_PATHS)
		return stripe_read_path(reader, chunk->tree.paths, rows, arena, values, nulls);
	if (info->encoding == ENCODING_DICTIONARY && !has_words)
		return read_dictionary_texts(in, chunk, rows, arena, values, nulls);
	for (uint32_t done = 0; done < rows.count; done += SLICE_ROWS)
	{
		RowList slice = rowlist_slice(rows, done);

		if (!read_nulls(in, chunk, slice, nulls + done) ||
			!(has_words ? read_words(in, chunk, slice, values + done, nulls + done)
						: read_texts(in, chunk, slice, arena, values + done, nulls + done)))
			return false;
	}
	return true;
}

bool
stripe_read_nulls(StripeReader *reader, uint32_t column, RowList rows, bool *nulls)
{
	Chunk *chunk = chunk_open(reader, column);

	for (uint32_t done = 0; chunk != NULL && done < rows.count; done += SLICE_ROWS)
		if (!read_nulls(&reader->in, chunk, rowlist_slice(rows, done), nulls + done))
			return false;
	return chunk != NULL;
}

bool
stripe_read_sizes(StripeReader *reader, uint32_t column, RowList rows, uint64_t *sizes)
{
	Chunk *chunk = chunk_open(reader, column);

	return chunk != NULL && shapes_read_sizes(chunk->shapes, rows, sizes);
}

bool
stripe_read_codes(StripeReader *reader, uint32_t column, RowList rows, uint32_t *codes)
{
	Chunk *chunk = chunk_open(reader, column);

	return chunk != NULL && code_stream_read(&chunk->values.codes, &reader->in, rows, codes);
}

bool
stripe_read_entries(StripeReader *reader, uint32_t column, RowList codes, Arena *arena,
					Cell *values, bool *nulls)
{
	bool has_words = value_kind_is_word(stripe_column(reader, column)->kind);
	Chunk *chunk = chunk_open(reader, column);

	if (chunk == NULL)
		return false;

	Sequence *sequence = &chunk->values;

	for (uint32_t i = 0; i < codes.count; i++)
		nulls[i] = rowlist_at(codes, i) == sequence->null_code;
	if (!has_words)
		return read_texts(&reader->in, chunk, codes, arena, values, nulls);
	if (!sequence_load_word_entries(sequence, &reader->in))
		return false;
	for (uint32_t i = 0; i < codes.count; i++)
		values[i] = sequence->word_entries[rowlist_at(codes, i)];
	return true;
}

bool
stripe_read_counts(StripeReader *reader, uint32_t column, uint32_t *counts)
{
	StripeInput *in = &reader->in;
	Chunk *chunk = chunk_open(reader, column);

	if (chunk == NULL)
		return false;

	RowList codes = {NULL, 0, chunk->values.entry_count};
	Descriptor descriptor = chunk->rest;
	WordStream stream;
	uint64_t words[SLICE_ROWS];
	uint64_t total = 0;

	word_stream_open(&stream, in, &descriptor, codes.count);
	if (!descriptor_check(in, &descriptor, "the descriptor of a dictionary's counts is invalid"))
		return false;
	for (uint32_t done = 0; done < codes.count; done += SLICE_ROWS)
	{
		RowList slice = rowlist_slice(codes, done);

		if (!word_stream_read(&stream, in, slice, words))
			return false;
		for (uint32_t i = 0; i < slice.count; i++)
			total += counts[done + i] = words[i];
	}
	return total == reader->row_count ||
		   input_fail(in, "the counts of a dictionary do not add up to its rows");
}
