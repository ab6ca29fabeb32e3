#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/predicate.h"

#include "am/claim.h"
#include "am/fetch.h"
#include "storage/seal.h"
#include "storage/table_reader.h"

/* Finished locks make no dead rows, so autovacuum would not come to drop them. */
#define TIDY_FROM_CHANGES 256

StaticAssertDecl(LockTupleKeyShare == 0 && LockTupleShare == 1 && LockTupleNoKeyExclusive == 2 &&
					 LockTupleExclusive == 3,
				 "lock modes are stored");

/* What the log says of a row. */
typedef struct Standing
{
	TransactionId blocker;
	int held_mode; /* of this transaction's strongest lock, or -1 */
	List *sharers; /* others' locks that the claim can live with */
	uint32 ended_count;

	bool is_removed;
	XactState removal_state;
	Change removal;
} Standing;

static bool
modes_conflict(int a, int b)
{
	return a + b >= LockTupleExclusive;
}

static void
judge_change(const Claim *claim, const Change *change, Standing *standing)
{
	XactState state = xact_state(change->xid);

	if (state == XACT_ABORTED || (state == XACT_COMMITTED && change->kind == CHANGE_LOCK))
	{
		standing->ended_count++;
		return;
	}
	if (state == XACT_RUNNING && modes_conflict(change->lock_mode, claim->mode))
		standing->blocker = (TransactionId) change->xid;
	if (change->kind != CHANGE_LOCK)
	{
		standing->is_removed = true;
		standing->removal_state = state;
		standing->removal = *change;
	}
	else if (state == XACT_OURS)
		standing->held_mode = Max(standing->held_mode, change->lock_mode);
	else if (claim->kind == CHANGE_UPDATE)
		standing->sharers =
			lappend(standing->sharers, memcpy(palloc(sizeof(Change)), change, sizeof(Change)));
}

static Standing
read_standing(const Claim *claim, ChangeLog *log, uint64 row)
{
	Standing standing = {.held_mode = -1};
	const Change *change;
	uint32 cursor = 0;

	while ((change = change_log_next(log, row_in_segment(row), &cursor)) != NULL)
		judge_change(claim, change, &standing);
	return standing;
}

/* A key-share lock passes an update that keeps the key, and must then hold its successor too. */
static bool
passes_removal(const Claim *claim, const Standing *standing)
{
	return standing->is_removed && standing->removal_state != XACT_OURS &&
		   !modes_conflict(standing->removal.lock_mode, claim->mode);
}

static TM_Result
describe_removal(const Claim *claim, const Standing *standing, uint64 row, TM_FailureData *failure)
{
	const Change *removal = &standing->removal;

	failure->xmax = (TransactionId) removal->xid;
	if (removal->kind == CHANGE_UPDATE)
		row_number_to_tid(removal_successor(removal, row), &failure->ctid);
	else if (removal->kind == CHANGE_MOVE)
		ItemPointerSetMovedPartitions(&failure->ctid);

	if (standing->removal_state != XACT_OURS)
		return removal->kind == CHANGE_UPDATE || removal->kind == CHANGE_MOVE ? TM_Updated
																			  : TM_Deleted;
	failure->cmax = removal->cid;
	return removal->cid >= claim->cid ? TM_SelfModified : TM_Invisible;
}

static void
append_change(Store *store, uint64 row, Change change)
{
	change.first = row_in_segment(row);
	change.count = 1;
	change_log_append(store, row_segment(row), &change, 1);
}

static void
record_claim(Store *store, const Claim *claim, Writer writer, uint64 row, const Standing *standing)
{
	ListCell *cell;

	if (claim->kind == CHANGE_LOCK && standing->held_mode >= (int) claim->mode)
		return;
	foreach (cell, standing->sharers)
		append_change(store, claim->successor, *(Change *) lfirst(cell));
	append_change(store, row,
				  (Change){.xid = writer.xid,
						   .successor = claim->successor,
						   .cid = writer.cid,
						   .kind = claim->kind,
						   .lock_mode = claim->mode});
}

static bool
change_matters(const Change *change, const void *context)
{
	return !change_has_lapsed(change);
}

static void
tidy_log(Store *store, uint32 segment)
{
	if (!seal_try_lock(store))
		return;
	store_lock(store);
	change_log_compact(store, segment, change_matters, NULL);
	store_unlock(store);
	seal_unlock(store);
}

/* Records the claim unless the standing, which it returns, forbids that. */
static Standing
try_claim(const Claim *claim, uint64 row)
{
	Writer writer = current_writer(claim->cid);
	Store store = store_of(claim->table);
	uint32 segment = row_segment(row);
	DirectoryEntry entry;
	uint32 count;
	uint32 new_count;

	store_lock(&store);

	ChangeLog *log = change_log_of(&store, segment, &entry);
	Standing standing = read_standing(claim, log, row);

	change_log_changes(log, &count);
	if (!TransactionIdIsValid(standing.blocker) &&
		(!standing.is_removed || passes_removal(claim, &standing)))
		record_claim(&store, claim, writer, row, &standing);
	store_unlock(&store);
	list_free_deep(standing.sharers);

	/* Whenever the log has doubled, or much of it is one row's finished locks. */
	if (claim->kind == CHANGE_LOCK && count >= TIDY_FROM_CHANGES)
	{
		change_log_changes(change_log_of(&store, segment, &entry), &new_count);
		if ((new_count != count && (count & (count - 1)) == 0) || standing.ended_count > count / 4)
			tidy_log(&store, segment);
	}
	return standing;
}

static LOCKMODE
queue_mode(LockTupleMode mode)
{
	static const LOCKMODE modes[] = {AccessShareLock, RowShareLock, ExclusiveLock,
									 AccessExclusiveLock};

	return modes[mode];
}

static bool
cannot_wait(const Claim *claim)
{
	if (claim->wait_policy == LockWaitError)
		ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
				errmsg("could not obtain lock on row in relation \"%s\"",
					   RelationGetRelationName(claim->table)));
	return claim->wait_policy == LockWaitSkip;
}

/* Waiters queue for the tuple's heavyweight lock; one that has a lock already would deadlock. */
static void
wait_for_blocker(const Claim *claim, ItemPointer tid, const Standing *standing, bool *is_queued)
{
	XLTW_Oper operation = claim->kind == CHANGE_LOCK     ? XLTW_Lock
						  : claim->kind == CHANGE_UPDATE ? XLTW_Update
														 : XLTW_Delete;

	if (!*is_queued && standing->held_mode < 0)
	{
		LockTuple(claim->table, tid, queue_mode(claim->mode));
		*is_queued = true;
	}
	XactLockTableWait(standing->blocker, claim->table, tid, operation);
}

static TM_Result
claim_version(Claim *claim, uint64 row, TM_FailureData *failure)
{
	ItemPointerData tid;
	bool is_queued = false;
	Standing standing;

	check_stack_depth();
	row_number_to_tid(row, &tid);
	while (standing = try_claim(claim, row), TransactionIdIsValid(standing.blocker))
	{
		if (cannot_wait(claim))
			return TM_WouldBlock;
		wait_for_blocker(claim, &tid, &standing, &is_queued);
	}
	if (is_queued)
		UnlockTuple(claim->table, &tid, queue_mode(claim->mode));

	claim->held_lock = standing.held_mode >= 0;
	if (!standing.is_removed)
		return TM_Ok;
	if (passes_removal(claim, &standing))
	{
		TM_FailureData ignored;
		TM_Result later = claim_version(claim, removal_successor(&standing.removal, row), &ignored);

		if (later != TM_Updated && later != TM_Deleted)
			return later == TM_WouldBlock ? TM_WouldBlock : TM_Ok;
	}
	return describe_removal(claim, &standing, row, failure);
}

static bool
was_inserted_before(const FoundRow *row, CommandId cid)
{
	XactState state = row->is_known_committed ? XACT_COMMITTED : xact_state(row->writer.xid);

	return state == XACT_COMMITTED || (state == XACT_OURS && row->writer.cid < cid);
}

TM_Result
claim_row(Claim *claim, ItemPointer tid, TM_FailureData *failure)
{
	FoundRow row;

	failure->ctid = *tid;
	failure->xmax = InvalidTransactionId;
	failure->cmax = InvalidCommandId;
	row_find(claim->table, tid, true, &row);
	if (row.presence != ROW_STORED)
		return row.presence == ROW_GONE ? TM_Deleted : TM_Invisible;
	if (!was_inserted_before(&row, claim->cid))
		return TM_Invisible;
	if (claim->crosscheck != InvalidSnapshot && row_removal(&row) == NULL &&
		!row_is_visible(&row, claim->crosscheck))
		return TM_Updated;

	TM_Result result = claim_version(claim, row.number, failure);

	if (result == TM_Ok && claim->kind != CHANGE_LOCK)
		CheckForSerializableConflictIn(claim->table, tid, ItemPointerGetBlockNumber(tid));
	return result;
}

void
claim_cancel_row(Relation table, ItemPointer tid)
{
	Change cancel = {.xid = current_writer(FirstCommandId).xid,
					 .kind = CHANGE_CANCEL,
					 .lock_mode = LockTupleExclusive};
	Store store = store_of(table);
	uint64 row;

	tid_to_row_number(tid, &row);
	store_lock(&store);
	append_change(&store, row, cancel);
	store_unlock(&store);
}
