#include "postgres.h"

#include "catalog/pg_type.h"
#include "port/pg_bitutils.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "core/base/hash.h"
#include "exec/hash/keys.h"

#define FIRST_CAPACITY 64
#define UNKNOWN_ID (NO_ID - 1)

static bool
compares_words(Oid equality)
{
	Oid left;
	Oid right;

	op_input_types(equality, &left, &right);
	if (!type_orders_as_word(left) ||
		(left != right && !(type_is_integer(left) && type_is_integer(right))))
		return false;
	return op_in_opfamily(equality, lookup_type_cache(left, TYPECACHE_BTREE_OPFAMILY)->btree_opf);
}

bool
key_equality_is_supported(Oid equality, Oid type)
{
	Oid left;
	Oid right;

	op_input_types(equality, &left, &right);
	return op_hashjoinable(equality, type) && op_strict(equality) &&
		   (left == right || compares_words(equality));
}

void
key_type_init(KeyType *key, Oid equality, Oid type, Oid collation)
{
	Oid function = get_opcode(equality);
	RegProcedure hash;
	RegProcedure same_hash;

	key->type = value_type_of(type);
	key->collation = collation;
	if (compares_words(equality))
		key->kind = KEY_WORD;
	else if (function == F_BYTEAEQ ||
			 (function == F_TEXTEQ && collation_is_bytewise_equal(collation)))
		key->kind = KEY_BYTES;
	else if (get_op_hash_functions(equality, &hash, &same_hash))
	{
		key->kind = KEY_GENERIC;
		fmgr_info(hash, &key->hash);
		fmgr_info(function, &key->equal);
	}
	else
		elog(ERROR, "operator %u has no hash function", equality);
}

static pg_attribute_always_inline uint32
hash_as(KeyKind kind, KeyType *key, Datum value)
{
	if (kind == KEY_BYTES)
		return (uint32) hash_span(cell_bytes(value));
	if (kind == KEY_GENERIC)
		value = DatumGetUInt32(FunctionCall1Coll(&key->hash, key->collation, value));
	return (uint32) hash_word(value);
}

static pg_attribute_always_inline bool
equals_as(KeyKind kind, KeyType *key, Datum a, Datum b)
{
	if (kind == KEY_WORD)
		return a == b;
	if (kind == KEY_BYTES)
		return span_equals(cell_bytes(a), cell_bytes(b));
	return DatumGetBool(FunctionCall2Coll(&key->equal, key->collation, a, b));
}

uint32
key_hash(KeyType *key, Datum value)
{
	return hash_as(key->kind, key, value);
}

void
key_set_init(KeySet *set, KeyType *key)
{
	*set = (KeySet){
		.key = key,
		.context = CurrentMemoryContext,
		.capacity = FIRST_CAPACITY,
		.values = palloc(sizeof(Datum) * FIRST_CAPACITY),
		.null_id = NO_ID,
		.slots = palloc0(sizeof(uint64) * 2 * FIRST_CAPACITY),
		.slot_mask = 2 * FIRST_CAPACITY - 1,
	};
	arena_init_here(&set->arena);
}

static void
grow(KeySet *set, uint32 capacity)
{
	uint32 mask = 2 * capacity - 1;
	uint64 *slots = MemoryContextAllocExtended(set->context, sizeof(uint64) * ((size_t) mask + 1),
											   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

	for (size_t old = 0; old <= set->slot_mask; old++)
	{
		uint32 at = (uint32) (set->slots[old] >> 32) & mask;

		if (set->slots[old] == 0)
			continue;
		while (slots[at] != 0)
			at = (at + 1) & mask;
		slots[at] = set->slots[old];
	}
	pfree(set->slots);
	set->slots = slots;
	set->slot_mask = mask;
	set->capacity = capacity;
	set->values = repalloc_huge(set->values, sizeof(Datum) * set->capacity);
}

void
key_set_reserve(KeySet *set, uint32 count)
{
	if (count >= set->capacity)
		grow(set, pg_nextpower2_32(count + 1));
}

static inline uint32
append_value(KeySet *set, Datum value)
{
	uint32 id = set->count++;

	set->values[id] = value;
	if (set->count == set->capacity)
		grow(set, 2 * set->capacity);
	return id;
}

static uint32
id_of_null(KeySet *set, Lookup lookup)
{
	if (lookup == LOOKUP_ONLY)
		return NO_ID;
	if (set->null_id == NO_ID)
		set->null_id = append_value(set, 0);
	return set->null_id;
}

static pg_attribute_always_inline uint32
id_as(KeyKind kind, KeySet *set, Datum value, uint32 hash, Lookup lookup)
{
	uint32 at = hash & set->slot_mask;

	for (uint64 slot; (slot = set->slots[at]) != 0; at = (at + 1) & set->slot_mask)
		if (slot >> 32 == hash && equals_as(kind, set->key, set->values[(uint32) slot - 1], value))
			return (uint32) slot - 1;
	if (lookup == LOOKUP_ONLY)
		return NO_ID;
	set->slots[at] = (uint64) hash << 32 | (set->count + 1);
	return append_value(set, value_copy(set->key->type, value, &set->arena));
}

static pg_attribute_always_inline void
flat_ids_as(KeyKind kind, KeySet *set, const Vector *vector, uint32 count, Lookup lookup,
			uint32 *ids)
{
	/* Hashing all rows first lets the cache misses of a large table overlap. */
	for (uint32 row = 0; row < count; row++)
	{
		if (vector_entry_is_null(vector, row))
			continue;
		ids[row] = hash_as(kind, set->key, vector->values[row]);
		__builtin_prefetch(&set->slots[ids[row] & set->slot_mask]);
	}
	for (uint32 row = 0; row < count; row++)
		ids[row] = vector_entry_is_null(vector, row)
					   ? id_of_null(set, lookup)
					   : id_as(kind, set, vector->values[row], ids[row], lookup);
}

static pg_noinline uint32
id_of_entry(KeySet *set, const Vector *vector, uint32 code, Lookup lookup)
{
	Datum value = vector->values[code];

	if (vector_entry_is_null(vector, code))
		return id_of_null(set, lookup);
	return id_as(set->key->kind, set, value, key_hash(set->key, value), lookup);
}

static void
dictionary_ids(KeySet *set, const Vector *vector, uint32 count, Lookup lookup, uint32 *ids)
{
	if (set->known_generation != vector->generation)
	{
		if (set->known_capacity < vector->entry_count)
		{
			if (set->known_ids != NULL)
				pfree(set->known_ids);
			set->known_capacity = Max(vector->entry_count, 2 * set->known_capacity);
			set->known_ids =
				MemoryContextAllocHuge(set->context, sizeof(uint32) * set->known_capacity);
		}
		for (uint32 code = 0; code < vector->entry_count; code++)
			set->known_ids[code] = UNKNOWN_ID;
		set->known_generation = vector->generation;
	}

	uint32 *known = set->known_ids;
	const uint32 *codes = vector->codes;

	for (uint32 row = 0; row < count; row++)
	{
		uint32 id = known[codes[row]];

		if (unlikely(id == UNKNOWN_ID))
			id = known[codes[row]] = id_of_entry(set, vector, codes[row], lookup);
		ids[row] = id;
	}
}

uint32 *
key_set_ids(KeySet *set, const Vector *vector, uint32 count, Lookup lookup, Scratch *scratch)
{
	uint32 *ids = ARENA_ARRAY(&scratch->arena, uint32, count);
	MemoryContext caller = MemoryContextSwitchTo(scratch->context);

	if (vector->codes != NULL)
		dictionary_ids(set, vector, count, lookup, ids);
	else if (set->key->kind == KEY_WORD)
		flat_ids_as(KEY_WORD, set, vector, count, lookup, ids);
	else if (set->key->kind == KEY_BYTES)
		flat_ids_as(KEY_BYTES, set, vector, count, lookup, ids);
	else
		flat_ids_as(KEY_GENERIC, set, vector, count, lookup, ids);
	MemoryContextSwitchTo(caller);
	return ids;
}
