"""kql load: what it stores, and what it refuses. COPY into a heap twin says what is right."""

import gzip
import random

from support import DatabaseTest, output_of

LOG_COLUMNS = "id bigint, level text, message text"


def zstd_frame(data):
    """One uncompressed block, as RFC 8878 lays it out."""
    block_header = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + len(data).to_bytes(4, "little") + block_header + data


class LoadTest(DatabaseTest):
    def create(self, columns=LOG_COLUMNS, method="logs_am"):
        self.sql(f"DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t ({columns}) USING {method}")

    def load(self, *arguments, **options):
        """Returns the summary of a load that must succeed."""
        done = self.command("kql", "load", "t", *arguments, **options)
        self.assertEqual(output_of(done), "")
        return done.stderr

    def refuse(self, *arguments, **options):
        """Returns the message of a load that must fail and store nothing."""
        done = self.command("kql", "load", "t", *arguments, **options)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "0")
        return done.stderr

    def stored(self):
        return [tuple(row.values()) for row in self.rows("SELECT * FROM t")]


class Values(LoadTest):
    def assert_same_as_copy(self, columns, text, zone="UTC"):
        name = self.write("values.csv", text)
        settings = f"SET TimeZone = '{zone}';"
        self.sql(f"DROP TABLE IF EXISTS twin; CREATE TABLE twin ({columns}) USING heap")
        self.sql(f"{settings}\n\\copy twin FROM '{self.folder / name}' (FORMAT csv)")
        expected = self.sql("SELECT twin::text FROM twin").split("\n")
        for method in "logs_am", "heap":
            with self.subTest(method=method, zone=zone):
                self.create(columns, method)
                self.load(name, "--format", "csv", env={"PGTZ": zone})
                self.assertEqual(self.sql("SELECT t::text FROM t").split("\n"), expected)

    def test_many_types(self):
        self.sql("CREATE TYPE mood AS ENUM ('sad', 'glad')")
        self.assert_same_as_copy(
            "a smallint, b int, c bigint, d real, e float8, f numeric(6,2), g bool, h uuid, "
            "i jsonb, j text, k varchar(5), l char(3), m int[], n mood, o inet, p interval, "
            "q kql.datetime, r kql.timespan, s date, u name, v bytea, w bit(3), x timestamp(1)",
            '-32768,-2147483648,-9223372036854775808,1.5,-0,1.005,t,'
            '24ff13af-0e8e-0147-4dcb-4eaf0ffab8d7,"{""b"": 1.10, ""a"": null}",żółw 📼,"abc     ",'
            'a,"{1,NULL}",glad,10.0.3.7/8,1 day,2014-03-08T05:13:20.5053801Z,1.02:03:04,'
            "2014-03-08,name,\\x00ff,101,2014-03-08 05:13:20.55\n"
            '32767, 7 ,+5,NaN,1e308,-3,no,,null,"",,,{},sad,::1,,8 Mar 2014,,,,,,\n'
            '-0,007,999999999999999999,,,,,,"{""b"": 1.10, ""a"": null}","a\r\n""b"",\\N",,,,,,,,,,'
            ",,,\n",
        )

    def test_timestamps_in_any_zone(self):
        chance = random.Random(1)
        times = ["infinity", "2014-03-08", "2014-03-08 24:00:00", "2016-12-31 23:59:60"]
        times += ["0001-01-01 00:00:00+05", "9999-12-31T23:59:59.9999999Z", "2024-03-10 02:30:00"]
        for _ in range(3000):
            year = chance.choice([1, 1883, 1999, 2024, 9999])
            date = f"{year:04}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            clock = ":".join(f"{chance.randrange(limit):02}" for limit in (24, 60, 60))
            fraction = "".join(chance.choices("04599", k=chance.randrange(12)))
            zone = chance.choice(["", "", "Z", "+02", "-0330", "+15:59", "-00:01", " UTC"])
            times.append(f"{date}{chance.choice('T ')}{clock}{fraction and '.'}{fraction}{zone}")
        text = "".join(f"{time},{time}\n" for time in times)
        for zone in "UTC", "Etc/GMT+5", "America/New_York":
            self.assert_same_as_copy("a timestamptz, b timestamp", text, zone)

    def test_more_distinct_values_than_are_remembered(self):
        lines = (f'"[{i % 3000},""{"x" * 900}""]",{i % 7},{i % 7}\n' for i in range(7000))
        self.assert_same_as_copy("a jsonb, b float8, c numeric", "".join(lines))

    def test_bad_values_fail_as_in_copy(self):
        for column_type, value, cause in [
            ("smallint", "32768", "out of range"),
            ("int", "-2147483649", "out of range"),
            ("bigint", "9223372036854775808", "out of range"),
            ("int", "-", "invalid input syntax"),
            ("int", '""', "invalid input syntax"),
            ("timestamptz", "2023-02-29 00:00:00Z", "out of range"),
            ("timestamptz", "2023-02-28 00:00:00+16", "out of range"),
            ("timestamptz", "2023-02-28 00:00:00+01:60", "out of range"),
            ("kql.datetime", "soon", "soon"),
            ("varchar(2)", "abc", "too long"),
            ("jsonb", "{", "invalid input syntax"),
        ]:
            with self.subTest(value=value):
                self.create(f"id int, v {column_type}")
                message = self.refuse("-", stdin=f"1,\n2,{value}\n")
                self.assertRegex(message, f'standard input, line 2, column "v": .*{cause}')


class Files(LoadTest):
    ROWS = [(1, "Error", "disk full,\r\nsaid \"no\""), (2, None, ""), (3, "Info", "C:\\new\\")]
    CSV = b'1,Error,"disk full,\r\nsaid ""no"""\n2,,""\n3,Info,C:\\new\\\n'

    def test_ways_to_save_a_file(self):
        lines = ['1,Error,"disk full@\r\nsaid ""no"""', '2,,""', "3,Info,C:\\new\\"]

        def saved(lines, separator=",", end="\n"):
            return end.join(lines).replace(",", separator).replace("@", ",").encode()

        files = {
            "plain": self.CSV,
            "gzip": gzip.compress(self.CSV),
            "members": gzip.compress(self.CSV[:15]) + gzip.compress(self.CSV[15:]) + bytes(9),
            "zstd": zstd_frame(self.CSV[:15]) + zstd_frame(self.CSV[15:]),
            "windows": b"\xef\xbb\xbf" + saved(["ID,Level,Message", *lines, ""], ";", "\r\n"),
            "tabs": saved(lines, "\t"),
            "pipes": saved(lines, "|"),
            "mac": saved(lines, end="\r"),
            "gaps": saved(["", lines[0], ",,", "  ", *lines[1:], "", ""]),
            "trailing": saved([f"{line}," for line in ["id,level,message", *lines]]),
            "title": saved(["Exported logs,,", "", "id,level,message", *lines]),
        }
        for method in "logs_am", "heap":
            self.create(method=method)
            self.load(*(self.write(name, content) for name, content in files.items()))
            self.assertEqual(self.stored(), self.ROWS * len(files))

    def test_headers_choose_the_columns_of_each_file(self):
        first = self.write("first.csv", "message,id\nhello,1\n")
        second = self.write("second.csv", "level,ID\nError,2\n")
        for method in "logs_am", "heap":
            self.create(method=method)
            self.assertIn("skipped 2 headers", self.load(first, second))
            self.assertEqual(self.stored(), [(1, None, "hello"), (2, "Error", None)])

    def test_header_options(self):
        self.create("a text, b text")
        self.load("-", "--no-header", stdin="a,b\n")
        self.load("-", "--header", stdin="x,y\n1,2\n")
        self.assertEqual(self.stored(), [("a", "b"), ("1", "2")])
        self.create()
        self.assertIn("say --header", self.refuse("-", stdin="x,y,z\n1,a,b\n"))

    def test_quotes_inside_a_bare_field_are_text(self):
        self.create()
        self.load("-", stdin='1\ta\tsaid "no" to 5" disks\n')
        self.assertEqual(self.stored(), [(1, "a", 'said "no" to 5" disks')])

    def test_folders_load_in_name_order(self):
        for number, name in reversed(list(enumerate(["a/1", "a/2/x", "b", "c/0"]))):
            self.write(f"tree/{name}", f"{number},,\n")
        self.write("tree/.DS_Store", b"\0")
        self.write("tree/empty", "")
        self.create()
        summary = self.load("tree", "-", stdin="4,,\n")
        self.assertEqual([row[0] for row in self.stored()], [0, 1, 2, 3, 4])
        self.assertIn("skipped tree/.DS_Store", summary)
        self.assertIn("Loaded 5 rows from 6 files into t", summary)

    def test_bad_files_name_the_place_and_the_cause(self):
        good = self.write("good.csv", self.CSV)
        archive = gzip.compress(self.CSV)
        for content, message in [
            (self.CSV + b"4,Info\n", "line 5: expected 3 fields but found 2"),
            (self.CSV + b"4,a,b,c\n", "line 5: expected 3 fields but found 4"),
            (self.CSV + b'4,a,"b\n5,a,b\n', "line 5: a quoted field is never closed"),
            (self.CSV + b'4,a,"b"c\n', "line 5: text follows a closing quote"),
            (self.CSV + b"\x1b[2J,a,b\n", r'line 5, column "id": .*"\\x1b\[2J"'),
            (archive[:-3], "line 5: the compressed file is cut short"),
            (archive[:-8] + bytes(8), "line 5: the compressed file is damaged"),
            (zstd_frame(self.CSV)[:-3], r"line \d: the compressed file is cut short"),
            ("1,a,b\n".encode("utf-16-le"), "line 1: the file is not text"),
            (b"PK\3\4", "line 1: the file is a zip archive"),
            (b"level,id,h\xf6st\n", 'line 1: the header names "h.st"'),
            (b"1;a;b,c,d\n", "line 1: the file reads equally well as csv and as scsv"),
        ]:
            for method in "logs_am", "heap":
                with self.subTest(message=message, method=method):
                    self.create(method=method)
                    found = self.refuse(good, self.write("bad.csv", content), good)
                    self.assertRegex(found, f"error: bad.csv, {message}")

    def test_paths_that_cannot_be_read(self):
        self.create()
        (self.folder / "void").mkdir()
        self.assertIn("absent: No such file", self.refuse(self.write("ok", self.CSV), "absent"))
        self.assertIn("no file to load", self.refuse("void"))


class Tables(LoadTest):
    def test_names(self):
        self.sql('CREATE SCHEMA "My"; CREATE TABLE "My"."Logs" (a int) USING logs_am')
        for table in '"App"', "app", '"$kql"':
            self.sql(f"CREATE TABLE {table} (a int)")
        for name, table in [
            ("App", '"App"'),
            ("APP", "app"),
            ("My.Logs", '"My"."Logs"'),
            ('"My"."Logs"', '"My"."Logs"'),
            ("$kql", '"$kql"'),
        ]:
            summary = self.command("kql", "load", name, "-", stdin="1").stderr
            self.assertIn(f"into {table} ", summary)
        for name, table in ("New", '"New"'), ("My.New", '"My"."New"'), ('"a.b"', '"a.b"'):
            output_of(self.command("kql", "load", name, "-", stdin="a line"))
            self.assertEqual(self.sql(f'SELECT "Message" FROM {table}'), "a line")

    def test_not_null_and_dropped_columns(self):
        self.create("gone text, id int NOT NULL, message text")
        self.sql("ALTER TABLE t DROP COLUMN gone")
        for text in "1,a\n,b\n", "message\na\n":
            self.assertIn('line 2: null value in column "id"', self.refuse("-", stdin=text))
        self.assertIn("stored", self.load("-", stdin="1,a\n"))
        self.assertEqual(self.stored(), [(1, "a")])

    def test_constraints_and_domains(self):
        self.sql("CREATE DOMAIN small AS int NOT NULL CHECK (VALUE < 5)")
        for columns, method, text in [
            ("a int CHECK (a < 5), b int", "logs_am", "1,1\n7,1\n"),
            ("a small, b int", "logs_am", "1,1\n7,1\n"),
            ("a small, b int", "logs_am", "1,1\n,1\n"),
            ("a small[], b int", "logs_am", "{1},1\n{7},1\n"),
            ("a int PRIMARY KEY, b int", "heap", "1,1\n1,2\n"),
        ]:
            with self.subTest(columns=columns):
                self.create(columns, method)
                self.assertRegex(self.refuse("-", stdin=text), "line 2.*(violates|does not allow)")

    def test_defaults_and_generated_columns(self):
        self.create(
            "id int GENERATED ALWAYS AS IDENTITY, a int, b text DEFAULT 'none', "
            "twice int GENERATED ALWAYS AS (a * 2) STORED"
        )
        self.load("-", self.write("all.csv", "9,3,\n"), stdin="a\n2\n")
        self.assertEqual(self.stored(), [(1, 2, "none", 4), (9, 3, None, 6)])

    def test_triggers(self):
        self.create()
        self.sql(
            "CREATE FUNCTION keep_odd() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN IF new.id % 2 = 0 THEN RETURN NULL; END IF; RETURN new; END';"
            "CREATE TRIGGER odd BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION keep_odd()"
        )
        self.assertIn("Loaded 2 rows", self.load("-", stdin="1,,\n2,,\n3,,\n"))
        self.assertEqual([row[0] for row in self.stored()], [1, 3])

    def test_statement_triggers_keep_the_direct_path(self):
        self.create()
        self.sql(
            "CREATE TABLE fired (moment text, seen bigint);"
            "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN INSERT INTO fired SELECT tg_when, count(*) FROM t; RETURN NULL; END';"
            "CREATE TRIGGER a BEFORE INSERT ON t EXECUTE FUNCTION note();"
            "CREATE TRIGGER b AFTER INSERT ON t EXECUTE FUNCTION note();"
            "CREATE TRIGGER c AFTER DELETE ON t FOR EACH ROW EXECUTE FUNCTION note()"
        )
        lines = "".join(f'{{"id": {i}}}\n' for i in range(300_000))
        self.assertIn("stored", self.load("-", "--jobs", "2", stdin=lines))
        self.assertEqual(self.sql("TABLE fired; TRUNCATE t, fired"), "BEFORE|0\nAFTER|300000")

        self.load("-", "--jobs", "1", stdin=lines + '{"late": true}\n')
        fired = [tuple(row.values()) for row in self.rows("TABLE fired")]
        middle = fired[1][1]
        self.assertEqual(
            fired, [("BEFORE", 0), ("AFTER", middle), ("BEFORE", middle), ("AFTER", 300_001)]
        )

        self.sql("CREATE TRIGGER d AFTER INSERT ON t REFERENCING NEW TABLE n EXECUTE FUNCTION note()")
        self.assertNotIn("stored", self.load("-", stdin='{"id": 1}'))

    def test_partitions(self):
        self.sql(
            "DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t (id int) PARTITION BY RANGE (id);"
            "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (5) USING logs_am;"
            "CREATE TABLE high PARTITION OF t FOR VALUES FROM (5) TO (9) USING logs_am"
        )
        self.assertIn("line 2: no partition", self.refuse("-", stdin="1\n9\n"))
        self.assertIn("constraint", self.command("kql", "load", "low", "-", stdin="7").stderr)
        self.load("-", stdin="7\n1\n")
        self.assertEqual(self.sql("TABLE low; TABLE high"), "1\n7")

    def test_the_callers_privileges(self):
        role = f"{self.database}_shipper"
        self.sql(f"CREATE ROLE {role} LOGIN")
        self.addCleanup(self.sql, f"DROP OWNED BY {role}; DROP ROLE {role}")
        as_role = {"env": {"PGUSER": role}}
        self.create()
        self.assertIn("permission denied", self.refuse("-", stdin="1,a,b\n", **as_role))
        self.sql(f"GRANT INSERT (id) ON t TO {role}")
        self.assertIn("permission denied", self.refuse("-", stdin="1,a,b\n", **as_role))
        self.sql(
            f"GRANT INSERT ON t TO {role}; ALTER TABLE t ENABLE ROW LEVEL SECURITY;"
            "CREATE POLICY few ON t WITH CHECK (id < 5)"
        )
        self.assertRegex(self.refuse("-", stdin="1,,\n7,,\n", **as_role), "line 2: .*row-level")
        read_only = {"PGOPTIONS": "-c default_transaction_read_only=on"}
        self.assertIn("read-only", self.refuse("-", stdin="1,,\n", env=read_only))
        self.load("-", stdin="1,,\n", **as_role)
        self.sql("ALTER TABLE t DISABLE ROW LEVEL SECURITY")
        self.load("-", stdin="7,,\n", **as_role)
        self.assertEqual([row[0] for row in self.stored()], [1, 7])

    def test_the_inserts_helpers_work_nowhere_else(self):
        for call in "load_records()", "load_field(0, 1)":
            self.assertIn("only logs_am.load", self.sql_error(f"SELECT logs_am.{call}"))


class Latin1Database(LoadTest):
    database_options = "ENCODING 'LATIN1' LOCALE 'C'"

    def test_text_is_converted(self):
        self.create('id int, "größe" text')
        self.assertIn("line 2", self.refuse(self.write("ż.csv", "1,a\n2,żółw\n")))
        self.load("-", stdin="größe,id\ncafé,1\n")
        self.assertEqual(self.stored(), [(1, "café")])
