/*
 * functions.h - the parts of the commands for stored functions. Each adds the Scalars that it gives
 * to the command's function.
 */
#pragma once

#include "compiler/syntax/parser.h"

void read_function_name(Parser *parser, Vec *arguments);

/* The name, the definition, the docstring, whether to check it, and how it is stored. */
void read_new_function(Parser *parser, Vec *arguments);
void read_altered_function(Parser *parser, Vec *arguments);
void read_any_function(Parser *parser, Vec *arguments);
