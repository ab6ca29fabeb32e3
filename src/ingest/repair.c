#include "ingest/repair.h"

#include <utf8proc.h>

#include "core/text/scanner.h"
#include "ingest/byte_lanes.h"

/* Passes over ASCII without NUL, as far as that goes quickly. */
static inline size_t
skip_plain_bytes(ByteSpan text, size_t at)
{
	for (; text.size - at >= 2 * LANE_COUNT; at += 2 * LANE_COUNT)
		if (first_true_lane((load_lanes(text.data + at) <= 0) |
							(load_lanes(text.data + at + LANE_COUNT) <= 0)) < LANE_COUNT)
			break;
	while (at < text.size && text.size >= LANE_COUNT)
	{
		size_t start = text.size - at >= LANE_COUNT ? at : text.size - LANE_COUNT;
		size_t plain = first_true_lane(load_lanes(text.data + start) <= 0);

		at = start + plain > at ? start + plain : at;
		if (plain < LANE_COUNT)
			break;
	}
	return at;
}

size_t
storable_prefix_size(ByteSpan text)
{
	size_t at = 0;

	while (at < text.size &&
		   (text.data[at] >= 0x80 || (at = skip_plain_bytes(text, at)) < text.size))
	{
		int32_t code_point = text.data[at];
		ssize_t size =
			code_point < 0x80
				? 1
				: utf8proc_iterate(text.data + at, (ssize_t) (text.size - at), &code_point);

		if (size < 0 || code_point == 0)
			break;
		at += size;
	}
	return at;
}

static size_t
next_bad_byte(ByteSpan text, size_t from)
{
	return from + storable_prefix_size(span_of(text.data + from, text.size - from));
}

ByteSpan
repair_text(Repairs *repairs, ByteSpan text, bool is_json)
{
	size_t count = 0;

	for (size_t at = next_bad_byte(text, 0); at < text.size; at = next_bad_byte(text, at + 1))
		count++;
	if (count == 0)
		return text;

	uint8_t *start = arena_alloc(&repairs->arena, text.size + count * SPELLED_BYTE_SIZE);
	uint8_t *out = start;

	for (size_t from = 0; from < text.size;)
	{
		size_t bad = next_bad_byte(text, from);

		out = mempcpy(out, text.data + from, bad - from);
		if (bad < text.size && is_json)
			*out++ = '\\';
		if (bad < text.size)
			out = spell_byte(out, text.data[bad]);
		from = bad + 1;
	}
	repairs->count += count;
	return span_of(start, out - start);
}
