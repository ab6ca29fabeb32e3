/*
 * value.h - the values that columns take in and hand out.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"

/* Stored in stripes: append only. */
typedef enum ValueKind
{
	VALUE_INTEGER,  /* anything that fits a word, ranged as a signed number */
	VALUE_REAL,     /* the bits of a double */
	VALUE_TEXT,     /* bytes with terms, usually UTF-8 */
	VALUE_DOCUMENT, /* bytes whose terms the host lists */
	VALUE_BYTES,
} ValueKind;

static inline bool
value_kind_is_word(ValueKind kind)
{
	return kind <= VALUE_REAL;
}

/* A value on its way into a column. */
typedef struct Field
{
	union
	{
		int64_t word;
		const uint8_t *data;
	};
	uint32_t size;
	bool is_null;
} Field;

/* Bytes behind their size, 8-byte aligned: the layout of the server's uncompressed varlena. */
typedef struct Blob
{
	uint32_t header;
	uint8_t data[];
} Blob;

#define BLOB_MAX_SIZE ((1U << 30) - 1 - sizeof(Blob))

/* A value on its way out of a column: the word, or the address of a Blob; 0 beside a null. */
typedef uint64_t Cell;

static inline void
blob_set_size(Blob *blob, size_t size)
{
	blob->header = (uint32_t) (size + sizeof(Blob)) << 2;
}

static inline Blob *
blob_alloc(Arena *arena, size_t size)
{
	Blob *blob = arena_alloc(arena, sizeof(Blob) + size);

	blob_set_size(blob, size);
	return blob;
}

static inline Blob *
blob_copy(Arena *arena, ByteSpan bytes)
{
	Blob *blob = blob_alloc(arena, bytes.size);

	memcpy(blob->data, bytes.data, bytes.size);
	return blob;
}

static inline ByteSpan
cell_bytes(Cell cell)
{
	const Blob *blob = (const Blob *) (uintptr_t) cell;

	return span_of(blob->data, (blob->header >> 2) - sizeof(Blob));
}

/*
 * Ranges compare order keys. An integer is its own key. The keys of reals rise as SQL orders
 * them: both zeros are one value, and every NaN is one value above infinity.
 */
static inline int64_t
real_order_key(int64_t bits)
{
	const int64_t infinity = 0x7ff0000000000000;
	int64_t magnitude = bits & INT64_MAX;

	if (magnitude > infinity)
		return infinity + 1;
	return bits < 0 ? -magnitude : magnitude;
}

/* Order keys from min to max, both included; empty when min > max. */
typedef struct KeyRange
{
	int64_t min;
	int64_t max;
} KeyRange;

static inline bool
range_covers(KeyRange outer, KeyRange inner)
{
	return outer.min <= inner.min && inner.max <= outer.max;
}

static inline bool
ranges_overlap(KeyRange a, KeyRange b)
{
	return (a.min > b.min ? a.min : b.min) <= (a.max < b.max ? a.max : b.max);
}
