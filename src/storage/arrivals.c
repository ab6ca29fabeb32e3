/*
 * arrivals.c - why a bookmark misses nothing.
 *
 * Numbers are issued in order, and only the last ones are ever taken back. So every number below a
 * visible row already has its writer, if it will ever have one, and that writer's transaction id
 * is older than the next one to be assigned. A gap is searched again until a snapshot has seen
 * the end of all those transactions.
 */
#include "postgres.h"

#include "access/transam.h"
#include "miscadmin.h"

#include "storage/arrivals.h"
#include "storage/segment.h"
#include "storage/table_reader.h"
#include "storage/visibility.h"

typedef struct Search
{
	Store store;
	TableReader *reader;
	uint32 segment_count;
	uint64 ended_below; /* the snapshot sees the end of all older transactions */
	uint64 next_xid;
	int64 budget;
	List *gaps;
} Search;

static Search
begin_search(Relation table, Snapshot snapshot, int64 budget)
{
	Search search = {.store = store_of(table),
					 .reader = table_reader_begin(table, snapshot),
					 .ended_below = xid_widen(snapshot->xmin),
					 .next_xid = U64FromFullTransactionId(ReadNextFullTransactionId()),
					 .budget = budget};

	search.segment_count = store_segment_count(&search.store);
	return search;
}

static List *
add_range(List *ranges, RowRange range)
{
	return lappend(ranges, memcpy(palloc(sizeof(range)), &range, sizeof(range)));
}

static void
add_gap(Search *search, RowRange gap)
{
	if (gap.first < gap.end && gap.writers_below > search->ended_below)
		search->gaps = add_range(search->gaps, gap);
}

/* Moves the start of `rest` past the part's visible rows in it, and notes the gaps on the way. */
static void
pass_part(Search *search, const Part *part, RowRange *rest)
{
	uint64 end = Min(part->first_row + part->row_count, rest->end);
	uint64 run = part->visible != NULL ? 1 : end - part->first_row;

	for (uint64 row = part->first_row; row < end; row += run)
	{
		if (part->visible != NULL && !rowset_has(part->visible, row - part->first_row))
			continue;
		add_gap(search, (RowRange){rest->first, row, rest->writers_below});
		rest->first = row + run;
		search->budget -= (int64) run;
	}
}

/* Returns false if the budget ran out before the end. */
static bool
pass_rows(Search *search, RowRange *rest)
{
	uint64 end = Min(rest->end, row_number(search->segment_count, 0));

	for (uint64 row = rest->first; row < end; row = row_number(row_segment(row) + 1, 0))
	{
		table_reader_seek_row(search->reader, row);
		for (const Part *part; rest->first < end &&
							   (part = table_reader_next_part(search->reader)) != NULL &&
							   part->first_row < end;)
		{
			if (search->budget <= 0)
				return false;
			pass_part(search, part, rest);
		}
	}
	return true;
}

List *
bookmark_advance(Relation table, Snapshot snapshot, Bookmark *bookmark, int64 *budget)
{
	Search search = begin_search(table, snapshot, *budget);
	RowRange future = {bookmark->next, PG_UINT64_MAX, search.next_xid};
	List *found = NIL;
	ListCell *cell;

	foreach (cell, add_range(bookmark->gaps, future))
	{
		const RowRange *wanted = lfirst(cell);
		RowRange rest = *wanted;
		bool is_searched = pass_rows(&search, &rest);

		if (rest.first > wanted->first)
			found = add_range(found, (RowRange){wanted->first, rest.first});
		if (wanted->end == future.end)
			bookmark->next = rest.first;
		else if (is_searched)
			add_gap(&search, rest);
		else
			search.gaps = add_range(search.gaps, rest);
	}
	bookmark->gaps = search.gaps;
	*budget = search.budget;
	table_reader_end(search.reader);
	return found;
}

static bool
has_only_ended_writers(Search *search, uint32 number)
{
	Segment segment;

	segment_read(&search->store, number, &segment);
	for (int i = 0; i < segment.head.piece_count; i++)
		if (segment.pieces[i].newest_xid >= search->ended_below)
			return false;
	return segment.head.tail_count == 0;
}

/* The last segment with a visible row, or 0. */
static uint32
last_visible_segment(Search *search)
{
	for (uint32 number = search->segment_count; number-- > 1;)
	{
		table_reader_seek(search->reader, number);
		if (table_reader_next_part(search->reader) != NULL)
			return number;
	}
	return 0;
}

Bookmark
bookmark_at_end(Relation table, Snapshot snapshot)
{
	Search search = begin_search(table, snapshot, PG_INT64_MAX);
	uint32 last = last_visible_segment(&search);

	for (uint32 number = 0; number < last; number++)
	{
		RowRange rest = {row_number(number, 0), row_number(number + 1, 0), search.next_xid};

		CHECK_FOR_INTERRUPTS();
		if (has_only_ended_writers(&search, number))
			continue;
		pass_rows(&search, &rest);
		add_gap(&search, rest);
	}

	RowRange future = {row_number(last, 0), PG_UINT64_MAX, search.next_xid};

	pass_rows(&search, &future);
	table_reader_end(search.reader);
	return (Bookmark){future.first, search.gaps};
}

uint64
table_next_row(Relation table)
{
	Store store = store_of(table);
	uint32 count = store_segment_count(&store);
	Segment segment;

	if (count == 0)
		return 0;
	segment_read(&store, count - 1, &segment);
	return row_number(count - 1, 0) + segment.head.next_row;
}

bool
bookmark_is_within(Relation table, const Bookmark *bookmark)
{
	Store store = store_of(table);
	uint64 last = bookmark->next - 1;
	Segment segment;

	if (bookmark->next == 0)
		return true;
	if (last >= row_number(store_segment_count(&store), 0))
		return false;
	segment_read(&store, row_segment(last), &segment);
	return segment.head.is_closed || row_in_segment(last) < segment.head.next_row;
}

List *
newest_rows(Relation table, Snapshot snapshot, int64 *budget)
{
	Search search = begin_search(table, snapshot, *budget);
	uint64 end = row_number(search.segment_count, 0);
	uint64 first = end;

	while (first > 0 && search.budget > 0)
	{
		first -= STRIPE_MAX_ROWS;
		table_reader_seek_row(search.reader, first);
		for (const Part *part; (part = table_reader_next_part(search.reader)) != NULL;)
			search.budget -= part->visible != NULL ? rowset_count(part->visible) : part->row_count;
	}
	*budget = search.budget;
	table_reader_end(search.reader);
	return first < end ? add_range(NIL, (RowRange){first, end}) : NIL;
}
