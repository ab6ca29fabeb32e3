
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
