"""Stored functions."""

from policy_support import PolicyTest
from support import kql_call, output_of


class StoredFunctions(PolicyTest):
    def setUp(self):
        super().setUp()
        self.sql("""CREATE TABLE "T" (n bigint) USING logs_am;
                    INSERT INTO "T" SELECT generate_series(1, 10)""")

    def value(self, query):
        return self.sql(kql_call(query))

    def test_calls(self):
        self.kql(".create function Twice(x:long) { 2 * x }")
        self.kql(".create function Above(least:long = 8) { let k = least; T | where n > k }")
        self.kql(".create function Total(rows:(n:long)) { rows | summarize sum(Twice(n)) }")
        self.kql(".create function Named(name:string, k:long) { table(name) | take k }")
        for query, expected in [
            ("print Twice(Twice(5))", "20"),
            ("Above | count", "2"),
            ("Above(least=3) | join Above() on n | count", "2"),
            ("Above() | invoke Total()", "38"),
            ("let T = print n = 99; let k = 0; Above() | count", "2"),
            ("let Twice = (x:long) { x }; print Twice(1)", "1"),
            ("T | where n in (Above(9)) | project Twice = n | project Twice(Twice)", "20"),
            ("Named('T', 3) | count", "3"),
        ]:
            with self.subTest(query=query):
                self.assertEqual(self.value(query), expected)
        self.assertEqual(self.sql(output_of(self.command("kql2sql", "-e", "Above | count"))), "2")

    def test_commands(self):
        create = "function with (docstring = 'it\\'s', folder = 'f') F(s:string = h'x') { s }"
        shown = {"Name": "F", "Parameters": "(s:string = h'*')", "Body": "{ s }", "Folder": "f",
                 "DocString": "it's"}
        self.assertEqual(self.kql(f".create {create}"), [shown])
        self.assertEqual(self.kql(".create function ifnotexists F() { 1 }"), [shown])
        self.assertEqual(self.kql(".show functions"), [shown])
        self.assertEqual(self.value(".show functions | project Name"), "F")
        self.assertEqual(self.value("print F()"), "x")
        for verb, body in ("alter", "2"), ("create-or-alter", "3"):
            self.kql(f".{verb} function F() {{ {body} }}")
            self.assertEqual(self.kql(".show function F")[0]["Body"], f"{{ {body} }}")
        self.assertEqual(self.kql(".drop function F"), [])
        self.assertEqual(self.kql(".drop function F ifexists"), [])

    def test_errors(self):
        self.kql(".create function A() { 1 }")
        self.kql(".create function B() { A() + 1 }")
        self.kql(".create function with (skipvalidation = 'true') Late() {\n T | project m }")
        self.sql('CREATE FUNCTION "S"() RETURNS void LANGUAGE sql AS $$$$')
        for command, message in [
            (".create function A() { 2 }", "already exists"),
            (".create-or-alter function S() { 2 }", "already exists"),
            (".alter function C() { 2 }", "unknown function 'C'"),
            (".drop function S", "unknown function 'S'"),
            (".alter function A() { B() }", "'A' calls itself"),
            (".create function C() { Nope | count }", "unknown table 'Nope'"),
            (".create function C(k:long) { T | where m > k }", "unknown column 'm'"),
            (".create function C() { T | }", "column 28"),
            (".create function T() { 1 }", "is a table"),
            (".create function strlen() { 1 }", "built-in"),
            (f".create function {'x' * 64}() {{ 1 }}", "63 bytes"),
            ("print 1\n| union Late", "line 2, column 9: in line 2 of Late(): unknown column 'm'"),
        ]:
            with self.subTest(command=command):
                self.assertIn(message, self.sql_error(kql_call(command)))
        self.assertIn("is a KQL function", self.sql_error('SELECT "A"()'))
        self.assertEqual(self.value("print B()"), "2")

    def test_only_execution_acts(self):
        create = kql_call(".create function F() { 1 }")
        self.sql(f"EXPLAIN {create} PREPARE p AS {create} BEGIN; {create} ROLLBACK")
        self.assertIn("a view", self.sql_error(f"CREATE VIEW v AS {create}"))
        self.assertIn("EXPLAIN", self.sql_error(f"EXPLAIN ANALYZE {create}"))
        self.assertEqual(self.kql(".show functions"), [])

    def test_a_prepared_query_sees_a_change(self):
        self.kql(".create function F() { 1 }")
        session = self.session()
        self.assertEqual(session.ask(f"PREPARE p AS {kql_call('print F()')} EXECUTE p;"), "1")
        self.kql(".alter function F() { 2 }")
        self.assertEqual(session.ask("EXECUTE p;"), "2")

    def test_it_runs_as_its_caller(self):
        self.kql(".create function F() { T | count }")
        other = f"SET ROLE {self.other};"
        self.assertIn("denied for table T", self.sql_error(other + kql_call("F")))
        for command in ".drop function F", ".create-or-alter function F() { 1 }":
            self.assertIn("must be owner", self.sql_error(other + kql_call(command)))
        self.sql("""GRANT SELECT ON "T" TO PUBLIC; ALTER TABLE "T" ENABLE ROW LEVEL SECURITY;
                    CREATE POLICY few ON "T" USING (n < 4)""")
        self.assertEqual(self.sql(other + kql_call("F")), "3")
        self.sql('REVOKE EXECUTE ON FUNCTION "F" FROM PUBLIC')
        self.assertIn("denied for function F", self.sql_error(other + kql_call("F")))

    def test_it_follows_renames_and_survives_a_dump(self):
        self.kql(".create function F() { union T, public.T | count }")
        self.sql("""ALTER TABLE "T" RENAME TO "it's"; CREATE TABLE "T" (n bigint);
                    CREATE SCHEMA far; ALTER TABLE "it's" SET SCHEMA far""")
        self.assertEqual(self.value("F"), "20")
        self.sql('ALTER TABLE far."it\'s" SET SCHEMA public; DROP SCHEMA far')
        self.dump_and_restore()
        self.assertEqual(self.sql('CREATE TEMP TABLE "T" (n bigint);' + kql_call("F")), "20")
        self.sql('DROP TABLE "it\'s"')
        self.assertEqual(self.value("F"), "0")
