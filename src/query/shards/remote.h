/*
 * remote.h - a SELECT for one shard, and the path that has postgres_fdw run it.
 */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"

/* The size of a shard is not known without asking it, and too low a guess picks nested loops. */
#define LEAST_REMOTE_ROWS 10000

typedef struct RemoteSortKey
{
	Node *value;
	bool descending;
	bool nulls_first;
} RemoteSortKey;

/* Its expressions are portable, and over the shard's own columns. */
typedef struct RemoteQuery
{
	RelOptInfo *shard;
	List *outputs;
	List *filters;
	int key_count;  /* it groups by so many of the first outputs */
	bool needs_row; /* without keys, it still gives no group for no rows */
	List *order;    /* RemoteSortKey */
	int64 limit;    /* 0 for none */

	List *local_filters; /* RestrictInfo */
	List *received;      /* for a grouped query, what each output is to the plan above */
} RemoteQuery;

/* Whether it is a partition of a sharded table, which the statement only reads. */
bool rel_is_shard(PlannerInfo *root, const RelOptInfo *rel);

/* With the shard's restrictions, divided between the two servers. */
RemoteQuery *remote_query_create(RelOptInfo *shard);

/* `rel` is the shard, and the outputs are columns; or it stands for the shard's groups. */
Path *remote_path_create(PlannerInfo *root, RelOptInfo *rel, const RemoteQuery *query);
