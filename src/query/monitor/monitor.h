/*
 * monitor.h - the results cache and the query log.
 */
#pragma once

#include "postgres.h"

/* Each chains hooks. Call them last, so that the cache gets a query before others change it. */
void cached_query_init(void);
void query_watch_init(void);

/* Call before and after a client's KQL is translated; the second in PG_CATCH, if that fails. */
void query_watch_note_start(const char *source);
void query_watch_note_failure(const char *source, int location, int length, MemoryContext memory);
