/*
 * converter.h - turns records into a table's rows.
 */
#pragma once

#include "postgres.h"

#include "am/load/column_input.h"

typedef struct Converter
{
	Field *row; /* a field per attribute, valid as long as the record */
	ColumnSet columns;
	ColumnInput *inputs; /* by column */

	FileRecords *records;
	ValueReader *reader;
	KeyMap *keys; /* NULL until a file has named fields */
	ByteBuffer overflow;
	int attribute_count;
	bool checks_not_null;
	MemoryContext context;
} Converter;

/* In the current memory context. The descriptor must outlive it. */
Converter *converter_create(TupleDesc descriptor, FileRecords *records, bool checks_not_null);

/* Comes before each file's rows. */
void converter_begin_file(Converter *converter);

/* Makes the file's next row, passing over rejects. */
RecordStatus converter_next(Converter *converter);

/* Adds a row that the table has taken to the counts of the records. */
void converter_count_row(Converter *converter, const Field *row);

/* Whether a value without a column can be left out. */
static inline bool
value_is_dispensable(const ColumnSet *columns, const NamedValue *value)
{
	return value->is_derived && !columns->is_made_by_load;
}
