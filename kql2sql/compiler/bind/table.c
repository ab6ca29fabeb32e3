/*
 * table.c - the host's tables, and how each SQL type reads in KQL.
 */
#include "compiler/bind/binder.h"

typedef struct Reading
{
	const char *sql_type;
	KqlType type;
	const char *sql;
} Reading;

/* For the types of pg_catalog that are not KQL's own. Any other reads as its text. */
static const Reading readings[] = {
	{"int2", TYPE_INT, "{0}::integer"},
	{"oid", TYPE_LONG, "{0}::bigint"},
	{"float4", TYPE_REAL, "{0}::float8"},
	{"json", TYPE_DYNAMIC, "{0}::jsonb"},
	{"interval", TYPE_TIMESPAN, "kql.totimespan({0})"},
	{"timestamptz", TYPE_DATETIME, NULL},
	{"timestamp", TYPE_DATETIME, "pg_catalog.timezone('UTC', {0})"},
	{"date", TYPE_DATETIME, "pg_catalog.timezone('UTC', {0}::timestamp)"},
	{"inet", TYPE_STRING, "pg_catalog.abbrev({0})"}, /* its cast would append /32 */
	{0},
};

const KqlTable *
table_find_exactly(Compiler *compiler, const char *schema, const char *name)
{
	VEC_EACH (const KqlTable, table, compiler->tables)
		if (schema == NULL && same_text(table->name, name))
			return table;

	const KqlTable *table =
		compiler->catalog->find_table(compiler->catalog->context, schema, name, compiler->arena);

	if (table != NULL && schema == NULL)
		vec_push(compiler, &compiler->tables, table);
	return table;
}

const KqlTable *
table_find(Compiler *compiler, const char *schema, const char *name)
{
	const KqlTable *table = table_find_exactly(compiler, schema, name);

	if (table == NULL)
		table = table_find_exactly(compiler, schema, name_folded(compiler, name));
	if (table == NULL && schema != NULL && !same_text(schema, name_folded(compiler, schema)))
		table = table_find(compiler, name_folded(compiler, schema), name);
	return table;
}

static Scalar *
read_other_type(Compiler *compiler, const KqlColumn *column, Scalar *stored)
{
	const Reading *reading = readings;

	if (column->is_structured)
		return SCALAR_SQL(compiler, TYPE_DYNAMIC, "pg_catalog.to_jsonb({0})", stored);

	while (reading->sql_type != NULL && !(same_text(column->type_name, reading->sql_type) &&
										  same_text(column->type_schema, "pg_catalog")))
		reading++;
	if (reading->sql_type == NULL)
		return SCALAR_SQL(compiler, TYPE_STRING, "{0}::text", stored);

	Scalar *value = stored;

	stored->type = reading->type;
	if (reading->sql != NULL)
		value = SCALAR_SQL(compiler, reading->type, reading->sql, stored);
	if (reading->type == TYPE_DATETIME)
	{
		value->is_timestamptz = value->whole_microseconds = true;
		value->timestamp = value != stored ? stored : NULL;
	}
	return value;
}

Select *
table_scan(Compiler *compiler, const KqlTable *table)
{
	Source *source = source_new(compiler, SOURCE_TABLE);
	Select *select = select_new(compiler, source);

	source->table = table;
	compiler->has_distributed_table |= table->distribution_column != NULL;
	select->name = table->name;
	for (int i = 0; i < table->column_count; i++)
	{
		const KqlColumn *stored = &table->columns[i];
		Scalar *value = source_column(compiler, source, stored->name,
									  type_in_catalog(stored->type_schema, stored->type_name));

		if (value->type == TYPE_NONE)
			value = read_other_type(compiler, stored, value);

		/* It might call different bytes equal, or clash with that of another column. */
		if (stored->has_own_collation && value->type == TYPE_STRING)
			value = SCALAR_SQL(compiler, TYPE_STRING, "{0} COLLATE pg_catalog.\"C\"", value);

		Column *column = column_new(compiler, stored->name, value);

		column->folds = true;
		vec_push(compiler, &select->columns, column);
	}
	return select;
}
