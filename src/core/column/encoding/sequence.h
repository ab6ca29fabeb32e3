/*
 * sequence.h - the values of a column or of a shape's slot: words or bytes, plain or as a
 * dictionary.
 *
 * Descriptor: the number of entries, or 0 for a plain sequence. A dictionary goes on with the code
 * of its null entry plus one, or 0, and a code stream. Then comes a word stream or a text list,
 * with the entries or the rows' values. A column's dictionary ends with a word stream of its row
 * counts.
 */
#pragma once

#include "core/column/encoding/code_stream.h"
#include "core/column/encoding/text_list.h"
#include "core/column/encoding/text_table.h"
#include "core/column/encoding/word_stream.h"

/*
 * For a column, the writers set the encoding and what `info` has about dictionaries, given its
 * kind. For a slot `info` is NULL. A plain sequence does not record its nulls.
 */

/* `nulls` may be NULL. A null row's word is that of a neighbour, so that it takes no room. */
void sequence_write_words(StripeOutput *out, const int64_t *words, const bool *nulls,
						  uint32_t count, ColumnInfo *info);

bool text_table_suits_dictionary(const TextTable *table, bool is_column);

/* About what sequence_write_texts would take, from a sample. */
double sequence_estimate_texts(StripeOutput *out, const TextTable *table);

void sequence_write_texts(StripeOutput *out, const TextTable *table, ColumnInfo *info);

typedef struct Sequence
{
	uint32_t count;
	uint32_t entry_count; /* 0 if plain */
	uint32_t null_code;   /* or NO_ENTRY */
	CodeStream codes;
	union
	{
		WordStream words;
		TextList texts;
	};
	uint64_t *word_entries; /* all of them, once needed */
} Sequence;

void sequence_open(Sequence *sequence, StripeInput *in, Descriptor *descriptor, uint32_t count,
				   bool has_words);

/* For a dictionary of words: fills word_entries. */
bool sequence_load_word_entries(Sequence *sequence, StripeInput *in);

/* These take at most SLICE_ROWS rows. A null is the word 0 or the empty text. */
bool sequence_read_words(Sequence *sequence, StripeInput *in, RowList rows, uint64_t *words);
bool sequence_read_texts(Sequence *sequence, StripeInput *in, RowList rows, ByteSpan *texts);

/* For a dictionary of texts: sets wanted[code] and counts those set. The null entry fails. */
bool sequence_match_entries(Sequence *sequence, StripeInput *in, const TextMatcher *matcher,
							bool *wanted, uint32_t *wanted_count);
