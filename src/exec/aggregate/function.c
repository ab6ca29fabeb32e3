#include "pg/compat.h"

#include "catalog/pg_aggregate.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "exec/aggregate/function.h"
#include "exec/aggregate/inputs.h"
#include "exec/hash/keys.h"
#include "pg/functions.h"

bool
aggregate_is_supported(const Aggref *call)
{
	if (call->aggkind != AGGKIND_NORMAL || call->aggorder != NIL)
		return rank_kernel_for(call) != NULL;
	if (call->aggdistinct == NIL)
		return kernel_for(call) != NULL || can_run_through_catalog(call);

	/* The server sorts distinct values, and only of kernels do we know that it does not matter. */
	return kernel_for(call) != NULL &&
		   key_equality_is_supported(linitial_node(SortGroupClause, call->aggdistinct)->eqop,
									 exprType((Node *) aggregate_argument(call)));
}

bool
aggregate_takes_weights(const Aggref *call)
{
	return kernel_for(call) != NULL || input_kind_of(call) <= INPUT_IS_A_MULTISET;
}

AggregateFunction *
aggregate_function_create(Aggref *call, MemoryContext memory)
{
	AggregateFunction *function = palloc0(sizeof(AggregateFunction));

	check_may_execute(call->aggfnoid, GetUserId());
	function->call = call;
	function->memory = memory;
	function->type = value_type_of(call->aggtype);
	function->methods = kernel_for(call);
	if (function->methods == NULL)
		run_through_catalog(function);
	return function;
}
