/*
 * byte_lanes.h - tests of 16 bytes at once, which compilers map to SSE2 or NEON.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LANE_COUNT 16

/* Signed, so that a byte beyond ASCII is negative. A comparison gives -1 where it holds. */
typedef int8_t TextLanes __attribute__((vector_size(LANE_COUNT)));

static inline TextLanes
load_lanes(const uint8_t *at)
{
	TextLanes lanes;

	memcpy(&lanes, at, sizeof(lanes));
	return lanes;
}

/* LANE_COUNT if the comparison holds nowhere. */
static inline size_t
first_true_lane(TextLanes comparison)
{
#ifdef __SSE2__
	return __builtin_ctz(_mm_movemask_epi8((__m128i) comparison) | 1 << LANE_COUNT);
#else
	uint64_t halves[2];

	memcpy(halves, &comparison, sizeof(halves));
	if ((halves[0] | halves[1]) == 0)
		return LANE_COUNT;
	return (halves[0] != 0 ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) / 8;
#endif
}
