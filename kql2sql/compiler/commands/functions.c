#include "compiler/commands/functions.h"

#include "compiler/bind/binder.h"
#include "compiler/syntax/literal.h"

void
read_function_name(Parser *parser, Vec *arguments)
{
	vec_push(parser->compiler, arguments, scalar_string(parser->compiler, parser_name(parser)));
}

typedef struct FunctionProperties
{
	const char *docstring;
	const char *folder; /* as it is spelled after the body */
	bool is_checked;
} FunctionProperties;

static void
read_function_property(Parser *parser, FunctionProperties *properties)
{
	Position position = parser->token->start;
	const char *name = name_folded(parser->compiler, parser_name(parser));

	parser_expect(parser, "=");

	const Token *first = parser->token;
	bool is_string = parser_at_string(parser);
	const char *value = parser_setting_value(parser);
	bool is_true = same_text(name_folded(parser->compiler, value), "true");

	if (same_text(name, "docstring"))
		properties->docstring = value;
	else if (same_text(name, "folder") && is_string)
		properties->folder =
			compiler_format(parser->compiler, "\nfolder %s", parser_text_since(parser, first));
	else if (same_text(name, "skipvalidation"))
		properties->is_checked = !is_true;
	else if (!same_text(name, "view") || is_true)
		compiler_refuse(parser->compiler, position, "the property %s = %s", name, value);
}

/* function: ("with" "(" name "=" value, ... ")")? name lambda */
static void
read_function(Parser *parser, Vec *arguments, const char *mode)
{
	Compiler *compiler = parser->compiler;
	FunctionProperties properties = {"", "", true};

	if (parser_accept(parser, "with"))
	{
		parser_expect(parser, "(");
		do
			read_function_property(parser, &properties);
		while (parser_accept(parser, ","));
		parser_expect(parser, ")");
	}
	read_function_name(parser, arguments);

	const Token *first = parser->token;

	if (!parser_at(parser, "("))
		parser_fail_expected(parser, "'('");
	parser_lambda(parser);
	vec_push_all(compiler, arguments,
				 VEC_OF(compiler,
						scalar_string(compiler, compiler_format(compiler, "%s%s",
																parser_text_since(parser, first),
																properties.folder)),
						scalar_string(compiler, properties.docstring),
						scalar_integer(compiler, TYPE_BOOL, properties.is_checked),
						scalar_string(compiler, mode)));
}

void
read_new_function(Parser *parser, Vec *arguments)
{
	read_function(parser, arguments, parser_accept(parser, "ifnotexists") ? "keep" : "create");
}

void
read_altered_function(Parser *parser, Vec *arguments)
{
	read_function(parser, arguments, "alter");
}

void
read_any_function(Parser *parser, Vec *arguments)
{
	read_function(parser, arguments, "replace");
}
