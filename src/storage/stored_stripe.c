#include "postgres.h"

#include "executor/instrument.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/base/hash.h"
#include "pg/allocator.h"
#include "storage/stored_stripe.h"

#define WRITERS_AT_ONCE 1024
#define TRACE_LENGTH 1024

/* A page from the system's cache takes a few, and one from the quickest disk more than this. */
#define WAIT_MICROSECONDS 25

void
stored_stripe_init(StoredStripe *stripe, Store *store)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);

	*stripe = (StoredStripe){.store = store, .reader = stripe_reader_create(&allocator)};
}

void
stored_stripe_start_trace(StoredStripe *stripe)
{
	if (stripe->trace == NULL)
		stripe->trace = MemoryContextAlloc(GetMemoryChunkContext(stripe->reader),
										   sizeof(uint64) * TRACE_LENGTH);
}

static bool
open_page_at(StoredStripe *stripe, uint64 offset, PageView *view)
{
	PageRef pages = stripe->piece.pages;
	int64 misses = pgBufferUsage.shared_blks_read;
	bool is_traced = stripe->trace != NULL;
	instr_time start = {0};
	instr_time time;

	if (is_traced)
	{
		if (stripe->trace_count < TRACE_LENGTH)
			stripe->trace[stripe->trace_count++] = offset;
		INSTR_TIME_SET_CURRENT(start);
	}
	stripe->is_stale = !page_open(stripe->store, pages.block + offset / PAGE_CAPACITY, PAGE_STRIPE,
								  pages.stamp, view);
	if (pgBufferUsage.shared_blks_read != misses && is_traced)
	{
		INSTR_TIME_SET_CURRENT(time);
		INSTR_TIME_SUBTRACT(time, start);
		stripe->waits += INSTR_TIME_GET_MICROSEC(time) >= WAIT_MICROSECONDS;
	}
	else if (pgBufferUsage.shared_blks_read != misses)
		stored_stripe_start_trace(stripe);
	return !stripe->is_stale;
}

/* True if all the pages are in shared buffers. */
static bool
prefetch_pages(const StoredStripe *stripe, uint64 offset, size_t size)
{
	bool has_all = true;

	for (uint64 page = offset / PAGE_CAPACITY; page * PAGE_CAPACITY < offset + size; page++)
		has_all &= BufferIsValid(
			PrefetchBuffer(stripe->store->table, MAIN_FORKNUM, stripe->piece.pages.block + page)
				.recent_buffer);
	return has_all;
}

static bool
read_pages(void *context, uint64_t offset, size_t size, uint8_t *into)
{
	StoredStripe *stripe = context;

	if (stripe->only_prefetches && !prefetch_pages(stripe, offset, size))
		return false;
	stripe->bytes_read += size;
	while (size > 0 && !stripe->is_stale)
	{
		size_t skip = offset % PAGE_CAPACITY;
		size_t length = Min(size, PAGE_CAPACITY - skip);
		PageView view;

		if (!open_page_at(stripe, offset, &view))
			break;
		memcpy(into, (char *) page_contents(view.page) + skip, length);
		page_close(&view);
		into += length;
		offset += length;
		size -= length;
	}
	return !stripe->is_stale;
}

static bool
gather_from_pages(void *context, uint64_t offset, const uint32_t *at, uint32_t count, uint8_t *into)
{
	StoredStripe *stripe = context;

	for (uint32 i = 0; i < count && !stripe->is_stale;)
	{
		uint64 page = (offset + at[i]) / PAGE_CAPACITY;
		uint64 start = page * PAGE_CAPACITY;
		uint64 last = start + PAGE_CAPACITY - sizeof(uint64);
		PageView view;

		if (offset + at[i] > last)
		{
			read_pages(stripe, offset + at[i], sizeof(uint64), into + at[i]);
			i++;
			continue;
		}
		if (!open_page_at(stripe, start, &view))
			break;
		for (; i < count && offset + at[i] <= last; i++, stripe->bytes_read += sizeof(uint64))
			memcpy(into + at[i], (char *) page_contents(view.page) + (offset + at[i] - start),
				   sizeof(uint64));
		page_close(&view);
	}
	return !stripe->is_stale;
}

static void __attribute__((noreturn)) stripe_damaged(const StoredStripe *stripe, const char *fault)
{
	store_damaged(stripe->store, stripe->piece.pages.block,
				  psprintf("in the stripe that starts there, %s", fault));
}

bool
stored_stripe_check(StoredStripe *stripe, bool succeeded)
{
	if (!succeeded && !stripe->is_stale)
	{
		const char *fault = stripe_fault(stripe->reader);

		stripe_damaged(stripe, fault != NULL ? fault : "a read failed");
	}
	return succeeded;
}

static uint32
xid_column(const StoredStripe *stripe)
{
	return stripe->piece.attribute_count;
}

static uint32
cid_column(const StoredStripe *stripe)
{
	return stripe->piece.attribute_count + 1;
}

static bool
check_opened(StoredStripe *stripe, bool opened)
{
	const Piece *piece = &stripe->piece;
	const StripeReader *reader = stripe->reader;
	uint32 column_count = piece->attribute_count + (piece->has_writer_columns ? WRITER_COLUMNS : 0);

	if (!stored_stripe_check(stripe, opened))
		return false;
	if (stripe_row_count(reader) != piece->count || stripe_column_count(reader) != column_count)
		stripe_damaged(stripe, "the numbers of rows and columns differ from the directory's");
	for (uint32 column = piece->attribute_count; column < column_count; column++)
	{
		if (stripe_column(reader, column)->kind != VALUE_INTEGER)
			stripe_damaged(stripe, "the writers are not numbers");
	}
	return true;
}

bool
stored_stripe_open(StoredStripe *stripe, const Piece *piece)
{
	StripeSource source = {read_pages, stripe, piece->size, PAGE_CAPACITY,
						   .gather = gather_from_pages};

	stripe->piece = *piece;
	stripe->is_stale = false;
	stripe->trace_count = 0;
	return check_opened(stripe, stripe_open(stripe->reader, &source));
}

void
stored_stripe_open_bytes(StoredStripe *stripe, const Piece *piece, ByteSpan bytes)
{
	stripe->piece = *piece;
	stripe->is_stale = false;
	stripe->trace_count = 0;
	check_opened(stripe, stripe_open_bytes(stripe->reader, bytes));
}

bool
stored_stripe_load(StoredStripe *stripe, const Piece *piece, Arena *arena)
{
	/* Opening it first shows that the size is plausible. */
	if (!stored_stripe_open(stripe, piece))
		return false;

	uint8 last_byte;

	if (!read_pages(stripe, piece->size - 1, 1, &last_byte))
		return false;

	uint8 *bytes = arena_alloc(arena, piece->size);

	if (!read_pages(stripe, 0, piece->size, bytes))
		return false;
	if (stripe_checksum(span_of(bytes, piece->size)) != piece->checksum)
		stripe_damaged(stripe, "the checksum is wrong");
	stored_stripe_open_bytes(stripe, piece, span_of(bytes, piece->size));
	return true;
}

void
stored_stripe_layout(const StoredStripe *stripe, Layout *layout)
{
	for (uint32 column = 0; column < stripe->piece.attribute_count; column++)
		layout->kinds[column] = stripe_column(stripe->reader, column)->kind;
}

bool
stored_stripe_writers(StoredStripe *stripe, RowList rows, Arena *arena, Writer *writers)
{
	if (!stripe->piece.has_writer_columns)
	{
		for (uint32 i = 0; i < rows.count; i++)
			writers[i] = (Writer){stripe->piece.newest_xid, stripe->piece.cid};
		return true;
	}

	Cell *xids = ARENA_ARRAY(arena, Cell, rows.count);
	Cell *cids = ARENA_ARRAY(arena, Cell, rows.count);
	bool *holes = ARENA_ARRAY(arena, bool, rows.count);

	if (!stored_stripe_check(
			stripe,
			stripe_read_values(stripe->reader, xid_column(stripe), rows, arena, xids, holes) &&
				stripe_read_values(stripe->reader, cid_column(stripe), rows, arena, cids, holes)))
		return false;
	for (uint32 i = 0; i < rows.count; i++)
		writers[i] = (Writer){holes[i] ? NO_XID : xids[i], (CommandId) cids[i]};
	return true;
}

bool
stored_stripe_present_rows(StoredStripe *stripe, RowSet *rows)
{
	rowset_init_full(rows, stripe->piece.count);
	if (stripe->piece.hole_count == 0 || !stripe->piece.has_writer_columns)
		return true;
	return stored_stripe_check(stripe, stripe_keep_range(stripe->reader, cid_column(stripe),
														 (KeyRange){0, PG_UINT32_MAX}, rows));
}

/*
 * A few large transactions wrote many stripes, and asking about each spares asking about each row.
 */
static bool
sees_all_writers(StoredStripe *stripe, Viewer *viewer, Arena *arena)
{
	const ColumnInfo *xids = stripe_column(stripe->reader, xid_column(stripe));
	CommandId last_cid = (CommandId) stripe_column(stripe->reader, cid_column(stripe))->range.max;

	if (xids->encoding != ENCODING_DICTIONARY ||
		(viewer->snapshot != NULL && viewer->snapshot->snapshot_type != SNAPSHOT_MVCC))
		return false;

	Cell *entries = ARENA_ARRAY(arena, Cell, xids->entry_count);
	bool *holes = ARENA_ARRAY(arena, bool, xids->entry_count);

	/* A failure shows again when the rows are read. */
	if (!stripe_read_entries(stripe->reader, xid_column(stripe),
							 (RowList){.count = xids->entry_count}, arena, entries, holes))
		return false;
	for (uint32 i = 0; i < xids->entry_count; i++)
	{
		if (!holes[i] && !viewer_sees_insert(viewer, (Writer){entries[i], last_cid},
											 entries[i] < stripe->piece.unresolved_xid))
			return false;
	}
	return true;
}

bool
stored_stripe_keep_inserted(StoredStripe *stripe, Viewer *viewer, Arena *arena, RowSet *rows)
{
	uint64 unresolved = stripe->piece.unresolved_xid;
	uint64 doubtful_from = Min(unresolved, viewer->settled_below);

	if (stripe->piece.newest_xid < doubtful_from || sees_all_writers(stripe, viewer, arena))
		return true;

	RowSet doubtful;
	uint32 buffer[WRITERS_AT_ONCE + ROWLIST_SLACK];
	Writer writers[WRITERS_AT_ONCE];
	uint32 cursor = 0;
	RowList list;

	rowset_copy(&doubtful, rows);
	if (!stored_stripe_check(
			stripe, stripe_keep_range(stripe->reader, xid_column(stripe),
									  (KeyRange){(int64) doubtful_from, PG_INT64_MAX}, &doubtful)))
		return false;
	while ((list = rowset_next_list(&doubtful, &cursor, WRITERS_AT_ONCE, buffer)).count > 0)
	{
		if (!stored_stripe_writers(stripe, list, arena, writers))
			return false;
		for (uint32 i = 0; i < list.count; i++)
		{
			if (!viewer_sees_insert(viewer, writers[i], writers[i].xid < unresolved))
				rowset_remove(rows, rowlist_at(list, i));
		}
	}
	return true;
}

uint32
stripe_checksum(ByteSpan bytes)
{
	return (uint32) hash_span(bytes);
}

void
stripe_write_pages(Store *store, const Piece *piece, ByteSpan bytes)
{
	PageTrailer trailer = {.stamp = piece->pages.stamp, .kind = PAGE_STRIPE};
	Extent extent = piece_extent(piece);

	for (uint32 i = 0; i < extent.count; i++)
	{
		size_t offset = i * PAGE_CAPACITY;

		CHECK_FOR_INTERRUPTS();

		/* In steps, since others wait for the extension lock, perhaps with the store locked. */
		if (i % 128 == 0)
			store_extend(store, extent.first + Min(i + 128, extent.count));
		store_write_page(store, extent.first + i, trailer,
						 span_of(bytes.data + offset, Min(bytes.size - offset, PAGE_CAPACITY)));
	}
}
