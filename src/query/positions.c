/*
 * positions.c - where a table's new rows are, and the rows around one: for kql tail and kql -C.
 *
 * These functions give ranges of TIDs and no values. The caller reads the rows with plain SQL, in
 * the same snapshot and under its own privileges and row security.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "am/am.h"
#include "am/moves.h"
#include "pg/citus.h"
#include "pg/functions.h"
#include "storage/table_reader.h"

PG_FUNCTION_INFO_V1(logs_am_new_rows);
PG_FUNCTION_INFO_V1(logs_am_rows_around);

/* Bounds what the client holds before it prints. */
#define ROWS_PER_CALL 50000

/* A packed bookmark has for each partition these numbers, and then a RowRange for each gap. */
typedef struct PackedHead
{
	int64 partition;
	int64 file;
	int64 next;
	int64 gap_count;
} PackedHead;

typedef struct Findings
{
	ArrayBuildState *bookmark;
	ArrayBuildState *partitions;
	ArrayBuildState *firsts;
	ArrayBuildState *lasts;
	bool is_lost;
} Findings;

/* A partition can be read through any table above it. */
static void
check_readable(Oid table)
{
	List *ways = get_rel_relispartition(table) ? get_partition_ancestors(table) : NIL;
	ListCell *cell;

	foreach (cell, lcons_oid(table, ways))
		if (pg_class_aclcheck(lfirst_oid(cell), GetUserId(), ACL_SELECT) == ACLCHECK_OK)
			return;
	aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_TABLE, get_rel_name(table));
}

static void
add_value(ArrayBuildState *array, Datum value)
{
	accumArrayResult(array, value, false, array->element_type, CurrentMemoryContext);
}

static void
add_numbers(ArrayBuildState *array, const void *numbers, size_t size)
{
	for (size_t i = 0; i < size / sizeof(int64); i++)
		add_value(array, Int64GetDatum(((const int64 *) numbers)[i]));
}

static void
add_tid(ArrayBuildState *array, uint64 row)
{
	ItemPointerData tid;

	row_number_to_tid(row, &tid);
	add_value(array, PointerGetDatum(&tid));
}

static void
add_findings(Findings *findings, Relation table, const Bookmark *bookmark, List *ranges)
{
	PackedHead head = {RelationGetRelid(table), table->rd_rel->relfilenode, (int64) bookmark->next,
					   list_length(bookmark->gaps)};
	ListCell *cell;

	add_numbers(findings->bookmark, &head, sizeof(head));
	foreach (cell, bookmark->gaps)
		add_numbers(findings->bookmark, lfirst(cell), sizeof(RowRange));
	foreach (cell, ranges)
	{
		const RowRange *range = lfirst(cell);

		add_value(findings->partitions, ObjectIdGetDatum(RelationGetRelid(table)));
		add_tid(findings->firsts, range->first);
		add_tid(findings->lasts, range->end - 1);
	}
}

/* Returns false if the place is lost. A partition that is new to the bookmark starts at row 0. */
static bool
unpack_bookmark(ArrayType *packed, Relation table, Bookmark *bookmark)
{
	const char *at = ARR_DATA_PTR(packed);
	const char *end = at + sizeof(int64) * ArrayGetNItems(ARR_NDIM(packed), ARR_DIMS(packed));

	*bookmark = (Bookmark){0};
	while (at < end)
	{
		const PackedHead *head = (const PackedHead *) at;
		RowRange *gaps = (RowRange *) (head + 1);

		if (ARR_HASNULL(packed) || (size_t) (end - at) < sizeof(PackedHead) ||
			(uint64) head->gap_count > (end - (const char *) gaps) / sizeof(RowRange))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the bookmark is not one that logs_am.new_rows returned"));
		at = (const char *) (gaps + head->gap_count);
		if (head->partition != RelationGetRelid(table))
			continue;
		bookmark->next = head->next;
		for (int64 i = 0; i < head->gap_count; i++)
			bookmark->gaps = lappend(bookmark->gaps, &gaps[i]);
		return moves_carry_bookmark(table, (Oid) head->file, bookmark) &&
			   bookmark_is_within(table, bookmark);
	}
	return true;
}

static void
check_has_its_rows(Relation table)
{
	if (citus_manages(RelationGetRelid(table)))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot find rows by their place in \"%s\", which Citus keeps in shards",
					   RelationGetRelationName(table)));
}

static void
check_followable(Relation table)
{
	check_has_its_rows(table);
	if (!relation_is_logs_am(table))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("cannot follow \"%s\", which is not a logs_am table",
					   RelationGetRelationName(table)),
				table->rd_rel->relkind == RELKIND_RELATION
					? errhint("ALTER TABLE ... SET ACCESS METHOD logs_am makes it one.")
					: 0);
}

static List *
open_partitions(Oid table)
{
	List *partitions = NIL;
	ListCell *cell;

	check_readable(table);
	foreach (cell, find_all_inheritors(table, AccessShareLock, NULL))
		if (get_rel_relkind(lfirst_oid(cell)) != RELKIND_PARTITIONED_TABLE)
		{
			partitions = lappend(partitions, table_open(lfirst_oid(cell), AccessShareLock));
			check_followable(llast(partitions));
		}
	return partitions;
}

static void
start_following(Findings *findings, List *partitions, int64 look_back)
{
	List **ranges = palloc(list_length(partitions) * sizeof(List *));

	/* The partitions that were made last are likely to have the newest rows. */
	for (int i = list_length(partitions); i-- > 0;)
		ranges[i] = newest_rows(list_nth(partitions, i), GetActiveSnapshot(), &look_back);
	for (int i = 0; i < list_length(partitions); i++)
	{
		Bookmark bookmark = bookmark_at_end(list_nth(partitions, i), GetActiveSnapshot());

		add_findings(findings, list_nth(partitions, i), &bookmark, ranges[i]);
	}
}

/* Returns whether rows may be left for the next call. */
static bool
go_on_following(Findings *findings, List *partitions, ArrayType *packed)
{
	int64 budget = ROWS_PER_CALL;
	ListCell *cell;

	foreach (cell, partitions)
	{
		Relation table = lfirst(cell);
		Bookmark bookmark;

		findings->is_lost = !unpack_bookmark(packed, table, &bookmark);
		if (findings->is_lost)
			return false;

		List *ranges = bookmark_advance(table, GetActiveSnapshot(), &bookmark, &budget);

		add_findings(findings, table, &bookmark, ranges);
	}
	return budget <= 0;
}

Datum
logs_am_new_rows(PG_FUNCTION_ARGS)
{
	MemoryContext context = CurrentMemoryContext;
	List *partitions = open_partitions(PG_GETARG_OID(0));
	ArrayType *packed = PG_GETARG_ARRAYTYPE_P(1);
	Findings findings = {
		initArrayResult(INT8OID, context, false), initArrayResult(OIDOID, context, false),
		initArrayResult(TIDOID, context, false), initArrayResult(TIDOID, context, false)};
	bool has_more = false;
	ListCell *cell;

	if (PG_GETARG_INT64(2) >= 0)
		start_following(&findings, partitions, PG_GETARG_INT64(2));
	else
		has_more = go_on_following(&findings, partitions, packed);
	foreach (cell, partitions)
		table_close(lfirst(cell), NoLock);

	Datum values[] = {makeArrayResult(findings.bookmark, context),
					  makeArrayResult(findings.partitions, context),
					  makeArrayResult(findings.firsts, context),
					  makeArrayResult(findings.lasts, context),
					  BoolGetDatum(has_more),
					  BoolGetDatum(findings.is_lost)};

	return row_result(fcinfo, values, lengthof(values));
}

/* The row that is `count` visible rows away, or the last one on the way. */
static Datum
step_from(Relation table, ItemPointer row, ScanDirection direction, int64 count)
{
	ItemPointer reached = palloc(sizeof(ItemPointerData));
	ItemPointerData least = *row;
	ItemPointerData greatest = *row;

	if (ScanDirectionIsForward(direction))
		ItemPointerSet(&greatest, MaxBlockNumber, MaxOffsetNumber);
	else
		ItemPointerSet(&least, 0, FirstOffsetNumber);

	TableScanDesc scan = table_beginscan_tidrange(table, GetActiveSnapshot(), &least, &greatest);
	TupleTableSlot *slot = table_slot_create(table, NULL);

	for (*reached = *row; count >= 0 && table_scan_getnextslot_tidrange(scan, direction, slot);
		 count--)
		*reached = slot->tts_tid;
	ExecDropSingleTupleTableSlot(slot);
	table_endscan(scan);
	return PointerGetDatum(reached);
}

Datum
logs_am_rows_around(PG_FUNCTION_ARGS)
{
	ItemPointer row = (ItemPointer) PG_GETARG_POINTER(1);

	check_readable(PG_GETARG_OID(0));

	Relation table = table_open(PG_GETARG_OID(0), AccessShareLock);

	check_has_its_rows(table);
	if (table->rd_tableam == NULL || table->rd_tableam->scan_set_tidrange == NULL)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("the rows of \"%s\" have no order", RelationGetRelationName(table)));
	if (!ItemPointerIsValid(row))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("no row has this TID"));

	Datum values[] = {step_from(table, row, BackwardScanDirection, PG_GETARG_INT32(2)),
					  step_from(table, row, ForwardScanDirection, PG_GETARG_INT32(2))};

	table_close(table, NoLock);
	return row_result(fcinfo, values, lengthof(values));
}
