#include "query/policies/enforce.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "miscadmin.h"
#include "pg/statements.h"
#include "storage/lmgr.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "am/am.h"
#include "am/bulk_delete.h"
#include "am/upkeep.h"
#include "core/time/timespan.h"
#include "pg/owner.h"
#include "pg/settings.h"
#include "query/policies/drop.h"
#include "query/policies/triggers.h"
#include "storage/expiry.h"
#include "storage/write_buffer.h"

/* A backend looks at a table this often, and whenever the table has a new segment. */
#define LOOK_INTERVAL USECS_PER_SEC
#define INTERVAL_AFTER_WORKER (10 * USECS_PER_SEC)

/* It rests for a multiple of a look's time. Only after a long one does that hold for new segments.
 */
#define LONG_LOOK (USECS_PER_SEC / 4)
#define REST_FACTOR 50

/* A writer drops so many segments and frees as many. A worker does the rest. */
#define WRITER_BUDGET 32

/* The open segment is closed at this share of a limit, so that a slow table loses rows too. */
#define SEGMENTS_PER_LIMIT 8
#define LEAST_SEGMENT_SECONDS 10

/* What this backend knows of a table that it writes to. */
typedef struct Watch
{
	Oid table; /* the hash key */
	TimestampTz next_look;
	TimestampTz rests_until;
	uint32 segment_count;
	bool has_warned_of_old_rows;

	/* Of the current transaction. */
	bool is_written;
	bool is_loaded;
	uint32 first_segment;
} Watch;

typedef struct Round
{
	Retention policy;
	Oid only_table; /* or InvalidOid for all under the policy */
	bool is_writer;
	bool needs_worker;
} Round;

static HTAB *watches;
static List *written; /* Watch, in the transaction's memory */

static TimestampTz
age_limit(const Retention *policy)
{
	if (policy->max_age == NO_LIMIT)
		return DT_NOBEGIN;
	return GetCurrentTimestamp() - policy->max_age / TICKS_PER_MICROSECOND - 1;
}

static Relation
open_unless_locked(Oid table)
{
	return ConditionalLockRelationOid(table, RowExclusiveLock) ? try_relation_open(table, NoLock)
															   : NULL;
}

/*
 * Reads the policy again under a lock that keeps it as it is. One backend at a time applies it, or
 * each would make room under the cap.
 */
static bool
lock_policy(Round *round)
{
	Relation table = open_unless_locked(round->policy.table);
	LOCKTAG tag;

	if (table == NULL)
		return false;

	bool stands = retention_read(table, &round->policy) && round->policy.is_enabled;

	relation_close(table, NoLock);
	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, TriggerRelationId, round->policy.table, 1);
	return stands &&
		   LockAcquire(&tag, ExclusiveLock, false, round->is_writer) != LOCKACQUIRE_NOT_AVAIL;
}

static List *
open_tables_of(const Round *round)
{
	const Retention *policy = &round->policy;
	bool is_apart = OidIsValid(round->only_table) && policy->max_bytes == NO_LIMIT;
	List *tables = NIL;
	ListCell *cell;

	foreach (cell, leaf_tables(is_apart ? round->only_table : policy->table))
	{
		Relation leaf = open_unless_locked(lfirst_oid(cell));
		Retention nearest;

		if (leaf != NULL && relation_is_logs_am(leaf) && retention_find(leaf, &nearest) &&
			nearest.table == policy->table)
			tables = lappend(tables, leaf);
		else if (leaf != NULL)
			relation_close(leaf, NoLock);
	}
	return tables;
}

static void
tidy_table(Round *round, Relation table)
{
	const Retention *policy = &round->policy;
	Store store = store_of(table);

	expiry_close_segment(
		&store, Max(policy->max_age / TICKS_PER_SECOND / SEGMENTS_PER_LIMIT, LEAST_SEGMENT_SECONDS),
		policy->max_bytes / SEGMENTS_PER_LIMIT);
	round->needs_worker |= !expiry_reclaim(&store, round->is_writer ? WRITER_BUDGET : PG_INT32_MAX);
}

static void
apply_policy(void *argument)
{
	Round *round = argument;
	const Retention *policy = &round->policy;
	ListCell *cell;

	if (!lock_policy(round))
		return;

	OwnerScope scope = owner_scope_enter(relation_owner(policy->table));
	Dropping dropping = {.tables = open_tables_of(round),
						 .column = policy->column,
						 .before = age_limit(policy),
						 .max_bytes = policy->max_bytes,
						 .budget = round->is_writer ? WRITER_BUDGET : PG_INT32_MAX,
						 .keeps_referenced = true};

	foreach (cell, dropping.tables)
	{
		tidy_table(round, lfirst(cell));

		/* Foreign keys take a query for each row. */
		if (round->is_writer && table_is_referenced(lfirst(cell)))
			dropping.budget = 0;
	}
	if (round->is_writer)
		setting_override("lock_timeout", "10ms");

	/* Without this transaction's own rows. */
	PushCopiedSnapshot(GetTransactionSnapshot());
	GetActiveSnapshot()->curcid = FirstCommandId;
	dropping.snapshot = RegisterSnapshot(GetActiveSnapshot());
	drop_old_rows(&dropping);
	write_buffer_flush_all();
	UnregisterSnapshot(dropping.snapshot);
	PopActiveSnapshot();

	round->needs_worker |= dropping.is_over_budget;
	if (dropping.kept_for_keys > 0)
		ereport(LOG, errmsg("foreign keys keep %d stripes of table \"%s\" past its retention",
							dropping.kept_for_keys, get_rel_name(policy->table)));
	foreach (cell, dropping.tables)
		relation_close(lfirst(cell), NoLock);
	owner_scope_leave(scope);

	/* A lock timeout may come just after the lock, and must not reach the writer. */
	CHECK_FOR_INTERRUPTS();
}

/* A failure costs the writer nothing, and the next round tries again. */
static void
run_round(Round *round)
{
	ErrorData *error = attempt_at_commit(apply_policy, round);

	if (error != NULL && error->sqlerrcode != ERRCODE_LOCK_NOT_AVAILABLE)
		ereport(WARNING, errcode(error->sqlerrcode),
				errmsg("could not apply the retention policy of table \"%s\": %s",
					   get_rel_name(round->policy.table), error->message));
}

static void
warn_of_old_rows(Watch *watch, Relation table, const Retention *policy)
{
	Dropping dropping = {.column = policy->column, .before = age_limit(policy)};
	char age[TIMESPAN_TEXT_SIZE];

	PushCopiedSnapshot(GetTransactionSnapshot());
	dropping.snapshot = GetActiveSnapshot();
	dropping.snapshot->curcid = InvalidCommandId;

	int64 count = count_old_rows(&dropping, table, watch->first_segment);

	dropping.snapshot->curcid = FirstCommandId;
	if (count > 0)
		count -= count_old_rows(&dropping, table, watch->first_segment);
	PopActiveSnapshot();
	if (count <= 0)
		return;

	watch->has_warned_of_old_rows = true;
	timespan_format(policy->max_age, age);
	ereport(WARNING,
			errmsg("%lld of the rows loaded into \"%s\" are already past its retention of %s, and "
				   "will be dropped",
				   (long long) count, RelationGetRelationName(table), age));
}

/* `done` lists the policies that this commit has applied already, for other partitions. */
static void
look_at(Watch *watch, Relation table, List **done)
{
	Store store = store_of(table);
	uint32 segment_count = store_segment_count(&store);
	TimestampTz start = GetCurrentTimestamp();
	bool is_due = start >= watch->rests_until &&
				  (start >= watch->next_look || segment_count != watch->segment_count);
	bool may_warn = watch->is_loaded && !watch->has_warned_of_old_rows;
	Round round = {.is_writer = true, .needs_worker = IsolationUsesXactSnapshot()};

	if (is_due)
	{
		watch->next_look = start + LOOK_INTERVAL;
		watch->segment_count = segment_count;
	}
	if (!(is_due || may_warn) || !retention_find(table, &round.policy))
		return;
	if (may_warn)
		warn_of_old_rows(watch, table, &round.policy);
	if (!is_due || list_member_oid(*done, round.policy.table))
		return;

	*done = lappend_oid(*done, round.policy.table);
	if (!round.needs_worker)
		run_round(&round);

	int64 duration = GetCurrentTimestamp() - start;

	watch->next_look = Max(watch->next_look, start + duration * REST_FACTOR);
	watch->rests_until = start + (duration - LONG_LOOK) * REST_FACTOR;
	if (round.needs_worker && upkeep_start(table, false))
		watch->next_look = Max(watch->next_look, start + INTERVAL_AFTER_WORKER);
}

/* So late that nobody waits long for the deletes, and that the policy is as good as committed. */
static void
look_at_written_tables(void)
{
	List *done = NIL;

	/* The list grows if a view or a foreign key writes. */
	for (int i = 0; i < list_length(written); i++)
	{
		Watch *watch = list_nth(written, i);
		Relation table = open_unless_locked(watch->table);

		if (table == NULL)
			continue;
		if (relation_is_logs_am(table))
			look_at(watch, table, &done);
		relation_close(table, NoLock);
	}
}

static void
on_transaction_event(XactEvent event, void *argument)
{
	ListCell *cell;

	if (event == XACT_EVENT_PRE_COMMIT)
		look_at_written_tables();
	foreach (cell, written)
		((Watch *) lfirst(cell))->is_written = false;
	written = NIL;
}

static void
on_table_change(Datum unused, Oid table)
{
	Watch *watch = watches != NULL ? hash_search(watches, &table, HASH_FIND, NULL) : NULL;

	if (watch != NULL && watch->is_written)
		watch->next_look = watch->rests_until = 0;
	else if (watch != NULL)
		hash_search(watches, &table, HASH_REMOVE, NULL);
}

void
enforce_note_insert(Relation table, RowRange rows)
{
	bool is_known;

	if (written != NIL && ((Watch *) llast(written))->table == RelationGetRelid(table))
		return;
	if (watches == NULL)
		watches = hash_create("logs_am retention", 16,
							  &(HASHCTL){.keysize = sizeof(Oid), .entrysize = sizeof(Watch)},
							  HASH_ELEM | HASH_BLOBS);

	Watch *watch = hash_search(watches, &RelationGetRelid(table), HASH_ENTER, &is_known);

	if (!is_known)
		*watch = (Watch){RelationGetRelid(table)};
	if (watch->is_written)
		return;

	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

	written = lappend(written, watch);
	MemoryContextSwitchTo(caller);
	watch->is_written = true;
	watch->is_loaded = am_is_loading();
	watch->first_segment = row_segment(rows.first);
}

static bool
has_policy(Relation table)
{
	Retention policy;

	return retention_find(table, &policy);
}

static void
apply_in_worker(Relation table)
{
	/* VACUUM comes to each partition. */
	Round round = {.only_table = upkeep_is_awaited() ? RelationGetRelid(table) : InvalidOid};

	if (retention_find(table, &round.policy))
		run_round(&round);
}

void
enforce_init(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	CacheRegisterRelcacheCallback(on_table_change, (Datum) 0);
	upkeep_register(&(Upkeep){has_policy, apply_in_worker});
}
