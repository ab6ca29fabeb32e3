/*
 * translate.h - runs the compiler, and turns its failures into the server's errors.
 */
#pragma once

#include "postgres.h"

#include "access/tupdesc.h"
#include "nodes/parsenodes.h"
#include "utils/jsonb.h"

#include "compiler/compiler.h"

typedef struct KqlRequest
{
	const char *text;
	Jsonb *parameters; /* or NULL */
} KqlRequest;

char *translate_kql(KqlRequest request);

/* The SQL's columns are cast to those of `wanted`, by position, and named after them. */
char *translate_kql_as(KqlRequest request, TupleDesc wanted);

/* Parses and analyzes such SQL, whatever the search_path. */
Query *analyze_translation(const char *sql);

void report_kql_error(const char *kql, const KqlError *error);
/* For KQL that is not the text of the statement. */
void report_stored_kql_error(const KqlError *error) __attribute__((noreturn));
