
CREATE FUNCTION logs_am.scan_totals(
    OUT stripes_read bigint, OUT stripes_skipped bigint,
    OUT blocks_read bigint, OUT blocks_skipped bigint,
    OUT bytes_read bigint
) LANGUAGE c AS 'MODULE_PATHNAME', 'logs_am_scan_totals';
COMMENT ON FUNCTION logs_am.scan_totals IS 'what the scans of this connection have read so far';
