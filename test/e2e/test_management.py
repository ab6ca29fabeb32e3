"""Management commands, through kql and kql()."""

from support import DatabaseTest


def call(command):
    return f"SELECT * FROM kql($kql${command}$kql$)"


class Management(DatabaseTest):
    def tearDown(self):
        self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    def tables(self):
        return [row["TableName"] for row in self.kql(".show tables")]

    def test_create_show_and_drop(self):
        create = ".create table ['My\"; T'] (Time:datetime, ['it\\'s']:string, D:dynamic)"
        schema = "Time:datetime,['it\\'s']:string,D:dynamic"
        for _ in range(2):
            self.assertEqual(self.kql(f"{create} with (docstring='x')")[0]["Schema"], schema)
        self.assertEqual(
            self.sql("SELECT relname FROM pg_class JOIN pg_am a ON a.oid = relam "
                     "WHERE amname = 'logs_am'"),
            'My"; T',
        )
        self.assertEqual(
            [tuple(row.values()) for row in self.kql(".show table ['My\"; T'] schema")],
            [("Time", "datetime", "kql.datetime"), ("it's", "string", "text"),
             ("D", "dynamic", "jsonb")],
        )
        self.assertEqual(self.kql(".show tables")[0]["DocString"], "x")
        self.sql("CREATE TABLE lower (t timestamp, n smallint)")
        self.assertEqual(self.kql(".show tables | where TableName has 'LOWER' | count"),
                         [{"Count": 1}])
        self.assertEqual(self.kql(".show table Lower cslschema")[0]["Schema"], "t:datetime,n:int")
        self.assertEqual(self.kql(".drop table public.['My\"; T']")[0]["TableName"], "lower")
        for _ in range(2):
            self.assertEqual(self.kql(".drop table Lower ifexists"), [])

    def test_errors(self):
        self.kql(".create table T (a:long)")
        for command, message in [
            (".create table T (a:string)", "already exists"),
            (".create table U (a:blob)", "column 20: expected a type"),
            (f".create table {'x' * 64} (a:long)", "63 bytes"),
            (f".create table U ({'x' * 64}:long)", "63 bytes"),
            (".drop table U", "unknown table 'U'"),
            (".drop table T now", "'.drop table T now' is not supported yet"),
            (".drop table T | count", "not supported yet"),
            (".show tables | where Nam == 1", "column 22: unknown column"),
        ]:
            with self.subTest(command=command):
                self.assertIn(message, self.sql_error(call(command)))
        self.assertEqual(self.tables(), ["T"])

    def test_only_execution_acts(self):
        self.kql(".create table T (a:long)")
        for command in ".create table U (a:long)", ".drop table T":
            self.sql(f"EXPLAIN {call(command)}; PREPARE p AS {call(command)}; EXPLAIN EXECUTE p")
            self.sql(f"SELECT kql_sql('{command}'); BEGIN; {call(command)}; ROLLBACK")
            self.assertIn("EXPLAIN", self.sql_error(f"EXPLAIN ANALYZE {call(command)}"))
            self.assertIn("a view", self.sql_error(f"CREATE VIEW v AS {call(command)}"))
            self.assertIn("read-only", self.sql_error(f"BEGIN READ ONLY; {call(command)}"))
            self.assertEqual(self.tables(), ["T"])
        self.sql(f"PREPARE p AS {call('.drop table T')}; EXECUTE p")
        self.assertEqual(self.tables(), [])

    def test_they_run_as_the_caller(self):
        self.kql(".create table T (a:long)")
        as_reader = "GRANT USAGE ON SCHEMA public TO PUBLIC; SET ROLE pg_monitor;"
        self.assertEqual(self.sql(as_reader + call(".show tables")), "")
        self.assertIn("must be owner", self.sql_error(as_reader + call(".drop table T")))
        self.assertIn("denied", self.sql_error(as_reader + call(".create table U (a:long)")))
