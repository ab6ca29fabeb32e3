/*
 * node.h - what our executor nodes have in common.
 *
 * A node produces batches of its scan tuple. The code here filters them by the plan's quals, drops
 * what cannot reach the top-N, projects them, and gives the result to one of our nodes as batches
 * or to one of the server's as tuples.
 */
#pragma once

#include "pg/compat.h"

#include "commands/explain.h"
#include "nodes/extensible.h"

#include "exec/expr/expr.h"
#include "exec/node/firsts.h"
#include "exec/node/top.h"
#include "exec/vector/tuples.h"

typedef struct BatchNode BatchNode;

typedef struct NodeKind
{
	CustomExecMethods methods;

	/* Called before the first batch, and again after each rescan. */
	void (*start)(BatchNode *node);

	/* NULL at the end. The batch may be empty, and lasts until the next call. */
	Batch *(*produce)(BatchNode *node);

	/* Optional: sets the slot's TID. */
	void (*identify)(BatchNode *node, const Batch *batch, uint32 row, TupleTableSlot *slot);
} NodeKind;

/* A child: one of our nodes, or any other, whose tuples are then collected into batches. */
typedef struct Source
{
	PlanState *child;
	BatchNode *node; /* NULL unless it gives batches */
	TupleBatcher batcher;
} Source;

struct BatchNode
{
	CustomScanState custom;
	const NodeKind *kind;
	ExprScope *scope;

	List *quals;          /* VectorExprs */
	VectorExpr **outputs; /* NULL when the server must filter or project, a tuple at a time */
	int output_count;
	Bitmapset *used_columns; /* of the scan tuple */
	TopFilter *top;
	FirstsFilter *firsts;

	Source *sources;
	int source_count;

	bool weights_welcome; /* set by a parent that takes weighted rows */
	bool is_started;
	bool is_finished;
	Batch *current; /* being handed out as tuples */
	uint32 next_row;
};

static inline CustomScan *
node_plan(const BatchNode *node)
{
	return (CustomScan *) node->custom.ss.ps.plan;
}

BatchNode *node_create(size_t size, const NodeKind *kind);

/* Takes on the given quals, in their order, the target list, the top-N and the children. */
void node_begin(BatchNode *node, List *quals, int eflags);

/* For CustomExecMethods. */
TupleTableSlot *node_next_tuple(CustomScanState *state);
void node_rescan(CustomScanState *state);
void node_end(CustomScanState *state);
void node_explain(CustomScanState *state, List *ancestors, ExplainState *explain);

/* Shows nothing for an empty list. */
void explain_exprs(PlanState *state, const char *label, List *exprs, List *ancestors,
				   ExplainState *explain);

/* Shows what has run row by row in a scope over the source's output. */
void explain_input(const Source *source, const char *label, const ExprScope *scope, List *ancestors,
				   ExplainState *explain);

/* Replaces each Var with the child's output that it means. */
Node *over_child_targets(const PlanState *child, Node *expr);

/* NULL unless the plan state is one of ours. */
BatchNode *as_batch_node(PlanState *state);

void source_welcome_weights(Source *source);

/* For a source that gives batches: readies it, as its first read would. */
void source_start(Source *source);

/* Makes it give the same rows again. */
void source_rescan(Source *source);

/* The child's next rows, never none, or NULL at the end. They last until the next call. */
Batch *source_next(Source *source);
