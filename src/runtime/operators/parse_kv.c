/*
 * parse_kv.c - finds one key's value for parse-kv.
 */
#include "postgres.h"

#include "core/text/scanner.h"
#include "core/text/term.h"
#include "runtime/values/items.h"

#define NOWHERE SIZE_MAX

typedef struct Notation
{
	ByteSpan text;
	ByteSpan pair_delimiter; /* if these two are empty, whatever is not a term delimits */
	ByteSpan kv_delimiter;
	ByteSpan quotes; /* pairs of an opening and a closing byte */
	ByteSpan escape;
	bool is_greedy;
	bool is_special[256]; /* the bytes that can start a delimiter or a quoted text */
} Notation;

static bool
is_at(ByteSpan text, size_t at, ByteSpan wanted)
{
	return wanted.size > 0 && text.size - at >= wanted.size && text.data[at] == wanted.data[0] &&
		   memcmp(text.data + at, wanted.data, wanted.size) == 0;
}

/* The end of the quoted text that starts at `at`, or `at` if none does. It may lack its close. */
static size_t
skip_quoted(const Notation *notation, ByteSpan text, size_t at)
{
	for (size_t q = 0; q + 1 < notation->quotes.size; q += 2)
	{
		if (text.data[at] != notation->quotes.data[q])
			continue;
		for (at++; at < text.size; at++)
			if (text.data[at] == notation->quotes.data[q + 1])
				return at + 1;
			else if (is_at(text, at, notation->escape))
				at++;
		return text.size;
	}
	return at;
}

/* The field without its blanks, its quotes, and the escapes inside those. */
static ByteSpan
field_value(const Notation *notation, size_t start, size_t end)
{
	ByteSpan field = span_trimmed(span_of(notation->text.data + start, end - start));

	if (field.size < 2 || skip_quoted(notation, field, 0) != field.size ||
		memchr(notation->quotes.data, field.data[field.size - 1], notation->quotes.size) == NULL)
		return field;
	if (notation->escape.size == 0)
		return span_of(field.data + 1, field.size - 2);

	uint8_t *plain = palloc(field.size);
	size_t size = 0;

	for (size_t at = 1; at < field.size - 1; at++)
	{
		at += is_at(field, at, notation->escape) && at + 2 < field.size;
		plain[size++] = field.data[at];
	}
	return span_of(plain, size);
}

/* The end of the pair that starts at `at`, and where its first key delimiter is. */
static size_t
scan_pair(const Notation *notation, size_t at, size_t *split)
{
	ByteSpan text = notation->text;

	*split = NOWHERE;
	while (at < text.size)
		if (!notation->is_special[text.data[at]])
			at++;
		else if (is_at(text, at, notation->pair_delimiter))
			break;
		else if (*split == NOWHERE && is_at(text, at, notation->kv_delimiter))
		{
			*split = at;
			at += notation->kv_delimiter.size;
		}
		else
			at = Max(at + 1, skip_quoted(notation, text, at));
	return at;
}

static ByteSpan
find_delimited(Notation *notation, ByteSpan key)
{
	size_t gap = notation->pair_delimiter.size;
	size_t split;

	notation->is_special[notation->pair_delimiter.data[0]] = true;
	if (notation->kv_delimiter.size > 0)
		notation->is_special[notation->kv_delimiter.data[0]] = true;
	for (size_t q = 0; q < notation->quotes.size; q += 2)
		notation->is_special[notation->quotes.data[q]] = true;
	for (size_t at = 0, end; at < notation->text.size; at = end + gap)
	{
		end = scan_pair(notation, at, &split);
		if (split == NOWHERE || !span_equals(field_value(notation, at, split), key))
			continue;

		size_t start = split + notation->kv_delimiter.size;

		/* A greedy value runs on until a pair has a key. */
		while (notation->is_greedy && end < notation->text.size)
		{
			size_t further = scan_pair(notation, end + gap, &split);

			if (split != NOWHERE)
				break;
			end = further;
		}
		return field_value(notation, start, end);
	}
	return span_of("", 0);
}

/* The value is the word or the quoted text after the key. */
static ByteSpan
find_undelimited(const Notation *notation, ByteSpan key)
{
	ByteSpan text = notation->text;
	bool follows_key = false;

	for (size_t at = 0, end; at < text.size; at = Max(end, at + 1))
	{
		end = skip_quoted(notation, text, at);
		if (end == at)
			while (end < text.size &&
				   (ascii_is_term_byte(text.data[end]) || text.data[end] >= 0x80))
				end++;
		if (end == at)
			continue;
		if (follows_key)
			return field_value(notation, at, end);
		follows_key = span_equals(field_value(notation, at, end), key);

		/* A key may have separators in it. */
		size_t key_end = at + key.size;

		if (!follows_key && is_at(text, at, key) && key_end < text.size &&
			!ascii_is_term_byte(text.data[key_end]))
		{
			follows_key = true;
			end = key_end;
		}
	}
	return span_of("", 0);
}

SQL_FUNCTION(kql_parse_kv)
{
	Notation notation = {text_argument(fcinfo, 0), text_argument(fcinfo, 2),
						 text_argument(fcinfo, 3), text_argument(fcinfo, 4),
						 text_argument(fcinfo, 5), PG_GETARG_BOOL(6)};
	ByteSpan key = text_argument(fcinfo, 1);

	/* Without escapes, a key stands in the text as it is. */
	if (notation.escape.size == 0 &&
		memmem(notation.text.data, notation.text.size, key.data, key.size) == NULL)
		return text_result(span_of("", 0));
	return text_result(notation.pair_delimiter.size > 0 ? find_delimited(&notation, key)
														: find_undelimited(&notation, key));
}

/* In [[key, value], ...], as extract_all() gives it. */
SQL_FUNCTION(kql_value_in_pairs)
{
	Items pairs = items_of(item_argument(fcinfo, 0));

	for (int i = 0; i < pairs.count; i++)
		if (span_equals(span_trimmed(item_text(item_element(pairs.at[i], 0))),
						text_argument(fcinfo, 1)))
			return text_result(span_trimmed(item_text(item_element(pairs.at[i], 1))));
	PG_RETURN_NULL();
}
