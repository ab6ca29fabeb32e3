/*
 * parser.c - pipelines, and the lists that operators share.
 */
#include "compiler/syntax/parser.h"

#define MAX_NAME_BYTES 4096

const Token *
parser_peek(const Parser *parser, int ahead)
{
	const Token *token = parser->token;

	while (ahead-- > 0 && token->kind != TOKEN_END)
		token++;
	return token;
}

static bool
ahead_is(const Parser *parser, int ahead, const char *text)
{
	return same_text(parser_peek(parser, ahead)->text, text);
}

bool
parser_at(const Parser *parser, const char *text)
{
	return same_text(parser->token->text, text);
}

bool
parser_accept(Parser *parser, const char *text)
{
	bool found = parser_at(parser, text);

	parser->token += found;
	return found;
}

void
parser_fail_expected(Parser *parser, const char *what)
{
	Compiler *compiler = parser->compiler;
	const Token *token = parser->token;
	const char *found;

	if (token->kind == TOKEN_END)
		found = "the end of the query";
	else if (token->kind == TOKEN_LITERAL)
		found = compiler_format(compiler, "a literal of type %s", type_name(token->literal->type));
	else
		found = compiler_format(compiler, "'%s'", token->text);
	if (parser_at(parser, "="))
		compiler_hint(compiler, "To compare, write ==.");
	compiler_fail(compiler, KQL_ERROR_SYNTAX, token->start, "expected %s, but found %s", what,
				  found);
}

void
parser_expect(Parser *parser, const char *text)
{
	if (!parser_accept(parser, text))
		parser_fail_expected(parser, compiler_format(parser->compiler, "'%s'", text));
}

bool
parser_touches_previous(const Parser *parser)
{
	return parser->token[-1].end == parser->token->start;
}

const char *
parser_text_since(const Parser *parser, const Token *first)
{
	return compiler_string(parser->compiler,
						   span_part(parser->compiler->text, first->start, parser->token[-1].end));
}

bool
parser_at_stage_end(const Parser *parser)
{
	return parser->token->kind == TOKEN_END || word_is_listed(parser->token->text, "| ; ) }");
}

static bool
is_string(const Token *token)
{
	return token->kind == TOKEN_LITERAL && token->literal->type == TYPE_STRING;
}

bool
parser_at_string(const Parser *parser)
{
	return is_string(parser->token);
}

/* The number of tokens in the name that starts `ahead`, or 0. */
static int
name_size(const Parser *parser, int ahead)
{
	const Token *token = parser_peek(parser, ahead);

	if (token->kind == TOKEN_WORD)
		return token->text[0] != '!';
	if (same_text(token->text, "[") && is_string(token + 1) && same_text(token[2].text, "]"))
		return 3;
	return 0;
}

bool
parser_at_name_before(const Parser *parser, const char *text)
{
	int size = name_size(parser, 0);

	return size > 0 && ahead_is(parser, size, text);
}

bool
parser_at_name(const Parser *parser)
{
	return name_size(parser, 0) > 0;
}

Node *
parser_new_node(Parser *parser, NodeKind kind, Position position)
{
	Node *node = COMPILER_NEW(parser->compiler, Node);

	node->kind = kind;
	node->position = position;
	return node;
}

/* name: word | "[" string "]" */
const char *
parser_name(Parser *parser)
{
	const Token *first = parser->token;
	int size = name_size(parser, 0);

	if (size == 0)
		parser_fail_expected(parser, "a name");

	const char *name = size == 1 ? first->text : first[1].literal->text;

	if (name[0] == '\0' || strlen(name) > MAX_NAME_BYTES)
		compiler_fail(parser->compiler, KQL_ERROR_SYNTAX, first->start,
					  "a name must have from 1 to %d bytes", MAX_NAME_BYTES);
	parser->token += size;
	return name;
}

static bool
at_pattern_piece(const Parser *parser)
{
	return parser_at(parser, "*") || parser_at_name(parser) ||
		   (parser->token->kind == TOKEN_LITERAL && !parser_at_string(parser));
}

const char *
parser_name_pattern(Parser *parser)
{
	ByteBuffer text = compiler_buffer(parser->compiler);

	if (!at_pattern_piece(parser))
		parser_fail_expected(parser, "a name");
	do
	{
		const Token *token = parser->token;

		if (parser_at_name(parser))
			buffer_put(&text, parser_name(parser));
		else
			bytes_append(&text, parser->compiler->text.data + token->start,
						 parser->token++->end - token->start);
	} while (at_pattern_piece(parser) && parser_touches_previous(parser));
	return compiler_buffer_string(&text);
}

const char *
parser_hyphenated_word(Parser *parser)
{
	const Token *first = parser->token++;

	while (parser_at(parser, "-") && parser_touches_previous(parser) &&
		   parser->token[1].kind == TOKEN_WORD && parser->token[1].start == parser->token->end)
		parser->token += 2;
	return parser_text_since(parser, first);
}

KqlType
parser_type(Parser *parser)
{
	KqlType type = type_named(parser->token->text);

	if (type == TYPE_NONE)
		parser_fail_expected(parser, "a type such as string, long, real or datetime");
	parser->token++;
	return type;
}

/* declaration: name ":" type */
const Declaration *
parser_declaration(Parser *parser)
{
	Declaration *declaration = COMPILER_NEW(parser->compiler, Declaration);

	declaration->position = parser->token->start;
	declaration->name = parser_name(parser);
	parser_expect(parser, ":");
	declaration->type = parser_type(parser);
	return declaration;
}

/* declarations: "(" declaration ("," declaration)* ","? ")" */
Vec
parser_declarations(Parser *parser)
{
	Vec declarations = {0};

	parser_expect(parser, "(");
	do
		vec_push(parser->compiler, &declarations, parser_declaration(parser));
	while (parser_accept(parser, ",") && !parser_at(parser, ")"));
	parser_expect(parser, ")");
	return declarations;
}

const char *
parser_option(Parser *parser, const char *name)
{
	if (!parser_at(parser, name) || !ahead_is(parser, 1, "="))
		return NULL;
	parser->token += 2;
	return parser_setting_value(parser);
}

const char *
parser_setting_value(Parser *parser)
{
	const char *sign = parser_accept(parser, "-") ? "-" : "";
	const Constant *literal = parser->token->literal;

	if (parser->token->kind != TOKEN_LITERAL)
		return parser_name(parser);
	parser->token++;
	return compiler_format(parser->compiler, "%s%s", sign,
						   literal->is_null ? "" : constant_text(parser->compiler, literal));
}

const char *
parser_choice(Parser *parser, const char *name, const char *choices)
{
	Position position = parser->token->start;
	const char *value = parser_option(parser, name);

	if (value != NULL && !word_is_listed(value, choices))
		compiler_fail(parser->compiler, KQL_ERROR_SYNTAX, position, "'%s' must be one of: %s", name,
					  choices);
	return value;
}

/* hint: "hint" "." word "=" (name | literal) */
void
parser_skip_hints(Parser *parser)
{
	while (parser_at(parser, "hint") && ahead_is(parser, 1, ".") && ahead_is(parser, 3, "="))
	{
		parser->token += 4;
		parser_setting_value(parser);
	}
}

static bool
at_name_tuple(const Parser *parser)
{
	Parser ahead = *parser;

	if (!parser_accept(&ahead, "("))
		return false;
	do
		ahead.token += name_size(&ahead, 0);
	while (parser_accept(&ahead, ","));
	return parser_accept(&ahead, ")") && parser_at(&ahead, "=");
}

/* assignment: ((name | "(" name ("," name)* ")") "=")? expression */
const Assignment *
parser_assignment(Parser *parser)
{
	Assignment *assignment = COMPILER_NEW(parser->compiler, Assignment);

	assignment->position = parser->token->start;
	if (parser_at_name_before(parser, "="))
	{
		vec_push(parser->compiler, &assignment->names, parser_name(parser));
		parser_expect(parser, "=");
	}
	else if (at_name_tuple(parser))
	{
		parser_expect(parser, "(");
		do
			vec_push(parser->compiler, &assignment->names, parser_name(parser));
		while (parser_accept(parser, ","));
		parser_expect(parser, ")");
		parser_expect(parser, "=");
	}
	assignment->value = parser_expression(parser);
	return assignment;
}

Vec
parser_assignments(Parser *parser)
{
	Vec assignments = {0};

	do
		vec_push(parser->compiler, &assignments, parser_assignment(parser));
	while (parser_accept(parser, ","));
	return assignments;
}

/* ordering: ("asc" | "desc")? ("nulls" ("first" | "last"))? */
const Ordering *
parser_ordering(Parser *parser, const Node *value)
{
	Ordering *ordering = COMPILER_NEW(parser->compiler, Ordering);

	ordering->value = value;
	ordering->descending = parser_accept(parser, "desc") || !parser_accept(parser, "asc");
	ordering->nulls_first = !ordering->descending;
	if (parser_accept(parser, "nulls"))
	{
		ordering->nulls_first = parser_accept(parser, "first");
		if (!ordering->nulls_first && !parser_accept(parser, "last"))
			parser_fail_expected(parser, "'first' or 'last'");
	}
	return ordering;
}

/* pipeline: (source-operator | expression) ("|" operator)* */
const Node *
parser_pipeline(Parser *parser)
{
	Compiler *compiler = parser->compiler;
	Position start = parser->token->start;
	const Stage *source = parser->read_stage(parser, true);
	const Node *head = source == NULL ? parser_expression(parser) : NULL;

	if (head != NULL && !parser_at(parser, "|"))
		return head;

	Node *pipeline = parser_new_node(parser, NODE_PIPELINE, start);

	if (head != NULL)
		vec_push(compiler, &pipeline->operands, head);
	else
		vec_push(compiler, &pipeline->stages, source);
	while (parser_accept(parser, "|"))
		vec_push(compiler, &pipeline->stages, parser->read_stage(parser, false));
	return pipeline;
}

/* stages: "(" operator ("|" operator)* ")" */
Vec
parser_stages(Parser *parser)
{
	Vec stages = {0};

	parser_expect(parser, "(");
	do
		vec_push(parser->compiler, &stages, parser->read_stage(parser, false));
	while (parser_accept(parser, "|"));
	parser_expect(parser, ")");
	return stages;
}
