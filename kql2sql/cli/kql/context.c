#include "cli/kql/context.h"

#include "cli/kql/head.h"
#include "cli/kql/sql.h"
#include "core/base/arena_string.h"

static const HeadUse use = {"-C", "where filter search take limit top sort order", true};

/*
 * The arguments are the table, the query, N, the condition that a row is of its hit's file, and
 * the name under which the query reads the table.
 * A row near several hits shows once, and starts a group if it is the first of each of theirs.
 * The window function keeps the scan of a TID range inside the loop over the hits.
 */
#define STATEMENT                                                                                  \
	"SET LOCAL jit = off; "                                                                        \
	"WITH %5$s AS NOT MATERIALIZED ("                                                              \
	"  SELECT *, tableoid AS \"" HEAD_PARTITION "\", ctid AS \"" HEAD_TID "\" FROM %1$s),"         \
	"\"$hits\" AS MATERIALIZED ("                                                                  \
	"  SELECT *, \"" HEAD_PARTITION "\"::pg_catalog.oid AS \"$partition\","                        \
	"    \"" HEAD_TID "\"::pg_catalog.tid AS \"$tid\" FROM (%2$s) AS q),"                          \
	"\"$near\" AS ("                                                                               \
	"  SELECT h.\"$partition\" AS part, r.place, pg_catalog.bool_or(r.place = h.\"$tid\") AS hit," \
	"    pg_catalog.bool_and(r.place = r.start) AS starts,"                                        \
	"    (pg_catalog.array_agg(r.whole))[1] AS whole"                                              \
	"  FROM \"$hits\" AS h, logs_am.rows_around(h.\"$partition\", h.\"$tid\", %3$d) AS a, "        \
	"LATERAL ("                                                                                    \
	"    SELECT t.ctid AS place, pg_catalog.min(t.ctid) OVER () AS start,"                         \
	"      ROW(t.*)::%1$s AS whole FROM %1$s AS t"                                                 \
	"    WHERE t.tableoid = h.\"$partition\" AND t.ctid BETWEEN a.first AND a.last %4$s) AS r"     \
	"  GROUP BY 1, 2)"                                                                             \
	"SELECT pg_catalog.count(*) FILTER (WHERE starts) OVER (ORDER BY part, place) AS \"$group\","  \
	"  CASE WHEN hit THEN '>' ELSE '' END AS \"$hit\", (whole).*"                                  \
	" FROM \"$near\" ORDER BY part, place"

/* kql load names the column so. */
static const char *
same_file_condition(const KqlTable *table)
{
	for (int i = 0; i < table->column_count; i++)
		if (strcmp(table->columns[i].name, "File") == 0 &&
			strcmp(table->columns[i].type_name, "text") == 0)
			return "AND coalesce(t.\"File\", '') = coalesce(h.\"File\", '')";
	return "";
}

ExitStatus
context_append_sql(Session *session, ByteBuffer *sql, ByteSpan query)
{
	Head head;
	ExitStatus status = head_translate(session, query, &use, &head);

	if (status == STATUS_NO_CONNECTION)
		return connection_report_error(session->connection, NULL);
	if (status == STATUS_OK)
		sql_append(sql, arena_format(&session->memory, STATEMENT, head.table_sql, head.sql,
									 session->options.context_rows, same_file_condition(head.table),
									 head.rows_sql));
	return status;
}
