/*
 * parse_columns.h - the columns of KQL's parse, which are separate calls of kql.parse, share one
 * match for each row.
 */
#pragma once

#include "exec/expr/expr.h"
#include "pg/functions.h"

typedef struct ParseColumn ParseColumn;

/* NULL unless this calls kql.parse with a constant pattern and column. */
ParseColumn *parse_column_create(const FunctionUse *use, PGFunction function, ExprScope *scope);

/* False when the function itself must run, to raise its error. */
bool parse_column_run(ParseColumn *column, const Vector *texts, const Batch *batch,
					  Results results);
