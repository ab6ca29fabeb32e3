/*
 * The readers' tests of many bytes at once, with the odd byte at every place of every short text.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "ingest/json.h"

#define LONGEST 100

/* Of its exact size, so that the sanitizer sees a read past the end. */
static uint8_t *
letters_with(size_t size, size_t place, uint8_t odd)
{
	uint8_t *text = memset(malloc(size), 'a', size);

	text[place] = odd;
	return text;
}

static void
the_first_byte_that_cannot_be_stored_is_found(void **state)
{
	for (size_t size = 1; size <= LONGEST; size++)
		for (size_t place = 0; place < size; place++)
		{
			uint8_t *text = letters_with(size, place, place % 2 == 0 ? 0 : 0xff);

			assert_int_equal(storable_prefix_size(span_of(text, size)), place);
			text[place] = 0x7f;
			assert_int_equal(storable_prefix_size(span_of(text, size)), size);
			if (place + 2 < size)
			{
				text[place] = 0xc3;
				text[place + 1] = 0xa9;
				assert_int_equal(storable_prefix_size(span_of(text, size)), size);
				text[size - 1] = 0;
				assert_int_equal(storable_prefix_size(span_of(text, size)), size - 1);
			}
			free(text);
		}
}

static void
a_quote_or_a_control_code_in_a_json_string_is_found(void **state)
{
	Repairs repairs = {0};

	arena_init(&repairs.arena, &malloc_allocator);
	for (size_t size = 5; size <= LONGEST; size++)
		for (size_t place = 2; place < size - 2; place++)
		{
			uint8_t *text = letters_with(size, place, '"');
			ByteSpan json = span_of(text, size);

			text[0] = '[';
			text[1] = text[size - 2] = '"';
			text[size - 1] = ']';
			assert_false(json_is_nested(json));
			text[place] = 0x1f;
			assert_true(json_is_nested(json));
			assert_int_equal(json_for_jsonb(&repairs, json).size, size - 1 + strlen("\\u001f"));
			text[place] = ' ';
			assert_int_equal(json_for_jsonb(&repairs, json).size, size);
			free(text);
		}
	arena_free(&repairs.arena);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_byte_that_cannot_be_stored_is_found),
		cmocka_unit_test(a_quote_or_a_control_code_in_a_json_string_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
