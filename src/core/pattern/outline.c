#include "core/pattern/outline.h"

#include "core/text/term.h"

bool
outline_next_word(ByteSpan text, size_t *offset, ByteSpan *word)
{
	for (size_t at = *offset, end = at; at < text.size; at = end)
	{
		end = at + 1;
		if (text.data[at] >= 0x80 || ascii_is_term_byte(text.data[at]))
			while (end < text.size &&
				   (text.data[end] >= 0x80 || ascii_is_term_byte(text.data[end])))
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
		if (word.data[i] >= '0' && word.data[i] <= '9')
			return true;
	return word.data[0] == '*';
}

size_t
outline_write(ByteSpan text, uint8_t *out)
{
	size_t size = 0;
	size_t copied = 0;
	ByteSpan word;

	if (text.size == 0)
		return 0;
	for (size_t end = 0; outline_next_word(text, &end, &word);)
	{
		size_t gap = end - word.size - copied;
		bool is_last = size + gap >= OUTLINE_LONGEST;

		if (!is_last && !varies(word))
			continue;
		if (copied == 0 || gap != 1 || !outline_joins(text.data[copied]))
		{
			memcpy(out + size, text.data + copied, gap);
			size += gap;
			out[size++] = '*';
		}
		if (is_last)
			return size;
		copied = end;
	}
	memcpy(out + size, text.data + copied, text.size - copied);
	return size + text.size - copied;
}
