/*
 * shared_ring.h - bytes that all connections share, of which the newest overwrite the oldest.
 *
 * The first connection that needs a ring makes it, so nothing is preloaded. It lasts until the
 * server stops. A position counts all the bytes that were ever appended.
 */
#pragma once

#include "postgres.h"

#include "storage/lwlock.h"

typedef struct SharedRing
{
	LWLock lock; /* the caller holds it for the calls below, and for the header */
	size_t header_size;
	size_t capacity;
	uint64 end;
} SharedRing;

/* A connection's way to a ring. The user's header starts as zeros. */
typedef struct RingAccess
{
	const char *name;
	size_t header_size;
	size_t capacity;
	SharedRing *ring;
	bool has_tried;
} RingAccess;

/* NULL, with a line in the server's log, if the system has no shared memory left. */
SharedRing *ring_attach(RingAccess *access);

static inline void *
ring_header(SharedRing *ring)
{
	return ring + 1;
}

/* Whether the bytes from here to the end are still there. */
static inline bool
ring_holds(const SharedRing *ring, uint64 position)
{
	return ring->end - position <= ring->capacity;
}

void ring_append(SharedRing *ring, const void *bytes, size_t size);
void ring_read(SharedRing *ring, uint64 position, void *bytes, size_t size);
