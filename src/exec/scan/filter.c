#include "postgres.h"

#include "exec/scan/filter.h"
#include "exec/scan/in_rows.h"
#include "exec/scan/select.h"
#include "exec/scan/verdict.h"
#include "exec/settings.h"

struct Filter
{
	ExprScope *scope;
	Condition *all; /* an AND */
	List *range_quals;
	List *bloom_quals;
	bool has_left_quals; /* for the caller to test */
	Scratch memory;      /* of the operands */
	RowSetPool pool;
	VectorExpr *row_ranges; /* of logs_am.in_rows, or NULL */
	RowBounds rows;
};

Filter *
filter_create(ExprScope *scope)
{
	Filter *filter = palloc0(sizeof(Filter));

	filter->scope = scope;
	filter->all = condition_create(CONDITION_AND, NULL);
	filter->pool.context = CurrentMemoryContext;
	scratch_init(&filter->memory);
	return filter;
}

static bool
has_test_of_kind(const Condition *condition, ConditionKind kind)
{
	ListCell *cell;

	foreach (cell, condition->children)
		if (has_test_of_kind(lfirst(cell), kind))
			return true;
	return condition->kind == kind;
}

/* False if the condition has no range that was found through an expression. */
static bool
defer_searched_ranges(Condition *condition)
{
	bool has_any = condition->is_deferred =
		condition->kind == CONDITION_RANGES && condition->may_fail;
	ListCell *cell;

	foreach (cell, condition->children)
		has_any |= defer_searched_ranges(lfirst(cell));
	return has_any;
}

bool
filter_add_qual(Filter *filter, Expr *qual)
{
	if (filter->row_ranges == NULL && in_rows_ranges(qual) != NULL)
	{
		filter->row_ranges = expr_compile(in_rows_ranges(qual), filter->scope);
		return true;
	}

	Expr *restated = qual_with_path_columns(filter->scope->paths, qual);
	bool is_whole = !uses_path_cast(filter->scope->paths, (Node *) restated);
	Condition *condition = expr_is_vectorizable((Node *) qual)
							   ? condition_from_qual(restated, filter->scope, &is_whole)
							   : NULL;

	filter->has_left_quals |= condition == NULL || !is_whole;
	if (condition == NULL)
		return false;

	/* What we have left to the caller may be its guard, as isfinite(t) is for a cast of t. */
	if (filter->has_left_quals && !expr_cannot_fail((Node *) qual) &&
		defer_searched_ranges(condition))
		is_whole = false;
	filter->all->children = lappend(filter->all->children, condition);
	if (has_test_of_kind(condition, CONDITION_RANGES))
		filter->range_quals = lappend(filter->range_quals, qual);
	if (has_test_of_kind(condition, CONDITION_MATCHES))
		filter->bloom_quals = lappend(filter->bloom_quals, qual);
	return is_whole;
}

void
filter_add_hint(Filter *filter, VectorExpr *hint)
{
	Condition *test = condition_create(CONDITION_OPAQUE, hint);

	test->is_hint = true;
	filter->all->children = lappend(filter->all->children, test);
}

void
filter_start(Filter *filter)
{
	scratch_reset(&filter->memory);
	condition_start(filter->all, &filter->memory);
	if (filter->row_ranges != NULL)
	{
		NullableDatum ranges = expr_constant(filter->row_ranges, &filter->memory);

		filter->rows = ranges.isnull ? (RowBounds){0} : row_bounds_of_array(ranges.value);
	}
}

/* False unless the condition keeps its column inside one range. */
static bool
bound_of(const Condition *condition, ColumnBound *bound)
{
	if (condition->kind != CONDITION_RANGES || condition->is_negated || condition->count <= 0)
		return false;
	*bound = (ColumnBound){condition->column, condition->ranges[0], condition->null_passes};
	for (int i = 1; i < condition->count; i++)
	{
		bound->range.min = Min(bound->range.min, condition->ranges[i].min);
		bound->range.max = Max(bound->range.max, condition->ranges[i].max);
	}
	return true;
}

SegmentList
filter_segments(const Filter *filter, ScanColumns *columns)
{
	ScanWindow *windows = palloc(sizeof(ScanWindow) * list_length(filter->all->children));
	int count = 0;
	ColumnBound bound;
	ListCell *cell;

	foreach (cell, filter->all->children)
		if (skipping_enabled && bound_of(lfirst(cell), &bound) && !bound.nulls_pass)
			windows[count++] = (ScanWindow){(AttrNumber) (bound.column + 1), bound.range};

	if (filter->row_ranges != NULL)
		table_reader_restrict(columns->reader, &filter->rows);

	SegmentList segments = table_reader_segments(columns->reader, windows, count);

	pfree(windows);
	return segments;
}

const RowBounds *
filter_row_bounds(const Filter *filter)
{
	return filter->row_ranges != NULL ? &filter->rows : NULL;
}

bool
filter_may_pass(Filter *filter, ScanColumns *columns)
{
	while (!judge_condition(filter->all, columns))
		table_reader_recover(columns->reader);
	return filter->all->verdict != VERDICT_NONE;
}

bool
filter_seems_to_pass(Filter *filter, ScanColumns *columns)
{
	return judge_condition(filter->all, columns) && filter->all->verdict != VERDICT_NONE;
}

bool
bound_admits(const ColumnBound *bound, KeyRange values, bool has_nulls)
{
	return (has_nulls && bound->nulls_pass) || ranges_overlap(bound->range, values);
}

/* Clears the bits of the blocks in which no row is within the bound. */
static bool
skip_blocks(ScanColumns *columns, const ColumnBound *bound, uint32 *blocks)
{
	const BlockSummary *summaries;

	if (scan_column_info(columns, bound->column) == NULL)
		return true;
	if (!stripe_block_summaries(columns->part->stripe, scan_stored_column(columns, bound->column),
								&summaries))
		return false;
	for (uint32 block = 0; block < block_count_of(columns->part->row_count); block++)
		if (!bound_admits(bound, summaries[block].range, summaries[block].null_count > 0))
			*blocks &= ~(1U << block);
	return true;
}

static bool
choose_blocks(Filter *filter, ScanColumns *columns, const ColumnBound *extra, uint32 *blocks)
{
	ColumnBound bound;
	ListCell *cell;

	*blocks = 0;
	if (!judge_condition(filter->all, columns))
		return false;
	if (filter->all->verdict == VERDICT_NONE)
		return true;
	*blocks = (1U << block_count_of(columns->part->row_count)) - 1;
	if (!skipping_enabled)
		return true;
	foreach (cell, filter->all->children)
	{
		const Condition *condition = lfirst(cell);

		if (condition->verdict == VERDICT_SOME && bound_of(condition, &bound) &&
			!skip_blocks(columns, &bound, blocks))
			return false;
	}
	return extra == NULL || skip_blocks(columns, extra, blocks);
}

static bool
select_in_blocks(Filter *filter, ScanColumns *columns, uint32 blocks, RowSet *rows)
{
	const Part *part = columns->part;

	if (part->visible != NULL)
		rowset_copy(rows, part->visible);
	else
		rowset_init_full(rows, part->row_count);
	for (uint32 block = 0; block < block_count_of(part->row_count); block++)
		if ((blocks & (1U << block)) == 0)
			rowset_remove_range(rows, block * BLOCK_ROWS,
								Min((block + 1) * BLOCK_ROWS, part->row_count));
	return select_rows(filter->all, columns, &filter->pool, rows);
}

uint32
filter_rows(Filter *filter, ScanColumns *columns, const ColumnBound *bound, RowSet *rows)
{
	uint32 blocks;

	while (!choose_blocks(filter, columns, bound, &blocks) ||
		   (blocks != 0 && !select_in_blocks(filter, columns, blocks, rows)))
		table_reader_recover(columns->reader);
	return __builtin_popcount(blocks);
}

List *
filter_range_quals(const Filter *filter)
{
	return filter->range_quals;
}

List *
filter_bloom_quals(const Filter *filter)
{
	return filter->bloom_quals;
}

double
filter_row_cost(const Filter *filter)
{
	return filter->all->cost;
}
