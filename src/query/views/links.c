#include "query/views/links.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "commands/event_trigger.h"
#include "commands/tablecmds.h"
#include "commands/trigger.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/owner.h"
#include "pg/statements.h"
#include "query/views/triggers.h"
#include "query/views/views.h"
#include "runtime/recognize.h"

static const struct
{
	const char *name;
	const char *events;
	const char *clauses;
	bool is_for_rows;
} view_triggers[] = {
	{"insert", "INSERT OR TRUNCATE", "FOR EACH STATEMENT"},
	{"delete", "DELETE", "REFERENCING OLD TABLE AS " OLD_ROWS " FOR EACH STATEMENT"},
	{"update", "UPDATE", "REFERENCING OLD TABLE AS " OLD_ROWS " FOR EACH STATEMENT"},
	{"bypass", "UPDATE OR DELETE", "FOR EACH ROW", true},
};

bool
is_name_of_view_states(const char *name)
{
	return strstr(name, STATES_SUFFIX) != NULL;
}

static bool
collect_relations(Node *node, void *relations)
{
	if (node != NULL && IsA(node, Const) && ((Const *) node)->consttype == REGCLASSOID)
		*(List **) relations =
			lappend_oid(*(List **) relations, DatumGetObjectId(((Const *) node)->constvalue));
	return expression_tree_walker(node, collect_relations, relations);
}

bool
view_of_trigger(Relation source, const Trigger *trigger, View *view)
{
	List *relations = NIL;

	if (trigger->tgqual == NULL || function_entry_point(trigger->tgfoid) != logs_am_view_trigger)
		return false;
	collect_relations(stringToNode(trigger->tgqual), &relations);
	if (list_length(relations) < 2)
		return false;
	*view = (View){linitial_oid(relations), lsecond_oid(relations), RelationGetRelid(source)};
	return true;
}

List *
views_on(Relation source)
{
	List *views = NIL;
	List *seen = NIL;
	View view;

	for (int i = 0; source->trigdesc != NULL && i < source->trigdesc->numtriggers; i++)
	{
		if (!view_of_trigger(source, &source->trigdesc->triggers[i], &view) ||
			list_member_oid(seen, view.view))
			continue;
		seen = lappend_oid(seen, view.view);
		views = lappend(views, memcpy(palloc(sizeof(view)), &view, sizeof(view)));
	}
	return views;
}

/* Copies of the rows of pg_trigger that name the relation. NULL is the newest snapshot. */
static List *
triggers_naming(Oid relation, Snapshot snapshot)
{
	Relation dependencies = table_open(DependRelationId, AccessShareLock);
	Relation triggers = table_open(TriggerRelationId, AccessShareLock);
	List *found = NIL;
	ScanKeyData keys[2];

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(RelationRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relation));

	SysScanDesc scan =
		systable_beginscan(dependencies, DependReferenceIndexId, true, snapshot, 2, keys);

	for (HeapTuple tuple; (tuple = systable_getnext(scan)) != NULL;)
	{
		Form_pg_depend dependency = (Form_pg_depend) GETSTRUCT(tuple);
		ScanKeyData key;

		if (dependency->classid != TriggerRelationId || dependency->deptype != DEPENDENCY_NORMAL)
			continue;
		ScanKeyInit(&key, Anum_pg_trigger_oid, BTEqualStrategyNumber, F_OIDEQ,
					ObjectIdGetDatum(dependency->objid));

		SysScanDesc by_id =
			systable_beginscan(triggers, TriggerOidIndexId, true, snapshot, 1, &key);
		HeapTuple trigger = systable_getnext(by_id);

		if (trigger != NULL &&
			function_entry_point(((Form_pg_trigger) GETSTRUCT(trigger))->tgfoid) ==
				logs_am_view_trigger)
			found = lappend(found, heap_copytuple(trigger));
		systable_endscan(by_id);
	}
	systable_endscan(scan);
	table_close(triggers, AccessShareLock);
	table_close(dependencies, AccessShareLock);
	return found;
}

static Form_pg_trigger
trigger_at(const ListCell *cell)
{
	return (Form_pg_trigger) GETSTRUCT((HeapTuple) lfirst(cell));
}

bool
view_find(Oid relation, View *view)
{
	List *triggers =
		get_rel_relkind(relation) == RELKIND_VIEW ? triggers_naming(relation, NULL) : NIL;
	ListCell *cell;

	if (triggers == NIL)
		return false;

	Relation source = table_open(trigger_at(list_head(triggers))->tgrelid, AccessShareLock);
	List *views = views_on(source);

	table_close(source, NoLock);
	foreach (cell, views)
	{
		*view = *(View *) lfirst(cell);
		if (view->view == relation)
			return true;
	}
	return false;
}

uint64
view_trigger_version(const View *view, Snapshot snapshot)
{
	uint64 version = 0;
	size_t count = 0;
	ListCell *cell;

	foreach (cell, triggers_naming(view->states, snapshot))
	{
		Form_pg_trigger trigger = trigger_at(cell);
		HeapTuple row = lfirst(cell);

		if (trigger->tgrelid != view->source)
			continue;

		if (trigger->tgenabled != TRIGGER_FIRES_ALWAYS)
			return 0;
		version += hash_bytes_extended((const uint8 *) &row->t_self, sizeof(row->t_self),
									   HeapTupleHeaderGetRawXmin(row->t_data));
		count++;
	}
	return count == lengthof(view_triggers) ? version | 1 : 0;
}

static char *
fire_always_sql(Oid table, const char *trigger)
{
	return psprintf("ALTER TABLE %s ENABLE ALWAYS TRIGGER %s", relation_sql_name(table),
					quote_identifier(trigger));
}

void
view_create_triggers(const View *view)
{
	const char *source = relation_sql_name(view->source);
	const char *links = psprintf("%s OPERATOR(pg_catalog.<>) %s", relation_literal(view->view),
								 relation_literal(view->states));
	const char *bypass = psprintf(" AND logs_am.view_is_bypassed(%s)", quote_literal_cstr(source));

	for (size_t i = 0; i < lengthof(view_triggers); i++)
	{
		const char *name = NULL;

		for (int n = 1; name == NULL || OidIsValid(get_trigger_oid(view->source, name, true)); n++)
			name = psprintf("logs_am_view_%d_%s", n, view_triggers[i].name);
		run_statement(psprintf("CREATE TRIGGER %s AFTER %s ON %s %s WHEN (%s%s) "
							   "EXECUTE FUNCTION logs_am.view_trigger()",
							   name, view_triggers[i].events, source, view_triggers[i].clauses,
							   links, view_triggers[i].is_for_rows ? bypass : ""));
		run_statement(fire_always_sql(view->source, name));
	}
}

static void
let_go_with(Oid class, Oid object, Oid relation)
{
	deleteDependencyRecordsForSpecific(class, object, DEPENDENCY_AUTO, RelationRelationId,
									   relation);
	recordDependencyOn(&(ObjectAddress){class, object},
					   &(ObjectAddress){RelationRelationId, relation}, DEPENDENCY_AUTO);
}

void
view_record_dependencies(const View *view)
{
	ListCell *cell;

	/* Whoever may make a trigger could otherwise get the tables of others dropped. */
	if (!user_owns_relation(view->view) || !user_owns_relation(view->states) ||
		get_rel_relkind(view->view) != RELKIND_VIEW)
		return;
	CommandCounterIncrement();
	let_go_with(RelationRelationId, view->view, view->source);
	let_go_with(RelationRelationId, view->states, view->view);
	foreach (cell, triggers_naming(view->view, NULL))
		let_go_with(TriggerRelationId, trigger_at(cell)->oid, view->view);
	CommandCounterIncrement();
}

static void
follow_new_trigger(const CreateTrigStmt *statement)
{
	if (strcmp(strVal(llast(statement->funcname)), "view_trigger") != 0)
		return;

	Relation source = relation_openrv(statement->relation, AccessShareLock);
	ListCell *cell;

	foreach (cell, views_on(source))
		view_record_dependencies(lfirst(cell));
	relation_close(source, NoLock);
}

/* ENABLE TRIGGER ALL would leave them silent where session_replication_role is replica. */
static void
fire_always_again(Oid table)
{
	Relation source = relation_open(table, NoLock);
	List *statements = NIL;
	ListCell *cell;
	View view;

	for (int i = 0; source->trigdesc != NULL && i < source->trigdesc->numtriggers; i++)
	{
		const Trigger *trigger = &source->trigdesc->triggers[i];

		if (trigger->tgenabled == TRIGGER_FIRES_ON_ORIGIN &&
			view_of_trigger(source, trigger, &view))
			statements = lappend(statements, fire_always_sql(table, trigger->tgname));
	}
	relation_close(source, NoLock);
	foreach (cell, statements)
		run_statement(lfirst(cell));
}

/* A view whose owner cannot read the source would stop its deletes and its retention. */
static void
follow_owner_of_source(Oid table)
{
	Relation source = relation_open(table, NoLock);
	List *views = views_on(source);
	ListCell *cell;

	relation_close(source, NoLock);
	foreach (cell, views)
	{
		const View *view = lfirst(cell);

		if (pg_class_aclcheck(table, relation_owner(view->view), ACL_SELECT) != ACLCHECK_OK)
			run_statement(
				psprintf("ALTER VIEW %s OWNER TO %s", relation_sql_name(view->view),
						 quote_identifier(GetUserNameFromId(relation_owner(table), false))));
	}
}

static void
follow_change(const AlterTableStmt *statement)
{
	ListCell *cell;
	View view;

	foreach (cell, statement->cmds)
	{
		AlterTableType type = lfirst_node(AlterTableCmd, cell)->subtype;
		bool enables =
			type == AT_EnableTrig || type == AT_EnableTrigAll || type == AT_EnableTrigUser;
		Oid relation = enables || type == AT_ChangeOwner
						   ? RangeVarGetRelid(statement->relation, NoLock, true)
						   : InvalidOid;

		if (OidIsValid(relation) && enables)
			fire_always_again(relation);
		else if (OidIsValid(relation) && view_find(relation, &view))
			ATExecChangeOwner(view.states, relation_owner(view.view), false, AccessExclusiveLock);
		else if (OidIsValid(relation))
			follow_owner_of_source(relation);
	}
}

/* The event trigger. */
SQL_FUNCTION(logs_am_view_follow_ddl)
{
	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		elog(ERROR, "logs_am.view_follow_ddl is for an event trigger");

	const Node *statement = ((EventTriggerData *) fcinfo->context)->parsetree;

	if (IsA(statement, CreateTrigStmt))
		follow_new_trigger((const CreateTrigStmt *) statement);
	else if (IsA(statement, AlterTableStmt))
		follow_change((const AlterTableStmt *) statement);
	PG_RETURN_VOID();
}
