/*
 * compat.h - every difference between PostgreSQL 15, 16, 17 and 18 that we meet.
 */
#pragma once

#include "postgres.h"

#if PG_VERSION_NUM < 150000
#error "logs_am needs PostgreSQL 15 or later"
#endif

#if defined(WORDS_BIGENDIAN) || SIZEOF_VOID_P != 8
#error "logs_am needs a 64-bit little-endian machine"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* Storage and the access method. Macros, so that only their users need the headers. */

#if PG_VERSION_NUM >= 190000
#error "check storage/page_edit.c against this version's generic_redo"
#endif

#if PG_VERSION_NUM < 160000
#define RelFileLocator RelFileNode
#define relation_set_new_filelocator relation_set_new_filenode
#define TU_UpdateIndexes bool
#define TU_All true
#define TU_None false
#define count_row_update(table) pgstat_count_heap_update(table, false)
#define sort_next_datum(sort, value, is_null) tuplesort_getdatum(sort, true, value, is_null, NULL)
#define user_owns_relation(oid) pg_class_ownercheck(oid, GetUserId())
#define index_vacuum_set_table(info, table) ((void) 0)
#define log_standby_conflict(table, xid) gistXLogPageReuse(table, 0, xid)
#else
#define count_row_update(table) pgstat_count_heap_update(table, false, false)
#define sort_next_datum(sort, value, is_null)                                                      \
	tuplesort_getdatum(sort, true, false, value, is_null, NULL)
#define user_owns_relation(oid) object_ownercheck(RelationRelationId, oid, GetUserId())
#define index_vacuum_set_table(info, table) ((info)->heaprel = (table))
#define log_standby_conflict(table, xid) gistXLogPageReuse(table, table, 0, xid)
#endif

#define SERVER_PREFETCHES_RANGES (PG_VERSION_NUM >= 170000)
#if PG_VERSION_NUM < 160000
#define main_fork_path(table) relpath(RelationGetSmgr(table)->smgr_rnode, MAIN_FORKNUM)
#else
#define main_fork_path(table) relpath(RelationGetSmgr(table)->smgr_rlocator, MAIN_FORKNUM)
#endif

#if PG_VERSION_NUM < 170000
#define am_autovacuum_worker() IsAutoVacuumWorkerProcess()
#define attribute_statistics_target(table, number)                                                 \
	(TupleDescAttr(RelationGetDescr(table), (number) -1)->attstattarget)
#define ANALYZE_BLOCK_PARAMETERS BlockNumber given, BufferAccessStrategy strategy
#define block_to_analyze() given
#define SLOT_OWN_ROW_CALLBACK(function) .get_heap_tuple = NULL /* there is none yet */
#else
#include "catalog/pg_attribute.h"
#include "utils/syscache.h"
#define am_autovacuum_worker() AmAutoVacuumWorkerProcess()
#define attribute_statistics_target(table, number)                                                 \
	statistics_target_in_catalog(RelationGetRelid(table), number)
#define ANALYZE_BLOCK_PARAMETERS ReadStream *stream
#define block_to_analyze() read_stream_next_block(stream, &(BufferAccessStrategy){NULL})
#define SLOT_OWN_ROW_CALLBACK(function) .is_current_xact_tuple = (function)

static inline int
statistics_target_in_catalog(Oid table, int number)
{
	HeapTuple attribute = SearchSysCacheAttNum(table, (AttrNumber) number);
	bool is_default;

	if (attribute == NULL)
		return -1;

	Datum target = SysCacheGetAttr(ATTNUM, attribute, Anum_pg_attribute_attstattarget, &is_default);

	ReleaseSysCache(attribute);
	return is_default ? -1 : DatumGetInt16(target);
}
#endif

#if PG_VERSION_NUM < 180000
#define parallel_scan_set_table(scan, table) ((scan)->phs_relid = RelationGetRelid(table))
#define SLOT_COPY_PARAMETERS TupleTableSlot *slot
#define SLOT_COPY_ARGUMENTS slot
#define vacuum_pause() vacuum_delay_point()
#define vacuum_record_size(relation, pages, rows, has_index, xid, multixact)                       \
	vac_update_relstats(relation, pages, rows, 0, has_index, xid, multixact, NULL, NULL, false)
#define vacuum_report_done(table, live, dead, start)                                               \
	pgstat_report_vacuum(RelationGetRelid(table), false, live, dead)
#else
#define parallel_scan_set_table(scan, table) ((scan)->phs_locator = (table)->rd_locator)
#define SLOT_COPY_PARAMETERS TupleTableSlot *slot, Size extra
#define SLOT_COPY_ARGUMENTS slot, extra
#define vacuum_pause() vacuum_delay_point(false)
#define vacuum_record_size(relation, pages, rows, has_index, xid, multixact)                       \
	vac_update_relstats(relation, pages, rows, 0, 0, has_index, xid, multixact, NULL, NULL, false)
#define vacuum_report_done(table, live, dead, start)                                               \
	pgstat_report_vacuum(RelationGetRelid(table), false, live, dead, start)
#endif

/* Types and functions */

#if PG_VERSION_NUM < 160000
#define ereturn(context, dummy_value, ...) ereport(ERROR, __VA_ARGS__)
#endif

#if PG_VERSION_NUM >= 170000
#define make_json_lexer(json, size, encoding)                                                      \
	makeJsonLexContextCstringLen(NULL, json, size, encoding, true)
#else
#define make_json_lexer(json, size, encoding)                                                      \
	makeJsonLexContextCstringLen((char *) (json), size, encoding, true)
#endif

/* Planner and executor */

/* From 16 on, a column names the outer joins that can null it, and those may trade places. */
#if PG_VERSION_NUM >= 160000
#define outer_join_stays_in_place(join)                                                            \
	(bms_is_empty((join)->commute_above_l) && bms_is_empty((join)->commute_above_r) &&             \
	 bms_is_empty((join)->commute_below_l) && bms_is_empty((join)->commute_below_r))
#define nulled_by_outer_join(node, relids, join)                                                   \
	((join)->ojrelid == 0                                                                          \
		 ? (node)                                                                                  \
		 : add_nulling_relids(node, relids, bms_make_singleton((int) (join)->ojrelid)))
#else
#define outer_join_stays_in_place(join) true
#define nulled_by_outer_join(node, relids, join) (node)
#endif

#if PG_VERSION_NUM >= 160000
#define function_aclcheck(function, role, mode)                                                    \
	object_aclcheck(ProcedureRelationId, function, role, mode)
#else
#define function_aclcheck pg_proc_aclcheck
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

#if PG_VERSION_NUM >= 180000
#define executor_run_to_end(query) ExecutorRun(query, ForwardScanDirection, 0)
#else
#define executor_run_to_end(query) ExecutorRun(query, ForwardScanDirection, 0, true)
#endif

#if PG_VERSION_NUM >= 170000
#define window_run_conditions(path) ((path)->runCondition)
#else
#define window_run_conditions(path) ((path)->winclause->runCondition)
#endif

/* Parser hooks */

#if PG_VERSION_NUM >= 160000
#define compute_query_id_of(query, text) JumbleQuery(query)
#else
#define compute_query_id_of(query, text) JumbleQuery(query, text)
#endif

/* The loader */

#if PG_VERSION_NUM < 160000
#define locator_file(locator) ((locator)->relNode)
#else
#define locator_file(locator) ((locator)->relNumber)
#endif

#if PG_VERSION_NUM < 180000
#define ProcessParallelMessages HandleParallelMessages
#endif

/* The results cache and the query log */

#if PG_VERSION_NUM < 160000
#define user_owns_database(oid) pg_database_ownercheck(oid, GetUserId())
/* The entry has them itself. */
#define copy_needed_privileges(to_query, to_entry, query, entry) ((void) 0)
#else
#define user_owns_database(oid) object_ownercheck(DatabaseRelationId, oid, GetUserId())
#define copy_needed_privileges(to_query, to_entry, query, entry)                                   \
	do                                                                                             \
	{                                                                                              \
		if ((entry)->perminfoindex == 0)                                                           \
			break;                                                                                 \
		(to_query)->rteperminfos =                                                                 \
			lappend((to_query)->rteperminfos, getRTEPermissionInfo((query)->rteperminfos, entry)); \
		(to_entry)->perminfoindex = list_length((to_query)->rteperminfos);                         \
	} while (0)
#endif

#if PG_VERSION_NUM < 180000
#define EXECUTOR_RUN_PARAMETERS ScanDirection direction, uint64 count, bool execute_once
#define EXECUTOR_RUN_ARGUMENTS direction, count, execute_once
#else
#define EXECUTOR_RUN_PARAMETERS ScanDirection direction, uint64 count
#define EXECUTOR_RUN_ARGUMENTS direction, count
#endif
