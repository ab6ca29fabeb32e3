#include "core/column/shapes/slot.h"

void
slot_open(Slot *slot, StripeInput *in, Descriptor *descriptor, uint32_t count)
{
	uint32_t form = descriptor_number(descriptor, slot_form(SLOT_LEXICON, true));

	slot->kind = form / 2;
	slot->is_indexed = form % 2;
	slot->alphabet = descriptor_number(descriptor, UINT64_MAX);
	if (slot->kind == SLOT_NUMBERS)
	{
		number_format_open(&slot->format, descriptor);
		slot->least = descriptor_number(descriptor, UINT64_MAX);
		slot->greatest = slot->least + descriptor_number(descriptor, UINT64_MAX);
	}
	if (slot->kind == SLOT_LEXICON)
		slot->lexicon = lexicon_open(in, descriptor, count);
	else
		sequence_open(&slot->values, in, descriptor, count, slot->kind == SLOT_NUMBERS);
}

bool
slot_read(Slot *slot, StripeInput *in, RowList ranks, Arena *arena, ByteSpan *texts)
{
	if (slot->kind == SLOT_LEXICON)
		return lexicon_read(slot->lexicon, in, ranks, arena, texts);
	if (slot->kind != SLOT_NUMBERS)
		return sequence_read_texts(&slot->values, in, ranks, texts);

	uint64_t *numbers = ARENA_ARRAY(arena, uint64_t, ranks.count);
	uint8_t *room = arena_alloc(arena, ranks.count * NUMBER_TEXT_ROOM + PACKED_SLACK);

	if (!sequence_read_words(&slot->values, in, ranks, numbers))
		return false;
	number_format_print(&slot->format, numbers, ranks.count, room, texts);
	return true;
}

bool
slot_read_sizes(Slot *slot, StripeInput *in, RowList ranks, Arena *arena, uint64_t *sizes)
{
	if (slot->kind == SLOT_NUMBERS)
	{
		if (!sequence_read_words(&slot->values, in, ranks, sizes))
			return false;
		number_format_measure(&slot->format, sizes, ranks.count);
		return true;
	}

	ByteSpan *texts = ARENA_ARRAY(arena, ByteSpan, ranks.count);

	if (!slot_read(slot, in, ranks, arena, texts))
		return false;
	for (uint32_t i = 0; i < ranks.count; i++)
		sizes[i] = texts[i].size;
	return true;
}
