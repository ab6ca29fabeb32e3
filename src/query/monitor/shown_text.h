/*
 * shown_text.h - what the query log shows of an SQL statement.
 */
#pragma once

#include "postgres.h"

#define MAX_SHOWN_BYTES 16384

typedef struct ShownText
{
	const char
		*text;       /* the KQL of a kql() call, else the statement; with secrets masked, and cut */
	bool runs_kql;   /* through kql() or kql_rows() */
	bool is_command; /* a management command */
	bool has_secrets;
} ShownText;

/* A cheap test, which holds for every statement that runs KQL. */
bool statement_mentions_kql(const char *statement, int length);

/* The statement must have passed PostgreSQL's parser. */
ShownText shown_text_of(const char *statement, int length);
