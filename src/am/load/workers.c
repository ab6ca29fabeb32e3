#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "storage/shm_mq.h"

#include "am/load/workers.h"
#include "pg/compat.h"

/* Longer messages stream through. Kept small, since containers often have 64 MB of /dev/shm. */
#define QUEUE_SIZE ((size_t) 1 << 20)

enum
{
	KEY_COLUMNS = 1,
	KEY_QUEUES,
};

typedef enum QueueKind
{
	TASK_QUEUE,
	REPLY_QUEUE,
	QUEUE_KINDS,
} QueueKind;

typedef struct SharedColumns
{
	int count;
	FormData_pg_attribute attributes[];
} SharedColumns;

/* The reply's bytes follow. */
typedef struct ReplyHeader
{
	WorkerReplyKind kind;
	Counts counts;
	Oid partition;
} ReplyHeader;

typedef struct Channel
{
	shm_mq_handle *tasks;
	shm_mq_handle *replies;
} Channel;

struct Workers
{
	ParallelContext *context;
	Channel *channels;
};

PGDLLEXPORT void logs_am_load_worker(dsm_segment *segment, shm_toc *toc);

static shm_mq *
queue_at(char *queues, int worker, QueueKind kind)
{
	return (shm_mq *) (queues + (worker * QUEUE_KINDS + kind) * QUEUE_SIZE);
}

static size_t
shared_columns_size(TupleDesc descriptor)
{
	return offsetof(SharedColumns, attributes) + descriptor->natts * sizeof(FormData_pg_attribute);
}

static void
share_columns(shm_toc *toc, TupleDesc descriptor)
{
	SharedColumns *shared = shm_toc_allocate(toc, shared_columns_size(descriptor));

	shared->count = descriptor->natts;
	for (int i = 0; i < shared->count; i++)
		memcpy(&shared->attributes[i], TupleDescAttr(descriptor, i), ATTRIBUTE_FIXED_PART_SIZE);
	shm_toc_insert(toc, KEY_COLUMNS, shared);
}

static TupleDesc
restore_columns(shm_toc *toc)
{
	SharedColumns *shared = shm_toc_lookup(toc, KEY_COLUMNS, false);
	Form_pg_attribute *attributes = palloc(shared->count * sizeof(Form_pg_attribute));

	for (int i = 0; i < shared->count; i++)
		attributes[i] = &shared->attributes[i];
	return CreateTupleDesc(shared->count, attributes);
}

static void
send_reply(shm_mq_handle *replies, ReplyHeader header, ByteSpan bytes)
{
	shm_mq_iovec parts[] = {{(const char *) &header, sizeof(header)},
							{(const char *) bytes.data, bytes.size}};

	if (shm_mq_sendv(replies, parts, bytes.size > 0 ? 2 : 1, false, true) != SHM_MQ_SUCCESS)
		ereport(FATAL, errcode(ERRCODE_ADMIN_SHUTDOWN), errmsg("the load has ended"));
}

void
worker_send_stripe(void *worker, Oid partition, ByteSpan stripe)
{
	send_reply(((Worker *) worker)->replies,
			   (ReplyHeader){.kind = REPLY_STRIPE, .partition = partition}, stripe);
}

static void
run_and_reply(TaskRunner *runner, ByteSpan task, shm_mq_handle *replies)
{
	TaskResult result = task_run(runner, task);

	if (result.status == RECORD_NONE)
	{
		send_reply(replies, (ReplyHeader){REPLY_TASK_DONE, result.counts}, result.notes);
		return;
	}
	for (size_t at = 0; at < task.size; at += QUEUE_SIZE)
		send_reply(replies, (ReplyHeader){.kind = REPLY_TASK_PIECE},
				   span_of(task.data + at, Min(task.size - at, QUEUE_SIZE)));
	send_reply(replies, (ReplyHeader){.kind = REPLY_TASK_RETURNED}, span_of(NULL, 0));
}

Worker
worker_attach(dsm_segment *segment, shm_toc *toc)
{
	char *queues = shm_toc_lookup(toc, KEY_QUEUES, false);
	shm_mq *task_queue = queue_at(queues, ParallelWorkerNumber, TASK_QUEUE);
	shm_mq *reply_queue = queue_at(queues, ParallelWorkerNumber, REPLY_QUEUE);

	shm_mq_set_receiver(task_queue, MyProc);
	shm_mq_set_sender(reply_queue, MyProc);
	return (Worker){restore_columns(toc), shm_mq_attach(task_queue, segment, NULL),
					shm_mq_attach(reply_queue, segment, NULL)};
}

bool
worker_next_task(Worker *worker, ByteSpan *task)
{
	Size size;
	void *bytes;

	if (shm_mq_receive(worker->tasks, &size, &bytes, false) == SHM_MQ_SUCCESS)
	{
		*task = span_of(bytes, size);
		return true;
	}
	shm_mq_detach(worker->tasks);
	shm_mq_detach(worker->replies);
	return false;
}

void
worker_finish_task(Worker *worker)
{
	send_reply(worker->replies, (ReplyHeader){.kind = REPLY_TASK_DONE}, span_of(NULL, 0));
}

void
logs_am_load_worker(dsm_segment *segment, shm_toc *toc)
{
	Worker worker = worker_attach(segment, toc);
	TaskRunner *runner = task_runner_create(worker.descriptor, worker_send_stripe, &worker);

	for (ByteSpan task; worker_next_task(&worker, &task);)
		run_and_reply(runner, task, worker.replies);
}

static void
launch(Workers *workers)
{
	ParallelContext *context = workers->context;
	char *queues = shm_toc_allocate(context->toc, context->nworkers * QUEUE_KINDS * QUEUE_SIZE);

	shm_toc_insert(context->toc, KEY_QUEUES, queues);
	for (int i = 0; i < context->nworkers; i++)
	{
		shm_mq_set_sender(shm_mq_create(queue_at(queues, i, TASK_QUEUE), QUEUE_SIZE), MyProc);
		shm_mq_set_receiver(shm_mq_create(queue_at(queues, i, REPLY_QUEUE), QUEUE_SIZE), MyProc);
	}
	LaunchParallelWorkers(context);

	workers->channels = palloc(context->nworkers_launched * sizeof(Channel));
	for (int i = 0; i < context->nworkers_launched; i++)
	{
		BackgroundWorkerHandle *process = context->worker[i].bgwhandle;

		workers->channels[i].tasks =
			shm_mq_attach(queue_at(queues, i, TASK_QUEUE), context->seg, process);
		workers->channels[i].replies =
			shm_mq_attach(queue_at(queues, i, REPLY_QUEUE), context->seg, process);
	}
}

Workers *
workers_start(TupleDesc descriptor, int wanted)
{
	return workers_start_at("logs_am_load_worker", descriptor, wanted);
}

Workers *
workers_start_at(const char *entry_point, TupleDesc descriptor, int wanted)
{
	Workers *workers = palloc0(sizeof(*workers));

	/* The backend is going to write, and cannot get these in parallel mode. */
	GetCurrentTransactionId();
	GetCurrentCommandId(true);
	EnterParallelMode();

	wanted = Min(wanted, Min(max_parallel_workers, max_worker_processes));
	workers->context = CreateParallelContext("$libdir/logs_am", entry_point, wanted);

	shm_toc_estimator *estimator = &workers->context->estimator;

	shm_toc_estimate_chunk(estimator, shared_columns_size(descriptor));
	shm_toc_estimate_chunk(estimator, wanted * QUEUE_KINDS * QUEUE_SIZE);
	shm_toc_estimate_keys(estimator, 2);
	InitializeParallelDSM(workers->context);
	share_columns(workers->context->toc, descriptor);
	launch(workers);
	return workers;
}

int
workers_count(const Workers *workers)
{
	return workers->context->nworkers_launched;
}

/* A worker sends its error before it leaves, so reading the error queues finds the cause. */
static void
report_lost_worker(void)
{
	ProcessParallelMessages();
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("a worker of the load ended early"),
			errhint("The server's log may say why. With --jobs 1 a load needs no worker."));
}

void
workers_send(Workers *workers, int worker, ByteSpan task)
{
	if (shm_mq_send(workers->channels[worker].tasks, task.size, task.data, false, true) !=
		SHM_MQ_SUCCESS)
		report_lost_worker();
}

WorkerReply
workers_receive(Workers *workers, int worker)
{
	Size size;
	void *message;
	shm_mq_result result = shm_mq_receive(workers->channels[worker].replies, &size, &message, true);

	if (result == SHM_MQ_DETACHED)
		report_lost_worker();
	if (result != SHM_MQ_SUCCESS)
		return (WorkerReply){.kind = REPLY_NONE_YET};

	const ReplyHeader *header = message;

	return (WorkerReply){header->kind, span_of(header + 1, size - sizeof(*header)), header->counts,
						 header->partition};
}

void
workers_stop(Workers *workers)
{
	/* A worker leaves when its queue closes. */
	for (int i = 0; i < workers_count(workers); i++)
		shm_mq_detach(workers->channels[i].tasks);
	WaitForParallelWorkersToFinish(workers->context);
	DestroyParallelContext(workers->context);
	ExitParallelMode();
}
