/*
 * workers.h - the processes that run tasks for a backend.
 *
 * They are PostgreSQL's parallel workers. So they run as the caller, with the caller's settings,
 * see what its transaction has made, share its locks, pass their errors on and die with it. They
 * never touch the table's pages. Until workers_stop the backend is in parallel mode: it may write
 * pages but no catalog.
 */
#pragma once

#include "am/load/task.h"

#include "storage/shm_mq.h"
#include "storage/shm_toc.h"

typedef struct Workers Workers;

/* Starts up to `wanted`; perhaps none. */
Workers *workers_start(TupleDesc descriptor, int wanted);
Workers *workers_start_at(const char *entry_point, TupleDesc descriptor, int wanted);
int workers_count(const Workers *workers);

/* The worker must have no task. */
void workers_send(Workers *workers, int worker, ByteSpan task);

typedef enum WorkerReplyKind
{
	REPLY_NONE_YET,
	REPLY_STRIPE,
	REPLY_TASK_DONE,  /* with its notes */
	REPLY_TASK_PIECE, /* of a task that the worker could not finish, and hands back */
	REPLY_TASK_RETURNED,
} WorkerReplyKind;

typedef struct WorkerReply
{
	WorkerReplyKind kind;
	ByteSpan bytes; /* valid until the next call for that worker */
	Counts counts;
	Oid partition; /* of a stripe */
} WorkerReply;

/* Does not wait. A worker sets the backend's latch when it has more to say. */
WorkerReply workers_receive(Workers *workers, int worker);

void workers_stop(Workers *workers);

/* The worker's side, for entry points that make stripes from tasks of another kind. */

typedef struct Worker
{
	TupleDesc descriptor;
	shm_mq_handle *tasks;
	shm_mq_handle *replies;
} Worker;

Worker worker_attach(dsm_segment *segment, shm_toc *toc);

/* False when the worker is to leave. */
bool worker_next_task(Worker *worker, ByteSpan *task);

/* A StripeSink whose context is the Worker. */
void worker_send_stripe(void *worker, Oid partition, ByteSpan stripe);
void worker_finish_task(Worker *worker);
