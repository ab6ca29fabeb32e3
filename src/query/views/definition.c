/*
 * definition.c - the view's own rule is the only copy of its query. The compiler made it as
 *
 *     SELECT finish FROM (stored states, if they suffice UNION ALL merged states, if not)
 *
 * where the merged states are
 *
 *     SELECT merge FROM (stored states UNION ALL partial states) GROUP BY keys
 */
#include "query/views/definition.h"

#include "access/relation.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "pg/statements.h"
#include "query/views/reading.h"
#include "runtime/recognize.h"

/* What is found in a query. */
typedef struct Contents
{
	List *tables;     /* RangeTblEntry */
	FuncExpr *filter; /* logs_am.in_rows */
	bool reads_clock;
} Contents;

typedef struct Pieces
{
	Query *merge;
	RangeTblEntry *merge_input;
	Query *partial;
	Contents contents; /* of the partial query */
} Pieces;

static bool
find_contents(Node *node, void *untyped)
{
	Contents *contents = untyped;

	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, find_contents, contents, QTW_EXAMINE_RTES_BEFORE);
	if (IsA(node, RangeTblEntry))
	{
		if (((RangeTblEntry *) node)->rtekind == RTE_RELATION)
			contents->tables = lappend(contents->tables, node);
		return false;
	}
	if (IsA(node, FuncExpr))
	{
		FuncExpr *call = (FuncExpr *) node;

		contents->reads_clock |= call->funcid == F_STATEMENT_TIMESTAMP;
		if (list_length(call->args) == 2 && IsA(lsecond(call->args), FuncExpr) &&
			function_entry_point(lsecond_node(FuncExpr, call->args)->funcid) ==
				logs_am_view_new_rows)
			contents->filter = call;
	}
	return expression_tree_walker(node, find_contents, contents);
}

_Noreturn static void
fail_changed(const View *view)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("\"%s\" is no longer a materialized view of \"%s\"", get_rel_name(view->view),
				   get_rel_name(view->source)),
			errhint("Drop the view and create it again."));
}

static RangeTblEntry *
last_subquery(const Query *query, const View *view)
{
	RangeTblEntry *found = NULL;
	ListCell *cell;

	foreach (cell, query->rtable)
		if (lfirst_node(RangeTblEntry, cell)->rtekind == RTE_SUBQUERY)
			found = lfirst(cell);
	if (found == NULL)
		fail_changed(view);
	return found;
}

static Pieces
take_apart(const View *view)
{
	Relation relation = relation_open(view->view, AccessShareLock);
	Pieces pieces = {0};

	if (relation->rd_rel->relkind != RELKIND_VIEW)
		fail_changed(view);
	pieces.merge = get_view_query(relation);
	while (!pieces.merge->hasAggs && pieces.merge->groupClause == NIL)
		pieces.merge = last_subquery(pieces.merge, view)->subquery;
	pieces.merge = copyObjectImpl(pieces.merge);
	relation_close(relation, NoLock);
	pieces.merge_input = last_subquery(pieces.merge, view);
	pieces.partial = last_subquery(pieces.merge_input->subquery, view)->subquery;
	find_contents((Node *) pieces.partial, &pieces.contents);
	if (pieces.contents.filter == NULL || pieces.contents.tables == NIL)
		fail_changed(view);

	const Const *states = linitial(lsecond_node(FuncExpr, pieces.contents.filter->args)->args);

	if (!IsA(states, Const) || DatumGetObjectId(states->constvalue) != view->states)
		fail_changed(view);
	return pieces;
}

void
definition_check(const View *view)
{
	Pieces pieces = take_apart(view);

	if (list_length(pieces.contents.tables) > 1)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a materialized view must summarize the rows of one table, once"),
				errhint("Join other tables when you query the view."));
	if (pieces.contents.reads_clock || contain_volatile_functions((Node *) pieces.partial))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("what a materialized view keeps cannot depend on now(), ago() or chance"),
				errhint("Group by bin() of the time, and filter when you query the view."));
}

/* The entry is then written out as this bare name. */
static void
read_from(RangeTblEntry *entry, const char *name, List *columns)
{
	*entry = (RangeTblEntry){.type = T_RangeTblEntry,
							 .rtekind = RTE_CTE,
							 .ctename = pstrdup(name),
							 .eref = makeAlias(name, columns),
							 .inFromCl = true};
}

static List *
column_names(Oid table)
{
	Relation relation = relation_open(table, AccessShareLock);
	List *names = NIL;

	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(relation), i);

		names = lappend(names,
						makeString(pstrdup(column->attisdropped ? "" : NameStr(column->attname))));
	}
	relation_close(relation, NoLock);
	return names;
}

static const char *
first_time_key(const Query *merge)
{
	for (int i = 0; i < list_length(merge->groupClause); i++)
	{
		Oid type = exprType((Node *) list_nth_node(TargetEntry, merge->targetList, i)->expr);

		if (type == TIMESTAMPTZOID || type_is_kql_datetime(type))
			return psprintf("k%d::pg_catalog.timestamptz", i + 1);
	}
	return NULL;
}

Definition
definition_read(const View *view, const char *rows)
{
	Pieces pieces = take_apart(view);
	RangeTblEntry *source = linitial(pieces.contents.tables);
	List *filter = pieces.contents.filter->args;
	Param *ranges = makeNode(Param);
	int key_count = list_length(pieces.merge->groupClause);

	if (source->relid != view->source)
		fail_changed(view);
	*ranges = (Param){{T_Param}, PARAM_EXTERN, 1, INT8ARRAYOID, -1, .location = -1};
	lsecond(filter) = ranges;
	if (rows != NULL)
	{
		static ItemPointerData first_row = {.ip_posid = FirstOffsetNumber};

		linitial(filter) = makeConst(TIDOID, -1, InvalidOid, sizeof(first_row),
									 PointerGetDatum(&first_row), false, false);
		read_from(source, rows, column_names(view->source));
	}
	read_from(pieces.merge_input, MERGE_INPUT, pieces.merge_input->eref->colnames);

	Definition definition = {relation_sql_name(view->states), key_count,
							 list_length(pieces.merge->targetList) - key_count,
							 first_time_key(pieces.merge)};

	definition.partial =
		psprintf("SELECT * FROM (%s) AS partial (%s)", pg_get_querydef(pieces.partial, false),
				 definition_columns(&definition));
	definition.merge = pg_get_querydef(pieces.merge, false);
	return definition;
}

static char *
list_columns(char letter, int count, const char *format, const char *separator)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 1; i <= count; i++)
	{
		appendStringInfoString(&list, i > 1 ? separator : "");
		for (const char *at = format; *at != '\0'; at++)
			if (*at == '@')
				appendStringInfo(&list, "%c%d", letter, i);
			else
				appendStringInfoChar(&list, *at);
	}
	return list.data;
}

char *
definition_keys(const Definition *definition, const char *format, const char *separator)
{
	return list_columns('k', definition->key_count, format, separator);
}

char *
definition_states(const Definition *definition, const char *format)
{
	return list_columns('s', definition->state_count, format, ", ");
}

char *
definition_columns(const Definition *definition)
{
	return psprintf("%s%s%s", definition_keys(definition, "@", ", "),
					definition->key_count > 0 && definition->state_count > 0 ? ", " : "",
					definition_states(definition, "@"));
}

char *
definition_hash(const Definition *definition, const char *prefix)
{
	if (definition->key_count == 0)
		return "0";
	return psprintf("pg_catalog.hash_record(ROW(%s))",
					definition_keys(definition, psprintf("%s@", prefix), ", "));
}
