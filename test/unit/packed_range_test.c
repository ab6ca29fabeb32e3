/* The range test on packed numbers of every width, AVX2 and portable, against one at a time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/cpu.h"
#include "core/base/hash.h"
#include "core/column/kernels/bitpack.h"
#include "core/column/kernels/select.h"

#define WORDS 3
#define COUNT (64 * WORDS)

static void
check_width(uint32_t width)
{
	uint8_t packed[COUNT * sizeof(uint32_t) + PACKED_SLACK] = {0};
	BitPacker packer = {packed};
	int64_t numbers[COUNT];
	uint64_t matches[WORDS];

	for (uint32_t i = 0; i < COUNT; i++)
	{
		numbers[i] = (i < 2 ? 0 - (uint64_t) i : hash_word(width * COUNT + i)) % (1U << width);
		packer_put(&packer, numbers[i], width);
	}
	for (uint32_t pair = 0; pair < 256; pair++)
	{
		KeyRange range = {numbers[pair / 16], numbers[pair % 16]};

		if (range.min > range.max)
			continue;
		select_packed_range(packed, width, range, WORDS, matches);
		for (uint32_t i = 0; i < COUNT; i++)
			assert_int_equal(matches[i / 64] >> i % 64 & 1,
							 range.min <= numbers[i] && numbers[i] <= range.max);
	}
}

static void
ranges_agree(void **state)
{
	for (int pass = 0; pass < 2; pass++, cpu_use_avx2 = false)
		for (uint32_t width = 1; width <= PACKED_MAX_CODE_WIDTH; width++)
			check_width(width);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(ranges_agree)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
