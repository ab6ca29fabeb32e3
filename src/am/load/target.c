#include "postgres.h"

#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rls.h"
#include "utils/varlena.h"

#include "am/am.h"
#include "am/load/target.h"
#include "pg/citus.h"
#include "pg/statements.h"

void (*am_widen_hook)(Oid table, List *widenings, const char *statements);

static Oid
lock_if_exists(RangeVar *name)
{
	return RangeVarGetRelid(name, RowExclusiveLock, true);
}

Oid
target_find(const char *name)
{
	const char *dot = strchr(name, '.');
	Oid table = lock_if_exists(makeRangeVar(NULL, pstrdup(name), -1));
	List *parts;

	if (!OidIsValid(table) && dot != NULL)
		table = lock_if_exists(makeRangeVar(pnstrdup(name, dot - name), pstrdup(dot + 1), -1));
	if (!OidIsValid(table) && SplitIdentifierString(pstrdup(name), '.', &parts) &&
		list_length(parts) >= 1 && list_length(parts) <= 2)
		table = lock_if_exists(
			makeRangeVar(list_length(parts) == 2 ? linitial(parts) : NULL, llast(parts), -1));
	return table;
}

/* A new table keeps the letter case of its name, as one made by KQL does. */
static RangeVar *
new_table_name(const char *name)
{
	const char *dot = strchr(name, '.');
	List *parts;

	if (strchr(name, '"') != NULL && SplitIdentifierString(pstrdup(name), '.', &parts) &&
		list_length(parts) >= 1 && list_length(parts) <= 2)
		return makeRangeVar(list_length(parts) == 2 ? linitial(parts) : NULL, llast(parts), -1);
	if (dot != NULL)
		return makeRangeVar(pnstrdup(name, dot - name), pstrdup(dot + 1), -1);
	return makeRangeVar(NULL, pstrdup(name), -1);
}

static RangeVar *
current_name(const LoadTarget *target)
{
	RangeVar *name;

	if (target->table != NULL)
		return makeRangeVar(get_namespace_name(RelationGetNamespace(target->table)),
							pstrdup(RelationGetRelationName(target->table)), -1);
	name = OidIsValid(target->real_table) ? makeRangeVar(NULL, get_rel_name(target->real_table), -1)
										  : new_table_name(target->name);
	name->schemaname =
		target->is_dry_run ? "pg_temp" : get_namespace_name(RangeVarGetCreationNamespace(name));
	return name;
}

char *
target_sql_name(const LoadTarget *target)
{
	RangeVar *name = current_name(target);

	return quote_qualified_identifier(name->schemaname, name->relname);
}

bool
type_has_plain_input(Oid type)
{
	char kind = get_typtype(type);
	Oid element = get_element_type(type);
	Oid input;
	Oid parameter;

	if (kind != TYPTYPE_BASE && kind != TYPTYPE_ENUM)
		return false;
	if (OidIsValid(element))
		return type_has_plain_input(element);
	getTypeInputInfo(type, &input, &parameter);
	return func_parallel(input) == PROPARALLEL_SAFE && func_volatile(input) != PROVOLATILE_VOLATILE;
}

static const char *
column_insert_reason(Form_pg_attribute attribute)
{
	const char *name = NameStr(attribute->attname);

	if (attribute->attisdropped)
		return NULL;
	if (attribute->attgenerated || attribute->attidentity)
		return psprintf("column \"%s\" is generated", name);
	if (attribute->atthasdef)
		return psprintf("column \"%s\" has a default", name);
	if (!type_has_plain_input(attribute->atttypid))
		return psprintf("the type of column \"%s\" may run checks of its own", name);
	return NULL;
}

static bool
has_trigger_that_reads_rows(Relation table)
{
	const TriggerDesc *triggers = table->trigdesc;

	return triggers != NULL && (triggers->trig_insert_before_row ||
								triggers->trig_insert_after_row || triggers->trig_insert_new_table);
}

static bool
has_plain_partition_key(Relation table)
{
	PartitionKey key = RelationGetPartitionKey(table);
	bool is_plain = key->partexprs == NIL;

	for (int i = 0; i < key->partnatts; i++)
		is_plain &= func_parallel(key->partsupfunc[i].fn_oid) == PROPARALLEL_SAFE;
	return is_plain;
}

/* What counts in a partition as much as in the table that the load names. Needs a subject. */
static const char *
obstacle_to_stripes(Relation table)
{
	const TupleConstr *constraints = RelationGetDescr(table)->constr;

	if (table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
	{
		if (!has_plain_partition_key(table))
			return "is partitioned by an expression, or by a function that workers may not call";
	}
	else if (table->rd_rel->relkind != RELKIND_RELATION || !relation_is_logs_am(table))
		return "is not a logs_am table";
	if (citus_manages(RelationGetRelid(table)))
		return "belongs to Citus";
	if (has_trigger_that_reads_rows(table))
		return "has a foreign key, or a trigger that reads the new rows";
	if (RelationGetIndexList(table) != NIL)
		return "has an index";
	if (constraints != NULL && constraints->num_check > 0)
		return "has a check constraint";
	return NULL;
}

int
attribute_named_like(TupleDesc descriptor, Form_pg_attribute attribute)
{
	for (int i = 0; !attribute->attisdropped && i < descriptor->natts; i++)
		if (namestrcmp(&TupleDescAttr(descriptor, i)->attname, NameStr(attribute->attname)) == 0)
			return i;
	return NO_ATTRIBUTE;
}

const char *
partition_insert_reason(Relation partition, TupleDesc root)
{
	TupleDesc descriptor = RelationGetDescr(partition);
	const char *obstacle = obstacle_to_stripes(partition);

	for (int i = 0; obstacle == NULL && i < descriptor->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, i);

		if (!attribute->attisdropped &&
			(attribute->attgenerated ||
			 attribute->attnotnull >
				 TupleDescAttr(root, attribute_named_like(root, attribute))->attnotnull))
			obstacle = "has a generated or NOT NULL column of its own";
	}
	if (obstacle == NULL)
		return NULL;
	return psprintf("its partition \"%s\" %s", RelationGetRelationName(partition), obstacle);
}

const char *
table_insert_reason(Relation table)
{
	TupleDesc descriptor = RelationGetDescr(table);
	const char *obstacle = obstacle_to_stripes(table);

	if (obstacle != NULL)
		return psprintf("it %s", obstacle);
	if (table->rd_rel->relispartition)
		return "it is a partition, and the load does not name the table above it";
	if (RELATION_IS_OTHER_TEMP(table))
		return "it belongs to another session";
	if (GetDatabaseEncoding() != PG_UTF8)
		return "the database is not UTF-8";
	if (pg_class_aclcheck(RelationGetRelid(table), GetUserId(), ACL_INSERT) != ACLCHECK_OK)
		return "INSERT is granted by column";
	if (check_enable_rls(RelationGetRelid(table), InvalidOid, false) == RLS_ENABLED)
		return "it has row security";
	if (table->rd_rules != NULL)
		return "it has a rule";

	const char *reason = NULL;

	for (int i = 0; reason == NULL && i < descriptor->natts; i++)
		reason = column_insert_reason(TupleDescAttr(descriptor, i));
	return reason;
}

/* INSERT makes its own, finer checks; these come before the client has sent anything. */
static void
check_may_insert(Relation table)
{
	Oid id = RelationGetRelid(table);

	if (pg_class_aclcheck(id, GetUserId(), ACL_INSERT) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(id, GetUserId(), ACL_INSERT, ACLMASK_ANY) != ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(table->rd_rel->relkind),
					   RelationGetRelationName(table));
	if (!table->rd_islocaltemp)
		PreventCommandIfReadOnly("a load");
	PreventCommandIfParallelMode("a load");
}

static void
describe(LoadTarget *target, Oid table)
{
	MemoryContext caller = MemoryContextSwitchTo(target->context);

	target->table = table_open(table, NoLock);
	check_may_insert(target->table);

	/* A copy, since the relation cache may rebuild its own. */
	target->descriptor = CreateTupleDescCopyConstr(RelationGetDescr(target->table));
	target->columns = columns_describe(target->descriptor);
	target->column_names = palloc(target->columns.count * sizeof(char *));
	for (uint32 i = 0; i < target->columns.count; i++)
	{
		const LoadColumn *column = &target->columns.columns[i];

		target->column_names[i] =
			target->columns.is_made_by_load && column->key != NULL ? column->key : column->name;
	}
	target->insert_reason = table_insert_reason(target->table);
	if (!target->is_dry_run)
		target->real_table = table;
	MemoryContextSwitchTo(caller);
}

bool
target_query_finds_row(const char *query)
{
	return run_statement(query) > 0;
}

void
target_change(LoadTarget *target, const char *statements, List *widenings)
{
	RangeVar *name = current_name(target);

	/* ALTER TABLE refuses a table that is open. */
	if (target->table != NULL)
		table_close(target->table, NoLock);
	target->table = NULL;
	if (widenings != NIL && am_widen_hook != NULL)
		am_widen_hook(RangeVarGetRelid(name, NoLock, false), widenings, statements);
	else
		run_statement(statements);
	describe(target, RangeVarGetRelid(name, RowExclusiveLock, false));
}

void
target_open(LoadTarget *target, const char *name, bool is_dry_run)
{
	Oid table = target_find(name);

	*target = (LoadTarget){.name = name, .is_dry_run = is_dry_run, .real_table = table};
	target->context = CurrentMemoryContext;
	target->columns.is_made_by_load = true;
	if (!OidIsValid(table))
	{
		const char *relation = new_table_name(name)->relname;

		if (*relation == '\0' || strlen(relation) >= NAMEDATALEN)
			ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
					errmsg("a table's name has 1 to %d bytes", NAMEDATALEN - 1));
		PreventCommandIfReadOnly("a load");
	}
	else if (!is_dry_run)
		describe(target, table);
	else
		target_change(
			target,
			psprintf("CREATE TABLE %s (LIKE %s INCLUDING COMMENTS INCLUDING CONSTRAINTS INCLUDING "
					 "DEFAULTS INCLUDING GENERATED INCLUDING IDENTITY) USING logs_am",
					 target_sql_name(target), relation_sql_name(table)),
			NIL);
}
