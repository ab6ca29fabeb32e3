/*
 * aggregate_paths.c - our aggregate for GROUP BY and DISTINCT: alone, or as a partial stage in each
 * worker with a final one above the Gather, or with a slice of the groups in each worker.
 */
#include "pg/compat.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"
#include "parser/parse_oper.h"
#include "utils/selfuncs.h"

#include "core/sketch/quantile.h"
#include "exec/aggregate/function.h"
#include "exec/expr/expr.h"
#include "exec/hash/groups.h"
#include "exec/settings.h"
#include "planner/documents.h"

#define KEY_TIME 1.5
#define KERNEL_TIME 1
#define CATALOG_TIME 15
#define GROUP_TIME 15

/* For each row of a table that outgrows memory, and for each byte of its key. */
#define SPILL_TIME 50
#define SPILLED_BYTE_TIME 1

/* For each row that a process reads, and for each byte of the key that slices them. */
#define SLICE_TIME 3
#define SLICED_BYTE_TIME 0.1

typedef struct Grouping
{
	PlannerInfo *root;
	RelOptInfo *rel;
	PathTarget *target;
	List *having;
	List *keys;
	List *equalities;
	List *calls;

	/* A key without a dictionary, if its groups outgrow memory; else the width is 0. */
	int spilling_key;
	double spilling_width;
} Grouping;

/* What an aggregate path knows beyond its settings. */
enum
{
	PATH_SCAN_TUPLE = 2,
	PATH_HAVING
};

static bool
collect_params(Node *node, List **params)
{
	if (node != NULL && IsA(node, Param))
		*params = lappend(*params, node);
	return expression_tree_walker(node, collect_params, params);
}

static Plan *
plan_aggregate(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *quals,
			   List *children)
{
	CustomScan *plan = batch_plan_create(root, &aggregate_plan_methods, path, targets, children);

	plan->custom_scan_tlist = targets_of(list_nth(path->custom_private, PATH_SCAN_TUPLE));
	plan->scan.plan.qual = list_nth(path->custom_private, PATH_HAVING);

	/* This is the only place where the planner sees which parameters we depend on. */
	collect_params(list_nth(plan_settings(plan), AGGREGATE_KEYS), &plan->custom_exprs);
	collect_params(list_nth(plan_settings(plan), AGGREGATE_CALLS), &plan->custom_exprs);
	return &plan->scan.plan;
}

const CustomPathMethods aggregate_path_methods = {"LogsAggregate", plan_aggregate};

static bool
add_key(Grouping *grouping, Node *key, Oid equality)
{
	if (!OidIsValid(equality) || !key_equality_is_supported(equality, exprType(key)))
		return false;
	if (!list_member(grouping->keys, key))
	{
		grouping->keys = lappend(grouping->keys, key);
		grouping->equalities = lappend_oid(grouping->equalities, equality);
	}
	return true;
}

static bool
add_clauses(Grouping *grouping, List *clauses, List *targets)
{
	ListCell *cell;

	foreach (cell, clauses)
	{
		SortGroupClause *clause = lfirst(cell);

		if (!add_key(grouping, get_sortgroupclause_expr(clause, targets), clause->eqop))
			return false;
	}
	return true;
}

/* Returns true for what we cannot do. */
static bool
add_outputs(Node *node, Grouping *grouping)
{
	if (node == NULL || list_member(grouping->keys, node))
		return false;
	if (IsA(node, Aggref))
	{
		grouping->calls = list_append_unique(grouping->calls, node);
		return !aggregate_is_supported((Aggref *) node);
	}

	/* A column that depends on a primary key among the keys does not change the groups. */
	if (IsA(node, Var) || IsA(node, PlaceHolderVar))
	{
		Oid equality;

		get_sort_group_operators(exprType(node), false, false, false, NULL, &equality, NULL, NULL);
		return !add_key(grouping, node, equality);
	}
	return IsA(node, GroupingFunc) || expression_tree_walker(node, add_outputs, grouping);
}

typedef struct Inputs
{
	List *exprs;
	bool is_missing;
} Inputs;

/* Turns what the child gives into Vars of its columns. */
static Node *
refer_to_inputs(Node *node, Inputs *inputs)
{
	ListCell *cell;

	if (node == NULL || IsA(node, Const))
		return node;
	foreach (cell, inputs->exprs)
		if (equal(lfirst(cell), node))
			return (Node *) makeVar(INDEX_VAR, (AttrNumber) (foreach_current_index(cell) + 1),
									exprType(node), exprTypmod(node), exprCollation(node), 0);
	inputs->is_missing |= IsA(node, Var) || IsA(node, PlaceHolderVar) || IsA(node, Aggref);
	return expression_tree_mutator(node, refer_to_inputs, inputs);
}

static double
estimate_groups(const Grouping *grouping, Path *input)
{
	double rows = Max(input->parent->rows, input->rows);
	double groups = 1;
	List *unknown = NIL;
	ListCell *cell;

	foreach (cell, grouping->keys)
	{
		double distinct = estimate_distinct(path_estimate(input), lfirst(cell));

		if (distinct > 0)
			groups *= distinct;
		else
			unknown = lappend(unknown, lfirst(cell));
	}
	return Min(groups * estimate_num_groups(grouping->root, unknown, rows, NULL, NULL), rows);
}

static Cost
cost_per_row(const Grouping *grouping, const List *settings, bool *takes_weights)
{
	Cost cost = NANOSECONDS(KEY_TIME) * list_length(grouping->keys) +
				expression_cost(grouping->root, list_nth(settings, AGGREGATE_KEYS)) / 4;
	ListCell *cell;

	*takes_weights = true;
	foreach (cell, (List *) list_nth(settings, AGGREGATE_CALLS))
	{
		Aggref *call = lfirst(cell);
		bool has_kernel = kernel_for(call) != NULL && call->aggdistinct == NIL;

		cost += NANOSECONDS(has_kernel ? KERNEL_TIME : CATALOG_TIME) +
				expression_cost(grouping->root, (Node *) list_make2(call->args, call->aggfilter));
		*takes_weights &= aggregate_takes_weights(call);
	}
	return cost;
}

static Path *
create_stage(const Grouping *grouping, List *settings, PathTarget *target, List *children,
			 double groups)
{
	AggregateStage stage = intVal(list_nth(settings, AGGREGATE_STAGE));
	BatchPath *path =
		batch_path_create(&aggregate_path_methods, grouping->rel, target, children, settings);
	List *scan_tuple = stage == AGGREGATE_PARTIAL
						   ? target->exprs
						   : list_concat_copy(grouping->keys, grouping->calls);
	List *having = stage == AGGREGATE_PARTIAL ? NIL : grouping->having;
	Cost cost = NANOSECONDS(GROUP_TIME) * groups;
	bool takes_weights;
	Cost row_cost = cost_per_row(grouping, settings, &takes_weights);
	double rows;

	if (grouping->spilling_width > 0 && stage != AGGREGATE_PARTIAL)
		row_cost += NANOSECONDS(SPILL_TIME + SPILLED_BYTE_TIME * grouping->spilling_width);
	if (list_length(settings) > AGGREGATE_SLICE_COUNT)
		row_cost = row_cost / intVal(list_nth(settings, AGGREGATE_SLICE_COUNT)) +
				   NANOSECONDS(SLICE_TIME + SLICED_BYTE_TIME * grouping->spilling_width);
	cost += cost_of_inputs(children, takes_weights, &rows);
	cost += rows * row_cost;
	batch_path_set_cost(
		path, groups * clauselist_selectivity(grouping->root, having, 0, JOIN_INNER, NULL), cost,
		cost);
	path->custom.custom_private = lappend(lappend(path->custom.custom_private, scan_tuple), having);
	return &path->custom.path;
}

static void
add_inputs(PathTarget *target, List *exprs)
{
	ListCell *cell;

	foreach (cell, exprs)
		if (contain_var_clause(lfirst(cell)) || contain_agg_clause(lfirst(cell)))
			add_new_column_to_pathtarget(target, lfirst(cell));
}

/*
 * What the children should give: all that is computed for every row. A scan can often do that
 * without decoding the columns in it. The arguments under a FILTER must wait for it.
 */
static PathTarget *
input_target(const Grouping *grouping)
{
	PathTarget *target = create_empty_pathtarget();
	ListCell *cell;

	add_inputs(target, grouping->keys);
	foreach (cell, grouping->calls)
	{
		Aggref *call = lfirst(cell);

		add_inputs(target, call->aggfilter != NULL ? list_make1(call->aggfilter)
												   : get_tlist_exprs(call->args, true));
		if (call->aggfilter != NULL)
			add_new_columns_to_pathtarget(target, pull_paths_and_vars((Node *) call->args));
	}
	return target;
}

/* NIL when an expression needs more than our batches offer. */
static List *
settings_for(const Grouping *grouping, AggregateStage stage)
{
	Inputs inputs = {input_target(grouping)->exprs};
	Node *keys = expression_tree_mutator((Node *) grouping->keys, refer_to_inputs, &inputs);
	List *calls = NIL;
	ListCell *cell;

	foreach (cell, grouping->calls)
		calls = lappend(calls, expression_tree_mutator(lfirst(cell), refer_to_inputs, &inputs));
	if (!expr_is_vectorizable((Node *) list_make2(keys, calls)))
		return NIL;
	fix_opfuncids((Node *) list_make2(keys, calls));
	return list_make4(makeInteger(stage), keys, grouping->equalities, calls);
}

static Node *
replace_inputs(Node *node, List *exprs)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, replace_inputs, exprs);
	return list_nth(exprs, ((Var *) node)->varattno - 1);
}

/* The paths that give `input`'s rows, each with the input target. NIL if they cannot. */
static List *
children_for(const Grouping *grouping, Path *input)
{
	Inputs inputs = {without_projection(input)->pathtarget->exprs};
	Node *wanted =
		expression_tree_mutator((Node *) input_target(grouping)->exprs, refer_to_inputs, &inputs);
	List *children = NIL;
	ListCell *cell;

	if (inputs.is_missing || contain_volatile_functions((Node *) inputs.exprs) ||
		!expr_is_vectorizable(wanted))
		return NIL;
	foreach (cell, batch_inputs(input))
	{
		Path *child = lfirst(cell);
		PathTarget *target = create_empty_pathtarget();

		target->exprs = (List *) replace_inputs(wanted, child->pathtarget->exprs);
		children =
			lappend(children, path_with_target(grouping->root, child,
											   set_pathtarget_cost_width(grouping->root, target)));
	}
	return children;
}

/* How many rows a partial stage gives for DISTINCT calls: one per group and value. */
static double
estimate_distinct_values(const Grouping *grouping, Path *input)
{
	double values = 0;
	ListCell *cell;

	foreach (cell, grouping->calls)
	{
		if (lfirst_node(Aggref, cell)->aggdistinct == NIL)
			continue;

		Grouping pairs = *grouping;

		pairs.keys = list_append_unique(list_copy(pairs.keys), aggregate_argument(lfirst(cell)));
		values += Min(Min(estimate_groups(&pairs, input), input->rows),
					  estimate_most_combinations(path_estimate(input), pairs.keys) *
						  list_length(batch_inputs(input)));
	}
	return values;
}

static PathTarget *
partial_target(const Grouping *grouping)
{
	PathTarget *target = create_empty_pathtarget();
	ListCell *cell;

	foreach (cell, grouping->keys)
		add_column_to_pathtarget(target, lfirst(cell), 0);
	foreach (cell, grouping->calls)
	{
		Aggref *state = copyObjectImpl(lfirst(cell));

		state->aggsplit = AGGSPLIT_INITIAL_SERIAL;
		state->aggtype = BYTEAOID;
		state->aggcollid = InvalidOid;
		if (state->aggdistinct != NIL)
		{
			state->aggtype = exprType((Node *) aggregate_argument(state));
			state->aggcollid = exprCollation((Node *) aggregate_argument(state));
		}
		add_column_to_pathtarget(target, (Expr *) state, 0);
	}
	return set_pathtarget_cost_width(grouping->root, target);
}

static void
add_parallel_path(const Grouping *grouping, Path *input, double groups)
{
	List *settings = settings_for(grouping, AGGREGATE_PARTIAL);
	List *children = children_for(grouping, input);

	if (children == NIL || !grouping->rel->consider_parallel)
		return;

	PathTarget *states = partial_target(grouping);
	Path *partial =
		create_stage(grouping, settings, states, children,
					 Min(groups, input->rows) + estimate_distinct_values(grouping, input));

	partial->parallel_workers = input->parallel_workers;

	Path *gather = gather_path_over(grouping->root, grouping->rel, partial);

	settings = list_copy(settings);
	list_nth_cell(settings, AGGREGATE_STAGE)->ptr_value = makeInteger(AGGREGATE_FINAL);
	add_path(grouping->rel,
			 create_stage(grouping, settings, grouping->target, list_make1(gather), groups));
}

static void
find_spilling_key(Grouping *grouping, Path *input, double groups)
{
	ListCell *cell;

	foreach (cell, grouping->keys)
	{
		double width = estimate_flat_width(path_estimate(input), lfirst(cell));
		double group_size = TABLE_BYTES_PER_GROUP + width;

		if (width > grouping->spilling_width && groups * group_size > (double) hash_memory_limit())
		{
			grouping->spilling_key = foreach_current_index(cell);
			grouping->spilling_width = width;
		}
	}
}

/* Each process must get the same rows from them. */
static bool
are_repeatable_scans(List *children)
{
	ListCell *cell;

	foreach (cell, children)
	{
		Path *child = lfirst(cell);

		if (as_batch_path(child) == NULL || as_batch_path(child)->estimate == NULL ||
			!child->parallel_safe ||
			contain_volatile_functions((Node *) child->parent->baserestrictinfo))
			return false;
	}
	return true;
}

static void
add_sliced_path(const Grouping *grouping, List *settings, List *children, int workers,
				double groups)
{
	RelOptInfo *output = grouping->rel;
	int count = workers + parallel_leader_participation;

	if (grouping->spilling_width == 0 || count < 2 || !output->consider_parallel ||
		IS_OTHER_REL(output) || !are_repeatable_scans(children))
		return;
	settings = list_concat_copy(
		settings, list_make2(makeInteger(grouping->spilling_key), makeInteger(count)));

	/* Each list frees the paths that lose in it, so it gets one of its own. */
	for (int is_partial = 0; is_partial <= 1; is_partial++)
	{
		Path *sliced = create_stage(grouping, settings, grouping->target, children, groups / count);

		sliced->parallel_aware = true;
		sliced->parallel_workers = workers;
		if (is_partial)
			add_partial_path(output, sliced);
		else
			add_path(output, gather_path_over(grouping->root, output, sliced));
	}
}

/* True when the server's paths would aggregate our batches as tuples, which never pays. */
static bool
is_best_read_by_us(RelOptInfo *input)
{
	Path *cheapest = without_projection(input->cheapest_total_path);

	if (IsA(cheapest, GatherPath))
		cheapest = ((GatherPath *) cheapest)->subpath;
	return batch_inputs(cheapest) != NIL;
}

/* Exact percentiles keep every distinct value, and one group's values cannot go to disk. */
static bool
ranks_fit_in_memory(const Grouping *grouping, Path *input)
{
	double values = 0;
	ListCell *cell;

	foreach (cell, grouping->calls)
	{
		Aggref *call = lfirst(cell);

		if (rank_kernel_for(call) == NULL)
			continue;

		double distinct = estimate_distinct(path_estimate(input), aggregate_argument(call));

		values += distinct > 0 ? Min(distinct, input->rows) : input->rows;
	}
	return values * sizeof(KeyCount) <= (double) hash_memory_limit();
}

static void
add_paths(Grouping *grouping, RelOptInfo *input)
{
	RelOptInfo *output = grouping->rel;
	Path *whole = cheapest_batch_path(input->pathlist);
	Path *partial = cheapest_batch_path(input->partial_pathlist);
	List *settings = settings_for(grouping, AGGREGATE_WHOLE);
	List *children = children_for(grouping, whole);
	ListCell *cell;

	if (settings == NIL || children == NIL || !ranks_fit_in_memory(grouping, whole) ||
		list_length(grouping->keys) + list_length(grouping->calls) > MaxTupleAttributeNumber)
		return;
	if (is_best_read_by_us(input))
		foreach (cell, output->pathlist)
			if (!IsA(lfirst(cell), MinMaxAggPath) || vectorize_mode == VECTORIZE_REQUIRE)
				output->pathlist = foreach_delete_current(output->pathlist, cell);

	double groups = estimate_groups(grouping, whole);

	find_spilling_key(grouping, whole, groups);
	add_path(output, create_stage(grouping, settings, grouping->target, children, groups));
	if (partial == NULL)
		return;
	add_parallel_path(grouping, partial, groups);
	add_sliced_path(grouping, settings, children, partial->parallel_workers, groups);
}

void
add_grouping_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output,
				   GroupPathExtraData *extra)
{
	Grouping grouping = {root, output, output->reltarget, (List *) extra->havingQual};

	if (root->parse->groupingSets == NIL && cheapest_batch_path(input->pathlist) != NULL &&
		add_clauses(&grouping, root->parse->groupClause, extra->targetList) &&
		!add_outputs((Node *) list_make2(grouping.target->exprs, grouping.having), &grouping))
		add_paths(&grouping, input);
}

void
add_distinct_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	Grouping grouping = {root, output, input->cheapest_total_path->pathtarget};

	if (cheapest_batch_path(input->pathlist) != NULL &&
		add_clauses(&grouping, root->parse->distinctClause, root->processed_tlist) &&
		!add_outputs((Node *) grouping.target->exprs, &grouping) && grouping.calls == NIL)
		add_paths(&grouping, input);
}
