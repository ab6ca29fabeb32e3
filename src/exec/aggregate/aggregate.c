/*
 * aggregate.c - the node for GROUP BY, DISTINCT and aggregates.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "exec/aggregate/early.h"
#include "exec/aggregate/inputs.h"
#include "exec/aggregate/slices.h"
#include "exec/plan.h"

typedef struct Call
{
	VectorExpr **arguments;
	int argument_count;
	VectorExpr *filter;

	/*
	 * For DISTINCT: groups by the keys and the argument, and feeds the function at the end. A
	 * partial stage hands those groups on instead, as rows in which the other calls are NULL.
	 */
	Grouper *distinct;
} Call;

typedef struct AggregateNode
{
	BatchNode node;
	AggregateStage stage;
	ExprScope *input_scope;
	VectorExpr **keys;
	int key_count;
	Call *calls;
	int call_count;
	Grouper *grouper;
	EarlyFinish *early;
	Slices slices;

	int current_source; /* past the last once the grouper is closed */
} AggregateNode;

static KeyType *
key_types_of(List *keys, List *equalities)
{
	KeyType *types = palloc0(sizeof(KeyType) * list_length(keys));

	for (int i = 0; i < list_length(keys); i++)
	{
		Node *key = list_nth(keys, i);

		key_type_init(&types[i], list_nth_oid(equalities, i), exprType(key), exprCollation(key));
	}
	return types;
}

static void
begin_call(AggregateNode *aggregate, Call *call, Aggref *source, List *keys, List *equalities)
{
	call->argument_count = list_length(source->args);
	if (aggregate->stage != AGGREGATE_FINAL)
		call->arguments = expr_compile_list(source->args, aggregate->input_scope);
	if (aggregate->stage != AGGREGATE_FINAL && source->aggfilter != NULL)
		call->filter = expr_compile(source->aggfilter, aggregate->input_scope);
	if (source->aggdistinct == NIL)
		return;
	keys = lappend(list_copy(keys), aggregate_argument(source));
	equalities = lappend_oid(list_copy(equalities),
							 linitial_node(SortGroupClause, source->aggdistinct)->eqop);
	call->distinct = grouper_create(key_types_of(keys, equalities), list_length(keys), NIL,
									aggregate->stage == AGGREGATE_PARTIAL);
}

/* Meeting the best rows first spares decoding all the rows that would win for a while. */
static void
ask_for_winners_first(ScanNode *scan, List *calls)
{
	Aggref *chooser = NULL;
	ListCell *cell;

	foreach (cell, calls)
	{
		if (input_chooses_row(input_kind_of(lfirst(cell))))
			chooser = lfirst(cell);
		else if (!aggregate_takes_weights(lfirst(cell)))
			return;
	}
	if (chooser != NULL)
		scan_prefer_order(scan, aggregate_argument(chooser),
						  input_kind_of(chooser) == INPUT_BY_GREATEST_WORD);
}

/* The input's columns that only count, sum, avg, min and max take, and take as they are. */
static Bitmapset *
measured_inputs(List *keys, List *calls)
{
	Bitmapset *measured = NULL;
	Bitmapset *exact = expr_columns((Node *) keys);
	ListCell *cell;

	foreach (cell, calls)
	{
		Aggref *call = lfirst(cell);
		Bitmapset *columns = expr_columns((Node *) call->args);

		exact = bms_add_members(exact, expr_columns((Node *) call->aggfilter));
		if (columns != NULL && call->aggkind == AGGKIND_NORMAL && call->aggdistinct == NIL &&
			kernel_for(call) != NULL && IsA(aggregate_argument(call), Var))
			measured = bms_add_members(measured, columns);
		else
			exact = bms_add_members(exact, columns);
	}
	return bms_del_members(measured, exact);
}

static void
begin_aggregate(CustomScanState *state, EState *estate, int eflags)
{
	AggregateNode *aggregate = (AggregateNode *) state;
	BatchNode *node = &aggregate->node;
	List *settings = plan_settings(node_plan(node));
	List *keys = list_nth(settings, AGGREGATE_KEYS);
	List *equalities = list_nth(settings, AGGREGATE_EQUALITIES);
	List *calls = list_nth(settings, AGGREGATE_CALLS);
	KeyType *key_types = key_types_of(keys, equalities);
	bool takes_weights = true;

	node_begin(node, state->ss.ps.plan->qual, eflags);
	aggregate->stage = intVal(list_nth(settings, AGGREGATE_STAGE));
	aggregate->key_count = list_length(keys);
	aggregate->grouper = grouper_create(key_types, aggregate->key_count, calls,
										aggregate->stage == AGGREGATE_PARTIAL);
	aggregate->input_scope = expr_scope_create(ExecGetResultType(node->sources[0].child), estate);
	aggregate->call_count = list_length(calls);
	aggregate->calls = palloc0(sizeof(Call) * aggregate->call_count);

	bool has_distinct = false;

	for (int i = 0; i < aggregate->call_count; i++)
	{
		begin_call(aggregate, &aggregate->calls[i], list_nth(calls, i), keys, equalities);
		takes_weights &= aggregate_takes_weights(list_nth(calls, i));
		has_distinct |= aggregate->calls[i].distinct != NULL;
	}
	if (aggregate->stage == AGGREGATE_FINAL)
		return;

	aggregate->keys = expr_compile_list(keys, aggregate->input_scope);
	if (state->ss.ps.plan->parallel_aware)
	{
		int key = intVal(list_nth(settings, AGGREGATE_SLICED_KEY));

		aggregate->slices =
			(Slices){key, &key_types[key], intVal(list_nth(settings, AGGREGATE_SLICE_COUNT))};
	}
	for (int i = 0; takes_weights && i < node->source_count; i++)
		source_welcome_weights(&node->sources[i]);
	for (int i = 0; i < node->source_count; i++)
	{
		ScanNode *scan = source_scan(&node->sources[i]);

		if (scan == NULL)
			continue;
		ask_for_winners_first(scan, calls);
		scan_welcome_stand_ins(scan, measured_inputs(keys, calls));
	}
	if (aggregate->key_count > 1 && !has_distinct)
		aggregate->early =
			early_finish_create(node->sources, node->source_count, keys, aggregate->grouper);
}

static void
clear_groupers(AggregateNode *aggregate)
{
	grouper_clear(aggregate->grouper);
	for (int i = 0; i < aggregate->call_count; i++)
		if (aggregate->calls[i].distinct != NULL)
			grouper_clear(aggregate->calls[i].distinct);
}

static void
start_input(AggregateNode *aggregate)
{
	clear_groupers(aggregate);
	aggregate->input_scope->epoch++;
	aggregate->current_source = 0;
	if (aggregate->early != NULL)
		early_finish_start(aggregate->early);
}

static void
start_aggregate(BatchNode *node)
{
	AggregateNode *aggregate = (AggregateNode *) node;

	start_input(aggregate);
	if (aggregate->slices.next != NULL && !slices_claim(&aggregate->slices))
		aggregate->current_source = node->source_count;
}

static bool
start_next_slice(AggregateNode *aggregate)
{
	if (!slices_claim(&aggregate->slices))
		return false;
	for (int i = 0; i < aggregate->node.source_count; i++)
		source_rescan(&aggregate->node.sources[i]);
	start_input(aggregate);
	return true;
}

static void
update_call(AggregateNode *aggregate, int index, const uint32 *groups, const Vector *keys,
			Batch *batch)
{
	const Call *call = &aggregate->calls[index];
	Arena *arena = &batch->scratch->arena;
	RowList rows = first_rows(batch->count);

	if (call->filter != NULL)
	{
		Vector passes = expr_evaluate(call->filter, batch);

		rows = batch_true_rows(batch, &passes);
		if (rows.count == 0)
			return;
		groups = take_numbers(groups, rows, arena);
		batch = batch_view(batch, rows);
	}

	Vector *vectors = ARENA_ARRAY(arena, Vector, aggregate->key_count + call->argument_count);
	Vector *arguments = vectors + aggregate->key_count;

	for (int i = 0; i < call->argument_count; i++)
	{
		arguments[i] = expr_evaluate(call->arguments[i], batch);
		if (i > 0)
			continue;

		RowList needed = grouper_sift(aggregate->grouper, index, groups, arguments, batch);

		if (needed.count == 0)
			return;
		if (needed.count < batch->count)
		{
			arguments[0] = vector_take(arguments, needed, arena);
			groups = take_numbers(groups, needed, arena);
			batch = batch_view(batch, needed);
		}
	}
	if (call->distinct == NULL)
	{
		grouper_update(aggregate->grouper, index, groups, arguments, batch);
		return;
	}
	for (int key = 0; key < aggregate->key_count; key++)
		vectors[key] = vector_take(&keys[key], rows, arena);
	grouper_find(call->distinct, vectors, batch);
	grouper_settle(call->distinct);
}

static void
add_batch(AggregateNode *aggregate, Batch *batch)
{
	Vector *keys = ARENA_ARRAY(&batch->scratch->arena, Vector, aggregate->key_count);

	if (aggregate->slices.next != NULL)
	{
		Vector key = expr_evaluate(aggregate->keys[aggregate->slices.key], batch);
		RowList ours = slice_rows(&aggregate->slices, &key, batch);

		if (ours.count == 0)
			return;
		batch_narrow(batch, ours);
	}
	for (int key = 0; key < aggregate->key_count; key++)
		keys[key] = expr_evaluate(aggregate->keys[key], batch);

	const uint32 *groups = grouper_find(aggregate->grouper, keys, batch);

	for (int i = 0; i < aggregate->call_count; i++)
		update_call(aggregate, i, groups, keys, batch);
	grouper_settle(aggregate->grouper);
}

static Vector
all_nulls(void)
{
	static const Datum value = 0;
	static const bool is_null = true;

	return (Vector){&value, &is_null, zero_codes, 1, new_generation()};
}

static void
merge_batch(AggregateNode *aggregate, Batch *batch)
{
	Arena *arena = &batch->scratch->arena;
	int key_count = aggregate->key_count;

	batch_load_all(batch);
	for (int i = 0; i < aggregate->call_count; i++)
	{
		Grouper *distinct = aggregate->calls[i].distinct;

		if (distinct == NULL)
			continue;

		Vector *pair = ARENA_ARRAY(arena, Vector, key_count + 1);

		/* Rows of other kinds add a NULL, which no function counts. */
		memcpy(pair, batch->columns, sizeof(Vector) * key_count);
		pair[key_count] = batch->columns[key_count + i];
		grouper_find(distinct, pair, batch);
		grouper_settle(distinct);
		batch->columns[key_count + i] = all_nulls();
	}
	grouper_merge(aggregate->grouper, batch);
}

static void
add_distinct_values(AggregateNode *aggregate, int index)
{
	Grouper *distinct = aggregate->calls[index].distinct;

	grouper_close(distinct);
	if (aggregate->stage == AGGREGATE_PARTIAL)
		return;
	for (Batch *batch; (batch = grouper_next(distinct)) != NULL;)
	{
		CHECK_FOR_INTERRUPTS();
		batch_load_all(batch);
		grouper_update(aggregate->grouper, index,
					   grouper_find(aggregate->grouper, batch->columns, batch),
					   &batch->columns[aggregate->key_count], batch);
		grouper_settle(aggregate->grouper);
	}
}

static void
take_input(AggregateNode *aggregate)
{
	BatchNode *node = &aggregate->node;

	if (aggregate->early != NULL &&
		early_finish_release(aggregate->early, aggregate->current_source))
		return;

	Batch *batch = source_next(&node->sources[aggregate->current_source]);

	if (batch != NULL && aggregate->stage == AGGREGATE_FINAL)
		merge_batch(aggregate, batch);
	else if (batch != NULL)
		add_batch(aggregate, batch);
	else if (++aggregate->current_source == node->source_count)
	{
		for (int i = 0; i < aggregate->call_count; i++)
			if (aggregate->calls[i].distinct != NULL)
				add_distinct_values(aggregate, i);
		grouper_close(aggregate->grouper);
	}
}

static Batch *
next_distinct_values(AggregateNode *aggregate, int index)
{
	Batch *pairs = grouper_next(aggregate->calls[index].distinct);
	int key_count = aggregate->key_count;

	if (pairs == NULL)
		return NULL;

	Batch *batch = batch_create(pairs->scratch, key_count + aggregate->call_count,
								first_rows(pairs->count), NULL, NULL);

	for (int column = 0; column < batch->column_count; column++)
		batch->columns[column] = column < key_count ? *batch_column(pairs, column) : all_nulls();
	batch->columns[key_count + index] = *batch_column(pairs, key_count);
	return batch;
}

static Batch *
next_partial_groups(AggregateNode *aggregate)
{
	Batch *batch = grouper_next(aggregate->grouper);

	for (int i = 0; batch != NULL && i < aggregate->call_count; i++)
		if (aggregate->calls[i].distinct != NULL)
			batch->columns[aggregate->key_count + i] = all_nulls();
	for (int i = 0; batch == NULL && i < aggregate->call_count; i++)
		if (aggregate->calls[i].distinct != NULL)
			batch = next_distinct_values(aggregate, i);
	return batch;
}

static Batch *
produce_aggregate(BatchNode *node)
{
	AggregateNode *aggregate = (AggregateNode *) node;

	for (;;)
	{
		Batch *groups = aggregate->stage == AGGREGATE_PARTIAL ? next_partial_groups(aggregate)
															  : grouper_next(aggregate->grouper);

		if (groups != NULL ||
			(aggregate->current_source == node->source_count && !start_next_slice(aggregate)))
			return groups;
		CHECK_FOR_INTERRUPTS();
		take_input(aggregate);
	}
}

static void
end_aggregate(CustomScanState *state)
{
	clear_groupers((AggregateNode *) state);
	node_end(state);
}

static Size
estimate_shared(CustomScanState *state, ParallelContext *context)
{
	return sizeof(pg_atomic_uint32);
}

static void
initialize_shared(CustomScanState *state, ParallelContext *context, void *shared)
{
	pg_atomic_init_u32(((AggregateNode *) state)->slices.next = shared, 0);
}

static void
attach_shared(CustomScanState *state, shm_toc *toc, void *shared)
{
	((AggregateNode *) state)->slices.next = shared;
}

static void
detach_shared(CustomScanState *state)
{
	((AggregateNode *) state)->slices.next = NULL;
}

static void
explain_aggregate(CustomScanState *state, List *ancestors, ExplainState *explain)
{
	AggregateNode *aggregate = (AggregateNode *) state;
	BatchNode *node = &aggregate->node;
	List *keys = NIL;

	if (aggregate->stage != AGGREGATE_WHOLE)
		ExplainPropertyText("Stage", aggregate->stage == AGGREGATE_PARTIAL ? "Partial" : "Final",
							explain);
	for (int key = 0; key < aggregate->key_count; key++)
		keys = lappend(keys,
					   list_nth_node(TargetEntry, node_plan(node)->custom_scan_tlist, key)->expr);
	explain_exprs(&state->ss.ps, "Group Key", keys, ancestors, explain);
	node_explain(state, ancestors, explain);
	explain_input(node->sources, "Input Row by Row", aggregate->input_scope, ancestors, explain);
	if (aggregate->early != NULL && early_finish_count(aggregate->early) > 0)
		ExplainPropertyUInteger("Groups Finished Early", NULL, early_finish_count(aggregate->early),
								explain);

	uint64 spills = grouper_spill_count(aggregate->grouper);

	for (int i = 0; i < aggregate->call_count; i++)
		if (aggregate->calls[i].distinct != NULL)
			spills += grouper_spill_count(aggregate->calls[i].distinct);
	if (spills > 0)
		ExplainPropertyUInteger("Spills", NULL, spills, explain);
}

static const NodeKind aggregate_kind = {
	.methods =
		{
			.CustomName = "LogsAggregate",
			.BeginCustomScan = begin_aggregate,
			.ExecCustomScan = node_next_tuple,
			.EndCustomScan = end_aggregate,
			.ReScanCustomScan = node_rescan,
			.EstimateDSMCustomScan = estimate_shared,
			.InitializeDSMCustomScan = initialize_shared,
			.ReInitializeDSMCustomScan = initialize_shared,
			.InitializeWorkerCustomScan = attach_shared,
			.ShutdownCustomScan = detach_shared,
			.ExplainCustomScan = explain_aggregate,
		},
	.start = start_aggregate,
	.produce = produce_aggregate,
};

static Node *
create_aggregate_state(CustomScan *plan)
{
	return (Node *) node_create(sizeof(AggregateNode), &aggregate_kind);
}

const CustomScanMethods aggregate_plan_methods = {"LogsAggregate", create_aggregate_state};
