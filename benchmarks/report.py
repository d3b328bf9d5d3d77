"""Timing, and the rows of the results table."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Row(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    ratio: str = ""


def best_time(
    work: Callable[[], Any], repeats: int = 5, clock: Callable[[], float] = time.process_time
) -> float:
    """Seconds for the quickest of several runs. CPU time by default, which counts every thread."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def duration(seconds: float) -> str:
    """Three figures and a fitting unit."""
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def versus(work: str, ours: float, peer: float) -> Row:
    """Two times in seconds, and how many times faster ours is."""
    return Row(work, duration(ours), duration(peer), f"{peer / ours:.1f}x")
