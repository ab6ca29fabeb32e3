#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

#include "am/fetch.h"
#include "am/slot.h"
#include "pg/allocator.h"
#include "storage/packed_row.h"
#include "storage/speculation.h"
#include "storage/stored_stripe.h"
#include "storage/write_buffer.h"

#define OPEN_STRIPES 16

/* A stripe with a window of decoded rows, which grows while fetches stay near it. */
typedef struct OpenStripe
{
	Oid table;
	uint64 stamp; /* 0 unless it is open */
	uint64 last_use;
	StoredStripe stripe;
	Part part;
	RowBatch window;
	Writer *writers; /* of the window */
} OpenStripe;

typedef struct FetchCache
{
	MemoryContext context;
	MemoryContextCallback on_reset;
	Store store;
	Segment segment;
	Arena scratch;
	uint64 use_count;
	OpenStripe stripes[OPEN_STRIPES];
} FetchCache;

static FetchCache *cache;

static void
forget_cache(void *argument)
{
	cache = NULL;
}

/* An error may have left a reader half way. */
static void
on_subtransaction_event(SubXactEvent event, SubTransactionId subtransaction,
						SubTransactionId parent, void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB && cache != NULL)
		MemoryContextDelete(cache->context);
}

void
fetch_init(void)
{
	RegisterSubXactCallback(on_subtransaction_event, NULL);
}

static void
create_cache(void)
{
	MemoryContext context =
		AllocSetContextCreate(TopTransactionContext, "logs_am fetch", ALLOCSET_DEFAULT_SIZES);
	Allocator allocator = context_allocator(context);

	cache = MemoryContextAllocZero(context, sizeof(FetchCache));
	cache->context = context;
	cache->on_reset.func = forget_cache;
	MemoryContextRegisterResetCallback(context, &cache->on_reset);
	arena_init(&cache->scratch, &allocator);
}

/* Here and below, NULL or false means that the segment must be read again. */
static OpenStripe *
open_stripe(Relation table, const Piece *piece)
{
	OpenStripe *open = cache->stripes;

	for (OpenStripe *other = cache->stripes; other < cache->stripes + OPEN_STRIPES; other++)
	{
		if (other->stamp == piece->pages.stamp && other->table == RelationGetRelid(table))
		{
			other->window.table = table;
			return other;
		}
		if (other->last_use < open->last_use)
			open = other;
	}

	if (open->stripe.reader == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(cache->context);

		stored_stripe_init(&open->stripe, &cache->store);
		row_batch_init(&open->window, table, NULL);
		MemoryContextSwitchTo(caller);
	}
	open->stamp = 0;
	if (!stored_stripe_open(&open->stripe, piece))
		return NULL;
	open->table = RelationGetRelid(table);
	open->stamp = piece->pages.stamp;
	open->part = (Part){row_number(cache->segment.number, piece->first), piece->count,
						piece->attribute_count, open->stripe.reader, NULL};
	open->window.table = table;
	open->window.rows = (RowList){0};
	return open;
}

static RowList
next_window(const OpenStripe *open, uint32 row)
{
	RowList last = open->window.rows;
	uint32 reach = last.count * 4 + 8;
	uint32 size = Min(last.count * 4, row_batch_capacity(&open->part));

	if (last.count > 0 && row > last.first && row - last.first < reach)
		return (RowList){NULL, row, Min(size, open->part.row_count - row)};
	if (last.count > 0 && row < last.first && last.first - row < reach)
		return (RowList){NULL, row + 1 - Min(size, row + 1), Min(size, row + 1)};
	return (RowList){NULL, row, 1};
}

static bool
move_window(OpenStripe *open, uint32 row)
{
	RowBatch *window = &open->window;

	open->last_use = ++cache->use_count;
	if (row - window->rows.first < window->rows.count)
		return true;

	row_batch_set(window, &open->part, next_window(open, row));
	open->writers = ARENA_ARRAY(&window->arena, Writer, window->rows.count);
	if (stored_stripe_writers(&open->stripe, window->rows, &window->arena, open->writers))
		return true;
	open->stamp = 0;
	return false;
}

static bool
find_in_stripe(FoundRow *row, const Piece *piece)
{
	uint32 index = row_in_segment(row->number) - piece->first;
	OpenStripe *open = open_stripe(row->table, piece);

	if (open == NULL || !move_window(open, index))
		return false;
	row->stripe = open;
	row->writer = open->writers[index - open->window.rows.first];
	row->is_known_committed = row->writer.xid < piece->unresolved_xid;
	row->presence = row->writer.xid != NO_XID ? ROW_STORED : ROW_GONE;
	return true;
}

static bool
find_in_tail(FoundRow *row)
{
	uint32 index = row_in_segment(row->number);
	TailCopy tail;

	if (!tail_copy(&cache->store, &cache->segment, index, index + 1, &cache->scratch, &tail))
		return false;
	if (tail.count > 0)
	{
		row->presence = ROW_STORED;
		row->tail_row = tail.rows[0];

		row->writer = (Writer){row->tail_row->xid, row->tail_row->cid};
		row->is_known_committed = row->writer.xid == FROZEN_XID;
	}
	return true;
}

static bool
find_in_segment(FoundRow *row)
{
	Segment *segment = &cache->segment;
	uint32 index = row_in_segment(row->number);

	arena_reset(&cache->scratch);
	segment_read(&cache->store, row_segment(row->number), segment);
	row->log = change_log_read(&cache->store, segment->entry.log);
	row->presence = index < segment->head.next_row ? ROW_GONE : ROW_RESERVED;
	row->writer.xid = NO_XID;
	row->stripe = NULL;
	row->tail_row = NULL;
	if (row->log == NULL)
		return false;

	const Piece *piece = segment_piece_at(segment, index);

	if (piece == NULL)
		return find_in_tail(row);
	if (piece->kind == PIECE_STRIPE)
		return find_in_stripe(row, piece);
	if (piece->kind == PIECE_RESERVED)
	{
		row->presence = ROW_RESERVED;
		row->writer = (Writer){piece->newest_xid, piece->cid};
	}
	return true;
}

void
row_find(Relation table, ItemPointer tid, bool flushes, FoundRow *row)
{
	*row = (FoundRow){.table = table, .presence = ROW_RESERVED, .writer.xid = NO_XID};
	if (!tid_to_row_number(tid, &row->number))
		return;
	if (flushes)
		write_buffer_flush_row(table, row->number);
	if (cache == NULL)
		create_cache();

	cache->store = store_of(table);
	if (row_segment(row->number) >= store_segment_count(&cache->store))
		return;
	while (!find_in_segment(row))
		continue;
}

bool
row_is_visible(const FoundRow *row, Snapshot snapshot)
{
	Viewer viewer = viewer_of(row->table, snapshot);
	const Change *change;
	uint32 cursor = 0;

	if (snapshot->snapshot_type == SNAPSHOT_DIRTY)
	{
		snapshot->xmin = snapshot->xmax = InvalidTransactionId;
		snapshot->speculativeToken = 0;
	}
	if (row->presence == ROW_RESERVED && row->writer.xid != NO_XID)
		viewer_passes_reservation(&viewer, row->writer);
	if (row->presence != ROW_STORED ||
		!viewer_sees_insert(&viewer, row->writer, row->is_known_committed))
		return false;

	while ((change = change_log_next(row->log, row_in_segment(row->number), &cursor)) != NULL)
	{
		if (viewer_sees_removal(&viewer, change))
			return false;
	}
	return true;
}

const Change *
row_removal(const FoundRow *row)
{
	const Change *change;
	uint32 cursor = 0;

	while (row->presence == ROW_STORED &&
		   (change = change_log_next(row->log, row_in_segment(row->number), &cursor)) != NULL)
	{
		if (change->kind != CHANGE_LOCK && xact_state(change->xid) != XACT_ABORTED)
			return change;
	}
	return NULL;
}

static Datum
tail_field_datum(Form_pg_attribute attribute, Field field)
{
	if (attribute->attbyval)
		return (Datum) field.word;

	Cell cell = PointerGetDatum(blob_copy(&cache->scratch, span_of(field.data, field.size)));

	layout_make_datums(attribute, &cell, &field.is_null, 1, &cache->scratch);
	return cell;
}

static void
store_tail_row(const FoundRow *row, TupleTableSlot *slot)
{
	TupleDesc descriptor = slot->tts_tupleDescriptor;
	const Layout *layout = &cache->segment.layout;
	int count = Min(descriptor->natts, layout->attribute_count);
	Field *fields = ARENA_ARRAY(&cache->scratch, Field, layout->attribute_count);
	bool is_valid = packed_row_read(layout, tail_row_bytes(row->tail_row), fields);

	ExecClearTuple(slot);
	for (int i = 0; i < count; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, i);

		if (!is_valid || value_kind_is_word(layout->kinds[i]) != attribute->attbyval)
			store_damaged(&cache->store, cache->segment.entry.segment_page.block,
						  "a row in the segment's tail is invalid");
		slot->tts_isnull[i] = fields[i].is_null || attribute->attisdropped;
		slot->tts_values[i] = slot->tts_isnull[i] ? 0 : tail_field_datum(attribute, fields[i]);
	}
	if (count < descriptor->natts)
		slot_getmissingattrs(slot, count, descriptor->natts);
	ExecStoreVirtualTuple(slot);
}

static bool
store_stripe_row(const FoundRow *row, TupleTableSlot *slot)
{
	OpenStripe *open = row->stripe;
	TupleDesc descriptor = slot->tts_tupleDescriptor;
	int count = Min(descriptor->natts, open->part.attribute_count);

	if (!stored_stripe_check(&open->stripe, row_batch_decode(&open->window, descriptor, count)))
	{
		open->stamp = 0;
		return false;
	}
	slot_store_batch_row(slot, row->table, &open->window,
						 row->number - open->part.first_row - open->window.rows.first);
	return true;
}

bool
fetch_found_row(Relation table, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot,
				FoundRow *row)
{
	ItemPointerData wanted = *tid; /* which may be the slot's own */
	uint32 token = 0;

	/* Both come first: a later delete finds the lock, and a row is cancelled before its token. */
	if (ItemPointerIsValid(tid))
		PredicateLockTID(table, tid, snapshot, InvalidTransactionId);
	if (snapshot->snapshot_type == SNAPSHOT_DIRTY)
		token = speculation_token(table, tid);

	row_find(table, tid, true, row);
	for (;;)
	{
		if (!row_is_visible(row, snapshot))
			return false;
		if (row->tail_row != NULL)
		{
			store_tail_row(row, slot);
			break;
		}
		if (row->stripe != NULL && store_stripe_row(row, slot))
			break;
		while (!find_in_segment(row))
			continue;
	}
	if (token != 0 && TransactionIdIsValid(snapshot->xmin))
		snapshot->speculativeToken = token;

	ExecMaterializeSlot(slot);
	slot->tts_tid = wanted;
	slot->tts_tableOid = RelationGetRelid(table);
	return true;
}

bool
fetch_row(Relation table, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot)
{
	FoundRow row;

	return fetch_found_row(table, tid, snapshot, slot, &row);
}

bool
fetch_tid_is_valid(TableScanDesc scan, ItemPointer tid)
{
	Store store = store_of(scan->rs_rd);
	uint64 row;

	return tid_to_row_number(tid, &row) && row_segment(row) < store_segment_count(&store);
}

void
fetch_latest_tid(TableScanDesc scan, ItemPointer tid)
{
	ItemPointerData version = *tid;

	for (;;)
	{
		FoundRow row;

		CHECK_FOR_INTERRUPTS();
		row_find(scan->rs_rd, &version, true, &row);
		if (row_is_visible(&row, scan->rs_snapshot))
			*tid = version;

		const Change *removal = row_removal(&row);

		if (removal == NULL || removal->kind != CHANGE_UPDATE)
			return;
		row_number_to_tid(removal_successor(removal, row.number), &version);
	}
}

bool
fetch_satisfies_snapshot(Relation table, TupleTableSlot *slot, Snapshot snapshot)
{
	FoundRow row;

	row_find(table, &slot->tts_tid, true, &row);
	return row_is_visible(&row, snapshot);
}
