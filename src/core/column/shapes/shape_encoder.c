#include "core/column/shapes/shape_encoder.h"

#include <stdlib.h>

#include "core/column/encoding/sequence.h"
#include "core/column/lexicon/lexicon_writer.h"
#include "core/column/shapes/number_format.h"

/* Slots with more distinct values stay out of the slots' bloom, which repeats the column's. */
#define MOST_INDEXED_ENTRIES 512

/* Stack traces and the like: dear to read, and with few distinct terms for their size. */
#define LONG_TEXT_SIZE 1024

/* Less text is quick to search as it is. */
#define LEAST_LEXICON_BYTES 4096

/* Beyond their tolerance, lexicons may together take this share of a byte per row. */
#define ROWS_PER_LEXICON_BYTE 8

/* Text that zstd shrinks by this much is quicker to decompress than to rebuild from tokens. */
#define VERBATIM_RATIO 8

/* Past this many, its words are as quick to look up as to probe a bloom for. */
#define MOST_INDEXED_TOKENS 4096

#define MOST_RECENT_NUMBERS 4096

/* Outlines and details may spend this share of a byte per row on staying uncompressed. */
#define ROWS_PER_SPARE_BYTE 16

typedef struct Outline
{
	uint32_t gap_count;
	size_t head_size;
	size_t tail_size;
	uint32_t references;
	Alphabet indexed_alphabet;
	Alphabet other_alphabet;
	ByteSpan literals;
} Outline;

void
shape_encoder_init(ShapeEncoder *encoder, StripeOutput *out, const ShapeInput *input,
				   TermSink *terms)
{
	const Allocator *allocator = &out->scratch->allocator;

	encoder->out = out;
	encoder->input = input;
	encoder->terms = terms;
	encoder->count = 0;
	encoder->spare_bytes = text_table_row_count(input->texts) / ROWS_PER_LEXICON_BYTE;
	term_sink_init(&encoder->slot_terms, allocator, input->texts->entry_bytes);
	arena_init(&encoder->slot_scratch, allocator);
	text_table_init(&encoder->slot_texts, allocator, NULL);
	bytes_init(&encoder->record, allocator);
	for (uint32_t i = 0; i < input->reference_count; i++)
		encoder->is_referred[i] =
			ARENA_ZEROS(out->scratch, bool, text_table_entry_count(input->references[i].texts));
}

void
shape_encoder_free(ShapeEncoder *encoder)
{
	term_sink_free(&encoder->slot_terms);
	arena_free(&encoder->slot_scratch);
	text_table_free(&encoder->slot_texts);
	bytes_free(&encoder->record);
}

/* Writes to the record, with scratch memory for one slot. */
static StripeOutput
record_output(ShapeEncoder *encoder)
{
	return (StripeOutput){&encoder->record, encoder->out->body, &encoder->slot_scratch, true};
}

static ByteSpan
take_record(ShapeEncoder *encoder)
{
	ByteBuffer *record = &encoder->record;
	ByteSpan copy =
		span_of(arena_copy(encoder->out->scratch, record->data, record->size), record->size);

	record->size = 0;
	return copy;
}

/* Passes over most repeats, as hashing a term costs far more than looking at a number. */
static void
add_terms_of_numbers(ShapeEncoder *encoder, const ByteSpan *texts, const uint64_t *numbers,
					 uint32_t count)
{
	uint32_t mask =
		(count < MOST_RECENT_NUMBERS ? power_of_two_above(count) : MOST_RECENT_NUMBERS) - 1;
	uint64_t *recent = ARENA_ARRAY(&encoder->slot_scratch, uint64_t, mask + 1);

	for (uint32_t i = 0; i <= mask; i++)
		recent[i] = numbers[0];
	term_sink_add(encoder->terms, texts[0]);
	for (uint32_t i = 1; i < count; i++)
	{
		uint64_t *seen = &recent[(numbers[i] ^ numbers[i] >> 12) & mask];

		if (*seen != numbers[i])
			term_sink_add(encoder->terms, texts[i]);
		*seen = numbers[i];
	}
}

static bool
try_number_slot(ShapeEncoder *encoder, const ByteSpan *texts, uint32_t count, Outline *outline)
{
	StripeOutput out = record_output(encoder);
	uint64_t *numbers = ARENA_ARRAY(out.scratch, uint64_t, count);
	uint64_t least = UINT64_MAX;
	uint64_t greatest = 0;
	NumberFormat format;

	if (!number_format_find(&format, texts, count, numbers))
		return false;
	for (uint32_t i = 0; i < count; i++)
	{
		least = numbers[i] < least ? numbers[i] : least;
		greatest = numbers[i] > greatest ? numbers[i] : greatest;
	}
	outline->other_alphabet |= number_format_alphabet(&format);
	output_number(&out, slot_form(SLOT_NUMBERS, false));
	output_number(&out, number_format_alphabet(&format));
	number_format_write(&out, &format);
	output_number(&out, least);
	output_number(&out, greatest - least);
	sequence_write_words(&out, (const int64_t *) numbers, NULL, count, NULL);
	add_terms_of_numbers(encoder, texts, numbers, count);
	return true;
}

/* Adds the terms of the slot's distinct values or words to the blooms, and writes its head. */
static void
begin_text_slot(ShapeEncoder *encoder, SlotKind kind, bool is_indexed, const ByteSpan *texts,
				uint32_t count, Outline *outline)
{
	Alphabet alphabet = 0;

	for (uint32_t i = 0; i < count; i++)
	{
		alphabet |= alphabet_of(texts[i]);
		encoder->slot_terms.place = kind == SLOT_LONG_TEXTS ? place_of_rank(i) : 0;
		term_sink_add_to_both(encoder->terms, is_indexed ? &encoder->slot_terms : NULL, texts[i]);
	}
	*(is_indexed ? &outline->indexed_alphabet : &outline->other_alphabet) |= alphabet;
	bytes_append_number(&encoder->record, slot_form(kind, is_indexed));
	bytes_append_number(&encoder->record, alphabet);
}

static void
fill_slot_texts(ShapeEncoder *encoder, const ByteSpan *texts, uint32_t count)
{
	TextTable *table = &encoder->slot_texts;

	text_table_reset(table);
	for (uint32_t i = 0; i < count; i++)
	{
		prefetch_ahead(texts, i, count);
		text_table_add(table, texts[i]);
	}
}

/* After fill_slot_texts. */
static void
write_text_slot(ShapeEncoder *encoder, const ByteSpan *texts, uint32_t count, bool is_free_text,
				Outline *outline)
{
	StripeOutput out = record_output(encoder);
	TextTable *table = &encoder->slot_texts;
	uint32_t entry_count = text_table_entry_count(table);
	bool is_indexed = is_free_text || entry_count <= MOST_INDEXED_ENTRIES;

	if (is_indexed && table->row_bytes >= (uint64_t) count * LONG_TEXT_SIZE &&
		!text_table_suits_dictionary(table, false))
		begin_text_slot(encoder, SLOT_LONG_TEXTS, true, texts, count, outline);
	else
		begin_text_slot(encoder, SLOT_TEXTS, is_indexed, text_table_entries(table), entry_count,
						outline);
	sequence_write_texts(&out, table, NULL);
}

static void
write_rows_per_block(ShapeEncoder *encoder, const uint32_t *rows, uint32_t count)
{
	uint32_t block_count = block_count_of(text_table_row_count(encoder->input->texts));

	for (uint32_t block = 0, i = 0; block < block_count; block++)
	{
		uint32_t first = i;

		while (i < count && rows[i] / BLOCK_ROWS == block)
			i++;
		bytes_append_number(&encoder->record, i - first);
	}
}

/* The record holds the shape's detail. */
static void
add_shape(ShapeEncoder *encoder, const Outline *outline, const uint32_t *rows, uint32_t count)
{
	EncodedShape *shape = &encoder->shapes[encoder->count++];
	StripeOutput out = record_output(encoder);

	*shape = (EncodedShape){.detail = take_record(encoder), .rows = rows, .row_count = count};
	output_number(&out, outline->gap_count);
	output_number(&out, outline->head_size);
	output_number(&out, outline->tail_size);
	output_number(&out, outline->references);
	output_number(&out, outline->indexed_alphabet);
	output_number(&out, outline->other_alphabet);
	bytes_append(out.descriptor, outline->literals.data, outline->literals.size);
	shape->outline = take_record(encoder);
	term_sink_add(encoder->terms, outline->literals);
	output_check_interrupts(&out);
}

static void
note_references(ShapeEncoder *encoder, uint32_t references, const uint32_t *rows, uint32_t count)
{
	for (; references != 0; references &= references - 1)
	{
		uint32_t reference = __builtin_ctz(references);
		const uint32_t *entries = text_table_rows(encoder->input->references[reference].texts);
		bool *is_referred = encoder->is_referred[reference];

		for (uint32_t i = 0; i < count; i++)
			is_referred[entries[rows[i]]] = true;
	}
}

void
shape_encoder_add_template(ShapeEncoder *encoder, const Template *template, const uint32_t *rows,
						   uint32_t count, const SlotPlace *places, size_t stride)
{
	Outline outline = {.gap_count = template->gap_count,
					   .head_size = template->gap_count > 0 ? template->gaps[0].literal_size
															: template->literals_size,
					   .tail_size = template->literals_size,
					   .literals = span_of(template->literals, template->literals_size)};

	bytes_append_number(&encoder->record, template->slot_count);
	for (uint32_t i = 0; i < template->gap_count; i++)
	{
		TemplateGap gap = template->gaps[i];
		bool is_reference = gap.kind == GAP_REFERENCE;

		bytes_append_number(&encoder->record, gap.literal_size);
		bytes_append_number(&encoder->record,
							gap.index + (is_reference ? template->slot_count : 0));
		outline.tail_size -= gap.literal_size;
		outline.references |= is_reference ? 1U << gap.index : 0;
	}
	if (template->slot_count > 0)
		write_rows_per_block(encoder, rows, count);

	/* Looked up once, as the rows are scattered and a template has many slots. */
	const uint8_t **starts =
		ARENA_ARRAY(encoder->out->scratch, const uint8_t *, template->slot_count > 0 ? count : 0);

	for (uint32_t i = 0; template->slot_count > 0 && i < count; i++)
		starts[i] = text_table_value(encoder->input->texts, rows[i]).data;
	for (uint32_t slot = 0; slot < template->slot_count; slot++, places += stride)
	{
		arena_reset(&encoder->slot_scratch);

		ByteSpan *texts = ARENA_ARRAY(&encoder->slot_scratch, ByteSpan, count);

		for (uint32_t i = 0; i < count; i++)
			texts[i] = span_of(starts[i] + places[i].start, places[i].size);
		if (try_number_slot(encoder, texts, count, &outline))
			continue;
		fill_slot_texts(encoder, texts, count);
		write_text_slot(encoder, texts, count, false, &outline);
	}
	note_references(encoder, outline.references, rows, count);
	add_shape(encoder, &outline, rows, count);
}

/* Starts a shape that is a prefix and one slot. Returns the slot's values. */
static const ByteSpan *
begin_free_text(ShapeEncoder *encoder, ByteSpan prefix, const uint32_t *rows, uint32_t count,
				Outline *outline)
{
	arena_reset(&encoder->slot_scratch);

	ByteSpan *texts = ARENA_ARRAY(&encoder->slot_scratch, ByteSpan, count);

	for (uint32_t i = 0; i < count; i++)
	{
		ByteSpan text = text_table_value(encoder->input->texts, rows[i]);

		texts[i] = span_of(text.data + prefix.size, text.size - prefix.size);
	}
	fill_slot_texts(encoder, texts, count);
	*outline = (Outline){.gap_count = 1, .head_size = prefix.size, .literals = prefix};
	bytes_append_number(&encoder->record, 1);
	bytes_append_number(&encoder->record, prefix.size);
	bytes_append_number(&encoder->record, 0);
	write_rows_per_block(encoder, rows, count);
	return texts;
}

static bool
try_lexicon_slot(ShapeEncoder *encoder, const ByteSpan *texts, uint32_t count, Outline *outline)
{
	StripeOutput out = record_output(encoder);
	OutputMark mark = output_mark(&out);
	TokenizedTexts cut;

	if (encoder->slot_texts.entry_bytes < LEAST_LEXICON_BYTES)
		return false;

	double estimate = sequence_estimate_texts(&out, &encoder->slot_texts);
	size_t share = (size_t) (SIZE_TOLERANCE * estimate);
	bool is_verbatim = VERBATIM_RATIO * estimate < (double) encoder->slot_texts.entry_bytes;

	if (!lexicon_write(&out, texts, count, is_verbatim, share + encoder->spare_bytes, &cut))
		return false;

	size_t size = output_size_since(&out, mark);
	size_t described = encoder->record.size - mark.descriptor_size;
	const uint8_t *description =
		arena_copy(out.scratch, encoder->record.data + mark.descriptor_size, described);

	/* The head comes first, but needs the words. */
	encoder->record.size = mark.descriptor_size;
	begin_text_slot(encoder, SLOT_LEXICON, cut.token_count <= MOST_INDEXED_TOKENS, cut.tokens,
					cut.token_count, outline);
	bytes_append(&encoder->record, description, described);
	encoder->spare_bytes -= size > share ? size - share : 0;
	return true;
}

bool
shape_encoder_try_lexicon(ShapeEncoder *encoder, ByteSpan prefix, const uint32_t *rows,
						  uint32_t count)
{
	Outline outline;
	const ByteSpan *texts = begin_free_text(encoder, prefix, rows, count, &outline);
	bool is_written = try_lexicon_slot(encoder, texts, count, &outline);

	if (is_written)
		add_shape(encoder, &outline, rows, count);
	encoder->record.size = 0;
	return is_written;
}

void
shape_encoder_add_free_text(ShapeEncoder *encoder, ByteSpan prefix, const uint32_t *rows,
							uint32_t count)
{
	Outline outline;
	const ByteSpan *texts = begin_free_text(encoder, prefix, rows, count, &outline);

	if (!try_lexicon_slot(encoder, texts, count, &outline))
		write_text_slot(encoder, texts, count, true, &outline);
	add_shape(encoder, &outline, rows, count);
}

void
shape_encoder_add_nulls(ShapeEncoder *encoder, const uint32_t *rows, uint32_t count)
{
	bytes_append_number(&encoder->record, 0);
	add_shape(encoder, &(Outline){0}, rows, count);
	encoder->shapes[encoder->count - 1].is_null = true;
}

static int
compare_commonest_first(const void *left, const void *right)
{
	const EncodedShape *a = left;
	const EncodedShape *b = right;

	if (a->row_count != b->row_count)
		return a->row_count > b->row_count ? -1 : 1;
	return a->rows[0] < b->rows[0] ? -1 : 1;
}

static void
write_codes(ShapeEncoder *encoder, uint32_t row_count)
{
	StripeOutput *out = encoder->out;
	uint16_t *codes = ARENA_ARRAY(out->scratch, uint16_t, row_count);
	uint32_t counts[MAX_SHAPES];
	uint32_t null_code = NO_ENTRY;

	for (uint32_t code = 0; code < encoder->count; code++)
	{
		const EncodedShape *shape = &encoder->shapes[code];

		counts[code] = shape->row_count;
		null_code = shape->is_null ? code : null_code;
		for (uint32_t i = 0; i < shape->row_count; i++)
			codes[shape->rows[i]] = code;
	}
	output_number(out, encoder->count);
	output_number(out, null_code + 1);

	uint32_t width = code_stream_choose_width(counts, encoder->count, row_count);

	code_stream_write(out, codes, row_count, encoder->count, width,
					  code_stream_choose_limit(counts, encoder->count, row_count, width));
}

static void
write_references(ShapeEncoder *encoder)
{
	output_number(encoder->out, encoder->input->reference_count);
	for (uint32_t i = 0; i < encoder->input->reference_count; i++)
	{
		const ShapeReference *reference = &encoder->input->references[i];
		Alphabet alphabet = 0;

		for (uint32_t entry = 0; entry < text_table_entry_count(reference->texts); entry++)
			if (encoder->is_referred[i][entry])
			{
				alphabet |= alphabet_of(text_table_entries(reference->texts)[entry]);
				term_sink_add(encoder->terms, text_table_entries(reference->texts)[entry]);
			}
		output_number(encoder->out, reference->column);
		output_number(encoder->out, alphabet);
	}
}

void
shape_encoder_finish(ShapeEncoder *encoder)
{
	uint32_t row_count = text_table_row_count(encoder->input->texts);
	ByteSpan outlines[MAX_SHAPES];
	ByteSpan details[MAX_SHAPES];

	qsort(encoder->shapes, encoder->count, sizeof(EncodedShape), compare_commonest_first);
	for (uint32_t code = 0; code < encoder->count; code++)
	{
		outlines[code] = encoder->shapes[code].outline;
		details[code] = encoder->shapes[code].detail;
	}
	write_codes(encoder, row_count);
	write_references(encoder);
	term_bloom_write(encoder->out, &encoder->slot_terms);
	text_list_write(encoder->out, outlines, encoder->count, SCAN_SEGMENT_SIZE,
					row_count / ROWS_PER_SPARE_BYTE);
	text_list_write(encoder->out, details, encoder->count, LOOKUP_SEGMENT_SIZE,
					row_count / ROWS_PER_SPARE_BYTE);
}
