#include "core/column/encoding/code_stream.h"

#include "core/column/encoding/slices.h"
#include "core/column/kernels/select.h"

/* The marks of one block. */
typedef struct Marks
{
	const uint8_t *positions;
	const uint8_t *codes;
	uint32_t count;
	uint32_t row_count;
	bool is_wide;
} Marks;

static inline uint32_t
mark_position(const Marks *marks, uint32_t index)
{
	return load_u16(marks->positions + 2 * (size_t) index);
}

static inline uint32_t
mark_code(const Marks *marks, uint32_t index)
{
	return marks->is_wide ? load_u16(marks->codes + 2 * (size_t) index) : marks->codes[index];
}

static inline uint32_t
run_end(const Marks *marks, uint32_t index)
{
	return index + 1 < marks->count ? mark_position(marks, index + 1) : marks->row_count;
}

/* The last mark at or before a position, or else the first. */
static uint32_t
find_mark(const Marks *marks, uint32_t position)
{
	uint32_t low = 0;

	for (uint32_t left = marks->count; left > 1; left -= left / 2)
		low += mark_position(marks, low + left / 2) <= position ? left / 2 : 0;
	return low;
}

void
code_stream_open(CodeStream *stream, StripeInput *in, Descriptor *descriptor, uint32_t row_count,
				 uint32_t code_count)
{
	CodeLayout layout = descriptor_number(descriptor, CODES_PACKED_BELOW_LIMIT);
	uint32_t mark_count = 0;

	stream->row_count = row_count;
	stream->code_count = code_count;
	stream->checked_blocks = 0;
	stream->has_runs = layout == CODES_IN_RUNS;
	stream->width = descriptor_number(descriptor, stream->has_runs ? 0 : MAX_CODE_WIDTH);
	stream->limit = 1U << stream->width;
	if (layout == CODES_PACKED_BELOW_LIMIT)
		stream->limit = descriptor_number(descriptor, stream->limit);
	part_open(&stream->packed, in, descriptor);
	part_open(&stream->marks, in, descriptor);
	stream->marks_before[0] = 0;
	for (uint32_t block = 0; block < block_count_of(row_count); block++)
	{
		if (stream->marks.size > 0)
			mark_count += descriptor_number(descriptor, BLOCK_ROWS);
		stream->marks_before[block + 1] = mark_count;
	}
	descriptor_require(descriptor,
					   code_count > 0 && code_count <= MAX_CODE_COUNT &&
						   stream->packed.size == packed_size(row_count, stream->width) &&
						   stream->marks.size == (uint64_t) mark_count * mark_size_for(code_count));
}

typedef uint16_t Lanes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint8_t ByteLanes __attribute__((vector_size(16), aligned(1), may_alias));

static bool
marks_are_sound(const CodeStream *stream, const Marks *marks)
{
	uint32_t largest = stream->code_count - 1;
	Lanes wrong = {0};
	uint32_t i = 0;

	if (stream->has_runs && (marks->count == 0 || mark_position(marks, 0) != 0))
		return false;
	for (; i + 16 < marks->count; i += 8)
	{
		const uint8_t *positions = marks->positions + 2 * (size_t) i;

		wrong |= (Lanes) (*(const Lanes *) positions >= *(const Lanes *) (positions + 2));
		if (marks->is_wide)
			wrong |=
				(Lanes) (*(const Lanes *) (marks->codes + 2 * (size_t) i) > (uint16_t) largest);
		else
			wrong |= (Lanes) (*(const ByteLanes *) (marks->codes + i) > (uint8_t) largest);
	}
	for (; i < marks->count; i++)
		if (mark_position(marks, i) >= run_end(marks, i) || mark_code(marks, i) > largest)
			return false;
	return (load_u64((const uint8_t *) &wrong) | load_u64((const uint8_t *) &wrong + 8)) == 0;
}

static bool
load_marks(CodeStream *stream, StripeInput *in, uint32_t block, Marks *marks)
{
	size_t size = mark_size_for(stream->code_count);
	size_t from = stream->marks_before[block] * size;
	size_t to = stream->marks_before[block + 1] * size;
	bool is_checked = (stream->checked_blocks >> block) & 1;

	if (!is_checked && !part_need(&stream->marks, in, from, to))
		return false;
	marks->count = stream->marks_before[block + 1] - stream->marks_before[block];
	marks->positions = stream->marks.data + from;
	marks->codes = marks->positions + 2 * (size_t) marks->count;
	marks->row_count = rows_in_block(stream->row_count, block);
	marks->is_wide = size == 4;
	if (!is_checked && !marks_are_sound(stream, marks))
		return input_fail(in, "the marks of a code stream are invalid");
	stream->checked_blocks |= 1U << block;
	return true;
}

static void
read_runs(const Marks *marks, RowList rows, uint32_t *codes)
{
	uint32_t base = rows.first & ~(BLOCK_ROWS - 1);
	uint32_t run = find_mark(marks, rows.first - base);

	for (uint32_t done = 0; done < rows.count; run++)
	{
		uint32_t end = base + run_end(marks, run);
		uint32_t code = mark_code(marks, run);

		if (rowlist_at(rows, done) >= end)
			continue;
		for (uint32_t stop = done + rowlist_slice_below(rows, done, end).count; done < stop; done++)
			codes[done] = code;
	}
}

/* A table by position joins many marks with many rows without a branch. */
static void
join_marks(StripeInput *in, Marks marks, uint32_t first, uint32_t end, RowList rows,
		   uint32_t *codes)
{
	size_t size = BLOCK_ROWS * sizeof(uint16_t);

	if (in->marked_codes == NULL)
		in->marked_codes = allocator_get(&in->arena.allocator, size);

	uint16_t *table = in->marked_codes;
	uint32_t low = rows.first % BLOCK_ROWS;

	memset(table + low, 0, (rows.rows[rows.count - 1] % BLOCK_ROWS + 1 - low) * sizeof(uint16_t));
	if (marks.is_wide)
		for (size_t i = first; i < end; i++)
			table[load_u16(marks.positions + 2 * i)] = load_u16(marks.codes + 2 * i);
	else
#pragma GCC unroll 4
		for (size_t i = first; i < end; i++)
			table[load_u16(marks.positions + 2 * i)] = marks.codes[i];
	for (uint32_t i = 0; i < rows.count; i++)
	{
		uint32_t marked = table[rows.rows[i] % BLOCK_ROWS];

		codes[i] = marked > codes[i] ? marked : codes[i];
	}
}

static void
apply_marks(StripeInput *in, const Marks *marks, RowList rows, uint32_t *codes)
{
	uint32_t base = rows.first & ~(BLOCK_ROWS - 1);
	uint32_t first = find_mark(marks, rows.first - base);
	uint32_t end = find_mark(marks, rowlist_at(rows, rows.count - 1) - base) + 1;

	if (rows.rows != NULL && end - first > rows.count / 16 + 1)
	{
		join_marks(in, *marks, first, end, rows, codes);
		return;
	}
	for (uint32_t i = first; i < end; i++)
	{
		uint32_t row = base + mark_position(marks, i);
		uint32_t index = row - rows.first;

		if (rows.rows != NULL && row >= rows.first)
			index = rowlist_slice_below(rows, 0, row + 1).count - 1;
		if (index < rows.count && rowlist_at(rows, index) == row)
			codes[index] = mark_code(marks, i);
	}
}

bool
code_stream_read(CodeStream *stream, StripeInput *in, RowList rows, uint32_t *codes)
{
	if (rows.count == 0)
		return true;
	if (stream->width > 0)
	{
		if (!part_need_packed(&stream->packed, in, stream->width, rows))
			return false;
		if (unpack_codes(stream->packed.data, stream->width, rows, codes) >= stream->code_count)
			return input_fail(in, "a code is out of range");
	}
	else if (!stream->has_runs)
		memset(codes, 0, rows.count * sizeof(uint32_t));
	if (stream->marks.size == 0 && !stream->has_runs)
		return true;
	for (uint32_t done = 0; done < rows.count;)
	{
		RowList slice = rowlist_block_slice(rows, done);
		Marks marks;

		if (!load_marks(stream, in, slice.first / BLOCK_ROWS, &marks))
			return false;
		if (stream->has_runs)
			read_runs(&marks, slice, codes + done);
		else if (marks.count > 0)
			apply_marks(in, &marks, slice, codes + done);
		done += slice.count;
	}
	return true;
}

static bool
load_packed_block(CodeStream *stream, StripeInput *in, uint32_t block, const uint8_t **packed)
{
	size_t from = packed_size(block * BLOCK_ROWS, stream->width);
	size_t size = packed_size(rows_in_block(stream->row_count, block), stream->width);

	if (!part_need(&stream->packed, in, from, from + size))
		return false;
	*packed = stream->packed.data + from;
	return true;
}

bool
code_stream_read_block(CodeStream *stream, StripeInput *in, uint32_t block, uint8_t *codes)
{
	const uint8_t *packed;
	Marks marks;

	if (stream->width > 8)
		return input_fail(in, "a code stream is too wide");
	if (!load_marks(stream, in, block, &marks) || !load_packed_block(stream, in, block, &packed))
		return false;
	if (stream->width > 0)
		unpack_bytes(packed, stream->width, (marks.row_count + 63) / 64, codes);
	else
		memset(codes, 0, BLOCK_ROWS);
	for (uint32_t i = 0; i < marks.count; i++)
	{
		uint32_t position = mark_position(&marks, i);

		if (stream->has_runs)
			memset(codes + position, mark_code(&marks, i), run_end(&marks, i) - position);
		else
			codes[position] = mark_code(&marks, i);
	}
	return true;
}

bool
code_stream_find_marks(CodeStream *stream, StripeInput *in, uint32_t block, uint32_t code,
					   uint64_t *matches, uint32_t *count)
{
	Marks marks;

	if (!load_marks(stream, in, block, &marks))
		return false;
	memset(matches, 0, WORDS_PER_BLOCK * sizeof(uint64_t));
	*count = 0;
	for (uint32_t i = 0; i < marks.count; i++)
		if (mark_code(&marks, i) == code)
		{
			matches[mark_position(&marks, i) / 64] |= (uint64_t) 1 << mark_position(&marks, i) % 64;
			++*count;
		}
	return true;
}

static bool
any_equal(const bool *wanted, uint32_t first, uint32_t end, bool value)
{
	return first < end && memchr(wanted + first, value, end - first) != NULL;
}

static bool
keep_row_by_row(CodeStream *stream, StripeInput *in, const bool *wanted, RowSet *rows)
{
	uint32_t codes[SLICE_ROWS];
	RowWalk walk;

	for (bool more = row_walk_first(&walk, rows); more; more = row_walk_next(&walk, rows))
	{
		if (!code_stream_read(stream, in, walk.slice, codes))
			return false;
		for (uint32_t i = 0; i < walk.slice.count; i++)
			rowset_keep_if(rows, rowlist_at(walk.slice, i), wanted[codes[i]]);
	}
	return true;
}

static bool
keep_runs(CodeStream *stream, StripeInput *in, const bool *wanted, uint32_t block, RowSet *rows)
{
	uint32_t base = block * BLOCK_ROWS;
	Marks marks;

	if (!load_marks(stream, in, block, &marks))
		return false;
	for (uint32_t i = 0; i < marks.count; i++)
		if (!wanted[mark_code(&marks, i)])
			rowset_remove_range(rows, base + mark_position(&marks, i), base + run_end(&marks, i));
	return true;
}

typedef struct CodeFilter
{
	const bool *wanted;
	bool tests_packed; /* the packed codes do not all fare like code 0 */
	bool tests_marks;
	CodeTable table;
} CodeFilter;

static bool
keep_packed(CodeStream *stream, StripeInput *in, const CodeFilter *filter, uint32_t block,
			RowSet *rows)
{
	typedef uint64_t Quad __attribute__((vector_size(32), aligned(8), may_alias));
	uint64_t matches[WORDS_PER_BLOCK];
	uint64_t *words = rows->words + block * WORDS_PER_BLOCK;
	uint32_t word_count = (rows_in_block(stream->row_count, block) + 63) / 64;
	const bool *wanted = filter->wanted;
	const uint8_t *packed;
	Marks marks = {0};

	if (filter->tests_marks && !load_marks(stream, in, block, &marks))
		return false;
	if (!filter->tests_packed)
		memset(matches, wanted[0] ? 0xff : 0, sizeof(matches));
	else if (load_packed_block(stream, in, block, &packed))
	{
		memset(matches + word_count, 0, (WORDS_PER_BLOCK - word_count) * sizeof(uint64_t));
		select_codes(packed, stream->width, &filter->table, word_count, matches);
	}
	else
		return false;
	for (uint32_t i = 0; i < marks.count; i++)
	{
		uint32_t position = mark_position(&marks, i);

		matches[position / 64] ^= (uint64_t) (wanted[mark_code(&marks, i)] != wanted[0])
								  << (position % 64);
	}
	for (uint32_t i = 0; i < WORDS_PER_BLOCK; i += 4)
		*(Quad *) &words[i] &= *(const Quad *) &matches[i];
	return true;
}

/* Below this many rows in a block, looking each one up beats testing the whole block. */
static uint32_t
sparse_limit(uint32_t width)
{
	return width <= 4 ? 2 : width <= 8 ? BLOCK_ROWS / 128 : BLOCK_ROWS / 16;
}

bool
code_stream_keep(CodeStream *stream, StripeInput *in, const bool *wanted, RowSet *rows)
{
	uint32_t code_count = stream->code_count;
	uint32_t packed_count = stream->limit < code_count ? stream->limit : code_count;
	CodeFilter filter = {wanted, any_equal(wanted, 1, packed_count, !wanted[0]),
						 any_equal(wanted, packed_count, code_count, !wanted[0])};
	uint32_t blocks = 0;

	if (!filter.tests_packed && !filter.tests_marks)
	{
		if (!wanted[0])
			rowset_init_empty(rows, rows->row_count);
		return true;
	}
	for (uint32_t block = 0; block < block_count_of(stream->row_count); block++)
		blocks |= (uint32_t) !rowset_block_is_empty(rows, block) << block;
	if (filter.tests_packed)
	{
		if (rowset_count(rows) <= sparse_limit(stream->width) * __builtin_popcount(blocks))
			return keep_row_by_row(stream, in, wanted, rows);

		size_t size = (stream->width > 8 ? 1U << stream->width : 256) + 4;
		uint8_t *passes = bytes_reserve(&in->scratch, size);

		memcpy(passes, wanted, packed_count);
		memset(passes + packed_count, 0, size - packed_count);
		code_table_init(&filter.table, passes, packed_count, stream->width);
	}
	for (; blocks != 0; blocks &= blocks - 1)
	{
		uint32_t block = __builtin_ctz(blocks);

		if (!(stream->has_runs ? keep_runs(stream, in, wanted, block, rows)
							   : keep_packed(stream, in, &filter, block, rows)))
			return false;
	}
	return true;
}
