#include "core/column/encoding/code_stream.h"

#include "core/column/encoding/slices.h"

/* A mark is slower to read than packed bits, so its size counts this many times. */
#define MARK_WEIGHT 2

/* Rare codes together have at most this share of the rows. */
#define RARE_SHARE 128

static uint64_t
bits_for_marks(uint32_t mark_count, uint32_t code_count)
{
	return (uint64_t) mark_count * mark_size_for(code_count) * 8 * MARK_WEIGHT;
}

uint32_t
code_stream_choose_width(const uint32_t *counts, uint32_t code_count, uint32_t row_count)
{
	uint64_t least_bits = UINT64_MAX;
	uint32_t best = 0;
	uint32_t marked = row_count;

	for (uint32_t width = 0, code = 0; code < code_count; width++)
	{
		for (; code < code_count && code < 1U << width; code++)
			marked -= counts[code];

		/* These widths are one bit short of a much faster kernel. */
		uint32_t stored_width = width == 3 || width == 7 ? width + 1 : width;
		uint64_t bits = (uint64_t) row_count * stored_width + bits_for_marks(marked, code_count);

		if (bits < least_bits)
		{
			least_bits = bits;
			best = stored_width;
		}
	}
	return best;
}

uint32_t
code_stream_choose_limit(const uint32_t *counts, uint32_t code_count, uint32_t row_count,
						 uint32_t width)
{
	uint32_t limit = code_count;

	for (uint32_t marked = 0; limit > 1 && marked + counts[limit - 1] <= row_count / RARE_SHARE;)
		marked += counts[--limit];
	return limit < code_count && limit < 1U << width ? limit : 1U << width;
}

static void
write_packed(StripeOutput *out, const uint16_t *codes, uint32_t row_count, uint32_t width,
			 uint32_t limit)
{
	size_t start = out->body->size;
	size_t size = packed_size(row_count, width);
	BitPacker packer = {bytes_reserve(out->body, size + 8)};

	for (uint32_t row = 0; row < row_count && width > 0; row++)
		packer_put(&packer, codes[row] < limit ? codes[row] : 0, width);
	out->body->size += size;
	output_part_since(out, start);
}

static uint32_t
write_block_marks(ByteBuffer *body, const uint16_t *codes, uint32_t row_count, uint32_t code_count,
				  uint32_t limit, bool has_runs)
{
	uint16_t positions[BLOCK_ROWS];
	uint32_t count = 0;

	for (uint32_t row = 0; row < row_count; row++)
	{
		positions[count] = row;
		count += has_runs ? row == 0 || codes[row] != codes[row - 1] : codes[row] >= limit;
	}
	bytes_append(body, positions, count * sizeof(uint16_t));
	for (uint32_t i = 0; i < count; i++)
		bytes_append(body, &codes[positions[i]], mark_size_for(code_count) - sizeof(uint16_t));
	return count;
}

void
code_stream_write(StripeOutput *out, const uint16_t *codes, uint32_t row_count, uint32_t code_count,
				  uint32_t width, uint32_t limit)
{
	uint32_t block_count = block_count_of(row_count);
	uint32_t run_count = block_count;
	uint32_t marked = codes[0] >= limit;

	for (uint32_t row = 1; row < row_count; row++)
	{
		run_count += codes[row] != codes[row - 1];
		marked += codes[row] >= limit;
	}

	bool has_runs = bits_for_marks(run_count, code_count) <
					(uint64_t) row_count * width + bits_for_marks(marked, code_count);

	if (has_runs)
		width = 0;

	bool has_limit = limit < 1U << width;

	output_number(out, has_runs    ? CODES_IN_RUNS
					   : has_limit ? CODES_PACKED_BELOW_LIMIT
								   : CODES_PACKED);
	output_number(out, width);
	if (has_limit)
		output_number(out, limit);
	write_packed(out, codes, row_count, width, limit);
	if (!has_runs && marked == 0)
		block_count = 0;

	size_t start = out->body->size;
	uint32_t counts[STRIPE_MAX_BLOCKS];

	for (uint32_t block = 0; block < block_count; block++)
		counts[block] =
			write_block_marks(out->body, codes + block * BLOCK_ROWS,
							  rows_in_block(row_count, block), code_count, limit, has_runs);
	output_part_since(out, start);
	for (uint32_t block = 0; block < block_count; block++)
		output_number(out, counts[block]);
}
