#include "core/column/encoding/text_list.h"

#define LARGE_VALUE_SIZE 1024

#define MOST_SAMPLES 4
#define LEAST_SAMPLE_GAP 4 /* in samples */

/* Small values get a segment apart from much larger ones, whose readers are other queries. */
static uint32_t
values_in_segment(const ByteSpan *values, uint32_t count, size_t segment_size, bool is_sorted)
{
	size_t size = values[0].size + 1;
	uint32_t taken = 1;

	for (; taken < count; taken++)
	{
		size_t next = values[taken].size + 1;

		if (size + next > segment_size ||
			(is_sorted && next > LARGE_VALUE_SIZE && next > 4 * (size / taken)))
			break;
		size += next;
	}
	return taken;
}

void
text_list_write(StripeOutput *out, const ByteSpan *values, uint32_t count, size_t segment_size,
				size_t allowance)
{
	SegmentWriter writer;
	ByteBuffer raw;

	segment_writer_begin(&writer, out, allowance);
	bytes_init(&raw, &out->scratch->allocator);
	for (uint32_t taken; count > 0; values += taken, count -= taken)
	{
		taken = values_in_segment(values, count, segment_size, segment_size == LOOKUP_SEGMENT_SIZE);
		if (taken == 1)
		{
			segment_writer_add(&writer, values[0], 1);
			continue;
		}
		raw.size = 0;
		for (uint32_t i = 0; i + 1 < taken; i++)
			bytes_append_number(&raw, values[i].size);
		for (uint32_t i = 0; i < taken; i++)
			bytes_append(&raw, values[i].data, values[i].size);
		segment_writer_add(&writer, bytes_span(&raw), taken);
	}
	bytes_free(&raw);
	segment_writer_end(&writer);
}

double
text_list_sample_ratio(StripeOutput *out, const ByteSpan *values, uint32_t count)
{
	uint8_t *sample = arena_alloc(out->scratch, SCAN_SEGMENT_SIZE);
	size_t raw_size = 1;
	size_t stored_size = 0;

	for (uint32_t next = 0; next < count;)
	{
		uint32_t first = next;
		size_t filled = 0;

		for (; next < count && filled < SCAN_SEGMENT_SIZE; next++)
		{
			size_t room = SCAN_SEGMENT_SIZE - filled;
			size_t taken = values[next].size < room ? values[next].size : room;

			memcpy(sample + filled, values[next].data, taken);
			filled += taken;
		}
		raw_size += filled;
		stored_size += segment_stored_size(out, span_of(sample, filled));
		next += LEAST_SAMPLE_GAP * (next - first) + count / MOST_SAMPLES;
	}
	return (double) stored_size / (double) raw_size;
}

void
text_list_open(TextList *list, StripeInput *in, Descriptor *descriptor, uint32_t count)
{
	*list = (TextList){0};
	segments_open(&list->segments, in, descriptor, count);
}

static uint8_t *
make_room(TextList *list, StripeInput *in, size_t size)
{
	if (!list->is_rolling)
		return arena_alloc(&in->arena, size);
	if (size > list->room_size)
	{
		list->room_size = size + size / 4;
		list->room = arena_alloc(&in->arena, list->room_size);
	}
	return list->room;
}

static bool
load_segment(TextList *list, StripeInput *in, const Segment *segment, TextSegment *loaded)
{
	uint32_t count = segment->item_count;
	size_t offsets_size = (count + 1) * sizeof(uint32_t);
	size_t raw_room =
		segment_needs_room(&list->segments, segment) ? segment->raw_size + PACKED_SLACK : 0;
	uint8_t *room = make_room(list, in, offsets_size + raw_room);
	uint32_t *offsets = (uint32_t *) room;
	const uint8_t *raw;

	if (!segment_load(&list->segments, in, segment, room + offsets_size, &raw))
		return false;

	Descriptor sizes = descriptor_of(span_of(raw, segment->raw_size));
	uint64_t total = 0;

	offsets[0] = 0;
	for (uint32_t i = 1; i < count; i++)
	{
		total += descriptor_number(&sizes, BLOB_MAX_SIZE);
		offsets[i] = total;
	}
	offsets[count] = sizes.end - sizes.at;
	descriptor_require(&sizes, total <= offsets[count]);
	if (!descriptor_check(in, &sizes, "the sizes in a list of values are invalid"))
		return false;
	*loaded = (TextSegment){sizes.at, offsets, segment->first_item, count};
	return true;
}

bool
text_list_seek(TextList *list, StripeInput *in, uint32_t index)
{
	Segments *segments = &list->segments;
	uint32_t low = 0;

	list->current.count = 0;
	if (!segments_prepare(segments, in))
		return false;
	for (uint32_t left = segments->count; left > 1; left -= left / 2)
		low += segments->list[low + left / 2].first_item <= index ? left / 2 : 0;
	if (list->is_rolling)
		return load_segment(list, in, &segments->list[low], &list->current);
	if (list->loaded == NULL)
		list->loaded = ARENA_ZEROS(&in->arena, TextSegment, segments->count);
	if (list->loaded[low].count == 0 &&
		!load_segment(list, in, &segments->list[low], &list->loaded[low]))
		return false;
	list->current = list->loaded[low];
	return true;
}

bool
text_list_read(TextList *list, StripeInput *in, RowList indexes, ByteSpan *values)
{
	for (uint32_t i = 0; i < indexes.count; i++)
		if (!text_list_get(list, in, rowlist_at(indexes, i), &values[i]))
			return false;
	return true;
}
