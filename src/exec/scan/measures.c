#include "postgres.h"

#include "exec/scan/measures.h"

bool
measure_start_part(Measure *measure, ScanColumns *columns)
{
	const ColumnInfo *info = scan_column_info(columns, measure->column);

	measure->is_tallied = false;
	return info == NULL || !value_kind_is_word(info->kind) || info->entry_count == 1 ||
		   stripe_has_offsets(columns->part->stripe, scan_stored_column(columns, measure->column),
							  TALLY_NUMBER_BITS, &measure->is_tallied);
}

bool
measure_null_codes(const Measure *measure, ScanColumns *columns, RowList rows, const uint32 **codes)
{
	bool *nulls = ARENA_ARRAY(&columns->scratch.arena, bool, rows.count);
	uint32 *widened = ARENA_ARRAY(&columns->scratch.arena, uint32, rows.count);

	if (!stripe_read_nulls(columns->part->stripe, scan_stored_column(columns, measure->column),
						   rows, nulls))
		return false;
	for (size_t i = 0; i < rows.count; i++)
		widened[i] = ((const uint8 *) nulls)[i];
	*codes = widened;
	return true;
}

bool
measure_add_rows(Measure *measure, ScanColumns *columns, RowList rows, const uint32 *cells,
				 uint32 lane_size)
{
	uint32 *offsets = ARENA_ARRAY(&columns->scratch.arena, uint32, rows.count);

	if (!stripe_read_offsets(columns->part->stripe, scan_stored_column(columns, measure->column),
							 rows, offsets))
		return false;
	tally_cells(measure->tallies, lane_size, cells, offsets, rows.count);
	return true;
}

bool
measure_finish(Measure *measure, ScanColumns *columns, const uint32 *null_codes, uint32 count,
			   Arena *arena)
{
	measure->values = ARENA_ARRAY(arena, Datum, count);
	measure->nulls = null_codes != NULL ? ARENA_ARRAY(arena, bool, count) : NULL;
	if (!stripe_offset_values(columns->part->stripe, scan_stored_column(columns, measure->column),
							  measure->offsets, count, (Cell *) measure->values))
		return false;
	for (uint32 i = 0; null_codes != NULL && i < count; i++)
	{
		measure->nulls[i] = null_codes[i];
		measure->values[i] &= (Datum) null_codes[i] - 1;
	}
	return true;
}
