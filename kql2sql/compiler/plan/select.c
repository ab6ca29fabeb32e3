#include "compiler/plan/select.h"

/* How much more than the query's own text a column may weigh, and still be inlined further. */
#define MAX_EXCESS_WEIGHT 200

Source *
source_new(Compiler *compiler, SourceKind kind)
{
	Source *source = COMPILER_NEW(compiler, Source);

	source->kind = kind;
	if (kind != SOURCE_TABLE && kind != SOURCE_JOIN)
		source->alias = compiler_format(compiler, "t%d", ++compiler->alias_count);
	return source;
}

Scalar *
source_column(Compiler *compiler, Source *source, const char *name, KqlType type)
{
	Scalar *scalar = scalar_new(compiler, SCALAR_COLUMN, type);

	scalar->source = source;
	scalar->sql = name;
	return scalar;
}

Scalar *
source_values_column(Compiler *compiler, Source *source, int index, KqlType type)
{
	Scalar *value =
		source_column(compiler, source, compiler_format(compiler, "column%d", index + 1), type);

	value->nullable = false;
	value->whole_microseconds = true;
	VEC_EACH (Scalar, row, source->rows)
	{
		const Scalar *cell = row->arguments.items[index];

		value->nullable |= cell->nullable;
		value->whole_microseconds &= cell->whole_microseconds;
	}
	return value;
}

Column *
column_new(Compiler *compiler, const char *name, Scalar *value)
{
	Column *column = COMPILER_NEW(compiler, Column);

	column->name = name;
	column->value = value;
	return column;
}

Select *
select_new(Compiler *compiler, Source *from)
{
	Select *select = COMPILER_NEW(compiler, Select);

	select->from = from;
	select->limit = NO_LIMIT;
	return select;
}

Select *
select_fork(Compiler *compiler, const Select *select)
{
	Select *fork = arena_copy(compiler->arena, select, sizeof *select);
	Vec *lists[] = {&fork->columns,       &fork->filters, &fork->group_keys, &fork->group_filters,
					&fork->distinct_keys, &fork->order,   &fork->ordinals};

	for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
	{
		Vec items = *lists[i];

		*lists[i] = (Vec){0};
		vec_push_all(compiler, lists[i], items);
	}
	return fork;
}

static Output *
add_output(Compiler *compiler, Select *select, const char *name, Scalar *value)
{
	Output *output = COMPILER_NEW(compiler, Output);

	output->name = name;
	output->value = value;
	vec_push(compiler, &select->outputs, output);
	return output;
}

/* Makes `value` an output of the subquery, and returns it as seen from outside. */
static Scalar *
export_value(Compiler *compiler, Source *source, const char *name, Scalar *value)
{
	Select *inner = source->select;

	if (name == NULL || name[0] == '$' || strlen(name) > SQL_MAX_NAME_BYTES)
		name = compiler_format(compiler, "$%d", inner->outputs.count + 1);

	Scalar *outside = source_column(compiler, source, name, value->type);

	outside->output = add_output(compiler, inner, name, value);
	outside->nullable = value->nullable;
	return scalar_stored_like(outside, value);
}

static Scalar *
export_sort_value(Compiler *compiler, Select *outer, Scalar *value)
{
	compiler_spend(compiler, outer->columns.count / 8);
	VEC_EACH (Column, column, outer->columns)
		if (column->value->output->value == value)
			return column->value;
	return export_value(compiler, outer->from, NULL, value);
}

/* SQL's LIMIT cannot count for each partition. */
static Select *
limit_partitions(Compiler *compiler, Select *select)
{
	Scalar *limit = scalar_integer(compiler, TYPE_LONG, select->limit);

	bool keeps_first = select->limit == 1 && select->distinct_keys.count == 0;

	select->limit = NO_LIMIT;
	if (keeps_first)
	{
		vec_push(compiler, &select->distinct_keys, select->partition);
		return select;
	}
	select = select_nest(compiler, select);

	Scalar *place = select_add_window(
		compiler, select,
		SCALAR_SQL(compiler, TYPE_LONG, "pg_catalog.row_number() OVER (PARTITION BY {0}{1})",
				   select->partition, select_order_clause(compiler, select)));

	select_filter(compiler, select, SCALAR_SQL(compiler, TYPE_BOOL, "{0} <= {1}", place, limit));
	return select;
}

Select *
select_nest(Compiler *compiler, Select *inner)
{
	if (inner->partition != NULL && inner->limit != NO_LIMIT)
		inner = limit_partitions(compiler, inner);

	Source *source = source_new(compiler, SOURCE_SELECT);
	Select *outer = select_new(compiler, source);

	source->select = inner;
	VEC_EACH (Column, column, inner->columns)
	{
		Column *outside = column_new(compiler, column->name,
									 export_value(compiler, source, column->name, column->value));

		outside->folds = column->folds;
		vec_push(compiler, &outer->columns, outside);
	}
	VEC_EACH (SortKey, key, inner->order)
		select_sort(compiler, outer, export_sort_value(compiler, outer, key->value),
					key->descending, key->nulls_first);
	VEC_EACH (Scalar, ordinal, inner->ordinals)
		vec_push(compiler, &outer->ordinals, export_sort_value(compiler, outer, ordinal));
	if (inner->partition != NULL)
		outer->partition = export_sort_value(compiler, outer, inner->partition);
	outer->is_serialized = inner->is_serialized;
	outer->name = inner->name;
	return outer;
}

Select *
select_share(Compiler *compiler, Select *inner)
{
	Select *outer = select_nest(compiler, inner);

	outer->from->shared_name = compiler_format(compiler, "$%s", outer->from->alias);
	vec_push(compiler, &compiler->shared_sources, outer->from);
	return outer;
}

Select *
select_nest_sets(Compiler *compiler, Select *inner, Vec sets)
{
	Select *outer = select_nest(compiler, inner);

	/* They make the rows, whether or not their values are needed. */
	VEC_EACH (Scalar, set, sets)
		export_sort_value(compiler, outer, set)->output->is_used = true;
	return outer;
}

Select *
select_union(Compiler *compiler, Vec branches)
{
	Source *source = source_new(compiler, SOURCE_UNION);
	Select *outer = select_new(compiler, source);
	Select *first = branches.items[0];

	source->select = first;
	source->branches = branches;
	for (int i = 0; i < first->columns.count; i++)
	{
		Column *column = arena_copy(compiler->arena, first->columns.items[i], sizeof *column);

		column->value =
			export_value(compiler, source, column->name, scalar_typed(compiler, column->value));
		for (int k = 1; k < branches.count; k++)
		{
			Select *branch = branches.items[k];
			Scalar *value = select_value(branch, i);

			add_output(compiler, branch, NULL, scalar_typed(compiler, value));
			column->value->nullable |= value->nullable;
			column->value->whole_microseconds &= value->whole_microseconds;
		}
		vec_push(compiler, &outer->columns, column);
	}
	return outer;
}

Select *
select_previous_round(Compiler *compiler, Select *start)
{
	Source *source = source_new(compiler, SOURCE_RECURSION);
	Select *select = select_new(compiler, source);

	source->shared_name = compiler_format(compiler, "$%s", source->alias);
	for (int i = 0; i < start->columns.count; i++)
	{
		Column *column =
			column_new(compiler, compiler_format(compiler, "c%d", i), select_value(start, i));

		start->columns.items[i] = column;
		vec_push(compiler, &select->columns,
				 column_new(compiler, column->name,
							source_column(compiler, source, column->name, column->value->type)));
	}
	return select;
}

Select *
select_recurse(Compiler *compiler, Select *start, const Source *previous, Select *next)
{
	Select *rounds = select_union(compiler, VEC_OF(compiler, start, next));

	rounds->from->shared_name = previous->shared_name;
	VEC_EACH (Output, output, start->outputs)
		output->is_used = true;
	return rounds;
}

Select *
select_open(Compiler *compiler, Select *select)
{
	if (select->limit != NO_LIMIT || select->distinct_keys.count > 0)
		return select_nest(compiler, select);
	return select;
}

Select *
select_open_ungrouped(Compiler *compiler, Select *select)
{
	return select->is_grouped ? select_nest(compiler, select) : select_open(compiler, select);
}

Select *
select_bound_growth(Compiler *compiler, Select *select)
{
	compiler_spend(compiler, select->columns.count / 8);
	VEC_EACH (Column, column, select->columns)
		if (column->value->is_volatile ||
			column->value->weight > compiler->text.size / 2 + MAX_EXCESS_WEIGHT)
		{
			select->is_fenced = true;
			return select_nest(compiler, select);
		}
	return select;
}

void
select_filter(Compiler *compiler, Select *select, Scalar *predicate)
{
	predicate = scalar_condition(predicate);
	if (!scalar_is_and(predicate))
	{
		vec_push(compiler, select->is_grouped ? &select->group_filters : &select->filters,
				 predicate);
		return;
	}

	compiler_descend(compiler, compiler->position);
	VEC_EACH (Scalar, operand, predicate->arguments)
		select_filter(compiler, select, operand);
	compiler_ascend(compiler);
}

static SortKey *
new_sort_key(Compiler *compiler, Scalar *value, bool descending, bool nulls_first)
{
	return arena_copy(compiler->arena, &(SortKey){value, descending, nulls_first}, sizeof(SortKey));
}

void
select_sort(Compiler *compiler, Select *select, Scalar *value, bool descending, bool nulls_first)
{
	if (value->kind != SCALAR_CONSTANT)
		vec_push(compiler, &select->order, new_sort_key(compiler, value, descending, nulls_first));
}

void
select_group(Compiler *compiler, Select *select)
{
	Vec ordinals = select->ordinals;

	select->is_grouped = true;
	select->order = select->ordinals = (Vec){0};
	select->is_serialized = false;
	select->name = NULL;
	if (select->partition != NULL)
		select->partition = select_group_by(compiler, select, select->partition);

	/* Groups of a literal table come in the order of their first rows. */
	if (select->group_keys.count > 0)
		VEC_EACH (Scalar, ordinal, ordinals)
			vec_push(compiler, &select->ordinals,
					 SCALAR_SQL(compiler, TYPE_LONG, "pg_catalog.min({0})", ordinal));
}

Scalar *
select_group_by(Compiler *compiler, Select *select, Scalar *key)
{
	key = scalar_typed(compiler, scalar_exact(compiler, key));

	/*
	 * PostgreSQL recognizes a key only if it is repeated whole, so hide its other forms. The cast
	 * keeps the parser from merging an AND with one around it.
	 */
	if (key->kind != SCALAR_COLUMN)
	{
		const char *sql = key->type == TYPE_BOOL ? "{0}::boolean" : "{0}";

		key = scalar_stored_like(
			scalar_null_if_arguments_are(SCALAR_SQL(compiler, key->type, sql, key)), key);
	}
	vec_push(compiler, &select->group_keys, key);
	return key;
}

void
select_limit(Select *select, int64_t limit)
{
	if (select->limit == NO_LIMIT || limit < select->limit)
		select->limit = limit;
}

Scalar *
select_as_scalar(Compiler *compiler, Select *select, Scalar *value)
{
	Scalar *scalar = scalar_new(compiler, SCALAR_SELECT, TYPE_NONE);

	if (value != NULL)
		add_output(compiler, select, NULL, value)->is_used = true;
	scalar->select = select;
	return scalar;
}

Scalar *
select_as_value(Compiler *compiler, Select *select, Scalar *value)
{
	return scalar_stored_like(
		SCALAR_SQL(compiler, value->type, "({0})", select_as_scalar(compiler, select, value)),
		value);
}

static Scalar *
result_value(Compiler *compiler, Scalar *value)
{
	if (value->type == TYPE_DATETIME && value->whole_microseconds)
		return scalar_as_timestamptz(compiler, value);
	if (value->type == TYPE_DYNAMIC && value->kind != SCALAR_CONSTANT)
		return scalar_null_if_empty(compiler, value);
	return scalar_exact(compiler, value);
}

void
select_finish(Compiler *compiler, Select *select)
{
	select->keeps_order = true;
	VEC_EACH (Column, column, select->columns)
		add_output(compiler, select, column->name, result_value(compiler, column->value))->is_used =
			true;
}

void
sort_key_expand(Compiler *compiler, const SortKey *key, Vec *sql_keys)
{
	Scalar *value = key->value->timestamp != NULL ? key->value->timestamp : key->value;

	/* NaN belongs next to the nulls, but PostgreSQL has it above all numbers. */
	if (key->value->type == TYPE_REAL && key->descending != key->nulls_first)
		vec_push(compiler, sql_keys,
				 new_sort_key(compiler,
							  SCALAR_SQL(compiler, TYPE_REAL, "nullif({0}, 'NaN')", key->value),
							  key->descending, key->nulls_first));
	vec_push(compiler, sql_keys,
			 new_sort_key(compiler, scalar_sortable(compiler, value), key->descending,
						  key->nulls_first));
}

const char *
sort_key_direction(const SortKey *key)
{
	if (!key->value->nullable || key->descending == key->nulls_first)
		return key->descending ? " DESC" : "";
	return key->descending ? " DESC NULLS LAST" : " NULLS FIRST";
}

Vec
select_sql_order(Compiler *compiler, const Select *select)
{
	Vec keys = {0};

	if (select->order.count + select->ordinals.count == 0 ||
		(!select->keeps_order && select->limit == NO_LIMIT && select->distinct_keys.count == 0))
		return keys;

	VEC_EACH (Scalar, key, select->distinct_keys)
		vec_push(compiler, &keys, new_sort_key(compiler, key, false, false));
	VEC_EACH (SortKey, key, select->order)
		sort_key_expand(compiler, key, &keys);
	VEC_EACH (Scalar, ordinal, select->ordinals)
		vec_push(compiler, &keys, new_sort_key(compiler, ordinal, false, false));
	return keys;
}

Scalar *
select_order_clause(Compiler *compiler, const Select *select)
{
	Vec keys = {0};
	Vec terms = {0};

	VEC_EACH (SortKey, key, select->order)
		sort_key_expand(compiler, key, &keys);
	VEC_EACH (Scalar, ordinal, select->ordinals)
		sort_key_expand(compiler, &(SortKey){ordinal, false, false}, &keys);
	VEC_EACH (SortKey, key, keys)
	{
		const char *sql = compiler_format(compiler, "%s{0}%s", terms.count == 0 ? " ORDER BY " : "",
										  sort_key_direction(key));

		vec_push(compiler, &terms, SCALAR_SQL(compiler, TYPE_NONE, sql, key->value));
	}
	return scalar_list(compiler, ", ", terms);
}
