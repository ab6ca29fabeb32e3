#include "ingest/file_layout.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "core/text/scanner.h"
#include "ingest/detector.h"
#include "ingest/json.h"
#include "ingest/logfmt.h"

#define BINARY_SAMPLE_SIZE 4096

const InputFormat input_formats[] = {{"csv", RECORDS_CSV, ','},    {"tsv", RECORDS_CSV, '\t'},
									 {"scsv", RECORDS_CSV, ';'},   {"psv", RECORDS_CSV, '|'},
									 {"json", RECORDS_JSON_LINES}, {"logfmt", RECORDS_LOGFMT},
									 {"text", RECORDS_TEXT},       {0}};

const InputFormat *
input_format_named(const char *name)
{
	for (const InputFormat *format = input_formats; format->name != NULL; format++)
		if (strcmp(format->name, name) == 0)
			return format;
	return NULL;
}

static const InputFormat *
format_with_separator(uint8_t separator)
{
	for (size_t i = 0; i < SEPARATOR_COUNT; i++)
		if (input_formats[i].separator == separator)
			return &input_formats[i];
	return NULL;
}

const char *
file_layout_name(const FileLayout *layout)
{
	static const char *const text_names[] = {"text", "syslog", "access log", "PostgreSQL log"};

	if (layout->kind == RECORDS_CSV)
		return format_with_separator(layout->dialect.separator)->name;
	if (layout->kind == RECORDS_TEXT)
		return text_names[layout->style.kind];
	return layout->kind == RECORDS_LOGFMT ? "logfmt" : "json";
}

bool
detector_fail(Detector *detector, const char *hint, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(detector->failure->message, sizeof(detector->failure->message), format, arguments);
	va_end(arguments);
	detector->failure->hint = hint;
	return false;
}

/* Excel's "sep=;" on a line of its own. */
static bool
read_separator_line(Detector *detector)
{
	ByteSpan text = text_from_data_offset(detector);

	if (text.size < 6 || !span_has_prefix(text, span_of_string("sep=")) ||
		format_with_separator(text.data[4]) == NULL ||
		(text.data[5] != '\r' && text.data[5] != '\n'))
		return false;
	detector->layout->dialect.separator = text.data[4];
	detector->layout->data_offset +=
		text.size > 6 && text.data[5] == '\r' && text.data[6] == '\n' ? 7 : 6;
	detector->layout->first_line++;
	return true;
}

/* Old Macs end lines in CR, though a quoted field may still hold an LF. */
static uint8_t
detect_terminator(ByteSpan text)
{
	bool in_quotes = false;
	bool saw_carriage_return = false;

	for (size_t at = 0; at < text.size; at++)
	{
		in_quotes ^= text.data[at] == '"';
		if (!in_quotes && text.data[at] == '\n')
			return '\n';
		saw_carriage_return |= !in_quotes && text.data[at] == '\r';
	}
	return saw_carriage_return ? '\r' : '\n';
}

/* A run of NUL counts once, since a text log may have holes. */
static bool
looks_binary(ByteSpan text)
{
	size_t odd = 0;
	size_t all = 0;

	for (size_t at = 0; at < text.size && all < BINARY_SAMPLE_SIZE; at++)
	{
		uint8_t byte = text.data[at];

		if (byte == 0 && at > 0 && text.data[at - 1] == 0)
			continue;
		odd += byte < '\a' || (byte > '\r' && byte < '\x1b');
		all++;
	}
	return odd >= 4 && odd * 20 > all;
}

static bool
starts_json_object(Scanner text)
{
	if (!scan_byte(&text, '{'))
		return false;
	scan_spaces(&text);
	return scan_peek(&text) == '"' || scan_peek(&text) == '}';
}

static bool
starts_json_array(ByteSpan sample)
{
	Scanner text = scanner_of_trimmed(sample);

	if (!scan_byte(&text, '['))
		return false;
	scan_spaces(&text);
	return starts_json_object(text) || (scan_byte(&text, ']') && scan_done(&text));
}

static bool
is_json_line(ByteSpan line)
{
	return starts_json_object(scanner_of_trimmed(line));
}

/* At least half of them. */
static bool
most_lines(const Detector *detector, bool (*fit)(ByteSpan))
{
	ByteSpan text = text_from_data_offset(detector);
	int fitting = 0;
	int lines = 0;

	for (int i = 0; i < SAMPLE_RECORDS && text.size > 0; i++)
	{
		ByteSpan line = text_take_line(&text, detector->layout->dialect.terminator);

		lines += line.size > 0;
		fitting += fit(line);
	}
	return fitting > 0 && fitting * 2 >= lines;
}

/* Going by lines is faster, and keeps a torn record from swallowing those after it. */
static RecordKind
kind_of_json(const Detector *detector)
{
	ByteSpan text = text_from_data_offset(detector);
	ByteSpan rest = span_trimmed(text);
	ByteSpan first = text_take_line(&rest, detector->layout->dialect.terminator);

	if (starts_json_array(text))
		return RECORDS_JSON_VALUES;
	if (json_is_nested(span_trimmed(first)))
		return RECORDS_JSON_LINES;
	return most_lines(detector, is_json_line) && memmem(first.data, first.size, "}{", 2) == NULL
			   ? RECORDS_JSON_LINES
			   : RECORDS_JSON_VALUES;
}

static bool
has_column(const LayoutRequest *request, const char *name)
{
	for (uint32_t i = 0; i < request->column_count; i++)
		if (strcasecmp(request->column_names[i], name) == 0)
			return true;
	return false;
}

static bool
is_named_as_csv(const char *name)
{
	return name != NULL && (strcasestr(name, ".csv") != NULL || strcasestr(name, ".tsv") != NULL);
}

/* May set the separator and the style. */
static RecordKind
detect_kind(Detector *detector)
{
	const LayoutRequest *request = detector->request;
	FileLayout *layout = detector->layout;
	ByteSpan text = text_from_data_offset(detector);
	bool has_header = request->header == HEADER_PRESENT;
	bool fits_columns = false;

	if (is_json_line(text) || starts_json_array(text) || most_lines(detector, is_json_line))
		return RECORDS_JSON_LINES;
	if (has_header || is_named_as_csv(request->file_name))
		return RECORDS_CSV;
	if (!request->can_add_columns)
		fits_columns = csv_fits_columns(detector, &has_header);
	if (has_header)
		return RECORDS_CSV;
	if (most_lines(detector, logfmt_fits) && !(fits_columns && request->column_count == 1))
		return RECORDS_LOGFMT;

	/* Lines for a table of one column are its values, commas and all. */
	if (!request->can_add_columns && request->column_count == 1 &&
		memchr(text.data, '\t', text.size) == NULL)
		layout->dialect.separator = '\t';
	if (!request->can_add_columns && !has_column(request, "Message"))
		return RECORDS_CSV;

	TextStyle style = text_log_detect(text, layout->dialect.terminator, &layout->times);

	if (text_log_has_free_times(text, layout->dialect.terminator, style, &layout->times))
		return RECORDS_TEXT;
	if (request->can_add_columns)
		return csv_guess_separator(detector) ? RECORDS_CSV : RECORDS_TEXT;
	return RECORDS_CSV;
}

static bool
detect_csv(Detector *detector)
{
	FileLayout *layout = detector->layout;

	if (!detector->request->can_add_columns)
		return (layout->dialect.separator != 0 || csv_find_separator(detector)) &&
			   csv_map_to_columns(detector);
	if (layout->dialect.separator == 0)
		csv_guess_separator(detector);
	return csv_read_names(detector);
}

bool
file_layout_detect(FileLayout *layout, const LayoutRequest *request, ByteSpan sample, bool is_final,
				   LayoutFailure *failure)
{
	Detector detector = {request, sample, is_final, layout, failure};

	memset(layout, 0, offsetof(FileLayout, columns));
	layout->first_line = 1;
	layout->times = request->times;
	snprintf(layout->time_key, sizeof(layout->time_key), "%s",
			 request->time_key != NULL ? request->time_key : "");
	if (request->format == NULL && looks_binary(sample))
		return detector_fail(&detector,
							 "If it is UTF-16, say --encoding UTF-16LE. To load it as it is, say "
							 "--format text.",
							 "the file is not text");
	layout->data_offset = sample.size - span_without_utf8_mark(sample).size;
	layout->dialect.terminator = detect_terminator(sample);
	layout->times.order = log_time_find_order(sample);

	const InputFormat *format = request->format;
	bool names_separator =
		(format == NULL || format->kind == RECORDS_CSV) && read_separator_line(&detector);

	if (format != NULL)
	{
		layout->kind = format->kind;
		layout->dialect.separator = format->separator;
	}
	else if (!names_separator)
		layout->kind = detect_kind(&detector);

	layout->has_named_fields = layout->kind != RECORDS_CSV || request->can_add_columns;
	if (layout->kind == RECORDS_JSON_LINES)
		layout->kind = kind_of_json(&detector);
	if (layout->kind == RECORDS_TEXT)
		layout->style = text_log_detect(text_from_data_offset(&detector),
										layout->dialect.terminator, &layout->times);
	return layout->kind != RECORDS_CSV || detect_csv(&detector);
}
