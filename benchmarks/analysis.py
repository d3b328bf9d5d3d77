"""Whole `check` and `analyze` commands, each in a process of its own, plots included."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.levels import ROOM, building_boxes
from benchmarks.report import Row, duration

# The command, and then what it cost on the last line of stderr. Windows has no `resource`.
_COMMAND = """
import sys, time
from guard3d.cli import main
try:
    main(sys.argv[1:])
finally:
    peak = 0
    if sys.platform != "win32":
        import resource
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(time.process_time(), peak, file=sys.stderr)
"""


def guarded_building(size: float, guards: int, seed: int = 0, extra: str = "") -> str:
    """A scene: guards who each tour three rooms near one another, and a walk from corner to corner."""
    rng, rooms = np.random.default_rng(seed), round(size / ROOM)
    tables = [
        f"[[level.box]]\nlow = {_point(b.low)}\nhigh = {_point(b.high)}" for b in building_boxes(size, seed)
    ]
    for _ in range(guards):
        home = rng.integers(0, rooms, 2)
        visited = np.clip(home + rng.integers(-1, 2, (3, 2)), 0, rooms - 1)
        visited[visited.sum(axis=1) == 0] = (1, 1)  # the player has the first room alone
        spots = visited * ROOM + rng.choice([1.2, 8.8], (3, 2))  # clear of the crates
        tables.append(f"[[guard]]\nroute = {[_point((x, 0, z)) for x, z in spots]}")
    ends = f"[player]\nposition = [0.6, 0, 0.6]\n[goal]\nposition = [{size - 1}, 0, {size - 1}]"
    return "\n".join([*tables, ends, extra])


def _point(point: Any) -> list[float]:
    return [round(float(part), 3) for part in point]


def _run(work: str, *arguments: Any) -> Row:
    started = time.perf_counter()
    command = [sys.executable, "-c", _COMMAND, *map(str, arguments), "--json"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True)
    wall, (cpu, peak) = time.perf_counter() - started, map(float, done.stderr.splitlines()[-1].split())
    result, outcome = json.loads(done.stdout), ""
    if isinstance(result, dict):
        times = [each["ghost_time"] for each in result.get("variants", [result])]
        outcome = "; ghost " + ", ".join("not found" if each is None else f"{each:.1f} s" for each in times)
    cost = "" if "--vary" in arguments else f" ({duration(cpu)} of CPU, {peak / 1e6:.0f} MB)"
    return Row(work, f"{duration(wall)}{cost}{outcome}")


def measure(quick: bool) -> Iterator[Row]:
    size, guards = (40, 8) if quick else (100, 50)
    with TemporaryDirectory() as folder:
        building, watched = Path(folder, "building.toml"), Path(folder, "watched.toml")
        building.write_text(guarded_building(size, guards), encoding="utf-8")
        sentry = f"[[guard]]\nroute = [[{size - 1}, 0, {size - 1}]]\nfield_of_view = 360"
        watched.write_text(guarded_building(size, guards - 1, extra=sentry), encoding="utf-8")
        name, out = f"a {size} m building with {guards} guards", ("--out", folder)

        _run("compile", "analyze", "keep", *out)
        yield _run("analyze sightline", "analyze", "sightline", *out)
        yield _run("analyze keep", "analyze", "keep", *out)
        yield _run(
            "sightline at 110 and 157 degrees",
            "analyze",
            "sightline",
            "--vary",
            "field_of_view=110,157",
            *out,
        )
        yield _run(f"analyze {name}", "analyze", building, *out)
        yield _run(
            "the same with a sentry on the goal, so the whole span is searched", "analyze", watched, *out
        )
        yield _run(f"check {name}", "check", building)
