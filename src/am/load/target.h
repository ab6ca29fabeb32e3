/*
 * target.h - the table that a load fills.
 */
#pragma once

#include "postgres.h"

#include "utils/rel.h"

#include "am/load/columns.h"

typedef struct LoadTarget
{
	const char *name; /* as the user gave it */
	Relation table;   /* NULL until there is one */

	/* A dry run fills a temporary copy of this table, which may be InvalidOid. */
	bool is_dry_run;
	Oid real_table;

	TupleDesc descriptor;
	ColumnSet columns;
	const char **column_names; /* in UTF-8 */

	/* Why rows must go through INSERT, as in "it has an index"; NULL if stripes will do. */
	const char *insert_reason;

	MemoryContext context; /* holds all of the above */
} LoadTarget;

/* A name matches exactly, else as SQL reads it. Locks the table and checks the caller's rights. */
void target_open(LoadTarget *target, const char *name, bool is_dry_run);

/* The table that target_open would find, or InvalidOid. */
Oid target_find(const char *name);

/* With its schema, in quotes as needed. Also for a table that is yet to be made. */
char *target_sql_name(const LoadTarget *target);

/* Runs statements that create or change the table, and looks at it anew. */
void target_change(LoadTarget *target, const char *statements, List *widenings);

/* Whether the query, run as the caller, finds a row. */
bool target_query_finds_row(const char *query);

#define NO_ATTRIBUTE (-1)

/* The index in `descriptor` of another table's attribute. NO_ATTRIBUTE for a dropped one. */
int attribute_named_like(TupleDesc descriptor, Form_pg_attribute attribute);

/* As LoadTarget.insert_reason. */
const char *table_insert_reason(Relation table);

/* Why rows that fit the table with this descriptor must go through INSERT here; or NULL. */
const char *partition_insert_reason(Relation partition, TupleDesc root);

/* A domain runs its owner's checks, and a row or a range may hide a domain. */
bool type_has_plain_input(Oid type);
