#include "pg/compat.h"

#include <math.h>

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/memutils.h"

#include "exec/expr/steps.h"
#include "exec/scan/read_ahead.h"
#include "planner/documents.h"
#include "planner/estimate.h"
#include "storage/arrivals.h"

/* A header takes a microsecond or two to judge, a stripe some tens to filter. */
#define MOST_HEADERS 24
#define MOST_FILTERED 2

/*
 * A test that has to rebuild text takes milliseconds, which planning must not spend. Every test
 * that could fail costs more than this too, and must: the sample has rows that are deleted, or that
 * the user may not read.
 */
#define DEAREST_SAMPLED_FILTER 5.0

/* For a filter that no sampled row passes. Guessing too few rows leads to nested loops. */
#define RAREST_SELECTIVITY 0.0005

/* About what fits a chart. */
#define TIME_BINS 100

/* A path that no column of the stripe has as it is wanted. */
#define COMPUTED_PATH_TIME 100

/* Where documents repeat this often in the sample, they will in the other stripes too. */
#define ROWS_PER_WHOLE_DOCUMENT 16

typedef struct Sample
{
	int headers;
	int survivors;
	double rows_filtered;
	double rows_passing;
	double filter_time;
	double bytes_filtered;
	bool needs_paths;
	DictionaryId *last_dictionaries;
	int *dictionary_changes;
} Sample;

static bool
needs_running_query(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	return IsA(node, Param) || IsA(node, PlaceHolderVar) ||
		   expression_tree_walker(node, needs_running_query, NULL);
}

static Filter *
filter_for(PlannerInfo *root, RelOptInfo *rel, PathColumns *paths, List *quals, List **remaining)
{
	Filter *filter = filter_create(scan_scope_create(paths, NULL));
	ListCell *cell;

	foreach (cell, quals)
	{
		RestrictInfo *qual = lfirst(cell);

		if (qual->pseudoconstant)
			continue;

		/* This turns now() and bound parameters into constants. */
		Node *clause = estimate_expression_value(root, (Node *) qual->clause);

		if (!restriction_is_securely_promotable(qual, rel) || needs_running_query(clause, NULL) ||
			!filter_add_qual(filter, (Expr *) clause))
			*remaining = lappend(*remaining, qual);
	}
	filter_start(filter);
	return filter;
}

static double
decode_time(const ColumnInfo *info, double width)
{
	switch (info->encoding)
	{
		case ENCODING_DICTIONARY:
			return info->entry_count > 1 ? 0.4 : 0;
		case ENCODING_WORDS:
			return 1;
		case ENCODING_SHAPES:
			return 20 + width / 8;
		default:
			return 10 + width;
	}
}

static void
note_columns(ScanEstimate *estimate, Sample *sample, const ScanColumns *columns)
{
	for (int column = 0; column < columns->descriptor->natts; column++)
	{
		const ColumnInfo *info = scan_stored_info(columns, column);
		ColumnEstimate *guess = &estimate->columns[column];

		guess->entries = scan_column_entry_count(columns, column);
		guess->decode_time = guess->entries == 0 && scan_column_info(columns, column) == NULL
								 ? COMPUTED_PATH_TIME
								 : 0;
		if (info == NULL)
			continue;
		guess->width = (double) info->raw_bytes / columns->part->row_count;
		guess->has_shapes = info->encoding == ENCODING_SHAPES;
		guess->stored_width = (double) info->stored_bytes / columns->part->row_count;
		guess->decode_time += decode_time(info, guess->width);
		if (memcmp(&sample->last_dictionaries[column], &info->dictionary_id,
				   sizeof(DictionaryId)) != 0)
			sample->dictionary_changes[column]++;
		sample->last_dictionaries[column] = info->dictionary_id;
	}
}

/* An expression over several paths of a dictionary runs once per entry only if it is left whole. */
static bool
needs_paths(const ScanColumns *columns)
{
	ListCell *cell;

	foreach (cell, columns->paths->columns)
	{
		uint32 entries = scan_column_entry_count(columns, ((PathColumn *) lfirst(cell))->document);

		if (entries == 0 || entries * ROWS_PER_WHOLE_DOCUMENT > columns->part->row_count ||
			columns->part->row_count < BLOCK_ROWS)
			return true;
	}
	return columns->paths->columns == NIL;
}

static void
sample_segment(ScanEstimate *estimate, Sample *sample, Filter *filter, ScanColumns *columns,
			   uint32 segment)
{
	table_reader_seek(columns->reader, segment);
	if (!scan_columns_next_part(columns))
		return;
	sample->headers++;
	sample->needs_paths |= needs_paths(columns);
	if (!filter_may_pass(filter, columns))
		return;
	note_columns(estimate, sample, columns);
	sample->filter_time += filter_row_cost(filter);
	if (++sample->survivors > MOST_FILTERED || filter_row_cost(filter) > DEAREST_SAMPLED_FILTER)
		return;

	RowSet *rows = palloc(sizeof(RowSet));
	const StoredStripe *stripe = table_reader_stripe(columns->reader);
	uint64 bytes_before = stripe->bytes_read;

	sample->rows_filtered += columns->part->row_count;
	if (filter_rows(filter, columns, NULL, rows) > 0)
		sample->rows_passing += rowset_count(rows);
	sample->bytes_filtered += (double) (stripe->bytes_read - bytes_before);
	pfree(rows);
}

/* Steps by the golden ratio, so as not to fall into step with sources that take turns. */
static void
sample_segments(ScanEstimate *estimate, Sample *sample, ReadAhead *ahead, SegmentList segments)
{
	SegmentSummary chosen[MOST_HEADERS];
	SegmentList list = {chosen, Min(segments.count, Min(MOST_HEADERS, 2 + segments.count / 8))};
	double place = 0.5;

	for (uint32 i = 0; i < list.count; i++)
	{
		chosen[i] = segments.segments[(uint32) (place * segments.count)];
		place = fmod(place + 0.6180339887, 1);
	}
	for (uint32 i = 0; i < list.count; i++)
	{
		read_ahead_advance(ahead, &list, i);
		sample_segment(estimate, sample, ahead->filter, ahead->columns, chosen[i].number);
	}
	read_ahead_end(ahead);
}

static void
conclude(ScanEstimate *estimate, const Sample *sample, int column_count, double rows_listed)
{
	double read_share = sample->headers == 0 ? 1 : Max(sample->survivors, 0.25) / sample->headers;

	estimate->stripes_read = estimate->stripes * read_share;
	estimate->rows_read = rows_listed * read_share;
	estimate->filter_time =
		sample->filter_time / Max(sample->survivors, 1) +
		STORED_BYTE_TIME * sample->bytes_filtered / Max(sample->rows_filtered, 1);
	for (int column = 0; column < column_count; column++)
	{
		ColumnEstimate *guess = &estimate->columns[column];
		int changes = sample->dictionary_changes[column];

		/* A dictionary that is new in every stripe goes on like that; others have shown it all. */
		guess->distinct = guess->entries > 0 ? guess->entries : estimate->rows_read / 4;
		if (changes > 2 && changes == sample->survivors && guess->entries > 8)
			guess->distinct *= Max(estimate->stripes_read / 2, 1);
	}
}

ScanEstimate *
estimate_scan(PlannerInfo *root, RelOptInfo *rel, Relation table, List *quals)
{
	PathColumns *paths = likely_path_columns(root, rel, table);
	int column_count = paths->descriptor->natts;
	ScanEstimate *estimate = palloc0(sizeof(ScanEstimate));

	estimate->columns = palloc0(sizeof(ColumnEstimate) * column_count);

	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am estimate", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	List *remaining = NIL;
	Filter *filter = filter_for(root, rel, paths, quals, &remaining);
	ScanColumns *columns = scan_columns_create(table, paths, NULL);
	SegmentList segments = filter_segments(filter, columns);
	Sample sample = {
		.last_dictionaries = palloc0(sizeof(DictionaryId) * column_count),
		.dictionary_changes = palloc0(sizeof(int) * column_count),
	};

	estimate->stripes = segments.count;
	sample_segments(estimate, &sample, &(ReadAhead){table, filter, columns}, segments);
	table_reader_end(columns->reader);
	MemoryContextSwitchTo(caller);

	conclude(estimate, &sample, column_count, Max(rel->tuples - (double) segments.skipped_rows, 0));
	estimate->paths = sample.needs_paths || sample.headers == 0 ? paths : NULL;
	estimate->remaining_quals = list_copy(remaining);
	if (sample.rows_filtered > 0 || (sample.headers > 0 && sample.survivors == 0))
		estimate->rows_passing =
			estimate->rows_read *
			Max(sample.rows_passing / Max(sample.rows_filtered, 1), RAREST_SELECTIVITY);
	else
		estimate->rows_passing =
			Min(estimate->rows_read,
				rel->tuples * clauselist_selectivity(root, list_difference_ptr(quals, remaining), 0,
													 JOIN_INNER, NULL));
	if (filter_row_bounds(filter) != NULL)
		estimate->rows_passing =
			Min(estimate->rows_passing,
				(double) row_bounds_count_below(*filter_row_bounds(filter), table_next_row(table)));
	MemoryContextDelete(context);
	return estimate;
}

double
estimate_distinct(const ScanEstimate *estimate, Expr *key)
{
	if (estimate == NULL)
		return 0;
	key = (Expr *) with_path_columns(estimate->paths, (Node *) key);

	Bitmapset *columns = expr_columns((Node *) key);
	double distinct = 1;

	if (has_steps(key))
		return TIME_BINS;
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
	{
		/*
		 * Text without a dictionary has too many values for one, and what is cut from it may not.
		 */
		if (estimate->columns[column].entries == 0 && column_unless_null(key) == NULL)
			return 0;
		distinct *= estimate->columns[column].distinct;
	}
	return distinct;
}

double
estimate_flat_width(const ScanEstimate *estimate, Expr *key)
{
	if (estimate == NULL)
		return 0;

	const Var *column =
		column_unless_null((Expr *) with_path_columns(estimate->paths, (Node *) key));

	if (column == NULL || column->varattno <= 0 ||
		estimate->columns[column->varattno - 1].entries > 0)
		return 0;
	return estimate->columns[column->varattno - 1].width;
}

double
estimate_most_combinations(const ScanEstimate *estimate, List *keys)
{
	if (estimate == NULL)
		return INFINITY;

	double combinations = Max(estimate->stripes_read, 1);
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach (cell, (List *) with_path_columns(estimate->paths, (Node *) keys))
		if (has_steps(lfirst(cell)))
			combinations *= STEPS_PER_STRIPE;
		else
			columns = bms_add_members(columns, expr_columns(lfirst(cell)));
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
		combinations *=
			estimate->columns[column].entries > 0 ? estimate->columns[column].entries : INFINITY;
	return combinations;
}
