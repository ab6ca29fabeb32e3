/*
 * range name from start to stop step step
 */
#include "compiler/operators/operators.h"

#include "compiler/bind/builtin.h"

/* A range of at most this many rows keeps its order as a datatable does, at the price of a sort. */
#define MAX_NUMBERED_ROWS 10000

typedef struct Range
{
	Position position;
	const char *name;
	const Node *start;
	const Node *stop;
	const Node *step;
} Range;

static const void *
parse_stage(Parser *parser)
{
	Range *range = COMPILER_NEW(parser->compiler, Range);

	range->position = parser->token->start;
	range->name = parser_name(parser);
	parser_expect(parser, "from");
	range->start = parser_expression(parser);
	parser_expect(parser, "to");
	range->stop = parser_expression(parser);
	parser_expect(parser, "step");
	range->step = parser_expression(parser);
	return range;
}

/* In a select list a series streams, where in FROM it would be stored first. */
static Select *
select_series(Compiler *compiler, const char *name, Scalar *start, Scalar *stop, Scalar *step)
{
	Select *inner = select_new(compiler, NULL);
	Scalar *series = SCALAR_SQL(compiler, TYPE_LONG, "pg_catalog.generate_series({0}, {1}, {2})",
								start, stop, step);

	vec_push(compiler, &inner->columns, column_new(compiler, name, scalar_never_null(series)));
	inner->is_serialized = true;
	return select_nest_sets(compiler, inner, VEC_OF(compiler, series));
}

static double
as_real(const Constant *constant)
{
	return constant->type == TYPE_REAL ? constant->real : (double) constant->integer;
}

static bool
is_short(const Scalar *start, const Scalar *stop, const Scalar *step)
{
	return scalar_known(start) && scalar_known(stop) && scalar_known(step) &&
		   (as_real(stop->constant) - as_real(start->constant)) / as_real(step->constant) <
			   MAX_NUMBERED_ROWS;
}

/* The start, the stop and the step, of types that go together. */
static Vec
bind_bounds(Scope scope, const Range *range)
{
	Compiler *compiler = scope.compiler;
	Scalar *start = bind_scalar(scope, range->start);
	Scalar *stop = bind_scalar(scope, range->stop);
	Scalar *step = bind_scalar(scope, range->step);
	Vec bounds = VEC_OF(compiler, start, stop, step);

	if (start->type != TYPE_DATETIME || stop->type != TYPE_DATETIME || step->type != TYPE_TIMESPAN)
	{
		bind_common_type(scope, bounds, range->position);
		step = bounds.items[2];
	}
	if (!type_is_integer(step->type) && step->type != TYPE_REAL && step->type != TYPE_TIMESPAN)
		compiler_fail(compiler, KQL_ERROR_TYPE, range->step->position,
					  "a range cannot step by a %s", type_name(step->type));
	if (scalar_known(step) && as_real(step->constant) == 0)
		compiler_fail(compiler, KQL_ERROR_TYPE, range->step->position, "the step must not be zero");
	return bounds;
}

static Select *
bind_stage(Scope scope, const void *syntax, Select *input)
{
	Compiler *compiler = scope.compiler;
	const Range *range = syntax;
	Position position = range->position;
	Vec bounds = bind_bounds(scope, range);
	Scalar *start = bounds.items[0];
	Scalar *stop = bounds.items[1];
	Scalar *step = bounds.items[2];
	bool is_real = start->type == TYPE_REAL;
	Select *select;

	if (is_real)
		select = select_series(
			compiler, range->name, scalar_integer(compiler, TYPE_LONG, 0),
			SCALAR_SQL(compiler, TYPE_LONG,
					   "kql.tolong(pg_catalog.floor(kql.divide(kql.subtract({1}, {0}), {2})))",
					   start, stop, step),
			scalar_integer(compiler, TYPE_LONG, 1));
	else
		select =
			select_series(compiler, range->name, bind_conversion(scope, start, TYPE_LONG, position),
						  bind_conversion(scope, stop, TYPE_LONG, position),
						  bind_conversion(scope, step, TYPE_LONG, position));

	Scalar *series = select_value(select, 0);
	Scalar *value = series;

	if (is_real)
		value = SCALAR_SQL(compiler, TYPE_REAL, "kql.add({0}, kql.multiply({1}, {2}::float8))",
						   start, step, series);
	else if (!type_is_integer(start->type))
	{
		value = bind_conversion(scope, series, start->type, position);
		value->nullable = false;
		value->whole_microseconds = start->whole_microseconds && step->whole_microseconds;
	}
	select->columns.items[0] = column_new(compiler, range->name, value);

	if (is_short(start, stop, step))
		vec_push(compiler, &select->ordinals,
				 is_real || step->constant->integer > 0
					 ? series
					 : builtin_call(scope, "-", VEC_OF(compiler, series), position));
	return select;
}

const TabularOperator range_operator = {"range", parse_stage, bind_stage, .makes_rows = true};
