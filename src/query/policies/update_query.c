/*
 * update_query.c - turns an update policy's KQL into an INSERT from the new rows.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/plancache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"

#include "pg/allocator.h"
#include "pg/owner.h"
#include "pg/settings.h"
#include "pg/statements.h"
#include "query/catalog.h"
#include "query/policies/triggers.h"
#include "query/policies/update.h"
#include "query/translate.h"
#include "storage/row_bounds.h"

typedef struct PolicyCatalog
{
	UpdatePolicy *policy;
	bool binds;
	const char *new_rows_sql;
} PolicyCatalog;

static const TableBinding *
find_binding(const UpdatePolicy *policy, const char *schema, const char *name)
{
	ListCell *cell;

	foreach (cell, policy->bindings)
	{
		const TableBinding *binding = lfirst(cell);

		if (strcmp(binding->schema, schema) == 0 && strcmp(binding->name, name) == 0)
			return binding;
	}
	return NULL;
}

static const KqlTable *
find_policy_table(void *context, const char *schema, const char *name, Arena *arena)
{
	PolicyCatalog *catalog = context;
	UpdatePolicy *policy = catalog->policy;
	TableBinding spelled = {pstrdup(schema != NULL ? text_from_compiler(schema) : ""),
							pstrdup(text_from_compiler(name))};
	const TableBinding *binding = find_binding(policy, spelled.schema, spelled.name);

	if (binding != NULL && get_rel_name(binding->table) != NULL)
	{
		schema = text_for_compiler(get_namespace_name(get_rel_namespace(binding->table)));
		name = text_for_compiler(get_rel_name(binding->table));
	}

	KqlTable *table = (KqlTable *) database_catalog.find_table(NULL, schema, name, arena);

	if (table == NULL)
		return NULL;

	Oid table_schema = get_namespace_oid(text_from_compiler(table->schema), false);

	/* The session that inserts must not be able to slip its own objects to the owner. */
	if (isAnyTempNamespace(table_schema) && table_schema != get_rel_namespace(policy->target))
		return NULL;
	spelled.table = get_relname_relid(text_from_compiler(table->name), table_schema);
	if (spelled.table == policy->source)
		table->rows_sql = catalog->new_rows_sql;

	/* A stored function follows renames by itself, and may stop using a table. */
	if (catalog->binds && binding == NULL &&
		(strcasestr(policy->query, spelled.name) != NULL || spelled.table == policy->source))
		policy->bindings = lappend(policy->bindings, arena_copy(arena, &spelled, sizeof(spelled)));
	return table;
}

/* Through the source, for its privileges; the partition's bounds let the planner prune the others.
 */
static char *
new_rows_sql(const UpdatePolicy *policy, Oid leaf)
{
	const char *source = relation_sql_name(policy->source);
	const char *is_new = "logs_am.in_rows(ctid, $1)";

	if (leaf == policy->source)
		return psprintf("SELECT * FROM ONLY %s WHERE %s", source, is_new);

	const char *bounds =
		get_partition_qual_relid(leaf) != NULL ? pg_get_partconstrdef_string(leaf, "part") : "true";

	return psprintf("SELECT * FROM %s AS part WHERE %s AND %s AND tableoid = '%u'", source, is_new,
					bounds, leaf);
}

static char *
translate_query(UpdatePolicy *policy, Oid leaf, bool binds)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);
	PolicyCatalog context = {policy, binds, text_for_compiler(new_rows_sql(policy, leaf))};
	KqlCatalog catalog = database_catalog;
	KqlTranslation translation;
	KqlError error;
	Arena arena;

	catalog.context = &context;
	catalog.find_table = find_policy_table;
	catalog.query_texts = NULL;
	arena_init(&arena, &allocator);

	OwnerScope scope = owner_scope_enter(GetUserId());

	setting_override(
		"search_path",
		psprintf("%s, %spg_temp",
				 quote_identifier(get_namespace_name(get_rel_namespace(policy->source))),
				 policy->search_path));
	if (!compile_kql(span_of_string(text_for_compiler(policy->query)), &catalog, &arena,
					 &translation, &error))
		report_stored_kql_error(&error);
	owner_scope_leave(scope);

	if (strstr(translation.sql, context.new_rows_sql) == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("the query of an update policy must read its source, \"%s\"",
					   get_rel_name(policy->source)));
	return text_from_compiler(translation.sql);
}

static List *
output_names(const char *query)
{
	MemoryContext caller = CurrentMemoryContext;
	List *names = NIL;

	SPI_connect();

	SPIPlanPtr plan = SPI_prepare(query, 1, (Oid[]){INT8ARRAYOID});
	TupleDesc outputs =
		((CachedPlanSource *) linitial(SPI_plan_get_plan_sources(plan)))->resultDesc;

	MemoryContextSwitchTo(caller);
	for (int i = 0; i < outputs->natts; i++)
		names = lappend(names, pstrdup(NameStr(TupleDescAttr(outputs, i)->attname)));
	SPI_finish();
	return names;
}

static List *
column_names(Oid table)
{
	Relation relation = relation_open(table, RowExclusiveLock);
	TupleDesc descriptor = RelationGetDescr(relation);
	List *names = NIL;

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (!column->attisdropped && !column->attgenerated)
			names = lappend(names, pstrdup(NameStr(column->attname)));
	}
	relation_close(relation, NoLock);
	return names;
}

static int
index_of(List *names, const char *name)
{
	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), name) == 0)
			return i;
	}
	return -1;
}

/*
 * For each output, the target's column or -1. Outputs go by name if they all have a namesake, and
 * else by position, as in Kusto, provided that no name says otherwise.
 */
static List *
match_columns(List *outputs, List *columns, bool is_new)
{
	List *by_name = NIL;
	List *by_position = NIL;
	int named = 0;
	bool is_in_order = true;

	for (int i = 0; i < list_length(outputs); i++)
	{
		const char *name = list_nth(outputs, i);
		int index = index_of(columns, name);

		if (index < 0)
			index = index_of(columns, downcase_identifier(name, (int) strlen(name), false, false));
		by_name = lappend_int(by_name, index);
		by_position = lappend_int(by_position, i);
		named += index >= 0;
		is_in_order &= index < 0 || index == i;
	}

	/* A load may have added columns to either table since, which must not stop the inserts. */
	if (named == list_length(outputs) || (!is_new && named == list_length(columns)))
		return by_name;
	if (!is_in_order || list_length(outputs) > list_length(columns) ||
		(is_new && list_length(outputs) < list_length(columns)))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("the query's columns match the table's neither by name nor by position"),
				errdetail("The query has %s. The table has %s.", joined_names(outputs),
						  joined_names(columns)));
	return by_position;
}

/* Each of the `filled` columns takes the output at the same place in `used`. */
static char *
values_of_all_attributes(Oid table, List *filled, List *used)
{
	Relation relation = relation_open(table, NoLock);
	StringInfoData values;

	initStringInfo(&values);
	for (int i = 0; i < RelationGetDescr(relation)->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(relation), i);
		int index = index_of(filled, NameStr(column->attname));

		appendStringInfoString(&values, i > 0 ? ", " : "");
		if (index < 0)
			appendStringInfoString(&values, "NULL");
		else
			appendStringInfo(&values, "%s::%s", quote_identifier(list_nth(used, index)),
							 format_type_with_typemod(column->atttypid, -1));
	}
	relation_close(relation, NoLock);
	return values.data;
}

PolicySql
update_policy_sql(UpdatePolicy *policy, Oid leaf, bool binds)
{
	char *query = translate_query(policy, leaf, binds);
	List *outputs = output_names(query);
	List *columns = column_names(policy->target);
	List *places = match_columns(outputs, columns, binds);
	List *filled = NIL;
	List *used = NIL;

	for (int i = 0; i < list_length(outputs); i++)
	{
		if (list_nth_int(places, i) < 0)
			continue;
		filled = lappend(filled, list_nth(columns, list_nth_int(places, i)));
		used = lappend(used, list_nth(outputs, i));
	}
	return (PolicySql){psprintf("INSERT INTO %s (%s) SELECT %s FROM (%s) AS query",
								relation_sql_name(policy->target), joined_names(filled),
								joined_names(used), query),
					   psprintf("SELECT %s FROM (%s) AS query",
								values_of_all_attributes(policy->target, filled, used), query)};
}

static void
name_policy(void *name)
{
	errposition(0);
	errcontext("update policy of table \"%s\", run as that table's owner", (const char *) name);
}

void
update_policy_as_owner(const UpdatePolicy *policy, void (*work)(void *argument), void *argument)
{
	ErrorContextCallback context = {error_context_stack, name_policy, get_rel_name(policy->target)};
	OwnerScope scope = owner_scope_enter(relation_owner(policy->target));

	owner_scope_fix_formats();
	setting_override("row_security", "on");
	setting_override("jit", "off");
	error_context_stack = &context;
	work(argument);
	error_context_stack = context.previous;
	owner_scope_leave(scope);
}

typedef struct Check
{
	UpdatePolicy *policy;
	bool binds;
} Check;

/* EXPLAIN checks the privileges too. */
static void
explain_policy(void *argument)
{
	const Check *check = argument;
	char *sql = update_policy_sql(check->policy, check->policy->source, check->binds).insert;

	SPI_connect();
	if (SPI_execute_with_args(psprintf("EXPLAIN %s", sql), 1, (Oid[]){INT8ARRAYOID},
							  (Datum[]){row_bounds_array(NIL)}, NULL, false, 0) < 0)
		elog(ERROR, "could not plan an update policy");
	SPI_finish();
}

void
check_update_policy(UpdatePolicy *policy, bool binds)
{
	update_policy_as_owner(policy, explain_policy, &(Check){policy, binds});
}

static void
check_stored_policy(void *policy)
{
	check_update_policy(policy, false);
}

List *
working_update_policies(void)
{
	List *working = NIL;
	ListCell *cell;

	foreach (cell, update_policies_on(InvalidOid))
	{
		UpdatePolicy *policy = lfirst(cell);

		if (policy->is_enabled && attempt(check_stored_policy, policy) == NULL)
			working = lappend(working, policy);
	}
	return working;
}

void
check_update_policies(List *policies)
{
	ListCell *cell;

	foreach (cell, policies)
	{
		UpdatePolicy *policy = lfirst(cell);
		ErrorData *error = attempt(check_stored_policy, policy);

		if (error != NULL)
			ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
					errmsg("this change would break the update policy of table \"%s\"",
						   get_rel_name(policy->target)),
					errdetail("It would fail with: %s", error->message),
					error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE
						? errhint("It runs as that table's owner. Grant the privilege first.")
						: errhint("Alter or delete the policy first, in the same transaction."));
	}
}
