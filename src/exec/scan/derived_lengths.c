/*
 * derived_lengths.c - the length of a text as a column, which shapes give without rebuilding it.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "exec/scan/derived.h"
#include "pg/functions.h"

typedef struct TextLength
{
	DerivedColumn column;
	bool counts_bytes;
	NullableDatum of_null;
	uint64 generation; /* of the dictionary whose lengths the entries are */
} TextLength;

/* A small dictionary stays one, so that its part can still collapse. */
static bool
start_part(DerivedColumn *column, ScanColumns *columns, const RowSet *rows)
{
	TextLength *length = (TextLength *) column;
	int text = column->expr->only_column;
	const ColumnInfo *info = scan_column_info(columns, text);
	RowList codes = {.count = scan_column_entry_count(columns, text)};

	length->of_null = expr_on_value(column->expr, (NullableDatum){0, true}, &columns->scratch);
	column->entry_count = 0;
	column->opening = 0;
	if (info == NULL || codes.count == 0 || codes.count > Min(BATCH_ROWS, rowset_count(rows)))
		return true;
	if (length->generation != scan_column_entries(columns, text)->generation)
	{
		if (!scan_column_fill(columns, text, codes))
			return false;

		Vector lengths = expr_evaluate(column->expr, scan_entries_batch(columns, text, codes));

		entries_restart(&column->entries, codes.count);
		entries_fill_from(&column->entries, codes, &lengths, column->expr->type);
		length->generation = scan_column_entries(columns, text)->generation;
	}
	column->entry_count = codes.count;
	column->opening = stripe_opening(columns->part->stripe); /* a recovered one has other codes */
	return true;
}

static bool
read_codes(DerivedColumn *column, ScanColumns *columns, RowList rows, uint32 *codes)
{
	return stripe_read_codes(columns->part->stripe, stored_column_under(column, columns), rows,
							 codes);
}

static bool
keep_code(DerivedColumn *column, ScanColumns *columns, uint32 code, RowSet *rows)
{
	return scan_column_keep_code(columns, column->expr->only_column, code, rows);
}

static bool
compute(DerivedColumn *column, ScanColumns *columns, Batch *batch, Vector *vector)
{
	const TextLength *length = (TextLength *) column;
	const ColumnInfo *info = scan_column_info(columns, column->expr->only_column);
	RowList rows = batch->rows;

	if (info == NULL || info->encoding != ENCODING_SHAPES ||
		!(info->is_ascii || length->counts_bytes))
	{
		*vector = expr_evaluate(column->expr, batch);
		return true;
	}

	StripeReader *stripe = columns->part->stripe;
	uint32 stored = stored_column_under(column, columns);
	Cell *sizes = ARENA_ARRAY(&columns->scratch.arena, Cell, rows.count);
	bool *nulls = ARENA_ARRAY(&columns->scratch.arena, bool, rows.count);

	*vector = (Vector){.values = (Datum *) sizes};
	if (!stripe_read_sizes(stripe, stored, rows, sizes))
		return false;
	if (info->null_count == 0)
		return true;
	if (!stripe_read_nulls(stripe, stored, rows, nulls))
		return false;
	if (length->of_null.isnull)
		vector->nulls = nulls;
	else
		for (uint32 i = 0; i < rows.count; i++)
			sizes[i] = nulls[i] ? length->of_null.value : sizes[i];
	return true;
}

static const DerivedMethods methods = {NULL, start_part, read_codes, keep_code, compute};

DerivedColumn *
derive_text_length(Expr *source, ExprScope *scope)
{
	FunctionUse use;

	if (!function_use_of(source, &use) ||
		(use.function != F_LENGTH_TEXT && use.function != F_CHAR_LENGTH_TEXT &&
		 use.function != F_CHARACTER_LENGTH_TEXT && use.function != F_OCTET_LENGTH_TEXT))
		return NULL;

	const Var *text = column_unless_null(linitial(use.arguments));

	if (text == NULL || !type_is_text(text->vartype))
		return NULL;

	TextLength *length = palloc0(sizeof(TextLength));

	length->column = (DerivedColumn){&methods, expr_compile(source, scope)};
	length->counts_bytes = use.function == F_OCTET_LENGTH_TEXT;
	return &length->column;
}
