/*
 * columns.c - finding and naming columns.
 */
#include "compiler/bind/builtin.h"

#include "core/text/symbol.h"

const char *
name_folded(Compiler *compiler, const char *name)
{
	char *folded = compiler_string(compiler, span_of_string(name));

	for (char *at = folded; *at != '\0'; at++)
		*at = (char) ascii_fold(*at);
	return folded;
}

bool
column_is_named(const Column *column, const char *name)
{
	size_t i = 0;

	while (name[i] != '\0' && ascii_fold(name[i]) == (uint8_t) column->name[i])
		i++;
	return (column->folds && name[i] == '\0' && column->name[i] == '\0') ||
		   same_text(column->name, name);
}

static int
find_exactly(Compiler *compiler, Vec columns, const char *name)
{
	compiler_spend(compiler, columns.count / 64);
	for (int i = 0; i < columns.count; i++)
		if (same_text(((Column *) columns.items[i])->name, name))
			return i;
	return -1;
}

int
columns_find(Compiler *compiler, Vec columns, const char *name)
{
	int found = find_exactly(compiler, columns, name);

	for (int i = 0; found < 0 && i < columns.count; i++)
		if (column_is_named(columns.items[i], name))
			found = i;
	return found;
}

const Column *
columns_get(Compiler *compiler, Vec columns, const char *name)
{
	int found = columns_find(compiler, columns, name);

	return found >= 0 ? columns.items[found] : NULL;
}

void
columns_fail_unknown(Compiler *compiler, Vec columns, const char *name, Position position)
{
	Vec names = {0};

	VEC_EACH (Column, column, columns)
		vec_push(compiler, &names, column->name);
	if (name[0] >= '0' && name[0] <= '9')
		compiler_hint(compiler, TIMESPAN_UNITS_HINT);
	else
		compiler_suggest(compiler, name, names);
	compiler_fail(compiler, KQL_ERROR_UNKNOWN_COLUMN, position, "unknown column '%s'", name);
}

int
columns_require(Compiler *compiler, Vec columns, const char *name, Position position)
{
	int found = columns_find(compiler, columns, name);

	if (found < 0)
		columns_fail_unknown(compiler, columns, name, position);
	return found;
}

void
columns_add(Compiler *compiler, Vec *columns, const Column *column, Position position)
{
	if (find_exactly(compiler, *columns, column->name) >= 0)
		compiler_fail(compiler, KQL_ERROR_TYPE, position, "there are two columns named '%s'",
					  column->name);
	if (columns->count >= KQL_MAX_COLUMNS)
		compiler_fail(compiler, KQL_ERROR_LIMIT, position, "there are more than %d columns",
					  KQL_MAX_COLUMNS);
	vec_push(compiler, columns, column);
}

void
columns_add_numbered(Compiler *compiler, Vec *columns, const Column *column)
{
	Column *numbered = arena_copy(compiler->arena, column, sizeof *column);

	for (int number = 1;
		 numbered->name == NULL || find_exactly(compiler, *columns, numbered->name) >= 0; number++)
		numbered->name =
			compiler_format(compiler, "%s%d", column->name ? column->name : "Column", number);
	columns_add(compiler, columns, numbered, compiler->position);
}

void
columns_put(Compiler *compiler, Vec *columns, const Column *column, Position position)
{
	int found = column->name != NULL ? columns_find(compiler, *columns, column->name) : -1;

	if (found >= 0)
		columns->items[found] = (Column *) column;
	else if (column->name == NULL)
		columns_add_numbered(compiler, columns, column);
	else
		columns_add(compiler, columns, column, position);
}

const char *
name_of_step_member(Compiler *compiler, const Node *node)
{
	if (node->kind != NODE_INDEX || node_operand(node, 0)->kind != NODE_NAME)
		return NULL;

	const Constant *key = node_operand(node, 1)->literal;

	return key != NULL && key->type == TYPE_STRING
			   ? compiler_format(compiler, "$%s.%s", node_operand(node, 0)->name, key->text)
			   : NULL;
}

static const char *
name_of_index(Scope scope, const Node *node)
{
	const char *base = bind_default_name(scope, node_operand(node, 0));
	const Constant *key = node_operand(node, 1)->literal;

	if (base == NULL || key == NULL || key->is_null ||
		(key->type != TYPE_STRING && key->type != TYPE_LONG))
		return NULL;
	return compiler_format(scope.compiler, "%s_%s", base, constant_text(scope.compiler, key));
}

static const char *
name_of_call(Scope scope, const Node *node)
{
	const Builtin *builtin = builtin_find(node->name);

	if (builtin == NULL ||
		(!(builtin->flags & (AGGREGATE | KEEPS_NAME)) && builtin->prefix == NULL))
		return NULL;

	const char *argument =
		node->operands.count > 0 ? bind_default_name(scope, node_operand(node, 0)) : NULL;

	if (builtin->flags & KEEPS_NAME)
		return argument;
	if (argument == NULL && !(builtin->flags & AGGREGATE))
		return NULL;
	return compiler_format(scope.compiler, "%s_%s",
						   builtin->prefix ? builtin->prefix : builtin->name,
						   argument ? argument : "");
}

/* The node has been bound, which checked its depth. */
const char *
bind_default_name(Scope scope, const Node *node)
{
	switch (node->kind)
	{
		case NODE_NAME:
			return node->name;
		case NODE_INDEX:
			return name_of_index(scope, node);
		case NODE_CALL:
			return name_of_call(scope, node);
		default:
			return NULL;
	}
}

Vec
bind_assignment(Scope scope, const Assignment *assignment)
{
	Compiler *compiler = scope.compiler;
	const Node *node = assignment->value;
	const Builtin *builtin = node->kind == NODE_CALL ? builtin_find(node->name) : NULL;
	Vec columns;

	if (builtin != NULL && builtin->expand != NULL && !scope_find_function(scope, node->name))
	{
		Call call = builtin_resolve(scope, node);

		columns = builtin_columns(&call);
	}
	else
	{
		Scalar *value = bind_scalar(scope, node);
		Column *column = column_new(compiler, bind_default_name(scope, node), value);

		/* A column that passes through still answers to both spellings. */
		if (node->kind == NODE_NAME && assignment->names.count == 0 && scope.row != NULL)
		{
			const Column *passed = columns_get(compiler, scope.row->columns, node->name);

			column->folds = passed != NULL && passed->folds;
		}
		columns = VEC_OF(compiler, column);
	}

	if (assignment->names.count > columns.count)
		compiler_fail(compiler, KQL_ERROR_TYPE, assignment->position,
					  "there are %d names for %d column%s", assignment->names.count, columns.count,
					  columns.count == 1 ? "" : "s");
	for (int i = 0; i < assignment->names.count; i++)
		((Column *) columns.items[i])->name = assignment->names.items[i];
	return columns;
}

void
bind_assignments(Scope scope, Vec assignments, Vec *columns)
{
	VEC_EACH (const Assignment, assignment, assignments)
	{
		Vec made = bind_assignment(scope, assignment);

		for (int i = 0; i < made.count; i++)
			if (i < assignment->names.count)
				columns_add(scope.compiler, columns, made.items[i], assignment->position);
			else
				columns_add_numbered(scope.compiler, columns, made.items[i]);
	}
}
