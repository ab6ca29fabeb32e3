/*
 * summarize [aggregate, ...] [by key, ...]
 */
#include "compiler/operators/operators.h"

typedef struct Summarize
{
	Vec aggregates; /* Assignment */
	Vec keys;       /* Assignment */
} Summarize;

static const void *
parse_stage(Parser *parser)
{
	Summarize *summarize = COMPILER_NEW(parser->compiler, Summarize);

	if (!parser_at(parser, "by"))
		summarize->aggregates = parser_assignments(parser);
	if (parser_accept(parser, "by"))
		summarize->keys = parser_assignments(parser);
	return summarize;
}

Vec
summarize_by(Scope scope, Select *select, Vec keys, Aggregation *aggregation)
{
	Compiler *compiler = scope.compiler;
	Vec columns = {0};

	VEC_EACH (const Assignment, assignment, keys)
	{
		bind_assignments(scope_with_row(scope, select), VEC_OF(compiler, assignment), &columns);

		Column *key = columns.items[columns.count - 1];

		bind_require_key(scope, key->value, assignment->position, "a group key");
		key->value = select_group_by(compiler, select, key->value);
		vec_push(compiler, &aggregation->taken_columns, key);
	}
	return columns;
}

Select *
summarize_rows(Scope scope, Select *input, Vec keys, Vec aggregates)
{
	Compiler *compiler = scope.compiler;
	Select *select = select_open_ungrouped(compiler, input);
	Aggregation aggregation = {0};
	Vec columns = summarize_by(scope, select, keys, &aggregation);

	scope = scope_with_row(scope, select);
	scope.aggregation = &aggregation;
	VEC_EACH (const Assignment, assignment, aggregates)
	{
		bind_assignments(scope, VEC_OF(compiler, assignment), &columns);
		if (!((Column *) columns.items[columns.count - 1])->value->has_aggregate)
			compiler_fail(compiler, KQL_ERROR_TYPE, assignment->position,
						  "expected an aggregate such as count()");
	}

	select_group(compiler, select);
	select->columns = columns;
	return select;
}

Scalar *
summarize_of_nothing(Scope scope, const Select *input, const Assignment *aggregate)
{
	Compiler *compiler = scope.compiler;
	Select *none = select_open(compiler, select_fork(compiler, input));

	select_filter(compiler, none, scalar_integer(compiler, TYPE_BOOL, false));
	none = summarize_rows(scope, none, (Vec){0}, VEC_OF(compiler, aggregate));

	return select_as_value(compiler, none, select_value(none, 0));
}

static Select *
bind_stage(Scope scope, const void *syntax, Select *input)
{
	const Summarize *summarize = syntax;

	return summarize_rows(scope, input, summarize->keys, summarize->aggregates);
}

const TabularOperator summarize_operator = {"summarize", parse_stage, bind_stage};
