/*
 * statement.c - parses statements, and the functions that a let can define.
 */
#include "compiler/syntax/literal.h"
#include "compiler/syntax/parser.h"

/* They steer how Kusto runs a query, or lift a limit that we do not have. */
static const char options_without_effect[] =
	"notruncation truncationmaxsize norequesttimeout servertimeout querytrace "
	"maxmemoryconsumptionperiterator max_memory_consumption_per_query_per_node maxoutputcolumns "
	"query_results_cache_per_shard "
	"query_fanout_nodes_percent query_fanout_threads_percent queryconsistency request_readonly "
	"request_app_name request_description request_user query_log_query_parameters "
	"deferpartialqueryfailures best_effort results_progressive_enabled "
	"push_selection_through_aggregation materialized_view_shuffle_query";

static Program read_statements(Parser *parser, const char *end);

/* columns: "(" ("*" | name ":" type) ("," ...)* ")" */
static Vec
read_required_columns(Parser *parser)
{
	Vec columns = {0};

	do
		if (!parser_accept(parser, "*"))
			vec_push(parser->compiler, &columns, parser_declaration(parser));
	while (parser_accept(parser, ","));
	parser_expect(parser, ")");
	return columns;
}

/* parameters: "(" (name ":" (type ("=" expression)? | columns) ","?)* ")" */
Vec
parser_parameters(Parser *parser, bool allows_tables)
{
	Vec parameters = {0};
	bool has_scalar = false;

	parser_expect(parser, "(");
	while (!parser_accept(parser, ")"))
	{
		Parameter *parameter = COMPILER_NEW(parser->compiler, Parameter);

		if (parameters.count > 0)
			parser_expect(parser, ",");
		parameter->position = parser->token->start;
		parameter->name = parser_name(parser);
		parser_expect(parser, ":");
		if (allows_tables && parser_accept(parser, "("))
		{
			if (has_scalar)
				compiler_fail(parser->compiler, KQL_ERROR_SYNTAX, parameter->position,
							  "the parameters that are tables must come first");
			parameter->columns = read_required_columns(parser);
		}
		else
		{
			has_scalar = true;
			parameter->type = parser_type(parser);
			if (parser_accept(parser, "="))
				parameter->default_value = parser_expression(parser);
		}
		vec_push(parser->compiler, &parameters, parameter);
	}
	return parameters;
}

static bool
at_lambda(const Parser *parser)
{
	Parser ahead = *parser;

	parser_accept(&ahead, "view");
	return parser_accept(&ahead, "(") &&
		   (parser_at(&ahead, ")") || parser_at_name_before(&ahead, ":"));
}

/* lambda: "view"? parameters "{" statements "}" */
const Node *
parser_lambda(Parser *parser)
{
	Node *node = parser_new_node(parser, NODE_LAMBDA, parser->token->start);
	Lambda *lambda = COMPILER_NEW(parser->compiler, Lambda);
	bool saw_window = parser->saw_window;

	compiler_descend(parser->compiler, node->position);
	lambda->is_view = parser_accept(parser, "view");
	lambda->parameters = parser_parameters(parser, true);
	parser_expect(parser, "{");
	lambda->body = read_statements(parser, "}");
	parser_expect(parser, "}");
	compiler_ascend(parser->compiler);
	parser->saw_window = saw_window;
	node->lambda = lambda;
	return node;
}

/* let: "let" name "=" (lambda | pipeline) */
static const Node *
read_let(Parser *parser)
{
	Node *let = parser_new_node(parser, NODE_LET, parser->token->start);

	parser_expect(parser, "let");
	let->name = parser_name(parser);
	parser_expect(parser, "=");
	vec_push(parser->compiler, &let->operands,
			 at_lambda(parser) ? parser_lambda(parser) : parser_pipeline(parser));
	return let;
}

/* declare: "declare" "query_parameters" parameters */
static void
read_query_parameters(Parser *parser, Vec *lets)
{
	parser->token += 2;

	Vec parameters = parser_parameters(parser, false);

	VEC_EACH (const Parameter, parameter, parameters)
	{
		Node *node = parser_new_node(parser, NODE_QUERY_PARAMETER, parameter->position);

		node->name = parameter->name;
		node->parameter = parameter;
		vec_push(parser->compiler, lets, node);
	}
}

static int64_t
read_option_value(Parser *parser, KqlType type, const char *wanted)
{
	parser_expect(parser, "=");

	Position position = parser->token->start;
	const Constant *value = literal_accept(parser);

	if (value == NULL || value->type != type || value->is_null || value->integer < 0)
		compiler_fail(parser->compiler, KQL_ERROR_TYPE, position, "this option takes %s", wanted);
	return value->integer;
}

/* set: "set" word ("=" (name | literal))? */
static void
read_option(Parser *parser)
{
	Position position = (++parser->token)->start;
	const char *name = parser_name(parser);

	if (same_text(name, "query_results_cache_max_age"))
		parser->cache_max_age =
			read_option_value(parser, TYPE_TIMESPAN, "a timespan of 0 or more, such as time(2m)");
	else if (same_text(name, "query_results_cache_force_refresh"))
		parser->refreshes_cache =
			!parser_at(parser, "=") || read_option_value(parser, TYPE_BOOL, "true or false");
	else if (!word_is_listed(name, options_without_effect))
		compiler_refuse(parser->compiler, position, "the option '%s'", name);
	else if (parser_accept(parser, "="))
		parser_setting_value(parser);
}

static void
read_statement(Parser *parser, Program *program)
{
	const Token *token = parser->token;
	const char *keyword = token[1].kind == TOKEN_WORD ? token->text : "";

	if (parser_at(parser, "let"))
		vec_push(parser->compiler, &program->lets, read_let(parser));
	else if (same_text(keyword, "set"))
		read_option(parser);
	else if (same_text(keyword, "declare") && same_text(token[1].text, "query_parameters"))
		read_query_parameters(parser, &program->lets);
	else if (same_text(keyword, "."))
		compiler_refuse(parser->compiler, token->start, "the management command '.%s'",
						token[1].text);
	else if (word_is_listed(keyword, "declare alias restrict"))
		compiler_refuse(parser->compiler, token->start, "the statement '%s %s'", keyword,
						token[1].text);
	else
		program->result = parser_pipeline(parser);
}

static bool
at_end(const Parser *parser, const char *end)
{
	return parser->token->kind == TOKEN_END || (end != NULL && parser_at(parser, end));
}

/* statements: ((let | set | declare) ";")* pipeline ";"? */
static Program
read_statements(Parser *parser, const char *end)
{
	Program program = {0};

	for (;;)
	{
		while (parser_accept(parser, ";"))
			continue;
		if (at_end(parser, end) && program.result != NULL)
			return program;
		if (at_end(parser, end))
			parser_fail_expected(parser, end != NULL ? "an expression" : "a table to query");
		if (program.result != NULL)
			compiler_refuse(parser->compiler, parser->token->start,
							"a statement after the query's result");
		read_statement(parser, &program);
		if (!at_end(parser, end) && !parser_at(parser, ";"))
			parser_fail_expected(parser, program.result == NULL ? "';'"
										 : end != NULL          ? "'|' or '}'"
																: "'|' or the end of the query");
	}
}

Program
parser_program(Parser *parser)
{
	return read_statements(parser, NULL);
}

Program
parser_braced_program(Parser *parser)
{
	return read_statements(parser, "}");
}
