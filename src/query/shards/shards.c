#include "postgres.h"

#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "query/shards/paths.h"
#include "query/shards/remote.h"
#include "query/shards/shards.h"
#include "query/shards/spread.h"

static set_rel_pathlist_hook_type previous_rel_hook;
static create_upper_paths_hook_type previous_upper_hook;

static void
plan_rel(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *entry)
{
	if (previous_rel_hook != NULL)
		previous_rel_hook(root, rel, index, entry);

	bool is_shard = rel_is_shard(root, rel);

	if (!(is_shard || rel_is_sharded(rel)) || IS_DUMMY_REL(rel))
		return;
	rel->rows = Max(rel->rows, LEAST_REMOTE_ROWS);
	if (is_shard)
		replace_shard_scan(root, rel);
}

static void
plan_upper(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
		   void *extra)
{
	if (previous_upper_hook != NULL)
		previous_upper_hook(root, stage, input, output, extra);
	if (stage == UPPERREL_GROUP_AGG)
		replace_sharded_grouping(root, input, output, extra);
	else if (stage == UPPERREL_DISTINCT)
		replace_sharded_distinct(root, input, output);
}

void
shards_init(void)
{
	previous_rel_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = plan_rel;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = plan_upper;
}
