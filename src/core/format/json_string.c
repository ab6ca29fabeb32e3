#include "core/format/json_string.h"

/* What follows the backslash, for the bytes that have a short escape. */
static const char short_escapes[256] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
										['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};

#define LONG_ESCAPE_SIZE (sizeof "\\u0000" - 1)

size_t
json_string_size(ByteSpan text)
{
	size_t size = text.size + 2;

	for (const uint8_t *at = text.data; at < text.data + text.size; at++)
		size += short_escapes[*at] != 0 ? 1 : *at < ' ' ? LONG_ESCAPE_SIZE - 1 : 0;
	return size;
}

static void
write_escaped(ByteSpan text, uint8_t *out)
{
	for (const uint8_t *at = text.data; at < text.data + text.size; at++)
		if (short_escapes[*at] != 0)
		{
			*out++ = '\\';
			*out++ = short_escapes[*at];
		}
		else if (*at < ' ')
		{
			const uint8_t escape[LONG_ESCAPE_SIZE] = {
				'\\', 'u', '0', '0', '0' + *at / 16, "0123456789abcdef"[*at % 16]};

			memcpy(out, escape, sizeof escape);
			out += sizeof escape;
		}
		else
			*out++ = *at;
}

void
json_string_write(ByteSpan text, size_t size, uint8_t *out)
{
	out[0] = out[size - 1] = '"';
	if (size > text.size + 2)
		write_escaped(text, out + 1);
	else if (text.size > 0)
		memcpy(out + 1, text.data, text.size);
}
