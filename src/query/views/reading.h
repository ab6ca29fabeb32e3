/*
 * reading.h - the functions that a view's query calls, and logs_am.may_lag.
 */
#pragma once

#include "runtime/call.h"

DECLARE_SQL_FUNCTION(logs_am_view_new_rows);

void reading_init(void);
