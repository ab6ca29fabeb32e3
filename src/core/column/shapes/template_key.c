/*
 * template_key.c - sums over a text's separators, which sort rows into groups without cutting them
 * into terms. Unlike texts may share a key; fitting them to a template tells them apart.
 */
#include "core/base/hash.h"
#include "core/column/kernels/avx2.h"
#include "core/column/shapes/template.h"

static const uint8_t scrambled_nibbles[16] = {0x9d, 0x13, 0xe7, 0x58, 0x2b, 0xc4, 0x71, 0xba,
											  0x06, 0xf2, 0x4f, 0x88, 0xd9, 0x35, 0xae, 0x60};

static uint32_t
key_of_sums(uint64_t plain, uint64_t scrambled, uint64_t term_count)
{
	return hash_word(plain | scrambled << 24 | term_count << 48);
}

#ifdef HAVE_AVX2_KERNELS
AVX2_KERNEL static inline uint64_t
sum_lanes(__m256i sums)
{
	__m128i half = _mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));

	return _mm_cvtsi128_si64(half) + _mm_extract_epi64(half, 1);
}

/* For 32 bytes or more. The last step overlaps the one before and ignores what that saw. */
AVX2_KERNEL static uint32_t
template_key_avx2(ByteSpan text)
{
	const __m256i lanes = _mm256_setr_epi64x(0x0706050403020100, 0x0f0e0d0c0b0a0908,
											 0x1716151413121110, 0x1f1e1d1c1b1a1918);
	const __m256i zero = _mm256_setzero_si256();
	__m256i plain = zero;
	__m256i scrambled = zero;
	uint32_t term_count = 0;
	uint32_t was_in_term = 0;

	for (size_t at = 0; at < text.size; at += 32)
	{
		size_t start = at + 32 <= text.size ? at : text.size - 32;
		__m256i bytes = load_256(text.data + start);
		__m256i of_terms = term_bytes(bytes);
		__m256i ignored =
			_mm256_or_si256(of_terms, _mm256_cmpgt_epi8(_mm256_set1_epi8(at - start), lanes));
		__m256i mixed =
			_mm256_xor_si256(bytes, _mm256_shuffle_epi8(load_table(scrambled_nibbles), bytes));
		uint32_t in_term = (uint32_t) _mm256_movemask_epi8(of_terms) >> (at - start);

		plain = _mm256_add_epi64(plain, _mm256_sad_epu8(_mm256_andnot_si256(ignored, bytes), zero));
		scrambled =
			_mm256_add_epi64(scrambled, _mm256_sad_epu8(_mm256_andnot_si256(ignored, mixed), zero));
		term_count += _mm_popcnt_u32(in_term & ~(in_term << 1 | was_in_term));
		was_in_term = in_term >> 31;
	}
	return key_of_sums(sum_lanes(plain), sum_lanes(scrambled), term_count);
}
#endif

uint32_t
template_key(ByteSpan text)
{
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2 && text.size >= 32)
		return template_key_avx2(text);
#endif
	uint32_t plain = 0;
	uint32_t scrambled = 0;
	uint32_t term_count = 0;
	uint32_t after_separator = 1;

	for (size_t i = 0; i < text.size; i++)
	{
		uint8_t byte = text.data[i];
		uint32_t is_separator = is_shape_separator(byte);

		plain += is_separator * byte;
		scrambled += is_separator * (byte ^ scrambled_nibbles[byte & 15]);
		term_count += after_separator & ~is_separator;
		after_separator = is_separator;
	}
	return key_of_sums(plain, scrambled, term_count);
}
