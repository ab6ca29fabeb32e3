/*
 * avx2.h - what the AVX2 kernels share.
 */
#pragma once

#include <stdint.h>

#include "core/base/cpu.h"
#include "core/column/kernels/bitpack.h"

#ifdef HAVE_AVX2_KERNELS
#include <immintrin.h>

AVX2_KERNEL static inline __m256i
load_256(const void *at)
{
	return _mm256_loadu_si256((const __m256i *) at);
}

AVX2_KERNEL static inline void
store_256(void *at, __m256i vector)
{
	_mm256_storeu_si256((__m256i *) at, vector);
}

/* The same 16 bytes in both lanes, as a table for _mm256_shuffle_epi8. */
AVX2_KERNEL static inline __m256i
load_table(const void *at)
{
	return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *) at));
}

/* The top bits of 64 bytes. */
AVX2_KERNEL static inline uint64_t
top_bits(__m256i low, __m256i high)
{
	return (uint32_t) _mm256_movemask_epi8(low) | (uint64_t) _mm256_movemask_epi8(high) << 32;
}

AVX2_KERNEL static inline __m256i
bytes_in_range(__m256i bytes, char first, char count)
{
	return _mm256_cmpgt_epi8(_mm256_set1_epi8(-128 + count),
							 _mm256_add_epi8(bytes, _mm256_set1_epi8(128 - first)));
}

/* Those that are letters, digits or beyond ASCII. */
AVX2_KERNEL static inline __m256i
term_bytes(__m256i bytes)
{
	__m256i letters = bytes_in_range(_mm256_or_si256(bytes, _mm256_set1_epi8(0x20)), 'a', 26);

	return _mm256_or_si256(_mm256_or_si256(letters, bytes_in_range(bytes, '0', 10)),
						   _mm256_cmpgt_epi8(_mm256_setzero_si256(), bytes));
}

/* Spreads 64 nibbles over 64 bytes. */
AVX2_KERNEL static inline void
split_nibbles(const uint8_t *data, __m256i *low, __m256i *high)
{
	__m256i packed = _mm256_permute4x64_epi64(load_256(data), 0xd8);
	__m256i even = _mm256_and_si256(packed, _mm256_set1_epi8(15));
	__m256i odd = _mm256_and_si256(_mm256_srli_epi16(packed, 4), _mm256_set1_epi8(15));

	*low = _mm256_unpacklo_epi8(even, odd);
	*high = _mm256_unpackhi_epi8(even, odd);
}

/* Eight loads, which on many processors are quicker than the gather instruction. */
AVX2_KERNEL static inline __m256i
gather_u32(const uint8_t *data, __m256i offsets)
{
	uint32_t at[8];

	store_256(at, offsets);
	__asm__("" : "+m"(at)); /* or the compiler extracts the lanes one by one */

	__m256i lanes[8];

#pragma GCC unroll 8
	for (int i = 0; i < 8; i++)
		lanes[i] = _mm256_set1_epi32(load_u32(data + at[i]));
	return _mm256_blend_epi32(
		_mm256_blend_epi32(_mm256_blend_epi32(lanes[0], lanes[1], 0x02),
						   _mm256_blend_epi32(lanes[2], lanes[3], 0x08), 0x0c),
		_mm256_blend_epi32(_mm256_blend_epi32(lanes[4], lanes[5], 0x20),
						   _mm256_blend_epi32(lanes[6], lanes[7], 0x80), 0xc0),
		0xf0);
}

/* Undoes the mixing of lanes when four vectors of 32-bit numbers are narrowed to one of bytes. */
AVX2_KERNEL static inline __m256i
in_row_order(__m256i bytes)
{
	return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* Eight packed numbers fill whole bytes, so one shuffle serves every group of eight. */
typedef struct Unpacker
{
	__m256i shuffle;
	__m256i shifts;
	__m256i mask;
	const uint8_t *next;
	uint32_t upper_offset;
	uint32_t width;
} Unpacker;

AVX2_KERNEL static inline Unpacker
unpacker_at(const uint8_t *data, uint32_t width, uint32_t first)
{
	uint32_t lower = first * width % 8;
	uint32_t upper = lower + 4 * width;
	__m256i bits = _mm256_add_epi32(
		_mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32(width)),
		_mm256_setr_m128i(_mm_set1_epi32(lower), _mm_set1_epi32(upper % 8)));
	__m256i bytes = _mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101));

	return (Unpacker){.shuffle = _mm256_add_epi32(bytes, _mm256_set1_epi32(0x03020100)),
					  .shifts = _mm256_and_si256(bits, _mm256_set1_epi32(7)),
					  .mask = _mm256_set1_epi32((1 << width) - 1),
					  .next = data + first * width / 8,
					  .upper_offset = upper / 8,
					  .width = width};
}

AVX2_KERNEL static inline __m256i
unpacker_next(Unpacker *unpacker)
{
	__m256i bytes = _mm256_loadu2_m128i((const __m128i *) (unpacker->next + unpacker->upper_offset),
										(const __m128i *) unpacker->next);

	unpacker->next += unpacker->width;
	bytes = _mm256_shuffle_epi8(bytes, unpacker->shuffle);
	return _mm256_and_si256(_mm256_srlv_epi32(bytes, unpacker->shifts), unpacker->mask);
}
#endif
