
-- The results cache

CREATE FUNCTION logs_am.may_be_cached(max_age interval, refresh boolean) RETURNS boolean
    LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'logs_am_may_be_cached';
COMMENT ON FUNCTION logs_am.may_be_cached
    IS 'true; as the whole WHERE over a subquery, it lets the results cache serve that';

CREATE FUNCTION logs_am.cached_rows(
    query pg_node_tree, functions oidvector, max_age interval, refresh boolean
) RETURNS SETOF record LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_cached_rows';
COMMENT ON FUNCTION logs_am.cached_rows IS 'for the planner alone';

CREATE FUNCTION logs_am.show_results_cache(
    OUT "Hits" bigint, OUT "Misses" bigint, OUT "CacheCapacityInBytes" bigint,
    OUT "UsedBytes" bigint, OUT "Count" bigint
) RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_show_results_cache';
COMMENT ON FUNCTION logs_am.show_results_cache IS '.show database cache query_results';

CREATE FUNCTION logs_am.clear_results_cache(OUT "Count" bigint)
    LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_clear_results_cache';
COMMENT ON FUNCTION logs_am.clear_results_cache IS '.clear database cache query_results';

CREATE VIEW logs_am.results_cache (hits, misses, capacity_bytes, used_bytes, results) AS
    SELECT * FROM logs_am.show_results_cache();

-- The query log

CREATE FUNCTION logs_am.query_log(
    running boolean,
    OUT pid integer, OUT role oid, OUT application text, OUT text text, OUT state text,
    OUT started timestamptz, OUT updated timestamptz, OUT duration interval, OUT cpu interval,
    OUT failure text, OUT rows bigint, OUT stripes_read bigint, OUT stripes_skipped bigint,
    OUT from_cache boolean
) RETURNS SETOF record LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_query_log';

CREATE VIEW logs_am.queries AS
    SELECT text, pg_catalog.pg_get_userbyid(role)::pg_catalog.text AS role, started, duration, cpu,
           state, failure, rows, stripes_read, stripes_skipped, from_cache, application, pid,
           updated
    FROM logs_am.query_log(false);

CREATE VIEW logs_am.running_queries AS
    SELECT text, pg_catalog.pg_get_userbyid(role)::pg_catalog.text AS role, started, duration, cpu,
           state, failure, rows, stripes_read, stripes_skipped, from_cache, application, pid,
           updated
    FROM logs_am.query_log(true);

CREATE TYPE logs_am.shown_query AS (
    "Text" text, "User" text, "StartedOn" timestamptz, "Duration" kql.timespan,
    "TotalCpu" kql.timespan, "State" text, "FailureReason" text, "RowCount" bigint,
    "StripesRead" bigint, "StripesSkipped" bigint, "FromCache" boolean, "Application" text,
    "ProcessId" integer, "LastUpdatedOn" timestamptz, "Database" text
);

CREATE FUNCTION logs_am.show_queries() RETURNS SETOF logs_am.shown_query LANGUAGE sql
BEGIN ATOMIC
    SELECT *, pg_catalog.current_database() FROM logs_am.queries;
END;
COMMENT ON FUNCTION logs_am.show_queries IS '.show queries';

CREATE FUNCTION logs_am.show_running_queries() RETURNS SETOF logs_am.shown_query LANGUAGE sql
BEGIN ATOMIC
    SELECT *, pg_catalog.current_database() FROM logs_am.running_queries;
END;
COMMENT ON FUNCTION logs_am.show_running_queries IS '.show running queries';

-- Table details. The arrays have an element for each attribute number.

CREATE FUNCTION logs_am.stored_sizes(
    "table" regclass, must_succeed boolean,
    OUT stripes bigint, OUT stripe_rows bigint, OUT tail_rows bigint, OUT file_bytes bigint,
    OUT index_bytes bigint, OUT raw_bytes bigint[], OUT bytes bigint[], OUT bloom_bytes bigint[]
) RETURNS SETOF record LANGUAGE c STRICT ROWS 1 AS 'MODULE_PATHNAME', 'logs_am_stored_sizes';

CREATE FUNCTION logs_am.row_span(
    "table" regclass,
    OUT rows bigint, OUT time_column text, OUT min_time timestamptz, OUT max_time timestamptz
) RETURNS SETOF record LANGUAGE c STABLE STRICT ROWS 1 AS 'MODULE_PATHNAME', 'logs_am_row_span';

CREATE FUNCTION logs_am.details(
    "table" regclass, must_succeed boolean,
    OUT rows bigint, OUT uncompressed_rows bigint, OUT time_column text, OUT min_time timestamptz,
    OUT max_time timestamptz, OUT stripes bigint, OUT raw_bytes bigint, OUT bytes bigint,
    OUT bloom_bytes bigint, OUT file_bytes bigint, OUT index_bytes bigint, OUT columns jsonb
) RETURNS SETOF record LANGUAGE sql ROWS 1
BEGIN ATOMIC
    SELECT coalesce(r.rows, s.stripe_rows + s.tail_rows), s.tail_rows, r.time_column, r.min_time,
           r.max_time, s.stripes, c.raw_bytes, c.bytes, c.bloom_bytes, s.file_bytes, s.index_bytes,
           c.columns
    FROM logs_am.stored_sizes("table", must_succeed) AS s
    LEFT JOIN logs_am.row_span("table") AS r ON true
    CROSS JOIN LATERAL (
        SELECT pg_catalog.sum(s.raw_bytes[a.attnum]) AS raw_bytes,
               pg_catalog.sum(s.bytes[a.attnum]) AS bytes,
               pg_catalog.sum(s.bloom_bytes[a.attnum]) AS bloom_bytes,
               pg_catalog.jsonb_agg(pg_catalog.jsonb_build_object(
                   'Name', a.attname, 'OriginalSize', s.raw_bytes[a.attnum],
                   'ExtentSize', s.bytes[a.attnum], 'TermIndexSize', s.bloom_bytes[a.attnum]
               ) ORDER BY a.attnum) AS columns
        FROM pg_catalog.pg_attribute AS a
        WHERE a.attrelid = "table" AND a.attnum > 0 AND NOT a.attisdropped
    ) AS c;
END;

-- Partitions count for their root.
CREATE VIEW logs_am.tables AS
    SELECT DISTINCT
           coalesce(pg_catalog.pg_partition_root(c.oid), c.oid::pg_catalog.regclass) AS "table"
    FROM pg_catalog.pg_class AS c
    JOIN pg_catalog.pg_am AS m ON m.oid = c.relam
    WHERE m.amname = 'logs_am';

CREATE VIEW logs_am.table_details AS
    SELECT t."table", d.rows, d.uncompressed_rows, d.time_column, d.min_time, d.max_time, d.stripes,
           d.raw_bytes, d.bytes, d.bloom_bytes, d.file_bytes, d.index_bytes
    FROM logs_am.tables AS t, logs_am.details(t."table", false) AS d;

CREATE VIEW logs_am.column_details AS
    SELECT t."table", a.attname AS "column", s.raw_bytes[a.attnum], s.bytes[a.attnum],
           s.bloom_bytes[a.attnum]
    FROM logs_am.tables AS t
    CROSS JOIN logs_am.stored_sizes(t."table", false) AS s
    JOIN pg_catalog.pg_attribute AS a ON a.attrelid = t."table"
    WHERE a.attnum > 0 AND NOT a.attisdropped;

CREATE TYPE logs_am.shown_details AS (
    "TableName" text, "TotalRowCount" bigint, "UncompressedRowCount" bigint, "TimeColumn" text,
    "MinTime" timestamptz, "MaxTime" timestamptz, "TotalExtents" bigint, "TotalOriginalSize" bigint,
    "TotalExtentSize" bigint, "TermIndexSize" bigint, "FileSize" bigint, "BtreeIndexSize" bigint,
    "Columns" jsonb, "DatabaseName" text, "Folder" text, "DocString" text
);

CREATE FUNCTION logs_am.show_details("table" regclass, must_succeed boolean)
    RETURNS SETOF logs_am.shown_details LANGUAGE sql ROWS 1
BEGIN ATOMIC
    SELECT c.relname, d.*, pg_catalog.current_database(), '',
           coalesce(pg_catalog.obj_description(c.oid, 'pg_class'), '')
    FROM pg_catalog.pg_class AS c, logs_am.details("table", must_succeed) AS d
    WHERE c.oid = "table";
END;

CREATE FUNCTION logs_am.table_named(schema text, name text) RETURNS regclass
    LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_table_named';

CREATE FUNCTION logs_am.show_table_details(schema text, name text)
    RETURNS SETOF logs_am.shown_details LANGUAGE sql
BEGIN ATOMIC
    SELECT * FROM logs_am.show_details(logs_am.table_named(schema, name), true);
END;
COMMENT ON FUNCTION logs_am.show_table_details IS '.show table T details';

CREATE FUNCTION logs_am.show_tables_details() RETURNS SETOF logs_am.shown_details LANGUAGE sql
BEGIN ATOMIC
    SELECT d.* FROM logs_am.tables AS t, logs_am.show_details(t."table", false) AS d
    WHERE pg_catalog.pg_table_is_visible(t."table")
    ORDER BY 1;
END;
COMMENT ON FUNCTION logs_am.show_tables_details IS '.show tables details';

CREATE FUNCTION logs_am.show_data_statistics(
    schema text, name text,
    OUT "ColumnName" text, OUT "OriginalSize" bigint, OUT "ExtentSize" bigint,
    OUT "TermIndexSize" bigint, OUT "CompressionRatio" double precision
) RETURNS SETOF record LANGUAGE sql
BEGIN ATOMIC
    SELECT a.attname, s.raw_bytes[a.attnum], s.bytes[a.attnum], s.bloom_bytes[a.attnum],
           pg_catalog.round(s.raw_bytes[a.attnum]::numeric / nullif(s.bytes[a.attnum], 0), 1)
    FROM logs_am.table_named(schema, name) AS t(id)
    CROSS JOIN logs_am.stored_sizes(t.id, true) AS s
    JOIN pg_catalog.pg_attribute AS a ON a.attrelid = t.id
    WHERE a.attnum > 0 AND NOT a.attisdropped
    ORDER BY a.attnum;
END;
COMMENT ON FUNCTION logs_am.show_data_statistics IS '.show table T data statistics';

GRANT SELECT ON logs_am.results_cache, logs_am.queries, logs_am.running_queries, logs_am.tables,
    logs_am.table_details, logs_am.column_details TO PUBLIC;
