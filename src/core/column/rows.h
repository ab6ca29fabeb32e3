/*
 * rows.h - sets and lists of the rows of one stripe, which count from 0.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STRIPE_MAX_ROWS (1U << 17)
#define BLOCK_ROWS (1U << 13)
#define STRIPE_MAX_BLOCKS (STRIPE_MAX_ROWS / BLOCK_ROWS)
#define WORDS_PER_BLOCK (BLOCK_ROWS / 64)

/* A bit per row. In the last block in use, the bits from row_count on are zero. */
typedef struct RowSet
{
	uint32_t row_count;
	uint64_t words[STRIPE_MAX_ROWS / 64];
} RowSet;

/* Ascending rows: the `count` in `rows`, or when that is NULL the `count` from `first` on. */
typedef struct RowList
{
	const uint32_t *rows;
	uint32_t first;
	uint32_t count;
} RowList;

static inline uint32_t
rowlist_at(RowList list, uint32_t index)
{
	return list.rows != NULL ? list.rows[index] : list.first + index;
}

static inline uint32_t
block_count_of(uint32_t row_count)
{
	return (row_count + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

static inline bool
rowset_has(const RowSet *set, uint32_t row)
{
	return (set->words[row / 64] >> (row % 64)) & 1;
}

static inline void
rowset_add(RowSet *set, uint32_t row)
{
	set->words[row / 64] |= (uint64_t) 1 << (row % 64);
}

static inline void
rowset_remove(RowSet *set, uint32_t row)
{
	set->words[row / 64] &= ~((uint64_t) 1 << (row % 64));
}

void rowset_init_empty(RowSet *set, uint32_t row_count);
void rowset_init_full(RowSet *set, uint32_t row_count);
void rowset_copy(RowSet *set, const RowSet *from);

/* These take the rows from `first` up to, but without, `end`. */
void rowset_add_range(RowSet *set, uint32_t first, uint32_t end);
bool rowset_has_any_in(const RowSet *set, uint32_t first, uint32_t end);
void rowset_remove_range(RowSet *set, uint32_t first, uint32_t end);

/* Both sets have the same row_count. */
void rowset_intersect(RowSet *set, const RowSet *other);
void rowset_unite(RowSet *set, const RowSet *other);
void rowset_subtract(RowSet *set, const RowSet *other);

uint32_t rowset_count(const RowSet *set);
bool rowset_is_empty(const RowSet *set);
bool rowset_block_is_empty(const RowSet *set, uint32_t block);
uint32_t rowset_block_count(const RowSet *set, uint32_t block);

/*
 * Lists the next members from row *cursor on, at most `capacity` (64 or more), and advances the
 * cursor, which is a multiple of 64. An unbroken run comes back without using `buffer`, which
 * needs room for capacity + ROWLIST_SLACK rows. An empty list means that none are left.
 */
#define ROWLIST_SLACK 8
RowList rowset_next_list(const RowSet *set, uint32_t *cursor, uint32_t capacity, uint32_t *buffer);
