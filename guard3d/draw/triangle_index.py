"""A broad phase for cones: a level's triangles in chunks with bounding boxes, like a BVH of one level."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import numpy as np

from guard3d.arrays import Array, Array2D, Bools, Float3, Floats, Record, Vector
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.vectors import load, load_row, subtract
from guard3d.kernels import helper, kernel

if TYPE_CHECKING:
    from guard3d.level.level import Level

CHUNK_SIZE = 32
SECTORS = 60  # bits in a set of bearings
ALL_BEARINGS = 2**SECTORS - 1


class View(Record):
    feet: Float3
    drawn_feet: Float3  # from the origin of the node that it is drawn in
    facing: Float3
    range: float
    half_angle: float  # radians
    eye_height: float
    standing_head: float
    crouched_head: float


class Triangle(Record):
    corners: Annotated[Array2D[float], (3, 3)]
    is_floor: bool
    blocks_sight: bool


class Chunk(Record):
    """Round CHUNK_SIZE triangles in a row."""

    low: Float3
    high: Float3


class Nearby(Record):
    row: int
    bearings: int  # the sectors round the guard in which it blocks sight
    distance: float  # over the ground; never more than the true one
    low: float  # above the guard's feet
    high: float


TriangleTest = Callable[[Floats], Bools]  # of (t, 3, 3) corners


class TriangleIndex:
    """A level's floors and blockers. Its fixed triangles are sorted once; boxes and doors follow them."""

    def __init__(self, level: "Level", unpainted: TriangleTest | None = None) -> None:
        self._level, self._unpainted = level, unpainted
        self._vertices: Floats | None = None
        self._boxes: list[object] | None = None
        self._version = -1
        self.refresh()

    def refresh(self) -> bool:
        """Follow the level. Returns whether any of its triangles has changed."""
        level = self._level
        if level.version == self._version:
            return False
        self._version = level.version
        if level.vertices is not self._vertices or self._added != [part.spec for part in level.meshes]:
            self._sort_fixed_triangles()
        boxes = [(obstacle.box, obstacle.material) for obstacle in level.obstacles]
        boxes += [(door.box, "door") for door in level.doors if not door.is_open]
        if boxes == self._boxes:
            return False
        self._boxes = list(boxes)
        movable = _padded(self._records([(box.mesh(), material) for box, material in boxes]))
        self.triangles = np.concatenate([self._fixed, movable], dtype=Triangle.dtype)
        self._chunks = np.concatenate([self._fixed_chunks, _chunks(movable)])
        self._nearby = np.empty(len(self.triangles), Nearby.dtype)
        return True

    def near(self, view: View) -> Array[Nearby]:
        """The triangles that may matter to a view, nearest first."""
        nearby = self._nearby[: _gather(view, self.triangles, self._chunks, self._nearby)]
        return nearby.take(nearby["distance"].argsort())

    def _sort_fixed_triangles(self) -> None:
        level = self._level
        fixed = self._records([(level.all_triangles(each), each) for each in ("solid", "glass", "foliage")])
        self._added = [part.spec for part in level.meshes]
        if self._unpainted is not None:
            floors = np.flatnonzero(fixed["is_floor"])
            fixed["is_floor"][floors] = ~self._unpainted(fixed["corners"][floors])
        self._fixed = _padded(fixed[_neighbourly_order(fixed["corners"])])
        self._fixed_chunks = _chunks(self._fixed)
        self._vertices, self._boxes = level.vertices, None

    def _records(self, parts: list[tuple[TriangleMesh, str]]) -> Array[Triangle]:
        corners = np.concatenate([np.empty((0, 3, 3)), *(mesh.vertices[mesh.triangles] for mesh, _ in parts)])
        materials = np.repeat([material for _, material in parts], [len(mesh.triangles) for mesh, _ in parts])
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        flattest = math.cos(math.radians(self._level.settings.max_slope)) - 1e-6
        is_flat = normals[:, 1] > flattest * np.linalg.norm(normals, axis=1)
        records = np.zeros(len(corners), Triangle.dtype)
        records["corners"] = corners
        records["is_floor"] = is_flat & np.isin(materials, ["solid", "glass"])
        records["blocks_sight"] = np.isin(materials, ["solid", "foliage", "door"])
        return records


def _neighbourly_order(corners: Floats) -> np.ndarray:
    """An order that keeps triangles of a like size and place together, and so chunks small."""
    size = np.ceil(np.log(np.ptp(corners, axis=1).max(axis=1) + 1) / np.log(4))
    x, _, z = corners[:, 0].T
    return np.lexsort((z, x // 4**size, size))


def _padded(triangles: Array[Triangle]) -> Array[Triangle]:
    """Whole chunks: the last is filled with copies that are neither floor nor blocker."""
    padding = np.zeros(-len(triangles) % CHUNK_SIZE, Triangle.dtype)
    padding["corners"] = triangles["corners"][-1:]
    return np.concatenate([triangles, padding], dtype=Triangle.dtype)


def _chunks(triangles: Array[Triangle]) -> Array[Chunk]:
    corners = triangles["corners"].reshape(-1, 3 * CHUNK_SIZE, 3)
    chunks = np.empty(len(corners), Chunk.dtype)
    chunks["low"], chunks["high"] = corners.min(axis=1), corners.max(axis=1)
    return chunks


@kernel
def _gather(view: View, triangles: Array[Triangle], chunks: Array[Chunk], nearby: Array[Nearby]) -> int:
    feet, count = load(view.feet), 0
    for chunk in range(len(chunks)):
        if _distance_to_box(feet, load(chunks[chunk].low), load(chunks[chunk].high)) > view.range:
            continue
        for row in range(chunk * CHUNK_SIZE, (chunk + 1) * CHUNK_SIZE):
            triangle, found = triangles[row], nearby[count]
            a, b, c = load_corners(triangle)
            low = min(a[0], b[0], c[0]), min(a[1], b[1], c[1]), min(a[2], b[2], c[2])
            high = max(a[0], b[0], c[0]), max(a[1], b[1], c[1]), max(a[2], b[2], c[2])
            found.distance = _distance_to_box(feet, low, high)
            if found.distance <= view.range and not _is_beside_view(view, triangle):
                found.row, found.low, found.high = row, low[1] - feet[1], high[1] - feet[1]
                found.bearings = (
                    bearings_of(triangle.corners, len(triangle.corners), feet) if triangle.blocks_sight else 0
                )
                count += 1
    return count


@helper
def load_corners(triangle: Triangle) -> tuple[Vector, Vector, Vector]:
    corners = triangle.corners
    return load(corners[0]), load(corners[1]), load(corners[2])


@helper
def _distance_to_box(point: Vector, low: Vector, high: Vector) -> float:
    x, z = max(low[0] - point[0], 0.0, point[0] - high[0]), max(low[2] - point[2], 0.0, point[2] - high[2])
    return math.sqrt(x * x + z * z)


@helper
def _is_beside_view(view: View, triangle: Triangle) -> bool:
    """Whether it is wholly left, or wholly right, of a view that is no wider than a half circle."""
    ahead_x, _, ahead_z = load(view.facing)
    slant = math.tan(math.pi / 2 - view.half_angle)
    is_left = is_right = view.half_angle <= math.pi / 2
    for corner in range(3):
        x, _, z = subtract(load_row(triangle.corners, corner), load(view.feet))
        ahead, aside = x * ahead_x + z * ahead_z, x * ahead_z - z * ahead_x
        is_left &= aside * slant > ahead
        is_right &= -aside * slant > ahead
    return is_left or is_right


@helper
def bearings_of(corners: Array2D[float], count: int, centre: Vector) -> int:
    """The sectors round a centre that a convex polygon touches, as bits."""
    first = least = most = 0.0
    for corner in range(count):
        x, _, z = subtract(load_row(corners, corner), centre)
        if abs(x) + abs(z) < 1e-9:
            return ALL_BEARINGS
        # Like an angle in turns, but with no trigonometry: it grows steadily, and by 0.5 to the opposite.
        turn = 0.5 + math.copysign(0.25 + 0.25 * x / (abs(x) + abs(z)), z)
        if corner == 0:
            first = least = most = turn + 1
        turn += math.floor(first - turn + 0.5)
        least, most = min(least, turn), max(most, turn)
    if most - least > 0.499:  # it may surround the centre
        return ALL_BEARINGS
    bearings = 0
    for sector in range(int(least * SECTORS), int(most * SECTORS) + 1):
        bearings |= 1 << sector % SECTORS
    return bearings
