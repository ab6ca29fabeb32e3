"""The command behind `make bench-shards`: the same rows on one shard and on two, a core each."""

import argparse
import contextlib
import json
import math
import os
import re
import statistics
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from .command import run_command
from .generate import generated_dataset
from .measure import Measurement
from .postgres import Postgres, Server, private_server
from .report import milliseconds, ratio, table
from .results import Results, medians
from .workload import ROOT, BenchError, Dataset, Definition, read_queries

FOLDERS = [ROOT / "bench/queries" / name for name in ("", "further", "holdout")]
SETTINGS = ["shared_buffers=2GB"]
RUNS = 5
PATIENCE = 0.5

# A query is scan-heavy if one shard needs so long for it, and sends no more rows than this.
HEAVY_SECONDS = 0.02
HEAVY_MOST_ROWS = 10_000


class Sharded(Postgres):
    def __init__(self, dataset: Dataset, coordinator: Server, shards: list[Server]) -> None:
        title = f"{len(shards)} shard{'s' * (len(shards) > 1)}"
        super().__init__(f"logs_am-{len(shards)}", title, dataset, coordinator)
        self.shards = shards

    def create(self) -> None:
        for server in (self.server, *self.shards):
            server.ask(f'CREATE DATABASE "{self.database}"')
        self.run("CREATE EXTENSION logs_am; CREATE EXTENSION postgres_fdw;")
        for number, shard in enumerate(self.shards):
            shard.ask(self.script("create"), self.database)
            self.run(f"""
                CREATE SERVER shard{number} FOREIGN DATA WRAPPER postgres_fdw
                    OPTIONS (host '{shard.home}', port '5432', dbname '{self.database}');
                CREATE USER MAPPING FOR CURRENT_USER SERVER shard{number}
                    OPTIONS (user '{shard.environment["PGUSER"]}');""")
        names = ",".join(f"shard{number}" for number in range(len(self.shards)))
        self.run(f"SELECT logs_am.create_sharded('{self.dataset.table}', '{{{names}}}');")

    def settle(self) -> None:
        for shard in self.shards:
            shard.ask("CHECKPOINT")
        super().settle()

    def stored_bytes(self) -> int:
        question = f"""SELECT pg_total_relation_size('"{self.dataset.table}"')"""
        return sum(int(shard.ask(question, self.database)) for shard in self.shards)

    def rows_sent(self, statement: str) -> int:
        plan = self.run(f"EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) {statement}").text
        scans = re.findall(r"Foreign Scan.*actual rows=([\d.]+) loops=(\d+)", plan)
        return round(sum(float(rows) * int(loops) for rows, loops in scans))


def report_lines(results: Results, rows_sent: dict[str, int]) -> Iterator[str]:
    one, two = (medians(engine.warm) for engine in results.engines.values())
    heavy = [
        name for name in one if one[name] >= HEAVY_SECONDS and rows_sent[name] <= HEAVY_MOST_ROWS
    ]

    def row(title: str, sent: str, first: float, second: float) -> list[str]:
        return [title, sent, milliseconds(first), milliseconds(second), ratio(first, second)]

    yield f"# Shards: {results.title}"
    yield (
        "Each shard has one core, and the coordinator shares those. A query is scan-heavy if one"
        f" shard needs {HEAVY_SECONDS * 1000:.0f} ms or more, and sends at most"
        f" {HEAVY_MOST_ROWS:,} rows."
    )
    for title, names in (("Scan-heavy", heavy), ("Others", [n for n in one if n not in heavy])):
        if names:
            times = [[layout[name] for name in names] for layout in (one, two)]
            rows = [row(name, f"{rows_sent[name]:,}", one[name], two[name]) for name in names]
            rows.append(row("Sum", "", *map(math.fsum, times)))
            rows.append(row("Geometric mean", "", *map(statistics.geometric_mean, times)))
            yield table([f"{title}, ms", "Rows sent", "One shard", "Two", "Ratio"], rows)
    yield from (f"FAULT: {fault}" for fault in results.faults)
    yield from results.notes


def measure(dataset: Dataset, only: list[str], results: Results) -> dict[str, int]:
    """Returns how many rows the single shard sends for each query."""
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise BenchError("two shards need two cores")
    with contextlib.ExitStack() as cleanup:
        coordinator, *shards = (
            cleanup.enter_context(private_server(SETTINGS, False, f"bench{n}")) for n in range(3)
        )
        layouts = [Sharded(dataset, coordinator, shards[:count]) for count in (1, 2)]
        for layout in layouts:
            cleanup.callback(layout.close)
        measurement = Measurement(list(layouts), results, PATIENCE)
        measurement.load([])
        if results.faults:
            raise BenchError(results.faults[0])

        # Backends inherit it, and a load leaves no connection open.
        for shard, core in zip(shards, cores):
            os.sched_setaffinity(shard.process_id(), {core})
        rows_sent = {}
        for query in read_queries(FOLDERS, only):
            if query.path.suffix == ".kql" and measurement.check_answers(query):
                measurement.time_warm(query, RUNS)
                rows_sent[query.name] = layouts[0].rows_sent(query.for_postgres())
    measurement.note_weak_figures(RUNS)
    return rows_sent


def main() -> int:
    parser = argparse.ArgumentParser("make bench-shards", epilog="See docs/scale-out.md.")
    parser.add_argument("--size", default="10gb")
    parser.add_argument("--only", type=lambda text: text.replace(",", " ").split(), default=[])
    parser.add_argument("--report", type=Path, default=Path("build/bench/shards"))
    arguments = parser.parse_args()

    dataset = generated_dataset(Definition("telemetry"), arguments.size)
    results = Results(dataset.title, [])
    rows_sent = measure(dataset, arguments.only, results)
    report = "\n\n".join(report_lines(results, rows_sent)) + "\n"
    print(f"\n{report}\nThis report, with all single times, is in {arguments.report}.")
    arguments.report.mkdir(parents=True, exist_ok=True)
    (arguments.report / "report.md").write_text(report)
    (arguments.report / "results.json").write_text(json.dumps(asdict(results), indent=1))
    return 1 if results.faults else 0


if __name__ == "__main__":
    run_command("make bench-shards", main)
