"""Checks that includes point one way, from a layer to those below it.

usage: check_includes.py FILE...     paths from the top of the checkout
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each layer's direct dependencies. It may also include all that those may.
BELOW: dict[str, list[str]] = {
    "src/core": [],
    "src/ingest": ["src/core"],
    "kql2sql/compiler": ["src/core", "kql2sql/builtins"],
    "kql2sql/builtins": ["src/core", "kql2sql/compiler"],
    "kql2sql/cli": ["kql2sql/compiler", "src/ingest"],
    "bench/compile": ["kql2sql/cli"],
    "bench/generator": ["src/core"],
    "src/pg": ["src/core"],
    "src/storage": ["src/runtime"],
    "src/runtime": ["src/pg"],
    "src/am": ["src/storage", "src/ingest", "src/runtime"],
    "src/exec": ["src/am", "src/runtime"],
    "src/planner": ["src/exec"],
    "src/query": ["src/exec", "kql2sql/compiler"],
}
# Tests and the library's entry point sit above all layers.
UNRESTRICTED = ("test/", "src/logs_am.c")
INCLUDE_ROOTS = [Path("src"), Path("kql2sql"), Path(".")]
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')
SERVER_HEADER = re.compile(r"(postgres|fmgr|c)\.h|(access|catalog|nodes|storage|utils)/.*")


def reachable_from(layer: str) -> set[str]:
    found = {layer}
    while more := {below for known in found for below in BELOW[known]} - found:
        found |= more
    return found


def layer_of(path: Path) -> str:
    return "/".join(path.parts[:2])


def faults_in(path: Path) -> Iterator[str]:
    layer = layer_of(path)
    if layer not in BELOW:
        yield f"{path}: {layer} is not a layer; add it to {Path(__file__).name}"
        return
    allowed = reachable_from(layer)
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        name = match[2]
        header = next((root / name for root in INCLUDE_ROOTS if (root / name).is_file()), None)
        if match[1] == '"' and (name.startswith("..") or (path.parent / name).is_file()):
            yield f"{path}:{number}: name {name} from src/, kql2sql/ or the top of the checkout"
        elif header and layer_of(header) not in allowed:
            yield f"{path}:{number}: {layer} may not include {header}"
        elif not header and "src/pg" not in allowed and SERVER_HEADER.fullmatch(name):
            yield f"{path}:{number}: {layer} is pure C and may not include the server's {name}"


def main(names: list[str]) -> int:
    faults = [
        fault
        for name in names
        if not name.startswith(UNRESTRICTED)
        for fault in faults_in(Path(name))
    ]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
