/*
 * breakage.c - the event triggers that refuse SQL which would take a stored function or a privilege
 * from under an update policy. Each later insert into its source would fail.
 */
#include "postgres.h"

#include "commands/event_trigger.h"
#include "parser/parse_func.h"
#include "utils/memutils.h"

#include "query/policies/functions.h"
#include "query/policies/update.h"

PG_FUNCTION_INFO_V1(logs_am_keep_policies_working);

/* At the start of the latest such statement, in its transaction's memory. */
static List *working;
static const Node *working_before;

static bool
names_stored_function(const Node *object)
{
	return object != NULL && IsA(object, ObjectWithArgs) &&
		   is_stored_function(
			   LookupFuncName(((const ObjectWithArgs *) object)->objname, 0, (Oid[1]){0}, true));
}

static bool
may_break_policies(const Node *statement)
{
	ListCell *cell;

	if (IsA(statement, RenameStmt))
		return names_stored_function(((const RenameStmt *) statement)->object);
	if (IsA(statement, AlterObjectSchemaStmt))
		return names_stored_function(((const AlterObjectSchemaStmt *) statement)->object);
	if (IsA(statement, AlterOwnerStmt))
		return names_stored_function(((const AlterOwnerStmt *) statement)->object);
	foreach (cell, IsA(statement, DropStmt) ? ((const DropStmt *) statement)->objects : NIL)
		if (names_stored_function(lfirst(cell)))
			return true;
	foreach (cell,
			 IsA(statement, AlterTableStmt) ? ((const AlterTableStmt *) statement)->cmds : NIL)
		if (lfirst_node(AlterTableCmd, cell)->subtype == AT_ChangeOwner)
			return true;
	return false;
}

Datum
logs_am_keep_policies_working(PG_FUNCTION_ARGS)
{
	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		elog(ERROR, "not called as an event trigger");

	const EventTriggerData *event = (EventTriggerData *) fcinfo->context;
	List *worked = working_before == event->parsetree ? working : NIL;

	working = NIL;
	if (strcmp(event->event, "ddl_command_end") == 0)
		check_update_policies(worked);
	else if (may_break_policies(event->parsetree))
	{
		MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

		working = working_update_policies();
		working_before = event->parsetree;
		MemoryContextSwitchTo(caller);
	}
	PG_RETURN_VOID();
}
