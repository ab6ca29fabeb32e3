/*
 * join_paths.c - our hash join, where at least one side gives batches.
 */
#include "pg/compat.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "exec/expr/expr.h"
#include "exec/hash/keys.h"
#include "planner/documents.h"

#define BUILD_TIME 40
#define PROBE_TIME 8
#define PAIR_TIME 3

/* What a join path knows beyond its settings. */
enum
{
	PATH_EQUALITIES = 2,
	PATH_QUALS,
	PATH_SCAN_TUPLE
};

static Plan *
plan_join(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *quals,
		  List *children)
{
	CustomScan *plan = batch_plan_create(root, &join_plan_methods, path, targets, children);

	plan->custom_scan_tlist = targets_of(list_nth(path->custom_private, PATH_SCAN_TUPLE));
	plan->custom_exprs = list_nth(path->custom_private, PATH_EQUALITIES);
	plan->scan.plan.qual = list_nth(path->custom_private, PATH_QUALS);
	return &plan->scan.plan;
}

const CustomPathMethods join_path_methods = {"LogsJoin", plan_join};

/* The qual with the probe side on the left, if we can hash on it; else NULL. */
static OpExpr *
as_equality(const RestrictInfo *qual, Relids probe, Relids build)
{
	if (!qual->can_join || !OidIsValid(qual->hashjoinoperator) ||
		!expr_is_vectorizable((Node *) qual->clause))
		return NULL;

	OpExpr *equality = (OpExpr *) copyObjectImpl(qual->clause);

	if (bms_is_subset(qual->left_relids, build) && bms_is_subset(qual->right_relids, probe) &&
		OidIsValid(get_commutator(equality->opno)))
		CommuteOpExpr(equality);
	else if (!bms_is_subset(qual->left_relids, probe) || !bms_is_subset(qual->right_relids, build))
		return NULL;
	return key_equality_is_supported(equality->opno, exprType(linitial(equality->args))) ? equality
																						 : NULL;
}

typedef struct JoinSpec
{
	PlannerInfo *root;
	RelOptInfo *rel;
	JoinType type;
	const SpecialJoinInfo *special;
	List *equalities;
	List *quals;
} JoinSpec;

static Cost
key_cost(const JoinSpec *join, int side)
{
	Cost cost = 0;
	ListCell *cell;

	foreach (cell, join->equalities)
		cost += expression_cost(join->root, list_nth(lfirst_node(OpExpr, cell)->args, side));
	return cost;
}

static Cost
probing_cost(const JoinSpec *join, Path *probe, bool takes_weights, double *pairs)
{
	double rows;
	Cost cost = input_cost(probe, takes_weights, &rows);

	*pairs = join->rel->rows * rows / probe->parent->rows;
	return cost + rows * (NANOSECONDS(PROBE_TIME) + key_cost(join, 0)) +
		   *pairs * (NANOSECONDS(PAIR_TIME) + expression_cost(join->root, (Node *) join->quals));
}

static List *
children_of_side(Path *side)
{
	return batch_inputs(side) != NIL ? batch_inputs(side) : list_make1(side);
}

void
push_paths_below_join(PlannerInfo *root, BatchPath *join)
{
	CustomPath *path = &join->custom;
	List *wanted = pull_paths_and_vars((Node *) list_make3(
		path->path.pathtarget->exprs, list_nth(path->custom_private, PATH_EQUALITIES),
		list_nth(path->custom_private, PATH_QUALS)));
	int probe_count = intVal(list_nth(lsecond(path->custom_private), JOIN_PROBE_CHILDREN));
	List *tuple = list_nth(path->custom_private, PATH_SCAN_TUPLE);
	int probe_width = list_length(((Path *) linitial(path->custom_paths))->pathtarget->exprs);
	JoinSide probe = {list_truncate(list_copy(path->custom_paths), probe_count),
					  list_truncate(list_copy(tuple), probe_width)};
	JoinSide build = {list_copy_tail(path->custom_paths, probe_count),
					  list_copy_tail(tuple, probe_width)};
	Cost saving = ask_side_for_paths(root, &probe, wanted);

	/* A path of a missing row need not be NULL: kql.tostring gives ''. */
	if (!IS_OUTER_JOIN(intVal(list_nth(lsecond(path->custom_private), JOIN_TYPE))))
		saving += ask_side_for_paths(root, &build, wanted);
	path->custom_paths = list_concat(probe.children, build.children);
	path->custom_private = list_copy(path->custom_private);
	list_nth_cell(path->custom_private, PATH_SCAN_TUPLE)->ptr_value =
		list_concat(probe.exprs, build.exprs);
	join->batch_cost -= saving;
	join->weighted_cost = Min(join->weighted_cost, join->batch_cost);
	path->path.total_cost -= saving;
	path->path.startup_cost = Min(path->path.startup_cost, join->batch_cost);
}

/* The expressions with the build side's columns as they are known above the join. */
static List *
as_joined(const JoinSpec *join, List *exprs, const Path *build)
{
	if (!IS_OUTER_JOIN(join->type))
		return exprs;
	return (List *) nulled_by_outer_join((Node *) exprs, build->parent->relids, join->special);
}

static Path *
create_join_path(const JoinSpec *join, Path *probe, Path *build)
{
	BatchPath *path = batch_path_create(
		&join_path_methods, join->rel, join->rel->reltarget,
		list_concat_copy(children_of_side(probe), children_of_side(build)),
		list_make2(makeInteger(join->type), makeInteger(list_length(children_of_side(probe)))));
	double rows;
	Cost building = input_cost(build, false, &rows);

	building += rows * (NANOSECONDS(BUILD_TIME) + key_cost(join, 1));

	Cost probing = probing_cost(join, probe, false, &rows);

	batch_path_set_cost(path, rows, building, building + probing);
	path->weighted_cost = building + probing_cost(join, probe, true, &path->weighted_rows);
	path->custom.path.parallel_workers = probe->parallel_workers;
	path->custom.custom_private =
		list_concat(path->custom.custom_private,
					list_make3(as_joined(join, join->equalities, build), join->quals,
							   list_concat_copy(probe->pathtarget->exprs,
												as_joined(join, build->pathtarget->exprs, build))));
	push_paths_below_join(join->root, path);
	return &path->custom.path;
}

/*
 * How many distinct keys a scan has; 0 for any other path. What the stripes do not tell is unique.
 */
static double
count_keys(const JoinSpec *join, Path *path, int side)
{
	double keys = path_estimate(path) != NULL;
	ListCell *cell;

	foreach (cell, join->equalities)
	{
		double distinct =
			estimate_distinct(path_estimate(path), list_nth(lfirst_node(OpExpr, cell)->args, side));

		keys *= distinct > 0 ? distinct : path->rows;
	}
	return Min(keys, path->rows);
}

/* Without statistics the server assumes 200 keys, and so far too many pairs. */
static void
correct_row_count(const JoinSpec *join, Path *probe, Path *build)
{
	double keys = Max(count_keys(join, probe, 0), count_keys(join, build, 1));

	if (keys > 0 && join->type == JOIN_INNER)
		join->rel->rows = Min(join->rel->rows, clamp_row_est(probe->rows * build->rows / keys));
}

/* A path of ours may cost more than the cheapest as tuples, and still less as batches. */
static Path *
best_input(RelOptInfo *rel)
{
	Path *ours = cheapest_batch_path(rel->pathlist);
	Path *cheapest = rel->cheapest_total_path;
	double rows;

	if (ours != NULL && input_cost(ours, false, &rows) < input_cost(cheapest, false, &rows))
		return ours;
	return cheapest;
}

void
add_join_paths(PlannerInfo *root, RelOptInfo *rel, RelOptInfo *outer, RelOptInfo *inner,
			   JoinType type, JoinPathExtraData *extra)
{
	JoinSpec join = {root, rel, type, extra->sjinfo};
	ListCell *cell;
	bool is_outer =
		(type == JOIN_LEFT || type == JOIN_ANTI) && outer_join_stays_in_place(extra->sjinfo);

	/* EvalPlanQual cannot recheck a row inside our join. */
	if ((type != JOIN_INNER && type != JOIN_SEMI && !is_outer) || !enable_hashjoin ||
		rel->reloptkind != RELOPT_JOINREL || root->rowMarks != NIL ||
		!bms_is_empty(rel->lateral_relids))
		return;

	Path *probe = best_input(outer);
	Path *build = best_input(inner);

	if (probe->param_info != NULL || build->param_info != NULL ||
		(batch_inputs(probe) == NIL && batch_inputs(build) == NIL))
		return;
	foreach (cell, extra->restrictlist)
	{
		RestrictInfo *qual = lfirst(cell);
		bool follows_join = is_outer && RINFO_IS_PUSHED_DOWN(qual, rel->relids);
		OpExpr *equality = follows_join ? NULL : as_equality(qual, outer->relids, inner->relids);

		/* Only an inner join can test its other conditions on the finished pairs. */
		if (qual->pseudoconstant || (equality == NULL && !follows_join && type != JOIN_INNER))
			return;
		if (equality != NULL)
			join.equalities = lappend(join.equalities, equality);
		else
			join.quals = lappend(join.quals, qual->clause);
	}
	if (join.equalities == NIL)
		return;
	correct_row_count(&join, probe, build);
	add_path(rel, create_join_path(&join, probe, build));

	/* Each worker builds the whole table for its share of the probe side. */
	Path *partial = cheapest_batch_path(outer->partial_pathlist);
	Path *whole = get_cheapest_parallel_safe_total_inner(inner->pathlist);

	if (rel->consider_parallel && partial != NULL && whole != NULL)
		add_partial_path(rel, create_join_path(&join, partial, whole));
}
