/*
 * prefetch.h - tells the system which blocks of a table will be read soon.
 */
#pragma once

#include "postgres.h"

#include "utils/rel.h"

/* Neighbouring blocks go to the disk as one request. */
void prefetch_blocks(Relation table, BlockNumber first, uint32 count);
