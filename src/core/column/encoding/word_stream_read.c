#include "core/column/encoding/word_stream.h"

#include "core/column/encoding/slices.h"
#include "core/column/kernels/avx2.h"

void
word_stream_open(WordStream *stream, StripeInput *in, Descriptor *descriptor, uint32_t count)
{
	stream->count = count;
	stream->scale = descriptor_number(descriptor, MAX_DECIMAL_PLACES + 1);
	stream->base = zigzag_decode(descriptor_number(descriptor, UINT64_MAX));
	stream->factor = descriptor_number(descriptor, UINT64_MAX);
	stream->layout = descriptor_number(descriptor, WORDS_PLANES);
	switch (stream->layout)
	{
		case WORDS_FLAT:
			stream->width = descriptor_number(descriptor, 64);
			part_open(&stream->packed, in, descriptor);
			descriptor_require(descriptor,
							   packed_width_is_valid(stream->width) &&
								   stream->packed.size == packed_size(count, stream->width));
			break;
		case WORDS_FRAMES:
			part_open(&stream->frames, in, descriptor);
			part_open(&stream->packed, in, descriptor);
			descriptor_require(descriptor,
							   stream->frames.size ==
								   (count + FRAME_ROWS - 1) / FRAME_ROWS * sizeof(WordFrame));
			break;
		case WORDS_PLANES:
			stream->has_differences = descriptor_number(descriptor, 1);
			stream->width = descriptor_number(descriptor, 8);
			stream->decoded = NULL;
			stream->decoded_block = UINT32_MAX;
			segments_open(&stream->planes, in, descriptor, block_count_of(count) * stream->width);
			descriptor_require(descriptor, stream->planes.count == stream->planes.item_count);
			break;
	}
}

/* `origin` is the row of the first packed number. */
static inline void
read_line(const uint8_t *packed, uint32_t width, WordLine line, uint32_t origin, RowList rows,
		  uint64_t *words)
{
	if (rows.rows == NULL)
		unpack_words(packed, width, line, rows.first - origin, rows.count, words);
	else
		for (uint32_t i = 0; i < rows.count; i++)
		{
			uint32_t index = rows.rows[i] - origin;

			words[i] =
				line.base + line.slope * index + line.factor * packed_at(packed, width, index);
		}
}

static bool
read_flat(WordStream *stream, StripeInput *in, RowList rows, uint64_t *words)
{
	if (!part_need_packed(&stream->packed, in, stream->width, rows))
		return false;
	read_line(stream->packed.data, stream->width, (WordLine){stream->base, 0, stream->factor}, 0,
			  rows, words);
	return true;
}

static bool
read_frames(WordStream *stream, StripeInput *in, RowList rows, uint64_t *words)
{
	uint32_t first_frame = rowlist_at(rows, 0) / FRAME_ROWS;
	uint32_t end_frame = rowlist_at(rows, rows.count - 1) / FRAME_ROWS + 1;
	bool is_sparse = rows.count <= 1 + (end_frame - first_frame) / 4;

	if (!part_need(&stream->frames, in, first_frame * sizeof(WordFrame),
				   end_frame * sizeof(WordFrame)))
		return false;
	for (uint32_t done = 0; done < rows.count;)
	{
		uint32_t origin = rowlist_at(rows, done) & ~(FRAME_ROWS - 1U);
		RowList slice = rowlist_slice_below(rows, done, origin + FRAME_ROWS);
		WordFrame frame;

		memcpy(&frame, stream->frames.data + origin / FRAME_ROWS * sizeof(frame), sizeof(frame));

		uint64_t from = frame.position + (uint64_t) (slice.first - origin) * frame.width / 8;
		uint64_t to = frame.position +
					  packed_size(rowlist_at(slice, slice.count - 1) - origin + 1, frame.width);
		WordLine line = {stream->base + stream->factor * frame.start, stream->factor * frame.slope,
						 stream->factor};

		if (!packed_width_is_valid(frame.width) || to > stream->packed.size)
			return input_fail(in, "a frame of words is invalid");
		if (!(is_sparse ? part_peek(&stream->packed, in, from, to)
						: part_need(&stream->packed, in, from, to)))
			return false;
		read_line(stream->packed.data + frame.position, frame.width, line, origin, slice,
				  words + done);
		done += slice.count;
	}
	return true;
}

static bool
decode_planes(WordStream *stream, StripeInput *in, uint32_t block)
{
	uint32_t count = rows_in_block(stream->count, block);
	uint8_t room[BLOCK_ROWS + PACKED_SLACK];

	if (!segments_prepare(&stream->planes, in))
		return false;
	if (stream->decoded == NULL)
		stream->decoded = ARENA_ARRAY(&in->arena, uint64_t, rows_in_block(stream->count, 0));

	uint64_t *words = memset(stream->decoded, 0, count * sizeof(uint64_t));

	stream->decoded_block = UINT32_MAX;
	for (uint32_t plane = 0; plane < stream->width; plane++)
	{
		const Segment *segment = &stream->planes.list[block * stream->width + plane];
		const uint8_t *bytes;

		if (segment->raw_size != count)
			return input_fail(in, "a plane of words has the wrong size");
		if (!segment_load(&stream->planes, in, segment, room, &bytes))
			return false;
		for (uint32_t i = 0; i < count; i++)
			((uint8_t *) &words[i])[plane] = bytes[i];
	}

	uint64_t base = stream->base;
	uint64_t factor = stream->factor;

	if (stream->has_differences)
		for (uint32_t i = 0; i < count; i++)
			words[i] = base += factor * zigzag_decode(words[i]);
	else
		for (uint32_t i = 0; i < count; i++)
			words[i] = base + factor * words[i];
	stream->decoded_block = block;
	return true;
}

static bool
read_planes(WordStream *stream, StripeInput *in, RowList rows, uint64_t *words)
{
	for (uint32_t done = 0; done < rows.count;)
	{
		RowList slice = rowlist_block_slice(rows, done);
		uint32_t block = slice.first / BLOCK_ROWS;

		if (block != stream->decoded_block && !decode_planes(stream, in, block))
			return false;
		if (slice.rows == NULL)
			memcpy(words + done, stream->decoded + slice.first % BLOCK_ROWS,
				   slice.count * sizeof(uint64_t));
		else
			for (uint32_t i = 0; i < slice.count; i++)
				words[done + i] = stream->decoded[slice.rows[i] % BLOCK_ROWS];
		done += slice.count;
	}
	return true;
}

/* Reals come out scaled. */
static bool
read_integers(WordStream *stream, StripeInput *in, RowList rows, uint64_t *words)
{
	return stream->layout == WORDS_FLAT     ? read_flat(stream, in, rows, words)
		   : stream->layout == WORDS_FRAMES ? read_frames(stream, in, rows, words)
											: read_planes(stream, in, rows, words);
}

#ifdef HAVE_AVX2_KERNELS
/* Returns how many it has done: it stops at a word that is not within 2^51 of 0. */
AVX2_KERNEL static uint32_t
unscale_avx2(uint64_t *words, uint32_t count, uint32_t places)
{
	/* AVX2 converts no 64-bit integer, but one added to the bits of this real adds to its value. */
	const __m256d pivot = _mm256_set1_pd(0x1.8p52);
	const __m256i exponent = _mm256_set1_epi64x(-(1LL << 52));
	const __m256d divisor = _mm256_set1_pd(word_scales[places]);
	uint32_t done = 0;

	for (; done + 4 <= count; done += 4)
	{
		__m256i moved = _mm256_add_epi64(load_256(words + done), (__m256i) pivot);

		if (!_mm256_testz_si256(moved ^ (__m256i) pivot, exponent))
			break;
		store_256(words + done, (__m256i) (((__m256d) moved - pivot) / divisor));
	}
	return done;
}
#endif

static void
unscale(const WordStream *stream, uint64_t *words, uint32_t count)
{
	uint32_t done = 0;

	if (stream->scale == 0)
		return;
#ifdef HAVE_AVX2_KERNELS
	if (cpu_use_avx2)
		done = unscale_avx2(words, count, stream->scale - 1);
#endif
	for (; done < count; done++)
		words[done] = real_from_scaled((int64_t) words[done], stream->scale - 1);
}

bool
word_stream_read(WordStream *stream, StripeInput *in, RowList rows, uint64_t *words)
{
	if (rows.count > 0 && !read_integers(stream, in, rows, words))
		return false;
	unscale(stream, words, rows.count);
	return true;
}

/* How many offsets, of those below `end`, have an order key below `key`. */
static int64_t
count_offsets_below(const WordStream *stream, __int128 key, int64_t end)
{
	int64_t low = 0;

	while (low < end)
	{
		int64_t middle = (low + end) / 2;
		__int128 word = (int64_t) stream->base + (__int128) stream->factor * middle;

		if (stream->scale > 0 && word <= INT64_MAX)
			word = real_order_key(real_from_scaled((int64_t) word, stream->scale - 1));
		if (word < key)
			low = middle + 1;
		else
			end = middle;
	}
	return low;
}

KeyRange
word_stream_offsets_in(const WordStream *stream, KeyRange keys, uint32_t largest)
{
	int64_t end = count_offsets_below(stream, (__int128) keys.max + 1, (int64_t) largest + 1);

	return (KeyRange){count_offsets_below(stream, keys.min, end), end - 1};
}

bool
word_stream_read_offsets(WordStream *stream, StripeInput *in, RowList rows, uint32_t *offsets)
{
	if (rows.count > 0 && stream->layout == WORDS_FLAT && stream->width <= PACKED_MAX_CODE_WIDTH)
	{
		if (!part_need_packed(&stream->packed, in, stream->width, rows))
			return false;
		unpack_codes(stream->packed.data, stream->width, rows, offsets);
		return true;
	}

	uint64_t words[SLICE_ROWS];
	uint64_t base = stream->base;

	/* A division without a rest is a shift, and a multiplication by the odd part's inverse. */
	uint32_t shift = __builtin_ctzll(stream->factor | 1ULL << 63);
	uint32_t odd = (uint32_t) (stream->factor >> shift);
	uint32_t inverse = odd;

	for (int good_bits = 3; good_bits < 32; good_bits *= 2)
		inverse *= 2 - odd * inverse;
	for (uint32_t done = 0; done < rows.count; done += SLICE_ROWS)
	{
		RowList slice = rowlist_slice(rows, done);

		if (!read_integers(stream, in, slice, words))
			return false;
		for (size_t i = 0; i < slice.count; i++)
			offsets[done + i] = (uint32_t) ((words[i] - base) >> shift) * inverse;
	}
	return true;
}

void
word_stream_offset_words(const WordStream *stream, const uint32_t *offsets, uint32_t count,
						 uint64_t *words)
{
	for (uint32_t i = 0; i < count; i++)
		words[i] = stream->base + stream->factor * offsets[i];
	unscale(stream, words, count);
}
