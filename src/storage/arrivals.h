/*
 * arrivals.h - follows a table: finds each row once, in the first snapshot that sees it.
 *
 * A bookmark lists the row numbers that have not been found yet and may still get a row. It holds
 * nothing on the server, and sealing and VACUUM keep row numbers, so it can be of any age.
 */
#pragma once

#include "postgres.h"

#include "nodes/pg_list.h"
#include "utils/rel.h"
#include "utils/snapshot.h"

typedef struct RowRange
{
	uint64 first;
	uint64 end;
	uint64 writers_below; /* of a gap: only older transactions can fill it */
} RowRange;

typedef struct Bookmark
{
	uint64 next; /* no row from here on has been found */
	List *gaps;  /* RowRanges before it, ascending */
} Bookmark;

/* One for which all rows that the snapshot sees have been found. */
Bookmark bookmark_at_end(Relation table, Snapshot snapshot);

/* No row has this number or a higher one yet. */
uint64 table_next_row(Relation table);

/* False if the table has lost rows that were found, as after a failover to an older standby. */
bool bookmark_is_within(Relation table, const Bookmark *bookmark);

/*
 * These return ascending RowRanges, of which the rows that the snapshot sees are meant, and take
 * the number of those off the budget. They stop soon after it is spent.
 */
List *bookmark_advance(Relation table, Snapshot snapshot, Bookmark *bookmark, int64 *budget);
List *newest_rows(Relation table, Snapshot snapshot, int64 *budget);
