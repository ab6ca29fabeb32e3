"""Materialized views, against the same query on a heap table that has had the same rows."""

import random

from support import DatabaseTest, kql_call, output_of, wait_until

COLUMNS = """id bigint, "Timestamp" timestamptz, "Device" text, n int, x float8, d numeric,
    span interval, flag boolean, doc jsonb, writer int"""

# Reals are whole, so that sums do not depend on their order. No two rows have the same id.
QUERIES = {
    "latest": "summarize arg_max(id, *) by Device",
    "binned": "where n != 3 | summarize count(), sum(x), avg(n), dcount(n), max(Device),"
    " percentiles(n, 10, 50) by bin(Timestamp, 1h), flag",
    "total": "summarize count(), min(Timestamp), arg_min(id, Device), dcountif(Device, n > 2)",
}
MORE_QUERIES = [
    "summarize countif(flag), sumif(n, flag), sum(d), sum(span), avgif(x, n > 1), avg(d),"
    " avg(span), avg(Timestamp) by Device",
    "summarize min(x), max(d), minif(Device, flag), max(flag), min(span), binary_all_xor(n) by n",
    "summarize arg_min(toreal(id), doc), arg_max(strcat(Device, id), span, x) by flag, d",
    "summarize take_any(Device), take_anyif(n, n == 2) by Same = Device",
    "summarize (a, b) = take_any(n, flag) by Same = n, Flag = flag",
    "summarize percentile(Timestamp, 50), percentiles_array(x, 5, 95), percentilew(span, id, 50)",
    "summarize round(stdev(x), 6), round(variancepif(n, flag), 6), round(covariance(x, n), 6)"
    " by flag",
    "summarize array_sort_asc(make_set(n)), array_length(make_list(id)), make_bag(pack(Device, 1))"
    " by flag",
    "summarize Share = 1.0 * countif(flag) / count() by Hour = hourofday(Timestamp), n"
    " | where Share > 0.1 | project-away n | extend Twice = 2 * Share",
    "extend tag = doc.tags | mv-expand tag to typeof(string) | summarize count() by tag",
    "parse Device with 'd' Number:long | summarize sum(Number) by Kind = tostring(doc.kind)",
    "summarize Most = max(id) by Device | top 2 by Most",
    "distinct Device, flag",
    "summarize count() by One = 1, Same = n, n, span, x / (n - 1), toguid(hash_md5(Device))",
    "lookup (datatable(n:int, Name:string) [1, 'one', 2, 'two']) on n | summarize count() by Name",
    "mv-apply tag = doc.tags to typeof(long) on (top 1 by tag) | summarize sum(tag) by flag",
    "sort by id | summarize max(id) by part = n, k1 = startofday(Timestamp) + 1tick",
]


def new_rows(first, count, writer=0):
    """Each column but the id has nulls."""
    return f"""
        SELECT g, CASE WHEN g % 101 <> 0 THEN timestamptz '2024-01-01Z' + g * interval '7s' END,
               CASE WHEN g % 13 <> 0 THEN 'd' || g % 5 END, nullif(g % 7, 6), nullif(g % 11, 4),
               nullif(g % 3, 2) / 4.0, nullif(g % 9, 0) * interval '1ms', nullif(g % 4, 3) = 1,
               CASE WHEN g % 6 <> 0
                    THEN jsonb_build_object('kind', g % 2, 'tags', ARRAY[g % 3, g % 8]) END,
               {writer}
        FROM generate_series({first}, {first + count - 1}) g"""


def differences(name):
    ours, theirs = (f"SELECT v::text FROM {view} v" for view in (name, f"expected_{name}"))
    return f"({ours} EXCEPT ALL {theirs}) UNION ALL ({theirs} EXCEPT ALL {ours});"


class ViewTest(DatabaseTest):
    def setUp(self):
        self.next_id = 1
        self.names = []
        self.sql(f"""
            DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT ALL ON SCHEMA public TO PUBLIC;
            CREATE TABLE t ({COLUMNS}) USING logs_am WITH (autovacuum_enabled = off);
            CREATE TABLE twin ({COLUMNS});""")

    def create(self, queries=None):
        script = ""
        for name, query in (queries or QUERIES).items():
            self.names.append(name)
            script += kql_call(f".create materialized-view {name} on table t {{ t | {query} }}")
            script += f"CREATE VIEW expected_{name} AS {kql_call(f'twin | {query}')}"
        self.sql(script)

    def insertion(self, count, writer=0):
        rows = new_rows(self.next_id, count, writer)
        self.next_id += count
        return f"WITH r AS (INSERT INTO twin {rows} RETURNING *) INSERT INTO t TABLE r;"

    def insert(self, count):
        self.sql(self.insertion(count))

    @staticmethod
    def deletion(condition):
        return f"""WITH r AS (DELETE FROM t WHERE {condition} RETURNING id)
                   DELETE FROM twin WHERE id IN (TABLE r);"""

    @staticmethod
    def update(condition):
        change = """SET "Device" = 'moved', n = 9"""
        return f"""WITH r AS (UPDATE t {change} WHERE {condition} RETURNING id)
                   UPDATE twin {change} WHERE id IN (TABLE r);"""

    def comparison(self):
        return "".join(differences(name) for name in self.names)

    def check(self):
        self.assertEqual(self.sql(self.comparison()), "")

    def are_healthy(self):
        return all(view["IsHealthy"] for view in self.kql(".show materialized-views"))

    def unsummarized(self, name="total"):
        return int(self.sql(f"""SELECT count(*) FROM t
            WHERE logs_am.in_rows(ctid, logs_am.view_new_rows('{name}$states', 't'))"""))

    def relations(self):
        return self.sql("""SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class
            WHERE relnamespace = 'public'::regnamespace AND relname !~ 'twin|expected'""")

    def expire_first_stripes(self):
        self.assertNotEqual(self.sql("SELECT logs_am.drop_before('t', '2030-01-01Z')"), "0")


class Answers(ViewTest):
    def test_aggregates_in_each_state_of_a_view(self):
        self.create({**QUERIES, **{f"v{i}": query for i, query in enumerate(MORE_QUERIES)}})
        self.check()
        self.insert(700)
        self.check()
        self.sql("VACUUM t")
        self.assertEqual(self.unsummarized(), 0)
        self.check()
        self.expire_first_stripes()
        self.insert(900)
        self.check()
        self.sql("VACUUM t; SET logs_am.recompute_expired_groups = on;" + self.deletion("n = 1"))
        self.check()
        self.sql("VACUUM FULL t")
        self.check()
        self.assertEqual(self.sql("SET logs_am.vectorize = off;" + self.comparison()), "")

    def test_parallel_plans(self):
        self.create()
        self.insert(140000)
        self.insert(2000)
        eager = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
                   SET min_parallel_table_scan_size = 0;"""
        self.assertEqual(self.sql(eager + self.comparison()), "")
        self.sql(f"ALTER TABLE t DISABLE TRIGGER ALL; ALTER TABLE t ENABLE TRIGGER ALL; {eager}"
                 + self.deletion("id = 5"))
        self.assertTrue(self.are_healthy())
        self.check()

    def random_step(self, choose, writer, is_open):
        """Each writer changes only its own rows, so that none waits."""
        own = f"writer = {writer} AND id % {choose.randint(2, 40)} = 0"
        steps = [self.insertion(choose.choice([1, 3, 40, 600]), writer) for _ in range(4)]
        steps += [self.deletion(own), self.update(own)]
        if is_open:
            undone = f"SAVEPOINT s; {choose.choice(steps)} ROLLBACK TO s;"
            return choose.choice([*steps, undone, "COMMIT;", "COMMIT;", "ROLLBACK;"])
        return choose.choice([*steps, "BEGIN;", "BEGIN;", "BEGIN ISOLATION LEVEL REPEATABLE READ;"])

    def test_random_histories(self):
        self.create()
        sessions = [self.session() for _ in range(3)]
        for session in sessions:
            session.ask("SET logs_am.view_batch_rows = 50; SET synchronous_commit = off;"
                        "SET logs_am.recompute_expired_groups = on; SET lock_timeout = '60s';")
        upkeep = [
            "VACUUM t;", "VACUUM FULL t;", "TRUNCATE t, twin;",
            "DO $$ BEGIN PERFORM logs_am.drop_before('t', '2030-01-01Z'); END $$;",
        ]
        for seed in range(6):
            choose = random.Random(seed)
            is_open = [False] * len(sessions)
            for turn in range(30):
                writer = choose.randrange(len(sessions))
                step = self.random_step(choose, writer, is_open[writer])
                if step.startswith(("BEGIN", "COMMIT", "ROLLBACK")):
                    is_open[writer] = not is_open[writer]
                self.assertEqual(sessions[writer].ask(step), "", (seed, turn, step))
                self.assertEqual(choose.choice(sessions).ask(self.comparison()), "", (seed, turn))
            for session, must_end in zip(sessions, is_open):
                self.assertEqual(session.ask("COMMIT;" * must_end), "")
            for step in (upkeep[-1], upkeep[seed % 3]):
                self.assertEqual(sessions[0].ask(step + self.comparison()), "", (seed, step))

    def test_max_age_allows_lag_and_nothing_else_does(self):
        self.insert(100)
        self.create()
        self.insert(10)

        def newest(source):
            return self.kql(f"{source} | summarize max(id)")[0]["max_id"]

        self.assertEqual(newest("materialized_view('latest', 1h)"), 100)
        self.assertEqual(newest("materialized_view('latest', 0s)"), 110)
        self.assertEqual(newest("materialized_view('latest')"), 110)
        self.assertEqual(newest("union materialized_view('latest', 1h), latest"), 110)
        self.assertEqual(self.sql("SELECT max(id) FROM latest WHERE logs_am.may_lag('1h')"), "100")
        self.sql("VACUUM FULL t")
        self.assertEqual(newest("materialized_view('latest', 1h)"), 110)


class Upkeep(ViewTest):
    def test_writers_advance_after_enough_rows(self):
        self.create()
        self.sql("SET logs_am.view_batch_rows = 500;" + self.insertion(600))
        self.assertEqual(self.unsummarized(), 0)
        self.check()

    def test_a_load_advances(self):
        self.write("first.jsonl", '{"Device": "a", "n": 1}\n')
        self.write("more.jsonl", '{"Device": "b", "n": 2}\n' * 40000)
        output_of(self.command("kql", "load", "loaded", "first.jsonl"))
        self.kql(".create materialized-view v on table loaded"
                 " { loaded | summarize sum(n) by Device }")
        output_of(self.command("kql", "load", "loaded", "more.jsonl"))
        self.assertEqual(self.sql("SELECT * FROM v WHERE logs_am.may_lag('1h') ORDER BY 1"),
                         "a|1\nb|80000")

    def test_serializable_writers_leave_it_to_a_worker(self):
        self.create()
        session = self.session()
        session.ask("SET default_transaction_isolation = serializable;"
                    "SET logs_am.view_batch_rows = 1;" + self.insertion(5))
        wait_until(lambda: session.ask(self.insertion(1)) == "" and self.unsummarized() < 5,
                   "a worker has advanced the view")
        self.check()

    def test_a_failed_advance_costs_no_rows(self):
        self.create()
        self.sql('ALTER TABLE "latest$states" ADD CHECK (k1 <> $$d1$$)')
        answer = self.session().ask("SET logs_am.view_batch_rows = 1;" + self.insertion(20))
        self.assertIn('WARNING:  could not advance the materialized view "latest"', answer)
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "20")
        self.check()

    def test_the_states_stay_small_without_vacuum(self):
        self.create({"latest": QUERIES["latest"]})
        self.sql("SET logs_am.view_batch_rows = 1; SET synchronous_commit = off;"
                 + "".join(self.insertion(10) for _ in range(150)))
        self.assertLess(int(self.sql("""SELECT pg_relation_size('"latest$states"')""")), 8 * 8192)

    def test_large_states_are_rewritten_less_often(self):
        self.create({"total": "summarize dcount(id), percentile(id, 50)"})
        self.insert(100000)
        self.sql("SET logs_am.view_batch_rows = 100;" + self.insertion(120))
        self.assertEqual(self.unsummarized(), 120)
        self.check()

    def test_a_retention_policy_does_not_shrink_it(self):
        self.insert(2000)
        self.create()
        self.insert(1000)
        self.kql(".alter-merge table t policy retention softdelete = 1d")
        self.sql("VACUUM t")
        self.assertLess(int(self.sql("SELECT count(*) FROM t")), 100)
        self.check()

    def test_changes_to_groups_that_retention_has_cut(self):
        self.create({"binned": QUERIES["binned"]})
        self.insert(1000)
        self.expire_first_stripes()
        self.insert(1000)
        for change in (self.deletion, self.update):
            error = self.sql_error(change("id = 1001"))
            self.assertIn('of the materialized view "binned" that retention has cut', error)
            self.assertIn("HINT:", error)
        self.sql(self.deletion("id = 1999") + self.update("id = 1998"))
        self.check()

    def test_changes_that_fire_no_statement_trigger(self):
        self.insert(500)
        self.create()
        self.sql("ALTER TABLE t DISABLE TRIGGER ALL;" + self.deletion("n = 1"))
        self.check()
        self.sql("ALTER TABLE t ENABLE TRIGGER ALL")
        self.check()
        self.sql("VACUUM t; SET session_replication_role = replica;" + self.deletion("n = 2"))
        self.assertTrue(self.are_healthy())
        self.check()
        self.sql("""CREATE TABLE whole (LIKE t) PARTITION BY LIST (writer);
                    ALTER TABLE whole ATTACH PARTITION t DEFAULT;
                    DELETE FROM whole WHERE n = 4; DELETE FROM twin WHERE n = 4;""")
        self.check()
        self.sql("VACUUM t")
        self.assertTrue(self.are_healthy())
        self.check()

    def test_rewrites(self):
        self.create()
        self.insert(1000)
        self.expire_first_stripes()
        for rewrite in [
            "CREATE INDEX by_n ON t (n); CLUSTER t USING by_n",
            "ALTER TABLE t ADD chance float8 DEFAULT random(); ALTER TABLE t DROP chance",
            "ALTER TABLE t SET UNLOGGED", "ALTER TABLE t SET LOGGED",
            "ALTER TABLE t SET ACCESS METHOD heap", "ALTER TABLE t SET ACCESS METHOD logs_am",
            'VACUUM FULL "latest$states", "binned$states"',
        ]:
            self.insert(300)
            self.sql(rewrite)
            self.check()
            self.sql("SET logs_am.recompute_expired_groups = on;" + self.update("id % 50 = 0"))
            self.check()
        self.assertTrue(self.are_healthy())

    def test_dump_and_restore(self):
        self.create()
        self.insert(1000)
        self.expire_first_stripes()
        self.insert(700)
        self.sql("VACUUM t")
        self.insert(30)
        output_of(self.command("pg_dump", "-Fc", "-f", "all.dump"))
        for options in (["--single-transaction"], ["--if-exists", "--jobs=2"]):
            done = self.command("pg_restore", "--clean", *options, "-d", self.database, "all.dump")
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            self.check()
            self.sql("SET logs_am.view_batch_rows = 1;" + self.insertion(20))
            self.assertEqual(self.unsummarized(), 0)
            self.check()
        output_of(self.command("pg_restore", "--clean", "-d", self.database, "all.dump"))
        self.sql("DROP TABLE t")
        self.assertEqual(self.relations(), "")

    def test_restoring_data_alone(self):
        self.create()
        self.insert(1000)
        self.expire_first_stripes()
        self.insert(700)
        self.sql("VACUUM t")
        data = output_of(self.command("pg_dump", "--data-only", "--schema=public"))
        self.sql("TRUNCATE t, twin; SET logs_am.view_batch_rows = 1;" + data)
        self.check()
        self.sql("VACUUM t")
        self.check()


class Commands(ViewTest):
    CREATE = ".create materialized-view v on table t { t | summarize count() by Device }"

    def test_show_and_drop(self):
        made = self.kql(""".create async materialized-view with (backfill=true, docString='Who')
            ['Last seen'] on table t { t | where Device != h'secret' | summarize count() by n }""")
        self.assertEqual(self.kql(".show materialized-views"), made)
        self.assertEqual(self.kql(".show materialized-view ['Last seen']"), made)
        self.assertEqual([made[0][key] for key in ("Name", "SourceTable", "DocString")],
                         ["Last seen", "t", "Who"])
        self.assertRegex(made[0]["Query"], r"^t \| where Device != h'\*+' \| summarize .* by n$")
        self.assertEqual(self.kql(".show materialized-views | count"), [{"Count": 1}])
        self.assertEqual([row["TableName"] for row in self.kql(".show tables")],
                         ["Last seen", "t", "twin"])
        self.assertEqual(self.kql("union * | count"), [{"Count": 0}])
        self.assertEqual(self.kql(".drop materialized-view ['Last seen']"), [])
        self.assertEqual(self.kql(".drop materialized-view ['Last seen'] ifexists"), [])
        self.assertEqual(self.relations(), "t")
        self.assertEqual(self.sql("SELECT count(*) FROM pg_trigger"), "0")
        error = self.sql_error(kql_call(".drop materialized-view t"))
        self.assertIn("is not a materialized view", error)

    def test_only_execution_acts_and_a_rollback_undoes(self):
        call = kql_call(self.CREATE)
        self.sql(f"EXPLAIN {call} PREPARE p AS {call} BEGIN; {call} ROLLBACK;")
        self.sql_error(f"EXPLAIN ANALYZE {call}")
        self.sql_error(f"CREATE VIEW w AS {call}")
        self.assertEqual(self.relations(), "t")
        self.sql(call + kql_call(self.CREATE.replace(".create", ".create ifnotexists")))
        self.assertIn("already exists", self.sql_error(call))

    def test_renames(self):
        self.insert(100)
        self.create()
        self.sql("""CREATE SCHEMA elsewhere; ALTER TABLE t RENAME n TO "odd name";
            ALTER TABLE t RENAME TO old_rows; ALTER TABLE old_rows SET SCHEMA elsewhere;
            ALTER VIEW total RENAME TO parts; ALTER TABLE "total$states" RENAME TO fresh;
            SET logs_am.view_batch_rows = 1;
            WITH r AS (UPDATE twin SET id = -id WHERE n = 2) UPDATE elsewhere.old_rows SET id = -id
            WHERE "odd name" = 2; ALTER VIEW parts RENAME TO total""")
        self.assertTrue(self.are_healthy())
        self.check()
        self.sql("DROP VIEW latest; DROP SCHEMA elsewhere CASCADE")
        self.assertEqual(self.relations(), "")

    def test_privileges(self):
        owner, writer, reader, heir = (self.role(name) for name in ("own", "write", "read", "heir"))
        self.sql(f"ALTER TABLE t OWNER TO {owner}; GRANT INSERT, DELETE ON t TO {writer};"
                 f"GRANT SELECT, TRIGGER ON t TO {heir}")
        create = kql_call(self.CREATE)
        self.assertIn("must be owner", self.sql_error(f"SET ROLE {heir}; {create}"))
        self.sql(f"SET ROLE {owner}; {create}")
        write = f"""SET ROLE {writer}; SET logs_am.view_batch_rows = 1; DELETE FROM t;
                    INSERT INTO t ("Device") VALUES ('a');"""
        read = f"SET ROLE {reader}; SELECT * FROM v WHERE logs_am.may_lag('1h');"
        show = f"SET ROLE {reader}; SELECT count(*) FROM logs_am.show_materialized_views()"
        self.assertEqual(self.session().ask(write), "")
        self.assertIn("permission denied for view v", self.sql_error(read))
        self.assertEqual(self.sql(show), "0")
        self.sql(f"GRANT SELECT ON v TO {reader}")
        self.assertEqual((self.sql(read), self.sql(show)), ("a|1", "1"))
        self.assertIn("permission denied", self.sql_error(f'SET ROLE {reader}; TABLE "v$states"'))
        drop = kql_call(".drop materialized-view v")
        self.assertIn("must be owner", self.sql_error(f"SET ROLE {reader}; {drop}"))
        self.sql(f"ALTER VIEW v OWNER TO {heir}")
        self.assertEqual(self.session().ask(write + read), "a|1")

    def test_row_security_is_refused(self):
        self.sql(kql_call(self.CREATE) + "ALTER TABLE t ENABLE ROW LEVEL SECURITY")
        for script in ("TABLE v", kql_call(self.CREATE.replace(" v ", " w "))):
            self.assertIn("which has row security", self.sql_error(script))

    def test_refusals(self):
        self.sql("""CREATE TABLE parted (n int) PARTITION BY LIST (n);
                    CREATE UNLOGGED TABLE fleeting (n int) USING logs_am""")
        for table, query, message in [
            ("t", "t | where n > 1", "must end with summarize"),
            ("t", "t | take 5 | summarize count()", "rows of one table, once"),
            ("t", "t | summarize count() by n | summarize count()", "rows of one table, once"),
            ("t", "t | sort by id | extend p = prev(n) | summarize sum(p)", "rows of one table"),
            ("t", "t | lookup twin on id | summarize count()", "rows of one table, once"),
            ("t", "t | where id in (t | project n) | summarize count()", "rows of one table, once"),
            ("t", "union t, t | summarize count()", "rows of one table, once"),
            ("t", "twin | summarize count()", "but its query reads 'twin'"),
            ("t", "t | where Timestamp > ago(1h) | summarize count()", "cannot depend on now()"),
            ("t", "t | summarize sum(rand())", "cannot depend on now()"),
            ("t", "t | summarize count_distinct(n)", "cannot keep"),
            ("t", "t | summarize make_set_if(n, flag)", "cannot keep"),
            ("t", "t | summarize count() + array_length(make_list(n, 3))", "cannot keep"),
            ("t", "t | summarize sum(nn)", "unknown column 'nn'"),
            ("twin", "twin | summarize count()", "is not a logs_am table"),
            ("parted", "parted | summarize count()", "which has partitions"),
            ("fleeting", "fleeting | summarize count()", "temporary or unlogged"),
        ]:
            with self.subTest(query):
                command = f".create materialized-view v on table {table} {{ {query} }}"
                self.assertIn(message, self.sql_error(kql_call(command)))
        self.assertEqual(self.relations(), "fleeting parted t")
