/*
 * code_stream.h - a small number for each row, with access by position.
 *
 * Codes below a limit, usually 2^width, are bit-packed. A row with a larger code has 0 there and a
 * mark, which is its position in the block and its code. In the layout for runs nothing is packed
 * and a mark starts each run. Writers give the frequent values the low codes, so marks are few.
 *
 * Descriptor: the CodeLayout, the width, the limit if it is lower, the packed part, the part with
 * the marks and, unless that is empty, the number of marks in each block. A block's marks are their
 * 16-bit positions and then their codes, of one byte each or, with more than 256 codes, two.
 */
#pragma once

#include "core/column/encoding/input.h"
#include "core/column/encoding/output.h"

#define MAX_CODE_WIDTH 16
#define MAX_CODE_COUNT (1U << MAX_CODE_WIDTH)

typedef enum CodeLayout
{
	CODES_PACKED,
	CODES_IN_RUNS,
	CODES_PACKED_BELOW_LIMIT,
} CodeLayout;

static inline uint32_t
mark_size_for(uint32_t code_count)
{
	return code_count > 256 ? 4 : 3;
}

/* The best width, given how many rows each code has, in falling order. */
uint32_t code_stream_choose_width(const uint32_t *counts, uint32_t code_count, uint32_t row_count);

/*
 * Of the codes that fit the width, those before the rare ones, which are quicker to find as marks.
 */
uint32_t code_stream_choose_limit(const uint32_t *counts, uint32_t code_count, uint32_t row_count,
								  uint32_t width);

void code_stream_write(StripeOutput *out, const uint16_t *codes, uint32_t row_count,
					   uint32_t code_count, uint32_t width, uint32_t limit);

typedef struct CodeStream
{
	uint32_t row_count;
	uint32_t code_count;
	uint32_t width;
	uint32_t limit;
	bool has_runs;
	uint32_t checked_blocks; /* a bit for each block whose marks are fetched and sound */
	Part packed;
	Part marks;
	uint32_t marks_before[STRIPE_MAX_BLOCKS + 1];
} CodeStream;

void code_stream_open(CodeStream *stream, StripeInput *in, Descriptor *descriptor,
					  uint32_t row_count, uint32_t code_count);

/* Codes are below code_count. */
bool code_stream_read(CodeStream *stream, StripeInput *in, RowList rows, uint32_t *codes);

/* For at most 256 codes: fills BLOCK_ROWS bytes. They may be code_count or more if damaged. */
bool code_stream_read_block(CodeStream *stream, StripeInput *in, uint32_t block, uint8_t *codes);

/* Whether only marks have the code, so that finding it needs nothing that is packed. */
static inline bool
code_is_marked(const CodeStream *stream, uint32_t code)
{
	return !stream->has_runs && code >= stream->limit;
}

/* For such a code: sets a bit for each row of the block that has it, and counts them. */
bool code_stream_find_marks(CodeStream *stream, StripeInput *in, uint32_t block, uint32_t code,
							uint64_t *matches, uint32_t *count);

/* Keeps the rows for which wanted[code] is true. */
bool code_stream_keep(CodeStream *stream, StripeInput *in, const bool *wanted, RowSet *rows);
