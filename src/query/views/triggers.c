/*
 * triggers.c - when writers, VACUUM and retention change a view's states.
 */
#include "query/views/triggers.h"

#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "pg/statements.h"
#include "pgstat.h"
#include "replication/logicalworker.h"
#include "storage/lmgr.h"
#include "utils/guc.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "am/am.h"
#include "am/upkeep.h"
#include "query/views/progress.h"
#include "query/views/reading.h"
#include "query/views/states.h"
#include "query/views/views.h"
#include "query/views/widening.h"

/* A slow trickle is summarized too. */
#define MOST_MILLISECONDS_BEHIND 10000

/* A writer summarizes so many rows of others if need be. More are left to a worker. */
#define MOST_ROWS_OF_OTHERS (1 << 20)

/* What this backend knows of a view, so that most statements need not look at it. */
typedef struct LastLook
{
	Oid trigger;
	uint64 row;
	TimestampTz time;
	int patience;
} LastLook;

typedef struct Advance
{
	const View *view;
	Effort effort;
	Outcome outcome;
} Advance;

static int batch_rows = 32768;
static HTAB *last_looks = NULL;

static void
run_advance(void *argument)
{
	Advance *advance = argument;

	advance->outcome = states_advance(advance->view, advance->effort);
}

/* Reads are right without it, so its failure must not cost the writer its rows. */
static Outcome
try_to_advance(const View *view, Effort effort)
{
	Advance advance = {view, effort, OUTCOME_BUSY};
	const ErrorData *error = attempt(run_advance, &advance);

	if (error != NULL)
		ereport(WARNING, errcode(error->sqlerrcode),
				errmsg("could not advance the materialized view \"%s\": %s",
					   get_rel_name(view->view), error->message));
	return advance.outcome;
}

/* Reading the source would make serializable writers conflict with each other. */
static void
advance_for_writer(const View *view, Relation source, Effort effort)
{
	if (IsolationIsSerializable() || try_to_advance(view, effort) == OUTCOME_TOO_MUCH)
		upkeep_start(source, false);
}

static bool
is_overdue(const LastLook *since, uint64 row, TimestampTz now)
{
	return row - since->row >= (uint64) batch_rows * since->patience ||
		   TimestampDifferenceExceeds(since->time, now, MOST_MILLISECONDS_BEHIND * since->patience);
}

/* Those rows may lie in gaps, if others have gone on past them. */
static bool
has_inserted_much(Relation source, int patience)
{
	return source->pgstat_info != NULL && source->pgstat_info->trans != NULL &&
		   source->pgstat_info->trans->tuples_inserted >= (int64) batch_rows * patience;
}

static uint64
count_uncovered_rows(const Progress *progress, uint64 next_row)
{
	uint64 count = next_row - Min(progress->bookmark.next, next_row);
	ListCell *cell;

	foreach (cell, progress->bookmark.gaps)
		count += ((const RowRange *) lfirst(cell))->end - ((const RowRange *) lfirst(cell))->first;
	return count;
}

static LastLook *
last_look_for(const Trigger *trigger)
{
	bool is_known;

	if (last_looks == NULL)
		last_looks = hash_create("logs_am views", 16,
								 &(HASHCTL){.keysize = sizeof(Oid), .entrysize = sizeof(LastLook)},
								 HASH_ELEM | HASH_BLOBS);

	LastLook *look = hash_search(last_looks, &trigger->tgoid, HASH_ENTER, &is_known);

	if (!is_known)
		*look = (LastLook){trigger->tgoid};
	return look;
}

static void
after_insert(Relation source, const Trigger *trigger)
{
	LastLook *look = last_look_for(trigger);
	uint64 row = relation_is_logs_am(source) ? table_next_row(source) : 0;
	TimestampTz now = GetCurrentTimestamp();
	bool is_first_look = look->time == 0;
	View view;

	if (!is_overdue(look, row, now) || !view_of_trigger(source, trigger, &view))
		return;

	/* Before the work, so that a statement which it makes time out gets through on its retry. */
	*look = (LastLook){trigger->tgoid, row, now, 1};
	if (IsolationIsSerializable() && !is_first_look)
		upkeep_start(source, false);

	/* A weaker lock would be granted during REINDEX, and the index be waited for. */
	if (IsolationIsSerializable() || !ConditionalLockRelationOid(view.states, RowExclusiveLock))
		return;

	Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
	Progress progress = progress_read(&view, latest);
	LastLook covered = {trigger->tgoid, Min(progress.bookmark.next, row), progress.advanced_at,
						progress.patience};

	UnregisterSnapshot(latest);
	if (progress.summary == 0)
		return;

	bool is_large = has_inserted_much(source, progress.patience);
	bool is_far_behind = count_uncovered_rows(&progress, row) > MOST_ROWS_OF_OTHERS;

	if (!is_large && progress_is_usable(&progress) && !is_overdue(&covered, row, now))
		*look = covered;
	else if (is_large || !is_far_behind || !upkeep_start(source, false))
		advance_for_writer(&view, source,
						   row <= MOST_ROWS_OF_OTHERS ? EFFORT_ANY : EFFORT_NEW_ROWS);
}

/* Once is enough for a subtransaction, unless it has since summarized anew. */
static void
after_bypassing_change(const View *view)
{
	static struct
	{
		Oid view;
		FullTransactionId transaction;
	} last;
	FullTransactionId transaction = GetCurrentFullTransactionId();
	Snapshot latest = RegisterSnapshot(GetLatestSnapshot());

	if (last.view != view->view || !FullTransactionIdEquals(last.transaction, transaction) ||
		!progress_read(view, latest).is_all_stale)
		states_mark_all_stale(view);
	UnregisterSnapshot(latest);
	last.view = view->view;
	last.transaction = transaction;
}

SQL_FUNCTION(logs_am_view_trigger)
{
	if (!CALLED_AS_TRIGGER(fcinfo))
		elog(ERROR, "logs_am.view_trigger is for a trigger");

	TriggerData *call = (TriggerData *) fcinfo->context;
	View view;

	if (TRIGGER_FIRED_BY_INSERT(call->tg_event))
		after_insert(call->tg_relation, call->tg_trigger);
	else if (!view_of_trigger(call->tg_relation, call->tg_trigger, &view))
		elog(ERROR, "the trigger \"%s\" names no view", call->tg_trigger->tgname);
	else if (TRIGGER_FIRED_FOR_ROW(call->tg_event))
		after_bypassing_change(&view);
	else if (TRIGGER_FIRED_BY_TRUNCATE(call->tg_event))
	{
		states_clear(&view);
		try_to_advance(&view, EFFORT_ANY);
	}
	else if (call->tg_oldtable != NULL && tuplestore_tuple_count(call->tg_oldtable) > 0)
	{
		states_mark_stale(&view, call);
		advance_for_writer(&view, call->tg_relation, EFFORT_ANY);
	}
	PG_RETURN_POINTER(NULL);
}

/* Whether rows of the table can change without its statement triggers being fired. */
SQL_FUNCTION(logs_am_view_is_bypassed)
{
	PG_RETURN_BOOL(IsLogicalWorker() || has_superclass(PG_GETARG_OID(0)));
}

void
views_lock(Relation table)
{
	ListCell *cell;

	foreach (cell, views_on(table))
		states_lock(lfirst(cell));
}

static int
compare_ranges(const ListCell *a, const ListCell *b)
{
	uint64 left = ((const RowRange *) lfirst(a))->first;
	uint64 right = ((const RowRange *) lfirst(b))->first;

	return (left > right) - (left < right);
}

void
views_keep_expired(Relation table, Snapshot snapshot, List *ranges)
{
	ListCell *cell;

	list_sort(ranges, compare_ranges);
	foreach (cell, ranges != NIL ? views_on(table) : NIL)
		states_keep_expired(lfirst(cell), snapshot, ranges);
}

static bool
has_views(Relation table)
{
	return views_on(table) != NIL;
}

static void
advance_all(Relation table)
{
	ListCell *cell;

	foreach (cell, views_on(table))
		try_to_advance(lfirst(cell), EFFORT_ANY);
}

void
views_init(void)
{
	static const Upkeep upkeep = {has_views, advance_all};

	DefineCustomIntVariable("logs_am.view_batch_rows",
							"How many new rows make a writer advance a table's materialized views.",
							NULL, &batch_rows, batch_rows, 1, INT_MAX, PGC_USERSET, 0, NULL, NULL,
							NULL);
	DefineCustomBoolVariable("logs_am.recompute_expired_groups",
							 "Allows changes to rows in groups of a materialized view that "
							 "retention has cut.",
							 NULL, &recomputes_expired_groups, false, PGC_USERSET, 0, NULL, NULL,
							 NULL);
	upkeep_register(&upkeep);
	am_widen_hook = views_follow_widening;
	reading_init();
}
