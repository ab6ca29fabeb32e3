/*
 * retention_commands.c - .alter, .alter-merge, .show and .delete of a retention policy, and
 * logs_am.drop_before.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/json.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "core/time/timespan.h"
#include "pg/owner.h"
#include "pg/statements.h"
#include "query/commands/command.h"
#include "query/policies/drop.h"
#include "query/policies/triggers.h"

#define LEAST_MAX_BYTES (1 << 20)

PG_FUNCTION_INFO_V1(logs_am_show_retention);
PG_FUNCTION_INFO_V1(logs_am_alter_retention);
PG_FUNCTION_INFO_V1(logs_am_delete_retention);
PG_FUNCTION_INFO_V1(logs_am_drop_before);

static char *
policy_json(const Retention *policy)
{
	char age[TIMESPAN_TEXT_SIZE];
	StringInfoData json;

	timespan_format(policy->max_age, age);
	initStringInfo(&json);
	appendStringInfo(&json, "{\"SoftDeletePeriod\": %s, \"MaxSizeInBytes\": %s, \"Column\": ",
					 policy->max_age != NO_LIMIT ? psprintf("\"%s\"", age) : "null",
					 policy->max_bytes != NO_LIMIT ? psprintf(INT64_FORMAT, policy->max_bytes)
												   : "null");
	if (policy->column != NULL)
		escape_json(&json, policy->column);
	else
		appendStringInfoString(&json, "null");
	appendStringInfo(&json, "%s}", policy->is_enabled ? "" : ", \"IsEnabled\": false");
	return json.data;
}

static Datum
finish_command(FunctionCallInfo fcinfo, Relation table)
{
	Retention policy;

	InitMaterializedSRF(fcinfo, 0);
	command_add_policy(fcinfo, "RetentionPolicy", table,
					   retention_read(table, &policy) ? policy_json(&policy) : NULL);
	relation_close(table, NoLock);
	return (Datum) 0;
}

Datum
logs_am_show_retention(PG_FUNCTION_ARGS)
{
	return finish_command(fcinfo, command_open_table(fcinfo, false));
}

static int64
read_age(const char *text)
{
	int64 ticks;

	if (!timespan_parse(span_of_string(text), &ticks) || ticks < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" is not a period to keep rows for", text),
				errhint("Write it as 30d or 12h."));
	return ticks;
}

static int64
read_size(const char *text)
{
	int64 bytes = DatumGetInt64(DirectFunctionCall1(pg_size_bytes, CStringGetTextDatum(text)));

	if (bytes < LEAST_MAX_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a table cannot be capped at less than 1 MB"),
				errhint("A bare number is in bytes. Give a unit, as in maxsize = '10GB'."));
	return bytes;
}

static void
read_property(const char *key, const char *value, void *into)
{
	Retention *policy = into;

	if (pg_strcasecmp(key, "SoftDeletePeriod") == 0)
		policy->max_age = value != NULL ? read_age(value) : NO_LIMIT;
	else if (pg_strcasecmp(key, "MaxSizeInBytes") == 0)
		policy->max_bytes = value != NULL ? read_size(value) : NO_LIMIT;
	else if (pg_strcasecmp(key, "Column") == 0)
		policy->column = (char *) value;
	else if (pg_strcasecmp(key, "Recoverability") != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a retention policy has no property \"%s\"", key),
				errhint("There are SoftDeletePeriod, MaxSizeInBytes and Column."));
	else if (value != NULL && pg_strcasecmp(value, "Disabled") != 0)
		ereport(NOTICE, errmsg("recoverability is ignored: only a backup has dropped rows"));
}

Datum
logs_am_alter_retention(PG_FUNCTION_ARGS)
{
	Relation table = command_open_table(fcinfo, true);
	Retention policy;
	ListCell *cell;

	check_may_drop_rows(table);
	if (!PG_GETARG_BOOL(3) || !retention_read(table, &policy))
		policy = (Retention){.max_age = NO_LIMIT, .max_bytes = NO_LIMIT};
	read_properties(read_policy_json(fcinfo, 2), read_property, &policy);
	if (policy.max_age == NO_LIMIT && policy.max_bytes == NO_LIMIT)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a retention policy needs a period or a size"),
				errhint("Give softdelete = 30d or maxsize = '10GB', or remove the policy with "
						".delete table T policy retention."));
	if (policy.max_age != NO_LIMIT || policy.column != NULL)
		policy.column = choose_time_column(table, policy.column);
	retention_write(table, &policy);

	/* Their writers then look at once. */
	foreach (cell, leaf_tables(RelationGetRelid(table)))
		CacheInvalidateRelcacheByRelid(lfirst_oid(cell));
	CommandCounterIncrement();
	return finish_command(fcinfo, table);
}

Datum
logs_am_delete_retention(PG_FUNCTION_ARGS)
{
	Relation table = command_open_table(fcinfo, true);

	if (trigger_named(table, RETENTION_TRIGGER, logs_am_retention) != NULL)
		run_statement(psprintf("DROP TRIGGER " RETENTION_TRIGGER " ON %s",
							   relation_sql_name(RelationGetRelid(table))));
	CommandCounterIncrement();
	return finish_command(fcinfo, table);
}

Datum
logs_am_drop_before(PG_FUNCTION_ARGS)
{
	Oid id = PG_GETARG_OID(0);
	char *column = PG_NARGS() > 2 ? NameStr(*PG_GETARG_NAME(2)) : NULL;
	Dropping dropping = {.before = PG_GETARG_TIMESTAMPTZ(1),
						 .max_bytes = NO_LIMIT,
						 .budget = PG_INT32_MAX,
						 .waits = true};
	Retention policy;
	ListCell *cell;

	PreventCommandIfReadOnly("logs_am.drop_before()");
	check_owns_relation(id);

	Relation table = relation_open(id, RowExclusiveLock);

	check_may_drop_rows(table);
	if (column == NULL && retention_find(table, &policy))
		column = policy.column;
	dropping.column = choose_time_column(table, column);
	foreach (cell, leaf_tables(id))
		dropping.tables =
			lappend(dropping.tables, relation_open(lfirst_oid(cell), RowExclusiveLock));

	OwnerScope scope = owner_scope_enter(table->rd_rel->relowner);

	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
	UpdateActiveSnapshotCommandId();
	dropping.snapshot = RegisterSnapshot(GetActiveSnapshot());
	drop_old_rows(&dropping);
	UnregisterSnapshot(dropping.snapshot);
	PopActiveSnapshot();
	owner_scope_leave(scope);

	foreach (cell, dropping.tables)
		relation_close(lfirst(cell), NoLock);
	relation_close(table, NoLock);
	PG_RETURN_INT64(dropping.dropped_rows);
}
