#include "postgres.h"

#include "utils/memutils.h"

#include "exec/join/build.h"

#define FIRST_CAPACITY 256

BuildTable *
build_table_create(KeyType *keys, int key_count, TupleDesc descriptor)
{
	BuildTable *table = palloc0(sizeof(BuildTable));

	table->groups = group_table_create(keys, key_count);
	table->payload_count = descriptor->natts - key_count;
	table->payload = palloc0(sizeof(PayloadColumn) * table->payload_count);
	table->capacity = FIRST_CAPACITY;
	table->group_of_row = palloc(sizeof(uint32) * FIRST_CAPACITY);
	arena_init_here(&table->arena);
	for (int i = 0; i < table->payload_count; i++)
	{
		PayloadColumn *column = &table->payload[i];

		column->type = attribute_type(descriptor, key_count + i);
		column->values = palloc(sizeof(Datum) * FIRST_CAPACITY);
		column->nulls = palloc(FIRST_CAPACITY);
		column->generation = new_generation();
		entries_init(&column->copies);
	}
	return table;
}

static void
make_room(BuildTable *table, uint32 more)
{
	if (table->row_count + more <= table->capacity)
		return;
	table->capacity = Max(table->row_count + more, table->capacity + table->capacity / 2);
	table->group_of_row = repalloc_huge(table->group_of_row, sizeof(uint32) * table->capacity);
	for (int i = 0; i < table->payload_count; i++)
	{
		PayloadColumn *column = &table->payload[i];

		column->values = repalloc_huge(column->values, sizeof(Datum) * table->capacity);
		column->nulls = repalloc_huge(column->nulls, table->capacity);
	}
}

static void
add_payload(BuildTable *table, PayloadColumn *column, const Vector *vector, uint32 count)
{
	Entries *copies = &column->copies;

	if (vector->codes != NULL && column->copies_of != vector->generation)
	{
		entries_restart(copies, vector->entry_count);
		column->copies_of = vector->generation;
	}
	for (uint32 row = 0; row < count; row++)
	{
		NullableDatum value = vector_get(vector, row);
		Datum *kept = &column->values[table->row_count + row];

		column->nulls[table->row_count + row] = value.isnull;
		column->has_nulls |= value.isnull;
		if (value.isnull)
			*kept = 0;
		else if (vector->codes != NULL && copies->filled[vector->codes[row]])
			*kept = copies->values[vector->codes[row]];
		else
		{
			*kept = value_copy(column->type, value.value, &table->arena);
			if (vector->codes != NULL)
				entries_fill(copies, vector->codes[row], *kept, false);
		}
	}
}

void
build_table_add(BuildTable *table, Batch *batch, bool keys_only)
{
	batch_load_all(batch);

	const uint32 *groups = group_table_find(table->groups, batch->columns, batch->count,
											LOOKUP_OR_ADD, batch->scratch);

	make_room(table, batch->count);
	if (keys_only)
	{
		for (; table->row_count < table->groups->count; table->row_count++)
			table->group_of_row[table->row_count] = table->row_count;
		return;
	}
	memcpy(table->group_of_row + table->row_count, groups, sizeof(uint32) * batch->count);
	for (int i = 0; i < table->payload_count; i++)
		add_payload(table, &table->payload[i], &batch->columns[table->groups->key_count + i],
					batch->count);
	table->row_count += batch->count;
}

void
build_table_add_nulls(BuildTable *table)
{
	make_room(table, 1);
	for (int i = 0; i < table->payload_count; i++)
	{
		table->payload[i].values[table->row_count] = 0;
		table->payload[i].nulls[table->row_count] = table->payload[i].has_nulls = true;
	}
	table->group_of_row[table->row_count++] = table->groups->count;
	table->has_row_of_nulls = true;
}

void
build_table_link(BuildTable *table)
{
	MemoryContext context = GetMemoryChunkContext(table);
	uint32 group_count = table->groups->count + table->has_row_of_nulls;
	size_t first_size = sizeof(uint32) * group_count;

	if (table->row_count == group_count)
		return;
	table->first_of_group = memset(MemoryContextAllocHuge(context, first_size), 0xff, first_size);
	table->next_of_row = MemoryContextAllocHuge(context, sizeof(uint32) * table->row_count);
	for (uint32 row = table->row_count; row-- > 0;)
	{
		uint32 *first = &table->first_of_group[table->group_of_row[row]];

		table->next_of_row[row] = *first;
		*first = row;
	}
}

Vector
build_table_column(const BuildTable *table, int column, const uint32 *rows)
{
	const PayloadColumn *payload = &table->payload[column];

	return (Vector){payload->values, payload->has_nulls ? payload->nulls : NULL, rows,
					table->row_count, payload->generation};
}

static Vector
load_own_rows(Batch *batch, int column)
{
	const BuildTable *table = batch->producer;
	Arena *arena = &batch->scratch->arena;
	int key_count = table->groups->key_count;

	if (column >= key_count)
		return build_table_column(table, column - key_count, rows_spelled_out(batch->rows, arena));
	return group_table_key(table->groups, column,
						   (RowList){table->group_of_row + batch->rows.first, 0, batch->count},
						   arena);
}

Batch *
build_table_rows(BuildTable *table, uint32 first, Scratch *scratch)
{
	RowList rows = {NULL, first, Min(table->row_count - first, BATCH_ROWS)};

	return batch_create(scratch, table->groups->key_count + table->payload_count, rows,
						load_own_rows, table);
}
