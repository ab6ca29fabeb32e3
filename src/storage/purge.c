#include "postgres.h"

#include "access/gist_private.h"
#include "access/xlog.h"
#include "utils/memutils.h"

#include "pg/allocator.h"
#include "pg/compat.h"
#include "storage/change_log.h"
#include "storage/directory.h"
#include "storage/purge.h"
#include "storage/seal.h"
#include "storage/stored_stripe.h"
#include "storage/tail.h"

static bool
is_committed_removal(const Change *change)
{
	return change->kind != CHANGE_LOCK &&
		   (change->kind == CHANGE_CANCEL || xact_state(change->xid) == XACT_COMMITTED);
}

/* Returns false if there are none. Standby queries that still see one are cancelled. */
static bool
find_doomed_rows(Store *store, uint32 number, uint64 horizon, RowSet *doomed)
{
	DirectoryEntry entry;
	uint32 count;
	const Change *changes = change_log_changes(change_log_of(store, number, &entry), &count);
	uint64 newest_xid = 0;
	bool found = false;

	rowset_init_empty(doomed, STRIPE_MAX_ROWS);
	for (const Change *change = changes; change < changes + count; change++)
	{
		if (change->xid >= horizon || !is_committed_removal(change))
			continue;

		/* Indexes note holes without WAL, so a crash must not be able to undo the delete. */
		XLogFlush(TransactionIdGetCommitLSN((TransactionId) change->xid));
		change_add_rows(change, doomed);
		if (change->kind != CHANGE_CANCEL)
			newest_xid = Max(newest_xid, change->xid);
		found = true;
	}
	if (newest_xid != 0 && RelationNeedsWAL(store->table) && XLogStandbyInfoActive())
		log_standby_conflict(store->table, FullTransactionIdFromU64(newest_xid));
	return found;
}

static void
remove_stripe_rows(StoredStripe *stripe, const Piece *piece, RowSet *holes)
{
	RowSet present;

	while (!stored_stripe_open(stripe, piece) || !stored_stripe_present_rows(stripe, &present))
		continue;
	for (uint32 row = 0; row < piece->count; row++)
	{
		if (rowset_has(&present, row))
			rowset_remove(holes, piece->first + row);
	}
}

static void
find_holes(Store *store, const Segment *segment, const TailCopy *tail, RowSet *holes)
{
	StoredStripe stripe;

	stored_stripe_init(&stripe, store);
	rowset_init_full(holes, STRIPE_MAX_ROWS);
	rowset_remove_range(holes, segment->head.next_row, STRIPE_MAX_ROWS);
	for (uint32 i = 0; i < tail->count; i++)
		rowset_remove(holes, tail->rows[i]->row);
	for (int i = 0; i < segment->head.piece_count; i++)
	{
		const Piece *piece = &segment->pieces[i];

		if (piece->hole_count == 0)
			rowset_remove_range(holes, piece->first, piece_end(piece));
		else if (piece->kind == PIECE_STRIPE)
			remove_stripe_rows(&stripe, piece, holes);
	}
}

static uint32
count_present_rows(const Change *change, const RowSet *holes)
{
	uint32 count = 0;

	for (uint32 i = 0; i < change->count; i++)
		count += !rowset_has(holes, change->first + i);
	return count;
}

static bool
change_is_needed(const Change *change, const void *holes)
{
	return !change_has_lapsed(change) && count_present_rows(change, holes) > 0;
}

static void
compact_log(Store *store, uint32 number, const RowSet *holes, PurgeTotals *totals)
{
	DirectoryEntry entry;
	uint32 count;

	store_lock(store);
	change_log_compact(store, number, change_is_needed, holes);
	store_unlock(store);

	const Change *changes = change_log_changes(change_log_of(store, number, &entry), &count);

	for (const Change *change = changes; change < changes + count; change++)
	{
		totals->oldest_xid = Min(totals->oldest_xid, change->xid);
		if (is_committed_removal(change))
			totals->dead_rows += count_present_rows(change, holes);
	}
}

static void
count_what_remains(const Segment *segment, const TailCopy *tail, PurgeTotals *totals)
{
	for (int i = 0; i < segment->head.piece_count; i++)
	{
		const Piece *piece = &segment->pieces[i];

		totals->oldest_xid = Min(totals->oldest_xid, piece->unresolved_xid);
		if (piece->kind == PIECE_STRIPE)
			totals->stored_rows += piece->count - piece->hole_count;
	}
	for (uint32 i = 0; i < tail->count; i++)
	{
		if (tail->rows[i]->xid != FROZEN_XID)
			totals->oldest_xid = Min(totals->oldest_xid, tail->rows[i]->xid);
	}
	totals->stored_rows += tail->count;
}

static bool
is_clean(const DirectoryEntry *entry)
{
	return entry->segment_page.stamp == 0 && entry->log.stamp == 0 && !entry->has_new_holes &&
		   entry->row_count == entry->only_piece.count - entry->only_piece.hole_count &&
		   entry->only_piece.kind != PIECE_HOLES &&
		   (entry->only_piece.kind == PIECE_NONE || entry->only_piece.unresolved_xid == NO_XID);
}

bool
purge_segment(Store *store, uint32 number, uint64 horizon, PurgeTotals *totals, RowSet *holes)
{
	Segment segment;

	directory_read(store, number, &segment.entry);
	if (is_clean(&segment.entry))
	{
		totals->stored_rows += segment.entry.row_count;
		return false;
	}

	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am purge", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	RowSet doomed;
	TailCopy tail;
	Arena arena;

	arena_init_here(&arena);
	seal_lock(store);
	totals->removed_rows += seal_and_purge(
		store, number, find_doomed_rows(store, number, horizon, &doomed) ? &doomed : NULL);

	do
		segment_read(store, number, &segment);
	while (!tail_copy(store, &segment, 0, STRIPE_MAX_ROWS, &arena, &tail));
	count_what_remains(&segment, &tail, totals);
	if (segment.entry.has_new_holes || segment.entry.log.stamp != 0)
		find_holes(store, &segment, &tail, holes);
	if (segment.entry.log.stamp != 0)
		compact_log(store, number, holes, totals);
	seal_unlock(store);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return segment.entry.has_new_holes;
}

void
purge_forget_holes(Store *store, uint32 number)
{
	DirectoryEntry entry;

	store_lock(store);
	directory_read(store, number, &entry);
	entry.has_new_holes = false;
	directory_write(store, number, &entry);
	store_unlock(store);
}
