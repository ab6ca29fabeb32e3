"""Where the features meet: raw lines, an update policy, a view on its target, and retention."""

import json

from policy_support import PolicyTest
from support import kql_call, output_of, wait_until

POLICY = json.dumps([{"Source": "raw", "Query": "Split()"}])
COUNTS = "SELECT (SELECT count(*) FROM raw), (SELECT count(*) FROM parsed), sum(n) FROM totals"


def lines(count, age="0"):
    return f"""INSERT INTO raw SELECT now() - interval '{age}', 'd' || g % 3 || ';1'
               FROM generate_series(1, {count}) g;"""


class Pipeline(PolicyTest):
    def setUp(self):
        super().setUp()
        self.sql(f"""SET ROLE {self.owner};
            CREATE TABLE raw (t timestamptz, line text) USING logs_am;
            CREATE TABLE parsed (t timestamptz, device text, n bigint) USING logs_am;""" + "".join(
            kql_call(command) for command in (
                ".create function Split() { raw | parse line with device ';' n:long"
                " | project-away line }",
                f".alter table parsed policy update '{POLICY}'",
                ".create materialized-view totals on table parsed"
                " { parsed | summarize n = sum(n) by device }",
                ".alter-merge table raw policy retention softdelete = 1d",
                ".alter-merge table parsed policy retention softdelete = 1d",
            )))
        self.sql(f"{lines(9000, '3d')} VACUUM raw, parsed; {lines(100)}")
        self.assertEqual(self.sql(COUNTS), "100|100|9100")

    def assert_goes_on(self):
        self.assertEqual(self.session().ask(lines(5) + "VACUUM parsed;"), "")
        self.assertEqual(self.sql(COUNTS), "105|105|9105")

    def test_a_dump(self):
        self.dump_and_restore()
        self.assert_goes_on()

    def test_the_schema_and_then_the_data(self):
        output_of(self.command("pg_dump", "-Fc", "--schema=public", "-f", "all.dump"))
        for jobs in ("--jobs=1", "--jobs=3"):
            self.sql("DROP SCHEMA public CASCADE")
            for part in ("--schema-only", "--data-only"):
                output_of(self.command("pg_restore", part, jobs, "-d", self.database, "all.dump"))
            self.assert_goes_on()

    def test_data_alone_as_inserts(self):
        data = output_of(self.command("pg_dump", "--data-only", "--inserts", "--schema=public"))
        self.sql(f"TRUNCATE raw, parsed; {data}")
        self.assert_goes_on()

    def test_a_dump_of_one_table_with_its_view(self):
        dump = output_of(self.command("pg_dump", "-t", "parsed", "-t", "totals*"))
        self.sql(f"DROP TABLE parsed; {dump}")
        self.assertEqual(self.sql(COUNTS), "100|100|9100")

    def test_sql_cannot_break_the_policy(self):
        self.sql("CREATE SCHEMA IF NOT EXISTS elsewhere")
        for statement in (
            'DROP FUNCTION "Split"', 'DROP ROUTINE "Split"()', 'ALTER FUNCTION "Split" RENAME TO f',
            'ALTER FUNCTION "Split" SET SCHEMA elsewhere', kql_call(".drop function Split"),
            f"ALTER TABLE raw OWNER TO {self.other}", f"ALTER TABLE parsed OWNER TO {self.other}",
        ):
            self.assertIn("would break the update policy", self.sql_error(statement), statement)
        self.assert_goes_on()

    def test_a_new_owner(self):
        self.sql(f"""GRANT SELECT ON raw TO {self.other};
                     ALTER TABLE parsed OWNER TO {self.other};
                     ALTER TABLE raw OWNER TO {self.other}""")
        self.assert_goes_on()
        self.sql(f"SET ROLE {self.other}; SELECT logs_am.drop_before('parsed', 'infinity')")
        self.assertEqual(self.sql(f"SET ROLE {self.other}; SELECT sum(n) FROM totals"), "9105")

    def test_a_small_writer_leaves_a_large_backlog_to_a_worker(self):
        self.sql("""ALTER TABLE parsed SET (autovacuum_enabled = off);
                    SET logs_am.view_batch_rows = 2000000;
                    INSERT INTO parsed (n) SELECT 0 FROM generate_series(1, 1100000)""")
        uncovered = """parsed
            WHERE logs_am.in_rows(ctid, logs_am.view_new_rows('totals$states', 'parsed'))"""
        self.assertEqual(self.session().ask("BEGIN; INSERT INTO parsed (n) VALUES (1);"), "")
        wait_until(lambda: self.count(uncovered) == 0, "the view is advanced")

    def test_a_writer_does_not_wait_for_upkeep_of_the_states(self):
        for statement in ('REINDEX TABLE "totals$states"', 'LOCK "totals$states"'):
            keeper = self.session()
            self.assertEqual(keeper.ask(f"BEGIN; {statement};"), "")
            self.sql("SET lock_timeout = '20s'; SET logs_am.view_batch_rows = 1;" + lines(5))
            keeper.ask("COMMIT;")
        self.assertEqual(self.sql(COUNTS), "110|110|9110")

    def test_a_commit_passes_over_retention_while_the_view_is_busy(self):
        keeper = self.session()
        self.sql(f"ALTER TABLE parsed DISABLE TRIGGER logs_am_retention; {lines(9000, '3d')}"
                 "ALTER TABLE parsed ENABLE TRIGGER logs_am_retention")
        self.assertEqual(keeper.ask(f"BEGIN; SET logs_am.view_batch_rows = 1; {lines(1)}"), "")
        self.assertEqual(self.session().ask(f"BEGIN; {lines(1)} COMMIT;"), "")
        self.assertEqual(self.count("parsed"), 9101)
        self.assertEqual(keeper.ask("COMMIT; VACUUM parsed;"), "")
        self.assertEqual(self.sql("SELECT count(*), (SELECT sum(n) FROM totals) FROM parsed"),
                         "102|18102")

    def test_what_is_stored_does_not_depend_on_the_writers_formats(self):
        texts = "t | project b = tostring(b), times = tostring(times)"
        policy = json.dumps([{"Source": "t", "Query": texts}])
        self.sql("CREATE TABLE t (b bytea, times timestamptz[]) USING logs_am;"
                 "CREATE TABLE u (b text, times text);"
                 + kql_call(f".alter table u policy update '{policy}'")
                 + kql_call(f".create materialized-view v on table t {{ {texts} | distinct * }}"))
        self.sql("""SET logs_am.view_batch_rows = 1; SET bytea_output = escape;
                    SET TimeZone = 'Asia/Tokyo'; INSERT INTO t VALUES ('AB', '{2024-01-01Z}')""")
        for name in "uv":
            self.assertEqual(self.sql(f"TABLE {name}"), '\\x4142|["2024-01-01T00:00:00+00:00"]')
