# A materialized view under concurrent writers. Each read gives the view beside the same summary of
# the table, in which ids are powers of two. Only retention may wait.

setup
{
    CREATE TABLE t (id int, at timestamptz DEFAULT '2024-01-01Z') USING logs_am
        WITH (autovacuum_enabled = off);
    INSERT INTO t VALUES (1), (2);
    DO $$ BEGIN PERFORM logs_am.create_materialized_view(
        false, '', '', 'v', '', 't', 't | summarize total = sum(id) by at'); END $$;
    CREATE VIEW both_sums AS SELECT (SELECT total FROM v) AS view, (SELECT sum(id) FROM t) AS source;
}
teardown { DROP VIEW both_sums; DROP TABLE t; }

session a
setup { SET logs_am.view_batch_rows = 1; }
step a_begin { BEGIN; }
step a_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE both_sums; }
step a_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_lazy { SET LOCAL logs_am.view_batch_rows = 1000; }
step a_insert { INSERT INTO t VALUES (4); }
step a_delete { DELETE FROM t WHERE id = 1; }
step a_read { TABLE both_sums; }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET logs_am.view_batch_rows = 1; }
step b_begin { BEGIN; }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_insert { INSERT INTO t VALUES (8); }
step b_more { INSERT INTO t VALUES (16); }
step b_delete { DELETE FROM t WHERE id = 2; }
step b_vacuum { VACUUM t; }
step b_rewrite { VACUUM FULL t; }
step b_expire { SELECT logs_am.drop_before('t', '2025-01-01Z'); }
step b_read { TABLE both_sums; }
step b_commit { COMMIT; }

session c
step c_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS started; }
step c_read { TABLE both_sums; COMMIT; }

# The bookmark passes a row that commits late, or never.
permutation a_begin a_lazy a_insert b_insert b_read a_commit b_read b_more b_read
permutation a_begin a_lazy a_insert b_insert a_rollback b_more b_read

# A writer has advanced the view, and has not ended.
permutation a_begin a_insert b_insert b_delete b_vacuum b_read a_read a_commit b_read b_more b_read
permutation a_begin a_insert b_insert a_rollback b_read b_more b_read

# The groups are recomputed while another's delete is under way.
permutation a_begin a_insert b_begin b_delete a_delete a_commit a_read b_commit b_read b_vacuum b_read

# An older snapshot neither advances nor fails.
permutation a_snapshot b_insert b_delete a_insert a_delete a_read a_commit b_read b_more b_read
permutation a_serializable b_serializable a_insert b_insert a_commit b_commit b_read
permutation c_snapshot b_insert b_delete b_rewrite b_more c_read

# The view keeps the rows that retention drops.
permutation b_vacuum a_begin a_insert b_expire a_commit b_read b_rewrite b_read

# While it waits it holds no row, so the writer can delete one.
permutation b_vacuum a_begin a_insert b_expire a_delete a_rollback b_read
permutation b_vacuum a_begin a_insert b_expire a_delete a_commit b_read b_rewrite b_read
