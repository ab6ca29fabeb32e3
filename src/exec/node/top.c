#include "postgres.h"

#include "common/int.h"
#include "lib/binaryheap.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/sortsupport.h"

#include "exec/node/lottery.h"
#include "exec/node/top.h"
#include "exec/plan.h"
#include "exec/settings.h"

/* For a larger N, few rows would be dropped. */
#define LARGEST_N 100000

typedef struct TopKey
{
	int column;
	Expr *expr;
	ValueType type;
	SortSupportData order;
} TopKey;

typedef struct Candidate
{
	uint64 batch_number;
	uint32 row;
	NullableDatum keys[FLEXIBLE_ARRAY_MEMBER];
} Candidate;

struct TopFilter
{
	TopKey *keys;
	int key_count;
	bool first_key_is_word;
	bool draws_key;
	VectorExpr **limits;
	int limit_count;

	Scratch memory;
	binaryheap *best; /* the worst of them first; NULL when the filter lets everything through */
	Candidate *spare;
	uint64 batch_number;
};

TopFilter *
top_filter_create(List *top, List *targets, const TargetEntry *drawn, ExprScope *scope)
{
	TopFilter *filter = palloc0(sizeof(TopFilter));
	List *columns = list_nth(top, TOP_COLUMNS);
	List *clauses = list_nth(top, TOP_CLAUSES);

	filter->limits = expr_compile_list(list_nth(top, TOP_LIMITS), scope);
	filter->limit_count = list_length(list_nth(top, TOP_LIMITS));
	filter->draws_key = drawn != NULL;
	filter->key_count = list_length(columns);
	filter->keys = palloc0(sizeof(TopKey) * filter->key_count);
	for (int i = 0; i < filter->key_count; i++)
	{
		SortGroupClause *clause = list_nth(clauses, i);
		TopKey *key = &filter->keys[i];

		key->column = list_nth_int(columns, i);
		key->expr =
			drawn != NULL ? drawn->expr : list_nth_node(TargetEntry, targets, key->column)->expr;
		key->type = value_type_of(exprType((Node *) key->expr));
		key->order.ssup_cxt = CurrentMemoryContext;
		key->order.ssup_collation = exprCollation((Node *) key->expr);
		key->order.ssup_nulls_first = clause->nulls_first;
		PrepareSortSupportFromOrderingOp(clause->sortop, &key->order);
		if (i == 0)
			filter->first_key_is_word = type_sorts_as_word(key->type.oid, clause->sortop);
	}
	scratch_init(&filter->memory);
	return filter;
}

static int
compare_candidates(Datum left, Datum right, void *context)
{
	TopFilter *filter = context;
	const NullableDatum *a = ((Candidate *) DatumGetPointer(left))->keys;
	const NullableDatum *b = ((Candidate *) DatumGetPointer(right))->keys;
	int order = 0;

	for (int i = 0; i < filter->key_count && order == 0; i++)
		order = ApplySortComparator(a[i].value, a[i].isnull, b[i].value, b[i].isnull,
									&filter->keys[i].order);
	return order;
}

static Candidate *
new_candidate(TopFilter *filter)
{
	return palloc(offsetof(Candidate, keys) + sizeof(NullableDatum) * filter->key_count);
}

void
top_filter_start(TopFilter *filter)
{
	int64 wanted = 0;

	scratch_reset(&filter->memory);
	filter->best = NULL;
	for (int i = 0; i < filter->limit_count; i++)
	{
		NullableDatum limit = expr_constant(filter->limits[i], &filter->memory);
		int64 count = DatumGetInt64(limit.value);

		if (limit.isnull || count < 0 || count > LARGEST_N)
			return;
		wanted += count;
	}

	MemoryContext caller = MemoryContextSwitchTo(filter->memory.context);

	filter->best = binaryheap_allocate((int) Max(wanted, 1), compare_candidates, filter);
	filter->spare = new_candidate(filter);
	MemoryContextSwitchTo(caller);
}

static const Candidate *
worst_of_full_heap(const TopFilter *filter)
{
	if (filter->best == NULL || filter->best->bh_size < filter->best->bh_space)
		return NULL;
	return (Candidate *) DatumGetPointer(binaryheap_first(filter->best));
}

bool
top_filter_bound(const TopFilter *filter, TopBound *bound)
{
	const Candidate *worst = worst_of_full_heap(filter);

	if (worst == NULL || !filter->first_key_is_word || worst->keys[0].isnull)
		return false;

	const SortSupportData *order = &filter->keys[0].order;
	int64 edge = (int64) worst->keys[0].value;

	/* A tie loses, unless a later key can decide it. */
	int64 step = filter->key_count > 1 ? 0 : order->ssup_reverse ? 1 : -1;

	bound->nulls_pass = order->ssup_nulls_first;
	if (pg_add_s64_overflow(edge, step, &edge))
		bound->range = (KeyRange){1, 0};
	else
		bound->range =
			order->ssup_reverse ? (KeyRange){edge, INT64_MAX} : (KeyRange){INT64_MIN, edge};
	return true;
}

static void
narrow_to_bound(Batch *batch, const Vector *key, TopBound bound)
{
	uint32 *rows = ARENA_ARRAY(&batch->scratch->arena, uint32, batch->count);
	uint32 count = 0;

	for (uint32 row = 0; row < batch->count; row++)
	{
		NullableDatum value = vector_get(key, row);
		int64 word = (int64) value.value;

		rows[count] = row;
		count +=
			value.isnull ? bound.nulls_pass : (word >= bound.range.min) & (word <= bound.range.max);
	}
	batch_narrow(batch, (RowList){rows, 0, count});
}

/* Puts the spare candidate among the best, if it belongs there, and keeps `is_kept` in step. */
static void
offer_spare(TopFilter *filter, bool *is_kept)
{
	Candidate *offered = filter->spare;
	Candidate *worst = unconstify(Candidate *, worst_of_full_heap(filter));

	if (worst != NULL &&
		compare_candidates(PointerGetDatum(offered), PointerGetDatum(worst), filter) >= 0)
		return;
	for (int i = 0; i < filter->key_count; i++)
	{
		ValueType type = filter->keys[i].type;

		if (type.by_value)
			continue;
		if (!offered->keys[i].isnull)
			offered->keys[i].value = datumCopy(offered->keys[i].value, false, type.length);
		if (worst != NULL && !worst->keys[i].isnull)
			pfree(DatumGetPointer(worst->keys[i].value));
	}
	is_kept[offered->row] = true;
	if (worst == NULL)
	{
		binaryheap_add(filter->best, PointerGetDatum(offered));
		filter->spare = new_candidate(filter);
		return;
	}
	if (worst->batch_number == offered->batch_number)
		is_kept[worst->row] = false;
	binaryheap_replace_first(filter->best, PointerGetDatum(offered));
	filter->spare = worst;
}

void
top_filter_apply(TopFilter *filter, Batch *batch)
{
	const Candidate *worst = worst_of_full_heap(filter);
	TopBound bound;

	if (filter->draws_key)
		lottery_draw(batch, filter->keys[0].column,
					 worst != NULL ? DatumGetFloat8(worst->keys[0].value) : 1);
	if (filter->best == NULL)
		return;
	if (top_filter_bound(filter, &bound))
		narrow_to_bound(batch, batch_column(batch, filter->keys[0].column), bound);
	if (batch->count == 0)
		return;
	for (int i = 0; i < filter->key_count; i++)
		batch_column(batch, filter->keys[i].column);

	bool *is_kept = ARENA_ZEROS(&batch->scratch->arena, bool, batch->count);
	MemoryContext caller = MemoryContextSwitchTo(filter->memory.context);

	/* Later rows tend to have greater keys; meeting the best first spares most replacements. */
	bool backward = filter->keys[0].order.ssup_reverse;

	filter->batch_number++;
	for (uint32 step = 0; step < batch->count; step++)
	{
		Candidate *candidate = filter->spare;

		candidate->batch_number = filter->batch_number;
		candidate->row = backward ? batch->count - 1 - step : step;
		for (int i = 0; i < filter->key_count; i++)
			candidate->keys[i] =
				vector_get(&batch->columns[filter->keys[i].column], candidate->row);
		offer_spare(filter, is_kept);
	}
	MemoryContextSwitchTo(caller);
	batch_narrow(batch, rows_flagged(is_kept, batch->count, &batch->scratch->arena));

	if (MemoryContextMemAllocated(filter->memory.context, false) > hash_memory_limit())
	{
		filter->best = NULL;
		MemoryContextReset(filter->memory.context);
	}
}

List *
top_filter_key_exprs(const TopFilter *filter)
{
	List *exprs = NIL;

	for (int i = 0; i < filter->key_count; i++)
		exprs = lappend(exprs, filter->keys[i].expr);
	return exprs;
}

int
top_filter_word_column(const TopFilter *filter, bool *descending)
{
	const TopKey *key = &filter->keys[0];

	*descending = key->order.ssup_reverse;
	return filter->first_key_is_word && IsA(key->expr, Var) ? ((Var *) key->expr)->varattno - 1
															: -1;
}
