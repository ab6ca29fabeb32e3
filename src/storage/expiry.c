#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/procarray.h"
#include "utils/timestamp.h"

#include "storage/change_log.h"
#include "storage/directory.h"
#include "storage/expiry.h"
#include "storage/purge.h"
#include "storage/seal.h"
#include "storage/table_reader.h"

/* Takes out the rows that are deleted already. Returns false if somebody must be waited for. */
static bool
keep_unclaimed(Store *store, uint64 first_row, RowSet *rows)
{
	DirectoryEntry entry;
	uint32 count;
	const Change *changes =
		change_log_changes(change_log_of(store, row_segment(first_row), &entry), &count);
	uint32 base = row_in_segment(first_row);

	for (const Change *change = changes; change < changes + count; change++)
	{
		uint32 first = Max(change->first, base);
		uint32 end = Min(change->first + change->count, base + rows->row_count);

		if (first >= end)
			continue;

		XactState state = xact_state(change->xid);

		if (state == XACT_RUNNING)
			return false;
		if (state != XACT_ABORTED && change->kind != CHANGE_LOCK)
			rowset_remove_range(rows, first - base, end - base);
	}
	return true;
}

List *
expiry_delete(Store *store, uint64 first, const RowSet *rows, Writer writer)
{
	Change *changes = palloc((rows->row_count / 2 + 1) * sizeof(Change));
	uint32 count = 0;
	List *ranges = NIL;
	RowSet unclaimed;

	rowset_copy(&unclaimed, rows);
	store_lock(store);
	if (keep_unclaimed(store, first, &unclaimed))
		for (uint32 row = 0; row < rows->row_count; row++)
		{
			if (!rowset_has(&unclaimed, row))
				continue;
			if (row == 0 || !rowset_has(&unclaimed, row - 1))
				changes[count++] = (Change){.xid = writer.xid,
											.cid = writer.cid,
											.first = row_in_segment(first) + row,
											.kind = CHANGE_DELETE,
											.lock_mode = LockTupleExclusive};
			changes[count - 1].count++;
		}
	if (count > 0)
		change_log_append(store, row_segment(first), changes, count);
	store_unlock(store);

	for (uint32 i = 0; i < count; i++)
	{
		RowRange *range = palloc0(sizeof(RowRange));

		range->first = row_number(row_segment(first), changes[i].first);
		range->end = range->first + changes[i].count;
		ranges = lappend(ranges, range);
	}
	pfree(changes);
	return ranges;
}

static bool
is_due_to_close(const Segment *segment, int64 seconds, uint64 bytes)
{
	uint64 size = 0;

	if (segment->head.is_closed || segment->head.next_row == 0)
		return false;
	for (int i = 0; i < segment->head.piece_count; i++)
		size += segment->pieces[i].size;
	return size >= bytes ||
		   GetCurrentTimestamp() / USECS_PER_SEC - segment->entry.opened_at >= seconds;
}

void
expiry_close_segment(Store *store, int64 seconds, uint64 bytes)
{
	uint32 count = store_segment_count(store);
	Segment segment;

	if (count == 0)
		return;
	segment_read(store, count - 1, &segment);
	if (!is_due_to_close(&segment, seconds, bytes))
		return;

	store_lock(store);
	segment_read(store, count - 1, &segment);
	if (!segment.head.is_closed)
	{
		segment.head.is_closed = true;
		segment_write(store, &segment);
	}
	store_unlock(store);
	seal_as_writer(store, SEAL_DUE);
}

static bool
is_mostly_dead(Store *store, uint32 number, uint64 horizon)
{
	Segment segment;
	uint32 count;
	uint64 dead = 0;
	const Change *changes =
		change_log_changes(change_log_of(store, number, &segment.entry), &count);

	for (const Change *change = changes; change < changes + count; change++)
	{
		if (change->xid < horizon && change->kind != CHANGE_LOCK &&
			xact_state(change->xid) == XACT_COMMITTED)
			dead += change->count;
	}
	if (dead == 0)
		return false;
	segment_read(store, number, &segment);
	return segment.head.is_closed && dead * 2 >= segment_row_estimate(&segment);
}

static List *
find_dead_segments(Store *store, uint64 horizon)
{
	uint32 page_count = directory_page_count(store_segment_count(store));
	DirectorySummary *summaries = palloc(page_count * sizeof(DirectorySummary));
	DirectoryEntry entries[ENTRIES_PER_PAGE];
	List *numbers = NIL;

	directory_read_summaries(store, page_count, summaries);
	for (uint32 page = 0; page < page_count; page++)
	{
		if (summaries[page].is_settled && summaries[page].segment_count == 0)
			continue;
		CHECK_FOR_INTERRUPTS();
		for (uint32 i = 0, count = directory_read_page(store, page, entries); i < count; i++)
		{
			uint32 number = page * ENTRIES_PER_PAGE + i;

			if (entries[i].log.stamp != 0 && is_mostly_dead(store, number, horizon))
				numbers = lappend_int(numbers, (int) number);
		}
	}
	pfree(summaries);
	return numbers;
}

/* Index entries are left to VACUUM, which the count of deleted rows brings. */
bool
expiry_reclaim(Store *store, int most_segments)
{
	uint64 horizon = xid_widen(GetOldestNonRemovableTransactionId(store->table));
	List *dead = find_dead_segments(store, horizon);
	bool has_index = store->table->rd_rel->relhasindex;

	/* A running VACUUM would forget holes that are made while it cleans the indexes. */
	if (dead == NIL ||
		(has_index && !ConditionalLockRelation(store->table, ShareUpdateExclusiveLock)))
		return true;

	for (int i = 0; i < Min(list_length(dead), most_segments) && seal_try_lock(store); i++)
	{
		PurgeTotals totals = {0};
		RowSet holes;

		purge_segment(store, (uint32) list_nth_int(dead, i), horizon, &totals, &holes);
		seal_unlock(store);
		CHECK_FOR_INTERRUPTS();
	}
	if (has_index)
		UnlockRelation(store->table, ShareUpdateExclusiveLock);
	return list_length(dead) <= most_segments;
}
