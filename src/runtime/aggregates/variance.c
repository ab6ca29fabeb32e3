#include "postgres.h"

#include "core/number/moments.h"
#include "runtime/aggregates/state.h"
#include "runtime/aggregates/variance.h"

static Moments *
moments_to_update(FunctionCallInfo fcinfo)
{
	Moments *moments = state_argument(fcinfo, 0);

	return moments != NULL ? moments
						   : MemoryContextAllocZero(aggregate_context(fcinfo), sizeof(Moments));
}

SQL_FUNCTION(kql_moments_add)
{
	Moments *moments = moments_to_update(fcinfo);
	int last = PG_NARGS() - 1;

	if (!PG_ARGISNULL(1) && !PG_ARGISNULL(last))
		moments_add(moments, PG_GETARG_FLOAT8(1), PG_GETARG_FLOAT8(last));
	PG_RETURN_POINTER(moments);
}

SQL_FUNCTION(kql_moments_combine)
{
	Moments *moments = moments_to_update(fcinfo);

	if (!PG_ARGISNULL(1))
		moments_merge(moments, state_argument(fcinfo, 1));
	PG_RETURN_POINTER(moments);
}

SQL_FUNCTION(kql_moments_serialize)
{
	return varlena_result(span_of(PG_GETARG_POINTER(0), sizeof(Moments)));
}

SQL_FUNCTION(kql_moments_deserialize)
{
	ByteSpan in = varlena_span(PG_GETARG_DATUM(0));
	Moments *moments = palloc(sizeof(Moments));

	serialized_take(&in, moments, sizeof(Moments));
	PG_RETURN_POINTER(moments);
}

static Moments
stored_moments(FunctionCallInfo fcinfo, int position)
{
	Moments moments = {0};

	if (!PG_ARGISNULL(position))
	{
		ByteSpan in = varlena_span(PG_GETARG_DATUM(position));

		check_state(in.size == sizeof(Moments), "a variance");
		serialized_take(&in, &moments, sizeof(Moments));
	}
	return moments;
}

SQL_FUNCTION(kql_moments_import)
{
	Moments *moments = moments_to_update(fcinfo);
	Moments stored = stored_moments(fcinfo, 1);

	moments_merge(moments, &stored);
	PG_RETURN_POINTER(moments);
}

static Moments
running_moments(FunctionCallInfo fcinfo, int position)
{
	return PG_ARGISNULL(position) ? (Moments){0} : *(Moments *) PG_GETARG_POINTER(position);
}

static Datum
spread(FunctionCallInfo fcinfo, Moments (*read)(FunctionCallInfo, int), bool of_sample,
	   bool is_root)
{
	Moments moments = read(fcinfo, 0);
	double covariance = moments_covariance(&moments, of_sample);

	PG_RETURN_FLOAT8(is_root ? sqrt(covariance) : covariance);
}

DEFINE_VARIANT(kql_variance_final, spread, running_moments, true, false)
DEFINE_VARIANT(kql_variancep_final, spread, running_moments, false, false)
DEFINE_VARIANT(kql_stdev_final, spread, running_moments, true, true)
DEFINE_VARIANT(kql_stdevp_final, spread, running_moments, false, true)
DEFINE_VARIANT(kql_variance_of, spread, stored_moments, true, false)
DEFINE_VARIANT(kql_variancep_of, spread, stored_moments, false, false)
DEFINE_VARIANT(kql_stdev_of, spread, stored_moments, true, true)
DEFINE_VARIANT(kql_stdevp_of, spread, stored_moments, false, true)
