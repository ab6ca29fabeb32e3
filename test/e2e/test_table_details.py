""".show table T details, and its views."""

from support import DatabaseTest, kql_call

ROWS = "SELECT '2024-01-01Z'::timestamptz + g * interval '1s', g, 'line ' || g FROM generate_series"


class TableDetails(DatabaseTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.reader = cls.role("reader")

    def setUp(self):
        self.sql(f"""DROP SCHEMA public CASCADE; CREATE SCHEMA public;
            GRANT USAGE ON SCHEMA public TO PUBLIC;
            CREATE TABLE "App" (at timestamptz, n bigint, message text) USING logs_am;
            INSERT INTO "App" {ROWS}(1, 20000) g; SELECT logs_am.seal('"App"');
            INSERT INTO "App" {ROWS}(20001, 20003) g;""")

    def test_figures(self):
        self.sql(f"""DELETE FROM "App" WHERE n < 60; CREATE INDEX ON "App" (n);
            BEGIN; INSERT INTO "App" {ROWS}(90000, 90000) g; ROLLBACK""")
        details, = self.kql(".show table App details")
        columns = self.rows("""SELECT name AS "Name", raw_bytes AS "OriginalSize",
            bytes AS "ExtentSize", bloom_bytes AS "TermIndexSize" FROM logs_am.columns('"App"')""")
        self.assertEqual(columns[1]["OriginalSize"], 8 * 20000)
        self.assertEqual(details, {
            "TableName": "App", "TotalRowCount": 20003 - 59, "UncompressedRowCount": 4,
            "TimeColumn": "at", "MinTime": "2024-01-01T00:01:00.0000000Z",
            "MaxTime": "2024-01-01T05:33:23.0000000Z", "TotalExtents": 1,
            "TotalOriginalSize": sum(column["OriginalSize"] for column in columns),
            "TotalExtentSize": sum(column["ExtentSize"] for column in columns),
            "TermIndexSize": columns[2]["TermIndexSize"],
            "FileSize": int(self.sql("""SELECT pg_relation_size('"App"')""")),
            "BtreeIndexSize": int(self.sql("""SELECT pg_relation_size('"App_n_idx"')""")),
            "Columns": columns, "DatabaseName": self.database, "Folder": "", "DocString": "",
        })
        self.assertEqual(self.kql(".show tables details"), [details])
        self.assertEqual(self.kql(""".show table App data statistics
            | project-rename Name = ColumnName | project-away CompressionRatio"""), columns)
        self.assertEqual(self.sql('SELECT "table", rows, bytes FROM logs_am.table_details'),
                         f'"App"|19944|{details["TotalExtentSize"]}')
        self.assertEqual(self.sql('SELECT "column", bytes FROM logs_am.column_details ORDER BY 1'),
                         "\n".join(sorted(f"{c['Name']}|{c['ExtentSize']}" for c in columns)))

    def test_partitions_and_odd_tables(self):
        self.sql(f"""CREATE TABLE p (LIKE "App") PARTITION BY RANGE (n);
            ALTER TABLE p ATTACH PARTITION "App" FOR VALUES FROM (0) TO (30000);
            CREATE TABLE p2 (gone int, message text, n bigint, at timestamptz) USING logs_am;
            ALTER TABLE p2 DROP gone; ALTER TABLE p ATTACH PARTITION p2 DEFAULT;
            INSERT INTO p {ROWS}(30000, 30999) g; SELECT logs_am.seal('p2');
            CREATE TABLE empty (n int) USING logs_am; CREATE TABLE plain (n int);
            CREATE TABLE bare (at timestamp) USING logs_am;
            INSERT INTO bare VALUES ('2024-05-09')""")
        other = self.session()
        other.ask("CREATE TEMP TABLE private (n int) USING logs_am;")
        self.assertEqual(
            self.sql("""SET TimeZone = 2; SELECT "table"::text, rows, stripes, max_time
                FROM logs_am.table_details ORDER BY 1"""),
            "bare|1|0|2024-05-09 02:00:00+02\nempty|0|0|\np|21003|2|2024-01-01 10:36:39+02")
        self.assertEqual(self.kql(".show table p data statistics")[1]["OriginalSize"], 8 * 21000)
        self.assertEqual(self.kql(".show table p2 details | project TotalRowCount"),
                         [{"TotalRowCount": 1000}])
        self.assertIn("no logs_am storage", self.sql_error(kql_call(".show table plain details")))
        self.assertIn("unknown table", self.sql_error(kql_call(".show table none details")))

    def test_privileges(self):
        view = "SELECT rows, max_time IS NOT NULL FROM logs_am.table_details;"
        as_reader = f"SET ROLE {self.reader};"
        self.assertEqual(self.sql(f"SET ROLE pg_monitor; {view}"), "20003|f")
        for change, sees in [
            ("SELECT", False),
            (f'GRANT SELECT (n) ON "App" TO {self.reader}', False),
            (f'GRANT SELECT ON "App" TO {self.reader}', True),
            ('ALTER TABLE "App" ENABLE ROW LEVEL SECURITY', False),
        ]:
            with self.subTest(change=change):
                self.sql(change)
                self.assertEqual(self.sql(as_reader + view), "20003|t" if sees else "")
                if not sees:
                    self.assertEqual(self.sql(as_reader + "TABLE logs_am.column_details"), "")
                    self.assertIn("permission denied",
                                  self.sql_error(as_reader + kql_call(".show table App details")))
