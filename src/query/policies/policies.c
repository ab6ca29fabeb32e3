#include "postgres.h"

#include "am/am.h"
#include "query/policies/batches.h"
#include "query/policies/enforce.h"
#include "query/policies/functions.h"
#include "query/policies/policies.h"

static void
note_insert(Relation table, RowRange rows, InsertKind kind)
{
	if (table->trigdesc == NULL && !table->rd_rel->relispartition)
		return;
	enforce_note_insert(table, rows);
	if (kind != INSERT_OF_MOVED_ROW)
		batches_note_insert(table, rows, kind == INSERT_OF_STRIPE);
}

void
policies_init(void)
{
	/* The later callback runs first at commit, and retention should know of all new rows. */
	enforce_init();
	batches_init();
	stored_functions_init();
	am_insert_hook = note_insert;
	am_stripes_done_hook = batches_run;
}
