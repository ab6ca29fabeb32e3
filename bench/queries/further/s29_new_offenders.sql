-- Components with errors in the afternoon that had none in the hour before it.
SELECT DISTINCT "Source", "Component" FROM "Logs" l
WHERE "Timestamp" BETWEEN '2014-03-08 12:00:00' AND '2014-03-08 15:00:00' AND "Level" = 'Error'
  AND NOT EXISTS (
      SELECT FROM "Logs" earlier
      WHERE earlier."Timestamp" BETWEEN '2014-03-08 11:00:00' AND '2014-03-08 12:00:00'
        AND earlier."Level" = 'Error'
        AND earlier."Source" = l."Source" AND earlier."Component" = l."Component");
