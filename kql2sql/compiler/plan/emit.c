/*
 * emit.c - writes a plan as SQL. All names and literals are quoted here and nowhere else.
 */
#include <inttypes.h>
#include <stdio.h>

#include "compiler/plan/select.h"

#define INDENT_WIDTH 4

typedef struct Emitter
{
	Compiler *compiler;
	ByteBuffer sql;
	int indent;
} Emitter;

static void emit_scalar(Emitter *emitter, const Scalar *scalar);
static void emit_select(Emitter *emitter, const Select *select);

static void
put_bytes(Emitter *emitter, const char *text, size_t size)
{
	if (emitter->sql.size + size > KQL_MAX_SQL_BYTES)
		compiler_fail(emitter->compiler, KQL_ERROR_LIMIT, 0,
					  "the query is too large once it is expanded: its SQL exceeds %d bytes",
					  KQL_MAX_SQL_BYTES);
	bytes_append(&emitter->sql, text, size);
}

static void
put(Emitter *emitter, const char *text)
{
	put_bytes(emitter, text, strlen(text));
}

static void
put_on_new_line(Emitter *emitter, const char *text)
{
	put(emitter, "\n");
	memset(bytes_extend(&emitter->sql, emitter->indent), ' ', emitter->indent);
	put(emitter, text);
}

static void
put_name(Emitter *emitter, const char *name)
{
	put(emitter, "\"");
	for (const char *quote; (quote = strchr(name, '"')) != NULL; name = quote + 1)
	{
		put_bytes(emitter, name, quote - name);
		put(emitter, "\"\"");
	}
	put(emitter, name);
	put(emitter, "\"");
}

static bool
needs_escape(char c)
{
	return c == '\\' || (uint8_t) c < ' ' || c == 0x7F;
}

/* Reads the same whatever standard_conforming_strings is, and has no control codes. */
static void
put_string(Emitter *emitter, const char *text)
{
	const char *at = text;

	while (*at != '\0' && !needs_escape(*at))
		at++;
	put(emitter, *at != '\0' ? "E'" : "'");
	for (at = text; *at != '\0'; at++)
	{
		char escape[8];

		if (*at != '\'' && !needs_escape(*at))
			continue;
		put_bytes(emitter, text, at - text);
		snprintf(escape, sizeof escape, "\\x%02x", (uint8_t) *at);
		put(emitter, *at == '\'' ? "''" : *at == '\\' ? "\\\\" : escape);
		text = at + 1;
	}
	put(emitter, text);
	put(emitter, "'");
}

static void
emit_constant(Emitter *emitter, const Constant *constant)
{
	KqlType type = constant->type;
	const char *text = constant->is_null ? "NULL" : constant_text(emitter->compiler, constant);

	if (constant->is_null || type == TYPE_BOOL || (type_is_integer(type) && constant->integer >= 0))
		put(emitter, text);
	else
		put_string(emitter, text);
	if (constant->is_null || (type != TYPE_BOOL && type != TYPE_STRING))
	{
		put(emitter, "::");
		put(emitter, type_info(type)->sql);
	}
}

static void
emit_column(Emitter *emitter, const Scalar *column, bool qualified)
{
	const Source *source = column->source;

	if (qualified)
	{
		if (source->kind == SOURCE_TABLE)
			put_name(emitter, source->table->name);
		else
			put(emitter, source->alias);
		put(emitter, ".");
	}
	put_name(emitter, column->sql);
}

/* Whether an operator next to it could bind tighter than one inside it. */
static bool
is_compound(const Scalar *scalar)
{
	if (scalar->kind != SCALAR_TEMPLATE)
		return scalar->kind == SCALAR_LOGICAL;
	if (same_text(scalar->sql, "{0}"))
		return is_compound(scalar->arguments.items[0]);

	int depth = 0;

	for (const char *at = scalar->sql; *at != '\0'; at++)
	{
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		if (*at == ' ' && depth == 0)
			return strncmp(scalar->sql, "CASE ", 5) != 0;
	}
	return false;
}

static bool
ends_with(const char *start, const char *end, const char *suffix)
{
	size_t size = strlen(suffix);

	return (size_t) (end - start) >= size && memcmp(end - size, suffix, size) == 0;
}

/* Whether punctuation or keywords fence off the placeholder at `at` on both sides. */
static bool
is_delimited(const char *sql, const char *at)
{
	const char *after = at + 3;

	return (at == sql || strchr("([", at[-1]) || ends_with(sql, at, ", ") ||
			ends_with(sql, at, "WHEN ") || ends_with(sql, at, "THEN ") ||
			ends_with(sql, at, "ELSE ") || ends_with(sql, at, "WHERE ")) &&
		   (*after == '\0' || strchr(")],", *after) || strncmp(after, " THEN", 5) == 0 ||
			strncmp(after, " END", 4) == 0);
}

static void
emit_operand(Emitter *emitter, const Scalar *scalar, bool parenthesized)
{
	put(emitter, parenthesized ? "(" : "");
	emit_scalar(emitter, scalar);
	put(emitter, parenthesized ? ")" : "");
}

static void
emit_template(Emitter *emitter, const Scalar *scalar)
{
	const char *done = scalar->sql;

	for (const char *at = done; (at = strchr(at, '{')) != NULL; at++)
	{
		if (template_placeholder(at) < 0)
			continue;

		const Scalar *argument = scalar->arguments.items[template_placeholder(at)];

		put_bytes(emitter, done, at - done);
		emit_operand(emitter, argument, !is_delimited(scalar->sql, at) && is_compound(argument));
		done = at + 3;
	}
	put(emitter, done);
}

static void
emit_subquery(Emitter *emitter, const Select *select)
{
	emitter->indent += INDENT_WIDTH;
	put_on_new_line(emitter, "");
	emit_select(emitter, select);
	emitter->indent -= INDENT_WIDTH;
	put_on_new_line(emitter, "");
}

/* The size of the SQL bounds the work here, so only depth is counted. */
static void
descend(Emitter *emitter)
{
	emitter->compiler->steps_left++;
	compiler_descend(emitter->compiler, 0);
}

static void
emit_scalar(Emitter *emitter, const Scalar *scalar)
{
	descend(emitter);
	switch (scalar->kind)
	{
		case SCALAR_CONSTANT:
			emit_constant(emitter, scalar->constant);
			break;
		case SCALAR_COLUMN:
			emit_column(emitter, scalar, scalar->source->qualifies_columns);
			break;
		case SCALAR_TEMPLATE:
			emit_template(emitter, scalar);
			break;
		case SCALAR_LIST:
		case SCALAR_LOGICAL:
			for (int i = 0; i < scalar->arguments.count; i++)
			{
				const Scalar *item = scalar->arguments.items[i];

				put(emitter, i > 0 ? scalar->sql : "");
				emit_operand(emitter, item, item->kind == SCALAR_LOGICAL);
			}
			break;
		case SCALAR_SELECT:
			emit_subquery(emitter, scalar->select);
			break;
	}
	compiler_ascend(emitter->compiler);
}

/* Each of the first `count` windows adds a level, under the same alias, so that names carry over.
 */
static void
emit_windows(Emitter *emitter, const Source *source, int count)
{
	while (count > 0 && !((const Output *) source->windows.items[count - 1])->is_used)
		count--;
	if (count == 0 && source->shared_name != NULL)
	{
		put_name(emitter, source->shared_name);
		return;
	}

	descend(emitter);
	put(emitter, "(");
	if (count == 0)
		emit_subquery(emitter, source->select);
	else
	{
		const Output *window = source->windows.items[count - 1];

		put(emitter, "SELECT *, ");
		emit_scalar(emitter, window->value);
		put(emitter, " AS ");
		put_name(emitter, window->name);
		put_on_new_line(emitter, "FROM ");
		emit_windows(emitter, source, count - 1);
		put(emitter, " AS ");
		put(emitter, source->alias);
	}
	put(emitter, ")");
	compiler_ascend(emitter->compiler);
}

static void
emit_union(Emitter *emitter, const Source *source)
{
	if (source->shared_name != NULL)
	{
		put(emitter, "(WITH RECURSIVE ");
		put_name(emitter, source->shared_name);
		put(emitter, " AS ");
	}
	for (int i = 0; i < source->branches.count; i++)
	{
		put(emitter, i > 0 ? ") UNION ALL (" : "((");
		emit_subquery(emitter, source->branches.items[i]);
	}
	put(emitter, "))");
	if (source->shared_name != NULL)
	{
		put(emitter, " TABLE ");
		put_name(emitter, source->shared_name);
		put(emitter, ")");
	}
}

static void
emit_source(Emitter *emitter, const Source *source)
{
	descend(emitter);
	switch (source->kind)
	{
		case SOURCE_TABLE:
			if (source->table->rows_sql != NULL)
			{
				put(emitter, "(");
				put(emitter, source->table->rows_sql);
				put(emitter, ")");
				if (source->alias != NULL)
					break;
				put(emitter, " AS ");
			}
			else if (source->table->schema != NULL)
			{
				put_name(emitter, source->table->schema);
				put(emitter, ".");
			}
			put_name(emitter, source->table->name);
			if (source->arguments != NULL)
				put(emitter, compiler_format(emitter->compiler, "(%s)", source->arguments));
			break;
		case SOURCE_SELECT:
			emit_windows(emitter, source, source->windows.count);
			break;
		case SOURCE_UNION:
			emit_union(emitter, source);
			break;
		case SOURCE_RECURSION:
			put_name(emitter, source->shared_name);
			break;
		case SOURCE_VALUES:
			put(emitter, "(VALUES");
			for (int i = 0; i < source->rows.count; i++)
			{
				put(emitter, i > 0 ? "," : "");
				put_on_new_line(emitter, "    ");
				emit_operand(emitter, source->rows.items[i], true);
			}
			put_on_new_line(emitter, ")");
			break;
		case SOURCE_JOIN:
			emit_source(emitter, source->left);
			put_on_new_line(emitter, source->join);
			put(emitter, " ");
			emit_source(emitter, source->right);
			put(emitter, " ON ");
			emit_scalar(emitter, source->on);
			break;
	}
	if (source->alias != NULL)
	{
		put(emitter, " AS ");
		put(emitter, source->alias);
	}
	compiler_ascend(emitter->compiler);
}

static void
emit_filters(Emitter *emitter, const char *keyword, Vec filters)
{
	VEC_EACH (Scalar, filter, filters)
	{
		put_on_new_line(emitter, keyword);
		emit_operand(emitter, filter, filter->kind == SCALAR_LOGICAL && filters.count > 1);
		keyword = "  AND ";
	}
}

/* In GROUP BY, ORDER BY and DISTINCT ON, where a bare name may mean an output. */
static void
emit_key(Emitter *emitter, const Select *select, const Scalar *key)
{
	int position = 0;

	VEC_EACH (Output, output, select->outputs)
	{
		position += output->is_used;
		if (output->is_used && output->value == key)
		{
			put(emitter, compiler_format(emitter->compiler, "%d", position));
			return;
		}
	}
	if (key->kind == SCALAR_COLUMN)
		emit_column(emitter, key, true);
	else
		emit_scalar(emitter, key);
}

static void
emit_keys(Emitter *emitter, const Select *select, Vec keys)
{
	for (int i = 0; i < keys.count; i++)
	{
		put(emitter, i > 0 ? ", " : "");
		emit_key(emitter, select, keys.items[i]);
	}
}

/* Returns whether one of them has an aggregate. */
static bool
emit_outputs(Emitter *emitter, const Select *select)
{
	bool has_aggregate = false;
	bool is_first = true;

	VEC_EACH (Output, output, select->outputs)
	{
		const Scalar *value = output->value;

		if (!output->is_used)
			continue;
		put(emitter, is_first ? " " : ",");
		if (!is_first)
			put_on_new_line(emitter, "       ");
		emit_scalar(emitter, value);
		if (output->name != NULL &&
			!(value->kind == SCALAR_COLUMN && same_text(value->sql, output->name)))
		{
			put(emitter, " AS ");
			put_name(emitter, output->name);
		}
		has_aggregate |= value->has_aggregate;
		is_first = false;
	}
	return has_aggregate;
}

static void
emit_order(Emitter *emitter, const Select *select)
{
	Vec order = select_sql_order(emitter->compiler, select);

	for (int i = 0; i < order.count; i++)
	{
		const SortKey *key = order.items[i];

		if (i == 0)
			put_on_new_line(emitter, "ORDER BY ");
		else
			put(emitter, ", ");
		emit_key(emitter, select, key->value);
		put(emitter, sort_key_direction(key));
	}
}

static void
emit_select(Emitter *emitter, const Select *select)
{
	put(emitter, "SELECT");
	if (select->distinct_keys.count > 0)
	{
		put(emitter, " DISTINCT ON (");
		emit_keys(emitter, select, select->distinct_keys);
		put(emitter, ")");
	}

	bool has_aggregate = emit_outputs(emitter, select);

	if (select->from != NULL)
	{
		put_on_new_line(emitter, "FROM ");
		emit_source(emitter, select->from);
	}
	emit_filters(emitter, "WHERE ", select->filters);
	if (select->group_keys.count > 0)
	{
		put_on_new_line(emitter, "GROUP BY ");
		emit_keys(emitter, select, select->group_keys);
	}
	else if (select->is_grouped && !has_aggregate)
		put_on_new_line(emitter, "GROUP BY ()");
	emit_filters(emitter, "HAVING ", select->group_filters);
	emit_order(emitter, select);
	if (select->limit != NO_LIMIT)
		put_on_new_line(emitter,
						compiler_format(emitter->compiler, "LIMIT %" PRId64, select->limit));
	else if (select->is_fenced)
		put_on_new_line(emitter, "OFFSET 0");
}

const char *
plan_emit(Compiler *compiler, const Select *result)
{
	Emitter emitter = {compiler, compiler_buffer(compiler), 0};

	VEC_EACH (const Source, shared, compiler->shared_sources)
	{
		if (!shared->is_read)
			continue;
		put(&emitter, emitter.sql.size == 0 ? "WITH " : ", ");
		put_name(&emitter, shared->shared_name);
		put(&emitter, " AS (");
		emit_subquery(&emitter, shared->select);
		put(&emitter, ")");
	}
	put(&emitter, emitter.sql.size > 0 ? "\n" : "");
	emit_select(&emitter, result);
	return compiler_buffer_string(&emitter.sql);
}

const char *
plan_emit_scalar(Compiler *compiler, const Scalar *scalar)
{
	Emitter emitter = {compiler, compiler_buffer(compiler), 0};

	emit_scalar(&emitter, scalar);
	return compiler_buffer_string(&emitter.sql);
}
