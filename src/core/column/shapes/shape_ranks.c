#include "core/column/shapes/shape_ranks.h"

#include "core/column/kernels/select.h"

/* Going through more, for shape after shape, is slower than decoding their block once. */
#define FEW_MARKS 512

/* Sets a bit for each row of the block that has the shape. */
static bool
find_shape_in_block(ShapeReader *reader, uint32_t code, uint32_t block, uint64_t *members)
{
	const uint32_t *before = reader->shapes[code].detail->rows_before;
	StripeInput *in = reader->context->in;
	const uint8_t *codes;
	uint32_t count;

	if (reader->block_codes[block] == NULL && code_is_marked(&reader->codes, code) &&
		reader->codes.marks_before[block + 1] - reader->codes.marks_before[block] <= FEW_MARKS)
	{
		if (!code_stream_find_marks(&reader->codes, in, block, code, members, &count))
			return false;
	}
	else if (shapes_decode_block(reader, block, &codes))
		count =
			select_equal_bytes(codes, code, rows_in_block(reader->codes.row_count, block), members);
	else
		return false;
	return count == before[block + 1] - before[block] ||
		   input_fail(in, "a shape has other rows than its slots");
}

WantedRows
wanted_rows_of(const RowSet *set)
{
	WantedRows rows = {set};

	for (uint32_t block = 0; block < block_count_of(set->row_count); block++)
	{
		uint32_t count = rowset_block_count(set, block);

		rows.used_blocks |= (uint32_t) (count > 0) << block;
		rows.dense_blocks |= (uint32_t) (count > rows_in_block(set->row_count, block) / 4 * 3)
							 << block;
	}
	return rows;
}

bool
shape_ranks_of_rows(ShapeReader *reader, uint32_t code, WantedRows rows, uint32_t few,
					RowSet *ranks)
{
	const uint32_t *before = reader->shapes[code].detail->rows_before;
	uint32_t block_count = block_count_of(rows.set->row_count);
	uint64_t members[WORDS_PER_BLOCK];

	rowset_init_empty(ranks, before[block_count]);
	for (uint32_t block = 0; block < block_count; block++)
	{
		if (before[block] == before[block + 1] || (rows.used_blocks >> block & 1) == 0)
			continue;
		if ((rows.dense_blocks >> block & 1) != 0 || before[block + 1] - before[block] <= few)
			rowset_add_range(ranks, before[block], before[block + 1]);
		else if (find_shape_in_block(reader, code, block, members))
			extract_bits(rows.set->words + block * WORDS_PER_BLOCK, members, before[block],
						 ranks->words);
		else
			return false;
	}
	return true;
}

bool
shape_add_rows_of_ranks(ShapeReader *reader, uint32_t code, const RowSet *ranks, RowSet *rows)
{
	const uint32_t *before = reader->shapes[code].detail->rows_before;
	uint64_t members[WORDS_PER_BLOCK];

	for (uint32_t block = 0; block < block_count_of(rows->row_count); block++)
	{
		if (!rowset_has_any_in(ranks, before[block], before[block + 1]))
			continue;
		if (!find_shape_in_block(reader, code, block, members))
			return false;
		deposit_bits(ranks->words, before[block], members, rows->words + block * WORDS_PER_BLOCK);
	}
	return true;
}
