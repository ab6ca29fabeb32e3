/*
 * function.h - an aggregate function over an array of states, one per group.
 *
 * A state starts as zero bytes. It can be exported as a bytea and merged into another, which is
 * how both parallel workers and spilling work.
 */
#pragma once

#include "catalog/pg_aggregate.h"
#include "nodes/execnodes.h"

#include "exec/vector/batch.h"

typedef struct AggregateFunction AggregateFunction;

typedef struct AggregateMethods
{
	size_t state_size;

	/* Adds row i of the batch, which may be weighted, to states[groups[i]]. */
	void (*update)(AggregateFunction *function, void *states, const uint32 *groups,
				   const Vector *arguments, const Batch *batch);

	/* These allocate in the current memory context. Without `finish` the state is a Datum and
	 * the result; without `export` its bytes are exported. */
	NullableDatum (*finish)(AggregateFunction *function, void *state);
	NullableDatum (*export)(AggregateFunction *function, void *state);
	void (*merge)(AggregateFunction *function, void *state, NullableDatum exported);
} AggregateMethods;

struct AggregateFunction
{
	const AggregateMethods *methods;
	Aggref *call;
	ValueType type;
	MemoryContext memory; /* where states keep what they point to */

	/* Optional: the rows that `update` needs to see. It must then see them. */
	RowList (*sift)(AggregateFunction *function, void *states, const uint32 *groups,
					const Vector *first_argument, const Batch *batch);
	void *details;
};

/* True when we can run the call, whatever its arguments are. */
bool aggregate_is_supported(const Aggref *call);

/* The first of the arguments that it takes from each row. There must be one. */
static inline Expr *
aggregate_argument(const Aggref *call)
{
	return linitial_node(TargetEntry, call->args)->expr;
}

/* True when the result does not depend on the order of the rows. */
bool aggregate_takes_weights(const Aggref *call);

/* Checks the caller's privileges. */
AggregateFunction *aggregate_function_create(Aggref *call, MemoryContext memory);

FormData_pg_aggregate aggregate_definition(Oid aggregate);
NullableDatum aggregate_initial_state(const Aggref *call);

/* The kinds of function. kernel_for covers rank_kernel_for. */
const AggregateMethods *kernel_for(const Aggref *call);
const AggregateMethods *rank_kernel_for(const Aggref *call);
bool can_run_through_catalog(const Aggref *call);
void run_through_catalog(AggregateFunction *function);
