#include "postgres.h"

#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "exec/vector/batch.h"

static uint32 zeros[BATCH_ROWS];
const uint32 *const zero_codes = zeros;

uint64
new_generation(void)
{
	static uint64 last_generation;

	return ++last_generation;
}

static pg_attribute_always_inline const void *
take_elements(const void *from, size_t size, RowList rows, Arena *arena)
{
	if (from == NULL || rows.rows == NULL)
		return from != NULL ? (const uint8 *) from + size * rows.first : NULL;

	uint8 *taken = arena_alloc(arena, size * rows.count);

	for (uint32 i = 0; i < rows.count; i++)
		memcpy(taken + size * i, (const uint8 *) from + size * rows.rows[i], size);
	return taken;
}

const uint32 *
take_numbers(const uint32 *numbers, RowList rows, Arena *arena)
{
	return take_elements(numbers, sizeof(uint32), rows, arena);
}

Vector
vector_take(const Vector *vector, RowList rows, Arena *arena)
{
	Vector taken = *vector;

	if (vector->codes == NULL)
	{
		taken.values = take_elements(vector->values, sizeof(Datum), rows, arena);
		taken.nulls = take_elements(vector->nulls, sizeof(bool), rows, arena);
	}
	else if (vector->codes != zero_codes)
		taken.codes = take_numbers(vector->codes, rows, arena);
	return taken;
}

Vector
array_elements(Datum datum, int *count)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	ValueType type = value_type_of(ARR_ELEMTYPE(array));
	char alignment;
	Datum *values;
	bool *nulls;

	get_typlenbyvalalign(type.oid, &type.length, &type.by_value, &alignment);
	deconstruct_array(array, ARR_ELEMTYPE(array), type.length, type.by_value, alignment, &values,
					  &nulls, count);
	for (int i = 0; i < *count; i++)
		values[i] = nulls[i] ? 0 : value_canonical(type, values[i]);
	return (Vector){.values = values, .nulls = array_contains_nulls(array) ? nulls : NULL};
}

void
scratch_init(Scratch *scratch)
{
	arena_init_here(&scratch->arena);
	scratch->resets = 0;
	scratch->context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am batch", ALLOCSET_DEFAULT_SIZES);
}

void
scratch_reset(Scratch *scratch)
{
	arena_reset(&scratch->arena);
	MemoryContextReset(scratch->context);
	scratch->resets++;
}

Batch *
batch_create(Scratch *scratch, int column_count, RowList rows, ColumnLoader load, void *producer)
{
	Batch *batch = ARENA_ARRAY(&scratch->arena, Batch, 1);

	*batch = (Batch){
		.count = rows.count,
		.scratch = scratch,
		.column_count = column_count,
		.columns = ARENA_ZEROS(&scratch->arena, Vector, column_count),
		.load = load,
		.producer = producer,
		.rows = rows,
	};
	return batch;
}

static RowList
take_rows(RowList rows, RowList keep, Arena *arena)
{
	if (rows.rows != NULL)
		return (RowList){take_numbers(rows.rows, keep, arena), 0, keep.count};

	uint32 *taken = ARENA_ARRAY(arena, uint32, keep.count);

	for (uint32 i = 0; i < keep.count; i++)
		taken[i] = rows.first + rowlist_at(keep, i);
	return (RowList){taken, 0, keep.count};
}

void
batch_narrow(Batch *batch, RowList keep)
{
	for (; batch != NULL && keep.count < batch->count; batch = batch->input)
	{
		Arena *arena = &batch->scratch->arena;

		for (int column = 0; column < batch->column_count; column++)
			if (batch->columns[column].values != NULL)
				batch->columns[column] = vector_take(&batch->columns[column], keep, arena);
		batch->weights = take_numbers(batch->weights, keep, arena);
		batch->partners = take_numbers(batch->partners, keep, arena);
		batch->rows = take_rows(batch->rows, keep, arena);
		batch->count = keep.count;
	}
}

static Vector
load_from_whole(Batch *view, int column)
{
	Batch *whole = view->producer;
	Arena *arena = &view->scratch->arena;

	if (whole->columns[column].values != NULL)
		return vector_take(&whole->columns[column], view->rows, arena);

	/* The whole batch's loader, on just these rows. */
	Batch *part =
		batch_create(view->scratch, whole->column_count, take_rows(whole->rows, view->rows, arena),
					 whole->load, whole->producer);

	part->partners = take_numbers(whole->partners, view->rows, arena);
	part->input = whole->input != NULL ? batch_view(whole->input, view->rows) : NULL;
	return *batch_column(part, column);
}

Batch *
batch_view(Batch *batch, RowList rows)
{
	Batch *view = batch_create(batch->scratch, batch->column_count, rows, load_from_whole, batch);

	view->weights = take_numbers(batch->weights, rows, &batch->scratch->arena);
	view->is_dictionary = batch->is_dictionary;
	return view;
}

RowList
batch_true_rows(const Batch *batch, const Vector *condition)
{
	const Vector vector = *condition;
	uint32 *rows = ARENA_ARRAY(&batch->scratch->arena, uint32, batch->count);
	uint32 count = 0;

	for (uint32 row = 0, end = batch->count; row < end; row++)
	{
		uint32 index = vector_index(&vector, row);

		rows[count] = row;
		count += (vector.values[index] != 0) & !vector_entry_is_null(&vector, index);
	}
	return (RowList){count < batch->count ? rows : NULL, 0, count};
}

static pg_attribute_always_inline void
move_elements(uint8 *elements, size_t size, RowList keep)
{
	for (uint32 i = 0; i < keep.count; i++)
		memmove(elements + i * size, elements + rowlist_at(keep, i) * size, size);
}

void
keep_elements(void *array, size_t element_size, RowList keep)
{
	/* With a known size the move is an instruction, not a call. */
	if (element_size == 8)
		move_elements(array, 8, keep);
	else if (element_size == 12)
		move_elements(array, 12, keep);
	else if (element_size == 16)
		move_elements(array, 16, keep);
	else
		move_elements(array, element_size, keep);
}

const uint32 *
rows_spelled_out(RowList rows, Arena *arena)
{
	return rows.rows != NULL ? rows.rows : take_rows(rows, first_rows(rows.count), arena).rows;
}

RowList
rows_flagged(const bool *flags, uint32 count, Arena *arena)
{
	uint32 *rows = ARENA_ARRAY(arena, uint32, count);
	uint32 flagged = 0;

	for (uint32 row = 0; row < count; row++)
	{
		rows[flagged] = row;
		flagged += flags[row];
	}
	return (RowList){rows, 0, flagged};
}

uint64
batch_weight(const Batch *batch)
{
	uint64 total = 0;

	if (batch->weights == NULL)
		return batch->count;
	for (uint32 row = 0; row < batch->count; row++)
		total += batch->weights[row];
	return total;
}
