/*
 * select.h - kernels that test the values of one block, 64 of them to a word of result bits.
 */
#pragma once

#include "core/column/rows.h"
#include "core/column/value.h"

/* The codes that pass a filter. */
typedef struct CodeTable
{
	const uint8_t *passes; /* 0 or 1 for each code of the width; at least 256, and 4 spare */
	uint8_t bits[32];      /* the same for the first 256, a bit each */

	/* With more codes: those that pass, if they are neighbours; else an empty range. */
	KeyRange span;

	/*
	 * With more codes, of which few differ from the rest: the low and high bytes that those have.
	 */
	bool has_few_odd;
	bool odd_ones_fail;
	uint8_t odd_low[32];
	uint8_t odd_high[32];
} CodeTable;

void code_table_init(CodeTable *table, const uint8_t *passes, uint32_t code_count, uint32_t width);

/* For widths from 1 to 16. `matches` has room for a whole block. */
void select_codes(const uint8_t *packed, uint32_t width, const CodeTable *table,
				  uint32_t word_count, uint64_t *matches);

/* For widths up to PACKED_MAX_CODE_WIDTH, and a range within the width that is not empty. */
void select_packed_range(const uint8_t *packed, uint32_t width, KeyRange range, uint32_t word_count,
						 uint64_t *matches);

/* The range is not empty. */
void select_range(const int64_t *keys, KeyRange range, uint32_t word_count, uint64_t *matches);

/* For ascending rows of one block: `base` plus the number of earlier bytes that equal `code`. */
void rank_rows(const uint8_t *bytes, uint8_t code, const uint32_t *rows, uint32_t count,
			   uint32_t base, uint32_t *ranks);

/* Of 64 bytes, those that are letters, digits or beyond ASCII. */
uint64_t select_term_bytes(const uint8_t *bytes);

/* Of the first `count` in a block of bytes, those that equal `code`. Returns how many do. */
uint32_t select_equal_bytes(const uint8_t *bytes, uint8_t code, uint32_t count, uint64_t *matches);

/*
 * These move bits between the places that `mask` has in a block, and consecutive places of `dense`
 * from `first` on. They set bits and clear none.
 */
void extract_bits(const uint64_t *block, const uint64_t *mask, uint32_t first, uint64_t *dense);
void deposit_bits(const uint64_t *dense, uint32_t first, const uint64_t *mask, uint64_t *block);
