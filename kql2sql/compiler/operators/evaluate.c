/*
 * evaluate plugin(argument, ...) [: (* | name: type, ...)]
 *
 * Without that schema a plugin's columns depend on the data, so the host runs a query for them.
 */
#include "compiler/operators/operators.h"

/* bag_unpack asks for a text for each type of each key. */
#define MAX_PLUGIN_TEXTS (5 * KQL_MAX_COLUMNS)

typedef struct Plugin
{
	const char *name;
	Select *(*bind)(Scope scope, const Node *call, Vec schema, Select *input);
	bool starts_with_column;
} Plugin;

static const Plugin plugins[] = {
	{"bag_unpack", plugin_bag_unpack, true},
	{"ipv4_lookup", plugin_ipv4_lookup, false},
	{"pivot", plugin_pivot, true},
	{"rolling_percentile", plugin_rolling_percentile, true},
	{0},
};

typedef struct Evaluate
{
	const Plugin *plugin;
	const Node *call;
	Vec schema;
} Evaluate;

static const void *
parse_stage(Parser *parser)
{
	Evaluate *evaluate = COMPILER_NEW(parser->compiler, Evaluate);

	if (parser->token->kind != TOKEN_WORD || !parser_at_name_before(parser, "("))
		parser_fail_expected(parser, "a call of a plugin");
	evaluate->plugin = plugins;
	while (evaluate->plugin->name != NULL &&
		   !same_text(evaluate->plugin->name, parser->token->text))
		evaluate->plugin++;
	if (evaluate->plugin->name == NULL)
		compiler_refuse(parser->compiler, parser->token->start, "the plugin '%s'",
						parser->token->text);
	evaluate->call = parser_primary(parser);
	if (evaluate->plugin->starts_with_column &&
		(evaluate->call->operands.count == 0 || node_operand(evaluate->call, 0)->kind != NODE_NAME))
		compiler_fail(parser->compiler, KQL_ERROR_SYNTAX, evaluate->call->position,
					  "the first argument of '%s' must be a column", evaluate->call->name);
	if (parser_accept(parser, ":"))
	{
		parser_expect(parser, "(");
		do
			vec_push(parser->compiler, &evaluate->schema,
					 parser_accept(parser, "*") ? NULL : parser_declaration(parser));
		while (parser_accept(parser, ","));
		parser_expect(parser, ")");
	}
	return evaluate;
}

void
plugin_require(Compiler *compiler, const Node *call, bool holds, const char *what)
{
	if (!holds)
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position, "'%s' takes %s", call->name, what);
}

const Column *
plugin_column(Compiler *compiler, const Node *call, int argument, const Select *select)
{
	const Node *node = node_operand(call, argument);

	if (node->kind != NODE_NAME)
		compiler_fail(compiler, KQL_ERROR_TYPE, node->position, "expected the name of a column");
	return select->columns
		.items[columns_require(compiler, select->columns, node->name, node->position)];
}

Vec
plugin_distinct_texts(Compiler *compiler, Select *select, Scalar *text)
{
	const KqlCatalog *catalog = compiler->catalog;
	Position position = compiler->position;
	Vec texts = {0};

	compiler_hint(compiler, "List the columns after the call, as in : (Name:string, Count:long).");
	if (catalog->query_texts == NULL || compiler->lateral_depth > 0)
		compiler_fail(compiler, KQL_ERROR_UNSUPPORTED, position,
					  "the plugin's columns depend on the data, which cannot be read %s",
					  compiler->lateral_depth > 0 ? "inside mv-apply" : "without a server");
	compiler_hint(compiler, NULL);

	/* A let can repeat this, and each time costs a scan. */
	compiler_spend(compiler, 5000);
	select->ordinals = (Vec){0};
	text = select_group_by(compiler, select, text);
	select_group(compiler, select);
	select->columns = VEC_OF(compiler, column_new(compiler, "text", text));
	select_sort(compiler, select, text, false, false);
	select_limit(select, MAX_PLUGIN_TEXTS + 1);
	select_finish(compiler, select);
	plan_prune(compiler, select);
	for (const char *const *at =
			 catalog->query_texts(catalog->context, plan_emit(compiler, select), compiler->arena);
		 *at != NULL; at++)
		vec_push(compiler, &texts, *at);
	compiler->position = position;
	if (texts.count > MAX_PLUGIN_TEXTS)
		compiler_fail(compiler, KQL_ERROR_LIMIT, position, "there are more than %d columns",
					  KQL_MAX_COLUMNS);
	return texts;
}

static Select *
bind_stage(Scope scope, const void *syntax, Select *input)
{
	const Evaluate *evaluate = syntax;

	return evaluate->plugin->bind(scope, evaluate->call, evaluate->schema,
								  select_open_ungrouped(scope.compiler, input));
}

const TabularOperator evaluate_operator = {"evaluate", parse_stage, bind_stage};
