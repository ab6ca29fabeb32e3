/*
 * triggers.h - what the kinds of policy share: their triggers, tables and commands.
 */
#pragma once

#include "postgres.h"

#include "fmgr.h"
#include "utils/jsonb.h"
#include "utils/rel.h"
#include "utils/reltrigger.h"

/* NULL unless the table has a trigger of this name on this function. */
const Trigger *trigger_named(Relation table, const char *name, PGFunction function);

/* Makes the trigger depend on the table as a whole, and go with it without CASCADE. */
void trigger_goes_with(Oid trigger, Oid table);

/* For a partitioned table, its partitions must be. */
void check_stored_in_logs_am(Relation table);

/* The tables that hold its rows: itself, or its partitions at any depth. Takes no locks. */
List *leaf_tables(Oid table);

/* The table that the first two arguments of a command name. One that changes it is for its owner.
 */
Relation command_open_table(FunctionCallInfo fcinfo, bool changes_it);

/* Adds the row that Kusto answers a policy's commands with. `policy` may be NULL. */
void command_add_policy(FunctionCallInfo fcinfo, const char *kind, Relation table,
						const char *policy);

/* Calls `read` with each key of the object and its value's text, which is NULL for null. */
void read_properties(JsonbValue *object,
					 void (*read)(const char *key, const char *value, void *into), void *into);

/* A text argument that holds JSON. */
JsonbValue *read_policy_json(FunctionCallInfo fcinfo, int argument);

/* Quoted as SQL needs, with commas between them. */
char *joined_names(List *names);
