#include "core/column/shapes/stripe_shapes.h"

#include "core/column/chunk.h"

static bool
has_more_terms_than(ByteSpan text, uint32_t count)
{
	for (size_t at = shape_term_start(text, 0); at < text.size; count--)
	{
		if (count == 0)
			return true;
		at = shape_term_start(text, shape_term_end(text, at));
	}
	return false;
}

/* Numbers and copies of other columns are values. Slots of text may be anything. */
static bool
is_vague(const Shape *shape)
{
	const ShapeDetail *detail = shape->detail;
	uint32_t text_slots = 0;
	uint32_t word_slots = 0;

	for (const Slot *slot = detail->slots; slot < detail->slots + detail->slot_count; slot++)
	{
		text_slots += slot->kind != SLOT_NUMBERS;
		word_slots += slot->kind != SLOT_NUMBERS && (slot->alphabet & ALPHABET_DIGITS) == 0;
	}
	return word_slots > 1 || (text_slots > 0 && !has_more_terms_than(shape->literals, text_slots));
}

static ByteSpan
with_stars(const Shape *shape, Arena *arena)
{
	size_t size = shape->literals.size + shape->gap_count;
	uint8_t *text = arena_alloc(arena, size + 1);
	uint8_t *at = text;

	for (uint32_t i = 0; i < shape->gap_count; i++)
	{
		ByteSpan literal = shape->detail->gaps[i].literal;

		memcpy(at, literal.data, literal.size);
		at += literal.size;
		*at++ = '*';
	}
	memcpy(at, shape->tail.data, shape->tail.size);
	return span_of(text, size);
}

bool
stripe_read_shapes(StripeReader *reader, uint32_t column, Arena *arena, ShapePatterns *patterns)
{
	Chunk *chunk = chunk_open(reader, column);

	if (chunk == NULL || !shapes_load_outlines(chunk->shapes))
		return false;
	patterns->count = chunk->shapes->codes.code_count;
	for (uint32_t code = 0; code < patterns->count; code++)
	{
		if (!shape_load_detail(chunk->shapes, code))
			return false;
		patterns->texts[code] = with_stars(&chunk->shapes->shapes[code], arena);
		patterns->is_vague[code] = is_vague(&chunk->shapes->shapes[code]);
	}
	return true;
}

bool
stripe_read_shape_codes(StripeReader *reader, uint32_t column, RowList rows, uint32_t *codes)
{
	Chunk *chunk = chunk_open(reader, column);

	return chunk != NULL && code_stream_read(&chunk->shapes->codes, &reader->in, rows, codes);
}

bool
stripe_keep_shapes(StripeReader *reader, uint32_t column, const bool *wanted, RowSet *rows)
{
	Chunk *chunk = chunk_open(reader, column);

	return chunk != NULL && code_stream_keep(&chunk->shapes->codes, &reader->in, wanted, rows);
}
