"""Watches the memory of process trees, by sampling /proc."""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from .results import Memory

PAGE = os.sysconf("SC_PAGE_SIZE")


class Sampler:
    def __init__(self, roots: list[int]) -> None:
        self.roots = roots
        self.parents: dict[int, int] = {}
        self.peak = Memory()

    def find_processes(self) -> None:
        """Reads only what is new, since sampling takes time from what it measures."""
        alive = {int(name) for name in os.listdir("/proc") if name.isdigit()}
        self.parents = {pid: parent for pid, parent in self.parents.items() if pid in alive}
        for pid in alive - self.parents.keys():
            with contextlib.suppress(OSError):
                status = Path(f"/proc/{pid}/stat").read_bytes()
                self.parents[pid] = int(status.rpartition(b")")[2].split()[1])

    def is_watched(self, pid: int) -> bool:
        return pid in self.roots or (pid in self.parents and self.is_watched(self.parents[pid]))

    def sample(self) -> dict[int, int]:
        """Returns the private memory of each process."""
        self.find_processes()
        privates = {}
        for pid in filter(self.is_watched, self.parents):
            with contextlib.suppress(OSError):
                _, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
                privates[pid] = private = (resident - shared) * PAGE
                self.peak.process_private = max(self.peak.process_private, private)
                self.peak.process_resident = max(self.peak.process_resident, resident * PAGE)
        self.peak.total_private = max(self.peak.total_private, sum(privates.values()))
        return privates


@contextlib.contextmanager
def watch_memory(roots: list[int], interval: float) -> Iterator[Memory]:
    """Of these processes and their descendants. The caller may add to `roots` meanwhile."""
    sampler = Sampler(roots)
    finished = threading.Event()

    def keep_sampling() -> None:
        while not finished.wait(interval):
            sampler.sample()

    thread = threading.Thread(target=keep_sampling)
    thread.start()
    try:
        yield sampler.peak
    finally:
        finished.set()
        thread.join()
        sampler.sample()
