/*
 * modify.h - inserts, deletes, updates and locks rows.
 */
#pragma once

#include "postgres.h"

#include "access/tableam.h"

#include "pg/compat.h"

/* Defines logs_am.allow_unreplicated_writes. */
void modify_init(void);

void refuse_if_published(Relation table, CmdType command);

void insert_one(Relation table, TupleTableSlot *slot, CommandId cid, int options,
				struct BulkInsertStateData *bulk);
void insert_many(Relation table, TupleTableSlot **slots, int count, CommandId cid, int options,
				 struct BulkInsertStateData *bulk);
void insert_finish(Relation table, int options);

void insert_speculative(Relation table, TupleTableSlot *slot, CommandId cid, int options,
						struct BulkInsertStateData *bulk, uint32 token);
void insert_end_speculation(Relation table, TupleTableSlot *slot, uint32 token, bool succeeded);

TM_Result delete_row(Relation table, ItemPointer tid, CommandId cid, Snapshot snapshot,
					 Snapshot crosscheck, bool wait, TM_FailureData *failure,
					 bool changes_partition);
TM_Result update_row(Relation table, ItemPointer tid, TupleTableSlot *slot, CommandId cid,
					 Snapshot snapshot, Snapshot crosscheck, bool wait, TM_FailureData *failure,
					 LockTupleMode *mode, TU_UpdateIndexes *update_indexes);
TM_Result lock_row(Relation table, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot,
				   CommandId cid, LockTupleMode mode, LockWaitPolicy wait_policy, uint8 flags,
				   TM_FailureData *failure);
