"""Whether a wall stands between two nearby points, so that snapping never jumps through one."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, IntRows, Ints, Points, Record, Vector
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import Box
from guard3d.geometry.vectors import load_row, subtract
from guard3d.kernels import helper, kernel
from guard3d.navigation.layout import Layout
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.spatial_hash import Bounds, SpatialHash, bucket_of, build_spatial_hash, cell_of
from guard3d.navigation.surface import AreaRecord

_GRAZE = 1e-6  # a point on a wall's face is outside the wall


class BoxWall(Record):
    x: float
    y: float
    z: float
    half_x: float
    half_y: float
    half_z: float
    cos: float
    sin: float
    area: int


class Walls(NamedTuple):
    vertices: Points
    triangles: IntRows
    steep: SpatialHash  # the triangles that nobody can stand on
    blocks: Array[BoxWall]  # obstacles and doors


def fixed_walls(mesh: TriangleMesh, max_slope: float) -> Walls:
    """The walls of a level with nothing added to it."""
    vertices, triangles = mesh
    steep, bounds = np.empty(len(triangles), np.int32), np.empty(len(triangles), Bounds.dtype)
    count = _find_steep(vertices, triangles, math.tan(math.radians(max_slope + 1)), steep, bounds)
    return Walls(
        vertices, triangles, build_spatial_hash(steep[:count], bounds[:count]), np.empty(0, BoxWall.dtype)
    )


@kernel
def _find_steep(
    vertices: Points, triangles: IntRows, gradient: float, steep: Ints, bounds: Array[Bounds]
) -> int:
    count = 0
    for triangle in range(len(triangles)):
        a = load_row(vertices, triangles[triangle, 0])
        b = load_row(vertices, triangles[triangle, 1])
        c = load_row(vertices, triangles[triangle, 2])
        (ux, uy, uz), (vx, vy, vz) = subtract(b, a), subtract(c, a)
        if (uy * vz - uz * vy) ** 2 + (ux * vy - uy * vx) ** 2 > (gradient * (uz * vx - ux * vz)) ** 2:
            steep[count], box = triangle, bounds[count]
            box.low_x, box.high_x = min(a[0], b[0], c[0]), max(a[0], b[0], c[0])
            box.low_z, box.high_z = min(a[2], b[2], c[2]), max(a[2], b[2], c[2])
            count += 1
    return count


def blocks_of(layout: Layout) -> Array[BoxWall]:
    blocks = np.frombuffer(bytearray().join(map(_block, layout.obstacles + layout.doors)), BoxWall.dtype)
    blocks["area"][len(layout.obstacles) :] = len(layout.areas) + np.arange(len(layout.doors))
    return blocks


@lru_cache(maxsize=1 << 14)
def _block(box: Box) -> bytes:
    halves = (side / 2 for side in box.size)
    return np.array((*box.centre, *halves, *cos_sin(box.yaw), NONE), BoxWall.dtype).tobytes()


@helper
def is_walled_off(
    walls: Walls, areas: Array[AreaRecord], worst: int, start: Vector, x: float, z: float
) -> bool:
    """Whether the level line from `start` to (x, z) meets a wall, an obstacle or a door past `worst`."""
    if meets_blocks(walls.blocks, areas, worst, start, x, z):
        return True
    steep = walls.steep
    for row in range(cell_of(steep, min(start[2], z)), cell_of(steep, max(start[2], z)) + 1):
        for column in range(cell_of(steep, min(start[0], x)), cell_of(steep, max(start[0], x)) + 1):
            bucket = bucket_of(steep, column, row)
            for entry in range(steep.table[bucket], steep.table[bucket + 1]):
                if _meets_triangle(walls, steep.table[entry], start, x - start[0], z - start[2]):
                    return True
    return False


@helper
def meets_blocks(
    blocks: Array[BoxWall], areas: Array[AreaRecord], worst: int, start: Vector, x: float, z: float
) -> bool:
    for block in blocks:
        if (block.area == NONE or areas[block.area].state > worst) and _meets_block(block, start, x, z):
            return True
    return False


@helper
def _meets_block(block: BoxWall, start: Vector, x: float, z: float) -> bool:
    if abs(start[1] - block.y) > block.half_y:
        return False
    from_x, from_z, dx, dz = start[0] - block.x, start[2] - block.z, x - start[0], z - start[2]
    enters, leaves = _GRAZE, 1.0
    for axis_x, axis_z, half in ((block.cos, -block.sin, block.half_x), (block.sin, block.cos, block.half_z)):
        offset, speed = from_x * axis_x + from_z * axis_z, (dx * axis_x + dz * axis_z) or 1e-30
        near, far = (-half - offset) / speed, (half - offset) / speed
        enters, leaves = max(enters, min(near, far)), min(leaves, max(near, far))
    return enters <= leaves


@helper
def _meets_triangle(walls: Walls, triangle: int, start: Vector, dx: float, dz: float) -> bool:
    """Seen down the line, the triangle must cover it; the corners' weights there give the depth."""
    a_side, a_up, a_depth = _seen_from(walls.vertices, walls.triangles[triangle, 0], start, dx, dz)
    b_side, b_up, b_depth = _seen_from(walls.vertices, walls.triangles[triangle, 1], start, dx, dz)
    c_side, c_up, c_depth = _seen_from(walls.vertices, walls.triangles[triangle, 2], start, dx, dz)
    a, b, c = b_side * c_up - c_side * b_up, c_side * a_up - a_side * c_up, a_side * b_up - b_side * a_up
    if min(a, b, c) < 0 < max(a, b, c):
        return False
    return _GRAZE < (a * a_depth + b * b_depth + c * c_depth) / ((a + b + c) * (dx * dx + dz * dz)) <= 1


@helper
def _seen_from(vertices: Points, vertex: int, start: Vector, dx: float, dz: float) -> Vector:
    x, z = vertices[vertex, 0] - start[0], vertices[vertex, 2] - start[2]
    return dx * z - dz * x, vertices[vertex, 1] - start[1], dx * x + dz * z
