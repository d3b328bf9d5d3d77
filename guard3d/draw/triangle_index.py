"""A broad phase for cones: a level's triangles in chunks with bounding boxes, like a BVH of one level."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from guard3d.arrays import Array, Array2D, Bools, Float3, Floats, Record, Vector
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.vectors import dot, lifted, load, load_row, store_row, subtract
from guard3d.kernels import helper, inlined_helper, kernel

if TYPE_CHECKING:
    from guard3d.level.level import Level

CHUNK_SIZE = 32


# What a triangle is, as bits.
FLOOR, OPAQUE, HARD = 1, 2, 4
ROOF = 8  # any hard face that is not upright
LEDGE = 16  # floor that nobody can walk onto
_BODY_REACH = 0.25  # metres from the spine within which a triangle can matter to a body point


class View(Record):
    """A guard's or a camera's, or else a lamp's."""

    feet: Float3
    drawn_feet: Float3  # from the origin of the node that it is drawn in
    gaze: Float3
    right: Float3
    range: float
    side_cosine: float  # of half its width
    side_sine: float
    vertical_cosine: float  # of half its height
    vertical_sine: float
    eye_height: float
    standing_head: float
    crouched_head: float
    effort: int  # steps, after which only heads are tried
    is_lamp: bool  # it has only one point to light, at `standing_head`


class Triangle(Record):
    corners: Annotated[Array2D[float], (3, 3)]
    kinds: int


class Patch(Record):
    """A triangle of floor."""

    corners: Annotated[Array2D[float], (3, 3)]
    is_ledge: bool
    is_seen: bool
    is_striped: bool


class Chunk(Record):
    """Round CHUNK_SIZE triangles in a row."""

    low: Float3
    high: Float3


TriangleTest = Callable[[Floats], Bools]  # of (t, 3, 3) corners


class TriangleIndex:
    """A level's floors and blockers. Its fixed triangles are sorted once; boxes and doors follow them."""

    def __init__(self, level: "Level", are_ledges: TriangleTest | None, paints_ledges: bool) -> None:
        self._level, self._are_ledges, self._paints_ledges = level, are_ledges, paints_ledges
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
        self._rows, self._distances = np.empty(len(self.triangles), np.int64), np.empty(len(self.triangles))
        self._floors = np.empty(len(self.triangles), Patch.dtype)
        return True

    def near(self, view: View) -> tuple[Array[Patch], Array[int]]:
        """The floors that may be in a view, and the rows of all that may matter to it, nearest first."""
        floors, count = _gather(view, self.triangles, self._chunks, self._floors, self._rows, self._distances)
        return self._floors[:floors], self._rows.take(self._distances[:count].argsort())

    def floors(self) -> Floats:
        """The corners of all that can be painted."""
        return self.triangles["corners"][self.triangles["kinds"] & FLOOR > 0]

    def _sort_fixed_triangles(self) -> None:
        level = self._level
        fixed = self._records([(level.all_triangles(each), each) for each in ("solid", "glass", "foliage")])
        self._added = [part.spec for part in level.meshes]
        if self._are_ledges is not None:
            floors = np.flatnonzero(fixed["kinds"] & FLOOR)
            ledges = floors[self._are_ledges(fixed["corners"][floors])]
            fixed["kinds"][ledges] ^= LEDGE if self._paints_ledges else FLOOR
        self._fixed = _padded(fixed[_neighbourly_order(fixed["corners"])])
        self._fixed_chunks = _chunks(self._fixed)
        self._vertices, self._boxes = level.vertices, None

    def _records(self, parts: list[tuple[TriangleMesh, str]]) -> Array[Triangle]:
        corners = np.concatenate([np.empty((0, 3, 3)), *(mesh.vertices[mesh.triangles] for mesh, _ in parts)])
        materials = np.array([name for _, name in parts], str).repeat(
            [len(mesh.triangles) for mesh, _ in parts]
        )
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        flattest = math.cos(math.radians(self._level.settings.max_slope)) - 1e-6
        lengths, is_hard = np.linalg.norm(normals, axis=1), materials != "foliage"
        is_floor = (normals[:, 1] > flattest * lengths) & is_hard & (materials != "door")
        is_roof = (np.abs(normals[:, 1]) > 1e-6 * lengths) & is_hard
        records = np.zeros(len(corners), Triangle.dtype)
        records["corners"] = corners
        records["kinds"] = (
            FLOOR * is_floor + OPAQUE * (materials != "glass") + HARD * is_hard + ROOF * is_roof
        )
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
def _gather(
    view: View,
    triangles: Array[Triangle],
    chunks: Array[Chunk],
    floors: Array[Patch],
    rows: Array[int],
    distances: Floats,
) -> tuple[int, int]:
    feet, reach, floor_count, count = load(view.feet), view.range + _BODY_REACH, 0, 0
    for chunk in range(len(chunks)):
        if distance_to_box(feet, load(chunks[chunk].low), load(chunks[chunk].high)) > reach:
            continue
        for row in range(chunk * CHUNK_SIZE, (chunk + 1) * CHUNK_SIZE):
            triangle = triangles[row]
            a, b, c = load_corners(triangle)
            low = min(a[0], b[0], c[0]), min(a[1], b[1], c[1]), min(a[2], b[2], c[2])
            high = max(a[0], b[0], c[0]), max(a[1], b[1], c[1]), max(a[2], b[2], c[2])
            distance = distance_to_box(feet, low, high)
            if not triangle.kinds or distance > reach or _is_beside_view(view, triangle):
                continue
            rows[count], distances[count], count = row, distance, count + 1
            if triangle.kinds & FLOOR:
                floors[floor_count].is_striped, floors[floor_count].is_ledge = (
                    False,
                    triangle.kinds & LEDGE > 0,
                )
                for corner in range(3):
                    store_row(floors[floor_count].corners, corner, load_row(triangle.corners, corner))
                floor_count += 1
    return floor_count, count


@inlined_helper
def load_corners(triangle: Any) -> tuple[Vector, Vector, Vector]:
    corners = triangle.corners
    return load(corners[0]), load(corners[1]), load(corners[2])


@inlined_helper
def distance_to_box(point: Vector, low: Vector, high: Vector) -> float:
    x, z = max(low[0] - point[0], 0.0, point[0] - high[0]), max(low[2] - point[2], 0.0, point[2] - high[2])
    return math.sqrt(x * x + z * z)


@helper
def _is_beside_view(view: View, triangle: Triangle) -> bool:
    """Whether it is too far left, or right, to matter to a view that is no wider than a half circle."""
    slack = _BODY_REACH + 2 * view.standing_head * abs(view.gaze[1])  # a pitched view's edges lean
    is_left = is_right = view.side_cosine >= 0
    for corner in range(3):
        offset = subtract(load_row(triangle.corners, corner), lifted(load(view.feet), view.eye_height))
        ahead, aside = dot(offset, load(view.gaze)) * view.side_sine, dot(offset, load(view.right))
        is_left &= -aside * view.side_cosine - ahead > slack
        is_right &= aside * view.side_cosine - ahead > slack
    return is_left or is_right
