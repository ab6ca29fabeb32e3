/*
 * partitions.h - finds the partition for a row, in the backend or in a worker.
 *
 * The executor's own routing needs a plan's state, and raises an error where we reject a record.
 */
#pragma once

#include "postgres.h"

#include "access/tupdesc.h"

#include "core/column/stripe_builder.h"

typedef struct Division Division;

/* A table that is not partitioned counts as its own only partition. */
typedef struct Partition
{
	Oid id;
	TupleDesc descriptor;
	int *sources;              /* for each attribute its field in a row; NULL if they are alike */
	const char *insert_reason; /* why it takes no stripes; or NULL */
	Division *division;        /* NULL unless it is partitioned itself */
	StripeBuilder *builder;    /* for the caller */
} Partition;

/* In the current memory context, and with the descriptor of the table that the load names. */
Partition *partition_tree(TupleDesc descriptor);

/* Locks a partition when the first row comes to it. NULL if none takes the row. */
Partition *partition_for_row(Partition *root, const Field *row);

/* The row in the partition's order of attributes; `buffer` has room for it. */
const Field *partition_arrange_row(const Partition *partition, const Field *row, Field *buffer);
