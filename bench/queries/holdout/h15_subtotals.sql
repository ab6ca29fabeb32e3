-- Rows by source and level, with subtotals.
SELECT coalesce("Source", 'all'), coalesce("Level", 'all'), count(*) FROM "Logs"
WHERE "Timestamp" BETWEEN '2014-03-08 13:00:00' AND '2014-03-08 15:00:00'
GROUP BY ROLLUP ("Source", "Level");
