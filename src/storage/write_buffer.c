#include "postgres.h"

#include "access/genam.h"
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/pg_index.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "pg/allocator.h"
#include "pg/compat.h"
#include "storage/append.h"
#include "storage/packed_row.h"
#include "storage/stored_stripe.h"
#include "storage/table_reader.h"
#include "storage/tail.h"
#include "storage/write_buffer.h"

/* For all buffers of a backend together. */
#define MEMORY_LIMIT ((size_t) 128 << 20)

/* So many rows of a command go straight to the tail, unless more are expected. */
#define DIRECT_ROWS 4

/* A flush of no more than this goes to the tail, too. */
#define SMALL_FLUSH_ROWS 512
#define SMALL_FLUSH_BYTES ((size_t) 64 << 10)

/* Reserved numbers that stay unused can become holes, so estimates are trusted only so far. */
#define MAX_ESTIMATED_ROWS 8

/* What writes need to know of a table; cached in rd_amcache. */
typedef struct WriteRules
{
	bool writes_through; /* uniqueness checks of other backends must find every row */
	Layout layout;
} WriteRules;

typedef struct WriteBuffer
{
	Oid table; /* the hash key */
	dlist_node node;
	SubTransactionId subtransaction;
	Writer writer;
	bool is_frozen;
	WriteRules rules;

	uint32 command_rows; /* since the command began or was last made to flush */
	uint32 expected_rows;

	Reservation reservation; /* of no rows when there is none */
	MemoryContext context;   /* NULL until the first reservation */
	Arena arena;
	ByteBuffer rows; /* a ByteSpan each */
	size_t row_bytes;
	size_t counted_memory;
} WriteBuffer;

static HTAB *buffers_by_table;
static dlist_head buffers = DLIST_STATIC_INIT(buffers);
static size_t total_memory;

static struct
{
	Oid table;
	CommandId cid;
	uint32 row_count;
} expectation;

static bool
has_unique_index(Relation table)
{
	List *indexes = RelationGetIndexList(table);
	ListCell *cell;
	bool found = false;

	foreach (cell, indexes)
	{
		HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(lfirst_oid(cell)));

		if (!HeapTupleIsValid(tuple))
			continue;

		Form_pg_index index = (Form_pg_index) GETSTRUCT(tuple);

		found |= index->indisunique || index->indisexclusion;
		ReleaseSysCache(tuple);
	}
	list_free(indexes);
	return found;
}

/* A copy, because any invalidation frees the cached rules. */
static void
copy_rules(Relation table, WriteRules *rules)
{
	const WriteRules *cached = table->rd_amcache;

	if (cached != NULL)
	{
		memcpy(rules, cached, offsetof(WriteRules, layout) + layout_size(&cached->layout));
		return;
	}
	layout_describe(RelationGetDescr(table), &rules->layout);
	rules->writes_through = has_unique_index(table);

	size_t size = offsetof(WriteRules, layout) + layout_size(&rules->layout);

	/* An invalidation during the look-ups would have reset the index list. */
	if (table->rd_indexvalid)
		table->rd_amcache = memcpy(MemoryContextAlloc(CacheMemoryContext, size), rules, size);
}

static WriteBuffer *
find_buffer(Relation table)
{
	if (dlist_is_empty(&buffers))
		return NULL;
	return hash_search(buffers_by_table, &RelationGetRelid(table), HASH_FIND, NULL);
}

static uint32
buffered_rows(const WriteBuffer *buffer)
{
	return buffer->rows.size / sizeof(ByteSpan);
}

static void
count_memory(WriteBuffer *buffer)
{
	size_t memory = buffer->arena.size + buffer->rows.capacity;

	/* After a flush the arena keeps its blocks. */
	if (memory > buffer->counted_memory)
	{
		total_memory += memory - buffer->counted_memory;
		buffer->counted_memory = memory;
	}
}

static void
release_memory(WriteBuffer *buffer)
{
	if (buffer->context != NULL)
		MemoryContextDelete(buffer->context);
	buffer->context = NULL;
	total_memory -= buffer->counted_memory;
	buffer->counted_memory = 0;
}

static void
drop_buffer(WriteBuffer *buffer)
{
	release_memory(buffer);
	dlist_delete(&buffer->node);
	hash_search(buffers_by_table, &buffer->table, HASH_REMOVE, NULL);
}

static Appender
appender_of(WriteBuffer *buffer, Relation table)
{
	return (Appender){store_of(table), &buffer->rules.layout, buffer->writer, buffer->is_frozen};
}

static bool
fits_tail(const WriteBuffer *buffer)
{
	const ByteSpan *rows = (const ByteSpan *) buffer->rows.data;

	if (buffered_rows(buffer) > SMALL_FLUSH_ROWS || buffer->row_bytes > SMALL_FLUSH_BYTES)
		return false;
	for (uint32 i = 0; i < buffered_rows(buffer); i++)
	{
		if (rows[i].size > TAIL_MAX_ROW_SIZE)
			return false;
	}
	return true;
}

static void
store_as_stripe(WriteBuffer *buffer, Appender *appender)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am flush", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	const ByteSpan *rows = (const ByteSpan *) buffer->rows.data;
	StripeWriter output;

	stripe_writer_init(&output, appender->layout, false, STRIPE_TO_KEEP);
	for (uint32 i = 0; i < buffered_rows(buffer); i++)
	{
		CHECK_FOR_INTERRUPTS();
		packed_row_read(appender->layout, rows[i], output.fields);
		stripe_writer_add(&output, buffer->writer, false);
	}

	EncodedStripe stripe = stripe_writer_finish(&output);

	append_fill_stripe(appender, &buffer->reservation, &stripe,
					   stripe.piece.raw_kilobytes >= SEGMENT_MAX_KILOBYTES / 2);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

/* After an error the rows are still buffered, so that an outer transaction can go on. */
static void
flush_rows(WriteBuffer *buffer, Relation table)
{
	if (buffer->reservation.count == 0)
		return;

	Appender appender = appender_of(buffer, table);

	if (!fits_tail(buffer) ||
		!append_fill_tail(&appender, &buffer->reservation, (const ByteSpan *) buffer->rows.data,
						  buffered_rows(buffer)))
		store_as_stripe(buffer, &appender);
	buffer->reservation.count = 0;
	buffer->rows.size = 0;
	buffer->row_bytes = 0;
	arena_reset(&buffer->arena);
	appender_seal(&appender);
}

/* Returns false if the table has been dropped, which a subtransaction may yet undo. */
static bool
flush_without_table(WriteBuffer *buffer)
{
	if (buffer->reservation.count == 0)
		return true;

	Relation table = try_relation_open(buffer->table, NoLock);

	if (table == NULL)
		return false;
	flush_rows(buffer, table);
	relation_close(table, NoLock);
	return true;
}

static void
relieve_memory(void)
{
	while (total_memory > MEMORY_LIMIT)
	{
		WriteBuffer *largest = dlist_head_element(WriteBuffer, node, &buffers);
		dlist_iter iter;

		dlist_foreach (iter, &buffers)
		{
			WriteBuffer *buffer = dlist_container(WriteBuffer, node, iter.cur);

			if (buffer->counted_memory > largest->counted_memory)
				largest = buffer;
		}
		if (!flush_without_table(largest))
			return;
		release_memory(largest);
		largest->rows = (ByteBuffer){0};
	}
}

static WriteBuffer *
buffer_for_command(Relation table, CommandId cid, bool is_frozen)
{
	Writer writer = current_writer(cid);
	WriteBuffer *buffer = find_buffer(table);
	WriteRules rules;

	if (buffer != NULL)
	{
		if (writer_equals(buffer->writer, writer) && buffer->is_frozen == is_frozen)
			return buffer;
		write_buffer_flush(table);
	}
	copy_rules(table, &rules);

	if (buffers_by_table == NULL)
		buffers_by_table =
			hash_create("logs_am write buffers", 16,
						&(HASHCTL){.keysize = sizeof(Oid), .entrysize = sizeof(WriteBuffer)},
						HASH_ELEM | HASH_BLOBS);
	buffer = hash_search(buffers_by_table, &RelationGetRelid(table), HASH_ENTER, NULL);
	*buffer = (WriteBuffer){.table = RelationGetRelid(table),
							.subtransaction = GetCurrentSubTransactionId(),
							.writer = writer,
							.is_frozen = is_frozen,
							.rules = rules};
	if (expectation.table == buffer->table && expectation.cid == cid)
		buffer->expected_rows = expectation.row_count;
	expectation.table = InvalidOid;
	dlist_push_head(&buffers, &buffer->node);
	return buffer;
}

/* Makes sure that the next row has a number and memory; `coming` rows are known to follow. */
static void
make_room(WriteBuffer *buffer, Relation table, uint32 coming)
{
	Appender appender = appender_of(buffer, table);
	uint32 wanted = coming;

	if (!buffer->rules.writes_through)
		wanted =
			Max(Max(wanted, buffer->expected_rows), Min(buffer->command_rows, STRIPE_MAX_ROWS));
	buffer->expected_rows = 0;
	if (buffer->reservation.count > 0 && append_extend(&appender, &buffer->reservation, wanted))
		return;

	flush_rows(buffer, table);
	if (buffer->context == NULL)
	{
		buffer->context = AllocSetContextCreate(TopTransactionContext, "logs_am write buffer",
												ALLOCSET_SMALL_SIZES);

		Allocator allocator = context_allocator(buffer->context);

		arena_init(&buffer->arena, &allocator);
		bytes_init(&buffer->rows, &allocator);
	}
	buffer->reservation = append_reserve(&appender, 1, wanted);
}

static uint64
hold_row(WriteBuffer *buffer, Relation table, const Field *fields, size_t size, uint32 coming)
{
	if (buffered_rows(buffer) == buffer->reservation.count)
		make_room(buffer, table, coming);

	const Reservation *reservation = &buffer->reservation;
	uint64 number = row_number(reservation->segment, reservation->first + buffered_rows(buffer));
	uint8 *packed = arena_alloc(&buffer->arena, size);

	packed_row_write(&buffer->rules.layout, fields, packed);
	*(ByteSpan *) bytes_extend(&buffer->rows, sizeof(ByteSpan)) = span_of(packed, size);
	buffer->row_bytes += size;
	count_memory(buffer);
	return number;
}

static uint64
store_row(WriteBuffer *buffer, Relation table, const Field *fields, size_t size)
{
	Appender appender = appender_of(buffer, table);
	uint8 packed[TAIL_MAX_ROW_SIZE];

	packed_row_write(appender.layout, fields, packed);

	uint64 number = append_row(&appender, span_of(packed, size));

	appender_seal(&appender);
	return number;
}

static void
free_detoasted(const TupleTableSlot *slot, const Layout *layout, const Field *fields)
{
	for (int i = 0; i < layout->attribute_count; i++)
	{
		const char *datum = DatumGetPointer(slot->tts_values[i]);

		if (!fields[i].is_null && TupleDescAttr(slot->tts_tupleDescriptor, i)->attlen == -1 &&
			(VARATT_IS_EXTERNAL(datum) || VARATT_IS_COMPRESSED(datum)))
			pfree((void *) (fields[i].data - VARHDRSZ));
	}
}

static uint64
insert_row(WriteBuffer *buffer, Relation table, TupleTableSlot *slot, uint32 coming)
{
	const Layout *layout = &buffer->rules.layout;
	Field fields[MaxHeapAttributeNumber];

	slot_getallattrs(slot);
	for (int i = 0; i < layout->attribute_count; i++)
		fields[i] = layout_field(TupleDescAttr(RelationGetDescr(table), i), slot->tts_values[i],
								 slot->tts_isnull[i]);

	size_t size = packed_row_size(layout, fields);
	bool is_direct = buffer->reservation.count == 0 && coming == 1 && size <= TAIL_MAX_ROW_SIZE &&
					 (buffer->rules.writes_through ||
					  Max(buffer->command_rows + 1, buffer->expected_rows) <= DIRECT_ROWS);
	uint64 number = is_direct ? store_row(buffer, table, fields, size)
							  : hold_row(buffer, table, fields, size, coming);

	free_detoasted(slot, layout, fields);
	buffer->command_rows += buffer->command_rows < STRIPE_MAX_ROWS;
	if (buffer->row_bytes / 1024 >= SEGMENT_MAX_KILOBYTES)
		flush_rows(buffer, table);
	return number;
}

void
write_buffer_insert(Relation table, TupleTableSlot **slots, int count, CommandId cid,
					bool is_frozen)
{
	WriteBuffer *buffer = buffer_for_command(table, cid, is_frozen);

	for (int i = 0; i < count; i++)
	{
		row_number_to_tid(insert_row(buffer, table, slots[i], count - i), &slots[i]->tts_tid);
		slots[i]->tts_tableOid = RelationGetRelid(table);
	}
	if (buffer->rules.writes_through)
		flush_rows(buffer, table);
	relieve_memory();
}

RowRange
write_buffer_append_stripe(Relation table, ByteSpan bytes, CommandId cid)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	StripeReader *reader = stripe_reader_create(&allocator);
	WriteBuffer *buffer = buffer_for_command(table, cid, false);
	Appender appender = appender_of(buffer, table);
	const Layout *layout = appender.layout;
	bool matches =
		stripe_open_bytes(reader, bytes) && stripe_column_count(reader) == layout->attribute_count;
	uint64 raw_bytes = 0;

	for (int i = 0; matches && i < layout->attribute_count; i++)
	{
		matches = stripe_column(reader, i)->kind == layout->kinds[i];
		raw_bytes += stripe_column(reader, i)->raw_bytes;
	}
	if (!matches)
		elog(ERROR, "stripe does not match table \"%s\"", RelationGetRelationName(table));

	EncodedStripe stripe = {{.kind = PIECE_STRIPE,
							 .size = bytes.size,
							 .newest_xid = appender.writer.xid,
							 .unresolved_xid = appender.writer.xid,
							 .cid = cid,
							 .count = stripe_row_count(reader),
							 .raw_kilobytes = raw_bytes / 1024,
							 .attribute_count = layout->attribute_count},
							bytes};

	stripe_reader_destroy(reader);
	flush_rows(buffer, table);

	uint64 first = append_stripe(&appender, &stripe);

	appender_seal(&appender);
	return (RowRange){first, first + stripe.piece.count};
}

void
write_buffer_expect(Oid table, CommandId cid, double row_count, bool is_exact)
{
	expectation.table = table;
	expectation.cid = cid;
	expectation.row_count =
		(uint32) Min(row_count, is_exact ? STRIPE_MAX_ROWS : MAX_ESTIMATED_ROWS);
}

void
write_buffer_flush(Relation table)
{
	WriteBuffer *buffer = find_buffer(table);

	if (buffer != NULL)
	{
		flush_rows(buffer, table);
		drop_buffer(buffer);
	}
}

void
write_buffer_flush_for(Relation table, Snapshot snapshot)
{
	const WriteBuffer *buffer = find_buffer(table);

	if (buffer != NULL && (snapshot->snapshot_type != SNAPSHOT_MVCC || buffer->is_frozen ||
						   buffer->writer.cid < snapshot->curcid))
		write_buffer_flush(table);
}

void
write_buffer_flush_row(Relation table, uint64 row)
{
	const WriteBuffer *buffer = find_buffer(table);

	if (buffer != NULL && row - row_number(buffer->reservation.segment, buffer->reservation.first) <
							  buffer->reservation.count)
		write_buffer_flush(table);
}

void
write_buffer_flush_command(CommandId cid)
{
	dlist_mutable_iter iter;

	dlist_foreach_modify (iter, &buffers)
	{
		WriteBuffer *buffer = dlist_container(WriteBuffer, node, iter.cur);

		if ((cid == InvalidCommandId || buffer->writer.cid == cid) && flush_without_table(buffer))
			drop_buffer(buffer);
	}
}

void
write_buffer_flush_all(void)
{
	write_buffer_flush_command(InvalidCommandId);
}

void
write_buffer_discard(Relation table)
{
	WriteBuffer *buffer = find_buffer(table);

	if (buffer != NULL)
		drop_buffer(buffer);
}

/* Subtransactions are numbered as they start, so the later ones are this one's children. */
static void
drop_buffers_from(SubTransactionId subtransaction)
{
	dlist_mutable_iter iter;

	dlist_foreach_modify (iter, &buffers)
	{
		WriteBuffer *buffer = dlist_container(WriteBuffer, node, iter.cur);

		if (buffer->subtransaction >= subtransaction)
			drop_buffer(buffer);
	}
}

static void
on_transaction_event(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE)
		write_buffer_flush_all();
	else
		drop_buffers_from(TopSubTransactionId);
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId subtransaction,
						SubTransactionId parent, void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		drop_buffers_from(subtransaction);
}

void
write_buffer_init(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
}
