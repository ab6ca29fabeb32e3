#include "query/policies/triggers.h"

#include "access/relation.h"
#include "catalog/dependency.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "am/am.h"
#include "pg/citus.h"
#include "pg/compat.h"
#include "pg/functions.h"
#include "pg/owner.h"
#include "query/commands/command.h"
#include "runtime/recognize.h"

const Trigger *
trigger_named(Relation table, const char *name, PGFunction function)
{
	for (int i = 0; table->trigdesc != NULL && i < table->trigdesc->numtriggers; i++)
	{
		const Trigger *trigger = &table->trigdesc->triggers[i];

		if (strcmp(trigger->tgname, name) == 0)
			return function_entry_point(trigger->tgfoid) == function ? trigger : NULL;
	}
	return NULL;
}

void
trigger_goes_with(Oid trigger, Oid table)
{
	deleteDependencyRecordsForSpecific(TriggerRelationId, trigger, DEPENDENCY_NORMAL,
									   RelationRelationId, table);
	recordDependencyOn(&(ObjectAddress){TriggerRelationId, trigger},
					   &(ObjectAddress){RelationRelationId, table}, DEPENDENCY_AUTO);
}

List *
leaf_tables(Oid table)
{
	List *leaves = NIL;
	ListCell *cell;

	if (get_rel_relkind(table) != RELKIND_PARTITIONED_TABLE)
		return list_make1_oid(table);
	foreach (cell, find_inheritance_children(table, NoLock))
		leaves = list_concat(leaves, leaf_tables(lfirst_oid(cell)));
	return leaves;
}

void
check_stored_in_logs_am(Relation table)
{
	ListCell *cell;

	if (RELATION_IS_OTHER_TEMP(table))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary tables of other sessions"));
	if (citus_manages(RelationGetRelid(table)))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("the rows of \"%s\" are in Citus's shards, out of a policy's reach",
					   RelationGetRelationName(table)));
	foreach (cell, leaf_tables(RelationGetRelid(table)))
	{
		Relation leaf = relation_open(lfirst_oid(cell), AccessShareLock);

		if (!relation_is_logs_am(leaf) || leaf->rd_rel->relkind != RELKIND_RELATION)
			ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("\"%s\" is not a logs_am table", RelationGetRelationName(leaf)),
					leaf->rd_rel->relkind == RELKIND_RELATION
						? errhint("ALTER TABLE ... SET ACCESS METHOD logs_am makes it one.")
						: 0);
		relation_close(leaf, AccessShareLock);
	}
}

Relation
command_open_table(FunctionCallInfo fcinfo, bool changes_it)
{
	Oid table = command_find_table(cstring_argument(fcinfo, 0), cstring_argument(fcinfo, 1));

	if (!changes_it)
		return relation_open(table, AccessShareLock);
	command_check_execution();
	check_owns_relation(table);
	return relation_open(table, ShareRowExclusiveLock);
}

void
command_add_policy(FunctionCallInfo fcinfo, const char *kind, Relation table, const char *policy)
{
	char *entity =
		psprintf("[%s].[%s]", get_database_name(MyDatabaseId), RelationGetRelationName(table));

	command_add_row(fcinfo,
					(const char *[]){kind, entity, policy != NULL ? policy : "null", "", "Table"});
}

void
read_properties(JsonbValue *object, void (*read)(const char *key, const char *value, void *into),
				void *into)
{
	if (object->type != jbvBinary || !JsonContainerIsObject(object->val.binary.data))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a policy must be a JSON object"));

	JsonbIterator *iterator = JsonbIteratorInit(object->val.binary.data);
	const char *key = NULL;
	JsonbValue value;

	for (JsonbIteratorToken token;
		 (token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE;)
	{
		if (token != WJB_KEY && token != WJB_VALUE)
			continue;

		const char *text = value.type == jbvNull ? NULL
						   : value.type == jbvString
							   ? pnstrdup(value.val.string.val, value.val.string.len)
							   : JsonbToCString(NULL, &JsonbValueToJsonb(&value)->root, 0);

		if (token == WJB_KEY)
			key = text;
		else
			read(key, text, into);
	}
}

JsonbValue *
read_policy_json(FunctionCallInfo fcinfo, int argument)
{
	Jsonb *json = DatumGetJsonbP(
		DirectFunctionCall1(jsonb_in, CStringGetDatum(cstring_argument(fcinfo, argument))));
	JsonbValue *value = palloc(sizeof(JsonbValue));

	JsonbToJsonbValue(json, value);
	return value;
}

char *
joined_names(List *names)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach (cell, names)
		appendStringInfo(&text, "%s%s", text.len > 0 ? ", " : "", quote_identifier(lfirst(cell)));
	return text.data;
}
