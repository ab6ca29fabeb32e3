/*
 * in_rows.h - logs_am.in_rows(ctid, ranges), the qual by which a scan reads only some row numbers.
 */
#pragma once

#include "postgres.h"

#include "nodes/primnodes.h"

/* The second argument, if the qual is such a call and that is the same for all rows; else NULL. */
Expr *in_rows_ranges(Expr *qual);
