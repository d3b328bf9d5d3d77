"""Progress on stderr while numba compiles. Cached kernels raise no event, so later runs are silent."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

Show = Callable[[str], None]
_WIDTH = 60


class _CompileProgress(event.Listener):
    def __init__(self, at_first: Callable[[Show], None] | None) -> None:
        self._at_first = at_first
        self._started: float | None = None
        self._depth = 0  # a kernel's helpers compile inside it
        self._text = ""

    def on_start(self, compiling: Any) -> None:
        kernel = compiling.data["dispatcher"].py_func
        self._depth += 1
        if self._started is None:
            self._started = time.monotonic()
            print("Compiling guard3d's kernels. Only the first run needs to.", file=sys.stderr, flush=True)
            if self._at_first is not None:
                self._at_first(self._show)
        self._show(kernel.__name__.strip("_").replace("_", " ") if self._depth == 1 else self._text)

    def on_end(self, _compiled: Any) -> None:
        self._depth -= 1
        if self._depth == 0 and sys.stderr.isatty():
            print(" " * _WIDTH, end="\r", file=sys.stderr, flush=True)

    def _show(self, text: str) -> None:
        """A terminal gets one line that ticks. A log gets a line for each change."""
        line = f"  {time.monotonic() - (self._started or 0):4.1f} s  {text}"
        if sys.stderr.isatty():
            print(line.ljust(_WIDTH), end="\r", file=sys.stderr, flush=True)
        elif text != self._text:
            print(line, file=sys.stderr, flush=True)
        self._text = text


@contextmanager
def compile_progress(at_first: Callable[[Show], None] | None = None) -> Iterator[None]:
    """`at_first(show)` is called before the first compile, and may `show` progress of its own."""
    with event.install_listener("numba:compile", _CompileProgress(at_first)):
        yield
