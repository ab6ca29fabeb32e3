#include "pg/compat.h"

#include "access/htup_details.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "funcapi.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_func.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/functions.h"

bool
function_use_of(Expr *expr, FunctionUse *use)
{
	if (IsA(expr, FuncExpr))
	{
		FuncExpr *call = (FuncExpr *) expr;

		*use = (FunctionUse){call->funcid, InvalidOid, call->inputcollid, call->args};
		return true;
	}
	if (IsA(expr, OpExpr))
	{
		OpExpr *call = (OpExpr *) expr;

		set_opfuncid(call);
		*use = (FunctionUse){call->opfuncid, call->opno, call->inputcollid, call->args};
		return true;
	}
	return false;
}

void
check_may_execute(Oid function, Oid role)
{
	AclResult result = function_aclcheck(function, role, ACL_EXECUTE);

	if (result != ACLCHECK_OK)
		aclcheck_error(result,
					   get_func_prokind(function) == PROKIND_AGGREGATE ? OBJECT_AGGREGATE
																	   : OBJECT_FUNCTION,
					   get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

FunctionCallInfo
function_call_create(Oid function, Expr *expr, int argument_count, Oid collation, Node *context)
{
	FmgrInfo *info = palloc(sizeof(FmgrInfo));
	FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(argument_count));

	fmgr_info(function, info);
	fmgr_info_set_expr((Node *) expr, info);
	InitFunctionCallInfoData(*call, info, argument_count, collation, context, NULL);
	return call;
}

char *
cstring_argument(FunctionCallInfo fcinfo, int position)
{
	return PG_ARGISNULL(position) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(position));
}

Datum
row_result(FunctionCallInfo fcinfo, Datum *values, int count)
{
	TupleDesc descriptor;

	if (get_call_result_type(fcinfo, NULL, &descriptor) != TYPEFUNC_COMPOSITE ||
		descriptor->natts != count)
		elog(ERROR, "logs_am.%s is not declared as its library expects",
			 get_func_name(fcinfo->flinfo->fn_oid));
	return HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(descriptor), values, palloc0(count * sizeof(bool))));
}

Oid
extension_function(const char *name)
{
	ObjectWithArgs *wanted = makeNode(ObjectWithArgs);

	wanted->objname = list_make2(makeString("logs_am"), makeString(pstrdup(name)));
	wanted->args_unspecified = true;
	return LookupFuncWithArgs(OBJECT_FUNCTION, wanted, false);
}
