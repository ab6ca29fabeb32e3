-- Filters give heap's rows, and read no more of the table than they must.
\getenv source PG_ABS_SRCDIR
\set twins :source /test/sql/twins.sql
\set ECHO none
\i :twins
CREATE TABLE ours.filters (filter text, most_stripes int, most_blocks int);
INSERT INTO ours.filters VALUES
    ($$at >= '2024-03-30 13:00Z' AND at < '2024-03-30 13:10Z'$$, 1, 1),
    ($$tick BETWEEN '2024-03-30 12:00:00.2000001' AND '2024-03-30 12:00:01.8000009'$$, 1, 1),
    ($$tick <= timestamptz '2024-03-30 12:00:01Z'$$, 1, 1),
    ($$at < kql.datetime '2024-03-30 12:00:01.0000001'$$, 1, 1),
    ($$at > (SELECT timestamptz '2024-03-31 10:00Z')$$, 2, 2),
    ($$at + interval '2 hours' < '2024-03-30 14:10Z'$$, 1, 1),
    ($$date_trunc('hour', at) = '2024-03-30 13:00Z'$$, 1, 3),
    ($$kql.bin(tick, kql.timespan '00:05:00') = '2024-03-30 13:00'$$, 1, 1),
    ($$floor(extract(epoch FROM at) / 300) * 300 = 1711803600$$, 1, 1),
    ($$at::date <> '2024-03-30'$$, 3, 50),
    ($$at AT TIME ZONE 'Europe/Berlin' < '2024-03-31 03:00'$$, 4, 50),
    ($$id IN (5, 131080, 131081)$$, 2, 17),
    ($$id = 5::bigint OR id = 5000000000$$, 1, 16),
    ($$id NOT IN (5, 6) AND id < 10$$, 1, 1),
    ($$latency > 255.5 OR latency IS NULL$$, 4, 50),
    ($$level = 'Error'$$, 4, 50),
    ($$level <> 'Info'$$, 4, 50),
    ($$coalesce(level, '') NOT IN ('Info', 'Warning')$$, 4, 50),
    ($$request IN ('request3', 'request799')$$, 2, 17),
    ($$kql.has(message, 'échec')$$, 1, 16),
    ($$kql.has(message, 'timeout')$$, 4, 50),
    ($$NOT kql.has(message, 'timeout')$$, 4, 50),
    ($$kql.has(message, '10.0.7.7')$$, 4, 50),
    ($$kql.has_any(message, '{rare, nothing}')$$, 1, 16),
    ($$NOT kql.has_all(message, '{read, host3}')$$, 4, 50),
    ($$message LIKE '% failure: %'$$, 1, 16),
    ($$message ILIKE '%TIMEOUT%9_ ms'$$, 4, 50),
    ($$message NOT LIKE 'Read%'$$, 4, 50),
    ($$message ~ '^Rare failure: .*disk_\d'$$, 1, 16),
    ($$kql.matches_regex(message, '(?i)AFTER 9\d? MS')$$, 4, 50),
    ($$message ~* '(rare|AFTER 90)'$$, 4, 50),
    ($$message ~ '\d\d[.]1?7$' AND lower(message) ILIKE 'r_ad%'$$, 4, 50),
    ($$lower(message) LIKE '%rare failure: %'$$, 1, 16),
    ($$lower(message) NOT LIKE 'read%' OR lower(message) LIKE 'Read%'$$, 4, 50),
    ($$kql.has(properties, 'avro')$$, 4, 50),
    ($$properties ->> 'size' = '3'$$, 1, 16),
    ($$(level = 'Error' AND length(message) > 20) OR host = 'host3'$$, 4, 50),
    ($$level = 'Error' AND 100 / (length(level) - 4) > 1$$, 4, 50);

-- Expect no output: each line would be a filter that fails.
SELECT filter, verdict, stripes, blocks
FROM ours.filters,
     format('SELECT count(*), sum(id) FROM logs WHERE %s HAVING count(*) > 0', filter) AS query,
     ours.check(query) AS verdict,
     ours.figure('Stripes Read', query) AS stripes, ours.figure('Blocks Read', query) AS blocks
WHERE verdict <> 'same' OR stripes > most_stripes OR blocks > most_blocks;
SELECT 'filters checked: ' || count(*) FROM ours.filters;

SET timezone = 'Europe/Berlin';
SELECT 'across a change of clocks: ' || ours.check(format('SELECT count(*), min(id), max(id) FROM logs WHERE %s', filter))
FROM unnest(ARRAY[$$at < timestamp '2024-03-31 02:30'$$, $$at::timestamp >= '2024-03-31 02:30'$$,
                  $$at - interval '1 day' > '2024-03-30 02:30'$$]) AS filter;
SET timezone = 'UTC';

SET logs_am.skip = off;
SELECT 'skipped with skipping off: ' || ours.figure('Blocks Skipped', $$SELECT * FROM logs WHERE id = 5 AND kql.has(message, 'absent')$$);
RESET logs_am.skip;

-- A sum reads its column and little else.
SELECT 'bytes: ' || (ours.figure('Bytes Read', 'SELECT sum(latency) FROM logs') / bytes BETWEEN 0.95 AND 1.05)
FROM logs_am.columns('ours.logs') WHERE name = 'latency';

SET logs_am.read_ahead = on;
SELECT 'wrong with read-ahead: ' || count(*) FROM ours.filters
WHERE most_stripes <= 2 AND ours.check(format('SELECT count(*), sum(id) FROM logs WHERE %s', filter)) <> 'same';
RESET logs_am.read_ahead;

-- A top-N by time goes to the newest block first.
\set newest 'SELECT * FROM logs WHERE level = \'Warning\' ORDER BY at DESC LIMIT 100'
SELECT 'newest: ' || ours.check(:'newest'), ours.figure('Stripes Read', :'newest');
SELECT 'top-N: ' || ours.check(query) FROM unnest(ARRAY[
    'SELECT id, latency FROM logs ORDER BY latency DESC, id LIMIT 7 OFFSET 3',
    'SELECT id, latency FROM logs ORDER BY latency, id DESC LIMIT 2000',
    'SELECT id, message FROM logs ORDER BY level NULLS FIRST, message DESC, id LIMIT 20',
    'SELECT level FROM logs ORDER BY level FETCH FIRST 3 ROWS WITH TIES']) AS query;

\set last_seen 'SELECT DISTINCT ON (host, level) host, level, at, message FROM logs ORDER BY host, level, at DESC'
SELECT 'first of each group: ' || ours.check(:'last_seen'), ours.figure('Actual Rows', :'last_seen') < 2000;
SELECT 'first of each group: ' || ours.check(query) FROM unnest(ARRAY[
    'SELECT DISTINCT ON (host) host, id FROM logs ORDER BY host, nullif(id % 7, 3) DESC, id',
    'SELECT DISTINCT ON (request) request FROM logs']) AS query;

SELECT 'rescan: ' || ours.check($$SELECT n, (SELECT count(*) FROM logs WHERE id < n AND host <> 'host' || n) FROM generate_series(0, 2000, 500) n$$);
SELECT 'no error past a limit: ' || ours.check('SELECT 10 / (id - 5) FROM logs LIMIT 4');
SELECT 'tuple at a time: ' || ours.check($$SELECT logs FROM logs WHERE id < 100 AND random() >= 0$$);

ALTER TABLE ours.logs ADD added int DEFAULT 7;
ALTER TABLE heap.logs ADD added int DEFAULT 7;
SELECT 'added column: ' || ours.check('SELECT added, count(*) FROM logs WHERE added = 7 GROUP BY 1');

-- Stripes from before a change of type have no bloom or kernel for the new one.
CREATE TABLE ours.notes USING logs_am AS SELECT ('<n>note ' || n || '</n>')::xml AS note FROM generate_series(1, 20000) n;
ALTER TABLE ours.notes ALTER note TYPE text;
SELECT 'changed type: ' || count(*) FROM ours.notes WHERE kql.has(note, '777');

\set VERBOSITY terse
SELECT count(*) FROM ours.logs WHERE message ~ 'absent(';
SELECT array_agg(id ORDER BY id) FROM ours.logs WHERE id < 3;
SELECT xmin FROM ours.logs LIMIT 1;
DROP SCHEMA ours, heap CASCADE;
