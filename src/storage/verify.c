#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"
#include "utils/jsonb.h"

#include "core/text/term.h"
#include "pg/allocator.h"
#include "storage/change_log.h"
#include "storage/directory.h"
#include "storage/packed_row.h"
#include "storage/seal.h"
#include "storage/stored_stripe.h"
#include "storage/sweep.h"
#include "storage/tail.h"
#include "storage/verify.h"

typedef struct Verifier
{
	Store *store;
	Segment segment;
	StoredStripe stripe;
	Arena arena;
	Arena decoded;
	Cell values[BLOCK_ROWS];
	bool nulls[BLOCK_ROWS];
} Verifier;

static bool
range_has(KeyRange range, int64 key)
{
	return range.min <= key && key <= range.max;
}

static bool
range_has_all(KeyRange outer, KeyRange inner)
{
	return inner.min > inner.max || range_covers(outer, inner);
}

static void
require_of_column(Verifier *verifier, uint32 column, bool condition, const char *fault)
{
	if (!condition)
		store_damaged(
			verifier->store, verifier->stripe.piece.pages.block,
			psprintf("in column %u of the stripe that starts there, %s", column + 1, fault));
}

static void
verify_terms(Verifier *verifier, uint32 column, ByteSpan text)
{
	size_t offset = 0;
	ByteSpan term;

	while (term_next(text, &offset, &term))
	{
		TermHash hash = term_hash(term);
		bool maybe;

		stored_stripe_check(&verifier->stripe, stripe_may_have_terms(verifier->stripe.reader,
																	 column, &hash, 1, &maybe));
		require_of_column(verifier, column, maybe, "the bloom lacks a term");
	}
}

static void
verify_document_terms(Verifier *verifier, uint32 column, Cell cell)
{
	Jsonb *document = (Jsonb *) DatumGetPointer(cell);
	char *text = JsonbToCString(NULL, &document->root, (int) cell_bytes(cell).size);

	verify_terms(verifier, column, span_of_string(text));
	pfree(text);
}

/* Returns the number of nulls. */
static uint32
verify_block(Verifier *verifier, uint32 column, RowList rows, const BlockSummary *summary)
{
	const ColumnInfo *info = stripe_column(verifier->stripe.reader, column);
	uint32 null_count = 0;

	arena_reset(&verifier->decoded);
	stored_stripe_check(&verifier->stripe,
						stripe_read_values(verifier->stripe.reader, column, rows,
										   &verifier->decoded, verifier->values, verifier->nulls));
	for (uint32 i = 0; i < rows.count; i++)
	{
		Cell cell = verifier->values[i];

		CHECK_FOR_INTERRUPTS();
		if (verifier->nulls[i])
			null_count++;
		else if (info->kind == VALUE_TEXT)
			verify_terms(verifier, column, cell_bytes(cell));
		else if (info->kind == VALUE_DOCUMENT)
			verify_document_terms(verifier, column, cell);
		else if (summary != NULL)
		{
			int64 key = info->kind == VALUE_REAL ? real_order_key((int64) cell) : (int64) cell;

			require_of_column(verifier, column,
							  range_has(summary->range, key) && range_has(info->range, key),
							  "a value lies outside its range");
		}
	}
	require_of_column(verifier, column, summary == NULL || summary->null_count == null_count,
					  "a block's count of nulls is wrong");
	return null_count;
}

static void
verify_column(Verifier *verifier, uint32 column)
{
	StripeReader *reader = verifier->stripe.reader;
	const ColumnInfo *info = stripe_column(reader, column);
	const BlockSummary *summaries = NULL;
	uint32 row_count = stripe_row_count(reader);
	uint32 null_count = 0;

	if (value_kind_is_word(info->kind))
		stored_stripe_check(&verifier->stripe, stripe_block_summaries(reader, column, &summaries));
	for (uint32 first = 0; first < row_count; first += BLOCK_ROWS)
		null_count += verify_block(verifier, column,
								   (RowList){NULL, first, Min(row_count - first, BLOCK_ROWS)},
								   summaries != NULL ? &summaries[first / BLOCK_ROWS] : NULL);
	require_of_column(verifier, column, info->null_count == null_count,
					  "the count of nulls is wrong");
}

static void
verify_against_directory(Verifier *verifier, const Piece *piece)
{
	const DirectoryEntry *entry = &verifier->segment.entry;
	const StripeReader *reader = verifier->stripe.reader;
	uint32 xids = piece->attribute_count;

	if (piece->has_writer_columns)
	{
		require_of_column(verifier, xids,
						  (uint64) stripe_column(reader, xids)->range.max <= piece->newest_xid,
						  "a writer is newer than the directory says");
		require_of_column(verifier, xids + 1,
						  stripe_column(reader, xids + 1)->null_count == piece->hole_count,
						  "the holes differ from the directory's count");
	}
	if (entry->is_settled && entry->time_attribute > 0 &&
		entry->time_attribute <= piece->attribute_count)
	{
		const ColumnInfo *time = stripe_column(reader, entry->time_attribute - 1);

		require_of_column(
			verifier, entry->time_attribute - 1,
			(time->null_count == 0 || entry->time_has_nulls) &&
				(time->null_count == piece->count || range_has_all(entry->time_range, time->range)),
			"a time lies outside the directory's range");
	}
}

/* Returns false if the segment changed meanwhile. */
static bool
verify_contents(Verifier *verifier)
{
	Segment *segment = &verifier->segment;
	Field *fields = ARENA_ARRAY(&verifier->arena, Field, segment->head.attribute_count);
	TailCopy tail;

	if (change_log_read(verifier->store, segment->entry.log) == NULL ||
		!tail_copy(verifier->store, segment, 0, STRIPE_MAX_ROWS, &verifier->arena, &tail))
		return false;
	for (uint32 i = 0; i < tail.count; i++)
	{
		if (!packed_row_read(&segment->layout, tail_row_bytes(tail.rows[i]), fields) ||
			(i > 0 && tail.rows[i - 1]->row == tail.rows[i]->row))
			store_damaged(verifier->store, segment->entry.segment_page.block,
						  "a row in the segment's tail is invalid");
	}

	for (int i = 0; i < segment->head.piece_count; i++)
	{
		const Piece *piece = &segment->pieces[i];

		if (piece->kind != PIECE_STRIPE)
			continue;
		if (!stored_stripe_load(&verifier->stripe, piece, &verifier->arena))
			return false;
		for (uint32 column = 0; column < stripe_column_count(verifier->stripe.reader); column++)
			verify_column(verifier, column);
		verify_against_directory(verifier, piece);
	}
	return true;
}

void
verify_segment(Store *store, uint32 number)
{
	Verifier *verifier = palloc(sizeof(Verifier));

	verifier->store = store;
	arena_init_here(&verifier->arena);
	arena_init_here(&verifier->decoded);
	stored_stripe_init(&verifier->stripe, store);
	do
		segment_read(store, number, &verifier->segment);
	while (!verify_contents(verifier));
}

static void
verify_summaries(Store *store)
{
	uint32 page_count = directory_page_count(store_segment_count(store));
	DirectorySummary *summaries = palloc(page_count * sizeof(DirectorySummary));
	DirectoryEntry entries[ENTRIES_PER_PAGE];

	directory_read_summaries(store, page_count, summaries);
	for (uint32 page = 0; page < page_count; page++)
	{
		const DirectorySummary *summary = &summaries[page];
		uint32 count = summary->is_settled ? directory_read_page(store, page, entries) : 0;

		for (const DirectoryEntry *entry = entries; entry < entries + count; entry++)
		{
			bool is_covered = summary->time_attribute == 0 ||
							  (summary->time_attribute == entry->time_attribute &&
							   range_has_all(summary->time_range, entry->time_range));

			if (!entry->is_settled ||
				(entry->row_count > 0 && (summary->segment_count == 0 || !is_covered)))
				store_damaged(store, summary->block, "the page's summary leaves out a segment");
		}
	}
}

static bool
extents_overlap(Extent a, Extent b)
{
	return a.first < b.first + b.count && b.first < a.first + a.count;
}

static void
verify_space(Store *store)
{
	Meta meta;
	Extent *used;
	size_t count = sweep_list_used(store, &meta, &used);
	uint32 next_free = 0;

	/* Pages that were allocated during the listing are no longer free in this copy. */
	meta_copy(store, &meta);
	for (size_t i = 0; i < count; i++)
	{
		if (i > 0 && extents_overlap(used[i - 1], used[i]))
			store_damaged(store, used[i].first, "the page has two uses");
		while (next_free < meta.free_count &&
			   meta.free[next_free].first + meta.free[next_free].count <= used[i].first)
			next_free++;
		if (used[i].first + used[i].count > meta.end_block ||
			(next_free < meta.free_count && extents_overlap(meta.free[next_free], used[i])))
			store_damaged(store, used[i].first, "a page in use is listed as free");
	}
}

void
verify_pages(Store *store)
{
	verify_summaries(store);

	/* On a standby no lock keeps pages from being freed. */
	if (RecoveryInProgress())
		return;
	seal_lock(store);
	verify_space(store);
	seal_unlock(store);
}
