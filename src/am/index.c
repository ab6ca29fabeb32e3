#include "postgres.h"

#include "access/genam.h"
#include "access/xlog.h"
#include "catalog/pg_am.h"
#include "executor/executor.h"
#include "utils/snapmgr.h"
#include "utils/tuplesort.h"

#include "am/fetch.h"
#include "am/index.h"
#include "pg/compat.h"
#include "storage/table_reader.h"

/* Computes the index's columns for the rows of a scan. */
typedef struct KeyMaker
{
	IndexInfo *info;
	EState *estate;
	ExprState *predicate;
	TupleTableSlot *slot;
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
} KeyMaker;

/* The deleted rows of the segment that a build has reached. */
typedef struct Removals
{
	uint32 segment;
	RowSet deleted;
	RowSet dead; /* to every snapshot */
} Removals;

IndexFetchTableData *
indexed_fetch_begin(Relation table)
{
	IndexFetchTableData *fetch = palloc0(sizeof(IndexFetchTableData));

	fetch->rel = table;
	return fetch;
}

void
indexed_fetch_reset(IndexFetchTableData *fetch)
{
}

void
indexed_fetch_end(IndexFetchTableData *fetch)
{
	pfree(fetch);
}

static SnapshotData
snapshot_of_unremovable(Relation table)
{
	SnapshotData snapshot = {0};

	InitNonVacuumableSnapshot(snapshot, GlobalVisTestFor(table));
	return snapshot;
}

/* Also finds the delete that standby snapshots must have seen, if VACUUM has not yet logged it. */
static bool
row_is_dead(const FoundRow *row, TransactionId *deleter)
{
	SnapshotData unremovable = snapshot_of_unremovable(row->table);

	*deleter = InvalidTransactionId;
	if (row->presence == ROW_RESERVED || row_is_visible(row, &unremovable))
		return false;

	const Change *removal = row_removal(row);

	if (removal != NULL && removal->kind != CHANGE_CANCEL)
		*deleter = (TransactionId) removal->xid;
	return true;
}

bool
indexed_fetch_row(IndexFetchTableData *fetch, ItemPointer tid, Snapshot snapshot,
				  TupleTableSlot *slot, bool *call_again, bool *is_dead)
{
	FoundRow row;
	TransactionId deleter;
	bool is_visible = fetch_found_row(fetch->rel, tid, snapshot, slot, &row);

	/* The index notes a dead row without WAL, so a crash must not be able to undo the delete. */
	if (is_dead != NULL)
		*is_dead = !is_visible && row_is_dead(&row, &deleter) &&
				   !XLogNeedsFlush(TransactionIdGetCommitLSN(deleter));
	*call_again = false;
	return is_visible;
}

TransactionId
indexed_find_dead_rows(Relation table, TM_IndexDeleteOp *deletion)
{
	TransactionId newest = InvalidTransactionId;
	int dead_count = 0;

	for (int i = 0; i < deletion->ndeltids; i++)
	{
		TM_IndexStatus *status = &deletion->status[deletion->deltids[i].id];
		TransactionId deleter;
		FoundRow row;

		if (!status->knowndeletable && !status->promising)
			continue;
		row_find(table, &deletion->deltids[i].tid, false, &row);
		status->knowndeletable |= row_is_dead(&row, &deleter);
		if (!status->knowndeletable)
			continue;
		deletion->deltids[dead_count++] = deletion->deltids[i];

		const Change *removal = row_removal(&row);

		if (removal != NULL && removal->kind != CHANGE_CANCEL &&
			TransactionIdFollows((TransactionId) removal->xid, newest))
			newest = (TransactionId) removal->xid;
	}
	/* The index takes a list that is not empty as a promise that something can go. */
	deletion->ndeltids = dead_count;
	return newest;
}

static KeyMaker
begin_keys(Relation table, IndexInfo *info)
{
	KeyMaker keys = {info, CreateExecutorState()};

	keys.predicate = ExecPrepareQual(info->ii_Predicate, keys.estate);
	keys.slot = table_slot_create(table, NULL);
	GetPerTupleExprContext(keys.estate)->ecxt_scantuple = keys.slot;
	return keys;
}

/* Returns false if the slot's row does not belong in a partial index. */
static bool
make_keys(KeyMaker *keys)
{
	ResetPerTupleExprContext(keys->estate);
	if (!ExecQual(keys->predicate, GetPerTupleExprContext(keys->estate)))
		return false;
	FormIndexDatum(keys->info, keys->slot, keys->estate, keys->values, keys->nulls);
	return true;
}

static void
end_keys(KeyMaker *keys)
{
	ExecDropSingleTupleTableSlot(keys->slot);
	FreeExecutorState(keys->estate);
	keys->info->ii_ExpressionsState = NIL;
	keys->info->ii_PredicateState = NULL;
}

static void
find_removals(Relation table, uint32 segment, Removals *removals)
{
	SnapshotData unremovable = snapshot_of_unremovable(table);
	Viewer present = viewer_of(table, SnapshotSelf);
	Viewer oldest = viewer_of(table, &unremovable);
	Store store = store_of(table);
	DirectoryEntry entry;
	uint32 count;
	const Change *changes = change_log_changes(change_log_of(&store, segment, &entry), &count);

	removals->segment = segment;
	rowset_init_empty(&removals->deleted, STRIPE_MAX_ROWS);
	rowset_init_empty(&removals->dead, STRIPE_MAX_ROWS);
	for (const Change *change = changes; change < changes + count; change++)
	{
		if (viewer_sees_removal(&present, change))
			change_add_rows(change, &removals->deleted);
		if (viewer_sees_removal(&oldest, change))
			change_add_rows(change, &removals->dead);
	}
}

static void
refuse_unless_btree(Relation table, Relation index)
{
	if (index->rd_rel->relam != BTREE_AM_OID)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("logs_am table \"%s\" can have only btree indexes",
					   RelationGetRelationName(table)),
				errhint("Searches by time or by term need no index on such a table."));
}

double
indexed_build_scan(Relation table, Relation index, IndexInfo *info, bool allow_sync,
				   bool any_visible, bool progress, BlockNumber first_block,
				   BlockNumber block_count, IndexBuildCallback callback, void *callback_state,
				   TableScanDesc scan)
{
	Snapshot own_snapshot = NULL;
	Removals removals = {.segment = MAX_SEGMENTS};
	double live_count = 0;

	refuse_unless_btree(table, index);
	if (scan == NULL && info->ii_Concurrent)
		own_snapshot = RegisterSnapshot(GetTransactionSnapshot());
	if (scan == NULL)
		scan = table_beginscan(table, own_snapshot != NULL ? own_snapshot : SnapshotAny, 0, NULL);

	KeyMaker keys = begin_keys(table, info);

	while (table_scan_getnextslot(scan, ForwardScanDirection, keys.slot))
	{
		bool is_alive = true;
		uint64 row;

		/* Deleted rows that some snapshot sees are indexed, but need not be unique. */
		if (!IsMVCCSnapshot(scan->rs_snapshot))
		{
			tid_to_row_number(&keys.slot->tts_tid, &row);
			if (row_segment(row) != removals.segment)
				find_removals(table, row_segment(row), &removals);
			if (rowset_has(&removals.dead, row_in_segment(row)))
				continue;
			is_alive = !rowset_has(&removals.deleted, row_in_segment(row));
		}
		live_count += is_alive;
		if (make_keys(&keys))
			callback(index, &keys.slot->tts_tid, keys.values, keys.nulls, is_alive, callback_state);
	}
	end_keys(&keys);
	table_endscan(scan);
	UnregisterSnapshot(own_snapshot);
	return live_count;
}

static int64
next_indexed_tid(ValidateIndexState *state)
{
	Datum tid;
	bool is_null;

	return sort_next_datum(state->tuplesort, &tid, &is_null) ? DatumGetInt64(tid) : PG_INT64_MAX;
}

/* The scan returns rows in the order of their TIDs, as the sorted list has them. */
void
indexed_validate_scan(Relation table, Relation index, IndexInfo *info, Snapshot snapshot,
					  ValidateIndexState *state)
{
	TableScanDesc scan = table_beginscan(table, snapshot, 0, NULL);
	KeyMaker keys = begin_keys(table, info);
	int64 indexed = next_indexed_tid(state);

	while (table_scan_getnextslot(scan, ForwardScanDirection, keys.slot))
	{
		int64 tid = itemptr_encode(&keys.slot->tts_tid);

		state->htups++;
		while (indexed < tid)
			indexed = next_indexed_tid(state);
		if (indexed == tid || !make_keys(&keys))
			continue;
		index_insert(index, keys.values, keys.nulls, &keys.slot->tts_tid, table,
					 info->ii_Unique ? UNIQUE_CHECK_YES : UNIQUE_CHECK_NO, false, info);
		state->tups_inserted++;
	}
	end_keys(&keys);
	table_endscan(scan);
}
