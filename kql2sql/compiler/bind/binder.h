/*
 * binder.h - resolves names, gives each expression its type, and builds the plan.
 */
#pragma once

#include "compiler/plan/select.h"
#include "compiler/syntax/ast.h"

/* A name and what it stands for: one of `value`, `scalar` and `rows`. */
typedef struct Let
{
	const char *name;
	const struct Let *earlier;

	/* Bound anew at each use, among the lets of `home`. */
	const Node *value;
	const struct Let *home;

	Scalar *scalar;     /* an argument or a query parameter */
	int tabular_depth;  /* at which it was bound */
	const Select *rows; /* an argument, or the input of `as` */

	/* For the nameless let that starts its scope. Its `home` is the same let of the caller. */
	const struct StoredFunction *function;
} Let;

/* What the aggregates of one operator share. */
typedef struct Aggregation
{
	Vec taken_columns; /* Column: what `*` leaves out */
	Vec shared_calls;  /* for the builtins' own use */
} Aggregation;

/* What an expression can see. Small, and passed by value. */
typedef struct Scope
{
	Compiler *compiler;
	const Let *lets;
	const Select *row;        /* whose columns are in scope, or NULL */
	Aggregation *aggregation; /* set where aggregates may stand, and bare columns may not */
} Scope;

static inline Scope
scope_with_row(Scope scope, const Select *row)
{
	return (Scope){scope.compiler, scope.lets, row, NULL};
}

/* let.c */

Scope scope_with_let(Scope scope, Let let);
const Let *scope_find_let(Scope scope, const char *name);

/* The let that defines a function of this name, or the stored function, or NULL. */
const Let *scope_find_function(Scope scope, const char *name);

/* Adds the statements, which are NODE_LETs and NODE_QUERY_PARAMETERs. */
Scope bind_lets(Scope scope, Vec statements);

/* `use` is a NODE_NAME, or a NODE_CALL of a function. `piped` is a first argument, or NULL. */
bool let_is_tabular(Scope scope, const Let *let);
Scalar *let_bind_scalar(Scope scope, const Let *let, const Node *use);
Select *let_bind_tabular(Scope scope, const Let *let, const Node *use, const Select *piped);

/* stored.c */

typedef struct TableName
{
	const char *schema;
	const char *name; /* NULL if a node names no table */
} TableName;

const Let *scope_find_stored(Scope scope, const char *name);

/* As table_find, but a stored function looks in its own schema first, and follows renames. */
const KqlTable *scope_find_table(Scope scope, TableName wanted);

/* parameter.c */

/* The value that the host gives for a query parameter, or NULL. */
const Constant *parameter_value(Compiler *compiler, const Parameter *parameter);

/* tabular.c */

bool bind_is_tabular(Scope scope, const Node *node);
Select *bind_tabular(Scope scope, const Node *node);
Select *bind_stages(Scope scope, Vec stages, Select *input);
Select *bind_program(Compiler *compiler, Program program);

/* The rows that `bind` gives for the node, which SQL computes once however often it is bound. */
Select *bind_once(Scope scope, const Node *node, Select *(*bind)(Scope scope, const Node *node));

/* Adds a Select for the table, or for each that a pattern matches. A fuzzy one may be missing. */
void bind_tables(Scope scope, const Node *node, bool is_fuzzy, Vec *selects);

/* table.c */

/* Matches exactly, else as PostgreSQL folds the name. NULL if there is none. */
const KqlTable *table_find(Compiler *compiler, const char *schema, const char *name);
const KqlTable *table_find_exactly(Compiler *compiler, const char *schema, const char *name);
Select *table_scan(Compiler *compiler, const KqlTable *table);

/* columns.c */

const char *name_folded(Compiler *compiler, const char *name);
bool column_is_named(const Column *column, const char *name);

/* These return an index. An exact match wins over a folded one. */
int columns_find(Compiler *compiler, Vec columns, const char *name); /* or -1 */
int columns_require(Compiler *compiler, Vec columns, const char *name, Position position);

const Column *columns_get(Compiler *compiler, Vec columns, const char *name); /* or NULL */
_Noreturn void columns_fail_unknown(Compiler *compiler, Vec columns, const char *name,
									Position position);

/* Adds a column whose name must be new. */
void columns_add(Compiler *compiler, Vec *columns, const Column *column, Position position);

/* Adds a column under the first free name of name, name1, ...; without one, Column1, Column2, ...
 */
void columns_add_numbered(Compiler *compiler, Vec *columns, const Column *column);

/* Adds the column, or puts it in the place of its namesake. One without a name is numbered. */
void columns_put(Compiler *compiler, Vec *columns, const Column *column, Position position);

/* For `a.b`, the name of the column by which `scan` would provide it; else NULL. */
const char *name_of_step_member(Compiler *compiler, const Node *node);

/* The name that KQL derives from an expression, or NULL. */
const char *bind_default_name(Scope scope, const Node *node);

/* The Columns that an assignment makes, under their given or default names. */
Vec bind_assignment(Scope scope, const Assignment *assignment);

/* Binds the assignments, and adds their columns. */
void bind_assignments(Scope scope, Vec assignments, Vec *columns);

/* expression.c */

Scalar *bind_scalar(Scope scope, const Node *node);
Scalar *bind_predicate(Scope scope, const Node *node);
int64_t bind_row_count(Scope scope, const Node *node);

/* The text of a string that is known without running the query. */
const char *bind_known_string(Scope scope, const Node *node);

/* Fails for a dynamic value. `use` completes "a dynamic value cannot be ...". */
Scalar *bind_require_key(Scope scope, Scalar *value, Position position, const char *use);

/* For a value that the SQL will have more than once. Fails for one that is random. */
Scalar *bind_require_repeatable(Scope scope, Scalar *value, Position position);

/* As tolong() and its kin do. */
Scalar *bind_conversion(Scope scope, Scalar *value, KqlType type, Position position);

/* Replaces the Scalars by ones of a single type and SQL type. */
void bind_common_type(Scope scope, Vec values, Position position);

/* comparison.c */

/* Converts the two so that SQL's operators can compare them. */
void bind_comparable(Scope scope, Scalar **left, Scalar **right, Position position);

/* `relation` is one of == != < <= > >=. */
Scalar *bind_comparison(Scope scope, const char *relation, Scalar *left, Scalar *right,
						Position position);
Scalar *bind_between(Scope scope, const Node *node);

/* A hashable equality under which null matches null. */
Scalar *bind_key_match(Scope scope, Scalar *left, Scalar *right, Position position);

/* membership.c */

/* in, in~, has_any and has_all. */
Scalar *bind_membership(Scope scope, const Node *node);

/* `* has x` and its kin. */
Scalar *bind_any_column(Scope scope, const Node *node);
