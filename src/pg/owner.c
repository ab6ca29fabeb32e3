#include "pg/owner.h"

#include "access/htup_details.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "pg/settings.h"

Oid
relation_owner(Oid relation)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relation));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", relation);

	Oid owner = ((Form_pg_class) GETSTRUCT(tuple))->relowner;

	ReleaseSysCache(tuple);
	return owner;
}

void
check_owns_relation(Oid relation)
{
	if (!user_owns_relation(relation))
		aclcheck_error(ACLCHECK_NOT_OWNER, get_relkind_objtype(get_rel_relkind(relation)),
					   get_rel_name(relation));
}

OwnerScope
owner_scope_enter(Oid owner)
{
	OwnerScope scope;

	GetUserIdAndSecContext(&scope.caller, &scope.security_context);
	SetUserIdAndSecContext(owner, scope.security_context | SECURITY_LOCAL_USERID_CHANGE |
									  SECURITY_RESTRICTED_OPERATION);
	scope.settings_level = NewGUCNestLevel();
	setting_override("search_path", "pg_catalog, pg_temp");
	return scope;
}

void
owner_scope_leave(OwnerScope scope)
{
	AtEOXact_GUC(false, scope.settings_level);
	SetUserIdAndSecContext(scope.caller, scope.security_context);
}

void
owner_scope_fix_formats(void)
{
	setting_override("TimeZone", "UTC");
	setting_override("DateStyle", "ISO, MDY");
	setting_override("IntervalStyle", "postgres");
	setting_override("extra_float_digits", "1");
	setting_override("bytea_output", "hex");
}
