/*
 * known_files.h - how much of which files a table has been given, kept in logs_am.loaded_files.
 *
 * A file is known by the start of its text, so its name and its compression may change. Only
 * lasting logs_am tables remember, and partitioned tables that have one, since only they tell us
 * of TRUNCATE.
 */
#pragma once

#include "postgres.h"

#include "utils/rel.h"

#include "am/load/report.h"

typedef struct KnownFiles KnownFiles;

/* Reads what earlier loads have recorded. `table` may be InvalidOid. */
KnownFiles *known_files_read(Oid table);

typedef struct LoadedPart
{
	uint64 length;    /* 0 for a new file */
	uint64 head_size; /* so much of it is certain to be the same */
	uint64 tail_hash; /* of the text before `length`, or 0 */
} LoadedPart;

/* `head` is the start of the file's text. The file will be recorded if its end is given too. */
LoadedPart known_files_begin(KnownFiles *known, uint32 file_number, ByteSpan head, bool is_pipe);
void known_files_end(KnownFiles *known, FileEnd end);

/*
 * Not in parallel mode. False if the table is of a kind that cannot remember. Pipes are left out
 * unless the rows had times: without, the same text may be news again.
 */
bool known_files_write(KnownFiles *known, Relation table, bool has_times);

/* For a table that is being emptied. */
void known_files_forget(Relation table);
