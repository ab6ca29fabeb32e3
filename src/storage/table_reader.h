/*
 * table_reader.h - a table as scans see it: segments, each made of parts that read as stripes.
 *
 * Segment s owns the row numbers from s * STRIPE_MAX_ROWS on. A settled segment is one part, its
 * stripe. Any other has a few: smaller stripes, and the rows of its tail, of which the reader
 * builds a stripe in memory, so that callers know a single format.
 */
#pragma once

#include "postgres.h"

#include "storage/itemptr.h"
#include "utils/rel.h"
#include "utils/snapshot.h"

#include "storage/row_bounds.h"
#include "storage/stored_stripe.h"

typedef struct SegmentSummary
{
	uint32 number;
	uint32 row_count; /* an estimate, which counts rows that no snapshot sees */

	/* Every value of this attribute lies in the range. It is 0 when the directory cannot say. */
	AttrNumber time_attribute;
	bool time_has_nulls;
	KeyRange time_range;
} SegmentSummary;

/* A promise that the caller wants only rows with this attribute, not null, in this range. */
typedef struct ScanWindow
{
	AttrNumber attribute;
	KeyRange range;
} ScanWindow;

typedef struct SegmentList
{
	SegmentSummary *segments; /* by ascending number, in the current memory context */
	uint32 count;
	uint32 skipped_segments; /* that the windows ruled out */
	uint64 skipped_rows;
} SegmentList;

typedef struct Part
{
	uint64 first_row;
	uint32 row_count;

	/* Attributes past this count were added later, and read as getmissingattr says. */
	int attribute_count;

	StripeReader *stripe;  /* open */
	const RowSet *visible; /* NULL when the snapshot sees every row */
} Part;

typedef struct TableReader TableReader;

/*
 * The reader lives in the current memory context and holds no pin or lock between calls. With a
 * snapshot, it first writes out the rows that this backend has buffered for the table, and takes
 * the predicate locks. Without one it has no side effects and shows the stripes but not the
 * tail, with all rows that have not aborted, which serves estimates.
 */
TableReader *table_reader_begin(Relation table, Snapshot snapshot);
void table_reader_end(TableReader *reader);

/* From now on it lists and shows only these rows. It keeps the pointer. */
void table_reader_restrict(TableReader *reader, const RowBounds *rows);

/* Lists at least the segments that have visible rows inside all the windows. */
SegmentList table_reader_segments(TableReader *reader, const ScanWindow *windows, int window_count);

/* Moves to any segment; table_reader_next_part then returns its parts in order, and then NULL. */
void table_reader_seek(TableReader *reader, uint32 segment);

/* The same, but the parts show no row before this one. */
void table_reader_seek_row(TableReader *reader, uint64 row);

/* Parts without visible rows are left out. A part is valid until the next seek or next_part. */
const Part *table_reader_next_part(TableReader *reader);

/*
 * Call this when a call on the current part's stripe has failed. If the stripe is damaged, it
 * raises an error. If it has been merged or vacuumed, the part now reads the new one: its visible
 * rows have the same positions and values, but encodings and codes may differ. Then try again.
 */
void table_reader_recover(TableReader *reader);

/* For reading ahead. */

/* How often it has waited for the disk. */
uint64 table_reader_waits(const TableReader *reader);

/* Makes the stripes keep a trace even if all their pages are in shared buffers. */
void table_reader_trace(TableReader *reader);

/* That of the current part. */
StoredStripe *table_reader_stripe(TableReader *reader);

/* Asks the system for the first page of each stripe. It ends the current part. */
void table_reader_prefetch_headers(TableReader *reader, uint32 segment);

/* Counts the stored rows, whoever may see them. */
uint64 table_row_estimate(Relation table);

#define TID_ROW_BITS 8

static inline void
row_number_to_tid(uint64 row, ItemPointer tid)
{
	ItemPointerSet(tid, (BlockNumber) (row >> TID_ROW_BITS),
				   (OffsetNumber) ((row & ((1 << TID_ROW_BITS) - 1)) + 1));
}

/* Returns false for a TID that no row can have. */
static inline bool
tid_to_row_number(ItemPointer tid, uint64 *row)
{
	uint32 index = ItemPointerGetOffsetNumberNoCheck(tid) - 1U;

	*row = ((uint64) ItemPointerGetBlockNumberNoCheck(tid) << TID_ROW_BITS) + index;
	return index < (1 << TID_ROW_BITS);
}
