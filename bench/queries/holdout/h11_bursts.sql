-- The minutes in which a source logged more than a few errors.
SELECT "Source", date_trunc('minute', "Timestamp") AS minute, count(*) FROM "Logs"
WHERE "Timestamp" >= '2014-03-08' AND "Timestamp" < '2014-03-09' AND "Level" = 'Error'
GROUP BY 1, 2 HAVING count(*) >= 5;
