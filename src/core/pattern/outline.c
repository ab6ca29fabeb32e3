#include "core/pattern/outline.h"

#include "core/text/scanner.h"
#include "core/text/term.h"

bool
outline_next_word(ByteSpan text, size_t *offset, ByteSpan *word)
{
	for (size_t at = *offset, end; at < text.size; at = end)
	{
		end = at + 1;
		if (byte_is_in_word(text.data[at]))
			while (end < text.size && byte_is_in_word(text.data[end]))
				end++;
		else if (text.data[at] != '*')
			continue;
		*word = span_part(text, at, end);
		*offset = end;
		return true;
	}
	return false;
}

static bool
varies(ByteSpan word)
{
	for (size_t i = 0; i < word.size; i++)
		if (ascii_is_digit(word.data[i]))
			return true;
	return word.data[0] == '*';
}

size_t
outline_write(ByteSpan text, uint8_t *out)
{
	size_t size = 0;
	size_t copied = 0;
	size_t last_end = 0;
	int count = 0;
	ByteSpan word;

	if (text.size == 0)
		return 0;
	for (size_t end = 0; outline_next_word(text, &end, &word); last_end = end)
	{
		size_t start = end - word.size;
		const uint8_t *line_end = count >= OUTLINE_FEWEST_WORDS
									  ? memchr(text.data + last_end, '\n', start - last_end)
									  : NULL;
		bool is_rest = line_end != NULL || count == OUTLINE_MOST_WORDS;

		if (!is_rest && !varies(word))
		{
			count++;
			continue;
		}
		if (line_end != NULL)
			start = line_end + 1 - text.data;
		if (copied == 0 || start != copied + 1 || !outline_joins(text.data[copied]))
		{
			memcpy(out + size, text.data + copied, start - copied);
			size += start - copied;
			out[size++] = '*';
			count++;
		}
		if (is_rest)
			return size;
		copied = end;
	}
	memcpy(out + size, text.data + copied, text.size - copied);
	return size + text.size - copied;
}
