"""Progress on stderr while numba compiles. Cached kernels raise no event, so later runs are silent."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class _CompileProgress(event.Listener):
    def __init__(self) -> None:
        self._started: float | None = None
        self._depth = 0  # a kernel's helpers compile inside it
        self._count = 0

    def on_start(self, compiling: Any) -> None:
        self._depth += 1
        if self._started is None:
            self._started = time.monotonic()
            print("Compiling guard3d's kernels. Only the first run needs to.", file=sys.stderr, flush=True)
        if self._depth == 1:
            self._count += 1
            name = compiling.data["dispatcher"].py_func.__name__.strip("_").replace("_", " ")
            line = f"  {time.monotonic() - self._started:4.1f} s  {self._count:2}. {name}"
            print(line, end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr, flush=True)

    def on_end(self, _compiled: Any) -> None:
        self._depth -= 1
        if self._depth == 0 and sys.stderr.isatty():
            print(" " * 60, end="\r", file=sys.stderr, flush=True)


@contextmanager
def compile_progress() -> Iterator[None]:
    with event.install_listener("numba:compile", _CompileProgress()):
        yield
