"""What the inspector's edits and saves cost, in small scenes and large. `frame` times its drawing."""

import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.report import Row, best_time, duration
from guard3d import Scene, load_scene
from guard3d.inspector.editor import Editor
from guard3d.inspector.handles import corners_for
from guard3d.inspector.markers import Markers
from guard3d.scene.document import SceneDocument

ROOM = 10  # metres square, with a guard, a crate, a door, a lamp and a shard


def measure(quick: bool) -> Iterator[Row]:
    for rooms in (20, 200) if quick else (20, 200, 2000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "scene.toml")
            path.write_text(scene_text(rooms), "utf-8")
            yield from _measure_scene(path, f"{rooms:,} rooms")


def scene_text(rooms: int) -> str:
    side = int(rooms**0.5) + 1
    tables = [f"[[level.box]]\nlow = [-1, -1, -1]\nhigh = [{side * ROOM}, 0, {side * ROOM}]\n"]
    corners = [(n % side * ROOM, n // side * ROOM) for n in range(rooms)]
    for x, z in corners:
        tables += [
            f"[[guard]]  # a comment\nroute = [[{x + 1}, 0, {z + 1}], [{x + 8}, 0, {z + 1}]]\n",
            f"[[level.box]]\nlow = [{x + 2}, 0, {z + 3}]\nhigh = [{x + 4}, 2, {z + 5}]\n",
            f"[[level.door]]\nlow = [{x + 4}, 0, {z + 4}]\nhigh = [{x + 6}, 2, {z + 4.2}]\n",
            f"[[level.lamp]]\nposition = [{x + 5}, 3, {z + 7}]\n",
        ]
    shards = [[x + 8, 0, z + 8] for x, z in corners]
    return "\n".join([*tables, f"[player]\nposition = [0, 0, 0]\n\n[heist]\nshards = {shards}\n"])


def _measure_scene(path: Path, size: str) -> Iterator[Row]:
    def reload(scene: Scene) -> None:
        game = scene.build_game()
        editor.set_world(game.world, game.apply)

    document = SceneDocument(load_scene(path), reload)
    game, steps = document.scene.build_game(), count(1)
    editor = Editor(game.world, game.apply, document=document)
    editor.edits_scene, markers = True, Markers(editor)
    firsts = {kind: editor.items(kind)[0] for kind in ("lamp", "door", "shard")}

    def tune(everyone: bool) -> None:
        editor.tunes_all = everyone
        editor.tune({"sight_range": 20 + next(steps) / 100})

    def move(kind: str) -> None:
        place = (7 + next(steps) % 100 / 100, 0.0, 6.0)
        values = corners_for(place, (2, 2, 0.2)) if kind == "door" else {"position": place}
        editor.change(firsts[kind], values, gesture=kind)
        if kind == "shard":
            editor.end_gesture()
        assert len(markers.badges.items) and editor.message is None

    def save(everyone: bool) -> None:
        tune(everyone)
        document.save()

    for what, work in (
        ("a slider's step, on every guard", lambda: tune(True)),
        ("a step of a lamp's drag", lambda: move("lamp")),
        ("a step of a door's drag", lambda: move("door")),
        ("dropping a shard, which builds the game again", lambda: move("shard")),
        ("saving a value for every guard", lambda: save(True)),
        ("saving a value for one guard", lambda: save(False)),
    ):
        yield Row(f"{size}: {what}", duration(best_time(work)))
