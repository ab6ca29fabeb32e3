#include "postgres.h"

#include "exec/vector/entries.h"

void
entries_init(Entries *entries)
{
	*entries = (Entries){0};
	arena_init_here(&entries->arena);
}

void
entries_restart(Entries *entries, uint32 count)
{
	arena_reset(&entries->arena);
	entries->generation = new_generation();
	entries->count = count;
	entries->missing = count;
	entries->has_nulls = false;
	entries->values = ARENA_ARRAY(&entries->arena, Datum, count);
	entries->nulls = ARENA_ARRAY(&entries->arena, bool, count);
	entries->filled = ARENA_ZEROS(&entries->arena, bool, count);
}

RowList
entries_missing(Entries *entries, RowList codes, Arena *arena)
{
	if (entries->missing == 0)
		return first_rows(0);

	uint32 *missing = ARENA_ARRAY(arena, uint32, Min(codes.count, entries->missing));
	bool *filled = entries->filled;
	uint32 count = 0;

	/* Marking an entry keeps it from being listed twice. */
	for (uint32 i = 0; i < codes.count; i++)
	{
		uint32 code = rowlist_at(codes, i);

		if (unlikely(!filled[code]))
		{
			filled[code] = true;
			missing[count++] = code;
		}
	}
	for (uint32 i = 0; i < count; i++)
		filled[missing[i]] = false;
	return (RowList){missing, 0, count};
}

void
entries_fill_from(Entries *entries, RowList codes, const Vector *values, ValueType type)
{
	for (uint32 row = 0; row < codes.count; row++)
		entries_fill_copy(entries, rowlist_at(codes, row), vector_get(values, row), type);
}
