#include "core/column/encoding/sequence.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/hash.h"

/* Columns with this few distinct words get a dictionary at any size, as queries gain by it. */
#define FEW_WORDS 256
#define MOST_WORD_ENTRIES 8192
#define SMALL_DICTIONARY_SIZE ((size_t) 16 << 10)

/* A column's dictionary may spend this share of a byte per row on staying uncompressed. */
#define ROWS_PER_SPARE_BYTE 4

typedef struct Entry
{
	ByteSpan text;
	int64_t word;
	uint32_t row_count;
	uint32_t number; /* as the rows know it */
	bool is_null;
} Entry;

/* Distinct values in the order of their first rows. */
typedef struct Distinct
{
	Entry *entries;
	uint32_t entry_count;
	const uint32_t *rows;
	uint32_t row_count;
	bool has_words;
} Distinct;

static int
compare_entries(const void *left, const void *right)
{
	const Entry *a = left;
	const Entry *b = right;

	if (a->is_null != b->is_null)
		return a->is_null ? -1 : 1;
	if (a->word != b->word)
		return a->word < b->word ? -1 : 1;
	if (a->text.size != b->text.size)
		return a->text.size < b->text.size ? -1 : 1;
	return a->text.size == 0 ? 0 : memcmp(a->text.data, b->text.data, a->text.size);
}

static int
compare_counts_falling(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *) left;
	uint32_t b = *(const uint32_t *) right;

	return (a < b) - (a > b);
}

/*
 * Puts the entries whose codes will be packed before those that will be marks, and each group in
 * order of value, so that the same values mostly get the same codes again. Returns the width.
 */
static uint32_t
order_entries(Arena *scratch, Distinct *distinct)
{
	uint32_t count = distinct->entry_count;
	uint32_t *counts = ARENA_ARRAY(scratch, uint32_t, count);

	for (uint32_t i = 0; i < count; i++)
		counts[i] = distinct->entries[i].row_count;
	qsort(counts, count, sizeof(uint32_t), compare_counts_falling);
	qsort(distinct->entries, count, sizeof(Entry), compare_entries);

	uint32_t width = code_stream_choose_width(counts, count, distinct->row_count);
	uint32_t packed_count = 1U << width;

	if (packed_count >= count)
		return width;

	Entry *ordered = ARENA_ARRAY(scratch, Entry, count);
	uint32_t threshold = counts[packed_count - 1];
	uint32_t ties = 0;

	for (uint32_t i = 0; i < packed_count; i++)
		ties += counts[i] == threshold;
	for (uint32_t i = 0, packed = 0, marked = packed_count; i < count; i++)
	{
		const Entry *entry = &distinct->entries[i];
		bool takes_tie = entry->row_count == threshold && ties > 0;

		ties -= takes_tie;
		ordered[entry->row_count > threshold || takes_tie ? packed++ : marked++] = *entry;
	}
	distinct->entries = ordered;
	return width;
}

static void
describe_dictionary(const Distinct *distinct, Arena *scratch, ColumnInfo *info)
{
	XXH128_hash_t *hashes = ARENA_ARRAY(scratch, XXH128_hash_t, distinct->entry_count);

	info->encoding = ENCODING_DICTIONARY;
	info->entry_count = distinct->entry_count;
	for (uint32_t i = 0; i < distinct->entry_count; i++)
	{
		const Entry *entry = &distinct->entries[i];
		ByteSpan bytes = distinct->has_words ? span_of(&entry->word, sizeof(int64_t)) : entry->text;

		hashes[i] = entry->is_null ? (XXH128_hash_t){0, 0} : XXH3_128bits(bytes.data, bytes.size);
		info->entry_bytes += entry->is_null ? 0 : bytes.size;
	}

	XXH128_hash_t id =
		XXH3_128bits_withSeed(hashes, distinct->entry_count * sizeof(*hashes), info->kind);

	info->dictionary_id = (DictionaryId){id.low64, id.high64};
}

static void
write_dictionary(StripeOutput *out, Distinct *distinct, ColumnInfo *info)
{
	uint32_t width = order_entries(out->scratch, distinct);
	uint32_t count = distinct->entry_count;
	const Entry *entries = distinct->entries;
	uint16_t *code_of = ARENA_ARRAY(out->scratch, uint16_t, count);
	uint16_t *codes = ARENA_ARRAY(out->scratch, uint16_t, distinct->row_count);
	int64_t *words = ARENA_ARRAY(out->scratch, int64_t, count);
	ByteSpan *texts = ARENA_ARRAY(out->scratch, ByteSpan, count);
	uint32_t null_code = NO_ENTRY;

	for (uint32_t code = 0; code < count; code++)
	{
		code_of[entries[code].number] = code;
		words[code] = entries[code].word;
		texts[code] = entries[code].text;
		if (entries[code].is_null)
			null_code = code;
	}
	for (uint32_t row = 0; row < distinct->row_count; row++)
		codes[row] = code_of[distinct->rows[row]];
	output_number(out, count);
	output_number(out, null_code + 1);
	code_stream_write(out, codes, distinct->row_count, count, width, 1U << width);
	if (distinct->has_words)
		word_stream_write(out, words, count, info != NULL && info->kind == VALUE_REAL);
	else
		text_list_write(out, texts, count, LOOKUP_SEGMENT_SIZE,
						distinct->row_count / (info != NULL ? ROWS_PER_SPARE_BYTE : 32));
	if (info == NULL)
		return;

	StripeOutput uncompressed = *out;

	uncompressed.compress = false;
	for (uint32_t code = 0; code < count; code++)
		words[code] = entries[code].row_count;
	word_stream_write(&uncompressed, words, count, false);
	describe_dictionary(distinct, out->scratch, info);
}

/* False when there are more than `limit`. */
static bool
find_distinct_words(Arena *scratch, const int64_t *words, const bool *nulls, uint32_t count,
					uint32_t limit, Distinct *distinct)
{
	uint32_t slot_mask = 4 * power_of_two_above(limit) - 1;
	uint16_t *slots = ARENA_ZEROS(scratch, uint16_t, slot_mask + 2);
	uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, count);
	Entry *entries = ARENA_ARRAY(scratch, Entry, limit);
	uint32_t entry_count = 0;

	for (uint32_t row = 0; row < count; row++)
	{
		bool is_null = nulls != NULL && nulls[row];
		uint32_t slot = is_null ? slot_mask + 1 : hash_word(words[row]) & slot_mask;

		while (!is_null && slots[slot] != 0 && entries[slots[slot] - 1].word != words[row])
			slot = (slot + 1) & slot_mask;
		if (slots[slot] == 0)
		{
			if (entry_count == limit)
				return false;
			entries[entry_count] =
				(Entry){.word = words[row], .number = entry_count, .is_null = is_null};
			slots[slot] = ++entry_count;
		}
		rows[row] = slots[slot] - 1;
		entries[rows[row]].row_count++;
	}
	*distinct = (Distinct){entries, entry_count, rows, count, true};
	return true;
}

/* No dictionary of these words is much smaller than their entropy and entries, runs apart. */
static double
least_dictionary_size(const Distinct *distinct)
{
	double bits = 0;

	for (uint32_t i = 0; i < distinct->entry_count; i++)
	{
		float count = (float) distinct->entries[i].row_count;

		bits += count * log2f((float) distinct->row_count / count) + 16;
	}
	return bits / 8;
}

static void
write_plain_words(StripeOutput *out, const int64_t *words, uint32_t count, ColumnInfo *info)
{
	output_number(out, 0);
	word_stream_write(out, words, count, info != NULL && info->kind == VALUE_REAL);
	if (info != NULL)
		info->encoding = ENCODING_WORDS;
}

void
sequence_write_words(StripeOutput *out, const int64_t *words, const bool *nulls, uint32_t count,
					 ColumnInfo *info)
{
	uint32_t limit = count / 4 < MOST_WORD_ENTRIES ? count / 4 + 1 : MOST_WORD_ENTRIES;
	OutputMark mark = output_mark(out);
	Distinct distinct;

	if (!find_distinct_words(out->scratch, words, nulls, count, limit, &distinct))
	{
		write_plain_words(out, words, count, info);
		return;
	}
	if (info != NULL && distinct.entry_count <= FEW_WORDS)
	{
		write_dictionary(out, &distinct, info);
		return;
	}
	write_plain_words(out, words, count, info);

	/* Words are quicker to add up and compare, so a dictionary must be clearly smaller. */
	double size_to_beat = (double) output_size_since(out, mark) * (info != NULL ? 0.75 : 0.95);

	if (!out->compress || least_dictionary_size(&distinct) >= size_to_beat)
		return;

	OutputMark trial = output_mark(out);
	ColumnInfo trial_info = {.kind = info != NULL ? info->kind : VALUE_INTEGER};

	write_dictionary(out, &distinct, info != NULL ? &trial_info : NULL);

	bool is_smaller = (double) output_size_since(out, trial) < size_to_beat;

	output_rewind(out, is_smaller ? mark : trial);
	if (is_smaller)
		write_dictionary(out, &distinct, info);
}

bool
text_table_suits_dictionary(const TextTable *table, bool is_column)
{
	uint32_t entry_count = text_table_entry_count(table);

	return table->is_distinct &&
		   (entry_count == 1 || entry_count <= text_table_row_count(table) / 2 ||
			(is_column && table->entry_bytes <= SMALL_DICTIONARY_SIZE));
}

double
sequence_estimate_texts(StripeOutput *out, const TextTable *table)
{
	double ratio =
		text_list_sample_ratio(out, text_table_entries(table), text_table_entry_count(table));

	/* A row's code or size takes about a byte besides. */
	return ratio * (double) table->entry_bytes + text_table_row_count(table);
}

void
sequence_write_texts(StripeOutput *out, const TextTable *table, ColumnInfo *info)
{
	uint32_t row_count = text_table_row_count(table);
	uint32_t entry_count = text_table_entry_count(table);

	if (text_table_suits_dictionary(table, info != NULL))
	{
		Entry *entries = ARENA_ARRAY(out->scratch, Entry, entry_count);
		Distinct distinct = {entries, entry_count, text_table_rows(table), row_count, false};

		for (uint32_t i = 0; i < entry_count; i++)
			entries[i] = (Entry){.text = text_table_entries(table)[i],
								 .number = i,
								 .is_null = i == table->null_entry};
		for (uint32_t row = 0; row < row_count; row++)
			entries[distinct.rows[row]].row_count++;
		write_dictionary(out, &distinct, info);
		return;
	}

	ByteSpan *values = ARENA_ARRAY(out->scratch, ByteSpan, row_count);

	for (uint32_t row = 0; row < row_count; row++)
		values[row] = text_table_value(table, row);
	output_number(out, 0);
	text_list_write(out, values, row_count, SCAN_SEGMENT_SIZE, 0);
	if (info != NULL)
		info->encoding = ENCODING_BYTES;
}
