#include "cli/kql/session.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>

#include "cli/common/clock.h"
#include "cli/kql/chart/render.h"
#include "cli/kql/context.h"
#include "cli/kql/explain.h"
#include "cli/kql/sql.h"
#include "compiler/tooling.h"
#include "core/base/arena_string.h"

#define PAUSE_MILLISECONDS 100

typedef struct Place
{
	size_t line;
	size_t column;
	const char *text;
} Place;

bool
session_open(Session *session, const char *connection_target, const QueryOptions *options)
{
	*session = (Session){connection_open(connection_target), *options, .source = options->text};
	if (session->connection == NULL)
		return false;
	printer_init(&session->printer);
	arena_init(&session->memory, &malloc_allocator);
	connection_cancel_on_interrupt(session->connection);
	return true;
}

void
session_close(Session *session)
{
	arena_free(&session->memory);
	printer_free(&session->printer);
	PQfinish(session->connection);
}

/* Errors */

static bool
starts_character(uint8_t byte)
{
	return (byte & 0xc0) != 0x80;
}

static const char *
masked(Session *session, ByteSpan kql)
{
	char *copy = arena_string(&session->memory, kql);

	kql_mask_secrets(copy);
	return copy;
}

/* The character of the query, from 1, that an error points at; 0 if it points at none. */
static long
error_position(Session *session, const PGresult *result, ByteSpan query)
{
	const char *inner_query = PQresultErrorField(result, PG_DIAG_INTERNAL_QUERY);
	const char *inner = PQresultErrorField(result, PG_DIAG_INTERNAL_POSITION);

	if (inner != NULL && inner_query != NULL && strcmp(inner_query, masked(session, query)) == 0)
		return strtol(inner, NULL, 10);
	return 0;
}

static Place
find_place(Session *session, ByteSpan query, long position)
{
	const uint8_t *target = query.data;
	Place place = {1, 1, ""};

	for (long seen = 0; target < query.data + query.size; target++)
		if (starts_character(*target) && ++seen >= position)
			break;
	for (const uint8_t *at = (const uint8_t *) session->source; at < target; at++)
	{
		place.line += *at == '\n';
		place.column = *at == '\n' ? 1 : place.column + starts_character(*at);
	}

	if (session->source_name != NULL)
		place.text =
			arena_format(&session->memory, "%s, line %zu", session->source_name, place.line);
	else if (position > 0)
		place.text = arena_format(&session->memory, "line %zu", place.line);
	if (position > 0)
		place.text = arena_format(&session->memory, "%s, column %zu", place.text, place.column);
	return place;
}

ExitStatus
session_report_error(Session *session, const PGresult *result, ByteSpan query)
{
	long position = error_position(session, result, query);
	Place place = find_place(session, query, position);
	ExitStatus status =
		connection_report_error_at(session->connection, result, span_of_string(place.text));

	if (position > 0)
		report_caret(masked(session, span_of_string(session->source)), place.line, place.column);
	return status;
}

ExitStatus
session_report_kql_error(Session *session, const KqlError *error, ByteSpan query)
{
	Place place = find_place(session, query, error->character);

	report("error", "%s: %s", place.text, error->message);
	if (error->hint != NULL)
		report("hint", "%s", error->hint);
	report_caret(masked(session, span_of_string(session->source)), place.line, place.column);
	return STATUS_FAILED;
}

bool
session_is_abandoned(const Session *session)
{
	return session->printer.write_error != 0 || connection_was_interrupted();
}

ExitStatus
session_conclude(const Session *session, ExitStatus status)
{
	int write_error = session->printer.write_error;

	if (connection_was_interrupted())
		report("error", "interrupted");
	else if (write_error != 0 && write_error != EPIPE)
		report("error", "cannot write the result: %s", strerror(write_error));
	else
		return status;
	return STATUS_FAILED;
}

/* Running */

static PGresult *
wait_for_result(Session *session)
{
	while (PQisBusy(session->connection))
	{
		/* With no events asked for, poll reports just that the reader of stdout has gone. */
		struct pollfd files[] = {{.fd = PQsocket(session->connection), .events = POLLIN},
								 {.fd = session->printer.write_error == 0
											? pager_descriptor(&session->printer.pager)
											: -1}};
		int ready = poll(files, 2, PAUSE_MILLISECONDS);

		if (files[1].revents & (POLLERR | POLLHUP))
			session->printer.write_error = EPIPE;
		else if (files[1].revents & POLLNVAL)
			session->printer.write_error = EBADF;
		if (ready == 0)
			printer_pause(&session->printer);

		/* Again and again, since a cancel that comes before the statement starts is lost. */
		if (session_is_abandoned(session) && files[0].revents == 0)
			connection_cancel();
		if (!PQconsumeInput(session->connection))
			break;
	}
	return PQgetResult(session->connection);
}

static bool
has_rows(const PGresult *result)
{
	return PQresultStatus(result) == PGRES_SINGLE_TUPLE ||
		   PQresultStatus(result) == PGRES_TUPLES_OK;
}

/* Returns the result that failed, or NULL. */
static PGresult *
print_rows(Session *session)
{
	bool has_cancelled = false;

	for (PGresult *result; (result = wait_for_result(session)) != NULL; PQclear(result))
	{
		if (PQresultStatus(result) == PGRES_FATAL_ERROR)
			return result;
		if (!session_is_abandoned(session) && has_rows(result))
			printer_add(&session->printer, result);
		if (session_is_abandoned(session) && !has_cancelled)
		{
			connection_cancel();
			has_cancelled = true;
		}
	}
	return NULL;
}

static ExitStatus
run_sql(Session *session, const char *sql, ByteSpan query)
{
	ExitStatus status = STATUS_OK;
	double start = seconds_now();

	if (!PQsendQuery(session->connection, sql) || !PQsetSingleRowMode(session->connection))
		return connection_report_error(session->connection, NULL);

	PGresult *failure = print_rows(session);
	bool was_abandoned = session_is_abandoned(session);

	session->seconds = seconds_now() - start;
	session->was_stopped = was_abandoned;
	if (failure == NULL && !was_abandoned && session->printer.chart_rows != NULL)
		status = render_draw(session);
	printer_end_result(&session->printer);
	if (failure != NULL && !was_abandoned)
		status = session_report_error(session, failure, query);
	PQclear(failure);
	for (PGresult *rest; (rest = PQgetResult(session->connection)) != NULL;)
		PQclear(rest);
	return status;
}

void
session_append_call(const Session *session, ByteBuffer *sql, const char *function, ByteSpan query)
{
	const KqlSetting *parameters = session->options.parameters;

	sql_append(sql, function);
	sql_append(sql, "(");
	sql_append_literal(sql, query);
	if (parameters != NULL)
	{
		Output json = {0};

		bytes_init(&json.text, &malloc_allocator);
		for (const KqlSetting *parameter = parameters; parameter->name != NULL; parameter++)
		{
			output_put(&json, parameter == parameters ? "{" : ",");
			json_put_string(&json, span_of_string(parameter->name));
			output_put(&json, ":");
			json_put_string(&json, span_of_string(parameter->value));
		}
		output_put(&json, "}");
		sql_append(sql, ", ");
		sql_append_literal(sql, bytes_span(&json.text));
		bytes_free(&json.text);
	}
	sql_append(sql, ")");
}

KqlOutline
session_outline(Session *session, ByteSpan query)
{
	KqlOutline outline;
	KqlError error;

	if (!outline_kql(query, &session->memory, &outline, &error))
		return (KqlOutline){0};
	if (outline.search_terms[0] == NULL)
		outline.search_terms = NULL;
	return outline;
}

static ExitStatus
append_statement(Session *session, ByteBuffer *sql, ByteSpan query)
{
	sql_append(sql, SESSION_SETTINGS);
	if (session->options.has_context)
		return context_append_sql(session, sql, query);
	session_append_call(session, sql, "SELECT * FROM pg_catalog.kql", query);
	return STATUS_OK;
}

ExitStatus
session_run(Session *session, ByteSpan query)
{
	Printer *printer = &session->printer;

	arena_reset(&session->memory);
	if (session->options.explains)
		return explain_query(session, query);

	KqlOutline outline = session_outline(session, query);
	ChartRows chart_rows;
	ByteBuffer sql;

	printer_start(printer, session->options.output, outline.search_terms, false);
	chart_rows_init(&chart_rows);
	bytes_init(&sql, &malloc_allocator);

	ExitStatus status = render_prepare(session, &outline, &chart_rows);

	if (status == STATUS_OK)
		status = append_statement(session, &sql, query);
	if (status == STATUS_OK)
		status = run_sql(session, (const char *) sql.data, query);
	printer->chart_rows = NULL;
	bytes_free(&sql);
	chart_rows_free(&chart_rows);
	return status;
}
