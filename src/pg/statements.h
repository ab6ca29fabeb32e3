/*
 * statements.h - writing SQL and running it from C.
 */
#pragma once

#include "postgres.h"

/* With its schema, and quoted. */
char *relation_sql_name(Oid relation);

/* A constant of type regclass. */
char *relation_literal(Oid relation);

/* There may be several. Returns how many rows the last one gave or changed. */
uint64 run_statement(const char *sql);

/* Runs `work` in a subtransaction. Returns NULL, or the error that undid it; a cancel is raised. */
ErrorData *attempt(void (*work)(void *argument), void *argument);

/* The same, also for a callback before the commit. */
ErrorData *attempt_at_commit(void (*work)(void *argument), void *argument);
