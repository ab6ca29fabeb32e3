/*
 * stored.c - the host's stored functions. Each is a let that is fetched when its name is met.
 *
 * Its text is appended to the query's, so that positions and errors work as anywhere else.
 */
#include "compiler/bind/builtin.h"
#include "compiler/operators/operators.h"
#include "compiler/syntax/literal.h"
#include "compiler/tooling.h"

typedef struct Rename
{
	TableName from;
	TableName to;
} Rename;

typedef struct StoredFunction
{
	Inclusion inclusion;
	const KqlFunction *stored;
	const Node *lambda;
	Vec renames; /* Rename, oldest first */
	KqlFunctionParts parts;
} StoredFunction;

static TableName
read_table_name(Parser *parser, const char *own_schema)
{
	const char *first = parser_name(parser);

	return parser_accept(parser, ".") ? (TableName){first, parser_name(parser)}
									  : (TableName){own_schema, first};
}

/* definition: lambda ("folder" string)? ("renamed" table "to" table)* */
static void
read_definition(Parser *parser, StoredFunction *function)
{
	Compiler *compiler = parser->compiler;
	const Token *first = parser->token;
	Parser head = *parser;

	function->lambda = parser_lambda(parser);
	parser_parameters(&head, true);
	function->parts = (KqlFunctionParts){parser_text_since(&head, first),
										 parser_text_since(parser, head.token), ""};
	if (parser_accept(parser, "folder") && parser_at_string(parser))
		function->parts.folder = literal_accept(parser)->text;
	while (parser->token->kind != TOKEN_END)
	{
		Rename *rename = COMPILER_NEW(compiler, Rename);

		parser_expect(parser, "renamed");
		rename->from = read_table_name(parser, function->stored->schema);
		parser_expect(parser, "to");
		rename->to = read_table_name(parser, function->stored->schema);
		vec_push(compiler, &function->renames, rename);
	}
}

static const StoredFunction *
include_function(Compiler *compiler, const KqlFunction *stored)
{
	VEC_EACH (const StoredFunction, known, compiler->inclusions)
		if (same_text(known->stored->name, stored->name) &&
			same_text(known->stored->schema, stored->schema))
			return known;

	StoredFunction *function = COMPILER_NEW(compiler, StoredFunction);

	function->stored = stored;
	compiler_include(compiler, &function->inclusion, stored->name, stored->definition);

	Parser parser = {compiler, lex_from(compiler, function->inclusion.start), operators_read_stage};

	read_definition(&parser, function);
	return function;
}

/* The first let of a stored function's scope says which function that is. */
static const Let *
origin_of(Scope scope)
{
	const Let *let = scope.lets;

	if (scope.compiler->inclusions.count == 0)
		return NULL;
	while (let != NULL && let->earlier != NULL)
		let = let->earlier;
	return let != NULL && let->function != NULL ? let : NULL;
}

bool
kql_name_is_built_in(const char *name)
{
	return builtin_find(name) != NULL ||
		   word_is_listed(name, "table materialize materialized_view database cluster");
}

const Let *
scope_find_stored(Scope scope, const char *name)
{
	Compiler *compiler = scope.compiler;
	const KqlCatalog *catalog = compiler->catalog;

	if (catalog == NULL || catalog->find_function == NULL || kql_name_is_built_in(name))
		return NULL;

	const Let *caller = origin_of(scope);
	const KqlFunction *stored = NULL;

	if (caller != NULL)
		stored = catalog->find_function(catalog->context, caller->function->stored->schema, name,
										compiler->arena);
	if (stored == NULL)
		stored = catalog->find_function(catalog->context, NULL, name, compiler->arena);
	if (stored == NULL)
		return NULL;

	Let *lets = ARENA_ZEROS(compiler->arena, Let, 2);
	const StoredFunction *function = include_function(compiler, stored);

	compiler_spend(compiler, 1 + compiler->inclusions.count / 32);
	for (const Let *outer = caller; outer != NULL; outer = outer->home)
		if (outer->function == function)
			compiler_fail(compiler, KQL_ERROR_UNKNOWN_FUNCTION, compiler->position,
						  "the function '%s' calls itself", name);
	lets[0] = (Let){"", .function = function, .home = caller};
	lets[1] = (Let){name, .value = function->lambda, .home = &lets[0]};
	return &lets[1];
}

/* A schema of NULL matches any. Returns NULL unless the table has been renamed and still exists. */
static const KqlTable *
follow_renames(Compiler *compiler, const StoredFunction *function, TableName name)
{
	bool was_renamed = false;

	VEC_EACH (const Rename, rename, function->renames)
		if (same_text(rename->from.name, name.name) &&
			(name.schema == NULL || same_text(rename->from.schema, name.schema)))
		{
			name = rename->to;
			was_renamed = true;
		}
	return was_renamed ? table_find_exactly(compiler, name.schema, name.name) : NULL;
}

static const KqlTable *
find_from_function(Compiler *compiler, const StoredFunction *function, TableName wanted)
{
	TableName nearest = {wanted.schema != NULL ? wanted.schema : function->stored->schema,
						 wanted.name};
	const KqlTable *table = follow_renames(compiler, function, nearest);

	if (table == NULL)
		table = table_find_exactly(compiler, nearest.schema, nearest.name);
	if (table == NULL && wanted.schema == NULL)
		table = table_find_exactly(compiler, NULL, wanted.name);
	return table == NULL && wanted.schema == NULL ? follow_renames(compiler, function, wanted)
												  : table;
}

const KqlTable *
scope_find_table(Scope scope, TableName wanted)
{
	Compiler *compiler = scope.compiler;
	const Let *origin = origin_of(scope);
	const KqlTable *table = NULL;

	if (origin != NULL)
		table = find_from_function(compiler, origin->function, wanted);
	if (origin != NULL && table == NULL)
		table = find_from_function(compiler, origin->function,
								   (TableName){wanted.schema, name_folded(compiler, wanted.name)});
	return table != NULL ? table : table_find(compiler, wanted.schema, wanted.name);
}

typedef struct PartsRequest
{
	const KqlFunction *function;
	KqlFunctionParts *parts;
} PartsRequest;

static void
find_parts(Compiler *compiler, void *context)
{
	PartsRequest *request = context;

	*request->parts = include_function(compiler, request->function)->parts;
}

bool
kql_function_parts(const KqlFunction *function, Arena *arena, KqlFunctionParts *parts,
				   KqlError *error)
{
	return compiler_run(span_of_string(function->name), NULL, arena, error, find_parts,
						&(PartsRequest){function, parts});
}

#define TRIAL_TEXT "1"

typedef struct Trial
{
	const KqlFunction *function;
	bool has_arguments;
} Trial;

static void
bind_trial_call(Compiler *compiler, void *context)
{
	Trial *trial = context;
	const StoredFunction *function = include_function(compiler, trial->function);
	Let origin = {"", .function = function};
	Let let = {trial->function->name, .value = function->lambda, .home = &origin};
	Node call = {NODE_CALL, .name = let.name};
	Scope scope = {compiler};

	VEC_EACH (const Parameter, parameter, function->lambda->lambda->parameters)
	{
		Constant value = {parameter->type, parameter->type == TYPE_GUID, 1, 1, TRIAL_TEXT};
		Node argument = {NODE_LITERAL,
						 .literal = arena_copy(compiler->arena, &value, sizeof value)};

		if (parameter->type == TYPE_NONE)
			return;
		vec_push(compiler, &call.operands, arena_copy(compiler->arena, &argument, sizeof argument));
		trial->has_arguments = true;
	}
	if (let_is_tabular(scope, &let))
		let_bind_tabular(scope, &let, &call, NULL);
	else
		let_bind_scalar(scope, &let, &call);
}

bool
kql_check_function(const KqlFunction *function, const KqlCatalog *catalog, Arena *arena,
				   KqlError *error)
{
	Trial trial = {function};

	if (compiler_run(span_of_string(function->name), catalog, arena, error, bind_trial_call,
					 &trial))
		return true;

	/* Other faults may come from the made-up arguments. */
	return trial.has_arguments &&
		   (strstr(error->message, "'" TRIAL_TEXT "'") != NULL ||
			(error->kind != KQL_ERROR_UNKNOWN_TABLE && error->kind != KQL_ERROR_UNKNOWN_COLUMN &&
			 error->kind != KQL_ERROR_UNKNOWN_FUNCTION));
}
