#include "query/monitor/cacheable.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_relation.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "compiler/context.h"
#include "pg/citus.h"
#include "pg/compat.h"

/* Stable only because they print their arguments, or convert them between encodings. */
static const char printing_functions[] =
	"to_jsonb to_json jsonb_build_object jsonb_build_array jsonb_agg jsonb_object_agg concat "
	"concat_ws format array_to_string textanycat anytextcat to_char convert_from convert_to";

/* Others in logs_am check privileges themselves, which a cached result would get around. */
static const char view_functions[] = "view_part view_new_rows view_states_suffice may_lag";

typedef struct Walk
{
	QueryNeeds *needs;
	Index depth; /* of the queries that have been entered */
} Walk;

static bool
is_time_type(Oid type)
{
	return type == TIMESTAMPTZOID || type == TIMESTAMPOID || type == DATEOID;
}

/* Other stable functions can tell tenants apart, as current_setting() does in a view. */
static bool
stable_function_is_known(Form_pg_proc function)
{
	const char *schema = get_namespace_name(function->pronamespace);

	if (function->oid >= FirstUnpinnedObjectId)
		return strcmp(schema, "kql") == 0 ||
			   (strcmp(schema, "logs_am") == 0 &&
				word_is_listed(NameStr(function->proname), view_functions));
	for (int i = 0; i < function->pronargs; i++)
		if (is_time_type(function->proargtypes.values[i]))
			return true;
	return is_time_type(function->prorettype) ||
		   word_is_listed(NameStr(function->proname), printing_functions);
}

static bool
function_forbids(Oid id, void *walk)
{
	QueryNeeds *needs = ((Walk *) walk)->needs;

	if (list_member_oid(needs->functions, id))
		return false;
	needs->functions = lappend_oid(needs->functions, id);

	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(id));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", id);

	Form_pg_proc function = (Form_pg_proc) GETSTRUCT(tuple);
	bool is_fit =
		function->provolatile == PROVOLATILE_IMMUTABLE ||
		(function->provolatile == PROVOLATILE_STABLE && stable_function_is_known(function));

	ReleaseSysCache(tuple);
	return !is_fit;
}

/* An expanded view is a subquery that keeps its OID, and from PostgreSQL 16 on its privileges. */
static void
note_relation(Query *relations, const Query *query, RangeTblEntry *entry)
{
	RangeTblEntry *copy = palloc(sizeof *copy);

	*copy = *entry;
	copy->rtekind = RTE_RELATION;
	copy->rellockmode = AccessShareLock;
	copy->subquery = NULL;
	copy->inh = copy->inFromCl = copy->lateral = false;
	relations->rtable = lappend(relations->rtable, copy);
	copy_needed_privileges(relations, copy, query, entry);
}

static bool node_forbids(Node *node, void *context);

static bool
query_forbids(Query *query, Walk *walk)
{
	ListCell *cell;

	/* Row security is flagged even for a role that it exempts. */
	if (query->commandType != CMD_SELECT || query->hasRowSecurity || query->rowMarks != NIL)
		return true;
	foreach (cell, query->rtable)
	{
		RangeTblEntry *entry = lfirst(cell);

		if (entry->tablesample != NULL || entry->rtekind == RTE_NAMEDTUPLESTORE ||
			(entry->rtekind == RTE_CTE && entry->ctelevelsup > walk->depth))
			return true;
		if (OidIsValid(entry->relid))
			note_relation(walk->needs->relations, query, entry);
	}

	Walk inside = {walk->needs, walk->depth + 1};

	return query_tree_walker(query, node_forbids, &inside, 0);
}

static bool
node_forbids(Node *node, void *context)
{
	Walk *walk = context;

	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_forbids((Query *) node, walk);
	if (IsA(node, Var))
		return ((Var *) node)->varlevelsup >= walk->depth;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind != PARAM_SUBLINK;
	if (IsA(node, SQLValueFunction))
		return !is_time_type(exprType(node));
	if (!IsA(node, CoerceViaIO) && check_functions_in_node(node, function_forbids, walk))
		return true;
	return expression_tree_walker(node, node_forbids, walk);
}

/* The layout of a row type can change, and an anonymous one is private to a connection. */
static bool
holds_rows(Oid type)
{
	Oid element = get_base_element_type(type);

	return OidIsValid(element) ? holds_rows(element) : type_is_rowtype(type);
}

bool
query_is_cacheable(Query *query, QueryNeeds *needs)
{
	ListCell *cell;

	*needs = (QueryNeeds){makeNode(Query)};
	foreach (cell, query->targetList)
		if (holds_rows(exprType((Node *) lfirst_node(TargetEntry, cell)->expr)))
			return false;
	return query->targetList != NIL && !query_forbids(query, &(Walk){needs});
}

/* What another server or a catalog shows can change with no transaction of ours to tell. */
static bool
is_shared_table(Oid table)
{
	char kind = get_rel_relkind(table);

	return table >= FirstNormalObjectId && kind != RELKIND_FOREIGN_TABLE &&
		   kind != RELKIND_SEQUENCE && get_rel_persistence(table) != RELPERSISTENCE_TEMP &&
		   !citus_manages(table);
}

bool
query_reads_only_shared_tables(Query *query)
{
	QueryNeeds needs;
	ListCell *entry;

	if (!query_is_cacheable(query, &needs))
		return false;
	foreach (entry, needs.relations->rtable)
	{
		List *family = find_all_inheritors(lfirst_node(RangeTblEntry, entry)->relid, NoLock, NULL);
		ListCell *table;

		foreach (table, family)
			if (!is_shared_table(lfirst_oid(table)))
				return false;
	}
	return true;
}
