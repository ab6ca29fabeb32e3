/*
 * prune.c - finds the outputs of subqueries that the result depends on.
 *
 * A Select's expressions are visited before its sources, so a source knows all that is asked of it.
 */
#include "compiler/plan/spread.h"

static void
mark_scalar(Compiler *compiler, Scalar *scalar)
{
	if (scalar->is_marked || scalar->kind == SCALAR_CONSTANT)
		return;
	scalar->is_marked = true;

	compiler_descend(compiler, compiler->position);
	if (scalar->output != NULL)
		scalar->output->is_used = true;
	if (scalar->select != NULL)
		plan_prune(compiler, scalar->select);
	VEC_EACH (Scalar, argument, scalar->arguments)
		mark_scalar(compiler, argument);
	compiler_ascend(compiler);
}

static void
mark_scalars(Compiler *compiler, Vec scalars)
{
	compiler_spend(compiler, scalars.count / 8);
	VEC_EACH (Scalar, scalar, scalars)
		mark_scalar(compiler, scalar);
}

static void
mark_branches(Compiler *compiler, const Source *source)
{
	VEC_EACH (Select, branch, source->branches)
	{
		for (int i = 0; i < branch->outputs.count; i++)
			((Output *) branch->outputs.items[i])->is_used =
				((Output *) source->select->outputs.items[i])->is_used;
		plan_prune(compiler, branch);
	}
}

static void
mark_source(Compiler *compiler, Source *source)
{
	compiler_descend(compiler, compiler->position);
	source->is_read = true;
	for (int i = source->windows.count - 1; i >= 0; i--)
	{
		const Output *window = source->windows.items[i];

		if (window->is_used)
			mark_scalar(compiler, window->value);
	}
	if (source->kind == SOURCE_SELECT)
		plan_prune(compiler, source->select);
	else if (source->kind == SOURCE_UNION)
		mark_branches(compiler, source);
	else if (source->kind == SOURCE_JOIN)
	{
		mark_scalar(compiler, source->on);
		mark_source(compiler, source->right); /* first, as a lateral one reads the left */
		mark_source(compiler, source->left);
	}
	compiler_ascend(compiler);
}

void
plan_prune(Compiler *compiler, Select *result)
{
	select_spread(compiler, result);

	Vec order = select_sql_order(compiler, result);

	compiler_spend(compiler, result->outputs.count / 8);
	VEC_EACH (Output, output, result->outputs)
		if (output->is_used)
			mark_scalar(compiler, output->value);
	mark_scalars(compiler, result->filters);
	mark_scalars(compiler, result->group_keys);
	mark_scalars(compiler, result->group_filters);
	mark_scalars(compiler, result->distinct_keys);
	VEC_EACH (SortKey, key, order)
		mark_scalar(compiler, key->value);
	if (result->from != NULL)
		mark_source(compiler, result->from);
}
