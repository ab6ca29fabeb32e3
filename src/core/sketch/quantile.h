/*
 * quantile.h - nearest-rank percentiles of int64 keys.
 *
 * The summary is the sorted distinct keys with their counts, so it is exact, until there are more
 * than QUANTILE_EXACT_LIMIT of them. Then it keeps a quarter, at even steps of rank, which moves
 * any rank by at most 4 in a million, in either direction alike. The least and greatest key stay.
 */
#pragma once

#include "core/base/bytes.h"

#define QUANTILE_EXACT_LIMIT ((size_t) 1 << 20)

typedef struct KeyCount
{
	int64_t key;
	int64_t count;
} KeyCount;

/* All zeros is an empty summary. */
typedef struct QuantileSummary
{
	KeyCount *sorted;
	int64_t *pending; /* keys that are not in `sorted` yet */
	uint32_t sorted_count;
	uint32_t pending_count;
	uint32_t pending_capacity;
	KeyCount *counted; /* likewise, with their counts; it has room up to a power of two */
	uint32_t counted_count;
	bool stays_exact; /* at any size */
} QuantileSummary;

void quantile_make_room(QuantileSummary *summary, const Allocator *allocator);

static inline void
quantile_add(QuantileSummary *summary, int64_t key, const Allocator *allocator)
{
	if (summary->pending_count == summary->pending_capacity)
		quantile_make_room(summary, allocator);
	summary->pending[summary->pending_count++] = key;
}

void quantile_add_counted(QuantileSummary *summary, KeyCount keys, const Allocator *allocator);
void quantile_merge(QuantileSummary *into, const QuantileSummary *from, const Allocator *allocator);
void quantile_free(QuantileSummary *summary, const Allocator *allocator);

/* The summary is not empty, and `percent` is from 0 to 100. More keys may be added afterwards. */
int64_t quantile_key(QuantileSummary *summary, double percent, const Allocator *allocator);

int64_t quantile_count(QuantileSummary *summary, const Allocator *allocator);

/* Right after quantile_count. Ranks count from 1, and any lower one is taken as 1. */
int64_t quantile_key_at_rank(const QuantileSummary *summary, int64_t rank);

/* The written form is stored in materialized views; `summary` in quantile_read() is empty. */
void quantile_write(QuantileSummary *summary, ByteBuffer *out, const Allocator *allocator);
void quantile_read(QuantileSummary *summary, ByteSpan written, const Allocator *allocator);
