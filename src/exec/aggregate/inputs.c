#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "exec/aggregate/function.h"
#include "exec/aggregate/inputs.h"
#include "runtime/aggregates/choose.h"
#include "runtime/aggregates/collect.h"
#include "runtime/aggregates/dcount.h"
#include "runtime/aggregates/percentile.h"
#include "runtime/aggregates/variance.h"
#include "runtime/recognize.h"

static const struct
{
	PGFunction transition;
	InputKind kind;
} known_aggregates[] = {
	{kql_dcount_add, INPUT_IS_A_SET},
	{kql_make_set_add, INPUT_IS_A_SET},
	{kql_take_any_add, INPUT_IS_A_SET},
	{int4and, INPUT_IS_A_SET},
	{int4or, INPUT_IS_A_SET},
	{int8and, INPUT_IS_A_SET},
	{int8or, INPUT_IS_A_SET},
	{text_smaller, INPUT_IS_A_SET},
	{text_larger, INPUT_IS_A_SET},
	{booland_statefunc, INPUT_IS_A_SET},
	{boolor_statefunc, INPUT_IS_A_SET},
	{kql_arg_min_add, INPUT_BY_LEAST_WORD},
	{kql_arg_max_add, INPUT_BY_GREATEST_WORD},
	{kql_percentile_add, INPUT_IS_A_MULTISET},
	{kql_percentile_add_weighted, INPUT_IS_A_MULTISET},
	{kql_moments_add, INPUT_IS_A_MULTISET},
	{int4xor, INPUT_IS_A_MULTISET},
	{int8xor, INPUT_IS_A_MULTISET},
	{numeric_avg_accum, INPUT_IS_A_MULTISET},
	{numeric_accum, INPUT_IS_A_MULTISET},
};

InputKind
input_kind_of(const Aggref *call)
{
	PGFunction transition = function_entry_point(aggregate_definition(call->aggfnoid).aggtransfn);
	InputKind kind = INPUT_IS_A_SEQUENCE;

	for (size_t i = 0; i < lengthof(known_aggregates); i++)
		if (known_aggregates[i].transition == transition)
			kind = known_aggregates[i].kind;
	if (input_chooses_row(kind) && !type_orders_as_word(linitial_oid(call->aggargtypes)))
		return INPUT_IS_A_SEQUENCE;
	return kind;
}
