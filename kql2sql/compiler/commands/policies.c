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
