#include "cli/kql/chart/axis.h"

#include <math.h>
#include <time.h>

#include "core/base/arena_string.h"

#define MINUTE 60.0
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define MONTH (30.5 * DAY)

const char *
value_label(double value, Arena *memory)
{
	return arena_format(memory, fabs(value) < 1e15 && value == round(value) ? "%.0f" : "%.6g",
						value + 0.0);
}

/* The least of 1, 2 and 5 times a power of ten that is no less. */
static double
round_step(double least)
{
	double power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void
add_tick(Axis *axis, double value, const char *label)
{
	if (axis->tick_count < MAX_TICKS)
		axis->ticks[axis->tick_count++] = (Tick){value, label};
}

static void
add_number_ticks(Axis *axis, double step, Arena *memory)
{
	static const char *const units[] = {"", "k", "M", "G", "T"};
	double first = ceil(axis->min / step - 1e-9);
	int thousands = step >= 500 && step < 1e15 ? (int) (log10(2 * step) / 3) % 5 : 0;

	for (int i = 0; i < MAX_TICKS && first + i <= axis->max / step + 1e-9; i++)
	{
		double value = (first + i) * step + 0.0;

		add_tick(axis, value,
				 arena_format(memory, "%.12g%s", value / pow(1000, thousands),
							  value != 0 ? units[thousands] : ""));
	}
}

static const char *
time_label(double seconds, const char *format, Arena *memory)
{
	time_t whole = (time_t) floor(seconds + 1e-4);
	char *label = arena_alloc(memory, LABEL_SIZE);
	struct tm parts;

	strftime(label, LABEL_SIZE, format, gmtime_r(&whole, &parts));
	return label;
}

static void
add_month_ticks(Axis *axis, double least_step, Arena *memory)
{
	double least = least_step / MONTH;
	int months = least <= 3   ? (int) ceil(least)
				 : least <= 6 ? 6
							  : 12 * (int) round_step(fmax(least / 12, 1));
	time_t start = (time_t) axis->min;
	struct tm parts;

	gmtime_r(&start, &parts);
	for (int month = (parts.tm_year + 1900) * 12 / months * months;; month += months)
	{
		struct tm first = {.tm_mday = 1, .tm_mon = month % 12, .tm_year = month / 12 - 1900};
		double value = (double) timegm(&first);

		if (value > axis->max)
			break;
		if (value >= axis->min)
			add_tick(axis, value, time_label(value, months < 12 ? "%Y-%m" : "%Y", memory));
	}
}

static void
add_time_ticks(Axis *axis, double least_step, Arena *memory)
{
	static const double steps[] = {
		1,          2,           5,           10,          15,      30,       MINUTE,   2 * MINUTE,
		5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR,    2 * HOUR, 3 * HOUR, 6 * HOUR,
		12 * HOUR,  DAY,         2 * DAY,     4 * DAY,     7 * DAY, 14 * DAY};
	double step = least_step < 0.5 ? round_step(fmax(least_step, 0.001)) : 0;

	for (size_t i = 0; step == 0 && i < sizeof(steps) / sizeof(steps[0]); i++)
		if (steps[i] >= least_step)
			step = steps[i];
	if (step == 0)
	{
		add_month_ticks(axis, least_step, memory);
		return;
	}

	double first = ceil(axis->min / step);

	for (int i = 0; (first + i) * step <= axis->max; i++)
	{
		double value = (first + i) * step;
		const char *format = step < 1                ? "%M:%S"
							 : fmod(value, DAY) == 0 ? "%b %d"
							 : step < MINUTE         ? "%H:%M:%S"
													 : "%H:%M";
		const char *label = time_label(value, format, memory);

		if (step < 1)
			label =
				arena_format(memory, "%s.%03d", label, (int) (llround(fabs(value) * 1000) % 1000));
		add_tick(axis, value, label);
	}
}

Axis
axis_of_x(const Chart *chart, int wanted, Arena *memory)
{
	double first = chart->points[0].x;
	double last = chart->points[chart->point_count - 1].x;
	double margin = chart->request.kind >= CHART_COLUMN ? chart->step / 2 : 0;
	Axis axis = {first - margin, last + margin, chart->request.x_title};

	if (chart->scale == SCALE_CATEGORY)
	{
		axis.min = -0.5;
		axis.max = (double) chart->category_count - 0.5;
		for (size_t i = 0; i < chart->category_count; i++)
			add_tick(&axis, (double) i, chart->categories[i]);
		return axis;
	}
	if (axis.min == axis.max)
	{
		margin = chart->scale == SCALE_TIME ? MINUTE : fmax(1, fabs(first) / 10);
		axis.min -= margin;
		axis.max += margin;
	}

	double least_step = (axis.max - axis.min) / fmax(wanted, 2);

	if (chart->scale == SCALE_NUMBER)
		add_number_ticks(&axis, round_step(fmax(least_step, chart->step * 0.99)), memory);
	else
	{
		add_time_ticks(&axis, least_step, memory);
		axis.title =
			arena_format(memory, "%s (UTC), %s to %s", axis.title,
						 time_label(first, "%F %T", memory), time_label(last, "%F %T", memory));
	}
	return axis;
}

Axis
axis_of_y(const Chart *chart, bool is_stacked, int wanted, Arena *memory)
{
	Axis axis = {.title = chart->request.y_title};
	bool is_whole = true;

	for (const Point *point = chart->points; point < chart->points + chart->point_count; point++)
	{
		double end = point->y + (is_stacked ? point->base : 0);

		axis.min = fmin(axis.min, end);
		axis.max = fmax(axis.max, end);
		is_whole &= end == round(end);
	}

	double step = round_step(fmax((axis.max - axis.min) / wanted, is_whole ? 1 : 1e-300));

	axis.min = floor(axis.min / step) * step;
	axis.max = fmax(ceil(axis.max / step) * step, axis.min + step);
	add_number_ticks(&axis, step, memory);
	return axis;
}
