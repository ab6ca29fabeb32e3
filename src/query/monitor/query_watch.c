/*
 * query_watch.c - follows the clients' queries that run KQL or read a logs_am table, for the log.
 *
 * Statements inside functions, policies and kql_rows() are left out. Their cost counts for the
 * client's statement, and their text may be generated SQL, in which nothing marks a secret.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "optimizer/planner.h"
#include "parser/scansup.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#include "am/am.h"
#include "exec/scan/state.h"
#include "pg/compat.h"
#include "query/monitor/monitor.h"
#include "query/monitor/query_log.h"
#include "query/monitor/result_cache.h"
#include "query/monitor/shown_text.h"

/* This connection's meters at one moment. */
typedef struct Reading
{
	TimestampTz time;
	int64 cpu;
	uint64 stripes_read;
	uint64 stripes_skipped;
	uint64 cache_hits;
} Reading;

/* Lives in the executor's memory, and enters the log when that is freed, however the query ends. */
typedef struct WatchedQuery
{
	dlist_node node;
	MemoryContextCallback on_end;
	const EState *executor;
	QueryRecord record;
	ShownText shown;
	const char *failure;
	Reading counted; /* the record has all up to here */
} WatchedQuery;

static bool logs_queries = true;

static planner_hook_type previous_planner = NULL;
static ExecutorStart_hook_type previous_start = NULL;
static ExecutorRun_hook_type previous_run = NULL;

/* There are several with cursors, but only one runs. */
static dlist_head open_queries = DLIST_STATIC_INIT(open_queries);
static WatchedQuery *running = NULL;

/* When the translation or planning of the next query began. */
static Reading preparation;

static Reading
read_meters(void)
{
	return (Reading){GetCurrentTimestamp(), query_log_cpu_used(),
					 connection_scan_counters[STRIPES_READ],
					 connection_scan_counters[STRIPES_SKIPPED], result_cache_own_hits};
}

static bool
is_from_client(const char *source)
{
	return logs_queries && running == NULL && source != NULL && MyBackendType == B_BACKEND &&
		   (source == debug_query_string ||
			(ActivePortal != NULL && source == ActivePortal->sourceText));
}

static bool
reads_logs_table(const PlannedStmt *plan)
{
	bool is_found = false;

	for (int i = 0; i < list_length(plan->rtable) && !is_found; i++)
	{
		const RangeTblEntry *entry = list_nth(plan->rtable, i);
		Relation table =
			entry->rtekind == RTE_RELATION ? RelationIdGetRelation(entry->relid) : NULL;

		if (table == NULL)
			continue;
		is_found = relation_is_logs_am(table);
		RelationClose(table);
	}
	return is_found;
}

/* Returns whether the statement belongs in the log. A length of 0 means the rest of the source. */
static bool
describe(const char *source, int location, int length, bool reads_logs, ShownText *shown)
{
	const char *statement = source + Max(location, 0);

	if (location < 0 || length <= 0)
		length = (int) strlen(statement);
	for (; length > 0 && scanner_isspace(*statement); length--)
		statement++;
	while (length > 0 && (scanner_isspace(statement[length - 1]) || statement[length - 1] == ';'))
		length--;
	if (!reads_logs && !statement_mentions_kql(statement, length))
		return false;
	*shown = shown_text_of(statement, length);
	return (reads_logs || shown->runs_kql) && !shown->is_command;
}

static void
begin_record(WatchedQuery *query, bool was_prepared)
{
	query->counted = was_prepared ? preparation : read_meters();
	query->failure = "";
	query->record = (QueryRecord){.pid = MyProcPid,
								  .database = MyDatabaseId,
								  .login = GetSessionUserId(),
								  .role = GetOuterUserId(),
								  .started = query->counted.time,
								  .updated = query->counted.time};
	namestrcpy(&query->record.application, application_name);
	preparation.time = 0;
}

static void
count_work(WatchedQuery *query)
{
	Reading now = read_meters();
	QueryRecord *record = &query->record;

	record->updated = now.time;
	record->duration += now.time - query->counted.time;
	record->cpu += now.cpu - query->counted.cpu;
	record->stripes_read += now.stripes_read - query->counted.stripes_read;
	record->stripes_skipped += now.stripes_skipped - query->counted.stripes_skipped;
	record->is_from_cache |= now.cache_hits != query->counted.cache_hits;
}

/* In PG_CATCH. A message may quote a secret. */
static const char *
current_failure(const ShownText *shown)
{
	if (shown->has_secrets && geterrcode() != ERRCODE_QUERY_CANCELED)
		return psprintf("SQLSTATE %s", unpack_sql_state(geterrcode()));
	return CopyErrorData()->message;
}

/* Before a query runs */

static bool
is_preparing(void)
{
	return preparation.time >= GetCurrentStatementStartTimestamp();
}

void
query_watch_note_start(const char *source)
{
	if (is_from_client(source) && query_log_attach())
		preparation = read_meters();
}

void
query_watch_note_failure(const char *source, int location, int length, MemoryContext memory)
{
	MemoryContext catcher = MemoryContextSwitchTo(memory);
	WatchedQuery query;

	if (is_from_client(source) && describe(source, location, length, false, &query.shown))
	{
		begin_record(&query, is_preparing());
		count_work(&query);
		query.record.state = QUERY_FAILED;
		query_log_add(&query.record, query.shown.text, current_failure(&query.shown));
	}
	MemoryContextSwitchTo(catcher);
}

static PlannedStmt *
watch_planning(Query *query, const char *source, int options, ParamListInfo parameters)
{
	planner_hook_type plan = previous_planner != NULL ? previous_planner : standard_planner;
	MemoryContext memory = CurrentMemoryContext;
	PlannedStmt *volatile result = NULL;

	if (query->commandType != CMD_SELECT || !is_from_client(source))
		return plan(query, source, options, parameters);
	if (!is_preparing())
		query_watch_note_start(source);
	PG_TRY();
	{
		result = plan(query, source, options, parameters);
	}
	PG_CATCH();
	{
		query_watch_note_failure(source, query->stmt_location, query->stmt_len, memory);
		PG_RE_THROW();
	}
	PG_END_TRY();
	return result;
}

static void
watch_start(QueryDesc *query, int flags)
{
	MemoryContext memory = CurrentMemoryContext;

	PG_TRY();
	{
		(previous_start != NULL ? previous_start : standard_ExecutorStart)(query, flags);
	}
	PG_CATCH();
	{
		query_watch_note_failure(query->sourceText, query->plannedstmt->stmt_location,
								 query->plannedstmt->stmt_len, memory);
		PG_RE_THROW();
	}
	PG_END_TRY();
}

/* While it runs */

static void
stop_running(QueryState state)
{
	count_work(running);
	running->record.state = state;
	running = NULL;
	query_log_hide_running();
}

static void
end_query(void *argument)
{
	WatchedQuery *query = argument;

	/* FATAL passes by PG_CATCH. */
	if (query == running)
	{
		query->failure = "the connection was terminated";
		stop_running(QUERY_FAILED);
	}
	dlist_delete(&query->node);
	query_log_add(&query->record, query->shown.text, query->failure);
}

static WatchedQuery *
begin_watching(const QueryDesc *run)
{
	/* Under COPY or EXPLAIN, only the outer statement knows its place in the source. */
	const PlannedStmt *outer = ActivePortal != NULL && run->sourceText == ActivePortal->sourceText
								   ? PortalGetPrimaryStmt(ActivePortal)
								   : NULL;
	const PlannedStmt *statement = outer != NULL ? outer : run->plannedstmt;
	ShownText shown;

	if (!describe(run->sourceText, statement->stmt_location, statement->stmt_len,
				  reads_logs_table(run->plannedstmt), &shown) ||
		!query_log_attach())
		return NULL;

	WatchedQuery *query = palloc0(sizeof *query);

	query->executor = run->estate;
	query->shown = shown;
	query->on_end = (MemoryContextCallback){end_query, query};

	/* With the extended protocol, it was planned by an earlier message of this transaction. */
	begin_record(query,
				 is_preparing() || (run->dest->mydest == DestRemoteExecute &&
									preparation.time >= GetCurrentTransactionStartTimestamp()));
	dlist_push_head(&open_queries, &query->node);
	MemoryContextRegisterResetCallback(run->estate->es_query_cxt, &query->on_end);
	return query;
}

/* NULL unless the query belongs in the log. */
static WatchedQuery *
watched_query(const QueryDesc *run)
{
	dlist_iter open;

	if (!is_from_client(run->sourceText) || run->dest->mydest == DestSPI)
		return NULL;
	dlist_foreach (open, &open_queries)
	{
		WatchedQuery *query = dlist_container(WatchedQuery, node, open.cur);

		if (query->executor != run->estate)
			continue;
		query->counted = read_meters();
		query->record.updated = query->counted.time;
		return query;
	}

	MemoryContext caller = MemoryContextSwitchTo(run->estate->es_query_cxt);
	WatchedQuery *query = run->operation == CMD_SELECT ? begin_watching(run) : NULL;

	MemoryContextSwitchTo(caller);
	preparation.time = 0;
	return query;
}

static void
watch_run(QueryDesc *run, EXECUTOR_RUN_PARAMETERS)
{
	ExecutorRun_hook_type execute = previous_run != NULL ? previous_run : standard_ExecutorRun;
	WatchedQuery *query = watched_query(run);

	if (query == NULL)
	{
		execute(run, EXECUTOR_RUN_ARGUMENTS);
		if (run->dest->mydest == DestTupleQueue && logs_queries && query_log_attach())
			query_log_credit_leader();
		return;
	}
	running = query;
	query->record.state = QUERY_IN_PROGRESS;
	query_log_show_running(&query->record, query->shown.text,
						   query->counted.cpu - query->record.cpu);
	PG_TRY();
	{
		execute(run, EXECUTOR_RUN_ARGUMENTS);
	}
	PG_CATCH();
	{
		MemoryContext catcher = MemoryContextSwitchTo(run->estate->es_query_cxt);

		stop_running(QUERY_FAILED);
		query->failure = current_failure(&query->shown);
		MemoryContextSwitchTo(catcher);
		PG_RE_THROW();
	}
	PG_END_TRY();
	query->record.rows += run->estate->es_processed;
	stop_running(QUERY_COMPLETED);
}

void
query_watch_init(void)
{
	DefineCustomBoolVariable("logs_am.log_queries", "Lists queries in logs_am.queries.", NULL,
							 &logs_queries, true, PGC_SUSET, 0, NULL, NULL, NULL);
	previous_planner = planner_hook;
	planner_hook = watch_planning;
	previous_start = ExecutorStart_hook;
	ExecutorStart_hook = watch_start;
	previous_run = ExecutorRun_hook;
	ExecutorRun_hook = watch_run;
}
