-- The API components with the largest share of rows above the lowest level.
SELECT "Component", avg(CASE WHEN "Level" = 'Information' THEN 0 ELSE 1 END) AS share,
       bool_or("Level" = 'Error') AS had_errors, count(DISTINCT "Source") AS sources
FROM "Logs"
WHERE "Timestamp" BETWEEN '2014-03-08 02:00:00' AND '2014-03-08 20:00:00'
  AND ("Component" LIKE '%API' OR "Component" LIKE '%PROXY%')
GROUP BY 1 ORDER BY 2 DESC LIMIT 5;
