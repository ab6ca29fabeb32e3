-- The holdout queries for DuckDB. The data set's script defines the further functions.

-- h01_stuck_files
SELECT Source, count(*), sum(started - done)
FROM (SELECT Source, count(*) FILTER (Component = 'DOWNLOADER') AS started, count(*) - started AS done
      FROM Logs
      WHERE Timestamp BETWEEN '2014-03-08 06:00:00' AND '2014-03-08 12:00:00'
        AND Component IN ('DOWNLOADER', 'INGESTOR_EXECUTER')
      GROUP BY Source, ClientRequestId)
WHERE started > done GROUP BY Source;

-- h02_outcome_codes
SELECT regexp_extract(Message, 'Outcome=(0x[0-9]+)', 1), count(*) AS errors, min(Timestamp) FROM Logs
WHERE Level = 'Error' AND has(Message, 'outcome')
GROUP BY 1 ORDER BY errors DESC LIMIT 10;

-- h03_two_words
SELECT Source, time_bucket(INTERVAL 30 MINUTE, Timestamp), count(*), count(DISTINCT Component) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 16:00:00' AND '2014-03-08 19:00:00'
  AND has(Message, 'zstd') AND lower(left(Message, 4)) <> 'edge'
GROUP BY ALL;

-- h04_quiet_nodes
SELECT Node, max(Timestamp) AS last_seen FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 20:00:00' AND '2014-03-08 22:00:00'
GROUP BY Node ORDER BY last_seen LIMIT 15;

-- h05_throughput
SELECT Properties ->> 'format', date_trunc('hour', Timestamp), sum((Properties ->> 'rowCount')::BIGINT),
       max(ticks(Properties ->> 'duration'))
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 08:00:00' AND '2014-03-08 16:00:00'
  AND lower(left(Message, 24)) = 'ingestioncompletionevent'
GROUP BY ALL;

-- h06_around_alerts
SELECT Node, count(*), count(*) FILTER (Level = 'Warning') FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 10:00:00' AND '2014-03-08 14:00:00'
  AND Node IN (SELECT Node FROM Logs WHERE Level = 'Critical')
GROUP BY Node;

-- h07_one_table
SELECT Timestamp, Source, Message FROM Logs WHERE has(Message, 'weatherrows')
ORDER BY Timestamp DESC LIMIT 30;

-- h08_suffix
SELECT Source, date_trunc('day', Timestamp)::TIMESTAMP, count(*) FROM Logs
WHERE lower(right(Message, 9)) = '.json.gz"' GROUP BY ALL;

-- h09_first_and_last
SELECT Source, Level, min(Timestamp), max(Timestamp), count(*) FROM Logs
WHERE Level IN ('Warning', 'Error', 'Critical') GROUP BY ALL;

-- h10_third_page
SELECT Timestamp, Source, Node, Message FROM Logs
WHERE Component = 'COUPONCACHE' AND Level = 'Warning'
ORDER BY Timestamp DESC LIMIT 100 OFFSET 200;

-- h11_bursts
SELECT Source, date_trunc('minute', Timestamp), count(*) FROM Logs
WHERE Timestamp >= '2014-03-08' AND Timestamp < '2014-03-09' AND Level = 'Error'
GROUP BY ALL HAVING count(*) >= 5;

-- h12_host_and_word
SELECT Source, count(*), count(DISTINCT Node) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 04:00:00' AND '2014-03-08 16:00:00'
  AND Message LIKE '%.HARBOURBROKER.net/lease%'
GROUP BY Source;

-- h13_compression
SELECT Source, sum((Properties ->> 'compressedSize')::BIGINT), sum((Properties ->> 'OriginalSize')::BIGINT)
FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 23:00:00' AND Component = 'DOWNLOADER'
GROUP BY Source;

-- h14_first_words
SELECT split_part(split_part(Message, ' ', 1), '.', 1), count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 09:15:00' AND Level <> 'Error'
GROUP BY 1;

-- h15_subtotals
SELECT coalesce(Source, 'all'), coalesce(Level, 'all'), count(*) FROM Logs
WHERE Timestamp BETWEEN '2014-03-08 13:00:00' AND '2014-03-08 15:00:00'
GROUP BY ROLLUP (Source, Level);
