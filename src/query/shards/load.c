/*
 * load.c - lets "kql load" ask which table its name means, before it decides where to send files.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"

#include "am/load/target.h"

PG_FUNCTION_INFO_V1(logs_am_load_target);

Datum
logs_am_load_target(PG_FUNCTION_ARGS)
{
	Oid table = target_find(text_to_cstring(PG_GETARG_TEXT_PP(0)));

	fcinfo->isnull = !OidIsValid(table);
	PG_RETURN_OID(table);
}
