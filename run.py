"""`python run.py ARGS` is `guard3d ARGS`, straight from a checkout. With none, it plays the courtyard."""

import sys
from pathlib import Path

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before pip has checked
        sys.exit("guard3d needs Python 3.11 or newer.")
    try:
        from guard3d.cli import main

        main()
    except ModuleNotFoundError as error:
        if (error.name or "guard3d").startswith("guard3d"):
            raise
        install = f'"{sys.executable}" -m pip install -e "{Path(__file__).resolve().parent}"'
        sys.exit(f"guard3d needs {error.name}, which is not installed. Install what it needs with: {install}")
