/*
 * progress.h - how a load is going, and how it went.
 */
#pragma once

#include <libpq-fe.h>

#include "cli/kql/load/paths.h"
#include "cli/kql/options.h"

/* The numbers in the row of logs_am.load. */
typedef enum Total
{
	STORED_ROWS,
	EMPTY_ROWS,
	REJECTED_ROWS,
	HEADERS,
	KNOWN_FILES,
	TEXT_BYTES,
	STORED_BYTES,
	REPAIRED_BYTES,
	PADDING_BYTES,
	COLOUR_CODES,
	ZONELESS_TIMES,
	WORKERS,
	TOTAL_COUNT,
} Total;

typedef struct Progress
{
	const FileList *files;
	const LoadOptions *options;
	uint64_t read_bytes;
	uint64_t uncommitted_rows;

	/* Over all calls. */
	uint64_t totals[TOTAL_COUNT];
	char table[280];
	char oldest[32];
	char newest[32];
	char formats[128];
	char slow_reason[256];
	char sql_example[400];
	bool is_forgetful;

	double started;
	double next_draw;
	bool is_on_terminal;
} Progress;

Progress progress_begin(const FileList *files, const LoadOptions *options);

/* Redraws the bar when it is due, if stderr is a terminal. */
void progress_draw(Progress *progress);
void progress_erase(const Progress *progress);

/* `totals` is the row of logs_am.load. */
void progress_add_totals(Progress *progress, const PGresult *totals);
void progress_summarize(const Progress *progress);
