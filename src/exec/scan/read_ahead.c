#include "postgres.h"

#include "miscadmin.h"
#include "storage/bufmgr.h"

#include "exec/scan/read_ahead.h"
#include "exec/settings.h"

/* Segments between one step and the next. It starts small, as a LIMIT may end the scan. */
#define FIRST_DISTANCE 2
#define GREATEST_DISTANCE 12

/* While it works nothing waits, so after this many segments it lets the scan try again. */
#define TURNS_PER_WAIT 128

void
read_ahead_restart(ReadAhead *ahead)
{
	memset(ahead->next, 0, sizeof(ahead->next));
	ahead->distance = 0;
	if (read_ahead_mode == READ_AHEAD_ON)
		table_reader_trace(ahead->columns->reader);
}

void
read_ahead_learn(ReadAhead *ahead)
{
	if (ahead->footprint != NULL)
		footprint_learn(ahead->footprint, table_reader_stripe(ahead->columns->reader));
}

static bool
is_wanted(ReadAhead *ahead)
{
	uint64 waits = table_reader_waits(ahead->columns->reader);

	if (read_ahead_mode != READ_AHEAD_AUTO)
		return read_ahead_mode == READ_AHEAD_ON;
	if (waits > ahead->waits_seen && effective_io_concurrency > 0)
		ahead->turns_left = TURNS_PER_WAIT;
	ahead->waits_seen = waits;
	return ahead->turns_left > 0 && ahead->turns_left-- > 0;
}

static void
take_step(ReadAhead *ahead, ReadAheadStep step, uint32 segment)
{
	TableReader *reader = ahead->scout->reader;

	if (step == AHEAD_HEADERS)
	{
		table_reader_prefetch_headers(reader, segment);
		return;
	}
	table_reader_seek(reader, segment);
	while (scan_columns_next_part(ahead->scout))
	{
		StoredStripe *stripe = table_reader_stripe(reader);

		stripe->only_prefetches = step == AHEAD_BLOOMS;
		if (filter_seems_to_pass(ahead->filter, ahead->scout) && step == AHEAD_COLUMNS)
			footprint_prefetch(ahead->footprint, stripe);
		stripe->only_prefetches = false;
	}
}

void
read_ahead_advance(ReadAhead *ahead, const SegmentList *list, uint32 place)
{
	if (!is_wanted(ahead))
		return;

	MemoryContext caller = MemoryContextSwitchTo(ahead->columns->context);

	if (ahead->scout == NULL)
	{
		ahead->scout = scan_columns_create(ahead->table, ahead->columns->paths, NULL);
		ahead->footprint = footprint_create();
	}
	ahead->distance = Min(Max(ahead->distance + 1, FIRST_DISTANCE), GREATEST_DISTANCE);
	for (ReadAheadStep step = 0; step < AHEAD_STEPS; step++)
	{
		uint32 *next = &ahead->next[step];
		uint32 end = Min(place + (AHEAD_STEPS - step) * ahead->distance, list->count);

		if (step == AHEAD_COLUMNS && !footprint_is_known(ahead->footprint))
			break;
		for (*next = Max(*next, place); *next < end; ++*next)
			take_step(ahead, step, list->segments[*next].number);
	}
	MemoryContextSwitchTo(caller);
}

void
read_ahead_end(ReadAhead *ahead)
{
	if (ahead->scout != NULL)
		table_reader_end(ahead->scout->reader);
}
