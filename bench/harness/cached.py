"""Times KQL queries as a dashboard's tiles, which the results cache serves."""

import statistics

from .measure import Measurement
from .postgres import Postgres
from .workload import Query

OPTION = "set query_results_cache_max_age = time(1h);"
ROUNDS = 10
HITS_PER_ROUND = 20
TARGET_SECONDS = 0.001


def count_hits(engine: Postgres) -> int:
    return engine.number("SELECT hits FROM logs_am.results_cache;")


def time_query(engine: Postgres, query: Query, measurement: Measurement) -> None:
    plain = query.for_postgres()
    tile = plain.replace("$kql$", f"$kql${OPTION}\n", 1)
    first = engine.run(tile)
    hits_before = count_hits(engine)
    computed, served = [], []
    for _ in range(ROUNDS):
        computed.append(engine.run(plain).seconds)
        served += [engine.run(tile) for _ in range(HITS_PER_ROUND)]
    if count_hits(engine) - hits_before != len(served):
        measurement.fault(f"{query.name} was not always served from the results cache")
    elif any(reply.text != first.text for reply in served):
        measurement.fault(f"{query.name} has another answer from the results cache")
    else:
        times = statistics.median(computed), statistics.median(reply.seconds for reply in served)
        measurement.results.cached[query.name] = times


def time_cached(engine: Postgres, queries: list[Query], measurement: Measurement) -> None:
    engine.run("SELECT logs_am.clear_results_cache();")
    for query in queries:
        if query.path.suffix == ".kql" and query.name in measurement.checked:
            time_query(engine, query, measurement)
    served = [seconds for _, seconds in measurement.results.cached.values()]
    if served and statistics.median(served) >= TARGET_SECONDS:
        measurement.fault("the median query from the results cache takes a millisecond or more")
