/*
 * batches.h - collects the row numbers that a statement inserts, and runs update policies on them.
 *
 * A transition table would copy every row, and keep a load from storing whole stripes.
 */
#pragma once

#include "postgres.h"

#include "storage/arrivals.h"

void batches_init(void);

void batches_note_insert(Relation table, RowRange rows, bool is_stripe);

/* Runs the policies on the rows that have been noted. */
void batches_run(void);
