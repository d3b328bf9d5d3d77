"""The guard3d command."""

import os
import sys
from collections.abc import Sequence

from guard3d.cli.terminal import complain, tolerate_any_text
from guard3d.errors import Guard3DError

BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command line and exit. With no arguments, it plays the courtyard."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    tolerate_any_text()
    try:
        from guard3d.cli.commands import app

        try:
            app(arguments or ["play"], prog_name="guard3d")
        finally:
            sys.stdout.flush()
    except Guard3DError as error:
        complain(str(error))
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would try the flush again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
