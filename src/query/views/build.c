#include "query/views/build.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "pg/allocator.h"
#include "pg/statements.h"
#include "query/catalog.h"
#include "query/translate.h"
#include "query/views/definition.h"
#include "query/views/states.h"

static KqlTable
name_for_compiler(Oid schema, const char *name)
{
	return (KqlTable){text_for_compiler(get_namespace_name(schema)), text_for_compiler(name)};
}

KqlView
view_compile(const char *query, Oid source, Oid states_schema, const char *states_name,
			 const KqlCatalog *catalog)
{
	KqlTable table = name_for_compiler(get_rel_namespace(source), get_rel_name(source));
	KqlTable states = name_for_compiler(states_schema, states_name);
	KqlViewRequest request = {span_of_string(text_for_compiler(query)), &table, &states};
	Allocator allocator = context_allocator(CurrentMemoryContext);
	Arena arena;
	KqlView sql;
	KqlError error;

	arena_init(&arena, &allocator);
	if (!compile_kql_view(&request, catalog, &arena, &sql, &error))
		report_kql_error(query, &error);
	return (KqlView){text_from_compiler(sql.partial_sql), text_from_compiler(sql.view_sql)};
}

static void
choose_storage(const View *view, const Definition *definition)
{
	/* Where every advance may update every row, each needs room for its next version on its page.
	 */
	if (definition->time_key == NULL)
		run_statement(psprintf("ALTER TABLE %s SET (fillfactor = 50)", definition->states));

	/* Compressing a sketch would take longer than merging it. */
	for (int i = 1; i <= definition->state_count; i++)
		if (get_atttype(view->states, get_attnum(view->states, psprintf("s%d", i))) == BYTEAOID)
			run_statement(
				psprintf("ALTER TABLE %s ALTER s%d SET STORAGE EXTERNAL", definition->states, i));
}

static void
index_states(const Definition *definition)
{
	run_statement(psprintf("CREATE INDEX ON %s (part, (%s))", definition->states,
						   definition_hash(definition, "")));
	if (definition->time_key != NULL)
		run_statement(
			psprintf("CREATE INDEX ON %s ((%s))", definition->states, definition->time_key));
	run_statement(psprintf("ANALYZE %s", definition->states));
}

void
view_fill(const View *view)
{
	Definition definition = definition_read(view, NULL);

	choose_storage(view, &definition);
	states_advance(view, EFFORT_ANY);
	index_states(&definition);
}
