#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "am/load/column_input.h"
#include "am/load/target.h"
#include "core/base/hash.h"
#include "core/format/json_string.h"
#include "core/time/datetime.h"
#include "ingest/json.h"
#include "ingest/plain_values.h"
#include "pg/allocator.h"
#include "runtime/recognize.h"
#include "storage/layout.h"

/* Logs repeat themselves, so what an input function returned is remembered for a while. */
#define MEMO_SLOTS 2048
#define MEMO_MEMORY ((size_t) 4 << 20)

/* Shorter numbers are left to the input function, which reads 20240305 as a date. */
#define MIN_UNIX_TIME_SIZE 9
#define MAX_SHOWN_VALUE 100

typedef struct Memo
{
	const ColumnInput *input; /* NULL in a free slot */
	ByteSpan text;
	Field value;
} Memo;

struct ValueReader
{
	FileRecords *records;
	ByteBuffer json;

	bool zone_is_fixed; /* the session's zone has had one offset ever */
	long zone_seconds;  /* that offset, or the one in zone_minute */
	int64 zone_minute;

	MemoryContext memo_context;
	bool memo_is_full;
	Memo memos[MEMO_SLOTS];
};

static Shortcut
shortcut_for(Oid type, int32 typmod)
{
	if (typmod >= 0)
		return SHORTCUT_NONE;
	switch (type)
	{
		case TEXTOID:
		case VARCHAROID:
			return GetDatabaseEncoding() == PG_UTF8 ? SHORTCUT_TEXT : SHORTCUT_NONE;
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return SHORTCUT_INTEGER;
		case TIMESTAMPOID:
			return SHORTCUT_TIMESTAMP;
		case TIMESTAMPTZOID:
			return SHORTCUT_TIMESTAMPTZ;
		default:
			return type_is_kql_datetime(type) ? SHORTCUT_DATETIME : SHORTCUT_NONE;
	}
}

void
column_input_init(ColumnInput *input, const LoadColumn *column, Field *slot)
{
	Oid function;

	*input = (ColumnInput){column, slot, .typmod = column->attribute->atttypmod};
	input->type = getBaseTypeAndTypmod(column->attribute->atttypid, &input->typmod);
	input->shortcut = shortcut_for(input->type, input->typmod);
	input->is_json = input->type == JSONBOID || input->type == JSONOID;
	input->is_string = input->type == TEXTOID || input->type == VARCHAROID ||
					   input->type == BPCHAROID || input->type == NAMEOID;
	input->is_plain = type_has_plain_input(input->type);
	getTypeInputInfo(input->type, &function, &input->parameter);
	fmgr_info(function, &input->function);
}

Datum
field_datum(Form_pg_attribute attribute, Field field)
{
	if (attribute->attbyval)
		return Int64GetDatum(field.word);
	if (attribute->attlen == -1)
		return PointerGetDatum(
			cstring_to_text_with_len((const char *) field.data, (int) field.size));
	return PointerGetDatum(memcpy(palloc(field.size), field.data, field.size));
}

ValueReader *
value_reader_create(FileRecords *records)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	ValueReader *reader = palloc0(sizeof(*reader));

	reader->records = records;
	bytes_init(&reader->json, &allocator);
	reader->zone_is_fixed = pg_get_timezone_offset(session_timezone, &reader->zone_seconds);
	reader->zone_minute = -1;
	reader->memo_context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am load values", ALLOCSET_DEFAULT_SIZES);
	return reader;
}

void
value_reader_begin_row(ValueReader *reader)
{
	if (!reader->memo_is_full)
		return;
	MemoryContextReset(reader->memo_context);
	memset(reader->memos, 0, sizeof(reader->memos));
	reader->memo_is_full = false;
}

static void
blame_column(ValueReader *reader, const ColumnInput *input)
{
	Fault *fault = &reader->records->fault;

	fault->column_name = NameStr(input->column->attribute->attname);
	if (reader->records->reader->line == 1 && reader->records->layout->kind == RECORDS_CSV &&
		fault->hint[0] == '\0')
		strlcpy(fault->hint, "If this line is a header, say --header.", sizeof(fault->hint));
}

/*
 * Workers can have no subtransaction. None is needed when a base type's input function refuses its
 * text, since it holds nothing but memory then. Any other error goes on its way.
 */
static void
take_error_as_fault(ValueReader *reader, const ColumnInput *input)
{
	Fault *fault = &reader->records->fault;

	MemoryContextSwitchTo(reader->memo_context);

	ErrorData *error = CopyErrorData();

	if (!input->is_plain || ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
		PG_RE_THROW();
	FlushErrorState();
	fault_set(fault, error->sqlerrcode, "%s", error->message);
	strlcpy(fault->detail, error->detail != NULL ? error->detail : "", sizeof(fault->detail));
	strlcpy(fault->hint, error->hint != NULL ? error->hint : "", sizeof(fault->hint));
	blame_column(reader, input);
}

static bool
call_input_function(ValueReader *reader, ColumnInput *input, ByteSpan text)
{
	Form_pg_attribute attribute = input->column->attribute;
	Memo *memo = &reader->memos[(hash_span(text) + attribute->attnum) % MEMO_SLOTS];

	if (memo->input == input && span_equals(memo->text, text))
	{
		*input->slot = memo->value;
		return true;
	}

	MemoryContext caller = MemoryContextSwitchTo(reader->memo_context);
	char *copy = pnstrdup((const char *) text.data, text.size);

	*memo = (Memo){.text = span_of(copy, text.size)};
	PG_TRY();
	{
		char *converted = GetDatabaseEncoding() == PG_UTF8
							  ? copy
							  : pg_any_to_server(copy, (int) text.size, PG_UTF8);
		Datum value =
			InputFunctionCall(&input->function, converted, input->parameter, input->typmod);

		*input->slot = memo->value = layout_field(attribute, value, false);
		memo->input = input;
	}
	PG_CATCH();
	{
		take_error_as_fault(reader, input);
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	reader->memo_is_full = MemoryContextMemAllocated(reader->memo_context, true) > MEMO_MEMORY;
	return memo->input != NULL;
}

static int64
local_to_utc(ValueReader *reader, int64 ticks)
{
	if (!reader->zone_is_fixed && ticks / TICKS_PER_MINUTE != reader->zone_minute)
	{
		CivilDate date = calendar_date((int32) (ticks / TICKS_PER_DAY));
		struct pg_tm clock = {.tm_year = date.year,
							  .tm_mon = date.month,
							  .tm_mday = date.day,
							  .tm_hour = (int) (ticks % TICKS_PER_DAY / TICKS_PER_HOUR),
							  .tm_min = (int) (ticks % TICKS_PER_HOUR / TICKS_PER_MINUTE)};

		reader->zone_seconds = -DetermineTimeZoneOffset(&clock, session_timezone);
		reader->zone_minute = ticks / TICKS_PER_MINUTE;
	}
	reader->records->counts.zoneless_times++;
	return ticks - reader->zone_seconds * TICKS_PER_SECOND;
}

static bool
refuse_time(ValueReader *reader, const ColumnInput *input, ByteSpan text, const char *cause,
			const char *hint)
{
	Fault *fault = &reader->records->fault;

	fault_set(fault, ERRCODE_INVALID_DATETIME_FORMAT, "\"%.*s\" %s",
			  (int) Min(text.size, MAX_SHOWN_VALUE), text.data, cause);
	strlcpy(fault->hint, hint, sizeof(fault->hint));
	blame_column(reader, input);
	return false;
}

static bool
time_in_utc(ValueReader *reader, const ColumnInput *input, ByteSpan text, LogTime time,
			int64 *ticks)
{
	if (time.is_ambiguous)
		return refuse_time(reader, input, text, "could have the day or the month first",
						   "Say which, as in --time-format '%d/%m/%Y %T'.");
	*ticks = time.has_zone ? time.ticks : local_to_utc(reader, time.ticks);
	return datetime_is_valid(*ticks) || refuse_time(reader, input, text, "is out of range", "");
}

static bool
store_time(ValueReader *reader, ColumnInput *input, ByteSpan text, LogTime time)
{
	int64 ticks;

	if (!time_in_utc(reader, input, text, time, &ticks))
		return false;
	*input->slot = (Field){.word = input->shortcut == SHORTCUT_DATETIME
									   ? ticks
									   : datetime_to_timestamp(ticks + TICKS_PER_MICROSECOND / 2)};
	return true;
}

static bool
take_timestamp_shortcut(ValueReader *reader, Shortcut shortcut, ByteSpan text, int64 *value)
{
	PlainZone zone;

	if (!plain_timestamp(text, value, &zone))
		return false;
	if (shortcut == SHORTCUT_TIMESTAMP)
		return zone != PLAIN_ZONE_OFFSET;
	if (zone != PLAIN_ZONE_NONE)
		return true;
	reader->records->counts.zoneless_times++;
	*value -= reader->zone_seconds * INT64CONST(1000000);
	return reader->zone_is_fixed;
}

static bool
read_declared_time(ValueReader *reader, ColumnInput *input, ByteSpan text)
{
	const TimeRules *rules = &reader->records->layout->times;
	bool is_iso = text.size > 4 && text.data[4] == '-' && rules->format[0] == '\0';
	LogTime time = {0};

	if (is_iso && input->shortcut == SHORTCUT_DATETIME &&
		datetime_read(text, &time.ticks, &time.has_zone) == DATETIME_OK)
		return store_time(reader, input, text, time);
	if (is_iso && input->shortcut != SHORTCUT_DATETIME)
	{
		*input->slot = (Field){0};
		if (take_timestamp_shortcut(reader, input->shortcut, text, &input->slot->word))
			return true;
		if (memchr(text.data, ',', text.size) == NULL)
			return call_input_function(reader, input, text);
	}
	if (log_time_read(text, rules, &time) ||
		(text.size >= MIN_UNIX_TIME_SIZE && log_time_read_unix(text, &time)))
		return store_time(reader, input, text, time);
	return call_input_function(reader, input, text);
}

bool
read_declared_value(ValueReader *reader, ColumnInput *input, ByteSpan text)
{
	int64 word;

	if (input->shortcut >= SHORTCUT_DATETIME)
		return read_declared_time(reader, input, text);
	if (input->shortcut == SHORTCUT_TEXT)
		*input->slot = (Field){.data = text.data, .size = text.size};
	else if (input->shortcut == SHORTCUT_INTEGER &&
			 plain_integer(text, PG_INT64_MAX >> (64 - 8 * input->column->attribute->attlen),
						   &word))
		*input->slot = (Field){.word = word};
	else
		return call_input_function(reader, input, text);
	return true;
}

static void
append_json_string(ByteBuffer *json, ByteSpan text)
{
	size_t size = json_string_size(text);

	json_string_write(text, size, bytes_extend(json, size));
}

static bool
holds_json(const NamedValue *value)
{
	return value->notation == NOTATION_NESTED ||
		   (value->notation == NOTATION_BARE && json_is_nested(value->text));
}

void
append_json_value(ByteBuffer *json, const NamedValue *value, Repairs *repairs)
{
	const TypeSet scalars = TYPE_BIT(INFERRED_BOOL) | TYPE_BIT(INFERRED_DECIMAL);
	ByteSpan text = value->text;
	TypedValue typed;

	if (value->notation == NOTATION_NULL)
		text = span_of_string("null");
	else if (holds_json(value))
		text = json_for_jsonb(repairs, text);
	else if (text.size == 0 || value_fits(value, scalars, TIME_HINT_NONE, NULL, &typed) == 0)
	{
		append_json_string(json, text);
		return;
	}
	else if ((text.data[0] | ' ') == 't' || (text.data[0] | ' ') == 'f')
		text = span_of_string(typed.integer ? "true" : "false");
	bytes_append(json, text.data, text.size);
}

static bool
read_json(ValueReader *reader, ColumnInput *input, const NamedValue *value)
{
	reader->json.size = 0;
	append_json_value(&reader->json, value, &reader->records->values.repairs);
	return call_input_function(reader, input, bytes_span(&reader->json));
}

/* A text log's time, for a column that is not of a plain time type. */
static bool
read_time_as_text(ValueReader *reader, ColumnInput *input, const NamedValue *value)
{
	NamedValues *values = &reader->records->values;
	char *text = arena_alloc(&values->repairs.arena, DATETIME_TEXT_SIZE);
	int64 ticks;

	if (!time_in_utc(reader, input, value->text, values->time, &ticks))
		return false;

	NamedValue printed = {value->key, span_of(text, datetime_format(ticks, text)), NOTATION_PROSE};

	return input->is_json ? read_json(reader, input, &printed)
						  : read_declared_value(reader, input, printed.text);
}

static RecordStatus
status_of(bool was_read)
{
	return was_read ? RECORD_READY : RECORD_BAD;
}

static RecordStatus
read_inferred_value(ValueReader *reader, ColumnInput *input, const NamedValue *value, TimeHint hint)
{
	const LoadColumn *column = input->column;
	const TimeRules *rules = &reader->records->layout->times;
	TypedValue typed = {.time = reader->records->values.time};
	TypeSet widenings = column->widenings;

	if (input->shortcut >= SHORTCUT_DATETIME && hint == TIME_HINT_GIVEN)
		widenings &= TIME_TYPES;
	if (value_fits(value, TYPE_BIT(column->type), hint, rules, &typed) == 0)
	{
		if (value_fits(value, widenings, hint, rules, &typed) != 0)
			return RECORD_MISFIT;

		/* Zero is how programs say "never". */
		if (span_equals(value->text, span_of_string("0")))
			return status_of(store_time(reader, input, value->text,
										(LogTime){DATETIME_UNIX_EPOCH, .has_zone = true}));
		return status_of(refuse_time(reader, input, value->text, "is not a time",
									 "If it is, describe it with --time-format."));
	}
	*input->slot = (Field){.word = typed.integer};
	if (column->type == INFERRED_REAL)
		memcpy(&input->slot->word, &typed.real, sizeof(typed.real));
	else if (column->type == INFERRED_DECIMAL)
		return status_of(call_input_function(reader, input, value->text));
	else if (input->shortcut >= SHORTCUT_DATETIME)
		return status_of(store_time(reader, input, value->text, typed.time));
	return RECORD_READY;
}

RecordStatus
read_named_value(ValueReader *reader, ColumnInput *input, const NamedValue *value, TimeHint hint)
{
	LogTime time = reader->records->values.time;
	bool is_time = value->notation == NOTATION_TIME;

	if (is_time && (input->is_string || input->is_json))
		return status_of(read_time_as_text(reader, input, value));
	if (input->is_json)
		return status_of(read_json(reader, input, value));
	if (input->is_string)
		return status_of(read_declared_value(reader, input, value->text));
	if (value->text.size == 0)
		return RECORD_READY;
	if (input->column->is_inferred)
		return read_inferred_value(reader, input, value, hint);
	if (input->shortcut >= SHORTCUT_DATETIME &&
		(is_time ||
		 (value->notation == NOTATION_LITERAL && log_time_read_unix(value->text, &time))))
		return status_of(store_time(reader, input, value->text, time));
	return status_of(is_time ? read_time_as_text(reader, input, value)
							 : read_declared_value(reader, input, value->text));
}
