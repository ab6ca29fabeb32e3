/*
 * column_writer.h - encodes one column: a table's own, or an inner one that holds a path.
 */
#pragma once

#include "core/column/encoding/bloom.h"
#include "core/column/shapes/template.h"
#include "core/column/stripe_format.h"

typedef struct ColumnBuilder
{
	ColumnSpec spec;
	ByteBuffer words; /* int64_t */
	ByteBuffer nulls; /* bool, beside words */
	TextTable texts;
	bool is_quoted; /* by a later column, so that it is worth a dictionary although it is prose */
} ColumnBuilder;

/* `copies` is as for text_table_init. Freeing twice does no harm. */
void column_builder_init(ColumnBuilder *column, ColumnSpec spec, const Allocator *allocator,
						 Arena *copies);
void column_builder_free(ColumnBuilder *column);

typedef struct ColumnWriter
{
	ByteBuffer *descriptors;
	ByteBuffer *body;
	Arena *scratch; /* reset after each column */
	uint32_t row_count;
	bool is_to_keep;
	uint32_t next_column; /* the number that the next inner column gets */
	uint32_t reference_count;
	ShapeReference references[MAX_SHAPE_REFERENCES];
} ColumnWriter;

/* Sets is_quoted in each. */
void mark_quoted_columns(ColumnBuilder *columns, uint32_t count);

/* Lets shapes refer to a column, if it suits them and there is room. */
void column_writer_offer_reference(ColumnWriter *writer, uint32_t number,
								   const ColumnBuilder *column);

ColumnHeader column_write(ColumnWriter *writer, ColumnBuilder *column);

void list_terms_of_documents(const TextTable *documents, ColumnSpec spec, TermSink *terms);
