
-- Policies. Each is stored as a trigger on one of these functions: see src/query/policies.

CREATE FUNCTION logs_am.retention() RETURNS trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_retention';

CREATE FUNCTION logs_am.guard_policies() RETURNS event_trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_guard_policies';
CREATE EVENT TRIGGER logs_am_guard_policies ON ddl_command_end
    WHEN TAG IN ('CREATE TRIGGER', 'CREATE SCHEMA', 'CREATE TABLE', 'ALTER TABLE')
    EXECUTE FUNCTION logs_am.guard_policies();
ALTER EVENT TRIGGER logs_am_guard_policies ENABLE ALWAYS;

CREATE TYPE logs_am.policy AS (
    "PolicyName" text, "EntityName" text, "Policy" text, "ChildEntities" text, "EntityType" text
);

-- Retention

CREATE FUNCTION logs_am.show_retention(schema text, name text) RETURNS SETOF logs_am.policy
    LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_show_retention';
COMMENT ON FUNCTION logs_am.show_retention IS '.show table T policy retention';

CREATE FUNCTION logs_am.alter_retention(schema text, name text, policy text, merges boolean)
    RETURNS SETOF logs_am.policy
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_alter_retention';
COMMENT ON FUNCTION logs_am.alter_retention IS '.alter and .alter-merge table T policy retention';

CREATE FUNCTION logs_am.delete_retention(schema text, name text) RETURNS SETOF logs_am.policy
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_delete_retention';
COMMENT ON FUNCTION logs_am.delete_retention IS '.delete table T policy retention';

CREATE FUNCTION logs_am.drop_before("table" regclass, "time" timestamptz) RETURNS bigint
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_drop_before';
CREATE FUNCTION logs_am.drop_before("table" regclass, "time" timestamptz, "column" name)
    RETURNS bigint LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_drop_before';
COMMENT ON FUNCTION logs_am.drop_before(regclass, timestamptz)
    IS 'deletes the stripes that are wholly older, and counts their rows';

-- Stored functions

-- A function in this language is only text, which the KQL compiler inlines.
CREATE FUNCTION logs_am.call_handler() RETURNS language_handler
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_call_handler';
CREATE TRUSTED LANGUAGE kql HANDLER logs_am.call_handler;
COMMENT ON LANGUAGE kql IS 'stored functions of KQL';

CREATE TYPE logs_am.stored_function AS (
    "Name" text, "Parameters" text, "Body" text, "Folder" text, "DocString" text
);

CREATE FUNCTION logs_am.describe_function(oid) RETURNS SETOF logs_am.stored_function
    LANGUAGE c STABLE STRICT ROWS 1 AS 'MODULE_PATHNAME', 'logs_am_describe_function';

CREATE FUNCTION logs_am.show_functions() RETURNS SETOF logs_am.stored_function LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT f.*
    FROM pg_catalog.pg_proc AS p, logs_am.describe_function(p.oid) AS f
    WHERE p.prolang = (SELECT oid FROM pg_catalog.pg_language WHERE lanname = 'kql')
      AND pg_catalog.pg_function_is_visible(p.oid)
      AND pg_catalog.has_function_privilege(p.oid, 'EXECUTE')
    ORDER BY p.proname;
END;
COMMENT ON FUNCTION logs_am.show_functions IS '.show functions';

CREATE FUNCTION logs_am.show_function(name text) RETURNS SETOF logs_am.stored_function
    LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_show_function';
COMMENT ON FUNCTION logs_am.show_function IS '.show function F';

CREATE FUNCTION logs_am.store_function(
    name text, definition text, docstring text, is_checked boolean, mode text
) RETURNS SETOF logs_am.stored_function
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_store_function';
COMMENT ON FUNCTION logs_am.store_function IS '.create, .alter and .create-or-alter function';

CREATE FUNCTION logs_am.drop_function(name text, if_exists boolean)
    RETURNS SETOF logs_am.stored_function
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_drop_function';
COMMENT ON FUNCTION logs_am.drop_function IS '.drop function';

CREATE FUNCTION logs_am.follow_renames() RETURNS event_trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_follow_renames';
CREATE EVENT TRIGGER logs_am_before_rename ON ddl_command_start
    WHEN TAG IN ('ALTER TABLE', 'ALTER VIEW', 'ALTER MATERIALIZED VIEW', 'ALTER FOREIGN TABLE')
    EXECUTE FUNCTION logs_am.follow_renames();
CREATE EVENT TRIGGER logs_am_after_rename ON ddl_command_end
    WHEN TAG IN ('ALTER TABLE', 'ALTER VIEW', 'ALTER MATERIALIZED VIEW', 'ALTER FOREIGN TABLE')
    EXECUTE FUNCTION logs_am.follow_renames();
ALTER EVENT TRIGGER logs_am_before_rename ENABLE ALWAYS;
ALTER EVENT TRIGGER logs_am_after_rename ENABLE ALWAYS;

-- Update policies

CREATE FUNCTION logs_am.update_policy() RETURNS trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_update_policy';

CREATE FUNCTION logs_am.keep_policies_working() RETURNS event_trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_keep_policies_working';
CREATE EVENT TRIGGER logs_am_before_breakage ON ddl_command_start
    WHEN TAG IN ('ALTER TABLE', 'ALTER FUNCTION', 'ALTER ROUTINE', 'DROP FUNCTION', 'DROP ROUTINE')
    EXECUTE FUNCTION logs_am.keep_policies_working();
CREATE EVENT TRIGGER logs_am_after_breakage ON ddl_command_end
    WHEN TAG IN ('ALTER TABLE', 'ALTER FUNCTION', 'ALTER ROUTINE', 'DROP FUNCTION', 'DROP ROUTINE')
    EXECUTE FUNCTION logs_am.keep_policies_working();
ALTER EVENT TRIGGER logs_am_before_breakage ENABLE ALWAYS;
ALTER EVENT TRIGGER logs_am_after_breakage ENABLE ALWAYS;

CREATE FUNCTION logs_am.show_update_policy(schema text, name text) RETURNS SETOF logs_am.policy
    LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_show_update_policy';
COMMENT ON FUNCTION logs_am.show_update_policy IS '.show table T policy update';

CREATE FUNCTION logs_am.alter_update_policy(schema text, name text, policy text, merges boolean)
    RETURNS SETOF logs_am.policy
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_alter_update_policy';
COMMENT ON FUNCTION logs_am.alter_update_policy IS '.alter and .alter-merge table T policy update';

CREATE FUNCTION logs_am.delete_update_policy(schema text, name text) RETURNS SETOF logs_am.policy
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_delete_update_policy';
COMMENT ON FUNCTION logs_am.delete_update_policy IS '.delete table T policy update';
