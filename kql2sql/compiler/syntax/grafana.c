#include "compiler/syntax/grafana.h"

#include "compiler/syntax/literal.h"
#include "core/time/datetime.h"

#define MAX_CAPTURES 4
#define TIME_GROUP "floor ( extract ( epoch from $c ) / $n ) * $="

/*
 * In the SQL, $c takes a column, $n a number, $= the divisor again, $s a string and $t
 * the name "time". In the KQL, $0 is the first of what they took, and $0s that number as seconds.
 */
typedef struct Macro
{
	const char *sql;
	const char *kql;
} Macro;

/* Of those that fit, the first is taken. A bin of whole microseconds is a time for any driver. */
static const Macro macros[] = {
	{"$c BETWEEN $s AND $s", "$0 between ( $1 .. $2 )"},
	{"$c >= $n AND $c <= $n", "$0 >= $1 and $2 <= $3"},
	{TIME_GROUP " AS $t", "time = bin_at ( $0 , $1s , $epoch )"},
	{TIME_GROUP, "bin_at ( $0 , $1s , $epoch )"},
	{"extract ( epoch from $c ) as $t", "time = bin ( $0 , $microsecond )"},
	{"$c AS $t", "time = bin ( $0 , $microsecond )"},
};

typedef struct Capture
{
	const Token *token;
	bool is_column;
} Capture;

static bool
has_type(const Token *token, KqlType type)
{
	return token->literal != NULL && token->literal->type == type && !token->literal->is_null;
}

static double
number_in(const Token *token)
{
	return has_type(token, TYPE_REAL) ? token->literal->real : (double) token->literal->integer;
}

static bool
is_word(ByteSpan word, const char *text)
{
	return span_equals(word, span_of_string(text));
}

static ByteSpan
take_word(const char **words)
{
	ByteSpan word = span_of(*words, strcspn(*words, " "));

	*words += word.size + ((*words)[word.size] == ' ');
	return word;
}

/* How many tokens the word takes; 0 if they do not fit. A column may be quoted as in SQL. */
static int
match_word(ByteSpan word, const Token *token)
{
	if (is_word(word, "$c") && same_text(token->text, "["))
		return has_type(token + 1, TYPE_STRING) && same_text(token[2].text, "]") ? 3 : 0;
	if (is_word(word, "$c"))
		return token->kind == TOKEN_WORD || has_type(token, TYPE_STRING);
	if (is_word(word, "$n"))
		return has_type(token, TYPE_LONG) || has_type(token, TYPE_REAL);
	if (is_word(word, "$="))
		return match_word(span_of_string("$n"), token) && number_in(token) == number_in(token - 3);
	if (is_word(word, "$s"))
		return has_type(token, TYPE_STRING);
	if (is_word(word, "$t"))
		return has_type(token, TYPE_STRING) && same_text(token->literal->text, "time");
	return is_word(word, token->text);
}

/* The token after the macro, or NULL. */
static const Token *
match_macro(const Macro *macro, const Token *token, Capture *captures)
{
	for (const char *words = macro->sql; *words != '\0';)
	{
		ByteSpan word = take_word(&words);
		int size = match_word(word, token);

		if (size == 0)
			return NULL;
		if (word.data[0] == '$')
			*captures++ = (Capture){size == 3 ? token + 1 : token, is_word(word, "$c")};
		token += size;
	}
	return token;
}

static void
add_token(ByteBuffer *out, Token place, TokenKind kind, const char *text, const Constant *literal)
{
	bytes_append(out, &(Token){kind, place.start, place.end, text, literal}, sizeof(Token));
}

static void
add_capture(ByteBuffer *out, Capture capture)
{
	bool is_quoted_name = capture.is_column && capture.token->kind == TOKEN_LITERAL;

	if (is_quoted_name)
		add_token(out, *capture.token, TOKEN_SYMBOL, "[", NULL);
	bytes_append(out, capture.token, sizeof(Token));
	if (is_quoted_name)
		add_token(out, *capture.token, TOKEN_SYMBOL, "]", NULL);
}

/* Grafana writes 30 days as 2.592e+06. */
static const Constant *
as_seconds(Compiler *compiler, const Token *number)
{
	const char *text = compiler_format(compiler, "%.7fs", number_in(number));

	return literal_from_text(compiler, TYPE_TIMESPAN, text, number->start);
}

static void
add_kql(Compiler *compiler, ByteBuffer *out, const Macro *macro, Token place,
		const Capture *captures)
{
	for (const char *words = macro->kql; *words != '\0';)
	{
		const char *word = compiler_string(compiler, take_word(&words));

		if (word[0] != '$')
			add_token(out, place, word[0] >= 'a' ? TOKEN_WORD : TOKEN_SYMBOL, word, NULL);
		else if (same_text(word, "$epoch"))
			add_token(out, place, TOKEN_LITERAL, "",
					  constant_of_integer(compiler, TYPE_DATETIME, DATETIME_UNIX_EPOCH));
		else if (same_text(word, "$microsecond"))
			add_token(out, place, TOKEN_LITERAL, "",
					  constant_of_integer(compiler, TYPE_TIMESPAN, TICKS_PER_MICROSECOND));
		else if (word[2] == 's')
			add_token(out, place, TOKEN_LITERAL, "",
					  as_seconds(compiler, captures[word[1] - '0'].token));
		else
			add_capture(out, captures[word[1] - '0']);
	}
}

/* Adds the macro that starts at the token, or else the token. Returns the next. */
static const Token *
rewrite_next(Compiler *compiler, ByteBuffer *out, const Token *token)
{
	for (size_t i = 0; i < sizeof macros / sizeof *macros; i++)
	{
		Capture captures[MAX_CAPTURES];
		const Token *next = match_macro(&macros[i], token, captures);

		if (next == NULL)
			continue;
		add_kql(compiler, out, &macros[i], *token, captures);
		return next;
	}
	bytes_append(out, token, sizeof *token);
	return token + 1;
}

static bool
may_have_macro(const Token *token)
{
	for (; token->kind != TOKEN_END; token++)
		if (same_text(token->text, "AND") || same_text(token->text, "AS") ||
			same_text(token->text, "epoch"))
			return true;
	return false;
}

const Token *
grafana_rewrite(Compiler *compiler, const Token *tokens)
{
	if (!may_have_macro(tokens))
		return tokens;

	ByteBuffer out = compiler_buffer(compiler);

	while (tokens->kind != TOKEN_END)
		tokens = rewrite_next(compiler, &out, tokens);
	bytes_append(&out, tokens, sizeof *tokens);
	return (const Token *) out.data;
}
