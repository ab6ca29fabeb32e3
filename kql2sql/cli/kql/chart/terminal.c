/*
 * terminal.c - draws a chart with characters: lines in Braille dots, and the rest in blocks.
 *
 * Without colour, each series has a character of its own instead.
 */
#include <math.h>
#include <stdlib.h>

#include "cli/common/display.h"
#include "cli/kql/chart/axis.h"
#include "core/base/arena_string.h"

#define DEFAULT_WIDTH 80
#define MIN_WIDTH 30
#define MAX_WIDTH 200
#define PLOT_HEIGHT 15
#define COLUMNS_PER_TICK 10
#define PIE_RADIUS 7
#define FULL 8 /* eighths of a cell */

typedef struct Cell
{
	int series;
	uint8_t dots; /* the bits of a Braille pattern */
	uint8_t fill; /* in eighths, from below */
} Cell;

typedef struct Drawing
{
	const Chart *chart;
	Output *output;
	Arena memory;
	int width;
	bool needs_marks; /* to tell the series apart */

	/* The plot, whose row 0 is the lowest. */
	Axis x;
	Axis y;
	int columns;
	int rows;
	Cell *cells;
} Drawing;

static const int colors[CHART_MAX_SERIES] = {33, 208, 35, 160, 135, 137, 212, 245, 142, 38};
static const char *const marks[CHART_MAX_SERIES] = {"*", "o", "x", "+", "#",
													"%", "@", "=", "~", "$"};
static const char *const rising[FULL + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
static const char *const growing[FULL + 1] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};

static void
put_times(Drawing *drawing, const char *text, int count)
{
	for (int i = 0; i < count; i++)
		output_put(drawing->output, text);
}

static void
put_colored(Drawing *drawing, int series, const char *text, int count)
{
	if (drawing->output->has_color)
		output_put(drawing->output,
				   arena_format(&drawing->memory, "\033[38;5;%dm", colors[series]));
	put_times(drawing, text, count);
	output_put(drawing->output, drawing->output->has_color ? "\033[0m" : "");
}

static int
put_text(Drawing *drawing, const char *text, int room)
{
	return (int) display_append(&drawing->output->text, span_of_string(text), room > 1 ? room : 1);
}

static int
width_of(Drawing *drawing, const char *text, int room)
{
	size_t size = drawing->output->text.size;
	int width = put_text(drawing, text, room);

	drawing->output->text.size = size;
	return width;
}

static void
end_line(Drawing *drawing)
{
	ByteBuffer *text = &drawing->output->text;

	while (text->size > 0 && text->data[text->size - 1] == ' ')
		text->size--;
	output_put(drawing->output, "\n");
}

static void
put_line(Drawing *drawing, const char *text)
{
	if (*text == '\0')
		return;
	put_text(drawing, text, INT32_MAX);
	end_line(drawing);
}

static const char *
block_of(const Drawing *drawing, int series)
{
	return drawing->needs_marks ? marks[series] : rising[FULL];
}

static void
put_legend(Drawing *drawing)
{
	const Chart *chart = drawing->chart;
	int used = 0;

	if (chart->series_count == 1 && strcmp(chart->series[0], chart->request.y_title) == 0)
		return;
	for (int series = 0; series < chart->series_count; series++)
	{
		int width = width_of(drawing, chart->series[series], drawing->width - 2) + 2;

		if (used + width > drawing->width)
		{
			end_line(drawing);
			used = 0;
		}
		put_colored(drawing, series, block_of(drawing, series), 1);
		put_times(drawing, " ", 1);
		put_text(drawing, chart->series[series], drawing->width - 2);
		put_times(drawing, " ", 3);
		used += width + 3;
	}
	end_line(drawing);
}

/* Lines and columns */

static int
clamped(double place, int count)
{
	return (int) fmax(0, fmin(floor(place), count - 1));
}

static void
set_dot(Drawing *drawing, double x, double y, int series)
{
	static const uint8_t bits[4][2] = {{0x40, 0x80}, {0x04, 0x20}, {0x02, 0x10}, {0x01, 0x08}};
	int across = clamped(x, 2 * drawing->columns);
	int up = clamped(y, 4 * drawing->rows);
	Cell *cell = &drawing->cells[up / 4 * drawing->columns + across / 2];

	cell->dots |= bits[up % 4][across % 2];
	cell->series = series;
}

static void
draw_segment(Drawing *drawing, const Point *from, const Point *to)
{
	double x = axis_place(&drawing->x, from->x) * 2 * drawing->columns;
	double y = axis_place(&drawing->y, from->y) * 4 * drawing->rows;
	double across = axis_place(&drawing->x, to->x) * 2 * drawing->columns - x;
	double up = axis_place(&drawing->y, to->y) * 4 * drawing->rows - y;
	int steps = (int) fmax(fabs(across), fabs(up)) + 1;

	for (int i = 0; i <= steps; i++)
		set_dot(drawing, x + across * i / steps, y + up * i / steps, to->series);
}

static void
draw_lines(Drawing *drawing)
{
	const Chart *chart = drawing->chart;
	const Point *latest[CHART_MAX_SERIES] = {0};

	for (const Point *point = chart->points; point < chart->points + chart->point_count; point++)
	{
		const Point *from = latest[point->series];

		draw_segment(drawing, from != NULL && !chart_has_gap(chart, from, point) ? from : point,
					 point);
		latest[point->series] = point;
	}
}

/* Series are stacked. Where several columns fall on one place, the tallest shows. */
static void
draw_column(Drawing *drawing, const Point *point)
{
	double left = axis_place(&drawing->x, point->x - drawing->chart->step / 2) * drawing->columns;
	double right = axis_place(&drawing->x, point->x + drawing->chart->step / 2) * drawing->columns;
	double low = axis_place(&drawing->y, point->base + fmin(point->y, 0)) * drawing->rows;
	double high = axis_place(&drawing->y, point->base + fmax(point->y, 0)) * drawing->rows;
	int first = clamped(left + 1e-6, drawing->columns);
	int count = right - left < 1 ? 1 : (int) (right - left + 1e-6) - (right - left >= 3);

	for (int row = clamped(low + 1e-6, drawing->rows); row < drawing->rows && row < high - 1e-6;
		 row++)
	{
		double own = fmin(high, row + 1) - fmax(low, row);
		int fill = point->y < 0 ? FULL : (int) fmax(1, round(fmin(high - row, 1) * FULL));

		for (int column = first; column < first + count && column < drawing->columns; column++)
		{
			Cell *cell = &drawing->cells[row * drawing->columns + column];

			if (fill < cell->fill)
				continue;
			if (own * FULL > cell->fill || own > 0.5)
				cell->series = point->series;
			cell->fill = fill;
		}
	}
}

static void
put_cell(Drawing *drawing, const Cell *cell)
{
	char braille[] = {(char) 0xe2, (char) (0xa0 | cell->dots >> 6),
					  (char) (0x80 | (cell->dots & 63)), '\0'};

	if (cell->dots == 0 && cell->fill == 0)
		put_times(drawing, " ", 1);
	else if (drawing->needs_marks)
		put_colored(drawing, cell->series, marks[cell->series], 1);
	else
		put_colored(drawing, cell->series, cell->dots != 0 ? braille : rising[cell->fill], 1);
}

static int
tick_column(const Drawing *drawing, int tick)
{
	return clamped(axis_place(&drawing->x, drawing->x.ticks[tick].value) * drawing->columns,
				   drawing->columns);
}

static void
put_x_axis(Drawing *drawing, int margin)
{
	const Axis *axis = &drawing->x;
	int used = 0;

	output_put(drawing->output,
			   arena_format(&drawing->memory, "%*s └", margin - 2, drawing->y.ticks[0].label));
	for (int column = 0, tick = 0; column < drawing->columns; column++)
	{
		bool has_tick = false;

		for (; tick < axis->tick_count && tick_column(drawing, tick) <= column; tick++)
			has_tick = true;
		put_times(drawing, has_tick ? "┬" : "─", 1);
	}
	end_line(drawing);
	for (int tick = 0; tick < axis->tick_count; tick++)
	{
		int width = width_of(drawing, axis->ticks[tick].label, drawing->columns);
		int start = (int) fmin(margin + tick_column(drawing, tick) - (int) (width / 2),
							   drawing->width - width);

		if (start <= used)
			continue;
		put_times(drawing, " ", start - used);
		used = start + put_text(drawing, axis->ticks[tick].label, drawing->columns);
	}
	end_line(drawing);
	put_times(drawing, " ",
			  (int) fmin(margin, drawing->width - width_of(drawing, axis->title, INT32_MAX)));
	put_line(drawing, axis->title);
}

static void
put_plot(Drawing *drawing)
{
	const Chart *chart = drawing->chart;
	bool has_columns = chart->request.kind == CHART_COLUMN;
	int margin = 0;

	drawing->y = axis_of_y(chart, has_columns, 5, &drawing->memory);
	for (int i = 0; i < drawing->y.tick_count; i++)
		margin = (int) fmax(margin, (double) strlen(drawing->y.ticks[i].label) + 2);

	int steps = drawing->y.tick_count > 2 ? drawing->y.tick_count - 1 : 1;
	int rows_per_tick = PLOT_HEIGHT / steps;

	drawing->rows = rows_per_tick * steps;
	drawing->columns = drawing->width - margin - 1;
	drawing->cells = ARENA_ZEROS(&drawing->memory, Cell, drawing->rows * drawing->columns);
	drawing->x = axis_of_x(chart, drawing->columns / COLUMNS_PER_TICK, &drawing->memory);

	/* The same whole number of cells for each column. */
	int slots =
		has_columns ? (int) fmin(round((drawing->x.max - drawing->x.min) / chart->step), 1e6) : 0;

	if (slots > 0 && slots < drawing->columns)
	{
		drawing->columns -= drawing->columns % slots;
		drawing->x = axis_of_x(chart, drawing->columns / COLUMNS_PER_TICK, &drawing->memory);
	}
	for (size_t i = 0; has_columns && i < chart->point_count; i++)
		draw_column(drawing, &chart->points[i]);
	if (!has_columns)
		draw_lines(drawing);

	put_line(drawing, drawing->y.title);
	for (int row = drawing->rows; row > 0; row--)
	{
		bool has_tick = row % rows_per_tick == 0;

		output_put(drawing->output,
				   arena_format(&drawing->memory, "%*s %s", margin - 2,
								has_tick ? drawing->y.ticks[row / rows_per_tick].label : "",
								has_tick ? "┤" : "│"));
		for (int column = 0; column < drawing->columns; column++)
			put_cell(drawing, &drawing->cells[(row - 1) * drawing->columns + column]);
		end_line(drawing);
	}
	put_x_axis(drawing, margin);
	put_legend(drawing);
}

/* Bars and pies */

static int
widest_category(Drawing *drawing, int room)
{
	int widest = 1;

	for (size_t i = 0; i < drawing->chart->category_count; i++)
		widest = (int) fmax(widest, width_of(drawing, drawing->chart->categories[i], room));
	return widest;
}

static void
put_padded(Drawing *drawing, const char *text, int width)
{
	put_times(drawing, " ", width - put_text(drawing, text, width));
}

/* A line for each point, with its value. */
static void
put_bars(Drawing *drawing)
{
	const Chart *chart = drawing->chart;
	const Point *end = chart->points + chart->point_count;
	int name_width = widest_category(drawing, drawing->width * 2 / 5);
	int value_width = 0;
	double min = 0;
	double max = 0;

	for (const Point *point = chart->points; point < end; point++)
	{
		value_width =
			(int) fmax(value_width, (double) strlen(value_label(point->y, &drawing->memory)));
		min = fmin(min, point->y);
		max = fmax(max, point->y);
	}

	double cells_per_unit =
		fmax(drawing->width - name_width - value_width - 5, 1) / fmax(max - min, 1e-300);
	int left_room = (int) ceil(-min * cells_per_unit);

	put_line(drawing, arena_format(&drawing->memory, "%s%s%s", chart->request.y_title,
								   *chart->request.y_title ? " by " : "", chart->request.x_title));
	for (const Point *point = chart->points; point < end; point++)
	{
		bool is_first = point == chart->points || point[-1].x != point->x;
		int eighths = (int) ceil(fabs(point->y) * cells_per_unit * FULL - 1e-6);
		bool is_whole = point->y < 0 || drawing->needs_marks;
		int cells = (eighths + (is_whole ? FULL - 1 : 0)) / FULL;

		put_padded(drawing, is_first ? chart->categories[(size_t) point->x] : "", name_width);
		put_times(drawing, " ", 1 + left_room - (point->y < 0 ? cells : 0));
		put_times(drawing, "│", point->y >= 0);
		put_colored(drawing, point->series, block_of(drawing, point->series), cells);
		put_colored(drawing, point->series, growing[eighths % FULL], !is_whole);
		put_times(drawing, "│", point->y < 0);
		put_times(drawing, " ", 1);
		put_line(drawing, value_label(point->y, &drawing->memory));
	}
	put_legend(drawing);
}

/* The slice at a place, in radii from the centre, or NULL. They go clockwise from the top. */
static const Point *
slice_at(const Chart *chart, double total, double right, double up)
{
	double left = total * fmod(atan2(right, up) / (2 * M_PI) + 1, 1);

	for (size_t i = 0; i < chart->point_count && hypot(right, up) <= 1; i++)
		if ((left -= chart->points[i].y) < 0)
			return &chart->points[i];
	return NULL;
}

static void
put_pie(Drawing *drawing)
{
	const Chart *chart = drawing->chart;
	int radius = drawing->width >= 60 ? PIE_RADIUS : 0;
	int name_width = widest_category(drawing, drawing->width - 4 * radius - 24);
	double total = 0;

	for (size_t i = 0; i < chart->point_count; i++)
		total += chart->points[i].y;
	put_line(drawing, arena_format(&drawing->memory, "%s by %s", chart->request.y_title,
								   chart->request.x_title));
	for (int row = 0; row < 2 * radius || row < (int) chart->point_count; row++)
	{
		for (int column = 0; column < 4 * radius; column++)
		{
			const Point *slice =
				slice_at(chart, total, (column + 0.5) / (2 * radius) - 1, 1 - (row + 0.5) / radius);

			if (slice != NULL)
				put_colored(drawing, (int) slice->x, block_of(drawing, (int) slice->x), 1);
			else
				put_times(drawing, " ", 1);
		}
		if (row < (int) chart->point_count)
		{
			const Point *slice = &chart->points[row];

			put_times(drawing, " ", 2);
			put_colored(drawing, (int) slice->x, block_of(drawing, (int) slice->x), 1);
			put_times(drawing, " ", 1);
			put_padded(drawing, chart->categories[(size_t) slice->x], name_width);
			output_put(drawing->output, arena_format(&drawing->memory, " %5.1f%%  %s",
													 total > 0 ? 100 * slice->y / total : 0,
													 value_label(slice->y, &drawing->memory)));
		}
		end_line(drawing);
	}
}

void
chart_draw_text(const Chart *chart, Output *output)
{
	ChartKind kind = chart->request.kind;
	size_t width = output->terminal_width > 0 ? output->terminal_width : DEFAULT_WIDTH;
	Drawing drawing = {
		chart, output, .width = (int) fmax(MIN_WIDTH, fmin((double) width, MAX_WIDTH)),
		.needs_marks = !output->has_color && (chart->series_count > 1 || kind == CHART_PIE)};

	arena_init(&drawing.memory, &malloc_allocator);
	put_line(&drawing, chart->request.title);

	/* Columns lie down when their names would not fit under them. */
	bool names_fit = (widest_category(&drawing, MAX_WIDTH) + 2) * (int) chart->category_count <
					 drawing.width - 8;

	if (kind == CHART_PIE)
		put_pie(&drawing);
	else if (kind == CHART_BAR || (kind == CHART_COLUMN && !names_fit))
		put_bars(&drawing);
	else
		put_plot(&drawing);
	put_line(&drawing, chart->note);
	arena_free(&drawing.memory);
}
