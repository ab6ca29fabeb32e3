/*
 * result_cache.h - the results that connections share. The oldest make room for new ones.
 */
#pragma once

#include "postgres.h"

#include "datatype/timestamp.h"

#include "core/base/bytes.h"

#define RESULT_CACHE_BYTES (32 << 20)
#define MAX_CACHED_RESULT_BYTES (16 << 20)

/* The database and the role are not hashed, so that no collision can cross them. */
typedef struct ResultKey
{
	Oid database;
	Oid role;
	uint64 hash[2];
} ResultKey;

/* How often this connection has been served. */
extern uint64 result_cache_own_hits;

/* Copies a result that is at most so many microseconds old into the current memory context. */
bool result_cache_find(const ResultKey *key, int64 max_age, ByteSpan *result);

void result_cache_store(const ResultKey *key, TimestampTz as_of, ByteSpan result);
