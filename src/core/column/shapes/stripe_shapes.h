/*
 * stripe_shapes.h - the shapes of a column with ENCODING_SHAPES, as patterns of its messages.
 *
 * Like the calls of stripe_reader.h, these return false when the stripe has failed.
 */
#pragma once

#include "core/column/shapes/shape_format.h"
#include "core/column/stripe_reader.h"

typedef struct ShapePatterns
{
	uint32_t count;
	ByteSpan texts[MAX_SHAPES]; /* the literals, with * for each gap; empty for null */

	/* The gaps hold wording as well as values, so the shape says too little about its rows. */
	bool is_vague[MAX_SHAPES];
} ShapePatterns;

bool stripe_read_shapes(StripeReader *reader, uint32_t column, Arena *arena,
						ShapePatterns *patterns);

/* Codes are below the count of the patterns. `codes` has CODES_SLACK spare elements. */
bool stripe_read_shape_codes(StripeReader *reader, uint32_t column, RowList rows, uint32_t *codes);

/* Keeps the rows for which wanted[code] is true. */
bool stripe_keep_shapes(StripeReader *reader, uint32_t column, const bool *wanted, RowSet *rows);
