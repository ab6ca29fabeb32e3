"""What describes the product agrees with the product: versions, manual pages and completion."""

import json
import re
import unittest

from support import ROOT, output_of, run

COMMANDS = ["kql", "kql2sql"]


def options_in_help(command):
    text = output_of(run(command, "--help"))
    text = re.sub(r"--\[no-\](\w+)", r"--\1 --no-\1", text)
    return set(re.findall(r"--[a-z][a-z-]*", text))


def completions(*words):
    script = """
        . "$0"
        COMP_CWORD=$(($# - 1))
        _kql_complete "$1" "${@: -1}" "${@: -2:1}"
        echo "${COMPREPLY[@]}"
    """
    source = ROOT / "packaging/completion/kql.bash"
    return set(output_of(run("bash", "-c", script, source, *words)).split())


class Packaging(unittest.TestCase):
    def test_versions_agree(self):
        control = (ROOT / "logs_am.control").read_text()
        version = re.search(r"default_version = '(.*)'", control)[1]
        meta = json.loads((ROOT / "META.json").read_text())
        self.assertEqual(meta["version"], version)
        self.assertEqual(meta["provides"]["logs_am"]["version"], version)
        newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)
        self.assertEqual(newest[1], version)
        for command in COMMANDS:
            self.assertEqual(output_of(run(command, "--version")), f"{command} {version}\n")

    def test_manual_pages_have_the_options_of_help(self):
        for command in COMMANDS:
            page = (ROOT / f"packaging/man/{command}.1").read_text().replace("\\-", "-")
            documented = set(re.findall(r"--[a-z][a-z-]*", page))
            self.assertEqual(documented, options_in_help(command) | {"--help", "--version"})

    def test_completion(self):
        self.assertEqual(completions("kql", "lo"), {"load"})
        self.assertEqual(completions("kql", "load", "--no"), {"--no-header"})
        self.assertEqual(completions("kql", "load", "App", "app"), set())
        self.assertEqual(completions("kql2sql", "--sch"), {"--schema"})

    def test_completed_formats_are_those_that_kql_accepts(self):
        for option in ["-o", "--format"]:
            listed = re.search(r" is (.*), not", run("kql", option, "?").stderr)[1]
            self.assertEqual(completions("kql", option, ""), set(re.split(", | or ", listed)))
