/*
 * secrets.c - hides the h'...' literals of a query that is shown or stored.
 *
 * The lexer would not do: a secret may stand in a comment, in a query inside a string, or after a
 * typing mistake. So every h before a quote starts one, except at the end of a string like "5 h".
 */
#include "compiler/tooling.h"

#include "core/text/scanner.h"

static bool
is_word_byte(char c)
{
	return ascii_is_digit(c) || ascii_is_letter(c) || c == '_';
}

typedef struct StringLiteral
{
	const char *content; /* NULL if there is no string */
	const char *content_end;
	const char *end;
} StringLiteral;

/* One that is not closed takes the rest of the text. */
static StringLiteral
string_at(const char *at)
{
	if (strncmp(at, "```", 3) == 0)
	{
		const char *close = strstr(at + 3, "```");
		const char *end = close != NULL ? close : at + strlen(at);

		return (StringLiteral){at + 3, end, close != NULL ? close + 3 : end};
	}

	bool is_verbatim = *at == '@';

	at += is_verbatim;

	/* Inside a string, such as a policy's JSON, the quotes of a literal are escaped. */
	size_t escapes = strspn(at, "\\");
	char quote = at[escapes];
	const char *content = at + escapes + 1;

	if (quote != '\'' && quote != '"')
		return (StringLiteral){0};
	for (at = content; *at != '\0'; at++)
	{
		size_t run = strspn(at, "\\");

		if (escapes > 0 && run == escapes && at[run] == quote)
			return (StringLiteral){content, at, at + run + 1};
		at += run;
		if (*at == '\0')
			break;
		if (*at != quote || escapes > 0 || (!is_verbatim && run % 2 == 1))
			continue;
		if (!is_verbatim || at[1] != quote)
			return (StringLiteral){content, at, at + 1};
		at++;
	}
	return (StringLiteral){content, at, at};
}

/* Whether the quote closes the string, and what follows could follow a string. */
static bool
is_clean_close(const char *quote, StringLiteral string)
{
	return quote == string.content_end && strchr(" \t\r\n,;:|)]}", *string.end) != NULL;
}

/* A comment counts as a string without content, so that its quotes open none. */
static StringLiteral
string_or_comment_at(const char *at)
{
	if (at[0] == '/' && at[1] == '/')
		return (StringLiteral){at, at, at + strcspn(at, "\r\n")};
	return strchr("'\"@`", *at) != NULL ? string_at(at) : (StringLiteral){0};
}

bool
kql_mask_secrets(char *text)
{
	StringLiteral plain = {text, text, text}; /* the last that the lexer would find */
	const char *hidden_from = text;
	const char *hidden_to = text;
	char *out = text;
	bool is_in_word = false;
	bool has_secrets = false;

	/* All that it reads is ahead of what it has written. */
	for (const char *at = text; *at != '\0'; at++)
	{
		char c = *at;
		bool is_hidden = at >= hidden_from && at < hidden_to;
		bool is_token = at >= plain.end;
		StringLiteral found = is_token ? string_or_comment_at(at) : (StringLiteral){0};
		StringLiteral secret = {0};

		if (found.content != NULL)
			plain = found;

		/* What was wrongly taken for a secret must not swallow the start of a real one. */
		if ((c | 0x20) == 'h' && !is_in_word && (is_token || hidden_to - at <= 2) &&
			!is_clean_close(at + 1, plain))
			secret = string_at(at + 1);
		if (secret.content != NULL)
		{
			hidden_from = hidden_to > secret.content ? at : secret.content;
			hidden_to = hidden_to > secret.content_end ? hidden_to : secret.content_end;
			has_secrets = true;
		}
		is_in_word = is_word_byte(c);
		if (!is_hidden || c == '\n')
			*out++ = c;
		else if ((c & 0xc0) != 0x80)
			*out++ = '*';
	}
	*out = '\0';
	return has_secrets;
}
