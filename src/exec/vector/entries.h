/*
 * entries.h - the entries of a dictionary, filled in as rows come to need them.
 */
#pragma once

#include "exec/vector/batch.h"

typedef struct Entries
{
	Arena arena; /* also holds the values */
	uint64 generation;
	uint32 count;
	uint32 missing;
	bool has_nulls;
	Datum *values;
	bool *nulls;
	bool *filled;
} Entries;

void entries_init(Entries *entries);

/* Starts a new generation with `count` entries, none filled. */
void entries_restart(Entries *entries, uint32 count);

/* Lists the entries that `codes` name and that are not yet filled. */
RowList entries_missing(Entries *entries, RowList codes, Arena *arena);

/* The value must last as long as the generation. */
static inline void
entries_fill(Entries *entries, uint32 code, Datum value, bool is_null)
{
	entries->values[code] = value;
	entries->nulls[code] = is_null;
	entries->filled[code] = true;
	entries->has_nulls |= is_null;
	entries->missing--;
}

static inline void
entries_fill_copy(Entries *entries, uint32 code, NullableDatum value, ValueType type)
{
	entries_fill(entries, code, value.isnull ? 0 : value_copy(type, value.value, &entries->arena),
				 value.isnull);
}

/* Fills the entries that `codes` name with copies of the rows of a vector. */
void entries_fill_from(Entries *entries, RowList codes, const Vector *values, ValueType type);

static inline Vector
entries_vector(const Entries *entries, const uint32 *codes)
{
	return (Vector){entries->values, entries->has_nulls ? entries->nulls : NULL, codes,
					entries->count, entries->generation};
}
