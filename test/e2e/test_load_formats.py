"""kql load into tables that it makes itself: formats, types, times and encodings."""

import gzip
import json
import os
import random

from support import DatabaseTest, output_of

STRIPE_ROWS = 131072


class NewTableTest(DatabaseTest):
    def setUp(self):
        self.sql("DROP TABLE IF EXISTS t")

    def attempt(self, content, *arguments, name="input"):
        return self.command("kql", "load", "t", self.write(name, content), *arguments)

    def load(self, content, *arguments, name="input"):
        """Returns what a load that must succeed has said."""
        done = self.attempt(content, *arguments, name=name)
        output_of(done)
        return done.stderr

    def fresh(self, content, *arguments, columns="*", name="input"):
        self.setUp()
        self.load(content, *arguments, name=name)
        return self.stored(columns)

    def stored(self, columns="*"):
        query = f"SET TimeZone = UTC; SELECT json_agg(q) FROM (SELECT {columns} FROM t) q"
        return json.loads(self.sql(query) or "[]")

    def values(self, expression):
        return [row["v"] for row in self.stored(f"({expression})::text AS v")]

    def types(self):
        query = (
            "SELECT attname, format_type(atttypid, NULL) AS type FROM pg_attribute "
            "WHERE attrelid = 't'::regclass AND attnum > 0"
        )
        return {row["attname"]: row["type"] for row in self.rows(query)}

    def times(self, column="Timestamp"):
        return self.values(f'"{column}"::kql.datetime')


class Formats(NewTableTest):
    ROWS = [
        {"at": "2024-03-05T10:00:00+00:00", "n": 1, "say": 'a "b", c'},
        {"at": "2024-03-05T10:00:01+00:00", "n": None, "say": "żółw"},
    ]

    def test_one_table_in_many_formats(self):
        csv = 'at,n,say\n2024-03-05T10:00:00Z,1,"a ""b""@ c"\n2024-03-05T10:00:01Z,,żółw\n'
        lines = "".join(json.dumps(row) + "\n" for row in self.ROWS)
        files = {
            separator: csv.replace(",", separator).replace("@", ",") for separator in ",;\t|"
        }
        files |= {
            "windows": ("\ufeff" + files[";"].replace("\n", "\r\n")).encode(),
            "utf-16": gzip.compress(files["\t"].encode("utf-16")),
            "utf-32": lines.encode("utf-32"),
            "title": "Export of 5 March,,\n\n" + files[","],
            "joined": files[","].replace("c\"\n", "c\"\nat,n,say\n"),
            "lines": lines,
            "array": json.dumps(self.ROWS),
            "pretty array": json.dumps(self.ROWS, indent=2),
            "pretty objects": "".join(json.dumps(row, indent=2) for row in self.ROWS),
            "logfmt": 'at=2024-03-05T10:00:00Z n=1 say="a \\"b\\", c"\n'
            "at=2024-03-05T10:00:01Z n= say=żółw",
        }
        for name, content in files.items():
            with self.subTest(name):
                self.assertEqual(self.fresh(content), self.ROWS)

    def test_csv_without_a_header(self):
        self.assertEqual(
            self.fresh("1,a,007\n2,b,8\n"),
            [
                {"Column1": 1, "Column2": "a", "Column3": "007"},
                {"Column1": 2, "Column2": "b", "Column3": "8"},
            ],
        )

    def test_numbers_as_spreadsheets_write_them(self):
        self.assertEqual(self.fresh("a;b\n-1,5;1.200\n"), [{"a": -1.5, "b": "1.200"}])
        self.assertEqual(self.fresh("a;b\n1.5;1,200\n"), [{"a": 1.5, "b": "1,200"}])
        self.assertEqual(self.fresh("a, b\nx, 2\n"), [{"a": "x", "b": 2}])

    def test_postgres_csvlog(self):
        time = "2024-03-05 10:00:00.123 UTC"
        line = f'{time},"ann",,81,,a.b,1,,{time},,0,ERROR,42601,"no\nway",,,,,,,,,"psql"\n'
        rows = self.fresh(line, columns="process_id, error_severity, message")
        self.assertEqual([list(row.values()) for row in rows], [[81, "ERROR", "no\nway"]])

    def test_prose_with_commas_is_text(self):
        lines = ["Hello, world", "Goodbye, moon", "  and stars"]
        self.load("\n".join(lines))
        self.assertEqual(self.values('"Message"'), [lines[0], "\n".join(lines[1:])])

    def test_known_logs(self):
        for line, fields in [
            (
                "<34>Oct 11 22:14:15 gate su[7]: failed",
                {"Level": "crit", "Facility": "auth", "Host": "gate", "App": "su", "Pid": 7},
            ),
            (
                '<165>1 2003-10-11T22:14:15.003Z gate app - ID47 [a b="]\\""][c] started',
                {"Level": "notice", "Facility": "local4", "Host": "gate", "App": "app"}
                | {"Pid": None, "MsgId": "ID47", "StructuredData": '[a b="]\\""][c]'},
            ),
            (
                "2024-03-05T10:00:00.123456+01:00 gate kernel: up",
                {"Host": "gate", "App": "kernel"},
            ),
            (
                '::1 - ann [05/Mar/2024:10:00:00 +0100] "GET /a?b HTTP/1.1" 404 12 "-" "curl 8"',
                {"Client": "::1", "User": "ann", "Method": "GET", "Path": "/a?b", "Status": 404}
                | {"Protocol": "HTTP/1.1", "Bytes": 12, "Referer": None, "UserAgent": "curl 8"},
            ),
            (
                "2024-03-05 10:00:00.123 CET [81] ann@shop ERROR:  no\n\tsuch thing",
                {"Level": "ERROR", "Pid": 81, "User": "ann", "Database": "shop"},
            ),
            ("2024/03/05 10:00:00 [warn] 7#7: an error", {"Level": "warn"}),
            ("E0305 10:00:00.123456 7 main.go:1] lost", {"Level": "ERROR"}),
            ("INFO [main] 2024-03-05 10:00:00,123 no ERROR", {"Level": "INFO"}),
            ("2024-03-05 10:00:00 found no error", {}),
            ("Thread-1::INFO::2024-03-05 10:00:00,101::up", {"Level": "INFO"}),
            ("[pid: 7|req: 1/1] ::1 () {9 vars in 90 bytes} [Tue Mar  5 10:00:00 2024] GET /", {}),
        ]:
            with self.subTest(line):
                (row,) = self.fresh(line + "\n")
                self.assertIsNotNone(row.pop("Timestamp"))
                self.assertEqual(row, fields | {"Message": line, "File": "input", "Line": 1})

    def test_an_access_log_stores_its_fields_once(self):
        chance = random.Random(2)

        def words(count, separators):
            return "".join(
                f"{chance.choice(separators)}{chance.getrandbits(24):x}" for _ in range(count)
            )

        paths = ["/"] + [f"/{words(chance.randint(6, 12), '/.-?=')}" for _ in range(6000)]
        referers = ["-"] * 99 + [f"http://a{path}/" for path in paths[:99]]
        agents = ["", "/"] + [f"({words(chance.randint(1, 9), ' ;/.')})" for _ in range(50)]
        lines = [
            f'10.0.0.{n % 9} - - [05/Mar/2024:10:00:{n % 60:02} +0000] "GET {chance.choice(paths)} '
            f'HTTP/1.1" 200 {n % 7} "{chance.choice(referers)}" "{chance.choice(agents)}"'
            for n in range(20000)
        ]
        self.load("\n".join(lines))
        self.assertEqual(self.values('"Message"'), lines)
        columns = self.rows("SELECT * FROM logs_am.columns('t')")
        sizes = {column["name"]: column["bytes"] for column in columns}
        self.assertLess(sizes["Message"], sizes["Path"] / 2)

        starts = [(chance.choice(lines), chance.randrange(40, 140)) for _ in range(60)]
        needles = [line[at:][: chance.randint(3, 30)] for line, at in starts] + ['"" ', '"/"']
        counts = (f"""SELECT count(*) FROM t WHERE "Message" LIKE '%{n}%';""" for n in needles)
        expected = [str(sum(needle in line for line in lines)) for needle in needles]
        self.assertEqual(self.sql("".join(counts)).split(), expected)

    def test_many_blank_lines_above_a_header(self):
        for table in "", "CREATE TABLE t (a int, b int) USING logs_am":
            self.setUp()
            self.sql(table)
            text = "\n" * 1000 + "a,b\n" + "1,2\n" * 9
            self.assertIn("line 1011: expected 2", self.attempt(text + "3\n").stderr)
            self.load(text)
            self.assertEqual(self.stored(), [{"a": 1, "b": 2}] * 9)

    def test_the_journal_writes_some_text_as_bytes(self):
        time = {"__REALTIME_TIMESTAMP": "1709632800000000"}
        records = [time | {"m": list(b"\x1b[1mcaf\xc3\xa9\xff")}, time | {"m": "up"}]
        records += [time | {"n": [1, 256]}, time | {"n": ["a", "b"]}, {"n": [65]}]
        self.load("\n".join(map(json.dumps, records)))
        self.assertEqual(self.values("m")[:2], ["\x1b[1mcafé\\xff", "up"])
        self.assertEqual(self.values("n")[2:], ["[1, 256]", '["a", "b"]', "[65]"])

    def test_the_summary_shows_names_that_need_quotes(self):
        self.assertIn('quotes: SELECT "Message" FROM t\n', self.load("a line"))
        self.assertNotIn("quotes", self.load("another line"))
        self.setUp()
        self.assertNotIn("quotes", self.load('{"a": 1}'))

    def test_mongodb(self):
        self.load('{"t":{"$date":"2024-03-05T10:00:00.401+01:00"},"at":{"$date":"2024-03-05"}}')
        self.assertEqual(self.times("t"), ["2024-03-05T09:00:00.4010000Z"])
        self.assertEqual(self.stored("at"), [{"at": {"$date": "2024-03-05"}}])

    def test_records_of_several_lines(self):
        trace = "2024-03-05 10:00:01 ERROR no\nBoom: since 2024-03-05 09:00:00\n\n\tat a.b(c)"
        records = ["starting", "2024-03-05 10:00:00 INFO up", trace, "2024-03-05 10:00:02 INFO ok"]
        for end in "\n", "\r\n":
            rows = self.fresh("\n".join(records).replace("\n", end), columns='"Message", "Line"')
            self.assertEqual([row["Message"] for row in rows], records)
            self.assertEqual([row["Line"] for row in rows], [1, 2, 3, 7])

    def test_the_size_limit_is_for_each_line(self):
        line = "2024-03-05 10:00:00 " + "x" * (65 << 20)
        self.load(gzip.compress(f"{line}\n{line}\n".encode(), 1))
        self.assertEqual(self.values('octet_length("Message")'), [str(len(line))] * 2)

    def test_text_fills_only_the_columns_of_a_declared_table(self):
        self.sql("CREATE TABLE t (timestamp timestamptz, message text) USING logs_am")
        self.load("2024-03-05 10:00:00,005 INFO up\n")
        self.assertEqual(
            self.stored(),
            [
                {
                    "timestamp": "2024-03-05T10:00:00.005+00:00",
                    "message": "2024-03-05 10:00:00,005 INFO up",
                }
            ],
        )

    def test_bad_files_leave_no_table(self):
        for content, message in [
            ('{"a":1}\n{"a":', "line 2: the JSON object is cut short.*--rejects"),
            ('{"a":1}\nplain\n{"a":1}\n', "line 2: the record is not a JSON object"),
            ('[{"a":1},\n{"a":2}', "line 2: the JSON array is cut short"),
            ('{"a":' + "[" * 2000 + "\n", "line 1: the JSON is nested more than"),
            ('{"a":[' + "1," * 1_000_000 + "1]}", "line 1: .*more than 1,000,000 nested values"),
            ("a,b\n1,2\n3,4\n5\n", "line 4: expected 2 fields"),
            (gzip.compress(b"a line\n" * 9)[:-9], "cut short"),
            (bytes(range(256)), "line 1: the file is not text"),
        ]:
            with self.subTest(message):
                done = self.attempt(content)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, f"(?s)error: input, .*{message}")
                self.assertEqual(self.sql("SELECT to_regclass('t')"), "")


class Bytes(NewTableTest):
    def test_bytes_that_text_cannot_hold(self):
        said = self.load(b"\0\0\0caf\xe9 \0 \x1b[31mred\x1b[0m\n\0\0next\n")
        self.assertEqual(self.values('"Message"'), ["caf\\xe9 \\x00 red", "next"])
        self.assertRegex(said, "(?s)skipped 5 NUL bytes, removed 2 colour codes.*Repaired 2 bytes")

    def test_in_json(self):
        odd = b'"\xe9\\u0000\\ud800\\ud83d\\udcfc\t\\q"'
        kept = "\\xe9\\x00\\ud800📼\t\\q"
        rows = self.fresh(b'{"a":%s,"b":[%s],%s:1}' % (odd, odd, b'"k\xff"'))
        self.assertEqual(rows, [{"a": kept, "b": [kept], "k\\xff": 1}])

    def test_in_a_declared_table(self):
        self.sql("CREATE TABLE t (a int, b text) USING logs_am")
        self.load(b'1,"caf\xe9 ""\0"""\n')
        self.assertEqual(self.values("b"), ['caf\\xe9 "\\x00"'])

    def test_encodings(self):
        text = "Zürich € 📼\n" * 20000
        for content, arguments in [
            (text.encode("utf-16"), ["--encoding", "latin1"]),
            (text.encode("utf-16-be"), ["--encoding", "UTF-16BE"]),
            (text.encode("gb18030"), ["--encoding", "gb18030"]),
        ]:
            self.assertEqual(
                self.fresh(content, *arguments, columns='DISTINCT "Message"'),
                [{"Message": "Zürich € 📼"}],
            )
        self.setUp()
        self.assertIn("Repaired 1 byte", self.load(b"\x80\x81", "--encoding", "windows-1252"))
        self.assertEqual(self.values('"Message"'), ["€\\x81"])
        self.assertEqual(self.attempt("a", "--encoding", "klingon").returncode, 2)


class Types(NewTableTest):
    def test_values_survive_in_any_order(self):
        for first, second, column_type, printed in [
            ("1", "2.5", "double precision", None),
            ("9007199254740993", "2.5", "numeric", None),
            ("1", "18446744073709551615", "numeric", None),
            ("0.30000000000000004", "0.12345678901234567891", "numeric", None),
            ("200", '"timeout"', "text", ["200", "timeout"]),
            ("7", '"007"', "text", ["7", "007"]),
            ("true", "1", "text", None),
            ("1", '{"a": [1.10]}', "jsonb", None),
            ('"2024-03-05T10:00:00.0000000Z"', '"soon"', "text", None),
            (
                '"2024-03-05T10:00:00.0000000Z"',
                '"2024-03-05T10:00:00.0000001Z"',
                "kql.datetime",
                None,
            ),
        ]:
            expected = sorted(printed or [first.strip('"'), second.strip('"')])
            lines = [f'{{"v":{first}}}\n', f'{{"v":{second}}}\n']
            for loads in ["".join(lines)], lines, lines[::-1]:
                with self.subTest(loads=loads):
                    self.setUp()
                    for content in loads:
                        self.load(content)
                    self.assertEqual(self.types(), {"v": column_type})
                    self.assertEqual(sorted(self.values("v")), expected)

    def test_late_changes_while_workers_run(self):
        count = 4 * STRIPE_ROWS
        lines = [f'{{"n":{i},"v":{i % 7}}}\n' for i in range(count)]
        lines[STRIPE_ROWS + 5] = f'{{"n":{STRIPE_ROWS + 5},"v":0.5}}\n'
        lines[-9] = f'{{"n":{count - 9},"v":"word","late":true}}\n'
        said = self.load("".join(lines), "--jobs", "2")
        self.assertRegex(said, "widened column v from .* to text")
        self.assertIn("late boolean", said)
        self.assertEqual(
            self.sql(
                "SELECT count(*), count(DISTINCT n), count(late), string_agg(v, ' ' ORDER BY n) "
                "FILTER (WHERE v <> (n % 7)::text) FROM t"
            ),
            f"{count}|{count}|1|0.5 word",
        )

    def test_names(self):
        long = "k" * 70
        record = {"xmin": 1, "xmin_": 2, long + "a": 3, long + "b": 4, "": 5, "A": 6, "a": 7}
        record['"; DROP TABLE t; --\n'] = 8
        self.load(json.dumps(record)[:-1] + ',"a":9}')
        self.sql('ALTER TABLE t RENAME "A" TO renamed')
        self.load(json.dumps(dict(reversed(record.items()))))
        first, second = (list(row.values()) for row in self.stored())
        self.assertEqual(first, list(range(1, 10)))
        self.assertEqual(second, [*range(1, 9), None])
        self.assertEqual(self.values("xmin_ * 10 + a_2"), ["29", None])

    def test_thousands_of_keys(self):
        records = [{"id": i, f"key{i}": i, f"other{i}": "x"} for i in range(5000)]
        self.assertIn('go to "Extra"', self.load("\n".join(map(json.dumps, records))))
        self.assertEqual([{"id": row["id"]} | row["Extra"] for row in self.stored()], records)
        wide = {f"k{i}": i for i in range(3000)}
        (row,) = self.fresh(json.dumps(wide))
        self.assertEqual(row.pop("Extra") | row, wide)

    def test_declared_columns_keep_their_types(self):
        for method in "logs_am", "heap":
            self.setUp()
            self.sql(f"CREATE TABLE t (n int, d jsonb, e int DEFAULT 4) USING {method}")
            self.assertIn("line 1, column", self.attempt('{"n":"x"}').stderr)
            self.assertIn("added to table t: s text", self.load('{"N":"1","d":"a","s":"b"}'))
            self.assertEqual(self.stored(), [{"n": 1, "d": "a", "e": 4, "s": "b"}])

    def test_only_the_owner_can_widen(self):
        role = f"{self.database}_shipper"
        self.load('{"a":1}')
        self.sql(f"CREATE ROLE {role} LOGIN; GRANT INSERT ON t TO {role}")
        self.addCleanup(self.sql, f"DROP OWNED BY {role}; DROP ROLE {role}")
        for content, status in ('{"a":2}', 0), ('{"b":2}', 1):
            name = self.write("more", content)
            done = self.command("kql", "load", "t", name, env={"PGUSER": role})
            self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn("ADD COLUMN b bigint", done.stderr)

    def test_random_json_comes_back(self):
        chance = random.Random(1)

        def value(depth):
            choices = [
                chance.randrange(-(10 ** chance.randrange(25)), 9),
                chance.random() < 0.5,
                "".join(chance.choices('a"\\\n/ż📼{,', k=chance.randrange(1, 20))),
            ]
            if depth < 3:
                choices += [[value(depth + 1), None], {"k": value(depth + 1)}]
            return chance.choice(choices)

        records = [{"n": i, "v": value(0)} for i in range(300)]
        self.assertEqual(self.fresh(json.dumps(records, indent=1)), records)


class Times(NewTableTest):
    def test_spellings(self):
        spellings = [
            "2024-03-25T10:15:30.25Z",
            "2024-03-25 11:15:30,250 +0100",
            "2024-03-25 11:15:30.25 CET",
            "2024/03/25 10:15:30.25",
            "25/Mar/2024:05:15:30.25 -0500",
            "Mon Mar 25 10:15:30.25 2024",
            "Mon, 25 Mar 2024 10:15:30.25 GMT",
            "25.03.2024 10:15:30.25",
            "25/03/2024 10:15:30.25",
            "3/25/2024 10:15:30.25 AM",
            "1711361730.25",
            "1711361730250",
            "1711361730250000",
            "1711361730250000000",
        ]
        expected = ["2024-03-25T10:15:30.2500000Z"]
        self.load("\n".join(json.dumps({"ts": spelling}) for spelling in spellings))
        self.assertEqual(self.times("ts"), expected * len(spellings))
        self.setUp()
        names = [self.write(f"{i}.log", f"[{time}] up\n") for i, time in enumerate(spellings)]
        output_of(self.command("kql", "load", "t", *names))
        self.assertEqual(self.times(), expected * len(spellings))

    def test_zones(self):
        text = "2024-01-01 12:00:00 a\n2024-07-01 12:00:00 b\n2024-07-01 12:00:00Z c\n"
        for zone, hours in [
            ([], ["12:00", "12:00"]),
            (["--timezone", "Europe/Berlin"], ["11:00", "10:00"]),
            (["--timezone", "+05:30"], ["06:30", "06:30"]),
            (["--timezone", "UTC-3"], ["15:00", "15:00"]),
        ]:
            self.setUp()
            self.assertIn("without a zone", self.load(text, *zone))
            self.assertEqual([time[11:16] for time in self.times()], [*hours, "12:00"])
        self.assertEqual(self.attempt(text, "--timezone", "Atlantis").returncode, 1)

    def test_the_year_is_the_files(self):
        name = self.write("messages", "Dec 31 23:59:59 a b: c\nJan  1 00:00:01 a b: c\n")
        os.utime(self.folder / name, (0, 1580000000))
        output_of(self.command("kql", "load", "t", name))
        self.assertEqual([time[:10] for time in self.times()], ["2019-12-31", "2020-01-01"])

    def test_day_and_month_are_not_guessed(self):
        text = "at,n\n01/02/2024 10:00,1\n"
        self.assertRegex(self.attempt(text).stderr, "(?s)line 2.*01/02/2024.*--time-format")
        self.load(text, "--time-format", "%d/%m/%Y %H:%M")
        self.load("at,n\n01/03/2024 10:00,1\n01/13/2024 10:00,1\n")
        dates = [time[:10] for time in self.times("at")]
        self.assertEqual(dates, ["2024-02-01", "2024-01-03", "2024-01-13"])

    def test_which_numbers_are_times(self):
        self.load('{"id":1711361730,"time":0.5,"when":86400}', "--time-column", "when")
        self.assertEqual(self.stored("id, time"), [{"id": 1711361730, "time": 0.5}])
        self.assertEqual(self.times("when"), ["1970-01-02T00:00:00.0000000Z"])
        self.setUp()
        self.assertIn('no field "x"', self.attempt('{"a":1}', "--time-column", "x").stderr)

    def test_the_tables_time_stays_a_time(self):
        self.load('{"ts":"2024-03-05T10:00:00Z"}')
        self.assertIn('"n/a" is not a time', self.attempt('{"ts":"n/a"}').stderr)
