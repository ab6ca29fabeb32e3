
-- Sharded tables: see docs/scale-out.md and src/query/shards.

CREATE FUNCTION logs_am.spread_support(internal) RETURNS internal
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'logs_am_spread_support';
CREATE FUNCTION logs_am.spread(anyelement) RETURNS integer
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE SUPPORT logs_am.spread_support
    AS 'MODULE_PATHNAME', 'logs_am_spread';
COMMENT ON FUNCTION logs_am.spread IS 'the partition key of a sharded table';

-- A shard is asked in SQL, which cannot ask for a state. So each aggregate with a final step needs
-- a twin that leaves the step out.
DO $$
DECLARE
    whole record;
BEGIN
    FOR whole IN
        SELECT DISTINCT ON (a.aggtransfn::oid) a.*, pg_get_function_identity_arguments(p.oid) AS inputs,
               'partial_' || CASE WHEN n.nspname = 'kql' THEN 'kql_' ELSE '' END || p.proname AS name
        FROM pg_aggregate AS a
        JOIN pg_proc AS p ON p.oid = a.aggfnoid
        JOIN pg_namespace AS n ON n.oid = p.pronamespace
        WHERE a.aggfinalfn <> 0 AND a.aggcombinefn <> 0
          AND (n.nspname = 'kql' OR (p.oid < 10000 AND p.proname IN ('avg', 'stddev')
                                     AND p.prorettype <> 'interval'::regtype))
          AND NOT EXISTS (SELECT FROM pg_aggregate AS twin JOIN pg_proc AS t ON t.oid = twin.aggfnoid
                          WHERE t.pronamespace = 'kql'::regnamespace
                            AND (twin.aggtransfn, twin.aggcombinefn, twin.aggfinalfn)
                                = (a.aggtransfn, a.aggcombinefn, a.aggserialfn))
        ORDER BY a.aggtransfn::oid, p.proname
    LOOP
        EXECUTE format(
            'CREATE AGGREGATE logs_am.%I(%s) (STYPE = %s, SSPACE = %s, SFUNC = %s, COMBINEFUNC = %s,
                 PARALLEL = SAFE, %s)',
            whole.name, whole.inputs, whole.aggtranstype::regtype, whole.aggtransspace,
            whole.aggtransfn, whole.aggcombinefn,
            CASE WHEN whole.aggserialfn = 0 THEN format('INITCOND = %L', whole.agginitval)
                 ELSE format('FINALFUNC = %1$s, SERIALFUNC = %1$s, DESERIALFUNC = %2$s',
                             whole.aggserialfn, whole.aggdeserialfn) END);
    END LOOP;
END $$;

-- The colon keeps a zone such as CET from being read as the abbreviation, which has no summer time.
CREATE FUNCTION logs_am.session_zone() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN pg_catalog.current_setting('TimeZone') ~ '^(?!UTC)[A-Za-z]+$' THEN ':' ELSE '' END
       || pg_catalog.current_setting('TimeZone');

-- A table's columns as CREATE TABLE takes them.
CREATE FUNCTION logs_am.column_list("table" regclass) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT string_agg(format('%I %s', a.attname, format_type(a.atttypid, a.atttypmod))
                      || CASE WHEN a.attcollation = t.typcollation THEN ''
                              ELSE ' COLLATE ' || a.attcollation::regcollation END,
                      ', ' ORDER BY a.attnum)
    FROM pg_attribute AS a JOIN pg_type AS t ON t.oid = a.atttypid
    WHERE a.attrelid = "table" AND a.attnum > 0 AND NOT a.attisdropped;
END;

CREATE FUNCTION logs_am.is_sharded("table" regclass) RETURNS boolean
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN coalesce(starts_with(pg_get_partkeydef("table"), 'HASH (logs_am.spread('), false);

CREATE FUNCTION logs_am.shards(
    "table" regclass, OUT server name, OUT partition regclass, OUT remote_table text
) RETURNS SETOF record LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT s.srvname, f.ftrelid::regclass,
           format('%I.%I', coalesce(o.options ->> 'schema_name', n.nspname),
                  coalesce(o.options ->> 'table_name', c.relname))
    FROM pg_inherits AS i
    JOIN pg_foreign_table AS f ON f.ftrelid = i.inhrelid
    JOIN pg_class AS c ON c.oid = f.ftrelid
    JOIN pg_namespace AS n ON n.oid = c.relnamespace
    JOIN pg_foreign_server AS s ON s.oid = f.ftserver
    CROSS JOIN LATERAL (SELECT jsonb_object_agg(option_name, option_value)
                        FROM pg_options_to_table(f.ftoptions)) AS o (options)
    WHERE i.inhparent = "table" AND logs_am.is_sharded("table")
    ORDER BY f.ftrelid;
END;
COMMENT ON FUNCTION logs_am.shards IS 'the shards of a sharded table';

-- What a coordinator and its shards must agree on: the form of states, and the order of text.
CREATE FUNCTION logs_am.server_traits() RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('logs_am %s on PostgreSQL %s with %s and locale %s', e.extversion,
                  current_setting('server_version_num')::integer / 10000, getdatabaseencoding(),
                  coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale', d.datcollate))
    FROM pg_extension AS e, pg_database AS d
    WHERE e.extname = 'logs_am' AND d.datname = current_database()
$$;

-- A shard's answer to logs_am.prepare_shard().
CREATE VIEW logs_am.shard_tables AS
SELECT pg_catalog.format('%I.%I', n.nspname, c.relname) COLLATE "default" AS name,
       logs_am.column_list(c.oid) AS columns, logs_am.server_traits() AS traits
FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p');
GRANT SELECT ON logs_am.shard_tables TO PUBLIC;

-- Gives a server the options that it lacks, checks it, and returns the columns of its table.
CREATE FUNCTION logs_am.prepare_shard(server name, remote_table text) RETURNS text
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    remote pg_foreign_server;
    wanted record;
    theirs record;
BEGIN
    SELECT s.* INTO remote FROM pg_foreign_server AS s JOIN pg_foreign_data_wrapper AS w ON w.oid = s.srvfdw
    WHERE s.srvname = server AND w.fdwname = 'postgres_fdw';
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('there is no postgres_fdw server "%s"', server),
            HINT = 'Make one for each shard with CREATE SERVER and CREATE USER MAPPING.';
    END IF;

    -- Otherwise a cursor is planned for its first rows, and a host that is gone is waited for.
    FOR wanted IN SELECT * FROM (VALUES
        ('extensions', 'logs_am'), ('options', '-c cursor_tuple_fraction=1'), ('parallel_commit', 'true'),
        ('connect_timeout', '10'), ('keepalives_idle', '10'), ('keepalives_interval', '5'),
        ('keepalives_count', '4'), ('tcp_user_timeout', '30000')
    ) AS defaults (name, value)
    WHERE name NOT IN (SELECT option_name FROM pg_options_to_table(remote.srvoptions))
      AND pg_has_role(remote.srvowner, 'USAGE')
    LOOP
        EXECUTE format('ALTER SERVER %I OPTIONS (ADD %I %L)', server, wanted.name, wanted.value);
    END LOOP;

    BEGIN
        EXECUTE format($sql$CREATE FOREIGN TABLE pg_temp.shard_tables (name text, columns text, traits text)
                            SERVER %I OPTIONS (schema_name 'logs_am')$sql$, server);
        EXECUTE 'SELECT * FROM pg_temp.shard_tables WHERE name = $1' INTO theirs USING remote_table;
        DROP FOREIGN TABLE pg_temp.shard_tables;
    EXCEPTION WHEN undefined_table THEN
        RAISE undefined_object USING MESSAGE = format('shard "%s" does not have the extension logs_am', server);
    END;
    IF theirs.name IS NULL THEN
        RAISE undefined_table USING MESSAGE = format('shard "%s" has no table %s', server, remote_table),
            HINT = 'Make the table on each shard first, with the same columns.';
    ELSIF theirs.traits <> logs_am.server_traits() THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'shard "%s" has %s, but this database has %s', server, theirs.traits, logs_am.server_traits());
    END IF;
    RETURN theirs.columns;
END $$;

CREATE FUNCTION logs_am.add_shard("table" regclass, server name) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parent record;
    theirs text;
    shards regclass[];
    shard text;
BEGIN
    IF NOT logs_am.is_sharded("table") THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a sharded table', "table");
    END IF;
    EXECUTE format('LOCK TABLE ONLY %s', "table");
    IF server IN (SELECT s.server FROM logs_am.shards("table") AS s) THEN
        RAISE duplicate_object USING MESSAGE = format('"%s" is a shard of %s already', server, "table");
    END IF;

    SELECT n.nspname, c.relname INTO parent
    FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace WHERE c.oid = "table";
    theirs := logs_am.prepare_shard(server, format('%I.%I', parent.nspname, parent.relname));
    IF theirs <> logs_am.column_list("table") THEN
        RAISE datatype_mismatch USING MESSAGE = format('%s has other columns on shard "%s"', "table", server),
            DETAIL = format('Here it has (%s), and there (%s).', logs_am.column_list("table"), theirs);
    END IF;

    shard := parent.relname || '_' || server;
    shard := format('%I.%I', parent.nspname,
                    CASE WHEN shard::name::text = shard THEN shard ELSE 'shard_' || md5(shard) END);
    EXECUTE format($sql$CREATE FOREIGN TABLE %s (%s) SERVER %I OPTIONS (schema_name %L, table_name %L,
                            async_capable 'true', fetch_size '10000', batch_size '1000')$sql$,
                   shard, theirs, server, parent.nspname, parent.relname);

    -- No row moves: the remainders only say where the next INSERT goes.
    shards := ARRAY(SELECT partition FROM logs_am.shards("table"));
    FOR i IN 1 .. cardinality(shards) LOOP
        EXECUTE format('ALTER TABLE %s DETACH PARTITION %s', "table", shards[i]);
    END LOOP;
    shards := shards || shard::regclass;
    FOR i IN 1 .. cardinality(shards) LOOP
        EXECUTE format('ALTER TABLE %s ATTACH PARTITION %s FOR VALUES WITH (MODULUS %s, REMAINDER %s)',
                       "table", shards[i], cardinality(shards), i - 1);
    END LOOP;
END $$;
COMMENT ON FUNCTION logs_am.add_shard IS 'adds the table of the same name on a server to a sharded table';

-- PostgreSQL skips a policy's WITH CHECK for a row that goes to a foreign partition.
CREATE FUNCTION logs_am.refuse_unchecked_write() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF row_security_active(TG_RELID) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('row security cannot check rows that are written to the sharded table "%s"',
                             TG_TABLE_NAME),
            HINT = 'Write as a role to which its policies do not apply.';
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION logs_am.create_sharded("table" name, servers name[], schema name DEFAULT current_schema)
RETURNS regclass LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    qualified text := format('%I.%I', schema, "table");
    columns text;
    spread_column name;
    server name;
BEGIN
    IF coalesce(cardinality(servers), 0) = 0 OR array_position(servers, NULL) IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a sharded table needs a list of servers';
    END IF;
    columns := logs_am.prepare_shard(servers[array_lower(servers, 1)], qualified);

    -- Times differ from row to row, so they spread best.
    EXECUTE format('CREATE TYPE %s AS (%s)', qualified, columns);
    SELECT a.attname INTO spread_column FROM pg_attribute AS a JOIN pg_type AS t ON t.oid = a.atttypid
    WHERE a.attrelid = qualified::regclass AND a.attnum > 0 ORDER BY t.typcategory <> 'D', a.attnum;
    EXECUTE format('DROP TYPE %s', qualified);

    EXECUTE format('CREATE TABLE %s (%s) PARTITION BY HASH (logs_am.spread(%I))',
                   qualified, columns, spread_column);
    EXECUTE format('CREATE TRIGGER refuse_unchecked_write BEFORE INSERT OR UPDATE ON %s
                    EXECUTE FUNCTION logs_am.refuse_unchecked_write()', qualified);

    -- DROP TABLE tells us nothing, so the next table clears up.
    DELETE FROM logs_am.own_dealt_files WHERE table_oid NOT IN (SELECT partrelid FROM pg_partitioned_table);
    FOREACH server IN ARRAY servers LOOP
        PERFORM logs_am.add_shard(qualified::regclass, server);
    END LOOP;
    RETURN qualified::regclass;
END $$;
COMMENT ON FUNCTION logs_am.create_sharded IS 'makes one table of the tables of that name on several servers';
