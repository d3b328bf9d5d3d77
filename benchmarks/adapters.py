"""What `Guards` adds to an Ursina frame, against entities that look with Ursina's own `raycast`."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.levels import building_boxes
from benchmarks.report import Row, best_time, duration, versus

GUARDS, BOXES, SIZE = 100, 700, 110


def measure(quick: bool) -> Iterator[Row]:
    """Ursina changes settings for its whole process, so it gets one of its own."""
    command = [sys.executable, "-m", "benchmarks.adapters", str(60 if quick else 300)]
    output = subprocess.run(
        command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True
    )
    times = json.loads(output.stdout.splitlines()[-1])
    yield versus(f"Ursina frame, {GUARDS} guards, against a `raycast` each", times["frame"], times["raycast"])
    yield Row(f"Ursina frame, {GUARDS} guards with an animated Actor each", duration(times["animated"]))
    yield Row(f"`Guards(...)` on {BOXES} entities, baking included", duration(times["bake"]))
    yield Row("`guards.add`", duration(times["add"]))


def _time_in_ursina(frames: int) -> dict[str, float]:
    from panda3d.core import ClockObject, load_prc_file_data

    # Panda3D's model cache ignores axes: what Ursina put in it would be wrong in other games.
    load_prc_file_data("", "audio-library-name null\nmodel-cache-dir")
    from direct.actor.Actor import Actor
    from ursina import Entity, Ursina, Vec3, raycast

    from guard3d.ursina import Guards

    app = Ursina(window_type="none", development_mode=False)
    clock = ClockObject.get_global_clock()
    clock.mode = ClockObject.M_non_real_time
    clock.dt = 1 / 60
    boxes = building_boxes(SIZE)[:BOXES]
    assert len(boxes) == BOXES
    level = [
        Entity(model="cube", position=box.centre, scale=box.size, collider="box", ignore=True)
        for box in boxes
    ]
    player = Entity(model="cube", position=(51, 0.5, 51))
    times = {"bake": best_time(lambda: Guards(level, player, auto_update=False), 3)}

    rooms = np.random.default_rng(0).integers(0, SIZE // 10, (GUARDS, 3, 2))
    routes = np.insert(rooms * 10 + 1.0, 1, 0, axis=2)

    def play() -> None:
        for _ in range(frames):
            player.x = 55 + 4 * np.sin(clock.frame_time)
            app.step()

    def added_to_a_frame(guards: Guards) -> float:
        """Whole frames with and without, so that the engine's own work on what we set is counted too."""
        with_guards = best_time(play)
        guards.destroy()
        return (with_guards - best_time(play)) / frames

    guards, bodies = Guards(level, player), [Entity(model="cube", ignore=True) for _ in routes]
    guards.add(Entity(model="cube"), routes[0]).remove()  # loads the kernels
    started = time.process_time()
    for body, route in zip(bodies, routes, strict=True):
        guards.add(body, route)
    times["add"] = (time.process_time() - started) / GUARDS
    times["frame"] = added_to_a_frame(guards)

    def look() -> None:
        for body in bodies:
            raycast(body.world_position + Vec3(0, 1, 0), body.forward, distance=12)

    times["raycast"] = best_time(look)

    animated = Guards(level, player)
    for route in routes:
        animated.add(Actor("models/panda", {"walk": "models/panda-walk"}), route, animations={"walk": "walk"})
    return times | {"animated": added_to_a_frame(animated)}


if __name__ == "__main__":
    print(json.dumps(_time_in_ursina(int(sys.argv[1]))))
