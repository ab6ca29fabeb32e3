/*
 * pattern.h - regular expressions and the parse operator. A NULL text reads as ''.
 */
#pragma once

#include "core/pattern/parse.h"
#include "runtime/call.h"

/* As regex_compile, but freed with the current memory context, which must hold the arena. */
Regex *regex_in_current_context(ByteSpan pattern, Arena *arena, const char **error);

/* Likewise, but raises an error for a bad pattern. */
ParsePattern *parse_pattern_in_current_context(Datum notation, Arena *arena);

DECLARE_SQL_FUNCTION(kql_matches_regex); /* (text, regex) */
DECLARE_SQL_FUNCTION(kql_extract);       /* (regex, group, text) */
DECLARE_SQL_FUNCTION(kql_parse);         /* (text, pattern, column from 1) */
DECLARE_SQL_FUNCTION(kql_parse_matches); /* (text, pattern) */
