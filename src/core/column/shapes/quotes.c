#include "core/column/shapes/quotes.h"

#include "core/base/hash.h"

#define SAMPLE_COUNT 64
#define LEAST_QUOTES 8
#define MOST_MISSES 4

/* Of a row, so that a short value in a repetitive text takes no more than linear time. */
#define MOST_TRIES 8

/* NULL unless the value is in the text from `from` on, set off by separators or the text's ends. */
static const uint8_t *
find_set_off(ByteSpan text, size_t from, ByteSpan value)
{
	const uint8_t *end = text.data + text.size;

	for (int tries = 0; tries < MOST_TRIES && value.size > 0 && from < text.size; tries++)
	{
		const uint8_t *at = memmem(text.data + from, text.size - from, value.data, value.size);

		if (at == NULL || ((at == text.data || is_shape_separator(at[-1])) &&
						   (at + value.size == end || is_shape_separator(at[value.size]))))
			return at;
		from = at + 1 - text.data;
	}
	return NULL;
}

bool
column_is_quoted_in(const TextTable *column, const TextTable *texts)
{
	uint32_t row_count = text_table_row_count(texts);
	uint32_t quotes = 0;
	uint32_t misses = 0;
	uint32_t last_key = 0;
	bool separators_vary = false;

	for (uint32_t i = 0; i < SAMPLE_COUNT && misses <= MOST_MISSES; i++)
	{
		uint32_t row = hash_word(i + 1) % row_count;
		ByteSpan value = text_table_value(column, row);
		ByteSpan text = text_table_value(texts, row);

		if (value.size == 0)
			continue;
		if (text.size > MAX_TEMPLATE_TEXT || find_set_off(text, 0, value) == NULL)
		{
			misses++;
			continue;
		}

		uint32_t key = template_key(value);

		separators_vary |= quotes++ > 0 && key != last_key;
		last_key = key;
	}
	return separators_vary && quotes >= LEAST_QUOTES && misses <= MOST_MISSES;
}

uint32_t
find_quotes(const ShapeInput *input, uint32_t row, SlotPlace quotes[MAX_SHAPE_REFERENCES])
{
	ByteSpan text = text_table_value(input->texts, row);
	uint32_t count = 0;
	size_t from = 0;

	for (uint32_t left = input->quoted_references; left != 0; left &= left - 1)
	{
		ByteSpan value = text_table_value(input->references[__builtin_ctz(left)].texts, row);
		const uint8_t *at = find_set_off(text, from, value);

		if (at == NULL)
			continue;
		quotes[count++] = (SlotPlace){at - text.data, value.size};

		/* Two gaps have a separator between them. */
		from = at - text.data + value.size + 1;
	}
	return count;
}

uint32_t
key_around_quotes(const ShapeInput *input, uint32_t row)
{
	ByteSpan text = text_table_value(input->texts, row);
	SlotPlace quotes[MAX_SHAPE_REFERENCES];
	uint32_t count = find_quotes(input, row, quotes);
	uint64_t key = 0;
	size_t start = 0;

	for (uint32_t i = 0; i < count; i++)
	{
		key = hash_word(key + template_key(span_part(text, start, quotes[i].start)));
		start = quotes[i].start + quotes[i].size;
	}
	return (uint32_t) (key + template_key(span_part(text, start, text.size)));
}
