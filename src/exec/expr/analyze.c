/*
 * analyze.c - questions about expression trees.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "exec/expr/expr.h"

static bool
needs_tuple(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varattno <= 0;
	if (IsA(node, SubPlan) || IsA(node, AlternativeSubPlan) || IsA(node, CurrentOfExpr) ||
		IsA(node, GroupingFunc))
		return true;
	return expression_tree_walker(node, needs_tuple, NULL);
}

bool
expr_is_vectorizable(Node *expr)
{
	return !needs_tuple(expr, NULL) && !contain_volatile_functions(expr);
}

static bool
is_not_leakproof(Oid function, void *unused)
{
	return !get_func_leakproof(function);
}

/* Parts without columns do not count: whether they fail depends on no row. */
static bool
may_fail(Node *node, void *unused)
{
	if (node == NULL || !contain_var_clause(node))
		return false;

	switch (nodeTag(node))
	{
		case T_Var:
			return false;
		case T_List:
		case T_BoolExpr:
		case T_CoalesceExpr:
		case T_NullTest:
		case T_BooleanTest:
		case T_RelabelType:
			break;
		case T_FuncExpr:
		case T_OpExpr:
		case T_DistinctExpr:
		case T_ScalarArrayOpExpr:
			if (check_functions_in_node(node, is_not_leakproof, NULL))
				return true;
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, may_fail, NULL);
}

bool
expr_cannot_fail(Node *expr)
{
	return !may_fail(expr, NULL);
}

static bool
collect_columns(Node *node, Bitmapset **columns)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var) && ((Var *) node)->varattno > 0)
		*columns = bms_add_member(*columns, ((Var *) node)->varattno - 1);
	return expression_tree_walker(node, collect_columns, columns);
}

Bitmapset *
expr_columns(Node *expr)
{
	Bitmapset *columns = NULL;

	collect_columns(expr, &columns);
	return columns;
}

Expr *
expr_without_relabeling(Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return expr;
}

Var *
column_unless_null(Expr *expr)
{
	expr = expr_without_relabeling(expr);
	if (IsA(expr, CoalesceExpr))
	{
		List *choices = ((CoalesceExpr *) expr)->args;

		if (list_length(choices) != 2 || !IsA(lsecond(choices), Const))
			return NULL;
		expr = expr_without_relabeling(linitial(choices));
	}
	return IsA(expr, Var) ? (Var *) expr : NULL;
}

const char *
expr_text_literal(const Node *node)
{
	const Const *literal = (const Const *) node;

	if (!IsA(node, Const) || literal->constisnull || literal->consttype != TEXTOID)
		return NULL;
	return TextDatumGetCString(literal->constvalue);
}
