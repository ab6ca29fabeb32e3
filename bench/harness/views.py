"""The latest row of each device: from the table, and from a materialized view of it."""

import contextlib
import statistics

from .postgres import Postgres
from .results import Results
from .workload import BenchError

VIEW = "bench_latest"
# Half of what makes a writer advance the view, and so what a reader meets on average under ingest.
NEW_ROWS = 16_384
RUNS = 15


def call(query: str) -> str:
    return f"SELECT * FROM kql($kql${query}$kql$);"


def newest_times(engine: Postgres, query: str) -> list[list[str]]:
    """The key and the time. Rows of the same time may differ in the other columns."""
    return sorted(row[:2] for row in engine.run(call(query)).rows())


def median_seconds(engine: Postgres, query: str, expected: list[list[str]]) -> float:
    if newest_times(engine, query) != expected:
        raise BenchError(f"{query} differs from the summary of the table")
    return statistics.median(engine.run(call(query)).seconds for _ in range(RUNS))


def time_views(engine: Postgres, results: Results) -> None:
    table, query = engine.dataset.table, engine.dataset.config.get("latest_rows")
    if query is None:
        raise BenchError("the data set has no latest_rows")
    print("The latest row of each device", flush=True)
    drop = call(f".drop materialized-view {VIEW} ifexists")
    lagging = f"materialized_view('{VIEW}', 5m)"
    times = results.latest_rows
    engine.run(drop)
    expected = newest_times(engine, query)
    times["From the table"] = median_seconds(engine, query, expected)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(engine.run, f'VACUUM "{table}";')
        cleanup.callback(engine.run, drop)
        engine.run(call(f".create materialized-view {VIEW} on table {table} {{ {query} }}"))
        times["From the view"] = median_seconds(engine, VIEW, expected)

        # Copies of old rows, which change no answer.
        engine.run("BEGIN;")
        cleanup.callback(engine.run, "ROLLBACK;")
        engine.run(f'INSERT INTO "{table}" SELECT * FROM "{table}" LIMIT {NEW_ROWS};')
        title = f"From the view, {NEW_ROWS:,} rows behind"
        times[title] = median_seconds(engine, VIEW, expected)
        times[f"{title}, with a max_age"] = median_seconds(engine, lagging, expected)
