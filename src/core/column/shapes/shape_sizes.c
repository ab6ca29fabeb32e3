#include "core/column/shapes/shape_sizes.h"

typedef struct Measuring
{
	RowList rows;
	uint64_t *sizes;
	uint32_t *referred_sizes[MAX_SHAPE_REFERENCES]; /* for all the rows, once needed */
} Measuring;

static bool
measure_reference(ShapeReader *reader, uint32_t reference, Measuring *measuring)
{
	ShapeContext *context = reader->context;
	ByteSpan texts[SLICE_ROWS];
	ReferredColumn column;

	if (measuring->referred_sizes[reference] != NULL)
		return true;
	if (!context->open_reference(context->host, reader->referred_columns[reference], true, &column))
		return false;

	uint32_t *sizes = ARENA_ARRAY(context->temporary, uint32_t, measuring->rows.count);

	for (uint32_t done = 0; done < measuring->rows.count; done += SLICE_ROWS)
	{
		RowList slice = rowlist_slice(measuring->rows, done);

		if (!sequence_read_texts(column.values, context->in, slice, texts))
			return false;
		for (uint32_t i = 0; i < slice.count; i++)
			sizes[done + i] = texts[i].size;
	}
	measuring->referred_sizes[reference] = sizes;
	return true;
}

static bool
measure_source(ShapeReader *reader, const ShapeGroup *group, uint32_t source, Measuring *measuring,
			   uint64_t *sizes)
{
	ShapeContext *context = reader->context;
	const ShapeDetail *detail = reader->shapes[group->code].detail;

	if (source < detail->slot_count)
		return slot_read_sizes(&detail->slots[source], context->in, group->ranks, &context->group,
							   sizes);
	if (!measure_reference(reader, source - detail->slot_count, measuring))
		return false;

	const uint32_t *referred = measuring->referred_sizes[source - detail->slot_count];

	for (uint32_t i = 0; i < group->count; i++)
		sizes[i] = referred[group->places[i]];
	return true;
}

static bool
measure_group(ShapeReader *reader, const ShapeGroup *group, void *argument)
{
	Measuring *measuring = argument;
	const Shape *shape = &reader->shapes[group->code];
	const ShapeGap *gaps = shape->detail->gaps;
	uint16_t uses[MAX_SHAPE_SLOTS + MAX_SHAPE_REFERENCES] = {0};
	uint32_t count = group->count;
	uint64_t totals[SLICE_ROWS];
	uint64_t sizes[SLICE_ROWS];

	for (uint32_t i = 0; i < count; i++)
		totals[i] = shape->literals.size;
	for (uint32_t gap = 0; gap < shape->gap_count; gap++)
		uses[gaps[gap].source]++;
	for (uint32_t gap = 0; gap < shape->gap_count; gap++)
	{
		uint32_t times = uses[gaps[gap].source];

		if (times == 0)
			continue;
		uses[gaps[gap].source] = 0;
		if (!measure_source(reader, group, gaps[gap].source, measuring, sizes))
			return false;
		for (uint32_t i = 0; i < count; i++)
			totals[i] += (uint64_t) times * (uint32_t) sizes[i];
	}
	for (uint32_t i = 0; i < count; i++)
		measuring->sizes[group->places[i]] = totals[i];
	return true;
}

bool
shapes_read_sizes(ShapeReader *reader, RowList rows, uint64_t *sizes)
{
	arena_reset(reader->context->temporary);
	return shapes_visit(reader, rows, measure_group, &(Measuring){rows, sizes});
}
