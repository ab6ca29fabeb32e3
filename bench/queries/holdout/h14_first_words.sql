-- What a quarter of an hour's messages start with.
SELECT split_part(split_part("Message", ' ', 1), '.', 1) AS word, count(*) FROM "Logs"
WHERE "Timestamp" BETWEEN '2014-03-08 09:00:00' AND '2014-03-08 09:15:00' AND "Level" <> 'Error'
GROUP BY 1;
