#include "core/column/column_writer.h"

#include "core/column/encoding/sequence.h"
#include "core/column/encoding/slices.h"
#include "core/column/paths/path_writer.h"
#include "core/column/shapes/quotes.h"
#include "core/column/shapes/shape_writer.h"

void
column_builder_init(ColumnBuilder *column, ColumnSpec spec, const Allocator *allocator,
					Arena *copies)
{
	column->spec = spec;
	column->is_quoted = false;
	bytes_init(&column->words, allocator);
	bytes_init(&column->nulls, allocator);
	text_table_init(&column->texts, allocator, copies);
}

void
column_builder_free(ColumnBuilder *column)
{
	bytes_free(&column->words);
	bytes_free(&column->nulls);
	text_table_free(&column->texts);
}

static void
write_null_flags(StripeOutput *out, const bool *nulls, uint32_t row_count, uint32_t null_count)
{
	bool null_is_rare = null_count <= row_count / 2;
	uint32_t rare_count = null_is_rare ? null_count : row_count - null_count;
	uint32_t counts[2] = {row_count - rare_count, rare_count};
	uint16_t *codes = ARENA_ARRAY(out->scratch, uint16_t, row_count);

	for (uint32_t row = 0; row < row_count; row++)
		codes[row] = nulls[row] == null_is_rare;
	output_number(out, null_is_rare);

	uint32_t width = code_stream_choose_width(counts, 2, row_count);

	code_stream_write(out, codes, row_count, 2, width, 1U << width);
}

static void
write_summaries(StripeOutput *out, const int64_t *words, const bool *nulls, uint32_t row_count,
				ColumnInfo *info)
{
	StoredSummary summaries[STRIPE_MAX_BLOCKS];

	for (uint32_t block = 0; block < block_count_of(row_count); block++)
	{
		uint32_t end = block * BLOCK_ROWS + rows_in_block(row_count, block);
		KeyRange range = {INT64_MAX, INT64_MIN};
		uint32_t null_count = 0;

		for (uint32_t row = block * BLOCK_ROWS; row < end; row++)
		{
			int64_t key = order_key_of(info->kind, words[row]);

			null_count += nulls[row];
			if (nulls[row])
				continue;
			range.min = key < range.min ? key : range.min;
			range.max = key > range.max ? key : range.max;
		}
		summaries[block] = (StoredSummary){range.min, range.max, null_count};
		info->range.min = range.min < info->range.min ? range.min : info->range.min;
		info->range.max = range.max > info->range.max ? range.max : info->range.max;
		info->null_count += null_count;
	}
	output_part(out, span_of(summaries, block_count_of(row_count) * sizeof(StoredSummary)));
}

static void
fill_nulls_from_neighbours(int64_t *words, const bool *nulls, uint32_t row_count)
{
	const bool *first_value = memchr(nulls, false, row_count);
	int64_t last = first_value != NULL ? words[first_value - nulls] : 0;

	for (uint32_t row = 0; row < row_count; row++)
		words[row] = last = nulls[row] ? last : words[row];
}

static void
write_word_column(StripeOutput *out, ColumnBuilder *column, uint32_t row_count, ColumnInfo *info)
{
	int64_t *words = (int64_t *) column->words.data;
	const bool *nulls = (const bool *) column->nulls.data;

	write_summaries(out, words, nulls, row_count, info);
	info->raw_bytes = (uint64_t) (row_count - info->null_count) * sizeof(int64_t);
	if (info->null_count > 0)
		fill_nulls_from_neighbours(words, nulls, row_count);
	sequence_write_words(out, words, info->null_count > 0 ? nulls : NULL, row_count, info);
	if (info->encoding == ENCODING_WORDS && info->null_count > 0)
		write_null_flags(out, nulls, row_count, info->null_count);
}

static bool
is_repetitive_prose(const ColumnBuilder *column)
{
	return column->spec.kind == VALUE_TEXT && text_table_is_prose(&column->texts) &&
		   text_table_suits_dictionary(&column->texts, true);
}

void
mark_quoted_columns(ColumnBuilder *columns, uint32_t count)
{
	for (ColumnBuilder *column = columns; column < columns + count; column++)
	{
		column->is_quoted = false;
		for (const ColumnBuilder *later = column + 1;
			 later < columns + count && !column->is_quoted && is_repetitive_prose(column); later++)
			column->is_quoted = later->spec.kind == VALUE_TEXT &&
								column_is_quoted_in(&column->texts, &later->texts);
	}
}

static bool
is_dictionary_for_sure(const ColumnBuilder *column)
{
	return text_table_suits_dictionary(&column->texts, true) &&
		   (column->is_quoted || !text_table_is_prose(&column->texts));
}

void
column_writer_offer_reference(ColumnWriter *writer, uint32_t number, const ColumnBuilder *column)
{
	if (writer->reference_count < MAX_SHAPE_REFERENCES && column->spec.kind == VALUE_TEXT &&
		text_table_entry_count(&column->texts) > 1 && is_dictionary_for_sure(column))
		writer->references[writer->reference_count++] = (ShapeReference){number, &column->texts};
}

void
list_terms_of_documents(const TextTable *documents, ColumnSpec spec, TermSink *terms)
{
	Arena blobs;

	arena_init(&blobs, &terms->allocator);
	for (uint32_t i = 0; i < text_table_entry_count(documents); i++)
	{
		ByteSpan entry = text_table_entries(documents)[i];

		if (i == documents->null_entry)
			continue;

		spec.list_terms(blob_copy(&blobs, entry), terms);
		arena_reset(&blobs);
	}
	arena_free(&blobs);
}

static void
write_text_sequence(StripeOutput *out, const ColumnBuilder *column, TermSink *terms,
					ColumnInfo *info)
{
	const TextTable *texts = &column->texts;

	if (terms != NULL && info->kind == VALUE_DOCUMENT)
		list_terms_of_documents(texts, column->spec, terms);
	else if (terms != NULL)
		for (uint32_t i = 0; i < text_table_entry_count(texts); i++)
			term_sink_add(terms, text_table_entries(texts)[i]);
	sequence_write_texts(out, texts, info);
}

/* `terms` is NULL for a column without a bloom. */
static void
write_text_column(ColumnWriter *writer, StripeOutput *out, const ColumnBuilder *column,
				  TermSink *terms, ColumnInfo *info)
{
	const TextTable *texts = &column->texts;

	info->null_count = texts->null_count;
	info->raw_bytes = texts->row_bytes;
	if (terms != NULL && info->kind == VALUE_TEXT && !is_dictionary_for_sure(column) &&
		shapes_write(out, texts, writer->references, writer->reference_count, terms))
		info->encoding = ENCODING_SHAPES;
	else if (terms != NULL && column->spec.is_jsonb &&
			 paths_write(writer, out, column, terms, info))
		info->encoding = ENCODING_PATHS;
	else
		write_text_sequence(out, column, terms, info);
	if ((info->encoding == ENCODING_BYTES || info->encoding == ENCODING_PATHS) &&
		info->null_count > 0)
	{
		bool *nulls = ARENA_ARRAY(out->scratch, bool, writer->row_count);

		for (uint32_t row = 0; row < writer->row_count; row++)
			nulls[row] = text_table_rows(texts)[row] == texts->null_entry;
		write_null_flags(out, nulls, writer->row_count, info->null_count);
	}
}

ColumnHeader
column_write(ColumnWriter *writer, ColumnBuilder *column)
{
	const Allocator *allocator = &writer->scratch->allocator;
	ValueKind kind = column->spec.kind;
	ByteBuffer descriptor;
	StripeOutput out = {&descriptor, writer->body, writer->scratch, writer->is_to_keep};
	StripeOutput head = {writer->descriptors, writer->body, writer->scratch, writer->is_to_keep};
	OutputMark start = output_mark(&head);
	ColumnInfo info = {.kind = kind, .range = {INT64_MAX, INT64_MIN}};
	bool has_bloom =
		writer->is_to_keep &&
		(kind == VALUE_TEXT || (kind == VALUE_DOCUMENT && column->spec.list_terms != NULL));
	TermSink terms;

	bytes_init(&descriptor, allocator);
	term_sink_init(&terms, allocator, column->texts.entry_bytes);
	if (value_kind_is_word(kind))
		write_word_column(&out, column, writer->row_count, &info);
	else
		write_text_column(writer, &out, column, has_bloom ? &terms : NULL, &info);

	/* The bloom is made last but described first, so that a probe need not parse the rest. */
	OutputMark before_bloom = output_mark(&head);

	if (value_kind_has_terms(kind))
		term_bloom_write(&head, has_bloom ? &terms : NULL);
	info.bloom_bytes += has_bloom ? output_size_since(&head, before_bloom) : 0;
	bytes_append(writer->descriptors, descriptor.data, descriptor.size);
	bytes_free(&descriptor);
	term_sink_free(&terms);
	arena_reset(writer->scratch);
	allocator->check_interrupts();
	return (ColumnHeader){.kind = kind,
						  .is_ascii = kind == VALUE_TEXT && column->texts.is_ascii,
						  .encoding = info.encoding,
						  .descriptor_size = writer->descriptors->size - start.descriptor_size,
						  .null_count = info.null_count,
						  .entry_count = info.entry_count,
						  .raw_bytes = info.raw_bytes,
						  .stored_bytes = sizeof(ColumnHeader) + output_size_since(&head, start),
						  .bloom_bytes = info.bloom_bytes,
						  .entry_bytes = info.entry_bytes,
						  .range = info.range,
						  .dictionary_id = {info.dictionary_id.low, info.dictionary_id.high}};
}
