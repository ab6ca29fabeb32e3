/*
 * query_log.c - the ring's header has a slot for each process. A finished query is its text, its
 * failure and then its LogEntry, so that the ring can be read backwards from its end.
 */
#include "query/monitor/query_log.h"

#include <time.h>

#include "catalog/pg_authid.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "query/monitor/shared_ring.h"
#include "query/monitor/shown_text.h"

#define QUERY_LOG_BYTES (8 << 20)
#define MAX_RUNNING_TEXT_BYTES 2048
#define MAX_FAILURE_BYTES 1024

typedef struct LogEntry
{
	QueryRecord record;
	uint32 text_size;
	uint32 failure_size;
} LogEntry;

typedef struct ProcessSlot
{
	pg_atomic_uint64 workers_cpu; /* only ever grows */
	int64 cpu_origin;
	LogEntry entry;
	char text[MAX_RUNNING_TEXT_BYTES];
} ProcessSlot;

static RingAccess query_log = {.name = "logs_am query log", .capacity = QUERY_LOG_BYTES};

bool
query_log_attach(void)
{
	query_log.header_size = MaxBackends * sizeof(ProcessSlot);
	return ring_attach(&query_log) != NULL;
}

static ProcessSlot *
slot_of(const PGPROC *process)
{
	return (ProcessSlot *) ring_header(query_log.ring) + (process - ProcGlobal->allProcs);
}

static int64
read_cpu_clock(clockid_t clock)
{
	struct timespec used = {0};

	clock_gettime(clock, &used);
	return used.tv_sec * USECS_PER_SEC + used.tv_nsec / 1000;
}

int64
query_log_cpu_used(void)
{
	return read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID) +
		   (query_log.ring != NULL ? (int64) pg_atomic_read_u64(&slot_of(MyProc)->workers_cpu) : 0);
}

void
query_log_credit_leader(void)
{
	if (query_log.ring != NULL)
		pg_atomic_fetch_add_u64(&slot_of(MyProc->lockGroupLeader)->workers_cpu,
								read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID));
}

static uint32
size_within(const char *text, int limit)
{
	int size = (int) strlen(text);

	return size <= limit ? size : pg_mbcliplen(text, size, limit);
}

void
query_log_show_running(const QueryRecord *record, const char *text, int64 cpu_origin)
{
	if (query_log.ring == NULL)
		return;

	ProcessSlot *slot = slot_of(MyProc);
	LogEntry entry = {*record, size_within(text, MAX_RUNNING_TEXT_BYTES)};

	/* A slot has one writer, so writers share the lock and it is readers that exclude. */
	LWLockAcquire(&query_log.ring->lock, LW_SHARED);
	slot->entry = entry;
	slot->cpu_origin = cpu_origin;
	memcpy(slot->text, text, entry.text_size);
	LWLockRelease(&query_log.ring->lock);
}

void
query_log_hide_running(void)
{
	if (query_log.ring != NULL)
		*(volatile QueryState *) &slot_of(MyProc)->entry.record.state = QUERY_NONE;
}

void
query_log_add(const QueryRecord *record, const char *text, const char *failure)
{
	SharedRing *ring = query_log.ring;
	LogEntry entry = {*record, size_within(text, MAX_SHOWN_BYTES),
					  size_within(failure, MAX_FAILURE_BYTES)};

	if (ring == NULL)
		return;
	LWLockAcquire(&ring->lock, LW_EXCLUSIVE);
	ring_append(ring, text, entry.text_size);
	ring_append(ring, failure, entry.failure_size);
	ring_append(ring, &entry, sizeof entry);
	LWLockRelease(&ring->lock);
}

/* Reading */

/* As in pg_stat_activity, and a role also sees what the same login ran under SET ROLE to it. */
static bool
may_see(const QueryRecord *record)
{
	Oid viewer = GetUserId();

	return has_privs_of_role(viewer, ROLE_PG_READ_ALL_STATS) ||
		   has_privs_of_role(viewer, record->login) ||
		   (record->login == GetSessionUserId() && has_privs_of_role(viewer, record->role));
}

static Datum
text_datum(const char *text, size_t size)
{
	return PointerGetDatum(cstring_to_text_with_len(text, (int) size));
}

/* `texts` is the query, followed by the failure. */
static void
add_row(ReturnSetInfo *result, const LogEntry *entry, const char *texts)
{
	static const char *const states[] = {[QUERY_IN_PROGRESS] = "InProgress",
										 [QUERY_COMPLETED] = "Completed",
										 [QUERY_FAILED] = "Failed"};
	enum
	{
		TEXT_COLUMN = 3,
		FIRST_FINAL_COLUMN = 9
	};
	const QueryRecord *record = &entry->record;
	bool is_visible = may_see(record);
	Datum values[] = {Int32GetDatum(record->pid),
					  ObjectIdGetDatum(record->role),
					  CStringGetTextDatum(NameStr(record->application)),
					  is_visible ? text_datum(texts, entry->text_size)
								 : CStringGetTextDatum("<insufficient privilege>"),
					  CStringGetTextDatum(states[record->state]),
					  TimestampTzGetDatum(record->started),
					  TimestampTzGetDatum(record->updated),
					  IntervalPGetDatum(&(Interval){.time = record->duration}),
					  IntervalPGetDatum(&(Interval){.time = record->cpu}),
					  text_datum(texts + entry->text_size, entry->failure_size),
					  UInt64GetDatum(record->rows),
					  UInt64GetDatum(record->stripes_read),
					  UInt64GetDatum(record->stripes_skipped),
					  BoolGetDatum(record->is_from_cache)};
	bool nulls[lengthof(values)];

	for (size_t i = 0; i < lengthof(values); i++)
		nulls[i] = (!is_visible && i > TEXT_COLUMN) ||
				   (record->state == QUERY_IN_PROGRESS && i >= FIRST_FINAL_COLUMN);
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

static void
list_running(SharedRing *ring, ReturnSetInfo *result)
{
	for (int i = 0; i < MaxBackends; i++)
	{
		ProcessSlot slot;
		QueryRecord *record = &slot.entry.record;
		clockid_t clock;

		LWLockAcquire(&ring->lock, LW_EXCLUSIVE);
		memcpy(&slot, (ProcessSlot *) ring_header(ring) + i, sizeof slot);
		LWLockRelease(&ring->lock);
		if (record->state != QUERY_IN_PROGRESS || record->database != MyDatabaseId ||
			clock_getcpuclockid(record->pid, &clock) != 0)
			continue;

		TimestampTz now = GetCurrentTimestamp();

		record->duration += now - record->updated;
		record->updated = now;
		record->cpu = Max(record->cpu, read_cpu_clock(clock) - slot.cpu_origin +
										   (int64) pg_atomic_read_u64(&slot.workers_cpu));
		add_row(result, &slot.entry, slot.text);
	}
}

/* Moves `end` back over the entry. False if there is none, or it has been overwritten. */
static bool
read_entry_before(SharedRing *ring, uint64 *end, LogEntry *entry, char *texts)
{
	if (*end == 0 || !ring_holds(ring, *end - sizeof *entry))
		return false;
	ring_read(ring, *end - sizeof *entry, entry, sizeof *entry);
	*end -= sizeof *entry + entry->text_size + entry->failure_size;
	if (!ring_holds(ring, *end))
		return false;
	ring_read(ring, *end, texts, entry->text_size + entry->failure_size);
	return true;
}

/* The lock is taken for each entry, so that no query waits for long. */
static void
list_finished(SharedRing *ring, ReturnSetInfo *result)
{
	char *texts = palloc(MAX_SHOWN_BYTES + MAX_FAILURE_BYTES);

	for (uint64 end = PG_UINT64_MAX;;)
	{
		LogEntry entry;

		CHECK_FOR_INTERRUPTS();
		LWLockAcquire(&ring->lock, LW_SHARED);
		end = Min(end, ring->end);

		bool is_there = read_entry_before(ring, &end, &entry, texts);

		LWLockRelease(&ring->lock);
		if (!is_there)
			return;
		if (entry.record.database == MyDatabaseId)
			add_row(result, &entry, texts);
	}
}

PG_FUNCTION_INFO_V1(logs_am_query_log);

Datum
logs_am_query_log(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	if (query_log_attach())
		(PG_GETARG_BOOL(0) ? list_running : list_finished)(query_log.ring,
														   (ReturnSetInfo *) fcinfo->resultinfo);
	return (Datum) 0;
}
