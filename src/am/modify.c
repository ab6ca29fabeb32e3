#include "postgres.h"

#include "access/sysattr.h"
#include "access/xact.h"
#include "catalog/pg_publication.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

#include "am/am.h"
#include "am/claim.h"
#include "am/fetch.h"
#include "am/modify.h"
#include "am/moves.h"
#include "am/slot.h"
#include "pg/citus.h"
#include "storage/speculation.h"
#include "storage/write_buffer.h"

void (*am_insert_hook)(Relation table, RowRange rows, InsertKind kind);

/* The command that has just taken a row out of a partition, to insert it into another. */
static Writer mover;

static bool allow_unreplicated_writes;

void
modify_init(void)
{
	DefineCustomBoolVariable("logs_am.allow_unreplicated_writes",
							 "Allows writes to published logs_am tables.",
							 "Logical replication does not carry such writes to subscribers.",
							 &allow_unreplicated_writes, false, PGC_SUSET, 0, NULL, NULL, NULL);
}

/* Logical decoding skips our WAL records, so a subscriber would silently fall behind. */
void
refuse_if_published(Relation table, CmdType command)
{
	PublicationDesc publications;

	if (allow_unreplicated_writes || OidIsValid(table->rd_rel->relrewrite))
		return;
	RelationBuildPublicationDesc(table, &publications);

	const PublicationActions *actions = &publications.pubactions;

	if (command == CMD_INSERT   ? actions->pubinsert
		: command == CMD_UPDATE ? actions->pubupdate
								: actions->pubdelete)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot write to table \"%s\" because it is published",
					   RelationGetRelationName(table)),
				errdetail("Logical replication does not see changes to logs_am tables."),
				errhint("Leave the table out of the publication, listing the others with FOR TABLE "
						"if need be, or have a superuser set logs_am.allow_unreplicated_writes.%s",
						citus_is_installed()
							? " Let Citus move shards with shard_transfer_mode := 'block_writes'."
							: ""));
}

void
insert_many(Relation table, TupleTableSlot **slots, int count, CommandId cid, int options,
			struct BulkInsertStateData *bulk)
{
	refuse_if_published(table, CMD_INSERT);
	write_buffer_insert(table, slots, count, cid, options & TABLE_INSERT_FROZEN);
	pgstat_count_heap_insert(table, count);

	bool is_moved = mover.xid != 0 && writer_equals(mover, current_writer(cid));

	if (is_moved)
		mover.xid = 0;
	for (int i = 0; i < count && am_insert_hook != NULL; i++)
	{
		uint64 row;

		tid_to_row_number(&slots[i]->tts_tid, &row);
		am_insert_hook(table, (RowRange){row, row + 1},
					   is_moved ? INSERT_OF_MOVED_ROW : INSERT_OF_ROW);
	}
}

void
insert_one(Relation table, TupleTableSlot *slot, CommandId cid, int options,
		   struct BulkInsertStateData *bulk)
{
	insert_many(table, &slot, 1, cid, options, bulk);
}

void
insert_finish(Relation table, int options)
{
	write_buffer_flush(table);
	moves_record_if_altered(table);
}

void
am_append_stripe(Relation table, ByteSpan stripe)
{
	refuse_if_published(table, CMD_INSERT);

	RowRange rows = write_buffer_append_stripe(table, stripe, GetCurrentCommandId(true));

	pgstat_count_heap_insert(table, (int64) (rows.end - rows.first));
	if (am_insert_hook != NULL)
		am_insert_hook(table, rows, INSERT_OF_STRIPE);
}

void
insert_speculative(Relation table, TupleTableSlot *slot, CommandId cid, int options,
				   struct BulkInsertStateData *bulk, uint32 token)
{
	insert_one(table, slot, cid, options, bulk);
	speculation_begin(table, &slot->tts_tid, token);
}

void
insert_end_speculation(Relation table, TupleTableSlot *slot, uint32 token, bool succeeded)
{
	if (!succeeded)
	{
		claim_cancel_row(table, &slot->tts_tid);
		pgstat_count_heap_delete(table);
	}
	speculation_end(table, &slot->tts_tid);
}

TM_Result
delete_row(Relation table, ItemPointer tid, CommandId cid, Snapshot snapshot, Snapshot crosscheck,
		   bool wait, TM_FailureData *failure, bool changes_partition)
{
	Claim claim = {.table = table,
				   .kind = changes_partition ? CHANGE_MOVE : CHANGE_DELETE,
				   .mode = LockTupleExclusive,
				   .cid = cid,
				   .wait_policy = wait ? LockWaitBlock : LockWaitSkip,
				   .crosscheck = crosscheck};

	refuse_if_published(table, CMD_DELETE);

	TM_Result result = claim_row(&claim, tid, failure);

	if (result == TM_Invisible)
		elog(ERROR, "attempted to delete invisible tuple");
	if (result == TM_Ok)
		pgstat_count_heap_delete(table);
	if (result == TM_Ok && changes_partition)
		mover = current_writer(cid);
	return result;
}

static bool
attribute_differs(TupleTableSlot *before, TupleTableSlot *after, AttrNumber number)
{
	Form_pg_attribute attribute = TupleDescAttr(before->tts_tupleDescriptor, number - 1);
	bool was_null;
	bool is_null;
	Datum old_value = slot_getattr(before, number, &was_null);
	Datum new_value = slot_getattr(after, number, &is_null);

	if (was_null || is_null)
		return was_null != is_null;
	return !datum_image_eq(old_value, new_value, attribute->attbyval, attribute->attlen);
}

/* Says whether the update changes a column that a foreign key could refer to. */
static bool
changes_key(Relation table, ItemPointer tid, TupleTableSlot *after)
{
	Bitmapset *keys = RelationGetIndexAttrBitmap(table, INDEX_ATTR_BITMAP_KEY);

	if (keys == NULL)
		return false;

	TupleTableSlot *before = table_slot_create(table, NULL);
	bool differs = !fetch_row(table, tid, SnapshotAny, before);

	for (int key = -1; !differs && (key = bms_next_member(keys, key)) >= 0;)
		differs = attribute_differs(before, after, key + FirstLowInvalidHeapAttributeNumber);
	ExecDropSingleTupleTableSlot(before);
	bms_free(keys);
	return differs;
}

/* The new row comes first, because the old one's entry in the log names it. */
TM_Result
update_row(Relation table, ItemPointer tid, TupleTableSlot *slot, CommandId cid, Snapshot snapshot,
		   Snapshot crosscheck, bool wait, TM_FailureData *failure, LockTupleMode *mode,
		   TU_UpdateIndexes *update_indexes)
{
	ItemPointerData old_tid = *tid;

	refuse_if_published(table, CMD_UPDATE);
	*mode = changes_key(table, tid, slot) ? LockTupleExclusive : LockTupleNoKeyExclusive;
	write_buffer_insert(table, &slot, 1, cid, false);

	Claim claim = {.table = table,
				   .kind = CHANGE_UPDATE,
				   .mode = *mode,
				   .cid = cid,
				   .wait_policy = wait ? LockWaitBlock : LockWaitSkip,
				   .crosscheck = crosscheck};

	tid_to_row_number(&slot->tts_tid, &claim.successor);

	TM_Result result = claim_row(&claim, &old_tid, failure);

	if (result == TM_Invisible)
		elog(ERROR, "attempted to update invisible tuple");
	*update_indexes = result == TM_Ok ? TU_All : TU_None;
	if (result != TM_Ok)
	{
		claim_cancel_row(table, &slot->tts_tid);
		return result;
	}
	if (claim.held_lock)
		slot_note_lock(slot);
	count_row_update(table);
	return TM_Ok;
}

/*
 * Moves on to the version that another transaction's update made, and past this one's own updates
 * of that. Returns TM_Ok if it can be locked.
 */
static TM_Result
follow_update(Relation table, ItemPointer tid, CommandId cid, TM_FailureData *failure)
{
	const Change *removal;
	FoundRow row;

	failure->traversed = true;
	for (*tid = failure->ctid;; row_number_to_tid(removal_successor(removal, row.number), tid))
	{
		CHECK_FOR_INTERRUPTS();
		if (ItemPointerIndicatesMovedPartitions(tid))
			ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
					errmsg("tuple to be locked was already moved to another partition due to "
						   "concurrent update"));
		row_find(table, tid, true, &row);
		removal = row_removal(&row);
		if (removal == NULL || xact_state(removal->xid) != XACT_OURS)
			break;
		if (removal->kind != CHANGE_UPDATE)
			return TM_Deleted;
	}
	if (row.presence != ROW_STORED || row.is_known_committed ||
		xact_state(row.writer.xid) != XACT_OURS || row.writer.cid < cid)
		return TM_Ok;
	failure->xmax = (TransactionId) row.writer.xid;
	failure->cmax = row.writer.cid;
	return TM_SelfModified;
}

TM_Result
lock_row(Relation table, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot, CommandId cid,
		 LockTupleMode mode, LockWaitPolicy wait_policy, uint8 flags, TM_FailureData *failure)
{
	Claim claim = {
		.table = table, .kind = CHANGE_LOCK, .mode = mode, .cid = cid, .wait_policy = wait_policy};
	TM_Result result = claim_row(&claim, tid, failure);

	failure->traversed = false;
	while (result == TM_Updated && (flags & TUPLE_LOCK_FLAG_FIND_LAST_VERSION))
	{
		result = follow_update(table, tid, cid, failure);
		if (result == TM_Ok)
			result = claim_row(&claim, tid, failure);
	}
	fetch_row(table, tid, SnapshotAny, slot);
	return result;
}
