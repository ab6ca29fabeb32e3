/*
 * pool.c - deals tasks out, and puts their stripes back in order.
 *
 * With a worker per job the backend only reads, cuts and writes, so that no worker waits for it to
 * finish a task of its own. When the server grants fewer, it runs tasks too.
 *
 * A task that cannot be finished is set aside. The backend then lets the others end, stops the
 * workers, and goes through those tasks in order: it widens the table for them, inserts their
 * rows one by one, or reports the first bad record.
 *
 * To triggers, the stripes between two changes of the table are one INSERT statement.
 */
#include "postgres.h"

#include "access/table.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/buffile.h"
#include "storage/latch.h"
#include "utils/memutils.h"

#include "am/am.h"
#include "am/load/pool.h"
#include "am/load/survey.h"
#include "am/load/triggers.h"
#include "am/load/workers.h"

/* Stripes wait for those of earlier tasks until this much is waiting. */
#define MAX_WAITING_BYTES ((size_t) 24 << 20)

/* A followed file's batch goes to the tail, unless it makes a stripe worth having. */
#define MIN_FOLLOWED_STRIPE_TEXT ((size_t) 4 << 20)

#define NO_TASK PG_UINT64_MAX
#define NO_WORKER (-1)

typedef struct WaitingStripe
{
	uint64 task;
	Oid partition;
	size_t size;
	uint8 data[];
} WaitingStripe;

/* In a file, since every worker may hand one back at once. */
typedef struct UnfinishedTask
{
	uint64 task;
	BufFile *bytes;
	size_t size;
} UnfinishedTask;

struct Pool
{
	Load *load;
	uint64 next_task;
	bool is_in_statement;

	Workers *workers; /* NULL until they are needed */
	int worker_count;
	uint64 *worker_tasks;
	MemoryContext own_context;
	TaskRunner *own_runner;
	uint64 own_task;

	List *waiting; /* by task */
	size_t waiting_bytes;
	List *unfinished; /* by task */
};

Pool *
pool_create(Load *load)
{
	Pool *pool = palloc0(sizeof(*pool));

	pool->load = load;
	pool->own_context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am load tasks", ALLOCSET_DEFAULT_SIZES);
	pool->own_task = NO_TASK;
	return pool;
}

static uint64
oldest_running_task(const Pool *pool)
{
	uint64 oldest = pool->own_task;

	for (int i = 0; i < pool->worker_count; i++)
		oldest = Min(oldest, pool->worker_tasks[i]);
	return oldest;
}

/* The worker that looked at the partition may have left since, and its lock with it. */
static void
append_to_partition(const LoadTarget *target, Oid id, ByteSpan stripe)
{
	Relation partition = table_open(id, RowExclusiveLock);
	const char *reason = partition_insert_reason(partition, target->descriptor);

	if (reason != NULL)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("the table was changed during the load: now %s", reason));
	am_append_stripe(partition, stripe);
	table_close(partition, NoLock);
}

static void
store_stripe(Pool *pool, const WaitingStripe *stripe)
{
	const LoadTarget *target = &pool->load->target;
	ByteSpan bytes = span_of(stripe->data, stripe->size);

	if (OidIsValid(stripe->partition))
		append_to_partition(target, stripe->partition, bytes);
	else
		am_append_stripe(target->table, bytes);
	pool->load->totals.stored_bytes += stripe->size;
}

static bool
is_running(const Pool *pool, uint64 task)
{
	for (int i = 0; i < pool->worker_count; i++)
		if (pool->worker_tasks[i] == task)
			return true;
	return pool->own_task == task;
}

static void
drop_waiting_stripe(Pool *pool, WaitingStripe *stripe)
{
	pool->waiting_bytes -= stripe->size;
	pfree(stripe);
}

/* Those of finished tasks before `first_missing`, and later ones while too many are waiting. */
static void
append_stripes_before(Pool *pool, uint64 first_missing)
{
	ListCell *cell;

	foreach (cell, pool->waiting)
	{
		WaitingStripe *stripe = lfirst(cell);

		if (stripe->task > first_missing && pool->waiting_bytes <= MAX_WAITING_BYTES)
			break;
		if (is_running(pool, stripe->task))
			continue;
		store_stripe(pool, stripe);
		pool->waiting = foreach_delete_current(pool->waiting, cell);
		drop_waiting_stripe(pool, stripe);
	}
}

static void
append_waiting_stripes(Pool *pool)
{
	const UnfinishedTask *first = pool->unfinished != NIL ? linitial(pool->unfinished) : NULL;

	append_stripes_before(pool,
						  Min(oldest_running_task(pool), first != NULL ? first->task : NO_TASK));
}

static void
discard_stripes(Pool *pool, uint64 task)
{
	ListCell *cell;

	foreach (cell, pool->waiting)
	{
		WaitingStripe *stripe = lfirst(cell);

		if (stripe->task != task)
			continue;
		pool->waiting = foreach_delete_current(pool->waiting, cell);
		drop_waiting_stripe(pool, stripe);
	}
}

/* Adds a piece to the task's bytes. */
static void
set_aside(Pool *pool, uint64 task, ByteSpan piece)
{
	UnfinishedTask *unfinished = NULL;
	int place = 0;

	while (place < list_length(pool->unfinished) &&
		   (unfinished = list_nth(pool->unfinished, place))->task < task)
		place++;
	if (unfinished == NULL || unfinished->task != task)
	{
		unfinished = palloc(sizeof(*unfinished));
		*unfinished = (UnfinishedTask){task, BufFileCreateTemp(false)};
		pool->unfinished = list_insert_nth(pool->unfinished, place, unfinished);
		discard_stripes(pool, task);
	}
	BufFileWrite(unfinished->bytes, (void *) piece.data, piece.size);
	unfinished->size += piece.size;
}

static ByteSpan
read_unfinished(const UnfinishedTask *unfinished)
{
	void *bytes = palloc(unfinished->size);

	if (BufFileSeek(unfinished->bytes, 0, 0, SEEK_SET) != 0 ||
		BufFileRead(unfinished->bytes, bytes, unfinished->size) != unfinished->size)
		ereport(ERROR, errcode_for_file_access(), errmsg("could not read a temporary file"));
	return span_of(bytes, unfinished->size);
}

static void
accept_stripe(Pool *pool, uint64 task, Oid partition, ByteSpan stripe)
{
	WaitingStripe *waiting = palloc(offsetof(WaitingStripe, data) + stripe.size);
	int place = list_length(pool->waiting);

	waiting->task = task;
	waiting->partition = partition;
	waiting->size = stripe.size;
	memcpy(waiting->data, stripe.data, stripe.size);
	while (place > 0 && ((WaitingStripe *) list_nth(pool->waiting, place - 1))->task > task)
		place--;
	pool->waiting = list_insert_nth(pool->waiting, place, waiting);
	pool->waiting_bytes += stripe.size;
}

static void
count_task(Pool *pool, Counts counts, ByteSpan notes)
{
	load_count(pool->load, counts, notes);
	upload_report_progress(pool->load->totals.counts.rows);
}

/* Takes what the workers have sent, and returns one that has no task. */
static int
collect_replies(Pool *pool)
{
	int idle = NO_WORKER;

	for (int i = 0; i < pool->worker_count; i++)
	{
		while (pool->worker_tasks[i] != NO_TASK)
		{
			WorkerReply reply = workers_receive(pool->workers, i);

			if (reply.kind == REPLY_NONE_YET)
				break;
			if (reply.kind == REPLY_STRIPE)
				accept_stripe(pool, pool->worker_tasks[i], reply.partition, reply.bytes);
			else if (reply.kind == REPLY_TASK_PIECE)
				set_aside(pool, pool->worker_tasks[i], reply.bytes);
			else
			{
				count_task(pool, reply.counts, reply.bytes);
				pool->worker_tasks[i] = NO_TASK;
			}
			if (pool->waiting_bytes > MAX_WAITING_BYTES)
				append_waiting_stripes(pool);

			/* Any wait since we asked the other workers may have cleared their wake-up call. */
			SetLatch(MyLatch);
		}
		if (pool->worker_tasks[i] == NO_TASK && idle == NO_WORKER)
			idle = i;
	}
	return idle;
}

static void
wait_for_workers(void)
{
	WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, -1, PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

static void
accept_own_stripe(void *context, Oid partition, ByteSpan stripe)
{
	Pool *pool = context;

	accept_stripe(pool, pool->own_task, partition, stripe);
}

static RecordStatus
run_own_task(Pool *pool, uint64 number, ByteSpan task)
{
	if (pool->own_runner == NULL)
	{
		TupleDesc descriptor = pool->load->target.descriptor;
		MemoryContext caller = MemoryContextSwitchTo(pool->own_context);

		pool->own_runner = task_runner_create(
			descriptor != NULL ? descriptor : CreateTemplateTupleDesc(0), accept_own_stripe, pool);
		MemoryContextSwitchTo(caller);
	}
	pool->own_task = number;

	TaskResult result = task_run(pool->own_runner, task);

	pool->own_task = NO_TASK;
	if (result.status == RECORD_NONE)
		count_task(pool, result.counts, result.notes);
	else
		discard_stripes(pool, number);
	return result.status;
}

static void
start_workers(Pool *pool)
{
	pool->workers = workers_start(pool->load->target.descriptor, pool->load->jobs);
	pool->worker_count = pool->load->totals.workers = workers_count(pool->workers);
	pool->worker_tasks = palloc(pool->worker_count * sizeof(uint64));
	for (int i = 0; i < pool->worker_count; i++)
		pool->worker_tasks[i] = NO_TASK;
}

static void
stop_workers(Pool *pool)
{
	for (collect_replies(pool); oldest_running_task(pool) != NO_TASK; collect_replies(pool))
		wait_for_workers();
	if (pool->workers != NULL)
		workers_stop(pool->workers);
	pool->workers = NULL;
	pool->worker_count = 0;
}

static void
begin_statement(Pool *pool)
{
	if (pool->is_in_statement || pool->load->target.table == NULL)
		return;
	fire_before_insert(pool->load->target.table);
	pool->is_in_statement = true;
}

static void
end_statement(Pool *pool)
{
	if (pool->is_in_statement)
		fire_after_insert(pool->load->target.table);
	pool->is_in_statement = false;
}

/* Stripes and the runner have the columns that the table has now. No worker may be running. */
static void
allow_change_of_table(Pool *pool)
{
	append_stripes_before(pool, NO_TASK);
	end_statement(pool);
	pool->own_runner = NULL;
	MemoryContextReset(pool->own_context);
}

static void
insert_task(Pool *pool, ByteSpan task)
{
	allow_change_of_table(pool);
	load_by_insert(pool->load, task);
	upload_report_progress(pool->load->totals.counts.rows);
}

/* For `task`, and all that are set aside. */
static bool
widen_table(Pool *pool, ByteSpan task)
{
	ListCell *cell;

	allow_change_of_table(pool);

	MemoryContext caller = MemoryContextSwitchTo(pool->own_context);
	Survey *survey = survey_create(&pool->load->target);

	if (pool->load->target.table == NULL)
		survey_allow_sampling(survey);
	survey_task(survey, task);
	foreach (cell, pool->unfinished)
	{
		ByteSpan other = read_unfinished(lfirst(cell));

		survey_task(survey, other);
		pfree((void *) other.data);
	}

	bool has_changed = survey_apply(survey);

	MemoryContextSwitchTo(caller);
	MemoryContextReset(pool->own_context);
	return has_changed;
}

static void
finish_task(Pool *pool, uint64 number, ByteSpan task)
{
	LoadTarget *target = &pool->load->target;
	RecordStatus status;

	for (begin_statement(pool); (status = run_own_task(pool, number, task)) == RECORD_MISFIT;
		 begin_statement(pool))
		if (!widen_table(pool, task))
			elog(ERROR, "a record does not fit the table that was widened for it");
	if (status == RECORD_BAD)
		task_raise_fault(pool->own_runner);
	if (status == RECORD_DETOUR)
	{
		target->insert_reason =
			MemoryContextStrdup(target->context, task_insert_reason(pool->own_runner));
		insert_task(pool, task);
	}
	append_waiting_stripes(pool);
}

static void
finish_all_tasks(Pool *pool)
{
	stop_workers(pool);
	while (pool->unfinished != NIL)
	{
		UnfinishedTask *first = linitial(pool->unfinished);
		ByteSpan task = read_unfinished(first);

		pool->unfinished = list_delete_first(pool->unfinished);
		BufFileClose(first->bytes);
		finish_task(pool, first->task, task);
		pfree((void *) task.data);
	}
	append_waiting_stripes(pool);
}

void
pool_finish(Pool *pool)
{
	finish_all_tasks(pool);
	end_statement(pool);
}

static void
deal_task(Pool *pool, ByteSpan task, bool is_last)
{
	uint64 number = pool->next_task++;
	int worker;

	begin_statement(pool);
	if (pool->workers == NULL && pool->load->jobs > 1 && !is_last)
		start_workers(pool);
	while ((worker = collect_replies(pool)) == NO_WORKER && pool->worker_count == pool->load->jobs)
		wait_for_workers();

	if (worker != NO_WORKER)
	{
		pool->worker_tasks[worker] = number;
		workers_send(pool->workers, worker, task);
	}
	else if (pool->workers == NULL)
		finish_task(pool, number, task);
	else if (run_own_task(pool, number, task) != RECORD_NONE)
		set_aside(pool, number, task);
	append_waiting_stripes(pool);
	if (pool->unfinished != NIL)
		finish_all_tasks(pool);
}

void
pool_submit(Pool *pool, ByteSpan task, bool is_last)
{
	Load *load = pool->load;

	/* Without a good record there is no table to make, but there may be a bad one to report. */
	if (load->target.table == NULL && !widen_table(pool, task))
		finish_task(pool, pool->next_task++, task);
	else if (load->target.insert_reason != NULL ||
			 (load->is_following && task.size < MIN_FOLLOWED_STRIPE_TEXT))
	{
		finish_all_tasks(pool);
		insert_task(pool, task);
	}
	else
		deal_task(pool, task, is_last);
}
