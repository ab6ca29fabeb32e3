#include "query/shards/portable.h"

#include "access/transam.h"
#include "catalog/dependency.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "query/shards/zone.h"
#include "runtime/recognize.h"

typedef struct Restating
{
	List **parameters;
	bool has_failed;
} Restating;

bool
object_is_portable(Oid catalog, Oid object)
{
	return object < FirstGenbkiObjectId ||
		   getExtensionOfObject(catalog, object) == get_extension_oid("logs_am", false);
}

static bool
type_is_portable(Oid type)
{
	Oid element = get_element_type(type);

	return get_typtype(type) != TYPTYPE_PSEUDO &&
		   object_is_portable(TypeRelationId, OidIsValid(element) ? element : type);
}

static bool
may_differ_on_shard(Oid function, void *unused)
{
	return !object_is_portable(ProcedureRelationId, function) ||
		   func_volatile(function) != PROVOLATILE_IMMUTABLE;
}

static Oid
output_function(Oid type)
{
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(type, &function, &is_varlena);
	return function;
}

static const char *
constant_text(const Node *node)
{
	const Const *constant = (const Const *) node;

	if (!IsA(node, Const) || constant->constisnull)
		return "";
	return OidOutputFunctionCall(output_function(constant->consttype), constant->constvalue);
}

/* These are not immutable, but with such arguments no setting affects them. */
static bool
ignores_session(const FuncExpr *call)
{
	if (call->funcid == F_EXTRACT_TEXT_TIMESTAMPTZ || call->funcid == F_DATE_PART_TEXT_TIMESTAMPTZ)
		return pg_strcasecmp(constant_text(linitial(call->args)), "epoch") == 0;
	if (call->funcid == F_TO_JSONB)
	{
		Oid element = get_element_type(exprType(linitial(call->args)));

		return OidIsValid(element) && !may_differ_on_shard(output_function(element), NULL);
	}
	return call->funcid == F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT ||
		   function_entry_point(call->funcid) == drandom;
}

/* Each arm of CASE x WHEN y is printed as its y, unless the planner has simplified the test. */
static bool
case_is_printable(const CaseExpr *choice)
{
	ListCell *cell;

	foreach (cell, choice->args)
	{
		OpExpr *test = (OpExpr *) lfirst_node(CaseWhen, cell)->expr;

		if (choice->arg != NULL &&
			!(IsA(test, OpExpr) && list_length(test->args) == 2 &&
			  IsA(strip_implicit_coercions(linitial(test->args)), CaseTestExpr)))
			return false;
	}
	return true;
}

static bool
result_is_portable(const Node *node)
{
	return type_is_portable(exprType(node)) &&
		   object_is_portable(CollationRelationId, exprCollation(node));
}

/* Whatever its operands are. */
static bool
node_is_portable(Node *node)
{
	if (IsA(node, FuncExpr) && ignores_session((FuncExpr *) node))
		return true;
	if (check_functions_in_node(node, may_differ_on_shard, NULL))
		return false;

	switch (nodeTag(node))
	{
		case T_Var:
			return ((Var *) node)->varattno > 0;
		case T_Const:
			/* How a shard reads a backslash would depend on its standard_conforming_strings. */
			return result_is_portable(node) && strchr(constant_text(node), '\\') == NULL;
		case T_ArrayExpr:
		case T_CoerceViaIO:
		case T_RelabelType:
			return result_is_portable(node);
		case T_DistinctExpr:
		case T_NullIfExpr:
		case T_OpExpr:
			return object_is_portable(OperatorRelationId, ((OpExpr *) node)->opno);
		case T_ScalarArrayOpExpr:
			return object_is_portable(OperatorRelationId, ((ScalarArrayOpExpr *) node)->opno);
		case T_CaseExpr:
			return case_is_printable((CaseExpr *) node);
		case T_Aggref:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CaseTestExpr:
		case T_CaseWhen:
		case T_CoalesceExpr:
		case T_FuncExpr:
		case T_List:
		case T_MinMaxExpr:
		case T_NullTest:
		case T_SubscriptingRef:
		case T_TargetEntry:
			return true;
		default:
			return false;
	}
}

static bool
depends_on_row(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	return IsA(node, Var) || IsA(node, PlaceHolderVar) || IsA(node, Aggref) ||
		   IsA(node, CaseTestExpr) || expression_tree_walker(node, depends_on_row, NULL);
}

static Node *
with_collation(Node *node, Oid collation)
{
	if (!OidIsValid(collation) || collation == exprCollation(node))
		return node;

	CollateExpr *collated = makeNode(CollateExpr);

	collated->arg = (Expr *) node;
	collated->collOid = collation;
	return (Node *) collated;
}

static Node *
cast_to(Node *node, Oid type)
{
	return (Node *) makeRelabelType((Expr *) node, type, -1, get_typcollation(type),
									COERCE_EXPLICIT_CAST);
}

/* The shard is not told the types of parameters, so each has a cast. */
static Node *
as_parameter(Node *value, Restating *restating)
{
	Param *parameter = makeNode(Param);

	if (depends_on_row(value, NULL) || contain_volatile_functions(value) ||
		contain_subplans(value) || !result_is_portable(value))
	{
		restating->has_failed = true;
		return value;
	}
	*restating->parameters = lappend(*restating->parameters, value);
	parameter->paramkind = PARAM_EXTERN;
	parameter->paramid = list_length(*restating->parameters);
	parameter->paramtype = exprType(value);
	parameter->paramtypmod = -1;
	return with_collation(cast_to((Node *) parameter, exprType(value)), exprCollation(value));
}

static Node *
restate(Node *node, void *restating)
{
	if (node == NULL)
		return NULL;
	if (!node_is_portable(node))
	{
		Node *named = IsA(node, FuncExpr) && depends_on_row(node, NULL)
						  ? with_zone_named((FuncExpr *) node)
						  : NULL;

		return named != NULL ? restate(named, restating) : as_parameter(node, restating);
	}

	Node *copy = expression_tree_mutator(node, restate, restating);

	if (IsA(copy, Var))
	{
		((Var *) copy)->varno = 1;
		((Var *) copy)->varnosyn = 0;
	}
	if (!IsA(copy, RelabelType))
		return copy;

	/* The planner has turned any COLLATE into this node, which prints without it. */
	RelabelType *relabel = (RelabelType *) copy;
	Node *value = (Node *) relabel->arg;

	if (exprType(value) != relabel->resulttype)
	{
		Oid collation = exprCollation(value);

		value = cast_to(value, relabel->resulttype);
		if (OidIsValid(collation) && OidIsValid(exprCollation(value)))
			exprSetCollation(value, collation);
	}
	return with_collation(value, relabel->resultcollid);
}

Node *
portable_form(Node *expression, List **parameters)
{
	Restating restating = {parameters};
	Node *form = restate(expression, &restating);

	return restating.has_failed ? NULL : form;
}

bool
is_portable(Node *expression)
{
	List *parameters = NIL;

	return portable_form(expression, &parameters) != NULL;
}
