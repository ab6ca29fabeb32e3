/*
 * compiler.h - translates KQL to SQL. This is all that a host includes.
 *
 * Text is UTF-8. Results live in the caller's arena; nothing else is allocated or kept, so a
 * callback may leave by longjmp.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"

#define KQL_MAX_QUERY_BYTES (1 << 20)
#define KQL_MAX_SQL_BYTES (16 << 20)
#define KQL_MAX_DEPTH 500
#define KQL_MAX_COLUMNS 1600
#define KQL_MAX_FUNCTIONS 100
#define KQL_MAX_UNION_TABLES 1000

/* Ends the SQL of a query with an h'...' literal. The query log then hides all of its strings. */
#define KQL_SECRETS_COMMENT "/* with secrets */"

typedef struct KqlColumn
{
	const char *name;
	const char *type_schema; /* of the base type, for a domain */
	const char *type_name;   /* as in pg_type */
	bool is_structured;      /* an array or a composite */
	bool has_own_collation;  /* neither the database's nor "C" */
} KqlColumn;

typedef struct KqlTable
{
	const char *schema; /* NULL leaves the name unqualified in the SQL */
	const char *name;
	int column_count;
	const KqlColumn *columns;
	bool is_view;                    /* a wildcard passes over it */
	bool is_sharded;                 /* by logs_am.create_sharded() */
	const char *distribution_column; /* by which Citus spreads it, or NULL */
	const char *rows_sql;            /* a SELECT of all its columns to read in its place, or NULL */
} KqlTable;

typedef struct KqlFunction
{
	const char *schema;
	const char *name;
	const char *definition; /* "(parameters) {body}", and what bind/stored.c says may follow */
} KqlFunction;

/* A query parameter's value, or a property of `render`. */
typedef struct KqlSetting
{
	const char *name;
	const char *value; /* NULL for null */
} KqlSetting;

typedef struct KqlCatalog
{
	/* The table of exactly this name, or NULL. `schema` is NULL unless the query names one. */
	const KqlTable *(*find_table)(void *context, const char *schema, const char *name,
								  Arena *arena);

	/* The tables that the user can read, without partitions and system tables; ended by NULL. */
	const char *const *(*list_tables)(void *context, Arena *arena);

	void *context;

	/* The rest may be NULL. */

	const char *(*database_name)(void *context, Arena *arena);

	/* Runs a SELECT of one text, never null, for an operator whose columns depend on the data. */
	const char *const *(*query_texts)(void *context, const char *sql, Arena *arena);

	/* For `declare query_parameters`; ended by one without a name. */
	const KqlSetting *parameters;

	/* The columns of the function logs_am.NAME, for a '|' after a management command. */
	const KqlTable *(*describe_command)(void *context, const char *name, Arena *arena);

	/* The stored function of exactly this name, or NULL. */
	const KqlFunction *(*find_function)(void *context, const char *schema, const char *name,
										Arena *arena);
} KqlCatalog;

typedef enum KqlErrorKind
{
	KQL_ERROR_SYNTAX,
	KQL_ERROR_UNKNOWN_TABLE,
	KQL_ERROR_UNKNOWN_COLUMN,
	KQL_ERROR_UNKNOWN_FUNCTION,
	KQL_ERROR_TYPE,
	KQL_ERROR_UNSUPPORTED,
	KQL_ERROR_LIMIT,
} KqlErrorKind;

typedef struct KqlError
{
	KqlErrorKind kind;
	const char *message;
	const char *hint; /* a sentence, or NULL */
	int line;         /* this and the next two count from 1, in characters */
	int column;
	int character; /* within the whole text */
} KqlError;

typedef struct KqlTranslation
{
	const char *sql; /* one SELECT, without a semicolon */
	int column_count;
	bool has_effects; /* a management command that changes something */
} KqlTranslation;

bool compile_kql(ByteSpan query, const KqlCatalog *catalog, Arena *arena, KqlTranslation *result,
				 KqlError *error);

/* Makes a catalog from `.create table` commands. */
bool compile_kql_schema(ByteSpan commands, Arena *arena, KqlCatalog *catalog, KqlError *error);

/* What a client can show of a query besides its rows. Lists end with NULL, or a NULL name. */
typedef struct KqlOutline
{
	const char *chart;                  /* of the last `render`, or NULL */
	const KqlSetting *chart_properties; /* a list of names is one setting for each */
	const char *const *search_terms;    /* the literals after `has`, `contains`, `search`, ... */
} KqlOutline;

/* Only parses, so it needs no catalog. */
bool outline_kql(ByteSpan query, Arena *arena, KqlOutline *outline, KqlError *error);

/*
 * The names of the columns that reach the operator which is being typed at the end of `partial`,
 * ended by NULL. There are none if what comes before that operator does not compile.
 */
const char *const *kql_columns_in_scope(ByteSpan partial, const KqlCatalog *catalog, Arena *arena);
