"""What the inspector's edits and saves cost, with few guards and with many. `frame` times its drawing."""

import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.report import Row, best_time, duration
from guard3d import load_scene
from guard3d.scene.document import SceneDocument
from guard3d.world.changes import Changes
from guard3d.world.edits import SetConfig

FLOOR = "[[level.box]]\nlow = [-1, -1, -1]\nhigh = [51, 0, 51]\n"


def measure(quick: bool) -> Iterator[Row]:
    for guards in (20, 200) if quick else (20, 200, 2000):
        with tempfile.TemporaryDirectory() as folder:
            yield from _measure_scene(Path(folder, "scene.toml"), guards)


def _measure_scene(path: Path, guards: int) -> Iterator[Row]:
    tables = (f"\n[[guard]]  # number {n}\nroute = [[{n % 50}, 0, {n // 50}]]\n" for n in range(guards))
    path.write_text(FLOOR + "".join(tables), "utf-8")
    document = SceneDocument(load_scene(path))
    changes = Changes(document.scene.build_world())
    document.attach(changes)
    ranges = count(20)

    def tune(names: tuple[str, ...] | None) -> None:
        changes.apply(SetConfig("sight_range", next(ranges), names))

    def save(names: tuple[str, ...] | None) -> None:
        tune(names)
        document.save()

    yield Row(f"A slider's step, on all of {guards:,} guards", duration(best_time(lambda: tune(None))))
    yield Row(f"Saving a value for all of {guards:,} guards", duration(best_time(lambda: save(None))))
    yield Row(f"Saving a value for one of {guards:,} guards", duration(best_time(lambda: save(("guard-1",)))))
