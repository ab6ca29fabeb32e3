"""Values and names stay data, and no setting of the session changes an answer."""

import json

from support import ROOT, DatabaseTest, output_of, psql

AWKWARD = [
    "'; DROP TABLE t; --",
    '" | take 0 //',
    "\\' $$ $kql$ {0} %s",
    "two\nlines\x01",
    "żółw",
    "",
]


def literal(text):
    return "'" + text.replace("'", "''") + "'"


class Parameters(DatabaseTest):
    def answer(self, query, parameters, before=""):
        call = f"kql_sql({literal(query)}, {literal(json.dumps(parameters))})"
        wrapped = f"'SELECT pg_catalog.to_json(q) FROM (' || {call} || ') q'"
        return json.loads(self.sql(f"SELECT {wrapped} AS sql \\gset\n{before}\n:sql;"))

    def test_a_string_stays_a_string(self):
        for setting in ("on", "off"):
            for text in AWKWARD:
                got = self.answer(
                    "declare query_parameters(s:string); print s = s",
                    {"s": text},
                    f"SET standard_conforming_strings = {setting};",
                )
                self.assertEqual(got, {"s": text})

    def test_a_key_of_the_data_stays_a_name(self):
        bag = {text: number for number, text in enumerate(AWKWARD) if text}
        query = "declare query_parameters(d:dynamic); print d = d | evaluate bag_unpack(d)"
        self.assertEqual(self.answer(query, {"d": bag}), bag)

    def test_each_type_in_each_spelling(self):
        for kind, values, printed in [
            ("long", [-5, "-5", "long(-5)"], "-5"),
            ("real", [2, "2.0", "real(2)"], "2.0"),
            ("bool", [True, "true"], "True"),
            ("timespan", ["90m", "01:30:00", "time(1.5h)"], "01:30:00"),
            ("datetime", ["2024-05-09", "datetime(2024-05-09)"], "2024-05-09T00:00:00.0000000Z"),
            ("dynamic", [[1, "a"], '[1, "a"]', "dynamic([1, 'a'])"], '[1,"a"]'),
            ("long", [None], ""),
        ]:
            for value in values:
                query = f"declare query_parameters(p:{kind}); print p = tostring(p)"
                self.assertEqual(self.answer(query, {"p": value}), {"p": printed}, value)

    def test_through_each_function(self):
        query = """$$declare query_parameters(l:dynamic, n:long = 9);
            range x from 1 to n step 1 | where x in (l)$$"""
        for call in (
            f"""kql({query}, '{{"l": [2, 10]}}')""",
            f"""kql_rows({query}, '{{"l": [2, 10]}}') AS t(x int)""",
            f"""kql_rows({query}, jsonb_build_object('l', ARRAY[2, 4], 'n', 3)) AS t(x int)""",
        ):
            self.assertEqual(self.sql(f"SELECT * FROM {call}"), "2")

    def test_bad_values_are_named(self):
        for parameters, message in [
            ('{"n": "1 or true"}', "the value of the query parameter 'n' is not a long"),
            ("{}", "the query parameter 'n' has no value"),
            ("[1]", "must be a JSON object"),
        ]:
            call = f"kql('declare query_parameters(n:long); print n', '{parameters}')"
            self.assertIn(message, self.sql_error(f"SELECT * FROM {call}"))

    def test_no_schema_can_supply_an_operator_or_a_type(self):
        query = "$$range x from 1 to 2 step 1 | where x > 1 | project d = dynamic([1])$$"
        setup = """BEGIN;
            CREATE SCHEMA other;
            CREATE FUNCTION other.no(bigint, bigint) RETURNS boolean RETURN false;
            CREATE OPERATOR other.> (FUNCTION = other.no, LEFTARG = bigint, RIGHTARG = bigint);
            CREATE DOMAIN other.jsonb AS integer;
            CREATE DOMAIN other.words AS text;
            CREATE COLLATION other.plain FROM "C";
            SET search_path = other, pg_catalog, public;"""
        for call in (
            f"kql({query})",
            f"kql_rows({query}) AS t(d words COLLATE plain)",
            f"kql_rows((SELECT {query})) AS t(d words)",
        ):
            answer = self.sql(f"{setup} SELECT * FROM {call}; SHOW search_path")
            self.assertEqual(answer, "[1]\nother, pg_catalog, public")

    def test_a_locale_changes_no_answer(self):
        """Turkish sorts by letter and not by byte, and has its own capital of i."""
        turkish = {"PGDATABASE": f"{self.database}_tr", "PG_ABS_SRCDIR": str(ROOT)}
        options = "TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER icu ICU_LOCALE 'tr'"
        self.sql(f"CREATE DATABASE {turkish['PGDATABASE']} {options}")
        self.addCleanup(psql, f"DROP DATABASE {turkish['PGDATABASE']} WITH (FORCE)")
        rules = (ROOT / "sql/kql_semantics.sql").read_text()
        self.assertEqual(output_of(psql(f"CREATE EXTENSION logs_am;\n{rules}", turkish)), "")

    def test_settings_change_no_answer(self):
        self.sql(
            """
            CREATE TABLE events (at timestamptz, r float8, d jsonb) USING logs_am;
            INSERT INTO events VALUES ('2024-03-04 23:30Z', 0.1, '[1, 2]'),
                ('2024-03-05 00:30Z', 0.2, '[4]');
        """
        )
        query = """declare query_parameters(since:datetime);
            events | where at > since | sort by at asc
            | scan declare (sum:real = 0) with (step s: true => sum = s.sum + r)
            | mv-expand d to typeof(long)
            | make-series n = sum(d), r = max(sum) on at step 1d"""
        wanted = {
            "n": [3, 4],
            "r": [0.1, 0.1 + 0.2],
            "at": ["2024-03-04T00:00:00.0000000Z", "2024-03-05T00:00:00.0000000Z"],
        }
        settings = """SET search_path = ''; SET TimeZone = 'Pacific/Auckland';
            SET DateStyle = 'German, DMY'; SET extra_float_digits = -5;"""
        self.assertEqual(self.answer(query, {"since": "2024-03-04"}, settings), wanted)
