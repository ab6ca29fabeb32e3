/*
 * top_paths.c - tells the node below ORDER BY ... LIMIT, DISTINCT ON or row_number() <= N,
 * which rows it may drop.
 */
#include "pg/compat.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "exec/expr/expr.h"
#include "exec/hash/keys.h"
#include "planner/paths.h"

/* Rows that were among the best for a while come through too. */
#define ROWS_PASSED_PER_WINNER 3
#define UNKNOWN_LIMIT 1000
#define MOST_PLACES_IN_GROUP 100

static bool
varies_within_query(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind != PARAM_EXTERN;
	return expression_tree_walker(node, varies_within_query, NULL);
}

static int
place_in_target(const PathTarget *target, Index sort_reference)
{
	for (int i = 0; i < list_length(target->exprs); i++)
		if (get_pathtarget_sortgroupref(target, i) == sort_reference)
			return i;
	return -1;
}

/* The TopFields of plan.h, or NIL. */
static List *
describe_keys(List *limits, List *clauses, int group_keys, const PathTarget *target)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, clauses)
	{
		columns = lappend_int(
			columns, place_in_target(target, lfirst_node(SortGroupClause, cell)->tleSortGroupRef));
		if (llast_int(columns) < 0)
			return NIL;
	}
	return list_make4(limits, columns, clauses, makeInteger(group_keys));
}

static List *
describe_top(const Query *query, const PathTarget *target)
{
	List *limits = list_make1(query->limitCount);

	if (query->limitOffset != NULL)
		limits = lappend(limits, query->limitOffset);
	if (varies_within_query((Node *) limits, NULL) || !expr_is_vectorizable((Node *) limits))
		return NIL;
	fix_opfuncids((Node *) limits);
	return describe_keys(limits, query->sortClause, 0, target);
}

static List *
describe_firsts(PlannerInfo *root, List *groups, List *order, List *limits,
				const PathTarget *target)
{
	List *clauses = order != NIL ? lappend(list_copy(groups), linitial(order)) : groups;
	ListCell *cell;

	foreach (cell, clauses)
	{
		SortGroupClause *clause = lfirst(cell);
		Oid type = exprType(get_sortgroupclause_expr(clause, root->processed_tlist));

		if (foreach_current_index(cell) < list_length(groups)
				? !key_equality_is_supported(clause->eqop, type)
				: !type_sorts_as_word(type, clause->sortop))
			return NIL;
	}
	return describe_keys(limits, clauses, list_length(groups), target);
}

static double
count_winners(PlannerInfo *root, List *top)
{
	double winners = 0;
	ListCell *cell;

	foreach (cell, (List *) list_nth(top, TOP_LIMITS))
	{
		Const *limit = (Const *) estimate_expression_value(root, lfirst(cell));

		winners += IsA(limit, Const) && !limit->constisnull
					   ? (double) DatumGetInt64(limit->constvalue)
					   : UNKNOWN_LIMIT;
	}
	return Max(winners, 1);
}

/* True when the scan can go straight to the best rows and skip the rest. */
static bool
skips_by_first_key(const BatchPath *path, List *top)
{
	Node *key =
		list_nth(path->custom.path.pathtarget->exprs, linitial_int(list_nth(top, TOP_COLUMNS)));

	return intVal(list_nth(top, TOP_GROUP_KEYS)) == 0 && path->estimate != NULL &&
		   !path->custom.path.parallel_aware && IsA(key, Var) && type_orders_as_word(exprType(key));
}

/* A copy of the path with the top-N on every node of ours that gives its rows. */
static Path *
with_top(PlannerInfo *root, Path *path, List *top, double winners)
{
	if (as_batch_path(path) != NULL)
	{
		BatchPath *copy = (BatchPath *) path_with_target(root, path, path->pathtarget);
		double rows = Min(path->rows, winners * ROWS_PASSED_PER_WINNER);
		Cost cost = copy->batch_cost;

		copy->custom.custom_private = list_copy(copy->custom.custom_private);
		linitial(copy->custom.custom_private) = top;
		if (skips_by_first_key(copy, top))
			cost *= Min(1, rows / path->rows + 2 / Max(copy->estimate->stripes_read, 1));
		batch_path_set_cost(copy, rows, Min(cost, copy->custom.path.startup_cost), cost);
		return &copy->custom.path;
	}
	if (!IsA(path, AppendPath))
		return path;

	AppendPath *append = memcpy(palloc(sizeof(AppendPath)), path, sizeof(AppendPath));
	ListCell *cell;

	append->subpaths = list_copy(append->subpaths);
	append->path.rows = 0;
	append->path.total_cost = append->path.startup_cost;
	foreach (cell, append->subpaths)
	{
		Path *child = lfirst(cell) = with_top(root, lfirst(cell), top, winners);

		append->path.rows += child->rows;
		append->path.total_cost += child->total_cost;
	}
	return &append->path;
}

static void
add_sorted(PlannerInfo *root, RelOptInfo *output, Path *input, double winners)
{
	PathTarget *target = ((Path *) linitial(output->pathlist))->pathtarget;
	Path *sorted = (Path *) create_sort_path(root, output, input, root->sort_pathkeys, winners);

	if (sorted->pathtarget != target)
		sorted = apply_projection_to_path(root, output, sorted, target);
	add_path(output, sorted);
}

void
add_top_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	const Query *query = root->parse;
	Path *whole = cheapest_batch_path(input->pathlist);
	Path *partial = cheapest_batch_path(input->partial_pathlist);

	if (whole == NULL || root->sort_pathkeys == NIL || query->limitCount == NULL ||
		query->limitOption == LIMIT_OPTION_WITH_TIES || query->rowMarks != NIL ||
		query->hasTargetSRFs)
		return;

	List *top = describe_top(query, whole->pathtarget);

	if (top == NIL)
		return;

	double winners = count_winners(root, top);

	add_sorted(root, output, with_top(root, whole, top, winners), winners);
	if (partial == NULL || !output->consider_parallel)
		return;
	partial = with_top(root, partial, top, winners);
	add_sorted(root, output, gather_path_over(root, input, partial), winners);
}

void
add_firsts_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	Path *whole = cheapest_batch_path(input->pathlist);

	if (whole == NULL || root->distinct_pathkeys == NIL || root->parse->hasTargetSRFs)
		return;

	List *keys = root->parse->distinctClause;
	List *top = describe_firsts(root, keys, list_difference(root->parse->sortClause, keys), NIL,
								whole->pathtarget);
	List *order = list_length(root->sort_pathkeys) > list_length(root->distinct_pathkeys)
					  ? root->sort_pathkeys
					  : root->distinct_pathkeys;
	double groups = ((Path *) linitial(output->pathlist))->rows;

	if (top == NIL)
		return;

	Path *sorted =
		(Path *) create_sort_path(root, output, with_top(root, whole, top, groups), order, -1);

	add_path(output, (Path *) create_upper_unique_path(
						 root, output, sorted, list_length(root->distinct_pathkeys), groups));
}

/* N, if the window's one function is row_number() and the server stops it past N; else 0. */
static int64
places_wanted(PlannerInfo *root, const WindowAggPath *window)
{
	List *conditions = window_run_conditions(window);

	if (list_length(conditions) != 1 || list_length(root->parse->windowClause) != 1 ||
		find_window_functions((Node *) root->processed_tlist, window->winclause->winref)
				->numWindowFuncs != 1)
		return 0;

	const OpExpr *test = linitial_node(OpExpr, conditions);
	const WindowFunc *call = linitial(test->args);
	const Const *bound = lsecond(test->args);

	if (!IsA(call, WindowFunc) || call->winfnoid != F_ROW_NUMBER || !IsA(bound, Const) ||
		bound->constisnull)
		return 0;
	switch (get_opcode(test->opno))
	{
		case F_INT8LE:
		case F_INT8LT:
			return DatumGetInt64(bound->constvalue);
		case F_INT84LE:
		case F_INT84LT:
			return DatumGetInt32(bound->constvalue);
		default:
			return 0;
	}
}

void
add_numbered_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	Path *whole = cheapest_batch_path(input->pathlist);
	const WindowAggPath *plain = linitial(output->pathlist);

	if (whole == NULL || !IsA(plain, WindowAggPath) || root->parse->hasTargetSRFs)
		return;

	int64 places = places_wanted(root, plain);
	List *keys = plain->winclause->partitionClause;
	List *order = list_difference(plain->winclause->orderClause, keys);

	if (places < 1 || places > MOST_PLACES_IN_GROUP || keys == NIL || order == NIL)
		return;

	Const *limit =
		makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(places), false, true);
	List *top = describe_firsts(root, keys, order, list_make1(limit), whole->pathtarget);

	if (top == NIL)
		return;

	double groups = estimate_num_groups(root, get_sortgrouplist_exprs(keys, root->processed_tlist),
										whole->rows, NULL, NULL);
	WindowAggPath *window = memcpy(palloc(sizeof(WindowAggPath)), plain, sizeof(WindowAggPath));

	window->subpath = (Path *) create_sort_path(
		root, output, with_top(root, whole, top, groups * (double) places), root->window_pathkeys,
		-1);
	window->path.pathkeys = window->subpath->pathkeys;
	window->path.parallel_workers = 0;
	window->path.rows = window->subpath->rows;
	window->path.parallel_safe &= window->subpath->parallel_safe;
	window->path.startup_cost = window->subpath->total_cost;
	window->path.total_cost = window->subpath->total_cost + window->path.rows * cpu_tuple_cost;
	add_path(output, &window->path);
}
