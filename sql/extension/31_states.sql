
-- States that can be stored. X_state aggregates values to a bytea, X_merge aggregates such states
-- to one, and X_of gives the result. NULL is the state of no values.

DO $$
DECLARE
    name text;
    input record;
    -- Takes the aggregate, its transition function, the family of its state, and its size.
    to_state CONSTANT text :=
        'CREATE AGGREGATE kql.%s (STYPE = internal, SFUNC = kql.%s, FINALFUNC = kql.%3$s_export,
             COMBINEFUNC = kql.%3$s_combine, SERIALFUNC = kql.%3$s_serialize,
             DESERIALFUNC = kql.%3$s_deserialize, PARALLEL = SAFE, SSPACE = %4$s)';
BEGIN
    CALL kql.declare('dcount_export(internal)', 'bytea', 'kql_dcount_serialize', 'STRICT');
    CALL kql.declare('moments_export(internal)', 'bytea', 'kql_moments_serialize', 'STRICT');
    CALL kql.declare('percentile_export(internal)', 'bytea', 'kql_percentile_export', 'STRICT');
    FOR input IN VALUES ('dcount', 1024), ('moments', 48), ('percentile', 2048) LOOP
        CALL kql.declare_all('internal', '', input.column1 || '_import(internal, bytea)');
        EXECUTE format(to_state, input.column1 || '_merge(bytea)', input.column1 || '_import',
                       input.column1, input.column2);
    END LOOP;

    EXECUTE format(to_state, 'dcount_state(anyelement)', 'dcount_add', 'dcount', 1024);
    EXECUTE format(to_state, 'moments_state(float8, float8)', 'moments_add', 'moments', 48);

    -- The percents only let these share the transition functions of the percentiles.
    FOREACH name IN ARRAY ARRAY['integer', 'bigint', 'float8', 'kql.timespan', 'kql.datetime', 'timestamptz']
    LOOP
        EXECUTE format(to_state, format('percentile_state(%s, float8)', name), 'percentile_add',
                       'percentile', 2048);
        EXECUTE format(to_state, format('percentile_state(%s, bigint, float8[])', name),
                       'percentile_add', 'percentile', 2048);
        CALL kql.declare_all(name || '[]', '', format('percentiles_of(bytea, float8[], %s)', name));
    END LOOP;
END $$;

CALL kql.declare_all('bigint', '', 'dcount_of(bytea)');
CALL kql.declare_all('float8', '', 'variance_of(bytea)', 'variancep_of(bytea)', 'stdev_of(bytea)',
                     'stdevp_of(bytea)');
