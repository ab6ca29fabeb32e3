/*
 * materialized.h - the SQL of a materialized view. docs/views.md has the design.
 */
#pragma once

#include "compiler/compiler.h"

typedef struct KqlViewRequest
{
	ByteSpan query;
	const KqlTable *source;
	const KqlTable *states; /* only its schema and name are read */
} KqlViewRequest;

typedef struct KqlView
{
	const char *partial_sql; /* gives the keys k1, k2, ... and the states s1, s2, ... */
	const char *view_sql;    /* merges those of the new rows with the stored ones, and finishes */
} KqlView;

bool compile_kql_view(const KqlViewRequest *request, const KqlCatalog *catalog, Arena *arena,
					  KqlView *result, KqlError *error);
