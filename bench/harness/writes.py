"""Writes the data set's first rows into logs_am and heap tables, in each way that users do."""

import contextlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from .postgres import Postgres
from .results import Results, Write
from .workload import BenchError

METHODS = ["logs_am", "heap"]
MOST_ROWS = 1_000_000
ROUNDS = 3
CLIENTS = 4
# Of the rows, so many are committed one by one, by the value of synchronous_commit.
TRICKLED_SHARE = {"on": 0.012, "off": 0.24}


class Writes:
    """Its tables are in the schema `writes`: `source`, and one named after each method."""

    def __init__(self, engine: Postgres, folder: Path) -> None:
        self.engine = engine
        self.folder = folder
        engine.run(
            "CREATE SCHEMA writes; CREATE TABLE writes.source USING heap AS"
            f' SELECT * FROM "{engine.dataset.table}" LIMIT {MOST_ROWS};'
        )
        engine.run("VACUUM (FREEZE, ANALYZE) writes.source;")
        self.rows = self.engine.number("SELECT count(*) FROM writes.source;")

    def renew(self, method: str) -> None:
        self.engine.run(f"DROP TABLE IF EXISTS writes.{method};")
        self.engine.run(f"CREATE TABLE writes.{method} (LIKE writes.source) USING {method};")
        self.engine.settle()

    def check_rows(self, method: str, rows: int) -> None:
        if (found := self.engine.number(f"SELECT count(*) FROM writes.{method};")) != rows:
            raise BenchError(f"{rows} rows were written to a {method} table, which has {found}")

    def size(self) -> int:
        return self.engine.number("SELECT pg_total_relation_size('writes.logs_am');")

    def bulk(self, title: str, statement: Callable[[str], str]) -> Write:
        print(title, flush=True)
        times: dict[str, list[float]] = {method: [] for method in METHODS}
        for method in METHODS * ROUNDS:
            self.renew(method)
            times[method].append(self.engine.run(statement(f"writes.{method}")).seconds)
            self.check_rows(method, self.rows)
        return Write(title, self.rows, *(statistics.median(own) for own in times.values()))

    def copy(self) -> Write:
        file = self.folder / "rows.csv"
        self.engine.run(f"\\copy writes.source TO '{file}' CSV")
        return self.bulk("COPY", lambda table: f"\\copy {table} FROM '{file}' CSV")

    def insert_select(self) -> Write:
        return self.bulk("INSERT ... SELECT", "INSERT INTO {} TABLE writes.source;".format)

    def literal_rows(self, count: int) -> list[str]:
        """As a shipper writes them after VALUES."""
        literals = self.engine.run(
            "SELECT string_agg(format('quote_nullable(%I)', attname), ', ' ORDER BY attnum)"
            " FROM pg_attribute WHERE attrelid = 'writes.source'::regclass AND attnum > 0;"
        ).rows()[0][0]
        sql = f"SELECT concat_ws(', ', {literals}) FROM writes.source LIMIT {count};"
        return [row for row, in self.engine.run(sql).rows()]

    def commit_singly(self, method: str, rows: list[str], synchronous: str) -> float:
        scripts = [self.folder / f"client{number}.sql" for number in range(CLIENTS)]
        for number, script in enumerate(scripts):
            own = rows[number::CLIENTS]
            lines = (f"INSERT INTO writes.{method} VALUES ({row});\n" for row in own)
            script.write_text("".join(lines), errors="surrogateescape")
        options = {"PGOPTIONS": f"-c synchronous_commit={synchronous}"}
        command = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f"]
        start = time.perf_counter()
        clients = [
            subprocess.Popen([*command, str(script)], env=self.engine.environment | options)
            for script in scripts
        ]
        if any([client.wait() for client in clients]):
            raise BenchError(f"a one-row insert into a {method} table failed")
        return time.perf_counter() - start

    def trickle(self, synchronous: str) -> Write:
        """The methods take turns, and each table grows from round to round."""
        title = f"One-row commits, {CLIENTS} clients, synchronous_commit {synchronous}"
        print(title, flush=True)
        step = max(int(self.rows * TRICKLED_SHARE[synchronous]) // ROUNDS, 1)
        rows = self.literal_rows(step * ROUNDS)
        seconds = dict.fromkeys(METHODS, 0.0)
        for method in METHODS:
            self.renew(method)
        for start in range(0, len(rows), step):
            for method in METHODS:
                seconds[method] += self.commit_singly(method, rows[start:][:step], synchronous)
        for method in METHODS:
            self.check_rows(method, len(rows))
        return Write(title, len(rows), *seconds.values())

    def sizes_after_trickle(self, rows: int) -> dict[str, int]:
        trickled = self.size()
        self.engine.run("VACUUM writes.logs_am;")
        vacuumed = self.size()
        self.renew("logs_am")
        self.engine.run(f"INSERT INTO writes.logs_am SELECT * FROM writes.source LIMIT {rows};")
        return {"Bulk-loaded": self.size(), "Trickled": trickled, "Trickled, vacuumed": vacuumed}


def time_writes(engine: Postgres, results: Results) -> None:
    clean_up = "DROP SCHEMA IF EXISTS writes CASCADE;"
    with contextlib.ExitStack() as cleanup:
        engine.run(clean_up)
        cleanup.callback(engine.run, clean_up)
        writes = Writes(engine, Path(cleanup.enter_context(tempfile.TemporaryDirectory())))
        results.writes.append(writes.copy())
        results.writes.append(writes.insert_select())
        for synchronous in TRICKLED_SHARE:
            results.writes.append(writes.trickle(synchronous))
        results.written_sizes = writes.sizes_after_trickle(results.writes[-1].rows)
