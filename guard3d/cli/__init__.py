"""The guard3d command."""

import errno
import os
import sys
from collections.abc import Sequence

from guard3d.cli.terminal import complain, tolerate_any_text
from guard3d.errors import Guard3DError

BAD_INPUT, INTERRUPTED = 2, 130
CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command line and exit. With no arguments, it plays the courtyard."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    tolerate_any_text()
    try:
        try:
            _run(arguments)
        finally:
            sys.stdout.flush()
    except Guard3DError as error:
        complain(str(error))
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        if error.errno not in CLOSED_PIPE:
            raise
        # The reader has gone, as after `| head`. Python would try the flush again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _run(arguments: list[str]) -> None:
    if arguments:
        from guard3d.cli.commands import app

        app(arguments, prog_name="guard3d")
    else:  # with nothing to parse, the demo need not wait for typer to load
        from guard3d.cli.running import play_scene

        play_scene("courtyard")
        sys.exit(0)
