#include "core/series/series.h"

#include <complex.h>
#include <math.h>

#define MIN_PERIOD 4

/* Multiples of a period score about as well as it does, so the shortest of the best wins. */
#define NEARLY_BEST 0.95

/* What rounding leaves of a straight line has no period. */
#define NEGLIGIBLE_SHARE 1e-20

/* `count` is a power of two. */
static void
fourier_transform(double complex *values, size_t count, const Allocator *allocator)
{
	for (size_t i = 1, reversed = 0; i < count; i++)
	{
		size_t bit = count / 2;

		for (; reversed & bit; bit /= 2)
			reversed ^= bit;
		reversed |= bit;
		if (i < reversed)
		{
			double complex swapped = values[i];

			values[i] = values[reversed];
			values[reversed] = swapped;
		}
	}
	for (size_t half = 1; half < count; half *= 2)
	{
		double complex turn = cexp(-I * M_PI / (double) half);

		allocator->check_interrupts();
		for (size_t start = 0; start < count; start += 2 * half)
		{
			double complex factor = 1;

			for (size_t i = start; i < start + half; i++, factor *= turn)
			{
				double complex odd = values[i + half] * factor;

				values[i + half] = values[i] - odd;
				values[i] += odd;
			}
		}
	}
}

/* For each lag, the mean product of the values that far apart. */
static Series
autocovariances(Series series, Arena *arena)
{
	Series result = series_of_zeros(series.count, arena);
	size_t size = 1;

	while (size < 2 * series.count)
		size *= 2;

	double complex *spectrum = ARENA_ZEROS(arena, double complex, size);

	for (size_t i = 0; i < series.count; i++)
		spectrum[i] = series.values[i];
	fourier_transform(spectrum, size, &arena->allocator);
	for (size_t i = 0; i < size; i++)
		spectrum[i] *= conj(spectrum[i]);

	/* The powers are real and even, so the transform is its own inverse but for the scale. */
	fourier_transform(spectrum, size, &arena->allocator);
	for (size_t lag = 0; lag < series.count; lag++)
		result.values[lag] = creal(spectrum[lag]) / (double) size / (double) (series.count - lag);
	return result;
}

static double
peak_height(Series covariances, size_t lag)
{
	const double *at = covariances.values + lag;

	return at[0] > at[-1] && at[0] >= at[1] ? at[0] / covariances.values[0] : 0;
}

size_t
series_detect_period(Series series, double least_score, Arena *arena)
{
	if (series.count / 2 < MIN_PERIOD)
		return 0;

	Series rest = series_of_zeros(series.count, arena);
	LineFit line = series_fit_line(series, 0, series.count);

	series_draw_line(line, rest, 0, rest.count);
	for (size_t i = 0; i < rest.count; i++)
		rest.values[i] = isnan(series.values[i]) ? 0 : series.values[i] - rest.values[i];

	Series covariances = autocovariances(rest, arena);
	double best = 0;

	for (size_t lag = MIN_PERIOD; 2 * lag <= series.count; lag++)
		best = fmax(best, peak_height(covariances, lag));
	if (best == 0 || covariances.values[0] <=
						 NEGLIGIBLE_SHARE * (line.variance + line.interception * line.interception))
		return 0;

	/* A mean of few products can exceed the variance. */
	double wanted = fmax(least_score, NEARLY_BEST * fmin(best, 1));

	for (size_t lag = MIN_PERIOD; 2 * lag <= series.count; lag++)
		if (peak_height(covariances, lag) >= wanted)
			return lag;
	return 0;
}
