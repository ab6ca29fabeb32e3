/*
 * Rows are grouped by template_key. The largest group gets a template, learned from a sample; the
 * rows that do not fit it form a new group. What is left when no group is worth a shape is stored
 * as free text, under its first word.
 */
#include "core/column/shapes/shape_writer.h"

#include <stdlib.h>

#include "core/column/encoding/sequence.h"
#include "core/column/shapes/quotes.h"
#include "core/column/shapes/shape_encoder.h"

#define LEAST_ROW_COUNT 64
#define LEAST_MEAN_SIZE 12

/* Every search scans every shape, so one must have this many rows, and more if it is long. */
#define LEAST_SHAPE_ROWS 8
#define LITERAL_BYTES_PER_ROW 16

#define ONE_LEXICON_SHARE 8
#define MOST_PREFIXES 22
#define LONGEST_PREFIX 48
#define MOST_TEMPLATES (MAX_SHAPES - MOST_PREFIXES - 2)

/* These bound the time spent on rows that fit nothing. */
#define MOST_ATTEMPTS 768
#define MOST_ROUNDS 16

/* Splitting by wording stops early enough to leave shapes and rounds for the rest. */
#define NARROWING_LEAST_ROWS 64
#define NARROWING_MOST_ROUNDS 10
#define NARROWING_MOST_SHAPES 160

/* Beyond this ratio zstd is not worth a trial. */
#define SURE_RATIO 32

typedef struct RowGroup
{
	uint32_t *rows;
	uint32_t count;
	uint16_t round;
	bool has_one_wording;
} RowGroup;

typedef struct ShapeFinder
{
	ShapeInput input;
	Arena *scratch;
	Arena attempt;
	bool *has_shape; /* for each row */
	RowGroup *pending;
	uint32_t pending_count;
	uint32_t attempts;
	bool has_templates;
	RowGroup *prose; /* groups put off for a lexicon, or NULL once it is too late for that */
	uint32_t prose_count;
	Template template;
	ShapeEncoder encoder;
} ShapeFinder;

/* Sorts rows by their numbers below `group_count`, keeping their order otherwise. */
static RowGroup *
make_groups(Arena *scratch, const uint32_t *rows, const uint32_t *numbers, uint32_t count,
			uint32_t group_count, uint32_t spare_groups)
{
	RowGroup *groups = ARENA_ZEROS(scratch, RowGroup, group_count + spare_groups);
	uint32_t *sorted = ARENA_ARRAY(scratch, uint32_t, count);

	for (uint32_t i = 0; i < count; i++)
		groups[numbers[i]].count++;
	for (RowGroup *group = groups; group < groups + group_count; group++)
	{
		group->rows = sorted;
		sorted += group->count;
		group->count = 0;
	}
	for (uint32_t i = 0; i < count; i++)
	{
		RowGroup *group = &groups[numbers[i]];

		group->rows[group->count++] = rows[i];
	}
	return groups;
}

static int
compare_largest_first(const void *left, const void *right)
{
	const RowGroup *a = left;
	const RowGroup *b = right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return a->rows < b->rows ? -1 : a->rows > b->rows;
}

/* Returns how many rows are in groups that may become shapes. */
static uint32_t
group_by_key(ShapeFinder *finder)
{
	const TextTable *texts = finder->input.texts;
	uint32_t row_count = text_table_row_count(texts);
	uint32_t mask = 2 * power_of_two_above(row_count - 1) - 1;
	uint32_t *slots = ARENA_ZEROS(&finder->attempt, uint32_t, mask + 1);
	uint32_t *keys = ARENA_ARRAY(&finder->attempt, uint32_t, row_count);
	uint32_t *rows = ARENA_ARRAY(&finder->attempt, uint32_t, row_count);
	uint32_t *numbers = ARENA_ARRAY(&finder->attempt, uint32_t, row_count);
	uint32_t group_count = 0;
	uint32_t count = 0;

	for (uint32_t row = 0; row < row_count; row++)
	{
		ByteSpan text = text_table_value(texts, row);

		if (text.size > MAX_TEMPLATE_TEXT || text_table_rows(texts)[row] == texts->null_entry)
			continue;

		uint32_t key = finder->input.quoted_references != 0 ? key_around_quotes(&finder->input, row)
															: template_key(text);
		uint32_t slot = key & mask;

		while (slots[slot] != 0 && keys[slots[slot] - 1] != key)
			slot = (slot + 1) & mask;
		if (slots[slot] == 0)
		{
			keys[group_count] = key;
			slots[slot] = ++group_count;
		}
		rows[count] = row;
		numbers[count++] = slots[slot] - 1;
	}

	RowGroup *groups =
		make_groups(finder->scratch, rows, numbers, count, group_count, MOST_ATTEMPTS);
	uint32_t kept = 0;
	uint32_t grouped_rows = 0;

	for (uint32_t i = 0; i < group_count; i++)
		if (groups[i].count >= LEAST_SHAPE_ROWS)
			groups[kept++] = groups[i];
	qsort(groups, kept, sizeof(RowGroup), compare_largest_first);
	finder->pending = groups;
	finder->pending_count = kept < MOST_ATTEMPTS ? kept : MOST_ATTEMPTS;
	for (uint32_t i = 0; i < kept && i < MOST_TEMPLATES; i++)
		grouped_rows += groups[i].count;
	return grouped_rows;
}

static void
add_pending(ShapeFinder *finder, RowGroup group)
{
	if (group.count >= LEAST_SHAPE_ROWS && group.round < MOST_ROUNDS)
		finder->pending[finder->pending_count++] = group;
}

static RowGroup
take_largest_pending(ShapeFinder *finder)
{
	RowGroup *largest = finder->pending;

	for (uint32_t i = 1; i < finder->pending_count; i++)
		if (finder->pending[i].count > largest->count)
			largest = &finder->pending[i];

	RowGroup group = *largest;

	*largest = finder->pending[--finder->pending_count];
	return group;
}

static void
try_template(ShapeFinder *finder, RowGroup group)
{
	Template *template = &finder->template;
	bool may_narrow = !group.has_one_wording && group.count >= NARROWING_LEAST_ROWS &&
					  group.round < NARROWING_MOST_ROUNDS &&
					  finder->encoder.count < NARROWING_MOST_SHAPES;

	output_check_interrupts(finder->encoder.out);
	arena_reset(&finder->attempt);
	if (!template_learn(template, &finder->input, group.rows, group.count, may_narrow,
						&finder->attempt))
	{
		finder->attempts++;
		return;
	}
	if (template->is_prose && finder->prose != NULL)
	{
		finder->prose[finder->prose_count++] = group;
		return;
	}
	finder->attempts++;

	SlotPlace *places =
		ARENA_ARRAY(&finder->attempt, SlotPlace, (size_t) (template->slot_count + 1) * group.count);
	uint32_t fit_count =
		template_fit(template, &finder->input, group.rows, group.count, places, &finder->attempt);

	add_pending(finder, (RowGroup){group.rows + fit_count, group.count - fit_count, group.round + 1,
								   group.has_one_wording});
	if (template->is_narrowed)
		add_pending(finder, (RowGroup){group.rows, fit_count, group.round, true});
	else if (fit_count >= LEAST_SHAPE_ROWS + template->literals_size / LITERAL_BYTES_PER_ROW)
	{
		shape_encoder_add_template(&finder->encoder, template, group.rows, fit_count, places,
								   group.count);
		finder->has_templates = true;
		for (uint32_t i = 0; i < fit_count; i++)
			finder->has_shape[group.rows[i]] = true;
	}
}

static void
try_templates(ShapeFinder *finder)
{
	while (finder->attempts < MOST_ATTEMPTS && finder->pending_count > 0 &&
		   finder->encoder.count < MOST_TEMPLATES)
		try_template(finder, take_largest_pending(finder));
}

static RowGroup
rows_without_shape(const ShapeFinder *finder)
{
	uint32_t row_count = text_table_row_count(finder->input.texts);
	RowGroup group = {ARENA_ARRAY(finder->scratch, uint32_t, row_count)};
	const bool *has_shape = finder->has_shape;

	for (const bool *at = has_shape; (at = memchr(at, false, has_shape + row_count - at)) != NULL;
		 at++)
		group.rows[group.count++] = at - has_shape;
	return group;
}

/* Much free text shares one lexicon, since one for each first word would repeat the words. */
static bool
try_one_lexicon(ShapeFinder *finder, RowGroup group)
{
	const TextTable *texts = finder->input.texts;

	return group.count > text_table_row_count(texts) / ONE_LEXICON_SHARE &&
		   (finder->has_templates || !text_table_suits_dictionary(texts, true)) &&
		   shape_encoder_try_lexicon(&finder->encoder, span_of(NULL, 0), group.rows, group.count);
}

/* The first word, with what comes before it and one separator; empty if there is no such word. */
static ByteSpan
free_text_prefix(ByteSpan text)
{
	ByteSpan start = span_of(text.data, text.size < LONGEST_PREFIX ? text.size : LONGEST_PREFIX);
	size_t end = shape_term_end(start, shape_term_start(start, 0));
	bool is_word =
		end < start.size && (alphabet_of(span_of(text.data, end)) & ALPHABET_DIGITS) == 0;

	return span_of(text.data, is_word ? end + 1 : 0);
}

static void
add_free_text(ShapeFinder *finder, uint32_t *rows, uint32_t count)
{
	const TextTable *texts = finder->input.texts;
	TextTable prefixes;

	text_table_init(&prefixes, &finder->scratch->allocator, NULL);
	for (uint32_t i = 0; i < count; i++)
		text_table_add(&prefixes, free_text_prefix(text_table_value(texts, rows[i])));

	uint32_t group_count = text_table_entry_count(&prefixes);
	RowGroup *groups =
		make_groups(finder->scratch, rows, text_table_rows(&prefixes), count, group_count, 0);

	text_table_free(&prefixes);
	qsort(groups, group_count, sizeof(RowGroup), compare_largest_first);
	for (const RowGroup *group = groups;
		 group < groups + group_count && group < groups + MOST_PREFIXES; group++)
	{
		ByteSpan prefix = free_text_prefix(text_table_value(texts, group->rows[0]));

		if (prefix.size == 0)
			continue;
		shape_encoder_add_free_text(&finder->encoder, prefix, group->rows, group->count);
		for (uint32_t i = 0; i < group->count; i++)
			finder->has_shape[group->rows[i]] = true;
	}

	uint32_t left = 0;

	for (uint32_t i = 0; i < count; i++)
		if (!finder->has_shape[rows[i]])
			rows[left++] = rows[i];
	if (left > 0)
		shape_encoder_add_free_text(&finder->encoder, span_of(NULL, 0), rows, left);
}

static void
add_nulls(ShapeFinder *finder)
{
	const TextTable *texts = finder->input.texts;
	uint32_t *rows = ARENA_ARRAY(finder->scratch, uint32_t, texts->null_count);

	for (uint32_t row = 0, count = 0; count < texts->null_count; row++)
		if (text_table_rows(texts)[row] == texts->null_entry)
		{
			rows[count++] = row;
			finder->has_shape[row] = true;
		}
	shape_encoder_add_nulls(&finder->encoder, rows, texts->null_count);
}

/* Compresses a sample to see what the column would take without shapes. */
static bool
size_is_acceptable(StripeOutput *out, const TextTable *texts, size_t size)
{
	return size < texts->entry_bytes / SURE_RATIO ||
		   (double) size <= SIZE_TOLERANCE * sequence_estimate_texts(out, texts);
}

static bool
find_and_write(ShapeFinder *finder)
{
	const TextTable *texts = finder->input.texts;
	uint32_t value_count = text_table_row_count(texts) - texts->null_count;

	bool is_regular = group_by_key(finder) >= value_count / 2;

	if (texts->null_count > 0)
		add_nulls(finder);
	finder->prose = ARENA_ARRAY(finder->scratch, RowGroup, finder->pending_count + MOST_ATTEMPTS);
	if (is_regular)
		try_templates(finder);

	RowGroup rest = rows_without_shape(finder);

	if (!try_one_lexicon(finder, rest))
	{
		if (finder->prose_count > 0)
		{
			for (uint32_t i = 0; i < finder->prose_count; i++)
				add_pending(finder, finder->prose[i]);
			finder->prose = NULL;
			try_templates(finder);
			rest = rows_without_shape(finder);
		}
		if (!finder->has_templates)
			return false;
		add_free_text(finder, rest.rows, rest.count);
	}
	shape_encoder_finish(&finder->encoder);
	return true;
}

bool
shapes_write(StripeOutput *out, const TextTable *texts, const ShapeReference *references,
			 uint32_t reference_count, TermSink *terms)
{
	uint32_t value_count = text_table_row_count(texts) - texts->null_count;

	if (value_count < LEAST_ROW_COUNT ||
		texts->row_bytes < (uint64_t) value_count * LEAST_MEAN_SIZE)
		return false;

	ShapeFinder *finder = ARENA_ZEROS(out->scratch, ShapeFinder, 1);
	OutputMark mark = output_mark(out);

	finder->input = (ShapeInput){texts, references, reference_count};
	for (uint32_t i = 0; i < reference_count; i++)
		if (column_is_quoted_in(references[i].texts, texts))
			finder->input.quoted_references |= 1U << i;
	finder->scratch = out->scratch;
	finder->has_shape = ARENA_ZEROS(out->scratch, bool, text_table_row_count(texts));
	arena_init(&finder->attempt, &out->scratch->allocator);
	shape_encoder_init(&finder->encoder, out, &finder->input, terms);

	bool is_written =
		find_and_write(finder) &&
		(!finder->has_templates || size_is_acceptable(out, texts, output_size_since(out, mark)));

	shape_encoder_free(&finder->encoder);
	arena_free(&finder->attempt);
	if (!is_written)
		output_rewind(out, mark);
	return is_written;
}
