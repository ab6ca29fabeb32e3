/*
 * citus.h - tables whose rows Citus keeps in its shards.
 *
 * Such a table is empty here, and only statements reach its rows. Code that reads or writes a
 * table's pages itself must refuse it.
 */
#pragma once

#include "postgres.h"

#include "access/attnum.h"

bool citus_is_installed(void);
bool citus_manages(Oid table);

/* InvalidAttrNumber unless Citus spreads the table by a column. */
AttrNumber citus_distribution_column(Oid table);
