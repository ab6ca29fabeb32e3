/*
 * commands.c - to add a command, add its row here and its function in src/query/commands/.
 */
#include "compiler/commands/commands.h"

#include "compiler/bind/binder.h"
#include "compiler/commands/functions.h"
#include "compiler/commands/policies.h"
#include "compiler/commands/views.h"
#include "compiler/syntax/literal.h"

/* Reads one part of a command, and adds the Scalars that it gives to the function. */
typedef void (*PartReader)(Parser *parser, Vec *arguments);

typedef struct Command
{
	const char *words; /* after the dot; <name> is a part, of those below */
	const char *function;
	int column_count;
	bool has_effects;
} Command;

/* Of those that fit, the first is taken. */
static const Command commands[] = {
	{"show tables", "show_tables", 4},
	{"show tables details", "show_tables_details", 16},
	{"show table <table> details", "show_table_details", 16},
	{"show table <table> data statistics", "show_data_statistics", 5},
	{"show queries", "show_queries", 15},
	{"show running queries", "show_running_queries", 15},
	{"show database cache query_results", "show_results_cache", 5},
	{"clear database cache query_results", "clear_results_cache", 1, true},
	{"show table <table> schema", "show_columns", 3},
	{"show table <table> cslschema", "show_table", 5},
	{"show table <table>", "show_columns", 3},
	{"create table <table> <columns> <docstring>", "create_table", 5, true},
	{"show table <table> policy retention", "show_retention", 5},
	{"alter table <table> policy retention <retention>", "alter_retention", 5, true},
	{"alter-merge table <table> policy retention <retention-changes>", "alter_retention", 5, true},
	{"delete table <table> policy retention", "delete_retention", 5, true},
	{"show table <table> policy update", "show_update_policy", 5},
	{"alter table <table> policy update <update>", "alter_update_policy", 5, true},
	{"alter-merge table <table> policy update <more-updates>", "alter_update_policy", 5, true},
	{"delete table <table> policy update", "delete_update_policy", 5, true},
	{"show functions", "show_functions", 5},
	{"show function <function>", "show_function", 5},
	{"create function <new-function>", "store_function", 5, true},
	{"alter function <altered-function>", "store_function", 5, true},
	{"create-or-alter function <any-function>", "store_function", 5, true},
	{"drop function <function> <ifexists>", "drop_function", 5, true},
	{"drop table <table> <ifexists>", "drop_table", 4, true},
	{"show materialized-views", "show_materialized_views", 7},
	{"show materialized-view <table>", "show_materialized_view", 7},
	{"create <view-manner> materialized-view <view-properties> <table> on table <table> "
	 "<view-query>",
	 "create_materialized_view", 7, true},
	{"drop materialized-view <table> <ifexists>", "drop_materialized_view", 7, true},
};

static void
add_text(Parser *parser, Vec *arguments, const char *text)
{
	Compiler *compiler = parser->compiler;

	vec_push(compiler, arguments, scalar_string(compiler, text));
}

/* table: (name ".")? name. The schema is "" if it is left to search_path. */
static void
read_table(Parser *parser, Vec *arguments)
{
	const char *first = parser_name(parser);
	bool is_qualified = parser_touches_previous(parser) && parser_accept(parser, ".");

	add_text(parser, arguments, is_qualified ? first : "");
	add_text(parser, arguments, is_qualified ? parser_name(parser) : first);
}

static void
read_columns(Parser *parser, Vec *arguments)
{
	Compiler *compiler = parser->compiler;
	Vec declarations = parser_declarations(parser);
	Vec names = {0};
	Vec types = {0};

	VEC_EACH (const Declaration, declaration, declarations)
	{
		const KqlTypeInfo *type = type_info(declaration->type);

		if (strlen(declaration->name) > SQL_MAX_NAME_BYTES)
			compiler_fail(compiler, KQL_ERROR_LIMIT, declaration->position,
						  "the name of a stored column may have at most %d bytes",
						  SQL_MAX_NAME_BYTES);
		add_text(parser, &names, declaration->name);
		add_text(parser, &types,
				 compiler_format(compiler, "%s.%s", type->catalog_schema, type->catalog_name));
	}
	vec_push(compiler, arguments,
			 SCALAR_SQL(compiler, TYPE_NONE, "ARRAY[{0}]", scalar_list(compiler, ", ", names)));
	vec_push(compiler, arguments,
			 SCALAR_SQL(compiler, TYPE_NONE, "ARRAY[{0}]::pg_catalog.regtype[]",
						scalar_list(compiler, ", ", types)));
}

/* docstring: ("with" "(" "docstring" "=" string ")")? */
static void
read_docstring(Parser *parser, Vec *arguments)
{
	const char *text = "";

	if (parser_accept(parser, "with"))
	{
		parser_expect(parser, "(");
		do
		{
			Position position = parser->token->start;
			const char *property = parser_name(parser);

			if (!same_text(property, "docstring"))
				compiler_refuse(parser->compiler, position, "the property '%s'", property);
			parser_expect(parser, "=");
			if (!parser_at_string(parser))
				parser_fail_expected(parser, "a string");
			text = literal_accept(parser)->text;
		} while (parser_accept(parser, ","));
		parser_expect(parser, ")");
	}
	add_text(parser, arguments, text);
}

static void
read_ifexists(Parser *parser, Vec *arguments)
{
	vec_push(parser->compiler, arguments,
			 scalar_integer(parser->compiler, TYPE_BOOL, parser_accept(parser, "ifexists")));
}

static const struct
{
	const char *name;
	PartReader read;
} parts[] = {
	{"<table>", read_table},
	{"<columns>", read_columns},
	{"<docstring>", read_docstring},
	{"<retention>", read_retention},
	{"<retention-changes>", read_retention_changes},
	{"<update>", read_update_policy},
	{"<more-updates>", read_more_update_policies},
	{"<function>", read_function_name},
	{"<new-function>", read_new_function},
	{"<altered-function>", read_altered_function},
	{"<any-function>", read_any_function},
	{"<ifexists>", read_ifexists},
	{"<view-manner>", read_view_manner},
	{"<view-properties>", read_view_properties},
	{"<view-query>", read_view_query},
};

static bool
read_word(Parser *parser, const char *word, Vec *arguments)
{
	for (size_t i = 0; i < sizeof(parts) / sizeof(parts[0]); i++)
		if (same_text(word, parts[i].name))
		{
			parts[i].read(parser, arguments);
			return true;
		}

	Parser ahead = *parser;

	if (ahead.token->kind != TOKEN_WORD || !same_text(parser_hyphenated_word(&ahead), word))
		return false;
	*parser = ahead;
	return true;
}

static bool
accept_end(Parser *parser)
{
	while (parser_accept(parser, ";"))
		continue;
	return parser->token->kind == TOKEN_END;
}

/* Leaves the parser where the text stops fitting. */
static bool
read_command(Parser *parser, const Command *command, Vec *arguments)
{
	for (const char *at = command->words; *at != '\0'; at += strspn(at, " "))
	{
		size_t size = strcspn(at, " ");

		if (!read_word(parser, compiler_string(parser->compiler, span_of(at, size)), arguments))
			return false;
		at += size;
	}
	return (parser_at(parser, "|") && !command->has_effects) || accept_end(parser);
}

_Noreturn static void
refuse_command(Parser *rest, Position start)
{
	Compiler *compiler = rest->compiler;

	if (parser_at(rest, "|"))
		compiler_refuse(compiler, rest->token->start, "a '|' after this management command");
	if (rest->token->kind == TOKEN_WORD)
		parser_hyphenated_word(rest);
	else if (rest->token->kind != TOKEN_END)
		parser_fail_expected(rest, "the end of the command");
	compiler_hint(compiler, "There are commands for tables, functions, materialized views, the "
							"retention and update policies, queries and the results cache.");
	compiler_refuse(compiler, start, "the management command '%.*s'",
					(int) (rest->token[-1].end - start), compiler->text.data + start);
}

/* The parser is at the '|' after a command. */
static KqlTranslation
translate_pipeline(Parser *parser, const Command *command, const char *arguments)
{
	Compiler *compiler = parser->compiler;
	const KqlCatalog *catalog = compiler->catalog;
	Vec stages = {0};

	if (catalog->describe_command == NULL)
		compiler_fail(compiler, KQL_ERROR_UNSUPPORTED, parser->token->start,
					  "only the server translates a '|' after a management command: use kql_sql()");
	while (parser_accept(parser, "|"))
		vec_push(compiler, &stages, parser->read_stage(parser, false));
	if (!accept_end(parser))
		parser_fail_expected(parser, "'|' or the end of the command");

	Select *select = table_scan(
		compiler, catalog->describe_command(catalog->context, command->function, compiler->arena));

	select->from->arguments = arguments;
	select = bind_stages((Scope){.compiler = compiler}, stages, select);
	select_finish(compiler, select);
	plan_prune(compiler, select);
	return (KqlTranslation){plan_emit(compiler, select), select->outputs.count};
}

static KqlTranslation
translate_call(Parser *rest, const Command *command, Vec arguments)
{
	Compiler *compiler = rest->compiler;
	const char *list = plan_emit_scalar(compiler, scalar_list(compiler, ", ", arguments));

	if (parser_at(rest, "|"))
		return translate_pipeline(rest, command, list);
	return (KqlTranslation){
		.sql = compiler_format(compiler, "SELECT * FROM logs_am.%s(%s)", command->function, list),
		.column_count = command->column_count,
		.has_effects = command->has_effects};
}

KqlTranslation
command_translate(Parser *parser)
{
	Position start = parser->token++->start;
	Parser farthest = *parser;

	for (size_t i = 0; i < sizeof(commands) / sizeof(commands[0]); i++)
	{
		const Command *command = &commands[i];
		Parser attempt = *parser;
		Vec arguments = {0};

		if (read_command(&attempt, command, &arguments))
			return translate_call(&attempt, command, arguments);
		if (attempt.token > farthest.token)
			farthest = attempt;
	}
	refuse_command(&farthest, start);
}
