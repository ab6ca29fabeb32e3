/*
 * files.c - opens each uploaded file, and works out how to read it and where to start.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "am/load/load.h"
#include "core/time/datetime.h"

/* Older dates are what archives and containers give to files whose date they have dropped. */
#define OLDEST_TRUE_DATE INT64CONST(1000000000)

static ByteSpan
read_more(void *upload)
{
	return upload_read(upload);
}

static void
read_head(Load *load, size_t size)
{
	while (!load->head_is_the_file && load->head.size < size)
	{
		ByteSpan more = upload_read(&load->upload);

		bytes_append(&load->head, more.data, more.size);
		load->head_is_the_file = more.size == 0;
	}
}

static int64
time_written(const FileFacts *facts)
{
	int64 now = timestamptz_to_time_t(GetCurrentTimestamp());

	return DATETIME_UNIX_EPOCH +
		   (facts->modified > OLDEST_TRUE_DATE ? Min(facts->modified, now) : now) *
			   TICKS_PER_SECOND;
}

static void
announce_layout(Load *load)
{
	const FileLayout *layout = &load->layout;

	if (layout->title_lines > 0)
		ereport(NOTICE, errmsg("%s: skipped %u line%s of text above the header", load->file_name,
							   layout->title_lines, layout->title_lines == 1 ? "" : "s"));
	if (layout->style.time_format == TIME_FORMAT_SHORT_YEAR_FIRST)
		ereport(NOTICE,
				errmsg("%s: dates are read as year/month/day; --time-format can say otherwise",
					   load->file_name));
	load->totals.headers += layout->has_header;
}

static bool
detect_layout(Load *load)
{
	const RecordReader *reader = load->records->reader;
	Fault *fault = &load->records->fault;
	LayoutRequest *request = &load->request;
	LayoutFailure failure;

	request->column_names = load->target.column_names;
	request->column_count = load->target.columns.count;
	request->can_add_columns = load->target.columns.is_made_by_load;
	request->file_name = load->file_name;
	request->times.written = time_written(&load->facts);
	if (file_layout_detect(&load->layout, request, reader->text, reader->is_final, &failure))
		return true;

	/* Text that ends early may well look odd. */
	if (reader->decompressor.failure != NULL)
		return fault_set(fault, ERRCODE_INVALID_PARAMETER_VALUE, "%s",
						 reader->decompressor.failure);
	fault_set(fault, ERRCODE_INVALID_PARAMETER_VALUE, "%s", failure.message);
	strlcpy(fault->hint, failure.hint != NULL ? failure.hint : "", sizeof(fault->hint));
	return false;
}

static bool
skip_loaded_part(Load *load, LoadedPart loaded)
{
	RecordReader *reader = load->records->reader;
	TextTail skipped;

	load->known_bytes = loaded.length;
	if (reader_skip_to(reader, loaded.length, true, &skipped) && loaded.tail_hash != 0 &&
		loaded.length > loaded.head_size + sizeof(skipped.bytes) &&
		loaded.tail_hash != text_tail_hash(&skipped))
	{
		fault_set(&load->records->fault, ERRCODE_INVALID_PARAMETER_VALUE,
				  "the file starts like one that is loaded already, but goes on differently");
		strlcpy(load->records->fault.hint, "To load all of it, say --again.",
				sizeof(load->records->fault.hint));
		return false;
	}
	return true;
}

static bool
find_start(Load *load, ByteSpan head)
{
	RecordReader *reader = load->records->reader;
	LoadedPart loaded = {0};

	/* A followed pipe comes in batches that end anywhere, and is not read from its start again. */
	if ((load->facts.is_lasting || !load->is_following) && head.size > 0)
		loaded = known_files_begin(load->known, load->file_number, head, !load->facts.is_lasting);
	if (load->facts.new_line > 0)
	{
		TextTail skipped;

		reader_skip_to(reader, load->facts.repeated_size, false, &skipped);
		reader->next_line = Max((uint64) load->facts.new_line, load->layout.first_line);
		return true;
	}
	if (loaded.length > 0 && !load->is_again)
		return skip_loaded_part(load, loaded);
	announce_layout(load);
	return true;
}

RecordStatus
load_next_file(Load *load, size_t head_size)
{
	const char *name = upload_next_file(&load->upload, &load->facts);
	FileRecords *records = load->records;

	if (name == NULL)
		return RECORD_NONE;
	strlcpy(load->file_name, name, sizeof(load->file_name));
	make_fit_for_message(load->file_name);
	load->file_number++;
	load->known_bytes = 0;

	load->head.size = 0;
	load->head_is_the_file = false;
	read_head(load, FILE_MAGIC_SIZE);
	if (file_is_compressed(bytes_span(&load->head)))
		read_head(load, head_size);

	reader_open(records->reader, (ByteSource){bytes_span(&load->head), read_more, &load->upload});
	records->reader->end = Min(load->facts.end, TEXT_PAUSES);
	records->file_name = load->file_name;

	ByteSpan head = records->reader->text;

	if (!detect_layout(load))
	{
		records->reader->line = load->layout.first_line;
		return RECORD_BAD;
	}
	if (head.size > 0)
		load->totals.formats =
			list_append_unique_ptr(load->totals.formats, (void *) file_layout_name(&load->layout));
	records_begin(records, load->file_name, &load->layout);
	return find_start(load, head) ? RECORD_READY : RECORD_BAD;
}

static void
file_ended(void *known, FileEnd end)
{
	known_files_end(known, end);
}

void
load_count(Load *load, Counts counts, ByteSpan notes)
{
	counts_add(&load->totals.counts, &counts);
	notes_deliver(notes, file_ended, load->known);
}

void
load_end_file(Load *load)
{
	FileRecords *records = load->records;
	const RecordReader *reader = records->reader;
	FileEnd end = records_end_file(records, load->file_number);
	Counts counts = records_take_counts(records);

	if (load->facts.end != TEXT_ENDS)
		upload_report_open_file(reader_rest(reader).size, reader->next_line);
	if (load->facts.new_line > 0)
	{
		counts.text_bytes -= Min(counts.text_bytes, (uint64) load->facts.repeated_size);
		counts.padding_bytes = 0;
		end.length += load->facts.new_offset - load->facts.repeated_size;
		end.tail_hash = 0;
	}
	else if (load->known_bytes >= end.length && load->facts.end == TEXT_ENDS)
		load->totals.known_files += load->known_bytes > 0;
	else if (load->known_bytes > 0)
		ereport(NOTICE, errmsg("%s: its first " UINT64_FORMAT " bytes are loaded already",
							   load->file_name, load->known_bytes));
	known_files_end(load->known, end);
	load_count(load, counts, bytes_span(&records->notes));
	records->notes.size = 0;

	/* What follows the damage in an archive. */
	while (upload_read(&load->upload).size > 0)
		;
}
