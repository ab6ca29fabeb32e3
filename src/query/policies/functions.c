#include "query/policies/functions.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "commands/comment.h"
#include "commands/proclang.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/syscache.h"

#include "compiler/tooling.h"
#include "pg/allocator.h"
#include "pg/functions.h"
#include "pg/statements.h"
#include "query/catalog.h"
#include "query/commands/command.h"
#include "query/policies/triggers.h"
#include "query/policies/update.h"
#include "query/translate.h"

PG_FUNCTION_INFO_V1(logs_am_call_handler);
PG_FUNCTION_INFO_V1(logs_am_describe_function);
PG_FUNCTION_INFO_V1(logs_am_show_function);
PG_FUNCTION_INFO_V1(logs_am_store_function);
PG_FUNCTION_INFO_V1(logs_am_drop_function);

/* The cache hashes of the functions that plans of this backend may have inlined. */
static List *inlined;

Datum
logs_am_call_handler(PG_FUNCTION_ARGS)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("\"%s\" is a KQL function", get_func_name(fcinfo->flinfo->fn_oid)),
			errhint("Call it inside kql() or kql_rows()."));
	PG_RETURN_NULL();
}

static Oid
kql_language(void)
{
	return get_language_oid("kql", true);
}

/* Whatever its language. */
static Oid
function_in_schema(Oid schema, const char *name)
{
	return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
						   PointerGetDatum(buildoidvector(NULL, 0)), ObjectIdGetDatum(schema));
}

/* NULL unless it is a stored function. */
static KqlFunction *
read_function(Oid id)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(id));
	KqlFunction *function = NULL;
	bool is_null;

	if (!HeapTupleIsValid(tuple))
		return NULL;

	Form_pg_proc row = (Form_pg_proc) GETSTRUCT(tuple);

	if (row->prolang == kql_language() && row->pronargs == 0)
	{
		Datum source = SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &is_null);

		function = palloc(sizeof(KqlFunction));
		*function = (KqlFunction){text_for_compiler(get_namespace_name(row->pronamespace)),
								  text_for_compiler(pstrdup(NameStr(row->proname))),
								  text_for_compiler(TextDatumGetCString(source))};
	}
	ReleaseSysCache(tuple);
	return function;
}

bool
is_stored_function(Oid id)
{
	return read_function(id) != NULL;
}

/* As in SQL, the search path leads to no temporary function. */
static Oid
find_function_id(const char *schema, const char *name)
{
	List *schemas =
		schema != NULL ? list_make1_oid(get_namespace_oid(schema, true)) : fetch_search_path(false);
	ListCell *cell;

	foreach (cell, schemas)
	{
		Oid id = strlen(name) < NAMEDATALEN && !isAnyTempNamespace(lfirst_oid(cell))
					 ? function_in_schema(lfirst_oid(cell), name)
					 : InvalidOid;

		if (read_function(id) != NULL)
			return id;
	}
	return InvalidOid;
}

const KqlFunction *
find_stored_function(void *context, const char *schema, const char *name, Arena *arena)
{
	Oid id = find_function_id(schema != NULL ? text_from_compiler(schema) : NULL,
							  text_from_compiler(name));

	if (!OidIsValid(id))
		return NULL;
	check_may_execute(id, GetUserId());

	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	inlined =
		list_append_unique_int(inlined, (int) GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(id)));
	MemoryContextSwitchTo(caller);
	return read_function(id);
}

/* Plans do not know which functions their SQL came from. */
static void
on_function_change(Datum unused, int cache, uint32 hash)
{
	if (list_member_int(inlined, (int) hash))
		ResetPlanCache();
}

void
stored_functions_init(void)
{
	CacheRegisterSyscacheCallback(PROCOID, on_function_change, (Datum) 0);
}

static Arena *
new_arena(void)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	Arena *arena = palloc(sizeof(Arena));

	arena_init(arena, &allocator);
	return arena;
}

/* Renames */

static const char *
spell_table(Oid schema, const char *name, Oid own_schema, Arena *arena)
{
	const char *table = kql_spell_name(text_for_compiler(name), arena);

	if (schema != own_schema)
		table = psprintf(
			"%s.%s", kql_spell_name(text_for_compiler(get_namespace_name(schema)), arena), table);
	return text_from_compiler(table);
}

/* A quote or a backslash is spelled in several ways, so only what comes before one is sought. */
static bool
may_mention(const char *definition, const char *name)
{
	return strcasestr(definition, pnstrdup(name, strcspn(name, "'\"\\"))) != NULL;
}

void
stored_functions_follow_rename(Oid table, Oid old_schema, const char *old_name)
{
	Relation functions = table_open(ProcedureRelationId, RowExclusiveLock);
	TupleDesc descriptor = RelationGetDescr(functions);
	Arena *arena = new_arena();
	ScanKeyData key;

	ScanKeyInit(&key, Anum_pg_proc_prolang, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(kql_language()));

	SysScanDesc scan = systable_beginscan(functions, InvalidOid, false, NULL, 1, &key);

	for (HeapTuple tuple; HeapTupleIsValid(tuple = systable_getnext(scan));)
	{
		Oid own_schema = ((Form_pg_proc) GETSTRUCT(tuple))->pronamespace;
		int column = Anum_pg_proc_prosrc;
		bool is_null;
		char *definition = TextDatumGetCString(heap_getattr(tuple, column, descriptor, &is_null));

		if (!may_mention(definition, old_name))
			continue;

		Datum longer = CStringGetTextDatum(psprintf(
			"%s\nrenamed %s to %s", definition,
			spell_table(old_schema, old_name, own_schema, arena),
			spell_table(get_rel_namespace(table), get_rel_name(table), own_schema, arena)));

		CatalogTupleUpdate(
			functions, &tuple->t_self,
			heap_modify_tuple_by_cols(tuple, descriptor, 1, &column, &longer, &is_null));
	}
	systable_endscan(scan);
	table_close(functions, RowExclusiveLock);
	CommandCounterIncrement();
}

/* Commands */

static void
add_function_row(FunctionCallInfo fcinfo, Oid id)
{
	KqlFunction *function = read_function(id);
	const char *comment = GetComment(id, ProcedureRelationId, 0);
	Arena *arena = new_arena();
	KqlFunctionParts parts;
	KqlError error;

	if (function == NULL)
		return;
	kql_mask_secrets((char *) function->definition);
	if (!kql_function_parts(function, arena, &parts, &error))
		parts = (KqlFunctionParts){"", function->definition, ""};
	command_add_row(
		fcinfo, (const char *[]){get_func_name(id), text_from_compiler(parts.parameters),
								 text_from_compiler(parts.body), text_from_compiler(parts.folder),
								 comment != NULL ? comment : ""});
}

Datum
logs_am_describe_function(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	add_function_row(fcinfo, PG_GETARG_OID(0));
	return (Datum) 0;
}

static Oid
require_function(const char *name)
{
	Oid id = find_function_id(NULL, name);

	if (!OidIsValid(id))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION), errmsg("unknown function '%s'", name),
				errhint(".show functions lists the stored functions."));
	return id;
}

Datum
logs_am_show_function(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	add_function_row(fcinfo, require_function(cstring_argument(fcinfo, 0)));
	return (Datum) 0;
}

static char *
function_sql_name(Oid schema, const char *name)
{
	return psprintf("%s()", quote_qualified_identifier(get_namespace_name(schema), name));
}

static Oid
schema_for_new_function(char *name)
{
	if (strlen(name) >= NAMEDATALEN)
		ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
				errmsg("the name of a function may have at most %d bytes", NAMEDATALEN - 1));
	if (kql_name_is_built_in(text_for_compiler(name)))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_FUNCTION),
				errmsg("'%s' is a built-in function", name));
	if (kql_find_table(&database_catalog, NULL, text_for_compiler(name), new_arena()) != NULL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE), errmsg("'%s' is a table", name));
	return RangeVarGetCreationNamespace(makeRangeVar(NULL, name, -1));
}

static void
check_function(Oid id)
{
	KqlError error;

	if (!kql_check_function(read_function(id), &database_catalog, new_arena(), &error))
		report_stored_kql_error(&error);
}

/* The last argument says what becomes of a function that exists. */
Datum
logs_am_store_function(PG_FUNCTION_ARGS)
{
	char *name = cstring_argument(fcinfo, 0);
	const char *mode = cstring_argument(fcinfo, 4);

	command_check_execution();
	InitMaterializedSRF(fcinfo, 0);

	Oid id = strcmp(mode, "alter") == 0 ? require_function(name) : find_function_id(NULL, name);
	bool exists = OidIsValid(id);

	if (exists && strcmp(mode, "create") == 0)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_FUNCTION),
				errmsg("function '%s' already exists", name),
				errhint(".create-or-alter function replaces it."));
	if (!exists || strcmp(mode, "keep") != 0)
	{
		Oid schema = exists ? get_func_namespace(id) : schema_for_new_function(name);
		const char *sql_name = function_sql_name(schema, name);
		List *policies = exists ? working_update_policies() : NIL;

		run_statement(psprintf(
			"CREATE %sFUNCTION %s RETURNS void LANGUAGE kql AS %s; COMMENT ON FUNCTION %s IS %s",
			exists ? "OR REPLACE " : "", sql_name, quote_literal_cstr(cstring_argument(fcinfo, 1)),
			sql_name, quote_literal_cstr(cstring_argument(fcinfo, 2))));
		id = function_in_schema(schema, name);
		if (PG_GETARG_BOOL(3))
			check_function(id);
		check_update_policies(policies);
	}
	add_function_row(fcinfo, id);
	return (Datum) 0;
}

Datum
logs_am_drop_function(PG_FUNCTION_ARGS)
{
	char *name = cstring_argument(fcinfo, 0);

	command_check_execution();
	InitMaterializedSRF(fcinfo, 0);

	Oid id = PG_GETARG_BOOL(1) ? find_function_id(NULL, name) : require_function(name);

	if (OidIsValid(id))
		run_statement(
			psprintf("DROP FUNCTION %s", function_sql_name(get_func_namespace(id), name)));
	command_run_sql(fcinfo, "SELECT * FROM logs_am.show_functions()");
	return (Datum) 0;
}
