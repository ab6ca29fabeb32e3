"""The command behind `make soak`: writers, dashboards, views and retention, for a long time."""

import argparse
import contextlib
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .command import run_command
from .memory import Sampler
from .postgres import Server, private_server
from .report import bullets, megabytes, milliseconds, number, table
from .workload import ROOT, read_sections

SCRIPTS = read_sections(ROOT / "bench/soak/clients.sql")
TILES = [name for name in SCRIPTS if name.startswith("tile-")]
DASHBOARD_CLIENTS = 50
TILES_PER_SECOND = 50
SAMPLES = 120
LEAST_SAMPLE_SECONDS = 5
REPORTED_SAMPLES = 20
LEAST_SHARE_OF_RATE = 0.8
MOST_MEMORY_GROWTH = 1.05
MOST_FILE_GROWTH = 1.15
LOGGED_ERROR = re.compile(r"\b(?:WARNING|ERROR|FATAL|PANIC): .*|terminated by signal.*")

# One statement, so that the table and the view are seen in one snapshot.
SAMPLE = """SELECT json_build_object(
    'ended', extract(epoch FROM clock_timestamp()), 'size', pg_relation_size('"Soak"'),
    'view_size', (SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r'
                  AND relnamespace = 'public'::regnamespace AND relname <> 'Soak'),
    'table', (SELECT coalesce(json_agg(json_build_array("Writer", "Batch", n, rows)), '[]')
              FROM (SELECT "Writer", "Batch", count(*) AS n, sum("Row") AS rows FROM "Soak"
                    GROUP BY 1, 2) AS batches),
    'view', (SELECT coalesce(json_agg(json_build_array("Writer", n, batches, last)), '[]')
             FROM (SELECT "Writer", sum("Rows") AS n, sum("BatchSum") AS batches,
                          max("LastBatch") AS last FROM "Totals" GROUP BY 1) AS writers))"""


@dataclass
class Writer:
    script: str
    rows: int  # in a transaction
    rate: int  # of transactions, a second


WRITERS = 2 * [
    Writer("write", 1, 100),
    Writer("write-with-rollback", 10, 10),
    Writer("write", 1000, 2),
    Writer("write", 3000, 1),
]


@dataclass
class Transaction:
    """One that the server has acknowledged. Its times are in seconds since the epoch."""

    script: int
    sent: float
    acknowledged: float


@dataclass
class Sample:
    began: float
    ended: float
    size: int
    view_size: int
    memory: dict[int, int]  # private, by process
    table: dict[tuple[int, int], tuple[int, int]]  # by writer and batch: rows, sum of their numbers
    view: dict[int, tuple[int, int, int]]  # by writer: rows, sum of their batches, last batch

    def rows(self) -> int:
        return sum(count for count, _ in self.table.values())


class Pgbench:
    def __init__(
        self, server: Server, folder: Path, scripts: list[str], options: list[str]
    ) -> None:
        self.folder = folder
        folder.mkdir()
        for name in scripts:
            (folder / name).write_text(SCRIPTS[name])
        command = ["pgbench", "--no-vacuum", "--log", *(f"--file={name}" for name in scripts)]
        with (folder / "errors").open("w") as errors:
            self.process = subprocess.Popen(
                [*command, *options],
                cwd=folder,
                env=server.environment,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def finish(self) -> list[Transaction]:
        self.process.wait()
        logs = (path.read_text() for path in self.folder.glob("pgbench_log.*"))
        transactions = []
        for line in (line for log in logs for line in log.splitlines()):
            # A serialization failure or a deadlock has a word here, and is in the server's log.
            _, _, latency, script, seconds, microseconds, lag = line.split()[:7]
            if latency.isdigit():
                end = int(seconds) + int(microseconds) / 1e6
                sent = end - (int(latency) - int(lag)) / 1e6
                transactions.append(Transaction(int(script), sent, end))
        return transactions

    def errors(self) -> list[str]:
        return re.findall(r"error: .*", (self.folder / "errors").read_text())


def sum_to(count: int) -> int:
    return count * (count + 1) // 2


def retained_memory(samples: list[Sample]) -> int:
    """The least of each process. A leak raises it; what a writer holds after sealing does not."""
    return sum(min(sample.memory.get(pid, 0) for sample in samples) for pid in samples[0].memory)


class Soak:
    def __init__(self, server: Server, seconds: int) -> None:
        self.server = server
        self.seconds = seconds
        self.retention = seconds // 6
        self.samples: list[Sample] = []  # while the clients ran
        self.errors: list[str] = []
        self.written: list[list[Transaction]] = []  # by writer
        self.tiles: list[Transaction] = []

    def take_sample(self) -> Sample:
        memory = Sampler([self.server.process_id()]).sample()
        began = time.time()
        found = json.loads(self.server.ask(SAMPLE))
        # Retention may act until the snapshot is taken, which the whole statement bounds.
        return Sample(
            began, found["ended"], found["size"], found["view_size"], memory,
            {(writer, batch): (count, rows) for writer, batch, count, rows in found["table"]},
            {writer: (count, batches, last) for writer, count, batches, last in found["view"]},
        )

    def start_clients(self, cleanup: contextlib.ExitStack) -> Iterator[Pgbench]:
        """The writers, and then the dashboards."""
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        plans = [
            ([writer.script], [f"--rate={writer.rate}", f"-Dwriter={at}", f"-Drows={writer.rows}"])
            for at, writer in enumerate(WRITERS)
        ]
        plans.append((TILES, [f"--rate={TILES_PER_SECOND}", f"--client={DASHBOARD_CLIENTS}"]))
        for at, (scripts, options) in enumerate(plans):
            options += [f"--time={self.seconds}", "-Dbatch=0"]
            client = Pgbench(self.server, folder / str(at), scripts, options)
            cleanup.callback(client.stop)
            yield client

    def run(self) -> None:
        setup = ["psql", "-Xq", "-vON_ERROR_STOP=1", f"-vretention={self.retention}s"]
        setup += ["-o/dev/null", f"-f{ROOT}/bench/soak/setup.sql"]
        subprocess.run(setup, env=self.server.environment, check=True)
        with contextlib.ExitStack() as cleanup:
            clients = list(self.start_clients(cleanup))
            start = time.time()
            step = max(self.seconds // SAMPLES, LEAST_SAMPLE_SECONDS)
            for due in range(step, self.seconds - 1, step):
                time.sleep(max(start + due - time.time(), 0))
                self.samples.append(sample := self.take_sample())
                print(f"{due} s: {sample.rows():,} rows, a file of {megabytes(sample.size)} MB,"
                      f" {megabytes(sum(sample.memory.values()))} MB of memory", flush=True)
            *self.written, self.tiles = (client.finish() for client in clients)
            self.errors = [error for client in clients for error in client.errors()]
        self.last = self.take_sample()
        self.errors += self.server.ask("SELECT * FROM logs_am.verify('\"Soak\"')").splitlines()
        log = (self.server.home / "server.log").read_text(errors="replace")
        self.errors += LOGGED_ERROR.findall(log)

    def wrong_batches(self, sample: Sample) -> set[tuple[int, int]]:
        """Those that are missing, or whose rows are not the ones that were committed."""
        young = {
            (writer, batch)
            for writer, transactions in enumerate(self.written)
            for batch, transaction in enumerate(transactions, 1)
            if transaction.sent > sample.ended - self.retention
            and transaction.acknowledged < sample.began
        }

        def is_wrong(writer: int, batch: int) -> bool:
            rows, found = WRITERS[writer].rows, sample.table.get((writer, batch), (0, 0))
            if (writer, batch) in young:
                return found != (rows, sum_to(rows))
            # An older one may have lost the rows of one stripe, and kept those of the next.
            return batch > len(self.written[writer]) or found[0] > rows

        return {key for key in young | sample.table.keys() if is_wrong(*key)}

    def view_is_right(self, sample: Sample) -> bool:
        for writer, transactions in enumerate(self.written):
            count, batches, last = sample.view.get(writer, (0, 0, 0))
            rows = WRITERS[writer].rows
            acknowledged = sum(done.acknowledged < sample.began for done in transactions)
            in_table = max((batch for own, batch in sample.table if own == writer), default=0)
            if (count, batches) != (rows * last, rows * sum_to(last)) or last < in_table:
                return False
            if not acknowledged <= last <= len(transactions):
                return False
        return True

    def growth(self, measure: Callable[[list[Sample]], float]) -> float:
        """From the middle third of the run to the last."""
        third = len(self.samples) // 3
        return measure(self.samples[-third:]) / measure(self.samples[-2 * third:-third])

    def checks(self) -> list[tuple[str, str, bool]]:
        """Each with its figure, and whether it passed."""
        samples = [*self.samples, self.last]
        wrong = set().union(*map(self.wrong_batches, samples))
        lost = sum(WRITERS[writer].rows for writer, _ in wrong)
        wrong_views = sum(not self.view_is_right(sample) for sample in samples)
        acknowledged = sum(len(own) * writer.rows for own, writer in zip(self.written, WRITERS))
        in_view = sum(count for count, _, _ in self.last.view.values())
        least_rows = LEAST_SHARE_OF_RATE * sum(writer.rate * writer.rows for writer in WRITERS)
        least_tiles = LEAST_SHARE_OF_RATE * TILES_PER_SECOND
        rows_rate, tiles_rate = acknowledged / self.seconds, len(self.tiles) / self.seconds
        memory = self.growth(retained_memory)
        size = self.growth(lambda part: max(sample.size for sample in part))
        return [
            ("Errors and warnings", f"{len(self.errors):,}", not self.errors),
            ("Rows a second", number(rows_rate), rows_rate >= least_rows),
            ("Tiles a second", number(tiles_rate), tiles_rate >= least_tiles),
            ("Rows acknowledged", f"{acknowledged:,}", acknowledged > 0),
            ("Rows in the view at the end", f"{in_view:,}", in_view == acknowledged),
            (f"Samples with a wrong view, of {len(samples)}", f"{wrong_views}", not wrong_views),
            ("Rows of transactions that a sample lost or doubled", f"{lost:,}", not wrong),
            ("Retained memory, last third over middle", f"{memory:.3f}",
             memory <= MOST_MEMORY_GROWTH),
            ("File, last third over middle", f"{size:.3f}", size <= MOST_FILE_GROWTH),
        ]

    def history(self) -> Iterator[list[str]]:
        step = max(len(self.samples) // REPORTED_SAMPLES, 1)
        start = min(done.sent for own in self.written for done in own[:1])
        for sample in self.samples[::-step][::-1]:
            sizes = [sample.size, sample.view_size, sum(sample.memory.values())]
            shown = (number(size / 2**20) for size in sizes)
            yield [f"{sample.began - start:.0f}", f"{sample.rows():,}", *shown]

    def latencies(self) -> Iterator[list[str]]:
        groups: dict[str, list[Transaction]] = {}
        for writer, transactions in zip(WRITERS, self.written):
            groups.setdefault(f"write {writer.rows:,}", []).extend(transactions)
        for script, name in enumerate(TILES):
            groups[name] = [tile for tile in self.tiles if tile.script == script]
        for name, group in groups.items():
            if times := sorted(done.acknowledged - done.sent for done in group):
                picks = (times[int(share * (len(times) - 1))] for share in (0.5, 0.99, 1))
                yield [name, f"{len(times):,}", *map(milliseconds, picks)]

    def report(self, checks: list[tuple[str, str, bool]]) -> str:
        verdicts = ([name, figure, "ok" if passed else "FAILED"] for name, figure, passed in checks)
        blocks = [
            f"# A soak of {self.seconds} s, with a retention of {self.retention} s",
            table(["Check", "Found", ""], verdicts),
            table(["Second", "Rows", "File, MB", "Views, MB", "Memory, MB"], self.history()),
            table(["Times in ms", "Count", "Median", "99%", "Longest"], self.latencies()),
        ]
        if self.errors:
            blocks += ["## Errors", bullets(list(dict.fromkeys(self.errors))[:20])]
        return "\n\n".join(blocks) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser("make soak", epilog="docs/benchmark.md explains it.")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--settings", type=str.split, default=[])
    parser.add_argument("--report", type=Path, default=Path("build/bench/soak"))
    arguments = parser.parse_args()
    if arguments.minutes < 1:
        parser.error("it needs at least a minute")
    arguments.report.mkdir(parents=True, exist_ok=True)
    with private_server(arguments.settings, keep=False, name="soak") as server:
        soak = Soak(server, round(arguments.minutes * 60))
        try:
            soak.run()
        finally:
            (arguments.report / "server.log").write_bytes((server.home / "server.log").read_bytes())
    memory = [sample.memory for sample in soak.samples]
    (arguments.report / "memory.json").write_text(json.dumps(memory))
    checks = soak.checks()
    report = soak.report(checks)
    (arguments.report / "report.md").write_text(report)
    print(f"\n{report}\nThis report and the server's log are in {arguments.report}.")
    return 0 if all(passed for _, _, passed in checks) else 1


if __name__ == "__main__":
    run_command("make soak", main)
