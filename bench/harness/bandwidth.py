"""How fast this machine reads its memory."""

import multiprocessing
import time

# Far beyond any processor's cache.
BUFFER_BYTES = 512 * 2**20
SECONDS = 1


def read_rate(start: float) -> float:
    """A search for an absent byte is the C library's memchr, which only reads."""
    buffer = b"x" * BUFFER_BYTES
    time.sleep(max(start - time.time(), 0))
    began, passes = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < SECONDS:
        buffer.find(b"y")
        passes += 1
    return passes * BUFFER_BYTES / seconds


def bandwidth(cores: int) -> float:
    """In bytes a second, of so many processes that read at once."""
    with multiprocessing.Pool(cores) as pool:
        return sum(pool.map(read_rate, [time.time() + SECONDS] * cores, chunksize=1))
