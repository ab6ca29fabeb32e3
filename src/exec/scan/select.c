#include "postgres.h"

#include "miscadmin.h"

#include "exec/scan/select.h"
#include "exec/scan/verdict.h"
#include "exec/settings.h"

/* With more matchers than this, rebuilding the text once is cheaper than a pass for each. */
#define MOST_KERNEL_PASSES 64

static RowSet *
borrow_copy(RowSetPool *pool, const RowSet *from)
{
	if (pool->used == list_length(pool->sets))
	{
		MemoryContext caller = MemoryContextSwitchTo(pool->context);

		pool->sets = lappend(pool->sets, palloc(sizeof(RowSet)));
		MemoryContextSwitchTo(caller);
	}

	RowSet *copy = list_nth(pool->sets, pool->used++);

	rowset_copy(copy, from);
	return copy;
}

static void
select_by_expression(Condition *test, ScanColumns *columns, RowSet *rows)
{
	uint32 capacity = scan_batch_capacity(columns, test->expr->columns);

	for (uint32 cursor = 0;;)
	{
		CHECK_FOR_INTERRUPTS();
		scratch_reset(&columns->scratch);

		RowList list = scan_next_rows(columns, rows, &cursor, capacity);

		if (list.count == 0)
			return;

		Vector passes = expr_evaluate(test->expr, scan_columns_batch(columns, list));

		for (uint32 i = 0; i < list.count; i++)
			if (!vector_entry_is_true(&passes, vector_index(&passes, i)))
				rowset_remove(rows, rowlist_at(list, i));
	}
}

static bool
keep_alternative(const Condition *test, int index, ScanColumns *columns, RowSet *rows)
{
	StripeReader *stripe = columns->part->stripe;

	if (is_served_by_terms(test, columns))
		return stripe_keep_candidates(stripe, scan_document_column(columns, test->column),
									  test->matchers[index], rows);
	if (test->kind == CONDITION_RANGES)
		return stripe_keep_range(stripe, scan_stored_column(columns, test->column),
								 test->ranges[index], rows);
	if (!test_is_exact(test, scan_column_info(columns, test->column)))
		return stripe_keep_candidates(stripe, scan_stored_column(columns, test->column),
									  test->matchers[index], rows);
	return stripe_keep_matches(stripe, scan_stored_column(columns, test->column),
							   test->matchers[index], rows);
}

static bool
keep_matched(const Condition *test, ScanColumns *columns, RowSetPool *pool, RowSet *rows)
{
	if (test->needs_all || test->count == 1)
	{
		for (int i = 0; i < test->count; i++)
			if (!keep_alternative(test, i, columns, rows))
				return false;
		return true;
	}

	RowSet *unmatched = borrow_copy(pool, rows);
	RowSet *matched = borrow_copy(pool, rows);

	for (int i = 0; i < test->count; i++)
	{
		rowset_copy(matched, unmatched);
		if (!keep_alternative(test, i, columns, matched))
			return false;
		if (!rowset_is_empty(matched))
			rowset_subtract(unmatched, matched);
	}
	rowset_subtract(rows, unmatched);
	return true;
}

static bool
select_by_kernels(const Condition *test, ScanColumns *columns, RowSetPool *pool, RowSet *rows)
{
	StripeReader *stripe = columns->part->stripe;
	RowSet *nulls = NULL;

	if (scan_column_info(columns, test->column)->null_count > 0 &&
		(test->null_passes || test->is_negated))
	{
		nulls = borrow_copy(pool, rows);
		if (!stripe_keep_nulls(stripe, scan_stored_column(columns, test->column), nulls))
			return false;
		rowset_subtract(rows, nulls);
	}

	RowSet *matched = test->is_negated ? borrow_copy(pool, rows) : rows;

	if (!keep_matched(test, columns, pool, matched))
		return false;
	if (test->is_negated)
		rowset_subtract(rows, matched);
	if (nulls != NULL && test->null_passes)
		rowset_unite(rows, nulls);
	return true;
}

static bool
is_worth_all_entries(const Condition *test, ScanColumns *columns, const RowSet *rows)
{
	if (test->may_fail || scan_column_entry_count(columns, test->column) == 0)
		return false;
	return entries_are_cheap(test, columns) || rowset_count(rows) >= rows->row_count / 2;
}

static bool
select_by_test(Condition *test, ScanColumns *columns, RowSetPool *pool, RowSet *rows)
{
	const ColumnInfo *info = scan_column_info(columns, test->column);

	if (is_worth_all_entries(test, columns, rows))
	{
		if (!judge_entries(test, columns))
			return false;
		if (test->wanted_verdict == VERDICT_NONE)
			rowset_init_empty(rows, rows->row_count);
		return test->wanted_verdict != VERDICT_SOME ||
			   stripe_keep_codes(columns->part->stripe, scan_stored_column(columns, test->column),
								 test->wanted, rows);
	}

	bool is_exact = test_is_exact(test, info);
	bool has_kernel = test_applies(test, info) && test->count <= MOST_KERNEL_PASSES &&
					  test->fidelity != FIDELITY_TERMS_ONLY && (is_exact || !test->is_negated);

	/* The range kernel skips blocks, and a large dictionary is better asked about used entries. */
	if (test->kind == CONDITION_RANGES ? !skipping_enabled
									   : scan_column_entry_count(columns, test->column) > 0)
		has_kernel = false;
	if (has_kernel && !select_by_kernels(test, columns, pool, rows))
		return false;
	if (is_served_by_terms(test, columns) && test->count <= MOST_KERNEL_PASSES &&
		scan_column_entry_count(columns, test->column) == 0 &&
		!keep_matched(test, columns, pool, rows))
		return false;
	if ((!has_kernel || !is_exact) && !test->is_deferred)
		select_by_expression(test, columns, rows);
	return true;
}

static int
compare_costs(const ListCell *a, const ListCell *b)
{
	double left = ((const Condition *) lfirst(a))->cost;
	double right = ((const Condition *) lfirst(b))->cost;

	return (left > right) - (left < right);
}

static bool
select_by_children(Condition *group, ScanColumns *columns, RowSetPool *pool, RowSet *rows)
{
	RowSet *open = group->kind == CONDITION_AND ? rows : borrow_copy(pool, rows);
	RowSet *passing = group->kind == CONDITION_AND ? rows : borrow_copy(pool, rows);
	ListCell *cell;

	list_sort(group->children, compare_costs);
	foreach (cell, group->children)
	{
		Condition *child = lfirst(cell);

		if (child->verdict != VERDICT_SOME)
			continue;
		if (rowset_is_empty(open))
			break;
		if (group->kind == CONDITION_OR)
			rowset_copy(passing, open);
		if (!select_rows(child, columns, pool, passing))
			return false;
		if (group->kind == CONDITION_OR)
			rowset_subtract(open, passing);
	}
	if (group->kind == CONDITION_OR)
		rowset_subtract(rows, open);
	return true;
}

bool
select_rows(Condition *condition, ScanColumns *columns, RowSetPool *pool, RowSet *rows)
{
	int used = pool->used;
	bool succeeded = condition->kind == CONDITION_AND || condition->kind == CONDITION_OR
						 ? select_by_children(condition, columns, pool, rows)
						 : select_by_test(condition, columns, pool, rows);

	pool->used = used;
	return succeeded;
}
