#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/syscache.h"

#include "query/shards/paths.h"
#include "query/shards/portable.h"
#include "query/shards/remote.h"
#include "runtime/recognize.h"

typedef struct Grouping
{
	List *clauses; /* SortGroupClause */
	PathTarget *result;
	List *having;
	PathTarget *partial; /* the keys, and then the states */
} Grouping;

static double
group_count(const Grouping *grouping)
{
	return grouping->clauses != NIL ? LEAST_REMOTE_ROWS : 1;
}

/* The aggregate whose result is the state of this one: 67_shards_define.sql makes them. */
static Oid
find_state_aggregate(Form_pg_aggregate whole)
{
	if (!OidIsValid(whole->aggfinalfn))
		return whole->aggfnoid;

	Relation catalog = table_open(AggregateRelationId, AccessShareLock);
	SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	Oid found = InvalidOid;

	for (HeapTuple row; !OidIsValid(found) && (row = systable_getnext(scan)) != NULL;)
	{
		Form_pg_aggregate other = (Form_pg_aggregate) GETSTRUCT(row);

		if (other->aggtransfn == whole->aggtransfn && other->aggfinalfn == whole->aggserialfn &&
			other->aggcombinefn == whole->aggcombinefn &&
			object_is_portable(ProcedureRelationId, other->aggfnoid))
			found = other->aggfnoid;
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

/*
 * A serialized value may hold the OID of its type or label, which is another on each server. The
 * aggregates never look up the OID that a state has for one of our own two types.
 */
static bool
inputs_serialize_alike(const Aggref *call)
{
	ListCell *cell;

	foreach (cell, call->aggargtypes)
	{
		Oid type = lfirst_oid(cell);

		if (type >= FirstGenbkiObjectId && !type_is_kql_datetime(type) &&
			!type_is_kql_timespan(type))
			return false;
	}
	return true;
}

/* The ordinary call that gives a partial one's state, or NULL. */
static Aggref *
state_call(const Aggref *partial)
{
	if (partial->aggkind != AGGKIND_NORMAL || partial->aggdistinct != NIL ||
		partial->aggorder != NIL || !object_is_portable(ProcedureRelationId, partial->aggfnoid) ||
		(partial->aggtranstype == INTERNALOID && !inputs_serialize_alike(partial)))
		return NULL;

	HeapTuple row = SearchSysCacheCopy1(AGGFNOID, ObjectIdGetDatum(partial->aggfnoid));
	Form_pg_aggregate whole = (Form_pg_aggregate) GETSTRUCT(row);
	Aggref *call = copyObjectImpl(partial);

	call->aggsplit = AGGSPLIT_SIMPLE;
	call->aggfnoid = OidIsValid(whole->aggcombinefn) ? find_state_aggregate(whole) : InvalidOid;
	return OidIsValid(call->aggfnoid) ? call : NULL;
}

/* NULL unless the shard can do all of it. A key that is the same for all rows stays here. */
static RemoteQuery *
grouped_query(RelOptInfo *shard, List *columns)
{
	RemoteQuery *query = remote_query_create(shard);
	bool has_keys = false;
	ListCell *cell;

	foreach (cell, columns)
	{
		Node *column = lfirst(cell);
		bool is_key = !IsA(column, Aggref);
		Node *output = is_key ? column : (Node *) state_call((Aggref *) column);

		has_keys |= is_key;
		if (is_key && !contain_var_clause(column) && !contain_volatile_functions(column))
			continue;
		if (output == NULL || !is_portable(output))
			return NULL;
		query->key_count += is_key;
		query->outputs = lappend(query->outputs, output);
		query->received = lappend(query->received, column);
	}
	query->needs_row = query->key_count == 0 && (has_keys || columns == NIL);
	return query->local_filters == NIL ? query : NULL;
}

static RelOptInfo *
rel_of_groups(const Grouping *grouping, const RelOptInfo *input, List *columns)
{
	RelOptInfo *rel = makeNode(RelOptInfo);

	rel->reloptkind = RELOPT_OTHER_UPPER_REL;
	rel->relids = input->relids;
	rel->serverid = input->serverid;
	rel->userid = input->userid;
	rel->useridiscurrent = input->useridiscurrent;
	rel->rows = group_count(grouping);
	rel->reltarget = copy_pathtarget(grouping->partial);
	rel->reltarget->exprs = columns;
	return rel;
}

/* Descends through unions and partitions. False unless it meets only shards that can group. */
static bool
add_partial_paths(PlannerInfo *root, const Grouping *grouping, RelOptInfo *rel, List *columns,
				  List **paths)
{
	ListCell *cell;

	if (rel == NULL || IS_DUMMY_REL(rel))
		return true;
	if (!planner_rt_fetch(rel->relid, root)->inh)
	{
		RemoteQuery *query = rel_is_shard(root, rel) ? grouped_query(rel, columns) : NULL;

		if (query != NULL)
			*paths = lappend(
				*paths, remote_path_create(root, rel_of_groups(grouping, rel, columns), query));
		return query != NULL;
	}
	foreach (cell, root->append_rel_list)
	{
		AppendRelInfo *link = lfirst(cell);

		if (link->parent_relid == rel->relid &&
			!add_partial_paths(root, grouping, root->simple_rel_array[link->child_relid],
							   (List *) adjust_appendrel_attrs(root, (Node *) columns, 1, &link),
							   paths))
			return false;
	}
	return true;
}

/* Returns true, to stop, at a column that no key covers. */
static bool
add_states(Node *node, void *partial)
{
	if (node == NULL || list_member(((PathTarget *) partial)->exprs, node))
		return false;
	if (!IsA(node, Aggref))
		return IsA(node, Var) || IsA(node, GroupingFunc) ||
			   expression_tree_walker(node, add_states, partial);

	Aggref *state = copyObjectImpl(node);

	mark_partial_aggref(state, AGGSPLIT_INITIAL_SERIAL);
	add_new_column_to_pathtarget(partial, (Expr *) state);
	return false;
}

static void
replace_paths(PlannerInfo *root, Grouping *grouping, RelOptInfo *input, RelOptInfo *output)
{
	AggClauseCosts costs = {0};
	List *paths = NIL;
	ListCell *cell;

	if (input->reloptkind != RELOPT_BASEREL || !planner_rt_fetch(input->relid, root)->inh ||
		root->parse->hasTargetSRFs || !grouping_is_hashable(grouping->clauses))
		return;
	grouping->partial = create_empty_pathtarget();
	foreach (cell, grouping->clauses)
		add_column_to_pathtarget(
			grouping->partial,
			(Expr *) get_sortgroupclause_expr(lfirst(cell), root->processed_tlist),
			lfirst_node(SortGroupClause, cell)->tleSortGroupRef);
	if (add_states((Node *) list_make2(grouping->result->exprs, grouping->having),
				   grouping->partial))
		return;
	set_pathtarget_cost_width(root, grouping->partial);
	if (!add_partial_paths(root, grouping, input, grouping->partial->exprs, &paths) || paths == NIL)
		return;

	Path *parts =
		(Path *) create_append_path(root, rel_of_groups(grouping, input, grouping->partial->exprs),
									paths, NIL, NIL, NULL, 0, false, -1);

	output->partial_pathlist = NIL;
	output->pathlist = list_make1(create_agg_path(root, output, parts, grouping->result,
												  grouping->clauses != NIL ? AGG_HASHED : AGG_PLAIN,
												  AGGSPLIT_FINAL_DESERIAL, grouping->clauses,
												  grouping->having, &costs, group_count(grouping)));
}

void
replace_sharded_grouping(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output,
						 const GroupPathExtraData *extra)
{
	Grouping grouping = {root->parse->groupClause, output->reltarget, (List *) extra->havingQual};

	if (root->parse->groupingSets == NIL)
		replace_paths(root, &grouping, input, output);
}

void
replace_sharded_distinct(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	Grouping grouping = {root->parse->distinctClause, input->cheapest_total_path->pathtarget};

	if (!root->parse->hasDistinctOn)
		replace_paths(root, &grouping, input, output);
}
