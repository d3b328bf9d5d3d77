"""Compiling every kernel, on every core. numba does one at a time, so other processes fill the cache."""

import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from guard3d.errors import Guard3DError
from guard3d.kernels.cache import GENERIC_MARK, IS_SHIPPED, cache_folder, target_of
from guard3d.kernels.target import Target, require_compiler

Progress = Callable[[float], object]  # told the share that is done

# Every module that has a kernel. Workers start from both ends, where the slowest are, and neighbours share
# helpers, which a worker translates only once.
_NAMES = """
    navigation.crowd.step navigation.crowd.corridors act.orders decide.state_machine
    act.stance act.panning sense.perception sense.memory sense.hearing sense.clues
    search.parties search.samples
    draw.cone_shapes draw.triangle_index geometry.box_bvh geometry.raycast level.light
    analysis.search
    navigation.bake.tile navigation.bake.erosion navigation.bake.open_spans navigation.bake.detail_mesh
    navigation.bake.faces navigation.bake.source navigation.bake.binning navigation.bake.solids
    navigation.bake.stitching
    navigation.query.graph navigation.query.regions navigation.query.floor_grid_joins
    navigation.query.sampling navigation.query.path_heights navigation.navmesh
    navigation.query.walking_distance navigation.query.locate navigation.query.landmarks
    navigation.crowd.planning navigation.query.paths
"""
MODULES = tuple(f"guard3d.{name}" for name in _NAMES.split())
MOST_WORKERS = 8  # each needs 300 MB, and the slowest kernel takes more than an eighth of the whole time
DONE, COMPILING = b"done\n", b"compiling\n"  # what a worker says
_BAR = 20
_has_tried = False


def precompile(folder: str | os.PathLike[str] | None = None, progress: Progress | None = None) -> None:
    """Compile whatever kernels the cache lacks, so that no later run has to.

    Given a folder, it fills that instead. `GUARD3D_CACHE` can name a copy of it on any machine of this kind.
    `progress` is told the share done, if there is anything to do.
    """
    if not isinstance(folder, str | os.PathLike | None):
        raise Guard3DError(f"folder must be a path, not {folder!r}")
    if IS_SHIPPED and folder is None:
        return
    place = cache_folder() if folder is None else Path(folder).absolute()
    _make_folder(place, is_generic=folder is not None)
    fill_cache(place, target_of(place), progress)


def fill_cache(place: Path, target: Target, progress: Progress | None = None) -> None:
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        raise Guard3DError(f"compiling needs Python to start, and {sys.executable} is another program")
    if failed := _Workers(place, target).run(progress):
        require_compiler()
        raise Guard3DError(f"the kernels of {failed[0]} did not compile")


def _make_folder(place: Path, is_generic: bool) -> None:
    try:
        place.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=place).close()
        if is_generic:
            (place / GENERIC_MARK).touch()
    except (OSError, ValueError) as error:
        raise Guard3DError(f"cannot write kernels in {place}: {getattr(error, 'strerror', error)}") from None


def precompile_once(module: str, progress: Progress | None) -> None:
    """A kernel of this module is missing. Whatever the workers leave undone is compiled when it is loaded."""
    global _has_tried
    if module in MODULES and not _has_tried:
        _has_tried = True
        with suppress(Guard3DError, OSError):
            precompile(progress=progress)


class _Workers:
    def __init__(self, folder: Path, target: Target) -> None:
        self._folder, self._target = folder, target
        self._waiting, self._unfinished = deque(MODULES), list(MODULES)
        self._is_compiling = False

    def run(self, progress: Progress | None) -> list[str]:
        """Returns the modules that did not compile."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        workers: list[subprocess.Popen[bytes]] = []
        bar, feeding = _ProgressBar(), []
        with ThreadPoolExecutor(MOST_WORKERS) as threads:
            try:
                for number in range(min(cores, MOST_WORKERS)):
                    workers.append(worker := self._start())
                    take = self._waiting.pop if number % 2 else self._waiting.popleft
                    feeding.append(threads.submit(self._feed, worker.stdin, worker.stdout, take))  # type: ignore[arg-type]
                while wait(feeding, timeout=0.1).not_done:
                    if self._is_compiling:
                        bar.show(share := 1 - len(self._unfinished) / len(MODULES))
                        if progress:
                            progress(share)
            finally:
                for worker in workers:
                    worker.kill()
                    worker.wait()
                bar.clear()
        return self._unfinished

    def _start(self) -> subprocess.Popen[bytes]:
        paths = os.pathsep.join(path or os.getcwd() for path in sys.path)  # so that it finds this guard3d
        return subprocess.Popen(
            [
                sys.executable,
                "-P",
                *["-O"] * sys.flags.optimize,
                "-m",
                "guard3d.kernels.worker",
                *self._target,
            ],
            env=os.environ
            | {"GUARD3D_CACHE": str(self._folder), "PYTHONPATH": paths, "NUMBA_DISABLE_JIT": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def _feed(self, orders: IO[bytes], answers: IO[bytes], take: Callable[[], str]) -> None:
        with orders, answers, suppress(IndexError, OSError):  # none is left, or the worker has gone
            while module := take():
                orders.write(f"{module}\n".encode())
                while (answer := answers.readline()) == COMPILING:
                    self._is_compiling = True
                if answer != DONE:
                    return
                self._unfinished.remove(module)


class _ProgressBar:
    """On stderr: a line that says why, and in a terminal a bar under it."""

    def __init__(self) -> None:
        self._started, self._is_shown = time.monotonic(), False

    def show(self, share: float) -> None:
        if sys.stderr is None:  # as in a program with no console
            return
        if not self._is_shown:
            print("Compiling guard3d's kernels. Only the first run needs to.", file=sys.stderr, flush=True)
            self._is_shown = True
        self._draw(f"  [{'#' * int(_BAR * share):.<{_BAR}}] {time.monotonic() - self._started:4.1f} s")

    def clear(self) -> None:
        if self._is_shown:
            self._draw(" " * 2 * _BAR)

    def _draw(self, line: str) -> None:
        if sys.stderr.isatty():
            print(line, end="\r", file=sys.stderr, flush=True)
