/*
 * keys.h - numbers the distinct values of one grouping or join key.
 *
 * A dictionary's entries are looked up once each, after which a row costs one array access.
 */
#pragma once

#include "fmgr.h"

#include "exec/vector/batch.h"

typedef enum KeyKind
{
	KEY_WORD,
	KEY_BYTES,
	KEY_GENERIC /* through the type's hash and equality functions */
} KeyKind;

typedef struct KeyType
{
	ValueType type;
	KeyKind kind;
	Oid collation;
	FmgrInfo hash;
	FmgrInfo equal;
} KeyType;

/* True when the operator hashes, and both its sides can be kept as one type. */
bool key_equality_is_supported(Oid equality, Oid type);

void key_type_init(KeyType *key, Oid equality, Oid type, Oid collation);

/* Of a value that is not null. It may allocate in the current memory context. */
uint32 key_hash(KeyType *key, Datum value);

#define NO_ID PG_UINT32_MAX

typedef enum Lookup
{
	LOOKUP_OR_ADD,
	LOOKUP_ONLY /* a new value gives NO_ID, and so does NULL */
} Lookup;

typedef struct KeySet
{
	KeyType *key;
	MemoryContext context;
	Arena arena; /* of the values */

	uint32 count;
	uint32 capacity;
	Datum *values;
	uint32 null_id;

	uint64 *slots; /* a hash above an id plus one; 0 when free */
	uint32 slot_mask;

	/* For the last dictionary, the id of each code. */
	uint64 known_generation;
	uint32 *known_ids;
	uint32 known_capacity;
} KeySet;

/* The set lives in the current memory context. */
void key_set_init(KeySet *set, KeyType *key);

/* Makes room for so many values at once, which spares moving them as the set grows. */
void key_set_reserve(KeySet *set, uint32 count);

/* The id of each of the first `count` rows. The caller may change the result. */
uint32 *key_set_ids(KeySet *set, const Vector *vector, uint32 count, Lookup lookup,
					Scratch *scratch);
