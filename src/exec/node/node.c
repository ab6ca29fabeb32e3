#include "pg/compat.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "exec/expr/path_columns.h"
#include "exec/node/lottery.h"
#include "exec/node/node.h"
#include "exec/plan.h"

BatchNode *
node_create(size_t size, const NodeKind *kind)
{
	BatchNode *node = palloc0(size);

	NodeSetTag(node, T_CustomScanState);
	node->custom.methods = &kind->methods;
	node->kind = kind;
	return node;
}

BatchNode *
as_batch_node(PlanState *state)
{
	if (IsA(state, CustomScanState) &&
		((CustomScanState *) state)->methods->ExecCustomScan == node_next_tuple)
		return (BatchNode *) state;
	return NULL;
}

static void
begin_sources(BatchNode *node, int eflags)
{
	List *plans = node_plan(node)->custom_plans;

	node->source_count = list_length(plans);
	node->sources = palloc0(sizeof(Source) * node->source_count);
	for (int i = 0; i < node->source_count; i++)
	{
		Source *source = &node->sources[i];

		source->child = ExecInitNode(list_nth(plans, i), node->custom.ss.ps.state,
									 eflags & ~(EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK));
		node->custom.custom_ps = lappend(node->custom.custom_ps, source->child);
		source->node = as_batch_node(source->child);
		if (source->node == NULL || source->node->outputs == NULL)
		{
			source->node = NULL;
			tuple_batcher_init(&source->batcher, ExecGetResultType(source->child));
		}
	}
}

static Bitmapset *
columns_used_by(BatchNode *node, List *exprs)
{
	Bitmapset *attributes = NULL;
	int column_count = node->custom.ss.ss_ScanTupleSlot->tts_tupleDescriptor->natts;

	pull_varattnos((Node *) exprs, node_plan(node)->scan.scanrelid, &attributes);
	if (column_count > 0 && bms_is_member(-FirstLowInvalidHeapAttributeNumber, attributes))
	{
		Bitmapset *whole_row = NULL;

		for (int column = 0; column < column_count; column++)
			if (!TupleDescAttr(node->scope->descriptor, column)->attisdropped)
				whole_row = bms_add_member(whole_row, column);
		return whole_row;
	}
	return expr_columns((Node *) exprs);
}

void
node_begin(BatchNode *node, List *quals, int eflags)
{
	PlanState *state = &node->custom.ss.ps;
	List *targets = state->plan->targetlist;
	List *tuple_quals = list_copy(quals);

	if (node->scope == NULL)
		node->scope =
			expr_scope_create(node->custom.ss.ss_ScanTupleSlot->tts_tupleDescriptor, state->state);
	begin_sources(node, eflags);

	while (tuple_quals != NIL && expr_is_vectorizable(linitial(tuple_quals)))
	{
		Expr *qual = qual_with_path_columns(node->scope->paths, linitial(tuple_quals));

		node->quals = lappend(node->quals, expr_compile(qual, node->scope));
		tuple_quals = list_delete_first(tuple_quals);
	}

	/* The row that EvalPlanQual tests comes from outside, and has passed none of our filters. */
	if (state->state->es_epq_active != NULL)
	{
		node->used_columns = columns_used_by(node, list_make2(targets, state->plan->qual));
		return;
	}
	node->used_columns = columns_used_by(node, list_make2(targets, quals));
	state->qual = ExecInitQual(tuple_quals, state);

	List *top = plan_top(node_plan(node));
	TargetEntry *drawn = lottery_target(top, targets);

	if (drawn != NULL)
		targets = lottery_other_targets(targets, drawn);
	if (tuple_quals != NIL || !expr_is_vectorizable((Node *) targets))
		return;

	/* A row past the LIMIT must not raise an error. */
	if (plan_stops_early(node_plan(node)) &&
		!expr_cannot_fail((Node *) get_tlist_exprs(targets, true)))
		return;

	targets = (List *) with_path_columns(node->scope->paths, (Node *) targets);
	node->output_count = list_length(targets);
	node->outputs = expr_compile_list(targets, node->scope);
	if (top != NIL && intVal(list_nth(top, TOP_GROUP_KEYS)) > 0)
		node->firsts = firsts_filter_create(top, targets);
	else if (top != NIL)
		node->top = top_filter_create(top, targets, drawn, node->scope);
}

static void
start_once(BatchNode *node)
{
	if (node->is_started)
		return;
	node->is_started = true;
	if (node->top != NULL)
		top_filter_start(node->top);
	if (node->firsts != NULL)
		firsts_filter_start(node->firsts);
	node->kind->start(node);
}

/* The next rows of the scan tuple that pass the vectorized quals. */
static Batch *
next_filtered(BatchNode *node)
{
	start_once(node);
	while (!node->is_finished)
	{
		CHECK_FOR_INTERRUPTS();

		Batch *batch = node->kind->produce(node);

		if (batch == NULL)
			break;

		uint64 before = node->custom.ss.ps.instrument != NULL ? batch_weight(batch) : 0;

		for (int i = 0; i < list_length(node->quals) && batch->count > 0; i++)
		{
			Vector passes = expr_evaluate(list_nth(node->quals, i), batch);

			batch_narrow(batch, batch_true_rows(batch, &passes));
		}
		InstrCountFiltered1(node, before - batch_weight(batch));
		if (batch->count > 0)
			return batch;
	}
	node->is_finished = true;
	return NULL;
}

static Batch *
next_projected(BatchNode *node)
{
	for (Batch *input; (input = next_filtered(node)) != NULL;)
	{
		Batch *batch = expr_project(node->outputs, node->output_count, input);

		if (node->top != NULL)
			top_filter_apply(node->top, batch);
		if (node->firsts != NULL)
			firsts_filter_apply(node->firsts, batch);
		if (batch->count > 0)
			return batch;
	}
	return NULL;
}

/* Moves to the next row of the batches that `next` gives; false at the end. */
static bool
advance(BatchNode *node, Batch *(*next)(BatchNode *node))
{
	if (node->current == NULL || node->next_row == node->current->count)
	{
		node->current = next(node);
		node->next_row = 0;
	}
	node->next_row++;
	return node->current != NULL;
}

static inline void
store_column(BatchNode *node, int column, TupleTableSlot *slot)
{
	NullableDatum value = vector_get(batch_column(node->current, column), node->next_row - 1);

	slot->tts_values[column] = value.value;
	slot->tts_isnull[column] = value.isnull;
}

static TupleTableSlot *
next_scan_tuple(ScanState *state)
{
	BatchNode *node = (BatchNode *) state;
	TupleTableSlot *slot = state->ss_ScanTupleSlot;
	MemoryContext caller = MemoryContextSwitchTo(state->ps.state->es_query_cxt);

	if (advance(node, next_filtered))
	{
		ExecStoreAllNullTuple(slot);
		for (int column = -1; (column = bms_next_member(node->used_columns, column)) >= 0;)
			store_column(node, column, slot);
		if (node->kind->identify != NULL)
			node->kind->identify(node, node->current, node->next_row - 1, slot);
	}
	else
		ExecClearTuple(slot);
	MemoryContextSwitchTo(caller);
	return slot;
}

static bool
recheck_nothing(ScanState *state, TupleTableSlot *slot)
{
	return true;
}

TupleTableSlot *
node_next_tuple(CustomScanState *state)
{
	BatchNode *node = (BatchNode *) state;

	if (node->outputs == NULL)
		return ExecScan(&state->ss, next_scan_tuple, recheck_nothing);

	TupleTableSlot *slot = ExecClearTuple(state->ss.ps.ps_ResultTupleSlot);
	TupleTableSlot *position = state->ss.ss_ScanTupleSlot;

	if (!advance(node, next_projected))
		return ExecClearTuple(position);
	for (int column = 0; column < node->output_count; column++)
		store_column(node, column, slot);

	/* WHERE CURRENT OF looks for a cursor's row in the scan slot. */
	if (node->kind->identify != NULL)
	{
		if (TTS_EMPTY(position))
			ExecStoreAllNullTuple(position);
		node->kind->identify(node, node->current->input, node->next_row - 1, position);
	}
	return ExecStoreVirtualTuple(slot);
}

void
source_welcome_weights(Source *source)
{
	if (source->node != NULL)
		source->node->weights_welcome = true;
}

static TupleTableSlot *
next_child_tuple(void *child)
{
	return ExecProcNode(child);
}

void
source_start(Source *source)
{
	if (source->child->chgParam != NULL)
		ExecReScan(source->child);
	start_once(source->node);
}

Batch *
source_next(Source *source)
{
	PlanState *child = source->child;

	if (source->node == NULL)
		return tuple_batcher_next(&source->batcher, next_child_tuple, child);
	source_start(source);
	if (child->instrument != NULL)
		InstrStartNode(child->instrument);

	Batch *batch = next_projected(source->node);

	if (child->instrument != NULL)
		InstrStopNode(child->instrument, batch != NULL ? (double) batch_weight(batch) : 0);
	return batch;
}

void
source_rescan(Source *source)
{
	/* A child whose parameters have changed starts over when it is next read. */
	if (source->child->chgParam == NULL)
		ExecReScan(source->child);
	tuple_batcher_restart(&source->batcher);
}

void
node_rescan(CustomScanState *state)
{
	BatchNode *node = (BatchNode *) state;

	node->is_started = false;
	node->is_finished = false;
	node->current = NULL;
	node->scope->epoch++;
	ExecScanReScan(&state->ss);
	for (int i = 0; i < node->source_count; i++)
	{
		Source *source = &node->sources[i];

		if (state->ss.ps.chgParam != NULL)
			UpdateChangedParamSet(source->child, state->ss.ps.chgParam);
		source_rescan(source);
	}
}

void
node_end(CustomScanState *state)
{
	BatchNode *node = (BatchNode *) state;

	for (int i = 0; i < node->source_count; i++)
		ExecEndNode(node->sources[i].child);
}

static Node *
substitute_targets(Node *node, List *targets)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, substitute_targets, targets);
	return (Node *) list_nth_node(TargetEntry, targets, ((Var *) node)->varattno - 1)->expr;
}

Node *
over_child_targets(const PlanState *child, Node *expr)
{
	return substitute_targets(expr, child->plan->targetlist);
}
