/*
 * shape_encoder.h - stores the shapes that shape_writer.c finds, one at a time.
 */
#pragma once

#include "core/column/encoding/bloom.h"
#include "core/column/shapes/template.h"

/* Shapes and lexicons search much faster than bytes, and may be this many times as large. */
#define SIZE_TOLERANCE 1.35

typedef struct EncodedShape
{
	ByteSpan outline;
	ByteSpan detail;
	const uint32_t *rows;
	uint32_t row_count;
	bool is_null;
} EncodedShape;

typedef struct ShapeEncoder
{
	StripeOutput *out;
	const ShapeInput *input;
	TermSink *terms;
	TermSink slot_terms;
	Arena slot_scratch;
	TextTable slot_texts;
	ByteBuffer record;
	bool *is_referred[MAX_SHAPE_REFERENCES]; /* for each entry of the column */
	size_t spare_bytes;                      /* that lexicons may still take beyond their share */
	uint32_t count;
	EncodedShape shapes[MAX_SHAPES];
} ShapeEncoder;

void shape_encoder_init(ShapeEncoder *encoder, StripeOutput *out, const ShapeInput *input,
						TermSink *terms);
void shape_encoder_free(ShapeEncoder *encoder);

/* Each adds a shape. Its rows ascend, and must stay until the end. */

/* `places` and `stride` are as template_fit left them. */
void shape_encoder_add_template(ShapeEncoder *encoder, const Template *template,
								const uint32_t *rows, uint32_t count, const SlotPlace *places,
								size_t stride);

/* Rows that share no more than a prefix, which is empty or ends with a separator. */
void shape_encoder_add_free_text(ShapeEncoder *encoder, ByteSpan prefix, const uint32_t *rows,
								 uint32_t count);

/* The same, but only if a lexicon suits them. */
bool shape_encoder_try_lexicon(ShapeEncoder *encoder, ByteSpan prefix, const uint32_t *rows,
							   uint32_t count);

void shape_encoder_add_nulls(ShapeEncoder *encoder, const uint32_t *rows, uint32_t count);

/* Writes the descriptor, once every row has a shape. */
void shape_encoder_finish(ShapeEncoder *encoder);
