/*
 * enforce.h - applies retention policies, as writers commit and before VACUUM.
 */
#pragma once

#include "postgres.h"

#include "storage/arrivals.h"

void enforce_init(void);

void enforce_note_insert(Relation table, RowRange rows);
