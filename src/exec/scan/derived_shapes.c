/*
 * derived_shapes.c - the two columns of `reduce by`: a message's pattern, whose entries are the
 * stored shapes, and an example, which is NULL in all but the first row of each pattern.
 *
 * Only those first rows are rebuilt, and the rows of shapes that are too vague to be a pattern.
 */
#include "postgres.h"

#include "utils/hsearch.h"

#include "core/base/hash.h"
#include "core/column/encoding/text_table.h"
#include "core/column/shapes/stripe_shapes.h"
#include "core/pattern/outline.h"
#include "exec/scan/derived.h"
#include "pg/functions.h"
#include "runtime/call.h"
#include "runtime/operators/reduce.h"
#include "runtime/recognize.h"

/* Past this many patterns, each part gives examples of the further ones again. */
#define MOST_REMEMBERED 65536

typedef struct Patterns
{
	DerivedColumn column;
	Arena memory;         /* for one list of rows */
	ShapePatterns shapes; /* the first entries; the outlines of the vague rows follow */
	RowSet vague_rows;

	/* By row. They are kept, since a stripe that the reader recovers may have other shapes. */
	uint32 codes[STRIPE_MAX_ROWS + CODES_SLACK];
} Patterns;

typedef struct Examples
{
	DerivedColumn column;
	HTAB *shown;  /* the hashes of the patterns that have had an example */
	RowList rows; /* row i has entry i + 1 */
} Examples;

static Datum
text_in(Arena *arena, ByteSpan text, bool as_outline)
{
	struct varlena *result = arena_alloc(arena, VARHDRSZ + text.size);

	if (as_outline)
		text.size = outline_write(text, (uint8 *) VARDATA(result));
	else if (text.size > 0)
		memcpy(VARDATA(result), text.data, text.size);
	SET_VARSIZE(result, VARHDRSZ + text.size);
	return PointerGetDatum(result);
}

static RowList
next_rows(const RowSet *rows, uint32 *cursor, uint32 capacity, Arena *memory)
{
	arena_reset(memory);
	return rowset_next_list(rows, cursor, capacity,
							ARENA_ARRAY(memory, uint32, capacity + ROWLIST_SLACK));
}

static bool
read_stored_codes(Patterns *patterns, ScanColumns *columns, const RowSet *rows)
{
	for (uint32 first = 0; first < rows->row_count; first += BLOCK_ROWS)
		if (!rowset_block_is_empty(rows, first / BLOCK_ROWS) &&
			!stripe_read_shape_codes(
				columns->part->stripe, stored_column_under(&patterns->column, columns),
				(RowList){NULL, first, Min(BLOCK_ROWS, rows->row_count - first)},
				patterns->codes + first))
			return false;
	return true;
}

static bool
outline_vague_rows(Patterns *patterns, ScanColumns *columns, TextTable *outlines)
{
	const RowSet *rows = &patterns->vague_rows;
	Arena *memory = &patterns->memory;
	uint32 capacity = scan_batch_capacity(columns, patterns->column.expr->columns);
	RowList list;

	for (uint32 cursor = 0; (list = next_rows(rows, &cursor, capacity, memory)).count > 0;)
	{
		Cell *texts = ARENA_ARRAY(memory, Cell, list.count);
		bool *nulls = ARENA_ARRAY(memory, bool, list.count);

		if (!stripe_read_values(columns->part->stripe,
								stored_column_under(&patterns->column, columns), list, memory,
								texts, nulls))
			return false;
		for (uint32 i = 0; i < list.count; i++)
		{
			ByteSpan text = nulls[i] ? span_of("", 0) : varlena_span(texts[i]);

			text_table_add(outlines, varlena_span(text_in(memory, text, true)));
			patterns->codes[rowlist_at(list, i)] =
				patterns->shapes.count +
				text_table_rows(outlines)[text_table_row_count(outlines) - 1];
		}
	}
	return true;
}

static void
fill_patterns(DerivedColumn *column, const ShapePatterns *shapes, const TextTable *outlines)
{
	Entries *entries = &column->entries;

	column->entry_count = shapes->count + text_table_entry_count(outlines);
	entries_restart(entries, column->entry_count);
	for (uint32 code = 0; code < column->entry_count; code++)
		entries_fill(entries, code,
					 code < shapes->count
						 ? text_in(&entries->arena, shapes->texts[code], true)
						 : text_in(&entries->arena,
								   text_table_entries(outlines)[code - shapes->count], false),
					 false);
}

static bool
start_patterns(DerivedColumn *column, ScanColumns *columns, const RowSet *rows)
{
	Patterns *patterns = (Patterns *) column;
	const ColumnInfo *info = scan_column_info(columns, column->expr->only_column);
	StripeReader *stripe = columns->part->stripe;
	Arena *arena = &columns->scratch.arena;
	TextTable outlines;

	column->entry_count = 0;
	if (info == NULL || info->encoding != ENCODING_SHAPES)
		return true;
	rowset_copy(&patterns->vague_rows, rows);
	if (!stripe_read_shapes(stripe, stored_column_under(column, columns), arena,
							&patterns->shapes) ||
		!stripe_keep_shapes(stripe, stored_column_under(column, columns), patterns->shapes.is_vague,
							&patterns->vague_rows) ||
		!read_stored_codes(patterns, columns, rows))
		return false;

	text_table_init(&outlines, &arena->allocator, arena);

	bool is_read = outline_vague_rows(patterns, columns, &outlines);

	if (is_read)
		fill_patterns(column, &patterns->shapes, &outlines);
	text_table_free(&outlines);
	return is_read;
}

static bool
read_pattern_codes(DerivedColumn *column, ScanColumns *columns, RowList rows, uint32 *codes)
{
	const uint32 *all = ((Patterns *) column)->codes;

	if (rows.rows == NULL)
		memcpy(codes, all + rows.first, rows.count * sizeof(uint32));
	else
		for (uint32 i = 0; i < rows.count; i++)
			codes[i] = all[rows.rows[i]];
	return true;
}

static bool
keep_pattern(DerivedColumn *column, ScanColumns *columns, uint32 code, RowSet *rows)
{
	for (uint32 row = 0; row < rows->row_count; row++)
		if (rowset_has(rows, row) && ((Patterns *) column)->codes[row] != code)
			rowset_remove(rows, row);
	return true;
}

static const DerivedMethods pattern_methods = {NULL, start_patterns, read_pattern_codes,
											   keep_pattern};

/* Those of the same text, if they are ready for this part. */
static Patterns *
patterns_before(const DerivedColumn *examples, const ScanColumns *columns)
{
	ListCell *cell;

	foreach (cell, columns->derived)
	{
		DerivedColumn *other = lfirst(cell);

		if (other == examples)
			break;
		if (other->methods == &pattern_methods && other->entry_count > 0 &&
			other->expr->only_column == examples->expr->only_column)
			return (Patterns *) other;
	}
	return NULL;
}

static uint64
pattern_hash(const Patterns *patterns, uint32 code)
{
	return hash_span(varlena_span(patterns->column.entries.values[code]));
}

/* The first row of each pattern that has had no example. */
static RowList
list_new_rows(Examples *examples, Patterns *patterns, const RowSet *rows, Arena *arena)
{
	uint32 entry_count = patterns->column.entry_count;
	bool *is_new = ARENA_ARRAY(arena, bool, entry_count);
	uint32 *found = ARENA_ARRAY(arena, uint32, entry_count);
	const RowSet *searched = &patterns->vague_rows;
	uint32 wanted = 0;
	uint32 count = 0;
	RowList list;

	for (uint32 code = 0; code < entry_count; code++)
	{
		uint64 hash = pattern_hash(patterns, code);
		bool is_shape = code < patterns->shapes.count;

		is_new[code] = !(is_shape && patterns->shapes.is_vague[code]) &&
					   hash_search(examples->shown, &hash, HASH_FIND, NULL) == NULL;
		wanted += is_new[code];
		if (is_new[code] && is_shape)
			searched = rows;
	}
	for (uint32 cursor = 0;
		 count < wanted &&
		 (list = next_rows(searched, &cursor, BATCH_ROWS, &patterns->memory)).count > 0;)
		for (uint32 i = 0; i < list.count; i++)
			if (unlikely(is_new[patterns->codes[rowlist_at(list, i)]]))
			{
				found[count++] = rowlist_at(list, i);
				is_new[patterns->codes[rowlist_at(list, i)]] = false;
			}
	return (RowList){found, count > 0 ? found[0] : 0, count};
}

static void
forget_examples(DerivedColumn *column)
{
	Examples *examples = (Examples *) column;
	HASHCTL layout = {
		.keysize = sizeof(uint64), .entrysize = sizeof(uint64), .hcxt = CurrentMemoryContext};

	hash_destroy(examples->shown);
	examples->shown =
		hash_create("shown patterns", 256, &layout, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

static bool
start_examples(DerivedColumn *column, ScanColumns *columns, const RowSet *rows)
{
	Examples *examples = (Examples *) column;
	Patterns *patterns = patterns_before(column, columns);
	Arena *arena = &columns->scratch.arena;
	Entries *entries = &column->entries;

	/* A later qual could drop the one row that has the example. */
	column->entry_count = 0;
	if (patterns == NULL || columns->has_later_quals ||
		scan_column_info(columns, column->expr->only_column) == NULL)
		return true;

	RowList found = list_new_rows(examples, patterns, rows, arena);
	Cell *texts = ARENA_ARRAY(arena, Cell, found.count);
	bool *nulls = ARENA_ARRAY(arena, bool, found.count);

	entries_restart(entries, 1 + found.count);
	if (found.count > 0 &&
		!stripe_read_values(columns->part->stripe, stored_column_under(column, columns), found,
							&entries->arena, texts, nulls))
		return false;
	entries_fill(entries, 0, 0, true);
	for (uint32 i = 0; i < found.count; i++)
	{
		uint64 hash = pattern_hash(patterns, patterns->codes[found.rows[i]]);

		entries_fill(entries, 1 + i, texts[i], nulls[i]);
		if (hash_get_num_entries(examples->shown) < MOST_REMEMBERED)
			hash_search(examples->shown, &hash, HASH_ENTER, NULL);
	}
	examples->rows = found;
	examples->rows.rows = arena_copy(&entries->arena, found.rows, found.count * sizeof(uint32));
	column->entry_count = 1 + found.count;
	return true;
}

/* How many of the ascending rows are below `row`. */
static uint32
count_below(RowList rows, uint32 row)
{
	uint32 low = 0;

	for (uint32 high = rows.count; low < high;)
		if (rowlist_at(rows, (low + high) / 2) < row)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low;
}

static bool
read_example_codes(DerivedColumn *column, ScanColumns *columns, RowList rows, uint32 *codes)
{
	RowList shown = ((Examples *) column)->rows;

	memset(codes, 0, rows.count * sizeof(uint32));
	for (uint32 i = count_below(shown, rowlist_at(rows, 0)); i < shown.count; i++)
	{
		uint32 place = count_below(rows, shown.rows[i]);

		if (place == rows.count)
			break;
		if (rowlist_at(rows, place) == shown.rows[i])
			codes[place] = 1 + i;
	}
	return true;
}

static bool
keep_example(DerivedColumn *column, ScanColumns *columns, uint32 code, RowSet *rows)
{
	RowList shown = ((Examples *) column)->rows;
	RowSet with_code;

	rowset_init_empty(&with_code, rows->row_count);
	for (uint32 i = 0; i < shown.count; i++)
		if (code == 0 || code == 1 + i)
			rowset_add(&with_code, shown.rows[i]);
	(code == 0 ? rowset_subtract : rowset_intersect)(rows, &with_code);
	return true;
}

static const DerivedMethods example_methods = {forget_examples, start_examples, read_example_codes,
											   keep_example};

/* The entry point of a call of either function on a column; else NULL. */
static PGFunction
shape_function(Expr *source)
{
	FunctionUse use;

	if (!function_use_of(source, &use) || list_length(use.arguments) != 1 ||
		!IsA(expr_without_relabeling(linitial(use.arguments)), Var))
		return NULL;

	PGFunction entry_point = function_entry_point(use.function);

	return entry_point == kql_text_shape || entry_point == kql_shape_example ? entry_point : NULL;
}

bool
reads_only_shapes(Expr *source)
{
	return shape_function(source) != NULL;
}

DerivedColumn *
derive_shapes(Expr *source, ExprScope *scope)
{
	PGFunction entry_point = shape_function(source);

	if (entry_point == kql_shape_example)
	{
		Examples *examples = palloc0(sizeof(Examples));

		examples->column = (DerivedColumn){&example_methods, expr_compile(source, scope)};
		return &examples->column;
	}
	if (entry_point != kql_text_shape)
		return NULL;

	Patterns *patterns = palloc(sizeof(Patterns));

	patterns->column = (DerivedColumn){&pattern_methods, expr_compile(source, scope)};
	arena_init_here(&patterns->memory);
	return &patterns->column;
}
