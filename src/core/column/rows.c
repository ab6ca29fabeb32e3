#include "core/column/rows.h"

#include <string.h>

#include "core/base/cpu.h"

#ifdef HAVE_AVX2_KERNELS
#include <immintrin.h>
#endif

/* Four words, which the compiler maps to the vector registers that it may use. */
typedef uint64_t Quad __attribute__((vector_size(32), aligned(8), may_alias));

static inline uint32_t
words_in_use(const RowSet *set)
{
	return block_count_of(set->row_count) * WORDS_PER_BLOCK;
}

void
rowset_init_empty(RowSet *set, uint32_t row_count)
{
	set->row_count = row_count;
	memset(set->words, 0, words_in_use(set) * sizeof(uint64_t));
}

void
rowset_init_full(RowSet *set, uint32_t row_count)
{
	uint32_t whole = row_count / 64;

	set->row_count = row_count;
	memset(set->words, 0xff, whole * sizeof(uint64_t));
	memset(set->words + whole, 0, (words_in_use(set) - whole) * sizeof(uint64_t));
	if (row_count % 64 != 0)
		set->words[whole] = ((uint64_t) 1 << (row_count % 64)) - 1;
}

void
rowset_copy(RowSet *set, const RowSet *from)
{
	set->row_count = from->row_count;
	memcpy(set->words, from->words, words_in_use(from) * sizeof(uint64_t));
}

/* A range of rows as the words that it touches, and its bits in the first and the last of them. */
typedef struct WordRange
{
	uint32_t first;
	uint32_t last;
	uint32_t inner_count;
	uint64_t head;
	uint64_t tail;
} WordRange;

static inline WordRange
word_range(const RowSet *set, uint32_t first, uint32_t end)
{
	if (end > set->row_count)
		end = set->row_count;
	if (first >= end)
		return (WordRange){0};

	WordRange range = {first / 64, (end - 1) / 64, 0, UINT64_MAX << (first % 64),
					   UINT64_MAX >> (63 - (end - 1) % 64)};

	if (range.first == range.last)
		range.head = range.tail &= range.head;
	else
		range.inner_count = range.last - range.first - 1;
	return range;
}

void
rowset_add_range(RowSet *set, uint32_t first, uint32_t end)
{
	WordRange range = word_range(set, first, end);

	set->words[range.first] |= range.head;
	set->words[range.last] |= range.tail;
	if (range.inner_count > 0)
		memset(set->words + range.first + 1, 0xff, range.inner_count * sizeof(uint64_t));
}

void
rowset_remove_range(RowSet *set, uint32_t first, uint32_t end)
{
	WordRange range = word_range(set, first, end);

	set->words[range.first] &= ~range.head;
	set->words[range.last] &= ~range.tail;
	if (range.inner_count > 0)
		memset(set->words + range.first + 1, 0, range.inner_count * sizeof(uint64_t));
}

bool
rowset_has_any_in(const RowSet *set, uint32_t first, uint32_t end)
{
	WordRange range = word_range(set, first, end);
	uint64_t any = (set->words[range.first] & range.head) | (set->words[range.last] & range.tail);

	for (uint32_t i = 1; i <= range.inner_count && any == 0; i++)
		any = set->words[range.first + i];
	return any != 0;
}

void
rowset_intersect(RowSet *set, const RowSet *other)
{
	for (uint32_t i = 0, end = words_in_use(set); i < end; i += 4)
		*(Quad *) &set->words[i] &= *(const Quad *) &other->words[i];
}

void
rowset_unite(RowSet *set, const RowSet *other)
{
	for (uint32_t i = 0, end = words_in_use(set); i < end; i += 4)
		*(Quad *) &set->words[i] |= *(const Quad *) &other->words[i];
}

void
rowset_subtract(RowSet *set, const RowSet *other)
{
	for (uint32_t i = 0, end = words_in_use(set); i < end; i += 4)
		*(Quad *) &set->words[i] &= ~*(const Quad *) &other->words[i];
}

static inline __attribute__((always_inline)) uint32_t
count_bits(const uint64_t *words, uint32_t word_count)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < word_count; i += 4)
		count += __builtin_popcountll(words[i]) + __builtin_popcountll(words[i + 1]) +
				 __builtin_popcountll(words[i + 2]) + __builtin_popcountll(words[i + 3]);
	return count;
}

#ifdef HAVE_AVX2_KERNELS
AVX2_KERNEL static uint32_t
count_bits_avx2(const uint64_t *words, uint32_t word_count)
{
	return count_bits(words, word_count);
}
#endif

static uint32_t
count_members(const uint64_t *words, uint32_t word_count)
{
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
		return count_bits_avx2(words, word_count);
#endif
	return count_bits(words, word_count);
}

uint32_t
rowset_count(const RowSet *set)
{
	return count_members(set->words, words_in_use(set));
}

uint32_t
rowset_block_count(const RowSet *set, uint32_t block)
{
	return count_members(set->words + block * WORDS_PER_BLOCK, WORDS_PER_BLOCK);
}

bool
rowset_block_is_empty(const RowSet *set, uint32_t block)
{
	const Quad *quads = (const Quad *) &set->words[block * WORDS_PER_BLOCK];

	for (uint32_t i = 0; i < WORDS_PER_BLOCK / 4; i += 4)
	{
		Quad any = quads[i] | quads[i + 1] | quads[i + 2] | quads[i + 3];

		if ((any[0] | any[1] | any[2] | any[3]) != 0)
			return false;
	}
	return true;
}

bool
rowset_is_empty(const RowSet *set)
{
	for (uint32_t block = 0; block < block_count_of(set->row_count); block++)
		if (!rowset_block_is_empty(set, block))
			return false;
	return true;
}

/* Both list whole words from *at on, for as long as they fit, and return the number of rows. */
static uint32_t
list_members(const uint64_t *words, uint32_t *at, uint32_t end, uint32_t capacity, uint32_t *rows)
{
	uint32_t count = 0;
	uint32_t i = *at;

	for (; i < end; i++)
	{
		if (count + 64 > capacity && count + __builtin_popcountll(words[i]) > capacity)
			break;
		for (uint64_t word = words[i]; word != 0; word &= word - 1)
			rows[count++] = i * 64 + __builtin_ctzll(word);
	}
	*at = i;
	return count;
}

#ifdef HAVE_AVX2_KERNELS
/* The positions of a byte's bits, a byte each. */
#define BIT_AT(byte, bit)                                                                          \
	((uint64_t) (((byte) >> (bit)) & 1) * (bit)                                                    \
	 << (8 * __builtin_popcount((byte) & ((1 << (bit)) - 1))))
#define BITS_1(b)                                                                                  \
	(BIT_AT(b, 1) | BIT_AT(b, 2) | BIT_AT(b, 3) | BIT_AT(b, 4) | BIT_AT(b, 5) | BIT_AT(b, 6) |     \
	 BIT_AT(b, 7))
#define BITS_4(b) BITS_1(b), BITS_1((b) + 1), BITS_1((b) + 2), BITS_1((b) + 3)
#define BITS_16(b) BITS_4(b), BITS_4((b) + 4), BITS_4((b) + 8), BITS_4((b) + 12)
#define BITS_64(b) BITS_16(b), BITS_16((b) + 16), BITS_16((b) + 32), BITS_16((b) + 48)
static const uint64_t bit_positions[256] = {BITS_64(0), BITS_64(64), BITS_64(128), BITS_64(192)};

/* Writes past the members, to save the branch on how many a word has. */
AVX2_KERNEL static uint32_t
list_members_avx2(const uint64_t *words, uint32_t *at, uint32_t end, uint32_t capacity,
				  uint32_t *rows)
{
	uint32_t count = 0;
	uint32_t i = *at;

	for (; i < end; i++)
	{
		while (i % 4 == 0 && i + 4 < end &&
			   (words[i] | words[i + 1] | words[i + 2] | words[i + 3]) == 0)
			i += 4;

		uint64_t word = words[i];
		uint32_t members = _mm_popcnt_u64(word);
		uint32_t *next = rows + count;

		if (count + members > capacity)
			break;
		count += members;
		if (members <= 4)
		{
#pragma GCC unroll 4
			for (int k = 0; k < 4; k++, word = _blsr_u64(word))
				next[k] = i * 64 + _tzcnt_u64(word);
			continue;
		}

		__m256i base = _mm256_set1_epi32(i * 64);

#pragma GCC unroll 8
		for (int k = 0; k < 8; k++, word >>= 8)
		{
			__m128i positions = _mm_loadl_epi64((const __m128i *) &bit_positions[word & 0xff]);

			_mm256_storeu_si256((__m256i *) next,
								_mm256_add_epi32(base, _mm256_cvtepu8_epi32(positions)));
			next += _mm_popcnt_u32(word & 0xff);
			base = _mm256_add_epi32(base, _mm256_set1_epi32(8));
		}
	}
	*at = i;
	return count;
}
#endif

/* The members from word *at on, if they are one run that fills the list or ends before a gap. */
static bool
find_run(const RowSet *set, uint32_t *at, uint32_t end, uint32_t capacity, RowList *run)
{
	uint32_t i = *at;
	uint32_t skipped = __builtin_ctzll(set->words[i]);
	uint32_t count = 64 - skipped;

	if (set->words[i] != UINT64_MAX << skipped)
		return false;
	for (i++; i < end && count + 64 <= capacity; i++)
	{
		uint64_t word = set->words[i];

		if (word == UINT64_MAX)
		{
			count += 64;
			continue;
		}
		if ((word & (word + 1)) != 0 || (i + 1 < end && set->words[i + 1] != 0) || count < 64)
			return false;
		count += __builtin_ctzll(~word);
		i++;
		break;
	}
	*run = (RowList){NULL, *at * 64 + skipped, count};
	*at = i;
	return true;
}

RowList
rowset_next_list(const RowSet *set, uint32_t *cursor, uint32_t capacity, uint32_t *buffer)
{
	uint32_t end = (set->row_count + 63) / 64;
	uint32_t at = *cursor / 64;
	RowList list = {NULL, 0, 0};

	while (at < end && set->words[at] == 0)
		at++;
	if (at < end && !find_run(set, &at, end, capacity, &list))
	{
#ifdef HAVE_AVX2_KERNELS
		if (cpu_use_avx2)
			list.count = list_members_avx2(set->words, &at, end, capacity, buffer);
		else
#endif
			list.count = list_members(set->words, &at, end, capacity, buffer);
		list.first = buffer[0];
		if (buffer[list.count - 1] - list.first >= list.count)
			list.rows = buffer;
	}
	*cursor = at * 64;
	return list;
}
