"""The memory that a large world takes, and whether it grows over an hour. Linux only."""

import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.report import Row
from benchmarks.tick import patrolling

STATUS = Path("/proc/self/status")


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+) kB", STATUS.read_text())[0]) * 1024 / 1e6


def _watch(size: float, guards: int, minutes: int) -> str:
    world, in_use = patrolling(size, guards), []
    for _ in range(minutes):
        world.run(60)
        in_use.append(_megabytes("VmRSS"))
    peak = _megabytes("VmHWM")
    return f"{in_use[0]:.0f} MB after a minute, {in_use[-1]:.0f} MB after {minutes}; {peak:.0f} MB at most"


def measure(quick: bool) -> Iterator[Row]:
    for size, guards, minutes in [(100, 1000, 2)] + [(300, 10_000, 60)] * (not quick):
        if STATUS.exists():
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                summary = fresh.submit(_watch, size, guards, minutes).result()
            yield Row(f"The whole process, {guards:,} guards, {size} m building", summary)
