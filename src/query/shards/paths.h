/*
 * paths.h - the paths that replace the planner's own.
 */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"

/* Filters, and the statement's ORDER BY and LIMIT where no row past them can be needed. */
void replace_shard_scan(PlannerInfo *root, RelOptInfo *shard);

/* Each shard makes its own groups, and the server's last stage of an aggregate merges them. */
void replace_sharded_grouping(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output,
							  const GroupPathExtraData *extra);
void replace_sharded_distinct(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);
