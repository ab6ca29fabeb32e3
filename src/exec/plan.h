/*
 * plan.h - what the planner tells our nodes.
 *
 * A node's custom_private has its top-N, which is NIL when it has none, its own settings, and
 * whether it may be stopped early. The enums below name the elements of the first two.
 */
#pragma once

#include "postgres.h"

#include "nodes/extensible.h"

extern const CustomScanMethods scan_plan_methods;
extern const CustomScanMethods aggregate_plan_methods;
extern const CustomScanMethods join_plan_methods;

static inline List *
plan_top(const CustomScan *plan)
{
	return linitial(plan->custom_private);
}

static inline List *
plan_settings(const CustomScan *plan)
{
	return lsecond(plan->custom_private);
}

/* True when a LIMIT reads the node's rows as they come, and so may never ask for the next. */
static inline bool
plan_stops_early(const CustomScan *plan)
{
	return boolVal(lthird(plan->custom_private));
}

/* The node may drop rows that cannot be among the first LIMIT + OFFSET of the Sort above it. */
typedef enum TopField
{
	TOP_LIMITS,  /* expressions without columns, to be added up */
	TOP_COLUMNS, /* per sort key, its position in the target list */
	TOP_CLAUSES, /* per sort key, its SortGroupClause */

	/*
	 * Under DISTINCT ON, how many of the keys make a group, of which only the first row counts. The
	 * next key, if any, sorts as a word. Under row_number() <= N likewise, with N as the one limit.
	 * Otherwise 0.
	 */
	TOP_GROUP_KEYS,
} TopField;

typedef enum ScanField
{
	SCAN_PROMOTABLE, /* per qual, 1 if row security lets it run before the others */
	SCAN_USES_PATHS, /* 0 if the documents that it looks into are dictionaries */
} ScanField;

typedef enum AggregateStage
{
	AGGREGATE_WHOLE,
	AGGREGATE_PARTIAL, /* gives keys and per aggregate a bytea state, or if DISTINCT a value */
	AGGREGATE_FINAL    /* takes those */
} AggregateStage;

/*
 * The scan tuple is the keys and then the aggregates. The children give the same columns and are
 * read one after another. In the expressions here, Var n is their column n.
 */
typedef enum AggregateField
{
	AGGREGATE_STAGE,
	AGGREGATE_KEYS,
	AGGREGATE_EQUALITIES, /* per key, the OID of its operator */
	AGGREGATE_CALLS,      /* Aggrefs */

	/* Only if the node is parallel-aware: see aggregate/slices.h. */
	AGGREGATE_SLICED_KEY,
	AGGREGATE_SLICE_COUNT,
} AggregateField;

/*
 * The children are those of the probe side and then those of the build side, and the scan tuple is
 * the columns of the two sides.
 * custom_exprs has the equalities, each with the probe side's expression on the left.
 */
typedef enum JoinField
{
	JOIN_TYPE,           /* JOIN_INNER, JOIN_SEMI, JOIN_LEFT or JOIN_ANTI */
	JOIN_PROBE_CHILDREN, /* how many */
} JoinField;
