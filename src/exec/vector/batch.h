/*
 * batch.h - the rows that our nodes hand each other: a vector per column, made when first asked
 * for.
 */
#pragma once

#include "postgres.h"

#include "core/column/rows.h"
#include "exec/vector/type.h"
#include "pg/allocator.h"

#define BATCH_ROWS 4096

/* A batch ends early at about this many bytes of values. */
#define BATCH_BYTES (4 << 20)

/*
 * A flat vector has a value per row. A dictionary vector has a code per row, and only the entries
 * that those codes name are valid. A constant is a dictionary with one entry.
 */
typedef struct Vector
{
	const Datum *values;
	const bool *nulls;   /* NULL when there are none */
	const uint32 *codes; /* NULL when flat */
	uint32 entry_count;
	uint64 generation; /* equal generations give equal codes the same meaning */
} Vector;

/* BATCH_ROWS zeros: the codes of a constant. */
extern const uint32 *const zero_codes;

/* Never 0, and never the same twice. */
uint64 new_generation(void);

static inline uint32
vector_index(const Vector *vector, uint32 row)
{
	return vector->codes != NULL ? vector->codes[row] : row;
}

static inline bool
vector_entry_is_null(const Vector *vector, uint32 index)
{
	return vector->nulls != NULL && vector->nulls[index];
}

static inline NullableDatum
vector_get(const Vector *vector, uint32 row)
{
	uint32 index = vector_index(vector, row);

	return (NullableDatum){vector->values[index], vector_entry_is_null(vector, index)};
}

static inline bool
vector_entry_is_true(const Vector *vector, uint32 index)
{
	return vector->values[index] != 0 && !vector_entry_is_null(vector, index);
}

/* The elements of an array of any shape, in the current memory context. */
Vector array_elements(Datum datum, int *count);

/* The given rows of a vector, in their order. */
Vector vector_take(const Vector *vector, RowList rows, Arena *arena);

/* The same of an array, which may be NULL. */
const uint32 *take_numbers(const uint32 *numbers, RowList rows, Arena *arena);

/* Memory that lasts as long as a batch: an arena for vectors, a context for the server's code. */
typedef struct Scratch
{
	Arena arena;
	MemoryContext context;
	uint64 resets;
} Scratch;

/* It lives in the current memory context. */
void scratch_init(Scratch *scratch);

void scratch_reset(Scratch *scratch);

typedef struct Batch Batch;
typedef Vector (*ColumnLoader)(Batch *batch, int column);

struct Batch
{
	uint32 count;
	const uint32 *weights; /* how many equal rows each row stands for; NULL when one */
	bool is_dictionary;    /* its rows are a dictionary's entries */
	Scratch *scratch;

	int column_count;
	Vector *columns; /* `values` is NULL until loaded */
	ColumnLoader load;

	/* For the loader. Narrowing keeps all three in step with the batch's rows. */
	void *producer;
	RowList rows;
	const uint32 *partners;
	Batch *input;
};

/* A batch in `scratch` with no column loaded. */
Batch *batch_create(Scratch *scratch, int column_count, RowList rows, ColumnLoader load,
					void *producer);

static inline const Vector *
batch_column(Batch *batch, int column)
{
	if (batch->columns[column].values == NULL)
		batch->columns[column] = batch->load(batch, column);
	return &batch->columns[column];
}

static inline void
batch_load_all(Batch *batch)
{
	for (int column = 0; column < batch->column_count; column++)
		batch_column(batch, column);
}

static inline RowList
first_rows(uint32 count)
{
	return (RowList){.count = count};
}

/* Drops all other rows, so that columns loaded later never touch them. */
void batch_narrow(Batch *batch, RowList keep);

/*
 * Some rows of a batch, which itself stays whole. What it has not loaded is loaded for these only.
 */
Batch *batch_view(Batch *batch, RowList rows);

/* The rows for which a boolean vector is true. */
RowList batch_true_rows(const Batch *batch, const Vector *condition);

/* Moves the listed elements of an array to its front. */
void keep_elements(void *array, size_t element_size, RowList keep);

/* The list as an array, also when it is a run. */
const uint32 *rows_spelled_out(RowList rows, Arena *arena);

RowList rows_flagged(const bool *flags, uint32 count, Arena *arena);

/* The number of rows that the batch stands for. */
uint64 batch_weight(const Batch *batch);

/* A flat vector that is being filled. */
typedef struct Results
{
	Datum *values;
	bool *nulls;
} Results;

static inline Results
results_for(const Batch *batch)
{
	Arena *arena = &batch->scratch->arena;

	return (Results){ARENA_ARRAY(arena, Datum, batch->count),
					 ARENA_ZEROS(arena, bool, batch->count)};
}

static inline void
results_set(Results results, uint32 row, ValueType type, Datum value, bool is_null)
{
	results.values[row] = is_null ? 0 : value_canonical(type, value);
	results.nulls[row] = is_null;
}

static inline Vector
results_vector(Results results, const Batch *batch)
{
	bool has_nulls = memchr(results.nulls, true, batch->count) != NULL;

	return (Vector){.values = results.values, .nulls = has_nulls ? results.nulls : NULL};
}
