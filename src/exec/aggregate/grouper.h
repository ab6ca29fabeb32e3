/*
 * grouper.h - groups with their aggregate states, in bounded memory.
 *
 * When the groups outgrow the limit, all of them are exported and the table starts empty. A partial
 * grouper hands them to its reader; any other writes them to disk, in partitions that it merges
 * one by one at the end.
 */
#pragma once

#include "exec/aggregate/function.h"
#include "exec/hash/groups.h"

typedef struct Grouper Grouper;

/* Its batches have the keys and then, per call, the result or if partial the exported state. */
Grouper *grouper_create(KeyType *keys, int key_count, List *calls, bool is_partial);

/* Empties it, for a new run or for good. */
void grouper_clear(Grouper *grouper);

/* Adding rows takes three steps: find their groups, update each function, settle. The
 * numbers of the groups hold until the next find. */
const uint32 *grouper_find(Grouper *grouper, const Vector *keys, Batch *batch);
void grouper_update(Grouper *grouper, int index, const uint32 *groups, const Vector *arguments,
					Batch *batch);
void grouper_settle(Grouper *grouper);

/* The rows that an update needs to see, judging by the first argument. */
RowList grouper_sift(Grouper *grouper, int index, const uint32 *groups,
					 const Vector *first_argument, Batch *batch);

/* Adds a batch that a partial grouper gave, and settles. A NULL state adds nothing. */
void grouper_merge(Grouper *grouper, Batch *exported);

/* NULL once any group has left memory unfinished. */
GroupTable *grouper_table_if_whole(Grouper *grouper);

/*
 * Declares that the groups in `finished` will get no more rows, and that `open` are all the others.
 * Both lists must last until grouper_next has returned NULL.
 */
void grouper_release(Grouper *grouper, RowList finished, RowList open);

/* Declares that no more rows will come. */
void grouper_close(Grouper *grouper);

/* The next groups that are ready, or NULL. Read them all before adding more rows. */
Batch *grouper_next(Grouper *grouper);

bool grouper_is_over_limit(const Grouper *grouper);

uint64 grouper_spill_count(const Grouper *grouper);
