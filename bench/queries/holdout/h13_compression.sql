-- Bytes downloaded and what they unpack to, by source.
SELECT "Source", sum(("Properties" ->> 'compressedSize')::bigint) AS packed,
       sum(("Properties" ->> 'OriginalSize')::bigint) AS unpacked
FROM "Logs"
WHERE "Timestamp" BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 23:00:00' AND "Component" = 'DOWNLOADER'
GROUP BY 1;
