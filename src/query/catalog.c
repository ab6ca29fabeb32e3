#include "query/catalog.h"

#include "access/genam.h"
#include "access/relation.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "commands/dbcommands.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "pg/citus.h"
#include "pg/functions.h"
#include "query/policies/functions.h"
#include "query/shards/spread.h"
#include "query/views/views.h"

char *
text_for_compiler(const char *text)
{
	return pg_server_to_any(text, (int) strlen(text), PG_UTF8);
}

char *
text_from_compiler(const char *text)
{
	return pg_any_to_server(text, (int) strlen(text), PG_UTF8);
}

static bool
is_queryable(char kind)
{
	return kind == RELKIND_RELATION || kind == RELKIND_PARTITIONED_TABLE || kind == RELKIND_VIEW ||
		   kind == RELKIND_MATVIEW || kind == RELKIND_FOREIGN_TABLE;
}

static const char *
copy_name(const NameData *name)
{
	return text_for_compiler(pstrdup(NameStr(*name)));
}

static KqlColumn
describe_column(Form_pg_attribute attribute)
{
	Oid type_id = getBaseType(attribute->atttypid);
	Oid collation = attribute->attcollation;
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type_id));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type_id);

	Form_pg_type type = (Form_pg_type) GETSTRUCT(tuple);
	KqlColumn column = {.name = copy_name(&attribute->attname),
						.type_schema = get_namespace_name(type->typnamespace),
						.type_name = copy_name(&type->typname),
						.is_structured = type->typcategory == TYPCATEGORY_ARRAY ||
										 type->typcategory == TYPCATEGORY_COMPOSITE,
						.has_own_collation = OidIsValid(collation) &&
											 collation != DEFAULT_COLLATION_OID &&
											 collation != C_COLLATION_OID};

	ReleaseSysCache(tuple);
	return column;
}

static const KqlTable *
find_table(void *context, const char *schema, const char *name, Arena *arena)
{
	RangeVar *wanted = makeRangeVar(schema != NULL ? text_from_compiler(schema) : NULL,
									text_from_compiler(name), -1);

	if (strlen(wanted->relname) >= NAMEDATALEN ||
		(schema != NULL && strlen(wanted->schemaname) >= NAMEDATALEN))
		return NULL;

	Oid id = RangeVarGetRelid(wanted, AccessShareLock, true);

	if (!OidIsValid(id) || !is_queryable(get_rel_relkind(id)))
		return NULL;

	Relation relation = relation_open(id, NoLock);
	TupleDesc descriptor = RelationGetDescr(relation);
	KqlColumn *columns = ARENA_ARRAY(arena, KqlColumn, descriptor->natts);
	KqlTable table = {
		text_for_compiler(get_namespace_name(RelationGetNamespace(relation))), name, 0, columns,
		relation->rd_rel->relkind == RELKIND_VIEW || relation->rd_rel->relkind == RELKIND_MATVIEW};

	for (int i = 0; i < descriptor->natts; i++)
		if (!TupleDescAttr(descriptor, i)->attisdropped)
			columns[table.column_count++] = describe_column(TupleDescAttr(descriptor, i));

	AttrNumber spread_by = citus_distribution_column(id);

	table.is_sharded = relation_is_sharded(relation);
	if (spread_by != InvalidAttrNumber)
		table.distribution_column = text_for_compiler(get_attname(id, spread_by, false));
	relation_close(relation, NoLock);
	return table.column_count > 0 ? arena_copy(arena, &table, sizeof table) : NULL;
}

static const char *const *
list_tables(void *context, Arena *arena)
{
	Relation classes = table_open(RelationRelationId, AccessShareLock);
	SysScanDesc scan = systable_beginscan(classes, InvalidOid, false, NULL, 0, NULL);
	List *found = NIL;

	for (HeapTuple tuple; HeapTupleIsValid(tuple = systable_getnext(scan));)
	{
		Form_pg_class class = (Form_pg_class) GETSTRUCT(tuple);

		if (is_queryable(class->relkind) && !class->relispartition &&
			class->oid >= FirstNormalObjectId && !is_name_of_view_states(NameStr(class->relname)) &&
			RelnameGetRelid(NameStr(class->relname)) == class->oid &&
			pg_class_aclcheck(class->oid, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
			found = lappend(found, (char *) copy_name(&class->relname));
	}
	systable_endscan(scan);
	table_close(classes, AccessShareLock);

	const char **names = ARENA_ZEROS(arena, const char *, list_length(found) + 1);

	for (int i = 0; i < list_length(found); i++)
		names[i] = list_nth(found, i);
	return names;
}

static const char *
database_name(void *context, Arena *arena)
{
	return text_for_compiler(get_database_name(MyDatabaseId));
}

static const char *const *
query_texts(void *context, const char *sql, Arena *arena)
{
	bool needs_snapshot = !ActiveSnapshotSet();

	if (needs_snapshot)
		PushActiveSnapshot(GetTransactionSnapshot());
	SPI_connect();
	if (SPI_execute(text_from_compiler(sql), true, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run the query that finds a plugin's columns");

	const char **texts = ARENA_ZEROS(arena, const char *, SPI_processed + 1);

	for (uint64 i = 0; i < SPI_processed; i++)
	{
		char *text =
			text_for_compiler(SPI_getvalue(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1));

		texts[i] = arena_copy(arena, text, strlen(text) + 1);
	}
	SPI_finish();
	if (needs_snapshot)
		PopActiveSnapshot();
	return texts;
}

static const KqlTable *
describe_command(void *context, const char *name, Arena *arena)
{
	TupleDesc descriptor;

	if (get_func_result_type(extension_function(name), NULL, &descriptor) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "logs_am.%s() does not return rows", name);

	KqlColumn *columns = ARENA_ARRAY(arena, KqlColumn, descriptor->natts);
	KqlTable table = {"logs_am", name, descriptor->natts, columns};

	for (int i = 0; i < descriptor->natts; i++)
		columns[i] = describe_column(TupleDescAttr(descriptor, i));
	return arena_copy(arena, &table, sizeof table);
}

const KqlCatalog database_catalog = {find_table,
									 list_tables,
									 NULL,
									 database_name,
									 query_texts,
									 .describe_command = describe_command,
									 .find_function = find_stored_function};
