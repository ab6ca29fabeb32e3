#include "core/sketch/distinct.h"

#include <math.h>

#define INDEX_BITS 16
#define REGISTER_COUNT ((size_t) 1 << INDEX_BITS)
#define MAX_RANK (64 - INDEX_BITS + 1)

void
distinct_init(DistinctCounter *counter)
{
	*counter = (DistinctCounter){.capacity = DISTINCT_INLINE_SLOTS, .slots = counter->inline_slots};
}

static void
free_slots(DistinctCounter *counter, const Allocator *allocator)
{
	if (counter->slots != counter->inline_slots)
		allocator_put(allocator, counter->slots);
	counter->slots = NULL;
	counter->capacity = 0;
}

void
distinct_free(DistinctCounter *counter, const Allocator *allocator)
{
	free_slots(counter, allocator);
	allocator_put(allocator, counter->registers);
}

static inline uint64_t *
find_slot(uint64_t *slots, uint32_t capacity, uint64_t hash)
{
	uint32_t at = hash & (capacity - 1);

	while (slots[at] != 0 && slots[at] != hash)
		at = (at + 1) & (capacity - 1);
	return &slots[at];
}

static inline bool
slots_can_hold(uint32_t capacity, size_t count)
{
	return count <= capacity / 4 * 3;
}

/* `count` is at most the exact limit. */
static void
reserve_slots(DistinctCounter *counter, size_t count, const Allocator *allocator)
{
	uint32_t capacity = counter->capacity;

	if (slots_can_hold(capacity, count))
		return;
	while (!slots_can_hold(capacity, count))
		capacity *= 2;

	uint64_t *slots = allocator_get(allocator, capacity * sizeof(uint64_t));

	memset(slots, 0, capacity * sizeof(uint64_t));
	for (uint32_t i = 0; i < counter->capacity; i++)
		if (counter->slots[i] != 0)
			*find_slot(slots, capacity, counter->slots[i]) = counter->slots[i];
	free_slots(counter, allocator);
	counter->slots = slots;
	counter->capacity = capacity;
}

static inline void
add_to_registers(uint8_t *registers, uint64_t hash)
{
	uint8_t *target = &registers[hash >> (64 - INDEX_BITS)];
	uint8_t rank = __builtin_clzll(hash << INDEX_BITS | REGISTER_COUNT >> 1) + 1;

	if (rank > *target)
		*target = rank;
}

static void
start_estimating(DistinctCounter *counter, const Allocator *allocator)
{
	counter->registers = memset(allocator_get(allocator, REGISTER_COUNT), 0, REGISTER_COUNT);
	for (uint32_t i = 0; i < counter->capacity; i++)
		if (counter->slots[i] != 0)
			add_to_registers(counter->registers, counter->slots[i]);
	free_slots(counter, allocator);
}

void
distinct_add(DistinctCounter *counter, uint64_t hash, const Allocator *allocator)
{
	hash += hash == 0;
	if (counter->registers != NULL)
	{
		add_to_registers(counter->registers, hash);
		return;
	}

	uint64_t *slot = find_slot(counter->slots, counter->capacity, hash);

	if (*slot != 0)
		return;
	*slot = hash; /* a quarter of the slots was still free */
	if (++counter->count > DISTINCT_EXACT_LIMIT)
		start_estimating(counter, allocator);
	else if (!slots_can_hold(counter->capacity, counter->count))
		reserve_slots(counter, counter->count, allocator);
}

static void
merge_registers(DistinctCounter *into, const uint8_t *restrict from, const Allocator *allocator)
{
	if (into->registers == NULL)
		start_estimating(into, allocator);

	uint8_t *restrict registers = into->registers;

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		registers[i] = registers[i] > from[i] ? registers[i] : from[i];
}

void
distinct_merge(DistinctCounter *into, const DistinctCounter *from, const Allocator *allocator)
{
	if (from->registers != NULL)
	{
		merge_registers(into, from->registers, allocator);
		return;
	}

	/* Hashes come in slot order, and would pile up in a smaller table. */
	if (into->registers == NULL)
		reserve_slots(into, from->count, allocator);
	for (uint32_t i = 0; i < from->capacity; i++)
		if (from->slots[i] != 0)
			distinct_add(into, from->slots[i], allocator);
}

/* The correction for empty registers in Otmar Ertl's improved estimator; `share` is below 1. */
static double
empty_register_weight(double share)
{
	double sum = share;

	for (int i = 0; share > 0; i++)
	{
		share *= share;
		sum += ldexp(share, i);
	}
	return sum;
}

int64_t
distinct_count(const DistinctCounter *counter)
{
	if (counter->registers == NULL)
		return counter->count;

	const double registers = REGISTER_COUNT;
	uint32_t with_rank[MAX_RANK + 1] = {0};
	double sum = 0;

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		with_rank[counter->registers[i]]++;
	for (int rank = MAX_RANK; rank > 0; rank--)
		sum = (sum + with_rank[rank]) / 2;
	sum += registers * empty_register_weight(with_rank[0] / registers);
	return llround(fmax(registers * registers / (2 * M_LN2 * sum), DISTINCT_EXACT_LIMIT + 1));
}

/* The format is a byte that is 1 before registers and 0 before hashes. */
void
distinct_write(const DistinctCounter *counter, ByteBuffer *out)
{
	*bytes_extend(out, 1) = counter->registers != NULL;
	if (counter->registers != NULL)
		bytes_append(out, counter->registers, REGISTER_COUNT);
	for (uint32_t i = 0; i < counter->capacity; i++)
		if (counter->slots[i] != 0)
			bytes_append(out, &counter->slots[i], sizeof(uint64_t));
}

void
distinct_read(DistinctCounter *counter, ByteSpan written, const Allocator *allocator)
{
	if (written.data[0] != 0)
	{
		merge_registers(counter, written.data + 1, allocator);
		return;
	}
	if (counter->registers == NULL)
		reserve_slots(counter, written.size / sizeof(uint64_t), allocator);
	for (size_t at = 1; at < written.size; at += sizeof(uint64_t))
	{
		uint64_t hash;

		memcpy(&hash, written.data + at, sizeof(hash));
		distinct_add(counter, hash, allocator);
	}
}

int64_t
distinct_count_written(ByteSpan written)
{
	return distinct_count(
		&(DistinctCounter){.count = written.size / sizeof(uint64_t),
						   .registers = written.data[0] ? (uint8_t *) written.data + 1 : NULL});
}

bool
distinct_is_readable(ByteSpan written)
{
	if (written.size > 0 && written.data[0] == 0)
		return written.size % sizeof(uint64_t) == 1 &&
			   written.size / sizeof(uint64_t) <= DISTINCT_EXACT_LIMIT;

	uint8_t highest = 0;

	for (size_t i = 1; i < written.size; i++)
		highest = written.data[i] > highest ? written.data[i] : highest;
	return written.size == 1 + REGISTER_COUNT && highest > 0 && highest <= MAX_RANK;
}
