/*
 * drop.h - chooses the stripes that are too old or too many, and deletes their rows.
 */
#pragma once

#include "query/policies/retention.h"

#include "datatype/timestamp.h"
#include "utils/snapshot.h"

typedef struct Dropping
{
	List *tables; /* open logs_am tables, which share the cap */
	Snapshot snapshot;

	const char *column; /* or NULL */
	TimestampTz before; /* DT_NOBEGIN drops nothing by age */
	int64 max_bytes;

	int budget;            /* how many more segments may lose rows */
	bool waits;            /* for views that are being advanced */
	bool keeps_referenced; /* a foreign key that objects keeps the stripe, and is no error */

	int64 dropped_rows;
	int kept_for_keys;
	bool is_over_budget;
} Dropping;

void drop_old_rows(Dropping *dropping);

/* How many rows from the given segment on are older than the limit. */
int64 count_old_rows(const Dropping *dropping, Relation table, uint32 first_segment);
