/*
 * select.h - the relational form: SQL's SELECT, filled in by one tabular operator after another.
 *
 * The columns are expressions over the source, so projections are inlined. An operator that would
 * take effect before something that is already in the SELECT, such as a filter after a limit,
 * nests it first. Order is a list of keys, which nesting carries outwards as hidden columns.
 */
#pragma once

#include "compiler/plan/scalar.h"

/* PostgreSQL cuts longer names. */
#define SQL_MAX_NAME_BYTES 63

#define NO_LIMIT (-1)

typedef struct Select Select;
typedef struct Source Source;

/* A column as KQL sees it. Never changes. */
typedef struct Column
{
	const char *name;
	Scalar *value;
	bool folds; /* named by a table, so a name that PostgreSQL would fold to it matches too */
} Column;

/* A column as SQL sees it. */
typedef struct Output
{
	const char *name; /* NULL for none */
	Scalar *value;
	bool is_used;
} Output;

typedef struct SortKey
{
	Scalar *value;
	bool descending;
	bool nulls_first;
} SortKey;

typedef enum SourceKind
{
	SOURCE_TABLE,
	SOURCE_SELECT,
	SOURCE_VALUES,
	SOURCE_JOIN,
	SOURCE_UNION,
	SOURCE_RECURSION, /* in the second side of a recursive union, the rows that it made last */
} SourceKind;

struct Source
{
	SourceKind kind;
	const char *alias;
	bool qualifies_columns; /* as another source is in scope */

	const KqlTable *table;
	const char *arguments; /* SQL, if the table is a function */
	Select *select;
	Vec rows; /* Scalar lists; PostgreSQL names their items column1, column2, ... */

	Vec branches; /* Select: the sides of a union, whose first is `select` */

	/* For a subquery. */
	Vec windows; /* Output: further columns, each over the rows and the windows before it */
	const char *shared_name; /* it stands in the WITH clause; for a union, a recursive one */
	bool is_read;            /* by plan_prune */

	const char *join; /* the keywords */
	Source *left;
	Source *right;
	Scalar *on;
};

struct Select
{
	Vec columns;  /* Column */
	Source *from; /* NULL for a single row */
	Vec filters;  /* Scalar */

	bool is_grouped;
	Vec group_keys;    /* Scalar */
	Vec group_filters; /* Scalar */
	Vec distinct_keys; /* Scalar; keeps the first row of each */

	Vec order; /* SortKey */

	/* Scalars that number the rows of a literal table. They settle what `order` leaves open. */
	Vec ordinals;

	int64_t limit;
	bool is_fenced;   /* PostgreSQL must not inline its expressions */
	bool is_spread;   /* select_spread has nothing more to do */
	bool keeps_order; /* SQL must give the rows in order */

	bool is_serialized; /* KQL allows window functions on it */
	Scalar *row_number; /* see select_number_rows */

	/* Inside `partition`: groups, limits and windows apply to the rows of each value by themselves.
	 */
	Scalar *partition;

	const char *name; /* of the table, for `union withsource`; or NULL */

	Vec outputs; /* Output; set when the Select is complete */
};

Source *source_new(Compiler *compiler, SourceKind kind);
Scalar *source_column(Compiler *compiler, Source *source, const char *name, KqlType type);
Scalar *source_values_column(Compiler *compiler, Source *source, int index, KqlType type);
Column *column_new(Compiler *compiler, const char *name, Scalar *value);

Select *select_new(Compiler *compiler, Source *from);

static inline Scalar *
select_value(const Select *select, int column)
{
	return ((const Column *) select->columns.items[column])->value;
}

/* A Select that can go on in another way. */
Select *select_fork(Compiler *compiler, const Select *select);

/* Completes `inner`, and returns a Select of all its columns, in its order. */
Select *select_nest(Compiler *compiler, Select *inner);

/* Likewise, but `inner` is run once for all forks of the result. */
Select *select_share(Compiler *compiler, Select *inner);

/* All rows of the Selects, whose columns agree in number, type and SQL type. */
Select *select_union(Compiler *compiler, Vec branches);

/* A recursion: the rows of `start`, then those that `next` makes of the round before, and so on. */
Select *select_previous_round(Compiler *compiler, Select *start);
Select *select_recurse(Compiler *compiler, Select *start, const Source *previous, Select *next);

/* Nests, and keeps the outputs for these Scalars, which are calls that return sets. */
Select *select_nest_sets(Compiler *compiler, Select *inner, Vec sets);

/* Nests if needed, so that a filter or a sort can be added. */
Select *select_open(Compiler *compiler, Select *select);

/* Nests if needed, so that it can be grouped. */
Select *select_open_ungrouped(Compiler *compiler, Select *select);

/* Nests if inlining its columns any further could make the SQL grow exponentially. */
Select *select_bound_growth(Compiler *compiler, Select *select);

/* These need an open Select. */
void select_filter(Compiler *compiler, Select *select, Scalar *predicate);
void select_sort(Compiler *compiler, Select *select, Scalar *value, bool descending,
				 bool nulls_first);
void select_group(Compiler *compiler, Select *select);

/* Returns the key as it must be used from then on. */
Scalar *select_group_by(Compiler *compiler, Select *select, Scalar *key);

void select_limit(Select *select, int64_t limit);

/* Completes the Select with one unnamed output, or none if `value` is NULL. */
Scalar *select_as_scalar(Compiler *compiler, Select *select, Scalar *value);

/* Likewise, for a Select of at most one row, as that value in an outer expression. */
Scalar *select_as_value(Compiler *compiler, Select *select, Scalar *value);

/* Completes the Select as the query's result. */
void select_finish(Compiler *compiler, Select *select);

/* Adds the SortKeys that make SQL sort as KQL does by `key`. */
void sort_key_expand(Compiler *compiler, const SortKey *key, Vec *sql_keys);
const char *sort_key_direction(const SortKey *key);

/* The SortKeys of the ORDER BY clause; none unless something depends on the order. */
Vec select_sql_order(Compiler *compiler, const Select *select);

/* The ORDER BY that feeds an aggregate or a window the rows in order; empty if they have none. */
Scalar *select_order_clause(Compiler *compiler, const Select *select);

/* window.c */

/*
 * Nests if needed, so that the source gives just the Select's rows, in order, and `row_number`
 * counts them. That number replaces the order, which then has no ties.
 */
Select *select_number_rows(Compiler *compiler, Select *select);
bool select_is_numbered(const Select *select);

/* Computes a call with OVER in the source, which select_nest has just made. Returns its column. */
Scalar *select_add_window(Compiler *compiler, const Select *select, Scalar *call);

/* What follows OVER for a numbered Select: its rows in order, split where `segment` changes. */
Scalar *select_window(Compiler *compiler, const Select *select, Scalar *segment);

/* For rows that are about to be multiplied: removes ties, which select_refine_order settles. */
Select *select_settle_order(Compiler *compiler, Select *select);
void select_refine_order(Compiler *compiler, Select *select, Scalar *position);

/* Marks the outputs that the result needs. */
void plan_prune(Compiler *compiler, Select *result);

const char *plan_emit(Compiler *compiler, const Select *result);
const char *plan_emit_scalar(Compiler *compiler, const Scalar *scalar);
