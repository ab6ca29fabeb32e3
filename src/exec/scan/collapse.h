/*
 * collapse.h - a part's rows as one weighted row per combination of dictionary codes.
 *
 * When all the columns that a query uses have small dictionaries, counting the combinations is the
 * only work done per row; filters, expressions, joins and aggregates then see a few hundred rows.
 * The columns that are measures need no dictionary: see measures.h.
 */
#pragma once

#include "exec/scan/columns.h"

typedef struct Collapse Collapse;

Collapse *collapse_create(const Bitmapset *used_columns, const Bitmapset *measures);

/* False when this part does not collapse. */
bool collapse_part(Collapse *collapse, ScanColumns *columns, const RowSet *rows);

/* The next weighted rows of the collapsed part, with all the used columns loaded; else NULL. */
Batch *collapse_next(Collapse *collapse, ScanColumns *columns);

/* Counters that stay within the processor's second-level cache. */
#define COLLAPSE_MOST_CELL_BITS 16
