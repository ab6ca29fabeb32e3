"""Retention policies and logs_am.drop_before."""

import json

from policy_support import PolicyTest
from support import kql_call, output_of, psql, wait_until

SEGMENT = 131072
MONTH = ".alter-merge table t policy retention softdelete = 30d"
TICK = "INSERT INTO t VALUES (now(), 0);"


def stripe(age, rows=1000, first=1, table="t"):
    """Adds rows of one age, which no later row shares a stripe with."""
    return f"""INSERT INTO {table} SELECT now() - interval '{age}', g
               FROM generate_series({first}, {first + rows - 1}) g;"""


class Retention(PolicyTest):
    def setUp(self):
        super().setUp()
        self.sql(f"""SET ROLE {self.owner};
            CREATE TABLE t (time timestamptz, id int) USING logs_am
            WITH (autovacuum_enabled = off)""")

    def policy(self, table="t"):
        return json.loads(self.kql(f".show table {table} policy retention")[0]["Policy"])

    def old_rows(self):
        return self.count("t WHERE time < now() - interval '30d'")

    def test_commands(self):
        self.assertIsNone(self.policy())
        self.kql(MONTH)
        self.kql(".alter-merge table t policy retention maxsize = '2GB' recoverability = disabled")
        self.assertEqual(
            self.policy(),
            {"SoftDeletePeriod": "30.00:00:00", "MaxSizeInBytes": 2 << 30, "Column": "time"},
        )
        self.kql('.alter table t policy retention ```{"SoftDeletePeriod": "12:00:00"}```')
        self.assertEqual(
            self.policy(),
            {"SoftDeletePeriod": "12:00:00", "MaxSizeInBytes": None, "Column": "time"},
        )
        for _ in range(2):
            self.assertEqual(self.kql(".delete table t policy retention")[0]["Policy"], "null")

    def test_bad_commands(self):
        self.sql("""CREATE TABLE two (a date, b kql.datetime) USING logs_am;
                    CREATE TABLE none (a int) USING logs_am; CREATE TABLE heap (a date)""")
        for table, options, message in [
            ("two", "softdelete = 1d", "more than one time column"),
            ("none", "softdelete = 1d", "no time column"),
            ("heap", "softdelete = 1d", "not a logs_am table"),
            ("t", "softdelete = 1d column = id", "not a time"),
            ("t", "softdelete = 1d column = nope", 'no column "nope"'),
            ("t", "softdelete = -1d", "not a period"),
            ("t", "softdelete = timespan(null)", "not a period"),
            ("t", "maxsize = 10", "less than 1 MB"),
            ("t", "column = ['time']", "needs a period or a size"),
            ("t", "keep = 1d", "expected softdelete"),
            ("t", "'{\"SoftDelete\": \"1d\"}'", 'no property "SoftDelete"'),
            ("t", "'[]'", "JSON object"),
        ]:
            with self.subTest(options=options):
                command = f".alter-merge table {table} policy retention {options}"
                self.assertIn(message, self.sql_error(kql_call(command)))

    def test_a_writer_drops_whole_old_stripes(self):
        self.sql(stripe("40d") + stripe("30d 1s") + stripe("29d 23h") + """
            INSERT INTO t SELECT now() - g * interval '1h', -1 FROM generate_series(1, 1000) g;""")
        self.kql(MONTH)
        self.assertEqual(self.count("t"), 4000)
        self.sql(TICK)
        self.assertEqual(self.count("t WHERE id > 0"), 1000)
        self.assertEqual(self.count("t WHERE id = -1"), 1000)

    def test_rows_without_a_time_or_from_the_future_stay_alone(self):
        for odd in "NULL", "now() + interval '1 year'":
            self.sql(f"""INSERT INTO t SELECT CASE WHEN g % 20 = 0 THEN {odd}
                         ELSE now() - interval '40d' END, g FROM generate_series(1, 20000) g""")
        self.kql(MONTH)
        self.sql(TICK)
        for _ in range(2):
            self.assertEqual(self.sql("SELECT count(*), max(id % 20) FROM t"), "2001|0")
            self.assertEqual(self.sql("VACUUM t; SELECT * FROM logs_am.verify('t')"), "")

    def test_each_type_of_time_in_any_column(self):
        for kind in "timestamp", "date", "kql.datetime", "moment":
            with self.subTest(kind=kind):
                self.empty()
                self.sql(f"""CREATE DOMAIN moment AS timestamptz; SET TimeZone = UTC;
                    CREATE TABLE t (seen timestamptz DEFAULT '2001-01-01', id int, x {kind})
                    USING logs_am""" + "".join(f"""; INSERT INTO t (id, x)
                    SELECT {days}, now() - interval '{days}d' FROM generate_series(1, 1000)"""
                                               for days in (31, 29)))
                self.kql(f"{MONTH} column = X")
                self.sql("VACUUM t")
                self.assertEqual(self.sql("SELECT id, count(*) FROM t GROUP BY 1"), "29|1000")

    def test_vacuum_empties_a_quiet_table(self):
        self.sql("CREATE INDEX ON t (id);" + stripe("40d", 2 * SEGMENT) + stripe("40d", 3))
        self.kql(MONTH)
        self.sql("VACUUM t")
        self.assertEqual(self.count("t"), 0)
        self.assertEqual(self.sql("SET enable_seqscan = off; SELECT id FROM t WHERE id = 2"), "")
        wait_until(lambda: self.sql("VACUUM t; SELECT count(*) FROM logs_am.stripes('t')") == "0",
                   "the stripes are gone")

    def test_only_a_committed_policy_acts(self):
        self.sql(stripe("40d"))
        self.sql(f"BEGIN; {kql_call(MONTH)} {TICK} ROLLBACK; {TICK}")
        self.sql(f"BEGIN; SAVEPOINT s; {kql_call(MONTH)} {TICK} ROLLBACK TO s; {TICK} COMMIT")
        self.sql(f"EXPLAIN {kql_call(MONTH)} PREPARE p AS {kql_call(MONTH)} {TICK}")
        self.assertIn("a view", self.sql_error(f"CREATE VIEW v AS {kql_call(MONTH)}"))
        self.assertIn("EXPLAIN", self.sql_error(f"EXPLAIN ANALYZE {kql_call(MONTH)}"))
        self.assertEqual(self.old_rows(), 1000)
        self.kql(MONTH)
        self.sql(f"ALTER TABLE t DISABLE TRIGGER ALL; {TICK}")
        self.assertEqual((self.old_rows(), self.policy()["IsEnabled"]), (1000, False))

    def test_snapshots_keep_their_rows_and_nobody_waits(self):
        self.sql(stripe("40d") + stripe("40d", first=1001) + stripe("40d", first=2001))
        self.kql(MONTH)
        reader, locker, writer = self.session(), self.session(), self.session()
        reader.ask("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1;")
        locker.ask("BEGIN; SELECT FROM t WHERE id = 5 FOR KEY SHARE;")
        writer.ask("BEGIN;" + stripe("40d", first=3001) + "DELETE FROM t WHERE id = 1005;")
        self.sql(TICK)
        self.assertEqual(self.sql("SELECT count(*), max(id) FROM t WHERE id > 0"), "2000|2000")
        locker.ask("COMMIT;")
        writer.ask("COMMIT;")
        self.sql(TICK + "VACUUM t")
        self.assertEqual(self.old_rows(), 0)
        self.assertEqual(reader.ask("SELECT count(*), sum(id) FROM t;"), "3000|4501500")

    def test_a_serializable_writer_leaves_it_to_a_worker(self):
        self.sql(stripe("40d"))
        self.kql(MONTH)
        wait_until(
            lambda: self.sql(f"BEGIN ISOLATION LEVEL SERIALIZABLE; {TICK} COMMIT") == ""
            and self.old_rows() == 0, "the rows are gone")

    def test_foreign_keys(self):
        self.sql("ALTER TABLE t ADD UNIQUE (id);" + "".join(
            f"""{stripe('40d', 100, first)} ALTER TABLE t ADD c{first} int;"""
            for first in (1, 101, 201)) + """
            CREATE TABLE keeps (id int REFERENCES t (id) DEFERRABLE INITIALLY DEFERRED);
            CREATE TABLE follows (id int REFERENCES t (id) ON DELETE CASCADE);
            INSERT INTO keeps VALUES (150); INSERT INTO follows VALUES (50), (160), (250)""")
        self.assertIn("foreign key", self.sql_error("SELECT logs_am.drop_before('t', now())"))
        self.kql(MONTH)
        wait_until(lambda: self.sql(TICK.replace(", 0", ", NULL")) == "" and self.old_rows() == 100,
                   "a worker has dropped two stripes")
        self.assertEqual(self.sql("SELECT min(id), max(id) FROM t"), "101|200")
        self.assertEqual(self.sql("TABLE follows"), "160")
        self.sql(stripe("1h", 100, 1))

    def test_the_cap_keeps_the_newest_and_the_file_stops_growing(self):
        self.sql("ALTER TABLE t ADD noise text")
        self.kql(".alter-merge table t policy retention maxsize = '1MB'")

        def load(rounds):
            insert = """INSERT INTO t SELECT now(), {}, md5(random()::text)
                        FROM generate_series(1, 8000);"""
            inserts = "".join(map(insert.format, rounds))
            return int(self.sql(inserts + "SELECT pg_relation_size('t')"))

        load(range(20))
        kept = [int(n) for n in self.sql("SELECT DISTINCT id FROM t ORDER BY 1").split()]
        self.assertEqual(kept, list(range(kept[0], 20)))
        self.assertIn(len(kept), range(4, 10))  # of some 150 kB each
        wait_until(lambda: load(range(10)) == load(range(10)), "the file stops growing")

    def test_uncommitted_rows_push_nothing_out(self):
        self.sql("ALTER TABLE t ADD noise text;" + stripe("1d", SEGMENT) + stripe("1h"))
        self.kql(".alter-merge table t policy retention maxsize = '1MB'")
        self.session().ask("""BEGIN; INSERT INTO t SELECT now(), g, md5(g::text)
                             FROM generate_series(1, 100000) g;""")
        self.sql(TICK)
        self.assertEqual(self.count("t"), SEGMENT + 1001)

    def test_partitions(self):
        self.sql("""DROP TABLE t; CREATE TABLE t (time timestamptz, id int) PARTITION BY RANGE (id);
            CREATE TABLE a (id int, time timestamptz) USING logs_am;
            ALTER TABLE t ATTACH PARTITION a FOR VALUES FROM (1) TO (1001);
            CREATE TABLE b PARTITION OF t FOR VALUES FROM (1001) TO (2001) USING logs_am;
            CREATE TABLE c PARTITION OF t DEFAULT USING logs_am;""" + stripe("40d", 3000))
        self.kql(".alter-merge table b policy retention softdelete = 50d")
        self.kql(MONTH)
        wait_until(lambda: self.sql("INSERT INTO c VALUES (now(), 0)") == ""
                   and self.old_rows() == 1000, "two partitions are empty")
        self.assertEqual(self.count("b"), 1000)
        self.assertEqual(self.sql("SELECT logs_am.drop_before('t', now() - interval '1d')"), "1000")
        heap = psql("CREATE TABLE d PARTITION OF t FOR VALUES FROM (-9) TO (-1)", self.env)
        self.assertIn("retention does not apply", heap.stderr)

    def test_only_the_owner_drops_rows(self):
        self.sql(stripe("40d") + f"GRANT INSERT, TRIGGER ON t TO {self.other}")
        other = f"SET ROLE {self.other};"
        for script in [
            kql_call(MONTH),
            kql_call(".delete table t policy retention"),
            "SELECT logs_am.drop_before('t', now())",
            """CREATE TRIGGER logs_am_retention AFTER UPDATE OF time ON t
               EXECUTE FUNCTION logs_am.retention('1d', '')""",
        ]:
            self.assertIn("must be owner", self.sql_error(other + script))
        self.sql(f"""SET ROLE {self.owner}; {kql_call(MONTH)}
                     ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
                     CREATE POLICY adds ON t FOR INSERT WITH CHECK (true)""")
        self.sql(other + TICK)
        self.assertEqual(self.count("t"), 1)

    def test_it_follows_renames_and_survives_a_dump(self):
        self.sql("ALTER TABLE t ADD other date;" + stripe("40d"))
        self.kql(f"{MONTH} column = ['time']")
        self.sql("ALTER TABLE t RENAME time TO at; ALTER TABLE t RENAME TO u")
        self.dump_and_restore()
        self.assertEqual((self.count("u"), self.policy("u")["Column"]), (1000, "at"))
        for change in "DROP at", "ALTER at TYPE text":
            self.assertIn("needs its time column", self.sql_error(f"ALTER TABLE u {change}"))
        self.sql("ALTER TABLE u ALTER at TYPE kql.datetime; INSERT INTO u VALUES (now())")
        self.assertEqual(self.count("u"), 1)
        self.sql("DROP TABLE u; CREATE TABLE u (at date) USING logs_am")
        self.assertIsNone(self.policy("u"))

    def test_drop_before(self):
        self.sql(stripe("3d") + stripe("2d") + stripe("1d") + "DELETE FROM t WHERE id = 7")
        drop = "SELECT logs_am.drop_before('t', now() - interval '36h');"
        self.assertEqual(self.sql(f"BEGIN; {drop} {drop} ROLLBACK"), "1998\n0")
        self.assertIn("read-only", self.sql_error(f"BEGIN READ ONLY; {drop}"))
        self.assertEqual(self.sql(f"{drop} VACUUM FULL t; SELECT count(*) FROM t"), "1998\n999")

    def test_a_load_warns_of_rows_past_the_limit(self):
        self.sql(stripe("40d"))
        self.kql(MONTH)
        for name, rows, warns in [("a.csv", "2001-01-01,1\n2001-01-02,2\n2999-01-01,3", True),
                                  ("b.csv", "2999-01-01,4", False)]:
            done = self.command("kql", "load", "t", self.write(name, f"time,id\n{rows}\n"))
            output_of(done)
            self.assertEqual('2 of the rows loaded into "t" are already past' in done.stderr, warns)
            self.assertEqual("retention" in done.stderr, warns)
