#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_class.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/partcache.h"

#include "am/load/column_input.h"
#include "am/load/partitions.h"
#include "am/load/target.h"

#define NO_PARTITION (-1)

/* All copies, so that no table stays open: a trigger or the load itself may change it. */
struct Division
{
	TupleDesc root;
	MemoryContext context;
	MemoryContext key_memory;

	int key_count;
	int fields[PARTITION_MAX_KEYS];
	FmgrInfo functions[PARTITION_MAX_KEYS];
	Oid collations[PARTITION_MAX_KEYS];
	Datum values[PARTITION_MAX_KEYS]; /* of the row at hand */
	bool nulls[PARTITION_MAX_KEYS];

	PartitionBoundInfo bounds; /* NULL if there is no partition */
	Oid *ids;
	Partition **partitions; /* NULL until a row has come */
};

static int
source_of(const Partition *partition, int attribute)
{
	return partition->sources != NULL ? partition->sources[attribute] : attribute;
}

/* A table made after its parent dropped a column, or attached later, numbers them differently. */
static int *
find_sources(TupleDesc descriptor, TupleDesc root)
{
	int *sources = palloc(descriptor->natts * sizeof(int));
	bool is_alike = descriptor->natts == root->natts;

	for (int i = 0; i < descriptor->natts; i++)
	{
		sources[i] = attribute_named_like(root, TupleDescAttr(descriptor, i));
		is_alike &= sources[i] == i;
	}
	return is_alike ? NULL : sources;
}

static Division *
read_division(const Partition *partition, Relation table, TupleDesc root)
{
	PartitionKey key = RelationGetPartitionKey(table);
	Division *division = palloc0(sizeof(*division));

	division->root = root;
	division->context = CurrentMemoryContext;
	division->key_memory =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am load keys", ALLOCSET_SMALL_SIZES);
	division->key_count = key->partnatts;
	for (int i = 0; i < key->partnatts; i++)
	{
		division->fields[i] = source_of(partition, key->partattrs[i] - 1);
		division->collations[i] = key->partcollation[i];
		fmgr_info_copy(&division->functions[i], &key->partsupfunc[i], CurrentMemoryContext);
	}

	PartitionDesc members = RelationGetPartitionDesc(table, true);

	if (members->nparts == 0)
		return division;
	division->bounds = partition_bounds_copy(members->boundinfo, key);
	division->ids =
		memcpy(palloc(members->nparts * sizeof(Oid)), members->oids, members->nparts * sizeof(Oid));
	division->partitions = palloc0(members->nparts * sizeof(Partition *));
	return division;
}

static Partition *
read_partition(Oid id, TupleDesc root)
{
	Relation table = table_open(id, RowExclusiveLock);
	Partition *partition = palloc0(sizeof(*partition));

	partition->id = id;
	partition->descriptor = CreateTupleDescCopy(RelationGetDescr(table));
	partition->sources = find_sources(partition->descriptor, root);
	partition->insert_reason = partition_insert_reason(table, root);
	if (partition->insert_reason == NULL && table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		partition->division = read_division(partition, table, root);
	table_close(table, NoLock);
	return partition;
}

Partition *
partition_tree(TupleDesc descriptor)
{
	Oid id = descriptor->natts > 0 ? TupleDescAttr(descriptor, 0)->attrelid : InvalidOid;
	Partition *root = palloc0(sizeof(*root));

	root->descriptor = descriptor;
	if (get_rel_relkind(id) == RELKIND_PARTITIONED_TABLE)
	{
		Relation table = table_open(id, RowExclusiveLock);

		root->division = read_division(root, table, descriptor);
		table_close(table, NoLock);
	}
	return root;
}

static int
search_bounds(Division *division)
{
	Datum *values = division->values;
	bool *nulls = division->nulls;
	PartitionBoundInfo bounds = division->bounds;
	int count = division->key_count;
	bool is_equal = false;

	if (bounds->strategy == PARTITION_STRATEGY_HASH)
		return bounds->indexes[compute_partition_hash_value(count, division->functions,
															division->collations, values, nulls) %
							   bounds->nindexes];
	if (memchr(nulls, true, count) != NULL)
		return bounds->null_index;
	if (bounds->strategy == PARTITION_STRATEGY_RANGE)
		return bounds
			->indexes[1 + partition_range_datum_bsearch(division->functions, division->collations,
														bounds, count, values, &is_equal)];

	int bound = partition_list_bsearch(division->functions, division->collations, bounds, values[0],
									   &is_equal);

	return bound >= 0 && is_equal ? bounds->indexes[bound] : NO_PARTITION;
}

static Partition *
step_down(Division *division, const Field *row)
{
	Datum *values = division->values;
	bool *nulls = division->nulls;

	if (division->bounds == NULL)
		return NULL;

	MemoryContext caller = MemoryContextSwitchTo(division->key_memory);

	for (int i = 0; i < division->key_count; i++)
	{
		int field = division->fields[i];

		nulls[i] = row[field].is_null;
		values[i] = nulls[i] ? 0 : field_datum(TupleDescAttr(division->root, field), row[field]);
	}

	int index = search_bounds(division);

	MemoryContextSwitchTo(division->context);
	MemoryContextReset(division->key_memory);
	index = index != NO_PARTITION ? index : division->bounds->default_index;
	if (index != NO_PARTITION && division->partitions[index] == NULL)
		division->partitions[index] = read_partition(division->ids[index], division->root);
	MemoryContextSwitchTo(caller);
	return index != NO_PARTITION ? division->partitions[index] : NULL;
}

Partition *
partition_for_row(Partition *root, const Field *row)
{
	Partition *partition = root;

	while (partition != NULL && partition->division != NULL)
		partition = step_down(partition->division, row);
	return partition;
}

const Field *
partition_arrange_row(const Partition *partition, const Field *row, Field *buffer)
{
	if (partition->sources == NULL)
		return row;
	for (int i = 0; i < partition->descriptor->natts; i++)
		buffer[i] = partition->sources[i] != NO_ATTRIBUTE ? row[partition->sources[i]]
														  : (Field){.is_null = true};
	return buffer;
}
