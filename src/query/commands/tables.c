/*
 * tables.c - .show tables, .show table, .create table and .drop table.
 *
 * The first two arguments are a schema, or "" to follow search_path, and a name.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "commands/dbcommands.h"
#include "funcapi.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "compiler/tooling.h"
#include "pg/allocator.h"
#include "pg/functions.h"
#include "query/catalog.h"
#include "query/commands/command.h"

PG_FUNCTION_INFO_V1(logs_am_show_table);
PG_FUNCTION_INFO_V1(logs_am_show_columns);
PG_FUNCTION_INFO_V1(logs_am_create_table);
PG_FUNCTION_INFO_V1(logs_am_drop_table);

typedef struct FoundTable
{
	Arena arena;
	const KqlTable *table; /* its names are in UTF-8 */
	RangeVar *name;
	Oid id;
} FoundTable;

static bool
find_table(const char *schema, const char *name, bool may_be_missing, FoundTable *found)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);

	arena_init(&found->arena, &allocator);
	found->table = kql_find_table(&database_catalog, *schema ? text_for_compiler(schema) : NULL,
								  text_for_compiler(name), &found->arena);
	if (found->table == NULL && may_be_missing)
		return false;
	if (found->table == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("unknown table '%s%s%s'", schema, *schema ? "." : "", name),
				errhint(".show tables lists the tables."));
	found->name = makeRangeVar(text_from_compiler(found->table->schema),
							   text_from_compiler(found->table->name), -1);
	found->id = RangeVarGetRelid(found->name, NoLock, false);
	return true;
}

Oid
command_find_table(const char *schema, const char *name)
{
	FoundTable found;

	find_table(schema, name, false, &found);
	return found.id;
}

static void
add_table_row(FunctionCallInfo fcinfo, const char *schema_name)
{
	FoundTable found;
	StringInfoData schema;

	find_table(schema_name, cstring_argument(fcinfo, 1), false, &found);

	const char *const *types = kql_column_types(found.table, &found.arena);
	const char *comment = GetComment(found.id, RelationRelationId, 0);

	initStringInfo(&schema);
	for (int i = 0; i < found.table->column_count; i++)
		appendStringInfo(&schema, "%s%s:%s", i > 0 ? "," : "",
						 kql_spell_name(found.table->columns[i].name, &found.arena), types[i]);
	command_add_row(fcinfo, (const char *[]){found.name->relname, text_from_compiler(schema.data),
											 get_database_name(MyDatabaseId), "",
											 comment != NULL ? comment : ""});
}

Datum
logs_am_show_table(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	add_table_row(fcinfo, cstring_argument(fcinfo, 0));
	return (Datum) 0;
}

Datum
logs_am_show_columns(PG_FUNCTION_ARGS)
{
	FoundTable found;

	InitMaterializedSRF(fcinfo, 0);
	find_table(cstring_argument(fcinfo, 0), cstring_argument(fcinfo, 1), false, &found);

	const char *const *types = kql_column_types(found.table, &found.arena);

	for (int i = 0; i < found.table->column_count; i++)
	{
		const char *name = text_from_compiler(found.table->columns[i].name);
		Oid type = get_atttype(found.id, get_attnum(found.id, name));

		command_add_row(fcinfo, (const char *[]){name, types[i], format_type_be(type)});
	}
	return (Datum) 0;
}

static List *
array_elements(ArrayType *array)
{
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	List *elements = NIL;
	Datum value;
	bool is_null;

	while (array_iterate(iterator, &value, &is_null) && !is_null)
		elements = lappend(elements, DatumGetPointer(value));
	return elements;
}

static bool
exists_as_wanted(const char *schema, const char *name, List *names, List *types)
{
	FoundTable found;

	if (!find_table(schema, name, true, &found) || strcmp(found.name->relname, name) != 0 ||
		found.table->column_count != list_length(names))
		return false;
	for (int i = 0; i < list_length(names); i++)
	{
		AttrNumber column = get_attnum(found.id, text_to_cstring(list_nth(names, i)));

		if (get_atttype(found.id, column) != DatumGetObjectId(PointerGetDatum(list_nth(types, i))))
			return false;
	}
	return true;
}

/* As in Kusto, a script may create its table again, provided that the columns are the same. */
Datum
logs_am_create_table(PG_FUNCTION_ARGS)
{
	char *schema = cstring_argument(fcinfo, 0);
	char *name = cstring_argument(fcinfo, 1);
	List *names = array_elements(PG_GETARG_ARRAYTYPE_P(2));
	List *types = array_elements(PG_GETARG_ARRAYTYPE_P(3));
	const char *docstring = cstring_argument(fcinfo, 4);
	StringInfoData sql;

	command_check_execution();
	InitMaterializedSRF(fcinfo, 0);
	if (strlen(name) >= NAMEDATALEN)
		ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
				errmsg("the name of a table may have at most %d bytes", NAMEDATALEN - 1));
	if (list_length(names) != list_length(types))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("each column needs a name and a type"));
	schema = get_namespace_name(
		RangeVarGetCreationNamespace(makeRangeVar(*schema ? schema : NULL, name, -1)));

	const char *table = quote_qualified_identifier(schema, name);

	initStringInfo(&sql);
	appendStringInfo(&sql, "CREATE TABLE %s (", table);
	for (int i = 0; i < list_length(names); i++)
		appendStringInfo(
			&sql, "%s%s %s", i > 0 ? ", " : "",
			quote_identifier(text_to_cstring(list_nth(names, i))),
			format_type_be_qualified(DatumGetObjectId(PointerGetDatum(list_nth(types, i)))));
	appendStringInfoString(&sql, ") USING logs_am");
	if (!exists_as_wanted(schema, name, names, types))
		command_run_sql(fcinfo, sql.data);
	if (*docstring != '\0')
		command_run_sql(
			fcinfo, psprintf("COMMENT ON TABLE %s IS %s", table, quote_literal_cstr(docstring)));
	CommandCounterIncrement();
	add_table_row(fcinfo, schema);
	return (Datum) 0;
}

Datum
logs_am_drop_table(PG_FUNCTION_ARGS)
{
	FoundTable found;

	command_check_execution();
	InitMaterializedSRF(fcinfo, 0);
	if (find_table(cstring_argument(fcinfo, 0), cstring_argument(fcinfo, 1), PG_GETARG_BOOL(2),
				   &found))
		command_run_sql(fcinfo,
						psprintf("DROP TABLE %s", quote_qualified_identifier(found.name->schemaname,
																			 found.name->relname)));
	command_run_sql(fcinfo, "SELECT * FROM logs_am.show_tables()");
	return (Datum) 0;
}
