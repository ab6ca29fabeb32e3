"""set query_results_cache_max_age. A result is known to be cached by missing a newer row."""

from support import DatabaseTest, kql_call

OPTION = "set query_results_cache_max_age = time(1h);"
COUNT = kql_call(f"{OPTION} t | count")
ADD_ROW = "INSERT INTO t VALUES (now(), 'a', 1);"


class ResultsCache(DatabaseTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ann, cls.bob = cls.role("ann"), cls.role("bob")

    def setUp(self):
        self.sql(f"""
            DROP SCHEMA public CASCADE; CREATE SCHEMA public;
            GRANT USAGE ON SCHEMA public TO PUBLIC;
            CREATE TABLE t (at timestamptz, tenant text, n int) USING logs_am;
            INSERT INTO t VALUES (now(), 'a', 1), (now(), 'b', 2), (now(), 'b', 3);
            GRANT SELECT ON t TO {self.ann}, {self.bob};""")

    def is_cached(self, statement):
        before = self.sql(statement)
        self.sql(ADD_ROW)
        return self.sql(statement) == before

    def test_only_when_asked_and_young_enough(self):
        self.assertEqual(self.sql(COUNT), "3")
        self.sql(ADD_ROW)
        self.assertEqual(self.sql(COUNT), "3")
        self.assertEqual(self.sql(COUNT.replace("1h", "2d")), "3")
        self.assertEqual(self.sql(kql_call("t | count")), "4")
        self.assertEqual(self.sql(COUNT.replace("1h", "0s")), "4")
        self.assertEqual(self.sql(COUNT), "3")
        self.assertEqual(self.sql(COUNT.replace("1h", "1microsecond")), "4")
        self.sql(ADD_ROW)
        self.assertEqual(self.sql(COUNT), "4")
        refresh = kql_call(f"{OPTION} set query_results_cache_force_refresh; t | count")
        self.assertEqual(self.sql(refresh + ADD_ROW + COUNT), "5\n5")
        self.assertIn("takes a timespan", self.sql_error(COUNT.replace("time(1h)", "60")))

    def test_rows_keep_their_order_and_values(self):
        self.sql("""CREATE TABLE wide AS SELECT g, CASE WHEN g % 7 > 0 THEN g * 0.5 END AS half,
            (SELECT string_agg(md5(i::text), '') FROM generate_series(g, 2 * g) i) AS long,
            jsonb_build_object('k', g) AS bag FROM generate_series(1, 300) g""")
        for query in "wide | sort by g % 10, g | project-away g", "wide | where g < 0":
            expected = self.sql(kql_call(query))
            self.assertEqual(self.sql(kql_call(OPTION + query)), expected)
        expected = self.sql(kql_call("wide | sort by g % 10, g | project-away g"))
        self.sql("TRUNCATE wide")
        self.assertEqual(
            self.sql(kql_call(OPTION + "wide | sort by g % 10, g | project-away g")), expected
        )

    def test_each_way_to_call(self):
        self.sql(f"CREATE VIEW tile AS {COUNT}")
        query = f"{OPTION} t | where at > ago(1d) | summarize sum(n)"
        for statement in [
            f"SELECT c + 1 FROM kql_rows('{query}') AS r(c int)",
            f"SELECT * FROM kql_rows('{query}' || '') AS r(c int)",
            f"WITH w AS (SELECT * FROM kql_rows('{query}') AS r(c int)) TABLE w",
            f"SELECT kql_sql('{query}') \\gexec",
            "TABLE tile",
            f"COPY ({COUNT[:-1]}) TO STDOUT",
            "SELECT * FROM (SELECT count(*) FROM t) q WHERE logs_am.may_be_cached('1h', false)",
        ]:
            with self.subTest(statement=statement):
                self.assertTrue(self.is_cached(statement))
        before = self.kql(query)
        self.sql(ADD_ROW)
        self.assertEqual(self.kql(query), before)

    def test_materialized_views_and_stored_functions(self):
        self.kql(".create materialized-view with (backfill=true) V on table t "
                 "{ t | summarize count(), avg(n), arg_max(at, n) by tenant }")
        self.kql(".create function F() { V | summarize sum(count_) }")
        self.assertTrue(self.is_cached(kql_call(f"{OPTION} F")))
        hits = "SELECT hits FROM logs_am.results_cache;"
        lagging = kql_call(f"{OPTION} materialized_view('V', 1h) | count")
        before, *counts, after = self.sql(hits + lagging * 2 + hits).split()
        self.assertEqual((counts, int(after) - int(before)), (["2", "2"], 1))
        self.kql(".create-or-alter function F() { V | summarize max(count_) }")
        self.assertEqual(self.sql(kql_call(f"{OPTION} F")), "2")

    def test_a_prepared_statement_looks_each_time(self):
        reader = self.session(PGUSER=self.ann)
        self.assertEqual(reader.ask(f"PREPARE p AS {COUNT} EXECUTE p;"), "3")
        self.sql(ADD_ROW)
        self.assertEqual(reader.ask("EXECUTE p;"), "3")
        self.kql(".clear database cache query_results")
        self.assertEqual(reader.ask("EXECUTE p;"), "4")
        self.sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY")
        self.assertEqual(reader.ask("EXECUTE p;"), "0")
        self.sql("ALTER TABLE t DISABLE ROW LEVEL SECURITY")
        self.assertEqual(reader.ask("EXECUTE p;"), "4")
        self.sql(f"REVOKE SELECT ON t FROM {self.ann}")
        self.assertIn("permission denied for table t", reader.ask("EXECUTE p;"))

    def test_a_prepared_statement_over_a_view(self):
        self.sql(f"CREATE VIEW v AS TABLE t; GRANT SELECT ON v TO {self.ann}")
        reader = self.session(PGUSER=self.ann)
        prepare = f"PREPARE p AS {kql_call(OPTION + 'v | count')}"
        self.assertEqual(reader.ask(f"{prepare} EXECUTE p; EXECUTE p;"), "3\n3")
        self.sql(f"REVOKE SELECT ON v FROM {self.ann}")
        self.assertIn("permission denied for view v", reader.ask("EXECUTE p;"))

    def test_not_what_a_function_reads_with_checks_of_its_own(self):
        query = (f"SET ROLE {self.ann}; SELECT * FROM (SELECT rows FROM logs_am.row_span('t')) AS s"
                 " WHERE logs_am.may_be_cached('1h', false)")
        self.assertEqual(self.sql(query), "3")
        self.sql(f"REVOKE SELECT ON t FROM {self.ann}")
        self.assertEqual(self.sql(query), "")

    def test_nothing_is_stored_unless_it_runs(self):
        self.assertIn("LogsScan", self.sql(f"EXPLAIN {COUNT} EXPLAIN ANALYZE {COUNT}"))
        self.sql(f"PREPARE p AS {COUNT} CREATE VIEW v AS {COUNT} {ADD_ROW}")
        self.assertEqual(self.sql(COUNT), "4")

    def test_what_is_written_is_fresh(self):
        self.sql(f"CREATE MATERIALIZED VIEW m AS {COUNT}")
        self.sql(COUNT + ADD_ROW)
        self.assertEqual(self.sql(f"""REFRESH MATERIALIZED VIEW m; CREATE TABLE c AS {COUNT}
            INSERT INTO c SELECT * FROM kql_rows('{OPTION} t | count') AS r(n bigint);
            TABLE m; TABLE c; {COUNT}""").split(), ["4", "4", "4", "3"])

    def test_not_across_roles_or_revoked_grants(self):
        as_ann = f"SET ROLE {self.ann};"
        self.assertEqual(self.sql(as_ann + COUNT), "3")
        self.sql(ADD_ROW)
        self.assertEqual(self.sql(f"{as_ann} {COUNT} SET ROLE {self.bob}; {COUNT}"), "3\n4")

        self.sql(f"""CREATE FUNCTION twice(int) RETURNS int IMMUTABLE LANGUAGE sql RETURN 2 * $1;
            CREATE VIEW v AS SELECT twice(n) FROM t; GRANT SELECT ON v TO {self.bob};
            REVOKE SELECT ON t FROM {self.ann}; GRANT SELECT (n, tenant) ON t TO {self.ann};""")
        for role, query, revoke in [
            (self.ann, "t | summarize sum(n)", f"SELECT (n) ON t FROM {self.ann}"),
            (self.bob, "v | summarize max(twice)", "EXECUTE ON FUNCTION twice FROM PUBLIC"),
            (self.bob, "v | summarize min(twice)", f"SELECT ON v FROM {self.bob}"),
        ]:
            with self.subTest(revoke=revoke):
                statement = f"SET ROLE {role}; {kql_call(OPTION + query)}"
                self.sql(f"GRANT EXECUTE ON FUNCTION twice TO PUBLIC; {statement}")
                self.sql(f"REVOKE {revoke}")
                self.assertIn("permission denied", self.sql_error(statement))

    def test_not_across_row_security_or_tenant_views(self):
        self.sql(f"""
            CREATE VIEW mine AS SELECT * FROM t WHERE tenant = current_setting('app.tenant');
            CREATE FUNCTION tenant() RETURNS text STABLE RETURN current_setting('app.tenant');
            CREATE VIEW hidden AS SELECT * FROM t WHERE tenant = tenant();
            CREATE VIEW invoked WITH (security_invoker) AS TABLE t;
            GRANT SELECT ON mine, hidden, invoked TO {self.ann};
            ALTER TABLE t ENABLE ROW LEVEL SECURITY;
            CREATE POLICY p ON t USING (tenant = tenant())""")
        for query in "t | count", "invoked | count", "print toscalar(t | count)":
            self.assertEqual(self.counts_of_tenants(query), "1\n2")
        self.sql("ALTER TABLE t DISABLE ROW LEVEL SECURITY")
        for query in "mine | count", "hidden | count":
            self.assertEqual(self.counts_of_tenants(query), "1\n2")

    def counts_of_tenants(self, query):
        call = kql_call(OPTION + query)
        return self.sql(f"""SET ROLE {self.ann};
            SET app.tenant = a; {call} SET app.tenant = b; {call}""")

    def test_not_across_tables_parameters_or_settings(self):
        self.assertEqual(self.sql(COUNT), "3")
        self.assertEqual(self.sql(f"""CREATE SCHEMA other; CREATE TABLE other.t (LIKE t);
            SET search_path = other; {COUNT} DROP SCHEMA other CASCADE"""), "0")
        query = f"{OPTION} declare query_parameters(who:string); t | where tenant == who | count"
        for who, count in ("a", "1"), ("b", "2"):
            call = f"""SELECT * FROM kql('{query}', '{{"who": "{who}"}}')"""
            self.assertEqual(self.sql(call), count)
        self.sql("CREATE VIEW v AS SELECT extract(hour FROM to_timestamp(0 * n)) AS h FROM t")
        hour = kql_call(f"{OPTION} v | take 1")
        self.assertEqual(self.sql(f"SET TimeZone = 0; {hour} SET TimeZone = 2; {hour}"), "0\n2")
        self.sql("CREATE OR REPLACE VIEW v AS SELECT 9::numeric AS h FROM t")
        self.assertEqual(self.sql(f"SET TimeZone = 0; {hour}"), "9")
        self.assertEqual(self.sql(f"DROP TABLE t CASCADE; CREATE TABLE t (n int); {COUNT}"), "0")

    def test_not_across_databases(self):
        """A copy of a database has the same OIDs."""
        copy = f"{self.database}_copy"
        self.sql(COUNT)
        self.sql(f"CREATE DATABASE {copy} TEMPLATE {self.database}")
        self.addCleanup(self.sql, f"DROP DATABASE {copy}")
        self.assertEqual(self.sql(f"\\connect {copy}\n{ADD_ROW} {COUNT}"), "4")

    def test_not_across_transactions_that_wrote_or_keep_a_snapshot(self):
        writer, old = self.session(), self.session()
        old.ask("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1;")
        self.assertEqual(writer.ask(f"BEGIN; SAVEPOINT s; {ADD_ROW} {COUNT}"), "4")
        self.assertEqual(self.sql(COUNT), "3")
        self.assertEqual(writer.ask(f"{COUNT} COMMIT;"), "4")
        self.assertEqual(self.sql(COUNT.replace("1h", "1microsecond")), "4")
        self.assertEqual(old.ask(COUNT), "3")
        self.assertEqual(self.sql(COUNT), "4")

    def test_a_long_transaction_does_not_age_a_newer_result(self):
        slow = self.session()
        slow.ask("BEGIN;")
        self.sql(COUNT + ADD_ROW)
        self.assertEqual(slow.ask(COUNT.replace("1h", "1microsecond")), "4")
        self.assertEqual(self.sql(COUNT), "3")

    def test_what_is_never_cached(self):
        self.assertFalse(self.is_cached(kql_call(f"{OPTION} t | where rand() < 2 | count")))
        self.assertEqual(self.sql(f"""CREATE TEMP TABLE child () INHERITS (t);
            INSERT INTO child (n) VALUES (1); {COUNT} TRUNCATE child; {COUNT}"""), "5\n4")
        correlated = """SELECT (SELECT * FROM (SELECT count(*) FROM t WHERE n <= g) q
            WHERE logs_am.may_be_cached('1h', false)) FROM generate_series(2, 3) g"""
        self.assertEqual(self.sql(correlated), "3\n4")
        self.assertIn("cannot be called", self.sql_error("""SELECT * FROM pg_rewrite,
            logs_am.cached_rows(ev_action, '', '1h', false) AS r(n int)"""))

    def test_it_is_bounded(self):
        def large(megabytes, mark):
            query = f"range i from 1 to {megabytes * 1000} step 1 | project strrep('{mark}', 1000)"
            return f"SELECT count(s) FROM kql_rows($${OPTION} {query}$$) AS r(s text);"

        def figures():
            return self.kql(".show database cache query_results")[0]

        self.kql(".clear database cache query_results")
        self.assertEqual(self.sql(large(17, "x")), "17000")
        self.assertEqual(figures()["Count"], 0)
        self.sql(COUNT + ADD_ROW)
        before = figures()
        counts = self.sql("".join(large(12, mark) for mark in "abccb"))
        self.assertEqual(counts.split(), ["12000"] * 5)
        after = figures()
        self.assertEqual([after[name] - before[name] for name in ("Hits", "Misses")], [2, 3])
        self.assertEqual(after["Count"], 2)
        self.assertLessEqual(after["UsedBytes"], after["CacheCapacityInBytes"])
        self.assertEqual(self.sql(COUNT), "4")

    def test_clearing(self):
        clear = kql_call(".clear database cache query_results")
        self.sql(clear + COUNT + ADD_ROW)
        self.assertIn("must be owner", self.sql_error(f"SET ROLE {self.ann}; {clear}"))
        self.assertIn("EXPLAIN", self.sql_error(f"EXPLAIN ANALYZE {clear}"))
        self.assertIn("a view", self.sql_error(f"CREATE VIEW v AS {clear}"))
        self.assertEqual(self.sql(f"PREPARE p AS {clear} {COUNT} {clear} {COUNT}"), "3\n1\n4")

    def test_many_clients_while_it_turns_over(self):
        """Each result says which query it answers, and the clients overwrite the ring thrice."""
        self.write("tile.sql", f"""\\set n random(1, 150)
            SELECT 1 / (count(*) = 300 AND bool_and(s = repeat(:n::text, 1000)))::int FROM kql_rows(
            '{OPTION} range i from 1 to 300 step 1 | project strrep(tostring(' || :n || '), 1000)')
            AS r(s text);""")
        done = self.command("pgbench", "-n", "-c", "4", "-t", "60", "-f", "tile.sql")
        self.assertIn("processed: 240/240", done.stdout, done.stderr)
