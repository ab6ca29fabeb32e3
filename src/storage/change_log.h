/*
 * change_log.h - a segment's log of deletes, updates and row locks.
 *
 * A backend keeps copies of the logs that it has read, and catches up with their ends.
 */
#pragma once

#include "storage/store.h"

/* Valid until the next change_log_read. */
typedef struct ChangeLog ChangeLog;

/* Returns NULL if the log has been replaced: read the directory entry again. */
ChangeLog *change_log_read(Store *store, PageRef head);

/* Reads the segment's present log, which may be empty, and its directory entry. */
ChangeLog *change_log_of(Store *store, uint32 segment, DirectoryEntry *entry);

const Change *change_log_changes(const ChangeLog *log, uint32 *count);
const BlockNumber *change_log_blocks(const ChangeLog *log, uint32 *count);

/* Returns the changes of a row of the segment, newest first, then NULL. *cursor starts as 0. */
const Change *change_log_next(ChangeLog *log, uint32 row, uint32 *cursor);

static inline void
change_add_rows(const Change *change, RowSet *rows)
{
	rowset_add_range(rows, change->first, change->first + change->count);
}

/* The rest needs the store's lock. */

/* For one change or more. Commits. */
void change_log_append(Store *store, uint32 segment, const Change *changes, uint32 count);

/* Drops the changes that are not needed. Also needs the seal lock. Commits. */
typedef bool (*ChangeFilter)(const Change *change, const void *context);
void change_log_compact(Store *store, uint32 segment, ChangeFilter is_needed, const void *context);
