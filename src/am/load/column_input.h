/*
 * column_input.h - turns one value's text into what its column stores.
 */
#pragma once

#include "postgres.h"

#include "fmgr.h"

#include "am/load/columns.h"
#include "am/load/records.h"
#include "core/column/value.h"

typedef enum Shortcut
{
	SHORTCUT_NONE,
	SHORTCUT_TEXT,
	SHORTCUT_INTEGER,
	SHORTCUT_DATETIME,
	SHORTCUT_TIMESTAMP,
	SHORTCUT_TIMESTAMPTZ,
} Shortcut;

/* A domain is read as its base type; INSERT then checks it. */
typedef struct ColumnInput
{
	const LoadColumn *column;
	Field *slot; /* in the row */
	Shortcut shortcut;
	Oid type;
	int32 typmod;
	bool is_json;
	bool is_string;
	bool is_plain;
	Oid parameter;
	FmgrInfo function;
} ColumnInput;

void column_input_init(ColumnInput *input, const LoadColumn *column, Field *slot);

/* What all columns of a row share. Faults and counts go to its records. */
typedef struct ValueReader ValueReader;

ValueReader *value_reader_create(FileRecords *records);

/* May free the values of earlier rows. */
void value_reader_begin_row(ValueReader *reader);

/* These fill the slot. The first gives what COPY would, and knows more spellings of times. */
bool read_declared_value(ValueReader *reader, ColumnInput *input, ByteSpan text);
RecordStatus read_named_value(ValueReader *reader, ColumnInput *input, const NamedValue *value,
							  TimeHint hint);

/* Of a field that is not null; a copy in the current memory context. */
Datum field_datum(Form_pg_attribute attribute, Field field);

/* Appends the value as JSON that jsonb takes. */
void append_json_value(ByteBuffer *json, const NamedValue *value, Repairs *repairs);
