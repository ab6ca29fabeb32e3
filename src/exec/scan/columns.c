#include "postgres.h"

#include "access/htup_details.h"

#include "exec/scan/derived.h"
#include "exec/scan/path_source.h"
#include "storage/layout.h"

/* A dictionary up to this size is decoded whole, which spares later batches any check. */
#define SMALL_DICTIONARY_BYTES (32 << 10)
#define SMALLEST_BATCH 64

#define ST_SORT sort_codes
#define ST_ELEMENT_TYPE uint32
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

ScanColumns *
scan_columns_create(Relation table, const PathColumns *paths, Snapshot snapshot)
{
	ScanColumns *columns = palloc0(sizeof(ScanColumns));

	columns->descriptor = paths->descriptor;
	columns->paths = paths;
	columns->path_sources = palloc0(sizeof(PathSource) * list_length(paths->columns));
	columns->reader = table_reader_begin(table, snapshot);
	columns->context = CurrentMemoryContext;
	columns->dictionaries = palloc0(sizeof(ColumnDictionary *) * columns->descriptor->natts);
	scratch_init(&columns->scratch);
	return columns;
}

bool
scan_columns_next_part(ScanColumns *columns)
{
	scratch_reset(&columns->scratch);
	columns->part = table_reader_next_part(columns->reader);
	return columns->part != NULL;
}

static DerivedColumn *
as_derived(const ScanColumns *columns, int column)
{
	int index = column - columns->descriptor->natts;

	return index >= 0 ? list_nth(columns->derived, index) : NULL;
}

void
scan_columns_derive(ScanColumns *columns, const RowSet *rows)
{
	ListCell *cell;

	foreach (cell, columns->derived)
		while (!((DerivedColumn *) lfirst(cell))->methods->start_part(lfirst(cell), columns, rows))
			table_reader_recover(columns->reader);
}

uint32
scan_stored_column(const ScanColumns *columns, int column)
{
	if (column < columns->paths->table->natts)
		return column < columns->part->attribute_count ? column : NO_COLUMN;

	const PathSource *source = scan_path_source(columns, column);

	return source != NULL ? source->stored : NO_COLUMN;
}

const ColumnInfo *
scan_stored_info(const ScanColumns *columns, int column)
{
	uint32 stored = scan_stored_column(columns, column);

	return stored != NO_COLUMN ? stripe_column(columns->part->stripe, stored) : NULL;
}

/* NULL unless the column is a path whose values have to be computed. */
static const PathSource *
as_computed(const ScanColumns *columns, int column)
{
	const PathSource *source = scan_path_source(columns, column);

	return source != NULL && source->kind != SOURCE_STORED ? source : NULL;
}

const ColumnInfo *
scan_column_info(const ScanColumns *columns, int column)
{
	return as_computed(columns, column) == NULL ? scan_stored_info(columns, column) : NULL;
}

uint32
scan_document_column(const ScanColumns *columns, int column)
{
	const PathSource *source = scan_path_source(columns, column);
	int document = source != NULL ? source->column->document : column;
	const ColumnInfo *info = scan_column_info(columns, document);

	return info != NULL && info->kind == VALUE_DOCUMENT ? document : NO_COLUMN;
}

uint32
scan_column_entry_count(const ScanColumns *columns, int column)
{
	const ColumnInfo *info = scan_stored_info(columns, column);
	const DerivedColumn *derived = as_derived(columns, column);

	if (derived != NULL && derived->opening != 0 &&
		derived->opening != stripe_opening(columns->part->stripe))
		return 0;

	/* A path may have lost its kernels since the part began. */
	if (derived != NULL)
		return as_computed(columns, derived->expr->only_column) == NULL ? derived->entry_count : 0;
	if (info == NULL)
		return as_computed(columns, column) == NULL ||
			   as_computed(columns, column)->kind == SOURCE_CONSTANT;
	return info->encoding == ENCODING_DICTIONARY ? info->entry_count : 0;
}

static void
fill_with_missing_value(ScanColumns *columns, int column, Entries *entries)
{
	ValueType type = attribute_type(columns->descriptor, column);
	const PathSource *source = as_computed(columns, column);
	NullableDatum constant;

	if (source != NULL)
		constant = path_constant(source, columns);
	else
		constant.value = getmissingattr(columns->paths->table, column + 1, &constant.isnull);
	if (!constant.isnull)
		constant.value = value_canonical(type, constant.value);
	entries_fill_copy(entries, 0, constant, type);
}

Entries *
scan_column_entries(ScanColumns *columns, int column)
{
	if (as_derived(columns, column) != NULL)
		return &as_derived(columns, column)->entries;

	const ColumnInfo *info = scan_stored_info(columns, column);
	DictionaryId id = info != NULL ? info->dictionary_id : (DictionaryId){0};
	uint32 count = scan_column_entry_count(columns, column);
	ColumnDictionary *dictionary = columns->dictionaries[column];

	if (as_computed(columns, column) != NULL)
		id = path_dictionary_id(as_computed(columns, column), id);
	if (dictionary == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(columns->context);

		dictionary = columns->dictionaries[column] = palloc0(sizeof(ColumnDictionary));
		entries_init(&dictionary->entries);
		MemoryContextSwitchTo(caller);
	}
	if (dictionary->entries.count != count || memcmp(&dictionary->id, &id, sizeof(id)) != 0)
	{
		dictionary->id = id;
		entries_restart(&dictionary->entries, count);
		if (info == NULL)
			fill_with_missing_value(columns, column, &dictionary->entries);
	}
	return &dictionary->entries;
}

bool
scan_column_codes(ScanColumns *columns, int column, RowList rows, const uint32 **codes)
{
	if (scan_column_entry_count(columns, column) == 1)
	{
		*codes = zero_codes;
		return true;
	}

	uint32 *read = ARENA_ARRAY(&columns->scratch.arena, uint32, rows.count + CODES_SLACK);
	DerivedColumn *derived = as_derived(columns, column);

	*codes = read;
	if (derived != NULL)
		return derived->methods->read_codes(derived, columns, rows, read);
	return stripe_read_codes(columns->part->stripe, scan_stored_column(columns, column), rows,
							 read);
}

bool
scan_column_keep_code(ScanColumns *columns, int column, uint32 code, RowSet *rows)
{
	DerivedColumn *derived = as_derived(columns, column);

	if (derived != NULL)
		return derived->methods->keep_code(derived, columns, code, rows);

	bool *wanted =
		ARENA_ZEROS(&columns->scratch.arena, bool, scan_column_entry_count(columns, column));

	wanted[code] = true;
	return stripe_keep_codes(columns->part->stripe, scan_stored_column(columns, column), wanted,
							 rows);
}

bool
scan_column_fill(ScanColumns *columns, int column, RowList codes)
{
	Entries *entries = scan_column_entries(columns, column);
	Arena *arena = &columns->scratch.arena;

	if (entries->missing == 0)
		return true;
	if (codes.count >= entries->count / 4 &&
		scan_stored_info(columns, column)->entry_bytes <= SMALL_DICTIONARY_BYTES)
		codes = first_rows(entries->count);

	RowList missing = entries_missing(entries, codes, arena);
	Cell *values = ARENA_ARRAY(arena, Cell, missing.count);
	bool *nulls = ARENA_ARRAY(arena, bool, missing.count);

	if (missing.count == 0)
		return true;
	sort_codes(unconstify(uint32 *, missing.rows), missing.count);

	const PathSource *mapped = as_computed(columns, column);

	if (!stripe_read_entries(columns->part->stripe, scan_stored_column(columns, column), missing,
							 mapped != NULL ? arena : &entries->arena, values, nulls))
		return false;
	if (mapped != NULL)
		path_map_cells(mapped, columns, values, nulls, missing.count, &entries->arena);
	layout_make_datums(TupleDescAttr(columns->descriptor, column), values, nulls, missing.count,
					   &entries->arena);
	for (uint32 i = 0; i < missing.count; i++)
		entries_fill(entries, missing.rows[i], values[i], nulls[i]);
	return true;
}

static bool
read_dictionary_vector(ScanColumns *columns, int column, RowList rows, Vector *vector)
{
	const uint32 *codes;

	if (!scan_column_codes(columns, column, rows, &codes) ||
		!scan_column_fill(columns, column, (RowList){codes, 0, rows.count}))
		return false;
	*vector = entries_vector(scan_column_entries(columns, column), codes);
	return true;
}

static bool
read_flat_vector(ScanColumns *columns, int column, RowList rows, Vector *vector)
{
	Arena *arena = &columns->scratch.arena;
	Cell *values = ARENA_ARRAY(arena, Cell, rows.count);
	bool *nulls = ARENA_ARRAY(arena, bool, rows.count);

	if (!stripe_read_values(columns->part->stripe, scan_stored_column(columns, column), rows, arena,
							values, nulls))
		return false;
	layout_make_datums(TupleDescAttr(columns->descriptor, column), values, nulls, rows.count,
					   arena);
	*vector = (Vector){.values = (Datum *) values,
					   .nulls = scan_column_info(columns, column)->null_count > 0 ? nulls : NULL};
	return true;
}

static bool
read_vector(ScanColumns *columns, int column, Batch *batch, Vector *vector)
{
	if (scan_column_entry_count(columns, column) > 0)
		return read_dictionary_vector(columns, column, batch->rows, vector);
	if (as_computed(columns, column) != NULL)
		return path_compute(as_computed(columns, column), batch, vector);
	if (as_derived(columns, column) == NULL)
		return read_flat_vector(columns, column, batch->rows, vector);
	if (as_derived(columns, column)->methods->compute != NULL)
		return as_derived(columns, column)
			->methods->compute(as_derived(columns, column), columns, batch, vector);
	*vector = expr_evaluate(as_derived(columns, column)->expr, batch);
	return true;
}

static Vector
load_column(Batch *batch, int column)
{
	ScanColumns *columns = batch->producer;
	Vector vector;

	while (!read_vector(columns, column, batch, &vector))
		table_reader_recover(columns->reader);
	return vector;
}

Batch *
scan_columns_batch(ScanColumns *columns, RowList rows)
{
	return batch_create(&columns->scratch, scan_column_count(columns), rows, load_column, columns);
}

Batch *
scan_entries_batch(ScanColumns *columns, int column, RowList codes)
{
	Batch *batch = batch_create(&columns->scratch, columns->descriptor->natts, codes, NULL, NULL);

	batch->columns[column] = entries_vector(scan_column_entries(columns, column),
											rows_spelled_out(codes, &columns->scratch.arena));
	return batch;
}

uint32
scan_batch_capacity(const ScanColumns *columns, const Bitmapset *decoded)
{
	uint64 bytes = 1;

	for (int column = -1; (column = bms_next_member(decoded, column)) >= 0;)
		if (scan_column_info(columns, column) != NULL)
			bytes += scan_column_info(columns, column)->raw_bytes;

	uint64 capacity = (uint64) BATCH_BYTES * columns->part->row_count / bytes;

	return Max(Min(capacity, BATCH_ROWS), SMALLEST_BATCH);
}

RowList
scan_next_rows(ScanColumns *columns, const RowSet *rows, uint32 *cursor, uint32 capacity)
{
	return rowset_next_list(rows, cursor, capacity,
							ARENA_ARRAY(&columns->scratch.arena, uint32, capacity + ROWLIST_SLACK));
}
