/*
 * feed.h - runs INSERT on rows that a callback gives one at a time.
 */
#pragma once

#include "am/load/converter.h"
#include "am/load/target.h"

typedef struct Feed
{
	const LoadTarget *target;
	const Converter *converter; /* which made the rows */
	Bitmapset *columns;         /* the others get their defaults */

	/* A field per attribute, or NULL at the end. */
	const Field *(*next_row)(void *source);
	void *source;

	const Field *row; /* the one that INSERT is at, also after an error; or NULL */
	bool is_being_read;
	bool has_ended;
} Feed;

/* One statement. Returns the rows stored, which a trigger may have made fewer. */
uint64 feed_run(Feed *feed);
