#include "core/column/shapes/shape_reader.h"

#include "core/column/kernels/select.h"

#define COPY_STEP 32
#define LONG_PIECE_SIZE 256

ShapeReader *
shapes_open(ShapeContext *context, Descriptor *descriptor, uint32_t row_count)
{
	StripeInput *in = context->in;
	ShapeReader *reader = ARENA_ARRAY(&in->arena, ShapeReader, 1);
	uint32_t count = descriptor_number(descriptor, MAX_SHAPES);

	reader->context = context;
	reader->shapes = NULL;
	memset(reader->block_codes, 0, sizeof(reader->block_codes));
	reader->null_code = descriptor_number(descriptor, count) - 1;
	code_stream_open(&reader->codes, in, descriptor, row_count, count);
	reader->reference_count = descriptor_number(descriptor, MAX_SHAPE_REFERENCES);
	for (uint32_t i = 0; i < reader->reference_count; i++)
	{
		reader->referred_columns[i] = descriptor_number(descriptor, UINT32_MAX);
		reader->referred_alphabets[i] = descriptor_number(descriptor, UINT64_MAX);
	}
	term_bloom_open(&reader->slot_bloom, in, descriptor);
	text_list_open(&reader->outlines, in, descriptor, count);
	text_list_open(&reader->details, in, descriptor, count);
	return reader;
}

bool
shapes_load_outlines(ShapeReader *reader)
{
	if (reader->shapes != NULL)
		return true;

	StripeInput *in = reader->context->in;
	Shape *shapes = ARENA_ARRAY(&in->arena, Shape, reader->codes.code_count);

	for (uint32_t code = 0; code < reader->codes.code_count; code++)
	{
		Shape *shape = &shapes[code];
		ByteSpan bytes;

		if (!text_list_get(&reader->outlines, in, code, &bytes))
			return false;

		Descriptor outline = descriptor_of(bytes);

		shape->gap_count = descriptor_number(&outline, MAX_SHAPE_GAPS);
		shape->head.size = descriptor_number(&outline, bytes.size);
		shape->tail.size = descriptor_number(&outline, bytes.size);
		shape->references = descriptor_number(&outline, (1U << reader->reference_count) - 1);
		shape->indexed_alphabet = descriptor_number(&outline, UINT64_MAX);
		shape->other_alphabet = descriptor_number(&outline, UINT64_MAX);
		shape->literals = span_of(outline.at, outline.end - outline.at);
		descriptor_require(&outline, shape->head.size <= shape->literals.size &&
										 shape->tail.size <= shape->literals.size);
		if (!descriptor_check(in, &outline, "the outline of a shape is invalid"))
			return false;
		shape->head.data = outline.at;
		shape->tail.data = outline.end - shape->tail.size;
		shape->detail = NULL;
	}
	reader->shapes = shapes;
	return true;
}

static void
open_gaps(const ShapeReader *reader, const Shape *shape, ShapeDetail *detail, Descriptor *record)
{
	size_t left = shape->literals.size - shape->tail.size;
	const uint8_t *literal = shape->literals.data;

	for (ShapeGap *gap = detail->gaps; gap < detail->gaps + shape->gap_count; gap++)
	{
		gap->literal = span_of(literal, descriptor_number(record, left));
		gap->source = descriptor_number(record, detail->slot_count + reader->reference_count);
		descriptor_require(record,
						   gap->source < detail->slot_count ||
							   (shape->references >> (gap->source - detail->slot_count)) & 1);
		literal += gap->literal.size;
		left -= gap->literal.size;
	}
	descriptor_require(record, left == 0);
}

static void
open_slots(const ShapeReader *reader, ShapeDetail *detail, Descriptor *record)
{
	uint32_t row_count = 0;

	detail->rows_before[0] = 0;
	for (uint32_t block = 0; block < block_count_of(reader->codes.row_count); block++)
		detail->rows_before[block + 1] = row_count +=
			descriptor_number(record, rows_in_block(reader->codes.row_count, block));
	for (Slot *slot = detail->slots; slot < detail->slots + detail->slot_count; slot++)
		slot_open(slot, reader->context->in, record, row_count);
}

bool
shape_load_detail(ShapeReader *reader, uint32_t code)
{
	StripeInput *in = reader->context->in;
	Shape *shape = &reader->shapes[code];
	ByteSpan bytes;

	if (shape->detail != NULL)
		return true;
	if (!text_list_get(&reader->details, in, code, &bytes))
		return false;

	Descriptor record = descriptor_of(bytes);
	ShapeDetail *detail = ARENA_ARRAY(&in->arena, ShapeDetail, 1);

	detail->slot_count = descriptor_number(&record, MAX_SHAPE_SLOTS);
	detail->gaps = ARENA_ARRAY(&in->arena, ShapeGap, shape->gap_count);
	detail->slots = ARENA_ARRAY(&in->arena, Slot, detail->slot_count);
	open_gaps(reader, shape, detail, &record);
	if (detail->slot_count > 0)
		open_slots(reader, detail, &record);
	if (!descriptor_check(in, &record, "the detail of a shape is invalid"))
		return false;
	shape->detail = detail;
	return true;
}

bool
shapes_decode_block(ShapeReader *reader, uint32_t block, const uint8_t **codes)
{
	StripeInput *in = reader->context->in;

	if (reader->block_codes[block] == NULL)
	{
		uint8_t *decoded = arena_alloc(&in->arena, BLOCK_ROWS);

		if (!code_stream_read_block(&reader->codes, in, block, decoded))
			return false;
		reader->block_codes[block] = decoded;
	}
	*codes = reader->block_codes[block];
	return true;
}

static bool
rank_group(ShapeReader *reader, ShapeGroup *group, uint32_t *ranks)
{
	const ShapeDetail *detail = reader->shapes[group->code].detail;
	uint32_t block = group->rows[0] / BLOCK_ROWS;

	if (detail->slot_count == 0)
		return true;
	rank_rows(reader->block_codes[block], group->code, group->rows, group->count,
			  detail->rows_before[block], ranks);

	uint32_t last = ranks[group->count - 1];

	group->ranks = (RowList){last - ranks[0] < group->count ? NULL : ranks, ranks[0], group->count};
	return last < detail->rows_before[block + 1] ||
		   input_fail(reader->context->in, "a shape has more rows than its slots");
}

/* `first_place` is the slice's index in its list. */
static bool
visit_slice(ShapeReader *reader, RowList slice, uint32_t first_place, ShapeGroupVisitor visit,
			void *argument)
{
	const uint8_t *codes;
	uint32_t shape_count = reader->codes.code_count;
	uint32_t ends[MAX_SHAPES] = {0};
	uint32_t rows[SLICE_ROWS];
	uint32_t places[SLICE_ROWS];
	uint32_t ranks[SLICE_ROWS];
	uint32_t total = 0;

	if (!shapes_decode_block(reader, slice.first / BLOCK_ROWS, &codes))
		return false;
	for (uint32_t i = 0; i < slice.count; i++)
		ranks[i] = ends[codes[rowlist_at(slice, i) % BLOCK_ROWS]]++;

	uint32_t starts[MAX_SHAPES];

	for (uint32_t code = 0; code < shape_count; code++)
	{
		starts[code] = total;
		ends[code] = total += ends[code];
	}
	if (total != slice.count)
		return input_fail(reader->context->in, "the code of a shape is out of range");
	for (uint32_t i = 0; i < slice.count; i++)
	{
		uint32_t row = rowlist_at(slice, i);
		uint32_t index = starts[codes[row % BLOCK_ROWS]] + ranks[i];

		rows[index] = row;
		places[index] = first_place + i;
	}
	for (uint32_t code = 0; code < shape_count; code++)
	{
		uint32_t start = starts[code];

		if (start == ends[code])
			continue;

		ShapeGroup group = {code, ends[code] - start, rows + start, places + start};

		arena_reset(&reader->context->group);
		if (!shape_load_detail(reader, code) || !rank_group(reader, &group, ranks) ||
			!visit(reader, &group, argument))
			return false;
	}
	return true;
}

bool
shapes_visit(ShapeReader *reader, RowList rows, ShapeGroupVisitor visit, void *argument)
{
	if (!shapes_load_outlines(reader))
		return false;
	for (uint32_t done = 0; done < rows.count;)
	{
		RowList slice = rowlist_block_slice(rowlist_slice(rows, done), 0);

		if (!visit_slice(reader, slice, done, visit, argument))
			return false;
		done += slice.count;
	}
	return true;
}

/* For each source that the shape uses, its text in each row of the group. */
static bool
read_sources(ShapeReader *reader, const ShapeGroup *group, ByteSpan **sources)
{
	ShapeContext *context = reader->context;
	const Shape *shape = &reader->shapes[group->code];
	ShapeDetail *detail = shape->detail;

	for (uint32_t i = 0; i < detail->slot_count; i++)
	{
		sources[i] = ARENA_ARRAY(&context->group, ByteSpan, group->count);
		if (!slot_read(&detail->slots[i], context->in, group->ranks, &context->group, sources[i]))
			return false;
	}
	for (uint32_t left = shape->references; left != 0; left &= left - 1)
	{
		uint32_t reference = __builtin_ctz(left);
		ByteSpan *texts = ARENA_ARRAY(&context->group, ByteSpan, group->count);
		RowList rows = {group->rows, group->rows[0], group->count};
		ReferredColumn column;

		sources[detail->slot_count + reference] = texts;
		if (!context->open_reference(context->host, reader->referred_columns[reference], true,
									 &column) ||
			!sequence_read_texts(column.values, context->in, rows, texts))
			return false;
	}
	return true;
}

/* May read and write up to COPY_STEP bytes too many. */
static inline uint8_t *
copy_piece(uint8_t *to, ByteSpan piece)
{
	memcpy(to, piece.data, COPY_STEP);
	if (piece.size > LONG_PIECE_SIZE)
		memcpy(to, piece.data, piece.size);
	else
		for (size_t at = COPY_STEP; at < piece.size; at += COPY_STEP)
			memcpy(to + at, piece.data + at, COPY_STEP);
	return to + piece.size;
}

static inline size_t
blob_room(size_t size)
{
	return (sizeof(Blob) + size + 7) & ~(size_t) 7;
}

bool
shape_rebuild(ShapeReader *reader, const ShapeGroup *group, Arena *arena, Cell *values)
{
	const Shape *shape = &reader->shapes[group->code];
	const ShapeGap *gaps = shape->detail->gaps;
	uint32_t gap_count = shape->gap_count;
	uint32_t count = gap_count > 0 ? group->count : 1;
	ByteSpan *sources[MAX_SHAPE_SLOTS + MAX_SHAPE_REFERENCES];
	const ByteSpan *fillings[MAX_SHAPE_GAPS];
	size_t total = 0;

	if (!read_sources(reader, group, sources))
		return false;
	for (uint32_t gap = 0; gap < gap_count; gap++)
		fillings[gap] = sources[gaps[gap].source];
	for (uint32_t i = 0; i < count; i++)
	{
		size_t size = shape->literals.size;

		for (uint32_t gap = 0; gap < gap_count; gap++)
			size += fillings[gap][i].size;
		if (size > BLOB_MAX_SIZE)
			return input_fail(reader->context->in, "a shape makes too long a text");
		total += blob_room(size);
	}

	uint8_t *next = arena_alloc(arena, total + COPY_STEP);
	ByteSpan tail = shape->tail;

	for (uint32_t i = 0; i < count; i++)
	{
		Blob *blob = (Blob *) next;
		uint8_t *end = blob->data;

		for (uint32_t gap = 0; gap < gap_count; gap++)
			end = copy_piece(copy_piece(end, gaps[gap].literal), fillings[gap][i]);
		end = copy_piece(end, tail);
		blob_set_size(blob, end - blob->data);
		values[i] = (uintptr_t) blob;
		next += blob_room(end - blob->data);
	}
	for (uint32_t i = count; i < group->count; i++)
		values[i] = values[0];
	return true;
}

typedef struct ReadTarget
{
	Arena *arena;
	Cell *values;
	bool *nulls;
} ReadTarget;

static bool
read_group(ShapeReader *reader, const ShapeGroup *group, void *argument)
{
	ReadTarget target = *(const ReadTarget *) argument;
	bool is_null = group->code == reader->null_code;
	Cell *values = ARENA_ARRAY(&reader->context->group, Cell, group->count);

	if (!is_null && !shape_rebuild(reader, group, target.arena, values))
		return false;
	for (uint32_t i = 0; i < group->count; i++)
	{
		target.values[group->places[i]] = is_null ? 0 : values[i];
		target.nulls[group->places[i]] = is_null;
	}
	return true;
}

bool
shapes_read(ShapeReader *reader, RowList rows, Arena *arena, Cell *values, bool *nulls)
{
	return shapes_visit(reader, rows, read_group, &(ReadTarget){arena, values, nulls});
}
