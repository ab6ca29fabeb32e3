/*
 * moves.h - where rows went when a table got another file, so that a bookmark can follow them.
 *
 * logs_am.moved_rows has an entry for each such change of the last week, written in its
 * transaction. Of a rewrite that scatters the rows it keeps only the newest ones' places.
 */
#pragma once

#include "storage/arrivals.h"

typedef struct Moves Moves;

/* In the current memory context. */
Moves *moves_create(void);

/* Says which rows of the old file come next in the new one. */
void moves_add(Moves *moves, uint64 first, uint64 count);

/* Once the new table has all rows. */
void moves_record(Moves *moves, Relation old_table, Relation new_table);

/* For a table that has just been filled. Does nothing unless ALTER TABLE is rewriting into it. */
void moves_record_if_altered(Relation new_table);

void moves_record_copy(Relation table, Oid new_file);
void moves_record_truncate(Relation table, Oid new_file);

/* Turns a bookmark in an earlier file into one in the table's own. False if that is not known. */
bool moves_carry_bookmark(Relation table, Oid file, Bookmark *bookmark);
