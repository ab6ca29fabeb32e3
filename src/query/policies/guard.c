/*
 * guard.c - the event trigger that checks policies, whether a command, a restore or a person makes
 * their triggers. The TRIGGER privilege alone must not drop rows or lend another role's rights.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "commands/event_trigger.h"
#include "executor/spi.h"
#include "utils/lsyscache.h"

#include "am/am.h"
#include "query/policies/retention.h"
#include "query/policies/triggers.h"
#include "runtime/recognize.h"

PG_FUNCTION_INFO_V1(logs_am_guard_policies);

static void
refuse_malformed(const char *name)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("trigger \"%s\" is not a valid policy", name),
			errhint("Policies are set with .alter table."));
}

static void
check_time_column(Relation table)
{
	const Trigger *trigger = trigger_named(table, RETENTION_TRIGGER, logs_am_retention);

	if (trigger == NULL || trigger->tgnattr != 1)
		return;

	Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), trigger->tgattr[0] - 1);

	if (column->attisdropped || !type_is_time(column->atttypid))
		ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				errmsg("the retention policy of table \"%s\" needs its time column",
					   RelationGetRelationName(table)),
				errhint("Alter or delete the policy first."));
}

static void
admit_retention(Relation table, const FormData_pg_trigger *trigger)
{
	Retention policy;

	check_owns_relation(RelationGetRelid(table));
	if (strcmp(NameStr(trigger->tgname), RETENTION_TRIGGER) != 0 ||
		trigger->tgtype != TRIGGER_TYPE_UPDATE || !retention_read(table, &policy) ||
		(policy.max_age != NO_LIMIT && policy.column == NULL))
		refuse_malformed(NameStr(trigger->tgname));
	check_time_column(table);

	/*
	 * The dependency on the column would keep a load from widening it, so check_time_column stands
	 * in. A domain's column can also go with the domain.
	 */
	if (policy.column == NULL ||
		get_typtype(get_atttype(policy.table, trigger->tgattr.values[0])) != TYPTYPE_DOMAIN)
		trigger_goes_with(trigger->oid, policy.table);
}

static void
check_new_trigger(Oid id)
{
	Relation triggers = table_open(TriggerRelationId, AccessShareLock);
	Form_pg_trigger trigger =
		(Form_pg_trigger) GETSTRUCT(get_catalog_object_by_oid(triggers, Anum_pg_trigger_oid, id));
	Relation table = relation_open(trigger->tgrelid, NoLock);

	if (function_entry_point(trigger->tgfoid) == logs_am_retention ||
		strcmp(NameStr(trigger->tgname), RETENTION_TRIGGER) == 0)
		admit_retention(table, trigger);
	relation_close(table, NoLock);
	table_close(triggers, AccessShareLock);
}

static void
check_changed_table(Oid id)
{
	Relation table = try_relation_open(id, AccessShareLock);
	Retention policy;

	if (table == NULL)
		return;
	check_time_column(table);
	if (table->rd_rel->relkind == RELKIND_RELATION && !relation_is_logs_am(table) &&
		retention_find(table, &policy))
		ereport(WARNING,
				errmsg("retention does not apply to \"%s\", which is not a logs_am table",
					   RelationGetRelationName(table)),
				errhint("ALTER TABLE ... SET ACCESS METHOD logs_am makes it one."));
	relation_close(table, AccessShareLock);
}

/* Whether the statement can reach partitions and children in a way that matters to a policy. */
static bool
reshapes_table(const Node *statement)
{
	ListCell *cell;

	if (IsA(statement, CreateStmt))
		return ((const CreateStmt *) statement)->partbound != NULL;
	if (!IsA(statement, AlterTableStmt))
		return false;
	foreach (cell, ((const AlterTableStmt *) statement)->cmds)
	{
		AlterTableType type = lfirst_node(AlterTableCmd, cell)->subtype;

		if (type == AT_DropColumn || type == AT_AlterColumnType || type == AT_AttachPartition ||
			type == AT_SetAccessMethod)
			return true;
	}
	return false;
}

static void
check_object(Oid catalog, Oid id, bool reshapes)
{
	ListCell *cell;

	if (catalog == TriggerRelationId)
		check_new_trigger(id);
	else if (catalog == RelationRelationId && reshapes)
		foreach (cell, find_all_inheritors(id, NoLock, NULL))
			check_changed_table(lfirst_oid(cell));
}

Datum
logs_am_guard_policies(PG_FUNCTION_ARGS)
{
	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		elog(ERROR, "not called as an event trigger");

	const Node *statement = ((EventTriggerData *) fcinfo->context)->parsetree;
	bool reshapes = reshapes_table(statement);

	if (!reshapes && !IsA(statement, CreateTrigStmt) && !IsA(statement, CreateSchemaStmt))
		PG_RETURN_VOID();

	SPI_connect();
	if (SPI_execute("SELECT classid, objid FROM pg_catalog.pg_event_trigger_ddl_commands()", false,
					0) != SPI_OK_SELECT)
		elog(ERROR, "could not list what the statement has made");

	SPITupleTable *objects = SPI_tuptable;

	for (uint64 i = 0; i < objects->numvals; i++)
	{
		Datum values[2];
		bool nulls[2];

		heap_deform_tuple(objects->vals[i], objects->tupdesc, values, nulls);
		if (!nulls[0])
			check_object(DatumGetObjectId(values[0]), DatumGetObjectId(values[1]), reshapes);
	}
	SPI_finish();
	PG_RETURN_VOID();
}
