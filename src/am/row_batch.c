#include "postgres.h"

#include "am/row_batch.h"
#include "pg/allocator.h"
#include "storage/layout.h"

#define BATCH_BYTES ((uint64) 4 << 20)

void
row_batch_init(RowBatch *batch, Relation table, TableReader *reader)
{
	*batch = (RowBatch){.table = table, .reader = reader};
	arena_init_here(&batch->arena);
}

uint32
row_batch_capacity(const Part *part)
{
	uint64 row_bytes = 1;

	for (int i = 0; i < part->attribute_count; i++)
		row_bytes += sizeof(Cell) + stripe_column(part->stripe, i)->raw_bytes / part->row_count;
	return Max(Min(BATCH_BYTES / row_bytes, BLOCK_ROWS), 64);
}

void
row_batch_set(RowBatch *batch, const Part *part, RowList rows)
{
	arena_reset(&batch->arena);
	batch->part = part;
	batch->rows = rows;
	batch->decoded_count = 0;
	batch->columns = ARENA_ARRAY(&batch->arena, BatchColumn, part->attribute_count);
}

static bool
decode_column(RowBatch *batch, Form_pg_attribute attribute, int index)
{
	BatchColumn *column = &batch->columns[index];
	uint32 count = batch->rows.count;

	column->values = ARENA_ARRAY(&batch->arena, Cell, count);
	column->nulls = ARENA_ARRAY(&batch->arena, bool, count);
	if (attribute->attisdropped)
	{
		memset(column->values, 0, count * sizeof(Cell));
		memset(column->nulls, true, count);
		return true;
	}

	if (value_kind_is_word(stripe_column(batch->part->stripe, index)->kind) != attribute->attbyval)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("table \"%s\" is damaged", RelationGetRelationName(batch->table)),
				errdetail("Column \"%s\" is stored as another type.", NameStr(attribute->attname)));
	while (!stripe_read_values(batch->part->stripe, index, batch->rows, &batch->arena,
							   column->values, column->nulls))
	{
		if (batch->reader == NULL)
			return false;
		table_reader_recover(batch->reader);
	}
	layout_make_datums(attribute, column->values, column->nulls, count, &batch->arena);
	return true;
}

bool
row_batch_decode_more(RowBatch *batch, TupleDesc descriptor, int count)
{
	for (; batch->decoded_count < count; batch->decoded_count++)
	{
		if (!decode_column(batch, TupleDescAttr(descriptor, batch->decoded_count),
						   batch->decoded_count))
			return false;
	}
	return true;
}
