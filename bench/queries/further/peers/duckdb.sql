-- The further queries for DuckDB. The data set's script defines the further functions.

-- k01_rare_term
SELECT Timestamp, Source, Node, Message FROM Logs WHERE has(Message, 'heapdamage');

-- k02_common_term
SELECT Source, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00' AND has(Message, 'tokenchecker')
GROUP BY Source;

-- k03_one_request
SELECT Timestamp, Level, Component, Message FROM Logs
WHERE ClientRequestId = 'd275a6f0-ba1d-22cf-b06b-6dac508ece4b' ORDER BY Timestamp;

-- k04_host_in_text
SELECT Component, count(*) AS Mentions FROM Logs WHERE has(Message, 'worker000000000417')
GROUP BY Component ORDER BY Mentions DESC LIMIT 10;

-- k05_phrase
SELECT Source, date_trunc('hour', Timestamp) AS Bin, count(*) FROM Logs
WHERE has(Message, 'gateway timeout') GROUP BY Source, Bin;

-- k06_negation
SELECT Component, count(*) AS Count FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 15:00:00' AND Level = 'Warning'
  AND Component NOT IN ('UTILS', 'HEALTHSERVICE') AND NOT has(Message, 'tokenchecker')
  AND NOT contains(lower(Message), 'pack=''enabled''')
GROUP BY Component ORDER BY Count DESC LIMIT 20;

-- k07_substring
SELECT Source, count(*), min(Timestamp), max(Timestamp) FROM Logs
WHERE contains(lower(Message), 'outofbound') GROUP BY Source;

-- k08_regex
SELECT Source, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 10:00:00' AND '2014-03-08 13:00:00'
  AND contains(Message, 'selected replica 9')
  AND regexp_matches(Message, 'selected replica 9\d\d for partition')
GROUP BY Source;

-- k09_extract
SELECT regexp_extract(Message, 'Exception=([\w.]+);', 1) AS Exception, count(*) AS Count,
       count(DISTINCT ClientRequestId)
FROM Logs WHERE Level = 'Error' GROUP BY Exception ORDER BY Count DESC LIMIT 20;

-- k10_parse
SELECT time_bucket(INTERVAL 10 MINUTE, Timestamp) AS Bin,
       sum(try_cast(split_part(split_part(Message, 'Downloaded ''', 2), ''' receipts', 1) AS BIGINT))
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 08:00:00' AND '2014-03-08 12:00:00' AND has(Message, 'receipts')
GROUP BY Bin;

-- k11_json_filter
SELECT Source, count(*), sum((Properties->>'size')::BIGINT) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' AND contains(Properties, '"avro"')
  AND (Properties->>'format') = 'avro' AND (Properties->>'rowCount')::BIGINT > 500000
GROUP BY Source;

-- k12_many_groups
SELECT ClientRequestId, Node, count(*) AS Count FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 14:00:00'
GROUP BY ClientRequestId, Node ORDER BY Count DESC LIMIT 20;

-- k13_distinct_counts
SELECT Source, count(DISTINCT Node), count(DISTINCT ClientRequestId) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' GROUP BY Source;

-- k14_percentiles
SELECT Bin, p[1], p[2], p[3]
FROM (SELECT date_trunc('hour', Timestamp) AS Bin,
             quantile_disc(ticks((Properties->>'downloadDuration')), [0.50, 0.95, 0.99]) AS p
      FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' AND Component = 'DOWNLOADER'
      GROUP BY Bin);

-- k15_error_chart
SELECT time_bucket(INTERVAL 5 MINUTE, Timestamp) AS Bin,
       count(*) FILTER (Level = 'Error'), count(*)
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' GROUP BY Bin;

-- k16_latest_errors
SELECT * FROM Logs WHERE Level IN ('Error', 'Critical') ORDER BY Timestamp DESC LIMIT 100;

-- k17_tail
SELECT Timestamp, Level, Node, Message FROM Logs WHERE Source = 'HEARTBEATBILLING1'
ORDER BY Timestamp DESC LIMIT 200;

-- k18_join
WITH commands AS MATERIALIZED (
    SELECT ClientRequestId, regexp_extract(Message, 'format=(.*)', 1) AS Kind FROM Logs
    WHERE Component = 'INGESTOR_GATEWAY')
SELECT Kind, count(*), sum(Errors)
FROM commands
JOIN (SELECT ClientRequestId, count(*) AS Errors FROM Logs WHERE Level = 'Error'
      GROUP BY ClientRequestId) AS failures USING (ClientRequestId)
GROUP BY Kind;

-- k19_anti_join
SELECT Timestamp, Source, ClientRequestId FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00'
  AND Message ILIKE '$$IngestionCommand%'
  AND ClientRequestId NOT IN (
      SELECT ClientRequestId FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00'
        AND has(Message, 'closing summary'));

-- k20_last_seen
SELECT Node, max(Timestamp), arg_max(Level, Timestamp), arg_max(Message, Timestamp) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 13:00:00' AND '2014-03-08 14:00:00' GROUP BY Node;

-- k21_any_term
SELECT time_bucket(INTERVAL 30 MINUTE, Timestamp) AS Bin, count(*) FROM Logs
WHERE regexp_matches(Message,
    '(?i)(^|[^[:alnum:]])(deviceexpired|beaconmalformed|shelterlocked)($|[^[:alnum:]])')
GROUP BY Bin;

-- k22_any_column
SELECT Source, Level, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 08:00:00' AND '2014-03-08 16:00:00'
  AND (has(Source, 'd275a6f0')
    OR has(Node, 'd275a6f0')
    OR has(Level, 'd275a6f0')
    OR has(Component, 'd275a6f0')
    OR has(ClientRequestId, 'd275a6f0')
    OR has(Message, 'd275a6f0')
    OR has(Properties, 'd275a6f0'))
GROUP BY Source, Level;

-- k23_volume
SELECT Component, sum(strlen(Message)) AS Characters, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 15:00:00'
GROUP BY Component ORDER BY Characters DESC LIMIT 10;

-- k24_top_messages
SELECT Message, count(*) AS Count FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 12:00:00' AND Level = 'Warning'
GROUP BY Message ORDER BY Count DESC LIMIT 20;

-- k25_all_terms
SELECT Source, count(*), count(DISTINCT ClientRequestId) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 03:00:00' AND '2014-03-08 09:00:00'
  AND has(Message, 'downloading') AND has(Message, 'avro')
GROUP BY Source;

-- k26_term_prefix
SELECT Node, Level, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 01:00:00' AND '2014-03-08 05:00:00'
  AND contains(lower(Message), 'worker00000000073')
GROUP BY Node, Level;

-- k27_status_codes
SELECT Source, g.status, g.code::INTEGER, count(*), max(Timestamp)
FROM (SELECT Source, Timestamp,
             regexp_extract(Message, 'ResultCode=''([^(]*) \((\d+)\)', ['status', 'code']) AS g
      FROM Logs WHERE Component = 'FINALIZER')
GROUP BY ALL;

-- k28_kinds
SELECT Level, CASE WHEN lower(left(Message, 12)) = 'tokenchecker' THEN 'auth'
                   WHEN has(Message, 'router') THEN 'routing'
                   WHEN lower(right(Message, 9)) = 'mailboxes' THEN 'polling' ELSE 'other' END,
       count(*)
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 14:00:00' AND '2014-03-08 15:00:00'
GROUP BY 1, 2;

-- k29_wide_requests
SELECT Timestamp, ClientRequestId, json_array_length(Properties) AS Files FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 02:00:00' AND '2014-03-08 14:00:00' AND has(Message, 'ingestioncommand')
ORDER BY Files DESC LIMIT 25;

-- k30_peaks
SELECT Source, max(n), avg(n)
FROM (SELECT Source, count(*) AS n FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 04:00:00' AND '2014-03-08 10:00:00'
      GROUP BY Source, epoch_ns(Timestamp) // 10000000000)
GROUP BY Source;

-- k31_lookup
SELECT Team, count(*), count(DISTINCT Node)
FROM Logs
JOIN (VALUES ('PAYMENTAPI', 'billing'), ('INVOICEAPI', 'billing'), ('REFUNDHUB', 'billing'),
             ('SHIPMENTCACHE', 'logistics'), ('CUSTOMSAPI', 'logistics'),
             ('HEALTHSERVICE', 'platform')) owners(Component, Team) USING (Component)
WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-08 12:00:00' AND Level = 'Warning'
GROUP BY Team;

-- k32_stack_frame
SELECT Timestamp, Source, Node, ClientRequestId FROM Logs
WHERE contains(Message, 'RetryingStage.cs:line 33') ORDER BY Timestamp LIMIT 20;

-- s01_rare_word
SELECT Timestamp, Source, Node, Message FROM Logs WHERE contains(lower(Message), 'heapdamage');

-- s02_common_word
SELECT Source, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00'
  AND contains(lower(Message), 'tokenchecker')
GROUP BY Source;

-- s03_two_requests
SELECT ClientRequestId, Component, min(Timestamp), max(Timestamp), count(*) FROM Logs
WHERE ClientRequestId IN ('6bb29a30-ce0d-1288-36f0-27dbd57d66b0',
                            '54807a9a-e442-883f-6d8b-186c1c2a1041')
GROUP BY 1, 2;

-- s04_id_prefix
SELECT ClientRequestId, Level, count(*) FROM Logs
WHERE ClientRequestId LIKE '1f82e290%'
GROUP BY 1, 2;

-- s05_phrase
SELECT Timestamp, Source, ClientRequestId FROM Logs
WHERE Message LIKE '%Internal Server Error (500)%'
ORDER BY Timestamp;

-- s06_negation
SELECT Level, Component, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 15:00:00' AND Level <> 'Information'
  AND Message NOT LIKE 'TokenChecker.%' AND NOT contains(lower(Message), 'client-profile')
GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 20;

-- s07_file_name
SELECT Timestamp, Component, Message FROM Logs
WHERE contains(Message, '/IMAGINEFIRST0') AND Message LIKE '%/IMAGINEFIRST0_42_3.%'
ORDER BY Timestamp;

-- s08_regex
SELECT Source, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 10:00:00' AND '2014-03-08 13:00:00'
  AND contains(Message, 'selected replica 9')
  AND regexp_matches(Message, 'selected replica 9\d\d for partition')
GROUP BY Source;

-- s09_alternatives
SELECT Source, Level, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 18:00:00'
  AND regexp_matches(Message, '(?i)timeout|unreachable|refused')
GROUP BY 1, 2;

-- s10_capture
SELECT regexp_extract(Message, 'table=(\w+)', 1) AS target, count(*) FROM Logs
WHERE Message LIKE '$$IngestionCommand%'
GROUP BY 1 ORDER BY 2 DESC LIMIT 20;

-- s11_split
SELECT split_part(Message, ';', 1) AS exception, count(*), count(DISTINCT ClientRequestId)
FROM Logs WHERE Level = 'Error'
GROUP BY 1 ORDER BY 2 DESC LIMIT 20;

-- s12_json_fields
SELECT p[1], count(*), sum(p[2]::BIGINT), avg(p[3]::BIGINT)
FROM (SELECT json_extract_string(Properties, ['format', 'rowCount', 'size']) AS p FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00'
        AND Component = 'INGESTOR_EXECUTER')
GROUP BY 1;

-- s13_json_contains
SELECT date_trunc('hour', Timestamp) AS hour, count(*) FROM Logs
WHERE contains(Properties, '"parquet"') AND (Properties->>'format') = 'parquet'
GROUP BY 1 ORDER BY 1;

-- s14_many_groups
SELECT Node, Component, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 18:00:00'
GROUP BY 1, 2 HAVING count(*) > 5 ORDER BY 3 DESC LIMIT 20;

-- s15_count_distinct
SELECT date_trunc('hour', Timestamp) AS hour, count(DISTINCT ClientRequestId) AS requests,
       count(DISTINCT Node) AS nodes
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 18:00:00'
GROUP BY 1 ORDER BY 1;

-- s16_percentiles
SELECT Source, p[1], p[2]
FROM (SELECT Source, quantile_cont((Properties->>'compressedSize')::BIGINT, [0.5, 0.99]) AS p
      FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' AND Component = 'DOWNLOADER'
      GROUP BY Source);

-- s17_error_rate
SELECT date_trunc('minute', Timestamp) AS minute, count(*) FILTER (WHERE Level = 'Error') AS errors,
       100.0 * count(*) FILTER (WHERE Level = 'Warning') / count(*) AS warning_percent
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 15:00:00'
GROUP BY 1 ORDER BY 1;

-- s18_latest_of_node
SELECT * FROM Logs WHERE Node = 'Worker000000000417' ORDER BY Timestamp DESC LIMIT 100;

-- s19_join
SELECT l.Source, l.Level, count(*)
FROM Logs l
JOIN (SELECT DISTINCT ClientRequestId FROM Logs WHERE Level = 'Critical') alerts
  USING (ClientRequestId)
GROUP BY 1, 2;

-- s20_longest_requests
SELECT ClientRequestId, (epoch_ns(max(Timestamp)) - epoch_ns(min(Timestamp))) // 100 AS took, count(*)
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 18:00:00'
GROUP BY 1 ORDER BY 2 DESC LIMIT 10;

-- s21_last_error
SELECT Source, max(Timestamp), arg_max(Node, Timestamp), arg_max(Message, Timestamp) FROM Logs
WHERE Level = 'Error' GROUP BY Source;

-- s22_grafana_series
SELECT epoch_ns(Timestamp) // 300000000000 * 300 AS time, Level, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00.123' AND '2014-03-08 12:00:00.123'
GROUP BY 1, 2 ORDER BY 1;

-- s23_grafana_logs
SELECT Timestamp, Message, Level FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00.123' AND '2014-03-08 12:00:00.123'
  AND contains(lower(Message), 'expired')
ORDER BY Timestamp DESC LIMIT 1000;

-- s24_grafana_hosts
SELECT DISTINCT Node FROM Logs ORDER BY 1;

-- s25_context
SELECT Timestamp, Node, Level, Message FROM Logs
WHERE Source = 'CUSTOMSENVELOPE3' AND Timestamp < '2014-03-08 11:42:17'
ORDER BY Timestamp DESC LIMIT 50;

-- s26_jumps
SELECT slot, warnings, warnings - lag(warnings, 1, warnings) OVER (ORDER BY slot) AS rise
FROM (SELECT time_bucket(INTERVAL 10 MINUTE, Timestamp) AS slot, count(*) AS warnings
      FROM Logs WHERE Level = 'Warning' GROUP BY 1)
ORDER BY rise DESC LIMIT 10;

-- s27_patterns
SELECT regexp_replace(left(Message, 60), '[0-9]+', 'N', 'g') AS pattern, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 07:00:00' AND '2014-03-08 08:00:00' AND Level = 'Warning'
GROUP BY 1 ORDER BY 2 DESC LIMIT 15;

-- s28_json_key
SELECT ClientRequestId, max((Properties->>'OriginalSize')::BIGINT), count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 05:00:00' AND '2014-03-08 11:00:00'
  AND contains(Properties, '"downloadDuration"')
  AND (Properties->>'downloadDuration') > '00:02:00.0000000'
GROUP BY 1 ORDER BY 2 DESC LIMIT 10;

-- s29_new_offenders
SELECT Source, Component FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 15:00:00' AND Level = 'Error'
EXCEPT
SELECT Source, Component FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 11:00:00' AND '2014-03-08 12:00:00' AND Level = 'Error';

-- s30_either
SELECT hour(Timestamp), lower(Level), count(*) FROM Logs
WHERE Timestamp >= '2014-03-08' AND Timestamp < '2014-03-09'
  AND (Node = 'Worker000000000088' OR contains(lower(Message), 'accountnotfound'))
GROUP BY 1, 2;

-- s31_failing_share
SELECT Component, avg(CASE WHEN Level = 'Information' THEN 0 ELSE 1 END) AS share,
       bool_or(Level = 'Error') AS had_errors, count(DISTINCT Source) AS sources
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 02:00:00' AND '2014-03-08 20:00:00'
  AND (Component LIKE '%API' OR Component LIKE '%PROXY%')
GROUP BY 1 ORDER BY 2 DESC LIMIT 5;
