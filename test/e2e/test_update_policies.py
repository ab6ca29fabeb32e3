"""Update policies."""

import json

from policy_support import PolicyTest
from support import kql_call, output_of, psql

DOUBLE = "raw | project n, twice = 2 * n"


def alter(target="parsed", source="raw", query=DOUBLE, verb="alter", **more):
    entry = json.dumps([{"Source": source, "Query": query, **more}])
    return kql_call(f".{verb} table {target} policy update ```{entry}```")


def rows(first, last, table="raw"):
    return f"INSERT INTO {table} (n) SELECT generate_series({first}, {last});"


class UpdatePolicies(PolicyTest):
    def setUp(self):
        super().setUp()
        self.sql(f"""SET ROLE {self.owner}; CREATE TABLE raw (n bigint) USING logs_am;
                     CREATE TABLE parsed (n bigint, twice bigint) USING logs_am""")

    def assert_in_step(self, count, source="raw", target="parsed"):
        self.assertEqual(self.count(source), count)
        self.assertEqual(self.count(target), count)
        self.assertEqual(self.count(f"(SELECT n, 2 * n FROM {source} "
                                    f"EXCEPT ALL SELECT n, twice FROM {target}) AS missing"), 0)

    def policy(self, table="parsed"):
        return json.loads(self.kql(f".show table {table} policy update")[0]["Policy"])

    def test_a_script_that_splits_lines(self):
        output_of(self.command("kql", "-f", self.write("setup.kql", """
            .create table Lines (col1:string)

            .create table Readings (name:string, temperature:real)

            // A space may follow the dot, and a string may come in pieces.
            . create function
              Split() {
                Lines
                | parse col1 with name:string ';' temp:double
                | project-away col1
              }

            .alter table Readings policy update
            @'['
                '{ "IsEnabled": true, "Source": "Lines", "Query": "Split()",'
                '  "IsTransactional": true, "PropagateIngestionProperties": false}'
             ']'
            """)))
        lines = "".join(f"Town {n % 7};{n % 50}.5\n" for n in range(20000)) + "Town, D.C.;0\n"
        output_of(self.command("kql", "load", "Lines", self.write("a.txt", lines)))
        output_of(self.command("kql", "load", "Lines", self.write("b.txt", "Town 9;1.5\n"),
                               "--format", "text"))
        self.assertEqual(
            self.sql('SELECT count(*), count(DISTINCT name), sum(temperature) FROM "Readings"'),
            "20002|9|500001.5")
        self.assertEqual(self.policy("Readings"), [
            {"IsEnabled": True, "Source": "Lines", "Query": "Split()", "IsTransactional": True}])

    def test_each_new_row_goes_once(self):
        self.sql("CREATE UNIQUE INDEX ON raw (n);" + rows(0, 0) + alter() + "DELETE FROM raw")
        self.sql(rows(1, 1) + rows(2, 10000) + f"""
            COPY raw FROM STDIN;\n-1\n-2\n\\.
            BEGIN; {rows(20001, 20003)} SAVEPOINT s; {rows(30001, 30009)} ROLLBACK TO s;
            INSERT INTO raw VALUES (1), (-3) ON CONFLICT (n) DO UPDATE SET n = 1;
            WITH a AS (INSERT INTO raw VALUES (-4)) INSERT INTO raw VALUES (-5);
            MERGE INTO raw USING (VALUES (2), (-6)) AS v(n) ON raw.n = v.n
                WHEN MATCHED THEN UPDATE SET n = v.n WHEN NOT MATCHED THEN INSERT VALUES (v.n);
            UPDATE raw SET n = n WHERE n < 9; COMMIT;
            BEGIN; {rows(40001, 40009)} ROLLBACK""")
        self.assert_in_step(10009)

    def test_a_batch_is_a_statement(self):
        self.sql(alter(query="raw | summarize n = count(), twice = max(n)"))
        self.assertEqual(
            self.sql(f"BEGIN; {rows(1, 3)} {rows(1, 0)} {rows(1, 9000)} TABLE parsed; COMMIT"),
            "3|3\n9000|9000")

    def test_large_batches(self):
        self.sql("""ALTER TABLE parsed ADD gone int, ADD note text, ALTER n SET NOT NULL;
            ALTER TABLE parsed DROP gone; CREATE TABLE totals (n bigint) USING logs_am;
            CREATE TABLE odd (n int) USING logs_am;""")
        self.sql(alter() + alter("totals", query="raw | summarize n = count()")
                 + alter("odd", "parsed", "parsed | where n % 1000 == 1 | project n"))
        for workers in 0, 2:
            with self.subTest(workers=workers):
                self.sql(f"""TRUNCATE raw, parsed, totals, odd;
                    SET max_parallel_maintenance_workers = {workers};""" + rows(1, 300000))
                self.assert_in_step(300000)
                self.assertEqual(self.sql("TABLE totals"), "300000")
                self.assertEqual(self.sql("SELECT n FROM odd ORDER BY ctid").split(),
                                 [str(n) for n in range(1, 300000, 1000)])
        self.assertIn("not-null", self.sql_error(
            "INSERT INTO raw SELECT nullif(g, 200000) FROM generate_series(1, 300000) g"))
        self.assertEqual(self.sql("SELECT * FROM logs_am.verify('parsed')"), "")

    def test_parsed_columns_match_those_of_a_heap_table(self):
        self.sql("""CREATE TABLE lines USING logs_am AS
            SELECT g, CASE g % 5 WHEN 0 THEN NULL WHEN 1 THEN 'other'
                WHEN 2 THEN 'a=' || g || ' b=x'
                ELSE 'a=' || md5(g::text) || repeat('é', g % 3 * 600) || ' b=' || g END AS line
            FROM generate_series(1, 12000) g; CREATE TABLE twin AS TABLE lines""")
        for kind in "simple", "relaxed", "regex":
            query = f"""| parse kind={kind} line with 'a=' a ' b=' b:long
                        | where b % 7 != 0 or isnull(b) | project g, a, b | sort by g"""
            self.assertEqual(self.sql(kql_call("lines " + query)),
                             self.sql(kql_call("twin " + query)))

    def test_writers_side_by_side(self):
        self.sql(alter())
        first, second = self.session(), self.session()
        first.ask("BEGIN;" + rows(1, 3))
        second.ask("BEGIN ISOLATION LEVEL REPEATABLE READ;" + rows(4, 2000))
        first.ask(rows(2001, 2002) + "COMMIT;")
        second.ask(rows(2003, 2004) + "COMMIT;")
        self.sql(kql_call(".delete table parsed policy update"))
        first.ask(rows(0, 0) + "DELETE FROM raw WHERE n = 0;")
        self.assert_in_step(2004)

    def test_inserts_from_a_row_trigger(self):
        self.sql(alter() + """
            CREATE FUNCTION echo() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                INSERT INTO raw VALUES (-new.n);
                BEGIN INSERT INTO raw VALUES (0); RAISE 'undone'; EXCEPTION WHEN OTHERS THEN END;
                RETURN new; END $$;
            CREATE TRIGGER echo BEFORE INSERT ON raw FOR EACH ROW WHEN (new.n > 0)
                EXECUTE FUNCTION echo();""" + rows(1, 20))
        self.assert_in_step(40)

    def test_a_load_that_adds_a_column(self):
        self.sql("DROP TABLE raw")
        output_of(self.command("kql", "load", "raw", self.write("a.json", '{"n": 0}\n')))
        self.sql("DELETE FROM raw; GRANT SELECT ON raw TO PUBLIC;"
                 + alter(query="raw | extend twice = 2 * n"))
        output_of(self.command("kql", "load", "raw", self.write("b.json", '{"n": 1}\n'),
                               self.write("c.json", '{"n": 2, "key": "x"}\n')))
        self.assert_in_step(2)

    def test_partitions(self):
        self.sql("""DROP TABLE raw; CREATE TABLE raw (n bigint) PARTITION BY RANGE (n);
            GRANT SELECT ON raw TO PUBLIC;
            CREATE TABLE low PARTITION OF raw FOR VALUES FROM (0) TO (100) USING logs_am;""")
        self.sql(alter() + "CREATE TABLE high PARTITION OF raw DEFAULT USING logs_am;")
        self.assertEqual(self.sql(f"""BEGIN; {rows(91, 110)} {rows(1, 5, 'low')}
            UPDATE raw SET n = n + 1000; UPDATE raw SET n = n - 1000;
            SELECT count(*) FROM parsed; COMMIT"""), "25")
        for table, name, text in ("raw", "a.csv", "n\n7\n200\n"), ("high", "b.csv", "n\n300\n"):
            output_of(self.command("kql", "load", table, self.write(name, text)))
        self.assert_in_step(28)
        self.assertIn("not a logs_am table", self.sql_error(
            "CREATE TABLE heap PARTITION OF raw FOR VALUES FROM (-9) TO (0)"))
        self.assertIn("cycle", self.sql_error(alter("low", query="raw")))

    def test_chains_and_cycles(self):
        self.sql(alter() + "CREATE TABLE third (twice int, n int, note text DEFAULT 'x');"
                 + alter("third", "parsed", "parsed")
                 + 2 * alter("third", "raw", "raw | where n == 2", "alter-merge") + rows(1, 2))
        self.assertEqual(self.sql("TABLE third ORDER BY 1"), "2|1|x\n4|2|x\n|2|x")
        for script in alter("raw", "parsed", "parsed | project n"), alter("raw", query="raw"):
            self.assertIn("cycle", self.sql_error(script))

    def test_failure(self):
        self.sql("ALTER TABLE parsed ADD CHECK (n < 5);" + alter())
        self.assertIn('update policy of table "parsed"', self.sql_error(rows(1, 5)))
        self.assert_in_step(0)
        self.sql(alter(IsTransactional=False))
        self.assertIn("skipped 5 rows", psql(rows(1, 5), self.env).stderr)
        self.sql(rows(1, 2) + alter(IsEnabled=False) + rows(1, 2))
        self.assertEqual((self.count("raw"), self.count("parsed")), (9, 2))

    def test_bad_policies(self):
        self.sql("CREATE TABLE heap (n bigint)")
        for script, message in [
            (alter(source="nope"), "unknown table 'nope'"),
            (alter(source="heap", query="heap"), "not a logs_am table"),
            (alter(query="heap"), "must read its source"),
            (alter(query=".drop table raw"), "must read its source"),
            (alter(query="raw | project m"), "unknown column 'm'"),
            (alter(query="raw | project a = n"), "neither by name nor by position"),
            (alter(query="raw | project twice = n, b = n"), "neither by name nor by position"),
            (alter(query="raw | project n = tostring(n)"), "is of type bigint"),
            (alter(Sauce=1), 'no property "Sauce"'),
            (alter(IsEnabled="maybe"), "true or false"),
            (kql_call(".alter table parsed policy update '{}'"), "JSON array"),
            (kql_call(".alter table parsed policy update '[{}]'"), "a Source and a Query"),
            (f"CREATE VIEW v AS {alter()}", "a view"),
            (f"EXPLAIN ANALYZE {alter()}", "EXPLAIN"),
        ]:
            with self.subTest(message=message):
                self.assertIn(message, self.sql_error(f"GRANT ALL ON heap TO PUBLIC; {script}"))
        self.sql(f"EXPLAIN {alter()} PREPARE p AS {alter()} BEGIN; {alter()} ROLLBACK")
        self.assertIsNone(self.policy())

    def test_it_runs_as_the_owner_of_the_target(self):
        self.sql(f"""GRANT INSERT, TRIGGER ON raw TO {self.other};
            CREATE TABLE factors AS SELECT 1 AS k, 2 AS factor; GRANT SELECT ON factors TO PUBLIC;
            {alter(query="raw | extend k = 1 | lookup factors on k | project n, factor * n")}
            ALTER TABLE factors RENAME TO multiples""")
        other = f"SET ROLE {self.other};"
        self.sql(other + "CREATE TEMP TABLE factors AS SELECT 1 AS k, 9 AS factor;" + rows(1, 3))
        self.assert_in_step(3)
        by_hand = """CREATE TRIGGER mine AFTER INSERT ON {} WHEN (ARRAY['public.parsed'::regclass]
            IS NOT NULL) EXECUTE FUNCTION logs_am.update_policy('raw', 'enabled', 'apart', '')"""
        self.sql(f"GRANT CREATE ON DATABASE {self.database} TO {self.other}")
        for script in [
            alter(),
            kql_call(".delete table parsed policy update"),
            by_hand.format("raw"),
            "CREATE SCHEMA s CREATE TABLE raw (n bigint) USING logs_am " + by_hand.format("raw"),
        ]:
            self.assertIn("must be owner", self.sql_error(other + script))

    def test_the_source_keeps_its_grants_and_row_security(self):
        as_other = f"SET ROLE {self.other};" + alter()
        self.sql(f"ALTER TABLE parsed OWNER TO {self.other}")
        for grant in "SELECT", "TRIGGER":
            self.assertIn("denied for table raw", self.sql_error(as_other))
            self.sql(f"GRANT {grant} ON raw TO {self.other}")
        self.sql("ALTER TABLE raw ENABLE ROW LEVEL SECURITY;"
                 "CREATE POLICY few ON raw USING (n < 3);" + as_other)
        self.sql(rows(1, 9))
        self.assertEqual(self.count("parsed"), 2)

    def test_renames_drops_and_a_dump(self):
        self.kql(f".create function Doubled() {{ {DOUBLE} }}")
        self.sql(alter(query="Doubled() | where n in (raw)") + rows(1, 5)
                 + "ALTER TABLE raw RENAME TO r; ALTER TABLE parsed RENAME TO p;"
                 + "CREATE TABLE raw (n bigint);" + rows(6, 7, "r"))
        self.dump_and_restore()
        self.sql(rows(8, 9, "r"))
        self.assert_in_step(9, "r", "p")
        self.assertEqual(self.policy("p")[0]["Source"], "r")
        for script in [kql_call(".drop function Doubled"), "ALTER TABLE r RENAME n TO m",
                       kql_call(".alter function Doubled() { r | project m = n }")]:
            self.assertIn("would break the update policy", self.sql_error(script))
        self.assertIsNone(json.loads(self.sql(
            f"BEGIN; DROP TABLE r; {kql_call('.show table p policy update | project Policy')}")))
        self.sql("DROP TABLE p;" + rows(10, 11, "r"))
