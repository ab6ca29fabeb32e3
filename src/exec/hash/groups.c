#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "core/count/histogram.h"
#include "exec/hash/groups.h"

#define FIRST_SLOT_BITS 8

/* Mostly empty slots cost little, and make the first probe nearly always the last. */
#define SLOTS_PER_GROUP 4

GroupTable *
group_table_create(KeyType *keys, int key_count)
{
	GroupTable *table = palloc0(sizeof(GroupTable));

	table->key_count = key_count;
	table->keys = palloc(sizeof(KeySet) * key_count);
	table->own_values = palloc0(sizeof(Datum *) * key_count);
	table->count = key_count == 0;
	for (int key = 0; key < key_count; key++)
		key_set_init(&table->keys[key], &keys[key]);
	if (key_count > 1)
	{
		table->slot_bits = FIRST_SLOT_BITS;
		table->id_bits = palloc0(key_count);
		table->capacity = (1U << FIRST_SLOT_BITS) / SLOTS_PER_GROUP;
		table->members = palloc(sizeof(uint32) * table->capacity * key_count);
		table->slots = palloc0(sizeof(uint32) << FIRST_SLOT_BITS);
		for (int key = 0; key < key_count; key++)
			if (keys[key].kind == KEY_GENERIC)
				table->own_values[key] = palloc(sizeof(Datum) * table->capacity);
	}
	return table;
}

static pg_attribute_always_inline uint32
home_slot(const uint32 *member, int key_count, int slot_bits)
{
	uint64 hash = 0;

	for (int key = 0; key < key_count; key++)
		hash = (hash + member[key]) * UINT64CONST(0x9e3779b97f4a7c15);
	return (uint32) (((hash ^ hash >> 32) * UINT64CONST(0xd6e8feb86659fd93)) >> (64 - slot_bits));
}

static inline uint32
direct_slot(const uint32 *member, int key_count, const uint8 *id_bits)
{
	uint32 slot = 0;

	for (int key = 0; key < key_count; key++)
		slot = slot << id_bits[key] | member[key];
	return slot;
}

static pg_attribute_always_inline void
index_groups_of(GroupTable *table, int key_count)
{
	const int slot_bits = table->slot_bits;
	const uint32 mask = (uint32) ((UINT64CONST(1) << slot_bits) - 1);
	uint32 *slots = memset(table->slots, 0, sizeof(uint32) << slot_bits);

	for (uint32 group = 0, count = table->count; group < count; group++)
	{
		const uint32 *member = &table->members[(size_t) group * key_count];
		uint32 at = table->is_direct ? direct_slot(member, key_count, table->id_bits)
									 : home_slot(member, key_count, slot_bits);

		while (slots[at] != 0)
			at = (at + 1) & mask;
		slots[at] = group + 1;
	}
}

static void
index_groups(GroupTable *table)
{
	if (table->key_count == 2)
		index_groups_of(table, 2);
	else if (table->key_count == 3)
		index_groups_of(table, 3);
	else if (table->key_count == 4)
		index_groups_of(table, 4);
	else
		index_groups_of(table, table->key_count);
}

/* True if the slots must be filled anew. */
static bool
make_room(GroupTable *table, uint32 more)
{
	if (table->count + more <= table->capacity)
		return false;
	for (; table->count + more > table->capacity; table->slot_bits++)
		table->capacity *= 2;
	table->members =
		repalloc_huge(table->members, sizeof(uint32) * table->capacity * table->key_count);
	for (int key = 0; key < table->key_count; key++)
		if (table->own_values[key] != NULL)
			table->own_values[key] =
				repalloc_huge(table->own_values[key], sizeof(Datum) * table->capacity);
	pfree(table->slots);
	table->slots =
		MemoryContextAllocHuge(GetMemoryChunkContext(table), sizeof(uint32) << table->slot_bits);
	return true;
}

void
group_table_reserve(GroupTable *table, uint32 count)
{
	if (table->key_count == 1)
		key_set_reserve(table->keys, count);
	else if (table->key_count > 1 && make_room(table, count))
		index_groups(table);
}

/* The same. A look-up must hash, since NO_ID has no place among the ids. */
static bool
choose_addressing(GroupTable *table, Lookup lookup)
{
	bool was_direct = table->is_direct;
	bool has_changed = false;
	int total_bits = 0;

	for (int key = 0; key < table->key_count; key++)
	{
		int bits = (int) pg_ceil_log2_32(table->keys[key].count);

		has_changed |= bits != table->id_bits[key];
		table->id_bits[key] = bits;
		total_bits += bits;
	}
	table->is_direct = lookup == LOOKUP_OR_ADD && total_bits <= table->slot_bits;
	return table->is_direct != was_direct || (was_direct && has_changed);
}

static void
find_directly(GroupTable *table, const uint32 **ids, uint32 count, uint32 *groups)
{
	uint32 *slots = table->slots;

	memcpy(groups, ids[table->key_count - 1], sizeof(uint32) * count);
	for (int key = table->key_count - 1, shift = 0; key > 0; key--)
		add_shifted(groups, ids[key - 1], shift += table->id_bits[key], count);
	for (uint32 row = 0; row < count; row++)
	{
		uint32 *slot = &slots[groups[row]];

		if (unlikely(*slot == 0))
		{
			for (int key = 0; key < table->key_count; key++)
				table->members[(size_t) table->count * table->key_count + key] = ids[key][row];
			*slot = ++table->count;
		}
		groups[row] = *slot - 1;
	}
}

/* `wanted` is room for key_count ids a row. A row with NO_ID among them is in no group. */
static pg_attribute_always_inline void
find_members(GroupTable *table, int key_count, const uint32 **ids, uint32 count, Lookup lookup,
			 uint32 *wanted, uint32 *groups)
{
	const int slot_bits = table->slot_bits;
	const uint32 mask = (uint32) ((UINT64CONST(1) << slot_bits) - 1);
	const size_t member_size = sizeof(uint32) * key_count;
	uint32 *slots = table->slots;
	uint32 *members = table->members;
	uint32 group_count = table->count;

	for (uint32 row = 0; row < count; row++)
	{
		for (int key = 0; key < key_count; key++)
			wanted[row * key_count + key] = ids[key][row];
		groups[row] = home_slot(&wanted[row * key_count], key_count, slot_bits);
		__builtin_prefetch(&slots[groups[row]]);
	}
	for (uint32 row = 0; row < count; row++)
	{
		const uint32 *member = &wanted[row * key_count];
		uint32 at = groups[row];

		while (slots[at] != 0 &&
			   memcmp(&members[(size_t) (slots[at] - 1) * key_count], member, member_size) != 0)
			at = (at + 1) & mask;
		if (slots[at] == 0 && lookup == LOOKUP_OR_ADD)
		{
			memcpy(&members[(size_t) group_count * key_count], member, member_size);
			slots[at] = ++group_count;
		}
		groups[row] = slots[at] - 1;
	}
	table->count = group_count;
}

/* For the groups from `first_new` on, which the rows have just brought, in their order. */
static void
keep_own_values(GroupTable *table, int key, const Vector *vector, const uint32 *groups,
				uint32 first_new)
{
	KeySet *set = &table->keys[key];
	ValueType type = set->key->type;

	for (uint32 row = 0, group = first_new; group < table->count; row++)
	{
		if (groups[row] != group)
			continue;

		NullableDatum own = vector_get(vector, row);
		Datum shared = set->values[group_key_id(table, group, key)];
		bool looks_same = own.isnull || datumIsEqual(own.value, shared, type.by_value, type.length);

		table->own_values[key][group++] =
			looks_same ? shared : value_copy(type, own.value, &set->arena);
	}
}

const uint32 *
group_table_find(GroupTable *table, const Vector *keys, uint32 count, Lookup lookup,
				 Scratch *scratch)
{
	const int key_count = table->key_count;

	if (key_count == 0)
		return zero_codes;
	if (key_count == 1)
	{
		const uint32 *ids = key_set_ids(table->keys, keys, count, lookup, scratch);

		table->count = table->keys->count;
		return ids;
	}

	const uint32 **ids = ARENA_ARRAY(&scratch->arena, const uint32 *, key_count);
	uint32 *wanted = ARENA_ARRAY(&scratch->arena, uint32, (size_t) count * key_count);
	uint32 *groups = ARENA_ARRAY(&scratch->arena, uint32, count);
	uint32 first_new = table->count;

	for (int key = 0; key < key_count; key++)
		ids[key] = key_set_ids(&table->keys[key], &keys[key], count, lookup, scratch);

	bool has_grown = lookup == LOOKUP_OR_ADD && make_room(table, count);

	if (choose_addressing(table, lookup) || has_grown)
		index_groups(table);

	/* A known number of keys turns the comparisons into a few instructions. */
	if (table->is_direct)
		find_directly(table, ids, count, groups);
	else if (key_count == 2)
		find_members(table, 2, ids, count, lookup, wanted, groups);
	else if (key_count == 3)
		find_members(table, 3, ids, count, lookup, wanted, groups);
	else if (key_count == 4)
		find_members(table, 4, ids, count, lookup, wanted, groups);
	else
		find_members(table, key_count, ids, count, lookup, wanted, groups);
	for (int key = 0; key < key_count; key++)
		if (table->own_values[key] != NULL)
			keep_own_values(table, key, &keys[key], groups, first_new);
	return groups;
}

Vector
group_table_key(const GroupTable *table, int key, RowList groups, Arena *arena)
{
	const KeySet *set = &table->keys[key];
	const Datum *own_values = table->own_values[key];
	Datum *values = ARENA_ARRAY(arena, Datum, groups.count);
	bool *nulls = ARENA_ARRAY(arena, bool, groups.count);

	for (uint32 i = 0; i < groups.count; i++)
	{
		uint32 group = rowlist_at(groups, i);
		uint32 id = group_key_id(table, group, key);

		values[i] = own_values != NULL ? own_values[group] : set->values[id];
		nulls[i] = id == set->null_id;
	}
	return (Vector){.values = values, .nulls = set->null_id != NO_ID ? nulls : NULL};
}

void
group_table_keep(GroupTable *table, RowList groups)
{
	keep_elements(table->members, sizeof(uint32) * table->key_count, groups);
	for (int key = 0; key < table->key_count; key++)
		if (table->own_values[key] != NULL)
			keep_elements(table->own_values[key], sizeof(Datum), groups);
	table->count = groups.count;
	index_groups(table);
}
