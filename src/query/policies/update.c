#include "query/policies/update.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/partition.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "pg/statements.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "query/policies/triggers.h"

#define FIXED_ARGUMENTS 4

Oid
update_policy_function(void)
{
	return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum("update_policy"),
						   PointerGetDatum(buildoidvector(NULL, 0)),
						   ObjectIdGetDatum(get_namespace_oid("logs_am", true)));
}

/* NIL unless the condition has the expected form. */
static List *
tables_in_condition(Node *condition)
{
	Node *array = IsA(condition, NullTest) && ((NullTest *) condition)->nulltesttype == IS_NOT_NULL
					  ? (Node *) ((NullTest *) condition)->arg
					  : condition;
	List *tables = NIL;
	ListCell *cell;

	if (!IsA(array, ArrayExpr))
		return NIL;
	foreach (cell, ((ArrayExpr *) array)->elements)
	{
		const Const *table = lfirst(cell);

		if (!IsA(table, Const) || table->consttype != REGCLASSOID || table->constisnull)
			return NIL;
		tables = lappend_oid(tables, DatumGetObjectId(table->constvalue));
	}
	return tables;
}

static const char *
take_argument(const char **arguments)
{
	const char *argument = pstrdup(*arguments);

	*arguments += strlen(argument) + 1;
	return argument;
}

static UpdatePolicy *
read_policy(HeapTuple tuple, TupleDesc descriptor)
{
	Form_pg_trigger trigger = (Form_pg_trigger) GETSTRUCT(tuple);
	UpdatePolicy *policy = palloc(sizeof(UpdatePolicy));
	bool is_null;
	Datum condition = heap_getattr(tuple, Anum_pg_trigger_tgqual, descriptor, &is_null);
	List *tables =
		is_null ? NIL : tables_in_condition(stringToNode(TextDatumGetCString(condition)));

	*policy = (UpdatePolicy){trigger->oid, trigger->tgenabled, trigger->tgrelid};
	if (tables == NIL || trigger->tgtype != TRIGGER_TYPE_INSERT ||
		trigger->tgnargs != FIXED_ARGUMENTS + 2 * (list_length(tables) - 1))
		return policy;

	bytea *stored =
		DatumGetByteaPP(heap_getattr(tuple, Anum_pg_trigger_tgargs, descriptor, &is_null));
	const char *arguments = VARDATA_ANY(stored);

	policy->target = linitial_oid(tables);
	policy->query = take_argument(&arguments);
	policy->is_enabled = strcmp(take_argument(&arguments), "enabled") == 0;
	policy->is_transactional = strcmp(take_argument(&arguments), "transactional") == 0;
	policy->search_path = take_argument(&arguments);
	for (int i = 1; i < list_length(tables); i++)
	{
		TableBinding *binding = palloc(sizeof(TableBinding));

		binding->schema = take_argument(&arguments);
		binding->name = take_argument(&arguments);
		binding->table = list_nth_oid(tables, i);
		policy->bindings = lappend(policy->bindings, binding);
	}
	return policy;
}

List *
update_policies_on(Oid source)
{
	Relation triggers = table_open(TriggerRelationId, AccessShareLock);
	Oid function = update_policy_function();
	List *policies = NIL;
	ScanKeyData key;

	ScanKeyInit(&key, Anum_pg_trigger_tgrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(source));

	SysScanDesc scan = systable_beginscan(triggers, TriggerRelidNameIndexId, true, NULL,
										  OidIsValid(source) ? 1 : 0, &key);

	for (HeapTuple tuple; HeapTupleIsValid(tuple = systable_getnext(scan));)
	{
		if (((Form_pg_trigger) GETSTRUCT(tuple))->tgfoid == function)
			policies = lappend(policies, read_policy(tuple, RelationGetDescr(triggers)));
	}
	systable_endscan(scan);
	table_close(triggers, AccessShareLock);
	return policies;
}

void
update_policy_write(const UpdatePolicy *policy)
{
	StringInfoData tables;
	StringInfoData spellings;
	const char *name;
	int number = 0;
	ListCell *cell;

	do
		name = psprintf("logs_am_update_%03d", ++number);
	while (OidIsValid(get_trigger_oid(policy->source, name, true)));

	initStringInfo(&tables);
	initStringInfo(&spellings);
	foreach (cell, policy->bindings)
	{
		const TableBinding *binding = lfirst(cell);

		appendStringInfo(&tables, ", %s", relation_literal(binding->table));
		appendStringInfo(&spellings, ", %s, %s", quote_literal_cstr(binding->schema),
						 quote_literal_cstr(binding->name));
	}
	run_statement(psprintf(
		"CREATE TRIGGER %s AFTER INSERT ON %s WHEN (ARRAY[%s%s] IS NOT NULL) "
		"EXECUTE FUNCTION logs_am.update_policy(%s, '%s', '%s', %s%s)",
		name, relation_sql_name(policy->source), relation_literal(policy->target), tables.data,
		quote_literal_cstr(policy->query), policy->is_enabled ? "enabled" : "disabled",
		policy->is_transactional ? "transactional" : "apart",
		quote_literal_cstr(policy->search_path), spellings.data));
}

static bool
is_within(Oid table, Oid outer)
{
	return table == outer || (get_rel_relispartition(table) &&
							  list_member_oid(get_partition_ancestors(table), outer));
}

bool
tables_overlap(Oid a, Oid b)
{
	return is_within(a, b) || is_within(b, a);
}

void
check_no_cycle(const UpdatePolicy *policy)
{
	/* Two transactions could each add half of a cycle. */
	LockDatabaseObject(ProcedureRelationId, update_policy_function(), 1, ExclusiveLock);

	List *policies = update_policies_on(InvalidOid);
	List *reached = list_make1_oid(policy->target);
	ListCell *cell;

	for (int i = 0; i < list_length(reached); i++)
	{
		Oid table = list_nth_oid(reached, i);

		if (tables_overlap(table, policy->source))
			ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
					errmsg("an update policy from \"%s\" to \"%s\" would make a cycle",
						   get_rel_name(policy->source), get_rel_name(policy->target)));
		foreach (cell, policies)
		{
			const UpdatePolicy *next = lfirst(cell);

			if (OidIsValid(next->target) && tables_overlap(table, next->source))
				reached = list_append_unique_oid(reached, next->target);
		}
	}
}
