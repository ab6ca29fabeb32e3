-- Two unrelated leads at once: one node, or one kind of exception.
SELECT extract(hour FROM "Timestamp") AS hour, lower("Level") AS level, count(*) FROM "Logs"
WHERE "Timestamp" >= '2014-03-08' AND "Timestamp" < '2014-03-09'
  AND ("Node" = 'Worker000000000088' OR lower("Message") LIKE '%accountnotfound%')
GROUP BY 1, 2;
