#include "query/shards/remote.h"

#include "commands/defrem.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "pg/settings.h"
#include "query/shards/portable.h"
#include "query/shards/spread.h"

#define ROWS_PER_FETCH 10000

/* postgres_fdw's defaults. */
#define REMOTE_STARTUP_COST 100.0
#define REMOTE_ROW_COST 0.01

typedef struct Writer
{
	StringInfoData sql;
	List *names; /* of the columns, for ruleutils */
	List *parameters;
} Writer;

static const char *
option_value(List *options, const char *name, const char *otherwise)
{
	ListCell *cell;

	foreach (cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return otherwise;
}

static bool
has_renamed_column(Oid table, int column_count)
{
	for (int column = 1; column <= column_count; column++)
		if (option_value(GetForeignColumnOptions(table, column), "column_name", NULL) != NULL)
			return true;
	return false;
}

bool
rel_is_shard(PlannerInfo *root, const RelOptInfo *rel)
{
	CmdType command = root->parse->commandType;

	if (rel->reloptkind != RELOPT_OTHER_MEMBER_REL || rel->rtekind != RTE_RELATION ||
		!OidIsValid(rel->serverid) || rel->lateral_relids != NULL || root->rowMarks != NIL ||
		(command != CMD_SELECT && command != CMD_INSERT))
		return false;

	const RelOptInfo *parent =
		find_base_rel(root, (int) root->append_rel_array[rel->relid]->parent_relid);
	const ForeignDataWrapper *wrapper =
		GetForeignDataWrapper(GetForeignServer(rel->serverid)->fdwid);

	return rel_is_sharded(parent) && strcmp(wrapper->fdwname, "postgres_fdw") == 0 &&
		   !has_renamed_column(planner_rt_fetch(rel->relid, root)->relid, rel->max_attr);
}

/* A shard orders tests by their cost, so one that may leak waits for row security in a CASE. */
static Node *
guarded_filter(RelOptInfo *shard, RestrictInfo *restriction)
{
	if (restriction_is_securely_promotable(restriction, shard))
		return (Node *) restriction->clause;

	CaseExpr *guarded = makeNode(CaseExpr);
	CaseWhen *arm = makeNode(CaseWhen);
	List *guards = NIL;
	ListCell *cell;

	foreach (cell, shard->baserestrictinfo)
		if (lfirst_node(RestrictInfo, cell)->security_level < restriction->security_level)
			guards = lappend(guards, guarded_filter(shard, lfirst(cell)));
	arm->expr = make_ands_explicit(guards);
	arm->result = restriction->clause;
	guarded->casetype = BOOLOID;
	guarded->args = list_make1(arm);
	guarded->defresult = (Expr *) makeBoolConst(false, false);
	return (Node *) guarded;
}

RemoteQuery *
remote_query_create(RelOptInfo *shard)
{
	RemoteQuery *query = palloc0(sizeof *query);
	ListCell *cell;

	query->shard = shard;
	foreach (cell, shard->baserestrictinfo)
	{
		Node *filter = guarded_filter(shard, lfirst(cell));

		if (is_portable(filter))
			query->filters = lappend(query->filters, filter);
		else
			query->local_filters = lappend(query->local_filters, lfirst(cell));
	}
	return query;
}

static void
put_expression(Writer *writer, const char *before, Node *expression)
{
	appendStringInfo(&writer->sql, "%s%s", before,
					 deparse_expression(portable_form(expression, &writer->parameters),
										writer->names, false, true));
}

/* Under the server's name, which an error then shows as part of the statement. */
static void
put_table(Writer *writer, Oid relation)
{
	const ForeignTable *table = GetForeignTable(relation);
	const char *schema = get_namespace_name(get_rel_namespace(relation));

	appendStringInfo(&writer->sql, " FROM %s %s",
					 quote_qualified_identifier(
						 option_value(table->options, "schema_name", schema),
						 option_value(table->options, "table_name", get_rel_name(relation))),
					 quote_identifier(GetForeignServer(table->serverid)->servername));
}

static void
put_query(Writer *writer, const RemoteQuery *query, Oid relation)
{
	StringInfo sql = &writer->sql;
	ListCell *cell;

	appendStringInfoString(sql, query->outputs == NIL ? "SELECT NULL" : "SELECT");
	foreach (cell, query->outputs)
		put_expression(writer, foreach_current_index(cell) == 0 ? " " : ", ", lfirst(cell));
	put_table(writer, relation);
	foreach (cell, query->filters)
		put_expression(writer, foreach_current_index(cell) == 0 ? " WHERE " : " AND ",
					   lfirst(cell));
	for (int key = 1; key <= query->key_count; key++)
		appendStringInfo(sql, key == 1 ? " GROUP BY %d" : ", %d", key);
	if (query->needs_row)
		appendStringInfoString(sql, " HAVING count(*) > 0");
	foreach (cell, query->order)
	{
		const RemoteSortKey *key = lfirst(cell);

		put_expression(writer, foreach_current_index(cell) == 0 ? " ORDER BY " : ", ", key->value);
		appendStringInfo(sql, "%s NULLS %s", key->descending ? " DESC" : "",
						 key->nulls_first ? "FIRST" : "LAST");
	}
	if (query->limit > 0)
		appendStringInfo(sql, " LIMIT " INT64_FORMAT, query->limit);
}

/* Names and literals are written for the settings that postgres_fdw gives its sessions. */
static Writer
write_query(const RemoteQuery *query, Oid relation)
{
	static const char *const settings[][2] = {{"search_path", "pg_catalog"},
											  {"DateStyle", "ISO"},
											  {"IntervalStyle", "postgres"},
											  {"extra_float_digits", "3"}};
	Writer writer = {.names = deparse_context_for("shard", relation)};
	int level = NewGUCNestLevel();

	for (size_t i = 0; i < lengthof(settings); i++)
		setting_override(settings[i][0], settings[i][1]);
	initStringInfo(&writer.sql);
	put_query(&writer, query, relation);
	AtEOXact_GUC(true, level);
	return writer;
}

/* The private list is postgres_fdw's FdwScanPrivateIndex, the same from 15 to 18. */
static ForeignScan *
create_remote_plan(PlannerInfo *root, RelOptInfo *rel, Oid unused, ForeignPath *path, List *targets,
				   List *restrictions, Plan *outer)
{
	const RemoteQuery *query = linitial(path->fdw_private);
	Writer writer = write_query(query, planner_rt_fetch(query->shard->relid, root)->relid);
	List *places = NIL;
	List *local_filters = NIL;
	List *scan_tuple = NIL;
	ListCell *cell;

	foreach (cell, query->outputs)
		places = lappend_int(places, rel == query->shard ? lfirst_node(Var, cell)->varattno
														 : foreach_current_index(cell) + 1);
	foreach (cell, query->received)
		scan_tuple =
			lappend(scan_tuple,
					makeTargetEntry(lfirst(cell), foreach_current_index(cell) + 1, NULL, false));
	foreach (cell, restrictions)
		if (list_member_ptr(query->local_filters, lfirst(cell)))
			local_filters = lappend(local_filters, lfirst(cell));
	return make_foreignscan(
		targets, extract_actual_clauses(local_filters, false), rel->relid, writer.parameters,
		list_make3(makeString(writer.sql.data), places, makeInteger(ROWS_PER_FETCH)), scan_tuple,
		NIL, NULL);
}

static bool
runs_beside_others(ForeignPath *path)
{
	return true;
}

Path *
remote_path_create(PlannerInfo *root, RelOptInfo *rel, const RemoteQuery *query)
{
	ForeignPath *remote = makeNode(ForeignPath);
	Path *path = &remote->path;

	/* For the planner alone. The executor finds postgres_fdw's callbacks by the server. */
	rel->fdwroutine = makeNode(FdwRoutine);
	rel->fdwroutine->GetForeignPlan = create_remote_plan;
	rel->fdwroutine->IsForeignPathAsyncCapable = runs_beside_others;

	remote->fdw_private = list_make1((void *) query);
	path->pathtype = T_ForeignScan;
	path->parent = rel;
	path->pathtarget = rel->reltarget;
	path->rows = query->limit > 0 ? Min((double) query->limit, rel->rows) : rel->rows;
	path->startup_cost = REMOTE_STARTUP_COST;
	path->total_cost = REMOTE_STARTUP_COST + path->rows * (REMOTE_ROW_COST + cpu_tuple_cost);
	return path;
}
