/*
 * tally.h - the count, sum, least and greatest of small numbers, for each cell of a dense array.
 */
#pragma once

#include <stdint.h>

#include "core/count/histogram.h"

/* A tally holds up to 2^17 numbers, each below 2^TALLY_NUMBER_BITS. */
#define TALLY_NUMBER_BITS 29
#define TALLY_SUM_BITS (17 + TALLY_NUMBER_BITS)

/* It starts as zero bytes. Laid out so that one addition and one maximum update all of it. */
typedef struct Tally
{
	uint64_t count_and_sum;
	uint32_t least_inverted;
	uint32_t greatest;
} Tally;

static inline uint32_t
tally_count(const Tally *tally)
{
	return (uint32_t) (tally->count_and_sum >> TALLY_SUM_BITS);
}

/* Adds numbers[i] to tallies[cells[i]], in lanes as count_cells does. NULL cells are all 0. */
void tally_cells(Tally *tallies, uint32_t lane_size, const uint32_t *cells, const uint32_t *numbers,
				 uint32_t count);

/* Adds the other lanes to the first. */
void tally_join_lanes(Tally *tallies, uint32_t lane_size);

/*
 * A tally's stand-ins are as many numbers with the same sum, least and greatest, in at most four
 * runs of equal ones. Returns the one at `index`, and lowers *end to the end of its run.
 */
#define TALLY_MOST_RUNS 4
uint32_t tally_stand_in(const Tally *tally, uint32_t index, uint32_t *end);
