/*
 * reduce by text [with threshold = number]
 *
 * The rows are counted by shape. The shapes, which are few, are then merged in one call.
 */
#include "compiler/operators/operators.h"

static const void *
parse_stage(Parser *parser)
{
	if (parser_option(parser, "kind") != NULL)
		compiler_refuse(parser->compiler, parser->token[-1].start, "'reduce' with a kind");
	parser_expect(parser, "by");

	const Node *text = parser_expression(parser);

	if (parser_accept(parser, "with"))
		do
			if (parser_option(parser, "threshold") == NULL)
				compiler_refuse(parser->compiler, parser->token->start, "this option of 'reduce'");
		while (parser_accept(parser, ","));
	return text;
}

static Scalar *
aggregate(Compiler *compiler, KqlType type, const char *sql, Scalar *argument)
{
	Scalar *result = SCALAR_SQL(compiler, type, sql, argument);

	result->has_aggregate = true;
	return scalar_never_null(result);
}

static void
set_columns(Compiler *compiler, Select *select, Scalar *pattern, Scalar *count, Scalar *example)
{
	select->columns = VEC_OF(compiler, column_new(compiler, "Pattern", pattern),
							 column_new(compiler, "Count", count),
							 column_new(compiler, "Representative", example));
}

/* `counted` is a template for the count, over `weight`. */
static void
group_by_pattern(Compiler *compiler, Select *select, Scalar *pattern, const char *counted,
				 Scalar *weight, Scalar *example)
{
	Scalar *any = aggregate(compiler, TYPE_STRING, "kql.take_any({0})", example);

	any->nullable = true;
	select->ordinals = (Vec){0};
	set_columns(compiler, select, select_group_by(compiler, select, scalar_never_null(pattern)),
				aggregate(compiler, TYPE_LONG, counted, weight), any);
	select_group(compiler, select);
}

static Select *
bind_stage(Scope scope, const void *syntax, Select *input)
{
	Compiler *compiler = scope.compiler;
	const Node *node = syntax;
	Select *select = select_open_ungrouped(compiler, input);
	Scalar *text = scalar_typed(
		compiler, bind_conversion(scope, bind_scalar(scope_with_row(scope, select), node),
								  TYPE_STRING, node->position));

	group_by_pattern(compiler, select,
					 SCALAR_SQL(compiler, TYPE_STRING, "kql.text_shape({0})", text),
					 "pg_catalog.count(*)", text,
					 SCALAR_SQL(compiler, TYPE_STRING, "kql.shape_example({0})", text));

	select = select_nest(compiler, select);
	set_columns(compiler, select,
				aggregate(compiler, TYPE_STRING,
						  "pg_catalog.unnest(kql.merge_shapes(pg_catalog.array_agg({0})))",
						  select_value(select, 0)),
				aggregate(compiler, TYPE_LONG, "pg_catalog.unnest(pg_catalog.array_agg({0}))",
						  select_value(select, 1)),
				aggregate(compiler, TYPE_STRING, "pg_catalog.unnest(pg_catalog.array_agg({0}))",
						  select_value(select, 2)));
	select_group(compiler, select);

	select = select_nest(compiler, select);
	group_by_pattern(compiler, select, select_value(select, 0), "kql.sum({0})",
					 select_value(select, 1), select_value(select, 2));
	select_sort(compiler, select, select_value(select, 1), true, false);
	select_sort(compiler, select, select_value(select, 0), false, false);
	return select;
}

const TabularOperator reduce_operator = {"reduce", parse_stage, bind_stage};
