/*
 * expr.h - expressions over batches.
 *
 * An expression over one dictionary column runs once per entry that a row uses, and its results
 * are kept for as long as the dictionary stays the same. No part of an expression ever sees a row
 * that the server's own evaluator would have kept from it.
 */
#pragma once

#include "nodes/execnodes.h"

#include "exec/vector/entries.h"

typedef struct ExprScope ExprScope;
typedef struct PathColumns PathColumns;

/* What the expressions over one kind of batch share. Var n is column n - 1 of the batch. */
struct ExprScope
{
	TupleDesc descriptor;
	ExprContext *context;
	TupleTableSlot *slot; /* for the server's evaluator; made when first needed */
	uint64 epoch;         /* rises when parameters may have changed */
	List *row_by_row;     /* the expressions that have run once per row, for EXPLAIN */
	List *parse_matches;  /* for parse_columns.c */

	PathColumns *paths; /* of a scan, whose descriptor has them too; else NULL */

	/* Optional: the number of a further column of the batch that has this expression, or -1. */
	int (*derive)(ExprScope *scope, Expr *source);
	void *derive_context;
};

typedef struct VectorExpr VectorExpr;

struct VectorExpr
{
	Vector (*compute)(VectorExpr *expr, Batch *batch);
	Expr *source;
	ExprScope *scope;
	ValueType type;
	Bitmapset *columns;
	int only_column; /* -1 unless it reads exactly one */
	bool has_kernel;
	bool only_replaces_nulls; /* of its column, which it otherwise gives as it is */

	int argument_count;
	VectorExpr **arguments;
	void *state;

	/* Results per entry, or the one result of an expression without columns. */
	Entries memo;
	uint64 memo_input;
	uint64 memo_epoch;
};

/* `estate` is NULL while planning. */
ExprScope *expr_scope_create(TupleDesc descriptor, EState *estate);

/* False for volatile functions, subplans, system columns and whole rows. */
bool expr_is_vectorizable(Node *expr);

/* True when no value can make the expression fail or reveal itself. */
bool expr_cannot_fail(Node *expr);

/* The columns that an expression reads; system columns and whole rows are not among them. */
Bitmapset *expr_columns(Node *expr);

Expr *expr_without_relabeling(Expr *expr);

/* The column, if `expr` is one, perhaps relabeled or inside a COALESCE; else NULL. */
Var *column_unless_null(Expr *expr);

/* NULL unless it is a constant of type text that is not null. */
const char *expr_text_literal(const Node *node);

VectorExpr *expr_compile(Expr *source, ExprScope *scope);
VectorExpr **expr_compile_list(List *sources, ExprScope *scope);

/* An expression of one's own over the result of another, with the same memory of entries. */
VectorExpr *expr_derive(VectorExpr *argument, Oid type, Vector (*compute)(VectorExpr *, Batch *),
						void *state);

/* The result lasts as long as the batch. */
Vector expr_evaluate(VectorExpr *expr, Batch *batch);

/* For an expression without columns. The result lasts until the scope's epoch changes. */
NullableDatum expr_constant(VectorExpr *expr, Scratch *scratch);

/* For an expression over one column. */
NullableDatum expr_on_value(VectorExpr *expr, NullableDatum value, Scratch *scratch);

/* A batch whose columns are the results of `exprs` on `input`, and which narrows with it. */
Batch *expr_project(VectorExpr **exprs, int count, Batch *input);
