-- The further queries for ClickHouse. The data set's scripts define the further functions.

-- k01_rare_term
SELECT Timestamp, Source, Node, Message FROM Logs WHERE hasToken(lower(Message), 'heapdamage');

-- k02_common_term
SELECT Source, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00'
  AND hasToken(lower(Message), 'tokenchecker')
GROUP BY Source;

-- k03_one_request
SELECT Timestamp, Level, Component, Message FROM Logs
WHERE ClientRequestId = 'd275a6f0-ba1d-22cf-b06b-6dac508ece4b' ORDER BY Timestamp;

-- k04_host_in_text
SELECT Component, count() AS Mentions FROM Logs WHERE hasToken(lower(Message), 'worker000000000417')
GROUP BY Component ORDER BY Mentions DESC LIMIT 10;

-- k05_phrase
SELECT Source, toStartOfHour(Timestamp) AS Bin, count() FROM Logs
WHERE indexed(Message, 'gateway timeout') AND positionCaseInsensitive(Message, 'gateway timeout') > 0
GROUP BY Source, Bin;

-- k06_negation
SELECT Component, count() AS Count FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 15:00:00' AND Level = 'Warning'
  AND Component NOT IN ('UTILS', 'HEALTHSERVICE') AND NOT hasToken(lower(Message), 'tokenchecker')
  AND Message NOT ILIKE '%pack=''enabled''%'
GROUP BY Component ORDER BY Count DESC LIMIT 20;

-- k07_substring
SELECT Source, count(), min(Timestamp), max(Timestamp) FROM Logs
WHERE in_term(Message, 'outofbound') GROUP BY Source;

-- k08_regex
SELECT Source, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 10:00:00' AND '2014-03-08 13:00:00' AND indexed(Message, 'replica')
  AND match(Message, 'selected replica 9\\d\\d for partition')
GROUP BY Source;

-- k09_extract
SELECT extract(Message, 'Exception=([\\w.]+);') AS Exception, count() AS Count, uniq(ClientRequestId)
FROM Logs WHERE Level = 'Error' GROUP BY Exception ORDER BY Count DESC LIMIT 20;

-- k10_parse
SELECT toStartOfTenMinutes(Timestamp) AS Bin,
       sum(toInt64OrZero(substring(Message, position(Message, 'Downloaded ''') + 12 AS start,
                                   position(Message, ''' receipts') - start)))
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 08:00:00' AND '2014-03-08 12:00:00'
  AND hasToken(lower(Message), 'receipts')
GROUP BY Bin;

-- k11_json_filter
SELECT Source, count(), sum(JSONExtractInt(Properties, 'size')) FROM Logs
PREWHERE Properties LIKE '%"avro"%'
WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00'
  AND JSONExtractString(Properties, 'format') = 'avro'
  AND JSONExtractInt(Properties, 'rowCount') > 500000
GROUP BY Source;

-- k12_many_groups
SELECT ClientRequestId, Node, count(*) AS Count FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 14:00:00'
GROUP BY ClientRequestId, Node ORDER BY Count DESC LIMIT 20;

-- k13_distinct_counts
SELECT Source, uniq(Node), uniq(ClientRequestId) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' GROUP BY Source;

-- k14_percentiles
-- A level just under the round one makes quantilesExact give the nearest rank.
SELECT Bin, p[1], p[2], p[3]
FROM (SELECT toStartOfHour(Timestamp) AS Bin,
             quantilesExact(0.499999999, 0.949999999, 0.989999999)(
                 ticks(JSONExtractString(Properties, 'downloadDuration'))) AS p
      FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' AND Component = 'DOWNLOADER'
      GROUP BY Bin);

-- k15_error_chart
SELECT toStartOfFiveMinutes(Timestamp) AS Bin, countIf(Level = 'Error'), count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' GROUP BY Bin;

-- k16_latest_errors
SELECT * FROM Logs WHERE Level IN ('Error', 'Critical') ORDER BY Timestamp DESC LIMIT 100;

-- k17_tail
SELECT Timestamp, Level, Node, Message FROM Logs WHERE Source = 'HEARTBEATBILLING1'
ORDER BY toStartOfHour(Timestamp) DESC, Timestamp DESC LIMIT 200;

-- k18_join
SELECT Kind, count(), sum(Errors)
FROM (SELECT ClientRequestId, extract(Message, 'format=(.*)') AS Kind FROM Logs
      WHERE Component = 'INGESTOR_GATEWAY') AS commands
JOIN (SELECT ClientRequestId, count() AS Errors FROM Logs WHERE Level = 'Error'
      GROUP BY ClientRequestId) AS failures USING (ClientRequestId)
GROUP BY Kind;

-- k19_anti_join
SELECT Timestamp, Source, ClientRequestId FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00'
  AND starts_with(Message, '$$IngestionCommand', 'ingestioncommand')
  AND ClientRequestId NOT IN (
      SELECT ClientRequestId FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00'
        AND indexed(Message, 'closing summary')
        AND positionCaseInsensitive(Message, 'closing summary') > 0);

-- k20_last_seen
SELECT Node, max(Timestamp), argMax(Level, Timestamp), argMax(Message, Timestamp) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 13:00:00' AND '2014-03-08 14:00:00' GROUP BY Node;

-- k21_any_term
SELECT toStartOfInterval(Timestamp, INTERVAL 30 MINUTE) AS Bin, count() FROM Logs
WHERE hasAnyTokens(lower(Message), ['deviceexpired', 'beaconmalformed', 'shelterlocked'])
GROUP BY Bin;

-- k22_any_column
SELECT Source, Level, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 08:00:00' AND '2014-03-08 16:00:00'
  AND (hasTokenCaseInsensitive(Source, 'd275a6f0')
    OR hasTokenCaseInsensitive(Node, 'd275a6f0')
    OR hasTokenCaseInsensitive(Level, 'd275a6f0')
    OR hasTokenCaseInsensitive(Component, 'd275a6f0')
    OR hasTokenCaseInsensitive(ClientRequestId, 'd275a6f0')
    OR hasToken(lower(Message), 'd275a6f0')
    OR hasTokenCaseInsensitive(Properties, 'd275a6f0'))
GROUP BY Source, Level;

-- k23_volume
-- These logs are ASCII, so the stored sizes serve and the text is not read.
SELECT Component, sum(Message.size) AS Characters, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 15:00:00'
GROUP BY Component ORDER BY Characters DESC LIMIT 10;

-- k24_top_messages
SELECT Message, count(*) AS Count FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 12:00:00' AND Level = 'Warning'
GROUP BY Message ORDER BY Count DESC LIMIT 20;

-- k25_all_terms
SELECT Source, count(), uniq(ClientRequestId) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 03:00:00' AND '2014-03-08 09:00:00'
  AND hasToken(lower(Message), 'downloading') AND hasToken(lower(Message), 'avro')
GROUP BY Source;

-- k26_term_prefix
SELECT Node, Level, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 01:00:00' AND '2014-03-08 05:00:00' AND in_term(Message, 'worker00000000073')
GROUP BY Node, Level;

-- k27_status_codes
SELECT Source, g[1] AS Status, toInt32(g[2]) AS Code, count(), max(Timestamp)
FROM (SELECT Source, Timestamp, extractGroups(Message, 'ResultCode=''([^(]*) \\((\\d+)\\)') AS g
      FROM Logs WHERE Component = 'FINALIZER')
GROUP BY Source, Status, Code;

-- k28_kinds
SELECT Level, multiIf(startsWithCaseInsensitive(Message, 'TokenChecker'), 'auth',
                      hasToken(lower(Message), 'router'), 'routing',
                      endsWithCaseInsensitive(Message, 'mailboxes'), 'polling', 'other') AS Kind,
       count()
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 14:00:00' AND '2014-03-08 15:00:00'
GROUP BY Level, Kind;

-- k29_wide_requests
SELECT Timestamp, ClientRequestId, JSONLength(Properties) AS Files FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 02:00:00' AND '2014-03-08 14:00:00'
  AND hasToken(lower(Message), 'ingestioncommand')
ORDER BY Files DESC LIMIT 25;

-- k30_peaks
SELECT Source, max(n), avg(n)
FROM (SELECT Source, count() AS n FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 04:00:00' AND '2014-03-08 10:00:00'
      GROUP BY Source, intDiv(toUnixTimestamp(Timestamp), 10))
GROUP BY Source;

-- k31_lookup
SELECT transform(Component, ['SHIPMENTCACHE', 'CUSTOMSAPI', 'HEALTHSERVICE'],
                 ['logistics', 'logistics', 'platform'], 'billing') AS Team, count(), uniq(Node)
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-08 12:00:00' AND Level = 'Warning'
  AND Component IN ('PAYMENTAPI', 'INVOICEAPI', 'REFUNDHUB', 'SHIPMENTCACHE', 'CUSTOMSAPI',
                    'HEALTHSERVICE')
GROUP BY Team;

-- k32_stack_frame
SELECT Timestamp, Source, Node, ClientRequestId FROM Logs
WHERE indexed(Message, 'retryingstage cs line') AND position(Message, 'RetryingStage.cs:line 33') > 0
ORDER BY Timestamp LIMIT 20;

-- s01_rare_word
SELECT Timestamp, Source, Node, Message FROM Logs WHERE in_term(Message, 'heapdamage');

-- s02_common_word
SELECT Source, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00' AND in_term(Message, 'tokenchecker')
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
WHERE indexed(Message, 'internal server error 500') AND Message LIKE '%Internal Server Error (500)%'
ORDER BY Timestamp;

-- s06_negation
SELECT Level, Component, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 15:00:00' AND Level != 'Information'
  AND NOT startsWith(Message, 'TokenChecker.')
  AND positionCaseInsensitive(Message, 'client-profile') = 0
GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 20;

-- s07_file_name
SELECT Timestamp, Component, Message FROM Logs
WHERE indexed(Message, 'imaginefirst0 42 3') AND Message LIKE '%/IMAGINEFIRST0_42_3.%'
ORDER BY Timestamp;

-- s08_regex
SELECT Source, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 10:00:00' AND '2014-03-08 13:00:00' AND indexed(Message, 'replica')
  AND match(Message, 'selected replica 9\\d\\d for partition')
GROUP BY Source;

-- s09_alternatives
SELECT Source, Level, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 18:00:00'
  AND (in_term(Message, 'timeout') OR in_term(Message, 'unreachable') OR in_term(Message, 'refused'))
GROUP BY Source, Level;

-- s10_capture
SELECT extract(Message, 'table=(\\w+)') AS target, count() FROM Logs
WHERE indexed(Message, 'ingestioncommand') AND startsWith(Message, '$$IngestionCommand')
GROUP BY 1 ORDER BY 2 DESC LIMIT 20;

-- s11_split
SELECT substringIndex(Message, ';', 1) AS exception, count(), uniqExact(ClientRequestId)
FROM Logs WHERE Level = 'Error'
GROUP BY 1 ORDER BY 2 DESC LIMIT 20;

-- s12_json_fields
SELECT p.format, count(), sum(p.rowCount), avg(p.size)
FROM (SELECT JSONExtract(Properties, 'Tuple(format String, rowCount Int64, size Int64)') AS p
      FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00'
        AND Component = 'INGESTOR_EXECUTER')
GROUP BY 1;

-- s13_json_contains
SELECT toStartOfHour(Timestamp) AS hour, count() FROM Logs
PREWHERE Properties LIKE '%"parquet"%'
WHERE JSONExtractString(Properties, 'format') = 'parquet'
GROUP BY 1 ORDER BY 1;

-- s14_many_groups
SELECT Node, Component, count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 18:00:00'
GROUP BY 1, 2 HAVING count(*) > 5 ORDER BY 3 DESC LIMIT 20;

-- s15_count_distinct
-- At these counts uniq is exact, and quicker than uniqExact.
SELECT toStartOfHour(Timestamp) AS hour, uniq(ClientRequestId), uniq(Node)
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 18:00:00'
GROUP BY 1 ORDER BY 1;

-- s16_percentiles
SELECT Source, p[1], p[2]
FROM (SELECT Source,
             quantilesExactInclusive(0.5, 0.99)(JSONExtractInt(Properties, 'compressedSize')) AS p
      FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 00:00:00' AND '2014-03-09 00:00:00' AND Component = 'DOWNLOADER'
      GROUP BY Source);

-- s17_error_rate
SELECT toStartOfMinute(Timestamp) AS minute, countIf(Level = 'Error'),
       100.0 * countIf(Level = 'Warning') / count()
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 15:00:00'
GROUP BY 1 ORDER BY 1;

-- s18_latest_of_node
SELECT * FROM Logs WHERE Node = 'Worker000000000417' ORDER BY Timestamp DESC LIMIT 100;

-- s19_join
SELECT Source, Level, count() FROM Logs
WHERE ClientRequestId IN (SELECT ClientRequestId FROM Logs WHERE Level = 'Critical')
GROUP BY 1, 2;

-- s20_longest_requests
SELECT ClientRequestId, intDiv(dateDiff('ns', min(Timestamp), max(Timestamp)), 100) AS took, count()
FROM Logs WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 18:00:00'
GROUP BY 1 ORDER BY 2 DESC LIMIT 10;

-- s21_last_error
SELECT Source, Timestamp, Node, Message FROM Logs
WHERE Level = 'Error' AND (Source, Timestamp) IN (
    SELECT Source, max(Timestamp) FROM Logs WHERE Level = 'Error' GROUP BY Source)
LIMIT 1 BY Source;

-- s22_grafana_series
SELECT toUnixTimestamp(toStartOfFiveMinutes(Timestamp)) AS time, Level, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00.123' AND '2014-03-08 12:00:00.123'
GROUP BY 1, 2 ORDER BY 1;

-- s23_grafana_logs
SELECT Timestamp, Message, Level FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 06:00:00.123' AND '2014-03-08 12:00:00.123'
  AND in_term(Message, 'expired')
ORDER BY Timestamp DESC LIMIT 1000;

-- s24_grafana_hosts
SELECT DISTINCT Node FROM Logs ORDER BY 1;

-- s25_context
SELECT Timestamp, Node, Level, Message FROM Logs
WHERE Source = 'CUSTOMSENVELOPE3' AND Timestamp < '2014-03-08 11:42:17'
ORDER BY toStartOfHour(Timestamp) DESC, Timestamp DESC LIMIT 50;

-- s26_jumps
SELECT slot, warnings, warnings - lagInFrame(warnings, 1, warnings) OVER (ORDER BY slot) AS rise
FROM (SELECT toStartOfTenMinutes(Timestamp) AS slot, count() AS warnings
      FROM Logs WHERE Level = 'Warning' GROUP BY 1)
ORDER BY rise DESC LIMIT 10;

-- s27_patterns
SELECT replaceRegexpAll(start, '[0-9]+', 'N') AS pattern, sum(n)
FROM (SELECT left(Message, 60) AS start, count() AS n FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 07:00:00' AND '2014-03-08 08:00:00' AND Level = 'Warning'
      GROUP BY start)
GROUP BY 1 ORDER BY 2 DESC LIMIT 15;

-- s28_json_key
SELECT ClientRequestId, max(JSONExtractInt(Properties, 'OriginalSize')), count() FROM Logs
PREWHERE Properties LIKE '%"downloadDuration"%'
WHERE Timestamp BETWEEN '2014-03-08 05:00:00' AND '2014-03-08 11:00:00'
  AND JSONExtractString(Properties, 'downloadDuration') > '00:02:00.0000000'
GROUP BY 1 ORDER BY 2 DESC LIMIT 10;

-- s29_new_offenders
SELECT DISTINCT Source, Component FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 15:00:00' AND Level = 'Error'
  AND (Source, Component) NOT IN (
      SELECT Source, Component FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 11:00:00' AND '2014-03-08 12:00:00' AND Level = 'Error');

-- s30_either
SELECT toHour(Timestamp), lower(Level), count() FROM Logs
WHERE Timestamp >= '2014-03-08' AND Timestamp < '2014-03-09'
  AND (Node = 'Worker000000000088' OR in_term(Message, 'accountnotfound'))
GROUP BY 1, 2;

-- s31_failing_share
SELECT Component, avg(Level != 'Information'), toBool(max(Level = 'Error')), uniq(Source)
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 02:00:00' AND '2014-03-08 20:00:00'
  AND (Component LIKE '%API' OR Component LIKE '%PROXY%')
GROUP BY 1 ORDER BY 2 DESC LIMIT 5;
