/*
 * lottery.h - draws the keys of ORDER BY random() LIMIT N, but only for the rows that can win.
 *
 * A row's key is below the N-th least so far with just that probability, and is then uniform below
 * it. So the gaps between such rows are geometric, and the rows in them need no key.
 */
#pragma once

#include "postgres.h"

#include "nodes/primnodes.h"

#include "exec/vector/batch.h"

/* The target that is the top-N's only key, if that is random() ascending; else NULL. */
TargetEntry *lottery_target(List *top, List *targets);

/* The targets with a constant in the place of that one, so that the others can run in batches. */
List *lottery_other_targets(List *targets, const TargetEntry *drawn);

/* Keeps the rows whose key is below `bound`, which is at most 1, and gives `column` those keys. */
void lottery_draw(Batch *batch, int column, double bound);
