-- Aggregates and joins give heap's rows: in memory, spilled to disk, and in parallel.
\getenv source PG_ABS_SRCDIR
\set twins :source /test/sql/twins.sql
\set ECHO none
\i :twins
CREATE TABLE ours.queries (query text, expected text);
INSERT INTO ours.queries (query) VALUES
    ($$SELECT level, count(*) FROM logs GROUP BY 1$$),
    ($$SELECT count(*), max(id), sum(latency) FROM logs WHERE id < 0$$),
    ($$SELECT level, host, count(latency), sum(id), avg(id), sum(id::bigint * 20000000000000), avg(latency),
              min(latency), max(tick), min(message) FROM logs GROUP BY 1, 2$$),
    ($$SELECT host, min(latency), avg(latency), max(latency), count(latency), count(*), sum(id), max(id),
              kql.sum(latency), kql.min(latency) FILTER (WHERE level = 'Error') FROM logs GROUP BY 1$$),
    ($$SELECT sum(latency), min(latency), avg(id), min(at) FROM logs WHERE latency > 17.3$$),
    ($$SELECT sum(id), min(id), max(at) FROM logs WHERE id % 1000 = 0 GROUP BY level$$),
    ($$SELECT sum(id), sum(id % 7), max(latency) FILTER (WHERE latency < 99) FROM logs GROUP BY host$$),
    ($$SELECT upper(level), sum((properties ->> 'size')::int), avg((properties ->> 'size')::numeric)
       FROM logs GROUP BY 1 HAVING count(*) > 100$$),
    ($$SELECT count(*) FILTER (WHERE level = 'Error' OR latency > 250), count(DISTINCT host),
              sum(1000 / (id % 3)) FILTER (WHERE id % 3 > 0), count(DISTINCT message) FROM logs$$),
    ($$SELECT level, count(DISTINCT id / 2), sum(DISTINCT latency), max(message), count(*),
              count(DISTINCT host) FILTER (WHERE id < 40) FROM logs GROUP BY 1$$),
    ($$SELECT date_trunc('hour', at), kql.bin(tick, kql.timespan '00:07:00'), count(*) FROM logs GROUP BY 1, 2$$),
    ($$SELECT host, kql.sum(id::bigint), kql.avg(latency), kql.dcount(request), kql.percentile(latency, 95),
              kql.arg_max(id, message) FROM logs GROUP BY 1$$),
    ($$SELECT CASE WHEN id % 2 = 0 THEN level ELSE coalesce(properties ->> 'format', host) END, count(*)
       FROM logs GROUP BY 1$$),
    ($$SELECT level, percentile_cont(0.37) WITHIN GROUP (ORDER BY -latency),
              percentile_disc(0.5) WITHIN GROUP (ORDER BY tick) FILTER (WHERE id < 999)
       FROM logs WHERE id < 4000 GROUP BY 1$$),
    ($$SELECT level, kql.percentiles((properties ->> 'size')::bigint, '{10, 77}') FROM logs GROUP BY 1$$),
    ($$SELECT length(level), sum(length(message)), count(octet_length(message)),
              sum(char_length(coalesce(message, 'none'))) FROM logs GROUP BY 1$$),
    ($$SELECT octet_length(message), count(*), sum(length(coalesce(level, ''))) FROM logs
       WHERE id % 7 = 0 OR id = 300001 GROUP BY 1$$),
    ($$SELECT length(host), length(request), count(*) FROM logs GROUP BY 1, 2$$),
    ($$SELECT DISTINCT properties, latency::numeric FROM logs WHERE id < 50000$$),
    ($$SELECT message, count(*), max(host) FROM logs GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 50$$),
    ($$SELECT request, host, latency, count(*) FROM logs GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 50$$),
    ($$SELECT level, count(*) FROM logs
       WHERE host IN (SELECT host FROM logs WHERE level = 'Error' AND id < 9000) GROUP BY 1$$),
    ($$SELECT b.level, count(*), sum(a.id) FROM logs a JOIN logs b ON a.id = b.id + 1::bigint AND a.host <> b.host
       GROUP BY 1$$),
    ($$SELECT sum(greatest(-id, nullif(length(host), 2), length(level) - 9)), count(least(nullif(id % 2, 0), length(level))),
              max(least(at, tick::timestamptz - interval '1 day')) FROM logs$$),
    ($$SELECT * FROM (SELECT host, at, id, row_number() OVER (PARTITION BY host ORDER BY at DESC, id) AS place
                      FROM logs WHERE id < 40000) numbered WHERE place <= 3$$),
    ($$SELECT * FROM (SELECT level, row_number() OVER (PARTITION BY level ORDER BY id % 999) AS place,
                             count(*) OVER (PARTITION BY level) FROM logs WHERE id < 20000) numbered WHERE place = 2$$),
    ($$SELECT a.level, b.level, count(*), count(b.id), max(b.message) FROM logs a
       LEFT JOIN (SELECT * FROM logs WHERE id % 7 = 0) b USING (request, host) GROUP BY 1, 2$$),
    ($$SELECT coalesce(team, level), one, count(*) FROM logs
       LEFT JOIN (SELECT *, 1 AS one FROM (VALUES ('Info', 'a'), ('Info', 'b'), (NULL, 'c')) v) teams (name, team)
       ON level = name WHERE team IS DISTINCT FROM 'b' GROUP BY 1, 2$$),
    ($$SELECT count(*), count(b.host), max(kql.tostring(b.properties -> 'size')) FROM logs a
       LEFT JOIN (SELECT * FROM logs WHERE id < 0) b USING (id)$$),
    ($$SELECT a.level, b.host, count(*) FROM logs a LEFT JOIN logs b ON a.id = b.id * 3 WHERE b.id IS NULL
       GROUP BY 1, 2$$),
    ($$SELECT level, count(*) FROM logs a
       WHERE NOT EXISTS (SELECT FROM logs b WHERE b.request = a.request AND b.level = 'Error') GROUP BY 1$$),
    ($$SELECT a.level, b.message, count(*) FROM logs a JOIN logs b USING (request, host)
       WHERE b.level = 'Error' GROUP BY 1, 2$$);
UPDATE ours.queries SET expected = ours.rows_in('heap', query);

-- Expect no output: each line would be a query that fails.
CREATE VIEW ours.failures AS
SELECT query FROM ours.queries WHERE ours.rows_in('ours', query) <> expected OR expected LIKE '0:%';
TABLE ours.failures;
SELECT 'queries checked: ' || count(*) FROM ours.queries;

\set many 'SELECT request, host, latency, count(*) FROM logs GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT 5'
\set joined 'SELECT count(*) FROM logs a JOIN logs b ON a.id = b.id + 1'
SELECT ours.shape(:'many'), ours.figure('Groups Finished Early', :'many') > 200000, ours.figure('Spills', :'many');
SELECT ours.shape(:'joined'), ours.figure('Spills', :'joined');

CREATE TABLE ours.days (LIKE ours.logs) PARTITION BY RANGE (at);
CREATE TABLE ours.day1 PARTITION OF ours.days FOR VALUES FROM (MINVALUE) TO ('2024-03-31') USING logs_am;
CREATE TABLE ours.day2 PARTITION OF ours.days DEFAULT USING logs_am;
INSERT INTO ours.days TABLE ours.logs;
SELECT query FROM ours.queries WHERE ours.rows_in('ours', replace(query, ' logs', ' days')) <> expected;
SELECT 'partitioned: ' || ours.shape(replace(:'joined', 'logs', 'days')),
       ours.figure('Groups Finished Early', replace(:'many', 'logs', 'days')) > 200000;

SET work_mem = '64kB';
TABLE ours.failures;
SELECT 'spilled: ', ours.figure('Spills', :'many') > 0, ours.figure('Spills', :'joined') > 0;
\set wide 'SELECT length(line), count(*), sum(n) FROM (SELECT repeat(message, id % 900) AS line, count(*) AS n FROM logs WHERE id < 1500 GROUP BY 1) lines GROUP BY 1'
SELECT 'rows larger than a block: ' || ours.check(:'wide'), ours.figure('Spills', :'wide') > 0;
RESET work_mem;

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
TABLE ours.failures;
\set by_host 'SELECT host, sum(id) FROM logs GROUP BY 1'
SELECT ours.shape(:'by_host'), ours.figure('Stripes Read', :'by_host');
\set distinct 'SELECT level, count(DISTINCT id), sum(id) FROM logs GROUP BY 1'
SET work_mem = '64kB';
SELECT 'distinct: ' || ours.check(:'distinct'), ours.shape(replace(:'distinct', 'DISTINCT id', 'DISTINCT host'));

-- Each process takes a slice of the groups; one that is alone takes them all in turn.
RESET parallel_tuple_cost;
\set sliced 'SELECT message, count(*), sum(id) FROM logs GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 300'
SELECT 'sliced: ' || ours.check(:'sliced'), ours.shape(:'sliced');
SET max_parallel_workers = 0;
SELECT 'sliced without workers: ' || ours.check(:'sliced');
DROP SCHEMA ours, heap CASCADE;
