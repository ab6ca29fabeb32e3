/*
 * definition.h - the pieces of SQL that a view is made of, under today's names.
 */
#pragma once

#include "query/views/links.h"

/* What `merge` reads. */
#define MERGE_INPUT "parts"

typedef struct Definition
{
	const char *states; /* the table's name */
	int key_count;
	int state_count;
	const char *time_key; /* the first key that is a time, as a timestamptz; or NULL */

	/* These give the keys k1, k2, ... and the states s1, s2, ... */
	const char *partial; /* of the source's rows in the ranges $1 */
	const char *merge;
} Definition;

/*
 * With `rows`, the partial query reads that relation, which has the source's columns, in its place.
 * The SQL holds for the present settings.
 */
Definition definition_read(const View *view, const char *rows);

/* Refuses a query whose result for a row could change. */
void definition_check(const View *view);

/* "k1, k2" and the like: each column by `format`, in which @ stands for its name. */
char *definition_keys(const Definition *definition, const char *format, const char *separator);
char *definition_states(const Definition *definition, const char *format);
char *definition_columns(const Definition *definition);

/* What the table of states is indexed by, of the columns with this prefix. */
char *definition_hash(const Definition *definition, const char *prefix);
