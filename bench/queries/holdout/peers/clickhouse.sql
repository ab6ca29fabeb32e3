-- The holdout queries for ClickHouse. The data set's scripts define the further functions.

-- h01_stuck_files
SELECT Source, count(), sum(started - done)
FROM (SELECT Source, countIf(Component = 'DOWNLOADER') AS started, count() - started AS done FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00'
        AND Component IN ('DOWNLOADER', 'INGESTOR_EXECUTER')
      GROUP BY Source, ClientRequestId HAVING started > done)
GROUP BY Source;

-- h02_outcome_codes
SELECT extract(Message, 'Outcome=(0x[0-9]+)') AS Outcome, count() AS Errors, min(Timestamp) FROM Logs
WHERE Level = 'Error' AND hasToken(lower(Message), 'outcome')
GROUP BY Outcome ORDER BY Errors DESC LIMIT 10;

-- h03_two_words
SELECT Source, toStartOfInterval(Timestamp, INTERVAL 30 MINUTE) AS Bin, count(), uniq(Component) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 16:00:00' AND '2014-03-08 19:00:00'
  AND hasToken(lower(Message), 'zstd') AND NOT startsWithCaseInsensitive(Message, 'Edge')
GROUP BY Source, Bin;

-- h04_quiet_nodes
SELECT Node, max(Timestamp) AS LastSeen FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 20:00:00' AND '2014-03-08 22:00:00'
GROUP BY Node ORDER BY LastSeen LIMIT 15;

-- h05_throughput
SELECT JSONExtractString(Properties, 'format') AS Format, toStartOfHour(Timestamp) AS Bin,
       sum(JSONExtractInt(Properties, 'rowCount')), max(ticks(JSONExtractString(Properties, 'duration')))
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 08:00:00' AND '2014-03-08 16:00:00'
  AND starts_with(Message, 'IngestionCompletionEvent', 'ingestioncompletionevent')
GROUP BY Format, Bin;

-- h06_around_alerts
SELECT Node, count(), countIf(Level = 'Warning') FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 10:00:00' AND '2014-03-08 14:00:00'
  AND Node IN (SELECT Node FROM Logs WHERE Level = 'Critical')
GROUP BY Node;

-- h07_one_table
SELECT Timestamp, Source, Message FROM Logs WHERE hasToken(lower(Message), 'weatherrows')
ORDER BY Timestamp DESC LIMIT 30;

-- h08_suffix
SELECT Source, toStartOfDay(Timestamp) AS Day, count() FROM Logs
WHERE indexed(Message, 'json gz') AND endsWithCaseInsensitive(Message, '.json.gz"')
GROUP BY Source, Day;

-- h09_first_and_last
SELECT Source, Level, min(Timestamp), max(Timestamp), count() FROM Logs
WHERE Level IN ('Warning', 'Error', 'Critical') GROUP BY Source, Level;

-- h10_third_page
SELECT Timestamp, Source, Node, Message FROM Logs
WHERE Component = 'COUPONCACHE' AND Level = 'Warning'
ORDER BY Timestamp DESC LIMIT 100 OFFSET 200;

-- h11_bursts
SELECT Source, toStartOfMinute(Timestamp) AS minute, count() FROM Logs
WHERE Timestamp >= '2014-03-08' AND Timestamp < '2014-03-09' AND Level = 'Error'
GROUP BY Source, minute HAVING count() >= 5;

-- h12_host_and_word
SELECT Source, count(), uniq(Node) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 04:00:00' AND '2014-03-08 16:00:00'
  AND indexed(Message, 'harbourbroker net') AND Message LIKE '%.HARBOURBROKER.net/lease%'
GROUP BY Source;

-- h13_compression
SELECT Source, sum(JSONExtractInt(Properties, 'compressedSize')), sum(JSONExtractInt(Properties, 'OriginalSize'))
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 23:00:00' AND Component = 'DOWNLOADER'
GROUP BY Source;

-- h14_first_words
SELECT substringIndex(substringIndex(Message, ' ', 1), '.', 1) AS word, count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 09:15:00' AND Level != 'Error'
GROUP BY word;

-- h15_subtotals
SELECT if(Source = '', 'all', Source), if(Level = '', 'all', Level), count() FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 13:00:00' AND '2014-03-08 15:00:00'
GROUP BY ROLLUP (Source, Level);
