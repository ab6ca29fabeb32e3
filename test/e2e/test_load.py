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

        self.sql(
            "CREATE TRIGGER d AFTER INSERT ON t REFERENCING NEW TABLE n EXECUTE FUNCTION note()"
        )
        self.assertNotIn("stored", self.load("-", stdin='{"id": 1}'))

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


class Partitions(LoadTest):
    def create_tree(self, name="t", method="logs_am"):
        """Every kind of bound, on two levels, and partitions with other attribute numbers."""
        self.sql(
            f"""
            SET default_table_access_method = {method};
            DROP TABLE IF EXISTS {name};
            CREATE TABLE {name} (gone int, id int, level text, n numeric) PARTITION BY RANGE (id);
            CREATE TABLE {name}_low PARTITION OF {name} FOR VALUES FROM (MINVALUE) TO (100);
            ALTER TABLE {name} DROP gone;
            CREATE TABLE {name}_list (n numeric, level text, id int) PARTITION BY LIST (level);
            CREATE TABLE {name}_a PARTITION OF {name}_list FOR VALUES IN ('a', NULL);
            CREATE TABLE {name}_other PARTITION OF {name}_list DEFAULT;
            ALTER TABLE {name} ATTACH PARTITION {name}_list FOR VALUES FROM (100) TO (140000);
            CREATE TABLE {name}_hash PARTITION OF {name} FOR VALUES FROM (140000) TO (300000)
                PARTITION BY HASH (n, level);
            CREATE TABLE {name}_0 PARTITION OF {name}_hash FOR VALUES WITH (MODULUS 2, REMAINDER 0);
            CREATE TABLE {name}_1 PARTITION OF {name}_hash FOR VALUES WITH (MODULUS 2, REMAINDER 1);
            """
        )

    def digest(self, name):
        return self.sql(
            f"SELECT split_part(tableoid::regclass::text, '_', 2), count(*), "
            f"sum(hashtext(x::text)) FROM {name} x GROUP BY 1 ORDER BY 1"
        )

    def test_rows_go_where_copy_puts_them(self):
        lines = (f"{i},{['a', 'b', ''][i % 3]},{i % 11 or ''}\n" for i in range(-50, 280000))
        name = self.write("rows.csv", "".join(lines))
        self.create_tree("twin", "heap")
        self.sql(f"\\copy twin FROM '{self.folder / name}' (FORMAT csv)")
        for change, jobs, expected in [
            ("", 1, "stored"),
            ("", 2, "used 2 workers"),
            ("ALTER TABLE t_1 SET ACCESS METHOD heap", 2, 'its partition "t_1" is not a logs_am'),
        ]:
            self.create_tree()
            self.sql(change)
            self.assertIn(expected, self.load(name, "--jobs", jobs))
            self.assertEqual(self.digest("t"), self.digest("twin"))

    def test_what_a_partition_refuses(self):
        for change, record, cause in [
            ("", "300000,a,1", "no partition"),
            ("", ",a,1", "no partition"),
            ("ALTER TABLE t_a ALTER n SET NOT NULL", "100,a,", "not-null"),
            ("ALTER TABLE t_list ADD CHECK (n > 0)", "100,a,0", "check constraint"),
            ("CREATE UNIQUE INDEX ON t_low (id)", "1,b,2", "duplicate key"),
        ]:
            with self.subTest(record=record):
                self.create_tree()
                self.sql(change)
                text = f"1,a,1\n{record}\n2,a,1\n"
                self.assertRegex(self.refuse("-", stdin=text), f"line 2: .*{cause}")
                self.load("-", "--rejects", f"{cause}{record}", stdin=text)
                self.assertEqual((self.folder / f"{cause}{record}").read_text(), f"{record}\n")
                self.assertEqual(self.stored(), [(1, "a", 1), (2, "a", 1)])
        outside = self.command("kql", "load", "t_low", "-", stdin="100,a,1")
        self.assertIn("partition constraint", outside.stderr)

    def test_a_new_key(self):
        self.create_tree()
        self.load("-", stdin='{"id": 1}\n{"id": 100, "host": "a"}\n')
        self.assertEqual(self.stored(), [(1, None, None, None), (100, None, None, "a")])

    def test_files_are_known_until_the_whole_table_is_emptied(self):
        self.create_tree()
        name = self.write("known.csv", "1,a,1\n100,a,1\n")
        for change, loaded in [
            ("", 2),
            ("VACUUM FULL t", 0),
            ("TRUNCATE t_low", 0),
            ("TRUNCATE t; INSERT INTO t VALUES (5)", 2),
            ("DELETE FROM t", 2),
            ("DROP TABLE t_low", 0),
        ]:
            self.sql(change)
            self.assertIn(f"Loaded {loaded} rows", self.load(name), change)


class Refusals(LoadTest):
    def test_rejects_are_the_rows_that_insert_refuses_one_by_one(self):
        self.sql(
            """
            CREATE DOMAIN short AS text CHECK (length(VALUE) < 4);
            CREATE TABLE owners AS SELECT generate_series(1, 50) AS id;
            ALTER TABLE owners ADD PRIMARY KEY (id);
            CREATE FUNCTION picky() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN IF new.s = ''no'' THEN RAISE ''not that''; END IF; RETURN new; END';
            """
        )
        columns = "id int UNIQUE, owner int NOT NULL REFERENCES owners, s short CHECK (s <> 'x')"
        chance = random.Random(3)
        words = ["a"] * 60 + ["x", "no", "long"]
        owners = [*range(1, 53), "", "?"]
        lines = [
            f"{chance.randrange(5000)},{chance.choice(owners)},{chance.choice(words)}\n"
            for _ in range(800)
        ]
        lines += ["7001,51,a\n", "7001,1,a\n"]
        trigger = "CREATE TRIGGER picky BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION picky();"
        self.create(columns, "heap")
        values = (line.strip().replace(",", "', '").replace("''", "?") for line in lines)
        inserts = "".join(f"INSERT INTO t VALUES ('{row}'); \\echo :ERROR\n" for row in values)
        failed = self.sql(f"{trigger}\n\\set ON_ERROR_STOP 0\n{inserts}").split()
        expected = self.stored()
        refused = [line for line, flag in zip(lines, failed, strict=True) if flag == "true"]
        for method in "logs_am", "heap":
            self.create(columns, method)
            self.sql(trigger)
            summary = self.load("-", "--rejects", method, stdin="".join(lines))
            self.assertEqual(self.stored(), expected)
            self.assertEqual((self.folder / method).read_text(), "".join(refused))
            self.assertIn(f"Loaded {len(expected)} rows", summary)
            self.assertIn(f"{len(refused)} bad records", summary)
            self.assertIn(f"line {lines.index(refused[0]) + 1}", summary)

    def test_row_security_rejects_rows_but_a_missing_grant_stops_the_load(self):
        role = f"{self.database}_shipper"
        self.sql(f"CREATE ROLE {role} LOGIN")
        self.addCleanup(self.sql, f"DROP OWNED BY {role}; DROP ROLE {role}")
        self.create("n serial, id int")
        self.sql(
            f"GRANT INSERT ON t TO {role}; ALTER TABLE t ENABLE ROW LEVEL SECURITY;"
            "CREATE POLICY few ON t WITH CHECK (id < 5)"
        )
        arguments, options = ("-", "--rejects", "hidden"), {"env": {"PGUSER": role}}
        self.assertIn("sequence", self.refuse(*arguments, stdin="id\n7\n1\n", **options))
        self.sql(f"GRANT USAGE ON t_n_seq TO {role}")
        self.assertIn("line 2: new row", self.load(*arguments, stdin="id\n7\n1\n", **options))
        self.assertEqual(self.sql("SELECT id FROM t"), "1")


class Latin1Database(LoadTest):
    database_options = "ENCODING 'LATIN1' LOCALE 'C'"

    def test_text_is_converted(self):
        self.create('id int, "größe" text')
        self.assertIn("line 2", self.refuse(self.write("ż.csv", "1,a\n2,żółw\n")))
        self.load("-", stdin="größe,id\ncafé,1\n")
        self.assertEqual(self.stored(), [(1, "café")])
