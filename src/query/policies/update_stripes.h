/*
 * update_stripes.h - stores the results of a large batch as a load does: whole stripes at a time,
 * which parallel workers compute if the query treats each row by itself.
 */
#pragma once

#include "query/policies/update.h"

/* Returns false, having done nothing, if the target's rows must go through INSERT. */
bool update_by_stripes(const UpdatePolicy *policy, const PolicySql *sql, List *ranges);
