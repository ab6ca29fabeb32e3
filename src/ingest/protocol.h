/*
 * protocol.h - how "kql load" talks to the procedure logs_am.load.
 *
 * The client sends CALL as a simple query, and the server answers as to COPY FROM STDIN. Each
 * CopyData message starts with a LoadMessage byte. CopyDone ends the last file; the procedure's row
 * of totals follows.
 *
 * libpq hides an error until the client ends the copy, but lets notifications through. So the
 * server sends its news on LOAD_CHANNEL, as a LoadNews byte and text.
 */
#pragma once

#include <stdint.h>

typedef enum LoadMessage
{
	LOAD_FILE = 'F', /* starts a file; its name in UTF-8 follows, then perhaps NUL and FileFacts */
	LOAD_DATA =
		'D', /* more of its bytes; none from an idle client, so the server can be cancelled */
} LoadMessage;

/*
 * Sent as big-endian words. A file that is followed comes in a call for each batch, as the start
 * of the file, which shows its format again, and then its new text.
 */
typedef struct FileFacts
{
	int64_t modified;      /* Unix time; 0 for now */
	int64_t is_lasting;    /* a file, not a pipe */
	int64_t end;           /* a TextEnd */
	int64_t repeated_size; /* the bytes that only show the format */
	int64_t new_offset;    /* where in the file the text after them is from */
	int64_t new_line;      /* and the line there; 0 in a file's first batch */
} FileFacts;

#define FILE_FACT_COUNT (sizeof(FileFacts) / sizeof(int64_t))

#define LOAD_MAX_MESSAGE_SIZE (1 << 20)

#define LOAD_CHANNEL "logs_am.load"

typedef enum LoadNews
{
	LOAD_PROGRESS = 'P',     /* the rows stored so far follow, in decimal */
	LOAD_FAILED = 'X',       /* stop sending */
	LOAD_REJECT_CAUSE = 'C', /* a record was left out; its place and the cause follow */
	LOAD_REJECT_TEXT = 'R',  /* the next bytes of that record follow, in hex */
	LOAD_FILE_OPEN = 'O', /* a followed file was read but for so many bytes, and up to this line */
} LoadNews;

/* Starts the line of an error's context that names the file, line and column. */
#define LOAD_CONTEXT_PREFIX "loading "
