/*
 * records.h - a file's records, checked and taken apart.
 */
#pragma once

#include "postgres.h"

#include "am/load/report.h"
#include "ingest/reader.h"
#include "ingest/split.h"

typedef struct FileRecords
{
	RecordReader *reader;
	const char *file_name;
	const FileLayout *layout;
	NamedValues values; /* of the current record, if the layout has named fields */

	bool allows_rejects;
	Fault fault;
	Counts counts;
	ByteBuffer notes;

	ByteSpan file_name_text;
	ByteBuffer unescaped;
	MemoryContextCallback cleanup;
} FileRecords;

typedef enum RecordStatus
{
	RECORD_READY,
	RECORD_NONE,
	RECORD_BAD,    /* see the fault */
	RECORD_MISFIT, /* the table needs a new or a wider column */
	RECORD_DETOUR, /* its partition takes rows only through INSERT */
} RecordStatus;

/* They last as long as the current memory context. */
FileRecords *records_create(void);

/* Comes after opening the reader. The arguments must outlive the reading. */
void records_begin(FileRecords *records, const char *file_name, const FileLayout *layout);

/* The next record that is not empty: with the layout's fields, unescaped, in valid UTF-8. */
RecordStatus records_next(FileRecords *records);

/* Notes the current record, with the fault, as a reject. False if rejects are not allowed. */
bool records_reject(FileRecords *records);

/* The same after the reader's failure, which becomes the fault. True if reading can go on. */
bool records_recover(FileRecords *records);

/* Comes after the last record of a file that the reader has opened itself. */
FileEnd records_end_file(FileRecords *records, uint32 file_number);

/* Returns the counts since the last call. */
Counts records_take_counts(FileRecords *records);

void records_raise(FileRecords *records);
