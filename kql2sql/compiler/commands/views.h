/*
 * views.h - the parts of `.create materialized-view`. Each adds one Scalar.
 */
#pragma once

#include "compiler/syntax/parser.h"

/* "async"? "ifnotexists"?, of which only the second has an effect. */
void read_view_manner(Parser *parser, Vec *arguments);

/* ("with" "(" properties ")")?, for the docstring. */
void read_view_properties(Parser *parser, Vec *arguments);

/* The text between braces. */
void read_view_query(Parser *parser, Vec *arguments);
