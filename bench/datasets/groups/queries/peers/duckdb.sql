-- The queries on many groups for DuckDB.

-- m1_largest
SELECT id, sum(size) FROM transfers GROUP BY id ORDER BY 2 DESC LIMIT 10;

-- m2_distinct
SELECT count(DISTINCT id) FROM transfers;

-- m3_text_keys
SELECT times, count(*) FROM (SELECT count(*) AS times FROM transfers GROUP BY id::VARCHAR)
GROUP BY 1;
