#include "core/column/lexicon/lexicon_writer.h"

#include "core/column/encoding/text_list.h"
#include "core/text/symbol.h"

#define RADIX_BITS 11
#define RADIX_MASK ((1U << RADIX_BITS) - 1)

/* Codes and postings stay uncompressed unless zstd saves this share. */
#define LEAST_SAVING 0.25
#define RAW_SEGMENT_SIZE ((size_t) 4 << 10)
#define COMPRESSED_SEGMENT_SIZE ((size_t) 24 << 10)

typedef struct PostingsWriter
{
	uint32_t next_place; /* the first that may yet be posted */
	uint32_t next_bit;
	uint32_t shift;
} PostingsWriter;

typedef struct LexiconWriter
{
	StripeOutput *out;
	TokenizedTexts *cut;
	uint32_t text_count;
	CodeSpace space;
	uint64_t *order;   /* for each code: a key for sorting, above the token's number */
	ByteSpan *encoded; /* for each text */
} LexiconWriter;

/* By their upper halves, and stable. */
static uint64_t *
sort_by_keys(uint64_t *items, uint32_t count, Arena *arena)
{
	uint64_t *sorted = ARENA_ARRAY(arena, uint64_t, count);

	for (uint32_t shift = 32; shift < 64; shift += RADIX_BITS)
	{
		uint32_t starts[RADIX_MASK + 2] = {0};
		uint64_t *source = items;

		for (uint32_t i = 0; i < count; i++)
			starts[(items[i] >> shift & RADIX_MASK) + 1]++;
		for (uint32_t digit = 1; digit <= RADIX_MASK; digit++)
			starts[digit] += starts[digit - 1];
		for (uint32_t i = 0; i < count; i++)
			sorted[starts[items[i] >> shift & RADIX_MASK]++] = items[i];
		items = sorted;
		sorted = source;
	}
	return items;
}

/* writer->order has the commonest tokens first. */
static CodeSpace
choose_code_space(const LexiconWriter *writer)
{
	uint32_t count = writer->cut->token_count;
	uint32_t *before = ARENA_ARRAY(writer->out->scratch, uint32_t, count + 1);
	CodeSpace best = {256, 256};
	uint32_t best_saving = 0;

	before[0] = 0;
	for (uint32_t i = 0; i < count; i++)
		before[i + 1] = before[i] + writer->cut->counts[(uint32_t) writer->order[i]];
	for (uint32_t two_bytes = 0; count > 256 && two_bytes < 256; two_bytes++)
		for (CodeSpace space = {two_bytes, 256}; space.three_bytes > two_bytes; space.three_bytes--)
		{
			uint32_t short_codes = first_three_byte_code(space);

			if (short_codes + ((256 - space.three_bytes) << 16) < count)
				continue;

			uint32_t saving = before[two_bytes] + before[short_codes < count ? short_codes : count];

			best = saving > best_saving ? space : best;
			best_saving = saving > best_saving ? saving : best_saving;
			break;
		}
	return best;
}

static uint32_t
code_bytes(CodeSpace space, uint32_t code)
{
	if (code < space.two_bytes)
		return 1U << 24 | code;
	if (code < first_three_byte_code(space))
	{
		code -= space.two_bytes;
		return 2U << 24 | (code & 0xff) << 8 | (space.two_bytes + (code >> 8));
	}
	code -= first_three_byte_code(space);
	return 3U << 24 | (code & 0xffff) << 8 | (space.three_bytes + (code >> 16));
}

static TokenKind
kind_of_token(ByteSpan token)
{
	return !span_is_ascii(token)               ? TOKEN_WIDE_WORD
		   : ascii_is_term_byte(token.data[0]) ? TOKEN_WORD
											   : TOKEN_SEPARATORS;
}

static void
order_tokens(LexiconWriter *writer)
{
	const TokenizedTexts *cut = writer->cut;
	Arena *scratch = writer->out->scratch;

	writer->order = ARENA_ARRAY(scratch, uint64_t, cut->token_count);
	for (uint32_t number = 0; number < cut->token_count; number++)
		writer->order[number] = (uint64_t) ~cut->counts[number] << 32 | number;
	writer->order = sort_by_keys(writer->order, cut->token_count, scratch);
	writer->space = choose_code_space(writer);
	for (uint32_t rank = 0; rank < cut->token_count; rank++)
	{
		uint32_t number = writer->order[rank];
		ByteSpan token = cut->tokens[number];
		TokenKind kind = kind_of_token(token);
		uint64_t group =
			((code_bytes(writer->space, rank) >> 24) << 2 | kind) << TOKEN_SIZE_BITS | token.size;
		uint64_t key = group << TOKEN_ORDER_BITS | (kind == TOKEN_WORD ? token_order(token) : 0);

		writer->order[rank] = key << 32 | number;
	}
	writer->order = sort_by_keys(writer->order, cut->token_count, scratch);
}

static inline uint32_t
group_of_code(const LexiconWriter *writer, uint32_t code)
{
	return writer->order[code] >> (32 + TOKEN_ORDER_BITS);
}

static inline TokenKind
kind_of_group(uint32_t group)
{
	return group >> TOKEN_SIZE_BITS & 3;
}

static void
write_tokens(const LexiconWriter *writer)
{
	StripeOutput *out = writer->out;
	uint32_t count = writer->cut->token_count;
	size_t start = out->body->size;

	output_number(out, writer->space.two_bytes);
	output_number(out, writer->space.three_bytes);
	output_number(out, count);
	for (uint32_t first = 0, end = 0; first < count; first = end)
	{
		uint32_t group = group_of_code(writer, first);

		while (end < count && group_of_code(writer, end) == group)
			end++;
		bytes_append_number(out->body, kind_of_group(group));
		bytes_append_number(out->body, group & MAX_TOKEN_SIZE);
		bytes_append_number(out->body, end - first);
	}
	output_part_since(out, start);
	start = out->body->size;
	for (uint32_t code = 0; code < count; code++)
		bytes_append_span(out->body, writer->cut->tokens[(uint32_t) writer->order[code]]);
	output_part_since(out, start);
}

static void
write_list(StripeOutput *out, const ByteSpan *values, uint32_t count)
{
	StripeOutput chosen = *out;

	chosen.compress = text_list_sample_ratio(out, values, count) <= 1 - LEAST_SAVING;
	text_list_write(&chosen, values, count,
					chosen.compress ? COMPRESSED_SEGMENT_SIZE : RAW_SEGMENT_SIZE, 0);
}

/* Turns the tokens' numbers into codes where they lie. */
static void
encode_texts(LexiconWriter *writer)
{
	const TokenizedTexts *cut = writer->cut;
	uint32_t *codes = ARENA_ARRAY(writer->out->scratch, uint32_t, cut->token_count);
	const uint8_t *numbers = cut->numbers;
	uint8_t *next = cut->numbers;

	writer->encoded = ARENA_ARRAY(writer->out->scratch, ByteSpan, writer->text_count);
	for (uint32_t code = 0; code < cut->token_count; code++)
		codes[(uint32_t) writer->order[code]] = code_bytes(writer->space, code);
	for (uint32_t text = 0, i = 0; text < writer->text_count; text++)
	{
		const uint8_t *start = next;

		for (uint32_t end = cut->ends[text]; i < end; i++)
		{
			uint32_t code = codes[token_number_at(numbers, i)];

			memcpy(next, &code, MAX_CODE_SIZE);
			next += code >> 24;
		}
		writer->encoded[text] = span_of(start, next - start);
	}
}

/* Gives each word as much room in the result as its postings can take. */
static uint8_t *
begin_postings(const LexiconWriter *writer, uint32_t place_count, PostingsWriter *words,
			   ByteSpan *postings)
{
	const TokenizedTexts *cut = writer->cut;
	uint32_t size = 0;

	for (uint32_t code = 0; code < cut->token_count; code++)
	{
		uint32_t occurrences = cut->counts[(uint32_t) writer->order[code]];
		uint32_t count = occurrences < place_count ? occurrences : place_count;
		uint32_t shift = place_count / count < 3 ? 0 : packed_width_for(place_count / count) - 1;
		bool is_word = kind_of_group(group_of_code(writer, code)) != TOKEN_SEPARATORS;

		words[code] = (PostingsWriter){is_word ? 0 : UINT32_MAX, 8 * size, shift};
		size += is_word ? 2 + (count * (shift + 1) + (place_count >> shift)) / 8 : 0;
	}

	uint8_t *bits = arena_zero(writer->out->scratch, size + sizeof(uint64_t));

	for (uint32_t code = 0; code < cut->token_count; code++)
	{
		PostingsWriter *word = &words[code];

		postings[code].data = bits + word->next_bit / 8;
		if (word->next_place != 0)
			continue;
		bits[word->next_bit / 8] = word->shift;
		word->next_bit += postings_first_bit(word->shift);
	}
	return bits;
}

static inline void
post(uint8_t *bits, PostingsWriter *word, uint32_t place)
{
	uint32_t gap = place - word->next_place;
	uint32_t at = word->next_bit + (gap >> word->shift);
	uint32_t low_bits = gap & ((1U << word->shift) - 1);
	uint32_t merged = load_u32(bits + at / 8) | (low_bits << 1 | 1) << at % 8;

	word->next_bit = at + 1 + word->shift;
	word->next_place = place + 1;
	memcpy(bits + at / 8, &merged, sizeof(merged));
}

static void
write_postings(const LexiconWriter *writer, uint32_t grain)
{
	StripeOutput *out = writer->out;
	uint32_t token_count = writer->cut->token_count;
	CodeSpace space = writer->space;
	PostingsWriter *words = ARENA_ARRAY(out->scratch, PostingsWriter, token_count);
	ByteSpan *postings = ARENA_ARRAY(out->scratch, ByteSpan, token_count);
	uint8_t *bits =
		begin_postings(writer, place_count_of(writer->text_count, grain), words, postings);

	for (uint32_t text = 0; text < writer->text_count; text++)
	{
		ByteSpan codes = writer->encoded[text];

		for (const uint8_t *at = codes.data; at < codes.data + codes.size;)
		{
			PostingsWriter *word = &words[next_code(space, &at)];

			if (word->next_place <= text >> grain)
				post(bits, word, text >> grain);
		}
		output_check_interrupts(out);
	}
	for (uint32_t code = 0; code < token_count; code++)
		postings[code].size = bits + (words[code].next_bit + 7) / 8 - postings[code].data;
	write_list(out, postings, token_count);
}

bool
lexicon_write(StripeOutput *out, const ByteSpan *texts, uint32_t count, bool is_verbatim,
			  size_t size_limit, TokenizedTexts *cut)
{
	LexiconWriter writer = {.out = out, .cut = cut, .text_count = count};
	OutputMark mark = output_mark(out);

	if (!tokenize_texts(texts, count, size_limit, out->scratch, cut))
		return false;
	order_tokens(&writer);
	write_tokens(&writer);
	encode_texts(&writer);
	if (is_verbatim)
		text_list_write(out, texts, count, SCAN_SEGMENT_SIZE, 0);
	else
		write_list(out, writer.encoded, count);

	OutputMark before_postings = output_mark(out);

	for (uint32_t grain = 0; grain <= COARSE_GRAIN && output_size_since(out, mark) < size_limit;
		 grain += COARSE_GRAIN)
	{
		output_number(out, 2 * grain + is_verbatim);
		write_postings(&writer, grain);
		if (output_size_since(out, mark) <= size_limit)
			return true;
		output_rewind(out, before_postings);
	}
	output_rewind(out, mark);
	return false;
}
