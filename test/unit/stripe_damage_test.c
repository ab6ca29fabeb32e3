/*
 * Damaged bytes and failing sources make calls fail, and never crash.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/column/stripe_format.h"
#include "test/unit/support/exercise_stripe.h"
#include "test/unit/support/sample_json.h"

/* After the styles comes a column of paths. */
#define STYLE_PATHS STYLE_COUNT

static ByteSpan
make_stripe(SampleTable *table, SampleStyle style, uint32_t row_count)
{
	sample_table_init(table, style + row_count, row_count);
	if (style == STYLE_MESSAGES)
		sample_add_column(table, STYLE_HOSTS, 0);
	if (style == STYLE_PATHS)
		sample_add_json_column(table, 30);
	else
		sample_add_column(table, style, style % 2 * 30);
	return sample_build(table, STRIPE_TO_KEEP);
}

static bool
survives(StripeReader *reader, CountingSource *counter, bool is_in_memory)
{
	StripeSource source = counting_source(counter, 700);

	return (is_in_memory ? stripe_open_bytes(reader, counter->stripe)
						 : stripe_open(reader, &source)) &&
		   exercise_stripe(reader);
}

static void
test_changed_bytes(void **state)
{
	StripeReader *reader = stripe_reader_create(&malloc_allocator);

	for (SampleStyle style = 0; style <= STYLE_PATHS; style++)
	{
		SampleTable table;
		CountingSource counter = {make_stripe(&table, style,
											  style < STYLE_IDS     ? 8500
											  : style < STYLE_PATHS ? 1200
																	: 204)};
		uint8_t *bytes = (uint8_t *) counter.stripe.data;
		uint32_t size = counter.stripe.size;
		uint32_t failures = 0;

		assert_true(survives(reader, &counter, false));
		assert_true(style != STYLE_PATHS || stripe_column(reader, 0)->encoding == ENCODING_PATHS);
		for (uint32_t round = 0;
			 round < (style == STYLE_MESSAGES || style == STYLE_PATHS ? 3000 : 400); round++)
		{
			uint32_t position = sample_below(&table, round % 2 == 0 && size > 400 ? 400 : size);
			uint8_t flip =
				round % 3 == 0 ? 1 + sample_below(&table, 255) : 1U << sample_below(&table, 8);

			bytes[position] ^= flip;
			if (!survives(reader, &counter, round % 5 == 0))
			{
				assert_non_null(stripe_fault(reader));
				failures++;
			}
			bytes[position] ^= flip;
		}
		assert_true(failures > 0);
		free(bytes);
		sample_table_free(&table);
	}
	stripe_reader_destroy(reader);
}

static void
test_changed_lexicons(void **state)
{
	StripeReader *reader = stripe_reader_create(&malloc_allocator);
	uint32_t failures = 0;

	for (uint64_t seed = 0; seed < 8; seed++)
	{
		SampleTable table;

		sample_table_init(&table, seed, 700);
		sample_add_column(&table, STYLE_PROSE, 0);

		CountingSource counter = {sample_build(&table, STRIPE_TO_KEEP)};
		uint8_t *bytes = (uint8_t *) counter.stripe.data;

		for (uint32_t round = 0; round < 300; round++)
		{
			uint32_t position = sample_below(&table, round % 2 == 0 ? 400 : counter.stripe.size);
			uint8_t flip = 1 + sample_below(&table, 255);

			bytes[position] ^= flip;
			failures += !survives(reader, &counter, round % 5 == 0) &&
						strstr(stripe_fault(reader), "lexicon") != NULL;
			bytes[position] ^= flip;
		}
		free(bytes);
		sample_table_free(&table);
	}
	assert_true(failures > 0);
	stripe_reader_destroy(reader);
}

static void
test_cut_stripes_fail(void **state)
{
	StripeReader *reader = stripe_reader_create(&malloc_allocator);
	SampleTable table;
	ByteSpan stripe = make_stripe(&table, STYLE_MESSAGES, 1200);

	for (size_t size = 0; size < stripe.size; size += 1 + size / 20)
	{
		uint8_t *copy = memcpy(allocator_get(&malloc_allocator, size), stripe.data, size);
		CountingSource counter = {span_of(copy, size)};

		assert_false(survives(reader, &counter, size % 2 == 0));
		assert_non_null(stripe_fault(reader));
		free(copy);
	}
	free((void *) stripe.data);
	sample_table_free(&table);
	stripe_reader_destroy(reader);
}

static void
test_failing_source_is_no_damage(void **state)
{
	StripeReader *reader = stripe_reader_create(&malloc_allocator);

	for (SampleStyle style = 0; style <= STYLE_PATHS; style++)
	{
		SampleTable table;
		CountingSource sound = {make_stripe(&table, style, 3000)};

		assert_true(survives(reader, &sound, false));
		for (uint64_t read = 1; read <= sound.reads; read += 1 + read / 10)
		{
			CountingSource counter = {sound.stripe, .reads_until_failure = read};

			assert_false(survives(reader, &counter, false));
			assert_null(stripe_fault(reader));
		}
		free((void *) sound.stripe.data);
		sample_table_free(&table);
	}
	stripe_reader_destroy(reader);
}

static void
test_later_version_is_refused(void **state)
{
	StripeReader *reader = stripe_reader_create(&malloc_allocator);
	SampleTable table;
	ByteSpan stripe = make_stripe(&table, STYLE_FEW_WORDS, 10);

	((StripeHeader *) stripe.data)->version++;
	assert_false(stripe_open_bytes(reader, stripe));
	assert_string_equal(stripe_fault(reader), "the stripe has an unknown format version");
	free((void *) stripe.data);
	sample_table_free(&table);
	stripe_reader_destroy(reader);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_changed_bytes),
		cmocka_unit_test(test_changed_lexicons),
		cmocka_unit_test(test_cut_stripes_fail),
		cmocka_unit_test(test_failing_source_is_no_damage),
		cmocka_unit_test(test_later_version_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
