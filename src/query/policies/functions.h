/*
 * functions.h - stored functions. Each is a row of pg_proc in the language kql, without arguments,
 * whose source is the KQL definition.
 */
#pragma once

#include "postgres.h"

#include "compiler/compiler.h"

void stored_functions_init(void);

/* For KqlCatalog. The user must have the right to execute it. */
const KqlFunction *find_stored_function(void *context, const char *schema, const char *name,
										Arena *arena);

/* Tells the functions that may read the table of its new name or schema. */
void stored_functions_follow_rename(Oid table, Oid old_schema, const char *old_name);

bool is_stored_function(Oid id);
