#include "compiler/syntax/lexer.h"

#include <utf8proc.h>

#include "compiler/syntax/grafana.h"
#include "compiler/syntax/literal.h"
#include "core/text/scanner.h"

typedef struct Lexer
{
	Compiler *compiler;
	const char *text; /* ends with a NUL, and has no other */
	const char *at;
} Lexer;

static Position
position_of(const Lexer *lexer, const char *at)
{
	return at - lexer->text;
}

static bool
is_word_start(char c)
{
	return ascii_is_letter(c) || c == '_';
}

static int
decode(const char *at, int32_t *character)
{
	return utf8proc_iterate((const uint8_t *) at, -1, character);
}

/* The size of the letter, digit or underscore at `at`, or 0. */
static int
word_character_size(const char *at)
{
	if ((uint8_t) *at < 0x80)
		return is_word_start(*at) || ascii_is_digit(*at);

	int32_t character;
	int size = decode(at, &character);
	utf8proc_category_t category = utf8proc_category(character);

	return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND ? size : 0;
}

static const char *
word_end(const char *at)
{
	for (int size; (size = word_character_size(at)) > 0;)
		at += size;
	return at;
}

static void
skip_blanks(Lexer *lexer)
{
	for (;;)
	{
		int32_t character;

		lexer->at += strspn(lexer->at, " \t\r\n\f\v");
		if (lexer->at[0] == '/' && lexer->at[1] == '/')
		{
			lexer->at += strcspn(lexer->at, "\r\n");
			continue;
		}

		/* Text pasted from a page brings no-break and zero-width spaces; editors add a byte order
		 * mark. */
		int size = decode(lexer->at, &character);

		if (character < 0x80 || (character != 0xFEFF && character != 0x200B &&
								 utf8proc_category(character) != UTF8PROC_CATEGORY_ZS))
			return;
		lexer->at += size;
	}
}

static int32_t
lex_hex_digits(Lexer *lexer, int count, Position escape)
{
	uint32_t value = 0;

	for (int i = 0; i < count; i++, lexer->at++)
	{
		char c = *lexer->at;

		if (!ascii_is_hex_digit(c))
			compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, escape,
						  "this escape needs %d hexadecimal digits", count);
		value = value * 16 + hex_digit_value(c);
	}
	return (int32_t) value;
}

static void
lex_escape(Lexer *lexer, ByteBuffer *out)
{
	static const char letters[] = "\\\"'nrtabfv";
	static const char meanings[] = "\\\"'\n\r\t\a\b\f\v";
	Position start = position_of(lexer, lexer->at);
	char letter = lexer->at[1];

	if (letter == '\0' || (!strchr(letters, letter) && !strchr("uUx", letter)))
	{
		compiler_hint(lexer->compiler, "Double the backslash, or write the string as @\"...\".");
		compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, start, "unknown escape in a string");
	}
	lexer->at += 2;
	if (strchr(letters, letter))
	{
		bytes_append(out, meanings + (strchr(letters, letter) - letters), 1);
		return;
	}

	int32_t character = lex_hex_digits(lexer, letter == 'x' ? 2 : letter == 'u' ? 4 : 8, start);

	if (character >= 0xD800 && character < 0xDC00 && strncmp(lexer->at, "\\u", 2) == 0)
	{
		lexer->at += 2;
		int32_t low = lex_hex_digits(lexer, 4, start);

		if (low >= 0xDC00 && low < 0xE000)
			character = 0x10000 + ((character - 0xD800) << 10) + (low - 0xDC00);
	}
	if (character <= 0 || !utf8proc_codepoint_valid(character))
		compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, start,
					  "PostgreSQL's text cannot hold this character");
	out->size += utf8proc_encode_char(character, bytes_reserve(out, 4));
}

static bool
starts_string(const char *at)
{
	at += *at == 'h' || *at == 'H';
	if (strncmp(at, "```", 3) == 0)
		return true;
	at += *at == '@';
	return *at == '"' || *at == '\'';
}

static void
lex_string_piece(Lexer *lexer, ByteBuffer *out)
{
	Position start = position_of(lexer, lexer->at);

	if (*lexer->at == 'h' || *lexer->at == 'H')
	{
		lexer->compiler->has_secrets = true;
		lexer->at++;
	}
	if (*lexer->at == '`')
	{
		const char *end = strstr(lexer->at + 3, "```");

		if (end == NULL)
			compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, start, "this string is not closed");
		bytes_append(out, lexer->at + 3, end - (lexer->at + 3));
		lexer->at = end + 3;
		return;
	}

	bool is_verbatim = *lexer->at == '@';
	char quote = lexer->at[is_verbatim];

	for (lexer->at += is_verbatim + 1;;)
	{
		char c = *lexer->at;

		if (c == '\0' || c == '\n')
			compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, start, "this string is not closed");
		if (c == '\\' && !is_verbatim)
		{
			lex_escape(lexer, out);
			continue;
		}
		lexer->at++;
		if (c == quote && !(is_verbatim && *lexer->at == quote))
			return;
		lexer->at += c == quote;
		bytes_append(out, &c, 1);
	}
}

/* Adjacent strings are one. */
static const Constant *
lex_string(Lexer *lexer, ByteBuffer *scratch)
{
	const char *end;

	scratch->size = 0;
	do
	{
		lex_string_piece(lexer, scratch);
		end = lexer->at;
		skip_blanks(lexer);
	} while (starts_string(lexer->at));
	lexer->at = end;
	return constant_of_text(lexer->compiler, TYPE_STRING,
							compiler_string(lexer->compiler, bytes_span(scratch)));
}

static const char *
digits_end(const char *at)
{
	while (ascii_is_digit(*at))
		at++;
	return at;
}

/* A word that starts with digits and is no number, such as 5xx, is a name. */
static void
lex_number(Lexer *lexer, Token *token)
{
	const char *start = lexer->at;
	const char *at = digits_end(start);
	KqlType type = TYPE_LONG;

	if (at[0] == '.' && at[1] != '.')
	{
		type = TYPE_REAL;
		at = digits_end(at + 1);
	}
	if ((at[0] | 0x20) == 'e' && ascii_is_digit(at[1 + (at[1] == '+' || at[1] == '-')]))
	{
		type = TYPE_REAL;
		at = digits_end(at + 2);
	}
	lexer->at = word_end(at);
	if (lexer->at != at && !(at == start + 1 && (*at | 0x20) == 'x'))
		type = TYPE_TIMESPAN;

	const char *text = compiler_string(lexer->compiler, span_of(start, lexer->at - start));

	if (lexer->at != at && lexer->at == word_end(start) && strncmp(text, "0x", 2) != 0 &&
		!literal_is_valid(lexer->compiler, type, text))
	{
		token->kind = TOKEN_WORD;
		token->text = text;
	}
	else
		token->literal = literal_from_text(lexer->compiler, type, text, token->start);
}

/* datetime(2024-05-09) and its kin hold text that is not made of tokens. */
static const Constant *
lex_typed_literal(Lexer *lexer, const char *word, Position start)
{
	const char *open = lexer->at + strspn(lexer->at, " \t");
	KqlType type = *open == '(' ? type_named(word) : TYPE_NONE;

	if (type == TYPE_NONE || type == TYPE_DYNAMIC || type == TYPE_STRING)
		return NULL;

	const char *first = open + 1 + strspn(open + 1, " \t\r\n");
	const char *end = strchr(first, ')');

	if (end == NULL)
		compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, start, "%s( is not closed", word);
	lexer->at = end + 1;
	while (end > first && strchr(" \t\r\n", end[-1]))
		end--;
	if (end - first >= 2 && (*first == '"' || *first == '\'') && end[-1] == *first)
	{
		first++;
		end--;
	}
	return literal_from_text(lexer->compiler, type,
							 compiler_string(lexer->compiler, span_of(first, end - first)), start);
}

static void
lex_word(Lexer *lexer, Token *token)
{
	const char *start = lexer->at;

	lexer->at = word_end(start + (*start == '!' || *start == '$'));
	if (*lexer->at == '~' && lexer->at - start >= 2 && strncmp(lexer->at - 2, "in", 2) == 0)
		lexer->at++;

	const char *word = compiler_string(lexer->compiler, span_of(start, lexer->at - start));

	token->literal = lex_typed_literal(lexer, word, token->start);
	if (token->literal == NULL)
	{
		token->kind = TOKEN_WORD;
		token->text = word;
	}
}

static const char *
lex_symbol(Lexer *lexer)
{
	static const char *const symbols[] = {"==", "!=", "<>", "<=", ">=", "=~", "!~", "=>", "..", "|",
										  "(",  ")",  ",",  "=",  ".",  ";",  "[",  "]",  "{",  "}",
										  ":",  "<",  ">",  "+",  "-",  "*",  "/",  "%"};
	Position position = position_of(lexer, lexer->at);

	for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
		if (symbols[i][0] == lexer->at[0] &&
			(symbols[i][1] == '\0' || symbols[i][1] == lexer->at[1]))
		{
			lexer->at += strlen(symbols[i]);
			return symbols[i];
		}

	int32_t character;
	int size = decode(lexer->at, &character);

	if (character >= 0x2018 && character <= 0x201F)
	{
		compiler_hint(lexer->compiler, "Use straight quotes, ' or \".");
		compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, position, "unexpected curly quote %.*s",
					  size, lexer->at);
	}
	if (character > ' ' && character < 0x7F)
		compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, position, "unexpected character '%c'",
					  character);
	compiler_fail(lexer->compiler, KQL_ERROR_SYNTAX, position, "unexpected character U+%04X",
				  character);
}

const Token *
lex_query(Compiler *compiler)
{
	return lex_from(compiler, 0);
}

const Token *
lex_from(Compiler *compiler, Position start)
{
	const char *text = compiler_string(compiler, compiler->text);
	Lexer lexer = {compiler, text, text + start};
	ByteBuffer tokens = compiler_buffer(compiler);
	ByteBuffer scratch = compiler_buffer(compiler);

	for (;;)
	{
		skip_blanks(&lexer);

		const char *at = lexer.at;
		Token token = {.kind = TOKEN_LITERAL, .start = position_of(&lexer, at), .text = ""};

		if (*at == '\0')
			token.kind = TOKEN_END;
		else if (starts_string(at))
			token.literal = lex_string(&lexer, &scratch);
		else if (ascii_is_digit(*at))
			lex_number(&lexer, &token);
		else if (word_character_size(at) > 0 ||
				 ((*at == '!' || *at == '$') && is_word_start(at[1])))
			lex_word(&lexer, &token);
		else
		{
			token.kind = TOKEN_SYMBOL;
			token.text = lex_symbol(&lexer);
		}
		token.end = position_of(&lexer, lexer.at);
		bytes_append(&tokens, &token, sizeof token);
		if (token.kind == TOKEN_END)
			return grafana_rewrite(compiler, (const Token *) tokens.data);
	}
}
