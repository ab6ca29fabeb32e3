#include "pg/citus.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_namespace.h"
#include "nodes/primnodes.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

static Oid
find_in_catalog(const char *name)
{
	return get_relname_relid(name, PG_CATALOG_NAMESPACE);
}

bool
citus_is_installed(void)
{
	return OidIsValid(find_in_catalog("pg_dist_partition"));
}

static bool
look_up(Oid table, AttrNumber *column)
{
	*column = InvalidAttrNumber;
	if (!citus_is_installed())
		return false;

	Relation catalog = table_open(find_in_catalog("pg_dist_partition"), AccessShareLock);
	Oid index = find_in_catalog("pg_dist_partition_logical_relid_index");
	ScanKeyData key;

	ScanKeyInit(&key, get_attnum(RelationGetRelid(catalog), "logicalrelid"), BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(table));

	SysScanDesc scan = systable_beginscan(catalog, index, OidIsValid(index), NULL, 1, &key);
	HeapTuple row = systable_getnext(scan);
	bool is_null = true;
	Datum tree = row != NULL ? heap_getattr(row, get_attnum(RelationGetRelid(catalog), "partkey"),
											RelationGetDescr(catalog), &is_null)
							 : 0;

	if (!is_null)
		*column = castNode(Var, stringToNode(TextDatumGetCString(tree)))->varattno;
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return row != NULL;
}

bool
citus_manages(Oid table)
{
	AttrNumber column;

	return look_up(table, &column);
}

AttrNumber
citus_distribution_column(Oid table)
{
	AttrNumber column;

	look_up(table, &column);
	return column;
}
