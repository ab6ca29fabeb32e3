#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/guc.h"

#include "am/am.h"
#include "query/policies/batches.h"
#include "query/policies/enforce.h"
#include "query/policies/functions.h"
#include "query/policies/policies.h"

/* Each script of pg_dump sets these two, whichever program runs it. The targets are in it too. */
static bool
is_restoring(void)
{
	return !check_function_bodies && *namespace_search_path == '\0';
}

static void
note_insert(Relation table, RowRange rows, InsertKind kind)
{
	if ((table->trigdesc == NULL && !table->rd_rel->relispartition) || is_restoring())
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
