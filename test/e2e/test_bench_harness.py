"""The benchmark's harness must tell right answers from wrong ones before it reports a time."""

import pathlib
import sys
import tempfile
import unittest

from support import ROOT

sys.path.append(str(ROOT))
from bench.harness.answers import Ties, difference  # noqa: E402
from bench.harness.workload import BenchError, Definition, read_queries  # noqa: E402


def rows(text):
    return [row.split(",") for row in text.split()]


class AnswersTest(unittest.TestCase):
    def check(self, ties, answer, same, different):
        for other in same:
            with self.subTest(same=other):
                self.assertIsNone(difference(rows(answer), rows(other), ties))
        for other in different:
            with self.subTest(different=other):
                self.assertIsNotNone(difference(rows(answer), rows(other), ties))
                self.assertIsNotNone(difference(rows(other), rows(answer), ties))

    def test_spellings_of_one_value(self):
        for ours, theirs in [
            ("2014-03-08T12:00:00.1234500Z", "2014-03-08 12:00:00.12345"),
            ("2014-03-08 12:00:00+00", "2014-03-08 12:00:00.0000000"),
            ("1.00:00:01.0000002", "864010000002"),
            ("-00:00:00.0000033", "-33.4"),
            ("0.30000000000000004", "3e-1"),
            ("5", "5.0"),
            ('{"a": 1, "b": [2]}', '{"b":[2],"a":1 }'),
            ("t", "true"),
            ("NaN", "nan"),
        ]:
            with self.subTest(ours):
                self.assertIsNone(difference([[ours]], [[theirs]], None))

    def test_values_that_are_nearly_the_same(self):
        for ours, theirs in [
            ("2014-03-08T12:00:00.1234567Z", "2014-03-08 12:00:00.123456"),
            ("00:00:01.0000001", "10000000"),
            ("9007199254740993", "9007199254740992"),
            ("0.300001", "0.3"),
            ("Error", "error"),
            ("0", ""),
        ]:
            with self.subTest(ours):
                self.assertIsNotNone(difference([[ours]], [[theirs]], None))

    def test_without_a_ranking(self):
        self.check(None, "a,1 a,1 b,2", ["b,2 a,1 a,1"], ["a,1 b,2", "a,1 b,2 b,2", "a a b", ""])

    def test_top_rows(self):
        self.check(
            Ties(rank=2),
            "a,3 b,3 c,1 d,1",
            same=["b,3 a,3 d,1 e,1"],
            different=["a,3 e,3 c,1 d,1", "a,3 b,3 c,1 e,0", "d,1 c,1 b,3 a,3", "a,3 b,3 c,1", ""],
        )

    def test_top_rows_of_each_group(self):
        self.check(
            Ties(rank=3, within=[1]),
            "x,a,9 x,b,5 y,a,2 y,b,1",
            same=["y,c,1 y,a,2 x,c,5 x,a,9"],
            different=["x,a,9 x,b,5 y,c,2 y,b,1", "x,a,9 x,b,5 z,a,2 z,b,1", "x,a,9 x,b,5"],
        )

    def test_rows_of_the_top_units(self):
        self.check(
            Ties(rank=3, unit=[2], rank_row=(1, "Error")),
            "Error,a,5 Info,a,70 Error,b,2 Info,b,80",
            same=["Warning,c,9 Info,c,60 Error,c,2 Info,a,70 Error,a,5"],
            different=[
                "Error,a,5 Info,a,70 Error,b,2 Info,b,81",
                "Error,c,5 Info,c,70 Error,b,2 Info,b,80",
                "Error,a,5 Info,a,70 Error,c,1 Info,c,80",
            ],
        )


class QueriesTest(unittest.TestCase):
    def test_a_folder_of_queries(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "peers").mkdir()
        for name, text in {
            "a.kql": "T | count // all",
            "a.sql": "what kql2sql emits",
            "b.sql": "SELECT 1 -- one;",
            "peers/peer.sql": "-- Its ports.\n-- a\nSELECT 2;\n\n-- b\nSELECT 3;\n",
            "peers/peer-plain.sql": "-- b\nSELECT 4;\n",
        }.items():
            (folder / name).write_text(text)
        a, b = read_queries([folder], [])
        self.assertEqual(a.for_postgres(), "SELECT * FROM kql($kql$T | count // all\n$kql$);")
        self.assertEqual(b.for_postgres(), "SELECT 1 -- one;\n;")
        ports = [query.port(["peer", "peer-plain"]) for query in (a, b)]
        self.assertEqual(ports, ["SELECT 2;", "SELECT 4;"])
        self.assertIsNone(a.port(["other"]))
        with self.assertRaisesRegex(BenchError, "no query named c"):
            read_queries([folder], ["a", "c"])
        with self.assertRaisesRegex(BenchError, "the same name"):
            read_queries([folder, folder], [])

    def test_each_query_has_its_ports(self):
        folders = [path.parent for path in (ROOT / "bench").rglob("peers")]
        self.assertIn(ROOT / "bench/queries/further", folders)
        for folder in folders:
            queries = read_queries([folder], [])
            for peer in ("duckdb",) if folder.name == "families" else ("clickhouse", "duckdb"):
                self.assertEqual([query.name for query in queries if not query.port([peer])], [])

    def test_each_data_set_has_its_queries_and_scripts(self):
        for folder in (ROOT / "bench/datasets").iterdir():
            with self.subTest(folder.name):
                definition = Definition(folder.name)
                queries = [ROOT / name for name in definition.config["queries"]]
                self.assertTrue(read_queries(queries, []))
                for engine in ("logs_am", "clickhouse-tuned", "duckdb"):
                    self.assertTrue(definition.script_path(engine).exists())
