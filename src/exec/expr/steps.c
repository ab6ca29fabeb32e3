#include "postgres.h"

#include "utils/datum.h"

#include "core/number/arithmetic.h"
#include "exec/expr/monotonic.h"
#include "exec/expr/steps.h"

#define MOST_STEPS (4 * BATCH_ROWS)

/* We go on while the rows that we serve outnumber the values that we try, with some credit. */
#define FIRST_CREDIT 1000

typedef struct Step
{
	KeyRange keys;
	uint32 code;
} Step;

typedef struct Steps
{
	RisingExpr rising;
	Entries results;
	uint64 epoch;
	Step *steps; /* ascending */
	uint32 count;
	KeyRange last_exact; /* a step of known ends, whose width the next likely has */
	int64 credit;
} Steps;

typedef struct Probe
{
	Steps *steps;
	NullableDatum value;
	bool wants_same;
	Scratch *scratch;
} Probe;

static bool
probe_key(int64 key, void *context)
{
	Probe *probe = context;
	ValueType type = probe->steps->rising.expr->type;
	NullableDatum value = rising_value_at(&probe->steps->rising, key, probe->scratch);

	probe->steps->credit--;
	return probe->wants_same == (!value.isnull && datumIsEqual(value.value, probe->value.value,
															   type.by_value, type.length));
}

static KeyRange
find_ends(Steps *steps, int64 key, NullableDatum value, Scratch *scratch)
{
	KeyRange span = rising_steady_span(&steps->rising, key);
	Probe probe = {steps, value, true, scratch};

	if (value.isnull || key < Max(span.min, steps->rising.domain.min) ||
		key > Min(span.max, steps->rising.domain.max))
		return (KeyRange){key, key};
	if (steps->last_exact.min <= steps->last_exact.max)
	{
		int64 width = steps->last_exact.max - steps->last_exact.min + 1;
		int64 start =
			steps->last_exact.min + floor_divide(key - steps->last_exact.min, width) * width;
		KeyRange guess = {Max(start, span.min), Min(start + width - 1, span.max)};

		if (probe_key(guess.min, &probe) && probe_key(guess.max, &probe))
			return guess;
	}
	steps->last_exact.min = first_key_where((KeyRange){span.min, key}, probe_key, &probe);
	probe.wants_same = false;
	steps->last_exact.max = first_key_where((KeyRange){key, span.max}, probe_key, &probe) - 1;
	return steps->last_exact;
}

static pg_noinline Step
step_at(Steps *steps, int64 key, Scratch *scratch)
{
	uint32 after = 0;

	for (uint32 end = steps->count; after < end;)
	{
		uint32 middle = (after + end) / 2;

		if (steps->steps[middle].keys.min <= key)
			after = middle + 1;
		else
			end = middle;
	}
	if (after > 0 && key <= steps->steps[after - 1].keys.max)
		return steps->steps[after - 1];

	NullableDatum value = rising_value_at(&steps->rising, key, scratch);
	Step step = {steps->credit-- > 0 ? find_ends(steps, key, value, scratch) : (KeyRange){key, key},
				 steps->count};

	if (after > 0)
		step.keys.min = Max(step.keys.min, steps->steps[after - 1].keys.max + 1);
	entries_fill_copy(&steps->results, step.code, value, steps->rising.expr->type);
	memmove(&steps->steps[after + 1], &steps->steps[after],
			sizeof(Step) * (steps->count++ - after));
	return steps->steps[after] = step;
}

static void
make_room(Steps *steps, uint32 more)
{
	uint64 epoch = steps->rising.expr->scope->epoch;

	if (steps->epoch == epoch && steps->count + more <= MOST_STEPS)
		return;
	entries_restart(&steps->results, MOST_STEPS);
	steps->steps = ARENA_ARRAY(&steps->results.arena, Step, MOST_STEPS);
	steps->count = 0;
	steps->last_exact = (KeyRange){1, 0};
	steps->epoch = epoch;
}

uint32
list_steps(VectorExpr *expr, KeyRange range, uint32 most, KeyRange *keys, NullableDatum *values,
		   Scratch *scratch)
{
	Steps *steps = expr->state;

	steps->credit += most;
	if (range.min < steps->rising.domain.min || range.max > steps->rising.domain.max)
		return 0;
	make_room(steps, most);
	for (uint32 count = 0; count < most && steps->credit > 0;)
	{
		Step step = step_at(steps, range.min, scratch);

		keys[count] = (KeyRange){range.min, step.keys.max};
		values[count++] =
			(NullableDatum){steps->results.values[step.code], steps->results.nulls[step.code]};
		if (step.keys.max >= range.max)
			return count;

		/* At this pace there would be too many. */
		if ((range.max - step.keys.max) / (most - count + 1) > step.keys.max - step.keys.min + 1 &&
			count > 1)
			return 0;
		range.min = step.keys.max + 1;
	}
	return 0;
}

static Vector
compute_steps(VectorExpr *expr, Batch *batch)
{
	Steps *steps = expr->state;
	const Vector *keys = batch_column(batch, expr->only_column);

	steps->credit += batch->count / 2;
	if (steps->credit <= 0 || batch->is_dictionary || keys->nulls != NULL)
		return expr_evaluate(steps->rising.expr, batch);
	make_room(steps, batch->count);

	uint32 *codes = ARENA_ARRAY(&batch->scratch->arena, uint32, batch->count);
	const int64 *words = (const int64 *) keys->values;
	Step step = {{1, 0}};

	for (uint32 row = 0, count = batch->count; row < count; row++)
	{
		if (unlikely(words[row] < step.keys.min || words[row] > step.keys.max))
			step = step_at(steps, words[row], batch->scratch);
		codes[row] = step.code;
	}
	return entries_vector(&steps->results, codes);
}

bool
has_steps(Expr *source)
{
	RisingExpr rising;

	return is_rising(source, &rising) && rising.has_steps;
}

VectorExpr *
with_steps(VectorExpr *expr)
{
	if (!has_steps(expr->source))
		return expr;

	Steps *steps = palloc0(sizeof(Steps));

	is_rising(expr->source, &steps->rising);
	steps->rising.expr = expr;
	steps->credit = FIRST_CREDIT;
	entries_init(&steps->results);
	return expr_derive(expr, expr->type.oid, compute_steps, steps);
}
