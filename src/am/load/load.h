/*
 * load.h - one call of logs_am.load, and its steps.
 */
#pragma once

#include "am/load/known_files.h"
#include "am/load/records.h"
#include "am/load/target.h"
#include "am/load/upload.h"

typedef struct LoadTotals
{
	Counts counts;
	uint64 headers;
	uint64 known_files;  /* that had nothing new */
	uint64 stored_bytes; /* in stripes made directly */
	int workers;
	List *formats; /* their names */
} LoadTotals;

typedef struct Load
{
	LoadTarget target;
	LayoutRequest request;
	int jobs;
	bool allows_rejects;
	bool is_again;
	bool is_following;
	KnownFiles *known;
	bool is_remembered;
	bool is_table_new;
	Upload upload;
	LoadTotals totals;

	/* The current file. */
	uint32 file_number;
	char file_name[MAXPGPATH];
	FileFacts facts;
	FileLayout layout;
	FileRecords *records;
	ByteBuffer head; /* its first bytes, as they were sent */
	bool head_is_the_file;
	uint64 known_bytes; /* of its text, which an earlier load has stored */
} Load;

/*
 * Opens the next file for load->records, finds its layout, and passes over what is loaded already.
 * Of a compressed file, it first takes about `head_size` bytes into load->head.
 */
RecordStatus load_next_file(Load *load, size_t head_size);

/* Comes after the last record of a file that was read through load->records. */
void load_end_file(Load *load);

/* Adds to the totals, and acts on the notes. */
void load_count(Load *load, Counts counts, ByteSpan notes);

/* Cuts all files into tasks, and has them stored. */
void load_files(Load *load);

/* Feeds a task's rows to INSERT. */
void load_by_insert(Load *load, ByteSpan task);
