/*
 * cacheable.h - whether a query's result may be shared, and which privileges it needs.
 */
#pragma once

#include "postgres.h"

#include "nodes/parsenodes.h"

typedef struct QueryNeeds
{
	Query *relations; /* has nothing but a range table, with the privileges to check */
	List *functions;  /* OIDs */
} QueryNeeds;

/*
 * Whether the rows of a rewritten query follow from its tables' committed rows, the time, the role
 * and the settings that cached_query.c puts in the key. If so it fills in the needs.
 */
bool query_is_cacheable(Query *query, QueryNeeds *needs);

/* The rest of that test, too slow for each use: it looks at every partition and child. */
bool query_reads_only_shared_tables(Query *query);
