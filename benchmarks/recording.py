"""What recording adds to a tick, how large the files are, and how quickly they open, scrub and verify."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from benchmarks.report import Row, best_time, duration
from guard3d import Frame, Scene, load_scene
from guard3d.recording.recorder import record
from guard3d.recording.recording import load_recording

SEEKS = 20


def measure(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, seconds in ("courtyard", 30 if quick else 120), ("crowd", 5 if quick else 30):
            yield from _measure_scene(load_scene(name), seconds, Path(folder, name))


def _measure_scene(scene: Scene, seconds: int, path: Path) -> Iterator[Row]:
    ticks = round(seconds * scene.spec.tick_rate)
    runs = np.array([[_run(scene, ticks, each) for each in (None, path)] for _ in range(3)])
    (plain, _), (own_thread, all_threads) = runs.min(axis=0) / ticks
    title = f"{scene.name} ({len(scene.build_world().guards):,} guards)"
    for work, cost in ("in the game's thread", own_thread), ("with the writing thread", all_threads):
        times = duration(cost), f"{duration(plain)} unrecorded", f"+{cost / plain - 1:.0%}"
        yield Row(f"A recorded tick of {title}, {work}", *times)
    world = scene.build_world()
    yield Row(
        f"A `Frame` of {title}", duration(best_time(lambda: [Frame(world) and 0 for _ in range(100)]) / 100)
    )
    yield Row(f"A minute of {title} on disk", f"{path.stat().st_size / seconds * 60 / 1e6:.3g} MB")
    yield Row(f"Opening {seconds} s of it", duration(best_time(lambda: load_recording(path).close())))
    with load_recording(path) as recording:
        places = np.random.default_rng(0).uniform(0, seconds, SEEKS)
        seeking = best_time(lambda: [recording.at(place) for place in places], 2)
        yield Row("Going to a random moment in it", duration(seeking / SEEKS))
        yield Row("Verifying it", duration(best_time(recording.first_difference, 1)))


def _run(scene: Scene, ticks: int, path: Path | None) -> tuple[float, float]:
    """CPU seconds in this thread, and in all."""
    game = scene.build_game()
    own, whole = time.thread_time(), time.process_time()
    with record(game, path) if path else nullcontext():
        for _ in range(ticks):
            game.step()
    return time.thread_time() - own, time.process_time() - whole
