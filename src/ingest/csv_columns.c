/*
 * csv_columns.c - fits a CSV file to the columns that a table was declared with.
 */
#include <strings.h>

#include "ingest/detector.h"

#define MAX_SHOWN_NAME 64
#define NO_COLUMN UINT16_MAX

/* How well a separator explains the sample. Earlier members weigh more. */
typedef struct Fit
{
	uint32_t named_fields;    /* in the header */
	uint32_t fitting_records; /* with a field per column */
	uint32_t quoted_fields;
	uint32_t most_separators; /* in one record */
} Fit;

/* An exact match wins over one in another letter case. */
static uint16_t
column_named(const LayoutRequest *request, ByteSpan name)
{
	uint16_t found = NO_COLUMN;

	for (uint32_t i = 0; i < request->column_count; i++)
	{
		const char *candidate = request->column_names[i];

		if (strlen(candidate) != name.size ||
			strncasecmp(candidate, (const char *) name.data, name.size) != 0)
			continue;
		if (memcmp(candidate, name.data, name.size) == 0)
			return i;
		found = i;
	}
	return found;
}

/* The fields of the current record that name a column, if most do; else 0. */
static uint32_t
count_named_fields(const Detector *detector)
{
	const Record *record = &detector->record;
	uint32_t named = 0;

	if (record->field_count > RECORD_MAX_FIELDS)
		return 0;
	for (uint32_t i = 0; i < record->field_count; i++)
		named += column_named(detector->request, trimmed(&record->fields[i])) != NO_COLUMN;
	return named * 2 > record->field_count ? named : 0;
}

typedef struct Header
{
	uint32_t named_fields; /* 0 if there is no header */
	uint32_t title_lines;
	uint32_t lines_above;
} Header;

/* Leaves the scanner after the header that it finds. */
static Header
find_named_header(Detector *detector, uint8_t separator)
{
	Header header = {0};

	begin_scan(detector, separator);
	while (detector->request->header != HEADER_ABSENT && header.title_lines <= MAX_TITLE_LINES &&
		   csv_next(&detector->scanner, &detector->record) == SCAN_RECORD)
	{
		if (!record_is_empty(&detector->record))
		{
			uint32_t named = count_named_fields(detector);

			/* Below other lines, one word that happens to name a column is no header. */
			if (named > (header.title_lines > 0 ? 1 : 0))
			{
				header.named_fields = named;
				break;
			}
			if (!could_be_title(&detector->record))
				break;
			header.title_lines += detector->record.line_count;
		}
		header.lines_above += detector->record.line_count + csv_skip_blank_run(&detector->scanner);
	}
	return header.named_fields > 0 ? header : (Header){0};
}

static Fit
measure_fit(Detector *detector, uint8_t separator)
{
	const Record *record = &detector->record;
	Fit fit = {.named_fields = find_named_header(detector, separator).named_fields};

	begin_scan(detector, separator);
	for (int i = 0;
		 i < SAMPLE_RECORDS && csv_next(&detector->scanner, &detector->record) == SCAN_RECORD; i++)
	{
		if (record->field_count - 1 > fit.most_separators)
			fit.most_separators = record->field_count - 1;
		if (record->field_count != detector->request->column_count)
			continue;
		fit.fitting_records++;
		for (uint32_t field = 0; field < record->field_count; field++)
			fit.quoted_fields += record->fields[field].is_quoted;
	}
	return fit;
}

static int64_t
compare_fits(Fit a, Fit b)
{
	if (a.named_fields != b.named_fields)
		return (int64_t) a.named_fields - b.named_fields;
	if (a.fitting_records != b.fitting_records)
		return (int64_t) a.fitting_records - b.fitting_records;
	if (a.quoted_fields != b.quoted_fields)
		return (int64_t) a.quoted_fields - b.quoted_fields;
	return a.fitting_records > 0 ? 0 : (int64_t) a.most_separators - b.most_separators;
}

bool
csv_find_separator(Detector *detector)
{
	const InputFormat *best = &input_formats[0];
	const InputFormat *rival = NULL;
	Fit best_fit = measure_fit(detector, best->separator);

	/* One column needs no separator, and a header of one name shows none. */
	bool is_open = detector->request->column_count > 1 && best_fit.named_fields != 1;

	for (size_t i = 1; is_open && i < SEPARATOR_COUNT; i++)
	{
		Fit fit = measure_fit(detector, input_formats[i].separator);
		int64_t order = compare_fits(fit, best_fit);

		if (order > 0)
		{
			best = &input_formats[i];
			best_fit = fit;
			rival = NULL;
		}
		else if (order == 0 && fit.fitting_records > 0)
			rival = &input_formats[i];
	}
	detector->layout->dialect.separator = best->separator;
	if (rival != NULL)
		return detector_fail(detector, "Choose one with --format.",
							 "the file reads equally well as %s and as %s", best->name,
							 rival->name);
	return true;
}

static bool
map_header(Detector *detector)
{
	const Record *header = &detector->record;
	FileLayout *layout = detector->layout;
	const RecordField *unknown = NULL;
	bool is_in_order = header->field_count == detector->request->column_count;
	uint16_t columns[RECORD_MAX_FIELDS];
	bool is_taken[RECORD_MAX_FIELDS] = {false};

	if (header->field_count > RECORD_MAX_FIELDS)
		return detector_fail(detector, NULL, "the header has more than %d fields",
							 RECORD_MAX_FIELDS);

	for (uint32_t i = 0; i < header->field_count; i++)
	{
		uint16_t column = columns[i] = column_named(detector->request, trimmed(&header->fields[i]));

		if (column == NO_COLUMN)
		{
			unknown = unknown != NULL ? unknown : &header->fields[i];
			continue;
		}
		if (is_taken[column])
			return detector_fail(detector, NULL, "the header names column \"%s\" twice",
								 detector->request->column_names[column]);
		is_taken[column] = true;
		is_in_order &= column == i;
	}

	/* Other names are fine as long as nothing speaks against going by position. */
	if (is_in_order)
		return true;
	if (unknown != NULL)
		return detector_fail(
			detector, "Add the column to the table. If this line is data, say --no-header.",
			"the header names \"%.*s\", which is not a column of the table",
			(int) (unknown->size < MAX_SHOWN_NAME ? unknown->size : MAX_SHOWN_NAME), unknown->data);
	layout->field_count = header->field_count;
	memcpy(layout->columns, columns, header->field_count * sizeof(columns[0]));
	return true;
}

bool
csv_map_to_columns(Detector *detector)
{
	FileLayout *layout = detector->layout;
	Header header = find_named_header(detector, layout->dialect.separator);

	layout->field_count = detector->request->column_count;
	for (uint32_t i = 0; i < layout->field_count; i++)
		layout->columns[i] = i;
	if (header.named_fields == 0)
	{
		ScanStatus status;

		if (detector->request->header != HEADER_PRESENT)
			return true;
		begin_scan(detector, layout->dialect.separator);
		while ((status = csv_next(&detector->scanner, &detector->record)) == SCAN_RECORD &&
			   record_is_empty(&detector->record))
			header.lines_above++;

		/* The reader will meet a wrong quote again, and explain it. */
		if (status != SCAN_RECORD)
			return status != SCAN_END || detector->is_final ||
				   detector_fail(detector, NULL, "the header does not end within %zu kB",
								 detector->sample.size >> 10);
	}
	layout->first_line += header.lines_above;

	/* Only a header can show this: in data, the extra field may come from a stray separator. */
	Record *record = &detector->record;

	layout->has_trailing_separator = header.named_fields == record->field_count - 1 &&
									 header.named_fields > 0 &&
									 record_drop_trailing_separator(record);
	if (!map_header(detector))
		return false;
	layout->has_header = true;
	layout->title_lines = header.title_lines;
	layout->first_line += detector->record.line_count;
	layout->data_offset += detector->scanner.position;
	return true;
}

bool
csv_fits_columns(Detector *detector, bool *has_header)
{
	uint32_t records = 0;
	bool fits = false;

	*has_header = false;
	for (begin_scan(detector, ','); records < SAMPLE_RECORDS &&
									csv_next(&detector->scanner, &detector->record) == SCAN_RECORD;)
		records++;
	for (size_t i = 0; i < SEPARATOR_COUNT; i++)
	{
		Fit fit = measure_fit(detector, input_formats[i].separator);

		*has_header |= fit.named_fields > 0;
		fits |= fit.fitting_records * 2 > records;
	}
	return fits || *has_header;
}
