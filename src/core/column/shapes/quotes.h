/*
 * quotes.h - where a text repeats values of other columns that have separators of their own.
 *
 * A line of an access log quotes its path, referrer and agent. Each counts as one term of the line,
 * or else every kind of path and agent would need a shape.
 */
#pragma once

#include "core/column/shapes/template.h"

/* Judged from a sample of the rows. */
bool column_is_quoted_in(const TextTable *column, const TextTable *texts);

/*
 * The row's values of the quoted references, as far as its text has them in their order and between
 * separators. Returns how many.
 */
uint32_t find_quotes(const ShapeInput *input, uint32_t row, SlotPlace quotes[MAX_SHAPE_REFERENCES]);

/* The template_key of the row, but blind to what is inside quotes. */
uint32_t key_around_quotes(const ShapeInput *input, uint32_t row);
