/*
 * csv.h - finds the records and fields of CSV text, without changing or copying it.
 *
 * A field that starts with a quote runs to the closing quote and may hold separators, line ends and
 * doubled quotes. Elsewhere a quote is an ordinary character, as a backslash is everywhere.
 */
#pragma once

#include "ingest/record.h"

typedef struct CsvDialect
{
	uint8_t separator;
	uint8_t terminator; /* LF, which takes a CR before it along, or CR */
} CsvDialect;

/* The bytes indexed at a time. */
#define CSV_INDEX_SPAN 4096

typedef struct CsvScanner
{
	size_t position; /* where the next record starts */

	CsvDialect dialect;
	ByteSpan text;
	bool is_final;
	size_t indexed;
	size_t ascii_from; /* from here to `indexed` all bytes are ASCII */
	uint32_t next_mark;
	uint32_t mark_count;
	uint32_t marks[CSV_INDEX_SPAN + 8]; /* offsets of separators, quotes and terminators */
} CsvScanner;

/* `text` starts a record and is under 4 GB. `is_final` says that the file ends with it. */
void csv_begin(CsvScanner *scanner, CsvDialect dialect, ByteSpan text, bool is_final);

/* After any status but SCAN_RECORD only `position` means something, until the next csv_begin. */
ScanStatus csv_next(CsvScanner *scanner, Record *record);

/* Between records. Passes over a long run of blank lines at once, and returns how many it has. */
uint32_t csv_skip_blank_run(CsvScanner *scanner);

/* Points the fields that have escapes at their values, which replace the content of `scratch`. */
void csv_unescape(Record *record, ByteBuffer *scratch);
