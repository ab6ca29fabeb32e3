#include "compiler/commands/views.h"

#include "compiler/bind/binder.h"
#include "compiler/syntax/literal.h"

void
read_view_manner(Parser *parser, Vec *arguments)
{
	parser_accept(parser, "async");
	vec_push(parser->compiler, arguments,
			 scalar_integer(parser->compiler, TYPE_BOOL, parser_accept(parser, "ifnotexists")));
}

static void
read_property(Parser *parser, const char **docstring)
{
	Compiler *compiler = parser->compiler;
	Position position = parser->token->start;
	const char *name = parser_name(parser);

	parser_expect(parser, "=");

	const char *value = parser_setting_value(parser);

	if (same_text(name_folded(compiler, name), "docstring"))
		*docstring = value;
	else if (!same_text(name, "backfill"))
		compiler_refuse(compiler, position, "the property '%s'", name);
	else if (!same_text(name_folded(compiler, value), "true"))
		compiler_fail(compiler, KQL_ERROR_UNSUPPORTED, position,
					  "a materialized view always takes in the rows that its table has already");
}

void
read_view_properties(Parser *parser, Vec *arguments)
{
	const char *docstring = "";

	if (parser_accept(parser, "with"))
	{
		parser_expect(parser, "(");
		do
			read_property(parser, &docstring);
		while (parser_accept(parser, ","));
		parser_expect(parser, ")");
	}
	vec_push(parser->compiler, arguments, scalar_string(parser->compiler, docstring));
}

void
read_view_query(Parser *parser, Vec *arguments)
{
	parser_expect(parser, "{");

	const Token *first = parser->token;

	parser_braced_program(parser);
	vec_push(parser->compiler, arguments,
			 scalar_string(parser->compiler, parser_text_since(parser, first)));
	parser_expect(parser, "}");
}
