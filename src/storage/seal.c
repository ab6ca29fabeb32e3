#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "pg/allocator.h"
#include "storage/directory.h"
#include "storage/merge.h"
#include "storage/seal.h"
#include "storage/space.h"
#include "storage/stored_stripe.h"

/* A shipper's connection would otherwise keep the tens of megabytes that such a merge takes. */
#define LARGE_MERGE_ROWS (STRIPE_MAX_ROWS / 8)

/* Every scan converts the tail, so it is kept short. */
#define DUE_TAIL_ROWS 1024
#define DUE_TAIL_PAGES 48

/*
 * A stripe is merged with the later ones once those have this many times its rows. A row from the
 * tail is then encoded three times: among 1,000 rows, among 12,000, and with its whole segment.
 */
#define MERGE_RATIO 11

#define MERGE_MAX_KILOBYTES (SEGMENT_MAX_KILOBYTES * 3 / 2)

/* A piece, or the tail's rows between two pieces. */
typedef struct Unit
{
	uint32 first;
	uint32 end;
	uint32 kilobytes;
	const Piece *piece;
} Unit;

typedef struct Sealer
{
	Store *store;
	bool merges_all;
	bool purges;
	const RowSet *doomed;
	uint32 dropped_count;

	/* As they were when sealing began. */
	Segment segment;
	TailCopy tail;

	Arena arena;
	StoredStripe stripe;
} Sealer;

SealNeed
segment_seal_need(const Segment *segment)
{
	const SegmentHead *head = &segment->head;

	if (segment->entry.is_settled)
		return SEAL_NOT_DUE;
	if (head->new_stripes > 2 * MERGE_RATIO ||
		(head->new_tail_rows > 0 && head->tail_count > MAX_TAIL_PAGES - 12))
		return SEAL_OVERDUE;
	if (head->new_tail_rows >= DUE_TAIL_ROWS || head->new_stripes > MERGE_RATIO ||
		(head->new_tail_rows > 0 && head->tail_count >= DUE_TAIL_PAGES) ||
		(head->is_closed && !segment_has_reservations(segment)))
		return SEAL_DUE;
	return SEAL_NOT_DUE;
}

void
seal_lock(Store *store)
{
	LockPage(store->table, META_BLOCK, ExclusiveLock);
}

bool
seal_try_lock(Store *store)
{
	return ConditionalLockPage(store->table, META_BLOCK, ExclusiveLock);
}

void
seal_unlock(Store *store)
{
	UnlockPage(store->table, META_BLOCK, ExclusiveLock);
}

static void
lock_segment(Store *store, uint32 number, Segment *segment)
{
	store_lock(store);
	segment_read(store, number, segment);
}

static void
note_new_holes(Store *store, Segment *segment)
{
	segment->entry.has_new_holes = true;
	directory_write(store, segment->number, &segment->entry);
}

/* Under the store's lock, since a writer that has ended may otherwise just have filled it. */
static void
drop_dead_reservations(Store *store, Segment *segment)
{
	for (int i = segment->head.piece_count - 1; i >= 0; i--)
	{
		Piece *piece = &segment->pieces[i];

		if (piece->kind != PIECE_RESERVED)
			continue;

		XactState state = xact_state(piece->newest_xid);

		if (state == XACT_OURS || state == XACT_RUNNING)
			continue;
		space_free(store, piece_extent(piece));
		segment_remove_piece(segment, piece);
		segment_write(store, segment);
		note_new_holes(store, segment);
	}
}

/* Returns false if there is nothing to do. From here on the copied tail pages do not change. */
static bool
begin_sealing(Sealer *sealer, uint32 number)
{
	Store *store = sealer->store;
	Segment *segment = &sealer->segment;

	lock_segment(store, number, segment);
	drop_dead_reservations(store, segment);

	bool is_due = sealer->merges_all || segment_seal_need(segment) != SEAL_NOT_DUE;

	if (is_due && (segment->head.tail_is_open || segment->head.new_stripes > 0))
	{
		segment->head.tail_is_open = false;
		segment->head.new_tail_rows = 0;
		segment->head.new_stripes = 0;
		segment_write(store, segment);
	}
	store_unlock(store);

	/* Nobody else frees pages, so the second attempt raises an error. */
	while (is_due && !tail_copy(store, segment, 0, STRIPE_MAX_ROWS, &sealer->arena, &sealer->tail))
		continue;
	return is_due;
}

static void
open_stripe(Sealer *sealer, const Piece *piece)
{
	if (sealer->stripe.reader == NULL)
		stored_stripe_init(&sealer->stripe, sealer->store);
	while (!stored_stripe_open(&sealer->stripe, piece))
		continue;
}

/* Puts the merged piece in the place of those that it covers. */
static void
publish(Sealer *sealer, const Merge *merge)
{
	Store *store = sealer->store;
	const Piece *merged = &merge->stripe.piece;
	Segment segment;
	Piece *piece;

	lock_segment(store, sealer->segment.number, &segment);
	while ((piece = segment_piece_from(&segment, merge->first)) != NULL &&
		   piece->first < merge->end)
	{
		space_free(store, piece_extent(piece));
		segment_remove_piece(&segment, piece);
	}
	if (segment.head.piece_count == MAX_PIECES)
		space_free(store, piece_extent(merged));
	else
	{
		segment_add_piece(&segment, merged);
		segment_write(store, &segment);
		if (merge->dropped_count > 0)
			note_new_holes(store, &segment);
		sealer->dropped_count += merge->dropped_count;
	}
	store_unlock(store);
}

static void
merge_range(Sealer *sealer, uint32 first, uint32 end)
{
	Store *store = sealer->store;
	Merge merge = {store, &sealer->segment, &sealer->tail, first,
				   end,   sealer->doomed,   STRIPE_TO_KEEP};
	Piece *piece = &merge.stripe.piece;

	if (!segment_has_page(&sealer->segment))
	{
		open_stripe(sealer, &sealer->segment.pieces[0]);
		stored_stripe_layout(&sealer->stripe, &sealer->segment.layout);
	}

	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am merge", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);

	while (!merge_rows(&merge))
		continue;
	if (piece->kind == PIECE_STRIPE)
	{
		piece->checksum = stripe_checksum(merge.stripe.bytes);
		store_lock(store);
		piece->pages = space_allocate(store, piece_extent(piece).count);
		store_unlock(store);
		stripe_write_pages(store, piece, merge.stripe.bytes);
	}
	publish(sealer, &merge);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	if (end - first >= LARGE_MERGE_ROWS)
		return_free_memory();
}

/* Finds the oldest writer that is still running, or returns false if one has aborted. */
static bool
find_unresolved(Sealer *sealer, const Piece *piece, uint64 *unresolved)
{
	RowList rows = {NULL, 0, piece->has_writer_columns ? piece->count : 1};
	Writer *writers = ARENA_ARRAY(&sealer->arena, Writer, rows.count);
	uint64 previous = NO_XID;

	do
		open_stripe(sealer, piece);
	while (!stored_stripe_writers(&sealer->stripe, rows, &sealer->arena, writers));

	*unresolved = NO_XID;
	for (const Writer *writer = writers; writer < writers + rows.count; writer++)
	{
		if (writer->xid < piece->unresolved_xid || writer->xid == NO_XID || writer->xid == previous)
			continue;

		XactState state = xact_state(previous = writer->xid);

		if (state == XACT_ABORTED)
			return false;
		if (state != XACT_COMMITTED)
			*unresolved = Min(*unresolved, writer->xid);
	}
	return true;
}

/* Records which of the stripe's writers have committed. Returns false if one has aborted. */
static bool
resolve_writers(Sealer *sealer, const Piece *piece)
{
	uint64 unresolved;
	Segment segment;

	if (piece->unresolved_xid == NO_XID)
		return true;
	if (!find_unresolved(sealer, piece, &unresolved))
		return false;
	if (unresolved != piece->unresolved_xid)
	{
		lock_segment(sealer->store, sealer->segment.number, &segment);
		segment_piece_at(&segment, piece->first)->unresolved_xid = unresolved;
		segment_write(sealer->store, &segment);
		store_unlock(sealer->store);
	}
	return true;
}

/* After an interrupted VACUUM, the doomed rows may be holes already. */
static bool
has_doomed_rows(Sealer *sealer, const Piece *piece)
{
	RowSet present;

	if (sealer->doomed == NULL)
		return false;
	do
		open_stripe(sealer, piece);
	while (!stored_stripe_present_rows(&sealer->stripe, &present));

	for (uint32 row = 0; row < piece->count; row++)
	{
		if (rowset_has(sealer->doomed, piece->first + row) && rowset_has(&present, row))
			return true;
	}
	return false;
}

static void
seal_units(Sealer *sealer, const Unit *units, int count)
{
	const Piece *piece = units->piece;
	bool rewrites = count > 1 || piece == NULL;

	if (!rewrites && piece->kind == PIECE_STRIPE && sealer->purges)
		rewrites = has_doomed_rows(sealer, piece) || !resolve_writers(sealer, piece);
	if (rewrites)
		merge_range(sealer, units->first, units[count - 1].end);
}

/* Returns how many units from the first on should become one stripe. */
static int
choose_units(const Unit *units, int count, bool merges_all)
{
	uint64 kilobytes = units[0].kilobytes;
	int chosen = 1;

	while (chosen < count && (kilobytes += units[chosen].kilobytes) <= MERGE_MAX_KILOBYTES)
		chosen++;

	uint32 later_rows = units[chosen - 1].end - units[0].end;

	return merges_all || later_rows >= MERGE_RATIO * (units[0].end - units[0].first) ? chosen : 1;
}

static void
seal_run(Sealer *sealer, const Unit *units, int count)
{
	const Segment *segment = &sealer->segment;
	bool merges_all =
		sealer->merges_all || (segment->head.is_closed && !segment_has_reservations(segment));

	for (int done = 0, chosen; done < count; done += chosen)
	{
		chosen = choose_units(units + done, count - done, merges_all);
		seal_units(sealer, units + done, chosen);
	}
}

/* Reservations split a segment into runs that are sealed apart. */
static void
seal_runs(Sealer *sealer)
{
	const Segment *segment = &sealer->segment;
	const TailCopy *tail = &sealer->tail;
	Unit units[2 * MAX_PIECES + 1];
	uint32 next_tail_row = 0;
	int count = 0;

	for (int i = 0; i <= segment->head.piece_count; i++)
	{
		const Piece *piece = i < segment->head.piece_count ? &segment->pieces[i] : NULL;
		uint32 tail_end = tail_search(tail, piece != NULL ? piece->first : STRIPE_MAX_ROWS);

		if (tail_end > next_tail_row)
			units[count++] =
				(Unit){tail->rows[next_tail_row]->row, tail->rows[tail_end - 1]->row + 1};
		next_tail_row = tail_end;

		if (piece != NULL && piece->kind != PIECE_RESERVED)
			units[count++] = (Unit){piece->first, piece_end(piece), piece->raw_kilobytes, piece};
		else
		{
			seal_run(sealer, units, count);
			count = 0;
		}
	}
}

/* Says whether a row from the page's range may still be needed, or be on its way to the page. */
static bool
tail_page_is_needed(Sealer *sealer, Segment *now, const TailPage *page)
{
	const TailCopy *tail = &sealer->tail;

	for (int i = 0; i < sealer->segment.head.piece_count; i++)
	{
		const Piece *piece = &sealer->segment.pieces[i];

		if (piece->kind == PIECE_RESERVED && piece->first <= page->highest_row &&
			piece_end(piece) > page->lowest_row)
			return true;
	}
	for (uint32 i = tail_search(tail, page->lowest_row);
		 i < tail->count && tail->rows[i]->row <= page->highest_row; i++)
	{
		if (segment_piece_at(now, tail->rows[i]->row) == NULL)
			return true;
	}
	return false;
}

static void
free_sealed_tail(Sealer *sealer, Segment *segment)
{
	SegmentHead *head = &segment->head;
	int before = head->tail_count + head->piece_count;
	int kept = 0;

	for (int i = 0; i < head->tail_count; i++)
	{
		const TailPage *page = &segment->tail[i];

		if (i >= sealer->segment.head.tail_count || tail_page_is_needed(sealer, segment, page))
			segment->tail[kept++] = *page;
		else
			space_free(sealer->store, (Extent){page->block, 1});
	}
	head->tail_count = kept;

	for (int i = head->piece_count - 1; i >= 0 && kept == 0; i--)
	{
		if (segment->pieces[i].kind == PIECE_HOLES)
			segment_remove_piece(segment, &segment->pieces[i]);
	}
	if (head->tail_count + head->piece_count != before)
		segment_write(sealer->store, segment);
}

static void
describe_stripes(Sealer *sealer, const Segment *segment, DirectoryEntry *entry)
{
	entry->is_settled = true;
	entry->row_count = segment_row_estimate(segment);
	entry->time_attribute = segment->head.piece_count > 0 ? segment->head.time_attribute : 0;
	entry->time_range = (KeyRange){PG_INT64_MAX, PG_INT64_MIN};
	entry->time_has_nulls = false;
	for (int i = 0; i < segment->head.piece_count && entry->time_attribute != 0; i++)
	{
		open_stripe(sealer, &segment->pieces[i]);

		const ColumnInfo *time = stripe_column(sealer->stripe.reader, entry->time_attribute - 1);

		entry->time_has_nulls |= time->null_count > 0;
		if (time->null_count < segment->pieces[i].count)
		{
			entry->time_range.min = Min(entry->time_range.min, time->range.min);
			entry->time_range.max = Max(entry->time_range.max, time->range.max);
		}
	}
}

static void
settle(Sealer *sealer, Segment *segment)
{
	Store *store = sealer->store;
	DirectoryEntry *entry = &segment->entry;

	describe_stripes(sealer, segment, entry);
	if (segment_has_page(segment) && segment->head.piece_count <= 1)
	{
		space_free(store, (Extent){entry->segment_page.block, 1});
		entry->segment_page = (PageRef){0};
		segment_write(store, segment);
	}
	directory_write(store, segment->number, entry);
	directory_summarize(store, segment->number);
}

static void
finish_sealing(Sealer *sealer)
{
	const Segment *before = &sealer->segment;
	Segment segment;

	lock_segment(sealer->store, before->number, &segment);
	free_sealed_tail(sealer, &segment);

	/* Only if it was complete at the start has all of it been merged. */
	if (before->head.is_closed && !segment_has_reservations(before) &&
		segment.head.tail_count == 0 &&
		(!segment.entry.is_settled || segment.entry.row_count != segment_row_estimate(&segment)))
		settle(sealer, &segment);
	store_unlock(sealer->store);
}

/*
 * A segment is sealed while its last writers still run. Marking them later spares readers from
 * looking them up until the next VACUUM.
 */
static void
resolve_earlier_segment(Sealer *sealer, uint32 number)
{
	const Piece *piece = &sealer->segment.pieces[0];

	segment_read(sealer->store, number, &sealer->segment);
	if (!segment_has_page(&sealer->segment) && piece->has_writer_columns)
		resolve_writers(sealer, piece);
}

static uint32
seal_segment(Store *store, uint32 number, bool merges_all, bool purges, const RowSet *doomed)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am seal", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Sealer sealer = {.store = store, .merges_all = merges_all, .purges = purges, .doomed = doomed};

	arena_init_here(&sealer.arena);
	if (begin_sealing(&sealer, number))
	{
		seal_runs(&sealer);
		finish_sealing(&sealer);
		if (number > 0 && !purges)
			resolve_earlier_segment(&sealer, number - 1);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return sealer.dropped_count;
}

uint32
seal_and_purge(Store *store, uint32 segment, const RowSet *doomed)
{
	return seal_segment(store, segment, true, true, doomed);
}

static bool
is_settled(Store *store, uint32 segment)
{
	DirectoryEntry entry;

	directory_read(store, segment, &entry);
	return entry.is_settled;
}

static void
seal_unsettled_segments(Store *store, bool merges_all)
{
	PageView view;
	const Meta *meta = meta_open(store, &view);

	if (meta == NULL)
		return;

	uint32 first = meta->first_unsettled;
	uint32 count = meta->segment_count;
	uint32 settled_end = first;

	page_close(&view);
	for (uint32 number = first; number < count; number++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!is_settled(store, number))
			seal_segment(store, number, merges_all, false, NULL);
		if (settled_end == number && is_settled(store, number))
			settled_end++;
	}
	if (settled_end > first)
	{
		store_lock(store);
		store_edit_meta(store)->first_unsettled = settled_end;
		store_unlock(store);
	}
}

void
seal_as_writer(Store *store, SealNeed need)
{
	if (need == SEAL_OVERDUE)
		seal_lock(store);
	else if (!seal_try_lock(store))
		return;
	seal_unsettled_segments(store, false);
	seal_unlock(store);
}

void
seal_table(Store *store)
{
	seal_lock(store);
	seal_unsettled_segments(store, true);
	seal_unlock(store);
}
