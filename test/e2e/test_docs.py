"""Runs the examples of the README and the manual: each page in order, in a database of its own.

Blocks marked sql go to psql, and those marked kql to `kql -f`. The lines of a console block that
start with "$ " go to bash; they must succeed, unless the block shows an error, which must then be
the one printed. Blocks of other kinds are not run.
"""

import json
import re
import signal
import subprocess
import unittest

from support import ROOT, DatabaseTest, output_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
NEVER_ENDS = re.compile(r"kql tail|--follow")


def app_log():
    messages = ["INFO calling billing", "ERROR timeout after 3 retries", "INFO sent the invoice"]
    return "".join(f"2024-03-05 10:{n // 3:02}:{n % 3:02} {messages[n % 3]}\n" for n in range(90))


class Page(DatabaseTest):
    """The base of a class for each page."""

    def make_what_examples_assume(self):
        self.sql((ROOT / "bench/datasets/telemetry/logs_am.sql").read_text())
        self.sql(
            """INSERT INTO "Logs"
               SELECT now() - n * interval '1 min', 'web', 'node-' || n % 3,
                      (ARRAY['Error', 'Information'])[n % 2 + 1], 'api', 'request-' || n,
                      'timeout after ' || n || ' ms', '{"duration": "00:00:01"}'
               FROM generate_series(1, 100) n"""
        )
        self.write("var/log/app/app.log", app_log())
        self.write("api.jsonl", '{"status": 200}\n' * 5119 + '{"status": ')
        self.write("alerts.kql", "App | where Level == 'Fatal'")
        self.write("errors.kql", "App | where Level == 'Error'")
        self.write("tables.kql", ".create table App (Level:string)")
        entry = json.dumps({"__REALTIME_TIMESTAMP": "1709632800000000", "MESSAGE": "started"})
        (self.folder / self.write("bin/journalctl", f"#!/bin/sh\necho '{entry}'")).chmod(0o755)
        output_of(self.command("kql", "load", "App", "var/log/app"))

    def run_line(self, line, shown):
        script = line.replace("/var/log/", "var/log/")
        bash = ["bash", "-o", "pipefail", "-c"]
        if NEVER_ENDS.search(line):
            with self.start(*bash, f"exec {script}", text=True) as process:
                self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.5)
                process.send_signal(signal.SIGINT)
                self.assertNotIn("error:", process.communicate()[1])
            return
        done = self.command(*bash, f"PATH=$PWD/bin:$PATH; {script}")
        if errors := re.findall(r"^kql: error: .*", shown, re.MULTILINE):
            self.assertEqual(re.findall(r"^kql: error: .*", done.stderr, re.MULTILINE), errors)
        else:
            output_of(done)

    def run_block(self, kind, text):
        if kind == "sql":
            self.sql(re.sub(r"CREATE EXTENSION (?=logs_am)", r"\g<0>IF NOT EXISTS ", text))
        elif kind == "kql":
            output_of(self.command("kql", "-f", "-", stdin=text))
        else:
            for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                self.run_line(*part.replace("\\\n", "").split("\n", 1))


def tests_of(page):
    blocks = [block[1:] for block in BLOCK.findall(page.read_text())]
    examples = [(kind, text) for kind, text in blocks if kind in ("sql", "kql", "console")]

    def test_examples(self):
        self.make_what_examples_assume()
        for kind, text in examples:
            with self.subTest(text):
                self.run_block(kind, text)

    name = page.stem.replace("-", "_")
    return [type(name, (Page,), {"test_examples": test_examples})("test_examples")] * bool(examples)


class Links(unittest.TestCase):
    def test_links_lead_to_files_and_headings(self):
        for page in PAGES:
            text = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                        anchors = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                        self.assertIn(anchor, anchors)

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())


def load_tests(loader, tests, pattern):
    tests.addTests(test for page in PAGES for test in tests_of(page))
    return tests
