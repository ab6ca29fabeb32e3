/*
 * csv.c - a kernel lists the bytes that matter, and one state machine walks that list.
 */
#include "ingest/csv.h"

#include "core/base/cpu.h"

/* Fewer blank lines are not worth dropping the index for. */
#define BLANK_RUN 256

#ifdef HAVE_AVX2_KERNELS
#include <immintrin.h>
#endif

#define QUOTE '"'

/* Both kernels add the marks from `indexed` towards `end`, and say whether they saw only ASCII. */
static bool
index_portable(CsvScanner *scanner, size_t end)
{
	const uint8_t *text = scanner->text.data;
	CsvDialect dialect = scanner->dialect;
	uint32_t count = scanner->mark_count;
	bool is_ascii = true;

	for (size_t at = scanner->indexed; at < end; at++)
	{
		uint8_t byte = text[at];

		scanner->marks[count] = at;
		count += (byte == dialect.separator) | (byte == dialect.terminator) | (byte == QUOTE);
		is_ascii &= (int8_t) byte > 0;
	}
	scanner->mark_count = count;
	scanner->indexed = end;
	return is_ascii;
}

#ifdef HAVE_AVX2_KERNELS
AVX2_KERNEL static inline uint64_t
mark_bits(__m256i bytes, __m256i separator, __m256i terminator)
{
	__m256i ends =
		_mm256_or_si256(_mm256_cmpeq_epi8(bytes, separator), _mm256_cmpeq_epi8(bytes, terminator));

	return (uint32_t) _mm256_movemask_epi8(
		_mm256_or_si256(ends, _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(QUOTE))));
}

/* Leaves the last bytes, fewer than 64, to the portable kernel. */
AVX2_KERNEL static bool
index_avx2(CsvScanner *scanner, size_t end)
{
	const uint8_t *text = scanner->text.data;
	__m256i separator = _mm256_set1_epi8((char) scanner->dialect.separator);
	__m256i terminator = _mm256_set1_epi8((char) scanner->dialect.terminator);
	__m256i least = _mm256_set1_epi8(1);
	uint32_t *next = scanner->marks + scanner->mark_count;
	size_t at = scanner->indexed;

	for (; end - at >= 64; at += 64)
	{
		__m256i low = _mm256_loadu_si256((const __m256i *) (text + at));
		__m256i high = _mm256_loadu_si256((const __m256i *) (text + at + 32));
		uint64_t bits =
			mark_bits(low, separator, terminator) | mark_bits(high, separator, terminator) << 32;
		uint32_t *marks = next;

		least = _mm256_min_epi8(least, _mm256_min_epi8(low, high));
		next += _mm_popcnt_u64(bits);

		/* Writing marks too many is cheaper than a branch that cannot be predicted. */
		do
		{
#pragma GCC unroll 6
			for (int i = 0; i < 6; i++)
			{
				*marks++ = at + _tzcnt_u64(bits);
				bits = _blsr_u64(bits);
			}
		} while (bits != 0);
	}
	scanner->mark_count = next - scanner->marks;
	scanner->indexed = at;
	return _mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(1), least)) == 0;
}
#endif

/* Replaces the list. At the end of the text it holds the text's size alone. */
static void
index_more(CsvScanner *scanner)
{
	size_t size = scanner->text.size;

	scanner->mark_count = 0;
	while (scanner->mark_count == 0 && scanner->indexed < size)
	{
		size_t end =
			size - scanner->indexed > CSV_INDEX_SPAN ? scanner->indexed + CSV_INDEX_SPAN : size;
		bool is_ascii = true;

#ifdef HAVE_AVX2_KERNELS
		if (cpu_use_avx2)
			is_ascii = index_avx2(scanner, end);
#endif
		if (!index_portable(scanner, end) || !is_ascii)
			scanner->ascii_from = end;
	}
	if (scanner->mark_count == 0)
		scanner->marks[scanner->mark_count++] = size;
}

/* `cursor` is the caller's copy of next_mark, which stays in a register. */
static inline size_t
take_mark(CsvScanner *scanner, uint32_t *cursor)
{
	if (__builtin_expect(*cursor == scanner->mark_count, 0))
	{
		index_more(scanner);
		*cursor = 0;
	}
	return scanner->marks[(*cursor)++];
}

void
csv_begin(CsvScanner *scanner, CsvDialect dialect, ByteSpan text, bool is_final)
{
	scanner->dialect = dialect;
	scanner->text = text;
	scanner->is_final = is_final;
	scanner->position = scanner->indexed = scanner->ascii_from = 0;
	scanner->next_mark = scanner->mark_count = 0;
}

uint32_t
csv_skip_blank_run(CsvScanner *scanner)
{
	const uint8_t *start = scanner->text.data + scanner->position;
	size_t left = scanner->text.size - scanner->position;
	uint32_t count = 0;

	/* A block is one byte repeated if it equals itself one byte on. */
	while (left - count >= BLANK_RUN && start[count] == scanner->dialect.terminator &&
		   memcmp(start + count, start + count + 1, BLANK_RUN - 1) == 0)
		count += BLANK_RUN;
	if (count > 0)
	{
		scanner->indexed = scanner->ascii_from = scanner->position += count;
		scanner->next_mark = scanner->mark_count = 0;
	}
	return count;
}

/* Returns the offset of the closing quote, or the text's size. */
static inline size_t
pass_quoted(CsvScanner *scanner, uint32_t *cursor, Record *record, RecordField *field)
{
	ByteSpan text = scanner->text;

	for (;;)
	{
		size_t mark = take_mark(scanner, cursor);

		if (mark == text.size)
			return mark;
		if (text.data[mark] != QUOTE)
			record->line_count += text.data[mark] == scanner->dialect.terminator;
		else if (mark + 1 == text.size || text.data[mark + 1] != QUOTE)
			return mark;
		else
		{
			take_mark(scanner, cursor);
			field->has_escapes = record->has_escapes = true;
		}
	}
}

ScanStatus
csv_next(CsvScanner *scanner, Record *record)
{
	const uint8_t *text = scanner->text.data;
	size_t size = scanner->text.size;
	uint8_t separator = scanner->dialect.separator;
	uint32_t cursor = scanner->next_mark;
	uint32_t count = 0;
	size_t start = scanner->position;

	if (start == size)
		return SCAN_END;
	record->line_count = 1;
	record->has_escapes = record->is_filler = false;

	for (bool is_last = false; !is_last; count++)
	{
		RecordField *field = &record->fields[count < RECORD_MAX_FIELDS ? count : RECORD_MAX_FIELDS];
		size_t end = take_mark(scanner, &cursor);

		*field = (RecordField){.data = text + start, .size = end - start};
		if (end < size && text[end] == separator)
		{
			start = end + 1;
			continue;
		}

		size_t content_end = start;

		if (end == start && end < size && text[end] == QUOTE)
		{
			size_t closing = pass_quoted(scanner, &cursor, record, field);

			if (closing == size)
				return scanner->is_final ? SCAN_UNCLOSED_QUOTE : SCAN_END;
			field->data++;
			field->size = closing - start - 1;
			field->is_quoted = true;
			content_end = closing + 1;
			end = take_mark(scanner, &cursor);
		}
		while (end < size && text[end] == QUOTE)
			end = take_mark(scanner, &cursor);
		if (end == size && !scanner->is_final)
			return SCAN_END;

		is_last = end == size || text[end] != separator;

		size_t field_end = is_last && end > start && text[end - 1] == '\r' ? end - 1 : end;

		if (!field->is_quoted)
			field->size = field_end - start;
		else if (field_end != content_end)
			return SCAN_TEXT_AFTER_QUOTE;
		start = end < size ? end + 1 : size;
	}

	record->text = span_of(text + scanner->position, start - scanner->position);
	record->field_count = count;
	record->is_ascii = scanner->position >= scanner->ascii_from;
	scanner->position = start;
	scanner->next_mark = cursor;
	return SCAN_RECORD;
}

void
csv_unescape(Record *record, ByteBuffer *scratch)
{
	scratch->size = 0;

	uint8_t *out = bytes_reserve(scratch, record->text.size);

	for (uint32_t i = 0; i < record->field_count && i < RECORD_MAX_FIELDS; i++)
	{
		RecordField *field = &record->fields[i];

		if (!field->has_escapes)
			continue;

		const uint8_t *from = field->data;
		const uint8_t *end = from + field->size;

		field->data = out;
		while (from < end)
		{
			const uint8_t *quote = memchr(from, QUOTE, end - from);
			size_t size = quote != NULL ? quote + 1 - from : end - from;

			memcpy(out, from, size);
			out += size;
			from += size + (quote != NULL);
		}
		field->size = out - field->data;
		field->has_escapes = false;
	}
	record->has_escapes = false;
}
