/*
 * load.c - the procedure logs_am.load.
 */
#include "postgres.h"

#include "access/table.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "am/am.h"
#include "am/load/load.h"
#include "core/base/cpu.h"
#include "core/time/datetime.h"
#include "pg/allocator.h"
#include "pg/functions.h"
#include "pg/settings.h"

enum
{
	ARGUMENT_TARGET,
	ARGUMENT_FORMAT,
	ARGUMENT_HEADER,
	ARGUMENT_JOBS,
	ARGUMENT_TIME_ZONE,
	ARGUMENT_TIME_COLUMN,
	ARGUMENT_TIME_FORMAT,
	ARGUMENT_REJECTS,
	ARGUMENT_DRY_RUN,
	ARGUMENT_AGAIN,
	ARGUMENT_FOLLOW,
};

/* A trigger could call the procedure again, and there is one connection to read from. */
static bool is_loading;
static int jobs_of_load;

int
am_load_jobs(void)
{
	return jobs_of_load;
}

bool
am_is_loading(void)
{
	return is_loading;
}

static bool
flag_argument(FunctionCallInfo fcinfo, int number)
{
	return !PG_ARGISNULL(number) && PG_GETARG_BOOL(number);
}

static void
read_time_arguments(LayoutRequest *request, FunctionCallInfo fcinfo)
{
	const char *zone = cstring_argument(fcinfo, ARGUMENT_TIME_ZONE);
	const char *key = cstring_argument(fcinfo, ARGUMENT_TIME_COLUMN);
	const char *format = cstring_argument(fcinfo, ARGUMENT_TIME_FORMAT);

	/* To the setting, +02:00 is west of Greenwich, as in POSIX; to people it is east. */
	if (zone != NULL && (strncasecmp(zone, "UTC", 3) == 0 || strncasecmp(zone, "GMT", 3) == 0) &&
		(zone[3] == '+' || zone[3] == '-'))
		zone += 3;
	if (zone != NULL && (zone[0] == '+' || zone[0] == '-'))
		zone = strlen(zone) == 5 && strchr(zone, ':') == NULL
				   ? psprintf("INTERVAL '%.3s:%s'", zone, zone + 3)
				   : psprintf("INTERVAL '%s%s'", zone, strchr(zone, ':') == NULL ? ":00" : "");
	setting_override("TimeZone", zone != NULL ? zone : "UTC");

	key = key != NULL ? pg_server_to_any(key, (int) strlen(key), PG_UTF8) : NULL;
	if (key != NULL && strlen(key) >= TIME_KEY_SIZE)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the name of the time column is too long"));
	if (format != NULL && !log_time_format_is_valid(format))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" is not a time format", format));
	request->time_key = key;
	strlcpy(request->times.format, format != NULL ? format : "", sizeof(request->times.format));
}

static void
read_arguments(Load *load, FunctionCallInfo fcinfo)
{
	if (PG_ARGISNULL(ARGUMENT_TARGET))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("the table's name is null"));
	if (!PG_ARGISNULL(ARGUMENT_FORMAT))
	{
		const char *format = cstring_argument(fcinfo, ARGUMENT_FORMAT);

		load->request.format = input_format_named(format);
		if (load->request.format == NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("format \"%s\" is not supported", format));
	}
	if (!PG_ARGISNULL(ARGUMENT_HEADER))
		load->request.header = PG_GETARG_BOOL(ARGUMENT_HEADER) ? HEADER_PRESENT : HEADER_ABSENT;
	load->jobs = PG_ARGISNULL(ARGUMENT_JOBS) ? cpu_count() : PG_GETARG_INT32(ARGUMENT_JOBS);
	if (load->jobs < 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("jobs must be at least 1"));

	read_time_arguments(&load->request, fcinfo);
	load->allows_rejects = flag_argument(fcinfo, ARGUMENT_REJECTS);
	load->is_again = flag_argument(fcinfo, ARGUMENT_AGAIN);
	load->is_following = flag_argument(fcinfo, ARGUMENT_FOLLOW);
	target_open(&load->target, cstring_argument(fcinfo, ARGUMENT_TARGET),
				flag_argument(fcinfo, ARGUMENT_DRY_RUN));
	load->is_table_new = load->target.table == NULL && !load->target.is_dry_run;
	load->known = known_files_read(load->target.real_table);
}

static void
receive_and_store(Load *load)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);

	load->records = records_create();
	load->records->allows_rejects = load->allows_rejects;
	bytes_init(&load->head, &allocator);
	upload_begin(&load->upload);
	is_loading = true;
	jobs_of_load = load->jobs;
	PG_TRY();
	{
		load_files(load);
	}
	PG_CATCH();
	{
		is_loading = false;
		upload_report_failure();
		PG_RE_THROW();
	}
	PG_END_TRY();
	is_loading = false;
	if (load->target.table != NULL && !load->target.is_dry_run)
		load->is_remembered =
			known_files_write(load->known, load->target.table, load->totals.counts.has_times);
}

static Datum
time_text(const Counts *counts, int64 ticks)
{
	char text[DATETIME_TEXT_SIZE] = "";

	if (counts->has_times)
		datetime_format(ticks, text);
	return CStringGetTextDatum(text);
}

static Datum
formats_text(List *formats)
{
	const char *text = "";
	ListCell *cell;

	foreach (cell, formats)
		text = psprintf("%s%s%s", text, *text != '\0' ? ", " : "", (const char *) lfirst(cell));
	return CStringGetTextDatum(text);
}

/* For a new table with a name that SQL takes only in quotes; else empty. */
static const char *
sql_example(const Load *load, const char *table)
{
	const char *column = "*";

	if (!load->is_table_new || load->target.table == NULL)
		return "";
	for (int i = 0; i < load->target.descriptor->natts && *column != '"'; i++)
		column = quote_identifier(NameStr(TupleDescAttr(load->target.descriptor, i)->attname));
	if (*column != '"' && strchr(table, '"') == NULL)
		return "";
	return psprintf("SELECT %s FROM %s", *column == '"' ? column : "*", table);
}

static Datum
totals_row(const Load *load, FunctionCallInfo fcinfo)
{
	const LoadTarget *target = &load->target;
	const Counts *counts = &load->totals.counts;
	const char *table = "";

	if (target->table != NULL)
		table = DatumGetCString(
			DirectFunctionCall1(regclassout, ObjectIdGetDatum(RelationGetRelid(target->table))));

	Datum values[] = {
		CStringGetTextDatum(table),
		UInt64GetDatum(counts->rows),
		UInt64GetDatum(counts->empty_rows),
		UInt64GetDatum(counts->rejects),
		UInt64GetDatum(load->totals.headers),
		UInt64GetDatum(load->totals.known_files),
		UInt64GetDatum(counts->text_bytes),
		UInt64GetDatum(load->totals.stored_bytes),
		UInt64GetDatum(counts->repaired_bytes),
		UInt64GetDatum(counts->padding_bytes),
		UInt64GetDatum(counts->colour_codes),
		UInt64GetDatum(counts->zoneless_times),
		time_text(counts, counts->oldest),
		time_text(counts, counts->newest),
		formats_text(load->totals.formats),
		Int32GetDatum(load->totals.workers),
		CStringGetTextDatum(target->insert_reason != NULL ? target->insert_reason : ""),
		BoolGetDatum(load->is_remembered),
		CStringGetTextDatum(sql_example(load, table)),
	};

	return row_result(fcinfo, values, lengthof(values));
}

PG_FUNCTION_INFO_V1(logs_am_load);
Datum
logs_am_load(PG_FUNCTION_ARGS)
{
	if (is_loading)
		ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE), errmsg("a load is already in progress"));

	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "logs_am load", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Load *load = palloc0(sizeof(*load));
	int settings = NewGUCNestLevel();

	read_arguments(load, fcinfo);
	receive_and_store(load);
	AtEOXact_GUC(true, settings);
	MemoryContextSwitchTo(caller);

	Datum totals = totals_row(load, fcinfo);

	if (load->target.table != NULL)
		table_close(load->target.table, NoLock);
	MemoryContextDelete(context);
	return totals;
}
