/*
 * commands.c - .create materialized-view, .drop materialized-view and .show materialized-view.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "compiler/tooling.h"
#include "pg/allocator.h"
#include "pg/functions.h"
#include "pg/owner.h"
#include "pg/statements.h"
#include "query/catalog.h"
#include "query/commands/command.h"
#include "query/policies/triggers.h"
#include "query/views/build.h"
#include "query/views/definition.h"
#include "query/views/progress.h"
#include "query/views/views.h"
#include "runtime/call.h"

typedef struct NewView
{
	bool may_exist;
	const char *docstring;
	const char *query;
	Oid schema;
	const char *name;
	const char *states_name;
} NewView;

static void
add_view_row(FunctionCallInfo fcinfo, Oid view)
{
	command_run_sql(fcinfo,
					psprintf("SELECT * FROM logs_am.describe_materialized_views(%u)", view));
}

static char *
unused_states_name(const NewView *wanted)
{
	const char *stem = pnstrdup(
		wanted->name, pg_mbcliplen(wanted->name, (int) strlen(wanted->name), NAMEDATALEN / 2));
	char *name = psprintf("%s" STATES_SUFFIX, stem);

	for (int n = 2; OidIsValid(get_relname_relid(name, wanted->schema)); n++)
		name = psprintf("%s" STATES_SUFFIX "%d", stem, n);
	return name;
}

static void
check_source(Relation source)
{
	check_source_can_be_summarized(source);
	check_stored_in_logs_am(source);
	if (!RelationIsPermanent(source))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a materialized view cannot be on \"%s\", which is temporary or unlogged",
					   RelationGetRelationName(source)));
}

static Oid
create_view(const NewView *wanted, Oid table)
{
	Relation source = table_open(table, ShareRowExclusiveLock);

	check_source(source);

	KqlView sql =
		view_compile(wanted->query, table, wanted->schema, wanted->states_name, &database_catalog);
	const char *schema = get_namespace_name(wanted->schema);
	const char *name = quote_qualified_identifier(schema, wanted->name);
	const char *states = quote_qualified_identifier(schema, wanted->states_name);

	table_close(source, NoLock);
	run_statement(psprintf("CREATE TABLE %s USING heap AS SELECT NULL::bigint AS part, "
						   "NULL::bigint[] AS bookmark, * FROM (%s) AS partial WITH NO DATA",
						   states, sql.partial_sql));
	run_statement(psprintf("CREATE VIEW %s AS %s", name, sql.view_sql));
	run_statement(psprintf("COMMENT ON TABLE %s IS %s", states, quote_literal_cstr(wanted->query)));
	run_statement(
		psprintf("COMMENT ON VIEW %s IS %s", name, quote_literal_cstr(wanted->docstring)));

	View view = {get_relname_relid(wanted->name, wanted->schema),
				 get_relname_relid(wanted->states_name, wanted->schema), table};

	definition_check(&view);
	view_create_triggers(&view);
	view_record_dependencies(&view);
	view_fill(&view);
	return view.view;
}

/* (if not exists, docstring, schema, name, the source's schema, its name, query) */
SQL_FUNCTION(logs_am_create_materialized_view)
{
	char *schema = cstring_argument(fcinfo, 2);
	char *name = cstring_argument(fcinfo, 3);
	NewView wanted = {PG_GETARG_BOOL(0), cstring_argument(fcinfo, 1), cstring_argument(fcinfo, 6),
					  .name = name};

	command_check_execution();
	InitMaterializedSRF(fcinfo, 0);
	if (strlen(name) >= NAMEDATALEN)
		ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
				errmsg("the name of a view may have at most %d bytes", NAMEDATALEN - 1));

	Oid source = command_find_table(cstring_argument(fcinfo, 4), cstring_argument(fcinfo, 5));

	check_owns_relation(source);
	wanted.schema = RangeVarGetCreationNamespace(makeRangeVar(*schema ? schema : NULL, name, -1));
	wanted.states_name = unused_states_name(&wanted);
	if (isAnyTempNamespace(wanted.schema))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a materialized view cannot be temporary"));

	View existing;

	if (wanted.may_exist && view_find(get_relname_relid(name, wanted.schema), &existing))
		add_view_row(fcinfo, existing.view);
	else
		add_view_row(fcinfo, create_view(&wanted, source));
	return (Datum) 0;
}

/* The view that the first two arguments name. */
static View
named_view(FunctionCallInfo fcinfo)
{
	Oid relation = command_find_table(cstring_argument(fcinfo, 0), cstring_argument(fcinfo, 1));
	View view;

	if (!view_find(relation, &view))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a materialized view of logs_am", get_rel_name(relation)),
				errhint(".show materialized-views lists those."));
	return view;
}

SQL_FUNCTION(logs_am_show_materialized_view)
{
	InitMaterializedSRF(fcinfo, 0);
	add_view_row(fcinfo, named_view(fcinfo).view);
	return (Datum) 0;
}

static bool
names_nothing(FunctionCallInfo fcinfo)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	const char *schema = text_for_compiler(cstring_argument(fcinfo, 0));
	Arena arena;

	arena_init(&arena, &allocator);
	return kql_find_table(&database_catalog, *schema ? schema : NULL,
						  text_for_compiler(cstring_argument(fcinfo, 1)), &arena) == NULL;
}

/* (schema, name, if exists) */
SQL_FUNCTION(logs_am_drop_materialized_view)
{
	command_check_execution();
	InitMaterializedSRF(fcinfo, 0);
	if (!PG_GETARG_BOOL(2) || !names_nothing(fcinfo))
	{
		View view = named_view(fcinfo);

		view_record_dependencies(&view);
		run_statement(psprintf("DROP VIEW %s", relation_sql_name(view.view)));
	}
	command_run_sql(fcinfo, "SELECT * FROM logs_am.show_materialized_views()");
	return (Datum) 0;
}
