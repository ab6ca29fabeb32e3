"""kql tail and kql -C, which both read rows by their place in a table."""

import json
import os
import random
import select
import signal

import psycopg2
from support import TIMEOUT, DatabaseTest, output_of, wait_until

TAILS = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'kql'"
MARK = 10**9


class Tail(DatabaseTest):
    def setUp(self):
        self.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (n bigint, s text) USING logs_am")
        self.marks = MARK

    def follow(self, query, *options, user=None):
        target = ["-d", f"options=-crole={user}"] if user else []
        self.tail = self.start("kql", "tail", "-o", "json", *target, *options, query)
        self.addCleanup(self.tail.communicate)
        self.addCleanup(self.tail.kill)
        self.unread = b""
        polled = f"SELECT count(*) {TAILS} AND query = 'COMMIT' AND state = 'idle'"
        wait_until(lambda: self.sql(polled) == "1", "tail has started")

    def next_row(self):
        while b"\n" not in self.unread:
            self.assertTrue(select.select([self.tail.stdout], [], [], TIMEOUT)[0])
            more = os.read(self.tail.stdout.fileno(), 4096)
            if not more:
                self.fail(self.tail.stderr.read())
            self.unread += more
        line, self.unread = self.unread.split(b"\n", 1)
        return json.loads(line)

    def shown(self):
        """All that tail prints before a row that is committed now."""
        self.marks += 1
        self.sql(f"INSERT INTO t VALUES ({self.marks}, 'hit')")
        return list(iter(lambda: self.next_row()["n"], self.marks))

    def pause(self):
        """Stops tail until SIGCONT, without the lock that it may have just then."""
        self.tail.send_signal(signal.SIGSTOP)
        self.sql(f"SELECT pg_terminate_backend(pid) {TAILS}")

    def writer(self):
        connection = psycopg2.connect(dbname=self.database)
        self.addCleanup(connection.close)
        return connection

    @staticmethod
    def insert(writer, first, count):
        writer.cursor().execute(
            "INSERT INTO t SELECT n, 'hit' FROM generate_series(%s, %s) n",
            (first, first + count - 1),
        )

    def test_the_last_rows_and_then_the_new_ones(self):
        self.sql(
            "INSERT INTO t SELECT n, CASE WHEN n % 30000 = 0 THEN 'a hit' END "
            "FROM generate_series(1, 140000) n"
        )
        self.follow("let hits = t | where s has 'hit'; hits | project n", "-n", "3")
        self.assertEqual(self.shown(), [60000, 90000, 120000])
        self.sql("INSERT INTO t VALUES (1, 'hit'), (2, 'miss')")
        self.assertEqual(self.shown(), [1])
        self.tail.send_signal(signal.SIGINT)
        self.assertEqual(self.tail.wait(), 0)

    def test_a_commit_from_before_the_start(self):
        late = self.writer()
        self.insert(late, 1, 1)
        self.sql("INSERT INTO t SELECT n, 'old' FROM generate_series(1, 140000) n")
        self.follow("t", "-n", "0")
        self.assertEqual(self.shown(), [])
        late.commit()
        self.assertEqual(self.shown(), [1])

    def test_each_row_once_whatever_the_writers_do(self):
        chance = random.Random(6)
        writers = [(self.writer(), []) for _ in range(4)]
        committed, shown, first = [], [], 0
        self.follow("t")
        for step in range(120):
            writer, held = chance.choice(writers)
            action = chance.choice(["insert"] * 4 + ["commit", "commit", "rollback", "upkeep"])
            if action == "insert":
                count = 70000 if step % 40 == 7 else chance.choice([1, 1, 3, 200, 3000])
                self.insert(writer, first, count)
                held += range(first, first + count)
                first += count
            elif action == "upkeep":
                self.sql(chance.choice(["VACUUM FREEZE t", "SELECT logs_am.seal('t')"]))
            else:
                getattr(writer, action)()
                committed += held if action == "commit" else []
                held.clear()
            if step % 12 == 11:
                self.sql(f"SELECT pg_terminate_backend(pid) {TAILS} AND {step} % 24 = 23")
                shown += self.shown()
                self.assertTrue(sorted(shown) == sorted(committed), f"at step {step}")

    def test_a_poll_reads_only_the_new_rows(self):
        self.sql("INSERT INTO t SELECT generate_series(1, 400000)")
        bookmark = self.sql("SELECT bookmark FROM logs_am.new_rows('t', '{}', 0)")
        self.sql("INSERT INTO t VALUES (0)")
        poll = f"logs_am.new_rows('t', '{bookmark}', -1)"
        place = self.sql("SELECT ctid FROM t WHERE n = 0")
        self.assertEqual(self.sql(f"SELECT lasts[1] FROM {poll}"), place)
        # The first call fills the connection's caches.
        explain = "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON)"
        plan = self.sql(f"SELECT FROM {poll}; {explain} SELECT {poll}")
        self.assertLess(json.loads(plan)[0]["Plan"]["Shared Hit Blocks"], 40)

    def test_new_columns_partitions_and_lookups(self):
        self.sql(
            """
            DROP TABLE t;
            CREATE TABLE t (n bigint, s text) PARTITION BY RANGE (n);
            CREATE TABLE high PARTITION OF t FOR VALUES FROM (100) TO (MAXVALUE) USING logs_am;
            INSERT INTO t VALUES (100, 'hit');
            """
        )
        self.follow("t | where s in (t | where n == 100 | project s)")
        self.assertEqual(self.shown(), [100])
        self.sql(
            """
            CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (100) USING logs_am;
            ALTER TABLE t ADD COLUMN extra int;
            INSERT INTO t VALUES (1, 'hit', 5), (2, 'miss', 6);
            """
        )
        self.assertEqual(self.next_row(), {"n": 1, "s": "hit", "extra": 5})
        self.assertEqual(self.shown(), [])

    def test_search_names_the_table(self):
        self.sql("INSERT INTO t VALUES (1, 'a hit'), (2, 'a miss')")
        self.follow("public.t | search 'hit'")
        self.assertEqual(self.next_row(), {"$table": "t", "n": 1, "s": "a hit"})

    def test_truncate_makes_all_rows_new(self):
        self.follow("t", "-n", "1")
        self.shown()
        for before in "", "ALTER TABLE t ALTER n TYPE numeric;":
            refill = "TRUNCATE t; INSERT INTO t SELECT generate_series(1, 30)"
            self.sql(f"BEGIN; {before} {refill}; COMMIT")
            self.assertEqual(self.shown(), list(range(1, 31)))

    def test_each_row_once_across_rewrites(self):
        self.sql("INSERT INTO t SELECT -n FROM generate_series(1, 160000) n; CREATE INDEX ON t (n)")
        self.follow("t", "-n", "0")
        rewrites = [
            "VACUUM FULL t",
            "DELETE FROM t WHERE n < 0 AND n % 7 = 0; ALTER TABLE t ALTER n TYPE numeric",
            "CLUSTER t USING t_n_idx; VACUUM FULL t",
            "ALTER TABLE t SET UNLOGGED; ALTER TABLE t ALTER n TYPE bigint",
            "SET allow_in_place_tablespaces = on; CREATE TABLESPACE {0} LOCATION '';"
            "ALTER TABLE t SET TABLESPACE {0}; ALTER TABLE t SET TABLESPACE pg_default;"
            "DROP TABLESPACE {0}",
        ]
        for step, rewrite in enumerate(rewrites):
            first, late = step * 1000, self.writer()
            self.insert(late, first, 100)
            self.assertEqual(self.shown(), [])
            self.pause()
            late.commit()
            self.sql(
                f"INSERT INTO t SELECT generate_series({first + 199}, {first + 100}, -1);"
                f"{rewrite.format(self.database)};"
                f"INSERT INTO t SELECT generate_series({first + 200}, {first + 299})"
            )
            self.tail.send_signal(signal.SIGCONT)
            self.assertEqual(sorted(self.shown()), list(range(first, first + 300)), rewrite)

    def test_a_lost_place_is_reported(self):
        self.follow("t")
        self.shown()
        self.pause()
        self.sql("VACUUM FULL t; DELETE FROM logs_am.moved_rows")
        self.tail.send_signal(signal.SIGCONT)
        self.assertEqual(self.shown(), [MARK + 1])
        self.tail.send_signal(signal.SIGINT)
        self.assertIn(b"lost the place", self.tail.stderr.read())

    def test_grants_and_row_security_hold(self):
        user = f"reader_{self.database}"
        self.sql(f"CREATE ROLE {user}")
        self.addCleanup(self.sql, f"DROP OWNED BY {user}; DROP ROLE {user}")
        for call in "new_rows('t', '{}', 0)", "rows_around('t', '(0,1)', 1)":
            self.assertIn("denied", self.sql_error(f"SET ROLE {user}; SELECT logs_am.{call}"))
        self.sql(
            f"GRANT SELECT ON t TO {user}; ALTER TABLE t ENABLE ROW LEVEL SECURITY;"
            "CREATE POLICY open ON t USING (s <> 'secret')"
        )
        self.follow("t", user=user)
        self.sql("INSERT INTO t VALUES (1, 'secret'), (2, 'plain')")
        self.assertEqual(self.shown(), [2])
        near = self.command("kql", "-d", f"options=-crole={user}", "-C", "3", "t | where n == 2")
        self.assertNotIn("secret", output_of(near))

    def test_a_closed_pipe_ends_it(self):
        self.follow("t")
        self.tail.stdout.close()
        self.assertEqual(self.tail.wait(TIMEOUT), 0)

    def test_refusals(self):
        self.sql("CREATE TABLE IF NOT EXISTS plain (n int)")
        for query, message in [
            ("t | summarize count()", "column 5: kql tail cannot be used with 'summarize'"),
            ("union t, t", "cannot be used with 'union'"),
            ("search 'x'", "starts with one table"),
            ("let a = t; a | where n in (a | project n)", "used only once"),
            ("t | where nn == 1", "Did you mean 'n'?"),
            ("plain", "not a logs_am table"),
        ]:
            with self.subTest(query=query):
                done = self.command("kql", "tail", query)
                self.assertEqual(done.returncode, 1)
                self.assertIn(message, done.stderr)
        for bookmark in "{1}", "{1,1,1,9}", "{1,1,1,-1}", "{1,1,NULL,0}":
            error = self.sql_error(f"SELECT logs_am.new_rows('t', '{bookmark}', -1)")
            self.assertIn("the bookmark is not one", error)


class Context(DatabaseTest):
    def near(self, count, query):
        lines = output_of(self.command("kql", "-o", "json", "-C", count, query)).splitlines()
        return [(row["$group"], row["$hit"], row["n"]) for row in map(json.loads, lines)]

    def test_it_is_what_grep_shows(self):
        chance = random.Random(6)
        rows = [n for n in range(1, 135001) if n % 7 != 3]
        hits = {1, 131072, 131074, 135000, *chance.sample(range(1, 300), 25)}
        for table, method in ("ours", "logs_am"), ("plain", "heap"):
            self.sql(
                f"""
                CREATE TABLE {table} (n int, s text) USING {method};
                INSERT INTO {table} SELECT n, CASE WHEN n IN {tuple(hits)} THEN 'hit' ELSE 'no' END
                    FROM generate_series(1, 135000) n;
                DELETE FROM {table} WHERE n % 7 = 3;
                """
            )
            lines = "".join(f"{n} {'hit' if n in hits else 'no'}\n" for n in rows)
            for count in 0, 2, 20:
                grep = output_of(self.command("grep", "-C", count, "hit", stdin=lines))
                expected = [line.split() for line in grep.splitlines() if line != "--"]
                self.assertEqual(
                    [(hit, n) for _, hit, n in self.near(count, f"{table} | search 'hit'")],
                    [(">" if s == "hit" else "", int(n)) for n, s in expected],
                )

    def test_groups_stay_within_a_file(self):
        self.sql(
            """
            CREATE TABLE files (n int, "File" text) USING logs_am;
            INSERT INTO files SELECT n, CASE WHEN n < 5 THEN 'a' ELSE 'b' END
                FROM generate_series(1, 20) n;
            """
        )
        self.assertEqual(
            self.near(1, "files | where n in (4, 10, 11)"),
            [(1, "", 3), (1, ">", 4), (2, "", 9), (2, ">", 10), (2, ">", 11), (2, "", 12)],
        )
        self.assertEqual(self.near(0, "files | search '0' or '1'"), [(1, ">", 1)])
        self.assertIn("'count'", self.command("kql", "-C", 1, "files | count").stderr)

    def test_tid_ranges_in_both_directions(self):
        self.sql(
            "CREATE TABLE r (n int) USING logs_am; INSERT INTO r SELECT generate_series(1, 999)"
        )
        within = "FROM r WHERE ctid > '(0,255)' AND ctid <= '(1,2)'"
        self.assertIn("Tid Range Scan", self.sql(f"EXPLAIN SELECT n {within}"))
        cursor = f"BEGIN; DECLARE c SCROLL CURSOR FOR SELECT n {within};"
        fetched = self.sql(f"{cursor} FETCH ALL c; FETCH BACKWARD ALL c; FETCH c")
        self.assertEqual(fetched.split(), "256 257 258 258 257 256 256".split())
        count = "SET enable_seqscan = off; SELECT count(*) FROM r WHERE ctid"
        self.assertEqual(self.sql(f"{count} BETWEEN '(0,300)' AND '(2,0)'"), "256")
