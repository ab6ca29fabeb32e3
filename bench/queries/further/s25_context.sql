-- What one source logged just before a given moment.
SELECT "Timestamp", "Node", "Level", "Message" FROM "Logs"
WHERE "Source" = 'CUSTOMSENVELOPE3' AND "Timestamp" < '2014-03-08 11:42:17'
ORDER BY "Timestamp" DESC LIMIT 50;
