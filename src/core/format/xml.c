#include "core/format/xml.h"

#include "core/text/edit.h"

#define MAX_CHARACTER_DIGITS 8

static bool
is_name_byte(uint8_t byte)
{
	return byte_is_in_word(byte) || byte == '_' || byte == ':' || byte == '-' || byte == '.';
}

static bool
is_text_byte(uint8_t byte)
{
	return byte != '<';
}

static bool
take_until(Scanner *scanner, const char *end, ByteSpan *content)
{
	ByteSpan rest = scan_rest(scanner);
	bool is_found = text_cut(&rest, span_of_string(end), content);

	*scanner = scanner_of(rest);
	return is_found;
}

/* Follows an ampersand. */
static bool
read_entity(Scanner *scanner, ByteBuffer *out)
{
	static const char *const names[] = {"lt;", "gt;", "amp;", "quot;", "apos;"};

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (scan_string(scanner, names[i]))
		{
			bytes_append_byte(out, "<>&\"'"[i]);
			return true;
		}
	if (!scan_byte(scanner, '#'))
		return false;

	bool is_hex = scan_byte(scanner, 'x');
	ByteSpan digits = scan_while(scanner, is_hex ? ascii_is_hex_digit : ascii_is_digit);
	int64_t code_point = 0;

	for (size_t i = 0; i < digits.size && digits.size <= MAX_CHARACTER_DIGITS; i++)
		code_point = code_point * (is_hex ? 16 : 10) + hex_digit_value(digits.data[i]);
	if (code_point == 0 || !symbol_is_character(code_point) || !scan_byte(scanner, ';'))
		return false;
	text_append_symbol(out, (Symbol) code_point);
	return true;
}

static bool
unescape(ByteSpan text, ByteBuffer *out)
{
	for (Scanner scanner = scanner_of(text); !scan_done(&scanner);)
		if (!scan_byte(&scanner, '&'))
			bytes_append_byte(out, *scanner.at++);
		else if (!read_entity(&scanner, out))
			return false;
	return true;
}

static bool
read_name(XmlReader *reader)
{
	reader->name = scan_while(&reader->scanner, is_name_byte);
	scan_spaces(&reader->scanner);
	return reader->name.size > 0;
}

static bool
read_attribute(XmlReader *reader, ByteBuffer *text)
{
	Scanner *scanner = &reader->scanner;
	ByteSpan value;

	if (!read_name(reader) || !scan_byte(scanner, '='))
		return false;
	scan_spaces(scanner);

	const char *quote = scan_byte(scanner, '"') ? "\"" : scan_byte(scanner, '\'') ? "'" : NULL;

	return quote != NULL && take_until(scanner, quote, &value) && unescape(value, text);
}

/* Follows <!DOCTYPE, whose own declarations stand in brackets. */
static bool
skip_doctype(Scanner *scanner)
{
	ByteSpan skipped;

	while (!scan_done(scanner) && *scanner->at != '>')
		if (*scanner->at++ == '[')
			take_until(scanner, "]", &skipped);
	return scan_byte(scanner, '>');
}

/* XML_DONE stands for markup that is skipped. */
static XmlToken
read_markup(XmlReader *reader, ByteBuffer *text)
{
	Scanner *scanner = &reader->scanner;
	ByteSpan content;

	if (scan_byte(scanner, '?'))
		return take_until(scanner, "?>", &content) ? XML_DONE : XML_INVALID;
	if (scan_string(scanner, "!--"))
		return take_until(scanner, "-->", &content) ? XML_DONE : XML_INVALID;
	if (scan_string(scanner, "!DOCTYPE"))
		return skip_doctype(scanner) ? XML_DONE : XML_INVALID;
	if (scan_string(scanner, "![CDATA["))
	{
		if (!take_until(scanner, "]]>", &content))
			return XML_INVALID;
		bytes_append_span(text, content);
		return XML_TEXT;
	}
	if (scan_byte(scanner, '/'))
		return read_name(reader) && scan_byte(scanner, '>') ? XML_END : XML_INVALID;
	reader->is_in_tag = true;
	return read_name(reader) ? XML_START : XML_INVALID;
}

XmlToken
xml_next(XmlReader *reader, ByteBuffer *text)
{
	Scanner *scanner = &reader->scanner;

	if (reader->is_in_tag)
	{
		scan_spaces(scanner);
		reader->is_in_tag = false;
		reader->name.size = 0;
		if (scan_string(scanner, "/>"))
			return XML_END;
		reader->is_in_tag = !scan_byte(scanner, '>');
		if (reader->is_in_tag)
			return read_attribute(reader, text) ? XML_ATTRIBUTE : XML_INVALID;
	}
	for (;;)
	{
		ByteSpan content = scan_while(scanner, is_text_byte);
		Scanner trimmed = scanner_of_trimmed(content);

		if (!scan_done(&trimmed))
			return unescape(scan_rest(&trimmed), text) ? XML_TEXT : XML_INVALID;
		if (!scan_byte(scanner, '<'))
			return XML_DONE;

		XmlToken token = read_markup(reader, text);

		if (token != XML_DONE)
			return token;
	}
}
