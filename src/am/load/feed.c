/*
 * feed.c - the statement is
 *
 *   INSERT INTO t (a, b) SELECT load_field(0, $1), load_field(1, $2) FROM (SELECT load_records()) r
 *
 * where the parameters are nulls that give the types. Unlike COPY, INSERT knows row security.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "am/load/feed.h"

static Feed *current_feed;

static Feed *
running_feed(void)
{
	if (current_feed == NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("only logs_am.load can call this function"));
	return current_feed;
}

PG_FUNCTION_INFO_V1(logs_am_load_records);
Datum
logs_am_load_records(PG_FUNCTION_ARGS)
{
	Feed *feed = running_feed();

	feed->row = NULL;
	if (SRF_IS_FIRSTCALL())
	{
		SRF_FIRSTCALL_INIT();
		if (feed->is_being_read)
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_IN_USE),
				errmsg("the files of a load can be read only once"),
				errhint("A rule that adds a statement to INSERT reads them twice; use a trigger."));
		feed->is_being_read = true;
	}

	FuncCallContext *call = SRF_PERCALL_SETUP();

	feed->row = feed->next_row(feed->source);
	feed->has_ended = feed->row == NULL;
	if (feed->has_ended)
		SRF_RETURN_DONE(call);
	SRF_RETURN_NEXT(call, BoolGetDatum(true));
}

PG_FUNCTION_INFO_V1(logs_am_load_field);
Datum
logs_am_load_field(PG_FUNCTION_ARGS)
{
	Feed *feed = running_feed();
	uint32 index = PG_GETARG_UINT32(0);

	if (PG_ARGISNULL(0) || feed->row == NULL || index >= feed->converter->columns.count ||
		get_fn_expr_rettype(fcinfo->flinfo) != feed->converter->inputs[index].type)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the load has no such field"));

	Form_pg_attribute attribute = feed->converter->columns.columns[index].attribute;
	Field field = feed->row[attribute->attnum - 1];

	if (field.is_null)
		PG_RETURN_NULL();
	return field_datum(attribute, field);
}

static char *
insert_statement(const Feed *feed)
{
	const LoadTarget *target = feed->target;
	StringInfoData names;
	StringInfoData values;

	initStringInfo(&names);
	initStringInfo(&values);
	for (int i = -1; (i = bms_next_member(feed->columns, i)) >= 0;)
	{
		const char *comma = names.len > 0 ? ", " : "";

		appendStringInfo(&names, "%s%s", comma,
						 quote_identifier(NameStr(target->columns.columns[i].attribute->attname)));
		appendStringInfo(&values, "%slogs_am.load_field(%d, $%d)", comma, i, i + 1);
	}

	/* COPY, too, stores what a file has for an identity column. */
	return psprintf("INSERT INTO %s %s SELECT %s FROM (SELECT logs_am.load_records()) r",
					target_sql_name(target),
					names.len > 0 ? psprintf("(%s) OVERRIDING SYSTEM VALUE", names.data) : "",
					values.data);
}

static uint64
run_insert(const Feed *feed)
{
	uint32 count = feed->target->columns.count;

	/* All that follows is allocated in SPI's context, and goes with it. */
	SPI_connect();

	Oid *types = palloc(count * sizeof(Oid));
	char *nulls = memset(palloc(count), 'n', count);

	for (uint32 i = 0; i < count; i++)
		types[i] = feed->converter->inputs[i].type;

	int status = SPI_execute_with_args(insert_statement(feed), (int) count, types,
									   palloc0(count * sizeof(Datum)), nulls, false, 0);
	uint64 rows = SPI_processed;

	if (status < 0)
		elog(ERROR, "could not run the INSERT of a load: %s", SPI_result_code_string(status));
	SPI_finish();
	return rows;
}

uint64
feed_run(Feed *feed)
{
	volatile uint64 rows = 0;

	feed->row = NULL;
	feed->is_being_read = feed->has_ended = false;
	PG_TRY();
	{
		current_feed = feed;
		rows = run_insert(feed);
	}
	PG_FINALLY();
	{
		current_feed = NULL;
	}
	PG_END_TRY();
	if (!feed->has_ended)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a rule of the table discards the rows"));
	return rows;
}
