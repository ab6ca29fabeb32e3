/*
 * zone.h - calls that use the session's time zone, which on a shard is UTC.
 */
#pragma once

#include "postgres.h"

#include "nodes/primnodes.h"

/* An equal expression that takes the zone as an argument, or NULL if none is known. */
Node *with_zone_named(const FuncExpr *call);
