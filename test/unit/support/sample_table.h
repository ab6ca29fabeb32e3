/*
 * sample_table.h - seeded tables of many kinds of data, for the tests of stripes.
 */
#pragma once

#include "core/column/stripe_builder.h"
#include "core/column/stripe_reader.h"

#define SAMPLE_MAX_COLUMNS 32

typedef enum SampleStyle
{
	STYLE_CONSTANT_WORD,
	STYLE_FEW_WORDS,
	STYLE_SCATTERED_WORDS,
	STYLE_EXTREME_WORDS,
	STYLE_NARROW_WORDS,
	STYLE_STEADY_TIMES,
	STYLE_BURSTY_TIMES,
	STYLE_DECIMALS,
	STYLE_ANY_REALS,
	STYLE_HOSTS, /* messages repeat the latest column of this style */
	STYLE_SKEWED_NAMES,
	STYLE_RUNS_OF_NAMES,
	STYLE_IDS,
	STYLE_MESSAGES,
	STYLE_PROSE,
	STYLE_NOISE,
	STYLE_DOCUMENTS,
	STYLE_BYTES,
	STYLE_COUNT
} SampleStyle;

typedef struct SampleTable
{
	uint64_t random_state;
	Arena arena;
	uint32_t row_count;
	uint32_t column_count;
	ColumnSpec specs[SAMPLE_MAX_COLUMNS];
	Field *columns[SAMPLE_MAX_COLUMNS];
	const Field *hosts;
} SampleTable;

void sample_table_init(SampleTable *table, uint64_t seed, uint32_t row_count);
void sample_table_free(SampleTable *table);

uint64_t sample_random(SampleTable *table);

static inline uint32_t
sample_below(SampleTable *table, uint32_t limit)
{
	return (sample_random(table) >> 32) * limit >> 32;
}

/* Adds a column for the caller to fill. */
Field *sample_add_empty_column(SampleTable *table, ValueKind kind);
void sample_add_column(SampleTable *table, SampleStyle style, uint32_t nulls_per_thousand);

/* Copies the bytes. */
Field sample_text(SampleTable *table, ByteSpan text);

static inline ByteSpan
field_bytes(Field field)
{
	return span_of(field.data, field.size);
}

/* The stripe is in memory of just its size, for the caller to free. */
ByteSpan sample_build(const SampleTable *table, StripeEffort effort);

typedef struct CountingSource
{
	ByteSpan stripe;
	uint64_t reads;
	uint64_t bytes_read;
	uint64_t reads_until_failure; /* 0 for never */
} CountingSource;

/* Reading outside the stripe aborts. */
StripeSource counting_source(CountingSource *counter, uint32_t page_size);
