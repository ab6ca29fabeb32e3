#include "ingest/json.h"

#include <stdio.h>
#include <utf8proc.h>

#include "core/text/scanner.h"
#include "ingest/byte_lanes.h"

#define UNICODE_ESCAPE_SIZE 6

static const char cut_short[] = "the JSON object is cut short";

typedef struct Parser
{
	Scanner text;
	const char *fault;
	uint32_t nested_values;
	bool has_escapes; /* the last string has */
} Parser;

static bool
fail(Parser *parser, const char *fault)
{
	parser->fault = scan_done(&parser->text) ? cut_short : fault;
	return false;
}

static inline void
skip_spaces(Scanner *text)
{
	while (text->at < text->end && *text->at <= ' ' &&
		   (*text->at == ' ' || *text->at == '\n' || *text->at == '\t' || *text->at == '\r'))
		text->at++;
}

static inline bool
take_token(Parser *parser, uint8_t token)
{
	skip_spaces(&parser->text);
	return scan_byte(&parser->text, token);
}

static inline const uint8_t *
find_quote_or_backslash(const uint8_t *at, const uint8_t *end)
{
	for (; end - at >= LANE_COUNT; at += LANE_COUNT)
	{
		size_t found = first_true_lane((load_lanes(at) == '"') | (load_lanes(at) == '\\'));

		if (found < LANE_COUNT)
			return at + found;
	}
	while (at < end && *at != '"' && *at != '\\')
		at++;
	return at;
}

/* Starts after the opening quote. */
static inline bool
take_string(Parser *parser, ByteSpan *content)
{
	Scanner *text = &parser->text;
	const uint8_t *start = text->at;

	parser->has_escapes = false;
	for (;;)
	{
		text->at = find_quote_or_backslash(text->at, text->end);
		if (scan_byte(text, '"'))
			break;
		if (text->end - text->at < 2)
		{
			parser->fault = cut_short;
			return false;
		}
		parser->has_escapes = true;
		text->at += 2;
	}
	*content = span_of(start, text->at - 1 - start);
	return true;
}

size_t
json_number_size(ByteSpan text)
{
	Scanner number = scanner_of(text);

	scan_byte(&number, '-');
	if (!scan_byte(&number, '0') && scan_while(&number, ascii_is_digit).size == 0)
		return 0;
	if (scan_byte(&number, '.') && scan_while(&number, ascii_is_digit).size == 0)
		return 0;
	if (scan_byte(&number, 'e') || scan_byte(&number, 'E'))
	{
		scan_sign(&number);
		if (scan_while(&number, ascii_is_digit).size == 0)
			return 0;
	}
	return number.at - text.data;
}

static inline bool
take_literal(Scanner *text)
{
	size_t size = json_number_size(scan_rest(text));

	text->at += size;
	return size > 0 || scan_string(text, "true") || scan_string(text, "false");
}

static inline bool
take_key(Parser *parser, ByteSpan *key)
{
	if (!take_token(parser, '"'))
		return fail(parser, "the JSON object lacks a key in quotes");
	return take_string(parser, key) &&
		   (take_token(parser, ':') || fail(parser, "a JSON key lacks its colon"));
}

static bool
skip_value(Parser *parser, int depth)
{
	ByteSpan string;

	if (++parser->nested_values > JSON_MAX_VALUES)
		return fail(parser, "the JSON has more than 1,000,000 nested values");
	if (take_token(parser, '"'))
		return take_string(parser, &string);

	bool is_object = scan_byte(&parser->text, '{');
	uint8_t closer = is_object ? '}' : ']';

	if (!is_object && !scan_byte(&parser->text, '['))
		return take_literal(&parser->text) || scan_string(&parser->text, "null") ||
			   fail(parser, "a value is not valid JSON");
	if (depth == JSON_MAX_DEPTH)
		return fail(parser, "the JSON is nested more than 1,000 deep");
	if (take_token(parser, closer))
		return true;
	do
		if ((is_object && !take_key(parser, &string)) || !skip_value(parser, depth + 1))
			return false;
	while (take_token(parser, ','));
	return take_token(parser, closer) || fail(parser, "the JSON lacks a comma or a bracket");
}

static inline bool
take_value(Parser *parser, NamedValue *value, Repairs *repairs)
{
	Scanner *text = &parser->text;

	if (take_token(parser, '"'))
	{
		value->notation = NOTATION_STRING;
		if (!take_string(parser, &value->text))
			return false;
		if (parser->has_escapes)
			value->text = json_unescape(repairs, value->text);
		return true;
	}

	const uint8_t *start = text->at;

	if (take_literal(text))
		value->notation = NOTATION_LITERAL;
	else if (scan_string(text, "null"))
		value->notation = NOTATION_NULL;
	else if (scan_string(text, "NaN") || scan_string(text, "Infinity") ||
			 scan_string(text, "-Infinity"))
		value->notation = NOTATION_STRING;
	else if (skip_value(parser, 1))
		value->notation = NOTATION_NESTED;
	else
		return false;
	value->text = span_of(start, text->at - start);
	return true;
}

/* Of a well-formed value. False unless it is an array of numbers from 0 to 255. */
static bool
read_byte_array(ByteSpan array, Arena *arena, ByteSpan *bytes)
{
	Parser parser = {scanner_of(array)};
	uint8_t *out = arena_alloc(arena, array.size / 2);
	size_t size = 0;

	for (bool goes_on = take_token(&parser, '['); goes_on; goes_on = take_token(&parser, ','))
	{
		uint64_t number;

		skip_spaces(&parser.text);
		if (scan_digits(&parser.text, 3, &number) == 0 || number > UINT8_MAX)
			return false;
		out[size++] = number;
	}
	*bytes = span_of(out, size);
	return take_token(&parser, ']');
}

/* journalctl writes text that has a control code, such as a colour, as an array of its bytes. */
static void
decode_journal_bytes(NamedValues *values)
{
	NamedValue *list = named_values_list(values);
	NamedValue *end = list + named_values_count(values);
	bool is_journal = false;
	ByteSpan bytes;

	for (const NamedValue *value = list; value < end; value++)
		is_journal |= span_equals(value->key, span_of_string("__REALTIME_TIMESTAMP"));
	for (NamedValue *value = list; is_journal && value < end; value++)
		if (value->notation == NOTATION_NESTED &&
			read_byte_array(value->text, &values->repairs.arena, &bytes))
			*value = (NamedValue){value->key, repair_text(&values->repairs, bytes, false),
								  NOTATION_STRING};
}

/* MongoDB logs its time as "t":{"$date":"..."}. */
static void
unwrap_date(NamedValue *value)
{
	Scanner text = scanner_of(value->text);

	if (!span_equals(value->key, span_of_string("t")) || !scan_string(&text, "{\"$date\":\""))
		return;

	const uint8_t *end = find_quote_or_backslash(text.at, text.end);

	if (span_equals(span_of(end, text.end - end), span_of_string("\"}")))
		*value = (NamedValue){value->key, span_of(text.at, end - text.at), NOTATION_STRING};
}

const char *
json_split_object(ByteSpan text, NamedValues *values)
{
	Parser parser = {scanner_of(text)};
	bool has_array = false;

	if (!take_token(&parser, '{'))
		return "the record is not a JSON object";
	if (!take_token(&parser, '}'))
	{
		do
		{
			if (named_values_count(values) == RECORD_MAX_KEYS)
				return "the record has more than 100,000 keys";

			/* In place: copying a struct that was just written by halves stalls the processor. */
			NamedValue *value = (NamedValue *) bytes_extend(&values->list, sizeof(NamedValue));

			*value = (NamedValue){0};
			if (!take_key(&parser, &value->key))
				return parser.fault;
			if (parser.has_escapes)
				value->key = json_unescape(&values->repairs, value->key);
			if (!take_value(&parser, value, &values->repairs))
				return parser.fault;
			if (value->notation != NOTATION_NESTED)
				continue;
			has_array |= value->text.data[0] == '[';
			unwrap_date(value);
		} while (take_token(&parser, ','));
		if (!take_token(&parser, '}'))
			return scan_done(&parser.text) ? cut_short : "the JSON lacks a comma or a brace";
	}
	if (has_array)
		decode_journal_bytes(values);
	take_token(&parser, ',');
	skip_spaces(&parser.text);
	return scan_done(&parser.text) ? NULL : "text follows the JSON object";
}

bool
json_is_nested(ByteSpan text)
{
	Parser parser = {scanner_of(text)};

	return text.size >= 2 && (text.data[0] == '{' || text.data[0] == '[') &&
		   skip_value(&parser, 0) && scan_done(&parser.text);
}

/* The number in \uXXXX, or -1. */
static int32_t
read_code_unit(const uint8_t *at, const uint8_t *end)
{
	int32_t unit = 0;

	if (end - at < UNICODE_ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u')
		return -1;
	for (int i = 2; i < UNICODE_ESCAPE_SIZE; i++)
	{
		if (!ascii_is_hex_digit(at[i]))
			return -1;
		unit = unit * 16 + hex_digit_value(at[i]);
	}
	return unit;
}

/* Returns the size of the escape at a backslash, or 0 if it stands for no character. */
static size_t
read_escape(const uint8_t *at, const uint8_t *end, int32_t *code_point)
{
	static const char letters[] = "\"\\/bfnrt";
	const char *letter = end - at > 1 ? memchr(letters, at[1], sizeof(letters) - 1) : NULL;

	if (letter != NULL)
	{
		*code_point = (uint8_t) "\"\\/\b\f\n\r\t"[letter - letters];
		return 2;
	}
	*code_point = read_code_unit(at, end);
	if (*code_point < 0xd800 || *code_point > 0xdfff)
		return *code_point >= 0 ? UNICODE_ESCAPE_SIZE : 0;

	int32_t low = read_code_unit(at + UNICODE_ESCAPE_SIZE, end);

	if (*code_point >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
		return 0;
	*code_point = 0x10000 + ((*code_point - 0xd800) << 10) + (low - 0xdc00);
	return 2 * UNICODE_ESCAPE_SIZE;
}

ByteSpan
json_unescape(Repairs *repairs, ByteSpan content)
{
	const uint8_t *at = content.data;
	const uint8_t *end = at + content.size;
	uint8_t *start = arena_alloc(&repairs->arena, content.size);
	uint8_t *out = start;

	for (const uint8_t *slash; (slash = memchr(at, '\\', end - at)) != NULL;)
	{
		int32_t code_point;
		size_t size = read_escape(slash, end, &code_point);

		out = mempcpy(out, at, slash - at);
		at = slash + (size > 0 ? size : 1);
		if (size == 0)
		{
			repairs->count += read_code_unit(slash, end) >= 0;
			*out++ = '\\';
		}
		else if (code_point == 0)
		{
			repairs->count++;
			out = spell_byte(out, 0);
		}
		else
			out += utf8proc_encode_char(code_point, out);
	}
	out = mempcpy(out, at, end - at);
	return span_of(start, out - start);
}

/* Without `out`, only counts the places that change. */
static size_t
rewrite_for_jsonb(ByteSpan json, uint8_t **out)
{
	const uint8_t *end = json.data + json.size;
	bool in_string = false;
	size_t changes = 0;

	for (const uint8_t *at = json.data; at < end;)
	{
		int32_t code_point = 1;
		size_t size = *at == '\\' ? read_escape(at, end, &code_point) : 1;
		char spelled[UNICODE_ESCAPE_SIZE + 1];
		ByteSpan piece = span_of(at, size);

		in_string ^= *at == '"';
		if (size == 0)
			piece = span_of_string("\\\\");
		else if (code_point == 0)
			piece = span_of_string("\\\\x00");
		else if (*at < ' ' && in_string)
			piece = span_of(spelled, snprintf(spelled, sizeof(spelled), "\\u%04x", *at));
		changes += piece.data != at;
		if (out != NULL)
			*out = mempcpy(*out, piece.data, piece.size);
		at += size > 0 ? size : 1;
	}
	return changes;
}

static bool
has_escape_or_control(ByteSpan json)
{
	size_t at = 0;

	while (json.size - at >= LANE_COUNT &&
		   first_true_lane((load_lanes(json.data + at) == '\\') |
						   ((load_lanes(json.data + at) & ~0x1f) == 0)) == LANE_COUNT)
		at += LANE_COUNT;
	while (at < json.size && json.data[at] != '\\' && json.data[at] >= ' ')
		at++;
	return at < json.size;
}

ByteSpan
json_for_jsonb(Repairs *repairs, ByteSpan json)
{
	size_t changes = has_escape_or_control(json) ? rewrite_for_jsonb(json, NULL) : 0;

	if (changes == 0)
		return json;

	uint8_t *start = arena_alloc(&repairs->arena, json.size + changes * UNICODE_ESCAPE_SIZE);
	uint8_t *out = start;

	repairs->count += rewrite_for_jsonb(json, &out);
	return span_of(start, out - start);
}
