/*
 * verdict.h - what a part's header, blooms and small dictionaries say of a condition.
 *
 * Calls return false when the stripe has failed.
 */
#pragma once

#include "exec/scan/condition.h"

/* Sets the verdict and cost of the condition and of all that it depends on. */
bool judge_condition(Condition *condition, ScanColumns *columns);

/* For a column with a dictionary: runs the test on every entry and sets `wanted`. */
bool judge_entries(Condition *test, ScanColumns *columns);

/* True when judge_entries has nothing, or little, left to do. */
bool entries_are_cheap(const Condition *test, ScanColumns *columns);

/* True when the stripe's summaries and kernels can take the test's ranges or matchers. */
bool test_applies(const Condition *test, const ColumnInfo *info);

/* True when the test's ranges or matchers are all there is to it, in this part. */
bool test_is_exact(const Condition *test, const ColumnInfo *info);

/*
 * True when every row that passes has the matchers' terms in a document, and no kernel knows more.
 */
bool is_served_by_terms(const Condition *test, const ScanColumns *columns);

/* Nanoseconds a row, roughly. They order the tests of a part. */
#define COST_OF_CODES 0.1
#define COST_OF_RANGE 0.11
#define COST_OF_SHAPES 0.2
#define COST_OF_LARGE_DICTIONARY 2.0
#define COST_OF_BYTES 100.0
