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
#include "pg/owner.h"
#include "query/policies/retention.h"
#include "query/policies/triggers.h"
#include "query/policies/update.h"
#include "runtime/recognize.h"

PG_FUNCTION_INFO_V1(logs_am_guard_policies);

_Noreturn static void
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
admit_update_policy(Relation source, const FormData_pg_trigger *trigger)
{
	const UpdatePolicy *policy = NULL;
	ListCell *cell;

	foreach (cell, update_policies_on(trigger->tgrelid))
	{
		if (((UpdatePolicy *) lfirst(cell))->trigger == trigger->oid)
			policy = lfirst(cell);
	}
	if (policy == NULL || !OidIsValid(policy->target))
		refuse_malformed(NameStr(trigger->tgname));
	check_owns_relation(policy->target);
	check_stored_in_logs_am(source);
	if ((get_rel_persistence(policy->target) == RELPERSISTENCE_TEMP) != source->rd_islocaltemp)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("an update policy cannot join a temporary table to a lasting one"));
	check_no_cycle(policy);
	trigger_goes_with(trigger->oid, policy->target);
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
	else if (trigger->tgfoid == update_policy_function())
		admit_update_policy(table, trigger);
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

static void
check_policies_around(Oid table)
{
	List *affected = NIL;
	ListCell *cell;

	foreach (cell, update_policies_on(InvalidOid))
	{
		UpdatePolicy *policy = lfirst(cell);

		if (!policy->is_enabled ||
			!(tables_overlap(table, policy->source) || tables_overlap(table, policy->target)))
			continue;

		Relation source = relation_open(policy->source, AccessShareLock);

		check_stored_in_logs_am(source);
		relation_close(source, NoLock);
		check_no_cycle(policy);
		if (table == policy->source || table == policy->target)
			affected = lappend(affected, policy);
	}
	check_update_policies(affected);
}

/* Whether the statement changes columns, partitions or storage in a way that a policy may mind. */
static bool
reshapes_table(const Node *statement)
{
	ListCell *cell;

	if (IsA(statement, CreateStmt))
		return ((const CreateStmt *) statement)->partbound != NULL;
	if (IsA(statement, RenameStmt))
		return ((const RenameStmt *) statement)->renameType == OBJECT_COLUMN;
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
	{
		foreach (cell, find_all_inheritors(id, NoLock, NULL))
			check_changed_table(lfirst_oid(cell));
		check_policies_around(id);
	}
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
