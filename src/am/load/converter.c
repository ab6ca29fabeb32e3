#include "postgres.h"

#include "am/load/converter.h"
#include "core/time/datetime.h"
#include "pg/allocator.h"

Converter *
converter_create(TupleDesc descriptor, FileRecords *records, bool checks_not_null)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	Converter *converter = palloc0(sizeof(*converter));

	converter->context = CurrentMemoryContext;
	converter->records = records;
	converter->reader = value_reader_create(records);
	converter->attribute_count = descriptor->natts;
	converter->row = palloc(descriptor->natts * sizeof(Field));
	converter->columns = columns_describe(descriptor);
	converter->inputs = palloc(converter->columns.count * sizeof(ColumnInput));
	bytes_init(&converter->overflow, &allocator);
	for (uint32 i = 0; i < converter->columns.count; i++)
	{
		const LoadColumn *column = &converter->columns.columns[i];

		converter->checks_not_null |= checks_not_null && column->attribute->attnotnull;
		column_input_init(&converter->inputs[i], column,
						  &converter->row[column->attribute->attnum - 1]);
	}
	return converter;
}

static void
clear_row(Converter *converter)
{
	for (int i = 0; i < converter->attribute_count; i++)
		converter->row[i] = (Field){.is_null = true};
}

void
converter_begin_file(Converter *converter)
{
	clear_row(converter);
	if (!converter->records->layout->has_named_fields)
		return;
	if (converter->keys == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(converter->context);

		converter->keys = key_map_create(&converter->columns);
		MemoryContextSwitchTo(caller);
	}
	key_map_begin_file(converter->keys, converter->records->layout);
}

static RecordStatus
fill_by_position(Converter *converter)
{
	const Record *record = &converter->records->reader->record;
	const FileLayout *layout = converter->records->layout;

	for (uint32 i = 0; i < layout->field_count; i++)
	{
		const RecordField *field = &record->fields[i];
		ColumnInput *input = &converter->inputs[layout->columns[i]];

		if (record_field_is_null(field))
			*input->slot = (Field){.is_null = true};
		else if (input->shortcut == SHORTCUT_TEXT)
			*input->slot = (Field){.data = field->data, .size = field->size};
		else if (!read_declared_value(converter->reader, input, span_of(field->data, field->size)))
			return RECORD_BAD;
	}
	return RECORD_READY;
}

static ColumnInput *
input_of(const Converter *converter, const LoadColumn *column)
{
	return &converter->inputs[column - converter->columns.columns];
}

static void
add_to_overflow(Converter *converter, const NamedValue *value)
{
	ByteBuffer *json = &converter->overflow;
	Repairs *repairs = &converter->records->values.repairs;
	uint8 opener = json->size == 0 ? '{' : ',';

	*bytes_extend(json, 1) = opener;
	append_json_value(json, &(NamedValue){.text = value->key, .notation = NOTATION_PROSE}, repairs);
	*bytes_extend(json, 1) = ':';
	append_json_value(json, value, repairs);
}

static RecordStatus
fill_by_name(Converter *converter)
{
	const NamedValues *values = &converter->records->values;
	const ColumnSet *columns = &converter->columns;

	clear_row(converter);
	converter->overflow.size = 0;
	for (size_t i = 0; i < named_values_count(values); i++)
	{
		NamedValue *value = &named_values_list(values)[i];
		const Key *key = key_map_find(converter->keys, value, i);

		if (key == NULL || key->column == NULL)
		{
			if (value_is_dispensable(columns, value))
				continue;
			if (columns->overflow == NULL)
				return RECORD_MISFIT;
			add_to_overflow(converter, value);
			continue;
		}

		ColumnInput *input = input_of(converter, key->column);
		RecordStatus status = RECORD_READY;

		if (value->notation == NOTATION_NULL)
			continue;
		if (input->shortcut == SHORTCUT_TEXT && value->notation != NOTATION_TIME)
			*input->slot = (Field){.data = value->text.data, .size = value->text.size};
		else
			status = read_named_value(converter->reader, input, value, key->time_hint);
		if (status != RECORD_READY)
			return status;
	}
	if (converter->overflow.size == 0)
		return RECORD_READY;
	*bytes_extend(&converter->overflow, 1) = '}';
	return read_declared_value(converter->reader, input_of(converter, columns->overflow),
							   bytes_span(&converter->overflow))
			   ? RECORD_READY
			   : RECORD_BAD;
}

static bool
check_not_null(Converter *converter)
{
	for (uint32 i = 0; i < converter->columns.count; i++)
	{
		Form_pg_attribute attribute = converter->columns.columns[i].attribute;

		if (converter->inputs[i].slot->is_null && attribute->attnotnull)
			return fault_set(&converter->records->fault, ERRCODE_NOT_NULL_VIOLATION,
							 "null value in column \"%s\" violates not-null constraint",
							 NameStr(attribute->attname));
	}
	return true;
}

void
converter_count_row(Converter *converter, const Field *row)
{
	Counts *counts = &converter->records->counts;
	const LoadColumn *column = converter->columns.time;

	counts->rows++;
	if (column == NULL || row[column->attribute->attnum - 1].is_null)
		return;

	const ColumnInput *input = input_of(converter, column);
	int64 ticks = row[column->attribute->attnum - 1].word;

	if (input->shortcut != SHORTCUT_DATETIME && !datetime_from_timestamp(ticks, &ticks))
		return;
	counts->oldest = counts->has_times ? Min(counts->oldest, ticks) : ticks;
	counts->newest = Max(counts->newest, ticks);
	counts->has_times = true;
}

RecordStatus
converter_next(Converter *converter)
{
	FileRecords *records = converter->records;
	RecordStatus status;

	while ((status = records_next(records)) == RECORD_READY)
	{
		value_reader_begin_row(converter->reader);
		status = records->layout->has_named_fields ? fill_by_name(converter)
												   : fill_by_position(converter);
		if (status == RECORD_READY && converter->checks_not_null && !check_not_null(converter))
			status = RECORD_BAD;
		if (status != RECORD_BAD || !records_reject(records))
			break;
	}
	return status;
}
