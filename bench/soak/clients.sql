-- Scripts for pgbench. A writer's :batch counts its transactions, each of :rows rows.

-- write
\set batch :batch + 1
INSERT INTO "Soak" SELECT * FROM soak_rows(:writer, :batch, 1, :rows);

-- write-with-rollback
\set batch :batch + 1
BEGIN;
INSERT INTO "Soak" SELECT * FROM soak_rows(:writer, :batch, 1, 1);
SAVEPOINT bad_row;
INSERT INTO "Soak" SELECT * FROM soak_rows(:writer, :batch, 0, 0);
ROLLBACK TO bad_row;
INSERT INTO "Soak" SELECT * FROM soak_rows(:writer, :batch, 2, :rows);
COMMIT;

-- tile-series
SELECT floor(extract(epoch from "Timestamp")/5)*5 AS "time", "Level", count(*) FROM "Soak"
WHERE "Timestamp" BETWEEN now() - interval '1 min' AND now() GROUP BY 1, 2 ORDER BY 1;

-- tile-lines
SELECT "Timestamp", "Message" FROM "Soak"
WHERE "Timestamp" BETWEEN now() - interval '5 min' AND now() AND "Message" ILIKE '%timeout%'
ORDER BY "Timestamp" DESC LIMIT 1000;

-- tile-drop-down
SELECT DISTINCT "DeviceId" FROM "Soak";

-- tile-search
\set device random(0, 499)
SELECT * FROM kql($kql$
    Soak | where DeviceId == 'sensor-:device' and Message has 'timeout' | summarize count() by Writer
$kql$);

-- tile-cached
SELECT * FROM kql($kql$
    set query_results_cache_max_age = time(10s);
    Soak | summarize percentile(tolong(Properties.ms), 95) by bin(Timestamp, 1m), Level
$kql$);

-- tile-totals
SELECT * FROM kql($kql$ Totals | summarize sum(Rows) by Timestamp | sort by Timestamp asc $kql$);

-- tile-last-seen
SELECT * FROM kql($kql$
    materialized_view('LastSeen', 1m) | top 20 by Timestamp asc | project DeviceId, Timestamp, Level
$kql$);
