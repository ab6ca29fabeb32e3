/*
 * tooling.h - what the shell and the management commands ask about tables, names and queries.
 *
 * Results live in the arena, as in compiler.h.
 */
#pragma once

#include "compiler/compiler.h"

/* Finds a table as a query does: by its exact name, else as PostgreSQL folds it. Or NULL. */
const KqlTable *kql_find_table(const KqlCatalog *catalog, const char *schema, const char *name,
							   Arena *arena);

/* The KQL type of each column. */
const char *const *kql_column_types(const KqlTable *table, Arena *arena);

/* The name as a query must spell it: bare, or as ['a name']. */
const char *kql_spell_name(const char *name, Arena *arena);

/*
 * Replaces each character inside the h'...' literals by a star, and returns whether there were any.
 * The text need not be valid KQL, nor UTF-8. Where in doubt it hides more.
 */
bool kql_mask_secrets(char *text);

/* These end with NULL, and may have repeats. */
const char *const *kql_function_names(Arena *arena);
const char *const *kql_operator_names(Arena *arena);

/* `*` and `search` pass over a column whose name starts like this. */
#define KQL_HIDDEN_PREFIX "$hidden "

/* The table at the head of a query's pipeline. */
typedef struct KqlHead
{
	const KqlTable *table;
	size_t start; /* of its name in the text, in bytes */
	size_t end;
} KqlHead;

/*
 * Fails unless the rows of one table reach the result through the space-separated `operators`
 * alone. The message says that `purpose` needs that.
 */
bool kql_find_head(ByteSpan query, const KqlCatalog *catalog, const char *operators,
				   const char *purpose, Arena *arena, KqlHead *head, KqlError *error);

typedef struct KqlFunctionParts
{
	const char *parameters; /* with the parentheses */
	const char *body;       /* with the braces */
	const char *folder;
} KqlFunctionParts;

bool kql_function_parts(const KqlFunction *function, Arena *arena, KqlFunctionParts *parts,
						KqlError *error);

/* Compiles a call with made-up arguments. One that takes a table is only parsed. */
bool kql_check_function(const KqlFunction *function, const KqlCatalog *catalog, Arena *arena,
						KqlError *error);

/* No stored function can have such a name. */
bool kql_name_is_built_in(const char *name);
