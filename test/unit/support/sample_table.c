#include "test/unit/support/sample_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/hash.h"
#include "core/column/kernels/bitpack.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(table, array) (array)[sample_below(table, COUNT_OF(array))]

/* With letters that fold to ASCII, separators beyond it, and bytes that are not UTF-8. */
static const char *const words[] = {
	"error",       "Error",  "ERRORS", "disk", "full", "user",     "timeout",
	"ReadTimeout", "a",      "dead",   "face", "żółw", "ŻÓŁW",     "Ошибка",
	"\u212Aelvin", "kelvin", "ſtop",   "stop", "a—b",  "\xff\xfe", "caf\xc3",
	"\xa9x",       "日本語", "x1",     "007",  "7",    "0x1F"};
static const char *const separators[] = {" ", " ", " ", ": ", "=",  ", ", ".",
										 "/", "_", "-", "\n", "\"", " ["};

typedef struct ColumnMaker
{
	SampleTable *table;
	const Field *hosts;
	uint32_t variety;
	uint32_t pattern_count;
	uint64_t seed;
	int64_t last;
	ByteBuffer text;
} ColumnMaker;

void
sample_table_init(SampleTable *table, uint64_t seed, uint32_t row_count)
{
	*table = (SampleTable){.random_state = hash_word(seed), .row_count = row_count};
	arena_init(&table->arena, &malloc_allocator);
}

void
sample_table_free(SampleTable *table)
{
	arena_free(&table->arena);
}

static uint64_t
mix(uint64_t word)
{
	return hash_word(hash_word(word));
}

uint64_t
sample_random(SampleTable *table)
{
	return mix(++table->random_state);
}

Field
sample_text(SampleTable *table, ByteSpan text)
{
	return (Field){.data = arena_copy(&table->arena, text.data, text.size), .size = text.size};
}

static void
list_document_terms(const Blob *document, TermSink *sink)
{
	term_sink_add(sink, cell_bytes((uintptr_t) document));
}

Field *
sample_add_empty_column(SampleTable *table, ValueKind kind)
{
	table->specs[table->column_count] =
		(ColumnSpec){kind, kind == VALUE_DOCUMENT ? list_document_terms : NULL};
	return table->columns[table->column_count++] =
			   ARENA_ZEROS(&table->arena, Field, table->row_count);
}

/* Small numbers are far more likely. */
static uint32_t
skewed_below(SampleTable *table, uint32_t limit)
{
	uint32_t value = sample_below(table, limit);

	return value >> sample_below(table, 12);
}

static int64_t
bits_of(double real)
{
	int64_t bits;

	memcpy(&bits, &real, sizeof(bits));
	return bits;
}

static int64_t
make_word(ColumnMaker *maker, SampleStyle style)
{
	static const int64_t extremes[] = {INT64_MIN, INT64_MIN + 1, -1, 0, 1, INT64_MAX};
	static const double odd_reals[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0, -0.0, 5e-324, 1e308};
	SampleTable *table = maker->table;
	uint64_t random = sample_random(table);

	switch (style)
	{
		case STYLE_CONSTANT_WORD:
			return (int64_t) maker->seed;
		case STYLE_FEW_WORDS:
			return (int64_t) skewed_below(table, 200) - 3;
		case STYLE_SCATTERED_WORDS:
			return (int64_t) mix(random % maker->variety);
		case STYLE_EXTREME_WORDS:
			return random % 3 == 0 ? PICK(table, extremes) : (int64_t) random;
		case STYLE_NARROW_WORDS:
			return (int64_t) (maker->seed +
							  (random >> (1 + maker->seed % 54)) * (1 + maker->variety % 3));
		case STYLE_STEADY_TIMES:
			return maker->last += (int64_t) (random % 100000) * (maker->seed % 2 ? 1000 : -1);
		case STYLE_BURSTY_TIMES:
			return maker->last += (int64_t) (random % 100 == 0 ? random >> 30 : random % 7);
		case STYLE_DECIMALS:
			return bits_of(((double) (random % 200000) - 5e4) / (random % 999 == 0 ? 1000 : 10));
		default:
			return random % 9 == 0 ? bits_of(PICK(table, odd_reals))
								   : bits_of(sin((double) random));
	}
}

static void
append_string(ColumnMaker *maker, const char *string)
{
	bytes_append(&maker->text, string, strlen(string));
}

static void
append_number(ColumnMaker *maker, const char *format, uint64_t number)
{
	maker->text.size += snprintf((char *) bytes_reserve(&maker->text, 64), 64, format, number);
}

static void
append_noise(ColumnMaker *maker, uint32_t most_words)
{
	for (uint32_t left = sample_below(maker->table, most_words); left > 0; left--)
	{
		append_string(maker, PICK(maker->table, words));
		append_string(maker, PICK(maker->table, separators));
	}
}

/* `choice` is the same for this place in every row of a pattern. */
static void
append_message_term(ColumnMaker *maker, uint32_t row, uint64_t choice, uint64_t repeated)
{
	static const char *const formats[] = {"%" PRIu64,     "%06" PRIu64,    "%" PRIx64,
										  "0x%08" PRIX64, "%" PRIu64 "ms", "Node%03" PRIu64,
										  "é%" PRIu64};
	SampleTable *table = maker->table;
	const char *format = formats[(choice >> 8) % COUNT_OF(formats)];

	switch (sample_below(table, 3000) == 0 ? 0 : choice % 16)
	{
		case 0:
			append_string(maker, words[skewed_below(table, COUNT_OF(words))]);
			break;
		case 1:
			append_number(maker, format, sample_random(table) >> (choice >> 16) % 64);
			break;
		case 2:
			append_number(maker, format, mix(sample_below(table, 20)) % 100000);
			break;
		case 3:
			append_number(maker, format, row / 3);
			break;
		case 4:
		case 5:
			append_number(maker, "%" PRIu64, repeated);
			break;
		case 6:
			if (maker->hosts != NULL && !maker->hosts[row].is_null)
				bytes_append(&maker->text, maker->hosts[row].data, maker->hosts[row].size);
			break;
		default:
			append_string(maker, words[(choice >> 8) % COUNT_OF(words)]);
	}
}

static void
append_message(ColumnMaker *maker, uint32_t row)
{
	SampleTable *table = maker->table;
	uint32_t pattern = skewed_below(table, maker->pattern_count);
	uint64_t repeated = sample_below(table, 1000);

	/* Neighbouring patterns have the same separators and other words. */
	uint64_t layout = mix(maker->seed + pattern / 2);

	if (maker->seed % 2 == 0 && sample_below(table, 300) == 0)
	{
		append_string(maker, "Trace: ");
		for (int frame = 0; frame < 600; frame++)
			append_number(maker, "at frame%" PRIu64 "\n",
						  frame == 7 ? row : sample_below(table, 9));
		return;
	}
	if (sample_below(table, 100) == 0)
	{
		append_noise(maker, sample_below(table, 50) == 0 ? 2000 : 8);
		return;
	}
	for (uint32_t i = 0, count = 3 + layout % 12; i < count; i++)
	{
		if (i > 0 || layout % 5 == 0)
			append_string(maker, separators[mix(layout + i) % COUNT_OF(separators)]);
		append_message_term(maker, row, mix(layout + 100 * i + pattern % 2 * (i % 2)), repeated);
	}
	if (layout % 3 == 0)
		append_string(maker, ".");
}

/* Words by Zipf's law, in lower and upper case, mostly parted by one space. */
static void
append_prose(ColumnMaker *maker)
{
	SampleTable *table = maker->table;
	uint32_t rank_bits = 1 + packed_width_for(maker->variety) + maker->seed % 3;
	bool is_plain = maker->seed % 4 == 0;

	for (uint32_t left = sample_below(table, sample_below(table, 500) == 0 ? 2000 : 30); left > 0;
		 left--)
	{
		uint32_t rank = sample_below(table, 2U << sample_below(table, rank_bits));
		uint64_t letters = mix(rank / 2);

		for (uint32_t size = 2 + letters % (rank % 16 < 14 ? 6 : 30); size > 0; size--)
			bytes_append_byte(&maker->text, (rank % 2 ? 'a' : 'A') + mix(letters + size) % 26);
		if (!is_plain && sample_below(table, 30) == 0)
			append_noise(maker, 3);
		if (left > 1 || (!is_plain && sample_below(table, 9) == 0))
			append_string(maker, " ");
	}
}

static void
append_text(ColumnMaker *maker, SampleStyle style, uint32_t row)
{
	SampleTable *table = maker->table;

	switch (style)
	{
		case STYLE_HOSTS:
			append_string(maker, words[sample_below(table, 2 + maker->seed % 20)]);
			append_number(maker, maker->seed % 2 ? "-%" PRIu64 : "%" PRIu64,
						  sample_below(table, 9));
			break;
		case STYLE_SKEWED_NAMES:
			if (maker->seed % 3 > 0 || sample_below(table, 30) == 0)
				append_number(maker, "name %" PRIu64,
							  maker->seed % 3 == 1 ? sample_below(table, maker->variety)
												   : skewed_below(table, maker->variety));
			break;
		case STYLE_RUNS_OF_NAMES:
			if (sample_below(table, 200) == 0)
				maker->last = sample_below(table, maker->variety);
			append_number(maker, "run%" PRIu64, maker->last);
			break;
		case STYLE_IDS:
			append_number(maker, "%08" PRIx64 "-", sample_random(table) >> 32);
			append_number(maker, "%012" PRIx64, sample_random(table) >> 16);
			break;
		case STYLE_MESSAGES:
			append_message(maker, row);
			break;
		case STYLE_PROSE:
			if (maker->pattern_count == 2 && row % 3 == 0)
				append_message(maker, row);
			else
				append_prose(maker);
			break;
		case STYLE_BYTES:
			for (uint32_t left = sample_below(table, 24); left > 0; left--)
				*bytes_extend(&maker->text, 1) = sample_random(table);
			break;
		default:
			append_noise(maker, style == STYLE_DOCUMENTS && row % 500 == 1 ? 800 : 8);
	}
}

static ValueKind
kind_of_style(SampleStyle style)
{
	if (style < STYLE_DECIMALS)
		return VALUE_INTEGER;
	if (style < STYLE_HOSTS)
		return VALUE_REAL;
	return style == STYLE_DOCUMENTS ? VALUE_DOCUMENT
		   : style == STYLE_BYTES   ? VALUE_BYTES
									: VALUE_TEXT;
}

void
sample_add_column(SampleTable *table, SampleStyle style, uint32_t nulls_per_thousand)
{
	static const uint32_t varieties[] = {2, 3, 4, 7, 16, 30, 60, 200, 300, 1000, 5000};
	static const uint32_t pattern_counts[] = {1, 2, 12, 60, 2000};
	ColumnMaker maker = {.table = table, .hosts = table->hosts};
	Field *fields = sample_add_empty_column(table, kind_of_style(style));

	maker.variety = PICK(table, varieties);
	maker.pattern_count = PICK(table, pattern_counts);
	maker.seed = sample_random(table);
	bytes_init(&maker.text, &malloc_allocator);
	for (uint32_t row = 0; row < table->row_count; row++)
	{
		maker.text.size = 0;
		if (sample_below(table, 1000) < nulls_per_thousand)
			fields[row] =
				(Field){.word = (int64_t) sample_random(table), .size = 5, .is_null = true};
		else if (style < STYLE_HOSTS)
			fields[row].word = make_word(&maker, style);
		else
		{
			append_text(&maker, style, row);
			fields[row] = sample_text(table, bytes_span(&maker.text));
		}
	}
	bytes_free(&maker.text);
	if (style == STYLE_HOSTS)
		table->hosts = fields;
}

ByteSpan
sample_build(const SampleTable *table, StripeEffort effort)
{
	StripeBuilder *builder =
		stripe_builder_create(table->specs, table->column_count, effort, &malloc_allocator);
	Field fields[SAMPLE_MAX_COLUMNS];

	for (uint32_t row = 0; row < table->row_count; row++)
	{
		for (uint32_t column = 0; column < table->column_count; column++)
			fields[column] = table->columns[column][row];
		stripe_builder_add(builder, fields);
	}

	ByteSpan stripe = stripe_builder_finish(builder);

	stripe.data = memcpy(allocator_get(&malloc_allocator, stripe.size), stripe.data, stripe.size);
	stripe_builder_destroy(builder);
	return stripe;
}

static bool
read_counted(void *context, uint64_t offset, size_t size, uint8_t *into)
{
	CountingSource *counter = context;

	if (offset > counter->stripe.size || size > counter->stripe.size - offset)
		abort();
	if (++counter->reads == counter->reads_until_failure)
		return false;
	counter->bytes_read += size;
	memcpy(into, counter->stripe.data + offset, size);
	return true;
}

static bool
gather_counted(void *context, uint64_t offset, const uint32_t *at, uint32_t count, uint8_t *into)
{
	for (uint32_t i = 0; i < count; i++)
		if (!read_counted(context, offset + at[i], sizeof(uint64_t), into + at[i]))
			return false;
	return true;
}

StripeSource
counting_source(CountingSource *counter, uint32_t page_size)
{
	return (StripeSource){read_counted, counter, counter->stripe.size, page_size,
						  .gather = gather_counted};
}
