"""Reading and building scenes, from a file and from a tagged model, at three sizes."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.editing import ROOM, scene_text
from benchmarks.levels import building_boxes
from benchmarks.report import Row, best_time, duration
from guard3d import Box, Scene, load_scene


def measure(quick: bool) -> Iterator[Row]:
    for rooms in (20, 200) if quick else (20, 200, 2000):
        with TemporaryDirectory() as folder:
            (file := Path(folder, "a.toml")).write_text(scene_text(rooms), "utf-8")
            for kind, path in ("scene file", file), ("tagged model", write_model(Path(folder), rooms)):
                scene = load_scene(path)
                assert len(scene.spec.guard) == len(scene.spec.level.door) == rooms
                reading = best_time(lambda path=path: load_scene(path), 3)
                yield Row(f"Reading a {kind} of {rooms:,} rooms", duration(reading))
                yield Row("Building its game, bake included", duration(best_time(scene.build_game, 2)))
    for size, guards in ((30, 100),) if quick else ((100, 1000), (300, 10_000)):
        boxes = building_boxes(size)
        tables = [f"[[level.box]]\nlow = {list(box.low)}\nhigh = {list(box.high)}" for box in boxes]
        tables += [f"[[guard]]\nroute = [[1, 0, 1], [1, 0, {2 + index % 7}]]" for index in range(guards)]
        text = "\n".join(tables)
        scene, work = Scene(text), f"{len(boxes):,} boxes and {guards:,} guards"
        yield Row(f"Reading a scene of {work}", duration(best_time(lambda text=text: Scene(text), 2)))
        yield Row("Building its world, bake included", duration(best_time(scene.build_world, 2)))


def write_model(folder: Path, rooms: int) -> Path:
    """The scene of `scene_text`, as glTF."""
    side, nodes, roots = int(rooms**0.5) + 1, [], []

    def add(name: str, *place: float, size: tuple[float, ...] = (), **more: object) -> None:
        roots.append(len(nodes))
        nodes.append(
            {"name": name, "translation": place, **more} | ({"mesh": 0, "scale": size} if size else {})
        )

    add("floor", -1, -1, -1, size=(side * ROOM + 1, 1, side * ROOM + 1))
    add("start-player", 0, 0, 0)
    for room in range(rooms):
        x, z = room % side * ROOM, room // side * ROOM
        nodes += [{"name": "wp1"}, {"name": "wp2", "translation": (7, 0, 0)}]
        add("a-guard", x + 1, 0, z + 1, children=[len(nodes) - 2, len(nodes) - 1], extras={"sight_range": 12})
        add("box", x + 2, 0, z + 3, size=(2, 2, 2))
        add("a-door", x + 4, 0, z + 4, size=(2, 2, 0.2))
        add("a-lamp", x + 5, 3, z + 7)
        add("a-shard", x + 8, 0, z + 8)
    cube = Box((0, 0, 0), (1, 1, 1)).mesh()
    data = cube.vertices.astype("<f4").tobytes() + cube.triangles.astype("<u4").tobytes()
    (folder / "a.bin").write_bytes(data)
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 96, "componentType": 5125, "count": 36, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "a.bin"}],
    }
    (folder / "a.gltf").write_text(json.dumps(document), "utf-8")
    return folder / "a.gltf"
