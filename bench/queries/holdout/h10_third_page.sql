-- The third page of one component's warnings.
SELECT "Timestamp", "Source", "Node", "Message" FROM "Logs"
WHERE "Component" = 'COUPONCACHE' AND "Level" = 'Warning'
ORDER BY "Timestamp" DESC LIMIT 100 OFFSET 200;
