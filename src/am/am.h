/*
 * am.h - what the table access method offers the layers beside and above it.
 */
#pragma once

#include "postgres.h"

#include "utils/rel.h"

#include "core/base/bytes.h"
#include "storage/arrivals.h"

/* Called from _PG_init. */
void am_init(void);

bool relation_is_logs_am(Relation relation);

/*
 * Adds a stripe from layout_stripe_builder as rows of the current command, without encoding it
 * again. The caller has made the checks of COPY FROM, and the table has no index or row trigger.
 */
void am_append_stripe(Relation table, ByteSpan stripe);

typedef enum InsertKind
{
	INSERT_OF_ROW,
	INSERT_OF_MOVED_ROW, /* by an UPDATE, from another partition */
	INSERT_OF_STRIPE,    /* by a load, outside any query */
} InsertKind;

/* Is told of inserted rows, which may still be buffered, but not of updated ones. */
extern void (*am_insert_hook)(Relation table, RowRange rows, InsertKind kind);

/* Is called where a load of stripes would fire AFTER STATEMENT triggers. */
extern void (*am_stripes_done_hook)(void);

/* A column whose type a load changes. */
typedef struct Widening
{
	AttrNumber column;
	Oid old_type;

	/* Gives the SQL that converts a value of the old type, as the column's are. */
	const char *(*convert)(const struct Widening *widening, const char *value);
} Widening;

/* Runs the statements that make these Widenings, in the load's place. */
extern void (*am_widen_hook)(Oid table, List *widenings, const char *statements);

/* Whether this backend is inside logs_am.load, and how many cores that may use. */
bool am_is_loading(void);
int am_load_jobs(void);
