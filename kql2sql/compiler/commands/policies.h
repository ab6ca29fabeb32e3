/*
 * policies.h - the parts of the commands for policies. Each adds the Scalars that it gives to the
 * command's function.
 */
#pragma once

#include "compiler/syntax/parser.h"

/* The policy as JSON, and whether it is merged into the present one. */
void read_retention(Parser *parser, Vec *arguments);
void read_retention_changes(Parser *parser, Vec *arguments);
void read_update_policy(Parser *parser, Vec *arguments);
void read_more_update_policies(Parser *parser, Vec *arguments);
