#include "postgres.h"

#include "access/genam.h"
#include "access/multixact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/autovacuum.h"
#include "storage/procarray.h"
#include "utils/memutils.h"

#include "am/upkeep.h"
#include "am/vacuum.h"
#include "pg/compat.h"
#include "storage/purge.h"
#include "storage/sweep.h"
#include "storage/table_reader.h"
#include "storage/visibility.h"

typedef struct Vacuum
{
	Store store;
	BufferAccessStrategy strategy;
	int message_level;

	int index_count;
	Relation *indexes;
	IndexBulkDeleteResult **index_results;
	bool cleans_indexes;

	/* By segment: the holes that indexes may point at, or NULL. */
	uint32 segment_count;
	RowSet **holes;
	size_t hole_memory;
	MemoryContext hole_context;

	PurgeTotals totals;
} Vacuum;

static bool
points_at_hole(ItemPointer tid, void *argument)
{
	const Vacuum *vacuum = argument;
	uint64 row;

	tid_to_row_number(tid, &row);
	if (row_segment(row) >= vacuum->segment_count)
		return false;

	const RowSet *holes = vacuum->holes[row_segment(row)];

	return holes != NULL && rowset_has(holes, row_in_segment(row));
}

static IndexVacuumInfo
index_info(const Vacuum *vacuum, int index, double row_count, bool is_estimate)
{
	IndexVacuumInfo info = {.index = vacuum->indexes[index],
							.estimated_count = is_estimate,
							.message_level = DEBUG2,
							.num_heap_tuples = row_count,
							.strategy = vacuum->strategy};

	index_vacuum_set_table(&info, vacuum->store.table);
	return info;
}

static void
remove_index_entries(Vacuum *vacuum)
{
	if (vacuum->hole_memory == 0)
		return;

	for (int i = 0; i < vacuum->index_count; i++)
	{
		IndexVacuumInfo info = index_info(vacuum, i, vacuum->store.table->rd_rel->reltuples, true);

		vacuum->index_results[i] =
			index_bulk_delete(&info, vacuum->index_results[i], points_at_hole, vacuum);
	}
	for (uint32 number = 0; number < vacuum->segment_count; number++)
	{
		if (vacuum->holes[number] != NULL)
			purge_forget_holes(&vacuum->store, number);
		vacuum->holes[number] = NULL;
	}
	MemoryContextReset(vacuum->hole_context);
	vacuum->hole_memory = 0;
}

static void
remember_holes(Vacuum *vacuum, uint32 segment, const RowSet *holes)
{
	int kilobytes = am_autovacuum_worker() && autovacuum_work_mem != -1 ? autovacuum_work_mem
																		: maintenance_work_mem;

	vacuum->holes[segment] = MemoryContextAlloc(vacuum->hole_context, sizeof(RowSet));
	rowset_copy(vacuum->holes[segment], holes);
	vacuum->hole_memory += sizeof(RowSet);
	if (vacuum->hole_memory / 1024 >= (size_t) kilobytes)
		remove_index_entries(vacuum);
}

static void
purge_segments(Vacuum *vacuum, uint64 horizon)
{
	RowSet holes;

	for (uint32 number = 0; number < vacuum->segment_count; number++)
	{
		vacuum_pause();
		if (!purge_segment(&vacuum->store, number, horizon, &vacuum->totals, &holes))
			continue;
		if (vacuum->index_count == 0)
			purge_forget_holes(&vacuum->store, number);
		else if (vacuum->cleans_indexes)
			remember_holes(vacuum, number, &holes);
	}
	remove_index_entries(vacuum);
}

static void
finish_indexes(Vacuum *vacuum)
{
	for (int i = 0; i < vacuum->index_count && vacuum->cleans_indexes; i++)
	{
		IndexVacuumInfo info = index_info(vacuum, i, (double) vacuum->totals.stored_rows, false);
		IndexBulkDeleteResult *result = index_vacuum_cleanup(&info, vacuum->index_results[i]);

		if (result != NULL && !result->estimated_count)
			vacuum_record_size(vacuum->indexes[i], result->num_pages, result->num_index_tuples,
							   false, InvalidTransactionId, InvalidMultiXactId);
	}
}

static void
report(const Vacuum *vacuum, TimestampTz start)
{
	Relation table = vacuum->store.table;
	const PurgeTotals *totals = &vacuum->totals;
	uint64 live_rows = totals->stored_rows - Min(totals->dead_rows, totals->stored_rows);

	vacuum_record_size(table, RelationGetNumberOfBlocks(table), (double) live_rows,
					   vacuum->index_count > 0, (TransactionId) totals->oldest_xid,
					   GetOldestMultiXactId());
	vacuum_report_done(table, live_rows, totals->dead_rows, start);
	ereport(vacuum->message_level,
			errmsg("table \"%s\": %llu rows removed, %llu remain, %llu are dead but not yet "
				   "removable",
				   RelationGetRelationName(table), (unsigned long long) totals->removed_rows,
				   (unsigned long long) live_rows, (unsigned long long) totals->dead_rows));
}

void
vacuum_table(Relation table, VacuumParams *options, BufferAccessStrategy strategy)
{
	TimestampTz start = GetCurrentTimestamp();

	/* First, so that this VACUUM frees what retention drops. */
	if (!upkeep_start(table, true))
		ereport(WARNING,
				errmsg("retention and views of table \"%s\" were skipped: no background worker is "
					   "free",
					   RelationGetRelationName(table)),
				errhint("Raise max_worker_processes."));

	/* Before the segments are counted: writers of later ones are no older than this. */
	uint64 horizon = xid_widen(GetOldestNonRemovableTransactionId(table));
	Vacuum vacuum = {.store = store_of(table),
					 .strategy = strategy,
					 .message_level = options->options & VACOPT_VERBOSE ? INFO : DEBUG2,
					 .cleans_indexes = options->index_cleanup != VACOPTVALUE_DISABLED,
					 .totals = {.oldest_xid = horizon}};

	pgstat_progress_start_command(PROGRESS_COMMAND_VACUUM, RelationGetRelid(table));
	vac_open_indexes(table, RowExclusiveLock, &vacuum.index_count, &vacuum.indexes);
	vacuum.index_results = palloc0(vacuum.index_count * sizeof(IndexBulkDeleteResult *));
	vacuum.segment_count = store_segment_count(&vacuum.store);
	vacuum.holes = palloc0(vacuum.segment_count * sizeof(RowSet *));
	vacuum.hole_context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am holes", ALLOCSET_DEFAULT_SIZES);

	purge_segments(&vacuum, horizon);
	finish_indexes(&vacuum);
	vac_close_indexes(vacuum.index_count, vacuum.indexes, NoLock);

	sweep_lost_pages(&vacuum.store);
	if (options->truncate != VACOPTVALUE_DISABLED)
		sweep_shrink_file(&vacuum.store);
	sweep_erase_free_pages(&vacuum.store, strategy);

	report(&vacuum, start);
	MemoryContextDelete(vacuum.hole_context);
	pgstat_progress_end_command();
}
