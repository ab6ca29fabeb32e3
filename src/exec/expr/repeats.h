/*
 * repeats.h - spares a function the values of its one varying argument that it has had before.
 *
 * What is cut from a message repeats although the messages do not. Such an argument is made a
 * dictionary, for as long as enough of its values turn out to be known.
 */
#pragma once

#include "exec/expr/expr.h"

typedef struct Repeats Repeats;

/* NULL for a type whose values cannot be told apart by their bytes. */
Repeats *repeats_create(const VectorExpr *argument);

/*
 * Returns the function's results per entry, for the caller to fill, and makes `argument` a
 * dictionary if it is flat. NULL when the function should run on every row of this batch.
 */
Entries *repeats_find(Repeats *repeats, Vector *argument, const Batch *batch);
