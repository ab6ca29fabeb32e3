/*
 * spread.h - logs_am.spread(), the partition key that marks a table as sharded.
 */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"
#include "utils/relcache.h"

bool relation_is_sharded(Relation table);
bool rel_is_sharded(const RelOptInfo *rel);
