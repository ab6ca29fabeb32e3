#include "postgres.h"

#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

#include "pg/allocator.h"
#include "storage/change_log.h"
#include "storage/directory.h"
#include "storage/merge.h"
#include "storage/stored_stripe.h"
#include "storage/table_reader.h"
#include "storage/write_buffer.h"

/*
 * Each step reads the segment afresh and goes on from `position`, so sealing may rearrange it
 * between any two calls.
 */
struct TableReader
{
	MemoryContext context;
	MemoryContext part_context; /* for a part that is built in memory */
	Arena scratch;
	Store store;
	Viewer viewer;
	uint32 segment_count;
	const RowBounds *wanted; /* NULL for all rows */

	uint32 segment_number;
	uint32 position;
	Segment segment;

	StoredStripe stripe;
	Part part;
	RowSet visible;
};

typedef enum Step
{
	STEP_FOUND,
	STEP_SKIPPED,
	STEP_STALE,
} Step;

static const TailCopy no_tail;

/* The caller may skip any segment, so conflicts with concurrent writers are all sought here. */
static void
find_serializable_conflicts(TableReader *reader)
{
	for (uint32 number = 0; number < reader->segment_count; number++)
	{
		DirectoryEntry entry;

		directory_read(&reader->store, number, &entry);
		if (entry.segment_page.stamp == 0 && entry.log.stamp == 0 &&
			entry.only_piece.newest_xid < reader->viewer.settled_below)
			continue;
		table_reader_seek(reader, number);
		while (table_reader_next_part(reader) != NULL)
			continue;
	}
}

TableReader *
table_reader_begin(Relation table, Snapshot snapshot)
{
	if (snapshot != NULL)
	{
		write_buffer_flush_for(table, snapshot);
		PredicateLockRelation(table, snapshot);
	}

	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am reader", ALLOCSET_DEFAULT_SIZES);
	Allocator allocator = context_allocator(context);
	TableReader *reader = MemoryContextAlloc(context, sizeof(TableReader));

	reader->context = context;
	reader->part_context = NULL;
	reader->wanted = NULL;
	arena_init(&reader->scratch, &allocator);
	reader->store = store_of(table);
	reader->viewer = viewer_of(table, snapshot);
	reader->segment_count = store_segment_count(&reader->store);
	reader->position = STRIPE_MAX_ROWS;
	reader->stripe = (StoredStripe){0};
	if (reader->viewer.is_serializable)
		find_serializable_conflicts(reader);
	return reader;
}

void
table_reader_end(TableReader *reader)
{
	MemoryContextDelete(reader->context);
}

void
table_reader_restrict(TableReader *reader, const RowBounds *rows)
{
	reader->wanted = rows;
}

/* Listing segments */

static bool
has_no_wanted_row(const RowBounds *wanted, uint32 first_segment, uint32 segment_count)
{
	return wanted != NULL && row_bounds_next(*wanted, row_number(first_segment, 0)) >=
								 row_number(first_segment + segment_count, 0);
}

static bool
is_outside(AttrNumber attribute, KeyRange range, const ScanWindow *windows, int window_count)
{
	for (const ScanWindow *window = windows; window < windows + window_count; window++)
	{
		if (window->attribute == attribute && !ranges_overlap(range, window->range))
			return true;
	}
	return false;
}

static SegmentSummary
summarize_segment(Store *store, uint32 number, const DirectoryEntry *entry)
{
	Segment segment;

	if (entry->is_settled)
		return (SegmentSummary){number, entry->row_count, (AttrNumber) entry->time_attribute,
								entry->time_has_nulls, entry->time_range};
	segment_read(store, number, &segment);
	return (SegmentSummary){.number = number, .row_count = segment_row_estimate(&segment)};
}

static void
list_directory_page(Store *store, uint32 page, uint32 segment_count, const ScanWindow *windows,
					int window_count, const RowBounds *rows, SegmentList *list)
{
	DirectoryEntry entries[ENTRIES_PER_PAGE];
	uint32 first = page * ENTRIES_PER_PAGE;
	uint32 count = Min(segment_count - first, ENTRIES_PER_PAGE);

	if (directory_read_page(store, page, entries) < count)
		store_damaged(store, store->directory_block, "a directory entry is missing");
	for (uint32 i = 0; i < count; i++)
	{
		SegmentSummary summary = summarize_segment(store, first + i, &entries[i]);

		if (summary.row_count == 0)
			continue;
		if (has_no_wanted_row(rows, first + i, 1) ||
			is_outside(summary.time_attribute, summary.time_range, windows, window_count))
		{
			list->skipped_segments++;
			list->skipped_rows += summary.row_count;
		}
		else
			list->segments[list->count++] = summary;
	}
}

/* With `skips_settled`, directory pages that have a summary are skipped whatever their range. */
static SegmentList
list_segments(Store *store, uint32 segment_count, const ScanWindow *windows, int window_count,
			  const RowBounds *rows, bool skips_settled)
{
	uint32 page_count = directory_page_count(segment_count);
	DirectorySummary *summaries = palloc(page_count * sizeof(DirectorySummary));
	uint32 *wanted = palloc(page_count * sizeof(uint32));
	uint32 wanted_count = 0;
	SegmentList list = {0};

	directory_read_summaries(store, page_count, summaries);
	for (uint32 page = 0; page < page_count; page++)
	{
		const DirectorySummary *summary = &summaries[page];

		if (summary->is_settled &&
			(skips_settled || summary->segment_count == 0 ||
			 has_no_wanted_row(rows, page * ENTRIES_PER_PAGE, ENTRIES_PER_PAGE) ||
			 is_outside(summary->time_attribute, summary->time_range, windows, window_count)))
		{
			list.skipped_segments += summary->segment_count;
			list.skipped_rows += summary->row_count;
		}
		else
			wanted[wanted_count++] = page;
	}

	list.segments =
		palloc(Min(wanted_count * ENTRIES_PER_PAGE, segment_count) * sizeof(SegmentSummary));
	for (uint32 i = 0; i < wanted_count; i++)
		list_directory_page(store, wanted[i], segment_count, windows, window_count, rows, &list);
	pfree(wanted);
	pfree(summaries);
	return list;
}

SegmentList
table_reader_segments(TableReader *reader, const ScanWindow *windows, int window_count)
{
	return list_segments(&reader->store, reader->segment_count, windows, window_count,
						 reader->wanted, false);
}

uint64
table_row_estimate(Relation table)
{
	Store store = store_of(table);
	SegmentList list = list_segments(&store, store_segment_count(&store), NULL, 0, NULL, true);
	uint64 count = list.skipped_rows;

	for (uint32 i = 0; i < list.count; i++)
		count += list.segments[i].row_count;
	pfree(list.segments);
	return count;
}

/* Reading parts */

static void
prepare_stripe(TableReader *reader)
{
	if (reader->stripe.reader != NULL)
		return;

	MemoryContext caller = MemoryContextSwitchTo(reader->context);

	stored_stripe_init(&reader->stripe, &reader->store);
	MemoryContextSwitchTo(caller);
}

void
table_reader_seek(TableReader *reader, uint32 segment)
{
	table_reader_seek_row(reader, row_number(segment, 0));
}

void
table_reader_seek_row(TableReader *reader, uint64 row)
{
	reader->segment_number = row_segment(row);
	reader->position = row_in_segment(row);

	/* Another process of a parallel scan may have listed it. */
	if (reader->segment_number >= reader->segment_count)
		reader->segment_count = store_segment_count(&reader->store);
	if (reader->segment_number >= reader->segment_count)
		reader->position = STRIPE_MAX_ROWS;
	prepare_stripe(reader);
}

static bool
build_stripe(TableReader *reader, const TailCopy *tail, uint32 first, uint32 end)
{
	Merge merge = {&reader->store, &reader->segment, tail, first, end, NULL, STRIPE_TO_READ_ONCE};

	if (reader->part_context == NULL)
		reader->part_context =
			AllocSetContextCreate(reader->context, "logs_am part", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(reader->part_context);

	MemoryContext caller = MemoryContextSwitchTo(reader->part_context);
	bool merged = merge_rows(&merge);

	MemoryContextSwitchTo(caller);
	if (merged)
		stored_stripe_open_bytes(&reader->stripe, &merge.stripe.piece, merge.stripe.bytes);
	return merged;
}

static RowSet *
narrow_visible(TableReader *reader)
{
	if (reader->part.visible == NULL)
		rowset_init_full(&reader->visible, reader->part.row_count);
	reader->part.visible = &reader->visible;
	return &reader->visible;
}

static bool
hide_uninserted_rows(TableReader *reader)
{
	const Piece *piece = &reader->stripe.piece;

	if (!piece->has_writer_columns ||
		(piece->hole_count == 0 &&
		 piece->newest_xid < Min(piece->unresolved_xid, reader->viewer.settled_below)))
		return true;

	reader->part.visible = &reader->visible;
	return stored_stripe_present_rows(&reader->stripe, &reader->visible) &&
		   stored_stripe_keep_inserted(&reader->stripe, &reader->viewer, &reader->scratch,
									   &reader->visible);
}

static bool
hide_removed_rows(TableReader *reader)
{
	if (reader->segment.entry.log.stamp == 0 || reader->viewer.snapshot == NULL)
		return true;

	const Piece *piece = &reader->stripe.piece;
	const ChangeLog *log = change_log_read(&reader->store, reader->segment.entry.log);
	uint32 count;

	if (log == NULL)
		return false;

	const Change *changes = change_log_changes(log, &count);

	for (const Change *change = changes; change < changes + count; change++)
	{
		uint32 first = Max(change->first, piece->first);
		uint32 end = Min(change->first + change->count, piece_end(piece));

		if (first < end && viewer_sees_removal(&reader->viewer, change))
			rowset_remove_range(narrow_visible(reader), first - piece->first, end - piece->first);
	}
	return true;
}

static void
hide_unwanted_rows(TableReader *reader)
{
	RowBounds set = *reader->wanted;
	uint64 first = reader->part.first_row;
	uint64 end = first + reader->part.row_count;

	/* Each turn hides the rows before the range that starts at bound i. */
	for (int i = (row_bounds_passed(set, first) + 1) / 2 * 2; i <= set.count; i += 2)
	{
		uint64 from = i > 0 ? Max((uint64) set.bounds[i - 1], first) : first;
		uint64 to = i < set.count ? Min((uint64) set.bounds[i], end) : end;

		if (from >= end)
			break;
		rowset_remove_range(narrow_visible(reader), from - first, to - first);
	}
}

/* Returns false if the segment has no more wanted rows. */
static bool
move_to_wanted_row(TableReader *reader)
{
	uint64 first = row_number(reader->segment_number, 0);

	if (reader->wanted != NULL && reader->position < STRIPE_MAX_ROWS)
		reader->position = Min(row_bounds_next(*reader->wanted, first + reader->position) - first,
							   STRIPE_MAX_ROWS);
	return reader->position < STRIPE_MAX_ROWS;
}

static bool
hides_whole_piece(TableReader *reader, const Piece *piece)
{
	return !piece->has_writer_columns &&
		   !viewer_sees_insert(&reader->viewer, (Writer){piece->newest_xid, piece->cid},
							   piece->unresolved_xid == NO_XID);
}

/* Makes a part of the open stripe. */
static Step
show_stripe(TableReader *reader)
{
	const Piece *piece = &reader->stripe.piece;
	Part *part = &reader->part;

	*part = (Part){row_number(reader->segment_number, piece->first), piece->count,
				   piece->attribute_count, reader->stripe.reader, NULL};
	if (!hide_uninserted_rows(reader) || !hide_removed_rows(reader))
		return STEP_STALE;
	if (reader->position > piece->first)
		rowset_remove_range(narrow_visible(reader), 0, reader->position - piece->first);
	if (reader->wanted != NULL)
		hide_unwanted_rows(reader);
	if (part->visible == NULL)
		return STEP_FOUND;

	uint32 count = rowset_count(part->visible);

	if (count == part->row_count)
		part->visible = NULL;
	return count > 0 ? STEP_FOUND : STEP_SKIPPED;
}

static Step
step_into_piece(TableReader *reader, const Piece *piece)
{
	if (piece->kind == PIECE_RESERVED)
		viewer_passes_reservation(&reader->viewer, (Writer){piece->newest_xid, piece->cid});
	if (piece->kind != PIECE_STRIPE || hides_whole_piece(reader, piece))
		return STEP_SKIPPED;
	return stored_stripe_open(&reader->stripe, piece) ? show_stripe(reader) : STEP_STALE;
}

static Step
step_into_tail(TableReader *reader, uint32 end)
{
	TailCopy tail;

	if (reader->segment.head.tail_count == 0 || reader->viewer.snapshot == NULL)
		return STEP_SKIPPED;
	if (!tail_copy(&reader->store, &reader->segment, reader->position, end, &reader->scratch,
				   &tail))
		return STEP_STALE;
	if (tail.count == 0)
		return STEP_SKIPPED;
	if (!build_stripe(reader, &tail, tail.rows[0]->row, tail.rows[tail.count - 1]->row + 1))
		return STEP_STALE;
	return hides_whole_piece(reader, &reader->stripe.piece) ? STEP_SKIPPED : show_stripe(reader);
}

const Part *
table_reader_next_part(TableReader *reader)
{
	Segment *segment = &reader->segment;

	while (move_to_wanted_row(reader))
	{
		CHECK_FOR_INTERRUPTS();
		if (reader->scratch.size > 0)
			arena_reset(&reader->scratch);
		segment_read(&reader->store, reader->segment_number, segment);

		const Piece *piece = segment_piece_from(segment, reader->position);
		bool is_in_piece = piece != NULL && piece->first <= reader->position;
		uint32 end = is_in_piece     ? piece_end(piece)
					 : piece != NULL ? piece->first
									 : STRIPE_MAX_ROWS;
		Step step = is_in_piece ? step_into_piece(reader, piece) : step_into_tail(reader, end);

		if (step == STEP_STALE)
			continue;
		reader->position = end < segment->head.next_row ? end : STRIPE_MAX_ROWS;
		if (step == STEP_FOUND)
			return &reader->part;
	}
	return NULL;
}

void
table_reader_recover(TableReader *reader)
{
	Segment *segment = &reader->segment;
	uint32 first = row_in_segment(reader->part.first_row);
	uint32 count = reader->part.row_count;
	Layout layout = {.attribute_count = reader->part.attribute_count};

	stored_stripe_check(&reader->stripe, false);
	stored_stripe_layout(&reader->stripe, &layout);
	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		segment_read(&reader->store, reader->segment_number, segment);
		segment->layout = layout;

		const Piece *piece = segment_piece_at(segment, first);

		/* Otherwise the rows have become part of a larger stripe. */
		bool is_same_range = piece != NULL && piece->kind == PIECE_STRIPE &&
							 piece->first == first && piece->count == count;

		if (is_same_range ? stored_stripe_open(&reader->stripe, piece)
						  : build_stripe(reader, &no_tail, first, first + count))
			return;
	}
}

/* Reading ahead */

uint64
table_reader_waits(const TableReader *reader)
{
	return reader->stripe.waits;
}

void
table_reader_trace(TableReader *reader)
{
	prepare_stripe(reader);
	stored_stripe_start_trace(&reader->stripe);
}

StoredStripe *
table_reader_stripe(TableReader *reader)
{
	return &reader->stripe;
}

void
table_reader_prefetch_headers(TableReader *reader, uint32 segment)
{
	const Piece *pieces = reader->segment.pieces;

	segment_read(&reader->store, segment, &reader->segment);
	for (const Piece *piece = pieces; piece < pieces + reader->segment.head.piece_count; piece++)
		if (piece->kind == PIECE_STRIPE)
			PrefetchBuffer(reader->store.table, MAIN_FORKNUM, piece->pages.block);
}
