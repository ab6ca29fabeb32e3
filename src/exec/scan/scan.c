/*
 * scan.c - the node that reads a table: it filters each part as a whole, and then hands out the
 * surviving rows in batches that decode a column only when it is asked for.
 */
#include "postgres.h"

#include "pgstat.h"
#include "port/pg_bitutils.h"

#include "exec/plan.h"
#include "exec/scan/derived.h"
#include "exec/scan/state.h"

#define FIRST_BATCH_ROWS 64

static void
visit_in_order_of(ScanNode *scan, const Node *key, bool descending)
{
	if (key == NULL || !IsA(key, Var))
		return;
	scan->top_column = ((const Var *) key)->varattno - 1;
	scan->top_descending = descending;
}

static PathColumns *
choose_path_columns(ScanNode *scan)
{
	const CustomScan *plan = node_plan(&scan->node);
	TupleDesc table = RelationGetDescr(scan->node.custom.ss.ss_currentRelation);

	if (!intVal(list_nth(plan_settings(plan), SCAN_USES_PATHS)))
		return path_columns_create(table, NULL, NIL, NULL);
	return path_columns_create(table, NULL, plan->scan.plan.qual,
							   (Node *) plan->scan.plan.targetlist);
}

static void
begin_scan(CustomScanState *state, EState *estate, int eflags)
{
	ScanNode *scan = (ScanNode *) state;
	List *promotable = list_nth(plan_settings(node_plan(&scan->node)), SCAN_PROMOTABLE);
	List *remaining = NIL;
	ListCell *qual;
	ListCell *is_promotable;

	scan->node.scope = scan_scope_create(choose_path_columns(scan), estate);
	scan->filter = filter_create(scan->node.scope);
	forboth (qual, state->ss.ps.plan->qual, is_promotable, promotable)
		if (!lfirst_int(is_promotable) || !filter_add_qual(scan->filter, lfirst(qual)))
			remaining = lappend(remaining, lfirst(qual));
	derive_columns(scan->node.scope, &scan->derived);
	node_begin(&scan->node, remaining, eflags);
	scan->node.scope->derive = NULL;
	scan->top_column = -1;
	if (scan->node.top != NULL)
		scan->top_column = top_filter_word_column(scan->node.top, &scan->top_descending);
	if (scan->node.firsts != NULL)
	{
		bool descending;
		Expr *order = firsts_filter_order(scan->node.firsts, &descending);

		visit_in_order_of(scan, (Node *) order, descending);
	}
}

static Collapse *
create_collapse(const ScanNode *scan)
{
	const BatchNode *node = &scan->node;
	Bitmapset *measured = NULL;
	Bitmapset *exact = NULL;
	ListCell *cell;

	for (int i = 0; i < node->output_count; i++)
		if (bms_is_member(i, scan->measured_outputs) && IsA(node->outputs[i]->source, Var))
			measured = bms_add_members(measured, node->outputs[i]->columns);
		else
			exact = bms_add_members(exact, node->outputs[i]->columns);
	foreach (cell, node->quals)
		exact = bms_add_members(exact, ((VectorExpr *) lfirst(cell))->columns);
	return collapse_create(bms_union(measured, exact), bms_difference(measured, exact));
}

static void
start_scan(BatchNode *node)
{
	ScanNode *scan = (ScanNode *) node;
	EState *estate = node->custom.ss.ps.state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	ListCell *cell;

	if (scan->columns == NULL)
	{
		scan->columns = scan_columns_create(node->custom.ss.ss_currentRelation, node->scope->paths,
											estate->es_snapshot);
		scan->columns->derived = scan->derived;
		scan->ahead = (ReadAhead){node->custom.ss.ss_currentRelation, scan->filter, scan->columns};
		scan->columns->has_later_quals = node->quals != NIL;
		scan->rows = palloc(sizeof(RowSet));
		if (scan->top_column >= 0)
			scan->part_rows = palloc(sizeof(RowSet));
		if (node->weights_welcome)
			scan->collapse = create_collapse(scan);
	}
	pgstat_count_heap_scan(node->custom.ss.ss_currentRelation);
	filter_start(scan->filter);
	foreach (cell, scan->derived)
		if (((DerivedColumn *) lfirst(cell))->methods->start != NULL)
			((DerivedColumn *) lfirst(cell))->methods->start(lfirst(cell));
	scan_list_segments(scan);
	scan->progress = PART_DONE;
	scan->ramp = node->weights_welcome || node->top != NULL ? BATCH_ROWS : FIRST_BATCH_ROWS;
	MemoryContextSwitchTo(caller);
}

static void
filter_part(ScanNode *scan)
{
	const Part *part = scan->columns->part;
	RowSet *rows = scan->top_column >= 0 ? scan->part_rows : scan->rows;
	ColumnBound bound;
	uint32 blocks_read = filter_rows(scan->filter, scan->columns,
									 scan_top_bound(scan, &bound) ? &bound : NULL, rows);

	scan_count(scan, blocks_read > 0 ? STRIPES_READ : STRIPES_SKIPPED, 1);
	scan_count(scan, BLOCKS_READ, blocks_read);
	scan_count(scan, BLOCKS_SKIPPED, block_count_of(part->row_count) - blocks_read);
	if (blocks_read == 0)
		return;
	scan->has_read_part = true;
	InstrCountFiltered1(scan,
						(part->visible != NULL ? rowset_count(part->visible) : part->row_count) -
							rowset_count(rows));
	if (rowset_is_empty(rows))
		return;
	scan_columns_derive(scan->columns, rows);
	if (scan->collapse != NULL && collapse_part(scan->collapse, scan->columns, rows))
	{
		scan->progress = PART_COLLAPSED;
		return;
	}
	scan->progress = PART_AS_ROWS;
	scan->capacity = scan_batch_capacity(scan->columns, scan->node.used_columns);
	scan->cursor = 0;
	scan->blocks_left = 0;
	if (scan->top_column >= 0)
	{
		scan->blocks_left = (1U << block_count_of(part->row_count)) - 1;
		rowset_init_empty(scan->rows, part->row_count);
	}
}

/* Selects the rows of the most promising block that is left, as far as they can reach the top. */
static void
enter_next_block(ScanNode *scan)
{
	ScanColumns *columns = scan->columns;
	uint32 block = scan->top_descending ? pg_leftmost_one_pos32(scan->blocks_left)
										: pg_rightmost_one_pos32(scan->blocks_left);
	uint32 row_count = columns->part->row_count;
	ColumnBound bound;

	scan->blocks_left &= ~(1U << block);
	scan->cursor = block * BLOCK_ROWS;
	for (;;)
	{
		const ColumnInfo *info = scan_column_info(columns, scan->top_column);

		rowset_copy(scan->rows, scan->part_rows);
		rowset_remove_range(scan->rows, 0, scan->cursor);
		rowset_remove_range(scan->rows, Min(scan->cursor + BLOCK_ROWS, row_count), row_count);
		if (info == NULL || !scan_top_bound(scan, &bound) ||
			(bound.nulls_pass && info->null_count > 0) ||
			stripe_keep_range(columns->part->stripe, scan_stored_column(columns, bound.column),
							  bound.range, scan->rows))
			return;
		table_reader_recover(columns->reader);
	}
}

static Batch *
next_rows_of_part(ScanNode *scan)
{
	for (;;)
	{
		RowList rows = scan_next_rows(scan->columns, scan->rows, &scan->cursor,
									  Min(scan->capacity, scan->ramp));

		if (rows.count > 0)
		{
			scan->ramp = Min(scan->ramp * 2, BATCH_ROWS);
			return scan_columns_batch(scan->columns, rows);
		}
		if (scan->blocks_left == 0)
			return NULL;
		enter_next_block(scan);
	}
}

static Batch *
produce_scan(BatchNode *node)
{
	ScanNode *scan = (ScanNode *) node;

	for (;;)
	{
		if (scan->progress != PART_DONE)
		{
			scratch_reset(&scan->columns->scratch);

			Batch *batch = scan->progress == PART_COLLAPSED
							   ? collapse_next(scan->collapse, scan->columns)
							   : next_rows_of_part(scan);

			if (batch != NULL)
				return batch;
			scan->progress = PART_DONE;
		}
		if (!scan_next_part(scan))
			return NULL;
		filter_part(scan);
	}
}

static void
identify_row(BatchNode *node, const Batch *batch, uint32 row, TupleTableSlot *slot)
{
	const Part *part = ((ScanNode *) node)->columns->part;

	row_number_to_tid(part->first_row + rowlist_at(batch->rows, row), &slot->tts_tid);
	slot->tts_tableOid = RelationGetRelid(node->custom.ss.ss_currentRelation);
}

static void
end_scan(CustomScanState *state)
{
	ScanNode *scan = (ScanNode *) state;

	if (scan->columns != NULL)
		table_reader_end(scan->columns->reader);
	read_ahead_end(&scan->ahead);
}

static void
explain_scan(CustomScanState *state, List *ancestors, ExplainState *explain)
{
	static const char *const labels[SCAN_COUNTERS] = {
		"Stripes Read", "Stripes Skipped", "Blocks Read", "Blocks Skipped", "Bytes Read"};
	ScanNode *scan = (ScanNode *) state;

	explain_exprs(&state->ss.ps, "Ranges Serve", filter_range_quals(scan->filter), ancestors,
				  explain);
	explain_exprs(&state->ss.ps, "Blooms Serve", filter_bloom_quals(scan->filter), ancestors,
				  explain);
	node_explain(state, ancestors, explain);
	for (int counter = 0; explain->analyze && counter < SCAN_COUNTERS; counter++)
		if (counter != BYTES_READ || explain->verbose)
			ExplainPropertyUInteger(labels[counter], NULL, scan->counters[counter], explain);
}

static const NodeKind scan_kind = {
	.methods =
		{
			.CustomName = "LogsScan",
			.BeginCustomScan = begin_scan,
			.ExecCustomScan = node_next_tuple,
			.EndCustomScan = end_scan,
			.ReScanCustomScan = node_rescan,
			.EstimateDSMCustomScan = scan_estimate_shared,
			.InitializeDSMCustomScan = scan_initialize_shared,
			.ReInitializeDSMCustomScan = scan_reinitialize_shared,
			.InitializeWorkerCustomScan = scan_attach_shared,
			.ShutdownCustomScan = scan_shut_down,
			.ExplainCustomScan = explain_scan,
		},
	.start = start_scan,
	.produce = produce_scan,
	.identify = identify_row,
};

static Node *
create_scan_state(CustomScan *plan)
{
	return (Node *) node_create(sizeof(ScanNode), &scan_kind);
}

const CustomScanMethods scan_plan_methods = {"LogsScan", create_scan_state};

ScanNode *
source_scan(const Source *source)
{
	return source->node != NULL && source->node->kind == &scan_kind ? (ScanNode *) source->node
																	: NULL;
}

void
scan_prefer_order(ScanNode *scan, Expr *key, bool descending)
{
	Node *restated = over_child_targets(&scan->node.custom.ss.ps, (Node *) key);

	visit_in_order_of(scan, with_path_columns(scan->node.scope->paths, restated), descending);
}

void
scan_welcome_stand_ins(ScanNode *scan, Bitmapset *outputs)
{
	scan->measured_outputs = outputs;
}

void
scan_add_hint(ScanNode *scan, VectorExpr *hint)
{
	filter_add_hint(scan->filter, hint);
}
