/*
 * text_list.h - a list of byte values in segments.
 *
 * A segment holds the sizes of its values but the last, as variable-length numbers, and then their
 * bytes. So a large value is a segment as it stands.
 */
#pragma once

#include "core/column/encoding/segments.h"

/* Lists that are looked into have small segments; those that are scanned compress better. */
#define LOOKUP_SEGMENT_SIZE ((size_t) 32 << 10)
#define SCAN_SEGMENT_SIZE ((size_t) 128 << 10)

/* `allowance` is as for segment_writer_begin. */
void text_list_write(StripeOutput *out, const ByteSpan *values, uint32_t count, size_t segment_size,
					 size_t allowance);

/* The share of their size that some of the values keep when they are compressed. */
double text_list_sample_ratio(StripeOutput *out, const ByteSpan *values, uint32_t count);

typedef struct TextSegment
{
	const uint8_t *bytes;
	uint32_t *offsets;
	uint32_t first;
	uint32_t count;
} TextSegment;

typedef struct TextList
{
	Segments segments;
	TextSegment current;
	TextSegment *loaded;

	/* If set, segments share `room`, and a value is valid only until the next is asked for. */
	bool is_rolling;
	uint8_t *room;
	size_t room_size;
} TextList;

void text_list_open(TextList *list, StripeInput *in, Descriptor *descriptor, uint32_t count);
bool text_list_seek(TextList *list, StripeInput *in, uint32_t index);

/* For a list that is not rolling. */
bool text_list_read(TextList *list, StripeInput *in, RowList indexes, ByteSpan *values);

/* `index` is below the list's count. */
static inline bool
text_list_get(TextList *list, StripeInput *in, uint32_t index, ByteSpan *value)
{
	const TextSegment *segment = &list->current;

	if (index - segment->first >= segment->count && !text_list_seek(list, in, index))
		return false;

	const uint32_t *offset = segment->offsets + (index - segment->first);

	*value = span_of(segment->bytes + offset[0], offset[1] - offset[0]);
	return true;
}
