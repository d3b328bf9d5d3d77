"""The levels that benchmarks and tests run on."""

import os
from itertools import pairwise
from pathlib import Path

import numpy as np

from guard3d.formats import read_model
from guard3d.geometry.mesh import TriangleMesh, join
from guard3d.geometry.shapes import Box
from guard3d.level.level import Level
from guard3d.level.loading import level_meshes
from guard3d.level.parts import Door

# Other people's levels and the peer's source are not part of the project; they lie beside it.
SHARED = Path(os.environ.get("GUARD3D_SHARED") or Path(__file__).parents[2] / "shared")
OUTSIDE_LEVELS = {
    "nav_test.obj": 1.0,
    "house.obj": 1.0,
    "tower-big.glb": 2.0,
    "dive_level.glb": 1.0,
}  # scales

ROOM, WALL, HEIGHT, DOORWAY = 10.0, 0.3, 3.0, 1.6


def solid_mesh(path: Path, scale: float = 1) -> TriangleMesh:
    return level_meshes(read_model(path, scale, for_drawing=False)).solid


def building_boxes(size: float, seed: int = 0) -> list[Box]:
    """A square of 10 m rooms: a floor, a doorway somewhere in each inner wall, and two crates a room."""
    rng = np.random.default_rng(seed)
    rooms = round(size / ROOM)
    boxes = [Box((0, -0.2, 0), (size, 0, size))]
    for line in range(rooms + 1):
        near, far = line * ROOM - WALL / 2, line * ROOM + WALL / 2
        for room in range(rooms):
            start, end = room * ROOM, (room + 1) * ROOM
            for along_x in (True, False):
                door = rng.uniform(start + 1, end - 1 - DOORWAY)
                pieces = [(start, door), (door + DOORWAY, end)] if 0 < line < rooms else [(start, end)]
                for a, b in pieces:
                    low, high = (a, 0, near), (b, HEIGHT, far)
                    boxes.append(Box(low, high) if along_x else Box(low[::-1], high[::-1]))
    for corner in np.ndindex(rooms, rooms):
        for _ in range(2):
            x, z = np.multiply(corner, ROOM) + rng.uniform(2, 6.8, 2)
            boxes.append(Box((x, 0, z), (x + 1.2, rng.choice([1.0, 2.0]), z + 1.2)))
    return boxes


def doorways(size: float, seed: int = 0) -> list[Box]:
    """The gaps in that building's walls."""
    walls = [box for box in building_boxes(size, seed) if box.high[1] == HEIGHT]
    gaps = []
    for before, after in pairwise(walls):
        along = 0 if before.low[2] == after.low[2] else 2
        if abs(after.low[along] - before.high[along] - DOORWAY) < 1e-9:
            low, high = list(before.low), list(after.high)
            low[along], high[along] = before.high[along], after.low[along]
            gaps.append(Box(low, high))
    return gaps


def building(size: float, seed: int = 0) -> TriangleMesh:
    return join(box.mesh() for box in building_boxes(size, seed))


def scattered_doors(level: Level, size: float, count: int) -> list[Door]:
    corners = np.random.default_rng(1).uniform((1, 0, 1), (size - 3, 0, size - 3), (count, 3))
    return [level.add_door(corner, np.add(corner, (1.6, 2.2, 0.1))) for corner in corners]
