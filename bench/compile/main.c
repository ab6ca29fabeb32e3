/*
 * time-compiler SCHEMA QUERY... - how long it takes to turn each file of KQL into SQL.
 *
 * It fails if the median query takes longer than the goal.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/common/clock.h"
#include "compiler/compiler.h"

#define RUNS 201
#define GOAL_MICROSECONDS 200

static ByteSpan
read_query(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t capacity = 0;
	ssize_t size = file != NULL ? getdelim(&text, &capacity, '\0', file) : -1;

	if (size < 0)
		err(EXIT_FAILURE, "cannot read %s", path);
	fclose(file);
	return span_of(text, size);
}

static int
compare_times(const void *left, const void *right)
{
	double difference = *(const double *) left - *(const double *) right;

	return (difference > 0) - (difference < 0);
}

static double
median(double *times, int count)
{
	qsort(times, count, sizeof *times, compare_times);
	return times[count / 2];
}

/* In microseconds, with the memory that a compilation takes and gives back. */
static double
time_query(ByteSpan query, const KqlCatalog *catalog, const char *path)
{
	double times[RUNS];

	for (int run = 0; run < RUNS; run++)
	{
		double start = seconds_now();
		KqlTranslation translation;
		KqlError error;
		Arena arena;

		arena_init(&arena, &malloc_allocator);
		if (!compile_kql(query, catalog, &arena, &translation, &error))
			errx(EXIT_FAILURE, "%s: %s", path, error.message);
		arena_free(&arena);
		times[run] = (seconds_now() - start) * 1e6;
	}
	return median(times, RUNS);
}

int
main(int argc, char **argv)
{
	int count = argc - 2;
	KqlCatalog catalog;
	KqlError error;
	Arena arena;

	if (count < 1)
		errx(EXIT_FAILURE, "usage: time-compiler SCHEMA QUERY...");
	arena_init(&arena, &malloc_allocator);
	if (!compile_kql_schema(read_query(argv[1]), &arena, &catalog, &error))
		errx(EXIT_FAILURE, "%s: %s", argv[1], error.message);

	double *times = ARENA_ARRAY(&arena, double, count);

	printf("| Query | Microseconds |\n|---|--:|\n");
	for (int i = 0; i < count; i++)
	{
		times[i] = time_query(read_query(argv[2 + i]), &catalog, argv[2 + i]);
		printf("| %s | %.1f |\n", argv[2 + i], times[i]);
	}

	double typical = median(times, count);

	printf("| Median of %d | %.1f |\n| Slowest | %.1f |\n", count, typical, times[count - 1]);
	if (typical > GOAL_MICROSECONDS)
		errx(EXIT_FAILURE, "the median is above %d microseconds", GOAL_MICROSECONDS);
	return EXIT_SUCCESS;
}
