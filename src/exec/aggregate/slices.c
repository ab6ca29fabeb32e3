#include "exec/aggregate/slices.h"

#include "core/base/hash.h"

bool
slices_claim(Slices *slices)
{
	if (slices->next == NULL)
		return false;
	slices->current = pg_atomic_fetch_add_u32(slices->next, 1);
	return slices->current < slices->count;
}

RowList
slice_rows(const Slices *slices, const Vector *key, const Batch *batch)
{
	bool *is_ours = ARENA_ARRAY(&batch->scratch->arena, bool, batch->count);
	MemoryContext caller = MemoryContextSwitchTo(batch->scratch->context);

	for (uint32 row = 0; row < batch->count; row++)
	{
		NullableDatum value = vector_get(key, row);

		/* Mixed again, or a slice would fill only some of a table's slots. */
		uint64 hash = value.isnull ? 0 : hash_word(key_hash(slices->key_type, value.value)) >> 32;

		is_ours[row] = hash * slices->count >> 32 == slices->current;
	}
	MemoryContextSwitchTo(caller);
	return rows_flagged(is_ours, batch->count, &batch->scratch->arena);
}
