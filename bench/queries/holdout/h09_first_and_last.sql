-- How long each level has been occurring in each source.
SELECT "Source", "Level", min("Timestamp"), max("Timestamp"), count(*) FROM "Logs"
WHERE "Level" IN ('Warning', 'Error', 'Critical') GROUP BY 1, 2;
