/*
 * read_ahead.h - keeps the disk busy with the stripes that a scan comes to next.
 *
 * What a scan reads of a stripe depends on its header, and then on its blooms. So a second reader
 * goes ahead in three steps: it asks for headers, then for what the filter wants to judge them, and
 * then for the columns of those stripes that may have rows. It starts only when the scan has had to
 * wait for the disk, and so costs a cached table nothing.
 */
#pragma once

#include "exec/scan/filter.h"
#include "storage/footprint.h"

typedef enum ReadAheadStep
{
	AHEAD_HEADERS,
	AHEAD_BLOOMS,
	AHEAD_COLUMNS,
	AHEAD_STEPS
} ReadAheadStep;

/* Set the first three, and the rest to zero. */
typedef struct ReadAhead
{
	Relation table;
	Filter *filter;
	ScanColumns *columns; /* the scan's */

	ScanColumns *scout;
	Footprint *footprint;
	uint64 waits_seen;
	uint32 turns_left;
	uint32 distance;
	uint32 next[AHEAD_STEPS]; /* places in the list */
} ReadAhead;

/* For a new list of segments. */
void read_ahead_restart(ReadAhead *ahead);

/* Call it when the scan is done with a part of which it has read more than it took to judge it. */
void read_ahead_learn(ReadAhead *ahead);

/*
 * Call it before the scan moves to the segment at a place in its list. It judges with the filter.
 */
void read_ahead_advance(ReadAhead *ahead, const SegmentList *list, uint32 place);

void read_ahead_end(ReadAhead *ahead);
