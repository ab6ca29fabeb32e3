/*
 * stripe_reader.h - searches and decodes a stripe, fetching only the bytes that a call needs.
 *
 * The bytes may be damaged. A call that returns false has failed, for the reason that
 * stripe_fault gives; it touched no memory outside its buffers, and its outputs mean nothing.
 * Columns count from 0 and must be below stripe_column_count.
 */
#pragma once

#include "core/column/rows.h"
#include "core/column/value.h"
#include "core/text/match.h"

typedef struct StripeSource
{
	/* Copies a part of the stripe; false when the stripe is no longer there. */
	bool (*read)(void *context, uint64_t offset, size_t size, uint8_t *into);
	void *context;
	uint64_t size;
	uint32_t page_size; /* a read costs least when it stays between two multiples of this */

	/* Optional: for each ascending `at`, copies the 8 bytes at offset + at to into + at. */
	bool (*gather)(void *context, uint64_t offset, const uint32_t *at, uint32_t count,
				   uint8_t *into);
} StripeSource;

/* Stored in stripes: append only. */
typedef enum Encoding
{
	ENCODING_DICTIONARY, /* distinct values and a code per row; a constant has one entry */
	ENCODING_WORDS,
	ENCODING_BYTES,
	ENCODING_SHAPES,
	ENCODING_PATHS, /* see paths/path_reader.h */
} Encoding;

typedef struct DictionaryId
{
	uint64_t low;
	uint64_t high;
} DictionaryId;

typedef struct ColumnInfo
{
	ValueKind kind;
	Encoding encoding;
	bool is_ascii; /* for VALUE_TEXT: no value has a byte above 127 */
	uint32_t null_count;
	KeyRange range;        /* of the values that are not null, for word kinds */
	uint64_t raw_bytes;    /* of the values as they were added */
	uint64_t stored_bytes; /* of the chunk, with its bloom */
	uint64_t bloom_bytes;

	/* For ENCODING_DICTIONARY. NULL is an entry like any other, and every entry has a row. */
	uint32_t entry_count;
	uint64_t entry_bytes;       /* of the entries, decoded */
	DictionaryId dictionary_id; /* equal ids mean equal entries under equal codes */
} ColumnInfo;

typedef struct BlockSummary
{
	KeyRange range;
	uint32_t null_count;
} BlockSummary;

typedef struct StripeReader StripeReader;

/* One reader serves many stripes in turn and reuses its memory. */
StripeReader *stripe_reader_create(const Allocator *allocator);
void stripe_reader_destroy(StripeReader *reader);

/* Reads the header. What earlier calls returned by address is no longer valid. */
bool stripe_open(StripeReader *reader, const StripeSource *source);

/* The same for a stripe in memory, which must stay while it is open. */
bool stripe_open_bytes(StripeReader *reader, ByteSpan stripe);

/* After a failure: what is damaged, or NULL when it was the source that failed. */
const char *stripe_fault(const StripeReader *reader);

/* Never 0, and rises each time that the reader opens a stripe. */
uint64_t stripe_opening(const StripeReader *reader);

uint32_t stripe_row_count(const StripeReader *reader);
uint32_t stripe_column_count(const StripeReader *reader);
const ColumnInfo *stripe_column(const StripeReader *reader, uint32_t column);
const char *encoding_name(const ColumnInfo *column);

/* Where a column's parts lie in the stripe. Only a hint, but always inside the stripe. */
typedef struct BodyExtent
{
	uint64_t offset;
	uint64_t size;
} BodyExtent;

/* Of the table's columns and then the inner ones, up to `most`. Returns how many it has given. */
uint32_t stripe_body_extents(const StripeReader *reader, BodyExtent *extents, uint32_t most);

/* Skipping */

/* For word kinds: a summary per block. */
bool stripe_block_summaries(StripeReader *reader, uint32_t column, const BlockSummary **blocks);

/* Asks the bloom: *maybe is false only if one of the terms is in no value of the column. */
bool stripe_may_have_terms(StripeReader *reader, uint32_t column, const TermHash *terms,
						   uint32_t term_count, bool *maybe);

/* The same for the terms of a matcher. For documents its text may rule out more. */
bool stripe_may_match(StripeReader *reader, uint32_t column, const TextMatcher *matcher,
					  bool *maybe);

/* Filters. Each removes the rows that fail from `rows`, and spends nothing on empty blocks. */

/* For ENCODING_DICTIONARY: keeps the rows for which wanted[code] is true. */
bool stripe_keep_codes(StripeReader *reader, uint32_t column, const bool *wanted, RowSet *rows);

/* For word kinds. Nulls fail. A block that lies inside or outside the range is not decoded. */
bool stripe_keep_range(StripeReader *reader, uint32_t column, KeyRange range, RowSet *rows);

/* For VALUE_TEXT. Nulls fail. Shapes decide for most rows without rebuilding their text. */
bool stripe_keep_matches(StripeReader *reader, uint32_t column, const TextMatcher *matcher,
						 RowSet *rows);

/* For text and documents: removes rows that cannot match, as far as that needs no value rebuilt. */
bool stripe_keep_candidates(StripeReader *reader, uint32_t column, const TextMatcher *matcher,
							RowSet *rows);

bool stripe_keep_nulls(StripeReader *reader, uint32_t column, RowSet *rows);

/*
 * Decoding. Outputs have an element per row or code asked for. Blobs are made in `arena`, and rows
 * of one call that have the same value may share one.
 */

bool stripe_read_values(StripeReader *reader, uint32_t column, RowList rows, Arena *arena,
						Cell *values, bool *nulls);

bool stripe_read_nulls(StripeReader *reader, uint32_t column, RowList rows, bool *nulls);

/* For ENCODING_SHAPES: the sizes of the texts in bytes, without rebuilding them; 0 for a null. */
bool stripe_read_sizes(StripeReader *reader, uint32_t column, RowList rows, uint64_t *sizes);

/* For ENCODING_DICTIONARY. Codes are below entry_count. `codes` has CODES_SLACK spare elements. */
#define CODES_SLACK 32
bool stripe_read_codes(StripeReader *reader, uint32_t column, RowList rows, uint32_t *codes);

/* For ENCODING_DICTIONARY: the entries with the given ascending codes. */
bool stripe_read_entries(StripeReader *reader, uint32_t column, RowList codes, Arena *arena,
						 Cell *values, bool *nulls);

/* For ENCODING_DICTIONARY: how many rows have each of the entry_count codes. */
bool stripe_read_counts(StripeReader *reader, uint32_t column, uint32_t *counts);

/*
 * Offsets. Integers, and reals that are short decimals, are stored as steps from the least of them.
 * Sums and comparisons are quicker on those than on the values.
 */

/* For word kinds: *has_them is whether the column has offsets, all below 2^bits; at most 31. */
bool stripe_has_offsets(StripeReader *reader, uint32_t column, uint32_t bits, bool *has_them);

/* A null has the offset of some value. */
bool stripe_read_offsets(StripeReader *reader, uint32_t column, RowList rows, uint32_t *offsets);

/* The values of any offsets up to the largest, whether or not a row has them. */
bool stripe_offset_values(StripeReader *reader, uint32_t column, const uint32_t *offsets,
						  uint32_t count, Cell *values);
