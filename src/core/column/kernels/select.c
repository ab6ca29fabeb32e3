#include "core/column/kernels/select.h"

#include "core/column/kernels/avx2.h"
#include "core/column/kernels/bitpack.h"

#define MOST_ODD_CODES 40

static bool
find_few_odd(CodeTable *table, uint32_t code_count, uint32_t width, bool odd_ones_fail)
{
	const uint8_t *end = table->passes + code_count;
	uint32_t count = 0;

	table->odd_ones_fail = odd_ones_fail;
	memset(table->odd_low, 0, sizeof(table->odd_low));
	memset(table->odd_high, 0, sizeof(table->odd_high));
	for (const uint8_t *odd = table->passes; (odd = memchr(odd, !odd_ones_fail, end - odd)) != NULL;
		 odd++)
	{
		uint32_t code = odd - table->passes;
		uint32_t high = code >> (width - 8);

		if (++count > MOST_ODD_CODES)
			return false;
		table->odd_low[code % 256 / 8] |= 1 << code % 8;
		table->odd_high[high / 8] |= 1 << high % 8;
	}
	return true;
}

static KeyRange
find_span(const uint8_t *passes, uint32_t code_count)
{
	const uint8_t *end = passes + code_count;
	const uint8_t *first = memchr(passes, 1, code_count);
	const uint8_t *after = first != NULL ? memchr(first, 0, end - first) : NULL;

	if (first == NULL || (after != NULL && memchr(after, 1, end - after) != NULL))
		return (KeyRange){0, -1};
	return (KeyRange){first - passes, (after != NULL ? after : end) - passes - 1};
}

void
code_table_init(CodeTable *table, const uint8_t *passes, uint32_t code_count, uint32_t width)
{
	table->passes = passes;
	table->span = width > 8 ? find_span(passes, code_count) : (KeyRange){0, -1};
	table->has_few_odd = width > 8 && (find_few_odd(table, code_count, width, false) ||
									   find_few_odd(table, code_count, width, true));
	for (size_t i = 0; i < sizeof(table->bits); i++)
		table->bits[i] = (load_u64(passes + 8 * i) * 0x0102040810204080U) >> 56;
}

static inline uint64_t
all_if(uint8_t passes)
{
	return -(uint64_t) passes;
}

#ifdef HAVE_AVX2_KERNELS
AVX2_KERNEL static void
select_pairs_avx2(const uint8_t *packed, const CodeTable *table, uint32_t word_count,
				  uint64_t *matches)
{
	uint8_t verdicts[16];

	/* A nibble holds two codes and yields two bits, which two multiplications then join. */
	for (int nibble = 0; nibble < 16; nibble++)
		verdicts[nibble] = table->passes[nibble & 3] | table->passes[nibble >> 2] << 1;

	__m256i lookup = load_table(verdicts);
	__m256i nibble = _mm256_set1_epi8(15);

	for (size_t i = 0; i < word_count; i += 2)
	{
		__m256i codes = load_256(packed + 16 * i);
		__m256i low = _mm256_shuffle_epi8(lookup, _mm256_and_si256(codes, nibble));
		__m256i high =
			_mm256_shuffle_epi8(lookup, _mm256_and_si256(_mm256_srli_epi16(codes, 4), nibble));
		__m256i bits = _mm256_maddubs_epi16(_mm256_or_si256(low, _mm256_slli_epi16(high, 2)),
											_mm256_set1_epi16(0x1001));

		bits = _mm256_permute4x64_epi64(_mm256_packus_epi16(bits, bits), 0x08);
		_mm_storeu_si128((__m128i *) (matches + i), _mm256_castsi256_si128(bits));
	}
}

AVX2_KERNEL static void
select_nibbles_avx2(const uint8_t *packed, const CodeTable *table, uint32_t word_count,
					uint64_t *matches)
{
	__m256i lookup = _mm256_slli_epi16(load_table(table->passes), 7);

	for (size_t i = 0; i < word_count; i++)
	{
		__m256i low;
		__m256i high;

		split_nibbles(packed + 32 * i, &low, &high);
		matches[i] = top_bits(_mm256_shuffle_epi8(lookup, low), _mm256_shuffle_epi8(lookup, high));
	}
}

AVX2_KERNEL static inline __m256i
test_bytes(__m256i codes, __m256i lower_bits, __m256i upper_bits)
{
	__m256i index = _mm256_and_si256(_mm256_srli_epi16(codes, 3), _mm256_set1_epi8(15));
	__m256i byte = _mm256_blendv_epi8(_mm256_shuffle_epi8(lower_bits, index),
									  _mm256_shuffle_epi8(upper_bits, index), codes);
	__m256i bit = _mm256_shuffle_epi8(_mm256_set1_epi64x(0x8040201008040201),
									  _mm256_and_si256(codes, _mm256_set1_epi8(7)));

	return _mm256_cmpeq_epi8(_mm256_and_si256(byte, bit), bit);
}

AVX2_KERNEL static void
select_bytes_avx2(const uint8_t *bytes, const CodeTable *table, uint32_t word_count,
				  uint64_t *matches)
{
	__m256i lower = load_table(table->bits);
	__m256i upper = load_table(table->bits + 16);

	for (size_t i = 0; i < word_count; i++)
		matches[i] = top_bits(test_bytes(load_256(bytes + 64 * i), lower, upper),
							  test_bytes(load_256(bytes + 64 * i + 32), lower, upper));
}

AVX2_KERNEL static void
select_wide_avx2(const uint8_t *packed, uint32_t width, const CodeTable *table, uint32_t word_count,
				 uint64_t *matches)
{
	Unpacker unpacker = unpacker_at(packed, width, 0);
	const uint8_t *passes = table->passes;

	for (size_t i = 0; i < 8 * word_count; i++)
	{
		__m256i verdicts = gather_u32(passes, unpacker_next(&unpacker));

		((uint8_t *) matches)[i] = _mm256_movemask_ps((__m256) _mm256_slli_epi32(verdicts, 31));
	}
}

/* Tests each code's low and high byte, which is quicker than a gather, then checks the suspects. */
AVX2_KERNEL static void
select_few_wide_avx2(const uint8_t *packed, uint32_t width, const CodeTable *table,
					 uint32_t word_count, uint64_t *matches)
{
	Unpacker unpacker = unpacker_at(packed, width, 0);
	__m256i low_bits[2] = {load_table(table->odd_low), load_table(table->odd_low + 16)};
	__m256i high_bits[2] = {load_table(table->odd_high), load_table(table->odd_high + 16)};
	__m128i shift = _mm_cvtsi32_si128(width - 8);
	__m256i byte = _mm256_set1_epi16(0xff);

	for (size_t i = 0; i < 2 * word_count; i++)
	{
		__m256i a = unpacker_next(&unpacker);
		__m256i ab = _mm256_packus_epi32(a, unpacker_next(&unpacker));
		__m256i c = unpacker_next(&unpacker);
		__m256i cd = _mm256_packus_epi32(c, unpacker_next(&unpacker));
		__m256i low = _mm256_packus_epi16(_mm256_and_si256(ab, byte), _mm256_and_si256(cd, byte));
		__m256i high =
			_mm256_packus_epi16(_mm256_srl_epi16(ab, shift), _mm256_srl_epi16(cd, shift));
		uint32_t suspects = _mm256_movemask_epi8(
			in_row_order(_mm256_and_si256(test_bytes(low, low_bits[0], low_bits[1]),
										  test_bytes(high, high_bits[0], high_bits[1]))));

		memcpy((uint8_t *) matches + 4 * i, &suspects, 4);
	}
	for (uint32_t i = 0; i < word_count; i++)
	{
		uint64_t word = matches[i];

		for (uint64_t left = word; left != 0; left = _blsr_u64(left))
		{
			uint32_t bit = _tzcnt_u64(left);

			word ^= (uint64_t) (table->passes[packed_at(packed, width, 64 * i + bit)] ==
								table->odd_ones_fail)
					<< bit;
		}
		matches[i] = word ^ all_if(table->odd_ones_fail);
	}
}

/* Where every number lies within two bytes, sixteen fit a vector. */
AVX2_KERNEL static void
select_short_range_avx2(const uint8_t *packed, uint32_t width, KeyRange range, uint32_t word_count,
						uint64_t *matches)
{
	__m256i bits = _mm256_mullo_epi16(load_table((uint16_t[]){0, 1, 2, 3, 4, 5, 6, 7}),
									  _mm256_set1_epi16((short) width));
	__m256i shuffle =
		_mm256_add_epi16(_mm256_mullo_epi16(_mm256_srli_epi16(bits, 3), _mm256_set1_epi16(0x0101)),
						 _mm256_set1_epi16(0x0100));
	uint16_t raise[8];

	/*
	 * A multiplication moves each number to the top of its lane, where what is below cannot tell.
	 */
	for (uint32_t i = 0; i < 8; i++)
		raise[i] = 1 << (16 - width - i * width % 8);

	__m256i factors = load_table(raise);
	__m256i origin = _mm256_set1_epi16((short) (range.min << (16 - width) ^ 0x8000));
	__m256i limit =
		_mm256_set1_epi16((short) ((((range.max - range.min + 1) << (16 - width)) - 1) ^ 0x8000));

	for (size_t i = 0; i < 2 * word_count; i++, packed += 4 * width)
	{
		__m256i outside[2];

#pragma GCC unroll 2
		for (size_t half = 0; half < 2; half++)
		{
			__m256i bytes = _mm256_loadu2_m128i((const __m128i *) (packed + (half + 2) * width),
												(const __m128i *) (packed + half * width));
			__m256i raised = _mm256_mullo_epi16(_mm256_shuffle_epi8(bytes, shuffle), factors);

			outside[half] = _mm256_cmpgt_epi16(_mm256_sub_epi16(raised, origin), limit);
		}

		uint32_t inside = ~_mm256_movemask_epi8(_mm256_packs_epi16(outside[0], outside[1]));

		memcpy((uint8_t *) matches + 4 * i, &inside, 4);
	}
}

AVX2_KERNEL static void
select_packed_range_avx2(const uint8_t *packed, uint32_t width, KeyRange range, uint32_t word_count,
						 uint64_t *matches)
{
	if (width <= 10 || width == 12 || width == 16)
	{
		select_short_range_avx2(packed, width, range, word_count, matches);
		return;
	}

	Unpacker unpacker = unpacker_at(packed, width, 0);
	__m256i origin = _mm256_set1_epi32((int32_t) range.min ^ INT32_MIN);
	__m256i limit = _mm256_set1_epi32((int32_t) (range.max - range.min) ^ INT32_MIN);

	for (size_t i = 0; i < 2 * word_count; i++)
	{
		__m256i outside[4];

#pragma GCC unroll 4
		for (int k = 0; k < 4; k++)
			outside[k] =
				_mm256_cmpgt_epi32(_mm256_sub_epi32(unpacker_next(&unpacker), origin), limit);

		uint32_t inside = ~_mm256_movemask_epi8(
			in_row_order(_mm256_packs_epi16(_mm256_packs_epi32(outside[0], outside[1]),
											_mm256_packs_epi32(outside[2], outside[3]))));

		memcpy((uint8_t *) matches + 4 * i, &inside, 4);
	}
}

AVX2_KERNEL static void
select_codes_avx2(const uint8_t *packed, uint32_t width, const CodeTable *table,
				  uint32_t word_count, uint64_t *matches)
{
	uint8_t bytes[BLOCK_ROWS];

	if (width == 2)
		select_pairs_avx2(packed, table, word_count, matches);
	else if (width == 4)
		select_nibbles_avx2(packed, table, word_count, matches);
	else if (width == 8)
		select_bytes_avx2(packed, table, word_count, matches);
	else if (table->span.min <= table->span.max)
		select_packed_range_avx2(packed, width, table->span, word_count, matches);
	else if (table->has_few_odd)
		select_few_wide_avx2(packed, width, table, word_count, matches);
	else if (width > 8)
		select_wide_avx2(packed, width, table, word_count, matches);
	else
	{
		unpack_bytes(packed, width, word_count, bytes);
		select_bytes_avx2(bytes, table, word_count, matches);
	}
}

AVX2_KERNEL static void
select_range_avx2(const int64_t *keys, KeyRange range, uint32_t word_count, uint64_t *matches)
{
	/* An unsigned comparison of key - min, moved into the signed range. */
	__m256i origin = _mm256_set1_epi64x(range.min ^ INT64_MIN);
	__m256i limit = _mm256_set1_epi64x(((uint64_t) range.max - range.min) ^ INT64_MIN);

	for (size_t i = 0; i < word_count; i++)
	{
		uint64_t outside = 0;

#pragma GCC unroll 16
		for (int k = 0; k < 64; k += 4)
		{
			__m256i offsets = _mm256_sub_epi64(load_256(keys + 64 * i + k), origin);

			outside |= (uint64_t) _mm256_movemask_pd((__m256d) _mm256_cmpgt_epi64(offsets, limit))
					   << k;
		}
		matches[i] = ~outside;
	}
}

AVX2_KERNEL static void
rank_rows_avx2(const uint8_t *bytes, uint8_t code, const uint32_t *rows, uint32_t count,
			   uint32_t base, uint32_t *ranks)
{
	uint64_t equal[WORDS_PER_BLOCK];
	uint32_t before[WORDS_PER_BLOCK];
	__m256i wanted = _mm256_set1_epi8(code);

	for (size_t i = 0, last = rows[count - 1] % BLOCK_ROWS / 64; i <= last; i++)
	{
		equal[i] = top_bits(_mm256_cmpeq_epi8(load_256(bytes + 64 * i), wanted),
							_mm256_cmpeq_epi8(load_256(bytes + 64 * i + 32), wanted));
		before[i] = base;
		base += _mm_popcnt_u64(equal[i]);
	}
	for (uint32_t i = 0; i < count; i++)
	{
		uint32_t word = rows[i] % BLOCK_ROWS / 64;

		/* NOLINTNEXTLINE(clang-analyzer-core.*): no row lies behind the last */
		ranks[i] = before[word] + _mm_popcnt_u64(_bzhi_u64(equal[word], rows[i] % 64));
	}
}
#endif

void
select_codes(const uint8_t *packed, uint32_t width, const CodeTable *table, uint32_t word_count,
			 uint64_t *matches)
{
	if (width == 1)
	{
		uint64_t if_zero = all_if(table->passes[0]);
		uint64_t differs = if_zero ^ all_if(table->passes[1]);

		for (size_t i = 0; i < word_count; i++)
			matches[i] = (load_u64(packed + 8 * i) & differs) ^ if_zero;
		return;
	}
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
	{
		select_codes_avx2(packed, width, table, word_count, matches);
		return;
	}
#endif
	for (uint32_t i = 0; i < word_count; i++)
	{
		uint64_t word = 0;

		for (uint32_t k = 0; k < 64; k++)
			word |= (uint64_t) table->passes[packed_at(packed, width, 64 * i + k)] << k;
		matches[i] = word;
	}
}

void
select_packed_range(const uint8_t *packed, uint32_t width, KeyRange range, uint32_t word_count,
					uint64_t *matches)
{
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
	{
		select_packed_range_avx2(packed, width, range, word_count, matches);
		return;
	}
#endif
	for (uint32_t i = 0; i < word_count; i++)
	{
		int64_t numbers[64];

		unpack_words(packed, width, (WordLine){.factor = 1}, 64 * i, 64, (uint64_t *) numbers);
		select_range(numbers, range, 1, matches + i);
	}
}

void
select_range(const int64_t *keys, KeyRange range, uint32_t word_count, uint64_t *matches)
{
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
	{
		select_range_avx2(keys, range, word_count, matches);
		return;
	}
#endif
	uint64_t span = (uint64_t) range.max - range.min;

	for (size_t i = 0; i < word_count; i++)
	{
		uint64_t word = 0;

		for (size_t k = 0; k < 64; k++)
			word |= (uint64_t) ((uint64_t) keys[64 * i + k] - range.min <= span) << k;
		matches[i] = word;
	}
}

void
rank_rows(const uint8_t *bytes, uint8_t code, const uint32_t *rows, uint32_t count, uint32_t base,
		  uint32_t *ranks)
{
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
	{
		rank_rows_avx2(bytes, code, rows, count, base, ranks);
		return;
	}
#endif
	for (uint32_t i = 0, at = 0; i < count; i++)
	{
		for (; at < rows[i] % BLOCK_ROWS; at++)
			base += bytes[at] == code;
		ranks[i] = base;
	}
}
