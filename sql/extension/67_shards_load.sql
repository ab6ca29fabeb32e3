
-- The coordinator's half of "kql load" into a sharded table: see kql2sql/cli/kql/load/shards.c.

CREATE FUNCTION logs_am.load_target(name text) RETURNS regclass
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_load_target';

-- How the caller reaches a server. pg_user_mappings hides the options that the caller may not read.
CREATE FUNCTION logs_am.shard_connection(server name) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
    SELECT string_agg(format('%s=''%s''', option_name, regexp_replace(option_value, E'[\\\\'']', E'\\\\\\&', 'g')), ' ')
    FROM pg_foreign_server AS s,
         pg_options_to_table(
             ARRAY['user=' || current_user] || s.srvoptions
             || (SELECT m.umoptions FROM pg_user_mappings AS m
                 WHERE m.srvid = s.oid AND (m.usename = current_user OR m.umuser = 0)
                 ORDER BY m.umuser DESC LIMIT 1))
    WHERE s.srvname = server
      AND option_name IN ('host', 'hostaddr', 'port', 'dbname', 'service', 'user', 'password', 'sslmode',
                          'gssencmode', 'channel_binding', 'target_session_attrs', 'connect_timeout')
$$;

-- No rows where a load must not go around the table, which then checks the rows or refuses them.
CREATE FUNCTION logs_am.shards_to_load(
    "table" regclass, OUT server name, OUT connection text, OUT remote_table text, OUT columns text
) RETURNS SETOF record LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF logs_am.is_sharded("table") AND has_table_privilege("table", 'INSERT')
        AND NOT row_security_active("table")
        AND NOT EXISTS (SELECT FROM pg_attrdef WHERE adrelid = "table")
        AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = "table")
        AND NOT EXISTS (SELECT FROM pg_trigger
                        WHERE tgrelid = "table" AND tgfoid <> 'logs_am.refuse_unchecked_write'::regproc)
    THEN
        RETURN QUERY SELECT s.server, logs_am.shard_connection(s.server), s.remote_table,
                            logs_am.column_list("table")
                     FROM logs_am.shards("table") AS s;
    END IF;
END $$;

-- Runs on a shard. Values in a column that the coordinator lacks would be out of every query's sight.
CREATE FUNCTION logs_am.require_columns("table" regclass, columns text) RETURNS void
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF logs_am.column_list("table") <> columns THEN
        RAISE datatype_mismatch USING
            MESSAGE = 'the shard or the files have other columns than the sharded table',
            DETAIL = format('They have (%s), and it has (%s).', logs_am.column_list("table"), columns),
            HINT = 'Alter the table on each shard, and then on the coordinator.';
    END IF;
END $$;

-- Which shard got which file, by the start of its text. Only that shard knows how much of it it has.
CREATE TABLE logs_am.dealt_files (
    table_oid oid NOT NULL,
    opening_size integer NOT NULL,
    opening_hash bytea NOT NULL,
    server oid NOT NULL,
    has_grown boolean NOT NULL, -- so a bare header does not draw all later files to its shard
    PRIMARY KEY (table_oid, opening_size, opening_hash)
) USING heap;

CREATE VIEW logs_am.own_dealt_files AS
SELECT * FROM logs_am.dealt_files WHERE pg_catalog.has_table_privilege(table_oid, 'INSERT') IS NOT FALSE
WITH CHECK OPTION;
GRANT SELECT, INSERT, UPDATE, DELETE ON logs_am.own_dealt_files TO PUBLIC;

-- The shard that has had this file, or what it grew from. Else it notes the proposed one, and gives NULL.
CREATE FUNCTION logs_am.deal_file("table" regclass, opening bytea, proposed name) RETURNS name
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    size integer := length(opening);
    earlier name;
BEGIN
    PERFORM pg_advisory_xact_lock('logs_am.dealt_files'::regclass::integer, "table"::integer);
    WHILE size IS NOT NULL AND earlier IS NULL LOOP
        UPDATE logs_am.own_dealt_files AS f SET has_grown = has_grown OR size < length(opening)
        WHERE table_oid = "table" AND opening_size = size AND opening_hash = sha256(substr(opening, 1, size))
          AND (size = length(opening) OR NOT has_grown)
        RETURNING (SELECT s.srvname FROM pg_foreign_server AS s
                   JOIN pg_foreign_table ON ftserver = s.oid JOIN pg_inherits ON inhrelid = ftrelid
                   WHERE s.oid = f.server AND inhparent = "table" LIMIT 1) INTO earlier;
        size := (SELECT opening_size FROM logs_am.own_dealt_files
                 WHERE table_oid = "table" AND opening_size < size ORDER BY opening_size DESC LIMIT 1);
    END LOOP;
    INSERT INTO logs_am.own_dealt_files
    SELECT "table", length(opening), sha256(opening), oid, false
    FROM pg_foreign_server WHERE srvname = coalesce(earlier, proposed)
    ON CONFLICT (table_oid, opening_size, opening_hash) DO UPDATE SET server = excluded.server;
    RETURN earlier;
END $$;
