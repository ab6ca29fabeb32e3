/*
 * tail.c - each poll is one snapshot. In it, logs_am.new_rows moves a bookmark past the rows that
 * have become visible, and the query runs on just those. We keep the bookmark, and take the new one
 * only with the whole result in hand, so a lost connection neither drops nor repeats a row.
 */
#include "cli/kql/tail.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/kql/head.h"
#include "cli/kql/sql.h"
#include "core/base/arena_string.h"

#define POLL_MILLISECONDS 200

/* How many of the newest rows are searched for the first lines, in a first try and at most. */
#define FIRST_LOOK_BACK 1000
#define LAST_LOOK_BACK 1000000
#define NO_LOOK_BACK (-1)

/* The columns of logs_am.new_rows. */
enum
{
	BOOKMARK,
	PARTITIONS,
	FIRSTS,
	LASTS,
	HAS_MORE,
	IS_LOST,
};

typedef struct Tail
{
	Session session;
	ByteSpan query;
	const char *table_sql;
	char *bookmark; /* NULL until the first lines are out */
	bool is_behind;

	/* Of the poll that is under way. */
	ExitStatus status;
	PGresult *news;
} Tail;

/* What these do with a row does not depend on the other rows. */
static const HeadUse use = {
	"kql tail", "where filter search extend project project-away project-keep project-rename "
				"project-reorder parse parse-where parse-kv mv-expand mvexpand lookup"};

/* A lost connection, or a statement that a standby or a deadlock had to end. */
static bool
may_pass(const Tail *tail, const PGresult *result)
{
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	return PQstatus(tail->session.connection) != CONNECTION_OK ||
		   (sqlstate != NULL &&
			(strncmp(sqlstate, "40", 2) == 0 || strncmp(sqlstate, "57P", 3) == 0));
}

/* Returns NULL once anything in this poll has failed. */
static PGresult *
ask(Tail *tail, const char *sql)
{
	if (tail->status != STATUS_OK)
		return NULL;

	PGresult *result = PQexec(tail->session.connection, sql);

	if (PQresultStatus(result) == PGRES_TUPLES_OK || PQresultStatus(result) == PGRES_COMMAND_OK)
		return result;
	tail->status = may_pass(tail, result) || connection_was_interrupted()
					   ? STATUS_NO_CONNECTION
					   : connection_report_error(tail->session.connection, result);
	PQclear(result);
	return NULL;
}

static bool
find_news(Tail *tail, int64_t look_back)
{
	Arena *memory = &tail->session.memory;

	PQclear(tail->news);
	tail->news =
		ask(tail, arena_format(memory, "SELECT * FROM logs_am.new_rows(%s, '%s', %" PRId64 ")",
							   sql_literal(memory, tail->table_sql),
							   tail->bookmark != NULL ? tail->bookmark : "{}", look_back));
	return tail->news != NULL;
}

static bool
news_says(const Tail *tail, int column)
{
	return *PQgetvalue(tail->news, 0, column) == 't';
}

/* Translates anew each time, since a load may add columns. */
static PGresult *
query_news(Tail *tail, const char *targets, int64_t offset)
{
	Head head;

	if (tail->status == STATUS_OK)
		tail->status = head_translate(&tail->session, tail->query, &use, &head);
	if (tail->status != STATUS_OK)
		return NULL;

	/* OFFSET 0 keeps the scan inside the loop over the ranges. */
	return ask(
		tail, arena_format(&tail->session.memory,
						   SESSION_SETTINGS
						   "SET LOCAL jit = off; WITH %s AS NOT MATERIALIZED ("
						   "SELECT n.* FROM unnest('%s'::pg_catalog.oid[], '%s'::pg_catalog.tid[], "
						   "'%s'::pg_catalog.tid[]) AS r(part, first, last), LATERAL ("
						   "SELECT * FROM %s AS t WHERE t.tableoid = r.part "
						   "AND t.ctid BETWEEN r.first AND r.last OFFSET 0) AS n) "
						   "SELECT %s FROM (%s) AS q OFFSET %" PRId64,
						   head.rows_sql, PQgetvalue(tail->news, 0, PARTITIONS),
						   PQgetvalue(tail->news, 0, FIRSTS), PQgetvalue(tail->news, 0, LASTS),
						   tail->table_sql, targets, head.sql, offset));
}

/* The newest matching rows. */
static PGresult *
query_first_lines(Tail *tail)
{
	int64_t wanted = tail->session.options.first_lines;
	int64_t count = 0;

	for (int64_t look_back = wanted > 0 ? FIRST_LOOK_BACK : 0; find_news(tail, look_back);
		 look_back = LAST_LOOK_BACK)
	{
		PGresult *result = query_news(tail, "pg_catalog.count(*)", 0);

		count = result != NULL ? strtoll(PQgetvalue(result, 0, 0), NULL, 10) : 0;
		PQclear(result);
		if (count >= wanted || look_back == LAST_LOOK_BACK)
			break;
	}
	return count > 0 ? query_news(tail, "*", count > wanted ? count - wanted : 0) : NULL;
}

static PGresult *
query_next_lines(Tail *tail)
{
	if (!find_news(tail, NO_LOOK_BACK))
		return NULL;
	if (news_says(tail, IS_LOST))
	{
		report("warning",
			   "lost the place in %s, as after a failover; starting again with its last rows, so "
			   "some may repeat or be missed",
			   tail->table_sql);
		free(tail->bookmark);
		tail->bookmark = NULL;
		return query_first_lines(tail);
	}
	return strcmp(PQgetvalue(tail->news, 0, PARTITIONS), "{}") != 0 ? query_news(tail, "*", 0)
																	: NULL;
}

static void
poll_table(Tail *tail)
{
	Session *session = &tail->session;

	/* The lock comes before the snapshot, which would not see the rows of a later rewrite. */
	tail->status = STATUS_OK;
	arena_reset(&session->memory);
	PQclear(ask(tail, arena_format(&session->memory,
								   "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; "
								   "LOCK TABLE %s IN ACCESS SHARE MODE",
								   tail->table_sql)));

	PGresult *rows = tail->bookmark == NULL ? query_first_lines(tail) : query_next_lines(tail);

	PQclear(ask(tail, "COMMIT"));
	tail->is_behind = tail->status == STATUS_OK && news_says(tail, HAS_MORE);
	if (tail->status == STATUS_OK)
	{
		free(tail->bookmark);
		tail->bookmark = strdup(PQgetvalue(tail->news, 0, BOOKMARK));
		if (PQntuples(rows) > 0)
			printer_add_more(&session->printer, rows);
	}
	PQclear(rows);
}

static void
rest(Tail *tail)
{
	/* With no events asked for, poll reports just that the reader of stdout has gone. */
	if (poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, POLL_MILLISECONDS) > 0)
		tail->session.printer.write_error = EPIPE;
}

static void
reconnect(Tail *tail)
{
	PGconn *connection = tail->session.connection;

	PQclear(PQexec(connection, "ROLLBACK"));
	if (PQstatus(connection) == CONNECTION_OK)
		return;
	report("warning", "the connection was lost; trying again until it is back");
	for (PQreset(connection); PQstatus(connection) != CONNECTION_OK; PQreset(connection))
	{
		rest(tail);
		if (session_is_abandoned(&tail->session))
			return;
	}
	report("notice", "connected again");
	if (!connection_was_interrupted())
		connection_cancel_on_interrupt(connection);
}

static ExitStatus
follow(Tail *tail)
{
	Session *session = &tail->session;

	while (!session_is_abandoned(session))
	{
		poll_table(tail);
		if (connection_was_interrupted())
			break;
		if (tail->status == STATUS_FAILED)
			return STATUS_FAILED;
		if (tail->status == STATUS_NO_CONNECTION)
			reconnect(tail);
		if (!tail->is_behind)
			rest(tail);
	}

	/* Ctrl-C is the usual way out. */
	return connection_was_interrupted() ? STATUS_OK : session_conclude(session, STATUS_OK);
}

ExitStatus
tail_command(const char *connection_target, const QueryOptions *options)
{
	Tail tail = {.query = span_of_string(options->text)};
	Session *session = &tail.session;
	Head head;

	if (!session_open(session, connection_target, options))
		return STATUS_NO_CONNECTION;

	ExitStatus status = head_translate(session, tail.query, &use, &head);

	if (status == STATUS_OK)
	{
		const char *const *terms = session_outline(session, tail.query).search_terms;
		Arena lasting = session->memory;

		arena_init(&session->memory, &malloc_allocator);
		tail.table_sql = head.table_sql;
		printer_start(&session->printer, options->output, terms, true);
		status = follow(&tail);
		printer_end_result(&session->printer);
		arena_free(&lasting);
	}
	else if (status == STATUS_NO_CONNECTION)
		connection_report_error(session->connection, NULL);
	PQclear(tail.news);
	free(tail.bookmark);
	session_close(session);
	return status;
}
