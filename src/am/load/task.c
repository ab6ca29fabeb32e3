#include "postgres.h"

#include "am/load/converter.h"
#include "am/load/partitions.h"
#include "am/load/task.h"
#include "storage/layout.h"

/* Followed by the layout, the file's name with its NUL, and the content; none of them aligned. */
typedef struct PartHeader
{
	size_t size; /* with this header */
	PartSource source;
	uint32 layout_size;
} PartHeader;

struct TaskRunner
{
	TaskReader *reader;
	Converter *converter;
	Partition *root;
	Partition *current; /* of the last row */
	List *building;     /* the partitions that have a builder */
	size_t memory;      /* of all their rows */
	StripeSink sink;
	void *sink_context;
	MemoryContext context;
	Field arranged[MaxHeapAttributeNumber];
};

size_t
task_begin_part(ByteBuffer *task, PartSource source, const char *file_name,
				const FileLayout *layout)
{
	PartHeader header = {.source = source, .layout_size = file_layout_size(layout)};
	size_t part = task->size;

	bytes_append(task, &header, sizeof(header));
	bytes_append(task, layout, header.layout_size);
	bytes_append(task, file_name, strlen(file_name) + 1);
	return part;
}

void
task_end_part(ByteBuffer *task, size_t part)
{
	size_t size = task->size - part;

	memcpy(task->data + part + offsetof(PartHeader, size), &size, sizeof(size));
}

TaskReader *
task_reader_create(void)
{
	TaskReader *reader = palloc0(sizeof(*reader));

	reader->records = records_create();
	return reader;
}

void
task_reader_begin(TaskReader *reader, ByteSpan task)
{
	reader->rest = task;
	reader->is_in_part = false;
	reader->records->notes.size = 0;
	records_take_counts(reader->records);
}

bool
task_reader_next_part(TaskReader *reader)
{
	FileRecords *records = reader->records;
	const uint8 *part = reader->rest.data;
	PartHeader header;

	if (reader->is_in_part && reader->source.kind == PART_FILE)
		note_file_end(&records->notes, records_end_file(records, reader->source.file_number));
	reader->is_in_part = reader->rest.size > 0;
	if (!reader->is_in_part)
		return false;
	memcpy(&header, part, sizeof(header));
	memcpy(&reader->layout, part + sizeof(header), header.layout_size);
	reader->source = header.source;
	reader->rest = span_of(part + header.size, reader->rest.size - header.size);

	const char *file_name = (const char *) part + sizeof(header) + header.layout_size;
	const uint8 *start = (const uint8 *) file_name + strlen(file_name) + 1;
	ByteSpan content = span_of(start, part + header.size - start);

	if (header.source.kind == PART_FILE)
		reader_open(records->reader, (ByteSource){.head = content});
	else
		reader_open_text(records->reader, content);
	records->allows_rejects = header.source.allows_rejects;
	records_begin(records, file_name, &reader->layout);
	return true;
}

TaskResult
task_reader_result(TaskReader *reader, RecordStatus status)
{
	return (TaskResult){status, records_take_counts(reader->records),
						bytes_span(&reader->records->notes)};
}

TaskRunner *
task_runner_create(TupleDesc descriptor, StripeSink sink, void *context)
{
	TaskRunner *runner = palloc0(sizeof(*runner));

	runner->reader = task_reader_create();
	runner->converter = converter_create(descriptor, runner->reader->records, true);
	runner->root = partition_tree(descriptor);
	runner->sink = sink;
	runner->sink_context = context;
	runner->context = CurrentMemoryContext;
	return runner;
}

static void
finish_stripe(TaskRunner *runner, Partition *partition)
{
	runner->memory -= stripe_builder_memory(partition->builder);
	runner->sink(runner->sink_context, partition->id, stripe_builder_finish(partition->builder));
}

/* The next rows are likely to go where the last one went, so that builder keeps its memory. */
static void
end_stripes(TaskRunner *runner, bool keeps_rows)
{
	ListCell *cell;

	foreach (cell, runner->building)
	{
		Partition *partition = lfirst(cell);

		if (keeps_rows && stripe_builder_row_count(partition->builder) > 0)
			finish_stripe(runner, partition);
		if (keeps_rows && partition == runner->current)
			continue;
		stripe_builder_destroy(partition->builder);
		partition->builder = NULL;
		runner->building = foreach_delete_current(runner->building, cell);
	}
	runner->memory = 0;
}

static void
add_to_stripe(TaskRunner *runner, Partition *partition, const Field *row)
{
	if (partition->builder == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(runner->context);

		partition->builder = layout_stripe_builder(partition->descriptor);
		runner->building = lappend(runner->building, partition);
		MemoryContextSwitchTo(caller);
	}
	runner->memory -= stripe_builder_memory(partition->builder);
	stripe_builder_add(partition->builder, partition_arrange_row(partition, row, runner->arranged));
	runner->memory += stripe_builder_memory(partition->builder);
	if (stripe_builder_is_full(partition->builder))
		finish_stripe(runner, partition);
	else if (runner->memory >= STRIPE_MAX_MEMORY)
		end_stripes(runner, true);
}

static RecordStatus
add_row(TaskRunner *runner)
{
	FileRecords *records = runner->reader->records;
	const Field *row = runner->converter->row;

	runner->current = partition_for_row(runner->root, row);
	if (runner->current == NULL)
	{
		fault_set(&records->fault, ERRCODE_CHECK_VIOLATION,
				  "no partition of the table takes the record");
		return records_reject(records) ? RECORD_READY : RECORD_BAD;
	}
	if (runner->current->insert_reason != NULL)
		return RECORD_DETOUR;
	converter_count_row(runner->converter, row);
	add_to_stripe(runner, runner->current, row);
	return RECORD_READY;
}

TaskResult
task_run(TaskRunner *runner, ByteSpan task)
{
	RecordStatus status = RECORD_NONE;

	task_reader_begin(runner->reader, task);
	while (status == RECORD_NONE && task_reader_next_part(runner->reader))
	{
		converter_begin_file(runner->converter);
		while ((status = converter_next(runner->converter)) == RECORD_READY &&
			   (status = add_row(runner)) == RECORD_READY)
			;
	}
	end_stripes(runner, status == RECORD_NONE);
	return task_reader_result(runner->reader, status);
}

void
task_raise_fault(TaskRunner *runner)
{
	records_raise(runner->reader->records);
}

const char *
task_insert_reason(const TaskRunner *runner)
{
	return runner->current->insert_reason;
}
