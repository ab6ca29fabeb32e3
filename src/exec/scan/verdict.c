#include "postgres.h"

#include "exec/scan/path_source.h"
#include "exec/scan/verdict.h"
#include "exec/settings.h"

/* Testing this much costs no more than asking the bloom. */
#define TINY_DICTIONARY_ENTRIES 16
#define TINY_DICTIONARY_BYTES 1024

#define CHEAP_DICTIONARY_BYTES (32 << 10)

static bool
knows_entries(const Condition *test, ScanColumns *columns)
{
	return test->wanted_generation == scan_column_entries(columns, test->column)->generation;
}

static bool
has_entries_within(const Condition *test, ScanColumns *columns, uint32 count, uint64 bytes)
{
	const ColumnInfo *info = scan_stored_info(columns, test->column);

	if (test->may_fail || scan_column_entry_count(columns, test->column) == 0)
		return false;
	return info == NULL || (info->entry_count <= count && info->entry_bytes <= bytes) ||
		   knows_entries(test, columns);
}

bool
entries_are_cheap(const Condition *test, ScanColumns *columns)
{
	return has_entries_within(test, columns, BATCH_ROWS, CHEAP_DICTIONARY_BYTES);
}

bool
judge_entries(Condition *test, ScanColumns *columns)
{
	if (knows_entries(test, columns))
		return true;

	const Entries *entries = scan_column_entries(columns, test->column);
	uint32 passing = 0;

	test->wanted_generation = 0;
	arena_reset(&test->wanted_memory);
	test->wanted = ARENA_ARRAY(&test->wanted_memory, bool, entries->count);
	for (uint32 first = 0; first < entries->count; first += BATCH_ROWS)
	{
		RowList codes = {NULL, first, Min(entries->count - first, BATCH_ROWS)};

		scratch_reset(&columns->scratch);
		if (!scan_column_fill(columns, test->column, codes))
			return false;

		Vector passes = expr_evaluate(test->expr, scan_entries_batch(columns, test->column, codes));

		for (uint32 i = 0; i < codes.count; i++)
		{
			test->wanted[first + i] = vector_entry_is_true(&passes, vector_index(&passes, i));
			passing += test->wanted[first + i];
		}
	}
	test->wanted_generation = entries->generation;
	test->wanted_verdict = passing == 0                ? VERDICT_NONE
						   : passing == entries->count ? VERDICT_ALL
													   : VERDICT_SOME;
	return true;
}

bool
test_applies(const Condition *test, const ColumnInfo *info)
{
	return info != NULL && test->count >= 0 && info->kind == test->value_kind;
}

bool
test_is_exact(const Condition *test, const ColumnInfo *info)
{
	if (!test_applies(test, info) || test->fidelity != FIDELITY_EXACT)
		return false;
	if (test->kind == CONDITION_MATCHES)
		return !test->needs_ascii || info->is_ascii;
	return test->count == 0 || (test->slack == 0 && range_covers(test->domain, info->range));
}

/* Of the values that are not null, before negation. */
static Verdict
judge_ranges(const Condition *test, KeyRange values)
{
	int64 margin = 2 * test->slack;
	bool is_in_domain =
		range_covers((KeyRange){test->domain.min + margin, test->domain.max - margin}, values);
	Verdict verdict = VERDICT_NONE;

	if (test->is_negated && !is_in_domain)
		return VERDICT_SOME;
	for (int i = 0; i < test->count; i++)
	{
		KeyRange range = test->ranges[i];

		if (is_in_domain &&
			range_covers(range, (KeyRange){values.min - margin, values.max + margin}))
			return VERDICT_ALL;
		if (ranges_overlap(range, values))
			verdict = VERDICT_SOME;
	}
	return verdict;
}

/* A path that a document lacks gives NULL, which the bloom knows nothing of. */
bool
is_served_by_terms(const Condition *test, const ScanColumns *columns)
{
	return test->kind == CONDITION_MATCHES && test->count >= 0 && !test->is_negated &&
		   !test->null_passes &&
		   (test->fidelity == FIDELITY_TERMS_ONLY ||
			scan_column_info(columns, test->column) == NULL) &&
		   scan_document_column(columns, test->column) != NO_COLUMN;
}

static bool
judge_matches(const Condition *test, StripeReader *stripe, uint32 stored, Verdict *verdict)
{
	bool maybe = test->needs_all;

	for (int i = 0; i < test->count && maybe == test->needs_all; i++)
		if (!stripe_may_match(stripe, stored, test->matchers[i], &maybe))
			return false;
	*verdict = maybe ? VERDICT_SOME : VERDICT_NONE;
	return true;
}

static bool
judge_by_summary(Condition *test, const ScanColumns *columns, const ColumnInfo *info)
{
	Verdict of_nulls = test->null_passes ? VERDICT_ALL : VERDICT_NONE;
	Verdict of_values = VERDICT_SOME;

	if (info->null_count == columns->part->row_count)
	{
		test->verdict = of_nulls;
		return true;
	}
	if (test->kind == CONDITION_RANGES)
		of_values = judge_ranges(test, info->range);
	else if (test->fidelity != FIDELITY_TERMS_ONLY &&
			 !judge_matches(test, columns->part->stripe, scan_stored_column(columns, test->column),
							&of_values))
		return false;
	if (test->is_negated)
		of_values = VERDICT_ALL - of_values;
	if (info->null_count == 0 || of_values == of_nulls)
		test->verdict = of_values;
	return true;
}

static double
cost_of_test(const Condition *test, ScanColumns *columns, const ColumnInfo *info)
{
	if (entries_are_cheap(test, columns))
		return COST_OF_CODES;

	/* Last, if it could fail on a value here, which another test may be meant to keep from it. */
	if (info != NULL ? test->kind == CONDITION_RANGES && !range_covers(test->domain, info->range)
					 : test->may_fail)
		return 2 * COST_OF_BYTES;
	if (scan_column_entry_count(columns, test->column) > 0 && !test->may_fail)
		return COST_OF_LARGE_DICTIONARY;
	if (info == NULL || info->encoding == ENCODING_BYTES || !test_is_exact(test, info))
		return COST_OF_BYTES;
	return test->count * (info->encoding == ENCODING_SHAPES ? COST_OF_SHAPES : COST_OF_RANGE);
}

static bool
judge_containment(Condition *test, ScanColumns *columns)
{
	const PathSource *source = scan_path_source(columns, test->column);
	bool maybe = true;

	if (source == NULL || source->column->view != VIEW_CONTAINS || test->is_hint ||
		!IsA(test->expr->source, Var))
		return true;
	if (scan_document_column(columns, test->column) != NO_COLUMN &&
		!path_may_contain(source, columns, &maybe))
		return false;
	test->verdict = maybe ? VERDICT_SOME : VERDICT_NONE;
	return true;
}

/* The scan repeats every qual with a cast, behind those that may be its guard. */
static bool
is_left_to_scan(const Condition *test, ScanColumns *columns)
{
	const PathSource *source = scan_path_source(columns, test->column);

	return (source != NULL && source->kind == SOURCE_CAST) ||
		   (test->is_hint && !entries_are_cheap(test, columns));
}

static bool
judge_test(Condition *test, ScanColumns *columns)
{
	const ColumnInfo *info = scan_column_info(columns, test->column);

	test->verdict = VERDICT_SOME;
	test->cost = cost_of_test(test, columns, info);
	if (is_left_to_scan(test, columns))
		test->verdict = VERDICT_ALL;
	else if (!skipping_enabled)
		return true;
	else if (has_entries_within(test, columns, TINY_DICTIONARY_ENTRIES, TINY_DICTIONARY_BYTES))
	{
		if (!judge_entries(test, columns))
			return false;
		test->verdict = test->wanted_verdict;
	}
	else if (is_served_by_terms(test, columns))
		return judge_matches(test, columns->part->stripe,
							 scan_document_column(columns, test->column), &test->verdict);
	else if (test_applies(test, info))
		return judge_by_summary(test, columns, info);
	else
		return judge_containment(test, columns);
	return true;
}

bool
judge_condition(Condition *condition, ScanColumns *columns)
{
	if (condition->kind != CONDITION_AND && condition->kind != CONDITION_OR)
		return judge_test(condition, columns);

	Verdict decisive = condition->kind == CONDITION_AND ? VERDICT_NONE : VERDICT_ALL;
	ListCell *cell;

	condition->verdict = VERDICT_ALL - decisive;
	condition->cost = 0;
	foreach (cell, condition->children)
	{
		Condition *child = lfirst(cell);

		if (!judge_condition(child, columns))
			return false;
		if (child->verdict == decisive)
		{
			/* What decided this part will likely decide the next, so it goes first there. */
			lfirst(cell) = linitial(condition->children);
			linitial(condition->children) = child;
			condition->verdict = decisive;
			break;
		}
		if (child->verdict == VERDICT_SOME)
		{
			condition->verdict = VERDICT_SOME;
			condition->cost += child->cost;
		}
	}
	return true;
}
