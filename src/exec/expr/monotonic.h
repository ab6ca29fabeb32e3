/*
 * monotonic.h - expressions that never fall as a time column rises: bins, shifts, casts, epochs.
 *
 * Such an expression can be inverted by bisection, which turns a filter on it into a range of the
 * column, and a bin into a few steps.
 */
#pragma once

#include "exec/expr/expr.h"

typedef struct RisingExpr
{
	VectorExpr *expr;
	int64 keys_per_day;
	int64 key_of_1970;

	/* The keys that it is safe to try: some centuries around now. */
	KeyRange domain;

	bool has_steps; /* it rounds */
	double scale;   /* what it has multiplied an epoch by */

	/* What may make it fall back a little: months and time zones. */
	int unsteady_days;
	bool uses_session_zone;
	bool has_shift;
	struct pg_tz *zone; /* of a conversion whose changes of the clock can be looked up; or NULL */

	/* That conversion takes the key as UTC, so the expression falls only right at the changes. */
	bool zone_reads_key;
} RisingExpr;

/* Sets all but `expr`. */
bool is_rising(Expr *source, RisingExpr *rising);

NullableDatum rising_value_at(const RisingExpr *rising, int64 key, Scratch *scratch);

/* False if the expression is NULL anywhere in the domain, as when a bin's size is. */
bool rising_is_defined(const RisingExpr *rising, Scratch *scratch);

/* The keys around `key` within which it certainly never falls; perhaps none. */
KeyRange rising_steady_span(const RisingExpr *rising, int64 key);

/* How far from `key` a crossing may be, when bisection has found one there. */
int64 rising_slack_at(const RisingExpr *rising, int64 key);

/* The first key for which a test that stays true is true, or range.max + 1. */
int64 first_key_where(KeyRange range, bool (*test)(int64 key, void *context), void *context);
