#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "exec/aggregate/grouper.h"
#include "exec/hash/spill.h"
#include "exec/settings.h"

/* Fewer groups than this gain nothing from being split up, however large their states are. */
#define FEWEST_GROUPS_TO_SPILL 32

/*
 * A full table with hardly more rows than groups has gained nothing by its size. For some times as
 * many rows again it is then spilled while it still fits the processor's cache. After that one of
 * middle size shows whether the rows have changed.
 */
#define LEAST_ROWS_PER_GROUP 1.5
#define SMALL_TABLE_GROUPS (3 * BATCH_ROWS - 1)
#define MIDDLE_TABLE_GROUPS (30 * BATCH_ROWS)
#define SMALL_TABLE_TURNS 16

/* Splitting a partition with more groups than this is quicker than merging it. */
#define LARGE_PARTITION_GROUPS (1 << 18)

/* A spill that is being merged back, partition by partition. */
typedef struct Backlog
{
	Spill *spill;
	int next_partition;
	bool has_large_partitions; /* one was, and they are much alike */
} Backlog;

struct Grouper
{
	KeyType *keys;
	int key_count;
	AggregateFunction **functions;
	int function_count;
	bool is_partial;
	TupleDesc exported_descriptor;

	MemoryContext memory; /* of the table and the states */
	GroupTable *table;
	uint8 **states;
	uint32 state_capacity;
	uint32 state_count;
	uint32 first_group; /* what the numbers that grouper_find gave count from */

	/* Groups on their way out, and those that stay when they have gone. */
	bool is_releasing;
	RowList released;
	RowList staying;
	Scratch scratch;

	uint64 rows_added; /* to this table */
	bool merges_little;
	int64 rows_for_small_tables;
	Spill *overflow;
	Backlog backlogs[SPILL_DEEPEST];
	int depth;

	uint64 spill_count;
};

static void
start_empty(Grouper *grouper, uint32 expected_groups)
{
	MemoryContextReset(grouper->memory);

	MemoryContext caller = MemoryContextSwitchTo(grouper->memory);

	grouper->table = group_table_create(grouper->keys, grouper->key_count);
	group_table_reserve(grouper->table, expected_groups);
	grouper->rows_added = 0;
	grouper->state_capacity = 1;
	grouper->state_count = 0;
	for (int i = 0; i < grouper->function_count; i++)
		grouper->states[i] = palloc(grouper->functions[i]->methods->state_size);
	MemoryContextSwitchTo(caller);
}

static TupleDesc
describe_exported(const Grouper *grouper)
{
	TupleDesc descriptor = CreateTemplateTupleDesc(grouper->key_count + grouper->function_count);

	for (int column = 0; column < descriptor->natts; column++)
		TupleDescInitEntry(descriptor, (AttrNumber) (column + 1), NULL,
						   column < grouper->key_count ? grouper->keys[column].type.oid : BYTEAOID,
						   -1, 0);
	return descriptor;
}

Grouper *
grouper_create(KeyType *keys, int key_count, List *calls, bool is_partial)
{
	Grouper *grouper = palloc0(sizeof(Grouper));

	grouper->keys = keys;
	grouper->key_count = key_count;
	grouper->function_count = list_length(calls);
	grouper->is_partial = is_partial;
	grouper->memory =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am groups", ALLOCSET_DEFAULT_SIZES);
	grouper->functions = palloc(sizeof(AggregateFunction *) * grouper->function_count);
	grouper->states = palloc(sizeof(uint8 *) * grouper->function_count);
	for (int i = 0; i < grouper->function_count; i++)
		grouper->functions[i] = aggregate_function_create(list_nth(calls, i), grouper->memory);
	grouper->exported_descriptor = describe_exported(grouper);
	scratch_init(&grouper->scratch);
	start_empty(grouper, 0);
	return grouper;
}

void
grouper_clear(Grouper *grouper)
{
	spill_destroy(grouper->overflow);
	grouper->overflow = NULL;
	while (grouper->depth > 0)
		spill_destroy(grouper->backlogs[--grouper->depth].spill);
	grouper->is_releasing = false;
	grouper->merges_little = false;
	start_empty(grouper, 0);
}

static void *
state_of(const Grouper *grouper, int index, uint32 group)
{
	return grouper->states[index] + grouper->functions[index]->methods->state_size * group;
}

static void
give_new_groups_states(Grouper *grouper)
{
	uint32 count = grouper->table->count;
	bool must_grow = count > grouper->state_capacity;

	while (count > grouper->state_capacity)
		grouper->state_capacity *= 2;
	for (int i = 0; i < grouper->function_count; i++)
	{
		size_t size = grouper->functions[i]->methods->state_size;

		if (must_grow)
			grouper->states[i] = repalloc_huge(grouper->states[i], size * grouper->state_capacity);
		memset(state_of(grouper, i, grouper->state_count), 0,
			   size * (count - grouper->state_count));
	}
	grouper->state_count = count;
}

static bool
are_all_one_group(const Vector *keys, int key_count, uint32 count)
{
	for (int key = 0; key < key_count; key++)
		if (keys[key].codes == NULL ||
			(keys[key].codes != zero_codes &&
			 memcmp(keys[key].codes, keys[key].codes + 1, sizeof(uint32) * (count - 1)) != 0))
			return false;
	return true;
}

const uint32 *
grouper_find(Grouper *grouper, const Vector *keys, Batch *batch)
{
	/* Usual by source or by time. Kernels know zero_codes, and then keep the state in registers. */
	bool is_one_group = are_all_one_group(keys, grouper->key_count, batch->count);
	const uint32 *groups = group_table_find(grouper->table, keys, is_one_group ? 1 : batch->count,
											LOOKUP_OR_ADD, batch->scratch);

	give_new_groups_states(grouper);
	grouper->rows_added += batch->count;
	grouper->first_group = is_one_group ? groups[0] : 0;
	return is_one_group ? zero_codes : groups;
}

RowList
grouper_sift(Grouper *grouper, int index, const uint32 *groups, const Vector *first_argument,
			 Batch *batch)
{
	AggregateFunction *function = grouper->functions[index];

	if (function->sift == NULL)
		return first_rows(batch->count);
	return function->sift(function, state_of(grouper, index, grouper->first_group), groups,
						  first_argument, batch);
}

void
grouper_update(Grouper *grouper, int index, const uint32 *groups, const Vector *arguments,
			   Batch *batch)
{
	AggregateFunction *function = grouper->functions[index];
	MemoryContext caller = MemoryContextSwitchTo(batch->scratch->context);

	function->methods->update(function, state_of(grouper, index, grouper->first_group), groups,
							  arguments, batch);
	MemoryContextSwitchTo(caller);
}

static Vector
export_plain_states(const Grouper *grouper, int index, Batch *batch)
{
	size_t size = grouper->functions[index]->methods->state_size;
	Datum *values = ARENA_ARRAY(&batch->scratch->arena, Datum, batch->count);

	for (uint32 row = 0; row < batch->count; row++)
	{
		const void *state = state_of(grouper, index, rowlist_at(batch->rows, row));

		values[row] = PointerGetDatum(blob_copy(&batch->scratch->arena, span_of(state, size)));
	}
	return (Vector){.values = values};
}

static Vector
load_group_column(Batch *batch, int column, bool as_states)
{
	const Grouper *grouper = batch->producer;
	int index = column - grouper->key_count;

	if (index < 0)
		return group_table_key(grouper->table, column, batch->rows, &batch->scratch->arena);

	AggregateFunction *function = grouper->functions[index];

	if (!as_states && function->methods->finish == NULL)
		return vector_take(&(Vector){.values = (Datum *) grouper->states[index]}, batch->rows,
						   &batch->scratch->arena);

	if (as_states && function->methods->export == NULL)
		return export_plain_states(grouper, index, batch);

	ValueType type =
		as_states ? attribute_type(grouper->exported_descriptor, column) : function->type;
	Results results = results_for(batch);
	MemoryContext caller = MemoryContextSwitchTo(batch->scratch->context);

	for (uint32 row = 0; row < batch->count; row++)
	{
		void *state = state_of(grouper, index, rowlist_at(batch->rows, row));
		NullableDatum value = as_states ? function->methods->export(function, state)
										: function->methods->finish(function, state);

		results_set(results, row, type, value.value, value.isnull);
	}
	MemoryContextSwitchTo(caller);
	return results_vector(results, batch);
}

static Vector
load_results(Batch *batch, int column)
{
	return load_group_column(batch, column, false);
}

static Vector
load_states(Batch *batch, int column)
{
	return load_group_column(batch, column, true);
}

void
grouper_release(Grouper *grouper, RowList finished, RowList open)
{
	grouper->is_releasing = true;
	grouper->released = finished;
	grouper->staying = open;
}

static void
release_all(Grouper *grouper)
{
	give_new_groups_states(grouper);
	grouper_release(grouper, first_rows(grouper->table->count), first_rows(0));
}

static Batch *
next_released(Grouper *grouper, ColumnLoader load)
{
	RowList *released = &grouper->released;
	RowList groups = {released->rows, released->first, Min(released->count, BATCH_ROWS)};

	scratch_reset(&grouper->scratch);
	if (groups.count > 0)
	{
		released->count -= groups.count;
		released->first += groups.count;
		if (released->rows != NULL)
			released->rows += groups.count;
		return batch_create(&grouper->scratch, grouper->exported_descriptor->natts, groups, load,
							grouper);
	}
	grouper->is_releasing = false;

	/* An empty list without an array is release_all's: then the keys' ids go too. */
	if (grouper->staying.rows == NULL)
	{
		/* While groups go to disk and come back, each table is about as large as the last. */
		bool is_typical =
			(grouper->overflow != NULL || grouper->depth > 0) && !grouper_is_over_limit(grouper);

		start_empty(grouper, is_typical ? grouper->table->count : 0);
		return NULL;
	}
	group_table_keep(grouper->table, grouper->staying);
	for (int i = 0; i < grouper->function_count; i++)
		keep_elements(grouper->states[i], grouper->functions[i]->methods->state_size,
					  grouper->staying);
	grouper->state_count = grouper->staying.count;
	return NULL;
}

static Spill *
overflow_of(Grouper *grouper)
{
	if (grouper->overflow == NULL)
		grouper->overflow = spill_create(grouper->exported_descriptor, grouper->keys,
										 grouper->key_count, grouper->depth);
	return grouper->overflow;
}

static void
spill_all(Grouper *grouper)
{
	release_all(grouper);
	for (Batch *batch; (batch = next_released(grouper, load_states)) != NULL;)
		spill_write(overflow_of(grouper), batch);
}

/* What the arrays would grow by if the next batch were all new groups. */
static size_t
coming_growth(const Grouper *grouper)
{
	size_t group_size = TABLE_BYTES_PER_GROUP;

	if (grouper->table->count + BATCH_ROWS < grouper->state_capacity)
		return 0;
	for (int i = 0; i < grouper->function_count; i++)
		group_size += grouper->functions[i]->methods->state_size;
	return group_size * grouper->state_capacity;
}

bool
grouper_is_over_limit(const Grouper *grouper)
{
	return MemoryContextMemAllocated(grouper->memory, true) + coming_growth(grouper) >
		   hash_memory_limit();
}

void
grouper_settle(Grouper *grouper)
{
	uint32 count = grouper->table->count;
	int64 rows = (int64) grouper->rows_added;
	bool stays_small = grouper->merges_little && grouper->rows_for_small_tables > 0;
	uint32 most_groups = stays_small ? SMALL_TABLE_GROUPS : MIDDLE_TABLE_GROUPS;

	if (!(grouper->merges_little && count > most_groups) &&
		(count < FEWEST_GROUPS_TO_SPILL || !grouper_is_over_limit(grouper)))
		return;
	if (grouper->is_partial)
	{
		release_all(grouper);
		return;
	}
	if (grouper->depth == SPILL_DEEPEST)
		return;
	if (stays_small)
		grouper->rows_for_small_tables -= rows;
	else
	{
		grouper->spill_count++;
		grouper->merges_little = (double) rows < LEAST_ROWS_PER_GROUP * count;
		grouper->rows_for_small_tables = SMALL_TABLE_TURNS * rows;
	}
	spill_all(grouper);
}

void
grouper_merge(Grouper *grouper, Batch *exported)
{
	batch_load_all(exported);

	const uint32 *groups = grouper_find(grouper, exported->columns, exported);
	MemoryContext caller = MemoryContextSwitchTo(exported->scratch->context);

	for (int i = 0; i < grouper->function_count; i++)
	{
		AggregateFunction *function = grouper->functions[i];
		const Vector *states = &exported->columns[grouper->key_count + i];

		for (uint32 row = 0; row < exported->count; row++)
		{
			NullableDatum state = vector_get(states, row);

			if (!state.isnull)
				function->methods->merge(
					function, state_of(grouper, i, grouper->first_group + groups[row]), state);
		}
	}
	MemoryContextSwitchTo(caller);
	grouper_settle(grouper);
}

GroupTable *
grouper_table_if_whole(Grouper *grouper)
{
	return grouper->overflow == NULL && !grouper->is_partial ? grouper->table : NULL;
}

void
grouper_close(Grouper *grouper)
{
	if (grouper->overflow == NULL)
	{
		release_all(grouper);
		return;
	}
	spill_all(grouper);
	grouper->backlogs[grouper->depth++] = (Backlog){grouper->overflow, 0};
	grouper->overflow = NULL;
	grouper->merges_little = false;
}

static void
work_off_backlog(Grouper *grouper)
{
	Backlog *backlog = &grouper->backlogs[grouper->depth - 1];

	if (backlog->next_partition == spill_partition_count(backlog->spill))
	{
		spill_destroy(backlog->spill);
		grouper->depth--;
		return;
	}
	for (Batch *batch; (batch = spill_read(backlog->spill, backlog->next_partition)) != NULL;)
	{
		CHECK_FOR_INTERRUPTS();
		if (backlog->has_large_partitions)
			spill_write(overflow_of(grouper), batch);
		else
			grouper_merge(grouper, batch);
	}
	backlog->has_large_partitions |=
		grouper->depth < SPILL_DEEPEST &&
		(grouper->overflow != NULL || grouper->table->count > LARGE_PARTITION_GROUPS);
	backlog->next_partition++;
	grouper_close(grouper);
}

Batch *
grouper_next(Grouper *grouper)
{
	for (;;)
	{
		Batch *batch = NULL;

		if (grouper->is_releasing)
			batch = next_released(grouper, grouper->is_partial ? load_states : load_results);
		if (batch != NULL || grouper->depth == 0)
			return batch;
		work_off_backlog(grouper);
	}
}

uint64
grouper_spill_count(const Grouper *grouper)
{
	return grouper->spill_count;
}
