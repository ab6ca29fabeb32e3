/*
 * spread.c - our planner splits most aggregates over a sharded table by itself, but no distinct
 * count. Citus splits few of ours, and takes kql.avg for SQL's by its name; but it leaves any query
 * to its workers that groups by the distribution column.
 */
#include "compiler/plan/spread.h"

#include "compiler/plan/split.h"

static bool
reads_distributed_table(Compiler *compiler, const Source *source)
{
	if (source == NULL)
		return false;
	if (source->kind == SOURCE_TABLE)
		return source->table->distribution_column != NULL;

	compiler_descend(compiler, compiler->position);

	bool found =
		reads_distributed_table(compiler, source->left) ||
		reads_distributed_table(compiler, source->right) ||
		(source->kind == SOURCE_SELECT && reads_distributed_table(compiler, source->select->from));

	VEC_EACH (const Select, branch, source->branches)
		found = found || reads_distributed_table(compiler, branch->from);
	compiler_ascend(compiler);
	return found;
}

static int
count_states(const Split *split, const char *start)
{
	int count = 0;

	for (int i = split->key_count; i < split->partial->columns.count; i++)
	{
		const Column *state = split->partial->columns.items[i];

		count += strncmp(state->value->sql, start, strlen(start)) == 0;
	}
	return count;
}

static bool
split_helps(const Split *split)
{
	const Source *from = split->whole->from;

	/* Only an average has a count of values among its states. */
	if (from->kind != SOURCE_TABLE)
		return count_states(split, "pg_catalog.count({0})") > 0;
	if (from->table->is_sharded)
		return split->partial->group_keys.count > split->key_count;
	return count_states(split, "pg_catalog.count(*)") < split->states.count;
}

static bool
may_gain(Compiler *compiler, const Select *select)
{
	const Source *from = select->from;

	if (!select->is_grouped || select->is_spread || from == NULL)
		return false;
	return (from->kind == SOURCE_TABLE && from->table->is_sharded) ||
		   (compiler->has_distributed_table && reads_distributed_table(compiler, from));
}

void
select_spread(Compiler *compiler, Select *select)
{
	if (!may_gain(compiler, select))
		return;

	Select *whole = select_fork(compiler, select);
	Source *from = select->from;
	Split split;

	select->is_spread = true;
	whole->columns = (Vec){0};
	VEC_EACH (Output, output, select->outputs)
		vec_push(compiler, &whole->columns, column_new(compiler, output->name, output->value));
	if (select_split_once(compiler, whole, &split) != NULL || !split_helps(&split))
		return;
	if (from->kind == SOURCE_TABLE && from->table->distribution_column != NULL)
		vec_push(compiler, &split.partial->group_keys,
				 source_column(compiler, from, from->table->distribution_column, TYPE_NONE));
	split.partial->is_spread = true;

	Select *result = split_finish(compiler, &split, split_merge(compiler, &split, split.partial));

	for (int i = 0; i < select->outputs.count; i++)
		((Output *) select->outputs.items[i])->value = select_value(result, i);
	result->outputs = select->outputs;
	result->is_spread = true;
	*select = *result;
}
