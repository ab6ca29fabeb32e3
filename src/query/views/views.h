/*
 * views.h - materialized views. docs/views.md has the design.
 */
#pragma once

#include "postgres.h"

#include "nodes/pg_list.h"
#include "utils/rel.h"
#include "utils/snapshot.h"

void views_init(void);

/*
 * Waits for any transaction that is changing one of the table's views. Retention does so before it
 * deletes, or that transaction might wait for its rows in turn.
 */
void views_lock(Relation table);

/*
 * For retention, which has deleted the rows of these RowRanges and fired no trigger. The
 * snapshot still sees them.
 */
void views_keep_expired(Relation table, Snapshot snapshot, List *ranges);

/* Whether a table of this name holds a view's states, and so is left out of lists. */
bool is_name_of_view_states(const char *name);
