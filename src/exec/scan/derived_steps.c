/*
 * derived_steps.c - a time bin as a column whose entries are the steps within the part's range.
 */
#include "postgres.h"

#include "exec/expr/steps.h"
#include "exec/scan/derived.h"

#define MOST_STEPS_IN_PART 2048

/* Finding a step costs about as much as computing this many rows. */
#define ROWS_PER_STEP 4

typedef struct TimeSteps
{
	DerivedColumn column;
	KeyRange keys[MOST_STEPS_IN_PART];
} TimeSteps;

static bool
start_part(DerivedColumn *column, ScanColumns *columns, const RowSet *rows)
{
	TimeSteps *steps = (TimeSteps *) column;
	const ColumnInfo *info = scan_column_info(columns, column->expr->only_column);
	uint32 most = Min(rowset_count(rows) / ROWS_PER_STEP + 1, MOST_STEPS_IN_PART);
	NullableDatum *values = ARENA_ARRAY(&columns->scratch.arena, NullableDatum, most);

	column->entry_count = 0;
	if (info == NULL || info->null_count > 0)
		return true;
	column->entry_count =
		list_steps(column->expr, info->range, most, steps->keys, values, &columns->scratch);
	entries_restart(&column->entries, column->entry_count);
	for (uint32 code = 0; code < column->entry_count; code++)
		entries_fill_copy(&column->entries, code, values[code], column->expr->type);
	return true;
}

static uint32
code_of_key(const TimeSteps *steps, int64 key)
{
	uint32 code = 0;

	for (uint32 last = steps->column.entry_count - 1; code < last;)
	{
		uint32 middle = (code + last) / 2;

		if (key <= steps->keys[middle].max)
			last = middle;
		else
			code = middle + 1;
	}
	return code;
}

static bool
read_codes(DerivedColumn *column, ScanColumns *columns, RowList rows, uint32 *codes)
{
	const TimeSteps *steps = (TimeSteps *) column;
	StripeReader *stripe = columns->part->stripe;
	Arena *arena = &columns->scratch.arena;
	uint32 block = rowlist_at(rows, 0) / BLOCK_ROWS;
	const BlockSummary *blocks;

	if (!stripe_block_summaries(stripe, stored_column_under(column, columns), &blocks))
		return false;

	uint32 code = code_of_key(steps, blocks[block].range.min);
	KeyRange step = steps->keys[code];

	if (block == rowlist_at(rows, rows.count - 1) / BLOCK_ROWS &&
		blocks[block].range.max <= step.max)
	{
		for (uint32 i = 0; i < rows.count; i++)
			codes[i] = code;
		return true;
	}

	Cell *keys = ARENA_ARRAY(arena, Cell, rows.count);

	if (!stripe_read_values(stripe, stored_column_under(column, columns), rows, arena, keys,
							ARENA_ARRAY(arena, bool, rows.count)))
		return false;
	for (uint32 i = 0; i < rows.count; i++)
	{
		if (unlikely(keys[i] - (uint64) step.min > (uint64) (step.max - step.min)))
			step = steps->keys[code = code_of_key(steps, (int64) keys[i])];
		codes[i] = code;
	}
	return true;
}

static bool
keep_code(DerivedColumn *column, ScanColumns *columns, uint32 code, RowSet *rows)
{
	return stripe_keep_range(columns->part->stripe, stored_column_under(column, columns),
							 ((TimeSteps *) column)->keys[code], rows);
}

static const DerivedMethods methods = {NULL, start_part, read_codes, keep_code};

DerivedColumn *
derive_time_steps(Expr *source, ExprScope *scope)
{
	if (!has_steps(source))
		return NULL;

	DerivedColumn *column = palloc(sizeof(TimeSteps));

	*column = (DerivedColumn){&methods, expr_compile(source, scope)};
	return column;
}
