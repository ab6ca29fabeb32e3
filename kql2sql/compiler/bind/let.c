/*
 * let.c - lets, and calls of the functions that they define. Both are inlined.
 */
#include "compiler/bind/binder.h"

Scope
scope_with_let(Scope scope, Let let)
{
	compiler_spend(scope.compiler, 1);
	let.earlier = scope.lets;
	let.tabular_depth = scope.compiler->tabular_depth;
	scope.lets = arena_copy(scope.compiler->arena, &let, sizeof let);
	return scope;
}

const Let *
scope_find_let(Scope scope, const char *name)
{
	size_t passed = 0;
	const Let *let = scope.lets;

	for (; let != NULL && !same_text(let->name, name); let = let->earlier)
		passed++;
	compiler_spend(scope.compiler, passed / 32);
	return let;
}

static const Lambda *
lambda_of(const Let *let)
{
	return let->value != NULL ? let->value->lambda : NULL;
}

const Let *
scope_find_function(Scope scope, const char *name)
{
	const Let *let = scope_find_let(scope, name);

	return let != NULL && lambda_of(let) != NULL ? let : scope_find_stored(scope, name);
}

static Scope
home_of(Scope scope, const Let *let)
{
	return (Scope){.compiler = scope.compiler, .lets = let->home};
}

static Scalar *
bind_scalar_argument(Scope scope, const Parameter *parameter, const Node *node)
{
	Scalar *value = bind_require_repeatable(scope, bind_scalar(scope, node), node->position);
	KqlType from = value->type;
	KqlType to = parameter->type;

	if (type_is_number(from) && type_is_number(to) && from <= to)
		return scalar_widen(scope.compiler, value, to);
	if (to == TYPE_DYNAMIC)
		return scalar_packed(scope.compiler, value);
	if (from != to && from != TYPE_DYNAMIC && !(type_is_number(from) && type_is_number(to)))
		compiler_fail(scope.compiler, KQL_ERROR_TYPE, node->position,
					  "the parameter '%s' is a %s, but this is a %s", parameter->name,
					  type_name(to), type_name(from));
	if (to == TYPE_INT && from == TYPE_LONG && scalar_known(value))
		return scalar_integer(scope.compiler, to, (int32_t) value->constant->integer);
	return bind_conversion(scope, value, to, node->position);
}

static Scalar *
bind_query_parameter(Scope scope, const Parameter *parameter)
{
	const Constant *given = parameter_value(scope.compiler, parameter);

	if (given != NULL)
		return scalar_constant(scope.compiler, given);
	if (parameter->default_value != NULL)
		return bind_scalar_argument(scope, parameter, parameter->default_value);
	compiler_hint(scope.compiler, "Pass it with --param NAME=VALUE, or in the second argument of "
								  "kql(), as in '{\"NAME\": 1}'.");
	compiler_fail(scope.compiler, KQL_ERROR_TYPE, parameter->position,
				  "the query parameter '%s' has no value", parameter->name);
}

Scope
bind_lets(Scope scope, Vec statements)
{
	VEC_EACH (const Node, statement, statements)
	{
		Let let = {statement->name, .home = scope.lets};

		if (statement->kind == NODE_LET)
			let.value = node_operand(statement, 0);
		else
			let.scalar = bind_query_parameter(scope, statement->parameter);
		scope = scope_with_let(scope, let);
	}
	return scope;
}

bool
let_is_tabular(Scope scope, const Let *let)
{
	static const Select any_rows;
	const Lambda *lambda = lambda_of(let);

	if (let->value == NULL)
		return let->rows != NULL;

	scope = home_of(scope, let);
	if (lambda == NULL)
		return bind_is_tabular(scope, let->value);

	VEC_EACH (const Parameter, parameter, lambda->parameters)
		scope = scope_with_let(
			scope, (Let){parameter->name, .rows = parameter->type == TYPE_NONE ? &any_rows : NULL});
	return bind_is_tabular(bind_lets(scope, lambda->body.lets), lambda->body.result);
}

static int
find_parameter(Compiler *compiler, const Lambda *lambda, const Node *argument)
{
	compiler_spend(compiler, lambda->parameters.count / 32);
	for (int i = 0; i < lambda->parameters.count; i++)
		if (same_text(((const Parameter *) lambda->parameters.items[i])->name, argument->name))
			return i;
	compiler_fail(compiler, KQL_ERROR_TYPE, argument->position, "there is no parameter '%s'",
				  argument->name);
}

/* For each parameter, its argument or NULL. Those before `first` are taken. */
static const Node **
match_arguments(Compiler *compiler, const Lambda *lambda, const Node *call, int first)
{
	int count = lambda->parameters.count;
	const Node **arguments = ARENA_ZEROS(compiler->arena, const Node *, count + 1);

	for (int i = 0; i < call->operands.count; i++)
	{
		const Node *argument = node_operand(call, i);
		bool is_named = argument->kind == NODE_NAMED_ARGUMENT;
		int index = is_named ? find_parameter(compiler, lambda, argument) : first + i;

		if (index < first || index >= count || arguments[index] != NULL)
			compiler_fail(compiler, KQL_ERROR_TYPE, argument->position,
						  "this is one argument too many for '%s'", call->name);
		arguments[index] = is_named ? node_operand(argument, 0) : argument;
	}
	return arguments;
}

static const Select *
require_columns(Compiler *compiler, const Parameter *parameter, const Select *rows,
				Position position)
{
	VEC_EACH (const Declaration, wanted, parameter->columns)
	{
		const Column *column = columns_get(compiler, rows->columns, wanted->name);
		KqlType type = column != NULL ? column->value->type : TYPE_NONE;

		if (type != wanted->type && !(type == TYPE_INT && wanted->type == TYPE_LONG))
			compiler_fail(compiler, KQL_ERROR_TYPE, position,
						  "the table for '%s' must have a column '%s' of type %s", parameter->name,
						  wanted->name, type_name(wanted->type));
	}
	return rows;
}

/* Returns what the let stands for, and changes the scope to the one in which to bind that. */
static const Node *
enter(Scope *scope, const Let *let, const Node *call, const Select *piped)
{
	Compiler *compiler = scope->compiler;
	const Lambda *lambda = lambda_of(let);
	Scope caller = *scope;

	*scope = home_of(caller, let);
	if (lambda == NULL)
		return let->value;

	const Node **arguments = match_arguments(compiler, lambda, call, piped != NULL);

	VEC_EACH (const Parameter, parameter, lambda->parameters)
	{
		const Node *argument = *arguments++;
		Let bound = {parameter->name};

		if (piped == NULL && argument == NULL && parameter->default_value == NULL)
			compiler_fail(compiler, KQL_ERROR_TYPE, call->position,
						  "'%s' needs an argument for '%s'", call->name, parameter->name);
		if (parameter->type == TYPE_NONE)
			bound.rows = require_columns(compiler, parameter,
										 piped != NULL ? piped : bind_tabular(caller, argument),
										 call->position);
		else if (piped != NULL)
			break;
		else if (argument != NULL)
			bound.scalar = bind_scalar_argument(caller, parameter, argument);
		else
			bound.scalar =
				bind_scalar_argument(home_of(caller, let), parameter, parameter->default_value);
		*scope = scope_with_let(*scope, bound);
		piped = NULL;
	}
	if (piped != NULL)
		compiler_fail(compiler, KQL_ERROR_TYPE, call->position,
					  "the first parameter of '%s' must be a table", call->name);
	*scope = bind_lets(*scope, lambda->body.lets);
	return lambda->body.result;
}

Scalar *
let_bind_scalar(Scope scope, const Let *let, const Node *use)
{
	Compiler *compiler = scope.compiler;

	if (let_is_tabular(scope, let))
		compiler_fail(compiler, KQL_ERROR_TYPE, use->position,
					  "expected a scalar expression, but '%s' is a table", use->name);
	if (let->scalar == NULL)
	{
		const Node *value = enter(&scope, let, use, NULL);

		return bind_scalar(scope, value);
	}
	if ((let->scalar->reads_row || let->scalar->has_aggregate) &&
		let->tabular_depth != compiler->tabular_depth)
		compiler_fail(compiler, KQL_ERROR_TYPE, use->position,
					  "'%s' differs from row to row, so a subquery cannot use it", use->name);
	return let->scalar;
}

Select *
let_bind_tabular(Scope scope, const Let *let, const Node *use, const Select *piped)
{
	if (let->rows != NULL)
		return select_fork(scope.compiler, let->rows);
	if (let->value == NULL)
		compiler_fail(scope.compiler, KQL_ERROR_TYPE, use->position,
					  "expected a table, but '%s' is a scalar", use->name);

	const Node *value = enter(&scope, let, use, piped);
	Select *select = bind_tabular(scope, value);

	select->name = lambda_of(let) != NULL && lambda_of(let)->is_view ? let->name : NULL;
	return select;
}
