/*
 * series.h - statistics, fits and filters on values at even steps. NaN stands for a missing value.
 */
#pragma once

#include "core/base/arena.h"
#include "core/number/moments.h"

typedef struct Series
{
	double *values;
	size_t count;
} Series;

static inline Series
series_of_zeros(size_t count, Arena *arena)
{
	return (Series){ARENA_ZEROS(arena, double, count), count};
}

static inline Series
series_part(Series series, size_t start, size_t end)
{
	return (Series){series.values + start, end - start};
}

/* fit.c */

/* Of the finite values. An index is that of the first such value. */
typedef struct SeriesStats
{
	size_t count;
	size_t min_index;
	size_t max_index;
	double sum;
	double variance; /* of a sample */
} SeriesStats;

SeriesStats series_stats(Series series);

/* These need series of one length. */
double series_dot_product(Series a, Series b);
double series_correlation(Series a, Series b);

/* The value at index i is interception + slope * (i + 1). Missing values are left out. */
typedef struct LineFit
{
	double slope;
	double interception;
	double variance;
	double residual_variance;
	double r_square;
} LineFit;

/* Fits the part from `start` up to `end`. */
LineFit series_fit_line(Series series, size_t start, size_t end);
void series_draw_line(LineFit fit, Series series, size_t start, size_t end);

typedef struct TwoLineFit
{
	size_t split; /* the first index of the right line */
	LineFit left;
	LineFit right;
	LineFit whole; /* without slope and interception */
} TwoLineFit;

/* Each line gets two values or more, so the series needs four. */
#define TWO_LINES_MIN_COUNT 4
TwoLineFit series_fit_two_lines(Series series, Arena *arena);

/* filter.c */

/*
 * Solves sum(denominators[k] * y[i - k]) = sum(numerators[k] * x[i + lead - k]) for y, with zeros
 * outside the series. There is at least one denominator.
 */
Series series_filter(Series series, Series numerators, Series denominators, size_t lead,
					 Arena *arena);

/* decompose.c */

#define SEASONALITY_DETECT (-1)

typedef enum TrendKind
{
	TREND_NONE,
	TREND_AVERAGE,
	TREND_LINE,
} TrendKind;

typedef struct SeriesModel
{
	int64_t period; /* or SEASONALITY_DETECT; 0 for none */
	double least_period_score;
	TrendKind trend;
	int64_t test_count; /* values at the end that the model does not learn from */
} SeriesModel;

typedef struct Decomposition
{
	Series seasonal; /* the median of each phase */
	Series trend;
	Series baseline;
	Series residual;
} Decomposition;

Decomposition series_decompose(Series series, SeriesModel model, Arena *arena);

typedef enum FenceKind
{
	FENCES_AT_QUARTILES,
	FENCES_AT_DECILES,
} FenceKind;

/* Tukey's test: how far each value lies beyond the fences of `sample`, in widths between them. */
Series series_outlier_scores(Series series, Series sample, FenceKind fences, Arena *arena);

/* period.c */

/* The period, from 4 up to half the length, whose autocorrelation is high enough; else 0. */
size_t series_detect_period(Series series, double least_score, Arena *arena);
