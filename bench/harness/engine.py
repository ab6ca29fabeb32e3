"""What the harness asks of an engine."""

import abc
import json
import os
import shutil
import time
from dataclasses import asdict
from pathlib import Path

from .client import Client, Reply
from .memory import watch_memory
from .results import Load, Memory, Traffic
from .workload import Dataset, Query, digest

TIMEOUT_SECONDS = 120
BATCH_SECONDS = 0.1  # from the start of one batch to the next, during ingest


class Absent(Exception):
    """A peer that could not be installed."""


def evict(folder: Path) -> None:
    """Takes these files, and no others, out of the page cache."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.fdatasync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Engine(abc.ABC):
    has_connections = True  # several may be open, to a database that stays up meanwhile

    def __init__(self, name: str, title: str, dataset: Dataset, store: Path, version: str) -> None:
        self.name = name
        self.title = title
        self.dataset = dataset
        self.version = version
        # The SQL files that it reads: clickhouse-tuned has clickhouse.sql and clickhouse-tuned.sql.
        self.file_stems = list(dict.fromkeys([name.partition("-")[0], name]))
        scripts = [self.script(section) for section in ("create", "load", "finish")]
        self.folder = store / f"{name}-{digest([dataset.identity, version, scripts])}"
        self.running_client: Client | None = None

    @abc.abstractmethod
    def start_client(self) -> Client:
        pass

    @abc.abstractmethod
    def run(self, sql: str) -> Reply:
        """Timed from sending the text to having the last row."""

    @abc.abstractmethod
    def stored_bytes(self) -> int:
        pass

    def run_on_new_connection(self, sql: str) -> Reply:
        raise NotImplementedError

    def run_clients(self, statements: list[str], clients: int, rounds: int) -> Traffic:
        """Client i runs all statements in turn, `rounds` times, beginning with the i-th."""
        raise NotImplementedError

    def run_beside(self, writer: str, statements: list[str], rounds: int) -> Traffic:
        """As one client, while another runs `writer` every BATCH_SECONDS."""
        raise NotImplementedError

    def restart_cold(self) -> None:
        """Stops the engine, and empties the page cache of its data."""
        self.close()
        evict(self.folder)

    def statement(self, query: Query) -> str | None:
        return query.port(self.file_stems)

    def script(self, section: str) -> str:
        return self.dataset.script(self.file_stems, section)

    def process_ids(self) -> list[int]:
        return [self.client().process.pid]

    def create(self) -> None:
        self.run(self.script("create"))

    def insert(self, watched_processes: list[int]) -> None:
        self.run(self.script("load"))

    def settle(self) -> None:
        """Finishes what would otherwise go on in the background while another engine is timed."""
        os.sync()

    def client(self) -> Client:
        if not self.running_client or not self.running_client.is_alive():
            self.close()
            self.running_client = self.start_client()
        return self.running_client

    def close(self) -> None:
        if self.running_client:
            self.running_client.close()
            self.running_client = None

    def number(self, sql: str) -> int:
        return int(self.run(sql).rows()[0][0])

    def count_rows(self) -> int:
        return self.number(f'SELECT count(*) FROM "{self.dataset.table}";')

    def forget_load(self) -> None:
        """So that the next load starts anew, whatever `folder` has."""
        (self.folder / "load.json").unlink(missing_ok=True)

    def load(self) -> Load:
        """Loads the data, unless `folder` has it from an earlier run."""
        record = self.folder / "load.json"
        if record.exists():
            fields = json.loads(record.read_text())
            return Load(**fields | {"memory": Memory(**fields["memory"]), "from_earlier_run": True})

        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.create()
        self.dataset.read_into_cache()
        processes = self.process_ids()
        with watch_memory(processes, interval=0.05) as memory:
            start = time.perf_counter()
            self.insert(processes)
            seconds = time.perf_counter() - start
        finish_seconds = 0.0
        if finish := self.script("finish"):
            start = time.perf_counter()
            self.run(finish)
            finish_seconds = time.perf_counter() - start
        self.settle()

        load = Load(seconds, finish_seconds, self.count_rows(), self.stored_bytes(), memory)
        self.close()  # gives back the memory that loading took
        record.write_text(json.dumps(asdict(load)))
        return load
