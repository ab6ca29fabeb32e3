"""What a run found. Times are in seconds and sizes in bytes."""

import statistics
from dataclasses import dataclass, field

OURS = "logs_am"


@dataclass
class Memory:
    """Peaks. Private memory leaves out mapped files and shared memory."""

    process_private: int = 0
    process_resident: int = 0
    total_private: int = 0


@dataclass
class Load:
    seconds: float
    finish_seconds: float
    rows: int
    size: int
    memory: Memory
    from_earlier_run: bool = False


@dataclass
class Traffic:
    """Many clients at once."""

    seconds: float
    latencies: list[float]
    timeouts: int
    errors: list[str]
    memory: Memory = field(default_factory=Memory)

    def throughput(self) -> float:
        return len(self.latencies) / self.seconds


@dataclass
class Ingest:
    """One client's queries, without a writer beside it and with one."""

    quiet: Traffic
    busy: Traffic
    rows: int  # written meanwhile


@dataclass
class Write:
    """One way of writing, into a logs_am table and into a heap table."""

    title: str
    rows: int
    seconds: float
    heap_seconds: float


@dataclass
class EngineResults:
    title: str
    version: str
    load: Load
    warm: dict[str, list[float]] = field(default_factory=dict)  # all runs of each query
    first: dict[str, list[float]] = field(default_factory=dict)  # on new connections
    cold: dict[str, list[float]] = field(default_factory=dict)  # after a restart, from disk
    traffic: dict[int, Traffic] = field(default_factory=dict)  # by the number of clients
    memory: dict[str, Memory] = field(default_factory=dict)  # during each query
    ingest: Ingest | None = None


@dataclass
class Results:
    title: str
    conditions: list[str]
    engines: dict[str, EngineResults] = field(default_factory=dict)
    answer_rows: dict[str, int] = field(default_factory=dict)  # for each query without a fault
    folders: dict[str, list[str]] = field(default_factory=dict)  # the same queries, by folder
    cached: dict[str, tuple[float, float]] = field(default_factory=dict)  # computed, and served
    writes: list[Write] = field(default_factory=list)
    written_sizes: dict[str, int] = field(default_factory=dict)  # of the same rows; bulk is first
    policy_loads: dict[str, float] = field(default_factory=dict)  # medians; without one is first
    latest_rows: dict[str, float] = field(default_factory=dict)  # medians; the table is first
    bytes_read: dict[str, int] = field(default_factory=dict)  # by each query on logs_am
    bandwidth: dict[int, float] = field(default_factory=dict)  # of memory, by the number of cores
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def medians(runs: dict[str, list[float]]) -> dict[str, float]:
    return {query: statistics.median(seconds) for query, seconds in runs.items()}
