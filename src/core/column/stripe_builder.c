#include "core/column/stripe_builder.h"

#include "core/column/column_writer.h"

/* A larger result is released rather than kept for the next stripe. */
#define LARGEST_KEPT_BODY ((size_t) 16 << 20)

/* What a row holds in each column, apart from copies of new values. */
#define WORD_ROW_MEMORY (sizeof(int64_t) + sizeof(bool))
#define TEXT_ROW_MEMORY sizeof(uint32_t)

struct StripeBuilder
{
	Allocator allocator;
	StripeEffort effort;
	uint32_t row_count;
	uint32_t column_count;
	size_t row_memory;
	size_t memory;
	Arena copies;
	Arena scratch;
	ByteBuffer head;
	ByteBuffer body;
	ColumnBuilder columns[];
};

StripeBuilder *
stripe_builder_create(const ColumnSpec *columns, uint32_t column_count, StripeEffort effort,
					  const Allocator *allocator)
{
	StripeBuilder *builder =
		allocator_get(allocator, sizeof(StripeBuilder) + column_count * sizeof(ColumnBuilder));

	*builder =
		(StripeBuilder){.allocator = *allocator, .effort = effort, .column_count = column_count};
	arena_init(&builder->copies, allocator);
	arena_init(&builder->scratch, allocator);
	bytes_init(&builder->head, allocator);
	bytes_init(&builder->body, allocator);
	for (uint32_t i = 0; i < column_count; i++)
	{
		column_builder_init(&builder->columns[i], columns[i], allocator, &builder->copies);
		builder->row_memory +=
			value_kind_is_word(columns[i].kind) ? WORD_ROW_MEMORY : TEXT_ROW_MEMORY;
	}
	return builder;
}

void
stripe_builder_destroy(StripeBuilder *builder)
{
	Allocator allocator = builder->allocator;

	for (uint32_t i = 0; i < builder->column_count; i++)
		column_builder_free(&builder->columns[i]);
	arena_free(&builder->copies);
	arena_free(&builder->scratch);
	bytes_free(&builder->head);
	bytes_free(&builder->body);
	allocator_put(&allocator, builder);
}

void
stripe_builder_add(StripeBuilder *builder, const Field *row)
{
	size_t entries_size = 0;

	if (builder->body.capacity > LARGEST_KEPT_BODY)
		bytes_free(&builder->body);
	for (uint32_t i = 0; i < builder->column_count; i++)
	{
		ColumnBuilder *column = &builder->columns[i];

		if (value_kind_is_word(column->spec.kind))
		{
			*(int64_t *) bytes_extend(&column->words, sizeof(int64_t)) =
				row[i].is_null ? 0 : row[i].word;
			*bytes_extend(&column->nulls, sizeof(bool)) = row[i].is_null;
			continue;
		}
		if (row[i].is_null)
			text_table_add_null(&column->texts);
		else
			text_table_add(&column->texts, span_of(row[i].data, row[i].size));
		entries_size += column->texts.entries.size + column->texts.slots.size;
	}
	builder->row_count++;
	builder->memory = builder->row_count * builder->row_memory + entries_size +
					  (builder->copies.size - builder->copies.left);
}

uint32_t
stripe_builder_row_count(const StripeBuilder *builder)
{
	return builder->row_count;
}

size_t
stripe_builder_memory(const StripeBuilder *builder)
{
	return builder->memory;
}

bool
stripe_builder_is_full(const StripeBuilder *builder)
{
	return builder->row_count == STRIPE_MAX_ROWS || builder->memory >= STRIPE_MAX_MEMORY;
}

static void
forget_rows(StripeBuilder *builder)
{
	for (uint32_t i = 0; i < builder->column_count; i++)
	{
		builder->columns[i].words.size = 0;
		builder->columns[i].nulls.size = 0;
		text_table_reset(&builder->columns[i].texts);
	}
	arena_reset(&builder->copies);
	builder->row_count = 0;
	builder->memory = 0;
}

ByteSpan
stripe_builder_finish(StripeBuilder *builder)
{
	ByteBuffer *head = &builder->head;
	ByteBuffer *body = &builder->body;
	ColumnWriter writer = {head,
						   body,
						   &builder->scratch,
						   builder->row_count,
						   builder->effort == STRIPE_TO_KEEP,
						   builder->column_count};

	head->size = 0;
	body->size = 0;

	/* Room that stays untouched costs nothing, whereas growing would hold two copies. */
	if (builder->memory > STRIPE_MAX_MEMORY / 2)
		bytes_reserve(body, builder->memory + STRIPE_MAX_MEMORY / 2);
	bytes_extend(head, sizeof(StripeHeader) + builder->column_count * sizeof(ColumnHeader));
	if (writer.is_to_keep)
		mark_quoted_columns(builder->columns, builder->column_count);
	for (uint32_t i = 0; i < builder->column_count; i++)
		column_writer_offer_reference(&writer, i, &builder->columns[i]);
	for (uint32_t i = 0; i < builder->column_count; i++)
	{
		ColumnHeader header = column_write(&writer, &builder->columns[i]);

		memcpy(head->data + sizeof(StripeHeader) + i * sizeof(header), &header, sizeof(header));
	}

	StripeHeader header = {STRIPE_MAGIC, STRIPE_FORMAT_VERSION, builder->row_count,
						   builder->column_count, head->size};
	size_t body_size = body->size;

	memcpy(head->data, &header, sizeof(header));
	forget_rows(builder);
	bytes_extend(body, head->size + PACKED_SLACK);
	memmove(body->data + head->size, body->data, body_size);
	memcpy(body->data, head->data, head->size);
	memset(body->data + head->size + body_size, 0, PACKED_SLACK);
	return bytes_span(body);
}
