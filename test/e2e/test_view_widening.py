"""A load that widens columns under materialized views, against the same load without any."""

import json

from policy_support import PolicyTest
from support import kql_call, output_of

QUERIES = {
    "latest": "summarize arg_max(id, *) by status",
    "figures": "summarize count(), sum(ms), avg(ms), max(ms), dcount(id) by bin(at, 1h), status",
    "apart": "summarize count() by bin(at, 1d)",
}


def records(first, count, **fixed):
    return "".join(json.dumps({
        "at": f"2024-01-01T0{i % 3}:00:00Z", "id": i, "status": 200 + i % 2, "ms": i % 7, **fixed,
    }) + "\n" for i in range(first, first + count))


class Widening(PolicyTest):
    def setUp(self):
        super().setUp()
        self.table = "t"
        self.load(records(0, 50))

    def try_load(self, table, text):
        return self.command("kql", "load", table, "-", "--again", stdin=text,
                            env={"PGUSER": self.owner})

    def load(self, text):
        for table in (self.table, "twin"):
            output_of(self.try_load(table, text))

    def create(self, queries):
        self.sql(f"SET ROLE {self.owner};" + "".join(
            kql_call(f".create materialized-view {name} on table t {{ t | {query} }}")
            for name, query in queries.items()))

    def check(self, queries, twin="twin"):
        for name, query in queries.items():
            expected = self.kql(f"{twin} | {query}")
            self.assertTrue(expected)
            self.assertCountEqual(self.kql(name), expected, name)

    def expire(self):
        self.assertNotEqual(self.sql("SELECT logs_am.drop_before('t', '2030-01-01Z')"), "0")

    def test_views_follow(self):
        queries = {**QUERIES, "sketches": "summarize dcount(status), percentile(ms, 50)",
                   "slowest": "summarize arg_max(ms, ms), arg_min(id, at)"}
        self.create(queries)
        for first, fixed in enumerate(({"ms": 0.5}, {"status": "timeout"}, {"id": 1000.5})):
            self.load(records(100 + first, 1, **fixed))
            self.check(queries)
        self.load(records(2000, 50))
        self.sql("DELETE FROM t WHERE id = 7; DELETE FROM twin WHERE id = 7; VACUUM t")
        self.check(queries)
        self.dump_and_restore()
        self.check(queries)

    def test_expired_rows_stay(self):
        queries = {**QUERIES, "fixed": "summarize percentile(toreal(ms), 50), stdev(id) > 0"}
        self.create(queries)
        self.expire()
        self.load(records(100, 9, ms=0.5) + records(200, 9, status="timeout"))
        self.assertEqual(self.count("t"), 18)
        self.check(queries)

    def test_after_a_new_column_a_restore_and_a_rename(self):
        self.create(QUERIES)
        self.load(records(100, 1, more="x"))
        self.dump_and_restore()
        self.sql("ALTER TABLE t RENAME TO renamed")
        self.table = "renamed"
        self.load(records(200, 9, status="timeout"))
        self.check(QUERIES, "twin | project-away more")

    def test_grants_and_dependents_stay(self):
        self.create(QUERIES)
        self.sql(f"""GRANT SELECT ON figures TO {self.other};
                     CREATE VIEW tile AS SELECT sum(count_) FROM figures""")
        self.load(records(100, 9, ms=0.5))
        self.assertEqual(self.sql(f"TABLE tile; SET ROLE {self.other};"
                                  "SELECT sum(count_) FROM figures"), "59\n59")

    def test_refusals_change_nothing(self):
        queries = {"v": "summarize Sum = sum(ms), dcount(status)"}
        self.create(queries)
        self.expire()
        for before, fixed, reason in (
            ("", {"ms": "slow"}, "sum"),
            ("", {"status": "timeout"}, "expired rows"),
            ('CREATE VIEW tile AS SELECT "Sum" FROM v', {"ms": 0.5}, 'its column "Sum"'),
            ("ALTER TABLE t RENAME status TO code", {"ms": 0.5}, "has changed since"),
        ):
            self.sql(before)
            done = self.try_load("t", records(100, 1, **fixed))
            self.assertRegex(done.stderr, f'view "v" cannot follow: .*{reason}')
            self.check(queries)
