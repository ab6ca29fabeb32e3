/*
 * paths.h - our paths, and what they share.
 *
 * We estimate times in nanoseconds. A unit of the planner's cost is about five microseconds: that
 * fits both its cost of a tuple and its cost of starting a worker.
 */
#pragma once

#include "pg/compat.h"

#include "nodes/pathnodes.h"

#include "exec/plan.h"
#include "planner/estimate.h"

#define NANOSECONDS(n) ((n) / 5000.0)

/* The planner copies a parameterized path as a plain CustomPath, so such a path has no more. */
typedef struct BatchPath
{
	CustomPath custom;
	Cost batch_cost;      /* without making tuples, for a parent that takes batches */
	double weighted_rows; /* how many rows it gives a parent that takes weights */
	Cost weighted_cost;

	/* Of a scan. */
	const ScanEstimate *estimate;
	double share; /* of the work, that falls to one process */
} BatchPath;

/* Takes its parallel properties from the relation and the first child. */
BatchPath *batch_path_create(const CustomPathMethods *methods, RelOptInfo *rel, PathTarget *target,
							 List *children, List *settings);
void batch_path_set_cost(BatchPath *batch, double rows, Cost startup_cost, Cost batch_cost);

Path *without_projection(Path *path);

/* NULL unless the path, projection aside, is ours and has no parameters. */
BatchPath *as_batch_path(Path *path);

/* That of our scan, or of a table's largest partition; else NULL. */
const ScanEstimate *path_estimate(Path *path);

/* A path with the same rows that computes `target`, and is costed for it. */
Path *path_with_target(PlannerInfo *root, Path *path, PathTarget *target);

/* Costs a scan for its target. */
void cost_scan(PlannerInfo *root, BatchPath *path);

/* Has a join's children give the paths of documents that it uses, and costs it for that. */
void push_paths_below_join(PlannerInfo *root, BatchPath *join);

/* An Append's children, else the path alone. NIL unless one of them is ours. */
List *batch_inputs(Path *path);

/* The cheapest path without parameters that has batch inputs, or NULL. */
Path *cheapest_batch_path(List *paths);

/* What a parent of ours pays for a child's rows, and how many it gets. */
Cost input_cost(Path *path, bool takes_weights, double *rows);
Cost cost_of_inputs(List *paths, bool takes_weights, double *rows);

/* Collects a partial path's rows. */
Path *gather_path_over(PlannerInfo *root, RelOptInfo *rel, Path *partial);

/* What the functions in expressions cost a row. */
Cost expression_cost(PlannerInfo *root, Node *exprs);

CustomScan *batch_plan_create(PlannerInfo *root, const CustomScanMethods *methods, CustomPath *path,
							  List *targets, List *children);

/* A target list of the expressions. */
List *targets_of(List *exprs);

extern const CustomPathMethods scan_path_methods;
extern const CustomPathMethods aggregate_path_methods;
extern const CustomPathMethods join_path_methods;

void add_scan_paths(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);
void add_join_paths(PlannerInfo *root, RelOptInfo *rel, RelOptInfo *outer, RelOptInfo *inner,
					JoinType type, JoinPathExtraData *extra);
void add_grouping_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output,
						GroupPathExtraData *extra);
void add_distinct_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);
void add_firsts_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);
void add_numbered_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);
void add_top_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);
