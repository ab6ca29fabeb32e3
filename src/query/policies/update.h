/*
 * update.h - an update policy, as a trigger on its source stores it.
 *
 *   CREATE TRIGGER logs_am_update_... AFTER INSERT ON source
 *       WHEN (ARRAY['target'::regclass, 'table'::regclass, ...] IS NOT NULL)
 *       EXECUTE FUNCTION logs_am.update_policy(query, enabled, transactional, search_path,
 *                                              schema, name, ...)
 *
 * Each schema and name is how the query spells one of the tables, which it thus follows by OID.
 */
#pragma once

#include "postgres.h"

#include "nodes/pg_list.h"

typedef struct TableBinding
{
	const char *schema; /* "" if the query gives none */
	const char *name;
	Oid table;
} TableBinding;

typedef struct UpdatePolicy
{
	Oid trigger;
	char firing; /* tgenabled */
	Oid source;
	Oid target;
	const char *query;
	bool is_enabled;
	bool is_transactional;
	const char *search_path;
	List *bindings;
} UpdatePolicy;

Oid update_policy_function(void);

/* Those that read the table, or with InvalidOid all. A malformed one has no target. */
List *update_policies_on(Oid source);

void update_policy_write(const UpdatePolicy *policy);

/* Whether a row that goes into the one can be a row of the other. */
bool tables_overlap(Oid a, Oid b);

/* Raises an error if the policy's rows would come back to its source. */
void check_no_cycle(const UpdatePolicy *policy);

/* In update_query.c */

/* $1 has the numbers of the new rows. */
typedef struct PolicySql
{
	char *insert;
	char *select; /* of the same rows, with a value for each attribute of the target */
} PolicySql;

/*
 * For new rows of `leaf`. With `binds`, it adds the tables
 * that it finds to the bindings, and lets no column go unused. The caller is in the owner's scope.
 */
PolicySql update_policy_sql(UpdatePolicy *policy, Oid leaf, bool binds);

/* Runs `work` as the target's owner. Errors name the policy. */
void update_policy_as_owner(const UpdatePolicy *policy, void (*work)(void *argument),
							void *argument);

void check_update_policy(UpdatePolicy *policy, bool binds);

/* A change that would make inserts fail is refused: list the policies, change, and check them. */
List *working_update_policies(void);
void check_update_policies(List *policies);
