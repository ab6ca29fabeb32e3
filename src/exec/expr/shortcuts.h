/*
 * shortcuts.h - quicker ways to the results of the server's slowest text functions.
 *
 * They go character by character through the locale. On ASCII, where locales agree, we need not.
 */
#pragma once

#include "pg/functions.h"

typedef struct Shortcut
{
	/* The arguments are not null. False when the function itself must run. */
	bool (*run)(void *state, FunctionCallInfo call, Datum *result);
	void *state;
	bool is_trivial; /* quicker than looking the arguments up among earlier ones */
} Shortcut;

/* `run` is NULL when there is none. */
Shortcut find_shortcut(const FunctionUse *use);

/* The same for a function on regular expressions, under a collation that is usual on ASCII. */
Shortcut find_regex_shortcut(const FunctionUse *use);

bool holds_for_texts(PGFunction test, Oid collation, const char *left, const char *right);

/* Not so in Turkish, where I and i are different letters. */
bool collation_folds_ascii_as_usual(Oid collation);
