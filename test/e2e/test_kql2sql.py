"""The kql2sql command, and kql() in a database that is not UTF-8."""

from support import DatabaseTest, output_of


class Command(DatabaseTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql("""
            CREATE DOMAIN port AS integer;
            CREATE DOMAIN low_port AS port;
            CREATE SCHEMA other;
            CREATE TABLE other."T" (x bigint);
            CREATE TABLE logs (at timestamp, gone integer, level text COLLATE "POSIX",
                               name text COLLATE "C", port low_port, tags text[]);
            ALTER TABLE logs DROP COLUMN gone;
            INSERT INTO logs (level) VALUES ('Error'), ('Info');""")

    def failure(self, status, *arguments, **options):
        done = self.command("kql2sql", *arguments, **options)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        return done.stderr

    def test_takes_an_option_files_or_stdin(self):
        query = "Logs | where Level == 'Error' | count"
        path = self.write("a.kql", "\ufeff" + query.replace(" |", "\r\n|"))
        self.assertEqual(self.sql(output_of(self.command("kql2sql", "-e", query))), "1")
        self.assertEqual(self.sql(output_of(self.command("kql2sql", stdin=query))), "1")
        both = self.command("kql2sql", "-d", self.database, path, "-", stdin="print 2")
        self.assertEqual(self.sql(output_of(both)), "1\n2")

    def test_sees_tables_as_the_server_does(self):
        for query in ("logs | extend p = port + 1", "Other.T"):
            translated = output_of(self.command("kql2sql", "-e", query))
            self.assertEqual(translated, self.sql(f"SELECT kql_sql('{query}')") + ";\n")

    def test_a_wildcard_passes_over_the_states_of_a_view(self):
        self.kql(".create table Hits (n:long)")
        self.kql(".create materialized-view HitCount on table Hits { Hits | summarize count() }")
        translated = output_of(self.command("kql2sql", "-e", "union Hit*"))
        self.assertEqual(translated, self.sql("SELECT kql_sql('union Hit*')") + ";\n")

    def test_a_schema_file_needs_no_server(self):
        schema = self.write("s.kql", ".create table A (x: long)\n\n.create table ['b c'] (y: int)")
        nowhere = {"PGHOST": str(self.folder)}
        done = self.command("kql2sql", "--schema", schema, "-e", "['b c'] | count", env=nowhere)
        self.assertIn('FROM "b c"', output_of(done))
        self.failure(3, "-e", "A", env=nowhere)

    def test_an_error_names_its_place_and_prints_no_sql(self):
        good = self.write("good.kql", "print 1")
        bad = self.write("bad.kql", "logs\n| where levle == 'x'")
        message = self.failure(1, good, bad)
        self.assertIn("bad.kql, line 2, column 9: unknown column 'levle'", message)
        self.assertIn("Did you mean 'level'?", message)
        self.assertIn("Did you mean 'logs'?", self.failure(1, "-e", "lgos"))
        self.assertIn("missing.kql", self.failure(1, "missing.kql"))
        self.assertIn("longer than", self.failure(1, stdin=" " * 2**21))
        self.assertEqual(self.command("kql", "lgos").stderr.count("line 1, column 1"), 1)

    def test_wrong_usage(self):
        self.failure(2, "--nonsense")
        self.failure(2, "-e", "print 1", "file.kql")
        self.failure(2, "-d", self.database, "--schema", "s.kql")


class Latin1(DatabaseTest):
    database_options = "ENCODING 'LATIN1' LOCALE 'C'"

    def test_names_and_literals_are_converted(self):
        self.sql("""CREATE TABLE "Café" ("crème" text); INSERT INTO "Café" VALUES ('é')""")
        query = """Café | where crème == "\\u00e9" | project crème"""
        self.assertEqual(self.sql(f"SELECT * FROM kql('{query}')"), "é")
        self.assertIn("'crème'", self.sql_error("SELECT * FROM kql('Café | project creme')"))
