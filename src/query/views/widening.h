/*
 * widening.h - lets a load widen columns that views use.
 */
#pragma once

#include "postgres.h"

#include "nodes/pg_list.h"

/* For am_widen_hook. */
void views_follow_widening(Oid table, List *widenings, const char *statements);
