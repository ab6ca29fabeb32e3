#include "pg/compat.h"

#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "exec/settings.h"
#include "planner/paths.h"
#include "planner/planner.h"
#include "planner/require.h"

static set_rel_pathlist_hook_type previous_rel_hook;
static set_join_pathlist_hook_type previous_join_hook;
static create_upper_paths_hook_type previous_upper_hook;

static void
offer_rel_paths(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *entry)
{
	if (previous_rel_hook != NULL)
		previous_rel_hook(root, rel, index, entry);
	add_scan_paths(root, rel, entry);
}

static void
offer_join_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
				 JoinType type, JoinPathExtraData *extra)
{
	if (previous_join_hook != NULL)
		previous_join_hook(root, join, outer, inner, type, extra);
	if (vectorize_mode != VECTORIZE_OFF)
		add_join_paths(root, join, outer, inner, type, extra);
}

static void
offer_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
				  void *extra)
{
	if (previous_upper_hook != NULL)
		previous_upper_hook(root, stage, input, output, extra);
	if (stage == UPPERREL_GROUP_AGG)
		add_grouping_paths(root, input, output, extra);
	else if (stage == UPPERREL_DISTINCT && root->parse->hasDistinctOn)
		add_firsts_paths(root, input, output);
	else if (stage == UPPERREL_DISTINCT)
		add_distinct_paths(root, input, output);
	else if (stage == UPPERREL_WINDOW)
		add_numbered_paths(root, input, output);
	else if (stage == UPPERREL_ORDERED)
		add_top_paths(root, input, output);
}

void
planner_init(void)
{
	previous_rel_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = offer_rel_paths;
	previous_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = offer_join_paths;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = offer_upper_paths;
	require_init();
}
