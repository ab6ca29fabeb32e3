
-- The server's half of "kql load". It reads files from the client as src/ingest/protocol.h says.
-- The INOUT parameters are results only; their defaults let a caller leave them out.
CREATE PROCEDURE logs_am.load(
    target text,
    format text DEFAULT NULL,
    header boolean DEFAULT NULL,
    jobs integer DEFAULT NULL,
    time_zone text DEFAULT NULL,
    time_column text DEFAULT NULL,
    time_format text DEFAULT NULL,
    rejects boolean DEFAULT NULL,
    dry_run boolean DEFAULT NULL,
    again boolean DEFAULT NULL,
    follow boolean DEFAULT NULL,
    INOUT table_name text DEFAULT NULL,
    INOUT stored_rows bigint DEFAULT NULL,
    INOUT empty_rows bigint DEFAULT NULL,
    INOUT rejected_rows bigint DEFAULT NULL,
    INOUT headers bigint DEFAULT NULL,
    INOUT known_files bigint DEFAULT NULL,
    INOUT text_bytes bigint DEFAULT NULL,
    INOUT stored_bytes bigint DEFAULT NULL,
    INOUT repaired_bytes bigint DEFAULT NULL,
    INOUT padding_bytes bigint DEFAULT NULL,
    INOUT colour_codes bigint DEFAULT NULL,
    INOUT zoneless_times bigint DEFAULT NULL,
    INOUT oldest text DEFAULT NULL,
    INOUT newest text DEFAULT NULL,
    INOUT formats text DEFAULT NULL,
    INOUT workers integer DEFAULT NULL,
    INOUT row_by_row_because text DEFAULT NULL,
    INOUT files_remembered boolean DEFAULT NULL,
    INOUT sql_example text DEFAULT NULL)
LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_load';

-- These two feed the INSERT that logs_am.load runs, and fail anywhere else.
CREATE FUNCTION logs_am.load_records() RETURNS SETOF boolean
LANGUAGE c VOLATILE AS 'MODULE_PATHNAME', 'logs_am_load_records';

CREATE FUNCTION logs_am.load_field(field integer, of_type anyelement) RETURNS anyelement
LANGUAGE c VOLATILE AS 'MODULE_PATHNAME', 'logs_am_load_field';

-- How much of which files each table has been given: see src/am/load/known_files.c.
CREATE TABLE logs_am.loaded_files (
    table_oid oid NOT NULL,
    opening_hash bigint NOT NULL,
    head_size bigint NOT NULL,
    head_hash bigint NOT NULL,
    length bigint NOT NULL,
    tail_hash bigint NOT NULL
) USING heap;
CREATE INDEX loaded_files_by_table ON logs_am.loaded_files (table_oid);
