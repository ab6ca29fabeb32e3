#include "query/views/states.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/instrument.h"
#include "executor/spi.h"
#include "executor/tstoreReceiver.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "pg/owner.h"
#include "pg/settings.h"
#include "query/views/definition.h"
#include "query/views/progress.h"
#include "storage/row_bounds.h"

/* The relation by which statements read the states that were collected last. */
#define FRESH "fresh"

/* What an advance may write before the next one is put off. */
#define USUAL_WAL_BYTES (1 << 20)

bool recomputes_expired_groups = false;

/* One change. All its statements have the same snapshot, but for this transaction's own work. */
typedef struct Edit
{
	const View *view;
	OwnerScope scope;
	TimestampTz started_at; /* no later than the snapshot */
	Snapshot snapshot;
	Progress progress;
	Definition definition;
	const char *columns;
	EphemeralNamedRelationData fresh;
} Edit;

static Edit
edit_begin(const View *view, const char *rows)
{
	SPI_connect();

	Edit edit = {view, owner_scope_enter(relation_owner(view->view))};

	owner_scope_fix_formats();
	setting_override("row_security", "off");
	setting_override("jit", "off");
	setting_override("logs_am.vectorize", "on");
	CommandCounterIncrement();
	edit.started_at =
		IsolationUsesXactSnapshot() ? GetCurrentTransactionStartTimestamp() : GetCurrentTimestamp();
	edit.snapshot = RegisterSnapshot(GetTransactionSnapshot());
	edit.progress = progress_read(view, edit.snapshot);
	edit.definition = definition_read(view, rows);
	edit.columns = definition_columns(&edit.definition);
	return edit;
}

static void
forget_fresh(Edit *edit)
{
	if (edit->fresh.reldata == NULL)
		return;
	SPI_unregister_relation(FRESH);
	tuplestore_end(edit->fresh.reldata);
}

static void
edit_end(Edit *edit)
{
	forget_fresh(edit);
	UnregisterSnapshot(edit->snapshot);
	owner_scope_leave(edit->scope);
	SPI_finish();
}

/* $1 is a bigint[]. */
static SPIPlanPtr
prepare(const char *sql, int options)
{
	SPIPlanPtr plan = SPI_prepare_cursor(sql, 1, (Oid[]){INT8ARRAYOID}, options);

	if (plan == NULL)
		elog(ERROR, "could not prepare \"%s\"", sql);
	return plan;
}

static uint64
run_with(const Edit *edit, const char *sql, Datum numbers)
{
	if (SPI_execute_snapshot(prepare(sql, 0), &numbers, numbers != 0 ? " " : "n", edit->snapshot,
							 InvalidSnapshot, false, true, 0) < 0)
		elog(ERROR, "could not run \"%s\"", sql);
	return SPI_processed;
}

#define RUN(edit, ...) run_with(edit, psprintf(__VA_ARGS__), 0)

/* Makes the rows of a query FRESH, and returns whether there are any. */
static bool
collect(Edit *edit, const char *sql, List *ranges, Snapshot snapshot)
{
	SPIPlanPtr plan = prepare(sql, CURSOR_OPT_PARALLEL_OK);
	Tuplestorestate *rows = tuplestore_begin_heap(false, false, work_mem);
	SPIExecuteOptions options = {
		.params = makeParamList(1), .read_only = true, .dest = CreateDestReceiver(DestTuplestore)};

	options.params->params[0] =
		(ParamExternData){row_bounds_array(ranges), false, PARAM_FLAG_CONST, INT8ARRAYOID};
	SetTuplestoreDestReceiverParams(options.dest, rows, CurrentMemoryContext, false, NULL, NULL);
	PushActiveSnapshot(snapshot);
	if (SPI_execute_plan_extended(plan, &options) < 0)
		elog(ERROR, "could not run \"%s\"", sql);
	PopActiveSnapshot();

	const CachedPlanSource *source = linitial(SPI_plan_get_plan_sources(plan));

	forget_fresh(edit);
	edit->fresh =
		(EphemeralNamedRelationData){{FRESH, InvalidOid, source->resultDesc, ENR_NAMED_TUPLESTORE,
									  (double) tuplestore_tuple_count(rows)},
									 rows};
	SPI_register_relation(&edit->fresh);
	return tuplestore_tuple_count(rows) > 0;
}

static List *
all_rows(void)
{
	return progress_new_rows(&(Progress){0});
}

/*
 * Statements that look rows up. As a constant, a part that ANALYZE has not met would be taken for
 * a single row.
 */
static char *
in_part(int64 part)
{
	return psprintf("stored.part = (SELECT " INT64_FORMAT "::bigint)", part);
}

static char *
near_fresh(const Edit *edit, int64 part)
{
	return psprintf("%s AND %s = ANY (ARRAY(SELECT %s FROM " FRESH "))", in_part(part),
					definition_hash(&edit->definition, "stored."),
					definition_hash(&edit->definition, ""));
}

static char *
same_group(const Edit *edit, int64 part)
{
	const Definition *definition = &edit->definition;

	return psprintf("%s AND %s = %s%s", in_part(part), definition_hash(definition, "stored."),
					definition_hash(definition, "other."),
					definition_keys(definition, " AND stored.@ IS NOT DISTINCT FROM other.@", ""));
}

static uint64
run_by_index(const Edit *edit, const char *sql)
{
	int level = NewGUCNestLevel();

	setting_override("enable_seqscan", "off");
	setting_override("enable_hashjoin", "off");
	setting_override("enable_mergejoin", "off");
	setting_override("enable_material", "off");

	uint64 count = run_with(edit, sql, 0);

	AtEOXact_GUC(true, level);
	return count;
}

/* The summary has one row for each group. Updated in place, it stays small without a VACUUM. */
static void
add_to_summary(const Edit *edit)
{
	const Definition *definition = &edit->definition;
	int64 part = edit->progress.summary;
	const char *update =
		definition->state_count == 0
			? "DO NOTHING"
			: psprintf("UPDATE SET %s", definition_states(definition, "@ = other.@"));

	run_by_index(edit,
				 psprintf("WITH " MERGE_INPUT " AS ("
						  "SELECT %1$s FROM %2$s AS stored WHERE %3$s UNION ALL TABLE " FRESH ") "
						  "MERGE INTO %2$s AS stored USING (%4$s) AS other ON %5$s "
						  "WHEN MATCHED THEN %6$s "
						  "WHEN NOT MATCHED THEN INSERT (part, %1$s) VALUES (%7$lld, %1$s)",
						  edit->columns, definition->states, near_fresh(edit, part),
						  definition->merge, same_group(edit, part), update, (long long) part));
}

/* A restore may have left several rows of a group here. */
static void
add_to_expired(const Edit *edit)
{
	run_by_index(
		edit,
		psprintf(
			"WITH earlier AS (DELETE FROM %2$s AS stored WHERE %3$s RETURNING %1$s), " MERGE_INPUT
			" AS (TABLE earlier UNION ALL TABLE " FRESH ") "
			"INSERT INTO %2$s (part, %1$s) SELECT %4$d, * FROM (%5$s) AS merged",
			edit->columns, edit->definition.states, near_fresh(edit, PART_EXPIRED), PART_EXPIRED,
			edit->definition.merge));
}

/* Summarizes the groups that pass the test, of which the summary has none. */
static void
summarize_anew(Edit *edit, const char *test)
{
	const Definition *definition = &edit->definition;

	if (collect(edit,
				psprintf("SELECT %1$s FROM %2$s AS stored WHERE part = %3$d AND %4$s "
						 "UNION ALL SELECT * FROM (%5$s) AS stored WHERE %4$s",
						 edit->columns, definition->states, PART_EXPIRED, test,
						 definition->partial),
				all_rows(), edit->snapshot))
		RUN(edit,
			"WITH " MERGE_INPUT " AS (TABLE " FRESH ") "
			"INSERT INTO %s (part, %s) SELECT " INT64_FORMAT ", * FROM (%s) AS merged",
			definition->states, edit->columns, edit->progress.summary, definition->merge);
}

static void
save_bookmark(const Edit *edit)
{
	const char *states = edit->definition.states;
	long long part = -edit->progress.summary;

	run_with(edit,
			 edit->progress.has_bookmark
				 ? psprintf("UPDATE %s SET bookmark = $1 WHERE ctid = '(%u,%u)'", states,
							ItemPointerGetBlockNumber(&edit->progress.place),
							ItemPointerGetOffsetNumber(&edit->progress.place))
				 : psprintf("INSERT INTO %s (part, bookmark) VALUES (%lld, $1)", states, part),
			 progress_pack(&edit->progress));
}

static void
rebuild(Edit *edit, Relation source)
{
	edit->progress.bookmark = bookmark_at_end(source, edit->snapshot);
	edit->progress.has_bookmark = false;
	RUN(edit, "DELETE FROM %s WHERE part <> %d", edit->definition.states, PART_EXPIRED);
	summarize_anew(edit, "true");
	RUN(edit, "ANALYZE (SKIP_LOCKED) %s", edit->definition.states);
}

static void
add_new_rows(Edit *edit, Relation source)
{
	List *ranges =
		bookmark_advance(source, edit->snapshot, &edit->progress.bookmark, &(int64){PG_INT64_MAX});

	if (ranges == NIL || !collect(edit, edit->definition.partial, ranges, edit->snapshot))
		return;

	uint64 wal_before = pgWalUsage.wal_bytes;

	add_to_summary(edit);

	/* Large sketches are rewritten less often. It only doubles, since one large load says little.
	 */
	edit->progress.patience = (int) Min(1 + (pgWalUsage.wal_bytes - wal_before) / USUAL_WAL_BYTES,
										2 * (uint64) edit->progress.patience);
}

/*
 * IS TRUE makes it a hashed subplan, where a join might summarize the source again for each mark.
 * The bounds of a time key let the scan skip.
 */
static void
recompute_stale_groups(Edit *edit)
{
	const Definition *definition = &edit->definition;
	const char *marks = psprintf("FROM %s WHERE part = %d", definition->states, PART_STALE_GROUP);
	const char *test =
		psprintf("(%s IN (SELECT %s %s)) IS TRUE", definition_hash(definition, "stored."),
				 definition_hash(definition, ""), marks);

	if (definition->time_key != NULL)
		test = psprintf("%1$s AND (stored.%2$s IS NULL OR stored.%2$s BETWEEN "
						"(SELECT min(%2$s) %3$s) AND (SELECT max(%2$s) %3$s))",
						test, definition->time_key, marks);
	RUN(edit, "DELETE FROM %s AS stored WHERE %s AND %s", definition->states,
		in_part(edit->progress.summary), test);
	summarize_anew(edit, test);
	RUN(edit, "DELETE %s", marks);
}

static void
catch_up(Edit *edit)
{
	Relation source = table_open(edit->view->source, AccessShareLock);

	if (!edit->progress.has_bookmark || edit->progress.is_all_stale)
		rebuild(edit, source);
	else
	{
		add_new_rows(edit, source);
		if (edit->progress.has_stale_groups)
			recompute_stale_groups(edit);
	}
	table_close(source, NoLock);
	edit->progress.advanced_at = edit->started_at;
	save_bookmark(edit);
}

static LOCKTAG
lock_of(const View *view)
{
	LOCKTAG tag;

	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, RelationRelationId, view->states, 0);
	return tag;
}

/* Whether a snapshot that is older than the lock has missed a change. */
static bool
is_behind(const Edit *edit)
{
	if (!IsolationUsesXactSnapshot())
		return false;

	Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
	Progress now = progress_read(edit->view, latest);

	UnregisterSnapshot(latest);
	return now.summary != edit->progress.summary ||
		   memcmp(&now.place, &edit->progress.place, sizeof(now.place)) != 0;
}

void
states_lock(const View *view)
{
	LOCKTAG lock = lock_of(view);

	LockAcquire(&lock, ExclusiveLock, false, false);
}

static Edit
edit_begin_in_turn(const View *view)
{
	states_lock(view);

	Edit edit = edit_begin(view, NULL);

	if (is_behind(&edit))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to a concurrent change of the materialized "
					   "view \"%s\"",
					   get_rel_name(view->view)));
	return edit;
}

static Outcome
prospect_of(const Edit *edit, Effort effort)
{
	if (edit->progress.summary == 0 || is_behind(edit))
		return OUTCOME_BUSY;

	/* A snapshot from before the triggers may see rows whose deletion has left no mark. */
	if (!edit->progress.has_bookmark && IsolationUsesXactSnapshot())
		return OUTCOME_TOO_MUCH;
	return effort == EFFORT_ANY || progress_is_usable(&edit->progress) ? OUTCOME_DONE
																	   : OUTCOME_TOO_MUCH;
}

Outcome
states_advance(const View *view, Effort effort)
{
	LOCKTAG lock = lock_of(view);

	if (!ConditionalLockRelationOid(view->view, AccessShareLock) ||
		!ConditionalLockRelationOid(view->states, RowExclusiveLock) ||
		LockAcquire(&lock, ExclusiveLock, false, true) == LOCKACQUIRE_NOT_AVAIL)
		return OUTCOME_BUSY;

	Edit edit = edit_begin(view, NULL);
	Outcome outcome = prospect_of(&edit, effort);

	if (outcome != OUTCOME_DONE)
		LockRelease(&lock, ExclusiveLock, false);
	else
	{
		/* pg_upgrade, for one, loses them without firing the event trigger. */
		if (!edit.progress.has_bookmark)
			view_record_dependencies(view);
		catch_up(&edit);
	}
	edit_end(&edit);
	return outcome;
}

void
states_clear(const View *view)
{
	Edit edit = edit_begin_in_turn(view);

	RUN(&edit, "DELETE FROM %s", edit.definition.states);
	edit_end(&edit);
}

static void
refuse_if_expired(const Edit *edit)
{
	if (recomputes_expired_groups ||
		run_by_index(edit,
					 psprintf("SELECT FROM " FRESH " AS other JOIN %s AS stored ON %s LIMIT 1",
							  edit->definition.states, same_group(edit, PART_EXPIRED))) == 0)
		return;
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot change rows of \"%s\" in a group of the materialized view \"%s\" that "
				   "retention has cut",
				   get_rel_name(edit->view->source), get_rel_name(edit->view->view)),
			errdetail("The view would keep what it took from the dropped rows, which the statement "
					  "cannot reach."),
			errhint("If it may, SET logs_am.recompute_expired_groups = on. Otherwise drop the view "
					"first, and create it again from the rows that are left."));
}

void
states_mark_stale(const View *view, TriggerData *trigger)
{
	Edit edit = edit_begin(view, trigger->tg_trigger->tgoldtable);
	const char *keys = definition_keys(&edit.definition, ", @", "");

	SPI_register_trigger_data(trigger);
	if (collect(&edit, psprintf("SELECT true%s FROM (%s) AS groups", keys, edit.definition.partial),
				all_rows(), edit.snapshot))
	{
		refuse_if_expired(&edit);
		RUN(&edit, "INSERT INTO %1$s (part%2$s) SELECT %3$d%2$s FROM " FRESH,
			edit.definition.states, keys, PART_STALE_GROUP);
	}
	edit_end(&edit);
}

void
states_mark_all_stale(const View *view)
{
	Edit edit = edit_begin(view, NULL);

	RUN(&edit, "INSERT INTO %s (part) VALUES (%d)", edit.definition.states, PART_ALL_STALE);
	edit_end(&edit);
}

static List *
intersection(List *ranges, List *others)
{
	List *common = NIL;

	for (int i = 0, k = 0; i < list_length(ranges) && k < list_length(others);)
	{
		const RowRange *a = list_nth(ranges, i);
		const RowRange *b = list_nth(others, k);
		RowRange both = {Max(a->first, b->first), Min(a->end, b->end)};

		if (both.first < both.end)
			common = lappend(common, memcpy(palloc(sizeof(both)), &both, sizeof(both)));
		i += a->end == both.end;
		k += b->end == both.end;
	}
	return common;
}

void
states_keep_expired(const View *view, Snapshot snapshot, List *ranges)
{
	Edit edit = edit_begin_in_turn(view);

	if (collect(&edit, edit.definition.partial, ranges, snapshot))
		add_to_expired(&edit);
	if (edit.progress.has_bookmark)
	{
		/* No later advance will see these. */
		List *uncovered = intersection(ranges, progress_new_rows(&edit.progress));

		if (uncovered != NIL && collect(&edit, edit.definition.partial, uncovered, snapshot))
			add_to_summary(&edit);
		save_bookmark(&edit);
	}
	edit_end(&edit);
}
