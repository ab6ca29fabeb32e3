"""The 19 queries, against a model of their meaning, on a table made to expose wrong ports."""

import collections
import csv
import datetime
import io
import json
import random
import re
import unittest

from support import ROOT, DatabaseTest, output_of, psql, run

QUERIES = ROOT / "bench/queries"
BENCHMARK = ROOT.parent / "shared/benchmark"
NAMES = [f"q{n:02}" for n in range(1, 20)]
TABLE = """CREATE TABLE "Logs" ("Timestamp" kql.datetime, "Source" text, "Node" text, "Level" text,
    "Component" text, "ClientRequestId" text, "Message" text, "Properties" jsonb)"""

# Times are ticks since 2014-03-08.
SECOND = 10**7
HOUR = 3600 * SECOND
S = "IMAGINEFIRST0"
REQUESTS = ["d71ab629-ebaf-9380-5fe8-942541387ce5", "f1d10647-fc31-dbc3-9e25-67f68a6fe194"]
Q13_SOURCES = [S, "CLIMBSTEADY83", "THISSTORING16"]
LOG_TYPES = {"COMMON1": "Security", "UTILS": "Performance", "XMLACOMMON": "Ingestion"}

Row = collections.namedtuple("Row", "time source node level component request message properties")


def span(ticks):
    seconds, fraction = divmod(ticks, SECOND)
    days, seconds = divmod(seconds, 86400)
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return (f"{days}." if days else "") + clock + (f".{fraction:07}" if fraction else "")


def ticks_of(text):
    days, hours, minutes, seconds, fraction = (
        int(part or 0)
        for part in re.fullmatch(r"(?:(\d+)\.)?(\d\d):(\d\d):(\d\d)(?:\.(\d{7}))?", text).groups()
    )
    return (days * 24 + hours) * HOUR + (minutes * 60 + seconds) * SECOND + fraction


def moment(ticks):
    seconds, fraction = divmod(ticks, SECOND)
    start = datetime.datetime(2014, 3, 8) + datetime.timedelta(seconds=seconds)
    return f"{start.isoformat()}.{fraction:07}Z"


def events(rng):
    """One of each kind: (level, component, message, properties)."""
    path = f"https://files/{rng.randrange(40)}"
    error = f"E{rng.randrange(14)}"
    completion = {
        "format": rng.choice(["parquet", "parquet", "csv", "parquetish"]),
        "rowCount": rng.randrange(10**9),
        # Few values, so peaks tie; and a multiple of 1 to 16, so means are whole.
        "cpuTime": span(720720 * rng.choice([1, 10**3, 10**4, 2 * 10**6])),
        "duration": span(rng.randrange(30 * HOUR)),
    }
    download = {
        "compressedSize": rng.randrange(10**9),
        "downloadDuration": span(rng.randrange(1, 100 * SECOND)),
    }
    other = rng.choice([*LOG_TYPES, "common1", "Internal", "", None, *(f"C{n}" for n in range(30))])
    return [
        ("Warning", other, "tracing is_ENABLED. A response was Downloaded", None),
        ("Warning", other, "reenabled, enabled2, undownloaded, Internals", None),
        ("warning", other, "enabled", {"scope": "internal"}),
        (None, other, None, None),
        ("Error", None, f"Exception={error};\r\nCode=1;\nMessage=first;\nMessage=second;", None),
        ("Error", None, f"exception wraps Exception={error}; Message=late;", None),
        ("Error", None, rng.choice(["SafeArrayRankMismatch!", "safeArrayRankMismatchEx"]), None),
        ("Information", other, f"$$IngestionCommand table=t{rng.randrange(16)} format=a b", [path]),
        ("Information", "DOWNLOADER", f"Downloading file path:{path}", download),
        ("Information", other, f"ingestionCompletionEvent: path:{path}", completion),
        ("Information", other, f"No IngestionCompletionEvent path:{path}", completion),
    ]


def make_rows():
    rng = random.Random(19)
    sources = [*Q13_SOURCES, "imaginefirst0", "HOSTNODES207", "SLIM1", *"ABCDEFG"]
    requests = [*REQUESTS, REQUESTS[0].upper(), "", None, *(f"r{n}" for n in range(25))]

    def row(time, source, event):
        level, component, message, properties = event
        if level == "Error":
            # Errors that tie in time agree on the component, so that Q16 has one answer.
            component = f"AT{time % 1009}"
        node = f"N{int(rng.random() ** 2 * 24)}"
        return Row(time, source, node, level, component, rng.choice(requests), message, properties)

    rows = []
    for hour in (0, 3, 4, 12, 13, 18, 72, 84, 132, 240):
        for tick in (-1, 0, 1):
            rows += [row(hour * HOUR + tick, S, event) for event in events(rng)]
    for start, hours in ((0, 3), (3, 1), (12, 1), (12, 6), (12, 130)):
        for _ in range(700):
            time = start * HOUR + rng.randrange(hours * HOUR)
            source = S if rng.random() < 0.5 else rng.choice(sources)
            rows.append(row(time, source, rng.choice(events(rng))))
    rows += [
        Row(3 * HOUR + n * SECOND, "A", "an-internal-node", "Information", "C", "r", "", None)
        for n in range(1100)
    ]
    # A large group just after Q10's window, and one node with several of Q15's highest times.
    rows += [row(80 * HOUR, S, ("Warning", "C", "downloaded", None))] * 5
    for n in range(3):
        level, component, message, properties = events(rng)[-2]
        slow = {**properties, "cpuTime": span(720720 * (10**7 + n))}
        rows.append(Row((20 + n) * HOUR, S, "slow", level, component, "r", message, slow))
    return rows + rows[::50]


def has(text, term):
    return term.lower() in re.findall("[a-z0-9]+", text.lower())


def starts(row, prefix):
    return row.message.lower().startswith(prefix.lower())


def parse(pattern, row):
    found = re.match(pattern, row.message, re.S)
    return found.groups() if found else ("",) * re.compile(pattern).groups


def group(rows, key):
    groups = collections.defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups.items()


def counts(rows, key):
    return [(*k, len(members)) for k, members in group(rows, key)]


# Any `limit` of `rows` that are highest in the column, in descending order.
Top = collections.namedtuple("Top", "limit column rows")


class Model:
    """What each query means, in plain Python."""

    def __init__(self, rows):
        self.rows = [Row(r.time, *(text or "" for text in r[1:7]), r.properties) for r in rows]

    def window(self, start, hours, **equal):
        return [
            r
            for r in self.rows
            if start * HOUR <= r.time <= (start + hours) * HOUR
            and all(getattr(r, field) == value for field, value in equal.items())
        ]

    def completions(self, hours, **equal):
        return [r for r in self.window(12, hours, **equal) if starts(r, "IngestionCompletionEvent")]

    def ingested(self):
        """(table, properties) for each completion and each distinct table of its request."""
        commands = {
            (r.request, *parse(r"\$\$IngestionCommand table=(.*?) ", r))
            for r in self.window(12, 72, source=S)
            if starts(r, "$$IngestionCommand")
        }
        done = self.completions(72, source=S)
        return [(t, r.properties) for request, t in commands for r in done if r.request == request]

    def q01(self):
        return [(sum(has(r.message, "enabled") for r in self.window(0, 12, level="Warning")),)]

    def q02(self):
        errors = [r for r in self.rows if r.level == "Error"]
        return [(sum(has(r.message, "safeArrayRankMismatch") for r in errors),)]

    def q03(self):
        rows = [r for r in self.window(3, 1) if r.source.lower().startswith("im")]
        return counts([r for r in rows if "ponse" in r.message.lower()], lambda r: (r.component,))

    def q04(self):
        rows = [r for r in self.window(3, 1) if any(has(str(cell), "internal") for cell in r)]
        return Top(1000, 0, [(moment(r.time), *r[1:]) for r in rows])

    def q05(self):
        return [(sum(r.request in REQUESTS for r in self.rows),)]

    def q06(self):
        rows = [r for r in self.window(0, 240) if r.source in (S, "HOSTNODES207")]
        return counts(rows, lambda r: (LOG_TYPES.get(r.component, "Other"),))

    def q07(self):
        rows = [r for r in self.window(12, 1, level="Error") if starts(r, "exception")]
        return Top(10, 2, counts(rows, lambda r: parse("Exception=(.*?);.*?Message=(.*?);", r)))

    def q08(self):
        return counts(self.window(12, 6), lambda r: (r.level,))

    def q09(self):
        return Top(50, 2, counts(self.window(12, 6), lambda r: (r.level, r.component)))

    def q10(self):
        rows = [r for r in self.window(0, 72, source=S) if has(r.message, "downloaded")]
        return Top(10, 4, counts(rows, lambda r: (r.component, r.level, r.node, r.request)))

    def q11(self):
        errors = self.window(12, 6, level="Error")
        ranked = collections.Counter(r.node for r in errors).most_common()
        assert ranked[9][1] > ranked[10][1], "the table must leave no choice of nodes"
        nodes = dict(ranked[:10])
        rows = [r for r in self.window(12, 6) if r.node in nodes]
        return counts(rows, lambda r: (r.level, r.node))

    def q12(self):
        hours = group(self.window(12, 6, level="Error"), lambda r: r.time // HOUR * HOUR)
        return [(moment(hour), len({r.request for r in rows})) for hour, rows in hours]

    def q13(self):
        found = [r for r in self.completions(6) if has(json.dumps(r.properties), "parquet")]
        result = []
        for source, rows in group(found, lambda r: r.source):
            spans = sorted(ticks_of(r.properties["duration"]) for r in rows)
            ranks = [-(-percent * len(spans) // 100) for percent in (50, 90, 95)]
            most = max(r.properties["rowCount"] for r in rows)
            result.append((source, most, *(span(spans[rank - 1]) for rank in ranks)))
        return [row for row in result if row[0] in Q13_SOURCES]

    def q14(self):
        def rate(row):
            seconds = ticks_of(row.properties["downloadDuration"]) / SECOND
            return row.properties["compressedSize"] / seconds

        sources = group(self.window(12, 1, component="DOWNLOADER"), lambda r: r.source)
        return Top(10, 1, [(source, max(map(rate, rows))) for source, rows in sources])

    def q15(self):
        def cpu(row):
            return ticks_of(row.properties["cpuTime"])

        done = self.completions(120, source=S)
        peaks = sorted((max(map(cpu, rows)), node) for node, rows in group(done, lambda r: r.node))
        assert peaks[-10][0] == peaks[-11][0], "the name must break a tie"
        busy = [r for r in done if r.node in [node for _, node in peaks[-10:]]]
        bins = group(busy, lambda r: (moment(r.time - r.time % (300 * SECOND)), r.node))
        return [(*key, span(sum(map(cpu, rows)) // len(rows))) for key, rows in bins]

    def q16(self):
        result = []
        for source, rows in group(self.window(0, 3, level="Error"), lambda r: r.source):
            ends = [pick(rows, key=lambda r: r.time) for pick in (min, max)]
            cells = [cell for r in ends for cell in (moment(r.time), r.component)]
            result.append((source, *cells, len(rows)))
        return Top(5, 5, result)

    def q17(self):
        tables = group(self.ingested(), lambda pair: pair[0])
        return Top(10, 1, [(t, sum(p["rowCount"] for _, p in pairs)) for t, pairs in tables])

    def q18(self):
        pairs = group(self.ingested(), lambda pair: (pair[1]["format"], pair[0]))
        totals = [(*key, sum(p["rowCount"] for _, p in members)) for key, members in pairs]
        formats = group(sorted(totals, key=lambda total: -total[2]), lambda total: total[0])
        return [total for _, ranked in formats for total in ranked[:10]]

    def q19(self):
        rows = self.window(12, 72, source=S)
        downloads = [r for r in rows if starts(r, "Downloading file path:")]
        paths = dict(group(self.completions(72, source=S), lambda r: parse(".*?path:(.*)", r)))
        pairs = [(d, c) for d in downloads for c in paths.get(parse(".*?path:(.*)", d), [])]
        return [(sum(d.request != c.request for d, c in pairs),)]


def multiset(rows):
    return collections.Counter(json.dumps(list(row), sort_keys=True) for row in rows)


def agrees(got, want):
    if not isinstance(want, Top):
        return multiset(got) == multiset(want)
    best = sorted((row[want.column] for row in want.rows), reverse=True)[: want.limit]
    return [row[want.column] for row in got] == best and not multiset(got) - multiset(want.rows)


# Edits that turn a query into a wrong port of it.
WRONG_PORTS = [
    ("q01", "12h)", "12h - 1tick)"),
    ("q01", "12h)", "12h + 1tick)"),
    ("q01", " has ", " contains "),
    ("q01", " has ", " has_cs "),
    ("q01", "==", "=~"),
    ("q02", " has ", " contains "),
    ("q03", "startswith", "contains"),
    ("q03", "contains", "contains_cs"),
    ("q04", "* has", "Message has"),
    ("q04", "* has", "* contains"),
    ("q04", "desc", "asc"),
    ("q05", " in ", " in~ "),
    ("q07", "| parse", "| parse kind=regex flags=s"),
    ("q07", 'Message with', 'Message with *'),
    ("q08", "6h)", "6h + 1tick)"),
    ("q10", "3d)", "3.5d)"),
    ("q12", "dcount", "count"),
    ("q13", " has ", " contains "),
    ("q15", "Node desc", "Node asc"),
    ("q15", "summarize Peak = max(Cpu) by Node", "distinct Peak = Cpu, Node"),
    ("q16", ' and Level == "Error"', ""),
    ("q17", "distinct", "project"),
    ("q17", "kind=inner", ""),
    ("q18", "top-nested 10", "top-nested"),
    ("q19", "!=", "=="),
]


def fill_table(test):
    """Copies the rows into the test's "Logs", and returns their model."""
    rows = make_rows()
    text = io.StringIO()
    for r in rows:
        cells = (moment(r.time), *r[1:7], r.properties and json.dumps(r.properties))
        csv.writer(text).writerow("NULL" if cell is None else cell for cell in cells)
    path = test.folder / test.write("rows.csv", text.getvalue())
    test.sql(f"""\\copy "Logs" FROM '{path}' CSV NULL 'NULL'""")
    return Model(rows)


class HeapTable(DatabaseTest):
    storage = "heap"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql(f"{TABLE} USING {cls.storage}")
        cls.model = fill_table(cls)

    def is_right(self, name, query):
        got = [tuple(row.values()) for row in self.kql(query)]
        return agrees(got, getattr(self.model, name)())

    def test_each_query_agrees_with_the_model(self):
        for name in NAMES:
            with self.subTest(name):
                self.assertTrue(self.is_right(name, (QUERIES / f"{name}.kql").read_text()))

    def test_each_wrong_port_is_exposed(self):
        self.assertGreater(self.model.q19()[0][0], 0)
        for name, old, new in WRONG_PORTS:
            with self.subTest(name=name, old=old, new=new):
                query = (QUERIES / f"{name}.kql").read_text()
                self.assertFalse(self.is_right(name, query.replace(old, new)))


class ColumnarTable(HeapTable):
    storage = "logs_am"


class CommittedSql(unittest.TestCase):
    def test_is_what_kql2sql_emits(self):
        for name in NAMES:
            path = QUERIES / f"{name}.kql"
            command = f"kql2sql --schema bench/schema.kql bench/queries/{name}.kql"
            with self.subTest(f"to renew it: {command} > bench/queries/{name}.sql"):
                sql = output_of(run(*command.split(), cwd=ROOT))
                self.assertEqual(path.with_suffix(".sql").read_text(), sql)


@unittest.skipUnless(BENCHMARK.is_dir(), "needs ../shared/benchmark")
class Sample(DatabaseTest):
    """Rows from Microsoft's generator, and the answers that other engines give."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql(f"""{TABLE} USING logs_am;
            \\copy "Logs" FROM PROGRAM 'gzip -dc "{BENCHMARK}"/sample/*.gz' CSV
            ANALYZE""")

    def check(self, sql_of):
        for name in NAMES:
            script = "\\pset format csv\n\\pset tuples_only off\n" + sql_of(QUERIES / f"{name}.kql")
            self.write(f"{name}.csv", output_of(psql(script, self.env)))
        done = run("python3", BENCHMARK / "check_answers.py", self.folder)
        self.assertEqual(done.stdout, "19 passed, 0 failed\n")

    def test_through_kql2sql(self):
        self.check(lambda path: output_of(self.command("kql2sql", path)))

    def test_through_the_function(self):
        self.check(lambda path: f"SELECT * FROM kql($kql${path.read_text()}$kql$)")
