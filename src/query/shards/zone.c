#include "query/shards/zone.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/functions.h"

static Node *
call_of(Oid function, List *arguments)
{
	Oid type = get_func_rettype(function);

	return (Node *) makeFuncExpr(function, type, arguments, get_typcollation(type),
								 DEFAULT_COLLATION_OID, COERCE_EXPLICIT_CALL);
}

static Node *
session_zone(void)
{
	return call_of(extension_function("session_zone"), NIL);
}

static Node *
local_time(Node *moment)
{
	return call_of(F_TIMEZONE_TEXT_TIMESTAMPTZ, list_make2(session_zone(), moment));
}

/* A local time has lost its offset, which the fields timezone, timezone_hour and so on give. */
static bool
is_field_of_local_time(const Node *field)
{
	const Const *name = (const Const *) field;

	return IsA(field, Const) && !name->constisnull &&
		   pg_strncasecmp(TextDatumGetCString(name->constvalue), "tim", 3) != 0;
}

Node *
with_zone_named(const FuncExpr *call)
{
	/* That is the zone of whichever machine reads it. */
	if (strcmp(pg_get_timezone_name(session_timezone), "localtime") == 0)
		return NULL;

	switch (call->funcid)
	{
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
			return call_of(F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT,
						   lappend(list_copy(call->args), session_zone()));
		case F_DATE_TIMESTAMPTZ:
			return call_of(F_DATE_TIMESTAMP, list_make1(local_time(linitial(call->args))));
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
			if (!is_field_of_local_time(linitial(call->args)))
				return NULL;
			return call_of(call->funcid == F_EXTRACT_TEXT_TIMESTAMPTZ ? F_EXTRACT_TEXT_TIMESTAMP
																	  : F_DATE_PART_TEXT_TIMESTAMP,
						   list_make2(linitial(call->args), local_time(lsecond(call->args))));
		default:
			return NULL;
	}
}
