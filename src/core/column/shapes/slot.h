/*
 * slot.h - the values in one gap of a shape, addressed by the rank of a row among the shape's.
 */
#pragma once

#include "core/column/encoding/bloom.h"
#include "core/column/encoding/sequence.h"
#include "core/column/lexicon/lexicon_reader.h"
#include "core/column/shapes/number_format.h"

typedef struct Slot
{
	SlotKind kind;
	bool is_indexed; /* its terms are in the slots' bloom */
	Alphabet alphabet;
	NumberFormat format;
	uint64_t least;
	uint64_t greatest;
	union
	{
		Sequence values;
		Lexicon *lexicon;
	};
} Slot;

void slot_open(Slot *slot, StripeInput *in, Descriptor *descriptor, uint32_t count);

/* For at most SLICE_ROWS ranks. The texts last as long as the stripe and `arena` do. */
bool slot_read(Slot *slot, StripeInput *in, RowList ranks, Arena *arena, ByteSpan *texts);

/* The same for the texts' sizes alone. */
bool slot_read_sizes(Slot *slot, StripeInput *in, RowList ranks, Arena *arena, uint64_t *sizes);

/*
 * A search for a fragment: has, hasprefix, hassuffix or contains, with a needle that is one word.
 */
typedef struct SlotSearch
{
	StripeInput *in;
	const TextMatcher *matcher;
	TermBloom *bloom; /* of the slots */
	Arena *arena;     /* each call may reset it */
} SlotSearch;

/* Rules out what is cheap to, without looking at any row. */
bool slot_may_match(Slot *slot, const SlotSearch *search, bool *maybe);

bool slot_keep_matches(Slot *slot, const SlotSearch *search, RowSet *ranks);
