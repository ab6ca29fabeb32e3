-- The queries on many groups for ClickHouse.

-- m1_largest
SELECT id, sum(size) FROM transfers GROUP BY id ORDER BY 2 DESC LIMIT 10
SETTINGS optimize_aggregation_in_order = 1;

-- m2_distinct
SELECT count(*) FROM (SELECT DISTINCT id FROM transfers);

-- m3_text_keys
SELECT times, count(*) FROM (SELECT count(*) AS times FROM transfers GROUP BY toString(id))
GROUP BY 1;
