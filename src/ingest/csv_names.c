/*
 * csv_names.c - finds the separator and the column names of CSV that no table explains.
 */
#include <stdio.h>

#include "core/text/scanner.h"
#include "ingest/detector.h"
#include "ingest/inference.h"

#define MAX_NAME_SIZE 64
#define MAX_NAME_SPACES 4

/* The fields in which to look for values that give a header away. */
#define COMPARED_FIELDS 64

/* PostgreSQL's csvlog has no header. Version 13 added the 24th field, and 14 the last two. */
static const char *const csvlog_names[] = {"log_time",
										   "user_name",
										   "database_name",
										   "process_id",
										   "connection_from",
										   "session_id",
										   "session_line_num",
										   "command_tag",
										   "session_start_time",
										   "virtual_transaction_id",
										   "transaction_id",
										   "error_severity",
										   "sql_state_code",
										   "message",
										   "detail",
										   "hint",
										   "internal_query",
										   "internal_query_pos",
										   "context",
										   "query",
										   "query_pos",
										   "location",
										   "application_name",
										   "backend_type",
										   "leader_pid",
										   "query_id"};

#define CSVLOG_SQL_STATE 12

/* What the sample looks like with one separator. */
typedef struct Table
{
	uint32_t field_count; /* in the first record below any title */
	uint32_t records;     /* below that one */
	uint32_t fitting_records;
	uint32_t title_lines;
	uint32_t lines_above;
	size_t first_offset;
	bool has_header;
	bool reads_as_prose; /* a space follows each separator */
	bool has_typed_value;
	bool has_quotes;
	bool has_decimal_comma; /* in a number where it cannot set off thousands */
} Table;

static bool
is_typed(const Detector *detector, const RecordField *field)
{
	NamedValue value = {.text = trimmed(field), .notation = NOTATION_BARE};
	TypedValue typed;

	return value.text.size > 0 && value_fits(&value, TYPE_BIT(INFERRED_TEXT) - 1, TIME_HINT_NONE,
											 &detector->layout->times, &typed) != 0;
}

static bool
could_be_name(const Detector *detector, const RecordField *field)
{
	ByteSpan name = trimmed(field);

	return !is_typed(detector, field) && memchr(name.data, '\n', name.size) == NULL &&
		   (name.size < 5 || !ascii_is_digit(name.data[0]) || !ascii_is_digit(name.data[1]));
}

static bool
next_record(Detector *detector)
{
	return csv_next(&detector->scanner, &detector->record) == SCAN_RECORD;
}

/* Leaves the first record of the table current. A title has one field where the table has more. */
static bool
find_first_record(Detector *detector, uint8_t separator, Table *table)
{
	const Record *record = &detector->record;

	for (int may_skip = detector->request->header != HEADER_ABSENT; may_skip >= 0; may_skip--)
	{
		*table = (Table){0};
		begin_scan(detector, separator);
		while (table->title_lines <= MAX_TITLE_LINES && next_record(detector))
		{
			bool is_empty = record_is_empty(record);

			if (!is_empty && !(may_skip && could_be_title(record)))
			{
				bool is_all_names = record->field_count <= RECORD_MAX_FIELDS;

				for (uint32_t i = 0; is_all_names && i < record->field_count; i++)
					is_all_names = could_be_name(detector, &record->fields[i]);
				table->has_header = is_all_names;
				if (is_all_names || table->title_lines == 0)
					return true;
				break;
			}
			table->title_lines += is_empty ? 0 : record->line_count;
			table->lines_above += record->line_count + csv_skip_blank_run(&detector->scanner);
			table->first_offset = detector->scanner.position;
		}
	}
	return false;
}

static Table
measure_table(Detector *detector, uint8_t separator)
{
	const Record *record = &detector->record;
	ByteSpan names[COMPARED_FIELDS];
	bool has_short_names = true;
	bool has_name_as_value = false;
	Table table;

	if (!find_first_record(detector, separator, &table))
		return (Table){0};
	table.field_count = record->field_count;
	table.reads_as_prose = separator != '\t';

	uint32_t compared = table.field_count < COMPARED_FIELDS ? table.field_count : COMPARED_FIELDS;

	for (uint32_t i = 0; i < compared; i++)
	{
		const RecordField *field = &record->fields[i];

		names[i] = trimmed(field);
		has_short_names &=
			names[i].size <= MAX_NAME_SIZE && count_byte(names[i], ' ') <= MAX_NAME_SPACES;
		table.has_quotes |= field->is_quoted;
		table.reads_as_prose &= i == 0 || (field->size > 0 && field->data[0] == ' ');
	}
	while (table.records < SAMPLE_RECORDS && next_record(detector))
	{
		if (record_is_empty(record))
			continue;
		table.records++;
		if (record->field_count != table.field_count)
			continue;
		table.fitting_records++;

		uint32_t equal = 0;

		for (uint32_t i = 0; i < compared; i++)
		{
			table.has_typed_value = table.has_typed_value || is_typed(detector, &record->fields[i]);

			size_t places = decimal_comma_places(trimmed(&record->fields[i]));

			table.has_decimal_comma |= separator == ';' && places > 0 && places != 3;
			equal += names[i].size > 0 && span_equals(names[i], trimmed(&record->fields[i]));
		}
		has_name_as_value |= equal > 0 && equal < compared;
	}
	table.has_header &=
		table.has_typed_value || table.title_lines > 0 || (has_short_names && !has_name_as_value);
	if (detector->request->header != HEADER_DETECT)
		table.has_header = detector->request->header == HEADER_PRESENT;
	return table;
}

/* Text with a comma or a bar in every line is still no table. */
static bool
is_convincing(const Table *table, uint8_t separator)
{
	if (table->field_count < 2 || table->fitting_records * 2 < table->records)
		return false;
	if (table->has_header)
		return table->title_lines > 0 || table->reads_as_prose
				   ? table->has_typed_value || (table->records > 1 && !table->reads_as_prose &&
												table->fitting_records == table->records)
				   : true;
	return table->fitting_records == table->records && separator != '|' &&
		   (table->has_quotes || (!table->reads_as_prose && table->field_count > 2));
}

bool
csv_guess_separator(Detector *detector)
{
	uint64_t best_score = 0;
	bool is_sure = false;

	detector->layout->dialect.separator = input_formats[0].separator;
	for (size_t i = 0; i < SEPARATOR_COUNT; i++)
	{
		uint8_t separator = input_formats[i].separator;
		Table table = measure_table(detector, separator);
		bool convinces = is_convincing(&table, separator);
		uint64_t score = (uint64_t) convinces << 50 |
						 (uint64_t) (convinces && table.has_header) << 49 |
						 (uint64_t) table.fitting_records << 32 | table.field_count;

		if (table.field_count > 1 && score > best_score)
		{
			best_score = score;
			is_sure = convinces;
			detector->layout->dialect.separator = separator;
		}
	}
	return is_sure;
}

static bool
add_name(FileLayout *layout, const RecordField *field, uint32_t number)
{
	char numbered[24];
	ByteSpan name = field != NULL ? trimmed(field) : span_of(NULL, 0);

	if (name.size == 0)
		name = span_of(numbered, snprintf(numbered, sizeof(numbered), "Column%u", number + 1));
	if (layout->names_size + name.size * SPELLED_BYTE_SIZE >= HEADER_MAX_SIZE)
		return false;

	uint8_t *start = (uint8_t *) layout->names + layout->names_size;
	uint8_t *out = start;

	for (size_t at = 0, valid_until = 0; at < name.size; at++)
	{
		if (at >= valid_until)
			valid_until = at + storable_prefix_size(span_of(name.data + at, name.size - at));
		if (at == valid_until)
			out = spell_byte(out, name.data[at]);
		else
			*out++ = name.data[at];
		at += name.data[at] == '"' && field != NULL && field->has_escapes;
	}
	*out++ = '\0';
	layout->names_size += out - start;
	return true;
}

static bool
is_csvlog(const Detector *detector)
{
	const Record *record = &detector->record;
	LogTime time;

	return (record->field_count == 23 || record->field_count == 24 || record->field_count == 26) &&
		   record->fields[CSVLOG_SQL_STATE].size == strlen("00000") &&
		   log_time_read(trimmed(&record->fields[0]), &detector->layout->times, &time) &&
		   log_time_read(trimmed(&record->fields[8]), &detector->layout->times, &time);
}

bool
csv_read_names(Detector *detector)
{
	const LayoutRequest *request = detector->request;
	FileLayout *layout = detector->layout;
	Record *record = &detector->record;
	Table table = measure_table(detector, layout->dialect.separator);

	/* There is no record, or a wrong one that the reader will meet again. */
	if (table.field_count == 0)
	{
		layout->field_count = 1;
		begin_scan(detector, layout->dialect.separator);
		if (!detector->is_final && csv_next(&detector->scanner, record) == SCAN_END)
			return detector_fail(detector, NULL, "the first record does not end within %zu kB",
								 detector->sample.size >> 10);
		return add_name(layout, NULL, 0);
	}
	if (table.field_count > RECORD_MAX_FIELDS)
		return detector_fail(detector, NULL, "a record has more than %d fields", RECORD_MAX_FIELDS);

	layout->has_header = table.has_header;
	layout->has_spaced_fields = table.has_header && table.reads_as_prose;
	layout->has_decimal_commas = table.has_decimal_comma;
	layout->title_lines = table.title_lines;
	layout->first_line += table.lines_above;
	layout->data_offset += table.first_offset;
	begin_scan(detector, layout->dialect.separator);
	next_record(detector);
	if (table.has_header)
	{
		layout->has_trailing_separator = record_drop_trailing_separator(record);
		layout->first_line += record->line_count;
		layout->data_offset += detector->scanner.position;
	}
	layout->field_count = record->field_count;

	const char *const *known_names = is_csvlog(detector) ? csvlog_names
									 : layout->field_count == request->column_count
										 ? request->column_names
										 : NULL;

	for (uint32_t i = 0; i < layout->field_count; i++)
	{
		const RecordField *name = table.has_header ? &record->fields[i] : NULL;
		RecordField column;

		if (name == NULL && known_names != NULL)
		{
			column = (RecordField){(const uint8_t *) known_names[i], strlen(known_names[i])};
			name = &column;
		}
		if (!add_name(layout, name, i))
			return detector_fail(detector, NULL, "the header is longer than %d kB",
								 HEADER_MAX_SIZE >> 10);
	}
	return true;
}
