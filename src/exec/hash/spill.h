/*
 * spill.h - rows on disk, in partitions by the hash of their keys, which are their first columns.
 */
#pragma once

#include "exec/hash/keys.h"

/* Past this many rounds of partitioning, what is left cannot be split: it has too few keys. */
#define SPILL_DEEPEST 5

typedef struct Spill Spill;

/* Equal keys get the same partition in all spills of the same depth. */
Spill *spill_create(TupleDesc descriptor, KeyType *keys, int key_count, int depth);

int spill_partition_count(const Spill *spill);

/* A weighted row is written as often as it counts. */
void spill_write(Spill *spill, Batch *batch);

/* Once all is written: a partition's next rows, which last until the next call, or NULL. */
Batch *spill_read(Spill *spill, int number);

void spill_destroy(Spill *spill);
