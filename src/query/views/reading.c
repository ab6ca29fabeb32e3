#include "query/views/reading.h"

#include "access/table.h"
#include "access/transam.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "utils/datum.h"
#include "utils/fmgrprotos.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "query/views/progress.h"
#include "runtime/recognize.h"
#include "storage/row_bounds.h"

static planner_hook_type previous_planner = NULL;

static View
view_in_arguments(FunctionCallInfo fcinfo)
{
	return (View){.states = PG_GETARG_OID(0), .source = PG_GETARG_OID(1)};
}

/* A summary that cannot be used leaves the expired states, and all rows of the source. */
static Progress
usable_progress(const View *view)
{
	Progress progress =
		ActiveSnapshotSet() ? progress_read(view, GetActiveSnapshot()) : (Progress){0};

	return progress_is_usable(&progress) ? progress : (Progress){PART_EXPIRED};
}

static Relation
open_checked(Oid table)
{
	Relation source = table_open(table, AccessShareLock);

	check_source_can_be_summarized(source);
	return source;
}

/* What a query takes from the states, and from the source. */
typedef struct Reading
{
	View view;
	int64 part;
	Datum new_rows;
} Reading;

/* A filter may call it for each row, in the one snapshot of its query. */
static const Reading *
reading_for(FunctionCallInfo fcinfo)
{
	View view = view_in_arguments(fcinfo);
	Reading *reading = fcinfo->flinfo->fn_extra;

	if (reading != NULL && memcmp(&reading->view, &view, sizeof(view)) == 0)
		return reading;
	table_close(open_checked(view.source), AccessShareLock);

	Progress progress = usable_progress(&view);
	Datum new_rows = row_bounds_array(progress_new_rows(&progress));
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);

	reading = palloc(sizeof(Reading));
	*reading = (Reading){view, progress.summary, datumCopy(new_rows, false, -1)};
	MemoryContextSwitchTo(caller);
	return fcinfo->flinfo->fn_extra = reading;
}

SQL_FUNCTION(logs_am_view_part)
{
	PG_RETURN_INT64(reading_for(fcinfo)->part);
}

SQL_FUNCTION(logs_am_view_new_rows)
{
	return reading_for(fcinfo)->new_rows;
}

SQL_FUNCTION(logs_am_view_advanced_at)
{
	View view = view_in_arguments(fcinfo);
	Progress progress = usable_progress(&view);

	return progress.has_bookmark ? TimestampTzGetDatum(progress.advanced_at) : null_result(fcinfo);
}

static bool
is_within(TimestampTz time, Datum max_age)
{
	Datum age = DirectFunctionCall2(timestamp_mi, TimestampTzGetDatum(GetCurrentTimestamp()),
									TimestampTzGetDatum(time));

	return DatumGetBool(DirectFunctionCall2(interval_le, age, max_age));
}

/* A writer or the clock may change the answer, so a query asks once. */
SQL_FUNCTION(logs_am_view_states_suffice)
{
	View view = view_in_arguments(fcinfo);
	Relation source = open_checked(view.source);
	Progress progress = usable_progress(&view);
	bool suffice =
		progress.has_bookmark &&
		((!PG_ARGISNULL(2) && is_within(progress.advanced_at, PG_GETARG_DATUM(2))) ||
		 (progress.bookmark.gaps == NIL && table_next_row(source) <= progress.bookmark.next));

	table_close(source, AccessShareLock);
	PG_RETURN_BOOL(suffice);
}

/* As a filter it passes all. A view has no parameters, so the planner hook hands its argument in.
 */
SQL_FUNCTION(logs_am_may_lag)
{
	PG_RETURN_BOOL(true);
}

static FuncExpr *
as_call_of(PGFunction function, int argument_count, Node *node)
{
	FuncExpr *call = (FuncExpr *) node;

	return IsA(node, FuncExpr) && call->funcid >= FirstNormalObjectId &&
				   list_length(call->args) == argument_count &&
				   function_entry_point(call->funcid) == function
			   ? call
			   : NULL;
}

/* The call of view_states_suffice, if the query reads a view of ours and nothing else. */
static FuncExpr *
gate_under(const Query *query)
{
	List *from = query->jointree->fromlist;

	if (list_length(from) != 1 || !IsA(linitial(from), RangeTblRef))
		return NULL;

	const Query *view =
		rt_fetch(linitial_node(RangeTblRef, from)->rtindex, query->rtable)->subquery;

	if (view == NULL || view->cteList == NIL)
		return NULL;

	List *targets =
		castNode(Query, linitial_node(CommonTableExpr, view->cteList)->ctequery)->targetList;

	return targets == NIL ? NULL
						  : as_call_of(logs_am_view_states_suffice, 3,
									   (Node *) linitial_node(TargetEntry, targets)->expr);
}

static void
hand_in_max_age(const Query *query)
{
	FuncExpr *gate = query->jointree != NULL ? gate_under(query) : NULL;
	ListCell *cell;

	foreach (cell, gate != NULL ? make_ands_implicit((Expr *) query->jointree->quals) : NIL)
	{
		const FuncExpr *lag = as_call_of(logs_am_may_lag, 1, lfirst(cell));
		Node *max_age = lag != NULL ? eval_const_expressions(NULL, linitial(lag->args)) : NULL;

		if (max_age != NULL && IsA(max_age, Const))
			lthird(gate->args) = max_age;
	}
}

static bool
visit_queries(Node *node, void *unused)
{
	if (node == NULL || !IsA(node, Query))
		return expression_tree_walker(node, visit_queries, NULL);
	hand_in_max_age((Query *) node);
	return query_tree_walker((Query *) node, visit_queries, NULL, 0);
}

static PlannedStmt *
plan_with_lag(Query *query, const char *text, int options, ParamListInfo parameters)
{
	visit_queries((Node *) query, NULL);
	return (previous_planner != NULL ? previous_planner : standard_planner)(query, text, options,
																			parameters);
}

void
reading_init(void)
{
	previous_planner = planner_hook;
	planner_hook = plan_with_lag;
}
