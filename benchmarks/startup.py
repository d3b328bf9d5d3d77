"""How long each command takes, from starting Python. Wall time, so it needs a quiet machine."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, duration
from guard3d.scene.loading import bundled_scenes

RUN = str(Path(__file__).parent.parent / "run.py")


def measure(quick: bool) -> Iterator[Row]:
    repeats = 1 if quick else 5
    with TemporaryDirectory() as folder:
        time_python(folder, RUN, "simulate", "courtyard")  # so that the kernels are cached
        yield from _commands(folder, repeats)


def time_python(folder: str, *arguments: str, **variables: str) -> float:
    """Wall seconds."""
    variables = os.environ | {"PYTHONPATH": str(Path(RUN).parent), "PYTHONDONTWRITEBYTECODE": ""} | variables
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, env=variables, check=True, capture_output=True)
    return time.perf_counter() - start


def _commands(folder: str, repeats: int) -> Iterator[Row]:
    keep = str(Path(RUN).parent / "models" / "keep.obj")
    commands = {
        "--help": ["--help"],
        "new": ["new", "a.toml"],
        "new --level keep.obj": ["new", "a.toml", "--level", keep],
    }
    commands |= {f"simulate {name}": ["simulate", name] for name in bundled_scenes()}
    for label, arguments in commands.items():
        times = []
        for _ in range(repeats):
            times.append(time_python(folder, RUN, *arguments))
            Path(folder, "a.toml").unlink(missing_ok=True)
        yield Row(f"`guard3d {label}`", duration(min(times)))
