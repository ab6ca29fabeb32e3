/*
 * progress.h - which of the source's rows a view's states cover, as a snapshot sees it.
 *
 * The first column of the table of states says what part of it a row belongs to. The summary's
 * part is a hash of all that row numbers and the triggers' work depend on. After a restore or a
 * rewrite it is another, so the old summary and bookmark are simply not found.
 */
#pragma once

#include "query/views/links.h"

#include "datatype/timestamp.h"

#include "storage/arrivals.h"

#define PART_EXPIRED 0     /* the states of the rows that retention has dropped */
#define PART_STALE_GROUP 1 /* keys for which the summary has rows that were deleted since */
#define PART_ALL_STALE 2
#define FIRST_SUMMARY_PART 3

#define MOST_PATIENCE 256

/* The columns before the keys. */
#define STATES_PART_COLUMN 1
#define STATES_BOOKMARK_COLUMN 2

typedef struct Progress
{
	/* Of the expired rows and those before the bookmark, which is the row of part -summary. */
	int64 summary; /* 0 if there can be none */

	bool has_bookmark;
	bool has_stale_groups;
	bool is_all_stale;

	Bookmark bookmark;
	TimestampTz advanced_at;
	int patience;          /* writers let so many times the usual rows or seconds pass */
	ItemPointerData place; /* of the bookmark's row, which every change of the states updates */
} Progress;

/* Needs no privileges, and does not read view->view. */
Progress progress_read(const View *view, Snapshot snapshot);

static inline bool
progress_is_usable(const Progress *progress)
{
	return progress->has_bookmark && !progress->has_stale_groups && !progress->is_all_stale;
}

/* The RowRanges that the bookmark has not covered. */
List *progress_new_rows(const Progress *progress);

/* The value of the bookmark's column. */
Datum progress_pack(const Progress *progress);

void check_source_can_be_summarized(Relation source);
