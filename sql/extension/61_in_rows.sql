
-- The ranges are ascending pairs of row numbers: first, end, first, end, ...
CREATE FUNCTION logs_am.in_rows("row" tid, ranges bigint[]) RETURNS boolean
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'logs_am_in_rows';
COMMENT ON FUNCTION logs_am.in_rows IS 'limits a scan to ranges of row numbers';
