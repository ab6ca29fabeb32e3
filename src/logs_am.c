/*
 * logs_am.c - the library's entry point.
 *
 * It may be loaded in the middle of a statement, in a parallel worker or in autovacuum, so the
 * layers only chain hooks and define settings here.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/guc.h"

#include "am/am.h"
#include "exec/exec.h"
#include "planner/planner.h"
#include "query/monitor/monitor.h"
#include "query/query.h"
#include "query/shards/shards.h"

PG_MODULE_MAGIC;

void _PG_init(void);

void
_PG_init(void)
{
	am_init();
	exec_init();
	planner_init();
	query_init();
	shards_init();
	cached_query_init();
	query_watch_init();
	MarkGUCPrefixReserved("logs_am");
}
