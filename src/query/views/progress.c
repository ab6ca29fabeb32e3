#include "query/views/progress.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xlog.h"
#include "catalog/pg_am.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/timestamp.h"

#include "am/am.h"
#include "pg/citus.h"

/* A packed bookmark has these numbers, and then a RowRange for each gap. */
typedef struct PackedHead
{
	int64 advanced_at;
	int64 patience;
	int64 next;
} PackedHead;

static int64
summary_part(const View *view, Snapshot snapshot)
{
	Relation source = table_open(view->source, AccessShareLock);
	uint64 triggers = view_trigger_version(view, snapshot);
	uint64 facts[] = {GetSystemIdentifier(), view->source, source->rd_rel->relfilenode, triggers};

	/* A crash empties an unlogged table, whose numbers then start again in the same file. */
	bool keeps_numbers = relation_is_logs_am(source) && RelationIsPermanent(source);

	table_close(source, AccessShareLock);
	if (triggers == 0 || !keeps_numbers)
		return 0;
	return FIRST_SUMMARY_PART +
		   (int64) (hash_bytes_extended((const uint8 *) facts, sizeof(facts), 0) >> 2);
}

static void
check_intact(bool is_intact, Relation states)
{
	if (!is_intact)
		ereport(
			ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("\"%s\" is not as a materialized view left it", RelationGetRelationName(states)),
			errhint("Drop the view and create it again."));
}

static Oid
index_on_part(Relation states)
{
	Oid found = InvalidOid;
	ListCell *cell;

	foreach (cell, RelationGetIndexList(states))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);

		if (index->rd_rel->relam == BTREE_AM_OID && index->rd_index->indisvalid &&
			index->rd_index->indkey.values[0] == STATES_PART_COLUMN &&
			RelationGetIndexPredicate(index) == NIL)
			found = lfirst_oid(cell);
		index_close(index, AccessShareLock);
	}
	return found;
}

/* Copies of up to two rows, of the parts from `least` to `greatest`. */
static List *
rows_of_parts(Relation states, Oid index, int64 least, int64 greatest, Snapshot snapshot)
{
	ScanKeyData keys[2];
	List *rows = NIL;

	ScanKeyInit(&keys[0], STATES_PART_COLUMN, BTGreaterEqualStrategyNumber, F_INT8GE,
				Int64GetDatum(least));
	ScanKeyInit(&keys[1], STATES_PART_COLUMN, BTLessEqualStrategyNumber, F_INT8LE,
				Int64GetDatum(greatest));

	SysScanDesc scan = systable_beginscan(states, index, OidIsValid(index), snapshot, 2, keys);

	for (HeapTuple row; list_length(rows) < 2 && (row = systable_getnext(scan)) != NULL;)
		rows = lappend(rows, heap_copytuple(row));
	systable_endscan(scan);
	return rows;
}

static int64
part_of(Relation states, HeapTuple row)
{
	bool is_null;

	return DatumGetInt64(heap_getattr(row, STATES_PART_COLUMN, RelationGetDescr(states), &is_null));
}

static void
unpack(Relation states, HeapTuple row, Progress *progress)
{
	bool is_null;
	Datum value = heap_getattr(row, STATES_BOOKMARK_COLUMN, RelationGetDescr(states), &is_null);

	check_intact(!is_null, states);

	ArrayType *packed = DatumGetArrayTypeP(value);
	size_t size = sizeof(int64) * ArrayGetNItems(ARR_NDIM(packed), ARR_DIMS(packed));
	PackedHead *head = (PackedHead *) ARR_DATA_PTR(packed);

	check_intact(!ARR_HASNULL(packed) && size >= sizeof(PackedHead) &&
					 (size - sizeof(PackedHead)) % sizeof(RowRange) == 0,
				 states);
	progress->has_bookmark = true;
	progress->place = row->t_self;
	progress->advanced_at = head->advanced_at;
	progress->patience = (int) Min(Max(head->patience, 1), MOST_PATIENCE);
	progress->bookmark.next = head->next;
	for (size_t i = 0; i < (size - sizeof(PackedHead)) / sizeof(RowRange); i++)
		progress->bookmark.gaps = lappend(progress->bookmark.gaps, (RowRange *) (head + 1) + i);
}

Datum
progress_pack(const Progress *progress)
{
	Datum *numbers =
		palloc(sizeof(PackedHead) + sizeof(RowRange) * list_length(progress->bookmark.gaps));
	PackedHead *head = (PackedHead *) numbers;
	RowRange *end = (RowRange *) (head + 1);
	ListCell *cell;

	*head =
		(PackedHead){progress->advanced_at, progress->patience, (int64) progress->bookmark.next};
	foreach (cell, progress->bookmark.gaps)
		*end++ = *(RowRange *) lfirst(cell);
	return PointerGetDatum(construct_array(numbers, (int) ((Datum *) end - numbers), INT8OID,
										   sizeof(int64), true, TYPALIGN_DOUBLE));
}

Progress
progress_read(const View *view, Snapshot snapshot)
{
	Progress progress = {summary_part(view, snapshot)};

	if (progress.summary == 0)
		return progress;

	Relation states = table_open(view->states, AccessShareLock);
	TupleDesc columns = RelationGetDescr(states);

	check_intact(states->rd_rel->relkind == RELKIND_RELATION &&
					 columns->natts >= STATES_BOOKMARK_COLUMN &&
					 TupleDescAttr(columns, STATES_PART_COLUMN - 1)->atttypid == INT8OID &&
					 TupleDescAttr(columns, STATES_BOOKMARK_COLUMN - 1)->atttypid == INT8ARRAYOID,
				 states);

	Oid index = index_on_part(states);
	List *bookmarks = rows_of_parts(states, index, PG_INT64_MIN, -1, snapshot);

	/* A second one has come with a restore of data alone, and expired states with it. */
	if (list_length(bookmarks) == 1 && part_of(states, linitial(bookmarks)) == -progress.summary)
		unpack(states, linitial(bookmarks), &progress);
	progress.has_stale_groups =
		rows_of_parts(states, index, PART_STALE_GROUP, PART_STALE_GROUP, snapshot) != NIL;
	progress.is_all_stale =
		rows_of_parts(states, index, PART_ALL_STALE, PART_ALL_STALE, snapshot) != NIL;
	table_close(states, AccessShareLock);
	return progress;
}

List *
progress_new_rows(const Progress *progress)
{
	RowRange *rest = palloc(sizeof(RowRange));

	*rest = (RowRange){progress->bookmark.next, PG_UINT64_MAX};
	return lappend(list_copy(progress->bookmark.gaps), rest);
}

void
check_source_can_be_summarized(Relation source)
{
	const char *name = RelationGetRelationName(source);

	if (source->rd_rel->relrowsecurity)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a materialized view cannot be on \"%s\", which has row security", name),
				errdetail("It would show every reader a summary of all rows."));
	if (source->rd_rel->relkind == RELKIND_PARTITIONED_TABLE ||
		citus_manages(RelationGetRelid(source)) ||
		find_inheritance_children(RelationGetRelid(source), NoLock) != NIL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"a materialized view cannot be on \"%s\", which has partitions, shards or children",
				name),
			errhint("Use one table with a retention policy."));
}
