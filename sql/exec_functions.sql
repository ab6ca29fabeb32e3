-- The executor's shortcuts for text functions, and its memory of repeated arguments, give heap's rows.
\getenv source PG_ABS_SRCDIR
\set twins :source /test/sql/twins.sql
\set log_rows 120000
\set ECHO none
\i :twins
CREATE TABLE heap.words AS
SELECT n, translate(left(md5(n::text), n % 9), '0123456789cdef', E'aabb11  .\nABcc')
          || CASE WHEN n % 23 = 0 THEN 'éa' ELSE '' END AS word
FROM generate_series(1, 200) n;
CREATE TABLE ours.words USING logs_am AS TABLE heap.words;

CREATE FUNCTION ours.pick(seed int, VARIADIC choices text[]) RETURNS text
RETURN choices[1 + (hashint4(seed) & 65535) % cardinality(choices)];

CREATE TABLE ours.patterns AS
SELECT n, ours.pick(n, '', '', '', '^', '(?i)') || string_agg(
           format(ours.pick(seed, '%s%s', '%s%s', '%s%s', '(%s%s)', '(%s%s)', '(%s)%s', '(?:%s%sb)', '(%s%s|ab)'),
                  ours.pick(seed + 1, 'a', 'b', '.', '[ab]', '[^a]', '\d', '\w', '\s', '\.', '[0-9a]'),
                  ours.pick(seed + 2, '', '', '+', '+', '*', '?', '{2}', '{1,2}', '{2,}', '+?')),
           '' ORDER BY seed) || ours.pick(-n, '', '', '', '$') AS pattern
FROM generate_series(1, 400) n, generate_series(100 * n, 100 * n + 3 * (n % 4), 3) seed
GROUP BY n;

-- Expect no output: each line would be a query that fails.
SELECT query
FROM ours.patterns,
     format('SELECT n, substring(word FROM %1$L), regexp_replace(word, %1$L, ''N''),
                    regexp_replace(word, %1$L, %L, %L) FROM words',
            pattern, ours.pick(n, '<\1>', '\2\1', '', 'é', '\&', '\\1'),
            ours.pick(n + 1, 'g', 'g', 'gi', 'i', 'gn')) AS query
WHERE ours.check(query) <> 'same';

SELECT 'cuts: ' || ours.check($$
    SELECT left(word, n % 13 - 3), right(word, n % 11 - 2), substr(word, n % 13 - 2), left(word, 2147483647),
           substring(word FROM n % 7 - 1 FOR n % 5), substr(word, 2, 2147483647), right(word, 2147483647)
    FROM words$$);

-- Arguments with few values, with more than are remembered, with no repeats, and with nulls.
SELECT 'repeats: ' || ours.check(query) FROM unnest(ARRAY[
    $$SELECT regexp_replace(left(message, 16), '[0-9]+', 'N', 'g'), count(*) FROM logs GROUP BY 1$$,
    $$SELECT sum(hashtext(md5((id / 3)::text))), sum(hashtext(md5(message))) FROM logs$$,
    $$SELECT concat(latency, '!'), quote_nullable(left(message, 6)), count(*) FROM logs GROUP BY 1, 2$$,
    $$SELECT sum(1000 / sign(id % 3)::int) FILTER (WHERE id % 3 > 0) FROM logs$$,
    $$SELECT n, (SELECT max(repeat(left(message, 4), n)) FROM logs) FROM generate_series(1, 2) n$$]) AS query;
DROP SCHEMA ours, heap CASCADE;
