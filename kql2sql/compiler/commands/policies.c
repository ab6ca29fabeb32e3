#include "compiler/commands/policies.h"

#include "compiler/bind/binder.h"
#include "compiler/syntax/literal.h"

static const struct
{
	const char *option;
	const char *property;
} retention_options[] = {
	{"softdelete", "SoftDeletePeriod"},
	{"maxsize", "MaxSizeInBytes"},
	{"column", "Column"},
	{"recoverability", "Recoverability"},
};

static void
read_policy_text(Parser *parser, Vec *arguments)
{
	if (!parser_at_string(parser))
		parser_fail_expected(parser, "the policy, as a string of JSON");
	vec_push(parser->compiler, arguments,
			 scalar_string(parser->compiler, literal_accept(parser)->text));
}

static bool
read_retention_option(Parser *parser, Vec *pairs)
{
	Compiler *compiler = parser->compiler;

	for (size_t i = 0; i < sizeof(retention_options) / sizeof(retention_options[0]); i++)
	{
		const char *value = parser_option(parser, retention_options[i].option);

		if (value == NULL)
			continue;
		vec_push(compiler, pairs, scalar_string(compiler, retention_options[i].property));
		vec_push(compiler, pairs, scalar_string(compiler, value));
		parser_accept(parser, ",");
		return true;
	}
	return false;
}

/* retention: string | (name "=" value ","?)+ */
static void
read_retention_policy(Parser *parser, Vec *arguments, bool merges)
{
	Compiler *compiler = parser->compiler;
	Vec pairs = {0};

	if (parser_at_string(parser))
		read_policy_text(parser, arguments);
	else
	{
		while (read_retention_option(parser, &pairs))
			continue;
		if (pairs.count == 0 || parser->token->kind == TOKEN_WORD)
			parser_fail_expected(parser, "softdelete = 30d, maxsize = '10GB' or column = NAME");
		vec_push(compiler, arguments,
				 SCALAR_SQL(compiler, TYPE_NONE, "pg_catalog.json_build_object({0})::text",
							scalar_list(compiler, ", ", pairs)));
	}
	vec_push(compiler, arguments, scalar_integer(compiler, TYPE_BOOL, merges));
}

void
read_retention(Parser *parser, Vec *arguments)
{
	read_retention_policy(parser, arguments, false);
}

void
read_retention_changes(Parser *parser, Vec *arguments)
{
	read_retention_policy(parser, arguments, true);
}

void
read_update_policy(Parser *parser, Vec *arguments)
{
	read_policy_text(parser, arguments);
	vec_push(parser->compiler, arguments, scalar_integer(parser->compiler, TYPE_BOOL, false));
}

void
read_more_update_policies(Parser *parser, Vec *arguments)
{
	read_policy_text(parser, arguments);
	vec_push(parser->compiler, arguments, scalar_integer(parser->compiler, TYPE_BOOL, true));
}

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
