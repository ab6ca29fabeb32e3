#include "query/policies/batches.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "pg/statements.h"
#include "query/policies/update_stripes.h"
#include "storage/row_bounds.h"
#include "storage/write_buffer.h"

/* A smaller batch is not worth a plan of its own. */
#define LARGE_BATCH_ROWS 8192

PG_FUNCTION_INFO_V1(logs_am_update_policy);

typedef struct Feed
{
	UpdatePolicy *policy;
	SPIPlanPtr plan; /* for small batches; NULL until the first */
} Feed;

/* The policies that a table's new rows go to: its own, and those of the tables it is a part of. */
typedef struct Outlets
{
	Oid table; /* the hash key */
	uint64 generation;
	MemoryContext context;
	List *feeds;
	bool is_running;
} Outlets;

/* New rows of one table, from one subtransaction. */
typedef struct Batch
{
	Oid table;
	SubTransactionId subtransaction;
	List *ranges; /* ascending RowRanges */
	uint64 row_count;
} Batch;

typedef struct Run
{
	Feed *feed;
	const Batch *batch;
} Run;

static HTAB *outlets_by_table;
static List *batches; /* in the transaction's memory */

/* A query may use any table or function, so any change of the catalog makes all outlets stale. */
static uint64 generation = 1;
static uint64 swept_generation;

static void
forget_feeds(Outlets *outlets)
{
	ListCell *cell;

	foreach (cell, outlets->feeds)
	{
		if (((Feed *) lfirst(cell))->plan != NULL)
			SPI_freeplan(((Feed *) lfirst(cell))->plan);
	}
	if (outlets->context != NULL)
		MemoryContextDelete(outlets->context);
	*outlets = (Outlets){outlets->table};
}

static void
sweep_outlets(void)
{
	HASH_SEQ_STATUS scan;
	Outlets *outlets;

	hash_seq_init(&scan, outlets_by_table);
	while ((outlets = hash_seq_search(&scan)) != NULL)
	{
		if (outlets->is_running)
			continue;
		forget_feeds(outlets);
		hash_search(outlets_by_table, &outlets->table, HASH_REMOVE, NULL);
	}
	swept_generation = generation;
}

static void
read_feeds(Outlets *outlets)
{
	Oid table = outlets->table;
	uint64 read_in = generation;
	ListCell *source;
	ListCell *policy;

	forget_feeds(outlets);
	outlets->context =
		AllocSetContextCreate(TopMemoryContext, "logs_am update policies", ALLOCSET_SMALL_SIZES);

	MemoryContext caller = MemoryContextSwitchTo(outlets->context);

	foreach (source,
			 lcons_oid(table, get_rel_relispartition(table) ? get_partition_ancestors(table) : NIL))
		foreach (policy, update_policies_on(lfirst_oid(source)))
		{
			Feed *feed = palloc0(sizeof(Feed));

			feed->policy = lfirst(policy);
			outlets->feeds = lappend(outlets->feeds, feed);
		}
	MemoryContextSwitchTo(caller);
	outlets->generation = read_in;
}

static Outlets *
outlets_of(Oid table)
{
	bool is_known;

	if (outlets_by_table == NULL)
		outlets_by_table =
			hash_create("logs_am update policies", 16,
						&(HASHCTL){.keysize = sizeof(Oid), .entrysize = sizeof(Outlets)},
						HASH_ELEM | HASH_BLOBS);
	if (swept_generation != generation)
		sweep_outlets();

	Outlets *outlets = hash_search(outlets_by_table, &table, HASH_ENTER, &is_known);

	if (!is_known)
		*outlets = (Outlets){table};
	if (outlets->is_running)
		ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
				errmsg("an update policy leads back to its source, \"%s\"", get_rel_name(table)));
	if (outlets->generation != generation)
		read_feeds(outlets);
	return outlets;
}

static bool
fires(const UpdatePolicy *policy)
{
	char wanted = SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA
					  ? TRIGGER_FIRES_ON_REPLICA
					  : TRIGGER_FIRES_ON_ORIGIN;

	return policy->is_enabled &&
		   (policy->firing == wanted || policy->firing == TRIGGER_FIRES_ALWAYS);
}

/*
 * A statement fires only the triggers of the table that it names, which for a partition's rows may
 * not have the policy. So the trigger is queued here, under the one event that cancels no other.
 */
static void
queue_trigger(const UpdatePolicy *policy)
{
	Trigger trigger = {.tgoid = policy->trigger,
					   .tgtype = TRIGGER_TYPE_TRUNCATE,
					   .tgenabled = TRIGGER_FIRES_ALWAYS};
	TriggerDesc triggers = {&trigger, 1, .trig_truncate_after_statement = true};
	ResultRelInfo source = {.ri_RelationDesc = relation_open(policy->source, AccessShareLock),
							.ri_TrigDesc = &triggers};

	ExecASTruncateTriggers(NULL, &source);
	relation_close(source.ri_RelationDesc, NoLock);
}

static Batch *
find_batch(Oid table)
{
	for (int i = list_length(batches) - 1; i >= 0; i--)
	{
		Batch *batch = list_nth(batches, i);

		if (batch->table == table && batch->subtransaction == GetCurrentSubTransactionId())
			return batch;
	}
	return NULL;
}

/* NULL if no policy wants the table's rows. */
static Batch *
begin_batch(Relation table, bool is_stripe)
{
	ListCell *cell;

	foreach (cell, outlets_of(RelationGetRelid(table))->feeds)
	{
		const UpdatePolicy *policy = ((Feed *) lfirst(cell))->policy;

		if (!fires(policy))
			continue;
		if (table->rd_rel->relispartition && !is_stripe)
			queue_trigger(policy);

		MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
		Batch *batch = palloc(sizeof(Batch));

		*batch = (Batch){RelationGetRelid(table), GetCurrentSubTransactionId()};
		batches = lappend(batches, batch);
		MemoryContextSwitchTo(caller);
		return batch;
	}
	return NULL;
}

void
batches_note_insert(Relation table, RowRange rows, bool is_stripe)
{
	Batch *batch = find_batch(RelationGetRelid(table));

	if (batch == NULL && (batch = begin_batch(table, is_stripe)) == NULL)
		return;

	RowRange *last = batch->ranges != NIL ? llast(batch->ranges) : NULL;

	batch->row_count += rows.end - rows.first;
	if (last != NULL && last->end == rows.first)
		last->end = rows.end;
	else
	{
		MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

		batch->ranges = lappend(batch->ranges, memcpy(palloc(sizeof(rows)), &rows, sizeof(rows)));
		MemoryContextSwitchTo(caller);
	}
}

static int
insert_small_batch(Feed *feed, const Batch *batch)
{
	if (feed->plan == NULL)
	{
		SPIPlanPtr plan =
			SPI_prepare_cursor(update_policy_sql(feed->policy, batch->table, false).insert, 1,
							   (Oid[]){INT8ARRAYOID}, CURSOR_OPT_GENERIC_PLAN);

		SPI_keepplan(plan);
		feed->plan = plan;
	}
	return SPI_execute_plan(feed->plan, (Datum[]){row_bounds_array(batch->ranges)}, NULL, false, 0);
}

static int
insert_large_batch(const Feed *feed, const Batch *batch)
{
	PolicySql sql = update_policy_sql(feed->policy, batch->table, false);

	if (update_by_stripes(feed->policy, &sql, batch->ranges))
		return SPI_OK_INSERT;
	return SPI_execute_with_args(sql.insert, 1, (Oid[]){INT8ARRAYOID},
								 (Datum[]){row_bounds_array(batch->ranges)}, NULL, false, 0);
}

static void
insert_into_target(void *argument)
{
	const Run *run = argument;

	SPI_connect();

	int status = run->batch->row_count < LARGE_BATCH_ROWS
					 ? insert_small_batch(run->feed, run->batch)
					 : insert_large_batch(run->feed, run->batch);

	if (status < 0)
		elog(ERROR, "could not run an update policy: %s", SPI_result_code_string(status));
	SPI_finish();
}

static void
run_as_owner(void *run)
{
	update_policy_as_owner(((Run *) run)->feed->policy, insert_into_target, run);
}

static void
run_feed(Run *run)
{
	const UpdatePolicy *policy = run->feed->policy;
	ErrorData *error;

	if (policy->is_transactional)
		run_as_owner(run);
	else if ((error = attempt(run_as_owner, run)) != NULL)
		ereport(WARNING, errcode(error->sqlerrcode),
				errmsg("the update policy of table \"%s\" skipped %llu rows: %s",
					   get_rel_name(policy->target), (unsigned long long) run->batch->row_count,
					   error->message));
}

static void
run_batch(const Batch *batch)
{
	Outlets *outlets = outlets_of(batch->table);

	outlets->is_running = true;
	PG_TRY();
	{
		for (int i = 0; i < list_length(outlets->feeds); i++)
		{
			Run run = {list_nth(outlets->feeds, i), batch};

			if (fires(run.feed->policy))
				run_feed(&run);
		}
	}
	PG_FINALLY();
	{
		outlets->is_running = false;
	}
	PG_END_TRY();
}

/* Subtransactions are numbered as they start, so the later ones are this one's children. */
static List *
take_batches(SubTransactionId subtransaction)
{
	List *taken = NIL;
	ListCell *cell;

	foreach (cell, batches)
	{
		if (((Batch *) lfirst(cell))->subtransaction < subtransaction)
			continue;
		taken = lappend(taken, lfirst(cell));
		batches = foreach_delete_current(batches, cell);
	}
	return taken;
}

/* An outer batch is left alone: its results would be lost if this subtransaction rolled back. */
void
batches_run(void)
{
	ListCell *cell;

	foreach (cell, take_batches(GetCurrentSubTransactionId()))
	{
		Batch *batch = lfirst(cell);

		run_batch(batch);
		list_free_deep(batch->ranges);
		pfree(batch);
	}
}

/* The first trigger to fire runs all policies, and the others find nothing left. */
Datum
logs_am_update_policy(PG_FUNCTION_ARGS)
{
	if (!CALLED_AS_TRIGGER(fcinfo))
		elog(ERROR, "not called as a trigger");
	batches_run();
	return PointerGetDatum(NULL);
}

static void
on_transaction_event(XactEvent event, void *argument)
{
	/* For writers that fire no statement triggers, such as logical replication. */
	if (batches != NIL && (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE))
	{
		PushActiveSnapshot(GetTransactionSnapshot());
		batches_run();
		write_buffer_flush_all();
		PopActiveSnapshot();
	}
	batches = NIL;
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId subtransaction,
						SubTransactionId parent, void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		list_free(take_batches(subtransaction));
}

static void
on_table_change(Datum unused, Oid table)
{
	generation++;
}

static void
on_catalog_change(Datum unused, int cache, uint32 hash)
{
	generation++;
}

void
batches_init(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
	CacheRegisterRelcacheCallback(on_table_change, (Datum) 0);
	CacheRegisterSyscacheCallback(PROCOID, on_catalog_change, (Datum) 0);
	CacheRegisterSyscacheCallback(NAMESPACEOID, on_catalog_change, (Datum) 0);
}
