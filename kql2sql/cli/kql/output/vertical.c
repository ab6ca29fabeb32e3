/*
 * vertical.c - a line for each value, after its column's name. Long text goes on in further lines.
 */
#include <inttypes.h>
#include <stdio.h>

#include "cli/common/display.h"
#include "cli/kql/output/highlight.h"

#define GAP 2
#define RULE_WIDTH 40
#define MIN_ROOM 10

/* Up to a line feed, or to a late space if the line is too wide. */
static size_t
line_size(ByteSpan text, size_t room)
{
	size_t size = display_fitting_size(text, room);
	const uint8_t *end = memchr(text.data, '\n', size + (size < text.size));

	if (end != NULL || size == text.size)
		return end != NULL ? (size_t) (end - text.data) : size;
	end = memrchr(text.data + size / 2, ' ', size - size / 2);
	return end != NULL ? (size_t) (end + 1 - text.data) : size;
}

static void
put_value(Output *output, ByteSpan value, size_t indent, size_t max_lines)
{
	size_t width = output->terminal_width;
	size_t room = width > indent + MIN_ROOM ? width - indent : MIN_ROOM;

	for (size_t line = 1; value.size > 0; line++)
	{
		bool is_last = line == max_lines || width == 0;
		size_t size = is_last ? value.size : line_size(value, room);

		highlight_append(output, &output->text, span_of(value.data, size),
						 width > 0 ? room : SIZE_MAX);
		size += size < value.size && value.data[size] == '\n';
		value = span_of(value.data + size, value.size - size);
		if (value.size > 0)
		{
			output_put(output, "\n");
			output_repeat(output, ' ', indent);
		}
	}
	output_put(output, "\n");
}

void
vertical_put_row(Output *output, const ByteSpan *values, uint64_t number, size_t max_lines)
{
	size_t limit = output->terminal_width > 0 ? output->terminal_width / 3 + 1 : SIZE_MAX;
	size_t start = output->text.size;
	size_t widest = 0;
	char rule[RULE_WIDTH];

	/* A hit of `search` has the columns of all other tables too. */
	bool hides_empty = max_lines != SIZE_MAX && output->column_count > 0 &&
					   span_equals(output->columns[0].name, span_of_string("$table"));

	for (size_t i = 0; i < output->column_count; i++)
	{
		if (hides_empty && values[i].size == 0)
			continue;

		size_t width = display_append(&output->text, output->columns[i].name, limit);

		widest = width > widest ? width : widest;
		output->text.size = start;
	}

	size_t size = snprintf(rule, sizeof(rule), "-- row %" PRIu64 " ", number);

	output_put(output, rule);
	output_repeat(output, '-', RULE_WIDTH - size);
	output_put(output, "\n");
	for (size_t i = 0; i < output->column_count; i++)
	{
		if (hides_empty && values[i].size == 0)
			continue;

		size_t width = display_append(&output->text, output->columns[i].name, limit);

		output_repeat(output, ' ', values[i].size > 0 ? widest + GAP - width : 0);
		put_value(output, values[i], widest + GAP, max_lines);
	}
}

static void
put_row(Output *output, const ByteSpan *values)
{
	vertical_put_row(output, values, output->row_count, SIZE_MAX);
}

const OutputFormat vertical_output = {.name = "vertical", .row = put_row, .between_results = "\n"};
