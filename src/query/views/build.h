/*
 * build.h - the steps of making a view that are taken again when its source's columns widen.
 */
#pragma once

#include "query/views/links.h"

#include "compiler/materialized.h"

KqlView view_compile(const char *query, Oid source, Oid states_schema, const char *states_name,
					 const KqlCatalog *catalog);

/* Summarizes the source into a table of states that has no index yet, and indexes that. */
void view_fill(const View *view);
