/*
 * compiler.c - the stages, in order: syntax/, bind/ with operators/ and the builtins, plan/.
 */
#include <inttypes.h>

#include "compiler/commands/commands.h"
#include "compiler/operators/operators.h"
#include "core/time/calendar.h"

/* The server's planner serves the subquery of such a SELECT from the results cache. */
static const char *
ask_for_cached_rows(const Parser *parser, const char *sql)
{
	return compiler_format(parser->compiler,
						   "SELECT * FROM (\n%s\n) AS result\n"
						   "WHERE logs_am.may_be_cached('%" PRId64 " microseconds', %s)",
						   sql, parser->cache_max_age / TICKS_PER_MICROSECOND,
						   parser->refreshes_cache ? "true" : "false");
}

static void
translate(Compiler *compiler, void *result)
{
	Parser parser = {compiler, lex_query(compiler), operators_read_stage};

	if (parser_at(&parser, "."))
	{
		*(KqlTranslation *) result = command_translate(&parser);
		return;
	}

	Select *select = bind_program(compiler, parser_program(&parser));

	select_finish(compiler, select);
	plan_prune(compiler, select);

	const char *sql = plan_emit(compiler, select);

	if (compiler->has_secrets)
		sql = compiler_format(compiler, "%s\n" KQL_SECRETS_COMMENT, sql);
	if (parser.cache_max_age > 0)
		sql = ask_for_cached_rows(&parser, sql);
	*(KqlTranslation *) result = (KqlTranslation){sql, select->outputs.count};
}

bool
compile_kql(ByteSpan query, const KqlCatalog *catalog, Arena *arena, KqlTranslation *result,
			KqlError *error)
{
	return compiler_run(query, catalog, arena, error, translate, result);
}
