#include "core/column/encoding/input.h"

#include "core/column/encoding/output.h"

/* Fetching a page costs about as much as this many reads of a few bytes. */
#define PEEKS_PER_PAGE 2

/* Copying a page costs more than picking this many numbers out of it. */
#define GATHERED_PER_PAGE 24
#define MOST_GATHERED 1024

static bool
read_source(StripeInput *in, uint64_t offset, uint64_t size, uint8_t *into)
{
	return size == 0 || in->source.read(in->source.context, offset, size, into) ||
		   input_fail(in, NULL);
}

/* A stripe ends with PACKED_SLACK spare bytes, so that one in memory can be read in place. */
static bool
is_inside(const StripeInput *in, uint64_t offset, uint64_t size)
{
	uint64_t end = in->source.size - PACKED_SLACK;

	return offset <= end && size <= end - offset;
}

bool
input_fetch(StripeInput *in, uint64_t offset, uint64_t size, const uint8_t **bytes)
{
	if (!is_inside(in, offset, size))
		return input_fail(in, "a descriptor lies outside the stripe");
	if (offset + size <= in->resident_size)
	{
		*bytes = in->resident + offset;
		return true;
	}

	uint8_t *copy = arena_alloc(&in->arena, size + PACKED_SLACK);

	*bytes = copy;
	return read_source(in, offset, size, copy);
}

void
part_open(Part *part, StripeInput *in, Descriptor *descriptor)
{
	*part = (Part){.size = descriptor_number(descriptor, in->source.size), .is_whole = true};
	if (part->size <= PART_INLINE_MAX)
		part->data = descriptor_bytes(descriptor, part->size).data;
	else
	{
		part->offset = in->body_offset + descriptor_number(descriptor, in->source.size);
		descriptor_require(descriptor, is_inside(in, part->offset, part->size));
		part->is_whole = part->offset + part->size <= in->resident_size;
		if (part->is_whole)
			part->data = in->resident + part->offset;
	}
}

bool
part_load(Part *part, StripeInput *in, uint64_t from, uint64_t to, bool is_peek)
{
	uint64_t page_size = in->source.page_size;
	uint64_t lead = part->offset % page_size;

	if (part->data == NULL)
	{
		part->missing_pages = (lead + part->size + page_size - 1) / page_size;
		part->peeks_left = part->missing_pages > 2 ? PEEKS_PER_PAGE * part->missing_pages : 0;
		part->has_page = ARENA_ZEROS(&in->arena, bool, part->missing_pages);
		part->data = arena_alloc(&in->arena, part->size + PACKED_SLACK);
	}
	if (from >= to)
		return true;

	uint8_t *data = (uint8_t *) part->data;

	for (uint64_t page = (lead + from) / page_size; page * page_size < lead + to; page++)
	{
		if (part->has_page[page])
			continue;
		if (is_peek && part->peeks_left > 0)
		{
			part->peeks_left--;
			return read_source(in, part->offset + from, to - from, data + from);
		}

		uint64_t start = page == 0 ? 0 : page * page_size - lead;
		uint64_t end = (page + 1) * page_size - lead;

		if (end > part->size)
			end = part->size;
		if (!read_source(in, part->offset + start, end - start, data + start))
			return false;
		part->has_page[page] = true;
		part->is_whole = --part->missing_pages == 0;
	}
	return true;
}

static bool
has_pages(const Part *part, const StripeInput *in, uint64_t from, uint64_t to)
{
	uint64_t page_size = in->source.page_size;
	uint64_t lead = part->offset % page_size;
	uint64_t first = (lead + from) / page_size;

	return memchr(part->has_page + first, false, (lead + to - 1) / page_size + 1 - first) == NULL;
}

static bool
gather_packed(Part *part, StripeInput *in, uint32_t width, RowList indexes)
{
	uint32_t at[MOST_GATHERED];

	for (uint32_t i = 0; i < indexes.count; i++)
		at[i] = (uint64_t) rowlist_at(indexes, i) * width / 8;
	return in->source.gather(in->source.context, part->offset, at, indexes.count,
							 (uint8_t *) part->data) ||
		   input_fail(in, NULL);
}

bool
part_need_packed(Part *part, StripeInput *in, uint32_t width, RowList indexes)
{
	if (part->is_whole)
		return true;

	uint64_t from = (uint64_t) rowlist_at(indexes, 0) * width / 8;
	uint64_t to = packed_size(rowlist_at(indexes, indexes.count - 1) + 1, width);
	uint64_t pages = (to - from) / in->source.page_size + 1;

	if (!part_load(part, in, 0, 0, false))
		return false;
	if (in->source.gather != NULL && indexes.rows != NULL && indexes.count <= MOST_GATHERED &&
		indexes.count < GATHERED_PER_PAGE * pages && part->peeks_left > 0 &&
		!has_pages(part, in, from, to))
	{
		uint32_t visited = indexes.count < pages ? indexes.count : pages;

		part->peeks_left -= visited < part->peeks_left ? visited : part->peeks_left;
		return gather_packed(part, in, width, indexes);
	}
	if (indexes.count >= 8 * pages)
		return part_need(part, in, from, to);
	for (uint32_t i = 0; i < indexes.count; i++)
	{
		uint32_t index = rowlist_at(indexes, i);

		if (!part_load(part, in, (uint64_t) index * width / 8, packed_size(index + 1, width),
					   indexes.count <= PEEKS_PER_PAGE * pages))
			return false;
	}
	return true;
}

bool
part_view(const Part *part, StripeInput *in, uint64_t from, uint64_t size, uint8_t *room,
		  const uint8_t **bytes)
{
	*bytes = part->is_whole ? part->data + from : room;
	return part->is_whole || read_source(in, part->offset + from, size, room);
}
