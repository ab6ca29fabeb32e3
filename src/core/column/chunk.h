/*
 * chunk.h - the inside of a StripeReader, for the files that implement it.
 */
#pragma once

#include "core/column/encoding/bloom.h"
#include "core/column/encoding/sequence.h"
#include "core/column/paths/path.h"
#include "core/column/shapes/shape_reader.h"
#include "core/column/stripe_format.h"

typedef struct PathTree
{
	JsonPath *paths; /* the root first */
	uint32_t path_count;
	uint32_t first_column;
	uint32_t column_count;
	uint64_t unlisted_fractions;
} PathTree;

/* The decoders of one column, made when it is first used. */
typedef struct Chunk
{
	TermBloom bloom;
	Descriptor rest; /* what the descriptor has behind what is open */
	bool has_values_open;

	Part stored_summaries;
	BlockSummary *summaries;
	Sequence values;
	uint32_t *entry_offsets; /* of a dictionary of words, once needed */
	ShapeReader *shapes;
	PathTree tree; /* read when the stripe is opened */

	/* The stream in which null_code stands for null, or NULL if the column has no nulls. */
	CodeStream *null_stream;
	uint32_t null_code;

	/* For a dictionary of bytes: each code's Blob, and the number of the call that made it. */
	Cell *blobs;
	uint32_t *blob_calls;
	uint32_t call;
} Chunk;

typedef struct ChunkEntry
{
	ColumnInfo info;
	uint64_t descriptor_offset;
	uint32_t descriptor_size;
	Chunk *chunk;
} ChunkEntry;

struct StripeReader
{
	StripeInput in;
	uint64_t opening;
	uint32_t row_count;
	uint32_t column_count;
	ByteBuffer entries;  /* ChunkEntry: the table's columns, and then the inner ones */
	ChunkEntry *columns; /* the same */
	ShapeContext shapes;
	Arena temporary; /* lasts for one call */
	Arena pieces;    /* lasts for one call on paths */
};

/* Returns NULL on failure. */
Chunk *chunk_open(StripeReader *reader, uint32_t column);

/*
 * Appends a column for each ColumnHeader. Their descriptors lie one after another from *offset on.
 */
bool add_columns(StripeReader *reader, ByteSpan headers, uint64_t *offset);

/* For ENCODING_PATHS. `needle` is the text that has the terms, or NULL. */
bool paths_open(StripeReader *reader, Chunk *chunk);
bool paths_may_have_terms(StripeReader *reader, Chunk *chunk, const ByteSpan *needle,
						  const TermHash *terms, uint32_t term_count, bool *maybe);
bool paths_keep_candidates(StripeReader *reader, uint32_t column, const TextMatcher *matcher,
						   RowSet *rows);
