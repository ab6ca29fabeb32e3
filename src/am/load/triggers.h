/*
 * triggers.h - a table's statement-level INSERT triggers, for rows that arrive as stripes.
 */
#pragma once

#include "postgres.h"

#include "utils/rel.h"

/* Neither may run in parallel mode. The table may be changed while no statement is open. */
void fire_before_insert(Relation table);
void fire_after_insert(Relation table);
