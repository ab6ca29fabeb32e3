#include "query/policies/drop.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "am/bulk_delete.h"
#include "core/time/datetime.h"
#include "pg/statements.h"
#include "query/views/views.h"
#include "storage/directory.h"
#include "storage/visibility.h"

/* A stripe with times in the future loses its old rows once they are this share of it. */
#define OLD_PERCENT 90

/* One table's part in a Dropping. */
typedef struct Victim
{
	Dropping *dropping;
	Relation table;
	TableReader *reader;
	AttrNumber column; /* 0 if nothing goes by age */
	KeyRange old;      /* in the column's own unit */
	int64 now;
	Bitmapset *cut; /* the segments that have lost rows, which the snapshot still sees */
	List *dropped;  /* RowRanges */
} Victim;

typedef struct Candidate
{
	Victim *victim;
	uint32 segment;
	int64 newest; /* for the cap, as a timestamp */
	int64 bytes;
	bool is_whole; /* it goes whatever its times */
	int64 dropped_rows;
	List *dropped;
} Candidate;

/* A value below the result is wholly before the time. */
static int64
in_unit_of(Oid type, TimestampTz time)
{
	if (type == DATEOID)
		return time / USECS_PER_DAY - (time % USECS_PER_DAY < 0);
	return type == TIMESTAMPOID || type == TIMESTAMPTZOID ? time : datetime_clamp_timestamp(time);
}

static Victim *
begin_victim(Dropping *dropping, Relation table)
{
	Victim *victim = palloc(sizeof(Victim));
	Oid id = RelationGetRelid(table);
	AttrNumber column = dropping->column != NULL ? get_attnum(id, dropping->column) : 0;

	*victim = (Victim){dropping, table, table_reader_begin(table, dropping->snapshot)};
	if (column > 0 && dropping->before != DT_NOBEGIN && type_is_time(get_atttype(id, column)))
	{
		Oid type = getBaseType(get_atttype(id, column));

		victim->column = column;
		victim->old = (KeyRange){PG_INT64_MIN, in_unit_of(type, dropping->before) - 1};
		victim->now = in_unit_of(type, GetCurrentTimestamp());
	}
	return victim;
}

static SegmentList
segments_with_old_rows(const Victim *victim)
{
	if (victim->column == 0)
		return (SegmentList){0};
	return table_reader_segments(victim->reader, &(ScanWindow){victim->column, victim->old}, 1);
}

static void
find_visible_rows(const Part *part, RowSet *rows)
{
	if (part->visible != NULL)
		rowset_copy(rows, part->visible);
	else
		rowset_init_full(rows, part->row_count);
}

static uint32
count_visible_rows(const Part *part)
{
	return part->visible != NULL ? rowset_count(part->visible) : part->row_count;
}

/* NULL if the part has no old row. */
static const KeyRange *
times_if_any_old(const Victim *victim, const Part *part)
{
	if (victim->column > part->attribute_count)
		return NULL;

	const ColumnInfo *times = stripe_column(part->stripe, victim->column - 1);

	return times->null_count < part->row_count && times->range.min <= victim->old.max
			   ? &times->range
			   : NULL;
}

static uint32
find_old_rows(const Victim *victim, const Part *part, RowSet *rows)
{
	find_visible_rows(part, rows);
	while (!stripe_keep_range(part->stripe, victim->column - 1, victim->old, rows))
	{
		table_reader_recover(victim->reader);
		find_visible_rows(part, rows);
	}
	return rowset_count(rows);
}

/* Rows without a time, and a few from a wrong clock, stay but do not hold the others back. */
static bool
choose_by_age(const Victim *victim, const Part *part, RowSet *rows)
{
	const KeyRange *times = times_if_any_old(victim, part);

	if (times == NULL)
		return false;
	if (times->max <= victim->old.max)
		return find_old_rows(victim, part, rows) > 0;
	return times->max > victim->now &&
		   find_old_rows(victim, part, rows) * 100 >= count_visible_rows(part) * OLD_PERCENT;
}

static void
drop_rows(Candidate *candidate, const Part *part, const RowSet *rows)
{
	const Victim *victim = candidate->victim;

	views_lock(victim->table);

	List *ranges = bulk_delete(victim->table, part, rows);
	ListCell *cell;

	if (ranges == NIL)
		return;
	bulk_delete_apply_keys(victim->table, ranges);
	foreach (cell, ranges)
	{
		const RowRange *range = lfirst(cell);

		candidate->dropped_rows += (int64) (range->end - range->first);
	}
	candidate->dropped = list_concat(candidate->dropped, ranges);
}

static void
drop_from_segment(void *argument)
{
	Candidate *candidate = argument;
	Victim *victim = candidate->victim;
	const Part *part;
	RowSet rows;

	table_reader_seek(victim->reader, candidate->segment);
	while ((part = table_reader_next_part(victim->reader)) != NULL)
	{
		if (candidate->is_whole)
			find_visible_rows(part, &rows);
		else if (!choose_by_age(victim, part, &rows))
			continue;
		if (victim->dropping->budget == 0)
			victim->dropping->is_over_budget = true;
		else
			drop_rows(candidate, part, &rows);
	}
}

static void
drop_candidate(Candidate *candidate)
{
	Dropping *dropping = candidate->victim->dropping;
	ErrorData *error = NULL;

	if (dropping->keeps_referenced && table_is_referenced(candidate->victim->table))
		error = attempt(drop_from_segment, candidate);
	else
		drop_from_segment(candidate);

	if (error != NULL && error->sqlerrcode != ERRCODE_FOREIGN_KEY_VIOLATION &&
		error->sqlerrcode != ERRCODE_LOCK_NOT_AVAILABLE)
		ReThrowError(error);
	if (error != NULL)
		dropping->kept_for_keys++;
	else if (candidate->dropped_rows > 0)
	{
		dropping->dropped_rows += candidate->dropped_rows;
		dropping->budget--;
		candidate->victim->dropped = list_concat(candidate->victim->dropped, candidate->dropped);
		candidate->victim->cut = bms_add_member(candidate->victim->cut, (int) candidate->segment);
	}
}

static void
drop_by_age(Victim *victim)
{
	SegmentList list = segments_with_old_rows(victim);

	for (uint32 i = 0; i < list.count && !victim->dropping->is_over_budget; i++)
		drop_candidate(&(Candidate){victim, list.segments[i].number});
}

/* Rows that are deleted, or may yet be rolled back, must not push others out. */
static int64
visible_bytes(const Victim *victim, Store *store, uint32 segment)
{
	DirectoryEntry entry;
	const Piece *piece = &entry.only_piece;
	const Part *part;
	uint64 bytes = 0;

	if (bms_is_member((int) segment, victim->cut))
		return 0;
	directory_read(store, segment, &entry);
	if (entry.segment_page.stamp == 0 && entry.log.stamp == 0)
	{
		if (piece->kind != PIECE_STRIPE || piece->unresolved_xid == NO_XID)
			return (int64) piece->size;
		if (!piece->has_writer_columns)
		{
			XactState state = xact_state(piece->newest_xid);

			return state == XACT_COMMITTED || state == XACT_OURS ? (int64) piece->size : 0;
		}
	}

	table_reader_seek(victim->reader, segment);
	while ((part = table_reader_next_part(victim->reader)) != NULL)
	{
		uint64 size = 0;

		for (uint32 i = 0; i < stripe_column_count(part->stripe); i++)
			size += stripe_column(part->stripe, i)->stored_bytes;
		bytes += size * count_visible_rows(part) / part->row_count;
	}
	return (int64) bytes;
}

/* The directory knows the times of one column. Where it cannot say, rows go as they came. */
static TimestampTz
newest_time(const Victim *victim, const SegmentSummary *summary, TimestampTz previous)
{
	const char *name = victim->dropping->column;
	TimestampTz now = GetCurrentTransactionStartTimestamp();
	TupleDesc descriptor = RelationGetDescr(victim->table);

	if (summary->time_attribute == 0 || summary->time_attribute > descriptor->natts)
		return now;

	Form_pg_attribute column = TupleDescAttr(descriptor, summary->time_attribute - 1);
	int64 newest = summary->time_range.max;

	if (column->attisdropped || (name != NULL && strcmp(name, NameStr(column->attname)) != 0))
		return now;
	if (summary->time_range.min > newest)
		return previous;
	if (column->atttypid != TIMESTAMPOID && column->atttypid != TIMESTAMPTZOID)
		newest = datetime_to_timestamp(newest);
	return newest > now ? previous : newest;
}

static List *
add_candidates(List *candidates, Victim *victim, int64 *total_bytes)
{
	SegmentList list = table_reader_segments(victim->reader, NULL, 0);
	Store store = store_of(victim->table);
	TimestampTz newest = GetCurrentTransactionStartTimestamp();

	for (const SegmentSummary *summary = list.segments; summary < list.segments + list.count;
		 summary++)
	{
		Candidate *candidate = palloc(sizeof(Candidate));

		newest = newest_time(victim, summary, newest);
		*candidate = (Candidate){victim, summary->number, newest,
								 visible_bytes(victim, &store, summary->number), true};
		*total_bytes += candidate->bytes;
		if (candidate->bytes > 0)
			candidates = lappend(candidates, candidate);
	}
	return candidates;
}

static int
compare_candidates(const ListCell *a, const ListCell *b)
{
	const Candidate *left = lfirst(a);
	const Candidate *right = lfirst(b);

	if (left->newest != right->newest)
		return left->newest < right->newest ? -1 : 1;
	return (left->segment > right->segment) - (left->segment < right->segment);
}

/* A segment that cannot go now counts as gone, or a lock on old rows would cost newer ones. */
static void
drop_by_size(Dropping *dropping, List *victims)
{
	List *candidates = NIL;
	int64 total = 0;
	ListCell *cell;

	foreach (cell, victims)
		candidates = add_candidates(candidates, lfirst(cell), &total);
	list_sort(candidates, compare_candidates);
	for (int i = 0; i < list_length(candidates) - 1 && total > dropping->max_bytes &&
					!dropping->is_over_budget;
		 i++)
	{
		Candidate *candidate = list_nth(candidates, i);

		total -= candidate->bytes;
		drop_candidate(candidate);
	}
}

void
drop_old_rows(Dropping *dropping)
{
	List *victims = NIL;
	ListCell *cell;

	foreach (cell, dropping->tables)
		victims = lappend(victims, begin_victim(dropping, lfirst(cell)));
	foreach (cell, victims)
		drop_by_age(lfirst(cell));
	if (dropping->max_bytes != NO_LIMIT && !dropping->is_over_budget)
		drop_by_size(dropping, victims);
	foreach (cell, victims)
	{
		Victim *victim = lfirst(cell);

		table_reader_end(victim->reader);
		views_keep_expired(victim->table, dropping->snapshot, victim->dropped);
	}
}

int64
count_old_rows(const Dropping *dropping, Relation table, uint32 first_segment)
{
	Victim *victim = begin_victim((Dropping *) dropping, table);
	SegmentList list = segments_with_old_rows(victim);
	const Part *part;
	int64 count = 0;
	RowSet rows;

	for (uint32 i = 0; i < list.count; i++)
	{
		if (list.segments[i].number < first_segment)
			continue;
		table_reader_seek(victim->reader, list.segments[i].number);
		while ((part = table_reader_next_part(victim->reader)) != NULL)
			count +=
				times_if_any_old(victim, part) != NULL ? find_old_rows(victim, part, &rows) : 0;
	}
	table_reader_end(victim->reader);
	return count;
}
