/*
 * triggers.h - the function behind all triggers of a view.
 */
#pragma once

#include "runtime/call.h"

/* The transition table. */
#define OLD_ROWS "old_rows"

DECLARE_SQL_FUNCTION(logs_am_view_trigger);
