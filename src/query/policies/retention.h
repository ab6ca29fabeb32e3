/*
 * retention.h - a retention policy, as its trigger stores it.
 *
 *   CREATE TRIGGER logs_am_retention AFTER UPDATE OF time_column ON t
 *       EXECUTE FUNCTION logs_am.retention('30.00:00:00', '1073741824')
 *
 * An empty argument is no limit. The trigger does nothing when it fires.
 */
#pragma once

#include "postgres.h"

#include "fmgr.h"
#include "utils/rel.h"

#define RETENTION_TRIGGER "logs_am_retention"
#define NO_LIMIT PG_INT64_MAX

typedef struct Retention
{
	Oid table;     /* that has the trigger */
	int64 max_age; /* in ticks */
	int64 max_bytes;
	char *column; /* or NULL */
	bool is_enabled;
} Retention;

extern PGDLLEXPORT Datum logs_am_retention(PG_FUNCTION_ARGS);

/* The table's own policy. */
bool retention_read(Relation table, Retention *policy);

/* The table's own, or that of its nearest ancestor, unless that is disabled or being altered. */
bool retention_find(Relation table, Retention *policy);

void retention_write(Relation table, const Retention *policy);

bool type_is_time(Oid type);

/* Matches `name` as KQL does. Without one, the table must have exactly one time column. */
char *choose_time_column(Relation table, const char *name);

/* Raises an error unless the user owns the table and all its rows are in logs_am tables. */
void check_may_drop_rows(Relation table);
