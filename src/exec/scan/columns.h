/*
 * columns.h - a table's current part as a source of vectors.
 */
#pragma once

#include "exec/expr/path_columns.h"
#include "exec/vector/entries.h"
#include "storage/table_reader.h"

typedef struct ColumnDictionary
{
	DictionaryId id;
	Entries entries;
} ColumnDictionary;

typedef struct DerivedColumn DerivedColumn;
typedef struct PathSource PathSource;

typedef struct ScanColumns
{
	TupleDesc descriptor; /* the table's columns, and then those of `paths` */
	const PathColumns *paths;
	PathSource *path_sources;
	TableReader *reader;
	const Part *part;
	Scratch scratch;
	MemoryContext context;

	/* Per column, the last dictionary that it had: the next stripe often has the same. */
	ColumnDictionary **dictionaries;

	List *derived;        /* the DerivedColumns that follow all those */
	bool has_later_quals; /* which may drop rows that have passed the filter */
} ScanColumns;

ScanColumns *scan_columns_create(Relation table, const PathColumns *paths, Snapshot snapshot);

/* False when the segment that the reader has moved to has no more parts. */
bool scan_columns_next_part(ScanColumns *columns);

/* Readies the derived columns for the rows that have passed the filter. It recovers by itself. */
void scan_columns_derive(ScanColumns *columns, const RowSet *rows);

static inline int
scan_column_count(const ScanColumns *columns)
{
	return columns->descriptor->natts + list_length(columns->derived);
}

/*
 * The stripe's column that has the codes of a column: for a path it has another number, so calls on
 * the stripe must ask here. NO_COLUMN for a derived column, for a path that takes several or none,
 * and for a column that was added after the part was written, which has one value in all of it.
 */
uint32 scan_stored_column(const ScanColumns *columns, int column);

/*
 * NULL unless that column also has the values, so that the stripe's kernels serve. For a path this
 * may change when the reader recovers.
 */
const ColumnInfo *scan_column_info(const ScanColumns *columns, int column);

/* Of the stored column, whether or not it has the values; or NULL. */
const ColumnInfo *scan_stored_info(const ScanColumns *columns, int column);

/* The jsonb column that a column is, or is a path of, if the part has it; else NO_COLUMN. */
uint32 scan_document_column(const ScanColumns *columns, int column);

/* 0 when the column has no dictionary in this part. An added column has one of one entry. */
uint32 scan_column_entry_count(const ScanColumns *columns, int column);

/* For a column with a dictionary. */
Entries *scan_column_entries(ScanColumns *columns, int column);

/*
 * Like the calls on a stripe, these return false when it has failed: call table_reader_recover and
 * start again. Their results are in the scratch memory.
 */
bool scan_column_codes(ScanColumns *columns, int column, RowList rows, const uint32 **codes);
bool scan_column_fill(ScanColumns *columns, int column, RowList codes);
bool scan_column_keep_code(ScanColumns *columns, int column, uint32 code, RowSet *rows);

/* A batch of the given rows of the part. It recovers by itself. */
Batch *scan_columns_batch(ScanColumns *columns, RowList rows);

/* A batch with just one column loaded, whose codes are `codes`. The entries must be filled. */
Batch *scan_entries_batch(ScanColumns *columns, int column, RowList codes);

/* How many rows of the part make a batch, when these columns are decoded. */
uint32 scan_batch_capacity(const ScanColumns *columns, const Bitmapset *decoded);

/* Like rowset_next_list, in the scratch memory. */
RowList scan_next_rows(ScanColumns *columns, const RowSet *rows, uint32 *cursor, uint32 capacity);
