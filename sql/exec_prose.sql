-- Searches in free text and stack traces, which lexicons hold, give heap's rows.
\getenv source PG_ABS_SRCDIR
\set twins :source /test/sql/twins.sql
\set log_rows 1
\set ECHO none
\i :twins

-- Words by Zipf's law, spelled in syllables. Among them are lines with a shape, and traces.
CREATE FUNCTION ours.word(seed int) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT translate(to_hex(floor(4000 ^ ((hashint4(seed) & 65535) / 65536.0::float8))::int * 37),
                     '0123456789', 'ghiKlmnoés')
$$;
CREATE TABLE heap.notes AS
SELECT n AS id,
       CASE WHEN n % 97 = 0 THEN NULL
            WHEN n % 5 = 0 THEN 'Request ' || n || ' took ' || n % 311 || ' ms'
            ELSE (SELECT string_agg(ours.word(32 * n + i), CASE WHEN (n + i) % 9 = 0 THEN ', ' ELSE ' ' END)
                  FROM generate_series(0, 4 + n % 17) AS i) END AS note,
       CASE WHEN n % 200 > 0 THEN 'Job ' || n || ' is done'
            ELSE 'Fault: Queue' || n % 7 || 'Full' || repeat(E'\n  at Stage.run(Stage.java:12)', 150 + n % 11)
       END AS event
FROM generate_series(1, 20000) AS n;
CREATE TABLE ours.notes USING logs_am AS TABLE heap.notes;

-- Expect no output: each line would be a filter that fails.
SELECT filter, verdict
FROM unnest(ARRAY[
    $$kql.has(note, 'im')$$,
    $$kql.has(note, 'IM') AND NOT kql.has_cs(note, 'IM')$$,
    $$kql.has(note, 'HIÉ') AND id % 100 = 1$$,
    $$kql.has(note, 'im la')$$,
    $$kql.has_any(note, '{nf, took, absent}')$$,
    $$NOT kql.has_all(note, '{im, la}')$$,
    $$kql.hasprefix(note, 'hk')$$,
    $$kql.hassuffix_cs(note, 'Kf')$$,
    $$kql.contains(note, 'm, l')$$,
    $$note LIKE 'im %'$$,
    $$note ILIKE '%h_k%a'$$,
    $$note NOT LIKE '%é%'$$,
    $$note ~ 'h[a-z]+ l[a-f] '$$,
    $$note LIKE '%42_ took 1__ ms'$$,
    $$kql.has(event, 'queue3full')$$,
    $$kql.contains(event, '5ful') OR event LIKE 'Job 1_7 %'$$]) AS filter,
     ours.check('SELECT count(*), sum(id), sum(length(note)), sum(length(event)), min(note COLLATE "C")
                 FROM notes WHERE ' || filter || ' HAVING count(*) > 0') AS verdict
WHERE verdict <> 'same';

SELECT 'all rows: ' || ours.check('SELECT * FROM notes');
DROP SCHEMA ours, heap CASCADE;
