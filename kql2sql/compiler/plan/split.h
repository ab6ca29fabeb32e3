/*
 * split.h - a grouped Select in three steps, so that its rows can be aggregated in parts.
 *
 * The partial step gives the keys k1, k2, ... and the states s1, s2, ... of some of the rows. The
 * merge makes one such row of all that have the same keys, and the finish makes the result of it.
 * States are plain SQL values, which may be stored, dumped or sent to another server.
 */
#pragma once

#include "compiler/plan/select.h"

typedef struct Split
{
	Select *partial; /* not yet complete; over no rows it gives none */
	int key_count;
	const Select *whole;
	Vec states;
	bool merges_once;
} Split;

/*
 * `whole` is grouped, and is left as it is. Returns NULL, or the SQL of an aggregate that has no
 * states, such as "pg_catalog.count(DISTINCT {0})".
 */
const char *select_split(Compiler *compiler, const Select *whole, Split *split);

/* For rows that are merged only once. That allows a distinct count, whose values are further keys.
 */
const char *select_split_once(Compiler *compiler, const Select *whole, Split *split);

/* The input and the result have the columns of `partial`, by position. */
Select *split_merge(Compiler *compiler, const Split *split, Select *parts);

/* The columns, group filters, order and limit of `whole`, over merged rows. */
Select *split_finish(Compiler *compiler, const Split *split, Select *merged);
