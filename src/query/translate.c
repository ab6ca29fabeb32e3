#include "query/translate.h"

#include "catalog/objectaddress.h"
#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "parser/analyze.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "compiler/tooling.h"
#include "pg/allocator.h"
#include "pg/settings.h"
#include "query/catalog.h"
#include "query/commands/command.h"

static const int error_codes[] = {
	[KQL_ERROR_SYNTAX] = ERRCODE_SYNTAX_ERROR,
	[KQL_ERROR_UNKNOWN_TABLE] = ERRCODE_UNDEFINED_TABLE,
	[KQL_ERROR_UNKNOWN_COLUMN] = ERRCODE_UNDEFINED_COLUMN,
	[KQL_ERROR_UNKNOWN_FUNCTION] = ERRCODE_UNDEFINED_FUNCTION,
	[KQL_ERROR_TYPE] = ERRCODE_DATATYPE_MISMATCH,
	[KQL_ERROR_UNSUPPORTED] = ERRCODE_FEATURE_NOT_SUPPORTED,
	[KQL_ERROR_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
};

/* The place is in the message too, since many clients show nothing else. */
void
report_kql_error(const char *kql, const KqlError *error)
{
	char *message = text_from_compiler(error->message);
	char *hint = error->hint != NULL ? text_from_compiler(error->hint) : NULL;
	char *shown = pstrdup(kql);
	bool has_secrets = kql_mask_secrets(shown);

	ereport(ERROR, errhidestmt(has_secrets), errcode(error_codes[error->kind]),
			errmsg("line %d, column %d: %s", error->line, error->column, message),
			hint != NULL ? errhint("%s", hint) : 0, internalerrquery(shown),
			internalerrposition(error->character));
}

void
report_stored_kql_error(const KqlError *error)
{
	ereport(ERROR, errcode(error_codes[error->kind]),
			errmsg("%s", text_from_compiler(error->message)),
			error->hint != NULL ? errhint("%s", text_from_compiler(error->hint)) : 0);
}

static const char *
parameter_text(JsonbValue *value)
{
	if (value->type == jbvNull)
		return NULL;
	if (value->type == jbvString)
		return text_for_compiler(pnstrdup(value->val.string.val, value->val.string.len));
	return text_for_compiler(JsonbToCString(NULL, &JsonbValueToJsonb(value)->root, 0));
}

static const KqlSetting *
read_parameters(Jsonb *object)
{
	if (!JB_ROOT_IS_OBJECT(object))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the parameters of a KQL query must be a JSON object"));

	KqlSetting *parameters = palloc0((JB_ROOT_COUNT(object) + 1) * sizeof(KqlSetting));
	KqlSetting *next = parameters;
	JsonbIterator *iterator = JsonbIteratorInit(&object->root);
	JsonbValue value;

	for (JsonbIteratorToken token;
		 (token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE;)
		if (token == WJB_KEY)
			next->name = parameter_text(&value);
		else if (token == WJB_VALUE)
			next++->value = parameter_text(&value);
	return parameters;
}

static char *
run_compiler(KqlRequest request, int *column_count)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "KQL compiler", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Allocator allocator = context_allocator(scratch);
	Arena arena;
	KqlTranslation translation;
	KqlError error;
	KqlCatalog catalog = database_catalog;

	catalog.parameters = request.parameters != NULL ? read_parameters(request.parameters) : NULL;
	arena_init(&arena, &allocator);
	if (!compile_kql(span_of_string(text_for_compiler(request.text)), &catalog, &arena,
					 &translation, &error))
		report_kql_error(request.text, &error);
	if (translation.has_effects)
		command_check_translation();

	char *sql = MemoryContextStrdup(caller, text_from_compiler(translation.sql));

	*column_count = translation.column_count;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return sql;
}

char *
translate_kql(KqlRequest request)
{
	int column_count;

	return run_compiler(request, &column_count);
}

static const char *
qualified_collation(Oid collation)
{
	return getObjectIdentity(&(ObjectAddress){CollationRelationId, collation}, false);
}

char *
translate_kql_as(KqlRequest request, TupleDesc wanted)
{
	int column_count;
	char *inner = run_compiler(request, &column_count);
	StringInfoData sql;

	if (column_count != wanted->natts)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("the KQL query has %d columns, but the column list of kql_rows() has %d",
					   column_count, wanted->natts));

	initStringInfo(&sql);
	for (int i = 0; i < wanted->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(wanted, i);

		appendStringInfo(
			&sql, "%sc%d::%s", i == 0 ? "SELECT " : ", ", i,
			format_type_extended(column->atttypid, column->atttypmod,
								 FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY));
		if (OidIsValid(column->attcollation))
			appendStringInfo(&sql, " COLLATE %s", qualified_collation(column->attcollation));
		appendStringInfo(&sql, " AS %s", quote_identifier(NameStr(column->attname)));
	}
	appendStringInfo(&sql, "\nFROM (%s) AS kql(", inner);
	for (int i = 0; i < wanted->natts; i++)
		appendStringInfo(&sql, "%sc%d", i == 0 ? "" : ", ", i);
	appendStringInfoChar(&sql, ')');
	return sql.data;
}

/* A position in the generated SQL must not be taken for one in the user's statement. */
static void
point_into_sql(void *sql)
{
	int position = geterrposition();

	if (position <= 0)
		return;
	errposition(0);
	internalerrposition(position);
	internalerrquery(sql);
}

Query *
analyze_translation(const char *sql)
{
	ErrorContextCallback context = {error_context_stack, point_into_sql, (void *) sql};
	ParseState *state = make_parsestate(NULL);
	int settings_level = NewGUCNestLevel();

	/* Tables and functions are qualified, but another schema could supply an operator or a type. */
	setting_override("search_path", "pg_catalog, pg_temp");
	error_context_stack = &context;
	state->p_sourcetext = sql;

	Query *query =
		transformStmt(state, linitial_node(RawStmt, raw_parser(sql, RAW_PARSE_DEFAULT))->stmt);

	AtEOXact_GUC(false, settings_level);
	free_parsestate(state);
	error_context_stack = context.previous;
	return query;
}
