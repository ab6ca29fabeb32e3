/*
 * scan_paths.c - our scan in the place of the sequential one.
 */
#include "pg/compat.h"

#include "access/table.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"

#include "am/am.h"
#include "core/base/cpu.h"
#include "exec/expr/steps.h"
#include "exec/scan/collapse.h"
#include "exec/scan/derived.h"
#include "exec/settings.h"
#include "planner/paths.h"

#define HEADER_TIME 1500
#define STRIPE_TIME 8000
#define STEP_TIME 1

/* What a lone row costs for each column: finding a page. */
#define LONE_ROW_TIME 100
#define SHAPE_TIME 0.5
#define SHAPES_PER_STRIPE 16

/* Fetching a row by its TID decodes a piece of every column. */
#define FETCH_TIME 15000

static Plan *
plan_scan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *quals,
		  List *children)
{
	CustomScan *plan = batch_plan_create(root, &scan_plan_methods, path, targets, NIL);
	List *promotable = NIL;
	ListCell *cell;

	foreach (cell, quals)
		if (!lfirst_node(RestrictInfo, cell)->pseudoconstant)
			promotable =
				lappend_int(promotable, restriction_is_securely_promotable(lfirst(cell), rel));
	plan->scan.scanrelid = rel->relid;
	plan->scan.plan.qual = extract_actual_clauses(quals, false);
	lsecond(plan->custom_private) = lcons(promotable, list_copy(plan_settings(plan)));
	return &plan->scan.plan;
}

const CustomPathMethods scan_path_methods = {"LogsScan", plan_scan};

/* Our slot has no transaction ids to show, and a cursor's position is the TID scan's business. */
static bool
needs_plain_scan(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	if (IsA(node, RestrictInfo))
		return needs_plain_scan((Node *) ((RestrictInfo *) node)->clause, NULL);
	if (IsA(node, Var))
	{
		AttrNumber attribute = ((Var *) node)->varattno;

		return attribute < 0 && attribute != SelfItemPointerAttributeNumber &&
			   attribute != TableOidAttributeNumber;
	}
	return IsA(node, CurrentOfExpr) || expression_tree_walker(node, needs_plain_scan, NULL);
}

/* What it takes to compute a scan's target and remaining quals. */
typedef struct Workload
{
	const ScanEstimate *estimate;
	Bitmapset *decoded;
	double row_time;
	double fetch_time;   /* in all */
	double combinations; /* of codes; 0 when a column has no dictionary */
	int varying;
} Workload;

static void
add_dimension(Workload *workload, double entries, double row_time)
{
	workload->row_time += row_time;
	workload->combinations *= entries;
	workload->varying += entries != 1;
}

static void
add_expression(PlannerInfo *root, Workload *workload, Expr *expr)
{
	Bitmapset *columns = expr_columns((Node *) expr);
	bool is_per_entry = true;

	if (has_steps(expr))
	{
		add_dimension(workload, STEPS_PER_STRIPE, STEP_TIME);
		return;
	}
	if (reads_only_shapes(expr) &&
		workload->estimate->columns[bms_singleton_member(columns)].has_shapes)
	{
		add_dimension(workload, SHAPES_PER_STRIPE, SHAPE_TIME);
		return;
	}
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
	{
		const ColumnEstimate *estimate = &workload->estimate->columns[column];

		if (!bms_is_member(column, workload->decoded))
		{
			add_dimension(workload, estimate->entries, estimate->decode_time);
			workload->fetch_time +=
				Min(workload->estimate->rows_passing * LONE_ROW_TIME,
					workload->estimate->rows_read * estimate->stored_width * STORED_BYTE_TIME);
		}
		workload->decoded = bms_add_member(workload->decoded, column);
		is_per_entry &= estimate->entries > 0;
	}
	if (!is_per_entry)
		workload->row_time += expression_cost(root, (Node *) expr) / NANOSECONDS(1);
}

void
cost_scan(PlannerInfo *root, BatchPath *path)
{
	const ScanEstimate *estimate = path->estimate;
	Workload workload = {estimate, .row_time = 0.1, .combinations = 1};
	List *quals = extract_actual_clauses(estimate->remaining_quals, false);
	ListCell *cell;

	foreach (cell, list_concat(quals, path->custom.path.pathtarget->exprs))
		add_expression(root, &workload, (Expr *) with_path_columns(estimate->paths, lfirst(cell)));

	Cost search =
		NANOSECONDS(estimate->stripes * HEADER_TIME + estimate->stripes_read * STRIPE_TIME +
					estimate->rows_read * estimate->filter_time);
	Cost decoding = NANOSECONDS(estimate->rows_passing * workload.row_time + workload.fetch_time);

	batch_path_set_cost(path, path->custom.path.parent->rows * path->share,
						NANOSECONDS(STRIPE_TIME),
						NANOSECONDS(STRIPE_TIME) + path->share * (search + decoding));
	if (workload.combinations > 0 && workload.combinations <= 1 << COLLAPSE_MOST_CELL_BITS)
	{
		bool is_counted =
			workload.varying == 0 ||
			(workload.varying == 1 && estimate->rows_passing > 0.9 * estimate->rows_read);

		path->weighted_rows =
			Min(path->weighted_rows, path->share * workload.combinations * estimate->stripes_read);
		path->weighted_cost = path->share * (search + (is_counted ? 0 : decoding));
	}
}

static BatchPath *
create_scan_path(PlannerInfo *root, RelOptInfo *rel, const ScanEstimate *estimate, int workers)
{
	BatchPath *scan = batch_path_create(&scan_path_methods, rel, rel->reltarget, NIL,
										list_make1(makeInteger(estimate->paths != NULL)));
	Path *path = &scan->custom.path;

	path->param_info = get_baserel_parampathinfo(root, rel, rel->lateral_relids);
	path->parallel_aware = workers > 0;
	path->parallel_workers = workers;
	scan->estimate = estimate;
	scan->share = 1.0 / (workers + (workers == 0 || parallel_leader_participation));
	cost_scan(root, scan);
	return scan;
}

static int
choose_workers(RelOptInfo *rel, const ScanEstimate *estimate)
{
	/* Our nodes wait for nothing, so more processes than cores only get in each other's way. */
	int spare_cores = cpu_count() - parallel_leader_participation;
	int most = max_parallel_workers_per_gather;
	double width = sizeof(Datum);

	if (rel->rel_parallel_workers < 0)
		most = Min(most, Max(spare_cores, 1));
	for (int column = 0; column < rel->max_attr; column++)
		width += estimate->columns[column].width;
	return compute_parallel_worker(rel, estimate->rows_read * width / BLCKSZ, -1, most);
}

/* Our scan replaces the sequential one, and with `require` all others too. */
static List *
adjust_other_paths(List *paths)
{
	ListCell *cell;

	foreach (cell, paths)
	{
		Path *path = lfirst(cell);

		if (path->pathtype == T_SeqScan || vectorize_mode == VECTORIZE_REQUIRE)
			paths = foreach_delete_current(paths, cell);
		else
			path->total_cost += NANOSECONDS(path->rows * FETCH_TIME);
	}
	return paths;
}

/* Our scan cannot skip by TID, and the planner can only guess how narrow a range is. */
static bool
is_left_to_tid_range(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, rel->pathlist)
		if (IsA(lfirst(cell), TidRangePath))
			return vectorize_mode != VECTORIZE_REQUIRE;
	return false;
}

void
add_scan_paths(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	if (vectorize_mode == VECTORIZE_OFF || entry->rtekind != RTE_RELATION || entry->inh ||
		entry->tablesample != NULL || IS_DUMMY_REL(rel) || is_left_to_tid_range(rel))
		return;

	Relation table = table_open(entry->relid, NoLock);
	ScanEstimate *estimate = NULL;

	if (relation_is_logs_am(table) &&
		!needs_plain_scan((Node *) list_make2(rel->reltarget->exprs, rel->baserestrictinfo), NULL))
		estimate = estimate_scan(root, rel, table, rel->baserestrictinfo);
	table_close(table, NoLock);
	if (estimate == NULL)
		return;

	rel->rows =
		clamp_row_est(estimate->rows_passing *
					  clauselist_selectivity(root, estimate->remaining_quals, 0, JOIN_INNER, NULL));
	rel->pathlist = adjust_other_paths(rel->pathlist);
	rel->partial_pathlist = adjust_other_paths(rel->partial_pathlist);
	add_path(rel, (Path *) create_scan_path(root, rel, estimate, 0));

	int workers = rel->consider_parallel && bms_is_empty(rel->lateral_relids)
					  ? choose_workers(rel, estimate)
					  : 0;

	if (workers > 0)
		add_partial_path(rel, (Path *) create_scan_path(root, rel, estimate, workers));
}
