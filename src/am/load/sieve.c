/*
 * sieve.c - keeps a batch of rows, and tries ranges of it in subtransactions.
 *
 * When a statement fails at a row, the rows before it go in by themselves. A row is rejected only
 * if it fails first in its statement, since an earlier row that is rejected too may be the cause.
 * A foreign key fails after the last row, so then the range is halved.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "am/load/sieve.h"
#include "pg/allocator.h"
#include "pg/statements.h"

#define BATCH_MEMORY ((size_t) 32 << 20)

typedef struct KeptRow
{
	Field *fields;
	ByteSpan record;
	const char *file_name; /* in the task */
	uint64 line;
	size_t earlier_notes; /* their size, so that rejects stay in the order of the file */
} KeptRow;

typedef struct Sieve
{
	Load *load;
	Converter *converter;
	Feed feed;
	Arena copies;
	ByteBuffer rows;
	size_t next; /* in the running statement */
	size_t end;
	size_t delivered_notes;
	uint64 stored_by_try; /* which counts once its subtransaction has committed */
	uint64 stored;
} Sieve;

static const KeptRow *
kept_row(const Sieve *sieve, size_t index)
{
	return (const KeptRow *) sieve->rows.data + index;
}

static void
keep_row(Sieve *sieve, const Field *row)
{
	const FileRecords *records = sieve->converter->records;
	TupleDesc descriptor = sieve->feed.target->descriptor;
	ByteSpan text = records->reader->record.text;
	KeptRow kept = {arena_copy(&sieve->copies, row, descriptor->natts * sizeof(Field)),
					span_of(arena_copy(&sieve->copies, text.data, text.size), text.size),
					records->file_name, records->reader->line, records->notes.size};

	for (int i = 0; i < descriptor->natts; i++)
		if (!row[i].is_null && !TupleDescAttr(descriptor, i)->attbyval)
			kept.fields[i].data = arena_copy(&sieve->copies, row[i].data, row[i].size);
	bytes_append(&sieve->rows, &kept, sizeof(kept));
}

static const Field *
next_kept_row(void *source)
{
	Sieve *sieve = source;

	return sieve->next < sieve->end ? kept_row(sieve, sieve->next++)->fields : NULL;
}

/* As opposed to a fault of the statement or the server, which another row would meet too. */
static bool
blames_a_row(const Sieve *sieve, const ErrorData *error)
{
	int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);

	if (category == ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION)
		return sieve->feed.is_being_read;
	if (sieve->feed.row == NULL)
		return false;

	/* Row security has the code of any missing privilege. */
	if (error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE)
		return error->funcname != NULL && strcmp(error->funcname, "ExecWithCheckOptions") == 0;
	return category == ERRCODE_DATA_EXCEPTION || category == ERRCODE_WITH_CHECK_OPTION_VIOLATION ||
		   error->sqlerrcode == ERRCODE_RAISE_EXCEPTION ||
		   error->sqlerrcode == ERRCODE_PROGRAM_LIMIT_EXCEEDED;
}

static void
insert_range(void *argument)
{
	Sieve *sieve = argument;

	sieve->stored_by_try = feed_run(&sieve->feed);
}

/* Stores all of the rows, or none and sets the fault. */
static bool
try_rows(Sieve *sieve, size_t first, size_t end, Fault *fault)
{
	sieve->next = first;
	sieve->end = end;

	ErrorData *error = attempt(insert_range, sieve);

	if (error == NULL)
	{
		sieve->stored += sieve->stored_by_try;
		return true;
	}
	if (!blames_a_row(sieve, error))
		ReThrowError(error);
	fault_set(fault, error->sqlerrcode, "%s", error->message);
	FreeErrorData(error);
	return false;
}

static void
deliver_notes(Sieve *sieve, size_t end)
{
	ByteSpan notes = bytes_span(&sieve->converter->records->notes);

	if (end > sieve->delivered_notes)
		load_count(sieve->load, (Counts){0}, span_part(notes, sieve->delivered_notes, end));
	sieve->delivered_notes = end;
}

static void
reject_row(Sieve *sieve, const KeptRow *row, const Fault *fault)
{
	ByteBuffer note;

	deliver_notes(sieve, row->earlier_notes);
	bytes_init(&note, &sieve->rows.allocator);
	note_reject(&note, fault, row->file_name, row->line, row->record);
	load_count(sieve->load, (Counts){.rejects = 1}, bytes_span(&note));
	bytes_free(&note);
}

static void
sift_batch(Sieve *sieve)
{
	ByteBuffer *notes = &sieve->converter->records->notes;
	size_t count = sieve->rows.size / sizeof(KeptRow);
	size_t span = count; /* how many rows are worth trying at once */
	Fault fault;

	for (size_t first = 0, end = count; first < count;)
	{
		if (try_rows(sieve, first, end, &fault))
		{
			for (; first < end; first++)
				converter_count_row(sieve->converter, kept_row(sieve, first)->fields);
			span = Min(2 * span, count);
		}
		else if (sieve->next == first + 1)
			reject_row(sieve, kept_row(sieve, first++), &fault);
		else if (sieve->feed.row != NULL)
		{
			end = sieve->next - 1;
			continue;
		}
		else
			span = (end - first) / 2;
		end = Min(first + span, count);
	}
	deliver_notes(sieve, notes->size);
	notes->size = sieve->delivered_notes = sieve->rows.size = 0;
	arena_reset(&sieve->copies);
}

uint64
sieve_run(Load *load, Feed *feed, Converter *converter)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	Sieve sieve = {load, converter, *feed};

	sieve.feed.next_row = next_kept_row;
	sieve.feed.source = &sieve;
	arena_init(&sieve.copies, &allocator);
	bytes_init(&sieve.rows, &allocator);
	for (const Field *row; (row = feed->next_row(feed->source)) != NULL;)
	{
		keep_row(&sieve, row);
		if (sieve.copies.size >= BATCH_MEMORY)
			sift_batch(&sieve);
	}
	sift_batch(&sieve);
	arena_free(&sieve.copies);
	bytes_free(&sieve.rows);
	return sieve.stored;
}
