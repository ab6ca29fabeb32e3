#include "postgres.h"

#include "utils/memutils.h"

#include "exec/expr/repeats.h"
#include "exec/hash/keys.h"

#define MOST_VALUES (8 * BATCH_ROWS)
#define MOST_BYTES (4 << 20)

/* Among the first rows even frequent values are new, so the first test asks for little. */
#define TRIAL_ROWS BATCH_ROWS
#define TRIAL_ROWS_PER_REPEAT 32

/* After a failed trial, this many times its rows pass before the next. */
#define PAUSE 64

struct Repeats
{
	const ExprScope *scope;
	KeyType key;
	MemoryContext memory; /* of the values and their flags */
	KeySet values;
	bool *nulls;       /* per value */
	uint64 generation; /* 0 before the first values */
	uint64 rows_seen;  /* in this generation */
	int64 rows_to_pass;

	/* What was handed out for a batch must last as long as it does. */
	const Scratch *last_scratch;
	uint64 last_reset;

	Entries results;
	uint64 results_input; /* a generation */
	uint64 epoch;
};

Repeats *
repeats_create(const VectorExpr *argument)
{
	if (!argument->type.by_value && argument->type.length != -1)
		return NULL;

	Repeats *repeats = palloc0(sizeof(Repeats));

	repeats->scope = argument->scope;
	repeats->key = (KeyType){argument->type, argument->type.by_value ? KEY_WORD : KEY_BYTES};
	repeats->rows_to_pass = TRIAL_ROWS;
	entries_init(&repeats->results);
	return repeats;
}

static void
start_generation(Repeats *repeats)
{
	if (repeats->memory == NULL)
		repeats->memory = AllocSetContextCreate(GetMemoryChunkContext(repeats), "logs_am repeats",
												ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(repeats->memory);

	MemoryContext caller = MemoryContextSwitchTo(repeats->memory);

	key_set_init(&repeats->values, &repeats->key);
	repeats->nulls = palloc0(MOST_VALUES);
	repeats->generation = new_generation();
	repeats->rows_seen = 0;
	MemoryContextSwitchTo(caller);
}

/* False when the values must not be numbered for this batch. */
static bool
make_room(Repeats *repeats, const Batch *batch)
{
	const KeySet *values = &repeats->values;
	uint64 known = repeats->rows_seen - values->count;
	bool is_full = values->count + batch->count > MOST_VALUES ||
				   values->arena.size + repeats->results.arena.size > MOST_BYTES;
	bool has_failed = is_full ? known < values->count
							  : repeats->rows_seen >= TRIAL_ROWS &&
									known * TRIAL_ROWS_PER_REPEAT < repeats->rows_seen;

	if (repeats->generation != 0 && (is_full || has_failed))
	{
		if (batch->scratch != repeats->last_scratch ||
			batch->scratch->resets == repeats->last_reset)
			return false;
		repeats->generation = 0;
		repeats->rows_to_pass = has_failed ? (int64) (PAUSE * repeats->rows_seen) : 0;
	}
	if (repeats->rows_to_pass > 0)
	{
		repeats->rows_to_pass -= batch->count;
		return false;
	}
	if (repeats->generation == 0)
		start_generation(repeats);
	return true;
}

static void
number_values(Repeats *repeats, Vector *argument, const Batch *batch)
{
	KeySet *values = &repeats->values;
	const uint32 *codes =
		key_set_ids(values, argument, batch->count, LOOKUP_OR_ADD, batch->scratch);

	if (values->null_id != NO_ID)
		repeats->nulls[values->null_id] = true;
	repeats->rows_seen += batch->count;
	*argument = (Vector){values->values, repeats->nulls, codes, MOST_VALUES, repeats->generation};
}

Entries *
repeats_find(Repeats *repeats, Vector *argument, const Batch *batch)
{
	if (argument->codes == NULL)
	{
		if (!make_room(repeats, batch))
			return NULL;
		number_values(repeats, argument, batch);
	}
	repeats->last_scratch = batch->scratch;
	repeats->last_reset = batch->scratch->resets;
	if (repeats->results_input != argument->generation || repeats->epoch != repeats->scope->epoch)
	{
		entries_restart(&repeats->results, argument->entry_count);
		repeats->results_input = argument->generation;
		repeats->epoch = repeats->scope->epoch;
	}
	return &repeats->results;
}
