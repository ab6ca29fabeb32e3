#include "postgres.h"

#include "common/jsonapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "core/format/json_string.h"
#include "core/number/convert.h"
#include "runtime/values/decimal.h"
#include "runtime/values/dynamic.h"

/* A numeric holds this many places after the point, and more before it. */
#define MAX_NUMBER_PLACES 16383

JsonbValue
dynamic_scalar(Datum document)
{
	Jsonb *jsonb = DatumGetJsonbP(document);
	JsonbValue value;

	/* The usual case, without the allocations of an iterator: one entry, then the string. */
	if (JB_ROOT_IS_SCALAR(jsonb) && JBE_ISSTRING(jsonb->root.children[0]))
	{
		value.type = jbvString;
		value.val.string.val = (char *) &jsonb->root.children[1];
		value.val.string.len = JBE_OFFLENFLD(jsonb->root.children[0]);
	}
	else if (JB_ROOT_IS_SCALAR(jsonb))
		value = *getIthJsonbValueFromContainer(&jsonb->root, 0);
	else
		value.type = JB_ROOT_IS_ARRAY(jsonb) ? jbvArray : jbvObject;
	return value;
}

static void
append_json_string(StringInfo out, ByteSpan string)
{
	size_t size = json_string_size(string);

	enlargeStringInfo(out, (int) Min(size, MaxAllocSize));
	json_string_write(string, size, (uint8 *) out->data + out->len);
	out->len += (int) size;
	out->data[out->len] = '\0';
}

static void
append_json_number(StringInfo out, Datum numeric)
{
	DecimalView view = decimal_view(numeric);
	int64_t whole;

	if (view.scale == 0 && view.weight < 4 && decimal_to_long(numeric, &whole))
	{
		enlargeStringInfo(out, MAXINT8LEN);
		out->len += pg_lltoa(whole, out->data + out->len);
	}
	else
		appendStringInfoString(out, DatumGetCString(DirectFunctionCall1(numeric_out, numeric)));
}

void
dynamic_append_json_scalar(StringInfo out, const JsonbValue *value)
{
	if (value->type == jbvString)
		append_json_string(out, dynamic_string(value));
	else if (value->type == jbvNumeric)
		append_json_number(out, NumericGetDatum(value->val.numeric));
	else if (value->type == jbvBool)
		appendStringInfoString(out, value->val.boolean ? "true" : "false");
	else
		appendStringInfoString(out, "null");
}

static void
append_json_container(StringInfo out, JsonbContainer *container)
{
	JsonbIterator *iterator = JsonbIteratorInit(container);
	JsonbIteratorToken token;
	JsonbValue value;
	bool after_value = false;

	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		bool is_start = token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT;
		bool is_end = token == WJB_END_ARRAY || token == WJB_END_OBJECT;

		if (after_value && !is_end)
			appendStringInfoCharMacro(out, ',');
		if (is_start)
			appendStringInfoChar(out, token == WJB_BEGIN_ARRAY ? '[' : '{');
		else if (is_end)
			appendStringInfoChar(out, token == WJB_END_ARRAY ? ']' : '}');
		else
			dynamic_append_json_scalar(out, &value);
		if (token == WJB_KEY)
			appendStringInfoCharMacro(out, ':');
		after_value = !is_start && token != WJB_KEY;
	}
}

void
dynamic_append_text(StringInfo out, Datum document)
{
	Jsonb *jsonb = DatumGetJsonbP(document);
	JsonbValue value = dynamic_scalar(JsonbPGetDatum(jsonb));

	if (value.type == jbvArray || value.type == jbvObject)
		append_json_container(out, &jsonb->root);
	else if (value.type == jbvString)
		appendBinaryStringInfo(out, value.val.string.val, value.val.string.len);
	else if (value.type != jbvNull)
		dynamic_append_json_scalar(out, &value);
}

/* jsonb's input function raises errors, so this drives the server's lexer itself. */
typedef struct JsonReader
{
	JsonLexContext *lexer;
	JsonbParseState *builder;
	JsonbValue *result;
} JsonReader;

static bool
advance(JsonReader *reader)
{
	return json_lex(reader->lexer) == JSON_SUCCESS;
}

static bool
read_number(const JsonLexContext *lexer, JsonbValue *value)
{
	size_t size = lexer->token_terminator - lexer->token_start;
	int64_t number = 0;

	value->type = jbvNumeric;
	if (long_parse(span_of(lexer->token_start, size), &number))
	{
		value->val.numeric = int64_to_numeric(number);
		return true;
	}

	char *token = pnstrdup(lexer->token_start, size);
	const char *marker = strpbrk(token, "eE");
	int64_t exponent = 0;
	int64_t room = MAX_NUMBER_PLACES - (int64_t) size;

	if ((marker != NULL && !long_parse(span_of_string(marker + 1), &exponent)) || exponent > room ||
		exponent < -room)
		return false;
	value->val.numeric = decimal_of_digits(token);
	return true;
}

static bool
read_scalar(JsonReader *reader, JsonbIteratorToken role)
{
	const JsonLexContext *lexer = reader->lexer;
	JsonbValue value = {.type = jbvNull};

	if (lexer->token_type == JSON_TOKEN_STRING)
	{
		value.type = jbvString;
		value.val.string.len = (int) lexer->strval->len;
		value.val.string.val = pnstrdup(lexer->strval->data, lexer->strval->len);
	}
	else if (lexer->token_type == JSON_TOKEN_TRUE || lexer->token_type == JSON_TOKEN_FALSE)
	{
		value.type = jbvBool;
		value.val.boolean = lexer->token_type == JSON_TOKEN_TRUE;
	}
	else if (lexer->token_type == JSON_TOKEN_NUMBER ? !read_number(lexer, &value)
													: lexer->token_type != JSON_TOKEN_NULL)
		return false;

	if (reader->builder != NULL)
		pushJsonbValue(&reader->builder, role, &value);
	else
		reader->result = memcpy(palloc(sizeof(value)), &value, sizeof(value));
	return advance(reader);
}

static bool
skip_token(JsonReader *reader, JsonTokenType token)
{
	return reader->lexer->token_type == token && advance(reader);
}

static bool
read_key(JsonReader *reader)
{
	return reader->lexer->token_type == JSON_TOKEN_STRING && read_scalar(reader, WJB_KEY) &&
		   skip_token(reader, JSON_TOKEN_COLON);
}

static bool
read_value(JsonReader *reader, JsonbIteratorToken role)
{
	bool is_object = reader->lexer->token_type == JSON_TOKEN_OBJECT_START;
	JsonTokenType end = is_object ? JSON_TOKEN_OBJECT_END : JSON_TOKEN_ARRAY_END;

	if (!is_object && reader->lexer->token_type != JSON_TOKEN_ARRAY_START)
		return read_scalar(reader, role);

	check_stack_depth();
	pushJsonbValue(&reader->builder, is_object ? WJB_BEGIN_OBJECT : WJB_BEGIN_ARRAY, NULL);
	if (!advance(reader))
		return false;
	for (bool is_first = true; reader->lexer->token_type != end; is_first = false)
	{
		CHECK_FOR_INTERRUPTS();
		if ((!is_first && !skip_token(reader, JSON_TOKEN_COMMA)) ||
			(is_object && !read_key(reader)) ||
			!read_value(reader, is_object ? WJB_VALUE : WJB_ELEM))
			return false;
	}
	reader->result =
		pushJsonbValue(&reader->builder, is_object ? WJB_END_OBJECT : WJB_END_ARRAY, NULL);
	return advance(reader);
}

JsonbValue *
dynamic_read_json(ByteSpan json)
{
	JsonReader reader = {
		.lexer = make_json_lexer((const char *) json.data, json.size, GetDatabaseEncoding())};

	if (!advance(&reader) || !read_value(&reader, WJB_ELEM) ||
		reader.lexer->token_type != JSON_TOKEN_END)
		return NULL;
	return reader.result;
}
