-- The slowest downloads, found by a key of their properties.
SELECT "ClientRequestId", max(("Properties" ->> 'OriginalSize')::bigint) AS bytes, count(*)
FROM "Logs"
WHERE "Timestamp" BETWEEN '2014-03-08 05:00:00' AND '2014-03-08 11:00:00' AND "Properties" ? 'downloadDuration'
  AND ("Properties" ->> 'downloadDuration')::interval > interval '2 minutes'
GROUP BY 1 ORDER BY 2 DESC LIMIT 10;
