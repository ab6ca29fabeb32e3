/*
 * table_details.c - a table's sizes, rows and time range, with those of its partitions.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "am/am.h"
#include "am/stripe_walk.h"
#include "pg/citus.h"
#include "pg/functions.h"
#include "pg/statements.h"
#include "query/commands/command.h"
#include "storage/write_buffer.h"

typedef enum ColumnSize
{
	RAW_BYTES,
	STORED_BYTES,
	BLOOM_BYTES,
	COLUMN_SIZES
} ColumnSize;

typedef struct Sizes
{
	int table_count; /* of the logs_am tables */
	int64 stripes;
	int64 stripe_rows;
	int64 tail_rows;
	int64 file_bytes;
	int64 index_bytes;
	int64 (*columns)[COLUMN_SIZES]; /* by the root's attributes */
} Sizes;

static bool
may_read_all_rows(Oid table)
{
	return pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
		   check_enable_rls(table, InvalidOid, true) != RLS_ENABLED;
}

/* The rows of a Citus table are in its shards, which are tables of their own. */
static bool
is_in_reach(Relation table)
{
	return !citus_manages(RelationGetRelid(table)) && !RELATION_IS_OTHER_TEMP(table) &&
		   (RelationIsPermanent(table) || !RecoveryInProgress());
}

static bool
may_see_sizes(Oid table)
{
	return may_read_all_rows(table) || has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS);
}

static int64
count_tail_rows(StripeWalk *walk)
{
	int64 count = 0;

	for (uint32 number = 0; number < walk->segment_count; number++)
	{
		CHECK_FOR_INTERRUPTS();
		segment_read(&walk->store, number, &walk->segment);
		for (int i = 0; i < walk->segment.head.tail_count; i++)
			count += walk->segment.tail[i].row_count;
	}
	return count;
}

static void
add_sizes(Relation root, Relation table, Sizes *sizes)
{
	TupleDesc descriptor = RelationGetDescr(table);
	AttrNumber *in_root = palloc(descriptor->natts * sizeof(AttrNumber));
	Datum id = ObjectIdGetDatum(RelationGetRelid(table));
	StripeWalk walk;

	for (int i = 0; i < descriptor->natts; i++)
		in_root[i] =
			get_attnum(RelationGetRelid(root), NameStr(TupleDescAttr(descriptor, i)->attname));
	write_buffer_flush(table);
	stripe_walk_begin(&walk, table);
	while (stripe_walk_next(&walk))
	{
		const Piece *piece = &walk.stripe.piece;

		sizes->stripes++;
		sizes->stripe_rows += piece->count - piece->hole_count;
		for (int i = 0; i < Min(piece->attribute_count, descriptor->natts); i++)
		{
			const ColumnInfo *column = stripe_column(walk.stripe.reader, i);

			if (in_root[i] == InvalidAttrNumber)
				continue;
			sizes->columns[in_root[i] - 1][RAW_BYTES] += (int64) column->raw_bytes;
			sizes->columns[in_root[i] - 1][STORED_BYTES] += (int64) column->stored_bytes;
			sizes->columns[in_root[i] - 1][BLOOM_BYTES] += (int64) column->bloom_bytes;
		}
	}
	sizes->table_count++;
	sizes->tail_rows += count_tail_rows(&walk);
	sizes->file_bytes += DatumGetInt64(DirectFunctionCall1(pg_table_size, id));
	sizes->index_bytes += DatumGetInt64(DirectFunctionCall1(pg_indexes_size, id));
}

static Sizes
sizes_of_family(Relation root)
{
	Sizes sizes = {.columns = palloc0(RelationGetNumberOfAttributes(root) * sizeof *sizes.columns)};
	List *family = find_all_inheritors(RelationGetRelid(root), AccessShareLock, NULL);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am sizes", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ListCell *cell;

	foreach (cell, family)
	{
		Relation table = relation_open(lfirst_oid(cell), NoLock);

		if (relation_is_logs_am(table) && is_in_reach(table))
			add_sizes(root, table, &sizes);
		relation_close(table, NoLock);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return sizes;
}

static Datum
column_sizes_array(Relation table, const Sizes *sizes, ColumnSize which)
{
	int count = RelationGetNumberOfAttributes(table);
	Datum *values = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		values[i] = Int64GetDatum(sizes->columns[i][which]);
	return PointerGetDatum(
		construct_array(values, count, INT8OID, sizeof(int64), true, TYPALIGN_DOUBLE));
}

/* NULL if it has been dropped. If the caller may not see it, NULL or an error. */
static Relation
open_for_details(Oid id, bool must_succeed)
{
	if (get_rel_relkind(id) == '\0')
		return NULL;
	if (may_see_sizes(id))
		return try_relation_open(id, AccessShareLock);
	if (must_succeed)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for the details of table %s", get_rel_name(id)),
				errhint("They need SELECT on all its columns and rows, or pg_read_all_stats."));
	return NULL;
}

PG_FUNCTION_INFO_V1(logs_am_stored_sizes);

Datum
logs_am_stored_sizes(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	bool must_succeed = PG_GETARG_BOOL(1);
	Relation table = open_for_details(PG_GETARG_OID(0), must_succeed);

	InitMaterializedSRF(fcinfo, 0);
	if (table == NULL)
		return (Datum) 0;

	Sizes sizes = sizes_of_family(table);
	Datum values[] = {Int64GetDatum(sizes.stripes),
					  Int64GetDatum(sizes.stripe_rows),
					  Int64GetDatum(sizes.tail_rows),
					  Int64GetDatum(sizes.file_bytes),
					  Int64GetDatum(sizes.index_bytes),
					  column_sizes_array(table, &sizes, RAW_BYTES),
					  column_sizes_array(table, &sizes, STORED_BYTES),
					  column_sizes_array(table, &sizes, BLOOM_BYTES)};
	bool nulls[lengthof(values)] = {false};

	if (sizes.table_count > 0)
		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	else if (must_succeed)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" has no logs_am storage that this connection can read",
					   RelationGetRelationName(table)),
				errhint("For a sharded table, ask the servers that hold its rows."));
	relation_close(table, NoLock);
	return (Datum) 0;
}

static const char *
row_span_sql(Relation table)
{
	const char *name = relation_sql_name(RelationGetRelid(table));
	Layout layout;

	layout_describe(RelationGetDescr(table), &layout);
	if (layout.time_attribute == 0)
		return psprintf("SELECT pg_catalog.count(*), NULL::pg_catalog.text, "
						"NULL::pg_catalog.timestamptz, NULL::pg_catalog.timestamptz FROM %s",
						name);

	Form_pg_attribute time = TupleDescAttr(RelationGetDescr(table), layout.time_attribute - 1);
	const char *column = quote_identifier(NameStr(time->attname));
	const char *as_instant =
		time->atttypid == TIMESTAMPOID ? " AT TIME ZONE 'UTC'" : "::pg_catalog.timestamptz";

	return psprintf("SELECT pg_catalog.count(*), %s::pg_catalog.text, pg_catalog.min(%s)%s, "
					"pg_catalog.max(%s)%s FROM %s",
					quote_literal_cstr(NameStr(time->attname)), column, as_instant, column,
					as_instant, name);
}

PG_FUNCTION_INFO_V1(logs_am_row_span);

/* A query gives these, so they are exact for the caller's snapshot. */
Datum
logs_am_row_span(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Relation table = open_for_details(PG_GETARG_OID(0), false);

	InitMaterializedSRF(fcinfo, 0);
	if (table == NULL)
		return (Datum) 0;
	if (may_read_all_rows(RelationGetRelid(table)) && is_in_reach(table) &&
		DatumGetBool(DirectFunctionCall2(has_schema_privilege_id,
										 ObjectIdGetDatum(RelationGetNamespace(table)),
										 CStringGetTextDatum("USAGE"))))
	{
		SPI_connect();
		if (SPI_execute(row_span_sql(table), true, 0) != SPI_OK_SELECT)
			elog(ERROR, "could not count the rows of \"%s\"", RelationGetRelationName(table));
		tuplestore_puttuple(result->setResult, SPI_tuptable->vals[0]);
		SPI_finish();
	}
	relation_close(table, NoLock);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(logs_am_table_named);

Datum
logs_am_table_named(PG_FUNCTION_ARGS)
{
	PG_RETURN_OID(command_find_table(cstring_argument(fcinfo, 0), cstring_argument(fcinfo, 1)));
}
