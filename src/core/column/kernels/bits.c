/*
 * bits.c - the kernels of select.h that turn bytes into bits, and move bits.
 */
#include "core/column/kernels/avx2.h"
#include "core/column/kernels/select.h"
#include "core/text/term.h"

/* These touch no word beyond the `count` bits, of which there are 1 to 64. */
static inline uint64_t
bits_at(const uint64_t *words, uint32_t first, uint32_t count)
{
	return words[first / 64] >> first % 64 | words[(first + count - 1) / 64] << 1
																			 << (63 - first % 64);
}

static inline void
add_bits_at(uint64_t *words, uint32_t first, uint32_t count, uint64_t bits)
{
	words[first / 64] |= bits << first % 64;
	words[(first + count - 1) / 64] |= bits >> 1 >> (63 - first % 64);
}

#ifdef HAVE_AVX2_KERNELS
AVX2_KERNEL static uint64_t
select_term_bytes_avx2(const uint8_t *bytes)
{
	return top_bits(term_bytes(load_256(bytes)), term_bytes(load_256(bytes + 32)));
}

AVX2_KERNEL static uint32_t
select_equal_bytes_avx2(const uint8_t *bytes, uint8_t code, uint32_t word_count, uint64_t *matches)
{
	__m256i wanted = _mm256_set1_epi8(code);
	uint32_t total = 0;

	for (size_t i = 0; i < word_count; i++)
	{
		matches[i] = top_bits(_mm256_cmpeq_epi8(load_256(bytes + 64 * i), wanted),
							  _mm256_cmpeq_epi8(load_256(bytes + 64 * i + 32), wanted));
		total += _mm_popcnt_u64(matches[i]);
	}
	return total;
}

AVX2_KERNEL static void
extract_bits_avx2(const uint64_t *block, const uint64_t *mask, uint32_t first, uint64_t *dense)
{
	for (size_t i = 0; i < WORDS_PER_BLOCK; i++)
	{
		uint32_t count = _mm_popcnt_u64(mask[i]);

		if ((block[i] & mask[i]) != 0)
			add_bits_at(dense, first, count, _pext_u64(block[i], mask[i]));
		first += count;
	}
}

AVX2_KERNEL static void
deposit_bits_avx2(const uint64_t *dense, uint32_t first, const uint64_t *mask, uint64_t *block)
{
	for (size_t i = 0; i < WORDS_PER_BLOCK; i++)
	{
		uint32_t count = _mm_popcnt_u64(mask[i]);

		if (count > 0)
			block[i] |= _pdep_u64(bits_at(dense, first, count), mask[i]);
		first += count;
	}
}
#endif

uint64_t
select_term_bytes(const uint8_t *bytes)
{
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
		return select_term_bytes_avx2(bytes);
#endif
	uint64_t bits = 0;

	for (int i = 0; i < 64; i++)
		bits |= (uint64_t) byte_is_in_word(bytes[i]) << i;
	return bits;
}

uint32_t
select_equal_bytes(const uint8_t *bytes, uint8_t code, uint32_t count, uint64_t *matches)
{
	uint32_t done = 0;
	uint32_t total = 0;

#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
	{
		total = select_equal_bytes_avx2(bytes, code, count / 64, matches);
		done = count & ~63U;
	}
#endif
	memset(matches + done / 64, 0, (WORDS_PER_BLOCK - done / 64) * sizeof(uint64_t));
	for (; done < count; done++)
	{
		matches[done / 64] |= (uint64_t) (bytes[done] == code) << done % 64;
		total += bytes[done] == code;
	}
	return total;
}

void
extract_bits(const uint64_t *block, const uint64_t *mask, uint32_t first, uint64_t *dense)
{
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
	{
		extract_bits_avx2(block, mask, first, dense);
		return;
	}
#endif
	for (size_t i = 0; i < WORDS_PER_BLOCK; i++)
		for (uint64_t left = mask[i]; left != 0; left &= left - 1)
			add_bits_at(dense, first++, 1, (block[i] & left & -left) != 0);
}

void
deposit_bits(const uint64_t *dense, uint32_t first, const uint64_t *mask, uint64_t *block)
{
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
	{
		deposit_bits_avx2(dense, first, mask, block);
		return;
	}
#endif
	for (size_t i = 0; i < WORDS_PER_BLOCK; i++)
		for (uint64_t left = mask[i]; left != 0; left &= left - 1)
			block[i] |= left & -left & -(bits_at(dense, first++, 1) & 1);
}
