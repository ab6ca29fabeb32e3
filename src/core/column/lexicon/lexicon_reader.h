/*
 * lexicon_reader.h - rebuilds and searches the texts of a lexicon.
 */
#pragma once

#include "core/column/encoding/text_list.h"
#include "core/column/lexicon/lexicon_format.h"

typedef struct TokenGroup
{
	uint32_t first_code;
	uint32_t count;
	uint32_t offset;
	uint16_t size;
	uint8_t kind;
} TokenGroup;

typedef struct Lexicon
{
	CodeSpace space;
	uint32_t token_count;
	Part stored_groups;
	Part tokens;
	TextList texts;
	bool is_verbatim;
	uint32_t grain;
	TextList postings;

	TokenGroup *groups; /* after lexicon_load_groups */
	uint32_t group_count;
	uint16_t *group_of_code; /* once a text is rebuilt */
} Lexicon;

Lexicon *lexicon_open(StripeInput *in, Descriptor *descriptor, uint32_t text_count);
bool lexicon_load_groups(Lexicon *lexicon, StripeInput *in);

/*
 * The texts last as long as the stripe and `arena` do, with PACKED_SLACK readable bytes behind
 * each.
 */
bool lexicon_read(Lexicon *lexicon, StripeInput *in, RowList indexes, Arena *arena,
				  ByteSpan *texts);

/*
 * For has, hasprefix, hassuffix and contains with a needle that is one word. Removes texts that do
 * not match. *is_done is false if the rest are better read and tested.
 */
bool lexicon_keep_matches(Lexicon *lexicon, StripeInput *in, const TextMatcher *matcher,
						  Arena *arena, RowSet *texts, bool *is_done);
