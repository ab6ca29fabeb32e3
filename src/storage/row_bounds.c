#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

#include "storage/arrivals.h"
#include "storage/row_bounds.h"

RowBounds
row_bounds_of_array(Datum array)
{
	ArrayType *numbers = DatumGetArrayTypeP(array);
	RowBounds set = {(const int64 *) ARR_DATA_PTR(numbers),
					 ArrayGetNItems(ARR_NDIM(numbers), ARR_DIMS(numbers))};
	bool is_valid = !array_contains_nulls(numbers) && set.count % 2 == 0;

	for (int i = 0; is_valid && i < set.count; i++)
		is_valid = set.bounds[i] >= (i > 0 ? set.bounds[i - 1] : 0);
	if (!is_valid)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("ranges of rows must be ascending pairs of a first and an end number"));
	return set;
}

Datum
row_bounds_array(List *ranges)
{
	Datum *bounds = palloc(sizeof(Datum) * 2 * list_length(ranges));
	int count = 0;
	ListCell *cell;

	foreach (cell, ranges)
	{
		const RowRange *range = lfirst(cell);

		bounds[count++] = Int64GetDatum(range->first);
		bounds[count++] = Int64GetDatum(Min(range->end, PG_INT64_MAX));
	}
	return PointerGetDatum(
		construct_array(bounds, count, INT8OID, sizeof(int64), true, TYPALIGN_DOUBLE));
}

int
row_bounds_passed(RowBounds set, uint64 row)
{
	int low = 0;

	for (int high = set.count; low < high;)
	{
		int middle = low + (high - low) / 2;

		if ((uint64) set.bounds[middle] <= row)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64
row_bounds_next(RowBounds set, uint64 row)
{
	int passed = row_bounds_passed(set, row);

	if (passed % 2 == 1)
		return row;
	return passed < set.count ? (uint64) set.bounds[passed] : PG_UINT64_MAX;
}

uint64
row_bounds_count_below(RowBounds set, uint64 end)
{
	uint64 count = 0;

	for (int i = 0; i < set.count && (uint64) set.bounds[i] < end; i += 2)
		count += Min((uint64) set.bounds[i + 1], end) - set.bounds[i];
	return count;
}
