"""The phases of a run. Engines take turns query by query, so that noise strikes them alike."""

import itertools
import math
import os
import statistics
from collections.abc import Callable

from .answers import difference
from .bandwidth import bandwidth
from .client import Reply
from .engine import Engine
from .memory import watch_memory
from .results import OURS, EngineResults, Ingest, Results, Traffic
from .workload import CORES, ROOT, BenchError, Query

# ClickHouse compiles an expression when it meets it for the fourth time.
WARM_UP_RUNS = 4
NEW_CONNECTIONS = 3
# A quick query is repeated for longer than asked, for a steadier median.
SECONDS_PER_QUERY = 0.3
MOST_RUNS = 50
# The clients together run the whole mix at least so often, and each at least once.
MIXES = 10
CONCURRENT_ENGINES = [OURS, "clickhouse-tuned"]
INGEST_SECONDS = 8  # about


class Measurement:
    def __init__(self, engines: list[Engine], results: Results, patience: float) -> None:
        self.engines = engines
        self.results = results
        self.patience = patience
        # For each query whose answers agree, the engines that gave one, and their statements.
        self.checked: dict[str, dict[Engine, str]] = {}
        self.check_seconds: dict[Engine, float] = {}  # of the latest query

    def repeat(
        self, run: Callable[[], Reply], least: int, most: int, seconds: float
    ) -> list[float]:
        """`least` times, unless patience ends first, and on until `most` times or `seconds`."""
        times = [run().seconds]
        while len(times) < most and sum(times) < (self.patience if len(times) < least else seconds):
            times.append(run().seconds)
        return times

    def fault(self, message: str) -> None:
        print(f"FAULT: {message}", flush=True)
        self.results.faults.append(message)

    def load(self, load_only: list[str]) -> None:
        for engine in list(self.engines):
            print(f"Loading {engine.title}", flush=True)
            try:
                load = engine.load()
            except BenchError as error:
                self.fault(f"{engine.title} failed to load: {error}")
                self.engines.remove(engine)
                continue
            self.results.engines[engine.name] = EngineResults(engine.title, engine.version, load)
        self.engines = [engine for engine in self.engines if engine.name not in load_only]
        counts = {engine.title: engine.load.rows for engine in self.results.engines.values()}
        if len(set(counts.values())) > 1:
            self.fault(f"the engines hold different numbers of rows: {counts}")

    def check_answers(self, query: Query) -> bool:
        statements, answers = {}, {}
        for engine in self.engines:
            if not (statement := engine.statement(query)):
                self.results.notes.append(f"{query.name} has no port for {engine.title}.")
                continue
            try:
                reply = engine.run(statement)
                answers[engine] = reply.rows()
                self.check_seconds[engine] = reply.seconds
                statements[engine] = statement
            except BenchError as error:
                self.fault(f"{query.name} failed on {engine.title}: {error}")

        agree = True
        for a, b in itertools.combinations(answers, 2):
            if found := difference(answers[a], answers[b], query.ties):
                self.fault(f"{query.name} differs between {a.title} and {b.title}: {found}")
                agree = False
        if not agree or not answers:
            return False
        self.checked[query.name] = statements
        self.results.answer_rows[query.name] = len(next(iter(answers.values())))
        folder = os.path.relpath(query.path.parent, ROOT)
        self.results.folders.setdefault(folder, []).append(query.name)
        return True

    def note_weak_figures(self, runs: int) -> None:
        if alone := [name for name, engines in self.checked.items() if len(engines) == 1]:
            self.results.notes.append(f"Only one engine ran, so unchecked: {', '.join(alone)}.")
        for engine in self.results.engines.values():
            if few := [name for name, times in engine.warm.items() if len(times) < runs]:
                self.results.notes.append(
                    f"Fewer than {runs} timed runs on {engine.title}: {', '.join(few)}."
                )

    def print_times(self, name: str, times: dict[Engine, list[float]]) -> None:
        shown = (f"{key.name} {statistics.median(own) * 1000:.1f}" for key, own in times.items())
        print(f"{name} in ms: {', '.join(shown)}", flush=True)

    def time_warm(self, query: Query, runs: int) -> None:
        times = {}
        for engine, statement in self.checked[query.name].items():
            # Checking the answer was the first run. Slow queries have no need of the others.
            if self.check_seconds[engine] < self.patience:
                self.repeat(lambda: engine.run(statement), 1, WARM_UP_RUNS - 1, seconds=0.5)
            times[engine] = self.repeat(
                lambda: engine.run(statement), runs, max(runs, MOST_RUNS), SECONDS_PER_QUERY
            )
            self.results.engines[engine.name].warm[query.name] = times[engine]
        self.print_times(query.name, times)

    def leading_queries(self) -> dict[str, dict[Engine, str]]:
        """Those of the first folder. All phases but the warm one run only these."""
        return {name: self.checked[name] for name in next(iter(self.results.folders.values()), [])}

    def weigh_queries(self) -> None:
        for name, statements in self.leading_queries().items():
            for engine, statement in statements.items():
                engine.close()  # gives back what earlier queries took
                with watch_memory(engine.process_ids(), interval=0.02) as memory:
                    engine.run(statement)
                self.results.engines[engine.name].memory[name] = memory

    def count_bytes(self) -> None:
        so_far = "SELECT bytes_read FROM logs_am.scan_totals();"
        for name, statements in self.leading_queries().items():
            for engine in (engine for engine in statements if engine.name == OURS):
                before, _, after = map(engine.run, [so_far, statements[engine], so_far])
                self.results.bytes_read[name] = int(after.text) - int(before.text)
        self.results.bandwidth = {cores: bandwidth(cores) for cores in sorted({1, CORES})}

    def time_first(self) -> None:
        for name, statements in self.leading_queries().items():
            for engine, statement in statements.items():
                if engine.has_connections:
                    self.results.engines[engine.name].first[name] = self.repeat(
                        lambda: engine.run_on_new_connection(statement), 1, NEW_CONNECTIONS, 0.5
                    )

    def time_cold(self) -> None:
        for engine in self.engines:
            engine.close()  # a restart would cut off another engine of the same server
        for name, statements in self.leading_queries().items():
            times = {}
            for engine, statement in statements.items():
                engine.restart_cold()
                engine.run("SELECT 1;")
                times[engine] = [engine.run(statement).seconds]
                engine.close()
                self.results.engines[engine.name].cold[name] = times[engine]
            self.print_times(f"{name}, cold,", times)

    def mixes(self) -> dict[Engine, list[str]]:
        """The statements of the queries that all engines with concurrent clients have."""
        engines = [engine for engine in self.engines if engine.name in CONCURRENT_ENGINES]
        mix = [ports for ports in self.leading_queries().values() if ports.keys() >= set(engines)]
        return {engine: [ports[engine] for ports in mix] for engine in engines if mix}

    def check_traffic(self, traffic: Traffic, what: str) -> None:
        if traffic.errors:
            self.fault(f"{what} failed: {traffic.errors[0]}")

    def time_clients(self, clients: int) -> None:
        for engine, statements in self.mixes().items():
            print(f"{engine.title} with {clients} at once", flush=True)
            with watch_memory(engine.process_ids(), interval=0.25) as memory:
                traffic = engine.run_clients(statements, clients, math.ceil(MIXES / clients))
            traffic.memory = memory
            self.results.engines[engine.name].traffic[clients] = traffic
            self.check_traffic(traffic, f"{engine.title} with {clients} clients")

    def time_ingest(self) -> None:
        for engine, statements in self.mixes().items():
            section = engine.file_stems[0]
            if not (writer := engine.dataset.script(["ingest"], section)):
                self.results.notes.append(f"The data set has no ingest for {engine.title}.")
                continue
            print(f"{engine.title} during ingest", flush=True)
            engine.forget_load()
            engine.run(engine.dataset.script(["ingest"], f"{section}-setup"))
            engine.run_clients(statements, 1, 1)  # the cold phase may have come before
            rounds = math.ceil(INGEST_SECONDS / engine.run_clients(statements, 1, 1).seconds)
            quiet = engine.run_clients(statements, 1, math.ceil(rounds / 2))
            busy = engine.run_beside(writer, statements, rounds)
            results = self.results.engines[engine.name]
            results.ingest = Ingest(quiet, busy, engine.count_rows() - results.load.rows)
            for traffic in (quiet, busy):
                self.check_traffic(traffic, f"{engine.title} during ingest")
