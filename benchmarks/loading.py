"""How long `Level.load` takes, in each format, for one large mesh and for many small objects."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.levels import building, building_boxes
from benchmarks.report import Row, best_time, duration
from guard3d import Level
from tests.formats import models
from tests.formats.scenes import Part, write_scene

TREES = ("binary.glb", "binary.fbx", "text.fbx", "text.dae", "text.obj")
SOUPS = {
    "binary.stl": models.binary_stl,
    "text.stl": models.text_stl,
    "binary.ply": lambda mesh: models.ply(mesh, is_binary=True),
    "text.ply": models.ply,
}


def write_files(folder: Path, quick: bool) -> Iterator[tuple[str, Path]]:
    """Meshes are double-sided where the format can say so, as Blender exports them."""
    for size in (100,) if quick else (100, 1000):
        mesh = building(size)
        mesh = mesh._replace(vertices=mesh.vertices.round(4))
        for form in TREES:
            yield f"one mesh, {form}", write_scene(folder, form, [Part("level", mesh, is_double_sided=True)])
        for form, write in SOUPS.items():
            (folder / form).write_bytes(write(mesh))
            yield f"one mesh, {form}", folder / form
    for size in (100,) if quick else (100, 400):
        boxes = [box.mesh() for box in building_boxes(size)]
        parts = [Part(f"wall.{index}", mesh, is_double_sided=True) for index, mesh in enumerate(boxes)]
        for form in TREES:
            yield f"{len(parts):,} objects, {form}", write_scene(folder, form, parts)
    for cells in (100,) if quick else (100, 1000):
        yield f"a Tiled map {cells} cells wide", _write_map(folder, cells)


def measure(quick: bool) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for name, path in write_files(Path(folder), quick):
            count = len(Level.load(path).triangles)
            seconds = best_time(lambda path=path: Level.load(path), 3)
            yield Row(f"Level.load, {name}, {count:,} triangles", duration(seconds))


def _write_map(folder: Path, cells: int) -> Path:
    rows, columns = np.indices((cells, cells)) % 10
    walls = ((rows == 0) & (columns != 5)) | ((columns == 0) & (rows != 5))
    size = {"width": cells, "height": cells}
    layer = {"type": "tilelayer", "name": "walls", **size, "data": walls.astype(int).ravel().tolist()}
    document = {"orientation": "orthogonal", **size, "tilewidth": 16, "tileheight": 16, "layers": [layer]}
    path = folder / f"{cells} x {cells} map.tmj"
    path.write_text(json.dumps(document))
    return path
