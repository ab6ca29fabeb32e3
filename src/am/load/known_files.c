#include "postgres.h"

#include "access/relation.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"

#include "am/am.h"
#include "am/ledger.h"
#include "am/load/known_files.h"
#include "core/base/hash.h"
#include "ingest/reader.h"
#include "pg/citus.h"

#define LEDGER "loaded_files"

/* Hashed by itself, so that most files are told apart without hashing their whole head again. */
#define OPENING_SIZE 1024

/* A few lines may well be piped in twice, and mean two events. */
#define MIN_PIPE_SIZE 4096

/* The columns of logs_am.loaded_files after the first. */
typedef struct Entry
{
	uint64 opening_hash;
	uint64 head_size;
	uint64 head_hash;
	uint64 length;
	uint64 tail_hash;
} Entry;

#define ENTRY_WORDS (sizeof(Entry) / sizeof(uint64))

typedef struct StoredEntry
{
	Entry entry;
	ItemPointerData row;
} StoredEntry;

typedef struct NewFile
{
	Entry entry;
	StoredEntry *earlier; /* or NULL */
	bool has_ended;
	bool is_pipe;
} NewFile;

struct KnownFiles
{
	MemoryContext context;
	List *stored;
	List *files; /* by number; NULL for one that is not recorded */
	bool is_stale;
};

static bool
tells_of_truncate(Relation table)
{
	return table->rd_rel->relkind == RELKIND_RELATION && relation_is_logs_am(table) &&
		   table->rd_rel->relpersistence != RELPERSISTENCE_TEMP &&
		   !citus_manages(RelationGetRelid(table));
}

/* Of the table itself if it has no partitions. Those that were made last are tried first. */
static bool
holds_for_any_partition(Relation table, bool (*test)(Relation))
{
	if (table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		return test(table);

	List *ids = find_all_inheritors(RelationGetRelid(table), NoLock, NULL);
	bool holds = false;

	for (int i = list_length(ids); i-- > 0 && !holds;)
	{
		Relation partition = try_relation_open(list_nth_oid(ids, i), AccessShareLock);

		if (partition == NULL)
			continue;
		holds = partition->rd_rel->relkind != RELKIND_PARTITIONED_TABLE && test(partition);
		relation_close(partition, AccessShareLock);
	}
	return holds;
}

static bool
can_remember(Relation table)
{
	return holds_for_any_partition(table, tells_of_truncate);
}

/* TRUNCATE tells only the partitions, but has every table that it empties open and locked. */
static bool
is_being_truncated(Oid id)
{
	Relation table = RelationIdGetRelation(id);
	bool is_truncated =
		table->rd_refcnt > 1 && CheckRelationLockedByMe(table, AccessExclusiveLock, false);

	RelationClose(table);
	return is_truncated;
}

void
known_files_forget(Relation table)
{
	Relation ledger = tells_of_truncate(table) ? ledger_open(LEDGER, RowExclusiveLock) : NULL;
	Oid id = RelationGetRelid(table);
	List *ancestors = table->rd_rel->relispartition ? get_partition_ancestors(id) : NIL;
	ListCell *cell;

	if (ledger == NULL)
		return;
	ledger_forget(ledger, id);
	foreach (cell, ancestors)
		if (is_being_truncated(lfirst_oid(cell)))
			ledger_forget(ledger, lfirst_oid(cell));
	table_close(ledger, NoLock);
}

/* Not after DELETE, or a crash with an unlogged table. Asks no privilege: a shipper has none. */
static bool
may_have_rows(Relation table)
{
	if (table->rd_tableam == NULL)
		return true;

	TupleTableSlot *slot = table_slot_create(table, NULL);
	Snapshot snapshot = RegisterSnapshot(GetTransactionSnapshot());
	TableScanDesc scan = table_beginscan(table, snapshot, 0, NULL);
	bool has_row = table_scan_getnextslot(scan, ForwardScanDirection, slot);

	ExecDropSingleTupleTableSlot(slot);
	table_endscan(scan);
	UnregisterSnapshot(snapshot);
	return has_row;
}

static void
read_entries(KnownFiles *known, Relation ledger, Oid table)
{
	List *rows = ledger_rows(ledger, table);
	ListCell *cell;

	foreach (cell, rows)
	{
		HeapTuple row = lfirst(cell);
		StoredEntry *stored = palloc(sizeof(*stored));
		Datum values[1 + ENTRY_WORDS];
		bool nulls[1 + ENTRY_WORDS];

		heap_deform_tuple(row, RelationGetDescr(ledger), values, nulls);
		memcpy(&stored->entry, values + 1, sizeof(Entry));
		stored->row = row->t_self;
		known->stored = lappend(known->stored, stored);
	}
	list_free_deep(rows);
}

KnownFiles *
known_files_read(Oid table)
{
	KnownFiles *known = palloc0(sizeof(*known));

	known->context = CurrentMemoryContext;
	if (!OidIsValid(table))
		return known;

	Relation relation = table_open(table, NoLock);
	Relation ledger = can_remember(relation) ? ledger_open(LEDGER, RowExclusiveLock) : NULL;

	if (ledger != NULL)
	{
		read_entries(known, ledger, table);
		table_close(ledger, NoLock);
	}
	known->is_stale = known->stored != NIL && !holds_for_any_partition(relation, may_have_rows);
	if (known->is_stale)
		known->stored = NIL;
	table_close(relation, NoLock);
	return known;
}

static uint64
hash_start(ByteSpan text, size_t size)
{
	return hash_span(span_of(text.data, Min(size, text.size)));
}

static bool
starts_like(const Entry *known, const Entry *file, ByteSpan head)
{
	if (known->head_size > head.size ||
		(known->head_size >= OPENING_SIZE && known->opening_hash != file->opening_hash))
		return false;
	return known->head_hash == (known->head_size == file->head_size
									? file->head_hash
									: hash_start(head, known->head_size));
}

LoadedPart
known_files_begin(KnownFiles *known, uint32 file_number, ByteSpan head, bool is_pipe)
{
	if (is_pipe && head.size < MIN_PIPE_SIZE)
		return (LoadedPart){0};

	MemoryContext caller = MemoryContextSwitchTo(known->context);
	NewFile *file = palloc0(sizeof(*file));
	ListCell *cell;

	file->is_pipe = is_pipe;
	head.size = Min(head.size, READER_WINDOW_SIZE);
	file->entry = (Entry){hash_start(head, OPENING_SIZE), head.size, hash_span(head)};
	foreach (cell, known->stored)
	{
		StoredEntry *stored = lfirst(cell);

		if ((file->earlier == NULL || stored->entry.length > file->earlier->entry.length) &&
			starts_like(&stored->entry, &file->entry, head))
			file->earlier = stored;
	}
	while (list_length(known->files) < (int) file_number)
		known->files = lappend(known->files, NULL);
	known->files = lappend(known->files, file);
	MemoryContextSwitchTo(caller);

	const Entry *earlier = file->earlier != NULL ? &file->earlier->entry : &(Entry){0};

	return (LoadedPart){earlier->length, earlier->head_size, earlier->tail_hash};
}

void
known_files_end(KnownFiles *known, FileEnd end)
{
	NewFile *file = (int) end.file_number < list_length(known->files)
						? list_nth(known->files, (int) end.file_number)
						: NULL;

	if (file == NULL)
		return;
	file->entry.length = end.length;
	file->entry.tail_hash = end.tail_hash;
	file->has_ended = true;
}

static void
insert_entry(Relation ledger, Oid table, const Entry *entry)
{
	Datum values[1 + ENTRY_WORDS] = {ObjectIdGetDatum(table)};

	memcpy(values + 1, entry, sizeof(*entry));
	ledger_insert(ledger, values);
}

static bool
is_worth_remembering(const NewFile *file, bool has_times)
{
	return file != NULL && file->has_ended &&
		   (has_times || !file->is_pipe || file->earlier != NULL) &&
		   file->entry.length > (file->earlier != NULL ? file->earlier->entry.length : 0);
}

bool
known_files_write(KnownFiles *known, Relation table, bool has_times)
{
	Relation ledger =
		known->files != NIL && can_remember(table) ? ledger_open(LEDGER, RowExclusiveLock) : NULL;
	ListCell *cell;

	if (ledger == NULL)
		return known->files == NIL;

	/* A table's first load clears up. */
	if (known->stored == NIL)
		ledger_forget(ledger, known->is_stale ? RelationGetRelid(table) : InvalidOid);
	foreach (cell, known->files)
	{
		const NewFile *file = lfirst(cell);

		if (!is_worth_remembering(file, has_times))
			continue;
		if (file->earlier != NULL)
			ledger_delete(ledger, &file->earlier->row);
		insert_entry(ledger, RelationGetRelid(table), &file->entry);
	}
	table_close(ledger, NoLock);
	return true;
}
