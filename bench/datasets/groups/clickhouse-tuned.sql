-- Sorted by what the queries group by.

-- create
CREATE TABLE transfers (id Int64, size Int64) ENGINE = MergeTree ORDER BY id;
