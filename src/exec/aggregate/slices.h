/*
 * slices.h - shares groups between parallel processes by the hash of one key.
 *
 * Where there are about as many groups as rows, partial stages leave the final one all the work.
 * Instead each process reads the whole input, keeps the rows of a slice, and finishes their groups.
 */
#pragma once

#include "postgres.h"

#include "port/atomics.h"

#include "exec/hash/keys.h"

typedef struct Slices
{
	int key;
	KeyType *key_type;
	uint32 count;
	uint32 current;
	pg_atomic_uint32 *next; /* in shared memory; NULL when one process takes all rows at once */
} Slices;

/* False when other processes have taken the rest. */
bool slices_claim(Slices *slices);

/* The rows of the current slice, given the values of the key. */
RowList slice_rows(const Slices *slices, const Vector *key, const Batch *batch);
