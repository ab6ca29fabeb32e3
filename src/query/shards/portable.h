/*
 * portable.h - expressions that mean the same on a shard.
 */
#pragma once

#include "postgres.h"

#include "nodes/pg_list.h"

/* Built in, or a part of this extension. */
bool object_is_portable(Oid catalog, Oid object);

/*
 * A planned expression over one table, in a form that can be printed and read back; or NULL. Its
 * columns are those of range table entry 1. What only this server can compute, such as now() or a
 * subquery's result, becomes $n, and is appended to `parameters`.
 */
Node *portable_form(Node *expression, List **parameters);

bool is_portable(Node *expression);
