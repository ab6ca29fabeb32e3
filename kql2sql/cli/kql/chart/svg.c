/*
 * svg.c - draws a chart as a picture that needs no script, style sheet or font of its own.
 */
#include <math.h>

#include "cli/common/display.h"
#include "cli/kql/chart/axis.h"
#include "core/base/arena_string.h"

#define WIDTH 960
#define PLOT_HEIGHT 360
#define TOP 64
#define EDGE 24
#define LINE 20
#define CHARACTER 7.2 /* a generous mean width */
#define MAX_LABEL 32  /* characters */
#define MAX_TITLE 120

typedef struct Picture
{
	const Chart *chart;
	FILE *file;
	Arena memory;
	ByteBuffer text;

	/* The edges of the plot. */
	double left;
	double right;
	double bottom;

	Axis x; /* which runs down in a bar chart */
	Axis y;
} Picture;

static const char *const colors[CHART_MAX_SERIES] = {"#2b6cb0", "#e8833a", "#3a9d5d", "#cf3f3f",
													 "#8a63b8", "#8c6248", "#dd77b4", "#7d8791",
													 "#b0ad2e", "#2aabbd"};

/* Leaves what would be shown in picture->text. */
static double
text_width(Picture *picture, const char *text, size_t most)
{
	picture->text.size = 0;
	return CHARACTER * (double) display_append(&picture->text, span_of_string(text), most);
}

static void
put_text(Picture *picture, double x, double y, const char *attributes, const char *text,
		 size_t most)
{
	if (text_width(picture, text, most) == 0)
		return;
	fprintf(picture->file, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
	bytes_append(&picture->text, "", 1);
	for (const char *at = (const char *) picture->text.data; *at != '\0'; at++)
	{
		/* XML has no way to write U+FFFE and U+FFFF. */
		if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0)
		{
			fputs("\ufffd", picture->file);
			at += 2;
		}
		else if (strchr("<>&", *at) != NULL)
			fprintf(picture->file, "&#%d;", *at);
		else
			fputc(*at, picture->file);
	}
	fputs("</text>\n", picture->file);
}

static void
put_rule(Picture *picture, double x1, double y1, double x2, double y2, bool is_strong)
{
	fprintf(picture->file, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2,
			is_strong ? "#666" : "#e4e4e4");
}

static void
put_box(Picture *picture, double x1, double y1, double x2, double y2, int series)
{
	fprintf(picture->file,
			"<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"%s\"/>\n",
			fmin(x1, x2), fmin(y1, y2), fmax(fabs(x2 - x1), 0.5), fmax(fabs(y2 - y1), 0.5),
			colors[series]);
}

static double
across(const Picture *picture, const Axis *axis, double value)
{
	return picture->left + axis_place(axis, value) * (picture->right - picture->left);
}

static double
up(const Picture *picture, const Axis *axis, double value)
{
	return picture->bottom - axis_place(axis, value) * (picture->bottom - TOP);
}

static double
down(const Picture *picture, const Axis *axis, double value)
{
	return TOP + picture->bottom - up(picture, axis, value);
}

static double
widest_label(Picture *picture, const Axis *axis)
{
	double widest = 0;

	for (int i = 0; i < axis->tick_count; i++)
		widest = fmax(widest, text_width(picture, axis->ticks[i].label, MAX_LABEL));
	return widest;
}

/* How far the labels under the plot must be turned to stay apart. */
static int
label_degrees(Picture *picture, const Axis *axis)
{
	double room = (picture->right - picture->left) / fmax(axis->tick_count, 1);

	return room >= widest_label(picture, axis) + 4 ? 0 : room >= LINE ? 45 : 90;
}

static double
height_of_labels(Picture *picture, const Axis *axis)
{
	return LINE + widest_label(picture, axis) * sin(label_degrees(picture, axis) * M_PI / 180);
}

static void
put_axes(Picture *picture, const Axis *side, const Axis *foot)
{
	bool is_bar = picture->chart->request.kind == CHART_BAR;
	int degrees = label_degrees(picture, foot);
	double label_y = picture->bottom + LINE;

	for (const Tick *tick = side->ticks; tick < side->ticks + side->tick_count; tick++)
	{
		double y = (is_bar ? down : up)(picture, side, tick->value);

		if (!is_bar)
			put_rule(picture, picture->left, y, picture->right, y, tick->value == 0);
		put_text(picture, picture->left - 8, y + 4, "text-anchor=\"end\"", tick->label, MAX_LABEL);
	}
	for (const Tick *tick = foot->ticks; tick < foot->ticks + foot->tick_count; tick++)
	{
		double x = across(picture, foot, tick->value);
		const char *slanted =
			arena_format(&picture->memory, "text-anchor=\"end\" transform=\"rotate(%d %.1f %.1f)\"",
						 -degrees, x, label_y - 4);

		put_rule(picture, x, is_bar ? TOP : picture->bottom, x, picture->bottom + 5,
				 !is_bar || tick->value == 0);
		put_text(picture, x, label_y, degrees > 0 ? slanted : "text-anchor=\"middle\"", tick->label,
				 MAX_LABEL);
	}
	put_text(picture, EDGE, TOP - 14, "fill=\"#666\"", side->title, MAX_TITLE);
	put_text(picture, (picture->left + picture->right) / 2,
			 picture->bottom + height_of_labels(picture, foot) + LINE + 4,
			 "text-anchor=\"middle\" fill=\"#666\"", foot->title, MAX_TITLE);
}

/* A piece of no length with round ends is a dot, so a point between two gaps shows. */
static void
put_lines(Picture *picture)
{
	const Chart *chart = picture->chart;

	for (int series = chart->series_count - 1; series >= 0; series--)
	{
		const Point *latest = NULL;

		fprintf(picture->file,
				"<path fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-linecap=\"round\" "
				"stroke-linejoin=\"round\" d=\"",
				colors[series]);
		for (const Point *point = chart->points; point < chart->points + chart->point_count;
			 point++)
		{
			if (point->series != series)
				continue;
			fprintf(picture->file,
					latest == NULL || chart_has_gap(chart, latest, point)
						? "\nM%.1f %.1fm-1 0a1 1 0 0 0 2 0a1 1 0 0 0 -2 0m1 0"
						: "\nL%.1f %.1f",
					across(picture, &picture->x, point->x), up(picture, &picture->y, point->y));
			latest = point;
		}
		fputs("\"/>\n", picture->file);
	}
}

static void
put_bars(Picture *picture)
{
	const Chart *chart = picture->chart;
	bool is_stacked = chart->request.is_stacked;
	double thickness = 0.8 * chart->step / (is_stacked ? 1 : chart->series_count);
	const Axis *x = &picture->x;
	const Axis *y = &picture->y;

	for (const Point *point = chart->points; point < chart->points + chart->point_count; point++)
	{
		double from = point->x - 0.4 * chart->step + (is_stacked ? 0 : point->series * thickness);
		double base = is_stacked ? point->base : 0;

		if (chart->request.kind == CHART_BAR)
			put_box(picture, across(picture, y, base), down(picture, x, from),
					across(picture, y, base + point->y), down(picture, x, from + thickness),
					point->series);
		else
			put_box(picture, across(picture, x, from), up(picture, y, base),
					across(picture, x, from + thickness), up(picture, y, base + point->y),
					point->series);
	}
}

static void
put_legend_entry(Picture *picture, int place, int color, const char *text, size_t most)
{
	double x = picture->right + EDGE;
	double y = TOP + LINE * place;

	put_box(picture, x, y, x + 12, y + 12, color);
	put_text(picture, x + 18, y + 11, "", text, most);
}

static void
put_pie(Picture *picture)
{
	const Chart *chart = picture->chart;
	double radius = PLOT_HEIGHT / 2.0;
	double x = picture->right - radius - EDGE;
	double y = TOP + radius;
	double total = 0;
	double angle = 0;

	for (size_t i = 0; i < chart->point_count; i++)
		total += chart->points[i].y;
	put_text(
		picture, EDGE, TOP - 14, "fill=\"#666\"",
		arena_format(&picture->memory, "%s by %s", chart->request.y_title, chart->request.x_title),
		MAX_TITLE);
	for (int i = 0; i < (int) chart->point_count; i++)
	{
		const Point *slice = &chart->points[i];
		double share = total > 0 ? slice->y / total : 0;

		/* In halves, since one arc cannot be a whole circle. */
		fprintf(picture->file, "<path fill=\"%s\" d=\"M%.2f %.2fl%.2f %.2f", colors[(int) slice->x],
				x, y, radius * sin(angle), -radius * cos(angle));
		for (int half = 0; half < 2; half++)
		{
			angle += M_PI * share;
			fprintf(picture->file, "A%.0f %.0f 0 0 1 %.2f %.2f", radius, radius,
					x + radius * sin(angle), y - radius * cos(angle));
		}
		fputs("z\"/>\n", picture->file);
		put_legend_entry(picture, i, (int) slice->x, chart->categories[(size_t) slice->x],
						 MAX_LABEL);
		put_text(picture, WIDTH - EDGE, TOP + LINE * i + 11, "text-anchor=\"end\"",
				 arena_format(&picture->memory, "%s (%.1f%%)",
							  value_label(slice->y, &picture->memory), 100 * share),
				 MAX_LABEL);
	}
}

static void
begin_picture(Picture *picture, double height)
{
	const Chart *chart = picture->chart;

	height += *chart->note != '\0' ? LINE : 0;
	fprintf(picture->file,
			"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
			"viewBox=\"0 0 %d %.0f\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
			"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
			WIDTH, height, WIDTH, height);
	put_text(picture, EDGE, 28, "font-size=\"16\" font-weight=\"bold\"", chart->request.title, 90);
	put_text(picture, EDGE, height - 14, "fill=\"#666\"", chart->note, 2 * MAX_TITLE);
}

static void
put_plot(Picture *picture)
{
	const Chart *chart = picture->chart;
	ChartKind kind = chart->request.kind;
	bool has_legend =
		chart->series_count > 1 || strcmp(chart->series[0], chart->request.y_title) != 0;
	const Axis *side = kind == CHART_BAR ? &picture->x : &picture->y;
	const Axis *foot = kind == CHART_BAR ? &picture->y : &picture->x;
	double legend_width = 0;

	for (int i = 0; has_legend && i < chart->series_count; i++)
		legend_width = fmax(legend_width, EDGE + text_width(picture, chart->series[i], MAX_LABEL));
	picture->x = axis_of_x(chart, 10, &picture->memory);
	picture->y =
		axis_of_y(chart, chart->request.is_stacked && kind >= CHART_COLUMN, 7, &picture->memory);
	picture->left = EDGE + 8 + widest_label(picture, side);
	picture->right = WIDTH - 2 * EDGE - legend_width;
	if (label_degrees(picture, foot) == 45)
		picture->left = fmax(picture->left, height_of_labels(picture, foot));
	picture->bottom = TOP + PLOT_HEIGHT;
	if (kind == CHART_BAR)
		picture->bottom = TOP + fmax(LINE * CHART_MAX_SERIES, (LINE + 4) * side->tick_count);

	begin_picture(picture, picture->bottom + height_of_labels(picture, foot) + 2 * LINE + 4);
	put_axes(picture, side, foot);
	(kind >= CHART_COLUMN ? put_bars : put_lines)(picture);
	for (int i = 0; has_legend && i < chart->series_count; i++)
		put_legend_entry(picture, i, i, chart->series[i], MAX_LABEL);
}

void
chart_draw_svg(const Chart *chart, FILE *file)
{
	Picture picture = {chart, file, .right = WIDTH / 2.0};

	arena_init(&picture.memory, &malloc_allocator);
	bytes_init(&picture.text, &malloc_allocator);
	if (chart->request.kind == CHART_PIE)
	{
		begin_picture(&picture, TOP + PLOT_HEIGHT + EDGE);
		put_pie(&picture);
	}
	else
		put_plot(&picture);
	fputs("</svg>\n", file);
	bytes_free(&picture.text);
	arena_free(&picture.memory);
}
