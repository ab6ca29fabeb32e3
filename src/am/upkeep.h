/*
 * upkeep.h - work on a table that needs a transaction of its own.
 *
 * VACUUM must take no transaction id, and a writer's isolation level may not suit. So a background
 * worker is started for the one job. Nothing stays running, and nothing needs preloading.
 */
#pragma once

#include "postgres.h"

#include "utils/rel.h"

typedef struct Upkeep
{
	/* A cheap test, for VACUUM. */
	bool (*is_wanted)(Relation table);

	/* Runs as a superuser at READ COMMITTED, with a snapshot, and waits a second for any lock. */
	void (*run)(Relation table);
} Upkeep;

/* From _PG_init. */
void upkeep_register(const Upkeep *upkeep);

/* Does nothing if no job is wanted. Returns false if no worker is free. */
bool upkeep_start(Relation table, bool waits);

/* In a worker: whether VACUUM started it, and not a writer. */
bool upkeep_is_awaited(void);
