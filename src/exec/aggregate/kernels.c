/*
 * kernels.c - count, sum, avg, min and max, a batch at a time.
 */
#include "pg/compat.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/fmgroids.h"
#include "utils/numeric.h"

#include "core/number/arithmetic.h"
#include "exec/aggregate/function.h"
#include "runtime/aggregates/numbers.h"
#include "runtime/functions/arithmetic.h"
#include "runtime/recognize.h"

typedef struct WordSum
{
	int128 sum;
	int64 count;
} WordSum;

typedef struct RealSum
{
	double sum;
	int64 count;
	bool has_infinity; /* among its inputs; without, an infinite sum has overflowed */
} RealSum;

typedef struct Extreme
{
	Datum value;
	bool is_set;
} Extreme;

typedef union AnyState
{
	int64 count;
	WordSum word_sum;
	RealSum real_sum;
	Extreme extreme;
} AnyState;

typedef void (*AddValue)(void *state, Datum value, uint32 weight);

/* Inlined into each kernel, with its own `add`. */
static pg_attribute_always_inline void
add_values(void *states, size_t state_size, const uint32 *groups, const Vector *argument,
		   const Batch *batch, AddValue add)
{
	const Vector vector = *argument;
	const uint32 *weights = batch->weights;
	const uint32 count = batch->count;

	if (vector.codes == NULL && vector.nulls == NULL && weights == NULL && groups == zero_codes)
	{
		AnyState local;

		memcpy(&local, states, state_size);
		for (uint32 row = 0; row < count; row++)
			add(&local, vector.values[row], 1);
		memcpy(states, &local, state_size);
		return;
	}
	if (vector.codes == NULL && vector.nulls == NULL && weights == NULL)
	{
		for (uint32 row = 0; row < count; row++)
			add((uint8 *) states + state_size * groups[row], vector.values[row], 1);
		return;
	}
	for (uint32 row = 0; row < count; row++)
	{
		NullableDatum value = vector_get(&vector, row);

		if (!value.isnull)
			add((uint8 *) states + state_size * groups[row], value.value,
				weights != NULL ? weights[row] : 1);
	}
}

#define DEFINE_UPDATE(name, State, add)                                                            \
	static void name(AggregateFunction *function, void *states, const uint32 *groups,              \
					 const Vector *arguments, const Batch *batch)                                  \
	{                                                                                              \
		add_values(states, sizeof(State), groups, arguments, batch, add);                          \
	}

static void
read_exported(void *state, size_t size, NullableDatum exported)
{
	memcpy(state, VARDATA(DatumGetPointer(exported.value)), size);
}

static NullableDatum
present(Datum value)
{
	return (NullableDatum){value, false};
}

static const NullableDatum absent = {0, true};

/* count */

static void
update_count_rows(AggregateFunction *function, void *states, const uint32 *groups,
				  const Vector *arguments, const Batch *batch)
{
	int64 *counts = states;
	const uint32 *weights = batch->weights;

	if (groups == zero_codes)
		counts[0] += (int64) batch_weight(batch);
	else
		for (uint32 row = 0, count = batch->count; row < count; row++)
			counts[groups[row]] += weights != NULL ? weights[row] : 1;
}

static inline void
add_to_count(void *state, Datum value, uint32 weight)
{
	*(int64 *) state += weight;
}

DEFINE_UPDATE(update_count, int64, add_to_count)

static void
merge_count(AggregateFunction *function, void *state, NullableDatum exported)
{
	int64 other;

	read_exported(&other, sizeof(other), exported);
	*(int64 *) state += other;
}

/* sum and avg of words */

static inline void
add_to_word_sum(void *state, Datum value, uint32 weight)
{
	((WordSum *) state)->sum += (int128) (int64) value * weight;
	((WordSum *) state)->count += weight;
}

DEFINE_UPDATE(update_word_sum, WordSum, add_to_word_sum)

static void
merge_word_sum(AggregateFunction *function, void *state, NullableDatum exported)
{
	WordSum other;

	read_exported(&other, sizeof(other), exported);
	((WordSum *) state)->sum += other.sum;
	((WordSum *) state)->count += other.count;
}

static Datum
numeric_from_wide(int128 value)
{
	const int64 base = INT64CONST(1000000000000000000);

	if (value == (int64) value)
		return NumericGetDatum(int64_to_numeric((int64) value));
	return DirectFunctionCall2(
		numeric_add, numeric_from_wide(value % base),
		DirectFunctionCall2(numeric_mul, numeric_from_wide(value / base), numeric_from_wide(base)));
}

static NullableDatum
finish_word_sum(AggregateFunction *function, void *state)
{
	const WordSum *total = state;

	if (total->count == 0)
		return absent;
	return present(function->type.oid == NUMERICOID ? numeric_from_wide(total->sum)
													: Int64GetDatum((int64) total->sum));
}

static NullableDatum
finish_word_average(AggregateFunction *function, void *state)
{
	const WordSum *total = state;

	if (total->count == 0)
		return absent;
	return present(DirectFunctionCall2(numeric_div, numeric_from_wide(total->sum),
									   numeric_from_wide(total->count)));
}

/* sum and avg of reals */

static inline void
add_real_sum(RealSum *total, RealSum more)
{
	/* Adding a first -0 to 0 would lose its sign. */
	total->sum = total->count == 0 ? more.sum : total->sum + more.sum;
	total->count += more.count;
	total->has_infinity |= more.has_infinity;
}

static inline void
add_to_real_sum(void *state, Datum value, uint32 weight)
{
	double real = DatumGetFloat8(value);

	add_real_sum(state, (RealSum){real * weight, weight, !isfinite(real)});
}

DEFINE_UPDATE(update_real_sum, RealSum, add_to_real_sum)

static void
merge_real_sum(AggregateFunction *function, void *state, NullableDatum exported)
{
	RealSum other;

	read_exported(&other, sizeof(other), exported);
	if (other.count > 0)
		add_real_sum(state, other);
}

static NullableDatum
checked_quotient(const RealSum *total, double divisor)
{
	if (!isfinite(total->sum) && !total->has_infinity)
		float_overflow_error();
	return total->count > 0 ? present(Float8GetDatum(total->sum / divisor)) : absent;
}

static NullableDatum
finish_real_sum(AggregateFunction *function, void *state)
{
	return checked_quotient(state, 1);
}

static NullableDatum
finish_real_average(AggregateFunction *function, void *state)
{
	RealSum total = *(RealSum *) state;

	/* Unlike its sum, the server's average starts from 0, and so is never -0. */
	total.sum += 0.0;
	return checked_quotient(&total, (double) total.count);
}

/* KQL's sum and avg, which wrap, and are never NULL for numbers */

static NullableDatum
finish_wrapping_sum(AggregateFunction *function, void *state)
{
	return present(Int64GetDatum((int64) ((WordSum *) state)->sum));
}

static NullableDatum
finish_unchecked_sum(AggregateFunction *function, void *state)
{
	return present(Float8GetDatum(0 + ((RealSum *) state)->sum));
}

static NullableDatum
finish_wrapping_average(AggregateFunction *function, void *state)
{
	const WordSum *total = state;

	return present(Float8GetDatum(
		total->count > 0 ? (double) (int64) total->sum / (double) total->count : NAN));
}

static NullableDatum
finish_unchecked_average(AggregateFunction *function, void *state)
{
	const RealSum *total = state;

	return present(
		Float8GetDatum(total->count > 0 ? (0 + total->sum) / (double) total->count : NAN));
}

static NullableDatum
finish_ticks_average(AggregateFunction *function, void *state)
{
	const WordSum *total = state;

	return total->count > 0 ? present(Int64GetDatum((int64) (total->sum / total->count))) : absent;
}

/* min and max */

static NullableDatum
finish_extreme(AggregateFunction *function, void *state)
{
	return ((Extreme *) state)->is_set ? present(((Extreme *) state)->value) : absent;
}

static void
merge_extreme(AggregateFunction *function, void *state, NullableDatum exported)
{
	Extreme other;

	read_exported(&other, sizeof(other), exported);
	function->methods->update(function, state, zero_codes, &(Vector){.values = &other.value},
							  &(Batch){.count = other.is_set});
}

/* `wins` says whether `offered` replaces `held`. */
#define DEFINE_EXTREME(name, wins)                                                                 \
	static inline void add_to_##name(void *state, Datum value, uint32 weight)                      \
	{                                                                                              \
		Extreme *extreme = state;                                                                  \
		int64 held = (int64) extreme->value;                                                       \
		int64 offered = (int64) value;                                                             \
                                                                                                   \
		if (!extreme->is_set || (wins))                                                            \
			*extreme = (Extreme){value, true};                                                     \
	}                                                                                              \
	DEFINE_UPDATE(update_##name, Extreme, add_to_##name)                                           \
	static const AggregateMethods name = {sizeof(Extreme), update_##name, finish_extreme, NULL,    \
										  merge_extreme}

DEFINE_EXTREME(word_min, offered < held);
DEFINE_EXTREME(word_max, offered > held);

/* Nearly every real loses outright, which is quicker to see than how NaN and the zeros rank. */
#define IS_NOT_BELOW(a, b) unlikely(!(DatumGetFloat8(a) < DatumGetFloat8(b)))

DEFINE_EXTREME(real_least,
			   IS_NOT_BELOW(held, offered) && real_order_key(offered) <= real_order_key(held));
DEFINE_EXTREME(real_greatest,
			   IS_NOT_BELOW(offered, held) && real_order_key(offered) >= real_order_key(held));
DEFINE_EXTREME(real_min_or_nan, IS_NOT_BELOW(held, offered) &&
									Float8GetDatum(real_min(DatumGetFloat8(held),
															DatumGetFloat8(offered))) == value);

static const AggregateMethods count_rows = {sizeof(int64), update_count_rows, NULL, NULL,
											merge_count};
static const AggregateMethods count_values = {sizeof(int64), update_count, NULL, NULL, merge_count};

#define WORD_SUM(finish)                                                                           \
	(&(const AggregateMethods){sizeof(WordSum), update_word_sum, finish, NULL, merge_word_sum})
#define REAL_SUM(finish)                                                                           \
	(&(const AggregateMethods){sizeof(RealSum), update_real_sum, finish, NULL, merge_real_sum})

static const struct
{
	Oid aggregate;
	const AggregateMethods *methods;
} kernels_by_oid[] = {
	{F_COUNT_, &count_rows},
	{F_COUNT_ANY, &count_values},
	{F_SUM_INT2, WORD_SUM(finish_word_sum)},
	{F_SUM_INT4, WORD_SUM(finish_word_sum)},
	{F_SUM_INT8, WORD_SUM(finish_word_sum)},
	{F_AVG_INT2, WORD_SUM(finish_word_average)},
	{F_AVG_INT4, WORD_SUM(finish_word_average)},
	{F_AVG_INT8, WORD_SUM(finish_word_average)},
	{F_SUM_FLOAT8, REAL_SUM(finish_real_sum)},
	{F_AVG_FLOAT8, REAL_SUM(finish_real_average)},
};

/* The others have no fixed OID, and are known by the entry points of their functions. */
static const struct
{
	PGFunction transition;
	PGFunction final;
	const AggregateMethods *methods;
} kernels[] = {
	{int2smaller, NULL, &word_min},
	{int4smaller, NULL, &word_min},
	{int8smaller, NULL, &word_min},
	{date_smaller, NULL, &word_min},
	{time_smaller, NULL, &word_min},
	{timestamp_smaller, NULL, &word_min},
	{int2larger, NULL, &word_max},
	{int4larger, NULL, &word_max},
	{int8larger, NULL, &word_max},
	{date_larger, NULL, &word_max},
	{time_larger, NULL, &word_max},
	{timestamp_larger, NULL, &word_max},
	{float8smaller, NULL, &real_least},
	{float8larger, NULL, &real_greatest},
	{kql_min_real, NULL, &real_min_or_nan},
	{kql_max_real, NULL, &real_greatest},
	{kql_add_long, NULL, WORD_SUM(finish_wrapping_sum)},
	{kql_add_real, NULL, REAL_SUM(finish_unchecked_sum)},
	{kql_avg_add_long, kql_avg_final_number, WORD_SUM(finish_wrapping_average)},
	{kql_avg_add_long, kql_avg_final_ticks, WORD_SUM(finish_ticks_average)},
	{kql_avg_add_real, kql_avg_final_number, REAL_SUM(finish_unchecked_average)},
};

/* A user's aggregate may have the same functions, and start from another value. */
static bool
starts_as_usual(const Aggref *call, PGFunction transition)
{
	NullableDatum initial = aggregate_initial_state(call);

	if (transition == kql_add_long || transition == kql_add_real)
		return !initial.isnull && initial.value == 0;
	return initial.isnull;
}

const AggregateMethods *
kernel_for(const Aggref *call)
{
	if (call->aggkind != AGGKIND_NORMAL)
		return rank_kernel_for(call);
	for (size_t i = 0; i < lengthof(kernels_by_oid); i++)
		if (kernels_by_oid[i].aggregate == call->aggfnoid)
			return kernels_by_oid[i].methods;

	FormData_pg_aggregate definition = aggregate_definition(call->aggfnoid);
	PGFunction transition = function_entry_point(definition.aggtransfn);
	PGFunction final =
		OidIsValid(definition.aggfinalfn) ? function_entry_point(definition.aggfinalfn) : NULL;

	for (size_t i = 0; i < lengthof(kernels); i++)
		if (kernels[i].transition == transition && kernels[i].final == final)
			return starts_as_usual(call, transition) ? kernels[i].methods : NULL;
	return NULL;
}
