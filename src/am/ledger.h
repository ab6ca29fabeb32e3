/*
 * ledger.h - the extension's heap tables of facts about tables, whose OID is the first column.
 *
 * They are used as catalogs are: without privileges, since users must not edit them.
 */
#pragma once

#include "postgres.h"

#include "access/htup.h"
#include "storage/lockdefs.h"
#include "utils/rel.h"

/* NULL if the extension is not there. */
Relation ledger_open(const char *name, LOCKMODE lock);

/* Copies of the table's HeapTuples, whoever has committed them; with InvalidOid, of all. */
List *ledger_rows(Relation ledger, Oid table);

/* A value for each column. */
void ledger_insert(Relation ledger, Datum *values);

/* If another transaction is deleting the row too, so be it. */
void ledger_delete(Relation ledger, ItemPointer row);

/* With InvalidOid, the rows of the tables that have been dropped, of which we are not told. */
void ledger_forget(Relation ledger, Oid table);
