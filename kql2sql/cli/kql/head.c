#include "cli/kql/head.h"

#include "cli/common/server_catalog.h"
#include "cli/kql/sql.h"
#include "core/base/arena_string.h"

/* The query gets the rows from this schema, under the table's name, which `search` shows. */
#define ROWS_SCHEMA "$rows"

/* The callbacks of the server's catalog take this for their context. */
typedef struct HeadCatalog
{
	ServerCatalog server;
	KqlTable rows;
} HeadCatalog;

static const KqlTable *
find_table(void *context, const char *schema, const char *name, Arena *arena)
{
	HeadCatalog *catalog = context;

	if (schema != NULL && strcmp(schema, ROWS_SCHEMA) == 0)
		return &catalog->rows;
	return server_catalog(&catalog->server).find_table(context, schema, name, arena);
}

static KqlTable
describe_rows(const KqlTable *table, bool has_positions, Arena *memory)
{
	int count = table->column_count;
	KqlColumn *columns = ARENA_ARRAY(memory, KqlColumn, count + 2);

	memcpy(columns, table->columns, count * sizeof(KqlColumn));
	columns[count] = (KqlColumn){HEAD_PARTITION, "pg_catalog", "oid"};
	columns[count + 1] = (KqlColumn){HEAD_TID, "pg_catalog", "tid"};
	return (KqlTable){NULL, table->name, count + 2 * has_positions, columns};
}

static bool
translate(Session *session, ByteSpan query, const HeadUse *use, HeadCatalog *tables, Head *head,
		  KqlError *error)
{
	Arena *memory = &session->memory;
	KqlCatalog catalog = server_catalog(&tables->server);
	KqlTranslation translation;
	KqlHead found;

	/* First as it was typed, so that errors have their true places. */
	catalog.parameters = session->options.parameters;
	if (!compile_kql(query, &catalog, memory, &translation, error) ||
		!kql_find_head(query, &catalog, use->operators, use->name, memory, &found, error))
		return false;

	const char *text =
		arena_format(memory, "%.*s['" ROWS_SCHEMA "'].t %.*s", (int) found.start, query.data,
					 (int) (query.size - found.end), query.data + found.end);

	tables->rows = describe_rows(found.table, use->has_positions, memory);
	catalog.find_table = find_table;
	if (!compile_kql(span_of_string(text), &catalog, memory, &translation, error))
		return false;
	*head = (Head){found.table,
				   arena_format(memory, "%s.%s", sql_name(memory, found.table->schema),
								sql_name(memory, found.table->name)),
				   sql_name(memory, found.table->name), translation.sql};
	return true;
}

ExitStatus
head_translate(Session *session, ByteSpan query, const HeadUse *use, Head *head)
{
	HeadCatalog tables = {{.connection = session->connection, .survives_failure = true}};
	KqlError error;
	bool is_translated = translate(session, query, use, &tables, head, &error);

	if (PQstatus(session->connection) != CONNECTION_OK)
		return STATUS_NO_CONNECTION;
	if (tables.server.failure != NULL && !connection_was_interrupted())
		report("error", "%s", tables.server.failure);
	if (tables.server.failure != NULL)
		return STATUS_FAILED;
	if (!is_translated)
		return session_report_kql_error(session, &error, query);
	if (!head->table->is_view)
		return STATUS_OK;
	report("error", "%s needs a table, and %s is a view", use->name, head->table->name);
	return STATUS_FAILED;
}
