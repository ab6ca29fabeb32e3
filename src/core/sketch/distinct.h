/*
 * distinct.h - counts distinct 64-bit hashes: exactly up to DISTINCT_EXACT_LIMIT, then with a
 * HyperLogLog of 64 KB and a standard error of 0.4%.
 *
 * The count depends on the set of hashes alone, not on their order or on how parts were merged.
 */
#pragma once

#include "core/base/bytes.h"

#define DISTINCT_EXACT_LIMIT 49152
#define DISTINCT_INLINE_SLOTS 4

/* It points into itself, so it cannot be moved. */
typedef struct DistinctCounter
{
	uint32_t count;
	uint32_t capacity;
	uint64_t *slots;    /* open addressing; 0 is free */
	uint8_t *registers; /* NULL while the count is exact */
	uint64_t inline_slots[DISTINCT_INLINE_SLOTS];
} DistinctCounter;

/* A bijection that mixes well enough for the estimate, even on consecutive words. */
static inline uint64_t
distinct_hash_word(uint64_t word)
{
	word += 0x9e3779b97f4a7c15U;
	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
	word = (word ^ word >> 27) * 0x94d049bb133111ebU;
	return word ^ word >> 31;
}

void distinct_init(DistinctCounter *counter);
void distinct_free(DistinctCounter *counter, const Allocator *allocator);
void distinct_add(DistinctCounter *counter, uint64_t hash, const Allocator *allocator);
void distinct_merge(DistinctCounter *into, const DistinctCounter *from, const Allocator *allocator);
int64_t distinct_count(const DistinctCounter *counter);

/* The written form is stored in materialized views. distinct_read() merges it into `counter`. */
void distinct_write(const DistinctCounter *counter, ByteBuffer *out);
void distinct_read(DistinctCounter *counter, ByteSpan written, const Allocator *allocator);
int64_t distinct_count_written(ByteSpan written);
bool distinct_is_readable(ByteSpan written);
