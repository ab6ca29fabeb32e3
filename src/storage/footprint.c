#include "postgres.h"

#include "pg/prefetch.h"
#include "storage/footprint.h"

#define MOST_COLUMNS 640

/* Waiting for a page takes about as long as reading this many more along with another. */
#define PAGES_PER_WAIT 12

/* A part of a column's body, in shares of its size. */
typedef struct Stretch
{
	double from;
	double to;
	uint32 pages_read;
	uint32 last_page;
} Stretch;

struct Footprint
{
	uint32 column_count;
	Stretch stretches[MOST_COLUMNS];
};

Footprint *
footprint_create(void)
{
	return palloc0(sizeof(Footprint));
}

static void
note_read(Stretch *stretch, BodyExtent body, uint64 offset)
{
	double share = (double) (offset - body.offset) / (double) body.size;
	uint32 page = offset / PAGE_CAPACITY;

	stretch->from = stretch->pages_read == 0 ? share : Min(stretch->from, share);
	stretch->to = Max(stretch->to, share);
	stretch->pages_read += stretch->pages_read == 0 || page != stretch->last_page;
	stretch->last_page = page;
}

void
footprint_learn(Footprint *footprint, const StoredStripe *stripe)
{
	BodyExtent bodies[MOST_COLUMNS];

	if (stripe->trace_count == 0)
		return;
	footprint->column_count = stripe_body_extents(stripe->reader, bodies, MOST_COLUMNS);
	memset(footprint->stretches, 0, sizeof(Stretch) * footprint->column_count);
	for (const uint64 *read = stripe->trace; read < stripe->trace + stripe->trace_count; read++)
	{
		/* Backwards, since the columns of paths lie inside their document's. */
		for (uint32 column = footprint->column_count; column-- > 0;)
			if (*read - bodies[column].offset < bodies[column].size)
			{
				note_read(&footprint->stretches[column], bodies[column], *read);
				break;
			}
	}
}

bool
footprint_is_known(const Footprint *footprint)
{
	return footprint->column_count > 0;
}

static uint32
page_at(BodyExtent body, double share)
{
	return (body.offset + (uint64) (share * (double) body.size)) / PAGE_CAPACITY;
}

void
footprint_prefetch(const Footprint *footprint, const StoredStripe *stripe)
{
	BodyExtent bodies[MOST_COLUMNS];
	uint32 count = stripe_body_extents(stripe->reader, bodies, footprint->column_count);
	Relation table = stripe->store->table;
	BlockNumber start = stripe->piece.pages.block;
	Extent pending = {0};

	/* One that was built in memory has no pages. */
	if (stripe->piece.pages.stamp == 0)
		return;
	for (uint32 column = 0; column < count; column++)
	{
		const Stretch *stretch = &footprint->stretches[column];
		BodyExtent body = bodies[column];

		if (stretch->pages_read == 0 || body.size == 0)
			continue;

		/*
		 * A read goes on to the end of its page, and so into the next where pages fall otherwise.
		 */
		uint32 first = page_at(body, stretch->from);
		uint32 last = Min(page_at(body, stretch->to) + (stretch->pages_read > 1),
						  (body.offset + body.size - 1) / PAGE_CAPACITY);

		if (last - first >= stretch->pages_read * PAGES_PER_WAIT)
			continue;
		if (first < pending.first || first > pending.first + pending.count + 1)
		{
			prefetch_blocks(table, start + pending.first, pending.count);
			pending = (Extent){first, 0};
		}
		pending.count = Max(pending.count, last + 1 - pending.first);
	}
	prefetch_blocks(table, start + pending.first, pending.count);
}
