"""`reduce by` counts stored shapes, and shows nothing of the rows that a query does not see."""

import collections
import json

from support import DatabaseTest

ROWS = 140_000  # two stripes
WORDS = "{oak,elm,ash,fir,yew,bay,box,fig,gum,tea,ivy}"
TREES = WORDS.strip("{}").split(",")


def pattern_of(n):
    if n % 1000 == 7:
        return ""
    if n % 5000 == 11:
        return f"rare{'!' * (n // 5000)} {TREES[n // 5000 % 11]}"
    return ["job * started on * for tenant *", "cache miss for key * at *"][n % 3 == 0]


class Reduce(DatabaseTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql(
            f"""
            CREATE TABLE log (n int, tenant text, m text) USING logs_am;
            INSERT INTO log SELECT n, tenant, CASE
                WHEN n % 1000 = 7 THEN NULL
                WHEN n % 5000 = 11 THEN
                    'rare' || repeat('!', n / 5000) || ' ' || tree[1 + n / 5000 % 11]
                WHEN n % 3 = 0 THEN format('cache miss for key k%s at 10.0.%s.1', n, n % 200)
                ELSE format('job %s started on %s for tenant %s', n, tree[1 + n % 11], tenant) END
            FROM generate_series(0, {ROWS - 1}) n, CAST('{WORDS}' AS text[]) tree,
                concat('t', n / 10 % 4) tenant;
            DELETE FROM log WHERE n < 50 OR n % 97 = 0;
            CREATE TABLE copy USING heap AS TABLE log;
        """
        )

    def check(self, query, is_seen, before=""):
        """Compares with the patterns that made the rows, and each example with its row."""
        seen = [n for n in range(50, ROWS) if n % 97 != 0 and is_seen(n)]
        answer = json.loads(
            self.sql(
                f"""{before}
                CREATE TEMP TABLE answer AS SELECT * FROM kql($${query}$$);
                RESET ROLE;
                SELECT json_agg(json_build_array("Pattern", "Count", n))
                FROM answer LEFT JOIN copy ON m = "Representative" """
            )
        )
        counts = {pattern: count for pattern, count, _ in answer}
        self.assertEqual(counts, collections.Counter(map(pattern_of, seen)))
        for pattern, _, n in answer:
            if pattern != "":
                self.assertTrue(is_seen(n) and n >= 50 and n % 97 != 0, n)
                self.assertEqual(pattern_of(n), pattern)

    def test_all_rows(self):
        self.check("log | reduce by m", lambda n: True)
        self.check("copy | reduce by m", lambda n: True)

    def test_no_message_is_read_one_by_one(self):
        plan = self.sql("EXPLAIN (ANALYZE) SELECT * FROM kql('log | reduce by m')")
        self.assertIn("LogsAggregate", plan)
        self.assertNotIn("Row by Row", plan)

    def test_in_parallel(self):
        settings = "SET parallel_setup_cost = 0; SET force_parallel_mode = on;"
        if int(self.sql("SHOW server_version_num")) >= 160000:
            settings = settings.replace("force_parallel_mode", "debug_parallel_query")
        self.check("log | reduce by m", lambda n: True, settings)

    def test_filters(self):
        self.check("log | where tenant == 't2' | reduce by m", lambda n: n // 10 % 4 == 2)
        self.check("log | where n > 139000 | reduce by m", lambda n: n > 139000)
        self.check("log | where n % 8 == strlen(tenant) | reduce by m", lambda n: n % 8 == 2)

    def test_row_security(self):
        role = self.role("reduce_reader")
        for policy, is_seen in [
            ("tenant = 't3'", lambda n: n // 10 % 4 == 3),
            ("n % 9 = length(tenant) + 1 OR n % 9 = 1", lambda n: n % 9 in (1, 3)),
        ]:
            with self.subTest(policy):
                before = f"""BEGIN;
                    ALTER TABLE log ENABLE ROW LEVEL SECURITY;
                    CREATE POLICY shown ON log USING ({policy});
                    GRANT SELECT ON log TO {role};
                    SET ROLE {role};"""
                self.check("log | reduce by m", is_seen, before)

    def test_messages_without_a_variable_are_counted_in_later_stripes(self):
        self.sql("""
            CREATE TABLE fixed USING logs_am AS
            SELECT CASE n % 4 WHEN 0 THEN 'the cache is warm again' WHEN 1 THEN 'heartbeat sent'
                   ELSE 'request ' || n || ' was answered by the billing service in time' END AS m
            FROM generate_series(1, 400000) n""")
        self.assertEqual(self.sql("SELECT encodings FROM logs_am.columns('fixed')"), "{shapes}")
        self.assertEqual(
            {row["Pattern"]: row["Count"] for row in self.kql("fixed | reduce by m")},
            {"the cache is warm again": 100000, "heartbeat sent": 100000,
             "request * was answered by the billing service in time": 200000})
