/*
 * spill.c - the partitions are lists of blocks in one file. A row is a null flag per column and
 * then its values, aligned within the block so that they are used where they lie.
 */
#include "pg/compat.h"

#include "miscadmin.h"
#include "storage/buffile.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "core/base/hash.h"
#include "exec/hash/spill.h"
#include "exec/settings.h"
#include "pg/allocator.h"

/* A larger row has a block of its own. */
#define BLOCK_BYTES (16 << 10)

/*
 * The first round takes as many as a quarter of the memory allows, so that it is mostly the last.
 */
#define FEWEST_PARTITIONS 32
#define MOST_PARTITIONS 512

typedef struct Block
{
	off_t offset;
	int segment; /* of the file */
	uint32 row_count;
	size_t size;
} Block;

typedef struct Partition
{
	ByteBuffer written; /* Blocks */
	size_t blocks_read;

	uint8 *last_block; /* which stays in memory */
	size_t size;
	uint32 row_count;
} Partition;

struct Spill
{
	MemoryContext context;
	ValueType *types;
	int column_count;
	KeyType *keys;
	int key_count;
	int depth;
	BufFile *file; /* once needed */
	Scratch scratch;
	int partition_count;
	Partition partitions[FLEXIBLE_ARRAY_MEMBER];
};

Spill *
spill_create(TupleDesc descriptor, KeyType *keys, int key_count, int depth)
{
	MemoryContext context = AllocSetContextCreate(GetMemoryChunkContext(descriptor),
												  "logs_am spill", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Allocator allocator = context_allocator(context);
	ValueType *types = palloc(sizeof(ValueType) * descriptor->natts);
	size_t affordable = depth == 0 ? hash_memory_limit() / 4 / BLOCK_BYTES : 0;
	int count = (int) Min(Max(affordable, FEWEST_PARTITIONS), MOST_PARTITIONS);
	Spill *spill = palloc0(sizeof(Spill) + sizeof(Partition) * count);

	*spill = (Spill){context,   types, descriptor->natts,       keys,
					 key_count, depth, .partition_count = count};
	for (int column = 0; column < descriptor->natts; column++)
		types[column] = attribute_type(descriptor, column);
	for (int partition = 0; partition < count; partition++)
		bytes_init(&spill->partitions[partition].written, &allocator);
	scratch_init(&spill->scratch);
	MemoryContextSwitchTo(caller);
	return spill;
}

int
spill_partition_count(const Spill *spill)
{
	return spill->partition_count;
}

static inline size_t
aligned_for(const ValueType *type, size_t at)
{
	return type->class == CLASS_TEXT ? INTALIGN(at) : MAXALIGN(at);
}

static inline size_t
size_behind(const ValueType *type, Datum pointer)
{
	return type->length == -1 ? VARSIZE(DatumGetPointer(pointer))
							  : datumGetSize(pointer, false, type->length);
}

/* Returns where a row that starts at `at` ends. It is written there unless `block` is NULL. */
static pg_attribute_always_inline size_t
put_row(const Spill *spill, const Vector *columns, uint32 row, uint8 *block, size_t at)
{
	const ValueType *types = spill->types;
	const int column_count = spill->column_count;
	size_t end = at + column_count;

	for (int column = 0; column < column_count; column++)
	{
		NullableDatum value = vector_get(&columns[column], row);

		if (block != NULL)
			block[at + column] = value.isnull;
		if (value.isnull)
			continue;
		if (types[column].by_value)
		{
			if (block != NULL)
				memcpy(block + end, &value.value, sizeof(Datum));
			end += sizeof(Datum);
			continue;
		}

		size_t size = size_behind(&types[column], value.value);

		end = aligned_for(&types[column], end);
		if (block != NULL)
			memcpy(block + end, DatumGetPointer(value.value), size);
		end += size;
	}
	return end;
}

static void
write_block(Spill *spill, Partition *partition, uint8 *bytes, size_t size, uint32 row_count)
{
	Block block = {.row_count = row_count, .size = size};

	CHECK_FOR_INTERRUPTS();
	if (spill->file == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(spill->context);

		spill->file = BufFileCreateTemp(false);
		MemoryContextSwitchTo(caller);
	}
	BufFileTell(spill->file, &block.segment, &block.offset);
	BufFileWrite(spill->file, bytes, size);
	bytes_append(&partition->written, &block, sizeof(block));
}

static inline void
add_row(Spill *spill, Partition *partition, const Vector *columns, uint32 row)
{
	if (put_row(spill, columns, row, NULL, partition->size) > BLOCK_BYTES ||
		partition->row_count == BATCH_ROWS)
	{
		size_t size = put_row(spill, columns, row, NULL, 0);

		if (partition->row_count > 0)
			write_block(spill, partition, partition->last_block, partition->size,
						partition->row_count);
		partition->size = partition->row_count = 0;
		if (size > BLOCK_BYTES)
		{
			uint8 *block = palloc_extended(size, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

			write_block(spill, partition, block, put_row(spill, columns, row, block, 0), 1);
			pfree(block);
			return;
		}
	}
	if (partition->last_block == NULL)
		partition->last_block = MemoryContextAllocZero(spill->context, BLOCK_BYTES);
	partition->size = put_row(spill, columns, row, partition->last_block, partition->size);
	partition->row_count++;
}

void
spill_write(Spill *spill, Batch *batch)
{
	batch_load_all(batch);

	MemoryContext caller = MemoryContextSwitchTo(batch->scratch->context);

	for (uint32 row = 0; row < batch->count; row++)
	{
		uint64 hash = spill->depth;

		for (int key = 0; key < spill->key_count; key++)
		{
			NullableDatum value = vector_get(&batch->columns[key], row);

			hash = hash_word(hash) + (value.isnull ? 0 : key_hash(&spill->keys[key], value.value));
		}

		Partition *partition =
			&spill->partitions[(hash_word(hash) >> 32) * spill->partition_count >> 32];

		for (uint32 copies = batch->weights != NULL ? batch->weights[row] : 1; copies > 0; copies--)
			add_row(spill, partition, batch->columns, row);
	}
	MemoryContextSwitchTo(caller);
}

static Batch *
batch_of_block(Spill *spill, const uint8 *block, uint32 row_count)
{
	const ValueType *types = spill->types;
	const int column_count = spill->column_count;
	Batch *batch = batch_create(&spill->scratch, column_count, first_rows(row_count), NULL, NULL);
	Results *columns = ARENA_ARRAY(&spill->scratch.arena, Results, column_count);
	size_t at = 0;

	for (int column = 0; column < column_count; column++)
		columns[column] = results_for(batch);
	for (uint32 row = 0; row < row_count; row++)
	{
		const uint8 *nulls = block + at;

		at += column_count;
		for (int column = 0; column < column_count; column++)
		{
			Datum value = 0;

			if (nulls[column])
				columns[column].nulls[row] = true;
			else if (types[column].by_value)
			{
				memcpy(&value, block + at, sizeof(Datum));
				at += sizeof(Datum);
			}
			else
			{
				at = aligned_for(&types[column], at);
				value = PointerGetDatum(block + at);
				at += size_behind(&types[column], value);
			}
			columns[column].values[row] = value;
		}
	}
	for (int column = 0; column < column_count; column++)
		batch->columns[column] = results_vector(columns[column], batch);
	return batch;
}

Batch *
spill_read(Spill *spill, int number)
{
	Partition *partition = &spill->partitions[number];
	uint32 row_count = partition->row_count;

	scratch_reset(&spill->scratch);
	if (partition->blocks_read == partition->written.size / sizeof(Block))
	{
		partition->row_count = 0;
		return row_count > 0 ? batch_of_block(spill, partition->last_block, row_count) : NULL;
	}

	const Block *block = (const Block *) partition->written.data + partition->blocks_read++;
	uint8 *bytes = arena_alloc(&spill->scratch.arena, block->size);

	if (BufFileSeek(spill->file, block->segment, block->offset, SEEK_SET) != 0 ||
		BufFileRead(spill->file, bytes, block->size) != block->size)
		ereport(ERROR, errcode(ERRCODE_IO_ERROR),
				errmsg("could not read the temporary file of a hash table"));
	return batch_of_block(spill, bytes, block->row_count);
}

void
spill_destroy(Spill *spill)
{
	if (spill == NULL)
		return;
	if (spill->file != NULL)
		BufFileClose(spill->file);
	MemoryContextDelete(spill->context);
}
