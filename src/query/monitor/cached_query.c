/*
 * cached_query.c - serves SELECT ... FROM (subquery) WHERE logs_am.may_be_cached(age, refresh).
 *
 * Before planning, the subquery is replaced by a call of logs_am.cached_rows() with its rewritten
 * tree, so a hit plans next to nothing. That tree is also the key: names, parameters and views are
 * resolved in it. Its tables stay in the range table, where the executor checks their privileges
 * each time, and the plan cache sees their changes.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "executor/tstoreReceiver.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "core/base/hash.h"
#include "pg/compat.h"
#include "pg/functions.h"
#include "query/monitor/cacheable.h"
#include "query/monitor/monitor.h"
#include "query/monitor/result_cache.h"
#include "runtime/recognize.h"

/* Users cannot make a pg_node_tree, and none that they can fetch from a catalog starts so. */
#define TREE_PREFIX "cached "

/* Those that the functions of a cacheable query can depend on. */
static const char *const settings_in_key[] = {"TimeZone",
											  "timezone_abbreviations",
											  "DateStyle",
											  "IntervalStyle",
											  "extra_float_digits",
											  "bytea_output",
											  "lc_monetary",
											  "lc_numeric",
											  "lc_time",
											  "search_path"};

static planner_hook_type previous_planner = NULL;

PG_FUNCTION_INFO_V1(logs_am_may_be_cached);
PG_FUNCTION_INFO_V1(logs_am_cached_rows);

Datum
logs_am_may_be_cached(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(true);
}

/* Planning */

static Const *
reference_constant(Oid type, const void *value)
{
	return makeConst(type, -1, InvalidOid, -1, PointerGetDatum(value), false, false);
}

static Node *
cached_rows_call(Query *query, List *functions, List *options)
{
	Oid *ids = palloc(sizeof(Oid) * list_length(functions));

	for (int i = 0; i < list_length(functions); i++)
		ids[i] = list_nth_oid(functions, i);

	text *tree = cstring_to_text(psprintf(TREE_PREFIX "%s", nodeToString(query)));
	List *arguments =
		list_make2(reference_constant(PG_NODE_TREEOID, tree),
				   reference_constant(OIDVECTOROID, buildoidvector(ids, list_length(functions))));
	Oid function = extension_function("cached_rows");
	FuncExpr *call = makeFuncExpr(function, RECORDOID, list_concat(arguments, options), InvalidOid,
								  InvalidOid, COERCE_EXPLICIT_CALL);

	call->funcretset = true;
	return (Node *) call;
}

/* A query with the same columns, which selects them from the call. */
static Query *
query_of_cached_rows(Query *query, QueryNeeds needs, List *options)
{
	Query *result = needs.relations;
	RangeTblEntry *entry = makeNode(RangeTblEntry);
	RangeTblFunction *function = makeNode(RangeTblFunction);
	RangeTblRef *reference = makeNode(RangeTblRef);
	ListCell *cell;

	result->commandType = CMD_SELECT;
	result->rtable = lappend(result->rtable, entry);
	reference->rtindex = list_length(result->rtable);
	result->jointree = makeFromExpr(list_make1(reference), NULL);
	function->funcexpr = cached_rows_call(query, needs.functions, options);
	foreach (cell, query->targetList)
	{
		TargetEntry *target = lfirst(cell);
		Var *column = makeVarFromTargetEntry(reference->rtindex, target);

		if (target->resjunk)
			continue;
		function->funccolcount++;
		function->funccolnames = lappend(function->funccolnames, makeString(target->resname));
		function->funccoltypes = lappend_oid(function->funccoltypes, column->vartype);
		function->funccoltypmods = lappend_int(function->funccoltypmods, column->vartypmod);
		function->funccolcollations = lappend_oid(function->funccolcollations, column->varcollid);
		result->targetList =
			lappend(result->targetList,
					makeTargetEntry((Expr *) column, target->resno, target->resname, false));
	}
	entry->rtekind = RTE_FUNCTION;
	entry->functions = list_make1(function);
	entry->eref = makeAlias("cached_rows", function->funccolnames);
	entry->inFromCl = true;
	return result;
}

/* The subquery that this query asks to be cached, or NULL. */
static RangeTblEntry *
entry_to_cache(const Query *query)
{
	const FromExpr *from = query->jointree;

	if (from == NULL || from->quals == NULL || !IsA(from->quals, FuncExpr) ||
		list_length(from->fromlist) != 1 || !IsA(linitial(from->fromlist), RangeTblRef))
		return NULL;

	const FuncExpr *call = (const FuncExpr *) from->quals;
	RangeTblEntry *entry =
		rt_fetch(linitial_node(RangeTblRef, from->fromlist)->rtindex, query->rtable);
	ListCell *cell;

	if (entry->rtekind != RTE_SUBQUERY || query->rowMarks != NIL ||
		function_entry_point(call->funcid) != logs_am_may_be_cached)
		return NULL;
	foreach (cell, call->args)
		if (!IsA(lfirst(cell), Const) || lfirst_node(Const, cell)->constisnull)
			return NULL;
	return entry;
}

static void
replace_cached_subqueries(Query *query)
{
	RangeTblEntry *entry = entry_to_cache(query);
	QueryNeeds needs;
	ListCell *cell;

	check_stack_depth();
	if (entry != NULL && query_is_cacheable(entry->subquery, &needs))
	{
		entry->subquery = query_of_cached_rows(entry->subquery, needs,
											   castNode(FuncExpr, query->jointree->quals)->args);
		query->jointree->quals = NULL;
		return;
	}
	foreach (cell, query->rtable)
		if (lfirst_node(RangeTblEntry, cell)->rtekind == RTE_SUBQUERY)
			replace_cached_subqueries(lfirst_node(RangeTblEntry, cell)->subquery);
	foreach (cell, query->cteList)
		replace_cached_subqueries(castNode(Query, lfirst_node(CommonTableExpr, cell)->ctequery));
}

static PlannedStmt *
plan_with_cache(Query *query, const char *source, int options, ParamListInfo parameters)
{
	/* EXPLAIN shows the plan of the query itself. */
	if (query->commandType == CMD_SELECT && !query->hasModifyingCTE &&
		(ActivePortal == NULL || ActivePortal->commandTag != CMDTAG_EXPLAIN))
		replace_cached_subqueries(query);
	return (previous_planner != NULL ? previous_planner : standard_planner)(query, source, options,
																			parameters);
}

void
cached_query_init(void)
{
	previous_planner = planner_hook;
	planner_hook = plan_with_cache;
}

/* Execution */

static ResultKey
key_of(const char *tree)
{
	XXH128_hash_t hash = XXH3_128bits(tree, strlen(tree));
	XXH3_state_t state;

	XXH3_128bits_reset(&state);
	XXH3_128bits_update(&state, &hash, sizeof hash);
	for (size_t i = 0; i < lengthof(settings_in_key); i++)
	{
		const char *value = GetConfigOption(settings_in_key[i], false, false);

		XXH3_128bits_update(&state, value, strlen(value) + 1);
	}
	hash = XXH3_128bits_digest(&state);
	return (ResultKey){MyDatabaseId, GetUserId(), {hash.low64, hash.high64}};
}

/* One that has written sees rows that others must not, and one snapshot must stay one. */
static bool
transaction_can_share(void)
{
	return !TransactionIdIsValid(GetTopTransactionIdIfAny()) && !IsolationUsesXactSnapshot();
}

static void
run_query(Query *query, ReturnSetInfo *result)
{
	DestReceiver *receiver = CreateDestReceiver(DestTuplestore);
	const char *source = "a cached query";

	SetTuplestoreDestReceiverParams(receiver, result->setResult, CurrentMemoryContext, true, NULL,
									NULL);

	PlannedStmt *plan = pg_plan_query(query, source, CURSOR_OPT_PARALLEL_OK, NULL);
	QueryDesc *run = CreateQueryDesc(plan, source, GetActiveSnapshot(), InvalidSnapshot, receiver,
									 NULL, NULL, 0);

	ExecutorStart(run, 0);
	executor_run_to_end(run);
	ExecutorFinish(run);
	ExecutorEnd(run);
	FreeQueryDesc(run);
	receiver->rDestroy(receiver);
}

/* A result is its minimal tuples, each padded to alignment. */
static void
store_rows(const ResultKey *key, ReturnSetInfo *result, TupleTableSlot *slot)
{
	StringInfoData rows;

	initStringInfo(&rows);
	while (tuplestore_gettupleslot(result->setResult, true, false, slot))
	{
		MinimalTuple tuple = ExecFetchSlotMinimalTuple(slot, &(bool){false});

		if (rows.len + MAXALIGN(tuple->t_len) > MAX_CACHED_RESULT_BYTES)
			return;
		appendBinaryStringInfo(&rows, (const char *) tuple, (int) tuple->t_len);
		appendStringInfoSpaces(&rows, (int) MAXALIGN(rows.len) - rows.len);
	}

	/* No snapshot of the transaction is older, nor is SQL's now(). */
	result_cache_store(key, GetCurrentTransactionStartTimestamp(), span_of(rows.data, rows.len));
}

static void
return_rows(ByteSpan rows, ReturnSetInfo *result, TupleTableSlot *slot)
{
	for (size_t at = 0; at < rows.size;)
	{
		MinimalTuple tuple = (MinimalTuple) (rows.data + at);

		tuplestore_puttupleslot(result->setResult, ExecStoreMinimalTuple(tuple, slot, false));
		at += MAXALIGN(tuple->t_len);
	}
}

static int64
microseconds_of(const Interval *span)
{
	double days = span->day + (double) span->month * DAYS_PER_MONTH;

	return (int64) Max(Min(days * USECS_PER_DAY + (double) span->time, 1e18), 0);
}

Datum
logs_am_cached_rows(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	const char *tree = text_to_cstring(PG_GETARG_TEXT_PP(0));

	if (strncmp(tree, TREE_PREFIX, strlen(TREE_PREFIX)) != 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("logs_am.cached_rows() cannot be called from SQL"));

	const oidvector *functions = (const oidvector *) PG_GETARG_POINTER(1);

	for (int i = 0; i < functions->dim1; i++)
		check_may_execute(functions->values[i], GetUserId());
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);

	TupleTableSlot *slot = MakeSingleTupleTableSlot(result->setDesc, &TTSOpsMinimalTuple);
	ResultKey key = key_of(tree);
	ByteSpan rows;

	if (transaction_can_share() && !PG_GETARG_BOOL(3) &&
		result_cache_find(&key, microseconds_of(PG_GETARG_INTERVAL_P(2)), &rows))
		return_rows(rows, result, slot);
	else
	{
		Query *query = castNode(Query, stringToNode(tree + strlen(TREE_PREFIX)));
		bool is_shared = query_reads_only_shared_tables(query);

		run_query(query, result);
		if (is_shared && transaction_can_share())
			store_rows(&key, result, slot);
	}
	ExecDropSingleTupleTableSlot(slot);
	return (Datum) 0;
}
