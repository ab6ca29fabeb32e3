/*
 * bulk_delete.h - deletes rows by the stripe. As with TRUNCATE, no row trigger, rule or row
 * security policy has a say; but foreign keys do, and older snapshots keep the rows.
 */
#pragma once

#include "postgres.h"

#include "storage/arrivals.h"
#include "storage/table_reader.h"

/*
 * `rows` are visible rows of the part. Returns the RowRanges that it deleted, waiting for nobody.
 */
List *bulk_delete(Relation table, const Part *part, const RowSet *rows);

bool table_is_referenced(Relation table);

/* Runs the foreign keys' ON DELETE actions, deferred ones too, for what bulk_delete returned. */
void bulk_delete_apply_keys(Relation table, List *ranges);
