/* Tallies and their stand-ins, AVX2 and portable, against adding one number at a time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/cpu.h"
#include "core/base/hash.h"
#include "core/count/tally.h"

#define CELLS 5
#define MOST_ROWS (1U << 17)
#define LARGEST ((1U << TALLY_NUMBER_BITS) - 1)

typedef struct Totals
{
	uint64_t count;
	uint64_t sum;
	uint64_t least;
	uint64_t greatest;
} Totals;

static uint32_t cells[MOST_ROWS];
static uint32_t numbers[MOST_ROWS];

static void
add(Totals *totals, uint32_t number, uint32_t times)
{
	if (totals->count == 0 || number < totals->least)
		totals->least = number;
	if (number > totals->greatest)
		totals->greatest = number;
	totals->count += times;
	totals->sum += (uint64_t) number * times;
}

static void
check_stand_ins(const Tally *tally, const Totals *expected)
{
	Totals actual = {0};
	int runs = 0;

	for (uint32_t first = 0, end; first < tally_count(tally); first = end, runs++)
	{
		end = tally_count(tally);

		uint32_t number = tally_stand_in(tally, first, &end);

		add(&actual, number, end - first);
	}
	assert_in_range(runs, 0, TALLY_MOST_RUNS);
	assert_memory_equal(&actual, expected, sizeof(actual));
}

static void
check_tallies(uint32_t row_count, uint32_t cell_count, uint32_t lane_size, uint32_t spread)
{
	Tally tallies[CELLS * COUNT_LANES] = {0};
	Totals expected[CELLS] = {0};

	for (uint32_t row = 0; row < row_count; row++)
	{
		uint64_t hash = hash_word((uint64_t) row_count << 32 | row);

		cells[row] = hash % cell_count;
		numbers[row] = LARGEST - (hash >> 32) % spread;
		add(&expected[cells[row]], numbers[row], 1);
	}
	tally_cells(tallies, lane_size, cell_count > 1 ? cells : NULL, numbers, row_count);
	tally_join_lanes(tallies, lane_size);
	for (uint32_t cell = 0; cell < CELLS; cell++)
		check_stand_ins(&tallies[cell], &expected[cell]);
}

static void
stand_ins_keep_the_totals(void **state)
{
	for (int pass = 0; pass < 2; pass++, cpu_use_avx2 = false)
		for (uint32_t spread = 1; spread <= LARGEST + 1; spread *= 2)
		{
			for (uint32_t row_count = 0; row_count < 40; row_count++)
				check_tallies(row_count, row_count % 3 ? CELLS : 1, row_count % 2 * CELLS, spread);
			check_tallies(MOST_ROWS, 1, 0, spread);
		}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(stand_ins_keep_the_totals)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
