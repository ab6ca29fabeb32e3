/*
 * grafana.h - Grafana replaces its macros by SQL, even inside a KQL string. None of that SQL is
 * valid KQL, so it can be read as the KQL that means the same.
 */
#pragma once

#include "compiler/syntax/lexer.h"

/* Both arrays end with a TOKEN_END. */
const Token *grafana_rewrite(Compiler *compiler, const Token *tokens);
