/*
 * lexer.h - cuts a query into tokens.
 */
#pragma once

#include "compiler/types.h"

typedef enum TokenKind
{
	TOKEN_END,
	TOKEN_WORD,    /* a name or keyword, as KQL reserves few; also !has and in~ */
	TOKEN_SYMBOL,  /* punctuation */
	TOKEN_LITERAL, /* also a whole datetime(...) and its kin */
} TokenKind;

typedef struct Token
{
	TokenKind kind;
	Position start;
	Position end;
	const char *text; /* "" for a literal */
	const Constant *literal;
} Token;

/* The array ends with a TOKEN_END. */
const Token *lex_query(Compiler *compiler);
const Token *lex_from(Compiler *compiler, Position start);
