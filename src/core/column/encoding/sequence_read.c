#include "core/column/encoding/sequence.h"

#include "core/column/encoding/slices.h"

void
sequence_open(Sequence *sequence, StripeInput *in, Descriptor *descriptor, uint32_t count,
			  bool has_words)
{
	sequence->count = count;
	sequence->entry_count = descriptor_number(descriptor, count);
	sequence->null_code = NO_ENTRY;
	sequence->word_entries = NULL;
	if (sequence->entry_count > 0)
	{
		sequence->null_code = descriptor_number(descriptor, sequence->entry_count) - 1;
		code_stream_open(&sequence->codes, in, descriptor, count, sequence->entry_count);
		count = sequence->entry_count;
	}
	if (has_words)
		word_stream_open(&sequence->words, in, descriptor, count);
	else
		text_list_open(&sequence->texts, in, descriptor, count);
}

bool
sequence_load_word_entries(Sequence *sequence, StripeInput *in)
{
	if (sequence->word_entries != NULL)
		return true;

	uint64_t *entries = ARENA_ARRAY(&in->arena, uint64_t, sequence->entry_count);

	if (!word_stream_read(&sequence->words, in, (RowList){NULL, 0, sequence->entry_count}, entries))
		return false;
	if (sequence->null_code != NO_ENTRY)
		entries[sequence->null_code] = 0;
	sequence->word_entries = entries;
	return true;
}

bool
sequence_read_words(Sequence *sequence, StripeInput *in, RowList rows, uint64_t *words)
{
	uint32_t codes[SLICE_ROWS];

	if (sequence->entry_count == 0)
		return word_stream_read(&sequence->words, in, rows, words);
	if (!sequence_load_word_entries(sequence, in) ||
		!code_stream_read(&sequence->codes, in, rows, codes))
		return false;

	const uint64_t *entries = sequence->word_entries;

	for (uint32_t i = 0; i < rows.count; i++)
		words[i] = entries[codes[i]];
	return true;
}

bool
sequence_read_texts(Sequence *sequence, StripeInput *in, RowList rows, ByteSpan *texts)
{
	uint32_t codes[SLICE_ROWS];

	if (sequence->entry_count > 0)
	{
		if (!code_stream_read(&sequence->codes, in, rows, codes))
			return false;
		rows.rows = codes;
	}
	return text_list_read(&sequence->texts, in, rows, texts);
}

bool
sequence_match_entries(Sequence *sequence, StripeInput *in, const TextMatcher *matcher,
					   bool *wanted, uint32_t *wanted_count)
{
	*wanted_count = 0;
	for (uint32_t code = 0; code < sequence->entry_count; code++)
	{
		ByteSpan entry;

		if (!text_list_get(&sequence->texts, in, code, &entry))
			return false;
		wanted[code] = code != sequence->null_code && text_matches(matcher, entry);
		*wanted_count += wanted[code];
	}
	return true;
}
