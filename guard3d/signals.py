"""Ending in good order when the program is told to end, or its terminal is closed."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

GRACE = 5.0  # seconds to clean up in; a closing terminal often sends its signal twice
_ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


class _Handler:
    def __init__(self) -> None:
        self.users = 0
        self.deaf_until = 0.0

    def __call__(self, number: int, _frame: object) -> None:
        if time.monotonic() >= self.deaf_until:
            self.deaf_until = time.monotonic() + GRACE
            sys.exit(128 + number)


_handler = _Handler()


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Inside this, those signals raise SystemExit, so `finally` blocks and `atexit` run as after Ctrl+C.

    A signal that the program handles itself, or ignores as under nohup, is left alone.
    """
    _handler.users += 1
    _swap(signal.SIG_DFL, _handler)
    try:
        yield
    finally:
        _handler.users -= 1
        if not _handler.users:
            _swap(_handler, signal.SIG_DFL)


def _swap(old: signal.Handlers | _Handler, new: signal.Handlers | _Handler) -> None:
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        for ending in _ENDINGS:
            if signal.getsignal(ending) is old:
                signal.signal(ending, new)
