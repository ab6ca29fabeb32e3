/*
 * reduce.h - the functions of `reduce by` that a scan answers from the stored shapes.
 */
#pragma once

#include "runtime/call.h"

/* The text's outline. A scan may put * for more words: those that vary in the row's shape. */
DECLARE_SQL_FUNCTION(kql_text_shape);

/* The text itself. A scan may give NULL once it has given a text of the same shape. */
DECLARE_SQL_FUNCTION(kql_shape_example);
