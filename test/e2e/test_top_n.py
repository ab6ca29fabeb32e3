"""Rows that the scan drops before a sort: for a sample, and for the first few of each group."""

from support import DatabaseTest

ROWS = 200_000
BINS = 20

# Chi-squared with 19 degrees of freedom exceeds this once in 1,000 times. The draws are seeded.
MOST_CHI_SQUARED = 43.8


class TopN(DatabaseTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql(f"""
            CREATE TABLE plain USING logs_am AS
                SELECT n, 'row ' || n AS message FROM generate_series(0, {ROWS - 1}) n;
            CREATE TABLE parts (LIKE plain) PARTITION BY RANGE (n);
            CREATE TABLE small PARTITION OF parts FOR VALUES FROM (0) TO (1000) USING logs_am;
            CREATE TABLE large PARTITION OF parts DEFAULT USING logs_am;
            INSERT INTO parts TABLE plain""")

    def draw(self, query, times=1):
        lines = self.sql("SELECT setseed(0.5);" + f"{query};" * times).split()
        return [float(line) for line in lines]

    def test_every_part_of_the_table_is_as_likely(self):
        for table in ["plain", "parts"]:
            drawn = self.draw(f"SELECT * FROM kql('{table} | sample 20 | project n')", 200)
            self.assertEqual(len(drawn), 4000)
            expected = len(drawn) / BINS
            counts = [sum(n * BINS // ROWS == part for n in drawn) for part in range(BINS)]
            self.assertLess(sum((c - expected) ** 2 / expected for c in counts), MOST_CHI_SQUARED)

    def test_keys_are_the_least_of_all_rows(self):
        # The k-th least of n uniform numbers has a mean of k / (n + 1), and here deviates by 3%.
        keys = self.draw("SELECT random() AS key FROM plain ORDER BY key LIMIT 1000")
        self.assertEqual(keys, sorted(keys))
        self.assertAlmostEqual(keys[-1] * ROWS / 1000, 1, delta=0.15)

    def test_rows_are_whole_distinct_and_filtered(self):
        for condition, limit, count in [("n % 2 = 0", 50, 50), ("n < 30", 50, 30), ("true", 0, 0),
                                        ("true", 150_000, 150_000), ("ctid > '(0,0)'", 7, 7)]:
            self.assertEqual(self.sql(f"""
                SELECT count(*),
                       count(DISTINCT n) FILTER (WHERE message = 'row ' || n AND {condition})
                FROM (SELECT {'ctid,' * ('ctid' in condition)} * FROM plain WHERE {condition}
                      ORDER BY random() LIMIT {limit}) drawn"""), f"{count}|{count}")

    def test_few_rows_leave_the_scan(self):
        plan = self.sql("EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) "
                        "SELECT * FROM kql('plain | sample 10')")
        self.assertRegex(plan, r"LogsScan\) on plain.*actual rows=\d{2,3}\b")

    def test_first_rows_of_groups_are_kept_in_the_scan_where_workers_are_cheap(self):
        query = """SELECT * FROM kql('plain | extend k = n % 3
                                     | partition by k (top 2 by n) | project n')"""
        free = "SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;"
        free += "SET parallel_tuple_cost = 0;"
        self.assertIn("First of Each Group", self.sql(f"{free} EXPLAIN {query}"))
        self.assertEqual(sorted(self.draw(free + query)), list(range(ROWS - 6, ROWS)))
