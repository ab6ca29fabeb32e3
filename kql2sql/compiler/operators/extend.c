/*
 * extend assignment, ...
 */
#include "compiler/operators/operators.h"

Select *
extend_rows(Scope scope, const void *assignments, Select *input)
{
	Compiler *compiler = scope.compiler;
	Vec columns = {0};

	vec_push_all(compiler, &columns, input->columns);
	VEC_EACH (const Assignment, assignment, *(const Vec *) assignments)
	{
		Vec made = bind_assignment(scope_with_row(scope, input), assignment);

		/* Of a function's several columns, only those that are given names. */
		if (assignment->names.count > 0)
			made.count = assignment->names.count;
		VEC_EACH (Column, column, made)
			columns_put(compiler, &columns, column, assignment->position);
	}
	input->columns = columns;
	return input;
}

const TabularOperator extend_operator = {"extend", operator_parse_assignments, extend_rows};
