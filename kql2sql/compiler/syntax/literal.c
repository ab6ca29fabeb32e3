#include "compiler/syntax/literal.h"

#include <stdio.h>

#include "core/format/json_string.h"
#include "core/number/convert.h"
#include "core/number/guid.h"
#include "core/time/datetime.h"
#include "core/time/timespan.h"

/* Spells it as tostring() does. */
static bool
read_guid(Compiler *compiler, ByteSpan text, const char **spelled)
{
	ByteBuffer digits = compiler_buffer(compiler);
	uint8_t guid[GUID_SIZE];

	if (!guid_parse(text, guid))
		return false;
	for (int i = 0; i < GUID_SIZE; i++)
		buffer_put(&digits, compiler_format(compiler, "%s%02x",
											guid_has_hyphen_before(i) ? "-" : "", guid[i]));
	*spelled = compiler_buffer_string(&digits);
	return true;
}

/* Also takes 2025, 2025-06 and `2025, 6, 14`, which todatetime() does not. */
static bool
read_datetime(Compiler *compiler, const char *text, int64_t *ticks)
{
	size_t size = strlen(text);
	char year[5], month[3], day[3], rest;

	if (sscanf(text, "%4[0-9] , %2[0-9] , %2[0-9]%c", year, month, day, &rest) == 3)
		text = compiler_format(compiler, "%s-%s-%s", year, month, day);
	else if (strspn(text, "0123456789") == 4 && size <= 7)
		text = compiler_format(compiler, "%s%s", text, size == 4 ? "-01-01" : "-01");
	return datetime_parse(span_of_string(text), ticks);
}

/* timespan(1.5) counts days. */
static bool
read_timespan(Compiler *compiler, const char *text, int64_t *ticks)
{
	if (text[strspn(text, "-0123456789.")] == '\0')
		text = compiler_format(compiler, "%sd", text);
	return timespan_parse(span_of_string(text), ticks);
}

static bool
read_value(Compiler *compiler, const char *text, Constant *constant)
{
	ByteSpan span = span_of_string(text);
	bool truth = false;
	bool is_valid;

	switch (constant->type)
	{
		case TYPE_BOOL:
			is_valid = bool_parse(span, &truth);
			constant->integer = truth;
			return is_valid;
		case TYPE_INT:
			return long_parse(span, &constant->integer) &&
				   constant->integer == (int32_t) constant->integer;
		case TYPE_LONG:
			return long_parse(span, &constant->integer);
		case TYPE_REAL:
			return real_parse(span, &constant->real);
		case TYPE_DECIMAL:
			constant->text = text;
			return real_parse(span, &constant->real) && isfinite(constant->real);
		case TYPE_DATETIME:
			return read_datetime(compiler, text, &constant->integer);
		case TYPE_TIMESPAN:
			return read_timespan(compiler, text, &constant->integer);
		default:
			return read_guid(compiler, span, &constant->text);
	}
}

bool
literal_is_valid(Compiler *compiler, KqlType type, const char *text)
{
	return read_value(compiler, text, &(Constant){.type = type});
}

const Constant *
literal_from_text(Compiler *compiler, KqlType type, const char *text, Position position)
{
	if (text[0] == '\0' || same_text(text, "null"))
		return constant_null(compiler, type);

	Constant *constant = constant_of_integer(compiler, type, 0);

	if (read_value(compiler, text, constant))
		return constant;
	if (type == TYPE_TIMESPAN)
		compiler_hint(compiler, TIMESPAN_UNITS_HINT);
	compiler_fail(compiler, KQL_ERROR_SYNTAX, position, "'%s' is not a valid %s", text,
				  type_name(type));
}

const Constant *
literal_accept(Parser *parser)
{
	const Token *token = parser->token;

	if (token->kind == TOKEN_LITERAL)
		return parser->token++->literal;
	if (!word_is_listed(token->text, "true false True False TRUE FALSE"))
		return NULL;
	parser->token++;
	return constant_of_integer(parser->compiler, TYPE_BOOL, (token->text[0] | 0x20) == 't');
}

static void
put_json_string(ByteBuffer *json, const char *text)
{
	size_t size = json_string_size(span_of_string(text));

	json_string_write(span_of_string(text), size, bytes_extend(json, size));
}

static void
put_json_scalar(Compiler *compiler, ByteBuffer *json, const Constant *value)
{
	const char *text = value->is_null ? "null" : constant_text(compiler, value);

	if (value->type == TYPE_DECIMAL && !value->is_null)
		text = constant_text(compiler, constant_of_real(compiler, value->real));
	if (!value->is_null && (value->type > TYPE_REAL || !isfinite(value->real)))
	{
		put_json_string(json, text);
		return;
	}
	buffer_put(json, text);
	if (value->type == TYPE_REAL && !value->is_null && strpbrk(text, ".e") == NULL)
		buffer_put(json, ".0");
}

static const Constant *
read_scalar(Parser *parser)
{
	Compiler *compiler = parser->compiler;

	if (parser_accept(parser, "null"))
		return constant_null(compiler, TYPE_DYNAMIC);

	bool is_negative = parser_accept(parser, "-");
	const Constant *value = parser->token->literal;

	if (is_negative &&
		(value == NULL || value->is_null ||
		 (value->type != TYPE_LONG && value->type != TYPE_REAL && value->type != TYPE_TIMESPAN)))
		parser_fail_expected(parser, "a number");
	value = literal_accept(parser);
	if (value == NULL)
		parser_fail_expected(parser, "a literal");
	if (!is_negative)
		return value;
	if (value->type == TYPE_REAL)
		return constant_of_real(compiler, -value->real);
	return constant_of_integer(compiler, value->type, long_subtract(0, value->integer));
}

/* value: scalar | "[" (value ",")* "]" | "{" (string ":" value ",")* "}" | "dynamic" "(" value ")"
 */
static void
read_json(Parser *parser, ByteBuffer *json, Constant *whole)
{
	bool is_bag = parser_at(parser, "{");
	const char *close = is_bag ? "}" : "]";

	compiler_descend(parser->compiler, parser->token->start);
	if (is_bag || parser_at(parser, "["))
	{
		whole->has_bag |= is_bag;
		buffer_put(json, parser->token++->text);
		while (!parser_at(parser, close))
		{
			if (is_bag)
			{
				if (!parser_at_string(parser))
					parser_fail_expected(parser, "a string as the key");
				put_json_string(json, parser->token++->literal->text);
				parser_expect(parser, ":");
				buffer_put(json, ":");
			}
			read_json(parser, json, whole);
			if (!parser_accept(parser, ",") || parser_at(parser, close))
				break;
			buffer_put(json, ",");
		}
		parser_expect(parser, close);
		buffer_put(json, close);
	}
	else if (parser_accept(parser, "dynamic"))
	{
		parser_expect(parser, "(");
		read_json(parser, json, whole);
		parser_expect(parser, ")");
	}
	else
	{
		const Constant *value = read_scalar(parser);

		put_json_scalar(parser->compiler, json, value);
		vec_push(parser->compiler, &whole->elements, value);
	}
	compiler_ascend(parser->compiler);
}

const Constant *
literal_dynamic(Parser *parser)
{
	Constant *constant = constant_of_text(parser->compiler, TYPE_DYNAMIC, NULL);
	ByteBuffer json = compiler_buffer(parser->compiler);

	read_json(parser, &json, constant);
	constant->text = compiler_buffer_string(&json);
	constant->is_null = same_text(constant->text, "null");
	return constant;
}
