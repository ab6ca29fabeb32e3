#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "am/am.h"
#include "am/ledger.h"
#include "am/moves.h"
#include "pg/allocator.h"
#include "pg/compat.h"
#include "storage/table_reader.h"

#define LEDGER "moved_rows"
#define KEPT_FOR (7 * USECS_PER_DAY)

/* At least so many runs of rows are kept, and fewer than twice as many. */
#define KEPT_RUNS 65536

/* TRUNCATE makes all rows new, whichever earlier file a bookmark is in. */
#define ANY_FILE InvalidOid

/* As new_end, for a file that was copied. */
#define SAME_NUMBERS PG_UINT64_MAX

/* The columns of the ledger. */
enum
{
	COLUMN_TABLE,
	COLUMN_TIME,
	COLUMN_OLD_FILE,
	COLUMN_NEW_FILE,
	COLUMN_KNOWN_FROM,
	COLUMN_NEW_END,
	COLUMN_RUNS,
	COLUMN_COUNT,
};

typedef struct Run
{
	uint64 from;
	uint64 to; /* until the runs are placed, the count of rows before it in the new file */
	uint64 count;
} Run;

struct Moves
{
	ByteBuffer runs;
	uint64 known_from; /* rows before this one may have moved without a run */
	uint64 new_end;    /* like Run.to */
};

/* Goes through unplaced runs in the order of the new file. */
typedef struct Placer
{
	Run *next;
	Run *end;
	uint64 passed_rows;
	Moves *placed;
} Placer;

typedef void (*RowVisitor)(void *context, uint64 first, uint64 count);

static Run *
run_list(const Moves *moves)
{
	return (Run *) moves->runs.data;
}

static size_t
run_count(const Moves *moves)
{
	return moves->runs.size / sizeof(Run);
}

static int
compare_numbers(uint64 a, uint64 b)
{
	return (a > b) - (a < b);
}

static int
by_old_place(const void *a, const void *b)
{
	return compare_numbers(((const Run *) a)->from, ((const Run *) b)->from);
}

static int
by_new_place(const void *a, const void *b)
{
	return compare_numbers(((const Run *) a)->to, ((const Run *) b)->to);
}

static void
sort_runs(Moves *moves, int (*compare)(const void *, const void *))
{
	qsort(run_list(moves), run_count(moves), sizeof(Run), compare);
}

static void
add_run(Moves *moves, Run run)
{
	Run *last = run_count(moves) > 0 ? run_list(moves) + run_count(moves) - 1 : NULL;

	if (last != NULL && last->from + last->count == run.from && last->to + last->count == run.to)
		last->count += run.count;
	else
		bytes_append(&moves->runs, &run, sizeof(run));
}

Moves *
moves_create(void)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	Moves *moves = palloc0(sizeof(*moves));

	bytes_init(&moves->runs, &allocator);
	bytes_reserve(&moves->runs, sizeof(Run));
	return moves;
}

void
moves_add(Moves *moves, uint64 first, uint64 count)
{
	if (first + count > moves->known_from)
		add_run(moves, (Run){first, moves->new_end, count});
	moves->new_end += count;
	if (run_count(moves) < 2 * KEPT_RUNS)
		return;

	Run *runs = run_list(moves);

	sort_runs(moves, by_old_place);
	moves->known_from = runs[KEPT_RUNS - 1].from + runs[KEPT_RUNS - 1].count;
	moves->runs.size = KEPT_RUNS * sizeof(Run);
	memcpy(runs, runs + KEPT_RUNS, moves->runs.size);
}

static void
visit_rows(Relation table, Snapshot snapshot, RowVisitor visit, void *context)
{
	TableReader *reader = table_reader_begin(table, snapshot);
	SegmentList list = table_reader_segments(reader, NULL, 0);

	for (uint32 i = 0; i < list.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		table_reader_seek(reader, list.segments[i].number);
		for (const Part *part; (part = table_reader_next_part(reader)) != NULL;)
		{
			if (part->visible == NULL)
				visit(context, part->first_row, part->row_count);
			for (uint32 row = 0; part->visible != NULL && row < part->row_count; row++)
				if (rowset_has(part->visible, row))
					visit(context, part->first_row + row, 1);
		}
	}
	table_reader_end(reader);
}

static void
place_runs(void *context, uint64 first, uint64 count)
{
	Placer *placer = context;
	uint64 end = placer->passed_rows + count;

	while (placer->next < placer->end && placer->next->to < end)
	{
		Run *run = placer->next;
		uint64 taken = Min(run->count, end - run->to);

		add_run(placer->placed, (Run){run->from, first + (run->to - placer->passed_rows), taken});
		*run = (Run){run->from + taken, run->to + taken, run->count - taken};
		placer->next += run->count == 0;
	}
	placer->passed_rows = end;
	placer->placed->new_end = first + count;
}

static Datum
column_of(Relation ledger, HeapTuple entry, int column)
{
	bool is_null;

	return heap_getattr(entry, column + 1, RelationGetDescr(ledger), &is_null);
}

/* Once in a transaction, which may empty thousands of partitions. */
static void
delete_old_entries(Relation ledger, TimestampTz now)
{
	static TimestampTz last_time;
	List *entries = now != last_time ? ledger_rows(ledger, InvalidOid) : NIL;
	ListCell *cell;

	last_time = now;
	foreach (cell, entries)
		if (DatumGetTimestampTz(column_of(ledger, lfirst(cell), COLUMN_TIME)) < now - KEPT_FOR)
			ledger_delete(ledger, &((HeapTuple) lfirst(cell))->t_self);
	list_free_deep(entries);
}

static void
write_entry(Relation table, Oid old_file, Oid new_file, const Moves *moves)
{
	Relation ledger =
		RelationUsesLocalBuffers(table) ? NULL : ledger_open(LEDGER, RowExclusiveLock);
	TimestampTz now = GetCurrentTransactionStartTimestamp();
	Datum values[COLUMN_COUNT] = {ObjectIdGetDatum(RelationGetRelid(table)),
								  TimestampTzGetDatum(now),
								  ObjectIdGetDatum(old_file),
								  ObjectIdGetDatum(new_file),
								  UInt64GetDatum(moves->known_from),
								  UInt64GetDatum(moves->new_end),
								  PointerGetDatum(cstring_to_text_with_len(
									  (const char *) moves->runs.data, (int) moves->runs.size))};

	if (ledger == NULL)
		return;
	delete_old_entries(ledger, now);
	if (old_file == ANY_FILE)
		ledger_forget(ledger, RelationGetRelid(table));
	ledger_insert(ledger, values);
	table_close(ledger, NoLock);
}

void
moves_record(Moves *moves, Relation old_table, Relation new_table)
{
	Placer placer = {run_list(moves), run_list(moves) + run_count(moves), 0, moves_create()};

	sort_runs(moves, by_new_place);
	visit_rows(new_table, SnapshotAny, place_runs, &placer);
	placer.placed->known_from = moves->known_from;
	sort_runs(placer.placed, by_old_place);

	/* Unequal only if a function in USING has changed the table while it was read. */
	if (placer.passed_rows == moves->new_end)
		write_entry(old_table, old_table->rd_rel->relfilenode, new_table->rd_rel->relfilenode,
					placer.placed);
	bytes_free(&placer.placed->runs);
	bytes_free(&moves->runs);
}

static void
add_moved_rows(void *moves, uint64 first, uint64 count)
{
	moves_add(moves, first, count);
}

/* ALTER TABLE does not say which row it inserts, but takes all that it sees, in their order. */
void
moves_record_if_altered(Relation new_table)
{
	if (!OidIsValid(new_table->rd_rel->relrewrite))
		return;

	Relation old_table = table_open(new_table->rd_rel->relrewrite, NoLock);

	if (old_table->rd_rel->relkind == RELKIND_RELATION && relation_is_logs_am(old_table))
	{
		Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
		Moves *moves = moves_create();

		visit_rows(old_table, snapshot, add_moved_rows, moves);
		UnregisterSnapshot(snapshot);
		moves_record(moves, old_table, new_table);
	}
	table_close(old_table, NoLock);
}

void
moves_record_copy(Relation table, Oid new_file)
{
	Moves *moves = moves_create();

	moves->new_end = SAME_NUMBERS;
	write_entry(table, table->rd_rel->relfilenode, new_file, moves);
}

void
moves_record_truncate(Relation table, Oid new_file)
{
	write_entry(table, ANY_FILE, new_file, moves_create());
}

/* The parts of the runs, which ascend in the old file, that are in the ascending ranges. */
static Moves *
runs_within(const Run *run, const Run *end, List *ranges)
{
	Moves *within = moves_create();
	ListCell *cell;

	foreach (cell, ranges)
	{
		const RowRange *range = lfirst(cell);

		for (; run < end && run->from < range->end; run++)
		{
			uint64 first = Max(run->from, range->first);
			uint64 last = Min(run->from + run->count, range->end);

			if (first < last)
				add_run(within, (Run){first, run->to + (first - run->from), last - first});
			if (last == range->end)
				break;
		}
	}
	return within;
}

/* The rows that had not been found become the gaps, and all after the moved rows are new. */
static bool
carry_over(Relation ledger, HeapTuple entry, Bookmark *bookmark)
{
	uint64 new_end = DatumGetUInt64(column_of(ledger, entry, COLUMN_NEW_END));

	if (new_end == SAME_NUMBERS)
		return true;

	RowRange future = {bookmark->next, PG_UINT64_MAX};
	List *wanted = lappend(bookmark->gaps, &future);
	bytea *stored = DatumGetByteaP(column_of(ledger, entry, COLUMN_RUNS));
	size_t size = VARSIZE(stored) - VARHDRSZ;
	const Run *runs = memcpy(palloc(size), VARDATA(stored), size);
	Moves *moves = runs_within(runs, runs + size / sizeof(Run), wanted);
	uint64 next_xid = U64FromFullTransactionId(ReadNextFullTransactionId());

	*bookmark = (Bookmark){new_end};
	sort_runs(moves, by_new_place);
	for (const Run *run = run_list(moves); run < run_list(moves) + run_count(moves); run++)
	{
		RowRange *gap = palloc(sizeof(*gap));

		*gap = (RowRange){run->to, run->to + run->count, next_xid};
		bookmark->gaps = lappend(bookmark->gaps, gap);
	}
	return ((RowRange *) linitial(wanted))->first >=
		   DatumGetUInt64(column_of(ledger, entry, COLUMN_KNOWN_FROM));
}

static HeapTuple
take_entry(Relation ledger, List **entries, Oid old_file)
{
	ListCell *cell;

	foreach (cell, *entries)
	{
		HeapTuple entry = lfirst(cell);

		if (DatumGetObjectId(column_of(ledger, entry, COLUMN_OLD_FILE)) != old_file)
			continue;
		*entries = foreach_delete_current(*entries, cell);
		return entry;
	}
	return NULL;
}

bool
moves_carry_bookmark(Relation table, Oid file, Bookmark *bookmark)
{
	if (file == table->rd_rel->relfilenode || (bookmark->next == 0 && bookmark->gaps == NIL))
		return true;

	Relation ledger = ledger_open(LEDGER, AccessShareLock);
	List *entries = ledger_rows(ledger, RelationGetRelid(table));
	HeapTuple entry = take_entry(ledger, &entries, file);

	entry = entry != NULL ? entry : take_entry(ledger, &entries, ANY_FILE);
	while (entry != NULL && (bookmark->next == 0 || carry_over(ledger, entry, bookmark)))
	{
		file = DatumGetObjectId(column_of(ledger, entry, COLUMN_NEW_FILE));
		entry = take_entry(ledger, &entries, file);
	}
	table_close(ledger, NoLock);
	return file == table->rd_rel->relfilenode;
}
