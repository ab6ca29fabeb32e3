#include "postgres.h"

#include "port/pg_bitutils.h"

#include "exec/scan/collapse.h"
#include "exec/scan/measures.h"

/* Sweeping the cells must not cost more than the rows would. */
#define MOST_CELLS_PER_ROW 16

/* A tallied cell becomes several rows, so it must stand for more. */
#define FEWEST_ROWS_PER_TALLY 8
#define MOST_TALLIES (1U << 15)
#define MOST_TALLIES_FOR_LANES 128

/* Counting a cell on bitmaps costs as much as counting this many rows one by one. */
#define ROWS_PER_BITMAP 1000
#define MOST_CELLS_FOR_LANES 1024
#define MOST_BITS_FOR_BITMAPS 3

/* A column's codes are a group of bits in the number of a cell. A tallied one's tell its nulls. */
typedef struct Dimension
{
	int column;
	int shift;
	int bits;
	uint32 *codes;    /* per combination */
	RowSet *sets;     /* per code, when counting on bitmaps */
	Measure *measure; /* or NULL */
} Dimension;

struct Collapse
{
	Dimension *dimensions;
	int dimension_count;
	uint32 cell_count;
	uint32 lane_size;
	Measure **tallied;
	int tallied_count;

	Arena memory; /* of the current part */
	uint32 *weights;
	uint32 combination_count;
	uint32 next_combination;
};

Collapse *
collapse_create(const Bitmapset *used_columns, const Bitmapset *measures)
{
	Collapse *collapse = palloc0(sizeof(Collapse));

	collapse->dimensions = palloc0(sizeof(Dimension) * bms_num_members(used_columns));
	collapse->tallied = palloc(sizeof(Measure *) * bms_num_members(measures));
	for (int column = -1; (column = bms_next_member(used_columns, column)) >= 0;)
	{
		Dimension *dimension = &collapse->dimensions[collapse->dimension_count++];

		dimension->column = column;
		if (bms_is_member(column, measures))
		{
			dimension->measure = palloc0(sizeof(Measure));
			dimension->measure->column = column;
		}
	}
	arena_init_here(&collapse->memory);
	return collapse;
}

static bool
is_tallied(const Collapse *collapse, const Dimension *dimension)
{
	return collapse->tallied_count > 0 && dimension->measure != NULL &&
		   dimension->measure->is_tallied;
}

/* False when there would be more than `most_cells`. */
static bool
lay_out_cells(Collapse *collapse, const ScanColumns *columns, uint32 most_cells)
{
	int bits = 0;

	for (int i = 0; i < collapse->dimension_count; i++)
	{
		Dimension *dimension = &collapse->dimensions[i];
		uint32 entry_count = scan_column_entry_count(columns, dimension->column);

		if (is_tallied(collapse, dimension))
			entry_count = scan_column_info(columns, dimension->column)->null_count > 0 ? 2 : 1;
		dimension->shift = bits;
		dimension->bits = (int) pg_ceil_log2_32(entry_count);
		bits += dimension->bits;
		if (entry_count == 0 || bits > COLLAPSE_MOST_CELL_BITS)
			return false;
	}

	uint32 most_for_lanes =
		collapse->tallied_count > 0 ? MOST_TALLIES_FOR_LANES : MOST_CELLS_FOR_LANES;

	collapse->cell_count = 1U << bits;
	collapse->lane_size = collapse->cell_count <= most_for_lanes ? collapse->cell_count : 0;
	return collapse->cell_count <= most_cells;
}

/* Counting is quicker than tallying while the cells are few. False when neither pays. */
static bool
choose_cells(Collapse *collapse, ScanColumns *columns, uint32 row_count)
{
	collapse->tallied_count = 0;
	if (lay_out_cells(collapse, columns, row_count / FEWEST_ROWS_PER_TALLY / TALLY_MOST_RUNS))
		return true;
	for (int i = 0; i < collapse->dimension_count; i++)
	{
		Measure *measure = collapse->dimensions[i].measure;

		if (measure != NULL && !measure_start_part(measure, columns))
		{
			table_reader_recover(columns->reader);
			collapse->tallied_count = 0;
			return false;
		}
		if (measure != NULL && measure->is_tallied)
			collapse->tallied[collapse->tallied_count++] = measure;
	}
	if (collapse->tallied_count > 0 &&
		lay_out_cells(
			collapse, columns,
			Min(row_count / FEWEST_ROWS_PER_TALLY, MOST_TALLIES / collapse->tallied_count) /
				(1 + collapse->tallied_count / TALLY_MOST_RUNS)))
		return true;
	collapse->tallied_count = 0;
	return lay_out_cells(collapse, columns, row_count * MOST_CELLS_PER_ROW);
}

static bool
count_list(Collapse *collapse, ScanColumns *columns, RowList list, uint32 *counts)
{
	uint32 *cells = NULL;

	for (int i = 0; i < collapse->dimension_count; i++)
	{
		const Dimension *dimension = &collapse->dimensions[i];
		const uint32 *codes;

		if (dimension->bits == 0)
			continue;
		if (!(is_tallied(collapse, dimension)
				  ? measure_null_codes(dimension->measure, columns, list, &codes)
				  : scan_column_codes(columns, dimension->column, list, &codes)))
			return false;
		if (cells == NULL)
			cells = unconstify(uint32 *, codes);
		else
			add_shifted(cells, codes, dimension->shift, list.count);
	}
	if (collapse->tallied_count == 0)
		count_cells(counts, collapse->lane_size, cells, list.count);
	for (int i = 0; i < collapse->tallied_count; i++)
		if (!measure_add_rows(collapse->tallied[i], columns, list, cells, collapse->lane_size))
			return false;
	return true;
}

static bool
count_lists(Collapse *collapse, ScanColumns *columns, const RowSet *rows, uint32 *counts)
{
	for (uint32 cursor = 0;;)
	{
		scratch_reset(&columns->scratch);

		RowList list = scan_next_rows(columns, rows, &cursor, BATCH_ROWS / 2);

		if (list.count == 0)
			return true;
		if (!count_list(collapse, columns, list, counts))
			return false;
	}
}

static bool
tally_rows(Collapse *collapse, ScanColumns *columns, const RowSet *rows, uint32 *counts)
{
	uint32 size = collapse->cell_count + collapse->lane_size * (COUNT_LANES - 1);

	/* A tally that straddles two cache lines is slow to update, so they get an aligned start. */
	for (int i = 0; i < collapse->tallied_count; i++)
		collapse->tallied[i]->tallies =
			(Tally *) TYPEALIGN(sizeof(Tally), ARENA_ZEROS(&collapse->memory, Tally, size + 1));
	if (!count_lists(collapse, columns, rows, counts))
		return false;
	for (int i = 0; i < collapse->tallied_count; i++)
		tally_join_lanes(collapse->tallied[i]->tallies, collapse->lane_size);
	for (uint32 cell = 0; cell < collapse->cell_count; cell++)
		counts[cell] = tally_count(&collapse->tallied[0]->tallies[cell]);
	return true;
}

static bool
has_only_tiny_dimensions(const Collapse *collapse)
{
	for (int i = 0; i < collapse->dimension_count; i++)
		if (collapse->dimensions[i].bits > MOST_BITS_FOR_BITMAPS)
			return false;
	return true;
}

/* Splits `rows`, which are those of `cell` so far, by the dimensions from `first` on. */
static void
split_rows(const Collapse *collapse, const ScanColumns *columns, int first, const RowSet *rows,
		   uint32 cell, uint32 *counts)
{
	while (first < collapse->dimension_count && collapse->dimensions[first].bits == 0)
		first++;
	if (first == collapse->dimension_count)
	{
		counts[cell] = rowset_count(rows);
		return;
	}

	const Dimension *dimension = &collapse->dimensions[first];
	RowSet part;

	for (uint32 code = 0; code < scan_column_entry_count(columns, dimension->column); code++)
	{
		rowset_copy(&part, rows);
		rowset_intersect(&part, &dimension->sets[code]);
		split_rows(collapse, columns, first + 1, &part, cell | code << dimension->shift, counts);
	}
}

static bool
count_on_bitmaps(Collapse *collapse, ScanColumns *columns, const RowSet *rows, uint32 *counts)
{
	for (int i = 0; i < collapse->dimension_count; i++)
	{
		Dimension *dimension = &collapse->dimensions[i];
		uint32 entry_count = scan_column_entry_count(columns, dimension->column);

		/* The first code gets the rows that the others leave. */
		dimension->sets = ARENA_ARRAY(&collapse->memory, RowSet, entry_count);
		if (entry_count > 1)
			rowset_copy(&dimension->sets[0], rows);
		for (uint32 code = 1; code < entry_count; code++)
		{
			rowset_copy(&dimension->sets[code], &dimension->sets[0]);
			if (!scan_column_keep_code(columns, dimension->column, code, &dimension->sets[code]))
				return false;
			rowset_subtract(&dimension->sets[0], &dimension->sets[code]);
		}
	}
	split_rows(collapse, columns, 0, rows, 0, counts);
	return true;
}

static bool
count_rows(Collapse *collapse, ScanColumns *columns, const RowSet *rows, uint32 row_count,
		   uint32 *counts)
{
	if (collapse->tallied_count > 0)
		return tally_rows(collapse, columns, rows, counts);
	if (collapse->cell_count == 1)
	{
		counts[0] = row_count;
		return true;
	}

	/* A whole stripe in which one column varies has been counted already. */
	for (int i = 0; i < collapse->dimension_count && row_count == rows->row_count; i++)
		if (1U << collapse->dimensions[i].bits == collapse->cell_count &&
			scan_stored_info(columns, collapse->dimensions[i].column) != NULL)
			return stripe_read_counts(columns->part->stripe,
									  scan_stored_column(columns, collapse->dimensions[i].column),
									  counts);
	if (collapse->cell_count <= row_count / ROWS_PER_BITMAP && has_only_tiny_dimensions(collapse))
		return count_on_bitmaps(collapse, columns, rows, counts);
	if (!count_lists(collapse, columns, rows, counts))
		return false;
	join_lanes(counts, collapse->lane_size);
	return true;
}

/* Lists a cell once for each run in which the stand-ins of all its tallies stay the same. */
static const uint32 *
weigh_cells(Collapse *collapse, const uint32 *counts, const uint32 *cells, uint32 cell_count)
{
	const int tallied_count = collapse->tallied_count;

	/* Tallies of one cell differ only in where their second run ends. */
	size_t most =
		(size_t) cell_count * (tallied_count > 0 ? TALLY_MOST_RUNS - 1 + tallied_count : 1);
	uint32 *listed = ARENA_ARRAY(&collapse->memory, uint32, most);
	uint32 *weights = collapse->weights = ARENA_ARRAY(&collapse->memory, uint32, most);
	uint32 count = 0;

	for (int i = 0; i < tallied_count; i++)
		collapse->tallied[i]->offsets = ARENA_ARRAY(&collapse->memory, uint32, most);
	for (const uint32 *cell = cells; cell < cells + cell_count; cell++)
		for (uint32 first = 0, end; first < counts[*cell] && count < most; first = end, count++)
		{
			end = counts[*cell];
			for (int i = 0; i < tallied_count; i++)
				collapse->tallied[i]->offsets[count] =
					tally_stand_in(&collapse->tallied[i]->tallies[*cell], first, &end);
			listed[count] = *cell;
			weights[count] = end - first;
		}
	collapse->combination_count = count;
	return listed;
}

static bool
list_combinations(Collapse *collapse, ScanColumns *columns, const uint32 *counts, uint32 row_count)
{
	Arena *memory = &collapse->memory;
	uint32 *used = ARENA_ARRAY(memory, uint32, Min(collapse->cell_count, row_count) + CELLS_SLACK);
	const uint32 *cells =
		weigh_cells(collapse, counts, used, list_used_cells(counts, collapse->cell_count, used));
	uint32 count = collapse->combination_count;

	for (int d = 0; d < collapse->dimension_count; d++)
	{
		Dimension *dimension = &collapse->dimensions[d];
		uint32 *codes = dimension->codes = ARENA_ARRAY(memory, uint32, count);

		for (uint32 i = 0; i < count; i++)
			codes[i] = (cells[i] >> dimension->shift) & ((1U << dimension->bits) - 1);
		if (!(is_tallied(collapse, dimension)
				  ? measure_finish(dimension->measure, columns, dimension->bits > 0 ? codes : NULL,
								   count, memory)
				  : scan_column_fill(columns, dimension->column, (RowList){codes, 0, count})))
			return false;
	}
	collapse->next_combination = 0;
	return true;
}

bool
collapse_part(Collapse *collapse, ScanColumns *columns, const RowSet *rows)
{
	uint32 row_count = rowset_count(rows);

	while (choose_cells(collapse, columns, row_count))
	{
		arena_reset(&collapse->memory);

		uint32 *counts = ARENA_ZEROS(&collapse->memory, uint32,
									 collapse->cell_count +
										 collapse->lane_size * (COUNT_LANES - 1) + CELLS_SLACK);

		if (count_rows(collapse, columns, rows, row_count, counts) &&
			list_combinations(collapse, columns, counts, row_count))
			return true;
		table_reader_recover(columns->reader);
	}
	return false;
}

Batch *
collapse_next(Collapse *collapse, ScanColumns *columns)
{
	uint32 first = collapse->next_combination;
	uint32 count = Min(collapse->combination_count - first, BATCH_ROWS);

	if (count == 0)
		return NULL;

	Batch *batch =
		batch_create(&columns->scratch, scan_column_count(columns), first_rows(count), NULL, NULL);

	batch->weights = collapse->weights + first;
	for (int i = 0; i < collapse->dimension_count; i++)
	{
		const Dimension *dimension = &collapse->dimensions[i];
		const Measure *measure = dimension->measure;

		batch->columns[dimension->column] =
			is_tallied(collapse, dimension)
				? vector_take(&(Vector){measure->values, measure->nulls},
							  (RowList){NULL, first, count}, &columns->scratch.arena)
				: entries_vector(scan_column_entries(columns, dimension->column),
								 dimension->codes + first);
	}
	collapse->next_combination += count;
	return batch;
}
