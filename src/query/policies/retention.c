#include "query/policies/retention.h"

#include "access/relation.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "parser/scansup.h"
#include "pg/owner.h"
#include "pg/statements.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "am/am.h"
#include "core/time/timespan.h"
#include "query/policies/triggers.h"
#include "runtime/recognize.h"

PG_FUNCTION_INFO_V1(logs_am_retention);

Datum
logs_am_retention(PG_FUNCTION_ARGS)
{
	return PointerGetDatum(NULL);
}

static bool
read_limits(const Trigger *trigger, Retention *policy)
{
	char *end = "";

	policy->max_age = policy->max_bytes = NO_LIMIT;
	if (trigger->tgnargs != 2)
		return false;
	if (*trigger->tgargs[1] != '\0')
		policy->max_bytes = strtoll(trigger->tgargs[1], &end, 10);
	return (*trigger->tgargs[0] == '\0' ||
			timespan_parse(span_of_string(trigger->tgargs[0]), &policy->max_age)) &&
		   *end == '\0' && policy->max_age >= 0 && policy->max_bytes > 0;
}

bool
retention_read(Relation table, Retention *policy)
{
	const Trigger *trigger = trigger_named(table, RETENTION_TRIGGER, logs_am_retention);

	if (trigger == NULL)
		return false;
	*policy =
		(Retention){RelationGetRelid(table), .is_enabled = trigger->tgenabled != TRIGGER_DISABLED};
	if (trigger->tgnattr == 1)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), trigger->tgattr[0] - 1);

		policy->column = pstrdup(NameStr(column->attname));
	}
	return read_limits(trigger, policy);
}

bool
retention_find(Relation table, Retention *policy)
{
	if (retention_read(table, policy))
		return policy->is_enabled;
	if (!table->rd_rel->relispartition)
		return false;

	Oid id = get_partition_parent(RelationGetRelid(table), true);

	if (!ConditionalLockRelationOid(id, AccessShareLock))
		return false;

	Relation parent = relation_open(id, NoLock);
	bool found = retention_find(parent, policy);

	relation_close(parent, AccessShareLock);
	return found;
}

void
retention_write(Relation table, const Retention *policy)
{
	char age[TIMESPAN_TEXT_SIZE] = "";

	if (policy->max_age != NO_LIMIT)
		timespan_format(policy->max_age, age);
	run_statement(
		psprintf("CREATE OR REPLACE TRIGGER " RETENTION_TRIGGER " AFTER UPDATE %s%s ON %s "
				 "EXECUTE FUNCTION logs_am.retention('%s', '%s')",
				 policy->column != NULL ? "OF " : "",
				 policy->column != NULL ? quote_identifier(policy->column) : "",
				 relation_sql_name(RelationGetRelid(table)), age,
				 policy->max_bytes != NO_LIMIT ? psprintf(INT64_FORMAT, policy->max_bytes) : ""));
}

bool
type_is_time(Oid type)
{
	type = getBaseType(type);
	return type == TIMESTAMPTZOID || type == TIMESTAMPOID || type == DATEOID ||
		   type_is_kql_datetime(type);
}

static char *
find_time_column(Relation table, const char *name)
{
	Oid id = RelationGetRelid(table);
	AttrNumber number = get_attnum(id, name);

	if (number <= 0)
		number = get_attnum(id, downcase_identifier(name, (int) strlen(name), false, false));
	if (number <= 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("table \"%s\" has no column \"%s\"", RelationGetRelationName(table), name));
	if (!type_is_time(get_atttype(id, number)))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("column \"%s\" is of type %s, which is not a time", name,
					   format_type_be(get_atttype(id, number))));
	return get_attname(id, number, false);
}

char *
choose_time_column(Relation table, const char *name)
{
	TupleDesc descriptor = RelationGetDescr(table);
	char *found = NULL;

	if (name != NULL)
		return find_time_column(table, name);
	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (column->attisdropped || !type_is_time(column->atttypid))
			continue;
		if (found != NULL)
			ereport(
				ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
				errmsg("table \"%s\" has more than one time column: \"%s\" and \"%s\"",
					   RelationGetRelationName(table), found, NameStr(column->attname)),
				errhint("Name the one that gives a row's age: with column = NAME in a policy, or "
						"as the third argument of logs_am.drop_before."));
		found = pstrdup(NameStr(column->attname));
	}
	if (found == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("table \"%s\" has no time column", RelationGetRelationName(table)),
				errhint("A retention policy can cap its size instead, as in maxsize = '10GB'."));
	return found;
}

void
check_may_drop_rows(Relation table)
{
	check_owns_relation(RelationGetRelid(table));
	check_stored_in_logs_am(table);
}
