/*
 * task.h - about one stripe's worth of input, as bytes that any process can turn into stripes.
 *
 * A task is a list of parts. A part is a whole file as it was sent, or some records of a file's
 * text, with the file's name and layout. A task counts only when it has run to its end, so one
 * that meets a bad record or a value for which the table has no place can be run again.
 */
#pragma once

#include "postgres.h"

#include "access/tupdesc.h"

#include "am/load/records.h"

typedef enum PartKind
{
	PART_FILE,
	PART_RECORDS,
} PartKind;

typedef struct PartSource
{
	PartKind kind;
	uint32 file_number;
	bool allows_rejects;
} PartSource;

/* Append the part's bytes between these two calls. The first returns what the second needs. */
size_t task_begin_part(ByteBuffer *task, PartSource source, const char *file_name,
					   const FileLayout *layout);
void task_end_part(ByteBuffer *task, size_t part);

typedef struct TaskReader
{
	FileRecords *records;
	ByteSpan rest;
	bool is_in_part;
	PartSource source;
	FileLayout layout;
} TaskReader;

/* In the current memory context. */
TaskReader *task_reader_create(void);
void task_reader_begin(TaskReader *reader, ByteSpan task);

/* Opens the next part for the records, once the last has been read. False at the end. */
bool task_reader_next_part(TaskReader *reader);

typedef struct TaskResult
{
	RecordStatus status; /* RECORD_NONE if the task has run to its end; and then: */
	Counts counts;
	ByteSpan notes; /* valid until the next task */
} TaskResult;

TaskResult task_reader_result(TaskReader *reader, RecordStatus status);

typedef struct TaskRunner TaskRunner;

/* The stripe is valid during the call. Without a partition, it is for the table itself. */
typedef void (*StripeSink)(void *context, Oid partition, ByteSpan stripe);

/* In the current memory context. The descriptor must outlive it. */
TaskRunner *task_runner_create(TupleDesc descriptor, StripeSink sink, void *context);

/* Hands the task's rows to the sink, each partition's in order. */
TaskResult task_run(TaskRunner *runner, ByteSpan task);

/* After RECORD_BAD, while the task's bytes are still there. */
void task_raise_fault(TaskRunner *runner);

/* After RECORD_DETOUR. */
const char *task_insert_reason(const TaskRunner *runner);
