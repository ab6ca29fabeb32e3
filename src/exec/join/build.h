/*
 * build.h - the build side of a hash join in memory. Its batches are the keys, then the payload.
 */
#pragma once

#include "exec/hash/groups.h"
#include "exec/vector/entries.h"
#include "exec/vector/tuples.h"

typedef struct PayloadColumn
{
	ValueType type;
	Datum *values;
	bool *nulls;
	bool has_nulls;
	uint64 generation;

	/* A dictionary's entry is copied once, however many rows use it. */
	Entries copies;
	uint64 copies_of;
} PayloadColumn;

typedef struct BuildTable
{
	GroupTable *groups;
	PayloadColumn *payload;
	int payload_count;
	Arena arena;

	uint32 row_count;
	uint32 capacity;
	uint32 *group_of_row;
	bool has_row_of_nulls;

	/* Chains of the rows with equal keys, ending in NO_ID. NULL while each group has one row. */
	uint32 *first_of_group;
	uint32 *next_of_row;
} BuildTable;

/* The table lives in the current memory context. */
BuildTable *build_table_create(KeyType *keys, int key_count, TupleDesc descriptor);

/* With `keys_only`, a key that is already there adds nothing. */
void build_table_add(BuildTable *table, Batch *batch, bool keys_only);

/* Adds a last row of nulls, whose group is one past those of the keys. */
void build_table_add_nulls(BuildTable *table);

/* Call it after the last row. */
void build_table_link(BuildTable *table);

/* One payload column of the given rows. */
Vector build_table_column(const BuildTable *table, int column, const uint32 *rows);

/* The rows from `first` on, as a batch like those that were added. */
Batch *build_table_rows(BuildTable *table, uint32 first, Scratch *scratch);
