
-- Materialized views

-- A view reads this part of its table of states, and these rows of its source.
CREATE FUNCTION logs_am.view_part(states regclass, source regclass) RETURNS bigint
    LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'logs_am_view_part';
CREATE FUNCTION logs_am.view_new_rows(states regclass, source regclass) RETURNS bigint[]
    LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'logs_am_view_new_rows';
CREATE FUNCTION logs_am.view_states_suffice(states regclass, source regclass, max_age interval)
RETURNS boolean
    LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'logs_am_view_states_suffice';
CREATE FUNCTION logs_am.view_advanced_at(states regclass, source regclass) RETURNS timestamptz
    LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'logs_am_view_advanced_at';

CREATE FUNCTION logs_am.may_lag(max_age interval) RETURNS boolean
    LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'logs_am_may_lag';
COMMENT ON FUNCTION logs_am.may_lag IS 'in WHERE, lets a materialized view leave out the newest rows';

CREATE FUNCTION logs_am.view_trigger() RETURNS trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_view_trigger';
CREATE FUNCTION logs_am.view_is_bypassed(source regclass) RETURNS boolean
    LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_view_is_bypassed';

CREATE FUNCTION logs_am.view_follow_ddl() RETURNS event_trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_view_follow_ddl';
CREATE EVENT TRIGGER logs_am_follow_views ON ddl_command_end
    WHEN TAG IN ('CREATE TRIGGER', 'ALTER TABLE', 'ALTER VIEW')
    EXECUTE FUNCTION logs_am.view_follow_ddl();
ALTER EVENT TRIGGER logs_am_follow_views ENABLE ALWAYS;

CREATE TYPE logs_am.materialized_view AS (
    "Name" text, "SourceTable" text, "Query" text, "MaterializedTo" timestamptz,
    "IsHealthy" boolean, "Folder" text, "DocString" text
);

-- Those that the caller may read: one, or all for NULL.
CREATE FUNCTION logs_am.describe_materialized_views(wanted oid)
RETURNS SETOF logs_am.materialized_view LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT v.relname::text, source.relname::text,
           logs_am.mask_secrets(coalesce(pg_catalog.obj_description(states.oid, 'pg_class'), '')),
           advanced_at, advanced_at IS NOT NULL, '',
           coalesce(pg_catalog.obj_description(v.oid, 'pg_class'), '')
    FROM pg_catalog.pg_trigger AS t
    JOIN pg_catalog.pg_class AS source ON source.oid = t.tgrelid
    JOIN pg_catalog.pg_depend AS to_view ON to_view.objid = t.oid AND to_view.deptype = 'n'
    JOIN pg_catalog.pg_class AS v ON v.oid = to_view.refobjid AND v.relkind = 'v'
    JOIN pg_catalog.pg_depend AS to_states ON to_states.objid = t.oid AND to_states.deptype = 'n'
    JOIN pg_catalog.pg_class AS states ON states.oid = to_states.refobjid AND states.relkind = 'r'
    CROSS JOIN LATERAL logs_am.view_advanced_at(states.oid, source.oid) AS advanced_at
    WHERE t.tgfoid = 'logs_am.view_trigger'::pg_catalog.regproc
      AND t.tgtype = 8 -- AFTER DELETE FOR EACH STATEMENT
      AND (to_view.classid, to_states.classid) = (t.tableoid, t.tableoid)
      AND (to_view.refclassid, to_states.refclassid) = (v.tableoid, v.tableoid)
      AND v.oid = coalesce(wanted, v.oid) AND pg_catalog.has_any_column_privilege(v.oid, 'SELECT')
    ORDER BY v.relname;
END;

CREATE FUNCTION logs_am.show_materialized_views()
RETURNS SETOF logs_am.materialized_view LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM logs_am.describe_materialized_views(NULL);
END;
COMMENT ON FUNCTION logs_am.show_materialized_views IS '.show materialized-views';

CREATE FUNCTION logs_am.show_materialized_view(schema text, name text)
RETURNS SETOF logs_am.materialized_view
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_show_materialized_view';
COMMENT ON FUNCTION logs_am.show_materialized_view IS '.show materialized-view';

CREATE FUNCTION logs_am.create_materialized_view(
    if_not_exists boolean, docstring text, schema text, name text,
    source_schema text, source_name text, query text
) RETURNS SETOF logs_am.materialized_view
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_create_materialized_view';
COMMENT ON FUNCTION logs_am.create_materialized_view IS '.create materialized-view';

CREATE FUNCTION logs_am.drop_materialized_view(schema text, name text, if_exists boolean)
RETURNS SETOF logs_am.materialized_view
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_drop_materialized_view';
COMMENT ON FUNCTION logs_am.drop_materialized_view IS '.drop materialized-view';
