#include "cli/kql/chart/chart.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "core/base/arena_string.h"
#include "core/time/datetime.h"

/* Seconds since 1970 in a double are exact to well under this. */
#define TIME_TOLERANCE 1e-5

/* A category or a series. */
typedef struct Label
{
	const char *text;
	size_t index; /* in order of appearance */
	double weight;
} Label;

typedef struct Labels
{
	void *tree;
	Label **items;
	size_t count;
	ByteBuffer list;
} Labels;

typedef enum Role
{
	ROLE_NONE,
	ROLE_X,
	ROLE_Y,
	ROLE_SERIES,
} Role;

typedef struct Builder
{
	ChartRows *rows;
	Chart *chart;
	Role *roles;
	size_t x_column;
	int y_count;
	Labels categories;
	Labels series;
	size_t left_out; /* values that are null or infinite */
	ByteBuffer note;
} Builder;

void
chart_rows_init(ChartRows *rows)
{
	*rows = (ChartRows){0};
	arena_init(&rows->memory, &malloc_allocator);
	bytes_init(&rows->values, &malloc_allocator);
}

void
chart_rows_free(ChartRows *rows)
{
	arena_free(&rows->memory);
	bytes_free(&rows->values);
}

void
chart_rows_add(ChartRows *rows, const Output *output, const ByteSpan *values)
{
	rows->columns = output->columns;
	rows->column_count = output->column_count;
	if (rows->count++ >= CHART_MAX_ROWS)
		return;
	for (size_t i = 0; i < rows->column_count; i++)
	{
		const char *text = values[i].data != NULL ? arena_string(&rows->memory, values[i]) : NULL;

		bytes_append(&rows->values, &text, sizeof(text));
	}
}

static const char *
value_at(const ChartRows *rows, size_t row, size_t column)
{
	return ((const char **) rows->values.data)[row * rows->column_count + column];
}

static const char *
column_name(ChartRows *rows, size_t column)
{
	return arena_string(&rows->memory, rows->columns[column].name);
}

/* NaN if the value is not one on this scale. A timespan counts in seconds. */
static double
read_value(const ChartRows *rows, size_t row, size_t column, Scale scale)
{
	const char *text = value_at(rows, row, column);
	ValueStyle style = rows->columns[column].style;
	int64_t ticks;

	if (text == NULL)
		return NAN;
	if (scale == SCALE_TIME)
		return value_is_datetime(span_of_string(text), &ticks)
				   ? (double) (ticks - DATETIME_UNIX_EPOCH) / TICKS_PER_SECOND
				   : NAN;
	if (style == STYLE_NUMBER)
		return strtod(text, NULL);
	return value_is_timespan(span_of_string(text), &ticks) ? (double) ticks / TICKS_PER_SECOND
														   : NAN;
}

static bool
fits_scale(const ChartRows *rows, size_t column, Scale scale)
{
	bool has_value = false;

	if (rows->columns[column].style == STYLE_NUMBER)
		return scale == SCALE_NUMBER;
	for (size_t row = 0; row < rows->count; row++)
	{
		if (value_at(rows, row, column) == NULL)
			continue;
		if (isnan(read_value(rows, row, column, scale)))
			return false;
		has_value = true;
	}
	return has_value;
}

/* Columns */

/* Returns a name that no column has, or NULL. */
static const char *
assign_role(Builder *builder, const char *const *names, Role role)
{
	ChartRows *rows = builder->rows;

	for (; names != NULL && *names != NULL; names++)
	{
		size_t column = 0;

		while (column < rows->column_count && strcmp(column_name(rows, column), *names) != 0)
			column++;
		if (column == rows->column_count)
			return *names;
		builder->roles[column] = role;
		if (role == ROLE_X)
			builder->x_column = column;
	}
	return NULL;
}

/* The first column, unless a later one has times, or is the only name for a number. */
static size_t
choose_x_column(const Builder *builder)
{
	const ChartRows *rows = builder->rows;
	bool likes_time = builder->chart->request.kind <= CHART_COLUMN;
	size_t best = 0;
	int best_rank = -1;

	for (size_t column = 0; column < rows->column_count; column++)
	{
		int rank = 2 * (likes_time && fits_scale(rows, column, SCALE_TIME)) +
				   (rows->column_count == 2 && !fits_scale(rows, column, SCALE_NUMBER));

		if (builder->roles[column] == ROLE_NONE && rank > best_rank)
		{
			best = column;
			best_rank = rank;
		}
	}
	return best;
}

static const char *
assign_roles(Builder *builder)
{
	ChartRows *rows = builder->rows;
	ChartRequest *request = &builder->chart->request;

	if (assign_role(builder, request->y_columns, ROLE_Y) != NULL ||
		assign_role(builder, request->series_columns, ROLE_SERIES) != NULL ||
		assign_role(builder, (const char *[]){request->x_column, NULL}, ROLE_X) != NULL)
		return "render names a column that the result does not have";
	if (request->x_column == NULL)
		builder->roles[builder->x_column = choose_x_column(builder)] = ROLE_X;

	for (size_t column = 0; column < rows->column_count; column++)
	{
		Role *role = &builder->roles[column];
		bool is_number = fits_scale(rows, column, SCALE_NUMBER);

		if (*role == ROLE_Y && !is_number)
			return "a column in ycolumns is not a number or a timespan";
		if (*role == ROLE_NONE && is_number && request->y_columns == NULL &&
			(request->kind != CHART_PIE || builder->y_count == 0))
			*role = ROLE_Y;
		if (*role == ROLE_NONE && !is_number && request->series_columns == NULL &&
			!fits_scale(rows, column, SCALE_TIME))
			*role = ROLE_SERIES;
		if (*role == ROLE_Y && builder->y_count++ == 0 && request->y_title == NULL)
			request->y_title = column_name(rows, column);
		if (*role == ROLE_Y && builder->y_count == 1 && rows->columns[column].style != STYLE_NUMBER)
			request->y_title = arena_format(&rows->memory, "%s (seconds)", request->y_title);
	}
	return builder->y_count == 0 ? "it needs a column of numbers beside the one for its x axis"
								 : NULL;
}

/* Points */

static int
compare_texts(const void *a, const void *b)
{
	return strcmp(((const Label *) a)->text, ((const Label *) b)->text);
}

static Label *
find_label(Labels *labels, Arena *memory, const char *text)
{
	Label wanted = {text, labels->count};
	Label **found = tfind(&wanted, &labels->tree, compare_texts);

	if (found != NULL)
		return *found;

	Label *label = arena_copy(memory, &wanted, sizeof(wanted));

	tsearch(label, &labels->tree, compare_texts);
	bytes_append(&labels->list, &label, sizeof(label));
	labels->items = (Label **) labels->list.data;
	labels->count++;
	return label;
}

static const char *
label_at(const Builder *builder, size_t row, size_t column)
{
	const char *text = value_at(builder->rows, row, column);
	int64_t ticks;

	if (text != NULL && value_is_datetime(span_of_string(text), &ticks) &&
		ticks % TICKS_PER_SECOND == 0)
		return arena_format(&builder->rows->memory, "%.19sZ", text);
	return text == NULL ? "(null)" : *text == '\0' ? "(empty)" : text;
}

static const char *
joined(Builder *builder, const char *a, const char *b)
{
	return a == NULL ? b : b == NULL ? a : arena_format(&builder->rows->memory, "%s, %s", a, b);
}

static void
add_points_of_row(Builder *builder, size_t row)
{
	ChartRows *rows = builder->rows;
	Chart *chart = builder->chart;
	const char *key = NULL;
	Label *category = NULL;

	for (size_t column = 0; column < rows->column_count; column++)
		if (builder->roles[column] == ROLE_SERIES)
			key = joined(builder, key, label_at(builder, row, column));
	if (chart->scale == SCALE_CATEGORY)
	{
		const char *text = label_at(builder, row, builder->x_column);

		/* A pie has one series, so its slices take all the names. */
		if (chart->request.kind == CHART_PIE)
		{
			text = joined(builder, text, key);
			key = NULL;
		}
		category = find_label(&builder->categories, &rows->memory, text);
	}

	double x = category != NULL ? (double) category->index
								: read_value(rows, row, builder->x_column, chart->scale);

	for (size_t column = 0; column < rows->column_count; column++)
	{
		if (builder->roles[column] != ROLE_Y)
			continue;

		double y = read_value(rows, row, column, SCALE_NUMBER);

		/* The limit leaves room for sums and for the ends of an axis. */
		if (!(fabs(x) < 1e300 && fabs(y) < 1e300) || (chart->request.kind == CHART_PIE && y < 0))
		{
			builder->left_out++;
			continue;
		}

		const char *name = key == NULL || builder->y_count > 1 ? column_name(rows, column) : NULL;
		Label *series = find_label(&builder->series, &rows->memory, joined(builder, key, name));

		series->weight += fabs(y);
		if (category != NULL)
			category->weight += fabs(y);
		chart->points[chart->point_count++] = (Point){x, y, 0, (int) series->index};
	}
}

static int
compare_points(const void *left, const void *right)
{
	const Point *a = left;
	const Point *b = right;

	return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : a->series - b->series;
}

/* Sets the step if the x values are bins of one size, and returns how many bins are empty. */
static double
find_step(Chart *chart)
{
	const Point *points = chart->points;
	double step = INFINITY;
	double empty = 0;
	size_t steps = 0;
	size_t single_steps = 0;

	for (size_t i = 1; i < chart->point_count; i++)
		if (points[i].x > points[i - 1].x)
			step = fmin(step, points[i].x - points[i - 1].x);
	for (size_t i = 1; i < chart->point_count && isfinite(step); i++)
	{
		double multiple = (points[i].x - points[i - 1].x) / step;
		double tolerance = chart->scale == SCALE_TIME ? TIME_TOLERANCE / step : 1e-9;

		if (fabs(multiple - round(multiple)) > fmin(0.1, multiple * tolerance))
			return 0;
		steps += multiple > 0;
		single_steps += round(multiple) == 1;
		empty += fmax(round(multiple) - 1, 0);
	}
	if (steps == 0 || single_steps * 10 < steps)
		return 0;
	chart->step = step;
	return empty;
}

static void
add_note(Builder *builder, const char *sentence)
{
	bytes_append(&builder->note, " ", builder->note.size > 0);
	bytes_append(&builder->note, sentence, strlen(sentence));
}

static int
compare_weights(const void *left, const void *right)
{
	const Label *a = *(Label *const *) left;
	const Label *b = *(Label *const *) right;

	return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
								  : strcmp(a->text, b->text);
}

/*
 * Returns the texts of the `most` heaviest labels, and in `places` where each label went: `most`
 * if it was not kept. Sorts them by weight if asked, or if some have to go.
 */
static const char **
keep_heaviest(Builder *builder, Labels *labels, size_t most, bool sorts, size_t **places)
{
	Arena *memory = &builder->rows->memory;
	const char **texts = ARENA_ARRAY(memory, const char *, labels->count + 1);

	*places = ARENA_ARRAY(memory, size_t, labels->count);
	if (sorts || labels->count > most)
		qsort(labels->items, labels->count, sizeof(Label *), compare_weights);
	for (size_t i = 0; i < labels->count; i++)
	{
		texts[i] = labels->items[i]->text;
		(*places)[labels->items[i]->index] = i < most ? i : most;
	}
	return texts;
}

static void
limit_series(Builder *builder)
{
	Chart *chart = builder->chart;
	size_t count = builder->series.count;
	size_t kept = 0;
	size_t *places;

	chart->series =
		keep_heaviest(builder, &builder->series, CHART_MAX_SERIES, builder->y_count == 1, &places);
	chart->series_count = count < CHART_MAX_SERIES ? (int) count : CHART_MAX_SERIES;
	for (Point *point = chart->points; point < chart->points + chart->point_count; point++)
		if ((point->series = (int) places[point->series]) < CHART_MAX_SERIES)
			chart->points[kept++] = *point;
	chart->point_count = kept;
	if (count > CHART_MAX_SERIES)
		add_note(builder, arena_format(&builder->rows->memory, "The %d largest of %zu series.",
									   CHART_MAX_SERIES, count));
}

static void
limit_categories(Builder *builder)
{
	Chart *chart = builder->chart;
	Arena *memory = &builder->rows->memory;
	bool is_pie = chart->request.kind == CHART_PIE;
	size_t count = builder->categories.count;
	size_t most = !is_pie ? CHART_MAX_BARS : CHART_MAX_SERIES - (count > CHART_MAX_SERIES);
	size_t kept = 0;
	size_t *places;

	chart->categories = keep_heaviest(builder, &builder->categories, most, is_pie, &places);
	chart->category_count = count <= most ? count : most + is_pie;
	for (Point *point = chart->points; point < chart->points + chart->point_count; point++)
		if ((point->x = (double) places[(size_t) point->x]) < (double) chart->category_count)
			chart->points[kept++] = *point;
	chart->point_count = kept;
	if (count > most && is_pie)
		chart->categories[most] = arena_format(memory, "%zu others", count - most);
	else if (count > most)
		add_note(builder, arena_format(memory, "The %zu largest of %zu values of %s.", most, count,
									   column_name(builder->rows, builder->x_column)));
}

/* Adds up the points that would be drawn in one place, and stacks the series. */
static void
sum_points(Chart *chart)
{
	size_t count = 0;
	double tops[2] = {0};

	for (size_t i = 0; i < chart->point_count; i++)
		if (count > 0 && compare_points(&chart->points[count - 1], &chart->points[i]) == 0)
			chart->points[count - 1].y += chart->points[i].y;
		else
			chart->points[count++] = chart->points[i];
	chart->point_count = count;
	for (Point *point = chart->points; point < chart->points + count; point++)
	{
		if (point > chart->points && point[-1].x != point->x)
			tops[0] = tops[1] = 0;
		point->base = tops[point->y < 0];
		tops[point->y < 0] += point->y;
	}
}

static void
free_nothing(void *label)
{
}

static void
clear_labels(Labels *labels)
{
	tdestroy(labels->tree, free_nothing);
	bytes_free(&labels->list);
	*labels = (Labels){0};
	bytes_init(&labels->list, &malloc_allocator);
}

/* Returns the number of empty bins. */
static double
add_points(Builder *builder, Scale scale)
{
	Chart *chart = builder->chart;

	clear_labels(&builder->categories);
	clear_labels(&builder->series);
	builder->left_out = builder->note.size = chart->point_count = 0;
	chart->scale = scale;
	chart->step = scale == SCALE_CATEGORY;
	for (size_t row = 0; row < builder->rows->count; row++)
		add_points_of_row(builder, row);
	if (chart->point_count == 0)
		return 0;
	limit_series(builder);
	if (scale == SCALE_CATEGORY)
		limit_categories(builder);
	qsort(chart->points, chart->point_count, sizeof(Point), compare_points);
	if (chart->request.kind >= CHART_COLUMN)
		sum_points(chart);
	return scale != SCALE_CATEGORY ? find_step(chart) : 0;
}

static const char *
place_points(Builder *builder)
{
	ChartRows *rows = builder->rows;
	Chart *chart = builder->chart;
	ChartKind kind = chart->request.kind;
	Scale scale = kind > CHART_COLUMN                                 ? SCALE_CATEGORY
				  : fits_scale(rows, builder->x_column, SCALE_TIME)   ? SCALE_TIME
				  : fits_scale(rows, builder->x_column, SCALE_NUMBER) ? SCALE_NUMBER
																	  : SCALE_CATEGORY;

	if (kind == CHART_TIME && scale == SCALE_CATEGORY)
		return "it needs a datetime column, as from: summarize count() by bin(Timestamp, 5m)";
	chart->points = ARENA_ARRAY(&rows->memory, Point, rows->count * builder->y_count);

	double empty = add_points(builder, scale);

	/* Numbers such as status codes are names, not places on an axis. */
	if (kind == CHART_COLUMN && scale != SCALE_CATEGORY &&
		(chart->step == 0 || (scale == SCALE_NUMBER && empty > 3 * (double) rows->count)))
		empty = add_points(builder, SCALE_CATEGORY);
	if (chart->point_count == 0)
		return "no row has a value to draw";
	if (empty > 0 && chart->scale == SCALE_TIME)
		add_note(builder, arena_format(&rows->memory, "Intervals without a value: %.0f.", empty));
	if (builder->left_out > 0)
		add_note(builder, arena_format(&rows->memory, "Values left out as null%s or infinite: %zu.",
									   kind == CHART_PIE ? ", negative" : "", builder->left_out));
	return NULL;
}

const char *
chart_build(ChartRows *rows, const ChartRequest *request, Chart *chart)
{
	Builder builder = {rows, chart, ARENA_ZEROS(&rows->memory, Role, rows->column_count)};
	ChartRequest *titles = &chart->request;

	*chart = (Chart){*request};
	if (rows->count > CHART_MAX_ROWS)
		return arena_format(&rows->memory, "it can have %d rows; use summarize and bin for fewer",
							CHART_MAX_ROWS);
	bytes_init(&builder.note, &malloc_allocator);
	bytes_init(&builder.categories.list, &malloc_allocator);
	bytes_init(&builder.series.list, &malloc_allocator);

	const char *problem = assign_roles(&builder);

	if (problem == NULL)
		problem = place_points(&builder);
	chart->note = arena_string(&rows->memory, bytes_span(&builder.note));
	if (request->title == NULL)
		titles->title = "";
	if (request->x_title == NULL)
		titles->x_title = column_name(rows, builder.x_column);
	if (request->y_title == NULL && builder.y_count > 1)
		titles->y_title = "";
	clear_labels(&builder.categories);
	clear_labels(&builder.series);
	bytes_free(&builder.note);
	return problem;
}
