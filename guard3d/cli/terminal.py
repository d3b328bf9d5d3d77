"""Writing to the terminal, where names from a scene must stay plain text."""

import io
import sys

from guard3d.event_text import plain


def tolerate_any_text() -> None:
    """Let a console that cannot show "é" print an escape for it, and not fail."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(text: str) -> None:
    """Print one line of a command's result."""
    print(plain(text))


def note(text: str) -> None:
    """Print one line that is not part of the result."""
    print(plain(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    note(f"guard3d: {text}")
