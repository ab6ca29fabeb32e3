/*
 * state.h - what aggregates with an internal state share.
 *
 * They ask of their caller only AggCheckCallContext() and, in a transition function, fn_expr. A
 * state is NULL until it has something to keep. A combine function copies what it needs from its
 * second state, which a deserialize function makes in the current memory context.
 */
#pragma once

#include "pg/allocator.h"
#include "runtime/call.h"
#include "runtime/values/value_type.h"

static inline MemoryContext
aggregate_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "a part of a KQL aggregate was called outside an aggregate");
	return context;
}

static inline Allocator
aggregate_allocator(FunctionCallInfo fcinfo)
{
	return context_allocator(aggregate_context(fcinfo));
}

static inline void *
state_argument(FunctionCallInfo fcinfo, int position)
{
	return PG_ARGISNULL(position) ? NULL : PG_GETARG_POINTER(position);
}

static inline Datum
state_result(FunctionCallInfo fcinfo, const void *state)
{
	return state != NULL ? PointerGetDatum(state) : null_result(fcinfo);
}

/* Starts a bytea in the current memory context. */
static inline ByteBuffer
serialized_begin(void)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	ByteBuffer out;

	bytes_init(&out, &allocator);
	bytes_extend(&out, VARHDRSZ);
	return out;
}

static inline Datum
serialized_result(const ByteBuffer *out)
{
	SET_VARSIZE(out->data, out->size);
	return PointerGetDatum(out->data);
}

/* Takes `size` bytes off the front of a serialized state. */
static inline void
serialized_take(ByteSpan *in, void *target, size_t size)
{
	memcpy(target, in->data, size);
	*in = span_of(in->data + size, in->size - size);
}

/* For a state that comes from SQL, and so may be any bytes. */
static inline void
check_state(bool is_valid, const char *aggregate)
{
	if (!is_valid)
		ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("the value is not a state of %s", aggregate));
}

/* The types of a transition function's arguments after the state, kept in its fn_extra. */
static inline const ValueType *
input_types(FunctionCallInfo fcinfo)
{
	if (unlikely(fcinfo->flinfo->fn_extra == NULL))
	{
		ValueType *types =
			MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, PG_NARGS() * sizeof(ValueType));

		for (int i = 1; i < PG_NARGS(); i++)
			types[i - 1] = value_type_of_argument(fcinfo, i);
		fcinfo->flinfo->fn_extra = types;
	}
	return fcinfo->flinfo->fn_extra;
}
