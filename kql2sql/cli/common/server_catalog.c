#include "cli/common/server_catalog.h"

#include <stdlib.h>

#include "core/base/arena_string.h"

#define QUERYABLE "c.relkind IN ('r', 'p', 'v', 'm', 'f')"

/* Names are compared as text, since the type `name` would cut a long one. */
static const char columns_query[] =
	"WITH RECURSIVE found AS ("
	"  SELECT c.oid AS id, n.nspname, c.relkind, a.attnum, a.attname, a.attcollation, a.atttypid "
	"AS type"
	"  FROM pg_catalog.pg_class c"
	"  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
	"  JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped"
	"  WHERE c.relname = $2::pg_catalog.text AND " QUERYABLE
	"    AND coalesce(n.nspname = $1::pg_catalog.text, pg_catalog.pg_table_is_visible(c.oid))"
	"  UNION ALL"
	"  SELECT id, nspname, relkind, attnum, attname, attcollation, t.typbasetype"
	"  FROM found JOIN pg_catalog.pg_type t ON t.oid = type AND t.typtype = 'd')"
	"SELECT found.nspname, attname, n.nspname, t.typname, t.typcategory IN ('A', 'C'),"
	"  attcollation NOT IN (0, 'pg_catalog.default'::pg_catalog.regcollation,"
	"                       'pg_catalog.\"C\"'::pg_catalog.regcollation),"
	"  relkind IN ('v', 'm'), pg_catalog.pg_get_partkeydef(id) LIKE 'HASH (%spread(%', id,"
	"  pg_catalog.to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL "
	"FROM found JOIN pg_catalog.pg_type t ON t.oid = type AND t.typtype <> 'd' "
	"JOIN pg_catalog.pg_namespace n ON n.oid = t.typnamespace "
	"ORDER BY attnum";

static const char distribution_query[] =
	"SELECT pg_catalog.column_to_column_name(logicalrelid, partkey) FROM "
	"pg_catalog.pg_dist_partition"
	" WHERE logicalrelid = $1::pg_catalog.oid AND partkey IS NOT NULL";

static const char names_query[] =
	"SELECT c.relname FROM pg_catalog.pg_class c WHERE " QUERYABLE
	" AND pg_catalog.pg_table_is_visible(c.oid) AND NOT c.relispartition"
	" AND c.relname NOT LIKE '%$states%'" /* of a materialized view */
	" AND c.oid >= 16384 AND pg_catalog.has_table_privilege(c.oid, 'SELECT')";

static const char function_query[] =
	"SELECT n.nspname, p.prosrc FROM pg_catalog.pg_proc p "
	"JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace "
	"JOIN pg_catalog.pg_language l ON l.oid = p.prolang AND l.lanname = 'kql' "
	"WHERE p.proname = $2::pg_catalog.text AND p.pronargs = 0"
	"  AND coalesce(n.nspname = $1::pg_catalog.text, pg_catalog.pg_function_is_visible(p.oid))";

static PGresult *
ask(ServerCatalog *server, const char *query, int count, const char *const *parameters,
	Arena *arena)
{
	if (server->connection == NULL)
		server->connection = connection_open(server->target);
	if (server->connection == NULL)
		exit(STATUS_NO_CONNECTION);

	PGresult *result =
		PQexecParams(server->connection, query, count, NULL, parameters, NULL, NULL, 0);

	if (PQresultStatus(result) == PGRES_TUPLES_OK)
		return result;
	if (!server->survives_failure)
		exit(connection_report_error(server->connection, result));
	if (server->failure == NULL)
		server->failure = arena_string(arena, span_of_string(PQerrorMessage(server->connection)));
	return result;
}

static const char *
copy_value(const PGresult *result, int row, int column, Arena *arena)
{
	return arena_copy(arena, PQgetvalue(result, row, column), PQgetlength(result, row, column) + 1);
}

static const char *
citus_distribution_column(ServerCatalog *server, const char *table_id, Arena *arena)
{
	PGresult *result = ask(server, distribution_query, 1, &table_id, arena);
	const char *name = PQntuples(result) > 0 ? copy_value(result, 0, 0, arena) : NULL;

	PQclear(result);
	return name;
}

static const KqlTable *
find_table(void *server, const char *schema, const char *name, Arena *arena)
{
	PGresult *result = ask(server, columns_query, 2, (const char *[]){schema, name}, arena);
	int count = PQntuples(result);
	KqlColumn *columns = ARENA_ARRAY(arena, KqlColumn, count);
	KqlTable *table = NULL;

	for (int i = 0; i < count; i++)
		columns[i] = (KqlColumn){.name = copy_value(result, i, 1, arena),
								 .type_schema = copy_value(result, i, 2, arena),
								 .type_name = copy_value(result, i, 3, arena),
								 .is_structured = *PQgetvalue(result, i, 4) == 't',
								 .has_own_collation = *PQgetvalue(result, i, 5) == 't'};
	if (count > 0)
	{
		table = ARENA_ARRAY(arena, KqlTable, 1);
		*table = (KqlTable){
			copy_value(result, 0, 0, arena), name, count, columns, *PQgetvalue(result, 0, 6) == 't',
			*PQgetvalue(result, 0, 7) == 't'};
		if (*PQgetvalue(result, 0, 9) == 't')
			table->distribution_column =
				citus_distribution_column(server, PQgetvalue(result, 0, 8), arena);
	}
	PQclear(result);
	return table;
}

static const char *const *
query_texts(void *server, const char *sql, Arena *arena)
{
	PGresult *result = ask(server, sql, 0, NULL, arena);
	const char **names = ARENA_ZEROS(arena, const char *, PQntuples(result) + 1);

	for (int i = 0; i < PQntuples(result); i++)
		names[i] = copy_value(result, i, 0, arena);
	PQclear(result);
	return names;
}

static const char *const *
list_tables(void *server, Arena *arena)
{
	return query_texts(server, names_query, arena);
}

static const char *
database_name(void *server, Arena *arena)
{
	const char *name = query_texts(server, "SELECT pg_catalog.current_database()", arena)[0];

	return name != NULL ? name : "";
}

static const KqlFunction *
find_function(void *server, const char *schema, const char *name, Arena *arena)
{
	PGresult *result = ask(server, function_query, 2, (const char *[]){schema, name}, arena);
	KqlFunction *function = NULL;

	if (PQntuples(result) > 0)
	{
		function = ARENA_ARRAY(arena, KqlFunction, 1);
		*function =
			(KqlFunction){copy_value(result, 0, 0, arena), name, copy_value(result, 0, 1, arena)};
	}
	PQclear(result);
	return function;
}

KqlCatalog
server_catalog(ServerCatalog *server)
{
	return (KqlCatalog){find_table,    list_tables, server,
						database_name, query_texts, .find_function = find_function};
}
