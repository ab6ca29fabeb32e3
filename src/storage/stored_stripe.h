/*
 * stored_stripe.h - a piece's stripe on its pages, and who wrote its rows.
 */
#pragma once

#include "core/column/stripe_reader.h"
#include "storage/layout.h"
#include "storage/store.h"
#include "storage/visibility.h"

#define WRITER_COLUMNS 2

/* Must stay in place while it is open. */
typedef struct StoredStripe
{
	Store *store;
	Piece piece;
	StripeReader *reader;
	bool is_stale;
	uint64 bytes_read; /* out of pages, over all stripes */

	/* While set, a read of a page that is not in shared buffers asks for it, and fails. */
	bool only_prefetches;

	/* Kept from the first page on that was not in shared buffers. */
	uint64 waits;  /* for the disk, over all stripes */
	uint64 *trace; /* the offsets of the first reads of this stripe */
	uint32 trace_count;
} StoredStripe;

/* The reader is made in the current memory context. */
void stored_stripe_init(StoredStripe *stripe, Store *store);

void stored_stripe_start_trace(StoredStripe *stripe);

/* Here and below, false means that the pages were reused: read the segment again. */
bool stored_stripe_open(StoredStripe *stripe, const Piece *piece);

/* For a stripe that is in memory, so that no call fails as stale. */
void stored_stripe_open_bytes(StoredStripe *stripe, const Piece *piece, ByteSpan bytes);

/* Copies all of it into the arena, checks its checksum and opens the copy. */
bool stored_stripe_load(StoredStripe *stripe, const Piece *piece, Arena *arena);

/* Passes on the result of a call on the reader, but raises an error for damage. */
bool stored_stripe_check(StoredStripe *stripe, bool succeeded);

/* Sets the kinds only. */
void stored_stripe_layout(const StoredStripe *stripe, Layout *layout);

/* A hole's xid is NO_XID. */
bool stored_stripe_writers(StoredStripe *stripe, RowList rows, Arena *arena, Writer *writers);

/* Makes `rows` the set of all but the holes. */
bool stored_stripe_present_rows(StoredStripe *stripe, RowSet *rows);

/* Removes the rows whose insertion the viewer does not see. There must be writer columns. */
bool stored_stripe_keep_inserted(StoredStripe *stripe, Viewer *viewer, Arena *arena, RowSet *rows);

uint32 stripe_checksum(ByteSpan bytes);

/* Fills the pages that have been allocated for the piece. */
void stripe_write_pages(Store *store, const Piece *piece, ByteSpan bytes);
