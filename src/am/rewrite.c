#include "postgres.h"

#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/snapmgr.h"
#include "utils/tuplesort.h"

#include "am/fetch.h"
#include "am/moves.h"
#include "am/rewrite.h"
#include "pg/allocator.h"
#include "storage/append.h"
#include "storage/table_reader.h"

#define NOT_COPIED PG_UINT64_MAX

/* A row that some snapshot sees although it was deleted, or the successor of such a row. */
typedef struct Tracked
{
	uint64 old_row; /* the hash key */
	uint64 new_row;
	bool is_removed;
	Change removal; /* of this row alone */
} Tracked;

/* The writer of the old table's rows from this one to the next run. */
typedef struct WriterRun
{
	uint64 first_row;
	Writer writer;
} WriterRun;

typedef struct Rewrite
{
	Relation old_table;
	uint64 horizon;
	Layout layout;
	Appender appender;
	StripeWriter output;
	Moves *moves;

	Tuplesortstate *sort; /* for CLUSTER */
	ByteBuffer writer_runs;

	HTAB *tracked;
	List *copied;     /* the tracked rows, in their new order */
	int placed_count; /* of those; the others' new_row counts from the start of the output */
} Rewrite;

static Tracked *
track(Rewrite *rewrite, uint64 old_row)
{
	bool found;
	Tracked *row = hash_search(rewrite->tracked, &old_row, HASH_ENTER, &found);

	if (!found)
		*row = (Tracked){.old_row = old_row, .new_row = NOT_COPIED};
	return row;
}

static bool
removes_for_all(const Rewrite *rewrite, const Change *removal)
{
	return removal->xid < rewrite->horizon && xact_state(removal->xid) == XACT_COMMITTED;
}

static void
track_removal(Rewrite *rewrite, uint32 segment, const Change *removal)
{
	for (uint32 i = 0; i < removal->count; i++)
	{
		Tracked *row = track(rewrite, row_number(segment, removal->first + i));

		row->is_removed = true;
		row->removal = *removal;
		row->removal.successor += i;
		if (removal->kind == CHANGE_UPDATE)
			track(rewrite, removal->successor + i);
	}
}

static void
track_recent_removals(Rewrite *rewrite)
{
	Store store = store_of(rewrite->old_table);

	for (uint32 segment = 0, end = store_segment_count(&store); segment < end; segment++)
	{
		DirectoryEntry entry;
		uint32 count;
		const Change *changes = change_log_changes(change_log_of(&store, segment, &entry), &count);

		for (const Change *change = changes; change < changes + count; change++)
		{
			CHECK_FOR_INTERRUPTS();
			if (change->kind != CHANGE_LOCK && change->kind != CHANGE_CANCEL &&
				!change_has_lapsed(change) && !removes_for_all(rewrite, change))
				track_removal(rewrite, segment, change);
		}
	}
}

static void
flush_output(Rewrite *rewrite)
{
	if (rewrite->output.piece.count == 0)
		return;

	EncodedStripe stripe = stripe_writer_finish(&rewrite->output);
	uint64 first = append_stripe(&rewrite->appender, &stripe);

	appender_seal(&rewrite->appender);
	while (rewrite->placed_count < list_length(rewrite->copied))
		((Tracked *) list_nth(rewrite->copied, rewrite->placed_count++))->new_row += first;
}

/* This writes out the defaults of added columns, which the catalog is about to forget. */
static void
copy_row(Rewrite *rewrite, TupleTableSlot *slot, uint64 old_row, Writer writer)
{
	StripeWriter *output = &rewrite->output;
	Tracked *tracked = hash_search(rewrite->tracked, &old_row, HASH_FIND, NULL);

	if (tracked != NULL)
	{
		tracked->new_row = output->piece.count;
		rewrite->copied = lappend(rewrite->copied, tracked);
	}
	moves_add(rewrite->moves, old_row, 1);
	slot_getallattrs(slot);
	for (int i = 0; i < rewrite->layout.attribute_count; i++)
		output->fields[i] = layout_field(TupleDescAttr(slot->tts_tupleDescriptor, i),
										 slot->tts_values[i], slot->tts_isnull[i]);
	stripe_writer_add(output, writer, xact_state(writer.xid) == XACT_COMMITTED);
	if (output->piece.count == STRIPE_MAX_ROWS || output->raw_bytes / 1024 >= SEGMENT_MAX_KILOBYTES)
		flush_output(rewrite);
}

static Writer
sorted_row_writer(const Rewrite *rewrite, uint64 old_row)
{
	const WriterRun *runs = (const WriterRun *) rewrite->writer_runs.data;
	size_t low = 0;
	size_t high = rewrite->writer_runs.size / sizeof(WriterRun);

	while (high - low > 1)
	{
		size_t middle = (low + high) / 2;

		if (runs[middle].first_row <= old_row)
			low = middle;
		else
			high = middle;
	}
	return runs[low].writer;
}

static void
sort_row(Rewrite *rewrite, TupleTableSlot *slot, uint64 old_row, Writer writer)
{
	ByteBuffer *runs = &rewrite->writer_runs;
	const WriterRun *last =
		runs->size > 0 ? (const WriterRun *) (runs->data + runs->size) - 1 : NULL;
	HeapTuple tuple = ExecCopySlotHeapTuple(slot);

	if (last == NULL || !writer_equals(last->writer, writer))
		bytes_append(runs, &(WriterRun){old_row, writer}, sizeof(WriterRun));
	tuplesort_putheaptuple(rewrite->sort, tuple);
	heap_freetuple(tuple);
}

static void
copy_sorted_rows(Rewrite *rewrite)
{
	Tuplesortstate *sort = rewrite->sort;
	TupleTableSlot *slot =
		MakeSingleTupleTableSlot(RelationGetDescr(rewrite->old_table), &TTSOpsHeapTuple);
	HeapTuple tuple;

	tuplesort_performsort(sort);
	while ((tuple = tuplesort_getheaptuple(sort, true)) != NULL)
	{

		uint64 old_row;

		CHECK_FOR_INTERRUPTS();
		tid_to_row_number(&tuple->t_self, &old_row);
		copy_row(rewrite, ExecStoreHeapTuple(tuple, slot, false), old_row,
				 sorted_row_writer(rewrite, old_row));
	}
	ExecDropSingleTupleTableSlot(slot);
	tuplesort_end(sort);
}

static void
copy_removals(Rewrite *rewrite)
{
	Store *store = &rewrite->appender.store;
	ListCell *cell;

	foreach (cell, rewrite->copied)
	{
		const Tracked *row = lfirst(cell);
		Change removal = row->removal;

		if (!row->is_removed)
			continue;
		removal.first = row_in_segment(row->new_row);
		removal.count = 1;
		if (removal.kind == CHANGE_UPDATE)
			removal.successor = track(rewrite, removal.successor)->new_row;
		if (removal.successor == NOT_COPIED)
			removal.kind = CHANGE_DELETE;

		CHECK_FOR_INTERRUPTS();
		store_lock(store);
		change_log_append(store, row_segment(row->new_row), &removal, 1);
		store_unlock(store);
	}
}

static Writer
frozen_if_old(const Rewrite *rewrite, const FoundRow *row)
{
	if (row->writer.xid < rewrite->horizon &&
		(row->is_known_committed || xact_state(row->writer.xid) == XACT_COMMITTED))
		return (Writer){FROZEN_XID, FirstCommandId};
	return row->writer;
}

/* It always sorts, since fetching rows in an index's order would decode each on its own. */
void
rewrite_table(Relation old_table, Relation new_table, Relation index, bool use_sort,
			  TransactionId oldest_xmin, TransactionId *xid_cutoff, MultiXactId *multixact_cutoff,
			  double *kept_count, double *removed_count, double *recently_dead_count)
{
	Rewrite rewrite = {.old_table = old_table, .horizon = xid_widen(oldest_xmin)};
	TableScanDesc scan = table_beginscan(old_table, SnapshotAny, 0, NULL);
	TupleTableSlot *slot = table_slot_create(old_table, NULL);
	Allocator allocator = context_allocator(CurrentMemoryContext);

	layout_describe(RelationGetDescr(new_table), &rewrite.layout);
	rewrite.appender =
		(Appender){store_of(new_table), &rewrite.layout, current_writer(FirstCommandId)};
	stripe_writer_init(&rewrite.output, &rewrite.layout, true, STRIPE_TO_KEEP);
	rewrite.tracked = hash_create("logs_am rewritten rows", 256,
								  &(HASHCTL){.keysize = sizeof(uint64),
											 .entrysize = sizeof(Tracked),
											 .hcxt = CurrentMemoryContext},
								  HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	rewrite.moves = moves_create();
	track_recent_removals(&rewrite);
	bytes_init(&rewrite.writer_runs, &allocator);
	if (index != NULL)
		rewrite.sort = tuplesort_begin_cluster(RelationGetDescr(old_table), index,
											   maintenance_work_mem, NULL, TUPLESORT_NONE);

	while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		FoundRow row;

		row_find(old_table, &slot->tts_tid, false, &row);

		const Change *removal = row_removal(&row);

		if (removal != NULL && removes_for_all(&rewrite, removal))
		{
			*removed_count += 1;
			continue;
		}
		*kept_count += 1;
		*recently_dead_count += removal != NULL;
		if (rewrite.sort != NULL)
			sort_row(&rewrite, slot, row.number, frozen_if_old(&rewrite, &row));
		else
			copy_row(&rewrite, slot, row.number, frozen_if_old(&rewrite, &row));
	}
	ExecDropSingleTupleTableSlot(slot);
	table_endscan(scan);

	if (rewrite.sort != NULL)
		copy_sorted_rows(&rewrite);
	flush_output(&rewrite);
	copy_removals(&rewrite);
	moves_record(rewrite.moves, old_table, new_table);
	stripe_builder_destroy(rewrite.output.builder);
	hash_destroy(rewrite.tracked);
	bytes_free(&rewrite.writer_runs);
}
