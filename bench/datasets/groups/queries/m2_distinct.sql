-- The exact number of ids.
SELECT count(DISTINCT id) FROM transfers;
