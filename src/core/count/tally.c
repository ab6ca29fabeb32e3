#include "core/count/tally.h"

#include <stddef.h>

#include "core/base/cpu.h"

#define ONE_NUMBER ((uint64_t) 1 << TALLY_SUM_BITS)

static inline Tally
joined(Tally a, Tally b)
{
	return (Tally){a.count_and_sum + b.count_and_sum,
				   a.least_inverted > b.least_inverted ? a.least_inverted : b.least_inverted,
				   a.greatest > b.greatest ? a.greatest : b.greatest};
}

static inline Tally
tally_of(uint32_t number)
{
	return (Tally){ONE_NUMBER + number, ~number, number};
}

/* The compiler makes vector code of this. */
static inline __attribute__((always_inline)) Tally
tally_of_all(const uint32_t *numbers, uint32_t count)
{
	Tally all = {0};

	for (uint32_t i = 0; i < count; i++)
		all = joined(all, tally_of(numbers[i]));
	return all;
}

#ifdef HAVE_AVX2_KERNELS
#include <immintrin.h>

/* Returns how many it has done: all but the last few. */
AVX2_KERNEL static uint32_t
tally_cells_avx2(Tally *tallies, uint32_t lane_size, const uint32_t *cells, const uint32_t *numbers,
				 uint32_t count)
{
	const __m128i kept = _mm_setr_epi32(-1, 0, -1, -1);
	const __m128i flipped = _mm_setr_epi32(0, ONE_NUMBER >> 32, -1, 0);
	size_t done = 0;

	if (cells == NULL)
	{
		tallies[0] = joined(tallies[0], tally_of_all(numbers, count));
		return count;
	}
	for (; done + COUNT_LANES <= count; done += COUNT_LANES)
#pragma GCC unroll 4
		for (size_t lane = 0; lane < COUNT_LANES; lane++)
		{
			__m128i *at = (__m128i *) (tallies + lane * lane_size + cells[done + lane]);
			__m128i held = _mm_loadu_si128(at);
			__m128i one = (_mm_set1_epi32((int) numbers[done + lane]) & kept) ^ flipped;

			_mm_storeu_si128(
				at, _mm_blend_epi32(_mm_add_epi64(held, one), _mm_max_epu32(held, one), 0x0c));
		}
	return done;
}
#endif

void
tally_cells(Tally *tallies, uint32_t lane_size, const uint32_t *cells, const uint32_t *numbers,
			uint32_t count)
{
	uint32_t done = 0;

#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
		done = tally_cells_avx2(tallies, lane_size, cells, numbers, count);
#endif
	if (cells == NULL)
		tallies[0] = joined(tallies[0], tally_of_all(numbers + done, count - done));
	for (; cells != NULL && done < count; done++)
	{
		Tally *at = tallies + done % COUNT_LANES * lane_size + cells[done];

		*at = joined(*at, tally_of(numbers[done]));
	}
}

void
tally_join_lanes(Tally *tallies, uint32_t lane_size)
{
	for (uint32_t lane = 1; lane < COUNT_LANES; lane++)
		for (uint32_t cell = 0; cell < lane_size; cell++)
			tallies[cell] = joined(tallies[cell], tallies[lane * lane_size + cell]);
}

/* Between the least and the greatest stand the mean of the others rounded down, and then up. */
uint32_t
tally_stand_in(const Tally *tally, uint32_t index, uint32_t *end)
{
	uint32_t last = tally_count(tally) - 1;
	uint32_t number = index == 0 ? ~tally->least_inverted : tally->greatest;
	uint32_t run_end = index + 1;

	if (index > 0 && index < last)
	{
		uint64_t rest =
			tally->count_and_sum % ONE_NUMBER - ~tally->least_inverted - tally->greatest;
		uint32_t first_higher = last - (uint32_t) (rest % (last - 1));

		number = (uint32_t) (rest / (last - 1)) + (index >= first_higher);
		run_end = index >= first_higher ? last : first_higher;
	}
	*end = run_end < *end ? run_end : *end;
	return number;
}
