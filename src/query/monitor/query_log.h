/*
 * query_log.h - the running and the latest finished queries of all connections, in shared memory.
 */
#pragma once

#include "postgres.h"

#include "datatype/timestamp.h"

typedef enum QueryState
{
	QUERY_NONE,
	QUERY_IN_PROGRESS,
	QUERY_COMPLETED,
	QUERY_FAILED,
} QueryState;

/* Times are in microseconds. */
typedef struct QueryRecord
{
	QueryState state;
	int pid;
	Oid database;
	Oid login; /* the session's user */
	Oid role;
	bool is_from_cache;
	TimestampTz started;
	TimestampTz updated;
	int64 duration;
	int64 cpu;
	uint64 rows;
	uint64 stripes_read;
	uint64 stripes_skipped;
	NameData application;
} QueryRecord;

/* Until this has returned true, the calls below do nothing. Only this one can raise an error. */
bool query_log_attach(void);

/* Of this process and of the parallel workers that have finished for it. */
int64 query_log_cpu_used(void);

/* A parallel worker calls this when it is done. */
void query_log_credit_leader(void);

/* `cpu_origin` is the value of query_log_cpu_used() at which the query's CPU time was 0. */
void query_log_show_running(const QueryRecord *record, const char *text, int64 cpu_origin);
void query_log_hide_running(void);

void query_log_add(const QueryRecord *record, const char *text, const char *failure);
