/*
 * update_commands.c - .alter, .alter-merge, .show and .delete of a table's update policy, which is
 * a list with an entry for each query that feeds the table.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "compiler/tooling.h"
#include "query/commands/command.h"
#include "query/policies/triggers.h"
#include "query/policies/update.h"

PG_FUNCTION_INFO_V1(logs_am_show_update_policy);
PG_FUNCTION_INFO_V1(logs_am_alter_update_policy);
PG_FUNCTION_INFO_V1(logs_am_delete_update_policy);

static List *
policies_into(Relation target)
{
	List *policies = NIL;
	ListCell *cell;

	foreach (cell, update_policies_on(InvalidOid))
	{
		if (((UpdatePolicy *) lfirst(cell))->target == RelationGetRelid(target))
			policies = lappend(policies, lfirst(cell));
	}
	return policies;
}

static const char *
source_name(Oid source)
{
	if (RelationIsVisible(source))
		return get_rel_name(source);
	return psprintf("%s.%s", get_namespace_name(get_rel_namespace(source)), get_rel_name(source));
}

static Datum
finish_command(FunctionCallInfo fcinfo, Relation target)
{
	StringInfoData json;
	ListCell *cell;

	initStringInfo(&json);
	foreach (cell, policies_into(target))
	{
		const UpdatePolicy *policy = lfirst(cell);
		bool is_enabled = policy->is_enabled && policy->firing != TRIGGER_DISABLED;

		appendStringInfo(&json, "%s{\"IsEnabled\": %s, \"Source\": ", json.len > 0 ? ", " : "",
						 is_enabled ? "true" : "false");
		escape_json(&json, source_name(policy->source));
		appendStringInfoString(&json, ", \"Query\": ");
		kql_mask_secrets((char *) policy->query);
		escape_json(&json, policy->query);
		appendStringInfo(&json, ", \"IsTransactional\": %s}",
						 policy->is_transactional ? "true" : "false");
	}
	InitMaterializedSRF(fcinfo, 0);
	command_add_policy(fcinfo, "UpdatePolicy", target,
					   json.len > 0 ? psprintf("[%s]", json.data) : NULL);
	relation_close(target, NoLock);
	return (Datum) 0;
}

Datum
logs_am_show_update_policy(PG_FUNCTION_ARGS)
{
	return finish_command(fcinfo, command_open_table(fcinfo, false));
}

/* Not by DROP TRIGGER, which is for the source's owner. */
static void
delete_policies(Relation target)
{
	ListCell *cell;

	PreventCommandIfReadOnly("a change of policy");
	foreach (cell, policies_into(target))
		performDeletion(
			&(ObjectAddress){TriggerRelationId, ((UpdatePolicy *) lfirst(cell))->trigger},
			DROP_RESTRICT, 0);
	CommandCounterIncrement();
}

Datum
logs_am_delete_update_policy(PG_FUNCTION_ARGS)
{
	Relation target = command_open_table(fcinfo, true);

	delete_policies(target);
	return finish_command(fcinfo, target);
}

static bool
read_flag(const char *key, const char *value)
{
	bool flag = false;

	if (!parse_bool(value, &flag))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be true or false", key));
	return flag;
}

static Oid
find_source(const char *name)
{
	const char *dot = strchr(name, '.');

	if (dot == NULL || OidIsValid(RelnameGetRelid(name)))
		return command_find_table("", name);
	return command_find_table(pnstrdup(name, dot - name), dot + 1);
}

static void
read_property(const char *key, const char *value, void *into)
{
	UpdatePolicy *policy = into;

	if (value == NULL || pg_strcasecmp(key, "PropagateIngestionProperties") == 0)
		return;
	if (pg_strcasecmp(key, "Source") == 0)
		policy->source = find_source(value);
	else if (pg_strcasecmp(key, "Query") == 0)
		policy->query = value;
	else if (pg_strcasecmp(key, "IsEnabled") == 0)
		policy->is_enabled = read_flag(key, value);
	else if (pg_strcasecmp(key, "IsTransactional") == 0)
		policy->is_transactional = read_flag(key, value);
	else
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("an update policy has no property \"%s\"", key),
				errhint("There are Source, Query, IsEnabled and IsTransactional."));
}

/* With a comma after each schema. */
static char *
present_search_path(void)
{
	char *path = "";
	ListCell *cell;

	foreach (cell, fetch_search_path(false))
	{
		if (!isAnyTempNamespace(lfirst_oid(cell)))
			path = psprintf("%s%s, ", path, quote_identifier(get_namespace_name(lfirst_oid(cell))));
	}
	return path;
}

static void
add_policy(Relation target, JsonbValue *entry)
{
	UpdatePolicy policy = {.target = RelationGetRelid(target),
						   .is_enabled = true,
						   .is_transactional = true,
						   .search_path = present_search_path()};
	ListCell *cell;

	read_properties(entry, read_property, &policy);
	if (!OidIsValid(policy.source) || policy.query == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("an update policy needs a Source and a Query"));

	/* A script that is run again must not double the rows. */
	foreach (cell, policies_into(target))
	{
		const UpdatePolicy *old = lfirst(cell);

		if (old->source == policy.source && strcmp(old->query, policy.query) == 0)
			performDeletion(&(ObjectAddress){TriggerRelationId, old->trigger}, DROP_RESTRICT, 0);
	}
	check_no_cycle(&policy);
	check_update_policy(&policy, true);
	update_policy_write(&policy);
}

Datum
logs_am_alter_update_policy(PG_FUNCTION_ARGS)
{
	Relation target = command_open_table(fcinfo, true);
	JsonbContainer *entries = read_policy_json(fcinfo, 2)->val.binary.data;

	PreventCommandIfReadOnly("a change of policy");
	if (!JsonContainerIsArray(entries) || JsonContainerIsScalar(entries))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("an update policy must be a JSON array"),
				errhint("Write it as [{\"Source\": \"Raw\", \"Query\": \"Parse()\"}]."));
	if (!PG_GETARG_BOOL(3))
		delete_policies(target);
	for (uint32 i = 0; i < JsonContainerSize(entries); i++)
		add_policy(target, getIthJsonbValueFromContainer(entries, i));
	return finish_command(fcinfo, target);
}
