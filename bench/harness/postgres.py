"""logs_am, and a heap table in another database of the same private server."""

import contextlib
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .client import END_OF_REPLY, Client, Reply
from .engine import BATCH_SECONDS, TIMEOUT_SECONDS, Engine, evict
from .results import Traffic
from .workload import ROOT, BenchError, Dataset, Query


class Server:
    def __init__(self, settings: list[str], name: str) -> None:
        self.name = name
        self.settings = settings
        printed = subprocess.check_output(
            ["bash", "-c", 'eval "$(scripts/server env "$0")" && env -0', name],
            cwd=ROOT,
            env={
                name: value for name, value in os.environ.items() if not re.match("PG[A-Z]", name)
            },
            text=True,
        )
        self.environment = {
            name: value
            for name, _, value in (line.partition("=") for line in printed.split("\0"))
            if name
        }
        self.environment |= {"LC_ALL": "C.UTF-8", "PGTZ": "UTC"}
        self.home = Path(self.environment["PGHOST"])

    def control(self, action: str, *settings: str) -> None:
        subprocess.run([ROOT / "scripts/server", action, self.name, *settings], check=True)

    def ask(self, sql: str, database: str = "postgres") -> str:
        command = ["psql", "-XqAt", "-c", "SET client_min_messages = warning", "-c", sql, database]
        return subprocess.check_output(command, env=self.environment, text=True).strip()

    def process_id(self) -> int:
        return int((self.home / "data/postmaster.pid").read_text().split()[0])


@contextlib.contextmanager
def private_server(settings: list[str], keep: bool, name: str = "bench") -> Iterator[Server]:
    server = Server(settings, name)
    if not keep:
        server.control("destroy")
    server.control("start", *settings)
    try:
        yield server
    finally:
        if keep:
            print(f'The server is still running: eval "$(scripts/server env {name})"')
        else:
            server.control("destroy")


def pgbench_script(statements: list[str]) -> str:
    """pgbench would pick among scripts at random, and so give each run another mix."""
    lines = [
        f"\\set bench_pick (:client_id + :bench_turn) % {len(statements)}",
        "\\set bench_turn :bench_turn + 1",
    ]
    for number, statement in enumerate(statements):
        lines += [f"\\{'elif' if number else 'if'} :bench_pick = {number}", statement]
    return "\n".join([*lines, "\\endif", ""])


class Postgres(Engine):
    def __init__(self, name: str, title: str, dataset: Dataset, server: Server) -> None:
        version = f"PostgreSQL {server.ask('SHOW server_version').split()[0]}"
        super().__init__(name, title, dataset, server.home / "loaded", version)
        self.server = server
        self.database = self.folder.name
        self.environment = server.environment | {"PGDATABASE": self.database}

    def statement(self, query: Query) -> str:
        return query.port(self.file_stems) or query.for_postgres()

    def start_client(self) -> Client:
        command = ["psql", "-Xqt", "--csv", "-v", "ON_ERROR_STOP=1", "-c", "\\timing on", "-f", "-"]
        return Client(command, self.environment)

    def ask(self, client: Client, sql: str) -> Reply:
        """psql's own clock leaves out the pipes between it and us."""
        reply = client.exchange(f"{sql}\n\\echo {END_OF_REPLY}\n")
        timing = re.compile(r"^Time: ([\d.]+) ms.*\n", re.MULTILINE)
        times = list(timing.finditer(reply.text))
        # Only the last line is sure to be psql's: an answer may hold any text.
        return Reply(float(times[-1][1]) / 1000, reply.text[: times[-1].start()])

    def run(self, sql: str) -> Reply:
        return self.ask(self.client(), sql)

    def run_on_new_connection(self, sql: str) -> Reply:
        with contextlib.closing(self.start_client()) as client:
            return self.ask(client, sql)

    def run_beside(self, writer: str, statements: list[str], rounds: int) -> Traffic:
        finished = threading.Event()
        self.client()

        def keep_writing() -> None:
            due = time.perf_counter()
            while not finished.wait(due - time.perf_counter()):
                self.run(writer)
                due += BATCH_SECONDS

        with ThreadPoolExecutor() as pool:
            writing = pool.submit(keep_writing)
            try:
                return self.run_clients(statements, 1, rounds)
            finally:
                finished.set()
                writing.result()

    def restart_cold(self) -> None:
        self.close()
        self.server.control("stop")
        evict(self.server.home / "data/base")
        self.server.control("start", *self.server.settings)

    def process_ids(self) -> list[int]:
        return [self.server.process_id()]

    def create(self) -> None:
        self.server.ask(f'DROP DATABASE IF EXISTS "{self.database}" WITH (FORCE)')
        self.server.ask(f'CREATE DATABASE "{self.database}"')
        super().create()
        self.settle()

    def insert(self, watched_processes: list[int]) -> None:
        if self.script("load"):
            return super().insert(watched_processes)
        command = ["kql", "load", self.dataset.table, str(self.dataset.folder)]
        command += self.dataset.config.get("load_options", [])
        with subprocess.Popen(command, env=self.environment) as loader:
            watched_processes.append(loader.pid)
        if loader.returncode != 0:
            raise BenchError(f"kql load ended with status {loader.returncode}")

    def settle(self) -> None:
        self.run("CHECKPOINT;")
        super().settle()

    def stored_bytes(self) -> int:
        return self.number(
            "SELECT sum(pg_total_relation_size(oid)) FROM pg_class"
            " WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace;"
        )

    def run_clients(self, statements: list[str], clients: int, rounds: int) -> Traffic:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "mix.sql").write_text(pgbench_script(statements))
            command = ["pgbench", "--no-vacuum", "--log", "--file=mix.sql", "--define=bench_turn=0"]
            command += [f"--client={clients}", f"--transactions={rounds * len(statements)}"]
            options = {"PGOPTIONS": f"-c statement_timeout={TIMEOUT_SECONDS}s"}
            start = time.perf_counter()
            done = subprocess.run(
                command, cwd=folder, env=self.environment | options, capture_output=True, text=True
            )
            seconds = time.perf_counter() - start
            logs = [path.read_text() for path in Path(folder).glob("pgbench_log.*")]
        latencies = [int(line.split()[2]) / 1e6 for log in logs for line in log.splitlines()]
        if connecting := re.search(r"initial connection time = ([\d.]+) ms", done.stdout):
            seconds -= float(connecting[1]) / 1000
        # A client stops at its first failure.
        failures = re.findall(r"error: client \d+ .*", done.stderr)
        errors = [failure for failure in failures if "statement timeout" not in failure]
        if done.returncode != 0 and not failures:
            raise BenchError(done.stderr.strip())
        return Traffic(seconds, latencies, len(failures) - len(errors), errors)
