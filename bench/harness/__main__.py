"""The command behind `make bench`."""

import argparse
import contextlib
import json
import math
import os
import platform
import re
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from .cached import time_cached
from .chart import chart
from .clickhouse import MAX_CLIENTS, ClickHouse
from .command import run_command
from .duckdb import DuckDB
from .engine import Absent, Engine
from .generate import generated_dataset
from .measure import Measurement
from .policies import time_policies
from .postgres import Postgres, private_server
from .report import growth, markdown
from .results import OURS, Results
from .views import time_views
from .workload import CACHE, CORES, ROOT, BenchError, Dataset, Definition, Query, read_queries
from .writes import time_writes

TITLES = {
    OURS: "logs_am",
    "clickhouse-tuned": "ClickHouse tuned",
    "clickhouse-plain": "ClickHouse plain",
    "duckdb": "DuckDB",
    "heap": "Heap with BRIN",
}
DEFAULT_PHASES = ["load", "warm", "first", "clients"]
PHASES = ["files", "answers", *DEFAULT_PHASES, "memory", "bandwidth"]
PHASES += ["cold", "cached", "writes", "views", "policies", "ingest"]
DEFAULT_SETTINGS = ["shared_buffers=2GB"]
# Beyond this many bytes of files, the heap table runs only when it is asked for.
HEAP_LIMIT = 64 * 2**20


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def some_of(choices: list[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := set(words(text)) - set(choices):
            raise argparse.ArgumentTypeError(f"{unknown.pop()} is none of {', '.join(choices)}")
        return [choice for choice in choices if choice in words(text)]

    return parse


def client_counts(text: str) -> list[int]:
    counts = [int(word) for word in words(text)]
    if not all(1 <= count <= MAX_CLIENTS for count in counts):
        raise argparse.ArgumentTypeError(f"each must be from 1 to {MAX_CLIENTS}")
    return counts


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("make bench", epilog="docs/benchmark.md explains the options.")
    files = parser.add_mutually_exclusive_group()
    files.add_argument("--size", type=words)
    files.add_argument("--data", type=Path)
    parser.add_argument("--dataset", default="telemetry")
    parser.add_argument("--queries", type=words)
    parser.add_argument("--only", type=words, default=[])
    parser.add_argument("--engines", type=some_of(list(TITLES)))
    parser.add_argument("--load-only", type=some_of(list(TITLES)), default=[])
    parser.add_argument("--phases", type=some_of(PHASES), default=DEFAULT_PHASES)
    parser.add_argument("--patience", type=float, default=math.inf)
    parser.add_argument("--runs", type=lambda text: max(int(text), 1), default=5)
    parser.add_argument("--clients", type=client_counts, default=[1, 8, 50])
    parser.add_argument("--keep", choices=["peers", "all"])
    parser.add_argument("--reload", type=some_of(list(TITLES)), default=[])
    parser.add_argument("--settings", type=str.split, default=[])
    parser.add_argument("--report", type=Path, default=Path("build/bench"))
    return parser.parse_args()


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{CORES} cores ({model[1] if model else platform.machine()}), {memory:.0f} GiB of memory."
    )


def open_engines(
    arguments: argparse.Namespace, dataset: Dataset, results: Results, cleanup: contextlib.ExitStack
) -> list[Engine]:
    names = arguments.engines or [
        name for name in TITLES if name != "heap" or dataset.file_bytes <= HEAP_LIMIT
    ]
    store = CACHE / "loaded"
    store.mkdir(parents=True, exist_ok=True)
    if not arguments.keep:
        store = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=store)))
    if OURS in names or "heap" in names:
        settings = DEFAULT_SETTINGS + arguments.settings
        server = cleanup.enter_context(private_server(settings, keep=arguments.keep == "all"))
        final = {setting.partition("=")[0]: setting for setting in settings}
        results.conditions.append(
            f"PostgreSQL's default settings, but {', '.join(final.values())}."
        )

    engines: list[Engine] = []
    for name in names:
        try:
            if not dataset.supports(name):
                raise Absent(f"the data set has no {name}.sql")
            if name in (OURS, "heap"):
                engines.append(Postgres(name, TITLES[name], dataset, server))
            else:
                peer = DuckDB if name == "duckdb" else ClickHouse
                engines.append(peer(name, TITLES[name], dataset, store))
            cleanup.callback(engines[-1].close)
            if name in arguments.reload:
                engines[-1].forget_load()
        except Absent as reason:
            results.notes.append(f"{TITLES[name]} is absent: {reason}.")
    return engines


def measure(measurement: Measurement, queries: list[Query], arguments: argparse.Namespace) -> None:
    phases = set(arguments.phases)
    measurement.load(arguments.load_only)
    for query in queries if phases - {"files", "load", "writes", "views", "policies"} else []:
        if measurement.check_answers(query) and phases & {"warm", "bandwidth"}:
            measurement.time_warm(query, arguments.runs)
    measurement.note_weak_figures(arguments.runs)
    if "memory" in phases:
        measurement.weigh_queries()
    if "bandwidth" in phases:
        measurement.count_bytes()
    if "first" in phases:
        measurement.time_first()
    for clients in arguments.clients if "clients" in phases else []:
        measurement.time_clients(clients)
    if "cold" in phases:
        measurement.time_cold()
    for engine in measurement.engines:
        if not isinstance(engine, Postgres) or engine.name != OURS:
            continue
        if "cached" in phases:
            time_cached(engine, queries, measurement)
        if "writes" in phases:
            time_writes(engine, measurement.results)
        if "views" in phases:
            time_views(engine, measurement.results)
        if "policies" in phases:
            time_policies(engine, measurement.results)
    if "ingest" in phases:
        measurement.time_ingest()


def write_report(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    report = markdown(results)
    print(f"\n{report}\nThis report, with its charts and all single times, is in {folder}.")
    for old_chart in folder.glob("chart*.svg"):
        old_chart.unlink()
    for number, queries in enumerate(results.folders, 1):
        if svg := chart(results, queries):
            name = f"chart-{number}.svg" if number > 1 else "chart.svg"
            (folder / name).write_text(svg)
            report += f"\n![Warm query times]({name})\n"
    (folder / "report.md").write_text(report)
    (folder / "results.json").write_text(json.dumps(asdict(results), indent=1))


def run(
    dataset: Dataset, queries: list[Query], arguments: argparse.Namespace, report: Path
) -> Results:
    files = f"Files: {len(dataset.files):,}, of {dataset.file_bytes / 1e6:,.0f} MB together."
    results = Results(dataset.title, [files, describe_machine()])
    with contextlib.ExitStack() as cleanup:
        engines = open_engines(arguments, dataset, results, cleanup)
        measurement = Measurement(engines, results, arguments.patience)
        try:
            measure(measurement, queries, arguments)
        except BenchError as error:
            measurement.fault(f"the run ended early: {error}")
        except KeyboardInterrupt:
            measurement.fault("the run was interrupted")
            raise
        finally:
            write_report(results, report)
    return results


def main() -> int:
    arguments = parse_arguments()
    definition = Definition(arguments.dataset)
    folders = [Path(name) for name in arguments.queries or []]
    folders = folders or [ROOT / name for name in definition.config["queries"]]
    queries = read_queries(folders, arguments.only)
    if arguments.data:
        data = arguments.data.resolve()
        datasets = {data.name: Dataset(definition, data.name, data)}
    else:
        sizes = arguments.size or [definition.config["default_size"]]
        datasets = {size: generated_dataset(definition, size) for size in sizes}
    if arguments.phases == ["files"]:
        return 0

    runs = [
        run(dataset, queries, arguments, arguments.report / (size if len(datasets) > 1 else ""))
        for size, dataset in datasets.items()
    ]
    if len(runs) > 1:
        report = growth(runs[0], runs[-1])
        print(f"\n{report}")
        (arguments.report / "report.md").write_text(report)
    return 1 if any(results.faults or not results.engines for results in runs) else 0


if __name__ == "__main__":
    run_command("make bench", main)
