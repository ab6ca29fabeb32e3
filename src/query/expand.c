/*
 * expand.c - replaces kql('...') and kql_rows('...') by their SQL, right after analysis.
 *
 * The SQL goes through the ordinary parser, so locks, privileges and row security follow, and a
 * view stores plain SQL. By now the statement's names are resolved, against kql()'s placeholder
 * column: that is why kql() must be the whole query, while kql_rows() brings its column list.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/analyze.h"
#include "utils/builtins.h"

#include "pg/compat.h"
#include "query/functions.h"
#include "query/monitor/monitor.h"
#include "query/policies/policies.h"
#include "query/query.h"
#include "query/translate.h"
#include "query/views/views.h"
#include "runtime/recognize.h"

static post_parse_analyze_hook_type previous_hook = NULL;

/* What `entry` passes as literals to `function`, if that is all it does; else NULL. */
static const KqlRequest *
literal_passed_to(PGFunction function, const RangeTblEntry *entry)
{
	if (entry->rtekind != RTE_FUNCTION || list_length(entry->functions) != 1 ||
		entry->funcordinality)
		return NULL;

	FuncExpr *call = (FuncExpr *) linitial_node(RangeTblFunction, entry->functions)->funcexpr;
	ListCell *cell;

	if (!IsA(call, FuncExpr) || function_entry_point(call->funcid) != function)
		return NULL;
	foreach (cell, call->args)
		if (!IsA(lfirst(cell), Const) || lfirst_node(Const, cell)->constisnull)
			return NULL;

	KqlRequest *request = palloc0(sizeof *request);

	request->text = TextDatumGetCString(linitial_node(Const, call->args)->constvalue);
	if (list_length(call->args) > 1)
		request->parameters = DatumGetJsonbP(lsecond_node(Const, call->args)->constvalue);
	return request;
}

static bool
selects_all_of_one_function(const Query *query)
{
	if (query->commandType != CMD_SELECT || list_length(query->rtable) != 1 ||
		list_length(query->targetList) != 1)
		return false;

	const TargetEntry *target = linitial(query->targetList);
	const RangeTblEntry *entry = linitial(query->rtable);

	return IsA(target->expr, Var) && ((Var *) target->expr)->varattno == 1 &&
		   (entry->alias == NULL || entry->alias->colnames == NIL) && target->resname != NULL &&
		   strcmp(target->resname, strVal(linitial(entry->eref->colnames))) == 0 &&
		   query->jointree->quals == NULL && query->cteList == NIL && query->groupClause == NIL &&
		   query->groupingSets == NIL && query->havingQual == NULL && query->windowClause == NIL &&
		   query->distinctClause == NIL && query->sortClause == NIL && query->limitCount == NULL &&
		   query->limitOffset == NULL && query->rowMarks == NIL && !query->hasForUpdate;
}

static void
replace_query(Query *query, const KqlRequest *kql)
{
	Query *expansion = analyze_translation(translate_kql(*kql));

	expansion->querySource = query->querySource;
	expansion->canSetTag = query->canSetTag;
	expansion->stmt_location = query->stmt_location;
	expansion->stmt_len = query->stmt_len;
	*query = *expansion;
}

static bool
replace_entry(RangeTblEntry *entry, const KqlRequest *kql)
{
	RangeTblFunction *function = linitial(entry->functions);

	/* Without a column list the call failed in analysis, unless somebody declared it otherwise. */
	if (function->funccolnames == NIL)
		return false;

	TupleDesc columns = BuildDescFromLists(function->funccolnames, function->funccoltypes,
										   function->funccoltypmods, function->funccolcollations);

	entry->subquery = analyze_translation(translate_kql_as(*kql, columns));
	entry->rtekind = RTE_SUBQUERY;
	entry->functions = NIL;
	entry->lateral = false;
	if (entry->alias == NULL)
		entry->alias = makeAlias(entry->eref->aliasname, NIL);
	return true;
}

static bool
expand_inner_calls(Node *node, void *changed)
{
	if (node == NULL)
		return false;
	if (!IsA(node, Query))
		return expression_tree_walker(node, expand_inner_calls, changed);

	Query *query = (Query *) node;
	ListCell *cell;

	query_tree_walker(query, expand_inner_calls, changed, 0);
	foreach (cell, query->rtable)
	{
		const KqlRequest *kql = literal_passed_to(kql_rows, lfirst(cell));

		if (kql != NULL)
			*(bool *) changed |= replace_entry(lfirst(cell), kql);
		else if (literal_passed_to(kql_query, lfirst(cell)) != NULL)
			report_unserved_kql_call();
	}
	return false;
}

static bool expand_statement(Node *statement);

static bool
expand_utility(Node *utility)
{
	if (IsA(utility, ExplainStmt))
		return expand_statement(((ExplainStmt *) utility)->query);
	if (IsA(utility, DeclareCursorStmt))
		return expand_statement(((DeclareCursorStmt *) utility)->query);
	if (!IsA(utility, CreateTableAsStmt))
		return false;

	CreateTableAsStmt *create = (CreateTableAsStmt *) utility;

	/* A materialized view has a second copy of the query, to store. */
	expand_statement((Node *) create->into->viewQuery);
	return expand_statement(create->query);
}

/* Returns whether it changed anything. A second call finds nothing to do. */
static bool
expand_statement(Node *statement)
{
	if (statement == NULL || !IsA(statement, Query))
		return false;

	Query *query = (Query *) statement;

	if (query->commandType == CMD_UTILITY)
		return expand_utility(query->utilityStmt);

	const KqlRequest *kql = selects_all_of_one_function(query)
								? literal_passed_to(kql_query, linitial(query->rtable))
								: NULL;
	bool changed = kql != NULL;

	if (kql != NULL)
		replace_query(query, kql);
	else
		expand_inner_calls(statement, &changed);
	return changed;
}

static bool
expand_for_client(Query *query, const char *source)
{
	MemoryContext memory = CurrentMemoryContext;
	volatile bool has_changed = false;

	if (query->commandType == CMD_SELECT)
		query_watch_note_start(source);
	PG_TRY();
	{
		has_changed = expand_statement((Node *) query);
	}
	PG_CATCH();
	{
		query_watch_note_failure(source, query->stmt_location, query->stmt_len, memory);
		PG_RE_THROW();
	}
	PG_END_TRY();
	return has_changed;
}

static void
expand_after_analysis(ParseState *state, Query *query, JumbleState *jumble)
{
	if (query_literal_was_read() && expand_for_client(query, state->p_sourcetext))
	{
		/* The id took the KQL for a constant, and the new one's constants are in another text. */
		if (IsQueryIdEnabled())
			compute_query_id_of(query, state->p_sourcetext);
		jumble = NULL;
	}
	if (previous_hook != NULL)
		previous_hook(state, query, jumble);
}

void
query_init(void)
{
	previous_hook = post_parse_analyze_hook;
	post_parse_analyze_hook = expand_after_analysis;
	policies_init();
	views_init();
}
