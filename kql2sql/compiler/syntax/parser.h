/*
 * parser.h - recursive descent, and the pieces from which tabular operators parse themselves.
 */
#pragma once

#include "compiler/syntax/ast.h"
#include "compiler/syntax/lexer.h"

typedef struct Parser Parser;

struct Parser
{
	Compiler *compiler;
	const Token *token; /* the next one */

	/* Reads a tabular operator. At a pipeline's head, returns NULL unless one that makes rows is
	 * there. */
	const Stage *(*read_stage)(Parser *parser, bool at_head);

	bool in_search;  /* where `column:"text"` is an expression */
	bool saw_window; /* a call of prev() or its kin, in the operator being read */

	/* The options of the results cache. */
	int64_t cache_max_age; /* in ticks */
	bool refreshes_cache;

	/* For outline_kql. */
	const char *chart;
	Vec chart_properties; /* KqlSetting */
	Vec search_terms;     /* char */
};

/* Words and symbols are both matched by their text. */
bool parser_at(const Parser *parser, const char *text);
bool parser_accept(Parser *parser, const char *text);
void parser_expect(Parser *parser, const char *text);
const Token *parser_peek(const Parser *parser, int ahead);
_Noreturn void parser_fail_expected(Parser *parser, const char *what);

/* Whether the next token follows the last without a space. */
bool parser_touches_previous(const Parser *parser);
/* The query's text from `first` up to the last token that was read. */
const char *parser_text_since(const Parser *parser, const Token *first);

bool parser_at_stage_end(const Parser *parser);
bool parser_at_string(const Parser *parser);
bool parser_at_name(const Parser *parser);
bool parser_at_name_before(const Parser *parser, const char *text);

Node *parser_new_node(Parser *parser, NodeKind kind, Position position);

const char *parser_name(Parser *parser);
const char *parser_name_pattern(Parser *parser); /* a name that may have * in it */
const char *parser_hyphenated_word(Parser *parser);
KqlType parser_type(Parser *parser);
const Declaration *parser_declaration(Parser *parser);
Vec parser_declarations(Parser *parser);
Vec parser_parameters(Parser *parser, bool allows_tables);

/* The value of `name = word` if that comes next, else NULL. */
const char *parser_option(Parser *parser, const char *name);

/* Likewise, for a value among the space-separated `choices`. */
const char *parser_choice(Parser *parser, const char *name, const char *choices);

/* A name or a literal, as text. */
const char *parser_setting_value(Parser *parser);

/* Hints never change a result, and the planner has its own. */
void parser_skip_hints(Parser *parser);

const Node *parser_expression(Parser *parser);
const Node *parser_primary(Parser *parser);
const Node *parser_pipeline(Parser *parser);
Vec parser_stages(Parser *parser);
const Assignment *parser_assignment(Parser *parser);
Vec parser_assignments(Parser *parser);

/* Reads the optional direction and place of nulls that follow `value`. */
const Ordering *parser_ordering(Parser *parser, const Node *value);

/* Adds the node to the search terms if it is a string. */
void parser_note_search_term(Parser *parser, const Node *node);

const Node *parser_lambda(Parser *parser);
Program parser_program(Parser *parser);

/* Reads up to a "}". */
Program parser_braced_program(Parser *parser);
