-- Ids in scattered order, since an odd factor permutes the numbers below 2^32. Each occurs once,
-- but for one in a thousand, which comes again half the table away.
COPY (SELECT (if(n % 1000 = 0, n % ({rows}::BIGINT // 2), n)::HUGEINT * 2654435761 % 4294967296)::BIGINT,
             hash(n) % 1000
      FROM range({start}, {end}) lines(n))
TO '{file}' (HEADER false);
