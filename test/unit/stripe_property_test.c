/*
 * Every call of the reader gives what the rows that went into the builder imply.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/cpu.h"
#include "core/column/chunk.h"
#include "core/column/shapes/template.h"
#include "test/unit/support/sample_table.h"

#define require(condition) require_at(condition, #condition, __LINE__)

typedef struct Check
{
	SampleTable table;
	StripeReader *reader;
	uint64_t seed;
	uint32_t column;
	const Field *fields;
	const ColumnInfo *info;
	Arena arena;
	RowSet chosen;
	RowSet kept;
	Cell values[STRIPE_MAX_ROWS];
	bool nulls[STRIPE_MAX_ROWS];
	bool wanted[STRIPE_MAX_ROWS];
	uint32_t list[STRIPE_MAX_ROWS + ROWLIST_SLACK];
	uint32_t codes[STRIPE_MAX_ROWS + CODES_SLACK];
	uint32_t all_codes[STRIPE_MAX_ROWS + CODES_SLACK];
	uint32_t encodings_seen[ENCODING_SHAPES + 1];
	uint32_t lexicons_seen[2][2]; /* by whether they are verbatim, and coarse */
	uint32_t most_tokens_seen;
} Check;

static Check check;

static inline void
require_at(bool condition, const char *text, int line)
{
	if (!condition)
	{
		fail_msg("line %d, seed %d, column %u: %s", line, (int) check.seed, check.column, text);
		abort();
	}
}

static uint32_t
below(uint32_t limit)
{
	return sample_below(&check.table, limit);
}

/* All rows, a stretch of them, or a scattering of some density; also copied to check.kept. */
static void
choose_rows(void)
{
	uint32_t row_count = check.table.row_count;
	uint32_t gap = 1U << (1 + below(13));

	rowset_init_full(&check.chosen, row_count);
	if (below(2) == 0)
	{
		rowset_init_empty(&check.chosen, row_count);
		for (uint32_t row = below(gap); row < row_count; row += 1 + below(gap))
			rowset_add(&check.chosen, row);
	}
	if (below(3) == 0)
	{
		uint32_t first = below(row_count);

		rowset_remove_range(&check.chosen, 0, first);
		rowset_remove_range(&check.chosen, first + 1 + below(row_count), row_count);
	}
	rowset_copy(&check.kept, &check.chosen);
}

/* check.wanted has a verdict for each chosen row. */
static void
require_kept(void)
{
	for (uint32_t row = 0; row < block_count_of(check.table.row_count) * BLOCK_ROWS; row++)
		require(rowset_has(&check.kept, row) ==
				(rowset_has(&check.chosen, row) && check.wanted[row]));
}

static bool
cell_equals(Cell cell, bool is_null, Field field)
{
	if (is_null || field.is_null)
		return is_null == field.is_null && cell == 0;
	if (value_kind_is_word(check.info->kind))
		return cell == (Cell) field.word;
	return cell % 8 == 0 && span_equals(cell_bytes(cell), field_bytes(field));
}

static void
check_sizes(RowList rows)
{
	require(stripe_read_sizes(check.reader, check.column, rows, check.values));
	for (uint32_t i = 0; i < rows.count; i++)
	{
		Field field = check.fields[rowlist_at(rows, i)];

		require(check.values[i] == (field.is_null ? 0 : field.size));
	}
}

static void
check_values(void)
{
	uint32_t capacity = 64U << below(12);
	uint32_t cursor = 0;
	RowList rows;

	choose_rows();
	while ((rows = rowset_next_list(&check.chosen, &cursor, capacity, check.list)).count > 0)
	{
		require(stripe_read_values(check.reader, check.column, rows, &check.arena, check.values,
								   check.nulls));
		for (uint32_t i = 0; i < rows.count; i++)
			require(
				cell_equals(check.values[i], check.nulls[i], check.fields[rowlist_at(rows, i)]));
		if (check.info->encoding == ENCODING_SHAPES)
			check_sizes(rows);
		arena_reset(&check.arena);
	}
}

static void
check_nulls(void)
{
	uint32_t null_count = 0;
	uint64_t raw_bytes = 0;

	for (uint32_t row = 0; row < check.table.row_count; row++)
	{
		null_count += check.wanted[row] = check.fields[row].is_null;
		if (!check.fields[row].is_null)
			raw_bytes += value_kind_is_word(check.info->kind) ? 8 : check.fields[row].size;
	}
	require(check.info->null_count == null_count && check.info->raw_bytes == raw_bytes);
	choose_rows();
	require(stripe_keep_nulls(check.reader, check.column, &check.kept));
	require_kept();
}

static void
check_entries(void)
{
	uint32_t entry_count = check.info->entry_count;
	uint32_t *counts = ARENA_ARRAY(&check.arena, uint32_t, entry_count);

	require(stripe_read_codes(check.reader, check.column, (RowList){NULL, 0, check.table.row_count},
							  check.all_codes));
	require(stripe_read_entries(check.reader, check.column, (RowList){NULL, 0, entry_count},
								&check.arena, check.values, check.nulls));
	require(stripe_read_counts(check.reader, check.column, counts));
	for (uint32_t code = 0; code < entry_count; code++)
		require(counts[code] > 0);
	for (uint32_t row = 0; row < check.table.row_count; row++)
	{
		uint32_t code = check.all_codes[row];

		require(code < entry_count && counts[code]-- > 0);
		require(cell_equals(check.values[code], check.nulls[code], check.fields[row]));
	}
}

static void
check_codes(void)
{
	uint32_t entry_count = check.info->entry_count;
	bool *wanted = ARENA_ARRAY(&check.arena, bool, entry_count);
	uint32_t style = below(4);
	uint32_t pivot = below(entry_count);
	uint32_t cursor = 0;

	for (uint32_t code = 0; code < entry_count; code++)
		wanted[code] = style == 0   ? code == pivot
					   : style == 1 ? code != pivot
					   : style == 2 ? code >= pivot
									: below(2);
	for (uint32_t row = 0; row < check.table.row_count; row++)
		check.wanted[row] = wanted[check.all_codes[row]];
	choose_rows();
	require(stripe_keep_codes(check.reader, check.column, wanted, &check.kept));
	require_kept();

	RowList rows = rowset_next_list(&check.chosen, &cursor, STRIPE_MAX_ROWS, check.list);

	require(stripe_read_codes(check.reader, check.column, rows, check.codes));
	for (uint32_t i = 0; i < rows.count; i++)
		require(check.codes[i] == check.all_codes[rowlist_at(rows, i)]);
}

static int64_t
key_of_row(uint32_t row)
{
	int64_t word = check.fields[row].word;

	return check.info->kind == VALUE_REAL ? real_order_key(word) : word;
}

static bool
summary_is_exact(KeyRange range, uint32_t null_count, uint32_t first, uint32_t end)
{
	KeyRange actual = {INT64_MAX, INT64_MIN};

	for (uint32_t row = first; row < end && row < check.table.row_count; row++)
		if (check.fields[row].is_null)
			null_count--;
		else
		{
			actual.min = key_of_row(row) < actual.min ? key_of_row(row) : actual.min;
			actual.max = key_of_row(row) > actual.max ? key_of_row(row) : actual.max;
		}
	return null_count == 0 && actual.min == range.min && actual.max == range.max;
}

static void
check_ranges(void)
{
	uint32_t row_count = check.table.row_count;
	const BlockSummary *blocks;

	require(summary_is_exact(check.info->range, check.info->null_count, 0, row_count));
	require(stripe_block_summaries(check.reader, check.column, &blocks));
	for (uint32_t block = 0; block < block_count_of(row_count); block++)
		require(summary_is_exact(blocks[block].range, blocks[block].null_count, block * BLOCK_ROWS,
								 (block + 1) * BLOCK_ROWS));
	for (int round = 0; round < 4; round++)
	{
		KeyRange range = {below(4) == 0 ? INT64_MIN : key_of_row(below(row_count)),
						  below(4) == 0 ? INT64_MAX : key_of_row(below(row_count))};

		for (uint32_t row = 0; row < row_count; row++)
			check.wanted[row] = !check.fields[row].is_null && range.min <= key_of_row(row) &&
								key_of_row(row) <= range.max;
		choose_rows();
		require(stripe_keep_range(check.reader, check.column, range, &check.kept));
		require_kept();
	}
}

static void
check_offsets(void)
{
	RowList rows = {.count = check.table.row_count};
	uint32_t bits = 1 + below(31);
	bool has_offsets;

	require(stripe_has_offsets(check.reader, check.column, bits, &has_offsets));
	if (!has_offsets)
		return;
	require(stripe_read_offsets(check.reader, check.column, rows, check.codes));
	require(
		stripe_offset_values(check.reader, check.column, check.codes, rows.count, check.values));
	for (uint32_t row = 0; row < rows.count; row++)
		require(check.codes[row] >> bits == 0 &&
				(check.fields[row].is_null || check.values[row] == (Cell) check.fields[row].word));
}

static void
check_bloom(void)
{
	for (uint32_t row = 0; row < check.table.row_count; row += 1 + check.table.row_count / 3000)
	{
		ByteSpan term;
		bool maybe;

		for (size_t at = 0;
			 !check.fields[row].is_null && term_next(field_bytes(check.fields[row]), &at, &term);)
		{
			TermHash hash = term_hash(term);

			require(stripe_may_have_terms(check.reader, check.column, &hash, 1, &maybe) && maybe);
		}
	}
}

/* A piece of some row, cut anywhere or at terms, at times in other case or with a byte changed. */
static ByteSpan
make_needle(MatchKind kind)
{
	Field field = check.fields[below(check.table.row_count)];
	ByteSpan text = field.is_null ? span_of_string("error") : field_bytes(field);
	size_t start = kind == MATCH_EQUALS || kind == MATCH_STARTS_WITH ? 0 : below(text.size + 1);
	size_t end = start + below(text.size - start + 1);
	ByteSpan term;

	if (below(3) > 0)
	{
		while (start > 0 && ascii_is_term_byte(text.data[start - 1]))
			start--;
		end = start;
		for (uint32_t terms = below(2) ? 1 : below(5); terms > 0; terms--)
			term_next(text, &end, &term);
	}
	if (kind == MATCH_EQUALS || kind == MATCH_ENDS_WITH)
		end = text.size;

	uint8_t *needle = arena_copy(&check.arena, text.data + start, end - start);

	for (size_t i = 0, flips = below(3) == 0; i < end - start && flips; i++)
		if ((uint8_t) ((needle[i] | 0x20) - 'a') < 26)
			needle[i] ^= 0x20;
	if (end > start && below(8) == 0)
		needle[below(end - start)] = "1 k"[below(3)];
	return span_of(needle, end - start);
}

static void
check_matches(void)
{
	MatchKind kind = below(MATCH_ENDS_WITH + 1);
	ByteSpan needle = make_needle(kind);
	const TextMatcher *matcher = text_matcher_create(kind, below(2), needle, &check.arena);

	choose_rows();
	for (uint32_t row = 0; row < check.table.row_count; row++)
		check.wanted[row] = rowset_has(&check.chosen, row) && !check.fields[row].is_null &&
							text_matches(matcher, field_bytes(check.fields[row]));
	require(stripe_keep_matches(check.reader, check.column, matcher, &check.kept));
	require_kept();
	rowset_copy(&check.kept, &check.chosen);
	require(stripe_keep_candidates(check.reader, check.column, matcher, &check.kept));
	for (uint32_t row = 0; row < check.table.row_count; row++)
		require(rowset_has(&check.kept, row) ? rowset_has(&check.chosen, row) : !check.wanted[row]);
}

/* Opens anew now and then, so that each call is also the first to fetch what it needs. */
static void
reopen(CountingSource *counter)
{
	static const uint32_t page_sizes[] = {8160, 8160, 333, 1 << 20};
	StripeSource source = counting_source(counter, page_sizes[below(4)]);

	require(below(4) == 0 ? stripe_open_bytes(check.reader, counter->stripe)
						  : stripe_open(check.reader, &source));
	require(stripe_row_count(check.reader) == check.table.row_count);
	require(stripe_column_count(check.reader) == check.table.column_count);
	if (check.column < check.table.column_count)
		check.info = stripe_column(check.reader, check.column);
}

static void
count_lexicons(void)
{
	ShapeReader *shapes = chunk_open(check.reader, check.column)->shapes;

	require(shapes_load_outlines(shapes));
	for (uint32_t code = 0; code < shapes->codes.code_count; code++)
	{
		require(shape_load_detail(shapes, code));

		const ShapeDetail *detail = shapes->shapes[code].detail;

		if (detail->slot_count == 0 || detail->slots->kind != SLOT_LEXICON)
			continue;

		const Lexicon *lexicon = detail->slots->lexicon;

		check.lexicons_seen[lexicon->is_verbatim][lexicon->grain > 0]++;
		if (lexicon->token_count > check.most_tokens_seen)
			check.most_tokens_seen = lexicon->token_count;
	}
}

static void
check_column(CountingSource *counter, int searches)
{
	check.fields = check.table.columns[check.column];
	reopen(counter);
	check.encodings_seen[check.info->encoding]++;
	if (check.info->encoding == ENCODING_SHAPES)
		count_lexicons();
	require(check.info->kind == check.table.specs[check.column].kind);
	check_nulls();
	for (int round = 0; round < 3; round++)
	{
		reopen(counter);
		check_values();
	}
	if (check.info->encoding == ENCODING_DICTIONARY)
		check_entries();
	for (int round = 0; round < 4 && check.info->encoding == ENCODING_DICTIONARY; round++)
	{
		reopen(counter);
		check_codes();
	}
	if (value_kind_is_word(check.info->kind))
	{
		check_ranges();
		check_offsets();
	}
	else
		check_bloom();
	for (int round = 0; check.info->kind == VALUE_TEXT &&
						round < (check.info->encoding == ENCODING_SHAPES ? searches : 5);
		 round++)
	{
		if (round % 3 == 0)
			reopen(counter);
		check_matches();
		arena_reset(&check.arena);
	}
}

/* Builds and reads with and without AVX2, in each combination as the seeds go by. */
static void
check_table(StripeEffort effort, int searches)
{
	bool has_avx2 = cpu_use_avx2;

	cpu_use_avx2 = has_avx2 && check.seed % 5 != 0;

	CountingSource counter = {sample_build(&check.table, effort)};

	cpu_use_avx2 = has_avx2 && check.seed % 3 != 0;
	reopen(&counter);
	for (check.column = 0; check.column < check.table.column_count; check.column++)
		check_column(&counter, searches);
	cpu_use_avx2 = has_avx2;
	free((void *) counter.stripe.data);
	sample_table_free(&check.table);
}

static uint32_t
some_null_rate(void)
{
	static const uint32_t rates[] = {0, 0, 0, 0, 2, 2, 300, 300, 995, 1000};

	return rates[below(10)];
}

static void
check_all_styles(uint32_t row_count, StripeEffort effort)
{
	sample_table_init(&check.table, ++check.seed, row_count);
	for (SampleStyle style = 0; style < STYLE_COUNT; style++)
		sample_add_column(&check.table, style, some_null_rate());
	check_table(effort, 10);
}

static void
test_sizes_around_the_edges(void **state)
{
	static const uint32_t sizes[] = {1, 1, 2, 7, 63, 64, 65, 255, 256, 257, 1025, 8191, 8192, 8193};

	for (size_t i = 0; i < sizeof(sizes) / sizeof(sizes[0]); i++)
	{
		check_all_styles(sizes[i], STRIPE_TO_KEEP);
		check_all_styles(sizes[i], STRIPE_TO_READ_ONCE);
	}
}

static void
test_several_blocks(void **state)
{
	memset(check.encodings_seen, 0, sizeof(check.encodings_seen));
	for (uint32_t round = 0; round < 12; round++)
		check_all_styles(9000 + 1111 * round, round == 0 ? STRIPE_TO_READ_ONCE : STRIPE_TO_KEEP);
	for (Encoding encoding = 0; encoding <= ENCODING_SHAPES; encoding++)
		assert_true(check.encodings_seen[encoding] >= 5);
}

static void
test_full_stripe(void **state)
{
	check_all_styles(STRIPE_MAX_ROWS, STRIPE_TO_KEEP);
}

static void
test_every_code_width(void **state)
{
	for (uint32_t width = 1; width <= 15; width++)
	{
		sample_table_init(&check.table, ++check.seed, 9000 + (5U << width) / 2);

		Field *fields = sample_add_empty_column(&check.table, VALUE_BYTES);

		for (uint32_t row = 0; row < check.table.row_count; row++)
		{
			uint32_t value = row % 97 == 0 ? row : below(1U << width);

			fields[row] = sample_text(&check.table, span_of(&value, sizeof(value)));
		}
		check_table(STRIPE_TO_KEEP, 0);
	}
}

static void
test_searches_on_shapes(void **state)
{
	check.encodings_seen[ENCODING_SHAPES] = 0;
	for (uint32_t round = 0; round < 60; round++)
	{
		sample_table_init(&check.table, ++check.seed, round % 10 == 0 ? 20000 : 3000);
		sample_add_column(&check.table, STYLE_HOSTS, round % 3 == 0 ? 10 : 0);
		sample_add_column(&check.table, STYLE_MESSAGES, round % 2 == 0 ? 30 : 0);
		check_table(STRIPE_TO_KEEP, 80);
	}
	assert_true(check.encodings_seen[ENCODING_SHAPES] >= 40);
}

static void
test_searches_on_prose(void **state)
{
	for (uint32_t round = 0; round < 30; round++)
	{
		sample_table_init(&check.table, ++check.seed, round % 10 == 0 ? 20000 : 4000);
		sample_add_column(&check.table, STYLE_PROSE, round % 2 == 0 ? 30 : 0);
		check_table(STRIPE_TO_KEEP, 60);
	}
	assert_true(check.lexicons_seen[false][false] >= 10 && check.lexicons_seen[false][true] >= 5);
}

/* Long texts of a few passages. Where those recur in every order, exact postings are too large. */
static void
test_searches_on_stack_traces(void **state)
{
	char text[MAX_TEMPLATE_TEXT + 1000];

	memset(check.lexicons_seen, 0, sizeof(check.lexicons_seen));
	for (uint32_t variety = 2; variety <= 2048; variety *= 4)
	{
		sample_table_init(&check.table, ++check.seed, 1500);

		Field *fields = sample_add_empty_column(&check.table, VALUE_TEXT);

		for (uint32_t row = 0; row < check.table.row_count; row++)
		{
			int size = snprintf(text, sizeof(text), "Fault%u:", below(40));

			for (uint32_t frame = below(variety); size <= MAX_TEMPLATE_TEXT;
				 frame = below(8) == 0 ? below(variety) : (frame + 1) % variety)
				size += snprintf(text + size, sizeof(text) - size,
								 "\n\tat org.example.storage.Stage%u.run(Stage%u.java:%u)", frame,
								 frame, 7 * frame);
			fields[row] = sample_text(&check.table, span_of(text, size));
		}
		check_table(STRIPE_TO_KEEP, 15);
	}
	assert_true(check.lexicons_seen[true][false] > 0 && check.lexicons_seen[true][true] > 0);
}

/* So many words that some codes take three bytes, and then one that is too long for a lexicon. */
static void
test_lexicons_up_to_their_limits(void **state)
{
	char text[MAX_TOKEN_SIZE + 400];

	for (int longest = MAX_TOKEN_SIZE; longest <= (int) MAX_TOKEN_SIZE + 1; longest++)
	{
		sample_table_init(&check.table, ++check.seed, longest == MAX_TOKEN_SIZE ? 50000 : 9000);

		Field *fields = sample_add_empty_column(&check.table, VALUE_TEXT);

		for (uint32_t row = 0; row < check.table.row_count; row++)
		{
			int size = row == 7777 ? snprintf(text, sizeof(text), "%0*d ", longest, 7) : 0;

			for (uint32_t word = 0; word < 30; word++)
			{
				for (uint32_t rank = below(2U << below(17)) + 1; rank > 0; rank /= 20)
					size += snprintf(text + size, 3, "%co", 'b' + rank % 20);
				text[size++] = ' ';
			}
			fields[row] = sample_text(&check.table, span_of(text, size));
		}
		check.most_tokens_seen = 0;
		check_table(STRIPE_TO_KEEP, 12);
		assert_true(longest > (int) MAX_TOKEN_SIZE || check.most_tokens_seen > 1 << 16);
	}
}

/* Stretches of lines with few terms, and with more slots, gaps or terms than a shape may have. */
static void
test_runs_of_shapes_up_to_their_limits(void **state)
{
	static const uint32_t term_counts[] = {3, 96, 97, 256, 257, 513};
	char text[4096];

	sample_table_init(&check.table, ++check.seed, 9000);

	Field *fields = sample_add_empty_column(&check.table, VALUE_TEXT);

	for (uint32_t row = 0; row < check.table.row_count; row++)
	{
		uint32_t term_count = term_counts[row < 600 ? row / 100 : 0];
		int size = snprintf(text, sizeof(text), row < 5000 ? "read" : "wrote:");

		for (uint32_t term = 0; term < term_count; term++)
			size += snprintf(text + size, sizeof(text) - size, " %u",
							 term_count < 256 ? below(1000) : row);
		fields[row] = sample_text(&check.table, span_of(text, size));
	}
	check.encodings_seen[ENCODING_SHAPES] = 0;
	check_table(STRIPE_TO_KEEP, 60);
	assert_int_equal(check.encodings_seen[ENCODING_SHAPES], 1);
}

static void
test_no_columns(void **state)
{
	sample_table_init(&check.table, ++check.seed, 1000);
	check_table(STRIPE_TO_KEEP, 0);
}

/* An argument moves the seeds, for longer runs by hand. */
int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_sizes_around_the_edges),
		cmocka_unit_test(test_several_blocks),
		cmocka_unit_test(test_full_stripe),
		cmocka_unit_test(test_every_code_width),
		cmocka_unit_test(test_searches_on_shapes),
		cmocka_unit_test(test_searches_on_prose),
		cmocka_unit_test(test_searches_on_stack_traces),
		cmocka_unit_test(test_lexicons_up_to_their_limits),
		cmocka_unit_test(test_runs_of_shapes_up_to_their_limits),
		cmocka_unit_test(test_no_columns),
	};

	check.seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
	check.reader = stripe_reader_create(&malloc_allocator);
	arena_init(&check.arena, &malloc_allocator);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
