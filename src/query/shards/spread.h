/*
 * spread.h - logs_am.spread(), the partition key that marks a table as sharded.
 */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"

bool rel_is_sharded(const RelOptInfo *rel);
