/*
 * state.h - the scan node's state, for the files that implement it.
 */
#pragma once

#include "port/atomics.h"

#include "exec/scan/collapse.h"
#include "exec/scan/read_ahead.h"
#include "exec/scan/scan.h"

typedef enum ScanCounter
{
	STRIPES_READ,
	STRIPES_SKIPPED,
	BLOCKS_READ,
	BLOCKS_SKIPPED,
	BYTES_READ,
	SCAN_COUNTERS
} ScanCounter;

/* The sums over all scans of this connection. */
extern uint64 connection_scan_counters[SCAN_COUNTERS];

typedef struct SharedScan
{
	pg_atomic_uint32 next_segment; /* lower numbers are taken */
	pg_atomic_flag directory_counted;
	pg_atomic_uint64 counters[SCAN_COUNTERS];
} SharedScan;

struct ScanNode
{
	BatchNode node;
	Filter *filter;
	List *derived;
	ScanColumns *columns;
	Collapse *collapse; /* NULL unless the parent takes weights */
	Bitmapset *measured_outputs;

	/* For a top-N or an arg_max by a word column: the most promising rows come first. */
	int top_column;
	bool top_descending;

	SegmentList segments;
	uint32 next_segment;
	bool in_segment;
	bool has_read_part; /* beyond judging it */
	ReadAhead ahead;

	/* Of the current part. */
	enum
	{
		PART_DONE,
		PART_AS_ROWS,
		PART_COLLAPSED
	} progress;
	RowSet *rows;
	uint32 cursor;
	uint32 capacity;
	uint32 blocks_left; /* when a top-N takes the blocks one by one */
	RowSet *part_rows;

	uint32 ramp; /* batches start small, for a parent that wants only a few rows */

	SharedScan *shared;
	uint64 counters[SCAN_COUNTERS];
};

/* Moves to the next part that is this process's to read; false at the end. */
bool scan_next_part(ScanNode *scan);
void scan_list_segments(ScanNode *scan);
void scan_count(ScanNode *scan, ScanCounter counter, uint64 amount);

/* False while any row may reach the top-N. */
bool scan_top_bound(const ScanNode *scan, ColumnBound *bound);

/* For CustomExecMethods. */
Size scan_estimate_shared(CustomScanState *state, ParallelContext *context);
void scan_initialize_shared(CustomScanState *state, ParallelContext *context, void *shared);
void scan_reinitialize_shared(CustomScanState *state, ParallelContext *context, void *shared);
void scan_attach_shared(CustomScanState *state, shm_toc *toc, void *shared);
void scan_shut_down(CustomScanState *state);
