-- Leases on the hosts of one service.
SELECT "Source", count(*), count(DISTINCT "Node") FROM "Logs"
WHERE "Timestamp" BETWEEN '2014-03-08 04:00:00' AND '2014-03-08 16:00:00'
  AND "Message" LIKE '%.HARBOURBROKER.net/lease%'
GROUP BY 1;
