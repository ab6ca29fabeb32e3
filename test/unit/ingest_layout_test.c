#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "ingest/file_layout.h"

typedef struct Case
{
	const char *text;
	const char *expected; /* format, columns, first line and data; or a part of the message */
	HeaderChoice header;
	const char *format;
} Case;

static void
check_cases(const Case *cases, uint32_t column_count)
{
	static const char *const names[] = {"Time", "Level", "Message"};

	for (; cases->text != NULL; cases++)
	{
		LayoutRequest request = {cases->format != NULL ? input_format_named(cases->format) : NULL,
								 cases->header, names, column_count};
		FileLayout layout;
		LayoutFailure failure;
		char columns[4] = "";
		char found[256];

		if (!file_layout_detect(&layout, &request, span_of_string(cases->text), true, &failure))
		{
			if (strstr(failure.message, cases->expected) == NULL)
				fail_msg("%s: %s", cases->text, failure.message);
			continue;
		}
		for (uint32_t i = 0; i < layout.field_count; i++)
			columns[i] = names[layout.columns[i]][0];
		snprintf(found, sizeof(found), "%s %s %d %s", file_layout_name(&layout), columns,
				 (int) layout.first_line, cases->text + layout.data_offset);
		assert_string_equal(found, cases->expected);
	}
}

static void
separators_are_detected(void **state)
{
	check_cases((Case[]){{"", "csv TLM 1 "},
						 {"1,a,b", "csv TLM 1 1,a,b"},
						 {"1;a;b,c", "scsv TLM 1 1;a;b,c"},
						 {"1\ta\tb;c", "tsv TLM 1 1\ta\tb;c"},
						 {"1|a|b", "psv TLM 1 1|a|b"},
						 {"1,a,\"b;c;d\"", "csv TLM 1 1,a,\"b;c;d\""},
						 {"1;a;b,c,d\n2;a;b", "scsv TLM 1 1;a;b,c,d\n2;a;b"},
						 {"1;a;b;c", "scsv TLM 1 1;a;b;c"},
						 {"1,\"a\nb", "csv TLM 1 1,\"a\nb"},
						 {"1;a;b,c,d", "equally well as csv and as scsv"},
						 {"1;a;b,c,d", "csv TLM 1 1;a;b,c,d", .format = "csv"},
						 {"sep=;\r\n1;a;b,c,d", "scsv TLM 2 1;a;b,c,d"},
						 {"{\"a\":1,\"b\":2,\"c\":3}", "json  1 {\"a\":1,\"b\":2,\"c\":3}"},
						 {"\1\2\3\4", "not text"},
						 {0}},
				3);
	check_cases((Case[]){{"a;b\nc;d", "tsv T 1 a;b\nc;d"},
						 {"a,b", "tsv T 1 a,b"},
						 {"a\tb", "csv T 1 a\tb"},
						 {"Time\na", "csv T 2 a"},
						 {0}},
				1);
}

static void
headers_map_fields_to_columns(void **state)
{
	check_cases((Case[]){{"Time,Level,Message\nx", "csv TLM 2 x"},
						 {"\xef\xbb\xbf\"message\"; TIME \r\nx", "scsv MT 2 x"},
						 {"Message\rx\r", "csv M 2 x\r"},
						 {"Time,Level,Text\nx", "csv TLM 2 x"},
						 {"1,level,b", "csv TLM 1 1,level,b"},
						 {"Level,Time,Text\nx", "names \"Text\""},
						 {"Time,Level,Message,Host\nx", "names \"Host\""},
						 {"Time,time\nx", "\"Time\" twice"},
						 {"\na,b,c\nx", "csv TLM 3 x", HEADER_PRESENT},
						 {"a,b\nx", "names \"a\"", HEADER_PRESENT},
						 {"", "csv TLM 1 ", HEADER_PRESENT},
						 {"Time,Level,Message", "csv TLM 1 Time,Level,Message", HEADER_ABSENT},
						 {0}},
				3);
}

static void
only_a_title_above_a_header_is_skipped(void **state)
{
	check_cases((Case[]){{"Report;;\n;;\n\nTime;Level;Message\nx", "scsv TLM 5 x"},
						 {"Report\n1,a,b", "csv TLM 1 Report\n1,a,b"},
						 {"1,a,\nTime,Level,Message", "csv TLM 1 1,a,\nTime,Level,Message"},
						 {0}},
				3);
	check_cases((Case[]){{"noon\ntime\nx", "tsv T 1 noon\ntime\nx"}, {0}}, 1);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(separators_are_detected),
		cmocka_unit_test(headers_map_fields_to_columns),
		cmocka_unit_test(only_a_title_above_a_header_is_skipped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
