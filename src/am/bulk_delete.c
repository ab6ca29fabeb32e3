#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"

#include "am/bulk_delete.h"
#include "am/fetch.h"
#include "am/modify.h"
#include "pg/functions.h"
#include "storage/expiry.h"

List *
bulk_delete(Relation table, const Part *part, const RowSet *rows)
{
	Store store = store_of(table);
	ListCell *cell;

	refuse_if_published(table, CMD_DELETE);

	List *ranges =
		expiry_delete(&store, part->first_row, rows, current_writer(GetCurrentCommandId(true)));

	foreach (cell, ranges)
	{
		const RowRange *range = lfirst(cell);

		for (uint64 row = range->first; row < range->end; row++)
			pgstat_count_heap_delete(table);
	}
	if (ranges != NIL)
		CheckTableForSerializableConflictIn(table);
	return ranges;
}

static bool
is_key_action(const Trigger *trigger)
{
	return TRIGGER_FOR_DELETE(trigger->tgtype) &&
		   RI_FKey_trigger_type(trigger->tgfoid) == RI_TRIGGER_PK;
}

bool
table_is_referenced(Relation table)
{
	for (int i = 0; table->trigdesc != NULL && i < table->trigdesc->numtriggers; i++)
	{
		if (is_key_action(&table->trigdesc->triggers[i]))
			return true;
	}
	return false;
}

static void
apply_key(Relation table, Trigger *trigger, List *ranges, EState *state)
{
	TriggerData event = {.type = T_TriggerData,
						 .tg_event = TRIGGER_EVENT_DELETE | TRIGGER_EVENT_ROW,
						 .tg_relation = table,
						 .tg_trigger = trigger,
						 .tg_trigslot = table_slot_create(table, &state->es_tupleTable)};
	FunctionCallInfo call =
		function_call_create(trigger->tgfoid, NULL, 0, InvalidOid, (Node *) &event);
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(state));
	ListCell *cell;

	foreach (cell, ranges)
	{
		const RowRange *range = lfirst(cell);

		for (uint64 row = range->first; row < range->end; row++)
		{
			ItemPointerData tid;

			CHECK_FOR_INTERRUPTS();
			row_number_to_tid(row, &tid);
			if (!fetch_row(table, &tid, SnapshotAny, event.tg_trigslot))
				elog(ERROR, "a deleted row has disappeared");
			FunctionCallInvoke(call);
			ResetPerTupleExprContext(state);
		}
	}
	MemoryContextSwitchTo(caller);
}

void
bulk_delete_apply_keys(Relation table, List *ranges)
{
	if (!table_is_referenced(table))
		return;

	EState *state = CreateExecutorState();
	MemoryContext caller = MemoryContextSwitchTo(state->es_query_cxt);
	TriggerDesc *triggers = CopyTriggerDesc(table->trigdesc);

	/* The actions queue the triggers of the tables that they change. */
	AfterTriggerBeginQuery();
	for (int i = 0; i < triggers->numtriggers; i++)
	{
		if (is_key_action(&triggers->triggers[i]))
			apply_key(table, &triggers->triggers[i], ranges, state);
	}
	AfterTriggerEndQuery(state);
	MemoryContextSwitchTo(caller);
	ExecCloseResultRelations(state);
	ExecResetTupleTable(state->es_tupleTable, false);
	FreeExecutorState(state);
}
