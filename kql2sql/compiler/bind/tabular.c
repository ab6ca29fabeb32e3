/*
 * tabular.c - pipelines, and what can stand at their head.
 */
#include "compiler/bind/builtin.h"
#include "compiler/bind/stage.h"

#include <stdlib.h>

typedef struct Materialized
{
	const Node *node;
	const Let *lets;
	const Select *rows;
} Materialized;

static bool
is_column(Scope scope, const char *name)
{
	return scope.row != NULL && columns_find(scope.compiler, scope.row->columns, name) >= 0;
}

static bool
is_call(const Node *node, const char *name)
{
	return node->kind == NODE_CALL && same_text(node->name, name);
}

/* The call in database(...) or cluster(...).database(...), or NULL. */
static const Node *
database_call(const Node *node)
{
	if (node->kind == NODE_INDEX && is_call(node_operand(node, 0), "cluster"))
		node = node_operand(node, 1);
	return is_call(node, "database") ? node : NULL;
}

static void
require_this_database(Scope scope, const Node *call)
{
	const KqlCatalog *catalog = scope.compiler->catalog;

	if (call->operands.count == 0 || catalog->database_name == NULL)
		return;

	const char *name = bind_known_string(scope, node_operand(call, 0));
	const char *current = catalog->database_name(catalog->context, scope.compiler->arena);

	if (!same_text(name, current) && !same_text(name_folded(scope.compiler, name), current))
		compiler_fail(scope.compiler, KQL_ERROR_UNSUPPORTED, call->position,
					  "only this database, '%s', can be queried, and not '%s'", current, name);
}

/* name | schema.name | table(name), each also after database(...). */
static TableName
table_name(Scope scope, const Node *node)
{
	if (node->kind == NODE_NAME)
		return (TableName){NULL, node->name};
	if (is_call(node, "table") && node->operands.count > 0)
		return (TableName){NULL, bind_known_string(scope, node_operand(node, 0))};
	if (node->kind != NODE_INDEX)
		return (TableName){0};

	const Node *base = node_operand(node, 0);
	const Node *member = node_operand(node, 1);
	bool is_named = member->literal != NULL && member->literal->type == TYPE_STRING;

	if (database_call(base) == NULL)
		return base->kind == NODE_NAME && is_named ? (TableName){base->name, member->literal->text}
												   : (TableName){0};
	require_this_database(scope, database_call(base));
	return is_named ? (TableName){NULL, member->literal->text} : table_name(scope, member);
}

static const Let *
let_used_by(Scope scope, const Node *node)
{
	if (node->kind == NODE_NAME)
	{
		const Let *let = scope_find_let(scope, node->name);

		return let != NULL || scope_find_table(scope, table_name(scope, node)) != NULL
				   ? let
				   : scope_find_stored(scope, node->name);
	}
	if (is_call(node, "table") && node->operands.count > 0)
	{
		const Let *let = scope_find_let(scope, table_name(scope, node).name);

		return let != NULL && let_is_tabular(scope, let) ? let : NULL;
	}
	return node->kind == NODE_CALL ? scope_find_function(scope, node->name) : NULL;
}

bool
bind_is_tabular(Scope scope, const Node *node)
{
	if (node->kind == NODE_NAME && is_column(scope, node->name))
		return false;
	compiler_descend(scope.compiler, node->position);

	const Let *let = let_used_by(scope, node);
	bool is_tabular;

	if (let != NULL)
		is_tabular = let_is_tabular(scope, let);
	else if (node->kind == NODE_NAME)
		is_tabular = scope_find_table(scope, table_name(scope, node)) != NULL;
	else
		is_tabular = node->kind == NODE_PIPELINE || is_call(node, "table") ||
					 is_call(node, "materialize") || is_call(node, "materialized_view") ||
					 (node->kind == NODE_INDEX && database_call(node_operand(node, 0)) != NULL);
	compiler_ascend(scope.compiler);
	return is_tabular;
}

static Vec
list_tables(Compiler *compiler)
{
	const KqlCatalog *catalog = compiler->catalog;
	Vec names = {0};

	for (const char *const *name = catalog->list_tables(catalog->context, compiler->arena);
		 *name != NULL; name++)
		vec_push(compiler, &names, *name);
	return names;
}

static Select *
bind_table(Scope scope, TableName wanted, Position position)
{
	Compiler *compiler = scope.compiler;
	const KqlTable *table = scope_find_table(scope, wanted);

	if (table != NULL)
		return table_scan(compiler, table);
	if (wanted.schema != NULL)
		compiler_fail(compiler, KQL_ERROR_UNKNOWN_TABLE, position, "unknown table '%s.%s'",
					  wanted.schema, wanted.name);

	Vec names = list_tables(compiler);

	for (const Let *let = scope.lets; let != NULL; let = let->earlier)
		vec_push(compiler, &names, let->name);
	compiler_suggest(compiler, wanted.name, names);
	compiler_fail(compiler, KQL_ERROR_UNKNOWN_TABLE, position, "unknown table '%s'", wanted.name);
}

Select *
bind_stages(Scope scope, Vec stages, Select *input)
{
	Compiler *compiler = scope.compiler;
	Select *select = input;

	VEC_EACH (const Stage, stage, stages)
	{
		compiler->position = stage->position;
		if (select != NULL)
			select = select_bound_growth(compiler, select);
		if (select != NULL && stage->calls_window)
			select = select_number_rows(compiler, select);
		select = stage->definition->bind(scope, stage->syntax, select);
		if (select->columns.count == 0)
			compiler_fail(compiler, KQL_ERROR_TYPE, stage->position, "no column is left");
		if (stage->definition->names_rows)
			scope =
				scope_with_let(scope, (Let){select->name, .rows = select_fork(compiler, select)});
	}
	return select;
}

Select *
bind_once(Scope scope, const Node *node, Select *(*bind)(Scope scope, const Node *node))
{
	Compiler *compiler = scope.compiler;

	compiler_spend(compiler, compiler->materialized.count / 32);
	VEC_EACH (const Materialized, known, compiler->materialized)
		if (known->node == node && known->lets == scope.lets)
			return select_fork(compiler, known->rows);

	Materialized made = {node, scope.lets, select_share(compiler, bind(scope, node))};

	vec_push(compiler, &compiler->materialized, arena_copy(compiler->arena, &made, sizeof made));
	return select_fork(compiler, made.rows);
}

static Select *
bind_materialize(Scope scope, const Node *call)
{
	if (call->operands.count != 1)
		compiler_fail(scope.compiler, KQL_ERROR_TYPE, call->position,
					  "'materialize' takes one table");
	return bind_once(scope, node_operand(call, 0), bind_tabular);
}

/* materialized_view(name [, max_age]) */
static Select *
bind_materialized_view(Scope scope, const Node *call)
{
	Compiler *compiler = scope.compiler;
	Scalar *max_age = call->operands.count == 2 ? bind_scalar(scope, node_operand(call, 1)) : NULL;

	if (max_age != NULL ? max_age->type != TYPE_TIMESPAN : call->operands.count != 1)
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position,
					  "materialized_view() takes the name of a view, and may take a timespan");

	TableName name = {NULL, bind_known_string(scope, node_operand(call, 0))};
	Select *select = bind_table(scope, name, call->position);

	if (max_age == NULL)
		return select;
	select_filter(compiler, select,
				  SCALAR_SQL(compiler, TYPE_BOOL, "logs_am.may_lag({0})", max_age));
	return select_nest(compiler, select);
}

static Select *
bind_let(Scope scope, const Let *let, const Node *use)
{
	Node name = {.kind = NODE_NAME, .position = use->position, .name = let->name};

	return let_bind_tabular(scope, let, same_text(use->name, let->name) ? use : &name, NULL);
}

static Select *
bind_source(Scope scope, const Node *node)
{
	if (node->kind == NODE_PIPELINE)
		return bind_stages(scope, node->stages,
						   node->operands.count > 0 ? bind_tabular(scope, node_operand(node, 0))
													: NULL);

	const Let *let = let_used_by(scope, node);

	if (let != NULL)
		return bind_let(scope, let, node);
	if (is_call(node, "materialize"))
		return bind_materialize(scope, node);
	if (is_call(node, "materialized_view"))
		return bind_materialized_view(scope, node);

	TableName table = table_name(scope, node);

	if (table.name != NULL)
		return bind_table(scope, table, node->position);

	/* This reports a function that is unknown or not supported. */
	if (node->kind == NODE_CALL)
		builtin_resolve(scope, node);
	compiler_hint(scope.compiler, "To see a value, put 'print' before it.");
	compiler_fail(scope.compiler, KQL_ERROR_TYPE, node->position,
				  "expected a table, but found a scalar expression");
}

Select *
bind_tabular(Scope scope, const Node *node)
{
	compiler_descend(scope.compiler, node->position);
	scope.compiler->tabular_depth++;

	Select *select = bind_source(scope_with_row(scope, NULL), node);

	scope.compiler->tabular_depth--;
	compiler_ascend(scope.compiler);
	return select;
}

static int
compare_select_names(const void *a, const void *b)
{
	return strcmp((*(Select *const *) a)->name, (*(Select *const *) b)->name);
}

static Vec
bind_table_pattern(Scope scope, const Node *pattern)
{
	Compiler *compiler = scope.compiler;
	const char *folded = name_folded(compiler, pattern->name);
	Vec names = list_tables(compiler);
	Vec selects = {0};

	VEC_EACH (const char, name, names)
	{
		compiler_spend(compiler, 1);
		if (!wildcard_matches(pattern->name, name) && !wildcard_matches(folded, name))
			continue;

		const KqlTable *table = table_find(compiler, NULL, name);
		bool is_hidden = scope_find_let(scope, name) != NULL && scope_find_function(scope, name);

		if (table != NULL && !table->is_view && !is_hidden)
			vec_push(compiler, &selects, table_scan(compiler, table));
	}
	for (const Let *let = scope.lets; let != NULL; let = let->earlier)
		if (scope_find_function(scope, let->name) == let && let->value->lambda->is_view &&
			wildcard_matches(pattern->name, let->name))
			vec_push(compiler, &selects, bind_let(scope, let, pattern));
	if (selects.count > 1)
		qsort(selects.items, selects.count, sizeof(void *), compare_select_names);
	return selects;
}

static bool
is_missing(Scope scope, const Node *node)
{
	while (node->kind == NODE_PIPELINE && node->operands.count > 0)
		node = node_operand(node, 0);

	TableName table = let_used_by(scope, node) == NULL ? table_name(scope, node) : (TableName){0};

	return table.name != NULL && scope_find_table(scope, table) == NULL;
}

void
bind_tables(Scope scope, const Node *node, bool is_fuzzy, Vec *selects)
{
	if (node->kind == NODE_TABLE_PATTERN)
		vec_push_all(scope.compiler, selects, bind_table_pattern(scope, node));
	else if (!is_fuzzy || !is_missing(scope, node))
		vec_push(scope.compiler, selects, bind_tabular(scope, node));
}

Select *
bind_program(Compiler *compiler, Program program)
{
	return bind_tabular(bind_lets((Scope){.compiler = compiler}, program.lets), program.result);
}
