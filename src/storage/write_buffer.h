/*
 * write_buffer.h - takes inserted rows, and holds those of large statements until they make a
 * stripe.
 *
 * A table's buffer has rows of one command of one subtransaction. They have their numbers, but no
 * other backend can read them until they are flushed, which happens at the latest before commit.
 */
#pragma once

#include "postgres.h"

#include "executor/tuptable.h"
#include "utils/rel.h"
#include "utils/snapshot.h"

#include "core/base/bytes.h"
#include "storage/arrivals.h"

/* Registers the transaction callbacks. */
void write_buffer_init(void);

/* Stores the rows, and sets each slot's TID and table. */
void write_buffer_insert(Relation table, TupleTableSlot **slots, int count, CommandId cid,
						 bool is_frozen);

/* For a stripe from layout_stripe_builder. Returns the numbers of its rows. */
RowRange write_buffer_append_stripe(Relation table, ByteSpan bytes, CommandId cid);

/* A hint that the command is about to insert so many rows into the table. */
void write_buffer_expect(Oid table, CommandId cid, double row_count, bool is_exact);

void write_buffer_flush(Relation table);

/* Flushes if the snapshot might see a buffered row. */
void write_buffer_flush_for(Relation table, Snapshot snapshot);

/* Flushes if the row is buffered. */
void write_buffer_flush_row(Relation table, uint64 row);

void write_buffer_flush_command(CommandId cid);
void write_buffer_flush_all(void);

/* For a table whose file is being emptied. */
void write_buffer_discard(Relation table);
