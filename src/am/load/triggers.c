#include "postgres.h"

#include "commands/trigger.h"
#include "executor/executor.h"

#include "am/am.h"
#include "am/load/triggers.h"

void (*am_stripes_done_hook)(void);

static void
fire(Relation table, bool is_before)
{
	if (table->trigdesc == NULL)
		return;

	EState *state = CreateExecutorState();
	MemoryContext caller = MemoryContextSwitchTo(state->es_query_cxt);
	ResultRelInfo *target = makeNode(ResultRelInfo);

	InitResultRelInfo(target, table, 0, NULL, 0);
	AfterTriggerBeginQuery();
	if (is_before)
		ExecBSInsertTriggers(state, target);
	else
		ExecASInsertTriggers(state, target, NULL);
	AfterTriggerEndQuery(state);
	ExecResetTupleTable(state->es_tupleTable, false);
	ExecCloseResultRelations(state);
	MemoryContextSwitchTo(caller);
	FreeExecutorState(state);
}

void
fire_before_insert(Relation table)
{
	fire(table, true);
}

void
fire_after_insert(Relation table)
{
	fire(table, false);
	if (am_stripes_done_hook != NULL)
		am_stripes_done_hook();
}
