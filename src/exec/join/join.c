/*
 * join.c - the node for inner, semi, left and anti joins on equal keys.
 *
 * The build side's columns come out as dictionaries, so what follows runs once per build row. Its
 * keys also filter the probe side's scan, unless rows without a match count. A build side that
 * outgrows memory is partitioned on disk, with the probe side, and joined a partition at a time.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

#include "exec/hash/spill.h"
#include "exec/join/build.h"
#include "exec/plan.h"
#include "exec/scan/scan.h"
#include "exec/settings.h"

typedef enum SideIndex
{
	PROBE,
	BUILD,
	SIDES
} SideIndex;

/* A side's batches have its keys, and then those of its columns that the join's reader uses. */
typedef struct Side
{
	Source *sources; /* read one after another */
	int source_count;
	int current_source;
	ExprScope *scope;
	VectorExpr **exprs;
	TupleDesc descriptor;
} Side;

typedef struct Backlog
{
	Spill *spills[SIDES];
	int partition; /* being joined */
} Backlog;

typedef struct JoinNode
{
	BatchNode node;
	JoinType type;
	int key_count;
	KeyType *keys;
	Side sides[SIDES];
	int probe_width;
	int *places; /* per column of the scan tuple, its place in its side's batches */

	MemoryContext memory;
	BuildTable *table; /* NULL between partitions */
	Backlog backlogs[SPILL_DEEPEST];
	int depth;
	uint64 spill_count;

	/* The probe rows that give any, and how far their pairs have been given out. */
	Batch *probe;
	const uint32 *probe_groups;
	uint32 probe_row;
	uint32 build_row;
	Scratch scratch;
} JoinNode;

static bool
keeps_unmatched(const JoinNode *join)
{
	return join->type == JOIN_LEFT || join->type == JOIN_ANTI;
}

static Node *
renumber_columns(Node *node, int *first_column)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, renumber_columns, first_column);

	Var *column = (Var *) copyObjectImpl(node);

	column->varattno -= *first_column;
	return (Node *) column;
}

static void
begin_side(JoinNode *join, SideIndex index, List *equalities)
{
	Side *side = &join->sides[index];
	TupleDesc child = ExecGetResultType(side->sources->child);
	int first_column = index == PROBE ? 0 : join->probe_width;
	List *exprs = NIL;
	ListCell *cell;

	foreach (cell, equalities)
		exprs = lappend(exprs, renumber_columns(list_nth(lfirst_node(OpExpr, cell)->args, index),
												&first_column));
	for (int column = 0; column < child->natts; column++)
	{
		Form_pg_attribute attribute = TupleDescAttr(child, column);

		if (!bms_is_member(first_column + column, join->node.used_columns))
			continue;
		join->places[first_column + column] = list_length(exprs);
		exprs = lappend(exprs, makeVar(INDEX_VAR, (AttrNumber) (column + 1), attribute->atttypid,
									   attribute->atttypmod, attribute->attcollation, 0));
	}
	side->scope = expr_scope_create(child, join->node.custom.ss.ps.state);
	side->exprs = expr_compile_list(exprs, side->scope);
	side->descriptor = ExecTypeFromExprList(exprs);
}

typedef struct KeyHint
{
	JoinNode *join;
	int key;
} KeyHint;

static Vector
compute_key_hint(VectorExpr *expr, Batch *batch)
{
	const KeyHint *hint = expr->state;
	Results results = results_for(batch);
	const uint32 *ids = zero_codes;

	/* While the probe side goes to disk there is no table to ask. */
	if (hint->join->table != NULL)
	{
		Vector values = expr_evaluate(expr->arguments[0], batch);

		ids = key_set_ids(&hint->join->table->groups->keys[hint->key], &values, batch->count,
						  LOOKUP_ONLY, batch->scratch);
	}
	for (uint32 row = 0; row < batch->count; row++)
		results.values[row] = ids[row] != NO_ID;
	return results_vector(results, batch);
}

static void
hint_keys_to_scan(JoinNode *join, ScanNode *scan)
{
	for (int key = 0; key < join->key_count; key++)
	{
		VectorExpr *restated = scan_restate(scan, join->sides[PROBE].exprs[key]->source);

		if (restated == NULL || join->keys[key].kind == KEY_GENERIC)
			continue;

		KeyHint *hint = palloc(sizeof(KeyHint));

		*hint = (KeyHint){join, key};
		scan_add_hint(scan, expr_derive(restated, BOOLOID, compute_key_hint, hint));
	}
}

static void
begin_join(CustomScanState *state, EState *estate, int eflags)
{
	JoinNode *join = (JoinNode *) state;
	BatchNode *node = &join->node;
	List *equalities = node_plan(node)->custom_exprs;
	int probe_children = intVal(list_nth(plan_settings(node_plan(node)), JOIN_PROBE_CHILDREN));

	node_begin(node, state->ss.ps.plan->qual, eflags);
	join->type = intVal(list_nth(plan_settings(node_plan(node)), JOIN_TYPE));
	join->key_count = list_length(equalities);
	join->keys = palloc0(sizeof(KeyType) * join->key_count);
	for (int key = 0; key < join->key_count; key++)
	{
		OpExpr *equality = list_nth(equalities, key);

		key_type_init(&join->keys[key], equality->opno, exprType(lsecond(equality->args)),
					  equality->inputcollid);
	}
	join->sides[PROBE] = (Side){node->sources, probe_children};
	join->sides[BUILD] =
		(Side){node->sources + probe_children, node->source_count - probe_children};
	join->probe_width = ExecGetResultType(node->sources->child)->natts;
	join->places = palloc0(sizeof(int) * node->scope->descriptor->natts);
	begin_side(join, PROBE, equalities);
	begin_side(join, BUILD, equalities);
	join->memory =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am join", ALLOCSET_DEFAULT_SIZES);
	scratch_init(&join->scratch);
	for (int i = 0; i < probe_children && !keeps_unmatched(join); i++)
		if (source_scan(&node->sources[i]) != NULL)
			hint_keys_to_scan(join, source_scan(&node->sources[i]));
}

static Batch *
read_side(JoinNode *join, SideIndex index)
{
	Side *side = &join->sides[index];

	CHECK_FOR_INTERRUPTS();
	if (join->depth > 0)
	{
		const Backlog *backlog = &join->backlogs[join->depth - 1];

		return spill_read(backlog->spills[index], backlog->partition);
	}
	for (; side->current_source < side->source_count; side->current_source++)
	{
		Batch *batch = source_next(&side->sources[side->current_source]);

		if (batch != NULL)
			return expr_project(side->exprs, side->descriptor->natts, batch);
	}
	return NULL;
}

static void
drop_table(JoinNode *join)
{
	join->table = NULL;
	join->probe = NULL;
	MemoryContextReset(join->memory);
}

/* Sends the table, and all that is left of both sides, to disk. */
static void
partition_sides(JoinNode *join)
{
	Backlog backlog = {.partition = -1};

	for (SideIndex index = 0; index < SIDES; index++)
		backlog.spills[index] =
			spill_create(join->sides[index].descriptor, join->keys, join->key_count, join->depth);
	for (uint32 first = 0; first < join->table->row_count; first += BATCH_ROWS)
	{
		scratch_reset(&join->scratch);
		spill_write(backlog.spills[BUILD], build_table_rows(join->table, first, &join->scratch));
	}
	drop_table(join);
	for (SideIndex index = 0; index < SIDES; index++)
		for (Batch *batch; (batch = read_side(join, index)) != NULL;)
			spill_write(backlog.spills[index], batch);
	join->backlogs[join->depth++] = backlog;
	join->spill_count++;
}

static void
build(JoinNode *join)
{
	MemoryContext caller = MemoryContextSwitchTo(join->memory);

	join->table = build_table_create(join->keys, join->key_count, join->sides[BUILD].descriptor);
	MemoryContextSwitchTo(caller);

	/* An anti join may have the build side's columns, to show them as NULL. */
	bool keys_only =
		join->type == JOIN_SEMI || (join->type == JOIN_ANTI && join->table->payload_count == 0);

	for (Batch *batch; (batch = read_side(join, BUILD)) != NULL;)
	{
		build_table_add(join->table, batch, keys_only);
		if (MemoryContextMemAllocated(join->memory, true) > hash_memory_limit() &&
			join->table->groups->count > 1 && join->depth < SPILL_DEEPEST)
		{
			partition_sides(join);
			return;
		}
	}
	if (keeps_unmatched(join))
		build_table_add_nulls(join->table);
	build_table_link(join->table);
}

static void
drop_backlog(JoinNode *join)
{
	join->depth--;
	for (SideIndex index = 0; index < SIDES; index++)
		spill_destroy(join->backlogs[join->depth].spills[index]);
}

static void
clear_join(JoinNode *join)
{
	drop_table(join);
	while (join->depth > 0)
		drop_backlog(join);
}

static void
start_join(BatchNode *node)
{
	JoinNode *join = (JoinNode *) node;

	clear_join(join);
	for (SideIndex index = 0; index < SIDES; index++)
	{
		join->sides[index].scope->epoch++;
		join->sides[index].current_source = 0;
	}
	for (int i = 0; node->weights_welcome && i < join->sides[PROBE].source_count; i++)
		source_welcome_weights(&node->sources[i]);
	build(join);
	if (join->table != NULL && join->table->row_count == 0)
		drop_table(join);
}

static void
look_up(JoinNode *join, Batch *probe)
{
	Arena *arena = &probe->scratch->arena;

	for (int key = 0; key < join->key_count; key++)
		batch_column(probe, key);

	const uint32 *groups = group_table_find(join->table->groups, probe->columns, probe->count,
											LOOKUP_ONLY, probe->scratch);
	uint32 *rows = ARENA_ARRAY(arena, uint32, probe->count);
	uint32 *found = ARENA_ARRAY(arena, uint32, probe->count);
	uint32 count = 0;
	const uint32 nulls_group = join->table->groups->count;
	const bool keeps_match = join->type != JOIN_ANTI;
	const bool keeps_miss = keeps_unmatched(join);

	for (uint32 row = 0; row < probe->count; row++)
	{
		rows[count] = row;
		found[count] = Min(groups[row], nulls_group);
		count += groups[row] != NO_ID ? keeps_match : keeps_miss;
	}
	batch_narrow(probe, (RowList){rows, 0, count});
	join->probe = probe;
	join->probe_groups = found;
	join->probe_row = 0;
	join->build_row = NO_ID;
}

static Vector
load_joined(Batch *batch, int column)
{
	JoinNode *join = batch->producer;
	int place = join->places[column];

	if (column >= join->probe_width)
		return build_table_column(join->table, place - join->key_count, batch->partners);
	return vector_take(batch_column(join->probe, place), batch->rows, &batch->scratch->arena);
}

/* Follows the chains until a batch is full. */
static RowList
pair_along_chains(JoinNode *join, uint32 *partners)
{
	const BuildTable *table = join->table;
	uint32 *rows = ARENA_ARRAY(&join->scratch.arena, uint32, BATCH_ROWS);
	uint32 count = 0;

	while (count < BATCH_ROWS && join->probe_row < join->probe->count)
	{
		if (join->build_row == NO_ID)
			join->build_row = table->first_of_group[join->probe_groups[join->probe_row]];
		rows[count] = join->probe_row;
		partners[count++] = join->build_row;
		join->build_row = table->next_of_row[join->build_row];
		join->probe_row += join->build_row == NO_ID;
	}
	return (RowList){rows, 0, count};
}

static Batch *
next_pairs(JoinNode *join)
{
	const uint32 *partners = join->probe_groups;
	RowList rows = first_rows(join->probe->count);

	scratch_reset(&join->scratch);
	if (join->table->next_of_row == NULL)
		join->probe_row = rows.count;
	else
	{
		uint32 *chained = ARENA_ARRAY(&join->scratch.arena, uint32, BATCH_ROWS);

		rows = pair_along_chains(join, chained);
		partners = chained;
	}

	Batch *batch =
		batch_create(&join->scratch, join->node.scope->descriptor->natts, rows, load_joined, join);

	batch->partners = partners;
	batch->weights = take_numbers(join->probe->weights, rows, &join->scratch.arena);
	return batch;
}

static Batch *
produce_join(BatchNode *node)
{
	JoinNode *join = (JoinNode *) node;

	while (join->probe == NULL || join->probe_row == join->probe->count)
	{
		if (join->table != NULL)
		{
			Batch *probe = read_side(join, PROBE);

			if (probe != NULL)
				look_up(join, probe);
			else
				drop_table(join);
		}
		else if (join->depth == 0)
			return NULL;
		else if (++join->backlogs[join->depth - 1].partition <
				 spill_partition_count(join->backlogs[join->depth - 1].spills[BUILD]))
			build(join);
		else
			drop_backlog(join);
	}
	return next_pairs(join);
}

static void
end_join(CustomScanState *state)
{
	clear_join((JoinNode *) state);
	node_end(state);
}

static void
explain_join(CustomScanState *state, List *ancestors, ExplainState *explain)
{
	static const char *const names[] = {
		[JOIN_INNER] = "Inner", [JOIN_LEFT] = "Left", [JOIN_SEMI] = "Semi", [JOIN_ANTI] = "Anti"};
	JoinNode *join = (JoinNode *) state;

	ExplainPropertyText("Join Type", names[join->type], explain);
	explain_exprs(&state->ss.ps, "Hash Cond", node_plan(&join->node)->custom_exprs, ancestors,
				  explain);
	node_explain(state, ancestors, explain);
	explain_input(join->sides[PROBE].sources, "Probe Row by Row", join->sides[PROBE].scope,
				  ancestors, explain);
	explain_input(join->sides[BUILD].sources, "Build Row by Row", join->sides[BUILD].scope,
				  ancestors, explain);
	if (join->spill_count > 0)
		ExplainPropertyUInteger("Spills", NULL, join->spill_count, explain);
}

static const NodeKind join_kind = {
	.methods =
		{
			.CustomName = "LogsJoin",
			.BeginCustomScan = begin_join,
			.ExecCustomScan = node_next_tuple,
			.EndCustomScan = end_join,
			.ReScanCustomScan = node_rescan,
			.ExplainCustomScan = explain_join,
		},
	.start = start_join,
	.produce = produce_join,
};

static Node *
create_join_state(CustomScan *plan)
{
	return (Node *) node_create(sizeof(JoinNode), &join_kind);
}

const CustomScanMethods join_plan_methods = {"LogsJoin", create_join_state};
