
-- Management commands. A schema of '' means the search path.

CREATE FUNCTION logs_am.show_tables(
    OUT "TableName" text, OUT "DatabaseName" text, OUT "Folder" text, OUT "DocString" text
) RETURNS SETOF record LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT c.relname::text, pg_catalog.current_database()::text, '',
           coalesce(pg_catalog.obj_description(c.oid, 'pg_class'), '')
    FROM pg_catalog.pg_class AS c
    JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND n.nspname NOT IN ('pg_catalog', 'information_schema')
      AND c.relname NOT LIKE '%$states%' -- of a materialized view
      AND pg_catalog.pg_table_is_visible(c.oid)
      AND pg_catalog.has_any_column_privilege(c.oid, 'SELECT')
    ORDER BY c.relname;
END;
COMMENT ON FUNCTION logs_am.show_tables IS '.show tables';

CREATE FUNCTION logs_am.show_columns(
    schema text, name text, OUT "ColumnName" text, OUT "ColumnType" text, OUT "SqlType" text
) RETURNS SETOF record LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_show_columns';
COMMENT ON FUNCTION logs_am.show_columns IS '.show table T schema';

CREATE FUNCTION logs_am.show_table(
    schema text, name text,
    OUT "TableName" text, OUT "Schema" text, OUT "DatabaseName" text, OUT "Folder" text,
    OUT "DocString" text
) RETURNS SETOF record LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_show_table';
COMMENT ON FUNCTION logs_am.show_table IS '.show table T cslschema';

CREATE FUNCTION logs_am.create_table(
    schema text, name text, columns text[], types regtype[], docstring text,
    OUT "TableName" text, OUT "Schema" text, OUT "DatabaseName" text, OUT "Folder" text,
    OUT "DocString" text
) RETURNS SETOF record LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_create_table';
COMMENT ON FUNCTION logs_am.create_table IS '.create table';

CREATE FUNCTION logs_am.drop_table(
    schema text, name text, if_exists boolean,
    OUT "TableName" text, OUT "DatabaseName" text, OUT "Folder" text, OUT "DocString" text
) RETURNS SETOF record LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_drop_table';
COMMENT ON FUNCTION logs_am.drop_table IS '.drop table';

CREATE FUNCTION logs_am.mask_secrets(kql text) RETURNS text
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'logs_am_mask_secrets';
COMMENT ON FUNCTION logs_am.mask_secrets IS 'the text with stars inside its h''...'' literals';
