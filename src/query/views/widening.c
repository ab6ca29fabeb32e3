/*
 * widening.c - PostgreSQL refuses to change a type under a view. So a view's rule is taken away,
 * and compiled anew from its KQL afterwards. The view itself stays, with its grants and dependents.
 */
#include "query/views/widening.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "commands/tablecmds.h"
#include "commands/view.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "am/am.h"
#include "pg/compat.h"
#include "pg/owner.h"
#include "pg/settings.h"
#include "pg/statements.h"
#include "query/catalog.h"
#include "query/translate.h"
#include "query/views/build.h"
#include "query/views/progress.h"

typedef struct Remake
{
	View view;
	List *widenings;
	const char *search_path;
	const char *query;
	const char *old_sql;
	Query *old_partial;
	AttrNumber last_column; /* the source has gained those after it, so * does not stand for them */
} Remake;

_Noreturn static void
refuse(const Remake *remake, const char *reason)
{
	ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
			errmsg("the load must widen a column of \"%s\", and the materialized view \"%s\" "
				   "cannot follow: %s",
				   get_rel_name(remake->view.source), get_rel_name(remake->view.view), reason),
			errhint("Mend the input, or drop the view and create it again after the load."));
}

/* The SQL of the rows of pg_depend for a column, of the view's own rule or of all else. */
static char *
uses_of_column(const View *view, bool is_own, Oid relation, const char *column_test)
{
	return psprintf(
		"SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass "
		"AND refobjid = %u AND refobjsubid %s AND deptype = 'n' AND %s "
		"(classid, objid) IN (SELECT tableoid, oid FROM pg_rewrite WHERE ev_class = %u)",
		relation, column_test, is_own ? "" : "NOT", view->view);
}

static bool
uses_a_widened_column(const Remake *remake)
{
	const View *view = &remake->view;
	ListCell *cell;

	foreach (cell, remake->widenings)
		if (run_statement(uses_of_column(view, true, view->source,
										 psprintf("= %d", ((Widening *) lfirst(cell))->column))) >
			0)
			return true;
	return false;
}

/* A view reads one table, so a name that is no function's means its source, renamed or not. */
static const KqlTable *
find_source(void *context, const char *schema, const char *name, Arena *arena)
{
	const Remake *remake = context;
	Oid source = remake->view.source;

	if (database_catalog.find_function(NULL, schema, name, arena) != NULL)
		return NULL;

	KqlTable *table = (KqlTable *) database_catalog.find_table(
		NULL, text_for_compiler(get_namespace_name(get_rel_namespace(source))),
		text_for_compiler(get_rel_name(source)), arena);

	while (get_attnum(source, text_from_compiler(table->columns[table->column_count - 1].name)) >
		   remake->last_column)
		table->column_count--;
	return table;
}

static KqlView
compile_again(Remake *remake)
{
	const View *view = &remake->view;
	KqlCatalog catalog = database_catalog;
	OwnerScope scope = owner_scope_enter(relation_owner(view->view));

	catalog.context = remake;
	catalog.find_table = find_source;
	setting_override("search_path", remake->search_path);

	KqlView sql = view_compile(remake->query, view->source, get_rel_namespace(view->states),
							   get_rel_name(view->states), &catalog);

	owner_scope_leave(scope);
	return sql;
}

static const char *
sql_of(const View *view)
{
	return TextDatumGetCString(DirectFunctionCall1(pg_get_viewdef, ObjectIdGetDatum(view->view)));
}

static void
set_rule(const View *view, Query *query)
{
	StoreViewQuery(view->view, query, true);
	CommandCounterIncrement();
}

/* Before the change: fails unless the KQL still means what the rule says. */
static void
check_same_meaning(void *argument)
{
	Remake *remake = argument;
	KqlView sql = compile_again(remake);

	set_rule(&remake->view, analyze_translation(sql.view_sql));
	if (strcmp(sql_of(&remake->view), remake->old_sql) != 0)
		elog(ERROR, "the query has changed");
	remake->old_partial = analyze_translation(sql.partial_sql);
}

static TupleDesc
columns_of(Oid id)
{
	Relation relation = relation_open(id, NoLock);
	TupleDesc columns = CreateTupleDescCopy(RelationGetDescr(relation));

	relation_close(relation, NoLock);
	return columns;
}

static void
find_last_column(Remake *remake)
{
	const View *view = &remake->view;
	int count = columns_of(view->source)->natts;

	for (remake->last_column = 1; remake->last_column <= count; remake->last_column++)
		if (run_statement(uses_of_column(view, true, view->source,
										 psprintf("> %d", remake->last_column))) == 0 &&
			attempt(check_same_meaning, remake) == NULL)
			return;
	refuse(remake, "a column or a stored function that its query names has changed since");
}

static void
take_rule_away(Remake *remake)
{
	const View *view = &remake->view;
	const char *nulls = "SELECT ";

	LockRelationOid(view->view, AccessExclusiveLock);
	LockRelationOid(view->states, AccessExclusiveLock);
	remake->query = GetComment(view->states, RelationRelationId, 0);
	remake->old_sql = sql_of(view);
	if (remake->query == NULL)
		refuse(remake, "its KQL is gone from the comment on its table of states");
	find_last_column(remake);

	TupleDesc columns = columns_of(view->view);

	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		nulls = psprintf("%s%sNULL::%s AS %s", nulls, i > 0 ? ", " : "",
						 format_type_with_typemod(column->atttypid, column->atttypmod),
						 quote_identifier(NameStr(column->attname)));
	}
	set_rule(view, analyze_translation(nulls));
}

/* Lists what goes into the states that are opaque bytes. */
static bool
find_sketched_types(Node *node, void *types)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, find_sketched_types, types, 0);
	if (IsA(node, Aggref) && ((Aggref *) node)->aggtype == BYTEAOID)
		*(List **) types = list_concat(*(List **) types, ((Aggref *) node)->aggargtypes);
	return expression_tree_walker(node, find_sketched_types, types);
}

static List *
sketched_types(Query *partial)
{
	List *types = NIL;

	find_sketched_types((Node *) partial, &types);
	return types;
}

static const char *
converted_state(const Remake *remake, const char *name, Oid from, Oid to)
{
	ListCell *cell;

	foreach (cell, remake->widenings)
	{
		const Widening *widening = lfirst(cell);

		if (widening->old_type == from && get_atttype(remake->view.source, widening->column) == to)
			return widening->convert(widening, name);
	}
	if (TypeCategory(from) != TYPCATEGORY_NUMERIC || TypeCategory(to) != TYPCATEGORY_NUMERIC)
		refuse(remake, "what it keeps of expired rows does not convert");
	return name;
}

static void
convert_expired_states(const Remake *remake, Query *partial)
{
	Oid states = remake->view.states;
	ListCell *cell;

	if (list_length(partial->targetList) != list_length(remake->old_partial->targetList) ||
		!equal(sketched_types(partial), sketched_types(remake->old_partial)))
		refuse(remake, "what it keeps of expired rows does not convert");
	foreach (cell, partial->targetList)
	{
		const TargetEntry *state = lfirst(cell);
		Oid from = get_atttype(states, get_attnum(states, state->resname));
		Oid to = exprType((Node *) state->expr);

		if (from != to)
			run_statement(psprintf("ALTER TABLE %s ALTER %s TYPE %s USING %s",
								   relation_sql_name(states), state->resname, format_type_be(to),
								   converted_state(remake, state->resname, from, to)));
	}
}

/* Columns that stay are retyped, since a table never gets a dropped one's place back. */
static void
reshape_empty_states(const Remake *remake, Query *partial)
{
	Oid states = remake->view.states;
	const char *table = relation_sql_name(states);
	List *names = NIL;
	ListCell *cell;

	foreach (cell, partial->targetList)
	{
		const TargetEntry *state = lfirst(cell);

		names = lappend(names, makeString(state->resname));
		run_statement(psprintf(get_attnum(states, state->resname) != InvalidAttrNumber
								   ? "ALTER TABLE %s ALTER %s TYPE %s USING NULL"
								   : "ALTER TABLE %s ADD %s %s",
							   table, state->resname,
							   format_type_be(exprType((Node *) state->expr))));
	}
	foreach (cell, remake->old_partial->targetList)
	{
		char *name = lfirst_node(TargetEntry, cell)->resname;

		if (!list_member(names, makeString(name)))
			run_statement(psprintf("ALTER TABLE %s DROP %s", table, name));
	}
}

static void
remake_states(const Remake *remake, Query *partial)
{
	Relation states = table_open(remake->view.states, NoLock);
	List *indexes = RelationGetIndexList(states);
	const char *table = relation_sql_name(remake->view.states);
	ListCell *cell;

	table_close(states, NoLock);
	foreach (cell, indexes)
		run_statement(psprintf("DROP INDEX %s", relation_sql_name(lfirst_oid(cell))));
	run_statement(psprintf("DELETE FROM %s WHERE part <> %d", table, PART_EXPIRED));

	/* An older snapshot may not see the expired states. */
	if (IsolationUsesXactSnapshot() || run_statement(psprintf("SELECT FROM %s LIMIT 1", table)) > 0)
		convert_expired_states(remake, partial);
	else
		reshape_empty_states(remake, partial);
}

/* No statement can do this. Types come from the server or the extension, so dependencies can stay.
 */
static void
retype_view_column(const Remake *remake, const TargetEntry *output)
{
	const View *view = &remake->view;
	Oid type = exprType((Node *) output->expr);
	Relation columns = table_open(AttributeRelationId, RowExclusiveLock);
	HeapTuple row =
		SearchSysCacheCopy2(ATTNUM, ObjectIdGetDatum(view->view), Int16GetDatum(output->resno));
	Form_pg_attribute column = (Form_pg_attribute) GETSTRUCT(row);

	if (column->atttypid != type)
	{
		if (run_statement(uses_of_column(view, false, view->view, psprintf("= %d", output->resno))))
			refuse(remake,
				   psprintf("another object depends on its column \"%s\"", output->resname));
		find_composite_type_dependencies(get_rel_type_id(view->view), NULL,
										 get_rel_name(view->view));
		column->atttypid = type;
		column->atttypmod = exprTypmod((Node *) output->expr);
		column->attcollation = exprCollation((Node *) output->expr);
		column->attstorage = get_typstorage(type);
		get_typlenbyvalalign(type, &column->attlen, &column->attbyval, &column->attalign);
		CatalogTupleUpdate(columns, &row->t_self, row);
		CommandCounterIncrement();
	}
	table_close(columns, RowExclusiveLock);
}

static void
put_rule_back(void *argument)
{
	Remake *remake = argument;
	KqlView sql = compile_again(remake);
	ListCell *cell;

	remake_states(remake, analyze_translation(sql.partial_sql));

	Query *query = analyze_translation(sql.view_sql);
	int column_count = columns_of(remake->view.view)->natts;

	foreach (cell, query->targetList)
		if (foreach_current_index(cell) < column_count)
			retype_view_column(remake, lfirst(cell));
	set_rule(&remake->view, query);
	view_fill(&remake->view);
}

static Remake *
begin_remake(const View *view, List *widenings)
{
	Remake *remake = palloc(sizeof(Remake));

	*remake =
		(Remake){*view, widenings,
				 psprintf("%s, %s, pg_temp",
						  quote_identifier(get_namespace_name(get_rel_namespace(view->view))),
						  quote_identifier(get_namespace_name(get_rel_namespace(view->source))))};

	OwnerScope scope = owner_scope_enter(relation_owner(view->view));

	if (uses_a_widened_column(remake))
		take_rule_away(remake);
	else
		remake = NULL;
	owner_scope_leave(scope);
	return remake;
}

static void
finish_remake(Remake *remake)
{
	OwnerScope scope = owner_scope_enter(relation_owner(remake->view.view));
	ErrorData *error = attempt(put_rule_back, remake);

	if (error != NULL && error->sqlerrcode == ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST)
		ReThrowError(error);
	if (error != NULL)
		refuse(remake, error->message);
	owner_scope_leave(scope);
}

void
views_follow_widening(Oid table, List *widenings, const char *statements)
{
	Relation source = table_open(table, NoLock);
	List *views = user_owns_relation(table) ? views_on(source) : NIL;
	List *remakes = NIL;
	ListCell *cell;

	table_close(source, NoLock);
	foreach (cell, views)
		remakes = lappend(remakes, begin_remake(lfirst(cell), widenings));
	run_statement(statements);
	foreach (cell, remakes)
		if (lfirst(cell) != NULL)
			finish_remake(lfirst(cell));
}
