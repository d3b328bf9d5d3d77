"""Whether a wall stands between two nearby points, so that snapping never jumps through one."""

from guard3d.arrays import Array, Vector
from guard3d.kernels import helper
from guard3d.navigation.polygons import Wall

_GRAZE = 1e-6  # a point on a wall's face is outside the wall


@helper
def meets_wall(wall: Wall, start: Vector, dx: float, dz: float) -> bool:
    """Seen down a level line, the triangle must cover it; the corners' weights there give the depth."""
    a_side, a_up, a_depth = _seen_from(wall.a, start, dx, dz)
    b_side, b_up, b_depth = _seen_from(wall.b, start, dx, dz)
    c_side, c_up, c_depth = _seen_from(wall.c, start, dx, dz)
    a, b, c = b_side * c_up - c_side * b_up, c_side * a_up - a_side * c_up, a_side * b_up - b_side * a_up
    if (min(a, b, c) < 0) & (max(a, b, c) > 0):
        return False
    return _GRAZE < (a * a_depth + b * b_depth + c * c_depth) / ((a + b + c) * (dx * dx + dz * dz)) <= 1


@helper
def _seen_from(corner: Array[float], start: Vector, dx: float, dz: float) -> Vector:
    x, z = corner[0] - start[0], corner[2] - start[2]
    return dx * z - dz * x, corner[1] - start[1], dx * x + dz * z
