/*
 * admin.c - the SQL functions that inspect and maintain a table.
 *
 * They show stored values past column privileges and row security, so they are for its owner.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"

#include "am/am.h"
#include "am/stripe_walk.h"
#include "core/time/datetime.h"
#include "pg/compat.h"
#include "pg/owner.h"
#include "runtime/recognize.h"
#include "storage/seal.h"
#include "storage/verify.h"
#include "storage/write_buffer.h"

static Relation
open_own_table(Oid oid, LOCKMODE lock)
{
	check_owns_relation(oid);

	Relation table = table_open(oid, lock);

	if (!relation_is_logs_am(table))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a logs_am table", RelationGetRelationName(table)),
				table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE
					? errhint("Name one of its partitions, which pg_partition_tree lists.")
					: 0);
	if (RELATION_IS_OTHER_TEMP(table))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary tables of other sessions"));
	if (!RelationIsPermanent(table) && RecoveryInProgress())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary or unlogged relations during recovery"));
	write_buffer_flush(table);
	return table;
}

/* Returns false if the stripe has no times. */
static bool
stripe_time_range(const StripeWalk *walk, TimestampTz *min, TimestampTz *max)
{
	TupleDesc descriptor = RelationGetDescr(walk->store.table);
	AttrNumber number = walk->segment.head.time_attribute;

	if (number == 0 || number > descriptor->natts)
		return false;

	Oid type = TupleDescAttr(descriptor, number - 1)->atttypid;
	const ColumnInfo *column = stripe_column(walk->stripe.reader, number - 1);

	*min = column->range.min;
	*max = column->range.max;
	if (column->null_count == walk->stripe.piece.count)
		return false;
	if (type_is_kql_datetime(type))
	{
		*min = datetime_to_timestamp(*min);
		*max = datetime_to_timestamp(*max);
		return true;
	}
	return type == TIMESTAMPTZOID || type == TIMESTAMPOID;
}

PG_FUNCTION_INFO_V1(logs_am_stripes);

Datum
logs_am_stripes(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Relation table = open_own_table(PG_GETARG_OID(0), AccessShareLock);
	StripeWalk walk;

	InitMaterializedSRF(fcinfo, 0);
	stripe_walk_begin(&walk, table);
	while (stripe_walk_next(&walk))
	{
		const Piece *piece = &walk.stripe.piece;
		TimestampTz min = 0;
		TimestampTz max = 0;
		bool has_times = stripe_time_range(&walk, &min, &max);
		Datum values[] = {Int32GetDatum(walk.segment.number),
						  Int64GetDatum(row_number(walk.segment.number, piece->first)),
						  Int32GetDatum(piece->count - piece->hole_count),
						  Int32GetDatum(piece->hole_count),
						  TimestampTzGetDatum(min),
						  TimestampTzGetDatum(max),
						  Int64GetDatum(piece->size)};
		bool nulls[lengthof(values)] = {[4] = !has_times, [5] = !has_times};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	table_close(table, NoLock);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(logs_am_chunks);

Datum
logs_am_chunks(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Relation table = open_own_table(PG_GETARG_OID(0), AccessShareLock);
	TupleDesc descriptor = RelationGetDescr(table);
	StripeWalk walk;

	InitMaterializedSRF(fcinfo, 0);
	stripe_walk_begin(&walk, table);
	while (stripe_walk_next(&walk))
	{
		const Piece *piece = &walk.stripe.piece;

		for (int i = 0; i < Min(piece->attribute_count, descriptor->natts); i++)
		{
			Form_pg_attribute attribute = TupleDescAttr(descriptor, i);
			const ColumnInfo *column = stripe_column(walk.stripe.reader, i);
			text *encoding = cstring_to_text(encoding_name(column));
			Datum values[] = {Int64GetDatum(row_number(walk.segment.number, piece->first)),
							  Int16GetDatum(attribute->attnum),
							  NameGetDatum(&attribute->attname),
							  PointerGetDatum(encoding),
							  Int64GetDatum(column->raw_bytes),
							  Int64GetDatum(column->stored_bytes),
							  Int64GetDatum(column->bloom_bytes)};
			bool nulls[lengthof(values)] = {false};

			if (!attribute->attisdropped)
				tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
			pfree(encoding);
		}
	}
	table_close(table, NoLock);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(logs_am_seal);

Datum
logs_am_seal(PG_FUNCTION_ARGS)
{
	PreventCommandDuringRecovery("logs_am.seal()");

	Relation table = open_own_table(PG_GETARG_OID(0), RowExclusiveLock);
	Store store = store_of(table);

	seal_table(&store);
	table_close(table, NoLock);
	PG_RETURN_VOID();
}

#define WHOLE_TABLE (-1)

static void
report_fault(ReturnSetInfo *result, int segment, const ErrorData *error)
{
	Datum values[] = {Int32GetDatum(segment),
					  CStringGetTextDatum(error->detail != NULL ? error->detail : error->message)};
	bool nulls[] = {segment == WHOLE_TABLE, false};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* Runs a check in a subtransaction, so that the next one can follow a fault. */
static bool
passes_check(Relation table, int segment, ReturnSetInfo *result)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		Store store = store_of(table);

		if (segment == WHOLE_TABLE)
			verify_pages(&store);
		else
			verify_segment(&store, segment);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;

	if (error == NULL)
		return true;
	if (error->sqlerrcode != ERRCODE_DATA_CORRUPTED)
		ReThrowError(error);
	report_fault(result, segment, error);
	return false;
}

PG_FUNCTION_INFO_V1(logs_am_verify);

Datum
logs_am_verify(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Relation table = open_own_table(PG_GETARG_OID(0), AccessShareLock);
	Store store = store_of(table);
	bool is_sound = true;

	InitMaterializedSRF(fcinfo, 0);
	for (int segment = 0, count = (int) store_segment_count(&store); segment < count; segment++)
		is_sound &= passes_check(table, segment, result);
	if (is_sound)
		passes_check(table, WHOLE_TABLE, result);
	table_close(table, NoLock);
	return (Datum) 0;
}
