#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/bgworker.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

#include "am/am.h"
#include "am/upkeep.h"

#define MAX_UPKEEPS 4

typedef struct Job
{
	Oid database;
	bool is_awaited;
} Job;

static Job job; /* in a worker */
static Upkeep upkeeps[MAX_UPKEEPS];
static int upkeep_count;

void
upkeep_register(const Upkeep *upkeep)
{
	if (upkeep_count == MAX_UPKEEPS)
		elog(ERROR, "too many kinds of upkeep");
	upkeeps[upkeep_count++] = *upkeep;
}

static bool
is_any_wanted(Relation table)
{
	for (int i = 0; i < upkeep_count; i++)
	{
		if (upkeeps[i].is_wanted(table))
			return true;
	}
	return false;
}

bool
upkeep_start(Relation table, bool waits)
{
	BackgroundWorker worker = {.bgw_name = "logs_am upkeep",
							   .bgw_type = "logs_am upkeep",
							   .bgw_flags =
								   BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
							   .bgw_start_time = BgWorkerStart_RecoveryFinished,
							   .bgw_restart_time = BGW_NEVER_RESTART,
							   .bgw_library_name = "$libdir/logs_am",
							   .bgw_function_name = "logs_am_upkeep_main",
							   .bgw_main_arg = ObjectIdGetDatum(RelationGetRelid(table)),
							   .bgw_notify_pid = waits ? MyProcPid : 0};
	BackgroundWorkerHandle *handle;

	if (RelationUsesLocalBuffers(table) || !is_any_wanted(table))
		return true;
	memcpy(worker.bgw_extra, &(Job){MyDatabaseId, waits}, sizeof(Job));
	if (!RegisterDynamicBackgroundWorker(&worker, &handle))
		return false;
	if (waits)
		WaitForBackgroundWorkerShutdown(handle);
	pfree(handle);
	return true;
}

bool
upkeep_is_awaited(void)
{
	return job.is_awaited;
}

static void
run_in_transaction(const Upkeep *upkeep, Oid id)
{
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();

	Relation table = try_relation_open(id, RowExclusiveLock);

	if (table != NULL)
	{
		PushActiveSnapshot(GetTransactionSnapshot());
		if (relation_is_logs_am(table) && upkeep->is_wanted(table))
			upkeep->run(table);
		PopActiveSnapshot();
		relation_close(table, NoLock);
	}
	CommitTransactionCommand();
}

PGDLLEXPORT void logs_am_upkeep_main(Datum table);

void
logs_am_upkeep_main(Datum table)
{
	static const char *const settings[][2] = {
		{"default_transaction_isolation", "read committed"},
		{"default_transaction_read_only", "off"},
		{"search_path", "pg_catalog, pg_temp"},
		{"synchronous_commit", "local"},

		/* The deadlock detector does not know that VACUUM waits for this process. */
		{"lock_timeout", "1s"},
	};

	memcpy(&job, MyBgworkerEntry->bgw_extra, sizeof(Job));
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnectionByOid(job.database, InvalidOid, BGWORKER_BYPASS_ALLOWCONN);
	for (size_t i = 0; i < lengthof(settings); i++)
		SetConfigOption(settings[i][0], settings[i][1], PGC_SUSET, PGC_S_OVERRIDE);
	for (int i = 0; i < upkeep_count; i++)
		run_in_transaction(&upkeeps[i], DatumGetObjectId(table));
	pgstat_report_stat(true);
}
