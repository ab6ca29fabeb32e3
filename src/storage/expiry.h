/*
 * expiry.h - deletes many rows of a segment at once, and frees their pages without a VACUUM.
 */
#pragma once

#include "storage/arrivals.h"
#include "storage/store.h"
#include "storage/visibility.h"

/*
 * Logs the delete of `rows`, which count from the row numbered `first`, as DELETE would. Returns
 * the RowRanges of those that nobody had deleted yet, or none if a running transaction has a claim
 * on any.
 */
List *expiry_delete(Store *store, uint64 first, const RowSet *rows, Writer writer);

/* Closes the open segment if it has reached either limit, so that its rows can go together. */
void expiry_close_segment(Store *store, int64 seconds, uint64 bytes);

/*
 * Purges closed segments of which most rows are deleted for every snapshot, unless somebody is
 * sealing. Returns false if it stopped at `most_segments`.
 */
bool expiry_reclaim(Store *store, int most_segments);
