"""Compiling on several cores. numba does one kernel at a time, so other processes fill the cache for it."""

import os
import subprocess
import sys
import time
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from guard3d._jit import cache_folder, module_cache
from guard3d.progress import Show, compile_progress

MOST_WORKERS = 4  # each needs 300 MB, and the largest kernel takes a quarter of the whole time
_BAR = 10


def compiling(draws: bool = False) -> AbstractContextManager[None]:
    """Inside this, a first run shows its progress and uses several cores."""
    return compile_progress(partial(_fill_cache, draws))


def _fill_cache(draws: bool, show: Show) -> None:
    """Whatever the workers leave undone is compiled as usual, so their failing costs only time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Once a game has run, too little is left to be worth starting processes for.
    if cores < 2 or module_cache("guard3d.act.crowd.step").exists():
        return
    with suppress(OSError):
        cache = cache_folder().absolute()
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as folder:  # which also proves that the cache can be written
            _run_workers(min(cores, MOST_WORKERS), Path(folder), draws, show)


def _run_workers(count: int, folder: Path, draws: bool, show: Show) -> None:
    workers = []
    try:
        for number in range(count):
            workers.append(_start_worker(folder, "--backward" * (number % 2), "--draws" * draws))
        while any(worker.poll() is None for worker in workers):
            done, known = (len(list(folder.glob(pattern))) for pattern in ("*.done", "*.known"))
            show(f"[{'#' * (_BAR * done // max(known, 1)):.<{_BAR}}] in {count} processes")
            time.sleep(0.1)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()


def _start_worker(folder: Path, *options: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "guard3d.cli.compile_worker", str(folder), *options],
        cwd=Path(__file__).parents[2],  # so that it imports this copy of guard3d
        env=os.environ | {"GUARD3D_CACHE": str(folder.parent)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
