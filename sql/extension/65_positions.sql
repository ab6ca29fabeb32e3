
-- For kql tail and kql -C

-- With look_back of 0 or more it makes a bookmark, and gives ranges of at least so many of the
-- newest rows. Otherwise it gives the ranges of the rows that are new since the bookmark.
CREATE FUNCTION logs_am.new_rows(
    "table" regclass, INOUT bookmark bigint[], look_back bigint,
    OUT partitions oid[], OUT firsts tid[], OUT lasts tid[],
    OUT has_more boolean, OUT is_lost boolean
) LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_new_rows';
COMMENT ON FUNCTION logs_am.new_rows IS 'the TID ranges of the rows committed since a bookmark';

CREATE FUNCTION logs_am.rows_around(
    "table" regclass, "row" tid, count integer, OUT first tid, OUT last tid
) LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'logs_am_rows_around';
COMMENT ON FUNCTION logs_am.rows_around IS 'the TID range of so many rows before and after one';

-- Where a table's rows went when it got another file: see src/am/moves.h.
CREATE TABLE logs_am.moved_rows (
    table_oid oid NOT NULL,
    moved_at timestamptz NOT NULL,
    old_file oid NOT NULL,
    new_file oid NOT NULL,
    known_from bigint NOT NULL,
    new_end bigint NOT NULL,
    runs bytea NOT NULL
) USING heap;
CREATE INDEX moved_rows_by_table ON logs_am.moved_rows (table_oid);
