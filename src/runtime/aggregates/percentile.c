#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/float.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "core/sketch/quantile.h"
#include "runtime/aggregates/percentile.h"
#include "runtime/aggregates/state.h"

/* In one process. It leaves room for the sum over all of them. */
#define MAX_TOTAL_WEIGHT (INT64CONST(1) << 52)

/* What a state is asked for; it is followed by the percents. */
typedef struct Request
{
	ValueType type;
	int percent_count;
} Request;

typedef struct PercentileState
{
	QuantileSummary summary;
	int64 total_weight;
	Request request;
	double percents[FLEXIBLE_ARRAY_MEMBER];
} PercentileState;

static PercentileState *
create_state(MemoryContext context, Request request, const void *percents)
{
	size_t size = request.percent_count * sizeof(double);
	PercentileState *state = MemoryContextAllocZero(context, sizeof(PercentileState) + size);

	state->request = request;
	memcpy(state->percents, percents, size);
	return state;
}

static PercentileState *
state_for_percents(MemoryContext context, ValueType type, Datum wanted, bool is_array)
{
	Request request = {type, 1};
	double percent = DatumGetFloat8(wanted);
	const double *percents = &percent;

	if (is_array)
	{
		ArrayType *array = DatumGetArrayTypeP(wanted);

		if (array_contains_nulls(array))
			ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("percents must not be null"));
		request.percent_count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
		percents = (const double *) ARR_DATA_PTR(array);
	}
	for (int i = 0; i < request.percent_count; i++)
		if (!(percents[i] >= 0 && percents[i] <= 100))
			ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
					errmsg("percent %s is not between 0 and 100", float8out_internal(percents[i])));
	return create_state(context, request, percents);
}

static PercentileState *
state_for_first_row(FunctionCallInfo fcinfo, const ValueType *types)
{
	int last = PG_NARGS() - 1;

	return state_for_percents(aggregate_context(fcinfo), types[0], PG_GETARG_DATUM(last),
							  types[last - 1].oid == FLOAT8ARRAYOID);
}

SQL_FUNCTION(kql_percentile_add)
{
	PercentileState *state = state_argument(fcinfo, 0);

	if (PG_ARGISNULL(1) || PG_ARGISNULL(2))
		return state_result(fcinfo, state);
	if (state == NULL)
		state = state_for_first_row(fcinfo, input_types(fcinfo));

	Allocator allocator = aggregate_allocator(fcinfo);

	quantile_add(&state->summary, value_order_key(&state->request.type, PG_GETARG_DATUM(1)),
				 &allocator);
	PG_RETURN_POINTER(state);
}

void
percentile_repeat(Datum untyped_state, Datum value, uint32 times)
{
	PercentileState *state = (PercentileState *) DatumGetPointer(untyped_state);
	Allocator allocator = context_allocator(GetMemoryChunkContext(state));

	quantile_add_counted(&state->summary,
						 (KeyCount){value_order_key(&state->request.type, value), times},
						 &allocator);
}

SQL_FUNCTION(kql_percentile_add_weighted)
{
	PercentileState *state = state_argument(fcinfo, 0);
	int64 weight = PG_GETARG_INT64(2);

	if (PG_ARGISNULL(1) || PG_ARGISNULL(2) || PG_ARGISNULL(3) || weight <= 0)
		return state_result(fcinfo, state);
	if (state == NULL)
		state = state_for_first_row(fcinfo, input_types(fcinfo));
	if (weight > MAX_TOTAL_WEIGHT - state->total_weight)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("the weights of a percentile add up to more than 2^52"));

	Allocator allocator = aggregate_allocator(fcinfo);

	state->total_weight += weight;
	quantile_add_counted(
		&state->summary,
		(KeyCount){value_order_key(&state->request.type, PG_GETARG_DATUM(1)), weight}, &allocator);
	PG_RETURN_POINTER(state);
}

SQL_FUNCTION(kql_percentile_combine)
{
	PercentileState *state = state_argument(fcinfo, 0);
	const PercentileState *other = state_argument(fcinfo, 1);
	Allocator allocator = aggregate_allocator(fcinfo);

	if (other == NULL)
		return state_result(fcinfo, state);
	if (state == NULL)
		state = create_state(aggregate_context(fcinfo), other->request, other->percents);
	quantile_merge(&state->summary, &other->summary, &allocator);
	PG_RETURN_POINTER(state);
}

/* Reading a summary sorts it, and what that allocates must live as long as the state. */
static Allocator
allocator_of(PercentileState *state)
{
	return context_allocator(GetMemoryChunkContext(state));
}

SQL_FUNCTION(kql_percentile_serialize)
{
	PercentileState *state = state_argument(fcinfo, 0);
	Allocator allocator = allocator_of(state);
	ByteBuffer out = serialized_begin();

	bytes_append(&out, &state->request, sizeof(Request));
	bytes_append(&out, state->percents, state->request.percent_count * sizeof(double));
	quantile_write(&state->summary, &out, &allocator);
	return serialized_result(&out);
}

SQL_FUNCTION(kql_percentile_deserialize)
{
	ByteSpan in = varlena_span(PG_GETARG_DATUM(0));
	Request request;

	serialized_take(&in, &request, sizeof(Request));

	PercentileState *state = create_state(CurrentMemoryContext, request, in.data);
	Allocator allocator = allocator_of(state);
	size_t percents_size = request.percent_count * sizeof(double);

	quantile_read(&state->summary, span_of(in.data + percents_size, in.size - percents_size),
				  &allocator);
	PG_RETURN_POINTER(state);
}

static Datum
percentile_value(PercentileState *state, int position)
{
	Allocator allocator = allocator_of(state);
	int64 key = quantile_key(&state->summary, state->percents[position], &allocator);

	if (state->request.type.class == CLASS_FLOAT8)
		return Float8GetDatum(real_of_order_key(key));
	return state->request.type.class == CLASS_INT32 ? Int32GetDatum(key) : Int64GetDatum(key);
}

SQL_FUNCTION(kql_percentile_final)
{
	return percentile_value(state_argument(fcinfo, 0), 0);
}

static Datum
percentile_values(PercentileState *state)
{
	const ValueType *type = &state->request.type;
	int count = state->request.percent_count;
	Datum *values = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		values[i] = percentile_value(state, i);
	PG_RETURN_ARRAYTYPE_P(
		construct_array(values, count, type->oid, type->length, true,
						type->class == CLASS_INT32 ? TYPALIGN_INT : TYPALIGN_DOUBLE));
}

/* The state may come from a shard, where the type has another OID. */
SQL_FUNCTION(kql_percentiles_final)
{
	PercentileState *state = state_argument(fcinfo, 0);

	state->request.type.oid = get_element_type(get_func_rettype(fcinfo->flinfo->fn_oid));
	return percentile_values(state);
}

/* A stored state is the summary alone, since a type's OID differs between databases. */
SQL_FUNCTION(kql_percentile_export)
{
	PercentileState *state = state_argument(fcinfo, 0);
	Allocator allocator = allocator_of(state);
	ByteBuffer out = serialized_begin();

	quantile_write(&state->summary, &out, &allocator);
	return serialized_result(&out);
}

static void
import_summary(PercentileState *state, Datum stored)
{
	ByteSpan written = varlena_span(stored);
	Allocator allocator = allocator_of(state);
	QuantileSummary summary = {0};

	check_state(written.size > 0 && written.size % sizeof(KeyCount) == 0, "percentiles");
	quantile_read(&summary, written, &allocator);
	for (const KeyCount *at = summary.sorted; at < summary.sorted + summary.sorted_count; at++)
	{
		check_state(at->count > 0 && at->count <= MAX_TOTAL_WEIGHT - state->total_weight &&
						(at == summary.sorted || at[-1].key < at->key),
					"percentiles");
		state->total_weight += at->count;
	}

	/* Merging takes as long as the larger summary is. */
	if (summary.sorted_count >= state->summary.sorted_count / 8)
		quantile_merge(&state->summary, &summary, &allocator);
	else
		for (uint32 i = 0; i < summary.sorted_count; i++)
			quantile_add_counted(&state->summary, summary.sorted[i], &allocator);
	quantile_free(&summary, &allocator);
}

SQL_FUNCTION(kql_percentile_import)
{
	PercentileState *state = state_argument(fcinfo, 0);

	if (PG_ARGISNULL(1))
		return state_result(fcinfo, state);
	if (state == NULL)
		state = MemoryContextAllocZero(aggregate_context(fcinfo), sizeof(PercentileState));
	import_summary(state, PG_GETARG_DATUM(1));
	PG_RETURN_POINTER(state);
}

/* (state, percents, a null of the values' type) */
SQL_FUNCTION(kql_percentiles_of)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();

	PercentileState *state =
		state_for_percents(CurrentMemoryContext, input_types(fcinfo)[1], PG_GETARG_DATUM(1), true);

	import_summary(state, PG_GETARG_DATUM(0));
	return percentile_values(state);
}
