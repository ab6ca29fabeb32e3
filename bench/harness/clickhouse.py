"""ClickHouse, as its makers' npm package chdb embeds it."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from .client import END_OF_REPLY, Client, Reply
from .engine import BATCH_SECONDS, TIMEOUT_SECONDS, Absent, Engine
from .results import Traffic
from .workload import CACHE, Dataset

MODULES = CACHE / "chdb/node_modules"
MAX_CLIENTS = 128
SESSION_SETUP = """SET use_query_cache = 0, use_query_condition_cache = 0,
    session_timezone = 'UTC', format_csv_null_representation = ''"""
ENVIRONMENT = os.environ | {
    "NODE_PATH": str(MODULES),
    # Each concurrent query takes a thread of this pool, which by default has four.
    "UV_THREADPOOL_SIZE": str(MAX_CLIENTS),
}


def install() -> str:
    """Returns the version."""
    if not shutil.which("node") or not shutil.which("npm"):
        raise Absent("it needs Node.js and npm")
    if not (MODULES / "chdb").exists():
        print("Installing chdb", flush=True)
        command = ["npm", "install", "--prefix", str(MODULES.parent), "--ignore-scripts", "chdb@3"]
        if subprocess.run([*command, "--no-fund", "--no-audit"]).returncode != 0:
            raise Absent("npm could not install chdb")
    probe = ["node", "--print", "require('chdb').query('SELECT version()', 'TSV')"]
    done = subprocess.run(probe, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        raise Absent("chdb does not start")
    return f"ClickHouse {done.stdout.strip()}"


class ClickHouse(Engine):
    def __init__(self, name: str, title: str, dataset: Dataset, store: Path) -> None:
        super().__init__(name, title, dataset, store, install())

    def start_client(self) -> Client:
        script = str(Path(__file__).with_suffix(".js"))
        command = ["node", script, str(self.folder / "data"), END_OF_REPLY, SESSION_SETUP]
        return Client(command, ENVIRONMENT)

    def request(self, **fields: object) -> tuple[Any, str]:
        figures, _, text = self.client().exchange(json.dumps(fields) + "\n").text.partition("\n")
        return json.loads(figures), text

    def run(self, sql: str, new_connection: bool = False) -> Reply:
        figures, text = self.request(sql=sql, newConnection=new_connection)
        return Reply(figures["seconds"], text)

    def run_on_new_connection(self, sql: str) -> Reply:
        return self.run(sql, new_connection=True)

    def stored_bytes(self) -> int:
        sql = "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database != 'system'"
        return self.number(sql)

    def traffic(self, **fields: object) -> Traffic:
        figures, _ = self.request(timeout=TIMEOUT_SECONDS, **fields)
        return Traffic(**figures)

    def run_clients(self, statements: list[str], clients: int, rounds: int) -> Traffic:
        return self.traffic(statements=statements, clients=clients, rounds=rounds)

    def run_beside(self, writer: str, statements: list[str], rounds: int) -> Traffic:
        return self.traffic(
            statements=statements, clients=1, rounds=rounds, writer=writer, period=BATCH_SECONDS
        )
