/*
 * estimate.h - what a scan will read and give, from the directory and a few of the stripes.
 *
 * Logs are queried right after they are loaded, mostly at their newest end, and by terms. ANALYZE
 * knows about none of these, so we ask the table itself.
 */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"
#include "utils/rel.h"

#include "exec/expr/path_columns.h"

typedef struct ColumnEstimate
{
	double entries;     /* in a stripe's dictionary; 0 when it has none */
	double distinct;    /* in all that is read */
	double decode_time; /* a row */
	double width;
	double stored_width;
	bool has_shapes;
} ColumnEstimate;

typedef struct ScanEstimate
{
	double stripes;          /* whose header is read */
	double stripes_read;     /* that are not skipped */
	double rows_read;        /* in those */
	double filter_time;      /* for each of these */
	double rows_passing;     /* the filter, before the remaining quals */
	List *remaining_quals;   /* RestrictInfos */
	PathColumns *paths;      /* NULL if expressions are better run on the documents' dictionaries */
	ColumnEstimate *columns; /* of the table, and then of the paths */
} ScanEstimate;

/* `quals` are RestrictInfos. Times are in nanoseconds. */
ScanEstimate *estimate_scan(PlannerInfo *root, RelOptInfo *rel, Relation table, List *quals);

/*
 * How many values an expression over the table takes; 0 without an estimate, or if it cannot tell.
 */
double estimate_distinct(const ScanEstimate *estimate, Expr *key);

/* The bytes of a column without a dictionary; 0 for any other column or expression. */
double estimate_flat_width(const ScanEstimate *estimate, Expr *key);

/* How many combinations of the keys the stripes' dictionaries allow; infinity if unknown. */
double estimate_most_combinations(const ScanEstimate *estimate, List *keys);

/* To find a stored byte's page and copy it out. */
#define STORED_BYTE_TIME 0.1

/* Of a time bin. */
#define STEPS_PER_STRIPE 4
