#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "storage/directory.h"
#include "storage/segment.h"
#include "storage/space.h"

StaticAssertDecl(sizeof(SegmentHead) + MAX_PIECES * sizeof(Piece) +
						 MAX_TAIL_PAGES * sizeof(TailPage) + MaxHeapAttributeNumber <=
					 PAGE_CAPACITY,
				 "a segment must fit its page");

static const char *
take_bytes(void *into, const char *from, size_t size)
{
	memcpy(into, from, size);
	return from + size;
}

static bool
read_segment_page(Store *store, Segment *segment)
{
	PageRef page = segment->entry.segment_page;
	SegmentHead *head = &segment->head;
	PageView view;

	if (!page_open(store, page.block, PAGE_SEGMENT, page.stamp, &view))
		return false;

	const char *at = take_bytes(head, page_contents(view.page), sizeof(*head));

	if (head->piece_count > MAX_PIECES || head->tail_count > MAX_TAIL_PAGES ||
		head->attribute_count > MaxHeapAttributeNumber ||
		(head->tail_is_open && head->tail_count == 0))
		store_damaged(store, page.block, "a segment's header is invalid");
	at = take_bytes(segment->pieces, at, head->piece_count * sizeof(Piece));
	at = take_bytes(segment->tail, at, head->tail_count * sizeof(TailPage));
	take_bytes(segment->layout.kinds, at, head->attribute_count);
	page_close(&view);

	for (int i = 0; i < head->attribute_count; i++)
	{
		if (segment->layout.kinds[i] > VALUE_BYTES)
			store_damaged(store, page.block, "a column's kind is unknown");
	}
	return true;
}

static void
read_only_piece(Segment *segment)
{
	const DirectoryEntry *entry = &segment->entry;

	/* VACUUM may have removed the stripe, and the entry not be described anew yet. */
	int32 time_attribute = entry->only_piece.kind == PIECE_STRIPE ? entry->time_attribute : 0;

	segment->head = (SegmentHead){.next_row = entry->row_end,
								  .piece_count = entry->only_piece.kind != PIECE_NONE,
								  .attribute_count = entry->only_piece.attribute_count,
								  .time_attribute = (int16) time_attribute,
								  .is_closed = true};
	segment->pieces[0] = entry->only_piece;
}

static bool
pieces_are_valid(const Segment *segment)
{
	const SegmentHead *head = &segment->head;
	uint32 end = 0;

	if (head->next_row > STRIPE_MAX_ROWS || head->attribute_count > MaxHeapAttributeNumber ||
		head->time_attribute < 0 || head->time_attribute > head->attribute_count)
		return false;
	for (const Piece *piece = segment->pieces; piece < segment->pieces + head->piece_count; piece++)
	{
		if (piece->first < end || piece->count == 0 || piece->hole_count > piece->count ||
			(uint64) piece->first + piece->count > head->next_row || piece->kind == PIECE_NONE ||
			piece->kind > PIECE_HOLES || piece->size / PAGE_CAPACITY >= MaxBlockNumber ||
			(piece->kind == PIECE_STRIPE && piece->attribute_count != head->attribute_count))
			return false;
		end = piece_end(piece);
	}
	return true;
}

void
segment_read(Store *store, uint32 number, Segment *segment)
{
	segment->number = number;
	do
		directory_read(store, number, &segment->entry);
	while (segment_has_page(segment) && !read_segment_page(store, segment));

	if (!segment_has_page(segment))
		read_only_piece(segment);
	if (!pieces_are_valid(segment))
		store_damaged(store,
					  segment_has_page(segment) ? segment->entry.segment_page.block
												: store->directory_block,
					  "a segment's list of stripes is invalid");
	segment->layout.attribute_count = segment->head.attribute_count;
	segment->layout.time_attribute = segment->head.time_attribute;
}

Piece *
segment_piece_from(Segment *segment, uint32 row)
{
	for (int i = 0; i < segment->head.piece_count; i++)
	{
		if (piece_end(&segment->pieces[i]) > row)
			return &segment->pieces[i];
	}
	return NULL;
}

Piece *
segment_piece_at(Segment *segment, uint32 row)
{
	Piece *piece = segment_piece_from(segment, row);

	return piece != NULL && piece->first <= row ? piece : NULL;
}

uint32
segment_row_estimate(const Segment *segment)
{
	uint32 count = 0;

	for (int i = 0; i < segment->head.piece_count; i++)
	{
		if (segment->pieces[i].kind == PIECE_STRIPE)
			count += segment->pieces[i].count - segment->pieces[i].hole_count;
	}
	for (int i = 0; i < segment->head.tail_count; i++)
		count += segment->tail[i].row_count;
	return count;
}

bool
segment_has_reservations(const Segment *segment)
{
	for (int i = 0; i < segment->head.piece_count; i++)
	{
		if (segment->pieces[i].kind == PIECE_RESERVED)
			return true;
	}
	return false;
}

void
segment_add_piece(Segment *segment, const Piece *piece)
{
	int index = segment->head.piece_count++;

	for (; index > 0 && segment->pieces[index - 1].first > piece->first; index--)
		segment->pieces[index] = segment->pieces[index - 1];
	segment->pieces[index] = *piece;
}

void
segment_remove_piece(Segment *segment, Piece *piece)
{
	segment->head.piece_count--;
	memmove(piece, piece + 1,
			(segment->pieces + segment->head.piece_count - piece) * sizeof(Piece));
}

static char *
put_bytes(char *into, const void *from, size_t size)
{
	return (char *) memcpy(into, from, size) + size;
}

void
segment_write(Store *store, Segment *segment)
{
	const SegmentHead *head = &segment->head;
	DirectoryEntry *entry = &segment->entry;

	if (!segment_has_page(segment))
	{
		entry->only_piece = head->piece_count > 0 ? segment->pieces[0] : (Piece){0};
		entry->row_end = head->next_row;
		directory_write(store, segment->number, entry);
		return;
	}

	Page page =
		store_edit(store, entry->segment_page.block, PAGE_SEGMENT, entry->segment_page.stamp);
	char *start = page_contents(page);
	char *at = put_bytes(start, head, sizeof(*head));

	at = put_bytes(at, segment->pieces, head->piece_count * sizeof(Piece));
	at = put_bytes(at, segment->tail, head->tail_count * sizeof(TailPage));
	at = put_bytes(at, segment->layout.kinds, head->attribute_count);
	page_set_used(page, at - start);
}

void
segment_create(Store *store, const Layout *layout, Segment *segment)
{
	segment->number = directory_append(store);
	segment->entry =
		(DirectoryEntry){.segment_page = space_allocate(store, 1),
						 .opened_at = (uint32) (GetCurrentTimestamp() / USECS_PER_SEC)};
	segment->head = (SegmentHead){.attribute_count = layout->attribute_count,
								  .time_attribute = layout->time_attribute};
	memcpy(&segment->layout, layout, layout_size(layout));

	store_edit_new(store, segment->entry.segment_page.block, PAGE_SEGMENT,
				   segment->entry.segment_page.stamp);
	directory_write(store, segment->number, &segment->entry);
	segment_write(store, segment);
	store_commit(store);
	if (segment->number > 0 && segment->number % ENTRIES_PER_PAGE == 0)
		directory_summarize(store, segment->number - 1);
}
