-- A scan of ranges of row numbers, against the rows' own numbers. Only failures are printed.
\set ECHO none
CREATE TABLE numbered (n bigint) USING logs_am;
INSERT INTO numbered SELECT generate_series(0, 299999);
INSERT INTO numbered VALUES (300000), (300001), (300002);
DELETE FROM numbered WHERE n BETWEEN 500 AND 600;
CREATE TEMP TABLE places AS
    SELECT n, (ctid::text::point)[0]::bigint * 256 + (ctid::text::point)[1]::bigint - 1 AS place
    FROM numbered;
SELECT ranges
FROM (VALUES ('{}'::bigint[]), (NULL), ('{0,9223372036854775807}'), ('{5,5,5,6,6,9}'), ('{400,700,131071,131073}'),
             ('{262144,262145,299990,300001,300002,999999}'), ('{900000,900001}')) AS cases (ranges)
WHERE (SELECT (count(*), sum(n)) FROM numbered WHERE logs_am.in_rows(ctid, ranges))::text
   <> (SELECT (count(*), sum(n)) FROM places WHERE width_bucket(place, ranges) % 2 = 1)::text;

SELECT stripes_read AS before FROM logs_am.scan_totals() \gset
SELECT count(*) FROM numbered WHERE logs_am.in_rows(ctid, '{140000,140010}');
SELECT stripes_read - :before AS stripes_read FROM logs_am.scan_totals();
SET logs_am.vectorize = off;
SELECT count(*) FROM numbered WHERE logs_am.in_rows(ctid, '{140000,140010}');
SELECT logs_am.in_rows('(0,1)', '{2,1}');
DROP TABLE numbered;
