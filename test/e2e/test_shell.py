"""The shell, and how results look, on a real terminal."""

import termios

from support import DatabaseTest, output_of, wait_until
from terminal import Terminal

OURS = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'kql'"
LONG = "word " * 30 + "a Timeout here"


class OnTerminal(DatabaseTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql(
            f"""
            CREATE TABLE "App" ("Timestamp" timestamptz, "Level" text, "Message" text, "a b" int)
                USING logs_am;
            INSERT INTO "App" VALUES
                ('2024-03-05 10:00Z', 'Info', 'ŻÓŁW started', 1),
                ('2024-03-05 10:01Z', 'Error', '{LONG}', 2),
                ('2024-03-05 10:02Z', 'Error', E'first\\n\\x1b[2Jsecond', 3);
            CREATE TABLE big (n bigint) USING logs_am;
            INSERT INTO big SELECT generate_series(1, 3 * 131072);
            CREATE VIEW endless AS SELECT generate_series(1, 1000000000000) AS n;
            CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(1000);
            """
        )


class Shell(OnTerminal):
    def open(self, **options):
        self.terminal = Terminal(self, "kql", **options)
        self.prompt()

    def prompt(self, prompt="kql> "):
        text = self.terminal.read_until(prompt)
        wait_until(self.is_editing, "the shell reads keys")
        return text

    def is_editing(self):
        return not termios.tcgetattr(self.terminal.screen)[3] & termios.ICANON

    def ask(self, keys, prompt="kql> "):
        self.terminal.type(keys)
        self.terminal.read_until("\n")
        return self.prompt(prompt)

    def history(self):
        lines = (self.folder / ".kql_history").read_text().splitlines()
        return [line.replace("\\040", " ") for line in lines]

    def test_a_query_ends_with_its_rows_time_and_stripes(self):
        self.open()
        self.assertRegex(self.ask("App | count\r"), r"Count\n-+\n +3\n\(1 row, [\d.]+ m?s, 1 of 1 ")
        self.assertIn(" 1 of 3 stripes read)", self.ask("big | where n == 5\r"))
        self.terminal.type("\x04")
        self.terminal.read_to_end()
        self.assertEqual(self.terminal.process.returncode, 0)

    def test_the_stripes_of_workers_count(self):
        costs = "parallel_setup_cost parallel_tuple_cost min_parallel_table_scan_size".split()
        settings = " ".join(f"-c{name}=0" for name in costs) + " -cparallel_leader_participation=0"
        query = "big | summarize sum(n)"
        plan = self.command("kql", "--explain", query, env={"PGOPTIONS": settings})
        self.assertIn("Workers Launched", output_of(plan))
        self.open(PGOPTIONS=settings)
        self.assertIn(" 3 of 3 stripes read)", self.ask(f"{query}\r"))

    def test_a_query_may_take_several_lines(self):
        self.open()
        for lines in (
            ["App", "| where Level == 'Error' |", "count"],
            ["let n = 2; // a comment", "", "print strlen(```", "a```)"],
            ["print (1 +", "1)"],
        ):
            for line in lines[:-1]:
                self.ask(f"{line}\r", "...> ")
            self.assertRegex(self.ask(f"{lines[-1]}\r"), r" 2\n\(1 row")
        self.ask("App\r", "...> ")
        self.assertIn("(3 rows", self.ask("\r"))

    def test_pasted_lines_are_one_query(self):
        self.open()
        shown = self.ask("App | where Level == 'Error'\rand true\r\t| take 1\r| count\r")
        self.assertRegex(shown, r"Count\n-+\n +1\n")

    def test_a_leading_pipe_goes_on_from_the_last_query(self):
        self.open()
        self.ask("App | where Level == 'Error'\r")
        self.assertIn("Did you mean 'Message'?", self.ask("| project Mesage\r"))
        self.assertRegex(self.ask("| count\r"), r" 2\n\(1 row")

    def test_history_lasts_and_can_be_searched(self):
        self.open()
        self.ask("print 'żółw', 6 * 7\r")
        self.ask("print 1\r")
        self.assertEqual((self.folder / ".kql_history").stat().st_mode & 0o077, 0)
        self.open()
        self.assertRegex(self.ask("\x1b[A\x1b[A\r"), r"żółw +42")
        self.terminal.type("\x126 *\r")
        self.assertRegex(self.terminal.read_until("(1 row"), r"żółw +42")

    def test_completion(self):
        self.open()
        for keys, query in [
            ("ap\t | wh\t Mes\t contai\t 'x'", "App | where Message contains 'x'"),
            ("App | extend Fresh = 1 | project Fr\t", "App | extend Fresh = 1 | project Fresh"),
            ("App | project-aw\t Le\t | project Le\t", "App | project-away Level | project Le"),
            ("App | project strl\tLev\t)", "App | project strlen(Level)"),
            ("App | where Level == 'Le\t'", "App | where Level == 'Le'"),
            ("App | count | render pie\t", "App | count | render piechart"),
            (".sh\t table Ap\t sch\t", ".show table App schema"),
        ]:
            with self.subTest(keys=keys):
                self.ask(f"{keys}\r")
                self.assertEqual(self.history()[-1], query)
        self.assertRegex(self.ask("App | project \t"), r"Level +Message +Timestamp +\['a b'\]")

    def test_ctrl_c_cancels_the_query_and_the_line(self):
        self.open()
        self.terminal.type("slow | count\r")
        running = f"SELECT count(*) {OURS} AND wait_event = 'PgSleep'"
        wait_until(lambda: self.sql(running) == "1", "the query runs")
        self.assertIn("interrupted", self.ask("\x03"))
        self.assertEqual(self.sql(running), "0")
        for _ in range(2):
            self.ask("nonsense |\r", "...> ")
            self.ask("\x03")
        self.assertIn("42", self.ask("print 6 * 7\r"))

    def test_a_lost_connection_comes_back(self):
        self.open()
        self.sql(f"SELECT pg_terminate_backend(pid, 60000) {OURS}")
        self.assertIn("42", self.ask("print 6 * 7\r"))

    def test_leaving_the_pager_stops_the_query(self):
        self.open(KQL_PAGER="head -n 40 | sed s/^/paged:/")
        shown = self.ask("endless | project n\r")
        self.assertRegex(shown, r"paged: +38\n\(stopped after ")
        self.assertNotIn("paged", self.ask("App | project Level\r"))

    def test_ctrl_c_in_the_pager_does_not_end_the_shell(self):
        self.open(KQL_PAGER="trap '' INT; head -c 9999 >/dev/null; read -r key </dev/tty")
        self.terminal.type("endless | project n\r")
        blocked = f"SELECT count(*) {OURS} AND wait_event = 'ClientWrite'"
        wait_until(lambda: self.sql(blocked) == "1", "the pager has stopped reading")
        self.terminal.type("\x03")
        active = f"SELECT count(*) {OURS} AND state = 'active'"
        wait_until(lambda: self.sql(active) == "0", "the query is cancelled")
        self.terminal.type("q\r")
        self.assertIn("interrupted", self.prompt())
        self.assertIn("42", self.ask("print 6 * 7\r"))

    def test_its_own_commands(self):
        self.open()
        self.assertRegex(self.ask("\\d\r"), r"\nApp +e2e")
        self.assertRegex(self.ask("\\d App\r"), r"Timestamp +datetime")
        self.ask("\\o json\r")
        self.assertIn('{"Count":3}', self.ask("App | count\r"))
        self.ask("\\C 1\r")
        self.assertIn("(3 rows", self.ask("big | where n == 9\r"))
        self.assertIn("not understood", self.ask("\\o xml\r"))
        self.terminal.type("\\q\r")
        self.terminal.read_to_end()


class Layout(OnTerminal):
    def shown(self, *arguments, **options):
        self.terminal = Terminal(self, "kql", *arguments, **options)
        return self.terminal.read_to_end()

    def test_nothing_is_wider_than_the_terminal(self):
        for columns in 40, 60, 80, 132:
            lines = self.shown("App", columns=columns).splitlines()
            self.assertLessEqual(max(map(len, lines)), columns)
            self.assertIn("2024-03-05T10:01:00.0000000Z", "".join(lines))
            self.assertNotIn("\x1b", self.terminal.raw)

    def test_wide_rows_go_vertical_and_lose_no_text(self):
        self.assertRegex(self.shown("App", columns=100), r"^Timestamp +Level +Message +a b\n")
        shown = self.shown("App", columns=50)
        self.assertIn("-- row 2 --", shown)
        self.assertIn(f"Message {LONG}", " ".join(shown.split()))
        self.assertIn("Message    first\n           \\x1b[2Jsecond\n", shown)

    def test_a_line_that_is_cut_loses_its_time_first(self):
        line = "m = strcat('[2024-03-05 10:00:00] INFO ', strrep('x', 60), ' end')"
        self.assertIn("Z  …INFO xxx", self.shown(f"print t = now(), {line}", columns=80))
        self.assertIn("Z  [2024-03-05", self.shown(f"print t = now(), {line}", columns=132))
        self.assertIn("\n[2024-03-05", self.shown(f"print {line}", columns=80))

    def test_a_hit_is_shown_without_the_columns_of_other_tables(self):
        query = "search in (App, big) 'timeout'"
        self.assertNotRegex(self.shown(query, columns=50), r"(?m)^\w+$")
        self.assertRegex(self.shown("-o", "vertical", query, columns=50), r"(?m)^\w+$")

    def test_terms_are_highlighted_even_past_the_cut(self):
        self.assertRegex(self.shown("App | search 'timeout'", columns=132), "….*a Timeout here")
        self.assertIn("\x1b[1;31mTimeout\x1b[0m", self.terminal.raw)
        self.shown("App | where Message has 'żółw'")
        self.assertIn("\x1b[1;31mŻÓŁW\x1b[0m started", self.terminal.raw)
        self.shown("App | where Message has 'żółw'", NO_COLOR="1")
        self.assertNotIn("\x1b", self.terminal.raw)
        self.assertNotIn("\x1b", output_of(self.command("kql", "App | search 'timeout'")))

    def test_the_pager_gets_all_of_a_long_result(self):
        shown = self.shown("big | take 100", KQL_PAGER="wc -l")
        self.assertEqual(shown.strip(), "102")
