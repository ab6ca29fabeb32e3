-- psql gets :retention, a timespan.
CREATE EXTENSION logs_am;

CREATE TABLE "Soak" (
    "Timestamp" timestamptz, "Writer" integer, "Batch" bigint, "Row" integer, "DeviceId" text,
    "Level" text, "Message" text, "Properties" jsonb
) USING logs_am;

CREATE FUNCTION soak_rows(writer integer, batch bigint, first integer, last integer)
RETURNS SETOF "Soak" LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT now(), writer, batch, n, 'sensor-' || dice % 500,
           CASE WHEN dice % 50 = 0 THEN 'Error' WHEN dice % 9 = 0 THEN 'Warning' ELSE 'Info' END,
           CASE WHEN dice % 50 = 0 THEN 'timeout after ' || dice % 3000 || ' ms calling billing'
                WHEN dice % 3 = 0 THEN 'cache miss for key item:' || dice % 20000
                ELSE 'request ' || to_hex(dice) || ' served from 10.0.' || writer || '.' || dice % 200
           END,
           jsonb_build_object('status', 200 + dice % 4 * 100, 'ms', dice % 997)
    FROM generate_series(first, last) AS n,
         LATERAL (SELECT hashint8(batch * 100000 + n * 10 + writer) & 2147483647) AS d(dice);
END;

SELECT * FROM kql($kql$
    .create materialized-view Totals on table Soak {
        Soak
        | summarize Rows = count(), BatchSum = sum(Batch), LastBatch = max(Batch),
            Devices = dcount(DeviceId), Ms = avg(tolong(Properties.ms)) by bin(Timestamp, 1m), Writer
    }
$kql$);

SELECT * FROM kql($kql$
    .create materialized-view LastSeen on table Soak {
        Soak | summarize arg_max(Timestamp, *) by DeviceId
    }
$kql$);

\set policy '.alter-merge table Soak policy retention softdelete = ' :retention
SELECT * FROM kql(:'policy');
