-- How many ids occur how often, with the ids as text.
SELECT times, count(*) FROM (SELECT count(*) AS times FROM transfers GROUP BY id::text) ids
GROUP BY 1;
