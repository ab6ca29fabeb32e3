#include "query/monitor/result_cache.h"

#include "catalog/pg_database.h"
#include "commands/dbcommands.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/timestamp.h"

#include "pg/compat.h"
#include "query/commands/command.h"
#include "query/monitor/shared_ring.h"

#define BUCKET_COUNT 1024
#define BUCKET_SIZE 8

typedef struct CacheEntry
{
	ResultKey key; /* with no database in a free entry */
	TimestampTz as_of;
	uint64 position;
	size_t size;
} CacheEntry;

typedef struct CacheHeader
{
	pg_atomic_uint64 hits;
	pg_atomic_uint64 misses;
	TimestampTz cleared_at;
	CacheEntry entries[BUCKET_COUNT * BUCKET_SIZE];
} CacheHeader;

static RingAccess cache = {"logs_am results cache", sizeof(CacheHeader), RESULT_CACHE_BYTES};

uint64 result_cache_own_hits = 0;

static bool
is_live(const SharedRing *ring, const CacheEntry *entry)
{
	return OidIsValid(entry->key.database) && ring_holds(ring, entry->position);
}

static bool
has_key(const CacheEntry *entry, const ResultKey *key)
{
	return memcmp(&entry->key, key, sizeof *key) == 0;
}

/* The entry with this key, or else the one to replace. */
static CacheEntry *
entry_for(SharedRing *ring, const ResultKey *key)
{
	CacheHeader *header = ring_header(ring);
	CacheEntry *bucket = &header->entries[(key->hash[0] + key->role) % BUCKET_COUNT * BUCKET_SIZE];
	CacheEntry *oldest = bucket;

	for (CacheEntry *entry = bucket; entry < bucket + BUCKET_SIZE; entry++)
	{
		if (has_key(entry, key))
			return entry;
		if (entry->as_of < oldest->as_of)
			oldest = entry;
	}
	return oldest;
}

bool
result_cache_find(const ResultKey *key, int64 max_age, ByteSpan *result)
{
	SharedRing *ring = ring_attach(&cache);

	if (ring == NULL)
		return false;
	LWLockAcquire(&ring->lock, LW_SHARED);

	CacheHeader *header = ring_header(ring);
	const CacheEntry *entry = entry_for(ring, key);
	int64 age = GetCurrentTimestamp() - entry->as_of;
	bool is_hit = has_key(entry, key) && is_live(ring, entry) && age >= 0 && age <= max_age;

	if (is_hit)
	{
		void *bytes = palloc(entry->size);

		ring_read(ring, entry->position, bytes, entry->size);
		*result = span_of(bytes, entry->size);
		result_cache_own_hits++;
	}
	pg_atomic_fetch_add_u64(is_hit ? &header->hits : &header->misses, 1);
	LWLockRelease(&ring->lock);
	return is_hit;
}

void
result_cache_store(const ResultKey *key, TimestampTz as_of, ByteSpan result)
{
	SharedRing *ring = ring_attach(&cache);

	if (ring == NULL)
		return;
	LWLockAcquire(&ring->lock, LW_EXCLUSIVE);

	CacheEntry *entry = entry_for(ring, key);
	bool is_outdated = has_key(entry, key) && is_live(ring, entry) && entry->as_of > as_of &&
					   entry->as_of <= GetCurrentTimestamp();

	/* A query that was under way must not bring back what somebody has just cleared. */
	if (!is_outdated && as_of > ((CacheHeader *) ring_header(ring))->cleared_at)
	{
		*entry = (CacheEntry){*key, as_of, ring->end, result.size};
		ring_append(ring, result.data, result.size);
	}
	LWLockRelease(&ring->lock);
}

typedef struct CacheFigures
{
	uint64 hits;
	uint64 misses;
	uint64 bytes; /* this and the count are of this database */
	uint64 count;
} CacheFigures;

static CacheFigures
survey(bool clears)
{
	SharedRing *ring = ring_attach(&cache);

	if (ring == NULL)
		return (CacheFigures){0};
	LWLockAcquire(&ring->lock, clears ? LW_EXCLUSIVE : LW_SHARED);

	CacheHeader *header = ring_header(ring);
	CacheFigures figures = {pg_atomic_read_u64(&header->hits), pg_atomic_read_u64(&header->misses)};

	for (size_t i = 0; i < lengthof(header->entries); i++)
	{
		CacheEntry *entry = &header->entries[i];

		if (entry->key.database != MyDatabaseId || !is_live(ring, entry))
			continue;
		figures.bytes += entry->size;
		figures.count++;
		if (clears)
			*entry = (CacheEntry){0};
	}
	if (clears)
		header->cleared_at = GetCurrentTimestamp();
	LWLockRelease(&ring->lock);
	return figures;
}

PG_FUNCTION_INFO_V1(logs_am_show_results_cache);

Datum
logs_am_show_results_cache(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	CacheFigures figures = survey(false);
	Datum values[] = {UInt64GetDatum(figures.hits), UInt64GetDatum(figures.misses),
					  UInt64GetDatum(RESULT_CACHE_BYTES), UInt64GetDatum(figures.bytes),
					  UInt64GetDatum(figures.count)};
	bool nulls[lengthof(values)] = {false};

	InitMaterializedSRF(fcinfo, 0);
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(logs_am_clear_results_cache);

Datum
logs_am_clear_results_cache(PG_FUNCTION_ARGS)
{
	command_check_execution();
	if (!user_owns_database(MyDatabaseId))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_DATABASE, get_database_name(MyDatabaseId));
	PG_RETURN_UINT64(survey(true).count);
}
