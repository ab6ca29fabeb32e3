/*
 * materialized.c - src/query/views/definition.c takes apart the SQL that is put together here.
 */
#include "compiler/materialized.h"

#include "compiler/operators/operators.h"
#include "compiler/plan/split.h"

typedef struct Work
{
	const KqlViewRequest *request;
	KqlView *result;
} Work;

_Noreturn static void
refuse_shape(Compiler *compiler, const char *message)
{
	compiler_hint(compiler, "Before its summarize a view may have where, extend, project, parse, "
							"mv-expand and others that take a row at a time.");
	compiler_fail(compiler, KQL_ERROR_UNSUPPORTED, 0, "%s", message);
}

static bool
takes_row_by_row(const Select *select)
{
	return !select->is_grouped && select->limit == NO_LIMIT && select->distinct_keys.count == 0;
}

/* The table that the rows come from, and the Select that has it in FROM. NULL if there is none. */
static Source *
find_scan(Select **select)
{
	Source *source = (*select)->from;

	while (source != NULL && source->kind != SOURCE_TABLE)
	{
		if (source->kind == SOURCE_JOIN && !word_is_listed("RIGHT", source->join) &&
			!word_is_listed("FULL", source->join))
			source = source->left;
		else if (source->kind == SOURCE_SELECT && source->windows.count == 0 &&
				 takes_row_by_row(source->select))
		{
			*select = source->select;
			source = source->select->from;
		}
		else
			return NULL;
	}
	return source;
}

static const char *
quoted(Compiler *compiler, const char *name)
{
	Source source = {0};

	return plan_emit_scalar(compiler, source_column(compiler, &source, name, TYPE_NONE));
}

static Scalar *
regclass(Compiler *compiler, const KqlTable *table)
{
	const char *name = compiler_format(compiler, "%s.%s", quoted(compiler, table->schema),
									   quoted(compiler, table->name));

	return SCALAR_SQL(compiler, TYPE_NONE, "{0}::pg_catalog.regclass",
					  scalar_string(compiler, name));
}

static Scalar *
progress_test(Compiler *compiler, const KqlViewRequest *request, const char *sql, Source *source,
			  const char *column)
{
	return SCALAR_SQL(compiler, TYPE_BOOL, sql, source_column(compiler, source, column, TYPE_NONE),
					  regclass(compiler, request->states), regclass(compiler, request->source));
}

static void
keep_new_rows(Compiler *compiler, const KqlViewRequest *request, Select *partial)
{
	Source *scan = find_scan(&partial);

	if (scan == NULL || compiler->shared_sources.count > 0)
		refuse_shape(compiler, "a materialized view must summarize the rows of one table, once");
	if (!same_text(scan->table->schema, request->source->schema) ||
		!same_text(scan->table->name, request->source->name))
		compiler_fail(compiler, KQL_ERROR_UNSUPPORTED, 0,
					  "the view is on the table '%s', but its query reads '%s'",
					  request->source->name, scan->table->name);
	vec_push(compiler, &partial->filters,
			 progress_test(compiler, request,
						   "logs_am.in_rows({0}, logs_am.view_new_rows({1}, {2}))", scan, "ctid"));
}

static Select *
stored_states(Compiler *compiler, const KqlViewRequest *request, const Select *partial)
{
	Source *source = source_new(compiler, SOURCE_TABLE);
	Select *stored = select_new(compiler, source);

	source->table = request->states;
	VEC_EACH (const Column, column, partial->columns)
	{
		Scalar *value = source_column(compiler, source, column->name, column->value->type);

		value->nullable = column->value->nullable;
		vec_push(compiler, &stored->columns,
				 column_new(compiler, column->name, scalar_stored_like(value, column->value)));
	}
	select_filter(
		compiler, stored,
		progress_test(compiler, request, "{0} = logs_am.view_part({1}, {2})", source, "part"));
	return stored;
}

/* Nests it, and keeps even the outputs that the result has no use for. */
static Select *
nest_whole(Compiler *compiler, Select *inner)
{
	Select *outer = select_nest(compiler, inner);

	VEC_EACH (Output, output, inner->outputs)
		output->is_used = true;
	return outer;
}

static Select *
only_if(Compiler *compiler, Select *rows, const char *sql, const Select *gate)
{
	Select *test = select_fork(compiler, gate);
	Scalar *value = select_as_scalar(compiler, test, select_value(test, 0));

	select_filter(compiler, rows, SCALAR_SQL(compiler, TYPE_BOOL, sql, value));
	return rows;
}

/* The stored states have one row for each group, so without new rows there is nothing to merge. */
static Select *
stored_or_merged(Compiler *compiler, const KqlViewRequest *request, Select *merged)
{
	Select *gate = select_new(compiler, NULL);
	Scalar *suffices =
		SCALAR_SQL(compiler, TYPE_BOOL, "logs_am.view_states_suffice({0}, {1}, NULL)",
				   regclass(compiler, request->states), regclass(compiler, request->source));

	vec_push(compiler, &gate->columns, column_new(compiler, "suffice", suffices));
	gate = select_share(compiler, gate);
	return select_union(
		compiler,
		VEC_OF(compiler, only_if(compiler, stored_states(compiler, request, merged), "({0})", gate),
			   only_if(compiler, merged, "NOT ({0})", gate)));
}

static Split
split_query(Compiler *compiler)
{
	Parser parser = {compiler, lex_query(compiler), operators_read_stage};
	Select *whole = bind_program(compiler, parser_program(&parser));
	Split split;

	if (!whole->is_grouped || whole->partition != NULL)
		refuse_shape(compiler, "the query of a materialized view must end with summarize");

	if (select_split(compiler, whole, &split) != NULL)
	{
		compiler_hint(compiler,
					  "It can keep count, sum, min, max, avg, dcount, percentiles, stdev, "
					  "arg_min, arg_max, take_any, and make_set or make_list without a "
					  "size or an order.");
		compiler_fail(compiler, KQL_ERROR_UNSUPPORTED, 0,
					  "the query has an aggregate that a materialized view cannot keep");
	}
	return split;
}

static void
translate_view(Compiler *compiler, void *untyped)
{
	const Work *work = untyped;
	Split split = split_query(compiler);
	Select *partial = select_fork(compiler, split.partial);

	nest_whole(compiler, partial);
	plan_prune(compiler, partial);
	work->result->partial_sql = plan_emit(compiler, partial);

	keep_new_rows(compiler, work->request, split.partial);

	Select *parts = select_union(
		compiler, VEC_OF(compiler, stored_states(compiler, work->request, partial), split.partial));
	Select *merged = nest_whole(compiler, split_merge(compiler, &split, parts));

	/* Without keys there is a row even if none is stored. */
	if (split.key_count > 0)
		merged = stored_or_merged(compiler, work->request, merged);

	Select *view = split_finish(compiler, &split, merged);

	select_finish(compiler, view);
	plan_prune(compiler, view);
	work->result->view_sql = plan_emit(compiler, view);
}

bool
compile_kql_view(const KqlViewRequest *request, const KqlCatalog *catalog, Arena *arena,
				 KqlView *result, KqlError *error)
{
	return compiler_run(request->query, catalog, arena, error, translate_view,
						&(Work){request, result});
}
