#include "query/functions.h"

#include "executor/executor.h"
#include "executor/tstoreReceiver.h"
#include "funcapi.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"

#include "pg/compat.h"
#include "query/translate.h"

PG_FUNCTION_INFO_V1(kql_query_in);
PG_FUNCTION_INFO_V1(kql_query);
PG_FUNCTION_INFO_V1(kql_rows);
PG_FUNCTION_INFO_V1(kql_sql);

static bool has_read_literal = false;

bool
query_literal_was_read(void)
{
	return has_read_literal;
}

/* Being called during analysis, it loads the library in time for the hook of that statement. */
Datum
kql_query_in(PG_FUNCTION_ARGS)
{
	has_read_literal = true;
	PG_RETURN_TEXT_P(cstring_to_text(PG_GETARG_CSTRING(0)));
}

void
report_unserved_kql_call(void)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("kql() works only as the whole query SELECT * FROM kql('...'), with a literal"),
			errhint("Move other clauses into the KQL, or use kql_rows(query) AS t(name type, ...), "
					"which works anywhere."));
}

/* Every call that can be served has been replaced before it runs. */
Datum
kql_query(PG_FUNCTION_ARGS)
{
	report_unserved_kql_call();
	PG_RETURN_NULL();
}

static KqlRequest
request_in_arguments(FunctionCallInfo fcinfo)
{
	return (KqlRequest){text_to_cstring(PG_GETARG_TEXT_PP(0)),
						PG_NARGS() > 1 ? PG_GETARG_JSONB_P(1) : NULL};
}

/* Runs only where the call was not expanded, as for a query that is not a literal. */
Datum
kql_rows(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);

	char *sql = translate_kql_as(request_in_arguments(fcinfo), result->setDesc);
	DestReceiver *receiver = CreateDestReceiver(DestTuplestore);
	Query *query = linitial(pg_rewrite_query(analyze_translation(sql)));
	QueryDesc *run = CreateQueryDesc(pg_plan_query(query, sql, CURSOR_OPT_PARALLEL_OK, NULL), sql,
									 GetActiveSnapshot(), InvalidSnapshot, receiver, NULL, NULL, 0);

	SetTuplestoreDestReceiverParams(receiver, result->setResult,
									result->econtext->ecxt_per_query_memory, false, NULL, NULL);
	ExecutorStart(run, 0);
	executor_run_to_end(run);
	ExecutorFinish(run);
	ExecutorEnd(run);
	FreeQueryDesc(run);
	return (Datum) 0;
}

Datum
kql_sql(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(translate_kql(request_in_arguments(fcinfo))));
}
