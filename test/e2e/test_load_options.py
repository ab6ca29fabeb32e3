"""kql load: files that it knows, --rejects, --dry-run and --follow."""

import gzip
import signal

from support import DatabaseTest, output_of, wait_until

STRIPE_ROWS = 131072


def log(first, count):
    return "".join(f"2024-03-05 10:00:00 INFO event {i}\n" for i in range(first, first + count))


class OptionsTest(DatabaseTest):
    def setUp(self):
        self.sql("DROP TABLE IF EXISTS t")

    def load(self, *arguments):
        done = self.command("kql", "load", "t", *arguments)
        output_of(done)
        return done.stderr

    def count(self):
        exists = self.sql("SELECT to_regclass('t')")
        return int(self.sql("SELECT count(*) FROM t")) if exists else 0

    def assert_holds_events(self, count):
        found = self.sql(
            """SELECT count(*), count(DISTINCT "Message"), """
            """count(*) FILTER (WHERE "Message" LIKE '% ' || "Line" - 1) FROM t"""
        )
        self.assertEqual(found, f"{count}|{count}|{count}")


class KnownFiles(OptionsTest):
    def test_pipes_are_known_unless_they_are_short_or_have_no_times(self):
        for first, second, count in [
            (log(0, 200), log(0, 200), 200),
            (log(0, 200), log(0, 300), 300),
            (log(0, 3), log(0, 3), 6),
            ("ready\n" * 2000, "ready\n" * 2000, 4000),
        ]:
            self.setUp()
            for text in first, second:
                output_of(self.command("kql", "load", "t", "-", stdin=text))
            self.assertEqual(self.count(), count)

    def test_a_file_that_grows_and_is_rotated(self):
        for size in 3, 20000:
            self.setUp()
            self.load(self.write("app.log", log(0, size)))
            self.assertIn("Skipped 1 file already loaded", self.load("app.log"))
            rotated = self.write("app.log.1.gz", gzip.compress(log(0, size + 2).encode()))
            self.assertRegex(self.load(rotated), "(?s)are loaded already.*Loaded 2 rows")
            self.assertIn("Loaded 0 rows", self.load(rotated))
            self.assert_holds_events(size + 2)
            self.load("app.log", "--again")
            self.assertEqual(self.count(), 2 * size + 2)

    def test_an_archive_that_a_task_inflates(self):
        name = self.write("whole.gz", gzip.compress(log(0, 20000).encode()))
        self.load(name)
        self.load(name)
        self.load(self.write("grown", log(0, 20001)))
        self.assert_holds_events(20001)

    def test_the_header_of_a_grown_file_still_counts(self):
        self.load(self.write("a.csv", "n,s\n1,a\n"))
        self.load(self.write("a.csv", "n,s\n1,a\n2,b\n"), self.write("b.csv", "n,s\n3,c\n"))
        self.assertEqual(self.sql("TABLE t"), "1|a\n2|b\n3|c")

    def test_a_line_that_was_half_written(self):
        for text in "a=1 b=2", "a=1 b=2\na=3 b=4", "a=1 b=2\na=3 b=45\n":
            self.load(self.write("a.log", text))
        self.assertEqual(self.sql("TABLE t"), "1|2\n3|4\n3|45")

    def test_the_same_start_is_not_enough(self):
        self.load(self.write("a", log(0, 20000)))
        done = self.command("kql", "load", "t", self.write("b", log(0, 15000) + log(9, 9000)))
        self.assertEqual(done.returncode, 1)
        self.assertIn("--again", done.stderr)

    def test_what_makes_a_table_forget(self):
        name = self.write("app.log", log(0, 3))
        self.load(name)
        for change, loaded in [
            ("VACUUM FULL t; ALTER TABLE t ALTER \"Line\" TYPE numeric", 0),
            ("BEGIN; TRUNCATE t; ROLLBACK", 0),
            ("TRUNCATE t; INSERT INTO t DEFAULT VALUES", 3),
            ("DELETE FROM t", 3),
            ("DROP TABLE t", 3),
            ("SELECT", 0),
        ]:
            self.sql(change)
            self.assertIn(f"Loaded {loaded} rows", self.load(name), change)
        self.assertEqual(self.sql("SELECT count(*) FROM logs_am.loaded_files"), "1")

    def test_a_failed_load_is_not_remembered(self):
        self.load(self.write("first", log(0, 1)))
        good, bad = self.write("good", log(1, 1)), self.write("bad", '{"a"')
        self.assertEqual(self.command("kql", "load", "t", good, bad).returncode, 1)
        self.assertIn("Loaded 1 row", self.load(good))

    def test_rotated_files_load_oldest_first(self):
        names = ["a.log.10.gz", "a.log.2.gz", "a.log.1", "a.log", "b-20240301", "b-20240302", "b"]
        paths = [self.write(f"logs/{name}", log(i, 1)) for i, name in enumerate(names)]
        for arguments in ["logs"], sorted(paths):
            self.setUp()
            self.load(*arguments)
            self.assertEqual(self.sql('SELECT "File" FROM t').split(), paths)


class BadRecords(OptionsTest):
    def rejected(self, content):
        rejects = self.folder / "rejects"
        rejects.unlink(missing_ok=True)
        said = self.load(self.write("input", content), "--rejects", "rejects", "--jobs", "2")
        return said, rejects.read_bytes()

    def test_json(self):
        said, rejects = self.rejected(b'{"a":1}\n{"a":\xff\n{"a":2}\n{"a"')
        self.assertEqual(rejects, b'{"a":\xff\n{"a"\n')
        self.assertRegex(said, "(?s)input, line 2: .*input, line 4: .*2 bad records")
        self.assertEqual(self.sql("TABLE t"), "1\n2")

    def test_csv(self):
        for method in "logs_am", "heap":
            self.setUp()
            self.sql(f"CREATE TABLE t (n int, s text) USING {method}")
            said, rejects = self.rejected('1,a\nx,b\n3\n4,"c"d\n5,"e\n6,f\n')
            self.assertEqual(sorted(rejects.split()), [b"3", b'4,"c"d', b'5,"e', b"x,b"])
            self.assertIn('line 2, column "n": invalid input', said)
            self.assertEqual(self.sql("TABLE t"), "1|a\n6|f")

    def test_a_cut_archive_and_then_all_of_it(self):
        archive = gzip.compress(log(0, 30000).encode())
        said, _ = self.rejected(archive[: len(archive) * 3 // 4])
        self.assertIn("cut short", said)
        self.assertGreater(self.count(), 15000)
        self.load(self.write("input", archive))
        self.assert_holds_events(30000)

    def test_in_workers_and_the_first_of_several(self):
        self.sql("CREATE TABLE t (n int) USING logs_am")
        lines = ["1\n"] * (3 * STRIPE_ROWS)
        lines[STRIPE_ROWS - 1], lines[STRIPE_ROWS], lines[-1] = "x\n", "y\n", '"z'
        done = self.command("kql", "load", "t", self.write("input", "".join(lines)), "--jobs", "2")
        self.assertIn(f"line {STRIPE_ROWS}, ", done.stderr)
        _, rejects = self.rejected("".join(lines))
        self.assertEqual(sorted(rejects.split()), [b'"z', b"x", b"y"])
        self.assertEqual(self.count(), len(lines) - 3)

    def test_the_file_is_neither_input_nor_overwritten(self):
        name, kept = self.write("input", '{"a":1}\n{"a"\n'), self.write("kept", "old\n")
        self.assertEqual(self.command("kql", "load", "t", name, "--rejects", name).returncode, 1)
        self.load(name, "--rejects", kept)
        self.assertEqual((self.folder / kept).read_text(), 'old\n{"a"\n')


class DryRun(OptionsTest):
    def test_nothing_is_written(self):
        name = self.write("input", '{"n":1.5,"s":"hello"}')
        done = self.command("kql", "load", "t", name, "--dry-run")
        self.assertRegex(output_of(done), "(?s)double precision.*hello")
        self.assertIn("Would load 1 row", done.stderr)
        self.assertEqual(self.sql("SELECT to_regclass('t')"), "")
        self.load(self.write("first", '{"n":1}'))
        self.assertIn("widened", self.load(name, "--dry-run"))
        self.assertEqual(self.sql("SELECT pg_typeof(n), * FROM t"), "bigint|1")
        self.assertIn("Loaded 1 row", self.load(name))


class Follow(OptionsTest):
    def follow(self, *arguments):
        load = self.start("kql", "load", "t", *arguments, bufsize=0)
        self.addCleanup(load.communicate)
        self.addCleanup(load.kill)
        return load

    def wait_for_rows(self, count):
        wait_until(lambda: self.count() >= count, f"{count} rows are visible")

    def test_a_pipe(self):
        load = self.follow("-", "--follow")
        load.stdin.write(b'n,s\n1,a\n2,"b\n')
        self.wait_for_rows(1)
        load.stdin.write(b'c"\nx,d\n4,e')
        self.wait_for_rows(3)
        load.send_signal(signal.SIGINT)
        self.assertEqual(load.wait(), 0)
        self.assertEqual(self.sql("TABLE t"), "1|a\n2|b\nc\nx|d\n4|e")
        self.assertIn(b"Loaded 4 rows", load.stderr.read())

    def test_a_file_through_a_restart_and_a_rotation(self):
        path = self.folder / self.write("app.log", log(0, 10000))
        self.load("app.log")
        self.write("app.log", log(0, 10002))
        load = self.follow("app.log", "--follow")
        self.wait_for_rows(10002)
        with path.open("a") as file:
            file.write(log(10002, 3))
        self.wait_for_rows(10005)
        self.assert_holds_events(10005)
        path.rename(self.folder / "app.log.1")
        self.write("app.log", log(20000, 2))
        self.wait_for_rows(10007)
        load.terminate()
        self.assertEqual(load.wait(), 0)
        self.assertIn("Skipped 2 files", self.load("app.log", "app.log.1"))
        self.assertEqual(self.count(), 10007)
        self.assertEqual(self.sql("SELECT count(*) FROM logs_am.stripes('t')"), "1")

    def test_an_open_pipe_gets_a_hint(self):
        self.assertIn(b"--follow", self.follow("-").stderr.readline())
