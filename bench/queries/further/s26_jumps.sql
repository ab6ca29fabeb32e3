-- The ten minutes in which warnings rose most.
SELECT slot, warnings, warnings - lag(warnings, 1, warnings) OVER (ORDER BY slot) AS rise
FROM (SELECT date_bin('10 minutes', "Timestamp", timestamptz '2014-01-01') AS slot, count(*) AS warnings
      FROM "Logs" WHERE "Level" = 'Warning' GROUP BY 1) slots
ORDER BY rise DESC LIMIT 10;
