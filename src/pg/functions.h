/*
 * functions.h - finding and calling SQL functions from C.
 */
#pragma once

#include "postgres.h"

#include "fmgr.h"
#include "nodes/primnodes.h"

/* A call in an expression, whether written as a function or as an operator. */
typedef struct FunctionUse
{
	Oid function;
	Oid operator_id; /* or InvalidOid */
	Oid collation;
	List *arguments;
} FunctionUse;

/* False when the expression is no such call. */
bool function_use_of(Expr *expr, FunctionUse *use);

/* A text argument as a new string; NULL for a null. */
char *cstring_argument(FunctionCallInfo fcinfo, int position);

/* The result of a function with several OUT parameters, none of them null. */
Datum row_result(FunctionCallInfo fcinfo, Datum *values, int count);

/* Raises the server's usual error unless the role may. */
void check_may_execute(Oid function, Oid role);

/* A call frame to use many times. `expr` tells a polymorphic function its types. */
FunctionCallInfo function_call_create(Oid function, Expr *expr, int argument_count, Oid collation,
									  Node *context);

/* The function logs_am.NAME, of which there must be exactly one. */
Oid extension_function(const char *name);
