/*
 * groups.h - numbers the distinct combinations of several keys, from 0 in order of arrival.
 *
 * A group is the ids of its keys, four bytes each, so no value is looked at until it is emitted.
 */
#pragma once

#include "exec/hash/keys.h"

/* About, for each group that it has room for, and without the keys' own bytes. */
#define TABLE_BYTES_PER_GROUP 24

typedef struct GroupTable
{
	int key_count;
	KeySet *keys;
	uint32 count; /* without keys there is always one group */

	/* With a single key its ids are the groups, and these are not used. */
	uint32 capacity;
	uint32 *members; /* key_count ids per group */
	uint32 *slots;   /* a group plus one; 0 when free */
	int slot_bits;

	/* While all the ids side by side fit the slot bits, they are the slot, and nothing collides. */
	bool is_direct;
	uint8 *id_bits; /* per key */

	/*
	 * Equal values of a generic key may look different, as 1.0 and 1.00 do. So a group does not
	 * show its id's value but its first row's, kept here per key and group. NULL for other keys.
	 */
	Datum **own_values;
} GroupTable;

/* The table lives in the current memory context. */
GroupTable *group_table_create(KeyType *keys, int key_count);

/* Makes room in an empty table for so many groups. */
void group_table_reserve(GroupTable *table, uint32 count);

/* The group of each of the first `count` rows, or NO_ID. */
const uint32 *group_table_find(GroupTable *table, const Vector *keys, uint32 count, Lookup lookup,
							   Scratch *scratch);

static inline uint32
group_key_id(const GroupTable *table, uint32 group, int key)
{
	return table->key_count == 1 ? group : table->members[(size_t) group * table->key_count + key];
}

/* One key of the given groups, as a flat vector. */
Vector group_table_key(const GroupTable *table, int key, RowList groups, Arena *arena);

/* For several keys: drops all other groups and numbers these anew. */
void group_table_keep(GroupTable *table, RowList groups);
