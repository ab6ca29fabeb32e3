/*
 * literal.h - the values of literals.
 */
#pragma once

#include "compiler/syntax/parser.h"

/* From a number's text, or from what stands in the parentheses of datetime(...) and its kin. */
const Constant *literal_from_text(Compiler *compiler, KqlType type, const char *text,
								  Position position);

/* Reads a literal token, `true` or `false`; NULL if none is next. */
const Constant *literal_accept(Parser *parser);

/* Reads what stands in the parentheses of dynamic(...). */
const Constant *literal_dynamic(Parser *parser);

bool literal_is_valid(Compiler *compiler, KqlType type, const char *text);
