/*
 * owner.h - runs code as an object's owner, whoever called.
 *
 * As in VACUUM and REFRESH MATERIALIZED VIEW, that code cannot change the session's role, make
 * temporary tables or defer triggers, and only pg_catalog is on its search path.
 */
#pragma once

#include "postgres.h"

typedef struct OwnerScope
{
	Oid caller;
	int security_context;
	int settings_level;
} OwnerScope;

Oid relation_owner(Oid relation);

/* Raises the server's usual error unless the current role does. */
void check_owns_relation(Oid relation);

OwnerScope owner_scope_enter(Oid owner);

/* Also undoes each setting_override() since. After an error, the abort does all this. */
void owner_scope_leave(OwnerScope scope);

/* For work that stores values, whose text must not depend on who writes, and must read back. */
void owner_scope_fix_formats(void);
