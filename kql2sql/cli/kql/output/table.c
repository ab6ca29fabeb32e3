/*
 * table.c - aligned columns, a line per row. The first rows set the widths, and the rest stream.
 *
 * On a terminal the widest text is cut, visibly, until the row fits. If too little of it would be
 * left, the rows are shown vertically instead. Elsewhere nothing is ever cut.
 */
#include <stdlib.h>

#include "cli/common/display.h"
#include "cli/kql/output/highlight.h"
#include "core/base/arena.h"
#include "core/text/scanner.h"
#include "core/time/datetime.h"
#include "ingest/log_time.h"

#define MAX_HELD_ROWS 1000
#define MAX_HELD_BYTES ((size_t) 4 << 20)
#define GAP "  "
#define MIN_CUT_WIDTH 20
#define MAX_VERTICAL_LINES 12 /* of one value */

/* One very long value should not pad every other row to its length. */
#define MAX_PADDED_WIDTH 200

typedef struct Table
{
	size_t *widths;
	bool *is_whole;   /* of each column: numbers and times are never cut */
	size_t max_width; /* of a line, or 0 */
	bool has_time;    /* in some column */
	bool is_streaming;
	bool is_vertical;
	size_t held_count;
	ByteSpan *held[MAX_HELD_ROWS];
	Arena memory;
	ByteBuffer cell;
} Table;

static size_t
line_width(const Output *output, const Table *table)
{
	size_t total = 0;

	for (size_t i = 0; i < output->column_count; i++)
		total += table->widths[i] + (i > 0 ? strlen(GAP) : 0);
	return total;
}

/* Of the time that starts a log's line, with its brackets and the spaces after it; or 0. */
static size_t
leading_time_size(ByteSpan text)
{
	const TimeRules rules = {.written = DATETIME_POSTGRES_EPOCH};
	Scanner rest = scanner_of(text);
	bool has_bracket = scan_byte(&rest, '[');
	size_t size = 0;
	LogTime time;

	for (int format = TIME_FORMAT_ISO; size == 0 && format <= TIME_FORMAT_LAST_CERTAIN; format++)
		size = log_time_scan(scan_rest(&rest), format, &rules, &time);
	rest.at += size;
	if (size == 0 || (has_bracket && !scan_byte(&rest, ']')) || !scan_spaces(&rest))
		return 0;
	return rest.at - text.data;
}

/* Where text has to be cut, the time goes first, since another column shows it. */
static size_t
append_value(const Output *output, Table *table, ByteSpan value, size_t room)
{
	ByteBuffer *cell = &table->cell;
	ByteSpan mark = span_of_string("…");
	bool is_cut =
		table->has_time && room != SIZE_MAX && display_fitting_size(value, room) < value.size;
	size_t skipped = is_cut ? leading_time_size(value) : 0;

	if (skipped == 0)
		return highlight_append(output, cell, value, room);

	size_t width = highlight_append(output, cell, span_part(value, skipped, value.size), room - 1);

	if (span_has_prefix(bytes_span(cell), mark))
		return width;
	bytes_extend(cell, mark.size);
	memmove(cell->data + mark.size, cell->data, cell->size - mark.size);
	memcpy(cell->data, mark.data, mark.size);
	return width + 1;
}

static void
put_line(Output *output, const ByteSpan *values, bool is_header)
{
	Table *table = output->state;
	size_t total = line_width(output, table);
	size_t spare = table->max_width > total ? table->max_width - total : 0;
	size_t owed = 0; /* spaces, put only when text follows */

	for (size_t i = 0; i < output->column_count; i++)
	{
		bool is_number = output->columns[i].style == STYLE_NUMBER;
		size_t column = table->widths[i];
		size_t room = column + spare > MIN_CUT_WIDTH ? column + spare : MIN_CUT_WIDTH;

		room = table->is_whole[i] || table->max_width == 0 ? SIZE_MAX : room;
		table->cell.size = 0;

		size_t width = is_header ? display_append(&table->cell, values[i], room)
								 : append_value(output, table, values[i], room);
		size_t padding = column > width ? column - width : 0;
		size_t excess = width > column ? width - column : 0;

		spare -= excess < spare ? excess : spare;
		if (table->cell.size > 0)
		{
			output_repeat(output, ' ', owed + (is_number ? padding : 0));
			bytes_append(&output->text, table->cell.data, table->cell.size);
			owed = is_number ? 0 : padding;
		}
		else
			owed += padding;
		owed += strlen(GAP);
	}
	output_put(output, "\n");
}

static void
widen_for(const Output *output, Table *table, const ByteSpan *values)
{
	size_t limit = output->terminal_width > 0 ? output->terminal_width : MAX_PADDED_WIDTH;

	for (size_t i = 0; i < output->column_count; i++)
	{
		size_t width = display_append(&table->cell, values[i], limit);
		int64_t ticks;
		bool is_time = table->max_width > 0 && value_is_datetime(values[i], &ticks);

		table->cell.size = 0;
		table->has_time |= is_time;
		table->is_whole[i] |= is_time || output->columns[i].style == STYLE_NUMBER;
		if (width > table->widths[i])
			table->widths[i] = width;
	}
}

static bool
fit_terminal(const Output *output, Table *table)
{
	size_t least = table->max_width / 4 > MIN_CUT_WIDTH ? table->max_width / 4 : MIN_CUT_WIDTH;

	for (size_t total = line_width(output, table); total > table->max_width; total--)
	{
		size_t *widest = NULL;

		for (size_t i = 0; i < output->column_count; i++)
			if (!table->is_whole[i] && table->widths[i] > (widest != NULL ? *widest : least))
				widest = &table->widths[i];
		if (widest == NULL)
			return false;
		--*widest;
	}
	return true;
}

static void
put_values(Output *output, const ByteSpan *values, uint64_t number)
{
	if (((Table *) output->state)->is_vertical)
		vertical_put_row(output, values, number, MAX_VERTICAL_LINES);
	else
		put_line(output, values, false);
}

static void
put_header(Output *output, const ByteSpan *names)
{
	const Table *table = output->state;

	put_line(output, names, true);
	for (size_t i = 0; i < output->column_count; i++)
	{
		output_put(output, i > 0 ? GAP : "");
		output_repeat(output, '-', table->widths[i]);
	}
	output_put(output, "\n");
}

static void
start_streaming(Output *output)
{
	Table *table = output->state;

	if (table->is_streaming)
		return;
	table->is_streaming = true;

	ByteSpan *names = ARENA_ARRAY(&table->memory, ByteSpan, output->column_count);

	for (size_t i = 0; i < output->column_count; i++)
		names[i] = output->columns[i].name;
	widen_for(output, table, names);
	table->is_vertical = table->max_width > 0 && !fit_terminal(output, table);
	if (!table->is_vertical)
		put_header(output, names);
	for (size_t i = 0; i < table->held_count; i++)
		put_values(output, table->held[i], i + 1);
}

static void
begin_table(Output *output)
{
	Table *table = output->state = allocator_get(&malloc_allocator, sizeof(Table));

	*table = (Table){.max_width = output->is_endless ? 0 : output->terminal_width};
	arena_init(&table->memory, &malloc_allocator);
	bytes_init(&table->cell, &malloc_allocator);
	table->widths = ARENA_ZEROS(&table->memory, size_t, output->column_count);
	table->is_whole = ARENA_ZEROS(&table->memory, bool, output->column_count);
}

static void
put_row(Output *output, const ByteSpan *values)
{
	Table *table = output->state;

	if (table->is_streaming)
	{
		put_values(output, values, output->row_count);
		return;
	}

	ByteSpan *copy = ARENA_ARRAY(&table->memory, ByteSpan, output->column_count);

	for (size_t i = 0; i < output->column_count; i++)
		copy[i] =
			span_of(arena_copy(&table->memory, values[i].data, values[i].size), values[i].size);
	widen_for(output, table, copy);
	table->held[table->held_count++] = copy;
	if (table->held_count == MAX_HELD_ROWS || table->memory.size > MAX_HELD_BYTES)
		start_streaming(output);
}

static void
end_table(Output *output)
{
	Table *table = output->state;

	start_streaming(output);
	arena_free(&table->memory);
	bytes_free(&table->cell);
	free(table);
}

const OutputFormat table_output = {"table", begin_table, put_row, start_streaming, end_table, "\n"};
