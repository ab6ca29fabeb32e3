/*
 * insert.c - the ordinary path, which honours all that a table can ask for.
 *
 * Rows stream into INSERT, so that an error has a line. One statement serves each run of a task's
 * parts whose fields go to the same columns.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "am/load/sieve.h"
#include "am/load/survey.h"

typedef struct TaskRows
{
	TaskReader *reader;
	Converter *converter;
	Feed feed;
	Bitmapset *named_columns; /* those that the task's named fields fill */
	bool has_part;
	bool is_converting;
} TaskRows;

static Bitmapset *
columns_of_part(const TaskRows *rows)
{
	const FileLayout *layout = &rows->reader->layout;
	Bitmapset *columns = NULL;

	if (layout->has_named_fields)
		return rows->named_columns;
	for (uint32 i = 0; i < layout->field_count; i++)
		columns = bms_add_member(columns, layout->columns[i]);
	return columns;
}

static void
next_part(TaskRows *rows)
{
	rows->has_part = task_reader_next_part(rows->reader);
	if (rows->has_part)
		converter_begin_file(rows->converter);
}

static const Field *
next_row(void *source)
{
	TaskRows *rows = source;
	RecordStatus status = RECORD_NONE;

	rows->is_converting = true;
	while (rows->has_part && (status = converter_next(rows->converter)) == RECORD_NONE)
	{
		next_part(rows);
		if (rows->has_part && !bms_equal(rows->feed.columns, columns_of_part(rows)))
			break;
	}
	rows->is_converting = false;
	if (status == RECORD_BAD)
		records_raise(rows->reader->records);
	if (status == RECORD_MISFIT)
		elog(ERROR, "a record does not fit the table that was widened for it");
	return status == RECORD_READY ? rows->converter->row : NULL;
}

static const Field *
next_counted_row(void *source)
{
	const Field *row = next_row(source);

	if (row != NULL)
		converter_count_row(((TaskRows *) source)->converter, row);
	return row;
}

static void
name_the_record(void *argument)
{
	const TaskRows *rows = argument;
	const FileRecords *records = rows->reader->records;

	if (rows->feed.row != NULL || rows->is_converting)
		errcontext(LOAD_CONTEXT_PREFIX "%s",
				   fault_place(&(Fault){0}, records->file_name, records->reader->line));
}

void
load_by_insert(Load *load, ByteSpan task)
{
	LoadTarget *target = &load->target;
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am load task", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	TaskRows *rows = palloc0(sizeof(*rows));
	ErrorContextCallback context = {error_context_stack, name_the_record, rows};
	Survey *survey;
	uint64 stored = 0;

	do
	{
		survey = survey_create(target);
		rows->named_columns = survey_task(survey, task);
	} while (survey_apply(survey));

	rows->reader = task_reader_create();
	rows->converter = converter_create(target->descriptor, rows->reader->records, false);
	task_reader_begin(rows->reader, task);
	error_context_stack = &context;
	for (next_part(rows); rows->has_part;)
	{
		rows->feed = (Feed){target, rows->converter, columns_of_part(rows),
							load->allows_rejects ? next_row : next_counted_row, rows};
		stored += load->allows_rejects ? sieve_run(load, &rows->feed, rows->converter)
									   : feed_run(&rows->feed);
	}
	error_context_stack = context.previous;

	TaskResult result = task_reader_result(rows->reader, RECORD_NONE);

	/* A trigger may have dropped some. */
	result.counts.rows = stored;
	load_count(load, result.counts, result.notes);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}
