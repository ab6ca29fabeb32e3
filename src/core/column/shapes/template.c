/*
 * The sampled rows that have the commonest separators are lined up term by term. A term that they
 * all share is literal. Any other is a gap: for another column if that always has the same text,
 * for an earlier slot if that has, and else for a new slot.
 */
#include "core/column/shapes/template.h"

#include "core/base/hash.h"
#include "core/column/shapes/quotes.h"

#define SAMPLE_COUNT 32
#define MAX_TERMS 512
#define PREFETCH_DISTANCE 8

/* A wording gets a shape of its own if it has one in this many of the sampled rows. */
#define NARROWING_SHARE 8

#define LEAST_PROSE_WORDS 3

typedef struct Sample
{
	uint32_t row;
	ByteSpan text;
	uint32_t term_count;
	uint64_t signature;
	SlotPlace terms[MAX_TERMS];
} Sample;

typedef struct Lineup
{
	const ShapeInput *input;
	const Sample *samples[SAMPLE_COUNT];
	uint32_t count;
	uint32_t term_count;
	bool is_pinned[MAX_TERMS]; /* literal, as the first sample has it, whatever the others have */
	uint16_t slot_terms[MAX_SHAPE_SLOTS];
} Lineup;

static inline ByteSpan
term_of(const Sample *sample, uint32_t term)
{
	return span_of(sample->text.data + sample->terms[term].start, sample->terms[term].size);
}

/* The signature covers the separators and where terms stand between them. */
static bool
cut_sample(Sample *sample, const ShapeInput *input, uint32_t row)
{
	ByteSpan text = text_table_value(input->texts, row);
	SlotPlace quotes[MAX_SHAPE_REFERENCES];
	const SlotPlace *quote = quotes;
	const SlotPlace *quotes_end = quotes + find_quotes(input, row, quotes);
	uint64_t signature = 0;

	sample->row = row;
	sample->text = text;
	sample->term_count = 0;
	for (size_t at = 0; at < text.size;)
	{
		bool is_quote = quote < quotes_end && quote->start == at;

		if (!is_quote && is_shape_separator(text.data[at]))
		{
			signature = hash_word(signature + text.data[at++]);
			continue;
		}
		if (sample->term_count == MAX_TERMS)
			return false;

		size_t end = is_quote ? at + (quote++)->size : shape_term_end(text, at);

		sample->terms[sample->term_count++] = (SlotPlace){at, end - at};
		signature += 256;
		at = end;
	}
	sample->signature = signature;
	return true;
}

/* Gives the index of the commonest value, and how often it occurs. */
static uint32_t
find_commonest(const uint64_t *values, uint32_t count, uint32_t *occurrences)
{
	uint32_t best = 0;

	*occurrences = 0;
	for (uint32_t i = 0; i + *occurrences < count; i++)
	{
		uint32_t equal = 0;

		for (uint32_t k = i; k < count; k++)
			equal += values[k] == values[i];
		if (equal > *occurrences)
		{
			*occurrences = equal;
			best = i;
		}
	}
	return best;
}

static bool
line_up(Lineup *lineup, const uint32_t *rows, uint32_t row_count, Arena *scratch)
{
	uint32_t wanted = row_count < SAMPLE_COUNT ? row_count : SAMPLE_COUNT;
	Sample *samples = ARENA_ARRAY(scratch, Sample, wanted);
	uint64_t signatures[SAMPLE_COUNT];
	uint32_t count = 0;
	uint32_t occurrences;

	for (uint32_t i = 0; i < wanted; i++)
	{
		/* One from each stretch, at an uneven place, as logs repeat with short periods. */
		uint32_t first = i * row_count / wanted;
		uint32_t size = (i + 1) * row_count / wanted - first;

		if (!cut_sample(&samples[count], lineup->input, rows[first + hash_word(i) % size]))
			continue;
		signatures[count] = samples[count].signature;
		count++;
	}
	if (count == 0)
		return false;

	const Sample *model = &samples[find_commonest(signatures, count, &occurrences)];

	lineup->term_count = model->term_count;
	lineup->samples[0] = model;
	lineup->count = 1;
	for (const Sample *sample = model + 1; sample < samples + count; sample++)
		if (sample->signature == model->signature && sample->term_count == model->term_count)
			lineup->samples[lineup->count++] = sample;
	memset(lineup->is_pinned, false, lineup->term_count);
	return true;
}

static bool
term_is_shared(const Lineup *lineup, uint32_t term)
{
	for (uint32_t i = 1; i < lineup->count; i++)
		if (!span_equals(term_of(lineup->samples[i], term), term_of(lineup->samples[0], term)))
			return false;
	return true;
}

static bool
terms_are_alike(const Lineup *lineup, uint32_t term, uint32_t other)
{
	for (uint32_t i = 0; i < lineup->count; i++)
		if (!span_equals(term_of(lineup->samples[i], term), term_of(lineup->samples[i], other)))
			return false;
	return true;
}

/* How many terms from `term` on spell the value of the reference in each sample; 0 if none do. */
static uint32_t
terms_of_reference(const Lineup *lineup, uint32_t term, const ShapeReference *reference)
{
	uint32_t last = term;

	for (uint32_t i = 0; i < lineup->count; i++)
	{
		const Sample *sample = lineup->samples[i];
		ByteSpan value = text_table_value(reference->texts, sample->row);
		size_t start = sample->terms[term].start;

		while (i == 0 && last + 1 < lineup->term_count &&
			   sample->terms[last + 1].start < start + value.size)
			last++;

		size_t end = sample->terms[last].start + sample->terms[last].size;

		if (!span_equals(value, span_of(sample->text.data + start, end - start)))
			return 0;
	}
	return last - term + 1;
}

/* Returns how many terms the gap at `term` takes, or 0 if the term is literal. */
static uint32_t
choose_gap(Lineup *lineup, Template *template, uint32_t term, TemplateGap *gap)
{
	const ShapeInput *input = lineup->input;
	bool is_shared = term_is_shared(lineup, term);

	for (uint32_t i = 0; i < input->reference_count; i++)
	{
		uint32_t taken = terms_of_reference(lineup, term, &input->references[i]);
		bool varies = !is_shared;

		for (uint32_t k = 1; k < taken && !varies; k++)
			varies = !term_is_shared(lineup, term + k);
		if (taken > 0 && varies)
		{
			*gap = (TemplateGap){.kind = GAP_REFERENCE, .index = i};
			return taken;
		}
	}
	if (is_shared || lineup->is_pinned[term])
		return 0;
	for (uint32_t slot = 0; slot < template->slot_count; slot++)
		if (terms_are_alike(lineup, term, lineup->slot_terms[slot]))
		{
			*gap = (TemplateGap){.kind = GAP_EARLIER_SLOT, .index = slot};
			return 1;
		}
	*gap = (TemplateGap){.kind = GAP_NEW_SLOT, .index = template->slot_count};
	return 1;
}

static void
append_literal(Template *template, ByteSpan text, size_t start, size_t end)
{
	memcpy(template->literals + template->literals_size, text.data + start, end - start);
	template->literals_size += end - start;
}

static bool
build_template(Lineup *lineup, Template *template)
{
	const Sample *model = lineup->samples[0];
	size_t literal_start = 0;

	template->gap_count = 0;
	template->slot_count = 0;
	template->literals_size = 0;
	for (uint32_t term = 0; term < lineup->term_count; term++)
	{
		TemplateGap gap;
		uint32_t taken = choose_gap(lineup, template, term, &gap);

		if (taken == 0)
			continue;
		if (template->gap_count == MAX_SHAPE_GAPS ||
			(gap.kind == GAP_NEW_SLOT && template->slot_count == MAX_SHAPE_SLOTS))
			return false;
		if (gap.kind == GAP_NEW_SLOT)
			lineup->slot_terms[template->slot_count++] = term;
		gap.literal_size = model->terms[term].start - literal_start;
		append_literal(template, model->text, literal_start, model->terms[term].start);
		template->gaps[template->gap_count++] = gap;
		term += taken - 1;
		literal_start = model->terms[term].start + model->terms[term].size;
	}
	append_literal(template, model->text, literal_start, model->text.size);
	return true;
}

/* Whether a term is always a word of prose and not a number or an id. */
static bool
term_is_wording(const Lineup *lineup, uint32_t term)
{
	Alphabet alphabet = 0;

	for (uint32_t i = 0; i < lineup->count && (alphabet & ALPHABET_DIGITS) == 0; i++)
		alphabet |= alphabet_of(term_of(lineup->samples[i], term));
	return (alphabet & ALPHABET_DIGITS) == 0;
}

/*
 * Different messages may have the same separators. Then several words vary, and together, which
 * would cost a slot each. Pins the commonest combination of them, if it is common enough.
 */
static bool
pin_wording(Lineup *lineup, const Template *template)
{
	uint64_t wordings[SAMPLE_COUNT] = {0};
	uint32_t word_count = 0;
	uint32_t occurrences;

	for (uint32_t slot = 0; slot < template->slot_count; slot++)
	{
		uint32_t term = lineup->slot_terms[slot];

		if (!term_is_wording(lineup, term))
			continue;
		lineup->is_pinned[term] = true;
		word_count++;
		for (uint32_t i = 0; i < lineup->count; i++)
			wordings[i] = hash_word(wordings[i]) + hash_span(term_of(lineup->samples[i], term));
	}

	uint32_t best = find_commonest(wordings, lineup->count, &occurrences);
	const Sample *model = lineup->samples[best];

	if (word_count < 2 || occurrences < 2 || occurrences * NARROWING_SHARE < lineup->count)
		return false;
	lineup->samples[best] = lineup->samples[0];
	lineup->samples[0] = model;
	return true;
}

static bool
term_is_diverse(const Lineup *lineup, uint32_t term)
{
	uint64_t seen[4] = {0};
	uint32_t distinct = 0;

	for (uint32_t i = 0; i < lineup->count; i++)
	{
		uint8_t hash = hash_span(term_of(lineup->samples[i], term));

		distinct += (seen[hash / 64] >> hash % 64 & 1) == 0;
		seen[hash / 64] |= (uint64_t) 1 << hash % 64;
	}
	return 3 * distinct >= 2 * lineup->count;
}

static bool
is_prose(const Lineup *lineup, const Template *template)
{
	uint32_t words = 0;

	for (uint32_t i = 0; i < template->slot_count; i++)
		words += term_is_wording(lineup, lineup->slot_terms[i]) &&
				 term_is_diverse(lineup, lineup->slot_terms[i]);
	return words >= LEAST_PROSE_WORDS && 2 * words > lineup->term_count;
}

bool
template_learn(Template *template, const ShapeInput *input, const uint32_t *rows, uint32_t count,
			   bool may_narrow, Arena *scratch)
{
	Lineup lineup;

	lineup.input = input;
	if (!line_up(&lineup, rows, count, scratch) || !build_template(&lineup, template))
		return false;
	template->is_prose = is_prose(&lineup, template);
	template->is_narrowed = may_narrow &&pin_wording(&lineup, template);
	return !template->is_narrowed || build_template(&lineup, template);
}

static inline bool
take_bytes(ByteSpan text, size_t *at, const uint8_t *bytes, size_t size)
{
	size_t start = *at;

	*at += size;
	return *at <= text.size && short_bytes_equal(text.data + start, bytes, size);
}

static inline bool
fit_row(const Template *template, const ShapeInput *input, uint32_t row, SlotPlace *places,
		size_t stride)
{
	ByteSpan text = text_table_value(input->texts, row);
	const uint8_t *literal = template->literals;
	size_t at = 0;

	for (uint32_t i = 0; i < template->gap_count; i++)
	{
		TemplateGap gap = template->gaps[i];
		ByteSpan value;

		if (!take_bytes(text, &at, literal, gap.literal_size))
			return false;
		literal += gap.literal_size;
		if (gap.kind == GAP_NEW_SLOT)
		{
			size_t end = shape_term_end(text, at);

			if (end == at)
				return false;
			places[gap.index * stride] = (SlotPlace){at, end - at};
			at = end;
			continue;
		}
		if (gap.kind == GAP_REFERENCE)
			value = text_table_value(input->references[gap.index].texts, row);
		else
			value = span_of(text.data + places[gap.index * stride].start,
							places[gap.index * stride].size);
		if (!take_bytes(text, &at, value.data, value.size))
			return false;
	}
	return take_bytes(text, &at, literal, template->literals + template->literals_size - literal) &&
		   at == text.size;
}

uint32_t
template_fit(const Template *template, const ShapeInput *input, uint32_t *rows, uint32_t count,
			 SlotPlace *places, Arena *scratch)
{
	uint32_t *misfits = ARENA_ARRAY(scratch, uint32_t, count);
	uint32_t fit_count = 0;

	for (uint32_t i = 0; i < count; i++)
	{
		uint32_t row = rows[i];

		if (i + 2 * PREFETCH_DISTANCE < count)
			__builtin_prefetch(text_table_entries(input->texts) +
							   text_table_rows(input->texts)[rows[i + 2 * PREFETCH_DISTANCE]]);
		if (i + PREFETCH_DISTANCE < count)
		{
			ByteSpan ahead = text_table_value(input->texts, rows[i + PREFETCH_DISTANCE]);

			__builtin_prefetch(ahead.data);
			__builtin_prefetch(ahead.data + ahead.size / 2);
			__builtin_prefetch(ahead.data + ahead.size);
		}
		if (fit_row(template, input, row, places + fit_count, count))
			rows[fit_count++] = row;
		else
			misfits[i - fit_count] = row;
	}
	memcpy(rows + fit_count, misfits, (count - fit_count) * sizeof(uint32_t));
	return fit_count;
}
