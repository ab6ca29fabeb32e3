#include "query/shards/spread.h"

#include "fmgr.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"

#include "runtime/recognize.h"

PG_FUNCTION_INFO_V1(logs_am_spread);
PG_FUNCTION_INFO_V1(logs_am_spread_support);

/*
 * Deals out the rows that are inserted through the coordinator. A load puts any row on any shard,
 * so the key is a function that no filter has, and by which no shard is ever pruned.
 */
Datum
logs_am_spread(PG_FUNCTION_ARGS)
{
	int16 length;
	bool by_value;

	get_typlenbyval(get_fn_expr_argtype(fcinfo->flinfo, 0), &length, &by_value);
	PG_RETURN_UINT32(datum_image_hash(PG_GETARG_DATUM(0), by_value, length));
}

/* The planner calls it as it reads the partition key, which loads the library in time. */
Datum
logs_am_spread_support(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(NULL);
}

static bool
starts_with_spread(const List *keys)
{
	const FuncExpr *key = keys != NIL ? linitial(keys) : NULL;

	return key != NULL && IsA(key, FuncExpr) && function_entry_point(key->funcid) == logs_am_spread;
}

bool
relation_is_sharded(Relation table)
{
	PartitionKey key = RelationGetPartitionKey(table);

	return key != NULL && starts_with_spread(key->partexprs);
}

bool
rel_is_sharded(const RelOptInfo *rel)
{
	return rel->partexprs != NULL && starts_with_spread(rel->partexprs[0]);
}
