"""Loads the data set's files as bare lines, without and with an update policy that parses them."""

import contextlib
import statistics
import subprocess
import time

from .postgres import Postgres
from .results import Results
from .views import call
from .workload import BenchError

ROUNDS = 3
MOST_RATIO = 2
CLEAN_UP = "SET client_min_messages = warning; DROP TABLE IF EXISTS bare_lines, parsed_lines;"


def count(engine: Postgres, rows: str) -> int:
    return int(engine.run(f"SELECT count(*) FROM {rows};").rows()[0][0])


def load_seconds(engine: Postgres, policy: dict[str, str], has_policy: bool) -> float:
    engine.run(CLEAN_UP)
    engine.run(call(".create table bare_lines (Message:string)"))
    if has_policy:
        entry = f'[{{"Source": "bare_lines", "Query": "bare_lines | {policy["query"]}"}}]'
        engine.run(call(f".create table parsed_lines ({policy['columns']})"))
        engine.run(call(f".alter table parsed_lines policy update ```{entry}```"))
    engine.settle()
    engine.dataset.read_into_cache()
    command = ["kql", "load", "bare_lines", str(engine.dataset.folder), "--format", "text"]
    start = time.perf_counter()
    subprocess.run(command, env=engine.environment, check=True)
    seconds = time.perf_counter() - start
    if has_policy and count(engine, f"parsed_lines WHERE {policy['check']}") != count(
        engine, "bare_lines"
    ):
        raise BenchError("the update policy has not parsed every line")
    return seconds


def time_policies(engine: Postgres, results: Results) -> None:
    policy = engine.dataset.config.get("update_policy")
    if policy is None:
        raise BenchError("the data set has no update_policy")
    print("Loads without and with an update policy", flush=True)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(engine.run, CLEAN_UP)
        times = [load_seconds(engine, policy, has) for has in (False, True) * ROUNDS]
    without, with_policy = statistics.median(times[::2]), statistics.median(times[1::2])
    results.policy_loads = {"Without a policy": without, "With the policy": with_policy}
    if with_policy > MOST_RATIO * without:
        results.faults.append("the update policy more than doubled the load's time")
