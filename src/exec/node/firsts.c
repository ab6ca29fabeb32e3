#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "exec/hash/groups.h"
#include "exec/node/firsts.h"
#include "exec/plan.h"
#include "exec/settings.h"

struct FirstsFilter
{
	List *columns; /* of the group's keys, and then of any sort keys */
	KeyType *keys;
	int key_count;
	Expr *order;
	bool descending;
	uint32 places; /* how many rows of a group count */

	MemoryContext memory;
	GroupTable *groups; /* NULL once there are too many, and every row goes through */
	int64 *best;        /* per group, the `places` greatest ranks so far, falling */
	uint32 capacity;
};

FirstsFilter *
firsts_filter_create(List *top, List *targets)
{
	FirstsFilter *filter = palloc0(sizeof(FirstsFilter));
	List *clauses = list_nth(top, TOP_CLAUSES);
	List *limits = list_nth(top, TOP_LIMITS);

	filter->columns = list_nth(top, TOP_COLUMNS);
	filter->key_count = intVal(list_nth(top, TOP_GROUP_KEYS));
	filter->places = limits != NIL ? DatumGetInt64(linitial_node(Const, limits)->constvalue) : 1;
	filter->keys = palloc0(sizeof(KeyType) * filter->key_count);
	filter->memory =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am firsts", ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i <= filter->key_count && i < list_length(clauses); i++)
	{
		const SortGroupClause *clause = list_nth(clauses, i);
		Node *key =
			(Node *) list_nth_node(TargetEntry, targets, list_nth_int(filter->columns, i))->expr;

		if (i < filter->key_count)
			key_type_init(&filter->keys[i], clause->eqop, exprType(key), exprCollation(key));
		else
		{
			filter->order = (Expr *) key;
			filter->descending =
				clause->sortop == lookup_type_cache(exprType(key), TYPECACHE_GT_OPR)->gt_opr;
		}
	}
	return filter;
}

void
firsts_filter_start(FirstsFilter *filter)
{
	MemoryContextReset(filter->memory);

	MemoryContext caller = MemoryContextSwitchTo(filter->memory);

	filter->groups = group_table_create(filter->keys, filter->key_count);
	filter->capacity = 1;
	filter->best = palloc(sizeof(int64) * filter->places);
	MemoryContextSwitchTo(caller);
}

static inline void
offer_rank(int64 *best, size_t places, int64 rank)
{
	size_t place = places - 1;

	if (rank <= best[place])
		return;
	for (; place > 0 && rank > best[place - 1]; place--)
		best[place] = best[place - 1];
	best[place] = rank;
}

/* Ties and nulls go through, since what places them is not known here. */
static void
flag_best_rows(FirstsFilter *filter, Batch *batch, const uint32 *groups, uint32 first_new,
			   bool *is_kept)
{
	const Vector *order = batch_column(batch, list_nth_int(filter->columns, filter->key_count));
	const int64 flip = filter->descending ? 0 : -1;
	const size_t places = filter->places;

	if (filter->groups->count > filter->capacity)
	{
		filter->capacity = 2 * filter->groups->count;
		filter->best = repalloc_huge(filter->best, sizeof(int64) * places * filter->capacity);
	}
	for (size_t i = first_new * places; i < filter->groups->count * places; i++)
		filter->best[i] = INT64_MIN;
	for (uint32 row = 0; row < batch->count; row++)
	{
		NullableDatum key = vector_get(order, row);

		if (!key.isnull)
			offer_rank(filter->best + groups[row] * places, places, (int64) key.value ^ flip);
	}
	for (uint32 row = 0; row < batch->count; row++)
	{
		NullableDatum key = vector_get(order, row);

		is_kept[row] = key.isnull || ((int64) key.value ^ flip) >=
										 filter->best[groups[row] * places + places - 1];
	}
}

void
firsts_filter_apply(FirstsFilter *filter, Batch *batch)
{
	if (filter->groups == NULL)
		return;

	Arena *arena = &batch->scratch->arena;
	Vector *keys = ARENA_ARRAY(arena, Vector, filter->key_count);
	bool *is_kept = ARENA_ARRAY(arena, bool, batch->count);
	uint32 next_new = filter->groups->count;

	for (int key = 0; key < filter->key_count; key++)
		keys[key] = *batch_column(batch, list_nth_int(filter->columns, key));

	const uint32 *groups =
		group_table_find(filter->groups, keys, batch->count, LOOKUP_OR_ADD, batch->scratch);

	if (filter->order != NULL)
		flag_best_rows(filter, batch, groups, next_new, is_kept);
	for (uint32 row = 0; filter->order == NULL && row < batch->count; row++)
		next_new += is_kept[row] = groups[row] == next_new;
	batch_narrow(batch, rows_flagged(is_kept, batch->count, arena));
	if (MemoryContextMemAllocated(filter->memory, true) > hash_memory_limit())
	{
		filter->groups = NULL;
		MemoryContextReset(filter->memory);
	}
}

Expr *
firsts_filter_order(const FirstsFilter *filter, bool *descending)
{
	*descending = filter->descending;
	return filter->order;
}
