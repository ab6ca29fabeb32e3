"""The results as Markdown. A ratio is a peer's figure over ours: above 1, logs_am is better."""

import math
import re
import statistics
from collections.abc import Callable, Iterable, Iterator

from .results import OURS, EngineResults, Results, Traffic, medians

SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "Sum": math.fsum,
    "Geometric mean": statistics.geometric_mean,
}


def number(value: float | None) -> str:
    """With about three digits."""
    if value is None:
        return ""
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def milliseconds(seconds: float | None) -> str:
    return number(seconds and seconds * 1000)


def megabytes(size: int) -> str:
    return f"{size / 2**20:,.0f}"


def ratio(numerator: float | None, denominator: float | None) -> str:
    return f"{number(numerator / denominator)}x" if numerator and denominator else ""


def escaped(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]&])", r"\\\1", " ".join(text.split()))


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """Padded, so that it reads well in a terminal too."""
    lines = [header, *([escaped(row[0]), *row[1:]] for row in rows)]
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    return "\n".join(
        f"| {' | '.join([line[0].ljust(first), *map(str.rjust, line[1:], widths)])} |"
        for line in lines
    )


def load_section(results: Results) -> Iterator[str]:
    ours = results.engines[OURS].load if OURS in results.engines else None

    def row(engine: EngineResults) -> list[str]:
        load = engine.load
        return [
            engine.title + (" (earlier run)" if load.from_earlier_run else ""),
            f"{load.rows:,}",
            number(load.seconds),
            ratio(load.seconds, ours.seconds if ours else None),
            number(load.finish_seconds or None),
            number(load.size / max(load.rows, 1)),
            ratio(load.size, ours.size if ours else None),
            megabytes(load.memory.process_private),
            megabytes(load.memory.process_resident),
        ]

    header = ["", "Rows", "Load, s", "Ratio", "Finish, s", "Bytes a row", "Ratio"]
    yield "## Load and size"
    yield table([*header, "Private MB", "Resident MB"], map(row, results.engines.values()))
    yield (
        "Finish is the merging or indexing after the load, and is in no ratio. Memory is the peak"
        " of the largest process; resident memory includes the shared buffers that it touched."
    )


def times_section(
    results: Results,
    title: str,
    names: list[str],
    runs_of: Callable[[EngineResults], dict[str, list[float]]],
) -> Iterator[str]:
    times = {name: medians(runs_of(engine)) for name, engine in results.engines.items()}
    times = {name: own for name, own in times.items() if own.keys() & set(names)}
    if not times:
        return
    ours = times.get(OURS, {})
    peers = [name for name in times if name != OURS] if ours else []
    titles = {name: results.engines[name].title for name in times}
    queries = [query for query in names if any(query in own for own in times.values())]
    common = [query for query in queries if all(query in own for own in times.values())]

    def row(label: str, rows: str, figures: dict[str, float | None]) -> list[str]:
        ratios = [ratio(figures[peer], figures[OURS]) for peer in peers]
        return [label, rows, *map(milliseconds, figures.values()), *ratios]

    lines = [
        row(
            query,
            f"{results.answer_rows[query]:,}",
            {name: times[name].get(query) for name in times},
        )
        for query in queries
    ]
    for label, summarize in SUMMARIES.items() if common else []:
        totals: dict[str, float | None] = {
            name: summarize([own[query] for query in common]) for name, own in times.items()
        }
        lines.append(row(f"{label} of {len(common)}", "", totals))
    yield f"## {title}"
    yield table(["ms", "Rows", *titles.values(), *(f"vs {titles[peer]}" for peer in peers)], lines)
    for peer in peers:
        if lost := [query for query in common if ours[query] > times[peer][query]]:
            yield f"Slower than {titles[peer]}: {escaped(', '.join(lost))}."


def memory_section(results: Results) -> Iterator[str]:
    engines = [engine for engine in results.engines.values() if engine.memory]
    lines = [
        [query, *(megabytes(engine.memory[query].process_private) for engine in engines)]
        for query in results.answer_rows
        if all(query in engine.memory for engine in engines)
    ]
    if engines:
        yield "## Memory of each query"
        yield table(["MB", *(engine.title for engine in engines)], lines)
        yield "The peak of private memory in the largest process, on a new connection."


def bandwidth_section(results: Results) -> Iterator[str]:
    if not results.bandwidth or not results.bytes_read:
        return
    times = medians(results.engines[OURS].warm)
    header = ["", "MB read", "Query, ms"]
    lines = [
        [query, number(size / 1e6), milliseconds(times[query])]
        for query, size in results.bytes_read.items()
    ]
    for cores, rate in results.bandwidth.items():
        header += [f"{cores} at {number(rate / 1e9)} GB/s, ms", "Times that"]
        for line, (query, size) in zip(lines, results.bytes_read.items()):
            line += [milliseconds(size / rate), ratio(times[query], size / rate)]
    yield "## logs_am beside the speed of memory"
    yield table(header, lines)
    yield (
        "The stored bytes that a query's scans copy out of pages, and how long so many cores take"
        " just to read as many from memory."
    )


def latency(traffic: Traffic, share: float) -> str:
    latencies = sorted(traffic.latencies)
    return milliseconds(latencies[math.ceil(share * len(latencies)) - 1]) if latencies else ""


def traffic_section(results: Results) -> Iterator[str]:
    ours = results.engines[OURS].traffic if OURS in results.engines else {}
    lines = []
    for clients in sorted(
        {count for engine in results.engines.values() for count in engine.traffic}
    ):
        for engine in results.engines.values():
            if not (traffic := engine.traffic.get(clients)):
                continue
            lines.append(
                [
                    engine.title,
                    str(clients),
                    f"{len(traffic.latencies):,}",
                    number(traffic.throughput()),
                    ratio(ours[clients].throughput(), traffic.throughput())
                    if clients in ours
                    else "",
                    latency(traffic, 0.5),
                    latency(traffic, 0.99),
                    str(traffic.timeouts),
                    megabytes(traffic.memory.total_private),
                    megabytes(traffic.memory.process_private),
                ]
            )
    if lines:
        header = [
            "",
            "Clients",
            "Queries",
            "A second",
            "Ratio",
            "Median, ms",
            "99%, ms",
            "Timeouts",
        ]
        yield "## Concurrent clients"
        yield table([*header, "Total MB", "Largest MB"], lines)
        yield "Memory is the peak of private memory, in all processes and in the largest one."


def ingest_section(results: Results) -> Iterator[str]:
    ours = results.engines[OURS].ingest if OURS in results.engines else None
    lines = [
        [
            engine.title,
            number(ingest.rows / ingest.busy.seconds),
            number(ingest.quiet.throughput()),
            number(ingest.busy.throughput()),
            ratio(ours.busy.throughput() if ours else None, ingest.busy.throughput()),
            latency(ingest.quiet, 0.99),
            latency(ingest.busy, 0.99),
        ]
        for engine in results.engines.values()
        if (ingest := engine.ingest)
    ]
    if lines:
        header = ["", "Rows a second", "Queries a second, before", "During", "Ratio"]
        yield "## Queries during ingest"
        yield table([*header, "99% in ms, before", "During"], lines)


def cached_section(results: Results) -> Iterator[str]:
    if not results.cached:
        return
    lines = [
        [name, f"{results.answer_rows[name]:,}", *map(milliseconds, times), ratio(*times)]
        for name, times in results.cached.items()
    ]
    yield "## From the results cache"
    yield table(["Times in ms", "Rows", "Computed", "Cached", "Ratio"], lines)


def writes_section(results: Results) -> Iterator[str]:
    if not results.writes:
        return
    rates = [
        [
            write.title,
            f"{write.rows:,}",
            number(write.rows / write.seconds),
            number(write.rows / write.heap_seconds),
            ratio(write.heap_seconds, write.seconds),
        ]
        for write in results.writes
    ]
    yield "## Writes beside a heap table"
    yield table(["Rows a second", "Rows", "logs_am", "Heap", "Ratio"], rates)
    if sizes := results.written_sizes:
        bulk = next(iter(sizes.values()))
        lines = [[title, f"{size // 1024:,}", ratio(size, bulk)] for title, size in sizes.items()]
        yield table(["The same rows", "kB", "Times the first"], lines)


def views_section(results: Results) -> Iterator[str]:
    if times := results.latest_rows:
        raw = next(iter(times.values()))
        lines = [[title, number(own * 1000), ratio(raw, own)] for title, own in times.items()]
        yield "## The latest row of each device"
        yield table(["", "Median in ms", "Ratio"], lines)


def policies_section(results: Results) -> Iterator[str]:
    if times := results.policy_loads:
        plain = next(iter(times.values()))
        lines = [[title, number(own), ratio(own, plain)] for title, own in times.items()]
        yield "## A load with an update policy"
        yield table(["", "Median in s", "Times the first"], lines)


def growth(small: Results, large: Results) -> str:
    """How many times longer each engine takes on the second of two sizes."""
    pairs = [
        (small.engines[name], after)
        for name, after in large.engines.items()
        if after.warm and name in small.engines
    ]
    factors = [
        {
            query: seconds / statistics.median(before.warm[query])
            for query, seconds in medians(after.warm).items()
            if query in before.warm
        }
        for before, after in pairs
    ]
    blocks = [f"# Growth from {escaped(small.title)} to {escaped(large.title)}"]
    header = ["", *(after.title for _, after in pairs)]
    loads = [
        [title, *(ratio(getattr(b.load, field), getattr(a.load, field)) for a, b in pairs)]
        for title, field in [("Rows", "rows"), ("Load time", "seconds"), ("Size", "size")]
    ]
    blocks.append(table(header, loads))
    for folder, names in large.folders.items() if pairs else []:
        if common := [name for name in names if all(name in own for own in factors)]:
            lines = [[name, *(ratio(own[name], 1) for own in factors)] for name in common]
            means = (statistics.geometric_mean(own[name] for name in common) for own in factors)
            lines.append(["Geometric mean", *(ratio(mean, 1) for mean in means)])
            blocks += [f"## Warm times: {escaped(folder)}", table(header, lines)]
    return "\n\n".join(blocks) + "\n"


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(line)}" for line in lines)


def markdown(results: Results) -> str:
    engines = results.engines
    versions = ", ".join(dict.fromkeys(engine.version for engine in engines.values()))
    queries = list(results.answer_rows)
    blocks = [
        f"# {escaped(results.title)}",
        bullets([*results.conditions, f"{versions}.", *results.notes]),
        "A ratio says how many times better logs_am is.",
        *load_section(results),
    ]
    for folder, names in results.folders.items():
        title = f"Warm queries, medians: {escaped(folder)}"
        blocks += times_section(results, title, names, lambda engine: engine.warm)
    blocks += [
        *memory_section(results),
        *bandwidth_section(results),
        *times_section(results, "The first query on a new connection", queries, lambda e: e.first),
        *times_section(results, "From a cold cache", queries, lambda engine: engine.cold),
        *traffic_section(results),
        *ingest_section(results),
        *cached_section(results),
        *writes_section(results),
        *views_section(results),
        *policies_section(results),
    ]
    if results.faults:
        blocks += ["## Faults", bullets(results.faults)]
    return "\n\n".join(blocks) + "\n"
