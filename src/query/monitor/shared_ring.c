#include "query/monitor/shared_ring.h"

#include "storage/dsm.h"
#include "storage/shmem.h"
#include "utils/resowner.h"

/* These few bytes come out of the spare room that the server's own shared memory always has. */
static pg_atomic_uint32 *
find_handle(const char *name)
{
	bool was_there;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);

	pg_atomic_uint32 *handle = ShmemInitStruct(name, sizeof *handle, &was_there);

	if (!was_there)
		pg_atomic_init_u32(handle, DSM_HANDLE_INVALID);
	LWLockRelease(AddinShmemInitLock);
	return handle;
}

/* Queries must not fail because a container's /dev/shm is small. No lock is held meanwhile. */
static dsm_segment *
try_to_create(const RingAccess *access)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	dsm_segment *volatile segment = NULL;

	/* An owner would report what a failure leaves behind as a leak. */
	CurrentResourceOwner = NULL;
	PG_TRY();
	{
		segment = dsm_create(sizeof(SharedRing) + access->header_size + access->capacity, 0);
		CurrentResourceOwner = owner;
	}
	PG_CATCH();
	{
		CurrentResourceOwner = owner;
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_INSUFFICIENT_RESOURCES)
			PG_RE_THROW();
		MemoryContextSwitchTo(caller);

		ErrorData *error = CopyErrorData();

		FlushErrorState();
		ereport(LOG, errmsg("this connection does without the %s", access->name),
				errdetail_internal("%s", error->message), errhidestmt(true));
	}
	PG_END_TRY();
	return segment;
}

static dsm_segment *
create_or_attach(const RingAccess *access)
{
	pg_atomic_uint32 *shared_handle = find_handle(access->name);
	dsm_handle handle = pg_atomic_read_u32(shared_handle);

	if (handle != DSM_HANDLE_INVALID)
		return dsm_attach(handle);

	dsm_segment *segment = try_to_create(access);

	if (segment == NULL)
		return NULL;

	SharedRing *ring = dsm_segment_address(segment);

	*ring = (SharedRing){.header_size = access->header_size, .capacity = access->capacity};
	LWLockInitialize(&ring->lock, LWLockNewTrancheId());
	memset(ring_header(ring), 0, access->header_size);
	dsm_pin_segment(segment);
	if (pg_atomic_compare_exchange_u32(shared_handle, &handle, dsm_segment_handle(segment)))
		return segment;

	/* Another connection was faster. */
	dsm_unpin_segment(dsm_segment_handle(segment));
	dsm_detach(segment);
	return dsm_attach(handle);
}

SharedRing *
ring_attach(RingAccess *access)
{
	if (access->has_tried)
		return access->ring;

	dsm_segment *segment = create_or_attach(access);

	access->has_tried = true;
	if (segment == NULL)
		return NULL;
	dsm_pin_mapping(segment);
	access->ring = dsm_segment_address(segment);
	LWLockRegisterTranche(access->ring->lock.tranche, access->name);
	return access->ring;
}

static char *
ring_bytes(SharedRing *ring)
{
	return (char *) ring_header(ring) + ring->header_size;
}

void
ring_append(SharedRing *ring, const void *bytes, size_t size)
{
	size_t offset = ring->end % ring->capacity;
	size_t before_wrap = Min(size, ring->capacity - offset);

	Assert(size <= ring->capacity);
	memcpy(ring_bytes(ring) + offset, bytes, before_wrap);
	memcpy(ring_bytes(ring), (const char *) bytes + before_wrap, size - before_wrap);
	ring->end += size;
}

void
ring_read(SharedRing *ring, uint64 position, void *bytes, size_t size)
{
	size_t offset = position % ring->capacity;
	size_t before_wrap = Min(size, ring->capacity - offset);

	memcpy(bytes, ring_bytes(ring) + offset, before_wrap);
	memcpy((char *) bytes + before_wrap, ring_bytes(ring), size - before_wrap);
}
