#include "postgres.h"

#include "am/am.h"
#include "query/policies/enforce.h"
#include "query/policies/policies.h"

static void
note_insert(Relation table, RowRange rows)
{
	if (table->trigdesc != NULL || table->rd_rel->relispartition)
		enforce_note_insert(table, rows);
}

void
policies_init(void)
{
	enforce_init();
	am_insert_hook = note_insert;
}
