#include "postgres.h"

#include "miscadmin.h"

#include "pg/allocator.h"
#include "storage/merge.h"
#include "storage/packed_row.h"
#include "storage/stored_stripe.h"

/* Decode a block at a time, unless that is more than this. */
#define CELLS_AT_ONCE (1U << 18)

typedef struct MergeState
{
	Merge *merge;
	Arena arena;
	StoredStripe sources[MAX_PIECES];
	int source_count;

	/* By row, from the start of the range. A hole's xid is NO_XID. */
	Writer *writers;
	bool *is_committed;

	uint64 last_xid;
	XactState last_state;

	uint32 output_first;
	uint32 output_end;
	StripeWriter output;
} MergeState;

static void
judge_row(MergeState *state, uint32 row, Writer writer, uint64 unresolved_xid)
{
	Merge *merge = state->merge;
	XactState fate = XACT_COMMITTED;

	if (writer.xid == NO_XID)
		return;
	if (writer.xid >= unresolved_xid)
	{
		if (writer.xid != state->last_xid)
			state->last_state = xact_state(writer.xid);
		state->last_xid = writer.xid;
		fate = state->last_state;
	}
	if (fate == XACT_ABORTED || (merge->doomed != NULL && rowset_has(merge->doomed, row)))
	{
		merge->dropped_count++;
		return;
	}
	state->writers[row - merge->first] = writer;
	state->is_committed[row - merge->first] = fate == XACT_COMMITTED;
}

/* The rows of the piece that lie in the range, counted from the piece's first. */
static RowList
rows_in_range(const Merge *merge, const Piece *piece)
{
	uint32 first = Max(piece->first, merge->first);

	return (RowList){NULL, first - piece->first, Min(piece_end(piece), merge->end) - first};
}

static bool
add_source(MergeState *state, const Piece *piece)
{
	Merge *merge = state->merge;
	const Layout *layout = &merge->segment->layout;
	StoredStripe *source = &state->sources[state->source_count++];
	RowList rows = rows_in_range(merge, piece);
	Writer *writers = ARENA_ARRAY(&state->arena, Writer, rows.count);

	stored_stripe_init(source, merge->store);
	if (!stored_stripe_load(source, piece, &state->arena))
		return false;
	for (int i = 0; i < layout->attribute_count; i++)
	{
		if (stripe_column(source->reader, i)->kind != layout->kinds[i])
			store_damaged(merge->store, piece->pages.block, "a stripe has another layout");
	}
	stored_stripe_writers(source, rows, &state->arena, writers);
	for (uint32 i = 0; i < rows.count; i++)
		judge_row(state, piece->first + rows.first + i, writers[i], piece->unresolved_xid);
	return true;
}

static bool
judge_rows(MergeState *state)
{
	Merge *merge = state->merge;
	const Segment *segment = merge->segment;
	const TailCopy *tail = merge->tail;

	for (uint32 i = 0; i < merge->end - merge->first; i++)
		state->writers[i].xid = NO_XID;
	for (int i = 0; i < segment->head.piece_count; i++)
	{
		const Piece *piece = &segment->pieces[i];

		if (piece->kind == PIECE_STRIPE && piece->first < merge->end &&
			piece_end(piece) > merge->first && !add_source(state, piece))
			return false;
	}
	for (uint32 i = tail_search(tail, merge->first), end = tail_search(tail, merge->end); i < end;
		 i++)
		judge_row(state, tail->rows[i]->row, (Writer){tail->rows[i]->xid, tail->rows[i]->cid}, 0);
	return true;
}

static bool
is_kept(const MergeState *state, uint32 row)
{
	return state->writers[row - state->merge->first].xid != NO_XID;
}

static uint32
next_output_row(const MergeState *state)
{
	return state->output_first + state->output.piece.count;
}

static void
emit_holes(MergeState *state, uint32 end)
{
	while (next_output_row(state) < end)
		stripe_writer_add_hole(&state->output);
}

/* Takes the row's values from the output's fields. */
static void
emit_row(MergeState *state, uint32 row)
{
	uint32 index = row - state->merge->first;

	stripe_writer_add(&state->output, state->writers[index], state->is_committed[index]);
}

static void
emit_tail(MergeState *state, uint32 end)
{
	Merge *merge = state->merge;
	const TailCopy *tail = merge->tail;

	for (uint32 i = tail_search(tail, next_output_row(state));
		 i < tail->count && tail->rows[i]->row < end; i++)
	{
		const TailRow *row = tail->rows[i];

		if (!is_kept(state, row->row))
			continue;
		emit_holes(state, row->row);
		if (next_output_row(state) != row->row ||
			!packed_row_read(&merge->segment->layout, tail_row_bytes(row), state->output.fields))
			store_damaged(merge->store, merge->segment->entry.segment_page.block,
						  "a row in the segment's tail is invalid");
		emit_row(state, row->row);
	}
}

static Field
cell_field(ValueKind kind, Cell cell, bool is_null)
{
	if (is_null || value_kind_is_word(kind))
		return (Field){.word = (int64) cell, .is_null = is_null};

	ByteSpan bytes = cell_bytes(cell);

	return (Field){.data = bytes.data, .size = bytes.size};
}

static void
emit_decoded(MergeState *state, StoredStripe *source, RowList rows, Arena *arena)
{
	const Layout *layout = state->output.layout;
	Cell *values = ARENA_ARRAY(arena, Cell, (size_t) rows.count * layout->attribute_count);
	bool *nulls = ARENA_ARRAY(arena, bool, (size_t) rows.count * layout->attribute_count);

	for (uint32 column = 0; column < layout->attribute_count; column++)
		stored_stripe_check(source, stripe_read_values(source->reader, column, rows, arena,
													   values + column * rows.count,
													   nulls + column * rows.count));
	for (uint32 i = 0; i < rows.count; i++)
	{
		uint32 row = source->piece.first + rowlist_at(rows, i);

		emit_holes(state, row);
		for (uint32 column = 0, at = i; column < layout->attribute_count;
			 column++, at += rows.count)
			state->output.fields[column] = cell_field(layout->kinds[column], values[at], nulls[at]);
		emit_row(state, row);
	}
}

static void
emit_source(MergeState *state, StoredStripe *source)
{
	RowList range = rows_in_range(state->merge, &source->piece);
	uint32 capacity = Min(CELLS_AT_ONCE / (source->piece.attribute_count + 1U), BLOCK_ROWS);
	uint32 *buffer = ARENA_ARRAY(&state->arena, uint32, capacity + ROWLIST_SLACK);
	uint32 cursor = 0;
	RowSet kept;
	RowList rows;
	Arena decoded;

	rowset_init_empty(&kept, source->piece.count);
	for (uint32 row = range.first; row < range.first + range.count; row++)
	{
		if (is_kept(state, source->piece.first + row))
			rowset_add(&kept, row);
	}

	arena_init(&decoded, &state->arena.allocator);
	while ((rows = rowset_next_list(&kept, &cursor, capacity, buffer)).count > 0)
	{
		CHECK_FOR_INTERRUPTS();
		emit_decoded(state, source, rows, &decoded);
		arena_reset(&decoded);
	}
	arena_free(&decoded);
	stripe_reader_destroy(source->reader);
}

/* Returns false if no row is kept. */
static bool
choose_output_range(MergeState *state)
{
	const Merge *merge = state->merge;
	uint32 first = merge->first;
	uint32 end = merge->end;

	while (first < end && !is_kept(state, first))
		first++;
	while (first < end && !is_kept(state, end - 1))
		end--;

	/* A tail page may have obsolete copies of rows, which must stay covered. */
	bool trims = merge->effort == STRIPE_TO_KEEP && merge->segment->head.tail_count == 0;

	state->output_first = trims ? first : merge->first;
	state->output_end = trims ? end : merge->end;
	return first < end;
}

static bool
needs_writer_columns(const MergeState *state)
{
	const Writer *first = state->writers + (state->output_first - state->merge->first);
	const Writer *end = first + (state->output_end - state->output_first);

	for (const Writer *writer = first; writer < end; writer++)
	{
		if (writer->xid == NO_XID || !writer_equals(*writer, *first))
			return true;
	}
	return false;
}

bool
merge_rows(Merge *merge)
{
	MergeState *state = palloc0(sizeof(MergeState));
	uint32 count = merge->end - merge->first;

	state->merge = merge;
	arena_init_here(&state->arena);
	state->writers = ARENA_ARRAY(&state->arena, Writer, count);
	state->is_committed = ARENA_ARRAY(&state->arena, bool, count);
	merge->dropped_count = 0;
	if (!judge_rows(state))
		return false;

	if (!choose_output_range(state) && merge->effort == STRIPE_TO_KEEP)
	{
		merge->stripe = (EncodedStripe){{.kind = PIECE_HOLES,
										 .first = merge->first,
										 .count = count,
										 .hole_count = count,
										 .unresolved_xid = NO_XID}};
		return true;
	}

	stripe_writer_init(&state->output, &merge->segment->layout, needs_writer_columns(state),
					   merge->effort);
	for (int i = 0; i < state->source_count; i++)
	{
		emit_tail(state, state->sources[i].piece.first);
		emit_source(state, &state->sources[i]);
	}
	emit_tail(state, merge->end);
	emit_holes(state, state->output_end);
	merge->stripe = stripe_writer_finish(&state->output);
	merge->stripe.piece.first = state->output_first;
	return true;
}
