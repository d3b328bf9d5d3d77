"""Ending in good order when the program is told to end, or its terminal is closed."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

RETRY = 2.0  # seconds
_ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
_users = 0


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Inside this, those signals raise SystemExit, so `finally` blocks and `atexit` run as after Ctrl+C.

    A signal that the program handles itself, or ignores as under nohup, is left alone.
    """
    global _users
    _users += 1
    _swap(signal.SIG_DFL, _exit)
    try:
        yield
    finally:
        _users -= 1
        if not _users:
            _swap(_exit, signal.SIG_DFL)


def _exit(number: int, _frame: object) -> None:
    if isinstance(sys.exception(), SystemExit) or not threading.main_thread().is_alive():
        return  # it is cleaning up already, and a closing terminal often sends its signal twice
    # A finaliser, a bare `except` or native code may swallow the exception, and the program must still end.
    retry = threading.Timer(RETRY, _signal_again, [number])
    retry.daemon = True
    retry.start()
    sys.exit(128 + number)


def _signal_again(number: int) -> None:
    """Not once the program is ending: with our handler gone, the signal would cut its clean-up short."""
    if threading.main_thread().is_alive() and signal.getsignal(number) is _exit:
        signal.raise_signal(number)


def _swap(old: Any, new: Any) -> None:
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        for ending in _ENDINGS:
            if signal.getsignal(ending) is old:
                signal.signal(ending, new)
