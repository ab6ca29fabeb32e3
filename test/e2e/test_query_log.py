""".show queries, .show running queries, and their views."""

import itertools
import json

from support import DatabaseTest, kql_call, output_of, psql, wait_until

LOCK = "SELECT pg_advisory_lock(7);"


class QueryLog(DatabaseTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ann, cls.bob = cls.role("ann"), cls.role("bob")
        cls.sql("""
            CREATE TABLE t (at timestamptz, n int, message text) USING logs_am;
            INSERT INTO t SELECT '2024-01-01Z'::timestamptz + g * interval '1s', g, 'm' || g % 100
                FROM generate_series(1, 300000) g;
            SELECT logs_am.seal('t');
            CREATE TABLE plain (n int);
            CREATE VIEW waiting AS SELECT pg_advisory_xact_lock(7)::text AS s FROM t WHERE n = 1;
            GRANT SELECT ON t, waiting TO PUBLIC""")

    def setUp(self):
        self.start_time = self.sql("SELECT now()")

    def logged(self, columns="text"):
        """What this test has added, oldest first."""
        rows = self.rows(f"""SELECT {columns} FROM logs_am.queries
            WHERE started > '{self.start_time}' ORDER BY updated""")
        return [tuple(row.values()) if len(row) > 1 else next(iter(row.values())) for row in rows]

    def test_what_is_listed(self):
        self.sql(f"""{kql_call('plain | count')} SELECT count(*) FROM plain;
            {kql_call('.show tables')}
            SELECT 1 \\; SELECT max(n) FROM t \\; SELECT 2;
            INSERT INTO plain SELECT n FROM t WHERE false;
            DO $$ BEGIN PERFORM count(*) FROM t; END $$;
            EXPLAIN {kql_call('t | take 1')} CREATE VIEW v AS {kql_call('t | take 2')}
            PREPARE p AS {kql_call('t | take 3')} EXECUTE p; EXECUTE p;
            SELECT 1 \\; COPY (SELECT n FROM t LIMIT 4) TO STDOUT;
            SELECT * FROM kql_rows('t | count' || '') AS r(n int);
            BEGIN; DECLARE c CURSOR FOR SELECT n FROM t; FETCH 5 c; SELECT min(n) FROM t; FETCH 2 c;
            COMMIT; SET logs_am.log_queries = off; SELECT sum(n) FROM t;""")
        self.assertEqual(self.logged("text, rows"), [
            ("plain | count", 1), ("SELECT max(n) FROM t", 1), ("t | take 3", 3), ("t | take 3", 3),
            ("COPY (SELECT n FROM t LIMIT 4) TO STDOUT", 4),
            ("SELECT * FROM kql_rows('t | count' || '') AS r(n int)", 1),
            ("SELECT min(n) FROM t", 1), ("DECLARE c CURSOR FOR SELECT n FROM t", 7),
        ])

    def test_the_extended_protocol(self):
        self.write("query.sql", kql_call("t | take 2"))
        for mode in "extended", "prepared":
            output_of(self.command("pgbench", "-n", "-t", "2", "-M", mode, "-f", "query.sql"))
        self.assertEqual(self.logged("text, rows, application"), [("t | take 2", 2, "pgbench")] * 4)

    def test_figures(self):
        query = "t | where at > datetime(2024-01-04T10:00) and message has 'm7' | count"
        cached = f"set query_results_cache_max_age = 1h; {query}"
        self.sql(kql_call(query) + kql_call(cached) * 2)
        self.assertEqual(self.logged("state, stripes_read, stripes_skipped, from_cache"),
                         [("Completed", 1, 2, False)] * 2 + [("Completed", 0, 0, True)])
        self.sql("SELECT pg_sleep(0.1) FROM t WHERE n = 1")
        self.assertTrue(self.logged("cpu > '0' AND cpu < duration - '90ms'")[-1])

    def test_workers_count(self):
        query = "SELECT count(*) FROM t WHERE md5(md5(n::text)) = '';"
        self.sql(f"""SET parallel_setup_cost = 0; SET parallel_leader_participation = off;
            SET min_parallel_table_scan_size = 0; ALTER TABLE t SET (parallel_workers = 2);
            {query} ALTER TABLE t RESET (parallel_workers);
            SET max_parallel_workers_per_gather = 0; {query}""")
        parallel, serial = self.logged("stripes_read, extract(epoch FROM cpu)")
        self.assertEqual(parallel[0], serial[0])
        self.assertGreater(parallel[1], serial[1] / 4)

    def test_failures(self):
        self.session(PGUSER=self.ann).ask(f"""{kql_call('t | where nn == 1')} {kql_call('plain')}
            BEGIN; SAVEPOINT s; SELECT 1 / (n - 5) FROM t; ROLLBACK TO s; COMMIT;
            SET statement_timeout = 100; SELECT pg_sleep(100) FROM t;""")
        wanted = ["unknown column", "permission denied", "division by zero", "statement timeout"]
        failures = self.logged("state, failure")
        self.assertEqual(len(failures), len(wanted))
        for (state, failure), cause in zip(failures, wanted):
            self.assertEqual(state, "Failed")
            self.assertIn(cause, failure)

    def test_running_queries(self):
        holder, waiter = self.session(), self.session(PGUSER=self.ann)
        holder.ask(LOCK)
        query = "waiting | where s != h'secret'"
        for ends_well in True, False:
            waiter.send(kql_call(query))
            wait_until(lambda: self.kql(".show running queries"), "the query runs")
            running, = self.kql(".show running queries")
            self.assertEqual((running["Text"], running["User"], running["State"]),
                             ("waiting | where s != h'******'", self.ann, "InProgress"))
            as_bob = f"SET ROLE {self.bob}; SELECT text FROM logs_am.running_queries"
            self.assertEqual(self.sql(as_bob), "<insufficient privilege>")
            if ends_well:
                holder.ask(f"SELECT pg_advisory_unlock_all(); {LOCK}")
            else:
                self.sql(f"SELECT pg_terminate_backend({running['ProcessId']}, 60000)")
            waiter.receive()
            self.assertEqual(self.kql(".show running queries"), [])
        self.assertEqual(self.logged("state, failure"),
                         [("Completed", ""), ("Failed", "the connection was terminated")])

    def test_who_sees_what(self):
        def seen_by(role, script=""):
            return output_of(psql(f"""{script} SELECT text, duration IS NULL FROM logs_am.queries
                WHERE role = '{self.bob}' ORDER BY 1""", {**self.env, "PGUSER": role})).splitlines()

        hidden = "<insufficient privilege>|t"
        output_of(psql(kql_call("t | take 0"), {**self.env, "PGUSER": self.bob}))
        self.sql(f"SET ROLE {self.bob}; {kql_call('t | limit 0')}")
        self.assertEqual(seen_by(self.ann), [hidden] * 2)
        self.assertEqual(seen_by(self.bob), [hidden, "t | take 0|f"])
        both = ["t | limit 0|f", "t | take 0|f"]
        self.assertEqual(seen_by("postgres", f"SET ROLE {self.bob};"), both)
        self.assertEqual(seen_by("postgres", "SET ROLE pg_monitor;"), both)

    def test_the_articles_query(self):
        self.kql("t | summarize dcount(message)")
        rows = self.kql(""".show queries
            | where StartedOn > ago(1d) and State == "Completed" and Text has "dcount"
            | top 20 by TotalCpu desc
            | project StartedOn, Duration, TotalCpu, User, Text""")
        self.assertEqual([(row["User"], row["Text"]) for row in rows],
                         [("postgres", "t | summarize dcount(message)")])
        self.assertRegex(rows[0]["Duration"], r"^00:00:\d\d\.\d{7}$")

    def test_masking(self):
        """Capital S marks what must be hidden."""
        for text in [
            "x == h'SS' and y == H\"S\" or z == 'kept'", r"h'SSSS' h@'SSS' 'kept'",
            "h```SS\nSS``` kept",
            "x == 'h' and y has \"5 h\" and path'kept' | where z == h'SS'", "// was h'SS'\nkept",
            "x == 'typo and y == h'SSS'", "h'SS", r'{"Query": "T | where x == h\"SS\" or y"}',
        ]:
            with self.subTest(text=text):
                self.assertEqual(self.sql(f"SELECT logs_am.mask_secrets($k${text}$k$)"),
                                 text.replace("S", "*"))
        for literal in r"h'a\'b\\' x", "h@'a''b\\' x", "h'ż\"ółw' x":
            masked = self.sql(f"SELECT logs_am.mask_secrets($k${literal}$k$)")
            self.assertRegex(masked, r"^h@?'\*+' x$")

    def test_no_valid_text_exposes_a_secret(self):
        pieces = ["'a'", '"h"', "'5 h'", "@'c:\\'", "'it\\'s'", "path", "h'b'", "```h'```", "1h",
                  "// h' it's\n", '"say h\'"']
        secrets = ["h'S'", 'h"S S"', "h@'S''S'", "h' S'", "h'S\\'S'", "h'S\"S'", "h```S'S```"]
        texts = [" ".join(words) for words in itertools.product(pieces, pieces, pieces, secrets)]
        self.assertEqual(self.sql(f"""SELECT t
            FROM json_array_elements_text($k${json.dumps(texts)}$k$) t
            WHERE logs_am.mask_secrets(t) ~ 'S' LIMIT 5"""), "")

    def test_secrets_stay_out(self):
        query = "t | where message == h'hunter2'"
        quoted = query.replace("'", "''")
        escaped = query.replace("'", "\\x27")
        self.session().ask(f"""SELECT * FROM kql('{quoted}'); SELECT * FROM kql(E'{escaped}');
            SELECT * FROM kql_rows('{quoted} | count') /* h"hunter2" */ AS r(n int);
            SELECT * FROM kql_rows('{quoted}' || ' | count') AS r(n int);
            {kql_call("t | where message matches regex h'(hunter2'")}
            {kql_call("table(h'hunter2')")}
            SELECT kql_sql('{quoted}') \\gexec""")
        output_of(self.command("kql", "-C", "1", query))
        rows = self.logged("text, failure")
        self.assertEqual(len(rows), 8)
        self.assertNotIn("hunter2", json.dumps(rows))
        error = self.command("kql", f"{query} and nn").stderr
        self.assertIn("h'*******' and nn\n", error)
        self.assertIn("column 37", error)
        self.assertNotIn("hunter2", error + self.sql_error(kql_call(f"{query} and nn")))

    def test_it_is_bounded(self):
        """Long texts from several clients overwrite the log, and none is torn."""
        self.write("long.sql", "\\set n random(1000, 9999)\n"
                   f"SELECT n FROM t WHERE false AND '{' :n' * 3}' <> '{'ż' * 9000}';")
        output_of(self.command("pgbench", "-n", "-c", "3", "-t", "200", "-f", "long.sql"))
        texts = self.logged()
        self.assertIn(len(texts), range(490, 513))
        for text in texts:
            self.assertRegex(text, r"^SELECT .*'( \d{4})\1\1' <> 'ż+$")
