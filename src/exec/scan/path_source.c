#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "datatype/timestamp.h"
#include "miscadmin.h"

#include "core/base/hash.h"
#include "core/column/paths/path_reader.h"
#include "core/time/datetime.h"
#include "exec/scan/path_source.h"
#include "runtime/functions/convert.h"

/* Up to here integers are exact as doubles, so that one division rounds as parsing would. */
#define LARGEST_EXACT_DOUBLE ((int64) 1 << 53)

static bool
shows_presence(const PathColumn *column)
{
	return column->view == VIEW_HAS_KEY || column->view == VIEW_FALSE;
}

/* What in a path's rest may give the column a value. */
static uint32
rest_that_matters(const PathColumn *column, const JsonPath *path)
{
	switch (column->view)
	{
		case VIEW_STRING:
			return path->type == PATH_STRING ? 0 : path->rest_content & REST_OTHERS;
		case VIEW_INTEGER:
		case VIEW_CONVERTED:
			return path->rest_content & REST_OTHERS;
		case VIEW_TEXT:
		case VIEW_KQL_TEXT:
		case VIEW_CAST_OF_TEXT:
			return path->rest_content & ~REST_NULLS;
		default:
			return path->rest_content;
	}
}

static bool
shows_typed_values(const PathColumn *column, const JsonPath *path, const ColumnInfo *info)
{
	if (path->type == PATH_STRING)
		return column->view == VIEW_TEXT || column->view == VIEW_KQL_TEXT ||
			   column->view == VIEW_STRING;
	if (path->type == PATH_TIME)
		return column->conversion == kql_todatetime_dynamic &&
			   time_word_scale(&path->format) == TICK_DIGITS;
	return path->format.scale == 0 &&
		   (column->view == VIEW_INTEGER || column->conversion == kql_tolong_dynamic ||
			(column->conversion == kql_toint_dynamic && info->range.min >= PG_INT32_MIN &&
			 info->range.max <= PG_INT32_MAX));
}

static bool
is_in_every_row(const StripeReader *stripe, const JsonPath *path)
{
	for (uint32 i = 0; i < path->child_count; i++)
		if (is_in_every_row(stripe, &path->children[i]))
			return true;

	uint32 own_columns[] = {path->typed_column, path->rest_column};
	uint32 count = 0;

	for (size_t i = 0; i < lengthof(own_columns); i++)
		if (own_columns[i] != NO_COLUMN)
			count += stripe_row_count(stripe) - stripe_column(stripe, own_columns[i])->null_count;
	return count == stripe_row_count(stripe);
}

static void
take_stored(PathSource *source, uint32 stored, PathSourceKind kind)
{
	source->stored = stored;
	source->kind = stored != NO_COLUMN ? kind : SOURCE_CONSTANT;
	source->is_absent = stored == NO_COLUMN;
}

/* For ?, whose key may also be a string or be in an array. */
static bool
bind_to_strings(PathSource *source, const StripeReader *stripe)
{
	const PathColumn *column = source->column;
	const JsonPath *path = source->path = stripe_find_path(stripe, column->document, column->keys,
														   column->key_count - 1, &source->depth);

	source->kind = SOURCE_REBUILT;
	return source->depth == column->key_count - 1 &&
		   (path->typed_column != NO_COLUMN || (path->rest_content & REST_OTHERS) != 0);
}

static void
bind_to_paths(PathSource *source, const StripeReader *stripe)
{
	const PathColumn *column = source->column;

	if (column->view == VIEW_HAS_KEY && bind_to_strings(source, stripe))
		return;

	const JsonPath *path = source->path =
		stripe_find_path(stripe, column->document, column->keys, column->key_count, &source->depth);
	uint32 rest = rest_that_matters(column, path) != 0 ? path->rest_column : NO_COLUMN;

	if (source->depth < column->key_count)
		take_stored(source, path->rest_content & REST_OBJECTS ? path->rest_column : NO_COLUMN,
					SOURCE_MAPPED);
	else if (shows_presence(column))
		source->kind = is_in_every_row(stripe, path) ? SOURCE_CONSTANT : SOURCE_PRESENCE;
	else if (path->child_count > 0 || (path->typed_column != NO_COLUMN && rest != NO_COLUMN))
		source->kind = SOURCE_REBUILT;
	else if (path->typed_column == NO_COLUMN)
		take_stored(source, rest, SOURCE_MAPPED);
	else
		take_stored(source, path->typed_column,
					shows_typed_values(column, path, stripe_column(stripe, path->typed_column))
						? SOURCE_STORED
						: SOURCE_MAPPED);
}

/* The server reads these forms as we do: Z, +02, +0200 and +02:00. */
static bool
has_plain_zone(const ScalarFormat *format)
{
	bool has_colon = memchr(format->zone, ':', format->zone_size) != NULL;

	return format->zone[0] == 'Z' ||
		   (abs(format->zone_minutes) < 15 * 60 &&
			(has_colon ? format->zone_size == 6 && format->zone[3] == ':'
					   : format->zone_size == 3 || format->zone_size == 5));
}

static PathSourceKind
source_of_cast(Oid type, const JsonPath *path, KeyRange words)
{
	int64 greatest = type == INT2OID   ? PG_INT16_MAX
					 : type == INT4OID ? PG_INT32_MAX
					 : type == INT8OID ? PG_INT64_MAX
									   : LARGEST_EXACT_DOUBLE;

	if (type == TIMESTAMPTZOID)
		return path->type == PATH_TIME && path->format.scale <= MAX_TIMESTAMP_PRECISION &&
					   has_plain_zone(&path->format)
				   ? SOURCE_MAPPED
				   : SOURCE_CAST;
	if (path->type != PATH_NUMBER || words.min < -greatest || words.max > greatest)
		return SOURCE_CAST;
	if (type == FLOAT8OID)
		return SOURCE_MAPPED;
	return path->format.scale == 0 ? SOURCE_STORED : SOURCE_CAST;
}

static bool
maps_typed_cells(const PathSource *source)
{
	return source->path != NULL && source->stored != NO_COLUMN &&
		   source->stored == source->path->typed_column;
}

/* Takes over from the binding of what is cast. */
static void
bind_cast(PathSource *source, const StripeReader *stripe)
{
	if (source->is_absent)
		return;
	source->kind = maps_typed_cells(source)
					   ? source_of_cast(source->column->type, source->path,
										stripe_column(stripe, source->stored)->range)
					   : SOURCE_CAST;
	if (source->kind == SOURCE_CAST)
		source->stored = NO_COLUMN;
}

static void
bind(PathSource *source, const ScanColumns *columns)
{
	const PathColumn *column = source->column;
	const ColumnInfo *document = scan_column_info(columns, column->document);

	if (document == NULL ||
		(column->view == VIEW_FALSE && column->key_count == 0 && document->null_count == 0))
		source->kind = SOURCE_CONSTANT;
	else if (document->encoding == ENCODING_PATHS)
		bind_to_paths(source, columns->part->stripe);
	else
		take_stored(source, column->document, SOURCE_MAPPED);
	if (column->cast != NULL)
		bind_cast(source, columns->part->stripe);
}

const PathSource *
scan_path_source(const ScanColumns *columns, int column)
{
	uint32 index = column - columns->paths->table->natts;

	if (index >= (uint32) list_length(columns->paths->columns))
		return NULL;

	const StripeReader *stripe = columns->part->stripe;
	PathSource *source = &columns->path_sources[index];

	if (source->opening != stripe_opening(stripe))
	{
		*source = (PathSource){list_nth(columns->paths->columns, (int) index),
							   stripe_opening(stripe), .stored = NO_COLUMN};
		bind(source, columns);
	}
	return source;
}

DictionaryId
path_dictionary_id(const PathSource *source, DictionaryId stored)
{
	uint64 how =
		source->kind | source->is_absent << 3 | (source->path != NULL) << 4 | source->depth << 8;

	if (source->kind == SOURCE_MAPPED && maps_typed_cells(source))
	{
		how |= (uint64) source->path->type << 32;
		stored.high ^= hash_span(span_of(&source->path->format, sizeof(ScalarFormat)));
	}
	stored.low ^= hash_word(how);
	return stored;
}

NullableDatum
path_constant(const PathSource *source, const ScanColumns *columns)
{
	const PathColumn *column = source->column;
	bool is_null;

	if (scan_column_info(columns, column->document) != NULL)
		return (NullableDatum){!source->is_absent && column->view == VIEW_HAS_KEY,
							   source->is_absent};

	Datum document = getmissingattr(columns->paths->table, column->document + 1, &is_null);

	if (is_null)
		return (NullableDatum){0, true};
	return path_column_value(column, 0, document_value(DatumGetJsonbP(document)));
}

static NullableDatum
map_typed_cell(const PathSource *source, Cell cell)
{
	const JsonPath *path = source->path;
	uint32 room[SCALAR_ROOM / sizeof(uint32)];

	JsonValue stored = path_cell_value(path, cell, (uint8 *) room);
	JsonbValue value = {.type = jbvString, .val.string = {(int) stored.size, (char *) stored.data}};

	if (stored.type == JSON_NUMBER)
		value = (JsonbValue){.type = jbvNumeric, .val.numeric = (Numeric) room};
	return path_column_value(source->column, source->depth, value);
}

/* False unless mere arithmetic turns the stored words into the column's values. */
static bool
scale_words(const PathSource *source, const ScanColumns *columns, Cell *cells, uint32 count)
{
	const PathColumn *column = source->column;
	KeyRange words = stripe_column(columns->part->stripe, source->stored)->range;

	if (column->type == TIMESTAMPTZOID)
		for (uint32 i = 0; i < count; i++)
			cells[i] = cells[i] != 0 ? datetime_to_timestamp((int64) cells[i]) : 0;
	else if (column->type == FLOAT8OID &&
			 source_of_cast(FLOAT8OID, source->path, words) == SOURCE_MAPPED)
		for (uint32 i = 0; i < count; i++)
			cells[i] = Float8GetDatum((double) (int64) cells[i] /
									  (double) powers_of_ten[source->path->format.scale]);
	else
		return false;
	return true;
}

/* `arena` is NULL if the values need only last as long as the batch. */
static void
map_cells(const PathSource *source, ScanColumns *columns, Results results, uint32 count,
		  Arena *arena)
{
	Cell *cells = (Cell *) results.values;
	bool is_typed = maps_typed_cells(source);

	if (is_typed && scale_words(source, columns, cells, count))
		return;

	MemoryContext caller = MemoryContextSwitchTo(columns->scratch.context);
	ValueType type = value_type_of(source->column->type);

	for (uint32 i = 0; i < count; i++)
	{
		NullableDatum result = {0, true};

		CHECK_FOR_INTERRUPTS();
		if (!results.nulls[i])
			result = is_typed ? map_typed_cell(source, cells[i])
							  : path_column_value(source->column, source->depth,
												  document_value((Jsonb *) cells[i]));
		if (!result.isnull && arena != NULL)
			result.value = value_copy(type, result.value, arena);
		results_set(results, i, type, result.value, result.isnull);
	}
	MemoryContextSwitchTo(caller);
}

void
path_map_cells(const PathSource *source, ScanColumns *columns, Cell *values, bool *nulls,
			   uint32 count, Arena *arena)
{
	map_cells(source, columns, (Results){(Datum *) values, nulls}, count, arena);
}

bool
path_compute(const PathSource *source, Batch *batch, Vector *vector)
{
	ScanColumns *columns = batch->producer;
	StripeReader *stripe = columns->part->stripe;
	Arena *arena = &columns->scratch.arena;
	Results results = results_for(batch);
	Cell *cells = (Cell *) results.values;
	PathSource whole = {source->column, .kind = SOURCE_MAPPED};

	if (source->kind == SOURCE_CAST)
	{
		*vector = expr_evaluate(source->column->compiled_cast, batch);
		return true;
	}
	if (source->kind == SOURCE_PRESENCE)
	{
		if (!stripe_read_absence(stripe, source->path, batch->rows, results.nulls))
			return false;
		for (uint32 row = 0; row < batch->count; row++)
			results.values[row] = !results.nulls[row] && source->column->view == VIEW_HAS_KEY;
		*vector = results_vector(results, batch);
		return true;
	}
	if (source->path == NULL)
	{
		/*
		 * The batch decodes whole documents once for all their paths. That may bind `source` anew.
		 */
		const Vector *documents = batch_column(batch, source->column->document);

		for (uint32 row = 0; row < batch->count; row++)
		{
			cells[row] = vector_get(documents, row).value;
			results.nulls[row] = vector_get(documents, row).isnull;
		}
		source = &whole;
	}
	else if (source->kind == SOURCE_MAPPED
				 ? !stripe_read_values(stripe, source->stored, batch->rows, arena, cells,
									   results.nulls)
				 : !stripe_read_path(stripe, source->path, batch->rows, arena, cells,
									 results.nulls))
		return false;
	map_cells(source, columns, results, batch->count, NULL);
	*vector = results_vector(results, batch);
	return true;
}

bool
path_may_contain(const PathSource *source, ScanColumns *columns, bool *maybe)
{
	MemoryContext caller = MemoryContextSwitchTo(columns->scratch.context);
	JsonbIterator *iterator = JsonbIteratorInit(&source->column->operand->root);
	JsonbIteratorToken token;
	JsonbValue value;
	bool is_sound = true;

	*maybe = true;
	while (is_sound && *maybe && (token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
		if ((token == WJB_KEY || token == WJB_VALUE || token == WJB_ELEM) &&
			value.type == jbvString)
			is_sound = stripe_may_match(
				columns->part->stripe, source->column->document,
				text_matcher_create(MATCH_EQUALS, false,
									span_of(value.val.string.val, value.val.string.len),
									&columns->scratch.arena),
				maybe);
	MemoryContextSwitchTo(caller);
	return is_sound;
}
