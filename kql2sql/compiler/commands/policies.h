/*
 * policies.h - the parts of the commands for policies and stored functions. Each adds the Scalars
 * that it gives to the command's function.
 */
#pragma once

#include "compiler/syntax/parser.h"

/* The policy as JSON, and whether it is merged into the present one. */
void read_retention(Parser *parser, Vec *arguments);
void read_retention_changes(Parser *parser, Vec *arguments);
void read_update_policy(Parser *parser, Vec *arguments);
void read_more_update_policies(Parser *parser, Vec *arguments);

void read_function_name(Parser *parser, Vec *arguments);

/* The name, the definition, the docstring, whether to check it, and how it is stored. */
void read_new_function(Parser *parser, Vec *arguments);
void read_altered_function(Parser *parser, Vec *arguments);
void read_any_function(Parser *parser, Vec *arguments);
