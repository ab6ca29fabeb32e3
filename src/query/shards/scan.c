#include "postgres.h"

#include "access/table.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "query/shards/paths.h"
#include "query/shards/portable.h"
#include "query/shards/remote.h"

static bool
has_column(const Bitmapset *columns, int number)
{
	return bms_is_member(number - FirstLowInvalidHeapAttributeNumber, columns);
}

/* False if the plan needs a ctid, which only postgres_fdw's own scan fetches. */
static bool
add_needed_columns(PlannerInfo *root, RemoteQuery *query)
{
	Index index = query->shard->relid;
	Relation table = table_open(planner_rt_fetch(index, root)->relid, NoLock);
	Bitmapset *needed = NULL;

	pull_varattnos((Node *) query->shard->reltarget->exprs, index, &needed);
	pull_varattnos((Node *) extract_actual_clauses(query->local_filters, false), index, &needed);
	for (int i = 0; i < RelationGetNumberOfAttributes(table); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i);

		if (!column->attisdropped && (has_column(needed, i + 1) || has_column(needed, 0)))
			query->outputs =
				lappend(query->outputs, makeVar((int) index, column->attnum, column->atttypid,
												column->atttypmod, column->attcollation, 0));
	}
	table_close(table, NoLock);
	return !has_column(needed, SelfItemPointerAttributeNumber);
}

/* An expression over the statement's table, restated for one of its descendants. */
static Node *
for_descendant(PlannerInfo *root, Index index, Node *expression)
{
	AppendRelInfo *link = root->append_rel_array[index];

	if (link == NULL)
		return expression;
	return adjust_appendrel_attrs(root, for_descendant(root, link->parent_relid, expression), 1,
								  &link);
}

/* limit_tuples is negative under grouping, DISTINCT, windows and set-returning functions. */
static bool
limit_applies_to_scan(const PlannerInfo *root)
{
	const Query *statement = root->parse;

	return root->limit_tuples > 0 && root->limit_tuples < PG_INT32_MAX &&
		   bms_membership(root->all_baserels) == BMS_SINGLETON &&
		   statement->limitOption == LIMIT_OPTION_COUNT && IsA(statement->limitCount, Const) &&
		   (statement->limitOffset == NULL || IsA(statement->limitOffset, Const));
}

/* The path claims no order, since a Merge Append would ask one shard after the other. */
static void
add_limit(PlannerInfo *root, RemoteQuery *query)
{
	List *order = NIL;
	ListCell *cell;

	foreach (cell, root->parse->sortClause)
	{
		SortGroupClause *clause = lfirst(cell);
		Node *value = for_descendant(root, query->shard->relid,
									 get_sortgroupclause_expr(clause, root->processed_tlist));
		const TypeCacheEntry *type =
			lookup_type_cache(exprType(value), TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
		RemoteSortKey *key = palloc(sizeof *key);

		if (!is_portable(value) || contain_volatile_functions(value) ||
			(clause->sortop != type->lt_opr && clause->sortop != type->gt_opr))
			return;
		*key = (RemoteSortKey){value, clause->sortop == type->gt_opr, clause->nulls_first};
		if (contain_var_clause(value))
			order = lappend(order, key);
	}
	query->order = order;
	query->limit = (int64) root->limit_tuples;
}

void
replace_shard_scan(PlannerInfo *root, RelOptInfo *shard)
{
	RemoteQuery *query = remote_query_create(shard);

	if (!add_needed_columns(root, query))
		return;
	if (query->local_filters == NIL && limit_applies_to_scan(root))
		add_limit(root, query);
	shard->pathlist = list_make1(remote_path_create(root, shard, query));
}
