
-- What the SQL for KQL's tabular operators calls.

CALL kql.declare('mv_expand(value jsonb, as_pairs boolean, most bigint)', 'SETOF jsonb', 'kql_mv_expand', 'ROWS 10');
CALL kql.declare('mv_length(value jsonb)', 'bigint', 'kql_mv_length', '');
CALL kql.declare('list_items(list jsonb)', 'jsonb[]', 'kql_list_items', '');
CALL kql.declare('list_texts(list jsonb)', 'text[]', 'kql_list_texts', '');
CALL kql.declare('bag_slots(bag jsonb)', 'SETOF text', 'kql_bag_slots', 'STRICT ROWS 10');
CALL kql.declare('series_of(positions bigint[], "values" jsonb[], length bigint, filler jsonb)', 'jsonb',
                 'kql_series_of', '');
CALL kql.declare('parse_kv(source text, key text, pair_delimiter text, kv_delimiter text, quotes text,
                           escape text, greedy boolean)', 'text', 'kql_parse_kv', 'STRICT COST 10');
CALL kql.declare('value_in_pairs(pairs jsonb, key text)', 'text', 'kql_value_in_pairs', 'STRICT');
CALL kql.declare('text_shape(text)', 'text', 'kql_text_shape', 'COST 10');
CALL kql.declare('shape_example(text)', 'text', 'kql_shape_example', 'STRICT');
-- What a scan gives for these two depends on the shapes that it has stored.
ALTER FUNCTION kql.text_shape(text) STABLE;
ALTER FUNCTION kql.shape_example(text) STABLE;
CALL kql.declare('merge_shapes(text[])', 'text[]', 'kql_merge_shapes', 'STRICT');

CALL kql.declare_inline('session_step(start kql.datetime, "time" kql.datetime, longest kql.timespan)',
                        'kql.datetime', 'CASE WHEN $1 IS NULL OR $2 - $1 > $3 THEN $2 ELSE $1 END', '');
CREATE AGGREGATE kql.session_start(kql.datetime, kql.timespan) (
    SFUNC = kql.session_step, STYPE = kql.datetime, PARALLEL = SAFE
);
