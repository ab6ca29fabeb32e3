#include "cli/kql/load/call.h"

#include "cli/common/connection.h"
#include "cli/kql/output/printer.h"
#include "cli/kql/sql.h"

static ExitStatus
run(PGconn *connection, const char *sql, ExecStatusType expected, Printer *printer)
{
	PGresult *result = PQexec(connection, sql);
	ExitStatus status = PQresultStatus(result) == expected
							? STATUS_OK
							: connection_report_error(connection, result);

	if (status == STATUS_OK && printer != NULL)
	{
		printer_add(printer, result);
		printer_end_result(printer);
	}
	PQclear(result);
	return status;
}

static const char *
flag(bool is_set)
{
	return is_set ? "true" : NULL;
}

ExitStatus
call_begin(Sender *sender)
{
	const LoadOptions *options = sender->options;
	const char *arguments[] = {options->table,         options->format,
							   options->header,        options->jobs,
							   options->time_zone,     options->time_column,
							   options->time_format,   flag(options->rejects != NULL),
							   flag(options->dry_run), flag(options->again),
							   flag(options->follow)};
	ByteBuffer sql;

	bytes_init(&sql, &malloc_allocator);
	sql_append(&sql, "BEGIN; CALL logs_am.load(");
	for (size_t i = 0; i < sizeof(arguments) / sizeof(arguments[0]); i++)
	{
		sql_append(&sql, i > 0 ? ", " : "");
		if (arguments[i] == NULL)
			sql_append(&sql, "NULL");
		else
			sql_append_literal(&sql, span_of_string(arguments[i]));
	}
	sql_append(&sql, ")");
	sender->open_files.size = 0;

	ExitStatus status = run(sender->connection, (const char *) sql.data, PGRES_COPY_IN, NULL);

	bytes_free(&sql);
	return status;
}

/* The file, line and column from an error's context; empty if it has none. */
static ByteSpan
place_of_error(const PGresult *result)
{
	const char *line = PQresultErrorField(result, PG_DIAG_CONTEXT);
	size_t prefix = strlen(LOAD_CONTEXT_PREFIX);

	for (; line != NULL; line = strchr(line, '\n'))
	{
		line += *line == '\n';
		if (strncmp(line, LOAD_CONTEXT_PREFIX, prefix) == 0)
			return span_of(line + prefix, strcspn(line + prefix, "\n"));
	}
	return span_of(NULL, 0);
}

static ExitStatus
report_failure(const Sender *sender, const PGresult *result)
{
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	ByteSpan place = place_of_error(result);
	ExitStatus status = connection_report_error_at(sender->connection, result, place);

	/* Bad data or a constraint, but not the invalid parameter that a fault of a whole file is. */
	if (place.size > 0 && sender->options->rejects == NULL &&
		(strncmp(sqlstate, "22", 2) == 0 || strncmp(sqlstate, "23", 2) == 0) &&
		strcmp(sqlstate, "22023") != 0)
		report("hint", "--rejects FILE loads the good records and keeps the bad ones there.");
	return status;
}

static ExitStatus
show_dry_run(PGconn *connection, const char *table)
{
	Printer printer;
	ByteBuffer sql;

	printer_init(&printer);
	printer_start(&printer, &table_output, NULL, false);

	/* No pager, which would keep the table locked for as long as the user reads. */
	pager_begin(&printer.pager, 0, 0);
	bytes_init(&sql, &malloc_allocator);
	sql_append(&sql, "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; "
					 "SELECT attname::text AS \"Column\", "
					 "pg_catalog.format_type(atttypid, atttypmod) AS \"Type\" "
					 "FROM pg_catalog.pg_attribute WHERE attnum > 0 AND NOT attisdropped "
					 "AND attrelid = ");
	sql_append_literal(&sql, span_of_string(table));
	sql_append(&sql, "::regclass ORDER BY attnum");

	ExitStatus status = run(connection, (const char *) sql.data, PGRES_TUPLES_OK, &printer);

	sql.size = 0;
	sql_append(&sql, "SELECT * FROM ");
	sql_append(&sql, table);
	sql_append(&sql, " LIMIT 10");
	if (status == STATUS_OK)
		status = run(connection, (const char *) sql.data, PGRES_TUPLES_OK, &printer);
	printer_free(&printer);
	bytes_free(&sql);
	return status;
}

static ExitStatus
end_transaction(Sender *sender, const PGresult *totals)
{
	PGconn *connection = sender->connection;
	const char *table = PQgetvalue(totals, 0, PQfnumber(totals, "table_name"));

	/* Closing the connection rolls back. */
	if (sender->options->dry_run)
		return table != NULL && *table != '\0' ? show_dry_run(connection, table) : STATUS_OK;
	if (sender->options->before_commit != NULL &&
		run(connection, sender->options->before_commit, PGRES_TUPLES_OK, NULL) != STATUS_OK)
		return STATUS_FAILED;
	if (!rejects_keep(&sender->rejects))
		return STATUS_FAILED;
	return run(connection, "COMMIT", PGRES_COMMAND_OK, NULL);
}

ExitStatus
call_end(Sender *sender)
{
	bool was_sent = sender_end_copy(sender);
	PGresult *result = PQgetResult(sender->connection);
	ExitStatus status = STATUS_FAILED;

	if (PQresultStatus(result) == PGRES_TUPLES_OK)
		status = end_transaction(sender, result);
	else if (was_sent)
		status = report_failure(sender, result);
	if (status == STATUS_OK)
		progress_add_totals(&sender->progress, result);
	PQclear(result);
	return status;
}
