/*
 * stripe_offsets.c - the calls of stripe_reader.h that hand out words as offsets.
 */
#include "core/column/chunk.h"

bool
stripe_has_offsets(StripeReader *reader, uint32_t column, uint32_t bits, bool *has_them)
{
	const ColumnInfo *info = stripe_column(reader, column);
	Chunk *chunk = chunk_open(reader, column);

	if (chunk == NULL)
		return false;
	*has_them =
		word_stream_is_linear(&chunk->values.words, info->kind) &&
		word_stream_offsets_in(&chunk->values.words, info->range, 1U << bits).max < 1U << bits;
	return true;
}

bool
stripe_read_offsets(StripeReader *reader, uint32_t column, RowList rows, uint32_t *offsets)
{
	StripeInput *in = &reader->in;
	Chunk *chunk = chunk_open(reader, column);

	if (chunk == NULL)
		return false;

	Sequence *values = &chunk->values;
	uint32_t *of_code = chunk->entry_offsets;

	if (values->entry_count == 0)
		return word_stream_read_offsets(&values->words, in, rows, offsets);
	if (of_code == NULL)
	{
		of_code = ARENA_ARRAY(&in->arena, uint32_t, values->entry_count);
		if (!word_stream_read_offsets(&values->words, in, (RowList){.count = values->entry_count},
									  of_code))
			return false;
		chunk->entry_offsets = of_code;
	}
	if (!code_stream_read(&values->codes, in, rows, offsets))
		return false;
	for (uint32_t i = 0; i < rows.count; i++)
		offsets[i] = of_code[offsets[i]];
	return true;
}

bool
stripe_offset_values(StripeReader *reader, uint32_t column, const uint32_t *offsets, uint32_t count,
					 Cell *values)
{
	Chunk *chunk = chunk_open(reader, column);

	if (chunk != NULL)
		word_stream_offset_words(&chunk->values.words, offsets, count, values);
	return chunk != NULL;
}
