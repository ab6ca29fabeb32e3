/*
 * Any bytes as a file for a declared table: nothing may crash, and the AVX2 and portable scanners
 * must agree.
 */
#include <stdlib.h>

#include "core/base/cpu.h"
#include "core/base/hash.h"
#include "core/time/datetime.h"
#include "ingest/plain_values.h"
#include "ingest/reader.h"

/* A small archive can hold endless text. */
#define MAX_TEXT (4 * READER_WINDOW_SIZE)
#define MAX_LINES 10000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint64_t
digest_record(Record *record, ByteBuffer *scratch)
{
	uint64_t digest = record->field_count;

	if (record->has_escapes)
		csv_unescape(record, scratch);
	for (uint32_t i = 0; i < record->field_count && i < RECORD_MAX_FIELDS; i++)
	{
		ByteSpan text = span_of(record->fields[i].data, record->fields[i].size);
		PlainZone zone;
		int64_t value;

		if (plain_integer(text, INT64_MAX, &value) || plain_timestamp(text, &value, &zone))
			digest ^= value;
		digest = hash_word(digest + hash_span(text) + record->fields[i].is_quoted);
	}
	return digest + record->is_ascii;
}

static uint64_t
digest_file(ByteSpan file)
{
	static const char *const names[] = {"a", "b", "c"};
	LayoutRequest request = {.header = file.size % 3,
							 .column_names = names,
							 .column_count = 3,
							 .times.written = DATETIME_POSTGRES_EPOCH};
	RecordReader *reader = reader_create(&malloc_allocator);
	FileLayout layout;
	LayoutFailure failure;
	ByteBuffer scratch;
	uint64_t digest = 0;

	bytes_init(&scratch, &malloc_allocator);
	reader_open(reader, (ByteSource){.head = file});
	if (file_layout_detect(&layout, &request, reader->text, reader->is_final, &failure))
	{
		reader_set_layout(reader, &layout);
		while (reader->text_size < MAX_TEXT && reader->line < MAX_LINES && reader_next(reader))
			digest = hash_word(digest + reader->line + digest_record(&reader->record, &scratch));
	}
	bytes_free(&scratch);
	reader_destroy(reader);
	return digest;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bool has_avx2 = cpu_use_avx2;
	uint64_t digest = digest_file(span_of(data, size));

	cpu_use_avx2 = false;
	if (digest_file(span_of(data, size)) != digest)
		abort();
	cpu_use_avx2 = has_avx2;
	return 0;
}
