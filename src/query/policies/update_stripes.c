#include "query/policies/update_stripes.h"

#include "access/parallel.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/params.h"
#include "optimizer/clauses.h"
#include "parser/parsetree.h"
#include "storage/latch.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/plancache.h"
#include "utils/snapmgr.h"
#include "utils/wait_event.h"

#include "am/am.h"
#include "am/load/target.h"
#include "am/load/triggers.h"
#include "am/load/workers.h"
#include "pg/compat.h"
#include "storage/format.h"
#include "storage/layout.h"
#include "storage/row_bounds.h"
#include "storage/write_buffer.h"

/* Takes a query's rows, which have a value for each of the target's attributes. */
typedef struct Encoder
{
	DestReceiver receiver;
	TupleDesc descriptor;
	StripeBuilder *builder;
	Field *fields;
	MemoryContext scratch;
	StripeSink sink;
	void *sink_context;
} Encoder;

static void
emit_stripe(Encoder *encoder)
{
	if (stripe_builder_row_count(encoder->builder) > 0)
		encoder->sink(encoder->sink_context, InvalidOid, stripe_builder_finish(encoder->builder));
}

static bool
encode_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	Encoder *encoder = (Encoder *) receiver;
	MemoryContext caller = MemoryContextSwitchTo(encoder->scratch);

	slot_getallattrs(slot);
	for (int i = 0; i < encoder->descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(encoder->descriptor, i);

		if (slot->tts_isnull[i] && column->attnotnull)
			ereport(ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
					errmsg("null value in column \"%s\" violates not-null constraint",
						   NameStr(column->attname)));
		encoder->fields[i] = layout_field(column, slot->tts_values[i], slot->tts_isnull[i]);
	}
	stripe_builder_add(encoder->builder, encoder->fields);
	if (stripe_builder_is_full(encoder->builder))
		emit_stripe(encoder);
	MemoryContextSwitchTo(caller);
	if (!encoder->scratch->isReset)
		MemoryContextReset(encoder->scratch);
	return true;
}

static void
ignore_start(DestReceiver *receiver, int operation, TupleDesc descriptor)
{
}

static void
ignore_end(DestReceiver *receiver)
{
}

static Encoder
encoder_of(TupleDesc descriptor, StripeSink sink, void *sink_context)
{
	return (Encoder){
		{encode_row, ignore_start, ignore_end, ignore_end, DestTuplestore},
		descriptor,
		layout_stripe_builder(descriptor),
		palloc(descriptor->natts * sizeof(Field)),
		AllocSetContextCreate(CurrentMemoryContext, "logs_am row", ALLOCSET_DEFAULT_SIZES),
		sink,
		sink_context};
}

static void
encode_query(Encoder *encoder, const char *sql, Datum rows)
{
	SPI_connect();

	SPIExecuteOptions options = {makeParamList(1), .read_only = true, .dest = &encoder->receiver};

	options.params->params[0] = (ParamExternData){rows, false, PARAM_FLAG_CONST, INT8ARRAYOID};
	if (SPI_execute_extended(sql, &options) < 0)
		elog(ERROR, "could not run the query of an update policy");
	SPI_finish();
	emit_stripe(encoder);
}

/* A task is an array of row bounds, and then the query. */
PGDLLEXPORT void logs_am_update_worker(dsm_segment *segment, shm_toc *toc);

void
logs_am_update_worker(dsm_segment *segment, shm_toc *toc)
{
	Worker worker = worker_attach(segment, toc);
	Encoder encoder = encoder_of(worker.descriptor, worker_send_stripe, &worker);

	for (ByteSpan task; worker_next_task(&worker, &task); worker_finish_task(&worker))
		encode_query(&encoder, (const char *) task.data + VARSIZE(task.data),
					 PointerGetDatum(task.data));
}

/* Lists of ranges, cut between segments so that each fills most of a stripe. */
static List *
cut_into_tasks(List *ranges)
{
	List *tasks = NIL;
	List *task = NIL;
	uint64 rows = 0;
	ListCell *cell;

	foreach (cell, ranges)
	{
		const RowRange *range = lfirst(cell);

		for (uint64 first = range->first, end; first < range->end; first = end)
		{
			RowRange *piece = palloc0(sizeof(RowRange));

			end = Min(range->end, row_number(row_segment(first) + 1, 0));
			if (rows + (end - first) > STRIPE_MAX_ROWS || rows >= STRIPE_MAX_ROWS / 2)
			{
				tasks = lappend(tasks, task);
				task = NIL;
				rows = 0;
			}
			*piece = (RowRange){first, end};
			task = lappend(task, piece);
			rows += end - first;
		}
	}
	return lappend(tasks, task);
}

static void
send_task(Workers *workers, int worker, const char *sql, List *ranges)
{
	char *rows = DatumGetPointer(row_bounds_array(ranges));
	size_t size = VARSIZE(rows) + strlen(sql) + 1;
	char *task = repalloc(rows, size);

	memcpy(task + VARSIZE(task), sql, strlen(sql) + 1);
	workers_send(workers, worker, span_of(task, size));
	pfree(task);
}

static void
append_to_target(void *target, Oid partition, ByteSpan stripe)
{
	am_append_stripe(target, stripe);
}

static void
collect_task(Workers *workers, int worker, Relation target)
{
	for (WorkerReply reply; (reply = workers_receive(workers, worker)).kind != REPLY_TASK_DONE;)
	{
		if (reply.kind == REPLY_STRIPE)
			am_append_stripe(target, reply.bytes);
		else
		{
			WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, -1, PG_WAIT_EXTENSION);
			ResetLatch(MyLatch);
		}
		CHECK_FOR_INTERRUPTS();
	}
}

/* The workers take the tasks in turn, so the rows keep their order. False if none is free. */
static bool
run_in_workers(Relation target, const char *sql, List *ranges)
{
	List *tasks = cut_into_tasks(ranges);
	int wanted = Min(list_length(tasks),
					 am_is_loading() ? am_load_jobs() : max_parallel_maintenance_workers);

	if (wanted < 2)
		return false;

	Workers *workers = workers_start_at("logs_am_update_worker", RelationGetDescr(target), wanted);
	int count = workers_count(workers);

	for (int i = 0; count > 0 && i < list_length(tasks) + count; i++)
	{
		if (i >= count)
			collect_task(workers, i % count, target);
		if (i < list_length(tasks))
			send_task(workers, i % count, sql, list_nth(tasks, i));
	}
	workers_stop(workers);
	return count > 0;
}

/* Whether the table at its far left drives the query, a row at a time. */
static bool
is_row_wise(const Query *query)
{
	if (query->hasAggs || query->hasWindowFuncs || query->groupClause != NIL ||
		query->groupingSets != NIL || query->havingQual != NULL || query->distinctClause != NIL ||
		query->sortClause != NIL || query->limitCount != NULL || query->limitOffset != NULL ||
		query->cteList != NIL || query->jointree->fromlist == NIL)
		return false;

	const Node *first = linitial(query->jointree->fromlist);

	for (; IsA(first, JoinExpr); first = ((const JoinExpr *) first)->larg)
	{
		if (((const JoinExpr *) first)->jointype != JOIN_INNER &&
			((const JoinExpr *) first)->jointype != JOIN_LEFT)
			return false;
	}

	const RangeTblEntry *entry = rt_fetch(((const RangeTblRef *) first)->rtindex, query->rtable);

	return entry->rtekind == RTE_RELATION ||
		   (entry->rtekind == RTE_SUBQUERY && is_row_wise(entry->subquery));
}

/* A second table would be read again for each task. */
static bool
can_be_split(const PolicySql *sql)
{
	SPI_connect();

	/* It refuses the casts that the SELECT would force. */
	SPI_prepare(sql->insert, 1, (Oid[]){INT8ARRAYOID});

	const CachedPlanSource *source =
		linitial(SPI_plan_get_plan_sources(SPI_prepare(sql->select, 1, (Oid[]){INT8ARRAYOID})));
	Query *query = linitial(source->query_list);
	bool can = list_length(source->relationOids) == 1 && is_row_wise(query) &&
			   max_parallel_hazard(query) == PROPARALLEL_SAFE;

	SPI_finish();
	return can;
}

static bool
takes_stripes(Relation target)
{
	for (int i = 0; i < RelationGetDescr(target)->natts; i++)
	{
		if (TupleDescAttr(RelationGetDescr(target), i)->atttypmod >= 0)
			return false;
	}
	return target->rd_rel->relkind == RELKIND_RELATION && table_insert_reason(target) == NULL;
}

bool
update_by_stripes(const UpdatePolicy *policy, const PolicySql *sql, List *ranges)
{
	Relation target = table_open(policy->target, RowExclusiveLock);
	bool is_direct = takes_stripes(target);

	if (is_direct)
	{
		bool is_split = can_be_split(sql) && !RelationUsesLocalBuffers(target);

		fire_before_insert(target);
		write_buffer_flush_all();
		CommandCounterIncrement();
		PushCopiedSnapshot(GetTransactionSnapshot());
		UpdateActiveSnapshotCommandId();
		if (!is_split || !run_in_workers(target, sql->select, ranges))
		{
			Encoder encoder = encoder_of(RelationGetDescr(target), append_to_target, target);

			encode_query(&encoder, sql->select, row_bounds_array(ranges));
		}
		PopActiveSnapshot();
		CommandCounterIncrement();
		fire_after_insert(target);
	}
	table_close(target, NoLock);
	return is_direct;
}
