-- The families' queries for DuckDB. The data set's script defines has() and ticks().

-- f01_strings
SELECT upper(left(Message, 5)), sum(instr(Message, 'https') - 1),
       sum(strlen(Message) - strlen(replace(Message, '/', ''))), sum(length(replace(Message, 'Worker', 'W')))
FROM Logs WHERE Level = 'Warning' GROUP BY ALL;

-- f02_split
SELECT Source || if(has(split_part(Message, '.', -1), 'net'), '/True', '/False'), count(*)
FROM Logs WHERE Level = 'Warning' GROUP BY ALL;

-- f03_regexes
SELECT regexp_extract(Message, '//([a-z]+\d)', 1), sum(len(regexp_extract_all(Message, '\d+'))),
       sum(length(regexp_replace(Message, '\d+', '#', 'g')))
FROM Logs WHERE Component = 'DOWNLOADER' GROUP BY ALL;

-- f04_aggregates
SELECT Source, len(list(DISTINCT Level)), stddev_samp(length(Component)), count(DISTINCT Node),
       count(DISTINCT Component) FILTER (Level = 'Error'), any_value(Source)
FROM Logs GROUP BY Source;

-- f05_lists
SELECT Source, len(Times), Times[101]
FROM (SELECT Source, list(Timestamp ORDER BY Timestamp) AS Times FROM Logs WHERE Component = 'DOWNLOADER' GROUP BY ALL);

-- f06_percentiles
SELECT Source, p[1], p[2]
FROM (SELECT Source, quantile_disc((Properties ->> 'OriginalSize')::BIGINT, [0.5, 0.75]) AS p
      FROM Logs WHERE Component = 'DOWNLOADER' GROUP BY ALL);

-- f07_types
SELECT Level, sum(try_cast(substring(Node, 7) AS BIGINT)), count(try_cast(ClientRequestId AS UUID)),
       max(if(Properties IS NULL, NULL, ticks(Properties ->> 'duration'))),
       coalesce(sum((Properties ->> 'size')::DOUBLE), 0)
FROM Logs GROUP BY ALL;

-- f08_calendar
SELECT dayofweek(Timestamp), hour(Timestamp), count(*) FROM Logs GROUP BY ALL;

-- f09_zones
SELECT strftime(timezone('America/New_York', timezone('UTC', hour)), '%m-%d %H'), sum(n)
FROM (SELECT date_trunc('hour', Timestamp) AS hour, count(*) AS n FROM Logs GROUP BY ALL) GROUP BY ALL;

-- f10_conditions
SELECT CASE WHEN Level = 'Error' THEN 'bad' WHEN Component ILIKE '%er' THEN 'worker'
            WHEN coalesce(Node, '') = '' THEN 'lost' ELSE Level END,
       count(*), sum(greatest(length(Source), length(Component)))
FROM Logs GROUP BY ALL;

-- f11_arrays
SELECT sum(len(json_keys(Properties))), sum(list_position(list_reverse(Parts), 'deliveries') - 1),
       sum(len(list_distinct(Parts || [Node, Level])))
FROM (SELECT *, string_split(Message, '/') AS Parts FROM Logs WHERE Component = 'INGESTOR_EXECUTER');

-- f12_mathematics
SELECT Level, avg(sqrt(x)), max(ln(x + 1)), sum(abs(x - 86400)), sum(trunc(x)::BIGINT & 15)
FROM (SELECT Level, (epoch_ns(Timestamp) - epoch_ns(TIMESTAMP '2014-03-08')) / 1e9 AS x FROM Logs)
GROUP BY ALL;

-- f13_formats
SELECT regexp_extract(Message, '"https://([^/]*)', 1), max(sha256(Message)), min(md5(Message)),
       sum(length(to_base64(encode(Message))))
FROM Logs WHERE Component = 'DOWNLOADER' GROUP BY ALL;

-- f14_addresses
SELECT count(*) FILTER (part BETWEEN 16 AND 31), count(*) FILTER (part BETWEEN 8 AND 15)
FROM (SELECT split_part('172.' || second(Timestamp) || '.0.' || length(Component), '.', 2)::INT AS part
      FROM Logs WHERE Level = 'Warning');

-- f15_series
WITH counts AS (SELECT Component, (epoch_ns(Timestamp) - epoch_ns(TIMESTAMP '2014-03-08')) // 600000000000 AS x,
                       count(*) AS n
                FROM Logs WHERE Timestamp >= '2014-03-08' AND Timestamp < '2014-03-10' GROUP BY ALL)
SELECT Component, regr_slope(coalesce(n, 0), x), regr_intercept(coalesce(n, 0), x)
FROM (SELECT DISTINCT Component FROM counts) CROSS JOIN range(288) steps (x) LEFT JOIN counts USING (Component, x)
GROUP BY ALL;

-- f16_windows
SELECT Source, max(gap) // 100, max(place)
FROM (SELECT Source, epoch_ns(Timestamp) - lag(epoch_ns(Timestamp)) OVER w AS gap, row_number() OVER w AS place
      FROM Logs WHERE Component = 'DOWNLOADER' WINDOW w AS (PARTITION BY Source ORDER BY Timestamp))
GROUP BY ALL;

-- o01_distinct
SELECT Source, Level, count(*) FROM (SELECT DISTINCT Source, Node, Level FROM Logs) GROUP BY ALL;

-- o02_top_nested
WITH pairs AS MATERIALIZED (SELECT Level, Source, count(*) AS n FROM Logs GROUP BY ALL),
levels AS (SELECT Level, sum(n) AS total, row_number() OVER (ORDER BY total DESC) <= 2 AS kept
           FROM pairs GROUP BY Level),
ranked AS (SELECT if(kept, Level, 'rest') AS l, n,
                  if(kept AND row_number() OVER (PARTITION BY Level ORDER BY n DESC) = 1, Source, 'rest') AS s
           FROM pairs JOIN levels USING (Level))
SELECT l, sum(sum(n)) OVER (PARTITION BY l), s, sum(n) FROM ranked GROUP BY l, s;

-- o03_top_hitters
SELECT Component, count(*) AS n FROM Logs GROUP BY ALL ORDER BY n DESC LIMIT 2;

-- o04_sample
SELECT count(Node) FROM ((SELECT Node FROM Logs USING SAMPLE 100 ROWS)
                         UNION ALL (SELECT DISTINCT Node FROM Logs LIMIT 50));

-- o05_make_series
WITH counts AS (SELECT Level, date_trunc('hour', Timestamp) AS hour, count(*) AS n FROM Logs
                WHERE Timestamp >= '2014-03-08' AND Timestamp < '2014-03-10' GROUP BY ALL)
SELECT Level, to_json(list(coalesce(n, 0) ORDER BY hour))
FROM (SELECT DISTINCT Level FROM counts)
CROSS JOIN range(TIMESTAMP '2014-03-08', TIMESTAMP '2014-03-10', INTERVAL 1 HOUR) hours (hour)
LEFT JOIN counts USING (Level, hour) GROUP BY Level;

-- o06_reduce
SELECT sum(n) FROM (SELECT left(Message, 13) AS start, count(*) AS n FROM Logs GROUP BY ALL)
WHERE start = 'TokenChecker.';

-- o07_mv_expand
SELECT length(Part), count(*)
FROM (SELECT unnest(string_split(Message, '/')) AS Part FROM Logs WHERE Component = 'DOWNLOADER')
GROUP BY ALL;

-- o08_mv_apply
SELECT list_max([length(Part) FOR Part IN string_split(Message, '/')]), count(*)
FROM Logs WHERE Component = 'DOWNLOADER' GROUP BY ALL;

-- o09_partition
SELECT 'Warning', count(*), min(t)
FROM (SELECT unnest(max(Timestamp, 3)) AS t FROM Logs WHERE Level = 'Warning' GROUP BY Node);

-- o10_scan
SELECT max(gap) // 100, count(*) FILTER (gap > 1e9)
FROM (SELECT epoch_ns(Timestamp) - lag(epoch_ns(Timestamp)) OVER (ORDER BY Timestamp) AS gap
      FROM Logs WHERE Component = 'DOWNLOADER');

-- o11_parse
SELECT count(*), sum(Replica)
FROM (SELECT try_cast(regexp_extract(Message, '^Router .*? selected replica (\d+) ', 1) AS BIGINT) AS Replica
      FROM Logs WHERE Level = 'Warning' AND starts_with(Message, 'Router '))
WHERE Replica IS NOT NULL;

-- o12_parse_regex
SELECT regexp_extract(Message, '_\d+\.(.*)\.gz', 1), count(*)
FROM Logs WHERE Component = 'DOWNLOADER' GROUP BY ALL;

-- o13_parse_kv
SELECT regexp_extract(Message, ' Pack=''([^'']*)''', 1), count(*)
FROM Logs WHERE Level = 'Warning' GROUP BY ALL;

-- o14_pivot
SELECT Source, Error, Information, Warning FROM (PIVOT Logs ON Level USING count(*) GROUP BY Source);

-- o15_bag_unpack
SELECT Properties ->> 'format', sum((Properties ->> 'rowCount')::BIGINT)
FROM Logs WHERE Component = 'INGESTOR_EXECUTER' GROUP BY ALL;

-- o16_ipv4_lookup
SELECT Site, count(*)
FROM Logs JOIN (VALUES (0, 255, 'north'), (512, 1023, 'south')) Sites (low, high, Site)
     ON substring(Node, 7)::BIGINT BETWEEN low AND high
GROUP BY ALL;

-- o17_rolling_percentile
WITH loads AS (SELECT date_trunc('hour', Timestamp) AS hour, (Properties ->> 'rowCount')::BIGINT AS n
               FROM Logs WHERE Component = 'INGESTOR_EXECUTER')
SELECT hour + INTERVAL (age) HOUR, quantile_disc(n, 0.5) FROM loads, range(3) ages (age)
GROUP BY 1 HAVING min(age) = 0;

-- o18_innerunique
SELECT Level, count(*) FROM Logs WHERE Node IN (SELECT Node FROM Logs WHERE Level = 'Error') GROUP BY ALL;

-- o19_outer_joins
SELECT count(*), count(*) FILTER (Errors IS NULL), sum(Warnings)
FROM (SELECT Node, Source, count(*) AS Errors FROM Logs WHERE Level = 'Error' GROUP BY ALL)
FULL JOIN (SELECT Node, Source, count(*) AS Warnings FROM Logs WHERE Level = 'Warning' GROUP BY ALL)
USING (Node, Source);

-- o20_anti_join
SELECT Level, count(*)
FROM Logs ANTI JOIN (FROM Logs WHERE Level = 'Critical') USING (ClientRequestId) GROUP BY ALL;

-- o21_lookup
SELECT Team, Level, count(*)
FROM Logs LEFT JOIN (VALUES ('DOWNLOADER', 'intake'), ('UTILS', 'core')) Teams (Component, Team)
USING (Component) GROUP BY ALL;

-- o22_union
SELECT Source, count(*), coalesce(sum(Quiet), 0)
FROM (FROM Logs WHERE Level = 'Warning' UNION ALL BY NAME SELECT *, 1 AS Quiet FROM Logs WHERE Level = 'Information')
GROUP BY ALL;

-- o23_search
SELECT Source, count(*)
FROM (SELECT Source FROM Logs WHERE lower(Level) = 'error' AND has(Message, 'deviceexpired')
      UNION ALL SELECT Source FROM Logs WHERE Level = 'Warning' AND has(Message, 'brotli'))
GROUP BY ALL;

-- o24_reuse
WITH Counts AS MATERIALIZED (SELECT Node, Level, count(*) AS Lines FROM Logs GROUP BY ALL)
SELECT Level, count(*) FROM Counts WHERE Lines > (SELECT avg(Lines) FROM Counts) GROUP BY ALL;
