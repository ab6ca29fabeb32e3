/*
 * scan.h - what the scan node offers the nodes above it.
 */
#pragma once

#include "exec/node/node.h"

typedef struct ScanNode ScanNode;

/* NULL unless the source is our scan and gives batches. */
ScanNode *source_scan(const Source *source);

/*
 * Restates an expression over the scan's outputs as one over a single column of the table. NULL if
 * it reads anything else, or may fail.
 */
VectorExpr *scan_restate(ScanNode *scan, Expr *expr);

/* Asks for the stripes and blocks in the order of an expression over the scan's outputs. */
void scan_prefer_order(ScanNode *scan, Expr *key, bool descending);

/* Says that of these outputs, only each group's count, sum, least and greatest value matter. */
void scan_welcome_stand_ins(ScanNode *scan, Bitmapset *outputs);

/* See filter_add_hint. */
void scan_add_hint(ScanNode *scan, VectorExpr *hint);

/* How many segments the scan has left behind. No row of theirs will come again. */
uint32 scan_position(const ScanNode *scan);

/*
 * Shows the values that restated expression `index` can take in the segment at `position`; NULL
 * means any value. Returning false ends the look ahead.
 */
typedef bool (*FutureVisitor)(void *context, int index, uint32 position, const Vector *values,
							  uint32 count);

/*
 * Visits the dictionaries of the current and all later segments; an expression may be NULL. False
 * if the visitor gave up, or if the scan cannot know which segments it will get.
 */
bool scan_look_ahead(ScanNode *scan, VectorExpr **restated, int count, FutureVisitor visit,
					 void *context);
