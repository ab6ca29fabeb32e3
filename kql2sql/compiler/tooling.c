#include "compiler/tooling.h"

#include "builtins/families.h"
#include "compiler/operators/operators.h"

typedef struct TableRequest
{
	const char *schema;
	const char *name;
	const KqlTable *table;
	const char **types;
} TableRequest;

typedef struct HeadRequest
{
	const char *operators;
	const char *purpose;
	KqlHead *head;
} HeadRequest;

static void
find_table(Compiler *compiler, void *context)
{
	TableRequest *request = context;

	request->table = table_find(compiler, request->schema, request->name);
}

const KqlTable *
kql_find_table(const KqlCatalog *catalog, const char *schema, const char *name, Arena *arena)
{
	TableRequest request = {schema, name};
	KqlError error;

	compiler_run(span_of_string(""), catalog, arena, &error, find_table, &request);
	return request.table;
}

static void
find_types(Compiler *compiler, void *context)
{
	const TableRequest *request = context;
	const Select *select = table_scan(compiler, request->table);
	const char **type = request->types;

	VEC_EACH (const Column, column, select->columns)
		*type++ = type_name(column->value->type);
}

const char *const *
kql_column_types(const KqlTable *table, Arena *arena)
{
	TableRequest request = {.table = table,
							.types = ARENA_ZEROS(arena, const char *, table->column_count)};
	KqlError error;

	compiler_run(span_of_string(""), NULL, arena, &error, find_types, &request);
	return request.types;
}

static void
read_as_name(Compiler *compiler, void *is_bare)
{
	Parser parser = {compiler, lex_query(compiler), operators_read_stage};
	const Node *node = parser_primary(&parser);

	*(bool *) is_bare = node->kind == NODE_NAME && parser.token->kind == TOKEN_END &&
						span_equals(span_of_string(node->name), compiler->text);
}

const char *
kql_spell_name(const char *name, Arena *arena)
{
	bool is_bare = false;
	KqlError error;

	compiler_run(span_of_string(name), NULL, arena, &error, read_as_name, &is_bare);
	if (is_bare)
		return name;

	char *spelled = arena_alloc(arena, 4 * strlen(name) + sizeof("['']"));
	char *at = stpcpy(spelled, "['");

	for (const uint8_t *byte = (const uint8_t *) name; *byte != '\0'; byte++)
		if (*byte < ' ' || *byte == 0x7f)
		{
			at = stpcpy(at, "\\x");
			*at++ = "01234567"[*byte / 16];
			*at++ = "0123456789abcdef"[*byte % 16];
		}
		else
		{
			at = stpcpy(at, *byte == '\'' || *byte == '\\' ? "\\" : "");
			*at++ = (char) *byte;
		}
	stpcpy(at, "']");
	return spelled;
}

static const char *const *
ended_list(Compiler *compiler, Vec names)
{
	vec_push(compiler, &names, NULL);
	return (const char *const *) names.items;
}

const char *const *
kql_function_names(Arena *arena)
{
	Compiler compiler = {.arena = arena, .steps_left = SIZE_MAX};
	Vec names = {0};

	/* The rest are operators, such as has and +, or are for the compiler's own use. */
	for (const Builtin *const *family = builtin_families; *family != NULL; family++)
		for (const Builtin *builtin = *family; builtin->name != NULL; builtin++)
			if (kql_spell_name(builtin->name, arena) == builtin->name)
				vec_push(&compiler, &names, builtin->name);
	for (int i = 0; builtin_aliases[i][0] != NULL; i++)
		vec_push(&compiler, &names, builtin_aliases[i][0]);
	return ended_list(&compiler, names);
}

const char *const *
kql_operator_names(Arena *arena)
{
	Compiler compiler = {.arena = arena, .steps_left = SIZE_MAX};
	Vec names = {0};

	for (const TabularOperator *const *at = operators_all(); *at != NULL; at++)
		if (!(*at)->makes_rows || (*at)->may_follow_pipe)
			vec_push(&compiler, &names, operator_name(&compiler, *at));
	return ended_list(&compiler, names);
}

static Parser
parser_at_position(Parser start, Position position)
{
	while (start.token->start < position)
		start.token++;
	return start;
}

static void
check_stages(Parser start, const Node *pipeline, const HeadRequest *request)
{
	VEC_EACH (const Stage, stage, pipeline->stages)
	{
		Parser parser = parser_at_position(start, stage->position);
		const char *name = parser_hyphenated_word(&parser);

		if (!word_is_listed(name, request->operators))
			compiler_fail(start.compiler, KQL_ERROR_UNSUPPORTED, stage->position,
						  "%s cannot be used with '%s'", request->purpose, name);
	}
}

/* The last of the first `*count` lets that has this name, or NULL. Leaves its index in `*count`. */
static const Node *
find_let(Vec lets, int *count, const char *name)
{
	for (int i = *count - 1; i >= 0; i--)
		if (same_text(((const Node *) lets.items[i])->name, name))
			return lets.items[*count = i];
	return NULL;
}

static int
count_mentions(Parser parser, const char *name)
{
	int count = 0;

	for (const Token *token = parser.token; token->kind != TOKEN_END; token++)
		count += same_text(token->text, name) ||
				 (token->literal != NULL && token->literal->type == TYPE_STRING &&
				  same_text(token[1].text, "]") && same_text(token->literal->text, name));
	return count;
}

static const Node *
find_head_node(Parser start, const HeadRequest *request)
{
	Parser parser = start;
	Program program = parser_program(&parser);
	const Node *node = program.result;
	int let_count = program.lets.count;

	for (;;)
	{
		const Node *let =
			node->kind == NODE_NAME ? find_let(program.lets, &let_count, node->name) : NULL;

		if (let != NULL && count_mentions(start, let->name) > 2)
			compiler_fail(start.compiler, KQL_ERROR_UNSUPPORTED, node->position,
						  "%s needs '%s' to be used only once", request->purpose, let->name);
		if (node->kind == NODE_PIPELINE)
			check_stages(start, node, request);

		const Node *holder = node->kind == NODE_PIPELINE ? node : let;

		if (holder == NULL || holder->operands.count == 0)
			return node;
		node = node_operand(holder, 0);
	}
}

static void
find_head(Compiler *compiler, void *context)
{
	const HeadRequest *request = context;
	Parser start = {compiler, lex_query(compiler), operators_read_stage};
	const Node *node = find_head_node(start, request);
	const Node *first = node->kind == NODE_INDEX ? node_operand(node, 0) : node;
	KqlHead *head = request->head;

	*head = (KqlHead){.start = first->position};
	if (first->kind == NODE_NAME)
	{
		Parser parser = parser_at_position(start, first->position);
		const char *schema = first != node ? parser_name(&parser) : NULL;

		parser_accept(&parser, ".");
		head->table = table_find(compiler, schema, parser_name(&parser));
		head->end = parser.token[-1].end;
	}
	if (head->table != NULL)
		return;
	compiler_hint(compiler, "Write the table first, as in: App | search \"timeout\"");
	compiler_fail(compiler, KQL_ERROR_UNSUPPORTED, first->position,
				  "%s needs a query that starts with one table", request->purpose);
}

bool
kql_find_head(ByteSpan query, const KqlCatalog *catalog, const char *operators, const char *purpose,
			  Arena *arena, KqlHead *head, KqlError *error)
{
	return compiler_run(query, catalog, arena, error, find_head,
						&(HeadRequest){operators, purpose, head});
}
