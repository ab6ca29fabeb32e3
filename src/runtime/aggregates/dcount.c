#include "postgres.h"

#include "core/sketch/distinct.h"
#include "runtime/aggregates/dcount.h"
#include "runtime/aggregates/state.h"
#include "runtime/values/dynamic.h"

static DistinctCounter *
counter_or_new(DistinctCounter *counter, const Allocator *allocator)
{
	if (counter == NULL)
	{
		counter = allocator_get(allocator, sizeof(DistinctCounter));
		distinct_init(counter);
	}
	return counter;
}

SQL_FUNCTION(kql_dcount_add)
{
	DistinctCounter *counter = state_argument(fcinfo, 0);
	const ValueType *type = input_types(fcinfo);
	Datum value = PG_GETARG_DATUM(1);

	if (PG_ARGISNULL(1) || (type->class == CLASS_DYNAMIC && dynamic_is_null(value)))
		return state_result(fcinfo, counter);

	Allocator allocator = aggregate_allocator(fcinfo);

	counter = counter_or_new(counter, &allocator);
	distinct_add(counter, value_hash(type, value), &allocator);
	PG_RETURN_POINTER(counter);
}

SQL_FUNCTION(kql_dcount_combine)
{
	DistinctCounter *counter = state_argument(fcinfo, 0);
	const DistinctCounter *other = state_argument(fcinfo, 1);
	Allocator allocator = aggregate_allocator(fcinfo);

	if (other != NULL)
	{
		counter = counter_or_new(counter, &allocator);
		distinct_merge(counter, other, &allocator);
	}
	return state_result(fcinfo, counter);
}

SQL_FUNCTION(kql_dcount_serialize)
{
	ByteBuffer out = serialized_begin();

	distinct_write(state_argument(fcinfo, 0), &out);
	return serialized_result(&out);
}

SQL_FUNCTION(kql_dcount_deserialize)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	DistinctCounter *counter = counter_or_new(NULL, &allocator);

	distinct_read(counter, varlena_span(PG_GETARG_DATUM(0)), &allocator);
	PG_RETURN_POINTER(counter);
}

SQL_FUNCTION(kql_dcount_final)
{
	const DistinctCounter *counter = state_argument(fcinfo, 0);

	PG_RETURN_INT64(counter != NULL ? distinct_count(counter) : 0);
}

static ByteSpan
stored_counter(Datum state)
{
	ByteSpan written = varlena_span(state);

	check_state(distinct_is_readable(written), "dcount");
	return written;
}

SQL_FUNCTION(kql_dcount_import)
{
	DistinctCounter *counter = state_argument(fcinfo, 0);
	Allocator allocator = aggregate_allocator(fcinfo);

	if (!PG_ARGISNULL(1))
	{
		counter = counter_or_new(counter, &allocator);
		distinct_read(counter, stored_counter(PG_GETARG_DATUM(1)), &allocator);
	}
	return state_result(fcinfo, counter);
}

SQL_FUNCTION(kql_dcount_of)
{
	PG_RETURN_INT64(PG_ARGISNULL(0) ? 0
									: distinct_count_written(stored_counter(PG_GETARG_DATUM(0))));
}
