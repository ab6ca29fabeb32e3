#include "ingest/lines.h"

#include "core/text/scanner.h"

#define INCOMPLETE 0

void
lines_begin(LineScanner *scanner, const FileLayout *layout, ByteSpan text, TextEnd end)
{
	*scanner = (LineScanner){
		.open_arrays = scanner->open_arrays, .layout = layout, .text = text, .end = end};
}

/* With its end; INCOMPLETE if it may go on. */
static size_t
line_size(const LineScanner *scanner, ByteSpan text)
{
	const uint8_t *end = memchr(text.data, scanner->layout->dialect.terminator, text.size);

	if (end != NULL)
		return end + 1 - text.data;
	return scanner->end == TEXT_ENDS ? text.size : INCOMPLETE;
}

static size_t
text_record_size(LineScanner *scanner, ByteSpan text, uint32_t *lines)
{
	const FileLayout *layout = scanner->layout;
	size_t size = line_size(scanner, text);
	bool has_time = scanner->knows_next_has_time;

	scanner->knows_next_has_time = false;
	if (size == INCOMPLETE || layout->style.kind == TEXT_ACCESS || text.data[0] == '\n' ||
		text.data[0] == '\r')
		return size;
	has_time =
		has_time || text_log_has_time(span_of(text.data, size), layout->style, &layout->times);
	for (; *lines < RECORD_MAX_LINES; ++*lines)
	{
		ByteSpan next = span_of(text.data + size, text.size - size);

		size_t next_size = next.size > 0 ? line_size(scanner, next) : INCOMPLETE;

		/* The head of a line tells whose it is, so a long one need not be here whole. */
		if (next_size != INCOMPLETE)
			next.size = next_size;
		else if (scanner->end != TEXT_GOES_ON)
			return size;
		else if (next.size < TEXT_LOG_HEAD_SIZE)
			return INCOMPLETE;
		if (next.data[0] == 0)
			break;
		if (text_log_has_time(next, layout->style, &layout->times))
		{
			scanner->knows_next_has_time = true;
			break;
		}
		if (!has_time && next.data[0] != ' ' && next.data[0] != '\t')
			break;
		if (next_size == INCOMPLETE)
			return INCOMPLETE;
		size += next.size;
	}
	return size;
}

static bool
is_between_json_records(uint8_t byte)
{
	return byte == ',' || byte == '[' || byte == ']' || ascii_is_space(byte);
}

/* An object runs to its closing brace. Anything else is a bad record that ends with its line. */
static size_t
json_record_size(LineScanner *scanner, ByteSpan text)
{
	bool in_string = false;
	size_t depth = 0;

	if (text.data[0] != '{')
		return line_size(scanner, text);
	for (size_t at = 0; at < text.size; at++)
	{
		uint8_t byte = text.data[at];

		if (byte == '"')
			in_string = !in_string;
		else if (in_string)
			at += byte == '\\';
		else if (byte == '{')
			depth++;
		else if (byte == '}' && --depth == 0)
			return at + 1;
	}
	return scanner->end == TEXT_ENDS ? text.size : INCOMPLETE;
}

static size_t
filler_size(LineScanner *scanner, ByteSpan text)
{
	size_t size = 0;

	/* A crash, or a rotation by copy and truncate, leaves a run of NUL. */
	while (size < text.size && text.data[size] == 0)
		size++;
	if (size > 0 || scanner->layout->kind != RECORDS_JSON_VALUES)
		return size;
	for (; size < text.size && is_between_json_records(text.data[size]); size++)
		scanner->open_arrays += (text.data[size] == '[') - (text.data[size] == ']');
	return size;
}

/* Without the last line's end, and any blank lines after it. */
static size_t
content_size(ByteSpan text)
{
	size_t size = text.size;

	for (size_t at = text.size; at > 0; at--)
	{
		if (!ascii_is_space(text.data[at - 1]))
			return size;
		if (text.data[at - 1] == '\n' || text.data[at - 1] == '\r')
			size = at - 1;
	}
	return 0;
}

ScanStatus
lines_next(LineScanner *scanner, Record *record)
{
	const FileLayout *layout = scanner->layout;
	ByteSpan text =
		span_of(scanner->text.data + scanner->position, scanner->text.size - scanner->position);

	if (text.size == 0)
		return SCAN_END;

	size_t size = filler_size(scanner, text);

	record->is_filler = size > 0;
	record->line_count = 1;
	if (!record->is_filler)
	{
		if (layout->kind == RECORDS_JSON_VALUES)
			size = json_record_size(scanner, text);
		else if (layout->kind == RECORDS_TEXT)
			size = text_record_size(scanner, text, &record->line_count);
		else
			size = line_size(scanner, text);
	}
	if (size == INCOMPLETE)
		return SCAN_END;
	if (record->is_filler || layout->kind == RECORDS_JSON_VALUES)
		record->line_count = count_byte(span_of(text.data, size), layout->dialect.terminator);
	else
		record->line_count -= text.data[size - 1] != layout->dialect.terminator;

	record->text = span_of(text.data, size);
	record->fields[0] = (RecordField){.data = text.data,
									  .size = record->is_filler ? 0 : content_size(record->text)};
	record->field_count = 1;
	record->is_ascii = record->has_escapes = false;
	scanner->position += size;
	return SCAN_RECORD;
}
