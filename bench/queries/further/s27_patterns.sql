-- The commonest warnings once their numbers are masked.
SELECT regexp_replace(left("Message", 60), '[0-9]+', 'N', 'g') AS pattern, count(*) FROM "Logs"
WHERE "Timestamp" BETWEEN '2014-03-08 07:00:00' AND '2014-03-08 08:00:00' AND "Level" = 'Warning'
GROUP BY 1 ORDER BY 2 DESC LIMIT 15;
