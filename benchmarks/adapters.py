"""What `Guards` adds to an Ursina frame, against entities that look with Ursina's own `raycast`."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.editing import scene_text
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
    for feature, sizes in times["features"].items():
        counts = "; ".join(f"{int(count):,}" for count in sizes)
        for column, what in enumerate(("adding each", "a frame")):
            yield Row(
                f"{counts} {feature}: {what}", "; ".join(duration(pair[column]) for pair in sizes.values())
            )


def _time_in_ursina(frames: int) -> dict[str, Any]:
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
    times: dict[str, Any] = {"bake": best_time(lambda: Guards(level, player, auto_update=False), 3)}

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
    times["animated"] = added_to_a_frame(animated)
    for entity in (*level, *bodies):
        entity.enabled = False
    return times | {"features": _time_features(frames)}


def _time_features(frames: int) -> dict[str, dict[int, tuple[float, float]]]:
    """For each feature and count: seconds to add one, and for `guards.update` with them all in use."""
    from panda3d.core import TransformState
    from ursina import Entity

    from guard3d.ursina import Guards

    def cube(x: float, y: float, z: float, scale: Any = (0.6, 1.8, 0.4)) -> Any:
        return Entity(model="cube", position=(x, y, z), scale=scale, add_to_scene_entities=False)

    def walker(guards: Guards, x: float, z: float, **more: Any) -> Any:
        return guards.add(cube(x, 0.9, z), [(x, 0, z), (x + 7, 0, z)], **more)

    def with_head(guards: Guards, x: float, z: float) -> None:
        head = Entity(
            parent=(body := cube(x, 0.9, z)), model="cube", y=0.6, scale=0.3, add_to_scene_entities=False
        )
        guards.add(body, [(x, 0, z), (x + 7, 0, z)], head=head).look_at((x + 4, 5, z + 4))

    def dragged(guards: Guards, x: float, z: float) -> Any:
        (guard := walker(guards, x, z)).knock_out()
        return guard.entity

    # What each returns is moved in every frame.
    features: dict[str, Any] = {
        "patrolling guards": lambda *room: walker(*room) and None,
        "guards with turning heads": with_head,
        "bodies being dragged": dragged,
        "moving targets": lambda guards, x, z: guards.add_target(cube(x, 0.9, z)).entity,
        "panning cameras": lambda guards, x, z: guards.add_camera(cube(x, 3, z, 0.3), pan=90) and None,
        "clues": lambda guards, x, z: guards.add_clue(cube(x, 0.1, z, 0.2)) and None,
        "doors": lambda guards, x, z: guards.add_door(cube(x, 1, z, (2, 2, 0.2)), swing=90) and None,
    }
    results: dict[str, dict[int, tuple[float, float]]] = {}

    def note(name: str, count: int, guards: Guards, started: float, moved: list[Any]) -> None:
        guards.update(1 / 60)  # which does whatever adding put off
        adding, spent = (time.process_time() - started) / count, 0.0
        for _ in range(frames // 5):
            for entity in moved:
                entity.set_x(entity.get_x() + 0.02)
            TransformState.garbage_collect()  # as the engine does in every frame
            spent += best_time(lambda: guards.update(1 / 60), 1)
        results.setdefault(name, {})[count] = adding, spent / (frames // 5)
        guards.destroy()

    for name, add in features.items():
        for count in (20, 200, 2000) if name == "doors" else (100, 1000):
            side = int(count**0.5) + 1
            guards = Guards(
                cube(side * 5, -0.5, side * 5, (side * 10 + 2, 1, side * 10 + 2)), auto_update=False
            )
            started = time.process_time()
            moved = [add(guards, n % side * 10 + 1, n // side * 10 + 1) for n in range(count)]
            note(name, count, guards, started, [each for each in moved if each is not None])
    for count in 20, 200, 2000:
        with TemporaryDirectory() as folder:
            (path := Path(folder, "a.toml")).write_text(scene_text(count), "utf-8")
            started = time.process_time()
            guards = Guards(scene=path, make=lambda _: cube(0, 0, 0), auto_update=False)
            note("rooms of a scene file, with five entities each", count, guards, started, [])
    return results


if __name__ == "__main__":
    print(json.dumps(_time_in_ursina(int(sys.argv[1]))))
