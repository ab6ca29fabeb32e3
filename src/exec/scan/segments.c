/*
 * segments.c - which segments a scan reads, in what order, and how parallel workers share them.
 *
 * Each process lists the segments for itself. The lists may differ, but each has every segment
 * with a matching row, so it is enough that no number is taken twice.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "exec/scan/state.h"
#include "exec/settings.h"

void
scan_count(ScanNode *scan, ScanCounter counter, uint64 amount)
{
	if (scan->shared == NULL)
	{
		scan->counters[counter] += amount;
		connection_scan_counters[counter] += amount;
	}
	else
		pg_atomic_fetch_add_u64(&scan->shared->counters[counter], (int64) amount);
}

static void
count_bytes(ScanNode *scan)
{
	StoredStripe *stripe = table_reader_stripe(scan->columns->reader);

	scan_count(scan, BYTES_READ, stripe->bytes_read);
	stripe->bytes_read = 0;
}

static void
count_skipped(ScanNode *scan, uint32 segments, uint64 rows)
{
	if (segments == 0)
		return;
	scan_count(scan, STRIPES_SKIPPED, segments);
	scan_count(scan, BLOCKS_SKIPPED, (uint64) segments * block_count_of(rows / segments));
}

static bool
has_top_range(const ScanNode *scan, const SegmentSummary *segment)
{
	return segment->time_attribute == scan->top_column + 1;
}

static int
compare_promise(const void *left, const void *right, void *context)
{
	const ScanNode *scan = context;
	const SegmentSummary *a = left;
	const SegmentSummary *b = right;

	/* Without ranges, go by arrival, which for logs is close to the order of most rising keys. */
	if (has_top_range(scan, a) != has_top_range(scan, b))
		return has_top_range(scan, a) ? 1 : -1;

	int64 key_a = !has_top_range(scan, a) ? a->number
				  : scan->top_descending  ? a->time_range.max
										  : a->time_range.min;
	int64 key_b = !has_top_range(scan, b) ? b->number
				  : scan->top_descending  ? b->time_range.max
										  : b->time_range.min;
	int order = (key_a > key_b) - (key_a < key_b);

	return scan->top_descending ? -order : order;
}

void
scan_list_segments(ScanNode *scan)
{
	if (scan->segments.segments != NULL)
		pfree(scan->segments.segments);
	scan->segments = filter_segments(scan->filter, scan->columns);
	scan->next_segment = 0;
	scan->in_segment = scan->has_read_part = false;
	read_ahead_restart(&scan->ahead);
	if (scan->shared == NULL || pg_atomic_test_set_flag(&scan->shared->directory_counted))
		count_skipped(scan, scan->segments.skipped_segments, scan->segments.skipped_rows);
	if (scan->top_column >= 0 && scan->shared == NULL && scan->segments.count > 1)
		qsort_arg(scan->segments.segments, scan->segments.count, sizeof(SegmentSummary),
				  compare_promise, scan);
}

bool
scan_top_bound(const ScanNode *scan, ColumnBound *bound)
{
	TopBound top;

	if (scan->top_column < 0 || scan->node.top == NULL || !skipping_enabled ||
		!top_filter_bound(scan->node.top, &top))
		return false;
	*bound = (ColumnBound){scan->top_column, top.range, top.nulls_pass};
	return true;
}

static bool
claim_segment(SharedScan *shared, uint32 number)
{
	uint32 next = pg_atomic_read_u32(&shared->next_segment);

	while (next <= number)
		if (pg_atomic_compare_exchange_u32(&shared->next_segment, &next, number + 1))
			return true;
	return false;
}

static bool
enter_next_segment(ScanNode *scan)
{
	while (scan->next_segment < scan->segments.count)
	{
		const SegmentSummary *segment = &scan->segments.segments[scan->next_segment++];
		ColumnBound bound;

		if (scan->shared != NULL && !claim_segment(scan->shared, segment->number))
			continue;
		if (scan_top_bound(scan, &bound) && has_top_range(scan, segment) &&
			!bound_admits(&bound, segment->time_range, segment->time_has_nulls))
		{
			count_skipped(scan, 1, segment->row_count);
			continue;
		}
		read_ahead_advance(&scan->ahead, &scan->segments, scan->next_segment - 1);
		table_reader_seek(scan->columns->reader, segment->number);
		return true;
	}
	return false;
}

bool
scan_next_part(ScanNode *scan)
{
	if (scan->has_read_part)
		read_ahead_learn(&scan->ahead);
	scan->has_read_part = false;
	while (!scan->in_segment || !scan_columns_next_part(scan->columns))
	{
		CHECK_FOR_INTERRUPTS();
		scan->in_segment = enter_next_segment(scan);
		if (!scan->in_segment)
			return false;
	}
	return true;
}

uint32
scan_position(const ScanNode *scan)
{
	return scan->next_segment - scan->in_segment;
}

Size
scan_estimate_shared(CustomScanState *state, ParallelContext *context)
{
	return sizeof(SharedScan);
}

void
scan_initialize_shared(CustomScanState *state, ParallelContext *context, void *shared)
{
	SharedScan *scan = ((ScanNode *) state)->shared = shared;

	pg_atomic_init_u32(&scan->next_segment, 0);
	pg_atomic_init_flag(&scan->directory_counted);
	for (int counter = 0; counter < SCAN_COUNTERS; counter++)
		pg_atomic_init_u64(&scan->counters[counter], 0);
}

void
scan_reinitialize_shared(CustomScanState *state, ParallelContext *context, void *shared)
{
	pg_atomic_write_u32(&((SharedScan *) shared)->next_segment, 0);
	pg_atomic_clear_flag(&((SharedScan *) shared)->directory_counted);
}

void
scan_attach_shared(CustomScanState *state, shm_toc *toc, void *shared)
{
	((ScanNode *) state)->shared = shared;
}

void
scan_shut_down(CustomScanState *state)
{
	ScanNode *scan = (ScanNode *) state;

	if (scan->columns != NULL)
		count_bytes(scan);
	if (scan->shared == NULL || IsParallelWorker())
		return;

	SharedScan *shared = scan->shared;

	scan->shared = NULL;
	for (ScanCounter counter = 0; counter < SCAN_COUNTERS; counter++)
		scan_count(scan, counter, pg_atomic_read_u64(&shared->counters[counter]));
}
