/*
 * top.h - drops rows that cannot be among the first N of a sort.
 *
 * It remembers only the keys of the best N so far and lets their rows through at once. The Sort
 * above picks the final N, and the other columns of a dropped row are never decoded.
 */
#pragma once

#include "exec/expr/expr.h"

typedef struct TopFilter TopFilter;

/* What the first key of a row must be, for the row to have a chance. */
typedef struct TopBound
{
	KeyRange range;
	bool nulls_pass;
} TopBound;

/* `top` has the TopFields of plan.h, and `drawn` is its lottery_target. */
TopFilter *top_filter_create(List *top, List *targets, const TargetEntry *drawn, ExprScope *scope);
void top_filter_start(TopFilter *filter);

/* Narrows a batch of the target list's columns. */
void top_filter_apply(TopFilter *filter, Batch *batch);

List *top_filter_key_exprs(const TopFilter *filter);

/* The scan tuple's column that is the first key, if it orders as a word; else -1. */
int top_filter_word_column(const TopFilter *filter, bool *descending);

/* For such a first key. False while any row has a chance. */
bool top_filter_bound(const TopFilter *filter, TopBound *bound);
