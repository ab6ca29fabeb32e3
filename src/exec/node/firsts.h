/*
 * firsts.h - drops rows that cannot be the first of their group under DISTINCT ON, or among the
 * first N under row_number() <= N.
 *
 * Like the top-N filter, it lets a row through while it is among the best so far, and the nodes
 * above decide.
 */
#pragma once

#include "exec/expr/expr.h"

typedef struct FirstsFilter FirstsFilter;

/* `top` has the TopFields of plan.h, with some TOP_GROUP_KEYS. */
FirstsFilter *firsts_filter_create(List *top, List *targets);
void firsts_filter_start(FirstsFilter *filter);

/* Narrows a batch of the target list's columns. */
void firsts_filter_apply(FirstsFilter *filter, Batch *batch);

/* What orders the rows of a group, or NULL. */
Expr *firsts_filter_order(const FirstsFilter *filter, bool *descending);
