/*
 * stripe_reader.c - opens a stripe and its chunks, and asks their summaries and blooms.
 */
#include "core/column/chunk.h"

/* Enough for the headers and descriptors of a dozen columns. */
#define FIRST_READ_SIZE 2560
#define LEAST_PAGE_SIZE 64

static bool open_reference(void *host, uint32_t column, bool with_values, ReferredColumn *referred);
static Chunk *chunk_begin(StripeReader *reader, uint32_t column);

StripeReader *
stripe_reader_create(const Allocator *allocator)
{
	StripeReader *reader = allocator_get(allocator, sizeof(StripeReader));

	*reader = (StripeReader){0};
	arena_init(&reader->in.arena, allocator);
	bytes_init(&reader->in.scratch, allocator);
	bytes_init(&reader->entries, allocator);
	arena_init(&reader->temporary, allocator);
	arena_init(&reader->pieces, allocator);
	reader->shapes.in = &reader->in;
	reader->shapes.temporary = &reader->temporary;
	reader->shapes.open_reference = open_reference;
	reader->shapes.host = reader;
	arena_init(&reader->shapes.group, allocator);
	return reader;
}

void
stripe_reader_destroy(StripeReader *reader)
{
	Allocator allocator = reader->in.arena.allocator;

	arena_free(&reader->in.arena);
	bytes_free(&reader->in.scratch);
	bytes_free(&reader->entries);
	arena_free(&reader->temporary);
	arena_free(&reader->pieces);
	arena_free(&reader->shapes.group);
	allocator_put(&allocator, reader->in.marked_codes);
	allocator_put(&allocator, reader);
}

static bool
column_header_is_sound(const ColumnHeader *header, uint32_t row_count)
{
	if (header->kind > VALUE_BYTES || header->null_count > row_count ||
		header->entry_count > row_count ||
		(header->entry_count > 0) != (header->encoding == ENCODING_DICTIONARY))
		return false;
	switch (header->encoding)
	{
		case ENCODING_DICTIONARY:
			return true;
		case ENCODING_WORDS:
			return value_kind_is_word(header->kind);
		case ENCODING_BYTES:
			return !value_kind_is_word(header->kind);
		case ENCODING_SHAPES:
			return header->kind == VALUE_TEXT;
		case ENCODING_PATHS:
			return header->kind == VALUE_DOCUMENT;
		default:
			return false;
	}
}

bool
add_columns(StripeReader *reader, ByteSpan headers, uint64_t *offset)
{
	size_t count = headers.size / sizeof(ColumnHeader);
	ChunkEntry *entries = (ChunkEntry *) bytes_extend(&reader->entries, count * sizeof(ChunkEntry));

	reader->columns = (ChunkEntry *) reader->entries.data;
	for (size_t i = 0; i < count; i++)
	{
		ColumnHeader column;

		memcpy(&column, headers.data + i * sizeof(column), sizeof(column));
		if (!column_header_is_sound(&column, reader->row_count))
			return input_fail(&reader->in, "the header of a column is invalid");
		entries[i] = (ChunkEntry){
			.info = {.kind = column.kind,
					 .encoding = column.encoding,
					 .is_ascii = column.is_ascii != 0,
					 .null_count = column.null_count,
					 .range = column.range,
					 .raw_bytes = column.raw_bytes,
					 .stored_bytes = column.stored_bytes,
					 .bloom_bytes = column.bloom_bytes,
					 .entry_count = column.entry_count,
					 .entry_bytes = column.entry_bytes,
					 .dictionary_id = {column.dictionary_id[0], column.dictionary_id[1]}},
			.descriptor_offset = *offset,
			.descriptor_size = column.descriptor_size};
		*offset += column.descriptor_size;
	}
	return true;
}

static bool
read_headers(StripeReader *reader)
{
	StripeInput *in = &reader->in;
	StripeHeader header;
	const uint8_t *bytes;

	if (!input_fetch(in, 0, sizeof(header), &bytes))
		return false;
	memcpy(&header, bytes, sizeof(header));
	if (header.magic != STRIPE_MAGIC)
		return input_fail(in, "the stripe does not start with a header");
	if (header.version != STRIPE_FORMAT_VERSION)
		return input_fail(in, "the stripe has an unknown format version");
	if (header.row_count == 0 || header.row_count > STRIPE_MAX_ROWS ||
		header.body_offset > in->source.size)
		return input_fail(in, "the header of the stripe is invalid");

	uint64_t offset = sizeof(header) + (uint64_t) header.column_count * sizeof(ColumnHeader);

	if (!input_fetch(in, sizeof(header), offset - sizeof(header), &bytes))
		return false;
	in->body_offset = header.body_offset;
	reader->row_count = header.row_count;
	if (!add_columns(reader, span_of(bytes, offset - sizeof(header)), &offset))
		return false;
	if (offset != header.body_offset)
		return input_fail(in, "the descriptors do not end where the body starts");
	for (uint32_t i = 0; i < header.column_count; i++)
	{
		if (reader->columns[i].info.encoding != ENCODING_PATHS)
			continue;

		Chunk *chunk = chunk_begin(reader, i);

		if (chunk == NULL || !paths_open(reader, chunk))
			return false;
	}
	reader->column_count = header.column_count;
	return true;
}

static bool
begin_stripe(StripeReader *reader, const StripeSource *source)
{
	StripeInput *in = &reader->in;

	arena_reset(&in->arena);
	in->source = *source;
	in->resident_size = 0;
	in->fault = NULL;
	if (in->source.page_size < LEAST_PAGE_SIZE)
		in->source.page_size = LEAST_PAGE_SIZE;
	reader->row_count = 0;
	reader->column_count = 0;
	reader->entries.size = 0;
	reader->opening++;
	return source->size >= sizeof(StripeHeader) + PACKED_SLACK ||
		   input_fail(in, "the stripe is shorter than its header");
}

bool
stripe_open(StripeReader *reader, const StripeSource *source)
{
	StripeInput *in = &reader->in;

	if (!begin_stripe(reader, source))
		return false;

	uint64_t size = source->size - PACKED_SLACK;

	if (size > FIRST_READ_SIZE)
		size = FIRST_READ_SIZE;
	if (!input_fetch(in, 0, size, &in->resident))
		return false;
	in->resident_size = size;
	return read_headers(reader);
}

bool
stripe_open_bytes(StripeReader *reader, ByteSpan stripe)
{
	if (!begin_stripe(reader, &(StripeSource){.size = stripe.size}))
		return false;
	reader->in.resident = stripe.data;
	reader->in.resident_size = stripe.size;
	return read_headers(reader);
}

const char *
stripe_fault(const StripeReader *reader)
{
	return reader->in.fault;
}

uint64_t
stripe_opening(const StripeReader *reader)
{
	return reader->opening;
}

uint32_t
stripe_row_count(const StripeReader *reader)
{
	return reader->row_count;
}

uint32_t
stripe_column_count(const StripeReader *reader)
{
	return reader->column_count;
}

const ColumnInfo *
stripe_column(const StripeReader *reader, uint32_t column)
{
	return &reader->columns[column].info;
}

static uint64_t
body_size(const ChunkEntry *entry)
{
	return entry->info.stored_bytes - sizeof(ColumnHeader) - entry->descriptor_size;
}

uint32_t
stripe_body_extents(const StripeReader *reader, BodyExtent *extents, uint32_t most)
{
	uint32_t count = reader->entries.size / sizeof(ChunkEntry);
	uint64_t end = reader->in.source.size;
	uint64_t offset = reader->in.body_offset;

	count = count < most ? count : most;
	for (uint32_t column = 0; column < count; column++)
	{
		const ChunkEntry *entry = &reader->columns[column];

		/* The inner columns of a document lie first in its body. */
		for (uint32_t outer = 0; column >= reader->column_count && outer < reader->column_count;
			 outer++)
			if (reader->columns[outer].info.encoding == ENCODING_PATHS &&
				reader->columns[outer].chunk->tree.first_column == column)
				offset = extents[outer].offset;
		extents[column] = offset <= end && body_size(entry) <= end - offset
							  ? (BodyExtent){offset, body_size(entry)}
							  : (BodyExtent){0};
		offset += body_size(entry);
	}
	return count;
}

const char *
encoding_name(const ColumnInfo *column)
{
	static const char *const names[] = {[ENCODING_DICTIONARY] = "dictionary",
										[ENCODING_WORDS] = "words",
										[ENCODING_BYTES] = "bytes",
										[ENCODING_SHAPES] = "shapes",
										[ENCODING_PATHS] = "paths"};

	return column->entry_count == 1 ? "constant" : names[column->encoding];
}

/* Opens no more than the bloom. */
static Chunk *
chunk_begin(StripeReader *reader, uint32_t column)
{
	ChunkEntry *entry = &reader->columns[column];
	StripeInput *in = &reader->in;
	const uint8_t *bytes;

	if (entry->chunk != NULL)
		return entry->chunk;
	if (!input_fetch(in, entry->descriptor_offset, entry->descriptor_size, &bytes))
		return NULL;

	Chunk *chunk = ARENA_ARRAY(&in->arena, Chunk, 1);

	chunk->rest = descriptor_of(span_of(bytes, entry->descriptor_size));
	chunk->has_values_open = false;
	chunk->bloom.is_usable = false;
	if (value_kind_has_terms(entry->info.kind))
		term_bloom_open(&chunk->bloom, in, &chunk->rest);
	if (!descriptor_check(in, &chunk->rest, "the descriptor of a bloom is invalid"))
		return NULL;
	return entry->chunk = chunk;
}

static void
open_null_flags(StripeReader *reader, const ColumnInfo *info, Chunk *chunk)
{
	if (info->null_count == 0)
		return;
	chunk->null_stream = ARENA_ARRAY(&reader->in.arena, CodeStream, 1);
	chunk->null_code = descriptor_number(&chunk->rest, 1);
	code_stream_open(chunk->null_stream, &reader->in, &chunk->rest, reader->row_count, 2);
}

static void
open_sequence(StripeReader *reader, const ColumnInfo *info, Chunk *chunk)
{
	StripeInput *in = &reader->in;
	Sequence *values = &chunk->values;

	sequence_open(values, in, &chunk->rest, reader->row_count, value_kind_is_word(info->kind));
	descriptor_require(&chunk->rest, values->entry_count == info->entry_count);
	if (info->encoding == ENCODING_BYTES)
		values->texts.is_rolling = true;
	if (values->null_code != NO_ENTRY)
	{
		chunk->null_stream = &values->codes;
		chunk->null_code = values->null_code;
	}
	else if (info->encoding != ENCODING_DICTIONARY)
		open_null_flags(reader, info, chunk);
}

Chunk *
chunk_open(StripeReader *reader, uint32_t column)
{
	const ColumnInfo *info = &reader->columns[column].info;
	StripeInput *in = &reader->in;
	Chunk *chunk = chunk_begin(reader, column);

	if (chunk == NULL || chunk->has_values_open)
		return chunk;
	chunk->summaries = NULL;
	chunk->null_stream = NULL;
	chunk->blobs = NULL;
	chunk->entry_offsets = NULL;
	if (value_kind_is_word(info->kind))
	{
		part_open(&chunk->stored_summaries, in, &chunk->rest);
		descriptor_require(&chunk->rest,
						   chunk->stored_summaries.size ==
							   block_count_of(reader->row_count) * sizeof(StoredSummary));
	}
	if (info->encoding == ENCODING_PATHS)
		open_null_flags(reader, info, chunk);
	else if (info->encoding != ENCODING_SHAPES)
		open_sequence(reader, info, chunk);
	else
	{
		chunk->shapes = shapes_open(&reader->shapes, &chunk->rest, reader->row_count);
		chunk->null_code = chunk->shapes->null_code;
		if (chunk->null_code != NO_ENTRY)
			chunk->null_stream = &chunk->shapes->codes;
	}
	if (!descriptor_check(in, &chunk->rest, "the descriptor of a column is invalid"))
		return NULL;
	chunk->has_values_open = true;
	return chunk;
}

static bool
open_reference(void *host, uint32_t column, bool with_values, ReferredColumn *referred)
{
	StripeReader *reader = host;

	if (column >= reader->entries.size / sizeof(ChunkEntry) ||
		reader->columns[column].info.kind != VALUE_TEXT ||
		reader->columns[column].info.encoding != ENCODING_DICTIONARY)
		return input_fail(&reader->in, "a shape refers to a column that has no dictionary of text");

	Chunk *chunk = with_values ? chunk_open(reader, column) : chunk_begin(reader, column);

	if (chunk == NULL)
		return false;
	*referred = (ReferredColumn){&chunk->bloom, with_values ? &chunk->values : NULL,
								 reader->columns[column].info.dictionary_id};
	return true;
}

bool
stripe_block_summaries(StripeReader *reader, uint32_t column, const BlockSummary **blocks)
{
	Chunk *chunk = chunk_open(reader, column);
	uint32_t block_count = block_count_of(reader->row_count);

	if (chunk == NULL)
		return false;
	if (chunk->summaries == NULL)
	{
		StoredSummary room[STRIPE_MAX_BLOCKS];
		const uint8_t *bytes;

		if (!part_view(&chunk->stored_summaries, &reader->in, 0, chunk->stored_summaries.size,
					   (uint8_t *) room, &bytes))
			return false;
		chunk->summaries = ARENA_ARRAY(&reader->in.arena, BlockSummary, block_count);
		for (uint32_t block = 0; block < block_count; block++)
		{
			const StoredSummary *stored = (const StoredSummary *) bytes + block;

			chunk->summaries[block] =
				(BlockSummary){{stored->min, stored->max}, stored->null_count};
		}
	}
	*blocks = chunk->summaries;
	return true;
}

bool
stripe_may_have_terms(StripeReader *reader, uint32_t column, const TermHash *terms,
					  uint32_t term_count, bool *maybe)
{
	Chunk *chunk = chunk_begin(reader, column);

	if (stripe_column(reader, column)->encoding == ENCODING_PATHS)
		return paths_may_have_terms(reader, chunk, NULL, terms, term_count, maybe);
	return chunk != NULL && term_bloom_probe(&chunk->bloom, &reader->in, terms, term_count, maybe);
}

bool
stripe_may_match(StripeReader *reader, uint32_t column, const TextMatcher *matcher, bool *maybe)
{
	if (stripe_column(reader, column)->encoding == ENCODING_PATHS)
		return paths_may_have_terms(reader, reader->columns[column].chunk, &matcher->needle,
									matcher->terms, matcher->term_count, maybe);
	return stripe_may_have_terms(reader, column, matcher->terms, matcher->term_count, maybe);
}
