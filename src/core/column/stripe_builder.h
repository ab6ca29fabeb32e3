/*
 * stripe_builder.h - turns rows into a stripe: one self-contained string of bytes with a chunk per
 * column, each in the encoding that suits its data, with block ranges and term blooms.
 */
#pragma once

#include "core/column/rows.h"
#include "core/column/value.h"

typedef struct TermSink TermSink;

/* Adds the terms of `text` to the bloom that is being built. */
void term_sink_add(TermSink *sink, ByteSpan text);

typedef struct ColumnSpec
{
	ValueKind kind;

	/* For VALUE_DOCUMENT: calls term_sink_add for all the text in a value. */
	void (*list_terms)(const Blob *document, TermSink *sink);

	/* The documents are the server's jsonb, so their paths may be stored as columns. */
	bool is_jsonb;
} ColumnSpec;

typedef struct StripeBuilder StripeBuilder;

typedef enum StripeEffort
{
	STRIPE_TO_KEEP,     /* small and quick to search */
	STRIPE_TO_READ_ONCE /* quick to build: no compression, shapes, paths or blooms */
} StripeEffort;

/* Copies `columns`. There may be none. */
StripeBuilder *stripe_builder_create(const ColumnSpec *columns, uint32_t column_count,
									 StripeEffort effort, const Allocator *allocator);
void stripe_builder_destroy(StripeBuilder *builder);

/* Copies one row, a field per column. The stripe must have fewer than STRIPE_MAX_ROWS. */
void stripe_builder_add(StripeBuilder *builder, const Field *row);

uint32_t stripe_builder_row_count(const StripeBuilder *builder);

/* The memory that the rows added so far hold. */
size_t stripe_builder_memory(const StripeBuilder *builder);

/* True at STRIPE_MAX_ROWS, and earlier when rows are so wide that they hold STRIPE_MAX_MEMORY. */
#define STRIPE_MAX_MEMORY ((size_t) 64 << 20)
bool stripe_builder_is_full(const StripeBuilder *builder);

/*
 * Encodes the rows, of which there is at least one, and empties the builder for the next stripe.
 * The result is valid until the next call on the builder.
 */
ByteSpan stripe_builder_finish(StripeBuilder *builder);
