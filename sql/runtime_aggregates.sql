-- KQL's aggregates. Only failures are printed.
\set ECHO none
\getenv source PG_ABS_SRCDIR
\set cases :source '/sql/include/cases.sql'
\i :cases

SELECT pg_temp.failures($cases$
SELECT row(kql.sum(x), kql.avg(x), kql.dcount(x), kql.percentile(x, 50), kql.take_any(x), kql.arg_min(x, 7)) FROM CAST(NULL AS bigint) x => (0,NaN,0,,,7)
SELECT row(kql.sum(x), kql.arg_max(x, x), kql.avg(kql.totimespan(x))) FROM generate_series(1, 0) x => (0,,)
SELECT kql.sum(x) FROM unnest('{9223372036854775807,1}'::bigint[]) x => -9223372036854775808
SELECT kql.avg('9999-01-01'::kql.datetime) FROM generate_series(1, 99) => 9999-01-01T00:00:00.0000000Z
SELECT row(kql.min(x), kql.max(x), kql.arg_max(x, x), kql.dcount(x)) FROM unnest('{NaN,0,-0,3,-NaN}'::float8[]) x => (NaN,NaN,3,3)
SELECT kql.dcount(x) FROM unnest('{1,1.0,-1,0,0.00,10000,NaN}'::numeric[]) x => 5
SELECT kql.dcount(x) FROM jsonb_array_elements('[1, 1.0, -1, [1], "1", null, {"a": 1}]') x => 5
SELECT kql.percentiles(x, '{0,50,51,100}') FROM unnest('{80,-10,40,20}'::float8[]) x => {-10,20,40,80}
SELECT row(kql.dcount(ARRAY[x]), kql.dcount((x, NULL::text)), kql.dcount(x * interval '1h')) FROM unnest('{1,1.0,-1}'::numeric[]) x => (2,2,2)
kql.percentile(1, 101) => percent 101 is not between 0 and 100
SELECT row(kql.arg_min(x, x), kql.arg_max(x, x), kql.take_any(nullif(x, 'Z'))) FROM unnest('{NULL,a,é,Z}'::text[]) x => (Z,é,a)
SELECT kql.take_any(x) FROM unnest('{"",a,b}'::text[]) x => a
SELECT row(kql.arg_min(x % 2, x), kql.arg_max((x % 2)::numeric, x)) FROM generate_series(1, 9) x => (2,1)
$cases$);

-- In parallel, against PostgreSQL's own aggregates.
CREATE TABLE runtime_rows AS
    SELECT i, i % 7 AS g, nullif(i * 7919::bigint % 10007, 5) AS x, md5((i % 3001)::text) AS s
    FROM generate_series(1, 60000) i;
ANALYZE runtime_rows;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TEMP TABLE ours AS
    SELECT g, kql.sum(x), kql.avg(x), kql.dcount(s), kql.percentile(x, 25),
           kql.percentiles(x, '{50,75}'), kql.arg_min(s, s), kql.arg_max(i, x)
    FROM runtime_rows GROUP BY g;
SELECT g, sum(x), sum(x)::float8 / count(x), count(DISTINCT s),
       percentile_disc(0.25) WITHIN GROUP (ORDER BY x),
       percentile_disc('{0.5,0.75}'::float8[]) WITHIN GROUP (ORDER BY x),
       min(s COLLATE "C"), (array_agg(x ORDER BY i DESC))[1]
FROM runtime_rows GROUP BY g
EXCEPT TABLE ours;

SELECT pg_temp.failures($cases$
SELECT kql.dcount_of(kql.dcount_merge(d)) FROM (SELECT kql.dcount_state(s) d FROM runtime_rows GROUP BY g) t => 3001
SELECT kql.dcount_of(kql.dcount_merge(d)) = (SELECT kql.dcount(i) FROM runtime_rows) FROM (SELECT kql.dcount_state(i) d FROM runtime_rows GROUP BY g > 0) t => true
SELECT kql.percentiles_of(kql.percentile_merge(p), '{0,25}', NULL::int) FROM (SELECT kql.percentile_state(i, 50) p FROM runtime_rows GROUP BY g) t => {1,15000}
SELECT round(kql.variancep_of(kql.moments_merge(m))) FROM (SELECT kql.moments_state(i, i) m FROM runtime_rows GROUP BY g) t => 300000000
row(kql.dcount_of(NULL), kql.stdev_of(NULL), kql.percentiles_of(NULL, '{50}', 0)) => (0,0,)
kql.dcount_of('\x01ff') => the value is not a state of dcount
kql.dcount_merge('') => the value is not a state of dcount
kql.moments_merge('\x00') => the value is not a state of a variance
kql.percentile_merge('\x00000000000000000000000000000000') => the value is not a state of percentiles
SELECT kql.arg_min(g, s) = md5((kql.arg_min(g, i) % 3001)::text) FROM runtime_rows => true
$cases$);
DROP TABLE runtime_rows;
\echo done
