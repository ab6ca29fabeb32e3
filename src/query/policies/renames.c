/*
 * renames.c - the event triggers that let stored functions follow a table to another name or
 * schema.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/event_trigger.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "query/policies/functions.h"

PG_FUNCTION_INFO_V1(logs_am_follow_renames);

/* The table of the latest such statement, as it was at the start. */
static struct
{
	Oid table;
	Oid schema;
	NameData name;
} before;

static const RangeVar *
renamed_table(const Node *statement)
{
	if (IsA(statement, AlterObjectSchemaStmt))
		return ((const AlterObjectSchemaStmt *) statement)->relation;
	if (IsA(statement, RenameStmt) && ((const RenameStmt *) statement)->subname == NULL)
		return ((const RenameStmt *) statement)->relation;
	return NULL;
}

Datum
logs_am_follow_renames(PG_FUNCTION_ARGS)
{
	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		elog(ERROR, "not called as an event trigger");

	const EventTriggerData *event = (EventTriggerData *) fcinfo->context;
	const RangeVar *table = renamed_table(event->parsetree);
	bool is_start = strcmp(event->event, "ddl_command_start") == 0;

	if (table == NULL)
		PG_RETURN_VOID();
	if (is_start)
		before.table = RangeVarGetRelid(table, NoLock, true);

	const char *name = get_rel_name(before.table);
	Oid schema = get_rel_namespace(before.table);

	if (name == NULL || isAnyTempNamespace(schema))
		PG_RETURN_VOID();
	if (!is_start && (schema != before.schema || strcmp(name, NameStr(before.name)) != 0))
		stored_functions_follow_rename(before.table, before.schema, NameStr(before.name));
	before.schema = schema;
	namestrcpy(&before.name, name);
	PG_RETURN_VOID();
}
