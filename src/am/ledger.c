#include "postgres.h"

#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "am/ledger.h"

Relation
ledger_open(const char *name, LOCKMODE lock)
{
	Oid ledger = get_relname_relid(name, get_namespace_oid("logs_am", true));

	return OidIsValid(ledger) ? table_open(ledger, lock) : NULL;
}

List *
ledger_rows(Relation ledger, Oid table)
{
	List *indexes = RelationGetIndexList(ledger);
	List *rows = NIL;
	ScanKeyData key;

	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(table));

	SysScanDesc scan =
		systable_beginscan(ledger, indexes != NIL ? linitial_oid(indexes) : InvalidOid,
						   indexes != NIL && OidIsValid(table), NULL, OidIsValid(table), &key);

	for (HeapTuple row; (row = systable_getnext(scan)) != NULL;)
		rows = lappend(rows, heap_copytuple(row));
	systable_endscan(scan);
	return rows;
}

void
ledger_insert(Relation ledger, Datum *values)
{
	bool nulls[MaxHeapAttributeNumber] = {false};

	CatalogTupleInsert(ledger, heap_form_tuple(RelationGetDescr(ledger), values, nulls));
}

void
ledger_delete(Relation ledger, ItemPointer row)
{
	TM_FailureData failure;

	heap_delete(ledger, row, GetCurrentCommandId(true), InvalidSnapshot, false, &failure, false);
}

void
ledger_forget(Relation ledger, Oid table)
{
	List *rows = ledger_rows(ledger, table);
	ListCell *cell;

	foreach (cell, rows)
	{
		HeapTuple row = lfirst(cell);
		bool is_null;
		Datum owner = heap_getattr(row, 1, RelationGetDescr(ledger), &is_null);

		if (OidIsValid(table) || !SearchSysCacheExists1(RELOID, owner))
			ledger_delete(ledger, &row->t_self);
	}
	list_free_deep(rows);
}
